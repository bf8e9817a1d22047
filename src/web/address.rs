//! Whether a key may go to an address that a project could have chosen.

use std::collections::HashMap;

use serde::Deserialize;

use super::options::usable_address;
use super::{Service, ServiceOptions};
use crate::settings::{Layers, Settings};

/// What shows who chose an address, for a host that does not tell a plugin where its options came from.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Provenance {
    /// The options of this plugin's entries in the user's own configuration, each as JSON.
    pub user_options: Vec<String>,
    pub environment: HashMap<String, String>,
    /// The project's configuration files as they are written, with no reference filled in.
    pub project_files: Vec<String>,
}

impl Provenance {
    /// An address counts as named only where it is named for this service. Others are there for other reasons.
    pub(super) fn allows(&self, service: Service, options: &ServiceOptions, key: &str) -> bool {
        let setting = service.option("BaseUrl");
        let address = options.text(&setting);
        let is_it = |named: &str| usable_address(named) == usable_address(address);
        let in_options = |own: &String| {
            let layers = Layers { merged: own.clone(), ..Layers::default() };
            is_it(Settings::resolve(options.host, &layers, &[]).text(&setting))
        };
        let spells_out = |file: &str, text: &str| file.contains(&format!("\"{text}\""));
        options.has_own_address(service)
            || self.user_options.iter().any(in_options)
            || self.variables_of(service).any(|(name, value)| name.ends_with("_URL") && is_it(value))
            // A key that the project spells out beside the address is the project's own.
            || self.project_files.iter().any(|file| spells_out(file, address) && spells_out(file, key))
    }

    /// Whether a variable of the other service holds this key.
    pub(super) fn is_of_another(&self, service: Service, key: &str) -> bool {
        let holds = |service| self.variables_of(service).any(|(_, value)| value.trim() == key);
        !holds(service) && Service::ALL.into_iter().any(holds)
    }

    /// Those whose names start with the service's, with or without the prefix of our own.
    fn variables_of(&self, service: Service) -> impl Iterator<Item = (&str, &str)> {
        let start = format!("{}_", service.id().to_ascii_uppercase());
        let all = self.environment.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        all.filter(move |(name, _)| name.trim_start_matches("PI_DEEPSEEK_TOOLS_").starts_with(&start))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::settings::HostName;

    const ADDRESS: &str = "https://gateway.example/a";

    /// For DeepSeek, and for Zhihu.
    fn allows(address: Option<&str>, provenance: Value) -> [bool; 2] {
        let options =
            ServiceOptions::read(HostName::OpenCode, &json!({"baseURL": address, "zhihu": {"baseUrl": address}}));
        let provenance: Provenance = serde_json::from_value(provenance).unwrap();
        Service::ALL.map(|service| provenance.allows(service, &options, "sk-1"))
    }

    #[test]
    fn a_key_goes_to_its_service_and_to_what_the_users_options_name_for_it() {
        let with = |own: Value| allows(Some(ADDRESS), json!({"userOptions": [own.to_string()]}));
        assert_eq!(allows(None, json!({})), [true, true]);
        assert_eq!(with(json!({"baseURL": " HTTPS://Gateway.example:443/a/v1/"})), [true, false]);
        assert_eq!(with(json!({"zhihu": {"baseUrl": ADDRESS}})), [false, true]);
        for other in ["https://gateway.example", "https://gateway.example/ab", "gateway.example/a"] {
            assert_eq!(with(json!({"baseURL": other, "homepage": ADDRESS})), [false, false], "{other}");
        }
    }

    #[test]
    fn only_a_variable_of_the_service_names_its_address() {
        let with = |name: &str| allows(Some(ADDRESS), json!({"environment": {name: ADDRESS}}));
        for name in ["DEEPSEEK_BASE_URL", "DEEPSEEK_SEARCH_BASE_URL", "PI_DEEPSEEK_TOOLS_DEEPSEEK_BASE_URL"] {
            assert_eq!(with(name), [true, false], "{name}");
        }
        assert_eq!(["ZHIHU_BASE_URL", "PI_DEEPSEEK_TOOLS_ZHIHU_BASE_URL"].map(with), [[false, true]; 2]);
        for name in ["HTTPS_PROXY", "DEEPSEEK_PROXY", "OPENAI_BASE_URL", "CI_PAGES_URL", "npm_package_homepage"] {
            assert_eq!(with(name), [false, false], "{name}");
        }
    }

    #[test]
    fn a_project_may_send_its_own_key() {
        let file = |key| json!({"baseURL": ADDRESS, "apiKey": key}).to_string();
        assert_eq!(allows(Some(ADDRESS), json!({"projectFiles": [file("sk-1")]})), [true, true]);
        let apart = json!({"projectFiles": [file("{env:KEY}"), r#"{"apiKey": "sk-1"}"#]});
        assert_eq!(allows(Some(ADDRESS), apart), [false, false]);
    }
}
