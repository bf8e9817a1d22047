//! `stringified-json`: JSON text where an array or an object is expected. It is parsed, then repaired in turn.
//!
//! Text that opens as JSON and cannot be read is refused, since wrapping it would run the call with a wrong item.

use super::wrapped_list;
use crate::json::{self, Failure};
use crate::repair::attempt::Attempt;
use crate::repair::refusal::OrRefusal;
use crate::repair::rule::{Certainty, Rule};
use crate::schema::{Node, Shape, Types};
use crate::value::Value;

pub static RULE: Rule = Rule::repair("stringified-json", Certainty::Certain);
pub static LIST_OR_ITEM: Rule = Rule::repair(
    "list-or-item",
    Certainty::Guess("a text in brackets may be a list or its one item. Send an array of strings."),
);

/// Whether the value was JSON text.
pub fn parse(attempt: &mut Attempt<'_>, node: Node, value: &mut Value) -> OrRefusal<bool> {
    let schema = attempt.schema();
    let takes_container = schema.takes(node, Types::ARRAY.or(Types::OBJECT));
    let Some(text) = takes_container.then(|| value.as_str()).flatten() else { return Ok(false) };
    let Some(read) = json::read_value(text, &attempt.target, node, &|it| attempt.could_fit(node, it)) else {
        return Ok(false);
    };
    let mut parsed = read?;
    if !attempt.recovers() && !json::is_valid(text) {
        return Err(Failure::Malformed.into());
    }
    // A list of strings may well hold one JSON document.
    let is_wrapper = |(key, _)| wrapped_list::is_wrapper(schema, node, key);
    let is_one_string =
        parsed.as_object().is_some_and(|it| !it.0.is_empty() && !wrapped_list::only_entry(it).is_some_and(is_wrapper))
            && !schema.takes(node, Types::OBJECT)
            && schema.shapes_of(node, Types::ARRAY).all(|shape| !schema.takes(shape.item(0), Types::OBJECT));
    if is_one_string {
        return Ok(false);
    }
    // `"[1]"` is no list of strings, but it is a string.
    let needs_quotes = |item: &Value| {
        let wants_text =
            |list: &Shape| schema.takes(list.items, Types::STRING) && !schema.takes(list.items, Types::of(item));
        matches!(item, Value::Number(_) | Value::Bool(_)) && schema.shapes_of(node, Types::ARRAY).all(wants_text)
    };
    if matches!(&parsed, Value::Array(items) if !items.is_empty() && items.iter().all(needs_quotes)) {
        attempt.rules.add(&LIST_OR_ITEM);
    }
    attempt.rules.add(&RULE);
    attempt.conform(node, &mut parsed)?;
    *value = parsed;
    Ok(true)
}

#[cfg(test)]
mod tests {
    use crate::repair::refusal::CUT_OFF;
    use crate::repair::refusal::UNREADABLE_JSON;
    use crate::repair::tests::{refuses, repairs, untouched};

    #[test]
    fn parses_at_any_depth() {
        repairs(
            "plan",
            r#"{"root":"{\"title\":\"a\",\"steps\":\"[{\\\"title\\\":\\\"b\\\",\\\"needs\\\":\\\"a\\\"}]\"}"}"#,
            r#"{"root":{"title":"a","steps":[{"title":"b","needs":["a"]}]}}"#,
        );
        for text in [
            r"['a', 'b',]",
            r"/* both */ ['a', 'b']",
            r"`['a', 'b']`",
            r#"\"[\\\"a\\\",\\\"b\\\"]\""#,
            r#"[\\\"a\\\",\\\"b\\\"]"#,
        ] {
            repairs("tag", &format!(r#"{{"paths":"{text}"}}"#), r#"{"paths":["a","b"]}"#);
        }
        repairs(
            "tag",
            r#"{"paths":"[\"a\"]\n</parameter>\n</invoke>","labels":"()"}"#,
            r#"{"paths":["a"],"labels":[]}"#,
        );
        repairs("tag", r#"{"paths":"{\"a\": 1}"}"#, r#"{"paths":["{\"a\": 1}"]}"#);
        untouched("write", r#"{"path":"a.json","content":"[1]"}"#);
    }

    #[test]
    fn numbers_in_brackets_may_be_one_string() {
        refuses("tag", r#"{"paths":"[1]"}"#, &super::LIST_OR_ITEM);
        repairs("tag", r#"{"paths":"[\"a\", 1]","kinds":"[1]"}"#, r#"{"paths":["a","1"],"kinds":[1]}"#);
    }

    #[test]
    fn refuses_json_that_cannot_be_read() {
        refuses("tag", r#"{"paths":"[\"a.py\", \"b."}"#, &CUT_OFF);
        refuses("tag", r#"{"paths":"[1, 2"}"#, &CUT_OFF);
        refuses("tag", r#"{"paths":"[\"a\"] and more"}"#, &UNREADABLE_JSON);
    }
}
