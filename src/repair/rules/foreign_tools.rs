//! What other harnesses call the common tools: Claude Code, Codex, OpenCode, Cline and Roo, Cursor, Gemini CLI and
//! DeepSeek Harness. Tools that take a patch, a diff or a fuzzy query have no counterpart and are not listed.

use crate::host::Role::{self, Edit, Glob, Grep, List, Read, Shell, Write};
use crate::repair::vocabulary::is_among;
use crate::value::{Object, Value};

const NAMES: [(Role, &[&str]); 7] = [
    (Read, &["read", "read_file", "view", "view_file"]),
    (Write, &["write", "write_file", "write_to_file"]),
    (
        Edit,
        &[
            "edit",
            "edit_file",
            "multi_edit",
            "replace",
            "replace_in_file",
            "str_replace",
            "search_replace",
            "search_and_replace",
        ],
    ),
    (
        Shell,
        &[
            "bash",
            "shell",
            "shell_command",
            "local_shell",
            "exec_command",
            "container.exec",
            "execute_command",
            "run_command",
            "run_shell_command",
            "run_terminal_cmd",
            "run_terminal_command",
        ],
    ),
    (Grep, &["grep", "grep_files", "grep_search", "search_files", "search_file_content"]),
    (Glob, &["find", "glob", "glob_file_search", "find_files"]),
    (List, &["ls", "list", "list_dir", "list_files", "list_directory"]),
];

pub fn role_of(name: &str) -> Option<Role> {
    NAMES.iter().find(|(_, names)| is_among(name, names)).map(|(role, _)| *role)
}

/// Anthropic's editor is several tools in one, chosen by its `command`.
pub fn is_editor(name: &str) -> bool {
    is_among(name, &["str_replace_editor", "str_replace_based_edit_tool", "text_editor"])
}

pub fn role_of_editor_command(command: &str) -> Option<Role> {
    match command {
        "view" => Some(Read),
        "create" => Some(Write),
        "str_replace" => Some(Edit),
        _ => None,
    }
}

/// Cline's tool of this name searches the text of files, and that of the filesystem MCP server their names.
pub fn is_search(name: &str) -> bool {
    is_among(name, &["search_files"])
}

/// Which of the two the arguments ask for. `None` if the pattern may be a file's name or text, as `notes.md` may.
pub fn role_of_search(arguments: &Object) -> Option<Role> {
    let has = |names: &[&str]| arguments.keys().any(|key| is_among(key, names));
    let filters_files = has(&["glob", "include", "file_pattern", "file_glob"]);
    let Some(pattern) = arguments.get("pattern").and_then(Value::as_str).filter(|_| !filters_files) else {
        return Some(Grep);
    };
    let is_regex = pattern.contains(".*") && !pattern.starts_with('*');
    let is_path_like = !is_regex && pattern.chars().all(|c| c.is_alphanumeric() || "*?/._-{},".contains(c));
    let is_extension = |end: &str| (1..=4).contains(&end.len()) && end.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let has_extension = pattern.rsplit_once('.').is_some_and(|(_, end)| is_extension(end) || end.starts_with('{'));
    let is_starred = pattern.starts_with('*') && pattern.ends_with('*');
    let is_glob = is_starred || pattern.contains("**/") || (has_extension && pattern.contains('*'));
    match (is_path_like && is_glob, is_path_like && has_extension) {
        (true, _) => Some(Glob),
        (false, may_be_name) => (!may_be_name && !has(&["exclude_patterns"])).then_some(Grep),
    }
}
