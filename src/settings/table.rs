//! The one table of settings, for all hosts.

use super::ValueType::{self, Address, Integer, Models, Names, Secret, Switch, Variable};
use super::{HostName, VARIABLE_PREFIX};

pub const DEFAULT_MODELS: &str = "opencode-go/deepseek-v4*";
pub const DEEPSEEK_VARIABLE: &str = "DEEPSEEK_API_KEY";
/// The web services. The key of each one's options starts with its name.
pub const SERVICES: [&str; 2] = ["deepseek", "zhihu"];

#[derive(Debug)]
pub struct Setting {
    /// Its name under `deepseekTools`. The variable is the same words in capitals.
    pub key: &'static str,
    pub value_type: ValueType,
    /// In Pi, a cloned project must not be able to spend the user's money or redirect a key.
    pub user_only: bool,
    hosts: &'static [HostName],
}

const PLUGIN_HOSTS: &[HostName] = &[HostName::OpenCode, HostName::Dsh];

const fn open(key: &'static str, value_type: ValueType) -> Setting {
    Setting { key, value_type, user_only: false, hosts: &[HostName::Pi, HostName::OpenCode, HostName::Dsh] }
}

const fn guarded(key: &'static str, value_type: ValueType) -> Setting {
    Setting { user_only: true, ..open(key, value_type) }
}

const fn number(default: u32, min: u32, max: u32) -> ValueType {
    Integer { default, min, max }
}

/// A key that stands twice has a default for each set of hosts.
pub static TABLE: &[Setting] = &[
    open("models", Models),
    open("repairEnabled", Switch(true)),
    open("recovery", Switch(true)),
    open("selectionGuidance", Switch(true)).only_in(&[HostName::Pi]),
    // Guidance would change the prompt of those who installed the plugin for its web tools.
    open("selectionGuidance", Switch(false)).only_in(PLUGIN_HOSTS),
    open("strictSerena", Switch(false)).only_in(&[HostName::Pi]),
    open("runGuard", Switch(true)),
    open("disabledRules", Names),
    guarded("web", Names),
    guarded("deepseekApiKey", Secret),
    guarded("deepseekApiKeyEnv", Variable(DEEPSEEK_VARIABLE)),
    guarded("deepseekBaseUrl", Address("https://api.deepseek.com")),
    open("deepseekTimeoutMs", number(30_000, 1_000, 120_000)),
    open("deepseekMaxRetries", number(2, 0, 5)),
    open("deepseekSearchCount", number(10, 1, 50)),
    open("deepseekSearchNeedContent", Switch(false)),
    open("deepseekMaxContentChars", number(20_000, 1_000, 200_000)),
    open("deepseekMaxSummaryChars", number(4_000, 100, 50_000)),
    open("deepseekMaxFetchChars", number(50_000, 1_000, 1_000_000)),
    open("deepseekMaxOutputChars", number(120_000, 1_000, 1_000_000)),
    guarded("deepseekCacheTtlMs", number(300_000, 0, 86_400_000)),
    guarded("deepseekCacheMaxEntries", number(200, 0, 10_000)),
    guarded("zhihuAccessSecretRef", Variable("ZHIHU_ACCESS_SECRET")),
    guarded("zhihuBaseUrl", Address("https://developer.zhihu.com")),
    open("zhihuTimeoutMs", number(15_000, 1, 600_000)),
    open("zhihuStreamTimeoutMs", number(55_000, 1, 600_000)),
    guarded("zhihuCacheTtlMs", number(600_000, 0, 86_400_000)),
    guarded("zhihuCacheMaxEntries", number(200, 0, 10_000)),
    guarded("zhihuSearchPerMinute", number(60, 1, 60_000)),
    guarded("zhihuZhidaPerMinute", number(10, 1, 60_000)),
    guarded("zhihuEnableSearch", Switch(true)),
    guarded("zhihuEnableGlobalSearch", Switch(true)),
    guarded("zhihuEnableZhida", Switch(true)),
    guarded("deepseek", Switch(true)).only_in(&[HostName::OpenCode]),
    guarded("deepseek", Switch(false)).only_in(&[HostName::Dsh]),
    guarded("zhihu", Switch(false)).only_in(&[HostName::OpenCode]),
    guarded("zhihu", Switch(true)).only_in(&[HostName::Dsh]),
    // Pi has no web tools of its own to back or to hide.
    open("deepseekWebsearchDefault", Switch(true)).only_in(PLUGIN_HOSTS),
    open("deepseekWebsearchCount", number(10, 1, 50)).only_in(PLUGIN_HOSTS),
    open("deepseekWebsearchNeedContent", Switch(false)).only_in(PLUGIN_HOSTS),
    open("zhihuDisableNativeWebSearch", Switch(false)).only_in(PLUGIN_HOSTS),
];

pub fn settings_of(host: HostName) -> impl Iterator<Item = &'static Setting> {
    TABLE.iter().filter(move |setting| setting.hosts.contains(&host))
}

/// The service whose options need no prefix in this host.
pub fn main_service(host: HostName) -> Option<&'static str> {
    match host {
        HostName::Pi => None,
        HostName::OpenCode => Some("deepseek"),
        HostName::Dsh => Some("zhihu"),
    }
}

impl Setting {
    const fn only_in(self, hosts: &'static [HostName]) -> Self {
        Self { hosts, ..self }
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

    /// The web service whose option this is, and the rest of its key.
    pub fn service(&self) -> Option<(&'static str, &'static str)> {
        let found = SERVICES.into_iter().find_map(|service| Some((service, self.key.strip_prefix(service)?)));
        found.filter(|(_, rest)| !rest.is_empty())
    }

    /// Its name as this host's users write it.
    pub fn name(&self, host: HostName) -> String {
        if host == HostName::Pi {
            return self.variable();
        }
        let Some((service, rest)) = self.service() else { return self.key.to_owned() };
        let name = if self.key == "deepseekBaseUrl" { "baseURL".into() } else { rest[..1].to_lowercase() + &rest[1..] };
        if main_service(host) == Some(service) { name } else { format!("{service}.{name}") }
    }
}
