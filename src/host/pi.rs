//! The Pi coding agent.

use super::{Host, Mishap, UNKNOWN};

pub static PI: Host = Host {
    name: "pi",
    mishap,
    own_tools: include_str!("pi_tools.json"),
    file_text,
    read_defaults: Some([("offset", 1.0), ("limit", 2000.0)]),
    coerces: true,
    ..UNKNOWN
};

fn file_text(result: &str) -> &str {
    let footer = result.strip_suffix("to continue.]").and_then(|rest| rest.rsplit_once("\n\n["));
    footer.map_or(result, |(text, _)| text)
}

fn mishap(tool: &str, error: &str) -> Option<Mishap> {
    if error.strip_prefix("Tool ").and_then(|rest| rest.strip_prefix(tool)) == Some(" not found") {
        return Some(Mishap::UnknownTool);
    }
    if error.starts_with("Validation failed") {
        return Some(Mishap::Invalid);
    }
    let is_missing = match tool {
        "read" => error.starts_with("ENOENT"),
        "edit" => error.ends_with("Error code: ENOENT."),
        "ls" | "grep" => error.starts_with("Path not found"),
        // `find` passes on the words of `fd`.
        "find" => error.contains("is not a directory"),
        _ => false,
    };
    if is_missing { Some(Mishap::MissingPath) } else { (tool == "edit").then(|| edit_mishap(error))? }
}

fn edit_mishap(error: &str) -> Option<Mishap> {
    let index = |subject: &str| match subject.strip_prefix("edits[") {
        Some(rest) => rest.split_once(']')?.0.parse().ok(),
        None => Some(0),
    };
    match error.strip_prefix("Found ").and_then(|rest| rest.split_once(" occurrences of ")) {
        Some((_, subject)) => index(subject).map(Mishap::RepeatedEdit),
        None => index(error.strip_prefix("Could not find ")?).map(Mishap::MissedEdit),
    }
}
