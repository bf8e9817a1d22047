//! Finds what a configuration gives for each setting, in the ways that each host's users write it.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;
use serde_json::value::RawValue;

use super::table::{SERVICES, Setting, main_service, settings_of};
use super::{HostName, VARIABLE_PREFIX, ValueType};
use crate::text::{label, same_name};

/// Our section of Pi's `settings.json`.
pub const SECTION: &str = "deepseekTools";

pub fn is_our_section(name: &str) -> bool {
    same_name(name, SECTION) || same_name(name, "pi-deepseek-tools")
}

pub fn is_named(key: &str, name: &str) -> bool {
    same_name(key, name.strip_prefix(VARIABLE_PREFIX).unwrap_or(name))
}

#[derive(Debug)]
pub struct Given {
    pub key: &'static str,
    /// As the user wrote it, safe to show.
    pub name: String,
    pub value: Value,
}

/// One configuration. Where a key is given twice, the later one counts.
#[derive(Debug, Default)]
pub struct Configuration {
    pub given: Vec<Given>,
    pub notices: Vec<String>,
}

impl Configuration {
    pub fn read(host: HostName, json: &str) -> Self {
        let mut configuration = Self::default();
        let json = json.trim_start_matches('\u{feff}');
        if host == HostName::Pi {
            configuration.take_sections(json);
        } else if !json.is_empty() {
            match serde_json::from_str(json) {
                Ok(Value::Null) => {}
                Ok(Value::Object(options)) => {
                    options.into_iter().for_each(|(name, value)| configuration.take_option(host, &name, value));
                }
                _ => configuration.notices.push("The options must be an object.".into()),
            }
        }
        configuration
    }

    /// The variables that are set and have our prefix.
    pub fn of_variables(host: HostName, variables: &HashMap<String, String>) -> Self {
        let mut configuration = Self::default();
        for (name, value) in variables.iter().collect::<BTreeMap<_, _>>() {
            match find(host, &name.to_ascii_uppercase()) {
                _ if value.trim().is_empty() => {}
                Some(setting) => {
                    configuration.given.push(Given {
                        key: setting.key,
                        name: label(name),
                        value: value.as_str().into(),
                    });
                }
                None => configuration.notices.push(format!("{} is not a setting.", label(name))),
            }
        }
        configuration
    }

    pub fn of(&self, key: &'static str) -> impl DoubleEndedIterator<Item = &Given> {
        self.given.iter().filter(move |given| given.key == key)
    }

    /// The other sections are not ours to judge, so they stay unread. Pi reports a file that is not JSON.
    fn take_sections(&mut self, json: &str) {
        let sections: BTreeMap<String, &RawValue> = serde_json::from_str(json).unwrap_or_default();
        for (section, json) in sections {
            if !is_our_section(&section) {
                self.notice_stray(&section);
                continue;
            }
            match serde_json::from_str(json.get()) {
                Ok(Value::Null) => {}
                Ok(Value::Object(fields)) => {
                    for (name, value) in fields {
                        let shown = format!("{}.{}", label(&section), label(&name));
                        match find(HostName::Pi, &name) {
                            Some(setting) => self.given.push(Given { key: setting.key, name: shown, value }),
                            None => self.notices.push(format!("{shown} is not a setting.")),
                        }
                    }
                }
                _ => self.notices.push(format!("{} in settings.json must be an object.", label(&section))),
            }
        }
    }

    /// A name at the top of the file that can only have been meant for us: `deepseekTools.models`, `deepseekTool`.
    fn notice_stray(&mut self, name: &str) {
        let letters: String = name.chars().filter(char::is_ascii_alphanumeric).collect();
        if letters.to_ascii_lowercase().contains("deepseektool") {
            self.notices.push(format!("{} is ignored. Settings go in an object named {SECTION}.", label(name)));
        }
    }

    /// A service's name takes a switch, or an object of its options, which switches it on.
    fn take_option(&mut self, host: HostName, name: &str, value: Value) {
        let Some(service) = SERVICES.into_iter().find(|service| same_name(service, name)) else {
            return self.set(host, main_service(host), name, value);
        };
        match value {
            Value::Object(options) => {
                self.set(host, None, service, true.into());
                options.into_iter().for_each(|(name, value)| self.set(host, Some(service), &name, value));
            }
            _ if ValueType::Switch(false).parse(&value).is_ok() => self.set(host, None, service, value),
            _ => self.notices.push(format!("{service} must be true, false or an object of options.")),
        }
    }

    fn set(&mut self, host: HostName, service: Option<&str>, name: &str, value: Value) {
        match service.and_then(|service| find(host, &format!("{service}{name}"))).or_else(|| find(host, name)) {
            Some(setting) => self.given.push(Given { key: setting.key, name: label(name), value }),
            None => self.notices.push(format!("{} is not an option.", label(name))),
        }
    }
}

fn find(host: HostName, name: &str) -> Option<&'static Setting> {
    settings_of(host).find(|setting| is_named(setting.key, name))
}
