//! The text of `/deepseek-tools`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use unicode_width::UnicodeWidthStr;
use url::Url;

use super::{Counts, Kind, Tally};
use crate::text::label;

/// The features that are on by default or opt-in by one switch, each with that switch.
const FEATURES: [(&str, &str); 5] = [
    ("repair", "repairEnabled"),
    ("recovery", "recovery"),
    ("guidance", "selectionGuidance"),
    ("strict Serena", "strictSerena"),
    ("run guard", "runGuard"),
];

#[derive(Debug, Deserialize)]
pub struct Status {
    /// `provider/id`
    model: Option<String>,
    covered: bool,
    settings: Vec<Setting>,
    /// What the features say of themselves.
    rows: Vec<Row>,
    tokens: PromptTokens,
}

#[derive(Debug, Deserialize)]
struct Setting {
    key: String,
    variable: String,
    value: Value,
    source: String,
    secret: bool,
}

#[derive(Debug, Deserialize)]
struct Row {
    label: String,
    value: String,
}

#[derive(Debug, Deserialize)]
struct PromptTokens {
    cached: f64,
    uncached: f64,
}

type Rows = Vec<(String, String)>;

impl Status {
    pub fn report(&self, tally: &Tally) -> String {
        let sections = [
            // The longest section comes first, since a terminal shows the end.
            ("Settings", self.settings.iter().map(|setting| (setting.key.clone(), setting.describe())).collect()),
            (concat!("pi-deepseek-tools ", env!("CARGO_PKG_VERSION")), self.overview()),
            ("Inactive", self.inactive()),
            ("This conversation", self.totals(tally)),
            ("By rule", breakdown(&tally.by_rule)),
            ("By tool", breakdown(&tally.by_tool)),
        ];
        let sections = sections.iter().filter(|(_, rows)| !rows.is_empty());
        sections.map(|(title, rows)| section(title, rows)).collect::<Vec<_>>().join("\n\n")
    }

    fn setting(&self, key: &str) -> Option<&Setting> {
        self.settings.iter().find(|setting| setting.key == key)
    }

    fn overview(&self) -> Rows {
        let scope = if self.covered { "in scope" } else { "out of scope" };
        let model = self.model.as_ref().map_or("none selected".into(), |model| format!("{model} ({scope})"));
        let mut rows = vec![("Model".into(), model)];
        if let (false, Some(model), Some(models)) = (self.covered, &self.model, self.setting("models")) {
            let list = format!("{},{model}", models.value.as_str().unwrap_or_default());
            rows.push(("To include it".into(), format!("{}='{list}'", models.variable)));
            if models.source != "variable" {
                rows.push((String::new(), "or that list as deepseekTools.models in settings.json".into()));
            }
        }
        rows.extend(self.rows.iter().map(|row| (row.label.clone(), row.value.clone())));
        rows
    }

    fn totals(&self, tally: &Tally) -> Rows {
        let list = |kinds: &[Kind]| list(kinds.iter().map(|&kind| (kind, tally.of(kind))));
        let PromptTokens { cached, uncached } = self.tokens;
        let cache = match cached + uncached {
            all if all > 0.0 => format!("{:.1}% hit rate ({cached} of {all} prompt tokens)", 100.0 * cached / all),
            _ => "no usage reported yet".into(),
        };
        let mut rows = vec![
            ("Calls".into(), list(&[Kind::Repaired, Kind::Refused, Kind::Blocked])),
            ("Run guard".into(), list(&[Kind::Retried, Kind::Nudged, Kind::Stopped])),
            ("Prompt cache".into(), cache),
        ];
        if tally.of(Kind::Billed) > 0 {
            rows.push(("Paid calls".into(), list(&[Kind::Billed])));
        }
        rows
    }

    fn inactive(&self) -> Rows {
        let is_off = |key| self.setting(key).is_some_and(|setting| setting.value == false);
        let reason = |key| match key {
            _ if is_off(key) => Some(format!("{key} is off")),
            "recovery" if is_off("repairEnabled") => Some("repairEnabled is off".into()),
            _ => (!self.covered).then(|| "the model is out of scope".into()),
        };
        FEATURES.iter().filter_map(|&(feature, key)| Some((feature.into(), reason(key)?))).collect()
    }
}

impl Setting {
    fn describe(&self) -> String {
        let value = match &self.value {
            Value::String(text) if text.is_empty() => "not set".into(),
            _ if self.secret => "set, not shown".into(),
            Value::Bool(on) => if *on { "on" } else { "off" }.into(),
            Value::String(text) if self.key.ends_with("Url") || text.contains("://") => address(text),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        let source = match self.source.as_str() {
            "project" => "project settings",
            "user" => "user settings",
            "variable" => &format!("variable {}", self.variable),
            other => other,
        };
        format!("{value} ({source})")
    }
}

/// Gateways take keys in every part of a URL but its origin.
fn address(text: &str) -> String {
    match Url::parse(text).map(|url| url.origin()) {
        Ok(origin) if origin.is_tuple() => {
            let origin = origin.ascii_serialization();
            if text.trim_end_matches('/') == origin { origin } else { format!("{origin}/…") }
        }
        _ => "not a URL, not shown".into(),
    }
}

fn list(counts: impl Iterator<Item = (Kind, u64)>) -> String {
    counts.map(|(kind, count)| format!("{count} {}", kind.name())).collect::<Vec<_>>().join(", ")
}

fn breakdown(names: &BTreeMap<String, Counts>) -> Rows {
    let mut names: Vec<_> = names.iter().collect();
    names.sort_by_key(|(_, counts)| std::cmp::Reverse(counts.values().sum::<u64>()));
    names.into_iter().map(|(name, counts)| (name.clone(), list(counts.clone().into_iter()))).collect()
}

fn section(title: &str, rows: &Rows) -> String {
    let names: Vec<_> = rows.iter().map(|(name, _)| label(name)).collect();
    let column = names.iter().map(|name| name.width()).max().unwrap_or(0);
    let lines = names.iter().zip(rows).map(|(name, (_, value))| {
        format!("\n  {name}{}  {}", " ".repeat(column - name.width()), value.replace(char::is_control, "?"))
    });
    std::iter::once(title.to_owned()).chain(lines).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::activity::Record;

    #[test]
    fn the_report_of_a_model_out_of_scope() {
        let setting = |key: &str, value: Value, source: &str| {
            let variable = format!("PI_DEEPSEEK_TOOLS_{}", key.to_uppercase());
            json!({"key": key, "variable": variable, "value": value, "source": source, "secret": key == "key" || key == "apiKeyEnv"})
        };
        let status = json!({
            "model": "deepseek/deepseek-v4-pro",
            "covered": false,
            "settings": [
                setting("models", json!("opencode-go/deepseek-v4*"), "default"),
                setting("repairEnabled", json!(false), "project"),
                setting("key", json!("hunter2"), "variable"),
                setting("apiKeyEnv", json!("sk-hunter2"), "user"),
                setting("baseUrl", json!("https://me:hunter2@gateway.test/hunter2?key=hunter2"), "user"),
                setting("otherUrl", json!("me:hunter2@gateway.test"), "user"),
            ],
            "rows": [{"label": "Serena", "value": "not \u{1b}[2Jfound"}],
            "tokens": {"cached": 900, "uncached": 100},
        });
        let mut tally = Tally::default();
        tally.add(&Record::new(Kind::Repaired, Some("read"), &["one".into(), "two".into()]));
        tally.add(&Record::new(Kind::Refused, Some("write"), &["two".into()]));
        let report = serde_json::from_value::<Status>(status).unwrap().report(&tally);
        assert!(!report.contains("hunter2"));
        insta::assert_snapshot!(report.replace(env!("CARGO_PKG_VERSION"), "VERSION"));
    }
}
