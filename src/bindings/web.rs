//! The web tools.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use napi::{Error, Result};
use napi_derive::napi;
use serde::Deserialize;
use serde_json::Value;

use super::settings::Settings;
use crate::web::{self, Client, Keys, Provenance, Service, ServiceOptions, ServiceTool, StepEnding, WebRun, WebStep};

#[napi(string_enum = "lowercase")]
pub enum WebService {
    DeepSeek,
    Zhihu,
}

impl From<WebService> for Service {
    fn from(service: WebService) -> Self {
        match service {
            WebService::DeepSeek => Self::DeepSeek,
            WebService::Zhihu => Self::Zhihu,
        }
    }
}

#[napi(object)]
pub struct WebTool {
    pub name: String,
    pub service: WebService,
    pub description: String,
    #[napi(ts_type = "Record<string, unknown>")]
    pub parameters: Value,
    /// The JSON Schema of `WebOutput.data`.
    #[napi(ts_type = "Record<string, unknown>")]
    pub output: Value,
}

/// What the host knows of keys at the moment of a call.
#[napi(object)]
pub struct WebKeys {
    pub variables: HashMap<String, Option<String>>,
    /// The key that the host's `deepseek` provider uses.
    pub provider_key: Option<String>,
    /// Where the host sends that key.
    pub provider_urls: Option<Vec<String>>,
    pub opencode_go_key: Option<String>,
    /// From a host that lets a project set a service's address.
    pub provenance: Option<WebProvenance>,
}

/// What shows who chose an address.
#[napi(object)]
pub struct WebProvenance {
    /// The options of this plugin's entries in the user's own configuration, each as JSON.
    pub user_options: Vec<String>,
    pub environment: HashMap<String, String>,
    /// The project's configuration files as they are written.
    pub project_files: Vec<String>,
}

impl From<WebKeys> for Keys {
    fn from(WebKeys { variables, provider_key, provider_urls, opencode_go_key, provenance }: WebKeys) -> Self {
        let provenance = provenance.map(|WebProvenance { user_options, environment, project_files }| Provenance {
            user_options,
            environment,
            project_files,
        });
        Self { variables, provider_key, provider_urls: provider_urls.unwrap_or_default(), opencode_go_key, provenance }
    }
}

#[napi(object)]
pub struct WebOutput {
    /// For the model.
    pub text: String,
    /// For scripts.
    #[napi(ts_type = "unknown")]
    pub data: Value,
    /// A few short lines for the user.
    pub outline: Vec<String>,
    /// The hits of `deepseek_provider`, which backs a host's own search tool.
    pub sources: Vec<WebSource>,
}

#[napi(object)]
#[derive(Deserialize)]
pub struct WebSource {
    pub url: String,
    pub title: String,
    pub text: String,
    /// A Beijing day.
    pub date: Option<String>,
}

#[napi(object)]
pub struct WebFailure {
    pub kind: String,
    pub message: String,
    pub hint: String,
}

/// What the host does next for a call.
#[napi(discriminant = "step", discriminant_case = "camelCase")]
pub enum WebInstruction {
    Wait { ms: u32 },
    Send { url: String, method: String, headers: HashMap<String, String>, body: Option<String>, timeout_ms: u32 },
    Done { output: WebOutput, billed: bool },
    Failed { failure: WebFailure, text: String, billed: bool },
}

/// How the last step ended.
#[napi(string_enum = "camelCase")]
pub enum WebEnding {
    Complete,
    TimedOut,
    Broken,
    Cancelled,
}

#[napi]
pub struct WebClient(Rc<Client>);

#[napi]
impl WebClient {
    #[napi(constructor, catch_unwind)]
    pub fn new(settings: &Settings, log_folder: String) -> Self {
        Self(Rc::new(Client::new(ServiceOptions::new(settings.0.clone()), Path::new(&log_folder))))
    }

    /// One of the web tools' switches.
    #[napi(catch_unwind)]
    pub fn option(&self, key: String) -> bool {
        self.0.options.switch(&key)
    }

    #[napi(catch_unwind)]
    pub fn notices(&self) -> Vec<String> {
        self.0.options.notices.clone()
    }

    #[napi(catch_unwind)]
    pub fn tools(&self) -> Vec<WebTool> {
        let describe = |tool: ServiceTool| WebTool {
            name: tool.name().into(),
            service: if tool.service() == Service::Zhihu { WebService::Zhihu } else { WebService::DeepSeek },
            description: tool.description(),
            parameters: tool.parameters(&self.0.options),
            output: tool.output(),
        };
        self.0.tools().map(describe).collect()
    }

    #[napi(catch_unwind)]
    pub fn key_variables(&self, service: WebService) -> Vec<&str> {
        self.0.key_variables(service.into())
    }

    #[napi(catch_unwind)]
    pub fn has_key(&self, service: WebService, keys: WebKeys) -> bool {
        self.0.has_key(service.into(), &keys.into())
    }

    #[napi(catch_unwind)]
    pub fn status(&self, service: WebService, keys: WebKeys) -> String {
        self.0.status(service.into(), &keys.into())
    }

    #[napi(catch_unwind)]
    pub fn log_service(&self, service: WebService, keys: WebKeys) {
        self.0.log_service(service.into(), &keys.into());
    }

    #[napi(catch_unwind)]
    pub fn log_start(&self, registered: Vec<String>) {
        self.0.log_start(&registered);
    }

    /// For a host that gives a plugin no other way to tell the user.
    #[napi(catch_unwind)]
    pub fn log_warning(&self, text: String) {
        self.0.log_warning(&text);
    }

    #[napi(catch_unwind)]
    pub fn start(&self, tool: String, arguments_json: String, keys: WebKeys) -> Result<WebCall> {
        let tool = ServiceTool::named(&tool).ok_or_else(|| Error::from_reason("no such web tool"))?;
        Ok(WebCall { run: WebRun::new(Rc::clone(&self.0), tool, &arguments_json, &keys.into()), tool })
    }
}

#[napi]
pub struct WebCall {
    run: WebRun,
    tool: ServiceTool,
}

#[napi]
impl WebCall {
    /// What the host's permission rules should judge. Empty if the call fails without a request.
    #[napi(catch_unwind)]
    pub fn resources(&self) -> Vec<String> {
        self.run.resources()
    }

    #[napi(catch_unwind)]
    pub fn next(&mut self, ending: WebEnding) -> Result<WebInstruction> {
        let ending = match ending {
            WebEnding::Complete => StepEnding::Complete,
            WebEnding::TimedOut => StepEnding::TimedOut,
            WebEnding::Broken => StepEnding::Broken,
            WebEnding::Cancelled => StepEnding::Cancelled,
        };
        Ok(match self.run.next(ending) {
            WebStep::Wait { ms } => WebInstruction::Wait { ms },
            WebStep::Send { url, method, headers, body, timeout_ms } => {
                let headers = headers.into_iter().map(|(name, value)| (name.into(), value)).collect();
                WebInstruction::Send { url, method: method.into(), headers, body, timeout_ms }
            }
            WebStep::Done { output: web::Output { text, data, outline, .. }, billed } => {
                let sources = if self.tool == ServiceTool::Provider { Vec::deserialize(&data)? } else { Vec::new() };
                WebInstruction::Done { output: WebOutput { text, data, outline, sources }, billed }
            }
            WebStep::Failed { failure: web::ServiceFailure { kind, message, hint, .. }, text, billed } => {
                let failure = WebFailure { kind: <&str>::from(kind).into(), message, hint };
                WebInstruction::Failed { failure, text, billed }
            }
        })
    }

    #[napi(catch_unwind)]
    pub fn receive_head(&mut self, status: u16, retry_after: Option<String>) {
        self.run.receive_head(status, retry_after);
    }

    /// Whether to read on.
    #[napi(catch_unwind)]
    pub fn receive(&mut self, bytes: &[u8]) -> bool {
        self.run.receive(bytes)
    }

    #[napi(catch_unwind)]
    pub fn progress(&self) -> Option<String> {
        self.run.progress()
    }
}

#[napi(catch_unwind)]
pub fn wrap_web_text(text: String, width: u32) -> Vec<String> {
    web::wrap(&text, width as usize)
}

/// A script's output with its long lines broken, or null if OpenCode will not cut it.
#[napi(catch_unwind)]
pub fn fold_long_lines(text: String) -> Option<String> {
    web::fold_long_lines(&text)
}
