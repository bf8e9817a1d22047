//! OpenCode.

use super::{Host, Mishap, UNKNOWN};

pub static OPENCODE: Host = Host { name: "opencode", mishap, only_reads, ..UNKNOWN };

/// Beside `read`, `grep` and `glob`, which are known by their roles.
const READING_TOOLS: [&str; 3] = ["webfetch", "websearch", "skill"];

fn only_reads(tool: &str) -> bool {
    READING_TOOLS.contains(&tool) || crate::web::ServiceTool::named(tool).is_some()
}

fn mishap(tool: &str, error: &str) -> Option<Mishap> {
    Some(match tool {
        _ if error.starts_with("No tool named ") => Mishap::UnknownTool,
        _ if error.starts_with("Invalid arguments for tool ") => Mishap::Invalid,
        "read" | "edit" if error.starts_with("File not found: ") => Mishap::MissingPath,
        "grep" | "glob" if error.starts_with("Search path does not exist: ") => Mishap::MissingPath,
        "edit" if error.starts_with("Could not find oldString") => Mishap::MissedEdit(0),
        "edit" if error.starts_with("Found ") && error.contains(" matches for oldString") => Mishap::RepeatedEdit(0),
        _ => return None,
    })
}
