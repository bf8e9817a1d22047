//! Guidance, Serena and strict mode.

use std::collections::HashMap;
use std::path::Path;

use napi::bindgen_prelude::{Either, Object};
use napi_derive::napi;

use crate::project::Project;
use crate::serena::{self, Exposure, Serena};
use crate::{guidance, strict};

#[napi(object, object_to_js = false)]
pub struct ListedTool {
    pub name: String,
    pub description: String,
    pub fields: Vec<String>,
    pub exposure: String,
    pub active: bool,
}

#[napi]
pub struct Toolset(serena::Toolset);

#[napi]
impl Toolset {
    #[napi(constructor, catch_unwind)]
    pub fn new(tools: Vec<ListedTool>, scripts_only: bool, agent_dir: String) -> Self {
        let tools = tools.into_iter().map(|ListedTool { name, description, fields, exposure, active }| {
            let exposure = match exposure.as_str() {
                "codemode" => Exposure::Codemode,
                "deferred" => Exposure::Deferred,
                _ => Exposure::Direct,
            };
            serena::Tool { name, description, fields, exposure, active }
        });
        Self(serena::Toolset::new(tools.collect(), scripts_only, Path::new(&agent_dir)))
    }

    #[napi(catch_unwind)]
    pub fn guidance(&self) -> Option<String> {
        guidance::section(&self.0)
    }

    #[napi(catch_unwind)]
    pub fn serena(&self) -> Option<String> {
        self.0.serena().map(Serena::summary)
    }

    #[napi(catch_unwind)]
    pub fn has_gateway(&self) -> bool {
        self.0.has_gateway()
    }
}

#[napi(catch_unwind)]
pub fn configured_mcp_servers(config_files: Vec<String>) -> HashMap<String, String> {
    serena::configured_servers(&config_files)
}

#[napi(catch_unwind)]
pub fn serena_patience_ms(about: String, failure_shows: bool) -> u32 {
    serena::patience_ms(&about, failure_shows)
}

#[napi(object, object_from_js = false)]
pub struct StrictBlock {
    pub rule: &'static str,
    pub reason: String,
}

/// Reads only the arguments that the core asks for, so a file's content stays in JavaScript.
fn field(arguments: &Object, name: &str) -> Option<String> {
    Some(match arguments.get::<Either<String, f64>>(name).ok()?? {
        Either::A(text) => text,
        Either::B(number) => number.to_string(),
    })
}

#[napi]
#[derive(Default)]
pub struct StrictMode(strict::History);

#[napi]
impl StrictMode {
    #[napi(constructor, catch_unwind)]
    pub fn new() -> Self {
        Self::default()
    }

    #[napi(catch_unwind)]
    pub fn start_reply(&mut self) {
        self.0.start_reply();
    }

    #[napi(catch_unwind)]
    pub fn add_call(&mut self, id: String, tool: String, input: Object) {
        self.0.add_call(&id, &strict::Call { tool: &tool, field: &|name| field(&input, name) });
    }

    #[napi(catch_unwind)]
    pub fn add_error(&mut self, id: String, text: String) {
        self.0.add_error(&id, &text);
    }

    #[napi(catch_unwind)]
    pub fn judge(&self, toolset: &Toolset, cwd: String, tool: String, input: Object) -> Option<StrictBlock> {
        let situation = strict::Situation { toolset: &toolset.0, project: &Project::new(cwd), history: &self.0 };
        let block = situation.judge(&strict::Call { tool: &tool, field: &|name| field(&input, name) })?;
        Some(StrictBlock { rule: block.rule, reason: block.reason })
    }
}
