//! Flattens a JSON Schema into shapes. `$ref` and `allOf` merge, and `anyOf` and `oneOf` become alternatives.
//!
//! A keyword that is not understood widens a shape and never narrows it, so every valid value fits.

use std::collections::HashMap;

use serde_json::{Map, Value as Json};

use super::{Field, Node, Others, Shape, Types, placeholders};
use crate::text::is_path_name;
use crate::value::Value;

/// Schemas that must all hold.
type Conjunction<'a> = Vec<&'a Map<String, Json>>;

const MOST_STEPS: usize = 200_000;
const LONGEST_CHAIN: usize = 48;

/// Keywords under which a schema can give meaning to fields beyond its `properties`.
const MORE_FIELDS: [&str; 6] =
    ["patternProperties", "if", "dependentSchemas", "dependencies", "propertyNames", "$dynamicRef"];

/// Each node's alternatives, indexed by node; the root is the second. `None` for a `$ref` cycle or a vast schema.
pub fn compile(root: &Json) -> Option<Vec<Vec<Shape>>> {
    let mut compiler = Compiler { root, rebased: rebases(root), steps: 0, known: HashMap::new(), wanted: vec![] };
    compiler.node(vec![root]);
    let mut nodes = vec![vec![Shape::ANY]];
    while let Some(schemas) = compiler.wanted.get(nodes.len() - 1).cloned() {
        let mut alternatives = vec![Conjunction::new()];
        for schema in schemas {
            alternatives = compiler.narrow(alternatives, schema, 0)?;
        }
        nodes.push(alternatives.iter().map(|parts| compiler.merge(parts)).collect());
    }
    Some(nodes)
}

/// The target of a `$ref` that is a JSON pointer into the same schema.
pub fn resolve<'a>(root: &'a Json, reference: &str) -> Option<&'a Json> {
    root.pointer(&percent_encoding::percent_decode_str(reference.strip_prefix('#')?).decode_utf8().ok()?)
}

/// Under a nested `$id`, a pointer no longer starts at the root.
pub fn rebases(root: &Json) -> bool {
    fn has_id(schema: &Json) -> bool {
        schema.get("$id").is_some_and(Json::is_string) || rebases(schema)
    }
    match root {
        Json::Object(map) => map.values().any(has_id),
        Json::Array(items) => items.iter().any(has_id),
        _ => false,
    }
}

struct Compiler<'a> {
    root: &'a Json,
    rebased: bool,
    steps: usize,
    known: HashMap<Vec<*const Json>, Node>,
    wanted: Vec<Vec<&'a Json>>,
}

fn list<'a>(schema: &'a Map<String, Json>, keyword: &str) -> Option<&'a Vec<Json>> {
    schema.get(keyword)?.as_array()
}

impl<'a> Compiler<'a> {
    /// The node for values under all of `schemas`. It is compiled later, which ends recursion.
    fn node(&mut self, schemas: Vec<&'a Json>) -> Node {
        if schemas.is_empty() {
            return Node::ANY;
        }
        let mut key: Vec<_> = schemas.iter().map(|schema| std::ptr::from_ref(*schema)).collect();
        key.sort_unstable();
        key.dedup();
        *self.known.entry(key).or_insert_with(|| {
            self.wanted.push(schemas);
            Node(self.wanted.len())
        })
    }

    /// The alternatives that are left once `schema` must hold too.
    fn narrow(
        &mut self,
        mut all: Vec<Conjunction<'a>>,
        schema: &'a Json,
        chain: usize,
    ) -> Option<Vec<Conjunction<'a>>> {
        self.steps += 1 + all.len();
        if chain > LONGEST_CHAIN || self.steps > MOST_STEPS {
            return None;
        }
        let Json::Object(schema) = schema else {
            return Some(if *schema == false { vec![] } else { all });
        };
        for parts in &mut all {
            parts.push(schema);
        }
        let reference = schema.get("$ref").and_then(Json::as_str).filter(|_| !self.rebased);
        let target = reference.and_then(|reference| resolve(self.root, reference));
        for part in target.into_iter().chain(list(schema, "allOf").into_iter().flatten()) {
            all = self.narrow(all, part, chain + 1)?;
        }
        for branches in ["anyOf", "oneOf"].into_iter().filter_map(|keyword| list(schema, keyword)) {
            let narrowed = branches.iter().map(|branch| self.narrow(all.clone(), branch, chain + 1));
            all = narrowed.collect::<Option<Vec<_>>>()?.concat();
        }
        Some(all)
    }

    fn merge(&mut self, parts: &Conjunction<'a>) -> Shape {
        let members = parts.iter().find_map(|part| {
            part.get("const").map(|member| vec![member.clone()]).or_else(|| list(part, "enum").cloned())
        });
        let member_types = members.as_ref().map_or(Types::ALL, |members| {
            members.iter().fold(Types::NONE, |types, member| types.or(Types::of(&Value::from(member))))
        });
        let types = parts.iter().fold(member_types, |types, part| types.and(declared_types(part)));

        let tuple_of = |part| list(part, "prefixItems").or_else(|| list(part, "items"));
        let rest_of = |part: &'a Map<String, Json>| match part.get("items") {
            Some(Json::Array(_)) => part.get("additionalItems"),
            items => items,
        };
        let mut item = |index| {
            let at = |part| tuple_of(part).and_then(|tuple| tuple.get(index)).or_else(|| rest_of(part));
            self.node(parts.iter().copied().filter_map(at).collect())
        };
        let tuple_length = parts.iter().copied().filter_map(tuple_of).map(Vec::len).max().unwrap_or(0);
        let (tuple, items) = ((0..tuple_length).map(&mut item).collect(), item(tuple_length));

        let fields = self.fields(parts);
        let others = self.others(parts, &fields);
        let rejected_placeholders = parts.iter().flat_map(|part| placeholders::rejected_by(part)).collect();
        Shape { types, members, rejected_placeholders, fields, others, tuple, items }
    }

    fn fields(&mut self, parts: &Conjunction<'a>) -> Vec<Field> {
        let properties: Vec<_> = parts.iter().filter_map(|part| part.get("properties")?.as_object()).collect();
        let required: Vec<_> =
            parts.iter().filter_map(|part| list(part, "required")).flatten().filter_map(Json::as_str).collect();
        // Alone, a `source` could as well be a text.
        let has_destination = properties.iter().flat_map(|map| map.keys()).any(|name| name.starts_with("dest"));
        let mut fields: Vec<Field> = Vec::new();
        for name in properties.iter().flat_map(|map| map.keys()).map(String::as_str).chain(required.iter().copied()) {
            self.steps += 1;
            if fields.iter().all(|field| field.name != name) {
                let node = self.node(properties.iter().filter_map(|map| map.get(name)).collect());
                let is_path = is_path_name(name) || (has_destination && matches!(name, "source" | "src"));
                fields.push(Field { name: name.to_owned(), node, required: required.contains(&name), is_path });
            }
        }
        fields
    }

    fn others(&mut self, parts: &Conjunction<'a>, fields: &[Field]) -> Others {
        let unpatterned = parts.iter().filter(|part| !part.contains_key("patternProperties"));
        let additional: Vec<_> = unpatterned.filter_map(|part| part.get("additionalProperties")).collect();
        let has_more = |part: &&Map<String, Json>| {
            MORE_FIELDS.iter().any(|keyword| part.contains_key(*keyword))
                || part.get("unevaluatedProperties").is_some_and(|schema| *schema != false)
                || (self.rebased && part.contains_key("$ref"))
        };
        if additional.iter().any(|schema| **schema == false) {
            Others::Forbidden
        } else if fields.is_empty() || !additional.is_empty() || parts.iter().any(has_more) {
            Others::Allowed(self.node(additional))
        } else {
            Others::Ignored
        }
    }
}

fn declared_types(schema: &Map<String, Json>) -> Types {
    match schema.get("type") {
        Some(Json::String(name)) => Types::named(name),
        Some(Json::Array(names)) => {
            names.iter().fold(Types::NONE, |types, name| types.or(name.as_str().map_or(Types::ALL, Types::named)))
        }
        _ => Types::ALL,
    }
}
