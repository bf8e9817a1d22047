use serde_json::json;

use super::*;

const RULES: [&str; 2] = ["leaked-call", "dead-reply"];

impl Settings {
    /// `given` is the options of a plugin entry, or Pi's section, in the user's own configuration.
    pub fn of_user(host: HostName, given: &Value) -> Self {
        layered(host, &[], given, given)
    }
}

fn layered(host: HostName, variables: &[(&str, &str)], merged: &Value, user: &Value) -> Settings {
    let text = |given: &Value| {
        if host == HostName::Pi { json!({"deepseekTools": given}).to_string() } else { given.to_string() }
    };
    let variables =
        variables.iter().map(|(name, value)| (format!("{VARIABLE_PREFIX}{name}"), (*value).into())).collect();
    Settings::resolve(host, &Layers { variables, merged: text(merged), user: text(user) }, &RULES)
}

#[test]
fn the_strongest_layer_that_is_set_wins() {
    let recovery = |variable, merged, user| {
        let settings = layered(HostName::Pi, &[("RECOVERY", variable)], merged, user);
        assert_eq!(settings.notices, [""; 0]);
        (settings.switch("recovery"), settings.source("recovery"))
    };
    let (on, off) = (json!({"recovery": true}), json!({"Recovery": "off"}));
    assert_eq!(recovery(" No ", &on, &on), (false, Source::Variable));
    assert_eq!(recovery(" ", &off, &on), (false, Source::Project));
    assert_eq!(recovery("", &off, &off), (false, Source::User));
    assert_eq!(recovery("", &Value::Null, &Value::Null), (true, Source::Default));
}

#[test]
fn a_variable_is_read_in_any_case_style_or_gets_a_notice() {
    let variables = [("runguard", "0"), ("MODEL", "deepseek"), ("UNSET", " ")];
    let settings = layered(HostName::Pi, &variables, &Value::Null, &Value::Null);
    assert!(!settings.switch("runGuard"));
    assert_eq!(settings.notices, ["PI_DEEPSEEK_TOOLS_MODEL is not a setting."]);
}

#[test]
fn a_bad_value_or_name_gives_one_notice_and_the_default() {
    let pi = layered(HostName::Pi, &[("RECOVERY", "maybe")], &json!({"recovry": 0}), &Value::Null);
    assert!(pi.switch("recovery"));
    assert_eq!(
        pi.notices,
        [
            "deepseekTools.recovry is not a setting.",
            "PI_DEEPSEEK_TOOLS_RECOVERY must be 1/0, true/false, on/off or yes/no. Using the default."
        ]
    );

    let opencode = Settings::of_user(HostName::OpenCode, &json!({"maxRetries": 6, "retries": 1, "zhihu": "perhaps"}));
    assert_eq!(opencode.number("deepseekMaxRetries"), 2);
    assert_eq!(
        opencode.notices,
        [
            "retries is not an option.",
            "zhihu must be true, false or an object of options.",
            "maxRetries must be a whole number from 0 to 5. Using the default."
        ]
    );
}

#[test]
fn what_cannot_name_a_variable_gives_a_notice_and_the_default() {
    let settings =
        Settings::of_user(HostName::Dsh, &json!({"accessSecretRef": "$MINE", "deepseekApiKeyEnv": "sk-wxyz"}));
    assert_eq!(
        ["deepseekApiKeyEnv", "zhihuAccessSecretRef"].map(|key| settings.text(key)),
        ["DEEPSEEK_API_KEY", "ZHIHU_ACCESS_SECRET"]
    );
    assert_eq!(
        settings.notices,
        ["deepseekApiKeyEnv", "accessSecretRef"]
            .map(|name| format!("{name} must be a variable's bare name, not a key. Using the default."))
    );
}

#[test]
fn a_projects_address_is_ignored_in_pi_and_marked_elsewhere() {
    let (project, user) = (json!({"deepseekBaseUrl": "project"}), json!({"deepseekBaseUrl": "user"}));
    let address = |host, merged: &Value, user: &Value| {
        let settings = layered(host, &[], merged, user);
        (settings.text("deepseekBaseUrl").to_owned(), settings.source("deepseekBaseUrl"), settings.notices.len())
    };
    assert_eq!(address(HostName::Pi, &project, &user), ("user".into(), Source::User, 1));
    assert_eq!(address(HostName::OpenCode, &project, &user), ("project".into(), Source::Project, 0));
    assert_eq!(address(HostName::OpenCode, &json!({"baseURL": "user"}), &user), ("user".into(), Source::User, 0));
    assert_eq!(address(HostName::OpenCode, &Value::Null, &user).1, Source::Default);
}

#[test]
fn each_host_writes_its_main_services_options_bare() {
    let settings = Settings::of_user(HostName::OpenCode, &json!({"timeoutMs": 2000, "zhihu": {"timeoutMs": "3000"}}));
    assert_eq!((settings.number("deepseekTimeoutMs"), settings.number("zhihuTimeoutMs")), (2000, 3000));
    assert!(settings.serves("deepseek") && settings.serves("zhihu"));

    let settings = Settings::of_user(HostName::Dsh, &json!({"timeoutMs": 2000, "deepseekTimeoutMs": 4000}));
    assert_eq!((settings.number("deepseekTimeoutMs"), settings.number("zhihuTimeoutMs")), (4000, 2000));
    assert!(!settings.serves("deepseek"));
    assert_eq!(settings.name("deepseekBaseUrl"), "deepseek.baseURL");
}

#[test]
fn guidance_is_on_by_default_in_pi_alone() {
    let guides = |host| Settings::of_user(host, &Value::Null).switch("selectionGuidance");
    assert_eq!([HostName::Pi, HostName::OpenCode, HostName::Dsh].map(guides), [true, false, false]);
}

#[test]
fn services_are_listed_as_typed() {
    let read = |list| {
        let settings = Settings::of_user(HostName::Pi, &json!({"web": list}));
        (settings.services, settings.notices.len())
    };
    assert_eq!(read(" Zhihu， DeepSeek,\r\n"), (vec!["zhihu", "deepseek"], 0));
    assert_eq!(read("Off"), (vec![], 0));
    assert_eq!(read("1"), (vec![], 1));
}

#[test]
fn disabled_rules_are_known_names_in_any_case_style() {
    let settings =
        Settings::of_user(HostName::Dsh, &json!({"disabledRules": ["Dead_Reply; leakedCall", "leak", "sk-12"]}));
    assert_eq!(settings.disabled_rules, ["dead-reply", "leaked-call"]);
    assert_eq!(
        settings.notices,
        ["leak", "a name"]
            .map(|name| format!("disabledRules lists {name}, which is no rule or guard that can be off."))
    );
}

#[test]
fn the_section_is_found_in_any_case_style_or_gets_a_notice() {
    let read = |name: &str| {
        let json = format!("\u{feff}{}", json!({name: {"recovery": false}}));
        let settings =
            Settings::resolve(HostName::Pi, &Layers { merged: json.clone(), user: json, ..Layers::default() }, &[]);
        (settings.source("recovery"), settings.notices.len())
    };
    for name in ["deepseek-tools", "deepSeekTools", "pi-deepseek-tools"] {
        assert_eq!(read(name), (Source::User, 0), "{name}");
    }
    assert_eq!([read("deepseekTool"), read("deepseekTools.models")], [(Source::Default, 1); 2]);
}
