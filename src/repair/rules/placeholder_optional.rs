//! `null-optional` and `placeholder-optional`: `null`, `"null"` or `""` for a field that was meant to be left out.
//!
//! Where the field can take the words, they are a value. A required field or an item is refused instead.

use crate::repair::attempt::Attempt;
use crate::repair::refusal::OrRefusal;
use crate::repair::rule::{Certainty, Rule};
use crate::schema::{Field, Others, Schema, Shape, Types};
use crate::value::{Object, Value};

pub static NULL_OPTIONAL: Rule = Rule::repair("null-optional", Certainty::Routine);
pub static RULE: Rule = Rule::repair("placeholder-optional", Certainty::Certain);

pub fn is_placeholder(value: &Value) -> bool {
    value.as_str().map(str::trim).is_some_and(|text| text.is_empty() || text.eq_ignore_ascii_case("null"))
}

pub fn omit_null(attempt: &mut Attempt<'_>, shape: &Shape, object: &mut Object) -> OrRefusal {
    let schema = attempt.schema();
    omit_where(attempt, &NULL_OPTIONAL, object, |key, value| {
        let is_unwanted = |field: &Field| !field.required && !schema.admits(field.node, value);
        value.is_null() && shape.field(key).map_or(shape.others == Others::Forbidden, is_unwanted)
    })
}

pub fn omit(attempt: &mut Attempt<'_>, shape: &Shape, object: &mut Object) -> OrRefusal {
    let schema = attempt.schema();
    omit_where(attempt, &RULE, object, |key, value| {
        let is_unwanted = |field: &Field| {
            // Free text takes anything, and may be too long to read for nothing.
            let takes_all = schema.shapes_of(field.node, Types::STRING).any(Shape::takes_any_placeholder);
            !field.required && !takes_all && is_placeholder(value) && !may_be_meant(schema, field, value)
        };
        shape.field(key).is_some_and(is_unwanted)
    })
}

/// Whether a field that takes some strings takes this one, in some letter case, or the null that it spells.
fn may_be_meant(schema: &Schema, field: &Field, placeholder: &Value) -> bool {
    let text = placeholder.as_str().unwrap_or_default();
    let takes_text = |shape: &Shape| match &shape.members {
        Some(members) => {
            members.iter().filter_map(|it| it.as_str()).any(|it| it.trim().eq_ignore_ascii_case(text.trim()))
        }
        None => !shape.rejected_placeholders.contains(&text),
    };
    let is_null = !text.trim().is_empty() && schema.admits(field.node, &Value::Null);
    schema.shapes_of(field.node, Types::STRING).any(|shape| takes_text(shape) || (is_null && shape.members.is_some()))
}

#[allow(clippy::unnecessary_wraps, reason = "the hooks have this signature")]
fn omit_where(
    attempt: &mut Attempt<'_>,
    rule: &'static Rule,
    object: &mut Object,
    is_left_out: impl Fn(&str, &Value) -> bool,
) -> OrRefusal {
    if object.0.extract_if(.., |(key, value)| is_left_out(key, value)).count() > 0 {
        attempt.rules.add(rule);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::repair::refusal::NULL_REQUIRED;
    use crate::repair::tests::{refuses, repairs, untouched};

    #[test]
    fn omits_what_stands_for_nothing() {
        repairs("tag", r#"{"paths":[],"labels":"null","limit":"","mode":null}"#, r#"{"paths":[]}"#);
        repairs("plan", r#"{"root":{"title":"a","needs":null}}"#, r#"{"root":{"title":"a"}}"#);
        repairs("tag", r#"{"paths":[],"mode":"","ticket":"null","due":""}"#, r#"{"paths":[]}"#);
        untouched("tag", r#"{"paths":[],"ticket":"NULL"}"#);
        untouched("grep", r#"{"pattern":"null","glob":""}"#);
        untouched("plan", r#"{"root":{"title":"a"},"owner":null}"#);
    }

    #[test]
    fn refuses_null_where_a_value_is_needed() {
        refuses("write", r#"{"path":"a","content":null}"#, &NULL_REQUIRED);
        refuses("tag", r#"{"paths":["a",null]}"#, &NULL_REQUIRED);
    }
}
