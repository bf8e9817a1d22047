//! Checks what shapes leave out (ranges, lengths, patterns, conditions) with a full validator.

use jsonschema::error::ValidationErrorKind;
use jsonschema::{Draft, PatternOptions, Validator};
use serde_json::{Map, Value as Json, json};

use super::compile::{rebases, resolve};
use super::keywords::{SCHEMA_LISTS, SCHEMA_MAPS, SUBSCHEMAS};
use crate::value::{Object, Text, Value};

const MOST_BACKTRACKING: usize = 200_000;
/// Enough to find a pattern's failure among the others without listing a million of them.
const MOST_ERRORS_READ: usize = 64;

const NUMERIC: [&str; 13] = [
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "minProperties",
    "maxProperties",
    "minContains",
    "maxContains",
];
/// Keywords that shapes check exactly. A schema with no others needs no validator.
const STRUCTURAL: [&str; 11] = [
    "type",
    "properties",
    "required",
    "additionalProperties",
    "items",
    "enum",
    "const",
    "anyOf",
    "$ref",
    "$defs",
    "definitions",
];
const READS_STRINGS: [&str; 4] = ["pattern", "minLength", "maxLength", "uniqueItems"];

#[derive(Debug)]
pub struct Violation {
    /// A JSON pointer to the value at fault.
    pub pointer: String,
    /// What is wrong, without the value.
    pub message: String,
    /// A host's backtracking matcher may never finish on a string that fails a pattern.
    pub of_pattern: bool,
}

#[derive(Debug)]
pub struct Constraints {
    validator: Option<Validator>,
    reads_strings: bool,
}

impl Constraints {
    pub fn compile(root: &Json) -> Option<Self> {
        let mut normaliser = Normaliser { root, rebased: rebases(root), structural: true, reads_strings: false };
        let schema = normaliser.schema(root);
        let validator = if normaliser.structural { None } else { Some(build(&schema)?) };
        Some(Self { validator, reads_strings: normaliser.reads_strings })
    }

    pub fn violation(&self, arguments: &Object) -> Option<Violation> {
        let validator = self.validator.as_ref()?;
        let instance = self.object_instance(arguments);
        if validator.is_valid(&instance) {
            return None;
        }
        let violations = validator.iter_errors(&instance).take(MOST_ERRORS_READ).map(|error| Violation {
            pointer: error.instance_path().to_string(),
            message: error.masked_with("it").to_string(),
            of_pattern: matches!(
                error.kind(),
                ValidationErrorKind::Pattern { .. } | ValidationErrorKind::BacktrackLimitExceeded { .. }
            ),
        });
        violations.min_by_key(|violation| !violation.of_pattern)
    }

    fn object_instance(&self, object: &Object) -> Json {
        object.0.iter().map(|(key, value)| (key.clone(), self.instance(value))).collect()
    }

    fn instance(&self, value: &Value) -> Json {
        match value {
            Value::Null => Json::Null,
            Value::Bool(value) => (*value).into(),
            Value::Number(number) => number.value.into(),
            Value::String(Text::Held(_)) if !self.reads_strings => "\u{0}unread".into(),
            Value::String(text) => (**text).into(),
            Value::Array(items) => items.iter().map(|item| self.instance(item)).collect(),
            Value::Object(object) => self.object_instance(object),
        }
    }
}

fn build(schema: &Json) -> Option<Validator> {
    let patterns = PatternOptions::fancy_regex().backtrack_limit(MOST_BACKTRACKING);
    jsonschema::options().offline().with_draft(Draft::Draft202012).with_pattern_options(patterns).build(schema).ok()
}

/// Hosts accept schemas that the validator rejects. This keeps what can be checked and leaves the rest to the host.
struct Normaliser<'a> {
    root: &'a Json,
    rebased: bool,
    structural: bool,
    reads_strings: bool,
}

impl Normaliser<'_> {
    fn schema(&mut self, schema: &Json) -> Json {
        let Json::Object(schema) = schema else { return Json::Bool(*schema != false) };
        let mut kept = Map::new();
        for (keyword, value) in schema {
            let keyword = match keyword.as_str() {
                "items" if value.is_array() => "prefixItems",
                "additionalItems" if schema.get("items").is_some_and(Json::is_array) => "items",
                other => other,
            };
            if let Some(value) = self.keyword(keyword, value) {
                self.structural &= STRUCTURAL.contains(&keyword);
                self.reads_strings |= READS_STRINGS.contains(&keyword);
                kept.insert(keyword.to_owned(), value);
            }
        }
        kept.into()
    }

    fn keyword(&mut self, keyword: &str, value: &Json) -> Option<Json> {
        let usable = match (keyword, value) {
            (_, Json::Object(map)) if SCHEMA_MAPS.contains(&keyword) => {
                return Some(map.iter().map(|(name, schema)| (name.clone(), self.schema(schema))).collect());
            }
            (_, Json::Array(schemas)) if SCHEMA_LISTS.contains(&keyword) && !schemas.is_empty() => {
                return Some(schemas.iter().map(|schema| self.schema(schema)).collect());
            }
            _ if SUBSCHEMAS.contains(&keyword) => return Some(self.schema(value)),
            (_, Json::Number(_)) => NUMERIC.contains(&keyword),
            ("$ref", Json::String(target)) => {
                let definition =
                    ["#/$defs/", "#/definitions/", "#/properties/"].iter().any(|at| target.starts_with(at));
                !self.rebased && (definition || target == "#") && resolve(self.root, target).is_some()
            }
            ("pattern", Json::String(_)) => build(&json!({ "pattern": value })).is_some(),
            ("type", Json::String(name)) => super::Types::named(name) != super::Types::ALL,
            ("type" | "required" | "enum", Json::Array(_))
            | ("uniqueItems", Json::Bool(true))
            | ("dependentRequired", Json::Object(_)) => true,
            _ => false,
        };
        (usable || keyword == "const").then(|| value.clone())
    }
}
