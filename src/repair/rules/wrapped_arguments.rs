//! `wrapped-arguments`: the arguments inside an envelope such as `{"arguments": …}` or `{"name": …, "arguments": …}`.
//!
//! A tool that declares the envelope's field keeps it. Beside a declared field an envelope is not opened, and is
//! refused if it holds fields that the tool would never see.

use super::{ignored_field, wrong_tool_name};
use crate::json::{self, Failure, Guide};
use crate::limits::DEEPEST_NESTING;
use crate::repair::attempt::{Attempt, Target};
use crate::repair::refusal::{IGNORED_FIELD, OrRefusal, Refusal};
use crate::repair::rule::{Certainty, Rule};
use crate::repair::vocabulary::{NAME_KEYS, is_envelope};
use crate::schema::{Node, Others, Types};
use crate::value::{Object, Value};

pub static RULE: Rule = Rule::recovery("wrapped-arguments", Certainty::Certain);

pub fn unwrap(attempt: &mut Attempt<'_>, arguments: &mut Object) -> OrRefusal {
    for _ in 0..DEEPEST_NESTING {
        let Some(contents) = open(attempt, arguments)? else { return Ok(()) };
        attempt.rules.add(&RULE);
        *arguments = contents;
    }
    Err(Failure::OverLimit.into())
}

fn open(attempt: &Attempt<'_>, arguments: &Object) -> OrRefusal<Option<Object>> {
    let target = attempt.target;
    let wraps = |key: &str| (is_envelope(key) || key == target.tool.spec.name) && !target.declares(key);
    let Some((key, value)) = arguments.0.iter().find(|(key, value)| wraps(key) && !value.is_null()) else {
        return Ok(None);
    };
    let Some(root) = target.compiled.schema.shapes_of(Node::ROOT, Types::OBJECT).next() else { return Ok(None) };
    let is_free_form = matches!(root.others, Others::Allowed(_)) && attempt.schema().resembles(root, arguments);
    let stands_alone = arguments.0.iter().all(|(other, value)| other == key || is_label(target, other, value));
    if is_free_form {
        // A tool without parameters has the schema of one that takes anything.
        let is_empty = value.as_object().map_or_else(|| value.as_str() == Some("{}"), |object| object.0.is_empty());
        return Ok((root.fields.is_empty() && stands_alone && is_empty).then(Object::default));
    }
    let refuse =
        || Err(Refusal::new(&IGNORED_FIELD, "is not a field. Send its contents at the top level.").in_field(key));
    let contents = match value {
        Value::Object(contents) => contents.clone(),
        Value::String(text) => {
            match json::read_value(text, &target, Node::ROOT, &|it| attempt.could_fit(Node::ROOT, it)) {
                Some(Ok(Value::Object(contents))) => contents,
                Some(Err(failure)) if stands_alone => return Err(Refusal::from(failure).in_field(key)),
                None if stands_alone && !text.trim().is_empty() => {
                    return only_required_text(target, value).map_or_else(refuse, |contents| Ok(Some(contents)));
                }
                _ => return Ok(None),
            }
        }
        _ => return Ok(None),
    };
    if stands_alone {
        return Ok(Some(contents));
    }
    let is_lost =
        |(key, value): &(String, Value)| target.field(Node::ROOT, key).is_some() && arguments.get(key) != Some(value);
    if contents.0.iter().any(is_lost) { refuse() } else { Ok(None) }
}

/// A field of the envelope itself.
fn is_label(target: Target<'_>, key: &str, value: &Value) -> bool {
    let names_this_tool = || value.as_str().is_some_and(|name| wrong_tool_name::could_name(target.tool, name));
    let is_label = match key {
        "id" | "call_id" | "type" => true,
        _ if NAME_KEYS.contains(&key) => names_this_tool(),
        _ => value.is_null() || ignored_field::is_remark(key),
    };
    is_label && !target.declares(key)
}

fn only_required_text(target: Target<'_>, text: &Value) -> Option<Object> {
    let mut required = target.compiled.root()?.fields.iter().filter(|field| field.required);
    let field = required.next().filter(|field| target.schema().takes(field.node, Types::STRING))?;
    required.next().is_none().then(|| Object(vec![(field.name.clone(), text.clone())]))
}

#[cfg(test)]
mod tests {
    use crate::repair::refusal::CUT_OFF;
    use crate::repair::refusal::IGNORED_FIELD;
    use crate::repair::tests::{refuses, repairs, untouched};

    #[test]
    fn opens_envelopes() {
        repairs("ls", r#"{"arguments":{"path":"src"}}"#, r#"{"path":"src"}"#);
        repairs("ls", r#"{"name":"ls","input":"{\"parameters\":{\"path\":\"src\"}}"}"#, r#"{"path":"src"}"#);
        repairs("bash", r#"{"input":"{ echo a; } > b"}"#, r#"{"command":"{ echo a; } > b"}"#);
        untouched("run_job", r#"{"arguments":{"arguments":"x"}}"#);
    }

    #[test]
    fn refuses_an_envelope_that_would_be_lost() {
        refuses("read", r#"{"path":"a","arguments":{"offset":2}}"#, &IGNORED_FIELD);
        refuses("ls", r#"{"name":"bash","arguments":{"path":"a"}}"#, &IGNORED_FIELD);
        refuses("write", r#"{"input":"text"}"#, &IGNORED_FIELD);
        refuses("bash", r#"{"arguments":"{\"command\": \"rm a"}"#, &CUT_OFF);
    }
}
