//! Settings and model scope.

use std::collections::HashMap;

use napi::Result;
use napi::bindgen_prelude::Either3;
use napi_derive::napi;
use serde_json::Value;

use crate::settings::{self, Layers, Switched};
use crate::{guard, repair};

/// Where settings are looked for, strongest first. In Pi the texts are whole settings; elsewhere, a plugin's options.
#[napi(object)]
pub struct SettingLayers {
    pub variables: Option<HashMap<String, String>>,
    /// JSON text of what the host merged from the project's and the user's configuration.
    pub merged: Option<String>,
    /// JSON text of the user's own configuration. What is merged and not here counts as the project's.
    pub user: Option<String>,
}

impl From<SettingLayers> for Layers {
    fn from(SettingLayers { variables, merged, user }: SettingLayers) -> Self {
        Self {
            variables: variables.unwrap_or_default(),
            merged: merged.unwrap_or_default(),
            user: user.unwrap_or_default(),
        }
    }
}

#[napi(object)]
pub struct SwitchedModel {
    pub message: String,
    pub is_overridden: bool,
    /// The user's settings file as it should be saved, if it should.
    pub file: Option<String>,
    /// Why that file must be left alone, if it must.
    pub fault: Option<String>,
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
        // A call past a limit cannot be handed on as it was sent.
        let rules = repair::rule_names().filter(|name| *name != repair::OVER_LIMIT.name);
        let rules: Vec<_> = rules.chain(guard::NAMES.iter().copied()).collect();
        Ok(Self(settings::Settings::resolve(serde_json::from_value(host.into())?, &layers.into(), &rules)))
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

    /// What to tell a user whose DeepSeek model is out of scope.
    #[napi(catch_unwind)]
    pub fn invitation(&self, provider: String, model: String) -> Option<String> {
        self.0.invitation(&provider, &model)
    }

    /// Puts a model in or out of scope. `now` holds the files as they are now, with the project's alone as `merged`.
    #[napi(catch_unwind)]
    pub fn switch_model(&mut self, provider: String, model: String, on: bool, now: SettingLayers) -> SwitchedModel {
        let Switched { message, is_overridden, file } = self.0.switch_model(&provider, &model, on, &now.into());
        SwitchedModel {
            message,
            is_overridden,
            fault: file.as_ref().err().map(|&fault| fault.into()),
            file: file.ok().flatten(),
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
