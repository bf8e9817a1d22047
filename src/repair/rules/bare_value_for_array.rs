//! `bare-value-for-array` and `empty-object-for-array`: one value, or `{}`, where an array is expected.
//!
//! The value is never split. A placeholder for a required array has no reading: it could be no item or one.

use super::placeholder_optional::is_placeholder;
use crate::repair::attempt::Attempt;
use crate::repair::rule::{Certainty, Rule};
use crate::schema::Shape;
use crate::value::Value;

pub static EMPTY_OBJECT: Rule = Rule::repair("empty-object-for-array", Certainty::Certain);
pub static RULE: Rule = Rule::repair("bare-value-for-array", Certainty::Certain);

pub fn wrap(attempt: &Attempt<'_>, shape: &Shape, value: &Value) -> Option<Value> {
    let is_item = !matches!(value, Value::Array(_)) && !is_placeholder(value) && !is_empty_object(value);
    (is_item && shape.tuple.len() <= 1 && attempt.depth < MOST_WRAPPED_DEPTH).then(|| Value::Array(vec![value.clone()]))
}

pub fn empty(_: &Attempt<'_>, _: &Shape, value: &Value) -> Option<Value> {
    is_empty_object(value).then(|| Value::Array(Vec::new()))
}

fn is_empty_object(value: &Value) -> bool {
    value.as_object().is_some_and(|object| object.0.is_empty())
}

/// An array of arrays of itself would be wrapped for ever.
const MOST_WRAPPED_DEPTH: usize = crate::limits::DEEPEST_NESTING / 2;

#[cfg(test)]
mod tests {
    use crate::repair::refusal::WRONG_VALUE;
    use crate::repair::tests::{refuses, repairs};

    #[test]
    fn wraps_one_value_whole() {
        for text in
            ["a, b", "[slug]/page.tsx", "[WIP] fix", "[id]", "[404]/page.tsx", "{a,b}.js", "[[...all]]", "[1] x"]
        {
            repairs("tag", &format!(r#"{{"paths":"{text}"}}"#), &format!(r#"{{"paths":["{text}"]}}"#));
        }
        repairs("tag", r#"{"paths":{},"kinds":"12"}"#, r#"{"paths":[],"kinds":[12]}"#);
    }

    #[test]
    fn refuses_what_would_be_a_wrong_item() {
        refuses("tag", r#"{"paths":""}"#, &WRONG_VALUE);
        refuses("tag", r#"{"paths":["a"],"kinds":"1, 2"}"#, &WRONG_VALUE);
    }
}
