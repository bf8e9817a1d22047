//! Sets of tools for tests, written as one line of names.

use std::path::Path;

use super::{Exposure, KnownTool, Toolset};

pub const BUILT_IN: &str = "read bash edit write grep find ls";

pub const CONNECTIONS: [&str; 9] = [
    "mcp__serena__find_symbol mcp__serena__get_symbols_overview mcp__serena__find_referencing_symbols",
    "codemode mcp__serena__find_symbol@codemode mcp__serena__get_symbols_overview@codemode \
     mcp__serena__find_referencing_symbols@codemode",
    "tool_search mcp__serena__get_symbols_overview@deferred",
    "mcp__serena__serena_repl mcp__serena__initial_instructions",
    "codemode mcp__serena__serena_repl@codemode",
    "serena_find_symbol(name_path)",
    "find_symbol get_symbols_overview read_file",
    "mcp:docs,serena",
    "mcp__serena(tool)",
];

/// Reads `name`, `name(field)`, `name@codemode`, `name@deferred`, `name@off` and `mcp:server,server`.
pub fn tools(list: &str) -> Vec<KnownTool> {
    let tool = |word: &str| {
        let (word, state) = word.split_once('@').unwrap_or((word, ""));
        let (word, servers) = word.split_once(':').unwrap_or((word, ""));
        let (name, fields) = word.trim_end_matches(')').split_once('(').unwrap_or(match word {
            "read" | "ls" | "grep" | "find" => (word, "path,offset,limit,pattern,glob,ignoreCase,literal,context"),
            _ => (word, ""),
        });
        KnownTool {
            name: name.into(),
            description: format!("Servers: {servers}"),
            fields: fields.split_terminator(',').map(String::from).collect(),
            exposure: match state {
                "codemode" => Exposure::Codemode,
                "deferred" => Exposure::Deferred,
                _ => Exposure::Direct,
            },
            active: state.is_empty(),
        }
    };
    list.split_whitespace().map(tool).collect()
}

pub fn toolset(list: &str) -> Toolset {
    Toolset::new(tools(list), false, Path::new("absent"))
}

/// A scratch project that holds `files`.
pub fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}
