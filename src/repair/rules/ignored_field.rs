//! `ignored-field` and `harmless-field`: a field that the tool does not declare and would ignore without a word.
//!
//! `append: true` would overwrite a file and `workdir` would run in the wrong folder. So a tool that changes things,
//! or one that was called by another name, takes only undeclared fields that are known to be harmless. A tool that
//! only reads takes unknown ones too, unless they seem to say where or how much to read.

use crate::host::Role::{self, Edit, Glob, Grep, List, Read, Shell, Write};
use crate::repair::attempt::{Attempt, Target};
use crate::repair::refusal::{OrRefusal, Refusal};
use crate::repair::vocabulary::{WORKDIR, is_among};
use crate::schema::{Others, Shape};
use crate::value::{Object, Value};

/// When ignoring a field leaves the call's meaning as it is.
#[derive(Clone, Copy)]
enum Harmless {
    Always,
    On,
    /// False or empty.
    Off,
    One,
    OneOf(&'static [&'static str]),
    CurrentFolder,
}
use crate::repair::rule::{Certainty, Rule};
use Harmless::{Always, CurrentFolder, Off, On, One, OneOf};

pub static HARMLESS_FIELD: Rule = Rule::recovery("harmless-field", Certainty::Routine);

const REMARKS: &[&str] = &[
    "description",
    "explanation",
    "reason",
    "reasoning",
    "justification",
    "comment",
    "purpose",
    "intent",
    "summary",
    "thought",
    "task_progress",
];
const EVERY: &[Role] = &[Read, Write, Edit, Shell, Grep, Glob, List];

const FIELDS: &[(&[Role], Harmless, &[&str])] = &[
    (EVERY, Always, REMARKS),
    (EVERY, Off, &["dry_run"]),
    (EVERY, CurrentFolder, WORKDIR),
    (&[Read, Write, Edit], OneOf(&["utf-8", "utf8"]), &["encoding"]),
    (&[Read, Grep], Always, &["-n", "line_numbers", "show_line_numbers"]),
    (&[Read], OneOf(&["slice", "r", "text"]), &["mode"]),
    (&[Read], Off, &["tail", "pages"]),
    (&[Write, Edit], Always, &["instruction", "instructions"]),
    (&[Write], Always, &["line_count"]),
    (&[Write], Off, &["append", "executable"]),
    (&[Write], On, &["overwrite", "create", "create_dirs", "create_directories", "mkdir"]),
    (&[Write], OneOf(&["w", "write", "overwrite", "rewrite"]), &["mode"]),
    // An edit tool that lacks these rejects several matches itself.
    (&[Edit], Always, &["replace_all", "allow_multiple"]),
    (&[Edit], One, &["expected_replacements", "count"]),
    (&[Edit], Off, &["use_regex", "regex", "ignore_case"]),
    (&[Shell], Always, &["title", "yield_time_ms", "max_output_tokens", "max_output_length", "login"]),
    (
        &[Shell],
        Off,
        &["background", "is_background", "run_in_background", "tty", "sudo", "restart", "env", "stdin", "input"],
    ),
    (&[Shell], Off, &["requires_approval", "require_user_approval", "with_escalated_permissions"]),
    (&[Shell], Off, &["dangerously_disable_sandbox"]),
    (&[Shell], OneOf(&["use_default"]), &["sandbox_permissions"]),
    (&[Shell], OneOf(&["bash", "/bin/bash"]), &["shell"]),
    (&[Grep], OneOf(&["content"]), &["output_mode"]),
    (&[Grep], On, &["case_sensitive", "is_regex", "use_regex"]),
    (&[Grep], Off, &["multiline", "invert", "invert_match", "whole_word", "count", "files_with_matches", "type"]),
    (&[Grep], Off, &["-A", "-B", "-v", "-w", "-l", "ignore_case", "-i", "literal", "context", "-C"]),
    (&[Grep, Glob], On, &["recursive"]),
    (&[Grep, Glob, List], On, &["respect_git_ignore"]),
    (&[Grep, Glob, List], Off, &["exclude", "exclude_pattern", "exclude_patterns", "ignore", "ignore_globs", "offset"]),
    (&[Glob], Off, &["type", "max_depth"]),
    (&[List], Off, &["recursive", "pattern", "glob"]),
    (&[List], One, &["depth", "max_depth"]),
];

pub fn is_remark(key: &str) -> bool {
    is_among(key, REMARKS)
}

fn condition(key: &str, role: Role) -> Option<Harmless> {
    FIELDS.iter().find(|(roles, _, names)| roles.contains(&role) && is_among(key, names)).map(|(_, when, _)| *when)
}

pub fn is_known(key: &str, role: Role) -> bool {
    condition(key, role).is_some()
}

pub fn check(attempt: &mut Attempt<'_>, arguments: &mut Object) -> OrRefusal {
    let target = attempt.target;
    let Some(root) =
        target.compiled.root().filter(|_| attempt.recovers() && (target.renamed || target.role().is_some()))
    else {
        return Ok(());
    };
    check_object(attempt, root, arguments)?;
    if let Some((edits, shape)) = target.edit_item()
        && let Some(Value::Array(items)) = arguments.get_mut(&edits.name)
    {
        for (index, item) in items.iter_mut().enumerate() {
            let Value::Object(item) = item else { continue };
            check_object(attempt, shape, item).map_err(|refusal| refusal.in_item(index).in_field(&edits.name))?;
        }
    }
    Ok(())
}

/// An empty field says nothing, and would make the host reject the call.
#[allow(clippy::unnecessary_wraps, reason = "the hooks have this signature")]
pub fn omit_empty(attempt: &mut Attempt<'_>, shape: &Shape, object: &mut Object) -> OrRefusal {
    let is_void = |(key, value): &mut (String, Value)| shape.field(key).is_none() && value.is_empty();
    if shape.others == Others::Forbidden && object.0.extract_if(.., is_void).count() > 0 {
        attempt.rules.add(&HARMLESS_FIELD);
    }
    Ok(())
}

fn check_object(attempt: &mut Attempt<'_>, shape: &Shape, object: &mut Object) -> OrRefusal {
    let target = attempt.target;
    if matches!(shape.others, Others::Allowed(_)) {
        return Ok(());
    }
    let mut undeclared = object.0.iter().filter(|(key, _)| shape.field(key).is_none()).peekable();
    if undeclared.peek().is_none() {
        return Ok(());
    }
    if let Some((key, _)) = undeclared.find(|(key, value)| !is_harmless(target, key, value)) {
        return Err(Refusal::undeclared(shape, key));
    }
    if target.renamed || shape.others == Others::Forbidden {
        attempt.rules.add(&HARMLESS_FIELD);
        object.0.retain(|(key, _)| shape.field(key).is_some());
    }
    Ok(())
}

/// Whether an unknown field seems to say where or how much to read, as `line_ranges` and `exclude_dir` do.
fn may_select(key: &str, value: &Value) -> bool {
    const STEMS: [&str; 12] = [
        "path",
        "dir",
        "folder",
        "file",
        "target",
        "line",
        "range",
        "length",
        "context",
        "exclude",
        "filter",
        "extension",
    ];
    let key = key.to_ascii_lowercase();
    !matches!(value, Value::Bool(_)) && !is_off(value) && STEMS.iter().any(|stem| key.contains(stem))
}

fn is_off(value: &Value) -> bool {
    value.as_loose_bool() == Some(false)
        || value.as_loose_number() == Some(0.0)
        || value.as_str().is_some_and(|text| text.trim().is_empty())
}

fn is_harmless(target: Target<'_>, key: &str, value: &Value) -> bool {
    if value.is_null() || value.is_empty() {
        return true;
    }
    let Some(condition) = target.role().and_then(|role| condition(key, role)) else {
        let only_reads = !target.renamed && target.role().is_some_and(Role::is_read_only);
        return only_reads && !may_select(key, value);
    };
    let text = value.as_str().map(str::trim);
    match condition {
        Always => true,
        On => value.as_loose_bool() == Some(true),
        Off if is_among(key, &["stdin", "input"]) => false,
        Off => is_off(value),
        One => value.as_loose_number() == Some(1.0),
        OneOf(words) => text.is_some_and(|text| words.iter().any(|word| word.eq_ignore_ascii_case(text))),
        CurrentFolder => text.is_some_and(|path| {
            matches!(path, "" | "." | "./") || target.options.project.is_some_and(|it| it.resolve(path) == it.root())
        }),
    }
}

#[cfg(test)]
mod tests {
    use crate::repair::refusal::IGNORED_FIELD;
    use crate::repair::tests::{refuses, repairs, untouched};

    #[test]
    fn passes_what_changes_nothing() {
        untouched("bash", r#"{"command":"a","description":"b","workdir":"/project/sub/..","sudo":"false","x":null}"#);
        untouched("write", r#"{"path":"a","content":"","append":false,"overwrite":true}"#);
        untouched("edit", r#"{"path":"a","edits":[{"oldText":"b","newText":"c","replaceAll":true}]}"#);
        untouched("edit", r#"{"path":"a","edits":[{"oldText":"b","newText":"c","newText_note":""}],"x":[],"y":{}}"#);
        repairs("mcp__serena__list_dir", r#"{"relative_path":"a","note":""}"#, r#"{"relative_path":"a"}"#);
        untouched("read", r#"{"path":"a","colour":"red"}"#);
        repairs("list_files", r#"{"path":"a","recursive":false}"#, r#"{"path":"a"}"#);
    }

    #[test]
    fn refuses_what_would_change_the_effect() {
        refuses("write", r#"{"path":"a","content":"","append":true}"#, &IGNORED_FIELD);
        refuses("write", r#"{"path":"a","content":"","overwrite":false}"#, &IGNORED_FIELD);
        refuses("bash", r#"{"command":"a","workdir":"sub"}"#, &IGNORED_FIELD);
        refuses("edit", r#"{"path":"a","edits":[{"oldText":"b","newText":"c","line":3}]}"#, &IGNORED_FIELD);
        refuses("grep", r#"{"pattern":"a","exclude":"*.md"}"#, &IGNORED_FIELD);
        refuses("read_file", r#"{"path":"a","colour":"red"}"#, &IGNORED_FIELD);
        refuses("edit_file", r#"{"target_file":"a","code_edit":"// ... existing code ..."}"#, &IGNORED_FIELD);
    }
}
