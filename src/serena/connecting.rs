//! How long to wait for an MCP server to list its tools, to learn whether it is Serena.

use std::collections::HashMap;

use serde_json::Value;

use super::{identifier, mentions_serena};
use crate::project::Project;

/// The settings of each enabled server in Pi's `mcp.json` files, as text, by namespace. Later files take precedence.
pub fn configured_servers(config_files: &[String]) -> HashMap<String, String> {
    let mut servers = HashMap::<_, String>::new();
    for text in config_files.iter().filter_map(|file| Project::new("").read(file)) {
        let config: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
        for (name, server) in config["mcpServers"].as_object().into_iter().flatten() {
            let namespace = format!("mcp__{}", identifier(name));
            if server["enabled"] == false || server["exposure"] == "hidden" {
                servers.remove(&namespace);
            } else {
                // A project's entry may only adjust the user's.
                servers.entry(namespace).or_default().push_str(&server.to_string());
            }
        }
    }
    servers
}

/// `about` is the server's name and settings. Unless `failure_shows`, a broken server uses up the whole wait.
pub fn patience_ms(about: &str, failure_shows: bool) -> u32 {
    match (mentions_serena(about), failure_shows) {
        (true, true) => 30_000,
        (true, false) => 10_000,
        (false, _) => 3_000,
    }
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::folder;
    use super::*;

    #[test]
    fn waits_longer_for_a_server_whose_settings_name_serena() {
        let user = r#"{"mcpServers": {"code-nav": {"args": ["Serena"]}, "docs": {"command": "docs"}, "old": {}}}"#;
        let project = r#"{"mcpServers": {"code-nav": {"exposure": "deferred"}, "old": {"enabled": false}}}"#;
        let folder = folder(&[("user", &format!("\u{feff}{user}")), ("project", project), ("broken", "[")]);
        let files = ["user", "absent", "broken", "project"].map(|name| folder.path().join(name).display().to_string());
        let servers = configured_servers(&files);
        let patience = |name| servers.get(name).map(|about| patience_ms(about, true));
        assert_eq!(["mcp__code_nav", "mcp__docs", "mcp__old"].map(patience), [Some(30_000), Some(3_000), None]);
    }
}
