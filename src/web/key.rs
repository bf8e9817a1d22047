//! Which key a call may use, and keeping it out of everything else.

use std::collections::HashMap;

use serde::Deserialize;
use url::Url;

use super::failure::{FailureKind, ServiceFailure};
use super::{HostName, Provenance, Service, ServiceOptions};
use crate::settings::{DEEPSEEK_VARIABLE, is_plainly_a_variable, is_variable_name};

/// What the host knows of keys at the moment of a call.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Keys {
    /// The values of the names that `variables` lists.
    pub variables: HashMap<String, Option<String>>,
    /// The key that the host's `deepseek` provider uses.
    pub provider_key: Option<String>,
    /// Where the host sends that key.
    pub provider_urls: Vec<String>,
    pub opencode_go_key: Option<String>,
    /// From a host that lets a project set a service's address.
    pub provenance: Option<Provenance>,
}

pub struct Key {
    pub value: String,
    pub source: String,
}

enum Place<'a> {
    Literal(&'a str),
    /// A variable that the given option names.
    Named(&'a str, &'static str),
    DefaultVariable,
    Provider,
}

fn places(service: Service, options: &ServiceOptions) -> Vec<Place<'_>> {
    if service == Service::Zhihu {
        return vec![Place::Named(options.text("zhihuAccessSecretRef"), "zhihuAccessSecretRef")];
    }
    let chosen = Some(options.text("deepseekApiKeyEnv")).filter(|name| *name != DEEPSEEK_VARIABLE);
    let chosen = chosen.map(|name| Place::Named(name, "deepseekApiKeyEnv"));
    api_key_option(options).into_iter().chain(chosen).chain([Place::DefaultVariable, Place::Provider]).collect()
}

/// `None` for a malformed reference, which must not be sent as if it were a key.
fn api_key_option(options: &ServiceOptions) -> Option<Place<'_>> {
    let text = options.text("deepseekApiKey");
    let reference = text.strip_prefix("{env:").and_then(|rest| rest.strip_suffix('}')).map(str::trim);
    match reference {
        Some(name) => is_variable_name(name).then_some(Place::Named(name, "deepseekApiKey")),
        None if text.contains(['{', '}', '$']) || text.to_ascii_lowercase().starts_with("env:") => None,
        None => Some(Place::Literal(text)),
    }
}

pub fn notice(options: &ServiceOptions) -> Option<String> {
    let name = options.name("deepseekApiKey");
    api_key_option(options).is_none().then(|| format!("{name} is ignored: it must be a key or {{env:NAME}}."))
}

/// The variables that the host should read for a call.
pub fn variables(service: Service, options: &ServiceOptions) -> Vec<&str> {
    let name = |place| match place {
        Place::Named(name, _) => Some(name),
        Place::DefaultVariable => Some(DEEPSEEK_VARIABLE),
        Place::Literal(_) | Place::Provider => None,
    };
    places(service, options).into_iter().filter_map(name).collect()
}

/// A variable's name, unless it may be a key that was pasted in the name's place.
fn shown(name: &str, option: &str, options: &ServiceOptions) -> String {
    if is_plainly_a_variable(name) {
        name.to_owned()
    } else {
        format!("the variable that {} names", options.name(option))
    }
}

/// The key of the host's `deepseek` provider, if that provider is redirected away from where this call would go.
fn gateway_key<'a>(options: &ServiceOptions, keys: &'a Keys) -> Option<&'a str> {
    let host_of = |url: &str| Some(Url::parse(url).ok()?.host_str()?.to_owned());
    // DSH has one credential for chat and search, so there a gateway that also serves the web tools gets its own key.
    let served = host_of(options.text("deepseekBaseUrl")).filter(|_| options.host == HostName::Dsh);
    let is_trusted = |url: &String| host_of(url).is_some_and(|host| host == "api.deepseek.com" || Some(host) == served);
    keys.provider_key.as_deref().filter(|_| !keys.provider_urls.iter().all(is_trusted))
}

pub fn choose(service: Service, options: &ServiceOptions, keys: &Keys) -> Result<Key, ServiceFailure> {
    let gateway_key = gateway_key(options, keys);
    let variable = |name: &str| keys.variables.get(name).and_then(Option::as_deref);
    let mut withheld = String::new();
    for place in places(service, options) {
        // A proxy can pass a real DeepSeek key on. Naming that key in an option is how the user says so.
        let vouched_for = service == Service::DeepSeek && matches!(place, Place::Literal(_) | Place::Named(..));
        let (value, source) = match place {
            Place::Literal(key) => (Some(key), options.name("deepseekApiKey")),
            Place::Named(name, option) => (variable(name), shown(name, option, options)),
            Place::DefaultVariable => (variable(DEEPSEEK_VARIABLE), DEEPSEEK_VARIABLE.into()),
            Place::Provider => (keys.provider_key.as_deref(), "the stored deepseek credential".into()),
        };
        let Some(value) = value.map(str::trim).filter(|value| !value.is_empty()) else { continue };
        let is = |other: Option<&str>| other.map(str::trim) == Some(value);
        let is_misplaced = |provenance: &Provenance| {
            provenance.is_of_another(service, value) || service == Service::Zhihu && is(keys.provider_key.as_deref())
        };
        if is(keys.opencode_go_key.as_deref()) {
            withheld = format!(" The value of {source} belongs to opencode-go, so it was not sent.");
        } else if options.has_own_address(service) && keys.provenance.as_ref().is_some_and(is_misplaced) {
            withheld = format!(" The value of {source} belongs to another service, so it was not sent.");
        } else if is(gateway_key) && !vouched_for {
            withheld = " The deepseek provider is redirected to a gateway, so its key was not sent.".into();
        } else if keys.provenance.as_ref().is_some_and(|provenance| !provenance.allows(service, options, value)) {
            let name = options.name(&service.option("BaseUrl"));
            let message =
                format!("{name} comes from this project's configuration, so the user's key was not sent to it.");
            let variable = format!("{}_BASE_URL", service.id().to_ascii_uppercase());
            let hint =
                format!("If the user trusts that address, they must name it in their own options or {variable}.");
            return Err(ServiceFailure::new(FailureKind::Auth, message, hint));
        } else if value.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Ok(Key { value: value.into(), source });
        } else {
            let message = format!("The value of {source} holds a space or a character that no key has.");
            return Err(ServiceFailure::new(FailureKind::Auth, message, "The user must set it again."));
        }
    }
    let what = if service == Service::DeepSeek { "DeepSeek API key" } else { "Zhihu Access Secret" };
    Err(ServiceFailure::new(FailureKind::Auth, format!("No {what} is set.{withheld}"), how_to_set(service, options)))
}

fn how_to_set(service: Service, options: &ServiceOptions) -> String {
    let in_dsh = ", in the environment or in DSH's credential store ($DSH_HOME/.credentials.yaml)";
    if service == Service::Zhihu {
        let name = shown(options.text("zhihuAccessSecretRef"), "zhihuAccessSecretRef", options);
        let store =
            if options.host == HostName::Dsh { format!("{in_dsh}, or under Settings, Plugins") } else { String::new() };
        return format!("The user must get one at https://developer.zhihu.com/profile and set {name}{store}.");
    }
    let store = match options.host {
        HostName::Pi => ", or store a deepseek key with /login",
        HostName::OpenCode => ", or store a deepseek key with `opencode auth login`",
        HostName::Dsh => in_dsh,
    };
    format!("The user must set {} or {DEEPSEEK_VARIABLE}{store}.", options.name("deepseekApiKey"))
}

impl Key {
    /// Blanks each word that shares `run` characters in a row with the key.
    pub fn redact(&self, text: &str, run: usize) -> String {
        let run = run.min(self.value.len());
        let leaks = |word: &str| (0..=self.value.len() - run).any(|at| word.contains(&self.value[at..at + run]));
        let pieces = text.split_inclusive(|c: char| !c.is_ascii_graphic()).flat_map(|piece| {
            let (word, rest) = piece.split_at(piece.trim_end_matches(|c: char| !c.is_ascii_graphic()).len());
            [if leaks(word) { "[redacted]" } else { word }, rest]
        });
        pieces.collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;

    fn chosen(options: &Value, keys: &Value) -> Result<String, String> {
        let keys = Keys::deserialize(keys).unwrap();
        let key = choose(Service::DeepSeek, &ServiceOptions::read(HostName::OpenCode, options), &keys);
        key.map(|key| key.value).map_err(|failure| failure.text())
    }

    #[test]
    fn the_first_place_with_a_key_wins() {
        let keys =
            json!({"variables": {"A": "a", "B": " b\r\n", "C": "", "DEEPSEEK_API_KEY": "d"}, "providerKey": "p"});
        let key = |options| chosen(&options, &keys).unwrap();
        assert_eq!(key(json!({"apiKey": "sk-1", "apiKeyEnv": "B"})), "sk-1");
        assert_eq!(key(json!({"apiKey": "{env:A}", "apiKeyEnv": "B"})), "a");
        for malformed in ["{env:A", "{env:}", "{ENV:A}", "env:A", "${A}", "x{env:A}", "{env:C}"] {
            assert_eq!(key(json!({"apiKey": malformed, "apiKeyEnv": "B"})), "b", "{malformed}");
        }
        assert_eq!(key(json!({"apiKeyEnv": "C"})), "d");
        assert_eq!(chosen(&Value::Null, &json!({"providerKey": "p"})).unwrap(), "p");
    }

    #[test]
    fn another_services_key_is_withheld() {
        let variables = json!({"DEEPSEEK_API_KEY": "g"});
        let gateway = json!({"variables": variables, "providerKey": "g", "providerUrls": ["https://gateway.example"]});
        assert_eq!(chosen(&json!({"apiKey": "{env:DEEPSEEK_API_KEY}"}), &gateway).unwrap(), "g");
        let refusals = [
            chosen(&Value::Null, &gateway),
            chosen(&json!({"apiKey": "g"}), &json!({"opencodeGoKey": "g"})),
            chosen(&json!({"apiKey": "sk\n1"}), &json!({})),
            chosen(&json!({"baseURL": "https://a.example"}), &json!({"variables": variables, "provenance": {}})),
        ];
        insta::assert_snapshot!(refusals.map(Result::unwrap_err).join("\n\n"));
    }

    #[test]
    fn a_project_cannot_send_one_services_key_to_the_other() {
        let environment = json!({"DEEPSEEK_API_KEY": "d", "ZHIHU_ACCESS_SECRET": "z", "MINE": "m", "STORED": "p"});
        let keys = json!({"variables": environment, "providerKey": "p", "provenance": {"environment": environment}});
        let sent = |name: &str| {
            let options = json!({"apiKeyEnv": name, "zhihu": {"accessSecretRef": name}});
            let (options, keys) =
                (ServiceOptions::read(HostName::OpenCode, &options), Keys::deserialize(&keys).unwrap());
            Service::ALL.map(|service| choose(service, &options, &keys).map(|key| key.value).unwrap_or_default())
        };
        assert_eq!(sent("DEEPSEEK_API_KEY"), ["d", ""]);
        assert_eq!(sent("STORED"), ["p", ""]);
        assert_eq!(sent("ZHIHU_ACCESS_SECRET"), ["d", "z"]);
        assert_eq!(sent("MINE"), ["m", "m"]);
    }

    #[test]
    fn in_dsh_a_gateways_key_goes_to_that_gateway_alone() {
        let keys = json!({"providerKey": "g", "providerUrls": ["https://gateway.example/v1"]});
        let is_sent = |deepseek: Value| {
            let options = ServiceOptions::read(HostName::Dsh, &json!({"deepseek": deepseek}));
            choose(Service::DeepSeek, &options, &Keys::deserialize(&keys).unwrap()).is_ok()
        };
        assert!(is_sent(json!({"baseURL": "https://gateway.example:8443"})));
        assert!(!is_sent(json!({"baseURL": "https://other.example"})));
        assert!(!is_sent(json!({})));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(128))]

        #[test]
        fn no_part_of_a_key_survives(value in "sk-[0-9a-f]{32}", start in 0_usize..31, before in "[ *:密]{0,3}") {
            let part = value[start..start + 4].to_owned();
            let text = Key { value, source: String::new() }.redact(&format!("your key{before}{part}。"), 4);
            prop_assert!(text.starts_with("your ") && !text.replace("[redacted]", "").contains(&part), "{text}");
        }
    }
}
