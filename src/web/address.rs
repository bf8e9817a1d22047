//! Whether a key may go to an address that a project could have chosen.

use std::collections::HashMap;

use serde::Deserialize;
use url::Url;

use super::{Service, ServiceOptions};

/// What shows who chose an address, for a host that does not tell a plugin where its options came from.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Provenance {
    /// The strings among the plugin options in the user's own configuration.
    pub user_values: Vec<String>,
    pub environment: HashMap<String, String>,
    /// The project's configuration files as they are written, with no reference filled in.
    pub project_files: Vec<String>,
}

impl Provenance {
    pub(super) fn allows(&self, service: Service, options: &ServiceOptions, key: &str) -> bool {
        let setting = service.option("BaseUrl");
        let address = options.text(&setting);
        let default = options.entry(&setting).map(|entry| entry.setting.value_type.default_value()).unwrap_or_default();
        // A proxy is a way to other addresses, and sees no key.
        let variables = self.environment.iter().filter(|(name, _)| !name.to_ascii_lowercase().ends_with("proxy"));
        let named = self.user_values.iter().chain(variables.map(|(_, value)| value));
        let base = normal(address);
        let spells_out = |file: &str, text: &str| file.contains(&format!("\"{text}\""));
        named.map(String::as_str).chain(default.as_str()).filter_map(normal).any(|named| Some(named) == base)
            // A key that the project spells out beside the address is the project's own.
            || self.project_files.iter().any(|file| spells_out(file, address) && spells_out(file, key))
    }
}

fn normal(address: &str) -> Option<String> {
    Some(Url::parse(address.trim()).ok()?.as_str().trim_end_matches('/').trim_end_matches("/v1").into())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::settings::HostName;

    const ADDRESS: &str = "https://gateway.example/a";

    fn allows(address: Option<&str>, provenance: Value) -> bool {
        let options =
            ServiceOptions::read(HostName::OpenCode, &json!({"baseURL": address, "zhihu": {"baseUrl": address}}));
        let provenance: Provenance = serde_json::from_value(provenance).unwrap();
        let [deepseek, zhihu] = Service::ALL.map(|service| provenance.allows(service, &options, "sk-1"));
        assert_eq!(deepseek, zhihu);
        deepseek
    }

    #[test]
    fn a_key_goes_to_its_service_and_to_what_the_user_names() {
        assert!(allows(None, json!({})));
        assert!(allows(Some(ADDRESS), json!({"userValues": [" HTTPS://Gateway.example:443/a/v1/"]})));
        assert!(allows(Some(ADDRESS), json!({"environment": {"SEARCH_URL": ADDRESS}})));
        assert!(!allows(Some(ADDRESS), json!({"userValues": ["https://gateway.example/b", "gateway.example"]})));
        assert!(!allows(Some(ADDRESS), json!({"environment": {"HTTPS_PROXY": ADDRESS}})));
    }

    #[test]
    fn a_project_may_send_its_own_key() {
        let file = |key| json!({"baseURL": ADDRESS, "apiKey": key}).to_string();
        assert!(allows(Some(ADDRESS), json!({"projectFiles": [file("sk-1")]})));
        assert!(!allows(Some(ADDRESS), json!({"projectFiles": [file("{env:KEY}"), r#"{"apiKey": "sk-1"}"#]})));
    }
}
