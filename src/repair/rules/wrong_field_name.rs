//! `wrong-field-name`: a field in another case style, or under a name from `vocabulary`.
//!
//! Two spellings that disagree are refused. Where a schema gives meaning to undeclared fields, one is renamed only to
//! supply a required field that is missing, or when it is a declared name in quotes of its own.

use crate::host::Role;
use crate::repair::attempt::Attempt;
use crate::repair::refusal::OrRefusal;
use crate::repair::rule::{Certainty, Rule};
use crate::repair::vocabulary;
use crate::schema::{Others, Shape, Types};
use crate::value::{Object, Value};

pub static RULE: Rule = Rule::recovery("wrong-field-name", Certainty::Certain);

/// Switches that some harnesses name in the opposite sense.
const OPPOSITES: [(&[&str], &str); 2] =
    [(&["case_sensitive"], "ignore_case"), (&["ignore_case", "case_insensitive", "-i"], "case_sensitive")];

pub fn rename_top_level(attempt: &mut Attempt<'_>, arguments: &mut Object) -> OrRefusal {
    let target = attempt.target;
    let Some(root) = target.compiled.root().filter(|_| target.role().is_some()) else { return Ok(()) };
    rename(attempt, root, arguments)?;
    if !target.is(Role::Grep) {
        return Ok(());
    }
    for (names, opposite) in OPPOSITES {
        let Some((key, value)) = attempt.take(arguments, names) else { continue };
        match target.own(opposite).zip(value.as_loose_bool()) {
            Some((field, on)) => attempt.put(&RULE, arguments, &field.name, &key, Value::Bool(!on))?,
            None => arguments.set(&key, value),
        }
    }
    Ok(())
}

pub fn rename(attempt: &mut Attempt<'_>, shape: &Shape, object: &mut Object) -> OrRefusal {
    if shape.fields.is_empty() || object.keys().all(|key| shape.field(key).is_some()) {
        return Ok(());
    }
    let missing: Vec<_> =
        shape.fields.iter().filter(|field| field.required && object.get(&field.name).is_none()).collect();
    let mut renamed = Vec::new();
    object.0.retain_mut(|(key, value)| {
        let field = vocabulary::declared_as(shape, key, attempt.target.role()).filter(|field| {
            let is_missing = missing.iter().any(|missing| missing.name == field.name);
            let is_quoted = field.name == vocabulary::unquoted(key);
            field.name != *key && (is_missing || is_quoted || !matches!(shape.others, Others::Allowed(_)))
        });
        renamed.extend(field.map(|field| (field, std::mem::take(key), std::mem::take(value))));
        field.is_none()
    });
    if renamed.is_empty() {
        return Ok(());
    }
    // An empty value says nothing beside another spelling, or for an optional field that cannot take it.
    renamed.sort_by_key(|(_, _, value)| value.is_empty());
    for (field, key, mut value) in renamed {
        let is_unwanted = || !field.required && !attempt.schema().admits(field.node, &value);
        if value.is_empty() && (object.get(&field.name).is_some_and(|own| !own.is_null()) || is_unwanted()) {
            attempt.rules.add(&RULE);
            continue;
        }
        // `paths: ["src"]` for a `path`.
        if let Value::Array(items) = &mut value
            && matches!(items[..], [Value::String(_)])
            && attempt.target.role().is_some_and(Role::is_read_only)
            && !attempt.schema().takes(field.node, Types::ARRAY)
        {
            value = items.remove(0);
        }
        attempt.put(&RULE, object, &field.name, &key, value)?;
    }
    // The model imitates its stored calls, so they should read like the schema.
    object.0.sort_by_key(|(key, _)| shape.fields.iter().position(|field| field.name == *key).unwrap_or(usize::MAX));
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::repair::refusal::CONFLICTING_FIELDS;
    use crate::repair::refusal::IGNORED_FIELD;
    use crate::repair::tests::{refuses, repairs, untouched};

    #[test]
    fn renames_by_style_and_by_alias() {
        repairs("tag", r#"{"path":"a","dryRun":true}"#, r#"{"paths":["a"],"dry_run":true}"#);
        repairs("tag", r#"{"'paths'":[],"\"dry_run\"":true}"#, r#"{"paths":[],"dry_run":true}"#);
        repairs(
            "plan",
            r#"{"root":{"title":"a"},"env":{"\"path\"":"x"}}"#,
            r#"{"root":{"title":"a"},"env":{"path":"x"}}"#,
        );
        repairs("write", r#"{"path":"a","content":"b","text":""}"#, r#"{"path":"a","content":"b"}"#);
        repairs("write", r#"{"path":"a","text":"","data":"b"}"#, r#"{"path":"a","content":"b"}"#);
        repairs("grep", r#"{"pattern":"a","include":[]}"#, r#"{"pattern":"a"}"#);
        repairs("ls", r#"{"directory":"a","path":"a"}"#, r#"{"path":"a"}"#);
        repairs(
            "grep",
            r#"{"query":"a","include":"*.md","max_results":5,"case_sensitive":false}"#,
            r#"{"pattern":"a","glob":"*.md","limit":5,"ignoreCase":true}"#,
        );
        repairs(
            "edit",
            r#"{"file_path":"a","edits":[{"old_string":"b","new_str":"c"}]}"#,
            r#"{"path":"a","edits":[{"oldText":"b","newText":"c"}]}"#,
        );
    }

    #[test]
    fn never_guesses() {
        refuses("write", r#"{"file_path":"a","filePath":"b","content":""}"#, &CONFLICTING_FIELDS);
        refuses("write", r#"{"directory":"a","content":""}"#, &IGNORED_FIELD);
        untouched("tag", r#"{"paths":[],"dry_runs":true}"#);
        untouched("plan", r#"{"root":{"title":"a"},"env":{"Path":"x"}}"#);
    }
}
