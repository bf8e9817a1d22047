//! What a judgement knows beyond the call and its tool.

use once_cell::sync::Lazy;

use super::rule::Rule;
use crate::history::History;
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
    /// The files that other calls may change before this one runs. `None` stands for any file.
    pub changing: Option<&'a [String]>,
    /// A script made the call, so it may be to a tool that the model is not offered, and its name is exact.
    pub from_script: bool,
    pub history: &'a History,
    /// What the model was asked about after its previous reply.
    pub asked: &'a [AskedCall],
    /// The dialects that this route has shown to leak.
    pub leaking: &'a [String],
}

impl Options<'_> {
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
            changing: Some(&[]),
            from_script: false,
            history: &NO_HISTORY,
            asked: &[],
            leaking: &[],
        }
    }
}
