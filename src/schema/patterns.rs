//! Takes out of a request's tool schema the patterns for which DeepSeek would reject the whole request.
//!
//! Look-around goes too. Reports disagree on whether DeepSeek takes it, and a pattern left out costs only a hint to
//! the model, since the host still validates with its own copy.

use serde_json::Value as Json;

use super::keywords::{SCHEMA_LISTS, SCHEMA_MAPS, SUBSCHEMAS};

/// The schema without the patterns that Rust's regex syntax rejects, its keys in the same order. `None` if it has none.
pub fn without_unusable_patterns(schema: &str) -> Option<String> {
    // serde_json's own limit on depth bounds the walk.
    let mut schema: Json = schema.contains("\"pattern").then(|| serde_json::from_str(schema).ok())??;
    (remove(&mut schema) > 0).then(|| schema.to_string())
}

fn is_usable(pattern: &str) -> bool {
    regex_syntax::parse(pattern).is_ok()
}

/// How many were removed from a schema, or from a list of them.
fn remove(schema: &mut Json) -> usize {
    let keywords = match schema {
        Json::Array(schemas) => return schemas.iter_mut().map(remove).sum(),
        Json::Object(keywords) => keywords,
        _ => return 0,
    };
    let mut removed = 0;
    if keywords.get("pattern").and_then(Json::as_str).is_some_and(|pattern| !is_usable(pattern)) {
        keywords.shift_remove("pattern");
        removed += 1;
    }
    if let Some(Json::Object(by_pattern)) = keywords.get_mut("patternProperties") {
        let before = by_pattern.len();
        by_pattern.retain(|pattern, _| is_usable(pattern));
        removed += before - by_pattern.len();
    }
    for (keyword, value) in keywords {
        let keyword = keyword.as_str();
        if SCHEMA_MAPS.contains(&keyword) || keyword == "dependencies" {
            removed += value.as_object_mut().map_or(0, |schemas| schemas.values_mut().map(remove).sum());
        } else if SCHEMA_LISTS.contains(&keyword) || SUBSCHEMAS.contains(&keyword) || keyword == "contentSchema" {
            removed += remove(value);
        }
    }
    removed
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn everywhere(text: &Json) -> String {
        let data = json!({"pattern": "("});
        json!({
            "properties": {"pattern": text, "default": {"items": [text]}, "a": {"anyOf": [{"not": text}]}},
            "patternProperties": {"^x-": text},
            "propertyNames": text,
            "$defs": {"enum": text},
            "dependencies": {"a": text, "b": ["a"]},
            "const": data, "default": data, "enum": [data], "examples": [data],
        })
        .to_string()
    }

    #[test]
    fn leaves_out_the_keyword_wherever_a_schema_stands_and_nothing_else() {
        let without = everywhere(&json!({"type": "string", "title": "t", "minLength": 1}));
        for pattern in [r"^[^:\0]+$", r"^[a-z[\]]*$", r"^[\w-.]+$", "^(?!a)", r"(a)\1"] {
            let with = everywhere(&json!({"type": "string", "pattern": pattern, "title": "t", "minLength": 1}));
            assert_eq!(without_unusable_patterns(&with).as_ref(), Some(&without), "{pattern}");
        }
        let keyed = r#"{"patternProperties":{"\\0":true,"b":true,"a":true}}"#;
        assert_eq!(without_unusable_patterns(keyed).unwrap(), r#"{"patternProperties":{"b":true,"a":true}}"#);
    }

    #[test]
    fn has_no_answer_for_a_schema_that_can_be_sent() {
        for pattern in [r"^\d{4}-\d{2}$", r"^\p{L}+\/\u0041$"] {
            assert_eq!(without_unusable_patterns(&everywhere(&json!({"pattern": pattern}))), None, "{pattern}");
        }
        assert_eq!(without_unusable_patterns(r#"{"pattern": "#), None);
    }
}
