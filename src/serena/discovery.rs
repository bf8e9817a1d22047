//! Recognises Serena among the tools that are registered with the host.

use std::collections::BTreeMap;

use super::mentions_serena;
use super::{Exposure, FIND_SYMBOL, KnownTool, NAVIGATION, OVERVIEW, REFERENCES, REPL, Route, Serena, Toolset};

/// Providers reject longer tool names.
const LONGEST_NAME: usize = 64;

/// Names go into the system prompt, so they must be no more than names.
pub(super) fn is_plain(name: &str) -> bool {
    name.len() <= LONGEST_NAME && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
}

/// Splits a navigation tool's name into its prefix and Serena's own name for it.
pub(super) fn split(name: &str) -> Option<(&str, &'static str)> {
    NAVIGATION.into_iter().find_map(|own| {
        let prefix = name.strip_suffix(own)?;
        (is_plain(name) && !prefix.ends_with(|c: char| c.is_ascii_alphanumeric())).then_some((prefix, own))
    })
}

/// Other language tools have a `find_symbol` or a `find_declaration` too.
pub(super) fn is_distinctive(own: &str) -> bool {
    [OVERVIEW, REFERENCES, REPL].contains(&own)
}

fn is_serenas(tool: &KnownTool, own: &str) -> bool {
    let takes = |start: &str| tool.fields.iter().any(|field| field.starts_with(start));
    mentions_serena(&tool.name)
        || (own == FIND_SYMBOL && takes("name_path"))
        || (is_distinctive(own) && (tool.fields.is_empty() || takes("relative_path")))
}

/// Goes by exposure before activity, so that the guidance stays as it is when `tool_search` loads a tool.
fn route(tool: &KnownTool, toolset: &Toolset) -> Option<Route> {
    let script = toolset.is_active("codemode").then_some(Route::Script);
    let search = toolset.is_active("tool_search").then_some(Route::Search);
    let direct = tool.active.then_some(Route::Direct);
    match tool.exposure {
        Exposure::Direct if toolset.scripts_only() => direct.and(script),
        Exposure::Direct => direct,
        Exposure::Codemode => script.or(search).or(direct),
        Exposure::Deferred => search.or(script).or(direct),
    }
}

pub(super) fn registered(toolset: &Toolset) -> Vec<Serena> {
    let named: Vec<_> = toolset.tools.iter().filter_map(|tool| Some((tool, split(&tool.name)?))).collect();
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for &(tool, (prefix, own)) in &named {
        let recognised = named.iter().any(|&(other, (shared, own))| shared == prefix && is_serenas(other, own));
        if recognised && let Some(route) = route(tool, toolset) {
            groups.entry((prefix, route)).or_default().push(own);
        }
    }
    groups.into_iter().map(|((prefix, route), tools)| Serena::new(route, prefix, &tools)).collect()
}

impl Serena {
    pub(super) fn new(route: Route, prefix: &str, reached: &[&str]) -> Self {
        Self {
            route,
            prefix: prefix.into(),
            tools: NAVIGATION.into_iter().filter(|own| reached.contains(own)).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::toolset;

    #[test]
    fn needs_a_navigation_tool_of_serenas_within_reach() {
        for tools in [
            "mcp__serena__read_memory serena_status serena_onboarding",
            "mcp__lsp__find_symbol(query) mcp__lsp__find_declaration",
            "mcp__lsp__get_symbols_overview(file)",
            "prefind_symbol(name_path)",
            "mcp__serena__find_symbol@codemode",
            "codemode serena_find_symbol@off",
        ] {
            assert!(toolset(tools).serena().is_none(), "{tools}");
        }
        for tools in ["find_symbol(name_path_pattern)", "ide_find_symbol ide_find_referencing_symbols", "serena_repl"] {
            assert!(toolset(tools).serena().is_some(), "{tools}");
        }
    }
}
