//! One short, specific hint for a call that failed. The same failure always gets the same hint.

mod missed_edit;
mod missing_path;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::host::Mishap;
use crate::repair::{Options, Toolbox, tool_list};
use crate::value::Object;

/// A call whose result is an error that the host's texts explain.
pub struct FailedCall<'a> {
    pub name: &'a str,
    pub arguments: &'a Object,
    pub error: &'a str,
    pub mishap: Mishap,
    pub ran: bool,
}

#[derive(Default)]
pub struct Hints {
    /// Paths of calls that something blocked. No hint names or shows them, or what is under them.
    blocked: HashSet<PathBuf>,
}

impl Hints {
    pub fn block(&mut self, path: PathBuf) {
        self.blocked.insert(path);
    }

    pub fn hint(&self, failure: &FailedCall<'_>, toolbox: &Toolbox, options: &Options<'_>) -> Option<String> {
        let FailedCall { name, arguments, error, mishap, ran } = *failure;
        if mishap == Mishap::UnknownTool && !ran {
            let active = toolbox.all().filter(|tool| !tool.spec.inactive).map(|tool| tool.spec.name.clone());
            return Some(tool_list::hint(name, &active.collect::<Vec<_>>()));
        }
        let (tool, project) = (toolbox.named(name).filter(|_| ran)?, options.project?);
        let path = tool.path_in(arguments)?;
        let resolved = project.resolve(path);
        // An error about another path means that an extension redirected the call.
        let is_about_path = error.contains(path) || error.contains(resolved.to_str()?);
        let may_show = |path: &Path| !path.ancestors().any(|folder| self.blocked.contains(folder));
        if !is_about_path || !may_show(&resolved) {
            return None;
        }
        match mishap {
            Mishap::MissingPath if options.works_locally(tool, None) => {
                missing_path::hint(project, &resolved, may_show)
            }
            Mishap::MissedEdit(index) | Mishap::RepeatedEdit(index) if options.works_locally(tool, Some(&resolved)) => {
                let (old, new) = *tool.edits_in(arguments).get(index)?;
                missed_edit::hint(
                    mishap == Mishap::RepeatedEdit(index),
                    old,
                    new,
                    &project.read(path)?,
                    options.history,
                )
            }
            _ => None,
        }
    }
}
