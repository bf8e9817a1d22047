//! DeepSeek Harness.

use super::{Host, Mishap, UNKNOWN};

pub static DSH: Host = Host {
    name: "dsh",
    mishap,
    only_reads,
    names_are_own: true,
    notes_repeats: true,
    drops_cut_calls: true,
    ..UNKNOWN
};

/// Beside `read`, `grep` and `glob`, which are known by their roles.
const READING_TOOLS: [&str; 7] =
    ["read_image", "web_search", "web_fetch", "lsp", "job_list", "get_goal", "list_agents"];

fn only_reads(tool: &str) -> bool {
    READING_TOOLS.contains(&tool) || crate::web::ServiceTool::named(tool).is_some()
}

fn mishap(tool: &str, error: &str) -> Option<Mishap> {
    let error = error.strip_prefix("Error: ")?;
    Some(match tool {
        // A longer text says how the tool can be reached.
        _ if error.strip_prefix("unknown tool ") == Some(&format!("\"{tool}\"")) => Mishap::UnknownTool,
        _ if error.starts_with("invalid arguments: ") => Mishap::Invalid,
        "read" | "edit" if error.ends_with("\": not found") => Mishap::MissingPath,
        // These pass on the words of `rg`.
        "grep" | "glob" if error.contains("(os error 2)") => Mishap::MissingPath,
        "edit" if error.starts_with("old_string was not found") => Mishap::MissedEdit(0),
        "edit" if error.starts_with("old_string matched") => Mishap::RepeatedEdit(0),
        _ => return None,
    })
}
