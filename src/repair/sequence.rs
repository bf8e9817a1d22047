//! Judges a reply's calls in the order in which they will run, noting the files that each may change.

use super::tool::Tool;
use super::{Call, Options, Toolbox, Verdict, judge_call, vocabulary};
use crate::host::Role;

/// Each later edit is compared with every one of them. Past it, any file may have changed.
const MOST_FILES: usize = 64;

pub struct Sequence<'a> {
    pub toolbox: &'a Toolbox,
    options: &'a Options<'a>,
    changing: Option<Vec<String>>,
}

impl<'a> Sequence<'a> {
    pub fn new(toolbox: &'a Toolbox, options: &'a Options<'a>) -> Self {
        Self { toolbox, options, changing: options.changing.map(<[_]>::to_vec) }
    }

    /// The calls will not be judged in their order, so any file may have changed before any of them.
    pub fn lose_order(&mut self) {
        self.changing = None;
    }

    pub fn judge(&mut self, call: Call) -> Verdict {
        let named = self.toolbox.named(&call.name);
        let verdict = judge_call(self.toolbox, call, &Options { changing: self.changing.as_deref(), ..*self.options });
        let tool = verdict.name.as_deref().map_or(named, |name| self.toolbox.named(name));
        if let Some(tool) = tool.filter(|tool| !tool.is_read_only()) {
            match (&mut self.changing, files_written(tool, &verdict)) {
                (Some(changing), Some(files)) if changing.len() < MOST_FILES => {
                    changing.extend(files);
                    changing.sort_unstable();
                    changing.dedup();
                }
                _ => self.changing = None,
            }
        }
        verdict
    }
}

fn files_written(tool: &Tool, verdict: &Verdict) -> Option<Vec<String>> {
    let role = tool.role().filter(|role| matches!(role, Role::Write | Role::Edit) && !verdict.arguments.is_empty())?;
    let field = vocabulary::declared_as(tool.compiled()?.root()?, "path", Some(role))?;
    verdict.arguments.iter().map(|arguments| Some(arguments.get(&field.name)?.as_str()?.to_owned())).collect()
}
