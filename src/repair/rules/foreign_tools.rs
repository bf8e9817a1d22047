//! What other harnesses call the common tools: Claude Code, Codex, OpenCode, Cline and Roo, Cursor, Gemini CLI and
//! DeepSeek Harness. Tools that take a patch, a diff or a fuzzy query have no counterpart and are not listed.

use crate::repair::tool::Role::{self, Edit, Glob, Grep, List, Read, Shell, Write};
use crate::repair::vocabulary::is_among;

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
