//! pi-mcp-adapter's record of what each server offered when it last connected. Its proxies do not list those tools.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::project::Project;

#[derive(Default, Deserialize)]
pub struct Catalog {
    pub servers: HashMap<String, Server>,
}

#[derive(Deserialize)]
pub struct Server {
    #[serde(default)]
    pub tools: Vec<ServedTool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ServedTool {
    pub name: String,
    pub input_schema: Option<Box<RawValue>>,
}

impl Catalog {
    /// `agent_dir` is Pi's own folder.
    pub fn read(agent_dir: &Path) -> Self {
        serde_json::from_str(&Project::new(agent_dir).read("mcp-cache.json").unwrap_or_default()).unwrap_or_default()
    }

    /// The one tool that a name stands for: its own, or that under any of the adapter's prefixes.
    pub fn find(&self, server: Option<&str>, name: &str) -> Option<&ServedTool> {
        let plain = |name: &str| name.replace(['-', '.'], "_");
        let name = plain(name);
        let servers = self.servers.iter().map(|(name, listed)| (plain(name), listed));
        let mut named = servers.filter(|(own, _)| server.is_none_or(|server| plain(server) == *own)).flat_map(
            |(server, listed)| {
                let short = server.strip_suffix("mcp").map_or(&*server, |short| short.trim_end_matches('_'));
                let prefixes = [String::new(), format!("{server}_"), format!("{short}_"), format!("mcp__{server}_")];
                let name = &name;
                listed.tools.iter().filter(move |tool| {
                    prefixes.iter().any(|prefix| name.strip_prefix(prefix) == Some(&plain(&tool.name)))
                })
            },
        );
        named.next().filter(|_| named.next().is_none())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_tool_under_each_prefix_unless_two_have_the_name() {
        let servers = r#"{"servers": {"hive-mcp": {"tools": [{"name": "frames.cull"}, {"name": "list"}]}, "down": {}, "jars": {"tools": [{"name": "list"}]}}}"#;
        let catalog: Catalog = serde_json::from_str(servers).unwrap();
        for name in ["frames.cull", "hive_frames_cull", "hive-mcp_frames_cull", "mcp__hive-mcp_frames_cull"] {
            assert_eq!(catalog.find(None, name).unwrap().name, "frames.cull");
        }
        assert!(catalog.find(None, "list").is_none() && catalog.find(Some("jars"), "frames_cull").is_none());
        assert!(catalog.find(Some("jars"), "list").is_some() && catalog.find(None, "jars_list").is_some());
    }
}
