//! MCP servers that may turn out to be Serena.

use std::collections::HashMap;

use napi_derive::napi;

use crate::serena;

/// The settings of each enabled server in some `mcp.json` files, as text, by namespace.
#[napi(catch_unwind)]
pub fn configured_mcp_servers(config_files: Vec<String>) -> HashMap<String, String> {
    serena::configured_servers(&config_files)
}

/// How long to wait for an MCP server that is still connecting, given what is known about it.
#[napi(catch_unwind)]
pub fn serena_patience_ms(about: String, failure_shows: bool) -> u32 {
    serena::patience_ms(&about, failure_shows)
}
