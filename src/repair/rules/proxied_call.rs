//! `proxied-call`: a call through one of pi-mcp-adapter's proxies, which take `{tool, args}` and check neither.
//!
//! The envelope gets its own field names, and the call inside it the same pass as any other, against the schema that
//! the adapter has recorded. What cannot be made to fit is left to the adapter, which answers with that schema.

use crate::mcp_adapter::Catalog;
use crate::repair::attempt::{Attempt, Target};
use crate::repair::refusal::{MISSING_FIELD, NULL_REQUIRED, OrRefusal, WRONG_VALUE};
use crate::repair::rule::{Certainty, Rule};
use crate::repair::tool::{Tool, ToolSpec};
use crate::repair::verdict::Arguments;
use crate::repair::{reading, vocabulary};
use crate::schema::{Node, Types};
use crate::value::{Object, Value};

pub static RULE: Rule = Rule::recovery("proxied-call", Certainty::Certain);

pub fn repair(attempt: &mut Attempt<'_>, envelope: &mut Object) -> OrRefusal {
    let target = attempt.target;
    let name = target.tool.spec.name.as_str();
    let own_server = name.strip_prefix("mcp__").filter(|server| !server.contains("__"));
    if !((name == "mcp" || own_server.is_some()) && target.declares("tool") && target.declares("args")) {
        return Ok(());
    }
    rename_fields(attempt, envelope)?;
    let catalog =
        target.options.agent_dir.filter(|_| envelope.get("tool").is_some()).map(Catalog::read).unwrap_or_default();
    let text = |key| envelope.get(key).and_then(Value::as_str).filter(|text| !text.is_empty());
    let served = text("tool").and_then(|tool| catalog.find(own_server.or(text("server")), tool));
    let parameters = served.and_then(|tool| tool.input_schema.as_ref()).map_or("{}", |schema| schema.get());
    let tool = Tool::new(ToolSpec { parameters: parameters.into(), ..ToolSpec::default() });
    let Some(compiled) = tool.compiled() else { return Ok(()) };
    let inner = Target { tool: &tool, compiled, renamed: false, ..target };

    if envelope.get("args").is_none_or(Value::is_null) {
        gather_flat_fields(attempt, inner, envelope);
    }
    repair_inner(attempt, inner, envelope)
}

fn rename_fields(attempt: &mut Attempt<'_>, envelope: &mut Object) -> OrRefusal {
    // The adapter rejects arguments that are for no tool.
    if let [(key, Value::Object(nested))] = &envelope.0[..]
        && key == "args"
        && nested.get("tool").is_some()
    {
        attempt.rules.add(&RULE);
        *envelope = nested.clone();
    }
    let is_meant_for = |field: &str, key: &str, value: &Value| match field {
        "tool" => vocabulary::is_among(key, &vocabulary::NAME_KEYS) && value.as_str().is_some(),
        _ => {
            vocabulary::is_envelope(key)
                && (value.as_object().is_some()
                    || value.as_str().is_some_and(|text| text.trim_start().starts_with('{')))
        }
    };
    for field in ["tool", "args"] {
        let sent =
            envelope.0.iter().position(|(key, value)| !attempt.target.declares(key) && is_meant_for(field, key, value));
        if let Some(index) = sent.filter(|_| envelope.get(field).is_none_or(Value::is_null)) {
            let (key, value) = envelope.0.remove(index);
            attempt.put(&RULE, envelope, field, &key, value)?;
        }
    }
    Ok(())
}

/// The inner call's fields beside `tool`, where the adapter would drop them. Its `action` has the adapter do something else.
fn gather_flat_fields(attempt: &mut Attempt<'_>, inner: Target<'_>, envelope: &mut Object) {
    let outer = attempt.target;
    let is_inner = |key: &str, value: &Value| {
        !matches!(key, "tool" | "server" | "action" | "args") && !value.is_null() && inner.own(key).is_some()
    };
    let is_understood =
        envelope.0.iter().all(|(key, value)| outer.declares(key) || value.is_null() || is_inner(key, value));
    if is_understood && envelope.0.iter().any(|(key, value)| is_inner(key, value)) {
        let fields = envelope.0.extract_if(.., |(key, value)| is_inner(key, value)).collect();
        attempt.rules.add(&RULE);
        envelope.set("args", Value::Object(Object(fields)));
    }
}

fn repair_inner(attempt: &mut Attempt<'_>, inner: Target<'_>, envelope: &mut Object) -> OrRefusal {
    let sent = match envelope.get("args") {
        Some(Value::Object(object)) => Arguments::Parsed(object.clone(), None),
        Some(Value::String(text)) => Arguments::Text(text.clone()),
        _ => return Ok(()),
    };
    let mut pass = Attempt::new(inner);
    let outcome = reading::read(&mut pass, sent)
        .and_then(|calls| calls.into_iter().map(|call| pass.check(call)).collect::<OrRefusal<Vec<_>>>());
    let call = match outcome.map(<[Object; 1]>::try_from) {
        Ok(Ok([call])) => Value::Object(call),
        Err(refusal) if ![&MISSING_FIELD, &WRONG_VALUE, &NULL_REQUIRED].contains(&refusal.rule) => {
            return Err(refusal.in_field("args"));
        }
        _ => return Ok(()),
    };
    let schema = attempt.schema();
    let node = attempt.target.own("args").map_or(Node::ANY, |field| field.node);
    let is_taken = envelope.get("args").is_some_and(|sent| schema.admits(node, sent));
    if pass.rules.is_empty() && is_taken {
        return Ok(());
    }
    if !is_taken {
        attempt.rules.add(&RULE);
    }
    attempt.rules.extend(&pass.rules);
    // Older adapters take only text.
    let as_text = || serde_json::to_string(&call).unwrap_or_default().into();
    envelope.set("args", if schema.takes(node, Types::OBJECT) { call.clone() } else { as_text() });
    Ok(())
}
