//! The tools that a model can reach at one moment.

use std::path::Path;

use super::{Serena, adapter, discovery};

/// The tools through which others are reached.
const GATEWAYS: [&str; 3] = ["codemode", "tool_search", "mcp"];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Exposure {
    #[default]
    Direct,
    Codemode,
    Deferred,
}

#[derive(Debug, Clone, Default)]
pub struct KnownTool {
    pub name: String,
    pub description: String,
    /// The names of its parameters.
    pub fields: Vec<String>,
    pub exposure: Exposure,
    pub active: bool,
}

#[derive(Debug)]
pub struct Toolset {
    pub(super) tools: Vec<KnownTool>,
    scripts_only: bool,
    serena: Option<Serena>,
}

impl Toolset {
    /// With `scripts_only`, an active `codemode` hides the other tools from the model. `agent_dir` is Pi's own folder.
    pub fn new(tools: Vec<KnownTool>, scripts_only: bool, agent_dir: &Path) -> Self {
        let mut toolset = Self { tools, scripts_only, serena: None };
        let candidates = discovery::registered(&toolset).into_iter().chain(adapter::proxied(&toolset, agent_dir));
        // The prefix settles ties, so that the order of registration cannot change the guidance.
        toolset.serena =
            candidates.min_by_key(|serena| (serena.file_tool().is_none(), serena.route.clone(), serena.prefix.clone()));
        toolset
    }

    pub fn serena(&self) -> Option<&Serena> {
        self.serena.as_ref()
    }

    pub fn scripts_only(&self) -> bool {
        self.scripts_only && self.is_active("codemode")
    }

    /// Whether tools can come within reach while the active ones stay the same.
    pub fn has_gateway(&self) -> bool {
        GATEWAYS.iter().any(|name| self.is_active(name))
    }

    pub(super) fn get(&self, name: &str) -> Option<&KnownTool> {
        self.tools.iter().find(|tool| tool.name == name)
    }

    pub fn is_registered(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn is_active(&self, name: &str) -> bool {
        self.get(name).is_some_and(|tool| tool.active)
    }

    pub fn declares(&self, name: &str, field: &str) -> bool {
        self.get(name).is_some_and(|tool| tool.fields.iter().any(|declared| declared == field))
    }
}
