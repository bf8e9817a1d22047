//! The host's tools, and all that is worked out from them when it is first needed.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde_json::Value as Json;

use crate::host::{Host, Role};
use crate::repair::{Provenance, ToolSpec, Toolbox};
use crate::serena::{self, Exposure, Toolset};
use crate::{guidance, schema};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ListedTool {
    pub name: String,
    pub description: String,
    /// Its JSON Schema, as text.
    pub parameters: String,
    /// Known to the host, but not offered to the model.
    pub inactive: bool,
    pub read_only: bool,
    /// The host's own implementation.
    pub built_in: bool,
    pub exposure: Exposure,
}

#[derive(Default)]
struct Listing {
    tools: Vec<ListedTool>,
    scripts_only: bool,
    agent_dir: PathBuf,
    toolbox: Toolbox,
    toolset: OnceLock<Toolset>,
    guidance: OnceLock<Option<String>>,
    has_unusable_pattern: OnceLock<bool>,
}

/// Cheap to clone, so that conversations can share compiled schemas.
#[derive(Clone, Default)]
pub struct Tools(Arc<Listing>);

impl PartialEq for Tools {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || (self.0.tools == other.0.tools && self.0.scripts_only == other.0.scripts_only)
    }
}

impl Tools {
    /// With `scripts_only`, an active `codemode` hides the other tools from the model. `agent_dir` is Pi's own folder.
    pub fn new(host: &Host, tools: Vec<ListedTool>, scripts_only: bool, agent_dir: PathBuf) -> Self {
        let toolbox = Toolbox::new(tools.iter().map(|tool| ToolSpec {
            name: tool.name.clone(),
            parameters: tool.parameters.clone(),
            inactive: tool.inactive,
            read_only: tool.read_only || (host.only_reads)(&tool.name),
            provenance: provenance(host, tool),
        }));
        Self(Arc::new(Listing { tools, scripts_only, agent_dir, toolbox, ..Listing::default() }))
    }

    pub fn toolbox(&self) -> &Toolbox {
        &self.0.toolbox
    }

    pub fn toolset(&self) -> &Toolset {
        let describe = |tool: &ListedTool| serena::KnownTool {
            name: tool.name.clone(),
            description: tool.description.clone(),
            fields: properties(&parse(&tool.parameters)).map(|(name, _)| name.clone()).collect(),
            exposure: tool.exposure,
            active: !tool.inactive,
        };
        let Listing { tools, scripts_only, agent_dir, toolset, .. } = &*self.0;
        toolset.get_or_init(|| Toolset::new(tools.iter().map(describe).collect(), *scripts_only, agent_dir))
    }

    pub(super) fn agent_dir(&self) -> Option<&Path> {
        Some(self.0.agent_dir.as_path()).filter(|folder| !folder.as_os_str().is_empty())
    }

    pub(super) fn guidance(&self) -> Option<&str> {
        self.0.guidance.get_or_init(|| guidance::section(self.toolset())).as_deref()
    }

    pub(super) fn have_unusable_pattern(&self) -> bool {
        let has_one = |tool: &ListedTool| schema::without_unusable_patterns(&tool.parameters).is_some();
        *self.0.has_unusable_pattern.get_or_init(|| self.0.tools.iter().any(has_one))
    }

    /// Why edits are not anchored and get no hints, or not always.
    pub fn anchoring_limit(&self) -> Option<&'static str> {
        match self.toolbox().named("edit").filter(|tool| !tool.spec.inactive)?.spec.provenance {
            Provenance::BuiltIn => None,
            Provenance::Lookalike => Some("only in files as `read` showed them: `edit` is an extension's"),
            Provenance::Extension => Some("off: an extension's `edit` takes other fields"),
        }
    }
}

fn provenance(host: &Host, tool: &ListedTool) -> Provenance {
    let has_hosts_schema = || {
        let own = parse(host.own_tools);
        own.get(&tool.name).is_some_and(|own| have_same_fields(own, &parse(&tool.parameters)))
    };
    if tool.built_in || (host.names_are_own && Role::of_name(&tool.name).is_some()) {
        Provenance::BuiltIn
    } else if Role::of_name(&tool.name).is_some() && has_hosts_schema() {
        Provenance::Lookalike
    } else {
        Provenance::Extension
    }
}

fn have_same_fields(own: &Json, other: &Json) -> bool {
    own["type"] == other["type"]
        && properties(own).count() == properties(other).count()
        && properties(own).all(|(name, field)| have_same_fields(field, &other["properties"][name]))
        && own.get("items").is_none_or(|items| have_same_fields(items, &other["items"]))
}

fn parse(schema: &str) -> Json {
    serde_json::from_str(schema).unwrap_or_default()
}

fn properties(schema: &Json) -> impl Iterator<Item = (&String, &Json)> {
    schema["properties"].as_object().into_iter().flatten()
}
