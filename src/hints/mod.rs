//! One short, specific hint for a call that failed. The same failure always gets the same hint.

mod missed_edit;
mod missing_path;
pub(crate) mod unknown_tool;

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::history::History;
use crate::project::Project;

/// A call whose result is an error.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub tool: String,
    pub error: String,
    /// False for a call that was unknown, invalid, refused or blocked.
    pub executed: bool,
    /// Whether the call was refused for its arguments, which says nothing about access to its file.
    pub malformed: bool,
    /// A tool that another extension replaced may work on the files of another machine.
    pub built_in: bool,
    pub path: Option<String>,
    /// An edit's `oldText` and `newText` pairs.
    pub edits: Vec<(String, String)>,
    pub active_tools: Vec<String>,
}

/// Gives the hints of one conversation.
pub struct Hints {
    project: Project,
    /// Paths of calls that something blocked. No hint names or shows them, or what is under them.
    blocked: Vec<PathBuf>,
}

impl Hints {
    pub fn new(project: Project) -> Self {
        Self { project, blocked: Vec::new() }
    }

    pub fn hint(&mut self, failure: &Failure) -> Option<String> {
        let Failure { tool, error, .. } = failure;
        if !failure.executed && *error == format!("Tool {tool} not found") {
            return Some(unknown_tool::hint(tool, &failure.active_tools));
        }
        let path = failure.path.as_deref()?;
        let resolved = self.project.resolve(path);
        if !failure.executed {
            if !failure.malformed && !error.starts_with("Validation failed") && !self.blocked.contains(&resolved) {
                self.blocked.push(resolved);
            }
            return None;
        }
        // An error about another path means that an extension redirected the call.
        let is_about_path = error.contains(path) || error.contains(resolved.to_str()?);
        let may_show = |path: &Path| !self.blocked.iter().any(|blocked| path.starts_with(blocked));
        if !failure.built_in || !is_about_path || !may_show(&resolved) {
            return None;
        }
        if is_missing_path(tool, error) {
            return missing_path::hint(&self.project, &resolved, may_show);
        }
        let (is_repeated, index) = missed_text(error).filter(|_| tool == "edit")?;
        let (old, new) = failure.edits.get(index)?;
        missed_edit::hint(is_repeated, old, new, &self.project.read(path)?, &History::default())
    }
}

/// Whether an `oldText` was found several times rather than never, and which edit has it.
fn missed_text(error: &str) -> Option<(bool, usize)> {
    let repeated =
        error.strip_prefix("Found ").and_then(|rest| rest.split_once(" occurrences of ")).map(|(_, rest)| rest);
    let subject = repeated.or_else(|| error.strip_prefix("Could not find "))?;
    let index = match subject.strip_prefix("edits[") {
        Some(rest) => rest.split_once(']')?.0.parse().ok()?,
        None => 0,
    };
    Some((repeated.is_some(), index))
}

fn is_missing_path(tool: &str, error: &str) -> bool {
    match tool {
        "read" => error.starts_with("ENOENT"),
        "edit" => error.ends_with("Error code: ENOENT."),
        "ls" | "grep" => error.starts_with("Path not found"),
        // `find` passes on the words of `fd`.
        "find" => error.contains("is not a directory"),
        _ => false,
    }
}
