//! The settings as the web tools read them.

use std::ops::Deref;

use url::Url;

use super::Service;
use crate::settings::Settings;

#[derive(Debug)]
pub struct ServiceOptions {
    settings: Settings,
    /// The settings' notices, then those of the web tools.
    pub notices: Vec<String>,
}

impl Deref for ServiceOptions {
    type Target = Settings;

    fn deref(&self) -> &Settings {
        &self.settings
    }
}

impl ServiceOptions {
    pub fn new(settings: Settings) -> Self {
        Self { notices: settings.notices.clone(), settings }
    }

    pub fn is_on(&self, service: Service) -> bool {
        self.serves(service.id())
    }

    /// The service's numbers and switches that this host has, as `name=value`. Text could hold a key.
    pub fn summary(&self, service: Service) -> String {
        let own = self.entries.iter().filter(|entry| entry.setting.service().is_some_and(|(id, _)| id == service.id()));
        let shown = own.filter(|entry| !entry.value.is_string());
        shown.map(|entry| format!("{}={}", entry.setting.name(self.host), entry.value)).collect::<Vec<_>>().join(" ")
    }

    /// The service's address without a final slash, or what is wrong with it.
    pub fn base_url(&self, service: Service) -> Result<String, String> {
        let key = service.option("BaseUrl");
        usable_address(self.text(&key)).ok_or_else(|| {
            format!("{} must be an HTTPS URL (HTTP only on loopback) with no user name or query", self.name(&key))
        })
    }

    /// Whether calls go to the service's maker.
    pub(super) fn has_own_address(&self, service: Service) -> bool {
        self.entry(&service.option("BaseUrl")).is_some_and(|entry| {
            self.base_url(service).is_ok_and(|address| entry.setting.value_type.default_value() == address)
        })
    }
}

pub(super) fn usable_address(text: &str) -> Option<String> {
    let url = Url::parse(text).ok().filter(keeps_a_key_private)?;
    // Chat clients are configured with `/v1`, which the tools' own paths supply.
    Some(url.as_str().trim_end_matches('/').trim_end_matches("/v1").to_owned())
}

fn keeps_a_key_private(url: &Url) -> bool {
    let loopback = match url.host() {
        Some(url::Host::Domain(name)) => name == "localhost",
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    };
    let bare = url.username().is_empty() && url.password().is_none() && url.query().or(url.fragment()).is_none();
    bare && (url.scheme() == "https" || url.scheme() == "http" && loopback)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::settings::HostName;

    impl ServiceOptions {
        /// `given` is the options of a plugin entry.
        pub fn read(host: HostName, given: &Value) -> Self {
            Self::new(Settings::of_user(host, given))
        }
    }

    #[test]
    fn a_summary_holds_only_the_hosts_options() {
        let summary = |host| ServiceOptions::read(host, &Value::Null).summary(Service::DeepSeek);
        assert!(summary(HostName::OpenCode).contains(" websearchCount=10"));
        assert!(summary(HostName::Pi).ends_with("_CACHE_MAX_ENTRIES=200"));
    }

    #[test]
    fn a_base_url_is_https_or_loopback() {
        let base =
            |url: Value| ServiceOptions::read(HostName::OpenCode, &json!({"baseURL": url})).base_url(Service::DeepSeek);
        assert_eq!(base(json!(" HTTPS://Proxy.example/ds/v1/ ")).unwrap(), "https://proxy.example/ds");
        assert_eq!(base(json!("http://[::1]:8")).unwrap(), "http://[::1]:8");
        let refused = ["http://a.example", "http://127.0.0.1.example", "http://localhost@a.example", "a.example"];
        for url in refused.into_iter().chain(["https://u:p@a.example", "https://a.example?k=1", "ftp://localhost"]) {
            assert!(base(json!(url)).is_err(), "{url}");
        }
        assert!(base(json!({})).is_err());
    }
}
