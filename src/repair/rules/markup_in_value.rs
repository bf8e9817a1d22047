//! `markup-in-value`: a provider missed a parameter's closer, so the value ends in part of it or holds the next parameter.
//!
//! A value whose "parameter" is no field of the tool, or one that the call already has, is about the markup and stays.
//! So does one that repeats an earlier text. A value that could be either is refused, unless the tool only reads.

use crate::host::Role;
use crate::json::Guide;
use crate::markup::{self, SplitValue};
use crate::repair::attempt::Attempt;
use crate::repair::echo::is_echo;
use crate::repair::refusal::WRONG_VALUE;
use crate::repair::refusal::{Refusal, Step};
use crate::repair::rule::{Certainty, Rule};
use crate::schema::{Node, Types};
use crate::value::{Object, Text, Value};

pub static RULE: Rule = Rule::recovery("markup-in-value", Certainty::Certain);

pub fn split(attempt: &mut Attempt<'_>, arguments: &mut Object) -> Step {
    let may_have_swallowed =
        |value: &Value| matches!(value, Value::String(Text::Held(_))) && lacks_long_field(attempt, arguments);
    let is_suspect = arguments.0.iter().any(|(_, value)| may_hold_token(value) || may_have_swallowed(value));
    if !is_suspect || edits_markup(attempt, arguments) {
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
        attempt.rules.add(&RULE);
        arguments.0[index].1 = text[..kept].into();
        restored().for_each(|(name, value)| arguments.set(name, value.clone()));
    }
    let target = attempt.target;
    let is_doubtful = |(key, value): &&(String, Value)| {
        let is_path = target.schema().fields(Node::ROOT).any(|field| field.is_path && field.name == *key);
        may_keep_residue(attempt, value, !is_path && !target.is(Role::Shell))
    };
    match arguments.0.iter().filter(|_| !target.tool.is_read_only()).find(is_doubtful) {
        Some((key, _)) => {
            let problem = "ends in tool-call markup. Send it without, or add a line after the markup if it is meant.";
            Err(Refusal::new(&WRONG_VALUE, problem).in_field(key))
        }
        None => Ok(()),
    }
}

/// A string that has been parsed, wrapped or renamed has not been looked at where it now stands.
pub fn split_moved(attempt: &mut Attempt<'_>, arguments: &mut Object) -> Step {
    let has_moved = attempt.rules.notable().next().is_some();
    if has_moved { split(attempt, arguments) } else { Ok(()) }
}

fn may_keep_residue(attempt: &Attempt<'_>, value: &Value, is_prose: bool) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| may_keep_residue(attempt, item, is_prose)),
        Value::Object(object) => object.0.iter().any(|(_, item)| may_keep_residue(attempt, item, is_prose)),
        Value::String(text) => {
            may_end_in_markup(text)
                && markup::may_end_in_residue(text, is_prose)
                && !repeats_earlier_text(attempt, text)
        }
        _ => false,
    }
}

/// Of a text that the host still holds, only the end is fetched.
fn may_end_in_markup(text: &Text) -> bool {
    match text {
        Text::Owned(text) => markup::may_hold_residue(text),
        Text::Held(held) => markup::may_hold_residue(&held.tail()),
    }
}

fn may_hold_token(value: &Value) -> bool {
    match value {
        Value::String(text) => may_end_in_markup(text),
        Value::Array(items) => items.iter().any(may_hold_token),
        Value::Object(object) => object.0.iter().any(|(_, item)| may_hold_token(item)),
        _ => false,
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
    let worth_reading = may_end_in_markup(text) || (matches!(text, Text::Held(_)) && may_be_inside());
    let split = worth_reading.then(|| markup::split_value(text))??;
    let from_last_line = &text[text[..split.kept].trim_end().rfind('\n').unwrap_or(0)..];
    (!repeats_earlier_text(attempt, from_last_line)).then_some(split)
}

/// Echoes are compared by their letters, and a closer that is cut off inside its token may have none.
fn repeats_earlier_text(attempt: &Attempt<'_>, text: &str) -> bool {
    let stub = markup::closer_stub(text).map_or("", |start| &text[start..]);
    is_echo(text, attempt.target.options.history.texts().filter(|source| source.text.contains(stub)))
}

fn drop_closers(attempt: &mut Attempt<'_>, value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| drop_closers(attempt, item)),
        Value::Object(object) => object.0.iter_mut().for_each(|(_, item)| drop_closers(attempt, item)),
        Value::String(text) => {
            if let Some(split) = residue(attempt, text, || false).filter(|split| split.swallowed.is_empty()) {
                attempt.rules.add(&RULE);
                *value = text[..split.kept].into();
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use crate::repair::refusal::WRONG_VALUE;
    use crate::repair::tests::{refuses, repairs, untouched};

    #[test]
    fn refuses_what_may_be_either() {
        for content in [
            "</｜DSML｜parameter",
            "let </｜DSML｜parameter",
            "let </｜",
            r"if a:\n</｜DSML｜parameter>",
            r"a\n</｜DSML｜parameter>\n</｜DSML｜invoke>\n",
        ] {
            refuses("write", &format!(r#"{{"path":"a","content":"{content}"}}"#), &WRONG_VALUE);
        }
        refuses("write", r#"{"path":"a<｜DSML｜parameter name=\"content\">","content":"b"}"#, &WRONG_VALUE);
        refuses("write", r#"{"path":"a\n<｜DSML｜parameter name=\"content\">b</｜"}"#, &WRONG_VALUE);
        refuses("bash", r#"{"command":"rm a\n<｜DSML｜parameter name=\"host\">b"}"#, &WRONG_VALUE);
        untouched("bash", r#"{"command":"grep '<｜DSML｜parameter' log"}"#);
        untouched("grep", r#"{"pattern":"</｜DSML｜parameter"}"#);
        untouched("write", r#"{"path":"a","content":"It ends with </｜DSML｜parameter>"}"#);
    }

    #[test]
    fn restores_the_value_and_what_it_swallowed() {
        repairs("read", r#"{"path":"a.md</｜DSML｜parameter"}"#, r#"{"path":"a.md"}"#);
        repairs("read", r#"{"path":"a.md</｜DS"}"#, r#"{"path":"a.md"}"#);
        repairs("write", r#"{"path":"a","content":"b</｜"}"#, r#"{"path":"a","content":"b"}"#);
        repairs("tag", r#"{"paths":["a</｜DSML｜param"]}"#, r#"{"paths":["a"]}"#);
        repairs(
            "write",
            r#"{"path":"a\n<｜DSML｜parameter name=\"content\" string=\"true\">7\n"}"#,
            r#"{"path":"a","content":"7\n"}"#,
        );
    }

    #[test]
    fn a_value_is_judged_where_a_repair_puts_it() {
        let value = r#""a<｜DSML｜parameter name=\"city\">b""#;
        refuses("tag", &format!(r#"{{"paths":[{value}]}}"#), &WRONG_VALUE);
        refuses("tag", &format!(r#"{{"paths":{value}}}"#), &WRONG_VALUE);
        refuses("tag", &format!(r#"{{"path":[{value}]}}"#), &WRONG_VALUE);
    }

    #[test]
    fn leaves_content_about_the_markup() {
        untouched("write", r#"{"path":"a","content":"x\n<｜DSML｜parameter name=\"path\" string=\"true\">b"}"#);
        untouched("write", r#"{"path":"a","content":"x\n<｜DSML｜parameter name=\"city\" string=\"true\">b"}"#);
        untouched("write", r#"{"path":"a","content":"<parameter name=\"path\">b</parameter>"}"#);
    }
}
