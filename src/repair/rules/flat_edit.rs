//! `flat-edit`: one edit's old and new text at the top level of a tool that takes a list of edits, or the reverse.

use crate::host::Role;
use crate::json;
use crate::repair::attempt::Attempt;
use crate::repair::refusal::{IGNORED_FIELD, OrRefusal, Refusal};
use crate::repair::rule::{Certainty, Rule};
use crate::repair::vocabulary;
use crate::schema::Node;
use crate::value::{Object, Value};

pub static RULE: Rule = Rule::repair("flat-edit", Certainty::Certain);

pub fn reshape(attempt: &mut Attempt<'_>, arguments: &mut Object) -> OrRefusal {
    let target = attempt.target;
    if !target.is(Role::Edit) {
        return Ok(());
    }
    let Some((edits, item)) = target.edit_item() else { return flatten(attempt, arguments) };
    let recovers = attempt.recovers();
    let belongs_to_item = |key: &str| item.field(key).is_some() || (recovers && vocabulary::is_edit_text(key));
    let flat = Object(arguments.0.extract_if(.., |(key, _)| !target.declares(key) && belongs_to_item(key)).collect());
    if flat.0.is_empty() {
        return Ok(());
    }
    attempt.rules.add(&RULE);
    let listed = arguments.remove(&edits.name).filter(|listed| !listed.is_null() && !listed.is_empty());
    let is_placeholder = listed.is_some() && flat.0.iter().all(|(_, value)| value.is_null() || value.is_empty());
    let mut lists = [listed.unwrap_or(Value::Array(Vec::new())), Value::Array(Vec::new())];
    if !is_placeholder {
        lists[1] = Value::Array(vec![Value::Object(flat)]);
    }
    for list in &mut lists {
        attempt.conform(edits.node, list).map_err(|refusal| refusal.in_field(&edits.name))?;
    }
    // Pi itself adds a flat edit to the list.
    if let [Value::Array(mut listed), Value::Array(mut flat)] = lists {
        flat.retain(|edit| !listed.contains(edit));
        listed.append(&mut flat);
        arguments.set(&edits.name, Value::Array(listed));
    }
    Ok(())
}

fn flatten(attempt: &mut Attempt<'_>, arguments: &mut Object) -> OrRefusal {
    let Some((key, edits)) = attempt.recovers().then(|| attempt.take(arguments, &["edits"])).flatten() else {
        return Ok(());
    };
    let parsed = edits.as_str().and_then(|text| json::read_value(text, &attempt.target, Node::ROOT, &|_| true));
    let only_edit = match parsed.unwrap_or(Ok(edits)).map_err(|failure| Refusal::from(failure).in_field(&key))? {
        Value::Array(mut edits) if edits.len() == 1 => edits.pop().and_then(Value::into_object),
        edit => edit.into_object(),
    };
    let several = || Refusal::new(&IGNORED_FIELD, "is not a field. Send one edit in each call.").in_field(&key);
    let fields = only_edit.ok_or_else(several)?.0;
    fields.into_iter().try_for_each(|(name, value)| attempt.put(&RULE, arguments, &name, &key, value))
}

#[cfg(test)]
mod tests {
    use crate::repair::refusal::MISSING_FIELD;
    use crate::repair::refusal::NULL_REQUIRED;
    use crate::repair::tests::{refuses, repairs};

    #[test]
    fn lists_a_flat_edit_once() {
        let listed = r#"{"path":"a","edits":[{"oldText":"b","newText":""}]}"#;
        repairs("edit", r#"{"path":"a","old_string":"b","new_string":""}"#, listed);
        repairs("edit", r#"{"path":"a","oldText":"b","newText":"","edits":{"oldText":"b","newText":""}}"#, listed);
        repairs("edit", r#"{"path":"a","oldText":null,"edits":[{"oldText":"b","newText":""}]}"#, listed);
    }

    #[test]
    fn never_supplies_the_new_text() {
        refuses("edit", r#"{"path":"a","old_string":"b"}"#, &MISSING_FIELD);
        refuses("edit", r#"{"path":"a","oldText":"b","newText":null}"#, &NULL_REQUIRED);
    }
}
