//! Finds Serena among a host's tools, and says how a model must call it.

mod adapter;
mod connecting;
mod discovery;
#[cfg(test)]
pub(crate) mod fixtures;
mod languages;
mod project;
mod toolset;

use std::fmt;

use serde_json::{Value, json};

pub use connecting::{configured_servers, patience_ms};
pub use project::source_path;
pub use toolset::{Exposure, KnownTool, Toolset};

const OVERVIEW: &str = "get_symbols_overview";
const FIND_SYMBOL: &str = "find_symbol";
const REFERENCES: &str = "find_referencing_symbols";
const REPL: &str = "serena_repl";

/// The tools that navigate code, in the order that guidance names them.
const NAVIGATION: [&str; 6] = [OVERVIEW, FIND_SYMBOL, REFERENCES, "find_declaration", "find_implementations", REPL];

/// What tells the rest of Serena's tools from others when they have no prefix.
const OTHER_TOOL_WORDS: [&str; 7] =
    ["_symbol", "_memor", "search_for_pattern", "activate_project", "onboarding", "initial_instr", "get_diagnostics"];

/// A tool call as a model should send it.
#[derive(Debug, Clone, PartialEq)]
pub struct Suggestion {
    pub tool: String,
    pub arguments: Value,
}

impl Suggestion {
    pub fn new(tool: &str, arguments: Value) -> Self {
        Self { tool: tool.into(), arguments }
    }
}

impl fmt::Display for Suggestion {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}({})", self.tool, self.arguments)
    }
}

/// How a model reaches Serena's tools, the simplest first.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Route {
    Direct,
    /// From a `codemode` script.
    Script,
    /// Directly, once `tool_search` has loaded them.
    Search,
    /// Through pi-mcp-adapter's `mcp` tool.
    Gateway {
        server: String,
    },
    /// Through pi-mcp-adapter's `mcp__<server>` tool.
    Proxy {
        tool: String,
    },
}

#[derive(Debug, Clone)]
pub struct Serena {
    route: Route,
    /// What stands before Serena's own name for a tool, such as `mcp__serena__`.
    prefix: String,
    /// Those of `NAVIGATION` that the route reaches.
    tools: Vec<&'static str>,
}

impl Serena {
    fn name(&self, tool: &str) -> String {
        let name = format!("{}{tool}", self.prefix);
        if self.route == Route::Script { identifier(&name) } else { name }
    }

    fn is_repl(&self) -> bool {
        self.tools == [REPL]
    }

    /// For the system prompt: the tools' names, and how to call them.
    pub fn usage(&self) -> String {
        let member = if self.route == Route::Script { "tools." } else { "" };
        let shown = self.tools.iter().take(3).map(|tool| format!("`{member}{}`", self.name(tool)));
        let names = shown.collect::<Vec<_>>().join(", ");
        let how = match &self.route {
            Route::Direct => format!("Call {names}."),
            Route::Script => format!("Call them from a `codemode` script: {names}."),
            Route::Search => format!("Load them with `tool_search`, then call {names}."),
            Route::Gateway { server } => format!(
                "Call `mcp({{server: \"{server}\", tool, args}})` with the tool {names}; `server` alone lists its tools."
            ),
            Route::Proxy { tool } => format!("Call `{tool}({{tool, args}})` with the tool {names}."),
        };
        let code =
            " Its `code` is Python, such as `s.lsp.find_symbol(\"Name\")` or `s.lsp.get_symbols_overview(path)`.";
        if self.is_repl() { how + code } else { how }
    }

    /// For the status report.
    pub fn summary(&self) -> String {
        let route = match &self.route {
            Route::Direct => "called directly",
            Route::Script => "from codemode scripts",
            Route::Search => "loaded by tool_search",
            Route::Gateway { .. } => "through mcp",
            Route::Proxy { tool } => &format!("through {tool}"),
        };
        format!("{}, {route}", self.name(self.tools[0]))
    }

    /// The tool that shows what a file holds, if one is within reach.
    fn file_tool(&self) -> Option<&'static str> {
        [OVERVIEW, REPL, FIND_SYMBOL].into_iter().find(|tool| self.tools.contains(tool))
    }

    /// The calls, in order, that look into a file. `path` is relative to Serena's project.
    pub fn open(&self, path: &str, toolset: &Toolset) -> Option<Vec<Suggestion>> {
        let tool = self.file_tool()?;
        let name = self.name(tool);
        let arguments = match tool {
            OVERVIEW => json!({"relative_path": path}),
            // Serena starts a session for any id that it does not know.
            REPL => json!({"session": "pi", "code": format!("s.lsp.{OVERVIEW}({})", json!(path))}),
            _ => {
                let field = if toolset.declares(&name, "name_path") { "name_path" } else { "name_path_pattern" };
                let stem = std::path::Path::new(path).file_stem()?.to_str()?;
                json!({field: stem, "relative_path": path, "substring_matching": true})
            }
        };
        Some(match &self.route {
            Route::Search if !toolset.is_active(&name) => {
                vec![Suggestion::new("tool_search", json!({"query": name})), Suggestion::new(&name, arguments)]
            }
            Route::Direct | Route::Search => vec![Suggestion::new(&name, arguments)],
            Route::Script => {
                vec![Suggestion::new("codemode", json!({"code": format!("return await tools.{name}({arguments})")}))]
            }
            Route::Gateway { server } => {
                vec![Suggestion::new("mcp", json!({"server": server, "tool": name, "args": arguments}))]
            }
            Route::Proxy { tool } => vec![Suggestion::new(tool, json!({"tool": name, "args": arguments}))],
        })
    }

    /// Whether a call that names this tool or server is meant for Serena.
    pub fn owns(&self, name: &str) -> bool {
        let name = identifier(name);
        let under = |root: &str| {
            let root = identifier(root.trim_end_matches("jet_brains_").trim_end_matches('_'));
            !root.is_empty() && name.strip_prefix(&root).is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
        };
        let bare = || NAVIGATION.contains(&&*name) || OTHER_TOOL_WORDS.iter().any(|word| name.contains(word));
        mentions_serena(&name)
            || under(&self.prefix)
            || match &self.route {
                Route::Gateway { server } => under(&format!("mcp__{server}")) || NAVIGATION.contains(&&*name),
                Route::Proxy { tool } => under(tool),
                _ => self.prefix.is_empty() && !name.starts_with("mcp__") && bare(),
            }
    }
}

fn mentions_serena(text: &str) -> bool {
    text.as_bytes().windows(6).any(|window| window.eq_ignore_ascii_case(b"serena"))
}

/// A name as scripts and proxies spell it.
fn identifier(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

#[cfg(test)]
mod tests {
    use super::fixtures::{CONNECTIONS, toolset};

    #[test]
    fn each_connection_has_its_own_way_to_open_a_file() {
        let lines = CONNECTIONS.map(|tools| {
            let toolset = toolset(tools);
            let serena = toolset.serena().unwrap();
            let calls = serena.open("src/it's \"a\".py", &toolset).unwrap();
            format!(
                "{}\n  {}",
                serena.summary(),
                calls.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n  ")
            )
        });
        insta::assert_snapshot!(lines.join("\n"));
    }

    #[test]
    fn owns_all_of_its_servers_tools_and_no_others() {
        for (tools, own, foreign) in [
            ("mcp__ide__get_symbols_overview", "mcp__ide__list_memories", "mcp__idea__find_symbol"),
            ("mcp__ide__jet_brains_get_symbols_overview", "mcp__ide__read_file", "read_file"),
            ("get_symbols_overview", "rename_symbol", "mcp__notes__read_memory"),
            ("mcp:serena", "find_symbol", "docs_search"),
        ] {
            let toolset = toolset(tools);
            let serena = toolset.serena().unwrap();
            assert!(serena.owns(own) && !serena.owns(foreign) && !serena.owns("read"), "{tools}");
        }
    }
}
