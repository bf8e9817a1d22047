//! What a judgement knows beyond the call and its tool.

use std::path::Path;

use once_cell::sync::Lazy;

use super::rule::Rule;
use super::tool::{Provenance, Tool};
use crate::edit::matching::to_lf;
use crate::history::{History, Origin};
use crate::host::{self, Host};
use crate::project::Project;
use crate::value::Object;

/// A call that the model has been asked about.
#[derive(Debug, Clone)]
pub struct AskedCall {
    pub tool: String,
    pub arguments: Object,
}

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub host: &'static Host,
    /// Go beyond argument repair: markup, broken JSON, other harnesses' names, and edit anchors.
    pub recovery: bool,
    /// The names of rules that the user has switched off.
    pub disabled: &'a [String],
    /// The folder that the tools work in. Without it nothing on disk is looked at.
    pub project: Option<&'a Project>,
    /// Pi's own folder, where pi-mcp-adapter records its servers' tools.
    pub agent_dir: Option<&'a Path>,
    /// The files that other calls may change before this one runs. `None` stands for any file.
    pub changing: Option<&'a [String]>,
    /// A script made the call, so it may be to a tool that the model is not offered, and its name is exact.
    pub from_script: bool,
    /// The script has changed something already, and would do so again if it were sent again.
    pub is_midway: bool,
    pub history: &'a History,
    /// What the model was asked about after its previous reply.
    pub asked: &'a [AskedCall],
    /// The dialects that this route has shown to leak.
    pub leaking: &'a [String],
}

impl Options<'_> {
    /// Whether a tool is known to work on the local `file`, or on local files at all. An extension's does if the file
    /// holds what the conversation last showed of it.
    pub fn works_locally(&self, tool: &Tool, file: Option<&Path>) -> bool {
        let agrees = || {
            let (path, text) = self.history.texts().rev().find_map(|shown| {
                match &shown.origin {
                    Origin::Read(path) => Some((path, (self.host.file_text)(&shown.text))),
                    Origin::Written(path) | Origin::Inserted(path) => Some((path, shown.text.as_str())),
                    _ => None,
                }
                .filter(|(path, text)| file.is_none_or(|file| file == *path) && !text.trim().is_empty())
            })?;
            Some(to_lf(&self.project?.read(path.to_str()?)?).contains(&*to_lf(text)))
        };
        match tool.spec.provenance {
            Provenance::BuiltIn => true,
            Provenance::Lookalike => agrees() == Some(true),
            Provenance::Extension => false,
        }
    }

    pub fn allows(&self, rule: &Rule) -> bool {
        (self.recovery || !rule.is_recovery) && !self.disabled.iter().any(|name| name == rule.name)
    }
}

impl Default for Options<'_> {
    fn default() -> Self {
        static NO_HISTORY: Lazy<History> = Lazy::new(History::default);
        Self {
            host: &host::PI,
            recovery: true,
            disabled: &[],
            project: None,
            agent_dir: None,
            changing: Some(&[]),
            from_script: false,
            is_midway: false,
            history: &NO_HISTORY,
            asked: &[],
            leaking: &[],
        }
    }
}
