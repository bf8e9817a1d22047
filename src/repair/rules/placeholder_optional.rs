//! `null-optional` and `placeholder-optional`: `null`, `"null"` or `""` for a field that was meant to be left out.
//!
//! Where the field takes a string, the words are a value. A required field or an item is refused instead.

use crate::repair::attempt::Attempt;
use crate::repair::refusal::Step;
use crate::repair::rule::{Certainty, Rule};
use crate::schema::{Field, Others, Shape, Types};
use crate::value::{Object, Value};

pub static NULL_OPTIONAL: Rule = Rule::repair("null-optional", Certainty::Routine);
pub static RULE: Rule = Rule::repair("placeholder-optional", Certainty::Certain);

pub fn is_placeholder(value: &Value) -> bool {
    value.as_str().map(str::trim).is_some_and(|text| text.is_empty() || text.eq_ignore_ascii_case("null"))
}

pub fn omit_null(attempt: &mut Attempt<'_>, shape: &Shape, object: &mut Object) -> Step {
    let schema = attempt.schema();
    omit_where(attempt, &NULL_OPTIONAL, object, |key, value| {
        let is_unwanted = |field: &Field| !field.required && !schema.admits(field.node, value);
        value.is_null() && shape.field(key).map_or(shape.others == Others::Forbidden, is_unwanted)
    })
}

pub fn omit(attempt: &mut Attempt<'_>, shape: &Shape, object: &mut Object) -> Step {
    let schema = attempt.schema();
    omit_where(attempt, &RULE, object, |key, value| {
        shape.field(key).is_some_and(|field| !field.required && !schema.takes(field.node, Types::STRING))
            && is_placeholder(value)
    })
}

#[allow(clippy::unnecessary_wraps, reason = "the hooks have this signature")]
fn omit_where(
    attempt: &mut Attempt<'_>,
    rule: &'static Rule,
    object: &mut Object,
    is_left_out: impl Fn(&str, &Value) -> bool,
) -> Step {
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
        untouched("grep", r#"{"pattern":"null","glob":""}"#);
        untouched("plan", r#"{"root":{"title":"a"},"owner":null}"#);
    }

    #[test]
    fn refuses_null_where_a_value_is_needed() {
        refuses("write", r#"{"path":"a","content":null}"#, &NULL_REQUIRED);
        refuses("tag", r#"{"paths":["a",null]}"#, &NULL_REQUIRED);
    }
}
