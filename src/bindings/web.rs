//! The web tools.

use std::path::Path;
use std::rc::Rc;

use napi::{Error, Result};
use napi_derive::napi;
use serde_json::{Value, from_value, to_value};

use super::settings::Settings;
use crate::web::{Call, Client, Options, Tool};

#[napi]
pub struct WebClient(Rc<Client>);

#[napi]
impl WebClient {
    #[napi(constructor, catch_unwind)]
    pub fn new(settings: &Settings, log_folder: String) -> Self {
        Self(Rc::new(Client::new(Options::new(settings.0.clone()), Path::new(&log_folder))))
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
    pub fn tools(&self) -> Vec<Value> {
        self.0.tools().map(|tool| tool.definition(&self.0.options)).collect()
    }

    #[napi(catch_unwind)]
    pub fn key_variables(&self, service: Value) -> Result<Vec<&str>> {
        Ok(self.0.key_variables(from_value(service)?))
    }

    #[napi(catch_unwind)]
    pub fn has_key(&self, service: Value, keys: Value) -> Result<bool> {
        Ok(self.0.has_key(from_value(service)?, &from_value(keys)?))
    }

    #[napi(catch_unwind)]
    pub fn status(&self, service: Value, keys: Value) -> Result<String> {
        Ok(self.0.status(from_value(service)?, &from_value(keys)?))
    }

    #[napi(catch_unwind)]
    pub fn log_service(&self, service: Value, keys: Value) -> Result<()> {
        self.0.log_service(from_value(service)?, &from_value(keys)?);
        Ok(())
    }

    #[napi(catch_unwind)]
    pub fn log_start(&self, registered: Vec<String>) {
        self.0.log_start(&registered);
    }

    #[napi(catch_unwind)]
    pub fn start(&self, tool: String, arguments: String, keys: Value) -> Result<WebCall> {
        let tool = Tool::named(&tool).ok_or_else(|| Error::from_reason("no such web tool"))?;
        Ok(WebCall(Call::new(Rc::clone(&self.0), tool, &arguments, &from_value(keys)?)))
    }
}

#[napi]
pub struct WebCall(Call);

#[napi]
impl WebCall {
    #[napi(catch_unwind)]
    pub fn next(&mut self, ending: Value) -> Result<Value> {
        Ok(to_value(self.0.next(from_value(ending)?))?)
    }

    #[napi(catch_unwind)]
    pub fn receive_head(&mut self, status: u16, retry_after: Option<String>) {
        self.0.receive_head(status, retry_after);
    }

    #[napi(catch_unwind)]
    pub fn receive(&mut self, bytes: &[u8]) -> bool {
        self.0.receive(bytes)
    }

    #[napi(catch_unwind)]
    pub fn progress(&self) -> Option<String> {
        self.0.progress()
    }
}

#[napi(catch_unwind)]
pub fn wrap_web_text(text: String, width: u32) -> Vec<String> {
    crate::web::wrap(&text, width as usize)
}
