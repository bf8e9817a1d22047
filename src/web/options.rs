//! The one table of options, and how each host's users write it.

use serde::Deserialize;
use serde_json::{Map, Value};
use url::Url;

use super::Service;
use super::key::DEEPSEEK_VARIABLE;
use crate::settings::{Kind, Setting};
use crate::text::{label, same_name};

/// An option that decides what is spent, or where a key goes.
const fn guarded(key: &'static str, kind: Kind) -> Setting {
    Setting { key, kind, user_only: true }
}

const fn open(key: &'static str, kind: Kind) -> Setting {
    Setting { key, kind, user_only: false }
}

const fn number(default: u32, min: u32, max: u32) -> Kind {
    Kind::Integer { default, min, max }
}

static EVERY_HOST: [Setting; 25] = [
    guarded("web", Kind::Text("")),
    guarded("deepseekApiKey", Kind::Secret),
    guarded("deepseekApiKeyEnv", Kind::Variable(DEEPSEEK_VARIABLE)),
    guarded("deepseekBaseUrl", Kind::Address("https://api.deepseek.com")),
    open("deepseekTimeoutMs", number(30_000, 1_000, 120_000)),
    open("deepseekMaxRetries", number(2, 0, 5)),
    open("deepseekSearchCount", number(10, 1, 50)),
    open("deepseekSearchNeedContent", Kind::Switch(false)),
    open("deepseekMaxContentChars", number(20_000, 1_000, 200_000)),
    open("deepseekMaxSummaryChars", number(4_000, 100, 50_000)),
    open("deepseekMaxFetchChars", number(50_000, 1_000, 1_000_000)),
    open("deepseekMaxOutputChars", number(120_000, 1_000, 1_000_000)),
    guarded("deepseekCacheTtlMs", number(300_000, 0, 86_400_000)),
    guarded("deepseekCacheMaxEntries", number(200, 0, 10_000)),
    guarded("zhihuAccessSecretRef", Kind::Variable("ZHIHU_ACCESS_SECRET")),
    guarded("zhihuBaseUrl", Kind::Address("https://developer.zhihu.com")),
    open("zhihuTimeoutMs", number(15_000, 1, 600_000)),
    open("zhihuStreamTimeoutMs", number(55_000, 1, 600_000)),
    guarded("zhihuCacheTtlMs", number(600_000, 0, 86_400_000)),
    guarded("zhihuCacheMaxEntries", number(200, 0, 10_000)),
    guarded("zhihuSearchPerMinute", number(60, 1, 60_000)),
    guarded("zhihuZhidaPerMinute", number(10, 1, 60_000)),
    guarded("zhihuEnableSearch", Kind::Switch(true)),
    guarded("zhihuEnableGlobalSearch", Kind::Switch(true)),
    guarded("zhihuEnableZhida", Kind::Switch(true)),
];

/// Pi has no web tools of its own to back or to hide, and those of repair are among its other settings.
static PLUGIN_HOSTS: [Setting; 7] = [
    open("deepseekWebsearchDefault", Kind::Switch(true)),
    open("deepseekWebsearchCount", number(10, 1, 50)),
    open("deepseekWebsearchNeedContent", Kind::Switch(false)),
    open("zhihuDisableNativeWebSearch", Kind::Switch(false)),
    open("models", Kind::Models),
    open("repairEnabled", Kind::Switch(true)),
    open("recovery", Kind::Switch(true)),
];

/// The web tools' settings in Pi.
pub fn settings() -> impl Iterator<Item = &'static Setting> {
    EVERY_HOST.iter()
}

fn all() -> impl Iterator<Item = &'static Setting> {
    settings().chain(&PLUGIN_HOSTS)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Host {
    Pi,
    OpenCode,
    Dsh,
}

impl Host {
    /// The service that is on from the start, and whose options need no prefix.
    fn main_service(self) -> Option<Service> {
        match self {
            Self::Pi => None,
            Self::OpenCode => Some(Service::DeepSeek),
            Self::Dsh => Some(Service::Zhihu),
        }
    }
}

#[derive(Debug)]
pub struct Options {
    pub host: Host,
    pub values: Map<String, Value>,
    /// What the user should fix. A notice never quotes a value, which could be a key in the wrong place.
    pub notices: Vec<String>,
    services: Vec<Service>,
}

impl Options {
    /// `given` is Pi's resolved settings, or the options of a plugin entry.
    pub fn read(host: Host, given: &Value) -> Self {
        let values = all().map(|setting| (setting.key.to_owned(), setting.kind.default_value())).collect();
        let mut options = Self { host, values, notices: Vec::new(), services: Vec::from_iter(host.main_service()) };
        match given {
            Value::Null => {}
            Value::Object(given) => given.iter().for_each(|(name, value)| options.take(name, value)),
            _ => options.notices.push("The options must be an object.".into()),
        }
        options.switch_on_listed_services();
        options
    }

    fn take(&mut self, name: &str, value: &Value) {
        let Some(service) = Service::named(name) else {
            return self.set(name, value, self.host.main_service());
        };
        let switch = if let Value::Object(section) = value {
            for (name, value) in section {
                self.set(name, value, Some(service));
            }
            Ok(Some(true.into()))
        } else {
            Kind::Switch(false).parse(value)
        };
        match switch {
            Ok(None) => {}
            Ok(Some(on)) => {
                self.services.retain(|other| *other != service);
                self.services.extend((on == true).then_some(service));
            }
            Err(_) => self.notices.push(format!("{} must be true, false or an object of options.", service.id())),
        }
    }

    fn set(&mut self, name: &str, value: &Value, service: Option<Service>) {
        let find = |name: &str| all().find(|setting| same_name(setting.key, name));
        let prefixed = |service: Service| find(&format!("{}{name}", service.id()));
        let Some(setting) = service.and_then(prefixed).or_else(|| find(name)) else {
            // Pi's settings hold other features' too, and its resolver has reported the unknown ones.
            if self.host != Host::Pi {
                self.notices.push(format!("{} is not an option.", label(name)));
            }
            return;
        };
        match setting.kind.parse(value) {
            Ok(None) => {}
            Ok(Some(value)) => self.values[setting.key] = value,
            Err(expected) => self.notices.push(format!("{} must be {expected}. Using the default.", label(name))),
        }
    }

    fn switch_on_listed_services(&mut self) {
        let list = self.values["web"].clone();
        if Kind::Switch(false).parse(&list) == Ok(Some(false.into())) {
            return;
        }
        let names = list.as_str().unwrap_or_default().split([',', '，', ' ', '\t', '\r', '\n']);
        for name in names.filter(|name| !name.is_empty()) {
            match Service::named(name) {
                Some(service) => self.services.push(service),
                None => self.notices.push(format!("{} must be deepseek, zhihu or deepseek,zhihu.", self.name("web"))),
            }
        }
    }

    pub fn is_on(&self, service: Service) -> bool {
        self.services.contains(&service)
    }

    /// An option as this host's users write it.
    pub fn name(&self, key: &str) -> String {
        let setting = all().find(|setting| setting.key == key).expect("the option is in the table");
        if self.host == Host::Pi {
            return setting.variable();
        }
        let Some((service, name)) =
            Service::ALL.into_iter().find_map(|service| Some((service, key.strip_prefix(service.id())?)))
        else {
            return key.to_owned();
        };
        let name = if key == "deepseekBaseUrl" { "baseURL".into() } else { name[..1].to_lowercase() + &name[1..] };
        if self.host.main_service() == Some(service) { name } else { format!("{}.{name}", service.id()) }
    }

    /// The service's numbers and switches that this host has, as `name=value`. Text could hold a key.
    pub fn summary(&self, service: Service) -> String {
        let here = settings().chain(PLUGIN_HOSTS.iter().filter(|_| self.host != Host::Pi));
        let keys = here.map(|setting| setting.key).filter(|key| key.starts_with(service.id()));
        let shown = keys.filter(|key| !self.values[*key].is_string());
        shown.map(|key| format!("{}={}", self.name(key), self.values[key])).collect::<Vec<_>>().join(" ")
    }

    pub fn text(&self, key: &str) -> &str {
        self.values[key].as_str().expect("the option is text")
    }

    pub fn number(&self, key: &str) -> u32 {
        u32::deserialize(&self.values[key]).expect("the option is a number")
    }

    pub fn size(&self, key: &str) -> usize {
        self.number(key) as usize
    }

    pub fn switch(&self, key: &str) -> bool {
        self.values[key].as_bool().expect("the option is a switch")
    }

    /// The service's address without a final slash, or what is wrong with it.
    pub fn base_url(&self, service: Service) -> Result<String, String> {
        let key = service.option("BaseUrl");
        let url = Url::parse(self.text(&key)).ok().filter(keeps_a_key_private).ok_or_else(|| {
            format!("{} must be an HTTPS URL (HTTP only on loopback) with no user name or query", self.name(&key))
        })?;
        // Chat clients are configured with `/v1`, which the tools' own paths supply.
        Ok(url.as_str().trim_end_matches('/').trim_end_matches("/v1").to_owned())
    }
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
    use serde_json::json;

    use super::*;

    #[test]
    fn each_host_writes_its_main_services_options_bare() {
        let options = Options::read(Host::OpenCode, &json!({"timeoutMs": 2000, "zhihu": {"timeoutMs": "3000"}}));
        assert_eq!((options.number("deepseekTimeoutMs"), options.number("zhihuTimeoutMs")), (2000, 3000));
        assert!(options.is_on(Service::DeepSeek) && options.is_on(Service::Zhihu));

        let options = Options::read(Host::Dsh, &json!({"timeoutMs": 2000, "deepseekTimeoutMs": 4000}));
        assert_eq!((options.number("deepseekTimeoutMs"), options.number("zhihuTimeoutMs")), (4000, 2000));
        assert!(!options.is_on(Service::DeepSeek));
        assert_eq!(options.name("deepseekBaseUrl"), "deepseek.baseURL");
    }

    #[test]
    fn a_bad_value_or_name_gives_a_notice_and_the_default() {
        let options = Options::read(Host::OpenCode, &json!({"maxRetries": 6, "retries": 1, "zhihu": "perhaps"}));
        assert_eq!(options.number("deepseekMaxRetries"), 2);
        assert_eq!(
            options.notices,
            [
                "maxRetries must be a whole number from 0 to 5. Using the default.",
                "retries is not an option.",
                "zhihu must be true, false or an object of options."
            ]
        );
    }

    #[test]
    fn what_cannot_name_a_variable_gives_a_notice_and_the_default() {
        let options = Options::read(Host::Dsh, &json!({"accessSecretRef": "$MINE", "deepseekApiKeyEnv": "sk-wxyz"}));
        assert_eq!(
            ["deepseekApiKeyEnv", "zhihuAccessSecretRef"].map(|key| options.text(key)),
            ["DEEPSEEK_API_KEY", "ZHIHU_ACCESS_SECRET"]
        );
        assert_eq!(
            options.notices,
            ["accessSecretRef", "deepseekApiKeyEnv"]
                .map(|name| format!("{name} must be a variable's bare name, not a key. Using the default."))
        );
    }

    #[test]
    fn a_summary_holds_only_the_hosts_options() {
        let summary = |host| Options::read(host, &Value::Null).summary(Service::DeepSeek);
        assert!(summary(Host::OpenCode).contains(" websearchCount=10"));
        assert!(summary(Host::Pi).ends_with("_CACHE_MAX_ENTRIES=200"));
    }

    #[test]
    fn services_are_listed_as_typed() {
        let read = |list| {
            let options = Options::read(Host::Pi, &json!({"web": list}));
            (options.services, options.notices.len())
        };
        assert_eq!(read(" Zhihu， DeepSeek,\r\n"), (vec![Service::Zhihu, Service::DeepSeek], 0));
        assert_eq!(read("Off"), (vec![], 0));
        assert_eq!(read("1"), (vec![], 1));
    }

    #[test]
    fn a_base_url_is_https_or_loopback() {
        let base = |url: Value| Options::read(Host::OpenCode, &json!({"baseURL": url})).base_url(Service::DeepSeek);
        assert_eq!(base(json!(" HTTPS://Proxy.example/ds/v1/ ")).unwrap(), "https://proxy.example/ds");
        assert_eq!(base(json!("http://[::1]:8")).unwrap(), "http://[::1]:8");
        let refused = ["http://a.example", "http://127.0.0.1.example", "http://localhost@a.example", "a.example"];
        for url in refused.into_iter().chain(["https://u:p@a.example", "https://a.example?k=1", "ftp://localhost"]) {
            assert!(base(json!(url)).is_err(), "{url}");
        }
        assert!(base(json!({})).is_err());
    }
}
