//! The settings, and where each may come from.

mod kind;
mod scope;

use std::collections::HashMap;

use serde::Serialize;
use serde_json::Value;

pub use kind::{Kind, is_plainly_a_variable, is_variable_name};
pub use scope::Scope;

use crate::text::{label, same_name};

const VARIABLE_PREFIX: &str = "PI_DEEPSEEK_TOOLS_";
pub const DEFAULT_MODELS: &str = "opencode-go/deepseek-v4*";

#[derive(Debug)]
pub struct Setting {
    /// Its name under `deepseekTools`. The variable is the same words in capitals.
    pub key: &'static str,
    pub kind: Kind,
    /// A cloned project must not be able to spend the user's money or redirect a key.
    pub user_only: bool,
}

impl Setting {
    const fn anywhere(key: &'static str, kind: Kind) -> Self {
        Self { key, kind, user_only: false }
    }

    pub fn variable(&self) -> String {
        let mut variable = String::from(VARIABLE_PREFIX);
        for letter in self.key.chars() {
            if letter.is_ascii_uppercase() {
                variable.push('_');
            }
            variable.push(letter.to_ascii_uppercase());
        }
        variable
    }

    fn is_named(&self, key: &str) -> bool {
        same_name(self.key, key.strip_prefix(VARIABLE_PREFIX).unwrap_or(key))
    }

    fn find_in<'a>(&self, section: &'a Value) -> Option<&'a Value> {
        section.as_object()?.iter().rev().find(|(key, _)| self.is_named(key)).map(|(_, value)| value)
    }
}

static SETTINGS: [Setting; 6] = [
    Setting::anywhere("models", Kind::Models),
    Setting::anywhere("repairEnabled", Kind::Switch(true)),
    Setting::anywhere("recovery", Kind::Switch(true)),
    Setting::anywhere("selectionGuidance", Kind::Switch(true)),
    Setting::anywhere("strictSerena", Kind::Switch(false)),
    Setting::anywhere("runGuard", Kind::Switch(true)),
];

fn all() -> impl Iterator<Item = &'static Setting> {
    SETTINGS.iter().chain(crate::web::settings())
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Variable,
    Project,
    User,
    Default,
}

/// Where settings are looked for, strongest first.
#[derive(Debug, Default)]
pub struct Layers {
    pub variables: HashMap<String, String>,
    /// `deepseekTools` as the host merged it from the project's and the user's files.
    pub merged: Value,
    /// `deepseekTools` in the user's own file.
    pub user: Value,
}

#[derive(Debug, Serialize)]
pub struct Entry {
    pub key: &'static str,
    pub variable: String,
    pub value: Value,
    pub source: Source,
    pub secret: bool,
}

#[derive(Debug, Serialize)]
pub struct Resolved {
    pub entries: Vec<Entry>,
    /// What the user should fix. A notice never quotes a value, which could be a key in the wrong place.
    pub notices: Vec<String>,
}

pub fn resolve(layers: &Layers) -> Resolved {
    let mut notices = Vec::new();
    match &layers.merged {
        Value::Null => {}
        Value::Object(section) => {
            let unknown = section.keys().filter(|key| !all().any(|setting| setting.is_named(key)));
            notices.extend(unknown.map(|key| format!("deepseekTools.{} is not a setting.", label(key))));
        }
        _ => notices.push("deepseekTools in settings.json must be an object.".into()),
    }
    let entries = all().map(|setting| resolve_one(setting, layers, &mut notices)).collect();
    Resolved { entries, notices }
}

fn resolve_one(setting: &Setting, layers: &Layers, notices: &mut Vec<String>) -> Entry {
    let variable = setting.variable();
    let from_variable = layers.variables.get(&variable).map(|text| Value::from(text.as_str()));
    let from_user = setting.find_in(&layers.user);
    let mut from_project = setting.find_in(&layers.merged).filter(|value| Some(*value) != from_user);
    if setting.user_only && from_project.take().is_some() {
        let key = setting.key;
        notices.push(format!("deepseekTools.{key} is ignored in a project's settings. Set it in your own."));
    }

    let given =
        [(Source::Variable, from_variable.as_ref()), (Source::Project, from_project), (Source::User, from_user)]
            .into_iter()
            .find_map(|(source, value)| Some((source, setting.kind.parse(value?).transpose()?)));
    let (source, value) = match given {
        Some((source, Ok(value))) => (source, value),
        Some((source, Err(expected))) => {
            let name = if source == Source::Variable { &variable } else { &format!("deepseekTools.{}", setting.key) };
            notices.push(format!("{name} must be {expected}. Using the default."));
            (Source::Default, setting.kind.default_value())
        }
        None => (Source::Default, setting.kind.default_value()),
    };
    Entry { key: setting.key, variable, secret: setting.kind.is_secret(&value), value, source }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn recovery(variable: &str, merged: Value, user: Value) -> (Value, Source, Vec<String>) {
        let variables = HashMap::from([("PI_DEEPSEEK_TOOLS_RECOVERY".into(), variable.into())]);
        let Resolved { entries, notices } = resolve(&Layers { variables, merged, user });
        let entry = entries.into_iter().find(|entry| entry.key == "recovery").unwrap();
        (entry.value, entry.source, notices)
    }

    #[test]
    fn the_strongest_layer_that_is_set_wins() {
        let (on, off) = (json!({"recovery": true}), json!({"Recovery": "off"}));
        assert_eq!(recovery(" No ", on.clone(), on.clone()), (json!(false), Source::Variable, vec![]));
        assert_eq!(recovery(" ", off.clone(), on), (json!(false), Source::Project, vec![]));
        assert_eq!(recovery("", off.clone(), off), (json!(false), Source::User, vec![]));
        assert_eq!(recovery("", Value::Null, Value::Null), (json!(true), Source::Default, vec![]));
    }

    #[test]
    fn a_bad_value_or_name_gives_one_notice_and_the_default() {
        let (value, _, notices) = recovery("maybe", json!({"recovry": 0}), Value::Null);
        assert_eq!(value, json!(true));
        assert_eq!(
            notices,
            [
                "deepseekTools.recovry is not a setting.",
                "PI_DEEPSEEK_TOOLS_RECOVERY must be 1/0, true/false, on/off or yes/no. Using the default."
            ]
        );
    }

    #[test]
    fn a_project_cannot_set_what_is_the_users() {
        let setting = Setting { key: "baseUrl", kind: Kind::Text(""), user_only: true };
        let layers = Layers { merged: json!({"baseUrl": "a"}), user: json!({"baseUrl": "b"}), ..Layers::default() };
        let mut notices = Vec::new();
        assert_eq!(resolve_one(&setting, &layers, &mut notices).value, json!("b"));
        assert_eq!(notices.len(), 1);
    }
}
