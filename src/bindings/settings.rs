//! Settings and model scope.

use std::collections::HashMap;

use napi::Result;
use napi::bindgen_prelude::Either3;
use napi_derive::napi;
use serde_json::Value;

use crate::settings::{self, Layers};

/// Where settings are looked for, strongest first. In Pi the texts are whole settings; elsewhere, a plugin's options.
#[napi(object)]
pub struct SettingLayers {
    pub variables: Option<HashMap<String, String>>,
    /// JSON text of what the host merged from the project's and the user's configuration.
    pub merged: Option<String>,
    /// JSON text of the user's own configuration. What is merged and not here counts as the project's.
    pub user: Option<String>,
}

#[napi(object)]
#[allow(clippy::struct_excessive_bools, reason = "each is a setting of its own")]
pub struct ConversationSettings {
    pub repair_enabled: bool,
    pub recovery: bool,
    pub run_guard: bool,
    pub selection_guidance: bool,
    pub strict_serena: bool,
    pub disabled_rules: Vec<String>,
}

#[napi]
pub struct Settings(pub(super) settings::Settings);

#[napi]
impl Settings {
    #[napi(constructor, catch_unwind)]
    pub fn new(
        #[napi(ts_arg_type = r#""pi" | "opencode" | "dsh""#)] host: String,
        layers: SettingLayers,
    ) -> Result<Self> {
        let layers = Layers {
            variables: layers.variables.unwrap_or_default(),
            merged: layers.merged.unwrap_or_default(),
            user: layers.user.unwrap_or_default(),
        };
        let rules: Vec<_> = crate::repair::rule_names().collect();
        Ok(Self(settings::Settings::resolve(serde_json::from_value(host.into())?, &layers, &rules)))
    }

    #[napi(catch_unwind)]
    pub fn covers(&self, provider: String, model: String) -> bool {
        self.0.scope.covers(&provider, &model)
    }

    #[napi(catch_unwind)]
    pub fn conversation(&self) -> ConversationSettings {
        ConversationSettings {
            repair_enabled: self.0.switch("repairEnabled"),
            recovery: self.0.switch("recovery"),
            run_guard: self.0.switch("runGuard"),
            selection_guidance: self.0.switch("selectionGuidance"),
            strict_serena: self.0.switch("strictSerena"),
            disabled_rules: self.0.disabled_rules.iter().map(|&rule| rule.into()).collect(),
        }
    }

    /// What the user should fix.
    #[napi(catch_unwind)]
    pub fn notices(&self) -> Vec<String> {
        self.0.notices.clone()
    }

    /// Each setting's value by key.
    #[napi(catch_unwind)]
    pub fn values(&self) -> HashMap<String, Either3<String, u32, bool>> {
        let typed = |key, value: &Value| match value {
            Value::String(text) => Either3::A(text.clone()),
            Value::Bool(on) => Either3::C(*on),
            _ => Either3::B(self.0.number(key)),
        };
        self.0.entries.iter().map(|entry| (entry.setting.key.into(), typed(entry.setting.key, &entry.value))).collect()
    }
}
