//! Recognises Serena behind pi-mcp-adapter's proxies, which do not list their servers' tools.

use std::path::Path;

use super::discovery::{is_distinctive, is_plain, split};
use super::{FIND_SYMBOL, OVERVIEW, REFERENCES, Route, Serena, Toolset, identifier, mentions_serena};
use crate::mcp_adapter::Catalog;

pub(super) fn proxied(toolset: &Toolset, agent_dir: &Path) -> Vec<Serena> {
    let routes = routes(toolset);
    if routes.is_empty() {
        return Vec::new();
    }
    let cache = Catalog::read(agent_dir);
    routes.into_iter().filter_map(|(server, route)| behind(server, route, &cache)).collect()
}

/// Each server that an active proxy reaches.
fn routes(toolset: &Toolset) -> Vec<(&str, Route)> {
    let gateway = toolset.get("mcp").filter(|tool| tool.active);
    let listed = gateway.and_then(|tool| tool.description.lines().find_map(|line| line.strip_prefix("Servers: ")));
    // Older adapters add a count: `serena (21 tools)`.
    let servers = listed.into_iter().flat_map(|list| list.split(',')).filter_map(|item| item.split_whitespace().next());
    let proxies = toolset.tools.iter().filter(|tool| tool.active).filter_map(|tool| {
        let server = tool.name.strip_prefix("mcp__").filter(|server| !server.contains("__"))?;
        let forwards = toolset.declares(&tool.name, "tool") || server == "serena";
        forwards.then(|| (server, Route::Proxy { tool: tool.name.clone() }))
    });
    let gateways = servers.map(|server| (server, Route::Gateway { server: server.into() }));
    gateways.chain(proxies).filter(|(server, _)| is_plain(server)).collect()
}

fn behind(server: &str, route: Route, cache: &Catalog) -> Option<Serena> {
    let cached = cache.servers.iter().find(|(name, _)| identifier(name) == identifier(server));
    let named: Vec<_> = match cached {
        Some((_, cached)) => cached.tools.iter().filter_map(|tool| split(&tool.name)).collect(),
        None if mentions_serena(server) => vec![("", OVERVIEW), ("", FIND_SYMBOL), ("", REFERENCES)],
        None => return None,
    };
    let &(backend, _) = named.iter().find(|(_, own)| mentions_serena(server) || is_distinctive(own))?;
    let tools: Vec<_> = named.iter().filter(|(prefix, _)| *prefix == backend).map(|&(_, own)| own).collect();
    // The adapter does not repeat a server's name that a tool's name starts with, as `serena_repl` does.
    let is_prefixed = matches!(route, Route::Gateway { .. }) && !tools[0].starts_with(&format!("{server}_"));
    let prefix = if is_prefixed { format!("{server}_{backend}") } else { backend.into() };
    Some(Serena::new(route, &prefix, &tools))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::fixtures::tools;
    use super::*;

    #[test]
    fn the_cache_outranks_a_servers_name() {
        let folder = tempfile::tempdir().unwrap();
        let offering = |name| json!({"tools": [{"name": name}]});
        let servers = json!({
            "serena": offering("serena_repl"), "serena-notes": offering("read_memory"),
            "code-nav": offering("get_symbols_overview"), "lsp": offering("find_symbol"),
        });
        std::fs::write(folder.path().join("mcp-cache.json"), json!({"servers": servers}).to_string()).unwrap();
        let found = |list| Toolset::new(tools(list), false, folder.path()).serena().map(Serena::summary);
        assert_eq!(found("mcp:docs,serena").unwrap(), "serena_repl, through mcp");
        assert_eq!(found("mcp:code-nav").unwrap(), "code-nav_get_symbols_overview, through mcp");
        assert_eq!(found("mcp__code_nav(tool)").unwrap(), "get_symbols_overview, through mcp__code_nav");
        assert_eq!(found("mcp:serena-notes,lsp,docs"), None);
    }
}
