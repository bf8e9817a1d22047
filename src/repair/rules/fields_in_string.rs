//! `fields-in-string`: a stringified list or object that runs on into the call's other fields, as in
//! `"legs": "[…], \"hours\": 4"`. Every field that follows must be one of the tool's.

use crate::json::{self, Guide};
use crate::repair::attempt::Attempt;
use crate::repair::refusal::OrRefusal;
use crate::repair::rule::{Certainty, Rule};
use crate::schema::{Node, Types};
use crate::value::{Object, Value};

pub static RULE: Rule = Rule::recovery("fields-in-string", Certainty::Certain);

pub fn lift(attempt: &mut Attempt<'_>, arguments: &mut Object) -> OrRefusal {
    let found = arguments.0.iter().find_map(|(key, value)| Some((key.clone(), fields_in(attempt, key, value)?)));
    let Some((key, fields)) = found else { return Ok(()) };
    arguments.set(&key, Value::Null);
    fields.0.into_iter().try_for_each(|(name, value)| attempt.put(&RULE, arguments, &name, &key, value))
}

fn fields_in(attempt: &Attempt<'_>, key: &str, value: &Value) -> Option<Object> {
    let (target, schema) = (attempt.target, attempt.schema());
    let node = matches!(value, Value::String(_)).then(|| target.field(Node::ROOT, key))??;
    if node == Node::ROOT || schema.takes(node, Types::STRING) || !schema.takes(node, Types::ARRAY.or(Types::OBJECT)) {
        return None;
    }
    // What reads by itself has no rest.
    let text = value.as_str().filter(|text| !json::is_valid(text))?;
    json::read_value(text, &target, node, &|_| true)?.err()?;
    let read = |text: &str| json::read_value(text, &target, Node::ROOT, &|_| true)?.ok()?.into_object();
    let open = format!("{{{}:{text}", serde_json::Value::from(key));
    // The object's last brace stands outside the string, but it must not close a list that was cut off inside.
    let fields = read(&open).or_else(|| {
        let closed = format!("{open}}}");
        read(&closed)
            .filter(|fields| json::is_valid(&closed) || fields.0.last().is_some_and(|(_, last)| !last.is_container()))
    })?;
    (fields.0.len() > 1 && fields.keys().all(|key| target.field(Node::ROOT, key).is_some())).then_some(fields)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::repair::refusal::{CONFLICTING_FIELDS, UNREADABLE_JSON};
    use crate::repair::tests::{refuses, repairs, untouched};

    #[test]
    fn lifts_the_rest_of_the_object() {
        for end in ["", "}", "}\n</invoke>"] {
            let sent = json!({"paths": format!(r#"["a"], "labels": ["b"], "dryRun": true{end}"#)});
            repairs("tag", &sent.to_string(), r#"{"paths":["a"],"labels":["b"],"dry_run":true}"#);
        }
        let sent = json!({"edits": "[{\"oldText\": \"b\nc\", \"newText\": \"\"}], \"path\": \"a\""});
        repairs("edit", &sent.to_string(), r#"{"path":"a","edits":[{"oldText":"b\nc","newText":""}]}"#);
        untouched("write", &json!({"path": "a", "content": r#"["a"], "path": "b""#}).to_string());
    }

    #[test]
    fn refuses_a_rest_that_is_cut_off_unknown_or_at_odds() {
        for paths in [r#"["a"], "labels": ["b""#, r#"["a"], "mode": "ad"#, r#"["a"], "except": "b""#] {
            refuses("tag", &json!({"paths": paths}).to_string(), &UNREADABLE_JSON);
        }
        refuses("tag", &json!({"paths": r#"["a"], "limit": 1"#, "limit": 2}).to_string(), &CONFLICTING_FIELDS);
    }
}
