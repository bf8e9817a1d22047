//! The names that models use for one and the same field.

use crate::host::Role::{self, Edit, Glob, Grep, List, Read, Shell, Write};
use crate::schema::{Field, Shape};
use crate::text::same_name;

/// Where a group of names can be trusted to mean one thing.
enum Within {
    AnyTool,
    /// Any tool that requires the field: without it the call fails anyway.
    Required,
    Roles(&'static [Role]),
}
use Within::{AnyTool, Required, Roles};

const OLD_TEXT: &[&str] = &["old_text", "old_string", "old_str", "old_content", "old", "search", "search_text", "find"];
const NEW_TEXT: &[&str] =
    &["new_text", "new_string", "new_str", "new_content", "new", "replace", "replace_text", "replacement"];
pub const WORKDIR: &[&str] = &["workdir", "cwd", "working_directory", "working_dir", "directory", "dir", "dir_path"];

/// Names match in any case style.
const SYNONYMS: &[(Within, &[&str])] = &[
    (AnyTool, &["path", "file_path", "relative_path", "target_file"]),
    (Required, &["path", "paths", "file", "files", "file_path", "file_paths", "filename", "relative_path"]),
    (Roles(&[Read, Write, Edit]), &["path", "file_path", "file", "filename", "absolute_path", "target_path"]),
    (Roles(&[Grep]), &["path", "paths", "file", "filename"]),
    (Roles(&[Grep, Glob, List]), &["path", "absolute_path", "relative_workspace_path", "search_path", "cwd", "root"]),
    (
        Roles(&[Grep, Glob, List]),
        &["path", "folder_path", "dirname", "base_path", "base_dir", "root_dir", "search_dir"],
    ),
    (
        AnyTool,
        &["path", "relative_path", "directory", "dir", "dir_path", "directory_path", "folder", "target_directory"],
    ),
    (AnyTool, WORKDIR.split_at(4).0),
    (Roles(&[Shell]), WORKDIR),
    (AnyTool, OLD_TEXT.split_at(3).0),
    (AnyTool, NEW_TEXT.split_at(3).0),
    (Roles(&[Edit]), OLD_TEXT),
    (Roles(&[Edit]), NEW_TEXT),
    (Roles(&[Edit]), &["edits", "edit", "changes", "replacements"]),
    (Required, &["content", "contents", "text", "file_text", "file_content"]),
    (Roles(&[Write]), &["content", "file_contents", "data", "body"]),
    (Required, &["command", "cmd"]),
    (Required, &["query", "queries"]),
    (Roles(&[Shell]), &["command", "script", "shell_command", "command_line"]),
    (Required, &["pattern", "query", "substring_pattern", "search_query", "search_term"]),
    (Roles(&[Grep]), &["pattern", "regex", "regexp", "search", "search_pattern", "search_string"]),
    (Roles(&[Glob]), &["pattern", "glob", "glob_pattern", "file_pattern", "name", "file_mask"]),
    (Roles(&[Grep]), &["glob", "include", "includes", "include_pattern", "file_pattern", "file_glob", "glob_pattern"]),
    (AnyTool, &["ignore_case", "case_insensitive"]),
    (Roles(&[Grep]), &["ignore_case", "-i"]),
    (Roles(&[Grep]), &["context", "context_lines", "-C"]),
    (Roles(&[Grep]), &["literal", "fixed_strings", "fixed_string"]),
    (AnyTool, &["limit", "max_results", "head_limit"]),
    (Roles(&[Read]), &["limit", "max_lines", "num_lines", "n_lines", "line_count", "line_limit", "head", "count"]),
    (Roles(&[Read]), &["offset", "line_offset"]),
    (Roles(&[Grep, Glob, List]), &["limit", "max_matches", "max_entries", "max_count", "num_results"]),
    (AnyTool, &["name_path", "name_path_pattern"]),
    (Required, &["name_path", "name_path_pattern", "symbol", "symbol_name"]),
];

pub const MILLISECONDS: &[&str] = &["timeout_ms", "timeout_millis", "timeout_milliseconds"];
pub const SECONDS: &[&str] = &["timeout_s", "timeout_sec", "timeout_secs", "timeout_seconds"];

pub fn is_timeout(key: &str) -> bool {
    [MILLISECONDS, SECONDS, &["timeout"]].iter().any(|names| is_among(key, names))
}

pub const NAME_KEYS: [&str; 4] = ["name", "tool", "tool_name", "recipient_name"];

pub fn is_envelope(key: &str) -> bool {
    matches!(key, "arguments" | "input" | "parameters" | "args" | "params" | "tool_input" | "function")
}

/// A key without the quotes, spaces or colon that were written into it, as in `"\"dry_run\""`.
pub fn unquoted(key: &str) -> &str {
    key.trim_matches(|c: char| c.is_whitespace() || matches!(c, '"' | '\'' | '`' | '“' | '”' | '‘' | '’' | '\\' | ':'))
}

pub fn is_among(key: &str, names: &[&str]) -> bool {
    let key = unquoted(key);
    names.iter().any(|name| same_name(name, key))
}

pub fn is_edit_text(key: &str) -> bool {
    is_among(key, OLD_TEXT) || is_among(key, NEW_TEXT)
}

fn only<'a>(mut fields: impl Iterator<Item = &'a Field>) -> Option<&'a Field> {
    let first = fields.next()?;
    fields.all(|field| std::ptr::eq(field, first)).then_some(first)
}

/// The one declared field that `key` stands for.
pub fn declared_as<'a>(shape: &'a Shape, key: &str, role: Option<Role>) -> Option<&'a Field> {
    if let Some(field) = shape.field(key).or_else(|| shape.field(unquoted(key))) {
        return Some(field);
    }
    let mut restyled = shape.fields.iter().filter(|field| same_name(&field.name, unquoted(key))).peekable();
    if restyled.peek().is_some() {
        return only(restyled);
    }
    // A folder is no name for a file: `directory` on `write` would create a file where the folder was meant.
    let is_folder_for_file = |names| matches!(role, Some(Read | Write | Edit)) && is_among("folder", names);
    let groups = SYNONYMS.iter().filter(|(_, names)| is_among(key, names) && !is_folder_for_file(names));
    only(groups.flat_map(|(within, names)| {
        let applies = move |field: &Field| match within {
            AnyTool => true,
            Required => field.required,
            Roles(roles) => role.is_some_and(|role| roles.contains(&role)),
        };
        shape.fields.iter().filter(move |field| applies(field) && is_among(&field.name, names))
    }))
}
