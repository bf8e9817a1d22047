//! Settings and model scope.

use std::collections::HashMap;

use napi::{Error, Result};
use napi_derive::napi;
use serde_json::Value;

use crate::settings::{self, Layers};

#[napi(catch_unwind)]
pub fn resolve_settings(variables: HashMap<String, String>, merged: Value, user: Value) -> Result<Value> {
    Ok(serde_json::to_value(settings::resolve(&Layers { variables, merged, user }))?)
}

#[napi]
pub struct Scope(settings::Scope);

#[napi]
impl Scope {
    #[napi(constructor, catch_unwind)]
    pub fn new(models: Option<String>) -> Result<Self> {
        let scope = settings::Scope::parse(models.as_deref().unwrap_or(settings::DEFAULT_MODELS));
        scope
            .map(Self)
            .ok_or_else(|| Error::from_reason("models must be provider/model globs with commas between them"))
    }

    #[napi(catch_unwind)]
    pub fn covers(&self, provider: String, model: String) -> bool {
        self.0.covers(&provider, &model)
    }
}
