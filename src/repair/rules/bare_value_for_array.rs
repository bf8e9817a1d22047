//! `bare-value-for-array` and `empty-object-for-array`: one value, or `{}`, where an array is expected.
//!
//! The value is never split. A placeholder for a required array has no reading: it could be no item or one.

use super::placeholder_optional::is_placeholder;
use crate::repair::Rule;
use crate::repair::attempt::Attempt;
use crate::schema::Shape;
use crate::value::Value;

pub fn wrap(attempt: &Attempt<'_>, shape: &Shape, value: &Value) -> Option<(Value, Rule)> {
    match value {
        Value::Object(object) if object.0.is_empty() => Some((Value::Array(Vec::new()), Rule::EmptyObjectForArray)),
        Value::Array(_) => None,
        _ if is_placeholder(value) || shape.tuple.len() > 1 || attempt.depth >= MOST_WRAPPED_DEPTH => None,
        _ => Some((Value::Array(vec![value.clone()]), Rule::BareValueForArray)),
    }
}

/// An array of arrays of itself would be wrapped for ever.
const MOST_WRAPPED_DEPTH: usize = crate::limits::DEEPEST_NESTING / 2;

#[cfg(test)]
mod tests {
    use crate::repair::Rule;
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
        refuses("tag", r#"{"paths":""}"#, Rule::WrongValue);
        refuses("tag", r#"{"paths":["a"],"kinds":"1, 2"}"#, Rule::WrongValue);
    }
}
