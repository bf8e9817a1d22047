//! Resolves the settings of every host from its variables, its project and its user.

mod given;
mod scope;
mod switch;
mod table;
#[cfg(test)]
mod tests;
mod user_file;
mod value_type;

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use given::{Configuration, Given};
pub use scope::{Scope, is_deepseek_v4_or_later};
pub use switch::Switched;
pub use table::{DEEPSEEK_VARIABLE, DEFAULT_MODELS, Setting};
use table::{SERVICES, TABLE, settings_of};
use value_type::names;
pub use value_type::{ValueType, is_plainly_a_variable, is_variable_name};

use crate::text::{label, same_name};

const VARIABLE_PREFIX: &str = "PI_DEEPSEEK_TOOLS_";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum HostName {
    Pi,
    OpenCode,
    Dsh,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Variable,
    Project,
    User,
    Default,
}

/// Where settings are looked for, strongest first. The texts are JSON: Pi's whole settings, or a plugin's options.
#[derive(Debug, Default)]
pub struct Layers {
    pub variables: HashMap<String, String>,
    /// What the host merged from the project's and the user's configuration.
    pub merged: String,
    /// The user's own configuration. What is merged and not here counts as the project's.
    pub user: String,
}

#[derive(Debug, Clone)]
pub struct Entry {
    pub setting: &'static Setting,
    pub value: Value,
    pub source: Source,
}

#[derive(Debug, Clone)]
pub struct Settings {
    pub host: HostName,
    /// One for each setting that the host has.
    pub entries: Vec<Entry>,
    /// What the user should fix. A notice never quotes a value that could be a key in the wrong place.
    pub notices: Vec<String>,
    pub scope: Scope,
    /// Spelled as in `rule_names`.
    pub disabled_rules: Vec<&'static str>,
    services: Vec<&'static str>,
}

impl Settings {
    /// `rule_names` are the rules and guards that `disabledRules` may name.
    pub fn resolve(host: HostName, layers: &Layers, rule_names: &[&'static str]) -> Self {
        let merged = Configuration::read(host, &layers.merged);
        let variables = Configuration::of_variables(host, &layers.variables);
        let mut notices = [&variables.notices[..], &merged.notices].concat();
        let sources = Sources { host, variables, merged, user: Configuration::read(host, &layers.user) };
        let entries = settings_of(host).map(|setting| sources.resolve(setting, &mut notices)).collect();
        let mut settings =
            Self { host, entries, notices, scope: Scope::default(), disabled_rules: Vec::new(), services: Vec::new() };
        settings.read_scope();
        settings.read_services();
        settings.read_disabled_rules(rule_names);
        settings
    }

    fn read_scope(&mut self) {
        self.scope = Scope::parse(self.text("models")).expect("the list was checked when it was read");
        if self.scope.has_spaced_name() {
            let advice = "Put commas between models, each as provider/model, and ? for a space in a name";
            self.notices.push(format!("models has words that are read as one name. {advice}."));
        }
    }

    fn read_services(&mut self) {
        let switched_on = |service: &&str| self.entry(service).is_some_and(|entry| entry.value == true);
        self.services = SERVICES.into_iter().filter(switched_on).collect();
        let list = self.text("web").to_owned();
        if ValueType::Switch(false).parse(&list.as_str().into()) == Ok(Some(false.into())) {
            return;
        }
        for name in names(&list) {
            match SERVICES.into_iter().find(|service| same_name(service, name)) {
                Some(service) => self.services.push(service),
                None => self.notices.push(format!("{} must be deepseek, zhihu or deepseek,zhihu.", self.name("web"))),
            }
        }
    }

    fn read_disabled_rules(&mut self, rule_names: &[&'static str]) {
        let list = self.text("disabledRules").to_owned();
        for name in names(&list) {
            match rule_names.iter().find(|rule| same_name(rule, name)) {
                Some(rule) if self.disabled_rules.contains(rule) => {}
                Some(rule) => self.disabled_rules.push(rule),
                None => {
                    // No rule's name has a digit, and keys do.
                    let name = if name.contains(|c: char| c.is_ascii_digit()) { "a name".into() } else { label(name) };
                    self.notices
                        .push(format!("disabledRules lists {name}, which is no rule or guard that can be off."));
                }
            }
        }
    }

    /// Whether a web service is switched on.
    pub fn serves(&self, service: &str) -> bool {
        self.services.contains(&service)
    }

    /// `None` for a setting that this host lacks.
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.setting.key == key)
    }

    pub fn source(&self, key: &str) -> Source {
        self.entry(key).map_or(Source::Default, |entry| entry.source)
    }

    /// A setting as this host's users write it.
    pub fn name(&self, key: &str) -> String {
        listed(key).name(self.host)
    }

    pub fn text(&self, key: &str) -> &str {
        self.entry(key).and_then(|entry| entry.value.as_str()).expect("every host has the text settings")
    }

    pub fn number(&self, key: &str) -> u32 {
        u32::deserialize(self.value(key)).expect("the setting is a number")
    }

    pub fn size(&self, key: &str) -> usize {
        self.number(key) as usize
    }

    pub fn switch(&self, key: &str) -> bool {
        self.value(key).as_bool().expect("the setting is a switch")
    }

    fn value(&self, key: &str) -> Value {
        self.entry(key).map_or_else(|| listed(key).value_type.default_value(), |entry| entry.value.clone())
    }
}

fn listed(key: &str) -> &'static Setting {
    TABLE.iter().find(|setting| setting.key == key).expect("the setting is in the table")
}

struct Sources {
    host: HostName,
    variables: Configuration,
    merged: Configuration,
    user: Configuration,
}

impl Sources {
    fn resolve(&self, setting: &'static Setting, notices: &mut Vec<String>) -> Entry {
        let key = setting.key;
        let variable = self.variables.of(key).next_back();
        let is_the_users = |given: &&Given| self.user.of(key).any(|own| own.value == given.value);
        let mut project = self.merged.of(key).rfind(|given| !is_the_users(given));
        // Pi lays a project's keys over the user's. The other hosts choose which options reach a plugin.
        let user = if self.host == HostName::Pi { &self.user } else { &self.merged }.of(key).rfind(is_the_users);
        if let Some(Given { name, .. }) = project.take_if(|_| setting.user_only && self.host == HostName::Pi) {
            notices.push(format!("{name} is ignored in a project's settings. Set it in your own."));
        }

        for (source, given) in [(Source::Variable, variable), (Source::Project, project), (Source::User, user)] {
            let Some(Given { name, value, .. }) = given else { continue };
            match setting.value_type.parse(value) {
                Ok(None) => {}
                Ok(Some(value)) => return Entry { setting, value, source },
                Err(expected) => {
                    notices.push(format!("{name} must be {expected}. Using the default."));
                    break;
                }
            }
        }
        Entry { setting, value: setting.value_type.default_value(), source: Source::Default }
    }
}
