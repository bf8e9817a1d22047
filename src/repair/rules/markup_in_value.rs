//! `markup-in-value`: a provider missed a parameter's closer, so the value ends in part of it or holds the next parameter.
//!
//! A value whose "parameter" is no field of the tool, or one that the call already has, is about the markup and stays.
//! One that could be either stays too, with a doubt: so does any whole tag while markup is the conversation's subject.

use crate::history::Origin;
use crate::host::Role;
use crate::json::Guide;
use crate::markup::{self, SplitValue};
use crate::repair::attempt::Attempt;
use crate::repair::echo::is_echo;
use crate::repair::refusal::OrRefusal;
use crate::repair::rule::{Certainty, Rule};
use crate::schema::{Node, Types};
use crate::value::{Object, Text, Value};

pub static RULE: Rule = Rule::recovery("markup-in-value", Certainty::Certain);
pub static DOUBT: Rule = Rule::recovery(
    "value-ends-in-markup",
    Certainty::Doubtful("a value ends in tags of a tool call, which may have slipped in."),
);

pub fn split(attempt: &mut Attempt<'_>, arguments: &mut Object) -> OrRefusal {
    let may_have_swallowed =
        |value: &Value| matches!(value, Value::String(Text::Held(_))) && lacks_long_field(attempt, arguments);
    let is_suspect =
        arguments.0.iter().any(|(_, value)| any_text(value, &may_end_in_markup) || may_have_swallowed(value));
    if !is_suspect || edits_markup(attempt, arguments) {
        return Ok(());
    }
    for index in 0..arguments.0.len() {
        let node = attempt.target.field(Node::ROOT, &arguments.0[index].0).unwrap_or(Node::ANY);
        let Value::String(text) = &arguments.0[index].1 else {
            drop_closers(attempt, node, &mut arguments.0[index].1);
            continue;
        };
        let may_be_inside = matches!(text, Text::Held(_)) && lacks_long_field(attempt, arguments);
        let Some(SplitValue { kept, swallowed, .. }) = residue(attempt, text, node, may_be_inside) else { continue };
        if !swallowed.iter().all(|parameter| attempt.target.knows(&parameter.name)) {
            continue;
        }
        let values =
            swallowed.iter().map(|parameter| attempt.parameter_value(parameter)).collect::<OrRefusal<Vec<_>>>()?;
        let restored = || swallowed.iter().map(|parameter| &parameter.name).zip(&values);
        if restored().any(|(name, value)| arguments.get(name).is_some_and(|sent| sent != value && !sent.is_null())) {
            continue;
        }
        attempt.rules.add(&RULE);
        arguments.0[index].1 = text[..kept].into();
        restored().for_each(|(name, value)| arguments.set(name, value.clone()));
    }
    let target = attempt.target;
    let is_doubtful = |(key, value): &(String, Value)| {
        let is_prose = !target.own(key).is_some_and(|field| field.is_path) && !target.is(Role::Shell);
        any_text(value, &|text| may_end_in_markup(text) && markup::may_end_in_residue(text, is_prose))
    };
    if arguments.0.iter().any(is_doubtful) {
        attempt.rules.add(&DOUBT);
    }
    Ok(())
}

/// A string that has been parsed, wrapped or renamed has not been looked at where it now stands.
pub fn split_moved(attempt: &mut Attempt<'_>, arguments: &mut Object) -> OrRefusal {
    let has_moved = attempt.rules.notable().next().is_some();
    if has_moved { split(attempt, arguments) } else { Ok(()) }
}

fn any_text(value: &Value, is_wanted: &dyn Fn(&Text) -> bool) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| any_text(item, is_wanted)),
        Value::Object(object) => object.0.iter().any(|(_, item)| any_text(item, is_wanted)),
        Value::String(text) => is_wanted(text),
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

/// An edit that replaces markup which its file holds is about that markup.
fn edits_markup(attempt: &Attempt<'_>, arguments: &Object) -> bool {
    let target = attempt.target;
    let file = || target.options.project?.read(target.text_of(arguments, "path")?);
    let is_quoted = |file: String| {
        let quotes_markup = |text: &Text| may_end_in_markup(text) && file.contains(&**text);
        arguments.0.iter().any(|(_, value)| any_text(value, &quotes_markup))
    };
    target.is(Role::Edit) && file().is_some_and(is_quoted)
}

/// Only a missing field that can be long could stand far from both ends of a value.
fn lacks_long_field(attempt: &Attempt<'_>, arguments: &Object) -> bool {
    let schema = attempt.schema();
    let can_be_long = |node| schema.takes(node, Types::STRING.or(Types::ARRAY).or(Types::OBJECT));
    schema.fields(Node::ROOT).any(|field| can_be_long(field.node) && arguments.get(&field.name).is_none())
}

/// What to split off a value. Where it may be meant, the call gets a doubt instead.
fn residue(attempt: &mut Attempt<'_>, text: &Text, node: Node, may_be_inside: bool) -> Option<SplitValue> {
    let split = (may_end_in_markup(text) || may_be_inside).then(|| markup::split_value(text))??;
    let is_valid_as_sent = attempt.schema().shapes_of(node, Types::STRING).any(|shape| shape.members.is_none());
    let from_last_line = &text[text[..split.kept].trim_end().rfind('\n').unwrap_or(0)..];
    let may_be_meant = attempt.target.options.history.markup_is_subject()
        && is_valid_as_sent
        && split.swallowed.is_empty()
        && (split.has_whole_tag || repeats_earlier_text(attempt, from_last_line));
    if may_be_meant {
        attempt.rules.add(&DOUBT);
    }
    (!may_be_meant).then_some(split)
}

/// Echoes are compared by their letters, and a closer that is cut off inside its token may have none.
fn repeats_earlier_text(attempt: &Attempt<'_>, text: &str) -> bool {
    let stub = markup::closer_stub(text).map_or("", |start| &text[start..]);
    let sources = attempt.target.options.history.texts().filter(|source| source.origin != Origin::Call);
    is_echo(text, sources.filter(|source| source.text.contains(stub)))
}

fn drop_closers(attempt: &mut Attempt<'_>, node: Node, value: &mut Value) {
    match value {
        Value::Array(items) => {
            let node = attempt.schema().shapes_of(node, Types::ARRAY).next().map_or(Node::ANY, |list| list.items);
            for item in items {
                drop_closers(attempt, node, item);
            }
        }
        Value::Object(object) => {
            for (key, item) in &mut object.0 {
                drop_closers(attempt, attempt.target.field(node, key).unwrap_or(Node::ANY), item);
            }
        }
        Value::String(text) => {
            if let Some(split) = residue(attempt, text, node, false).filter(|split| split.swallowed.is_empty()) {
                attempt.rules.add(&RULE);
                *value = text[..split.kept].into();
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::history::History;
    use crate::repair::tests::{TOOLBOX, judge, repairs, untouched};
    use crate::repair::{Arguments, Call, Options, Status, judge_call};

    #[track_caller]
    fn asks(name: &str, sent: &str) {
        let verdict = judge(name, sent);
        assert!(matches!(verdict.status, Status::Asked(_)) && verdict.rules.has(&DOUBT), "{sent}: {verdict:?}");
    }

    #[test]
    fn cuts_no_whole_tag_from_a_valid_call_once_markup_is_the_subject() {
        let mut history = History::default();
        history.add(Origin::User, "My fixture has `cut</｜DSML｜param`.");
        let status = |name: &str, text: &str| {
            let call = Call { name: name.into(), arguments: Arguments::Text(Text::Owned(text.into())) };
            judge_call(&TOOLBOX, call, &Options { history: &history, ..Options::default() }).status
        };
        let write = |content| status("write", &format!(r#"{{"path":"a","content":"{content}"}}"#));
        assert!(matches!(write(r"{{ a }}</｜DSML｜parameter>\n"), Status::Asked(_)));
        assert!(matches!(write(r"a\n</｜DSML｜parameter>\n"), Status::Asked(_)));
        assert!(matches!(write(r"a</｜DSML｜parameter>\n</｜DSML｜inv"), Status::Asked(_)));
        assert!(matches!(write("cut</｜DSML｜param"), Status::Asked(_)));
        assert_eq!(write("ripe</｜DSML｜param"), Status::Repaired);
        assert_eq!(status("grep", r#"{"pattern":"ls</｜DSML｜parameter>"}"#), Status::Unchanged);
        assert_eq!(status("read", r#"{"path":"a","offset":1,"limit":"2</｜DSML｜parameter>"}"#), Status::Repaired);
        assert_eq!(status("bash", r#"{"command":"a\n<｜DSML｜parameter name=\"timeout\">5"}"#), Status::Repaired);
    }

    #[test]
    fn asks_about_what_may_be_either() {
        for content in ["</｜DSML｜parameter", "let </｜DSML｜parameter", "let </｜"] {
            asks("write", &format!(r#"{{"path":"a","content":"{content}"}}"#));
        }
        asks("write", r#"{"path":"a<｜DSML｜parameter name=\"content\">","content":"b"}"#);
        assert!(!judge("write", r#"{"path":"a\n<｜DSML｜parameter name=\"content\">b</｜"}"#).runs());
        asks("bash", r#"{"command":"rm a\n<｜DSML｜parameter name=\"host\">b"}"#);
        untouched("bash", r#"{"command":"grep '<｜DSML｜parameter' log"}"#);
        untouched("grep", r#"{"pattern":"</｜DSML｜parameter"}"#);
        untouched("write", r#"{"path":"a","content":"It ends with </｜DSML｜parameter>"}"#);
    }

    #[test]
    fn restores_the_value_and_what_it_swallowed() {
        repairs("read", r#"{"path":"a.md</｜DSML｜parameter"}"#, r#"{"path":"a.md"}"#);
        repairs("read", r#"{"path":"a.md</｜DS"}"#, r#"{"path":"a.md"}"#);
        repairs("write", r#"{"path":"a","content":"b</｜"}"#, r#"{"path":"a","content":"b"}"#);
        for closers in ["</｜DSML｜parameter>", r"</｜DSML｜parameter>\n</｜DSML｜invoke>\n"] {
            repairs(
                "write",
                &format!(r#"{{"path":"a","content":"b:\n{closers}"}}"#),
                r#"{"path":"a","content":"b:\n"}"#,
            );
        }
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
        asks("tag", &format!(r#"{{"paths":[{value}]}}"#));
        asks("tag", &format!(r#"{{"paths":{value}}}"#));
        asks("tag", &format!(r#"{{"path":[{value}]}}"#));
    }

    #[test]
    fn leaves_content_about_the_markup() {
        untouched("write", r#"{"path":"a","content":"x\n<｜DSML｜parameter name=\"path\" string=\"true\">b"}"#);
        untouched("write", r#"{"path":"a","content":"x\n<｜DSML｜parameter name=\"city\" string=\"true\">b"}"#);
        untouched("write", r#"{"path":"a","content":"<parameter name=\"path\">b</parameter>"}"#);
    }
}
