//! `markup-in-value`: a provider missed a parameter's closer, so the value ends in part of it or holds the next parameter.
//!
//! A value whose "parameter" is no field of the tool, or one that the call already has, is about the markup and stays.
//! So does one that repeats an earlier text.

use crate::json::{Guide, Object, Text, Value};
use crate::markup::{self, SplitValue};
use crate::repair::Rule;
use crate::repair::attempt::Attempt;
use crate::repair::echo::is_echo;
use crate::repair::refusal::Step;
use crate::repair::tool::Role;
use crate::schema::{Node, Types};

pub fn split(attempt: &mut Attempt<'_>, arguments: &mut Object) -> Step {
    if !arguments.0.iter().any(|(_, value)| may_hold_token(value)) || edits_markup(attempt, arguments) {
        return Ok(());
    }
    for index in 0..arguments.0.len() {
        let Value::String(text) = &arguments.0[index].1 else {
            drop_closers(attempt, &mut arguments.0[index].1);
            continue;
        };
        let Some(SplitValue { kept, swallowed }) = residue(attempt, text, || lacks_long_field(attempt, arguments))
        else {
            continue;
        };
        if !swallowed.iter().all(|parameter| attempt.target.knows(&parameter.name)) {
            continue;
        }
        let values = swallowed.iter().map(|parameter| attempt.parameter_value(parameter)).collect::<Step<Vec<_>>>()?;
        let restored = || swallowed.iter().map(|parameter| &parameter.name).zip(&values);
        if restored().any(|(name, value)| arguments.get(name).is_some_and(|sent| sent != value && !sent.is_null())) {
            continue;
        }
        attempt.rules.add(Rule::MarkupInValue);
        arguments.0[index].1 = text[..kept].into();
        restored().for_each(|(name, value)| arguments.set(name, value.clone()));
    }
    Ok(())
}

fn may_hold_token(value: &Value) -> bool {
    match value {
        Value::String(Text::Owned(text)) => markup::may_hold_residue(text),
        Value::Array(items) => items.iter().any(may_hold_token),
        Value::Object(object) => object.0.iter().any(|(_, item)| may_hold_token(item)),
        other => matches!(other, Value::String(Text::Held(_))),
    }
}

/// An edit to a file that holds markup may well be about that markup.
fn edits_markup(attempt: &Attempt<'_>, arguments: &Object) -> bool {
    let target = attempt.target;
    let file = || target.options.project?.read(target.text_of(arguments, "path")?);
    target.is(Role::Edit) && file().is_some_and(|file| markup::may_hold_residue(&file))
}

/// Only a missing field that can be long could stand far from both ends of a value.
fn lacks_long_field(attempt: &Attempt<'_>, arguments: &Object) -> bool {
    let schema = attempt.schema();
    let can_be_long = |node| schema.takes(node, Types::STRING.or(Types::ARRAY).or(Types::OBJECT));
    schema.fields(Node::ROOT).any(|field| can_be_long(field.node) && arguments.get(&field.name).is_none())
}

fn residue(attempt: &Attempt<'_>, text: &Text, may_be_inside: impl FnOnce() -> bool) -> Option<SplitValue> {
    let worth_reading = match text {
        Text::Owned(_) => true,
        Text::Held(held) => markup::may_hold_residue(&held.tail()) || may_be_inside(),
    };
    let split = worth_reading.then(|| markup::split_value(text))??;
    let from_last_line = &text[text[..split.kept].trim_end().rfind('\n').unwrap_or(0)..];
    (!is_echo(from_last_line, attempt.target.options.history)).then_some(split)
}

fn drop_closers(attempt: &mut Attempt<'_>, value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| drop_closers(attempt, item)),
        Value::Object(object) => object.0.iter_mut().for_each(|(_, item)| drop_closers(attempt, item)),
        Value::String(text) => {
            if let Some(split) = residue(attempt, text, || false).filter(|split| split.swallowed.is_empty()) {
                attempt.rules.add(Rule::MarkupInValue);
                *value = text[..split.kept].into();
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use crate::repair::tests::{repairs, untouched};

    #[test]
    fn restores_the_value_and_what_it_swallowed() {
        repairs("read", r#"{"path":"a.md</｜DSML｜parameter"}"#, r#"{"path":"a.md"}"#);
        repairs("tag", r#"{"paths":["a</｜DSML｜param"]}"#, r#"{"paths":["a"]}"#);
        repairs(
            "write",
            r#"{"path":"a\n<｜DSML｜parameter name=\"content\" string=\"true\">7\n"}"#,
            r#"{"path":"a","content":"7\n"}"#,
        );
    }

    #[test]
    fn leaves_content_about_the_markup() {
        untouched("write", r#"{"path":"a","content":"x\n<｜DSML｜parameter name=\"path\" string=\"true\">b"}"#);
        untouched("write", r#"{"path":"a","content":"x\n<｜DSML｜parameter name=\"city\" string=\"true\">b"}"#);
        untouched("write", r#"{"path":"a","content":"<parameter name=\"path\">b</parameter>"}"#);
    }
}
