//! `object-as-content`: a JSON value as the content of a `.json` file. Keys and numbers are written as they were sent.
//!
//! For any other file the format is unknown, and an array of strings could be the file's lines.

use super::autolinked_path;
use crate::host::Role;
use crate::repair::attempt::Attempt;
use crate::repair::refusal::OrRefusal;
use crate::repair::rule::{Certainty, Rule};
use crate::value::{Object, Value};

pub static RULE: Rule = Rule::recovery("object-as-content", Certainty::Certain);

#[allow(clippy::unnecessary_wraps, reason = "every call rule has this signature")]
pub fn print(attempt: &mut Attempt<'_>, arguments: &mut Object) -> OrRefusal {
    let target = attempt.target;
    let misfits = |it| target.own("content").is_none_or(|field| !target.compiled.schema.admits(field.node, it));
    let Some(content) =
        arguments.get("content").filter(|it| target.is(Role::Write) && it.is_container() && misfits(it))
    else {
        return Ok(());
    };
    let mut path = Value::from(target.text_of(arguments, "path").unwrap_or_default());
    autolinked_path::unlink(attempt, &mut path);
    let is_json_file =
        path.as_str().and_then(|path| path.rsplit_once('.')).is_some_and(|(_, it)| it.eq_ignore_ascii_case("json"));
    let is_lines = |items: &[Value]| {
        items.first().and_then(Value::as_str).is_some_and(|line| line.trim_start().starts_with(['{', '[']))
    };
    if !is_json_file || matches!(content, Value::Array(items) if is_lines(items)) {
        return Ok(());
    }
    attempt.wants_text = true;
    if let Some(text) = serde_json::to_string_pretty(content).ok().filter(|_| is_exact(content)) {
        attempt.rules.add(&RULE);
        arguments.set("content", (text + "\n").into());
    }
    Ok(())
}

fn is_exact(value: &Value) -> bool {
    match value {
        Value::Number(number) => !number.may_be_rounded(),
        Value::Array(items) => items.iter().all(is_exact),
        Value::Object(object) => object.0.iter().all(|(_, value)| is_exact(value)),
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use crate::repair::refusal::WRONG_VALUE;
    use crate::repair::tests::{refuses, repairs};

    #[test]
    fn prints_json_as_sent() {
        repairs(
            "write",
            r#"{"path":"a.JSON","content":{"404":1.0,"200":[12345678901234567890],"e":{}}}"#,
            r#"{"path":"a.JSON","content":"{\n  \"404\": 1.0,\n  \"200\": [\n    12345678901234567890\n  ],\n  \"e\": {}\n}\n"}"#,
        );
    }

    #[test]
    fn refuses_where_the_format_is_a_guess() {
        refuses("write", r#"{"path":"a.yaml","content":{"a":1}}"#, &WRONG_VALUE);
        refuses("write", r#"{"path":"a.json","content":["{","}"]}"#, &WRONG_VALUE);
    }
}
