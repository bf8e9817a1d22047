//! `null-optional` and `placeholder-optional`: `null`, `"null"` or `""` for a field that was meant to be left out.
//!
//! Where the field takes a string, the words are a value. A required field or an item is refused instead.

use crate::repair::Rule;
use crate::repair::attempt::Attempt;
use crate::schema::{Others, Shape, Types};
use crate::value::{Object, Value};

pub fn is_placeholder(value: &Value) -> bool {
    value.as_str().map(str::trim).is_some_and(|text| text.is_empty() || text.eq_ignore_ascii_case("null"))
}

pub fn omit(attempt: &mut Attempt<'_>, shape: &Shape, object: &mut Object) {
    let schema = attempt.schema();
    object.0.retain(|(key, value)| {
        let rule = match (shape.field(key), value) {
            (Some(field), _) if field.required => None,
            (Some(field), Value::Null) => (!schema.admits(field.node, value)).then_some(Rule::NullOptional),
            (Some(field), Value::String(_)) => {
                (!schema.takes(field.node, Types::STRING) && is_placeholder(value)).then_some(Rule::PlaceholderOptional)
            }
            (None, Value::Null) => (shape.others == Others::Forbidden).then_some(Rule::NullOptional),
            _ => None,
        };
        rule.inspect(|rule| attempt.rules.add(*rule)).is_none()
    });
}

#[cfg(test)]
mod tests {
    use crate::repair::Rule;
    use crate::repair::tests::{refuses, repairs, untouched};

    #[test]
    fn omits_what_stands_for_nothing() {
        repairs("tag", r#"{"paths":[],"labels":"null","limit":"","mode":null}"#, r#"{"paths":[]}"#);
        repairs("plan", r#"{"root":{"title":"a","needs":null}}"#, r#"{"root":{"title":"a"}}"#);
        untouched("grep", r#"{"pattern":"null","glob":""}"#);
        untouched("plan", r#"{"root":{"title":"a"},"owner":null}"#);
    }

    #[test]
    fn refuses_null_where_a_value_is_needed() {
        refuses("write", r#"{"path":"a","content":null}"#, Rule::NullRequired);
        refuses("tag", r#"{"paths":["a",null]}"#, Rule::NullRequired);
    }
}
