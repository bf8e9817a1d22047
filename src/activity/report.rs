//! The text of `/deepseek-tools` and `/deepseek-tools settings`.

use std::collections::BTreeMap;

use serde_json::Value;
use url::Url;

use super::layout::{Row, fit, height, section};
use super::{ActivityKind, Counts, Tally};
use crate::settings::{Entry, Settings, Source, ValueType};

/// The overview fits a terminal of 80 by 24, beside Pi's editor and footer.
const MOST_LINES: usize = 18;
const WIDTH: usize = 78;
/// Leaves room for a row's name on the same line.
const VALUE_WIDTH: usize = 60;

const TITLE: &str = concat!("pi-deepseek-tools ", env!("CARGO_PKG_VERSION"));
const FEATURES: [&str; 4] = ["repairEnabled", "recovery", "selectionGuidance", "runGuard"];

#[derive(Debug)]
pub struct Report<'a> {
    pub settings: &'a Settings,
    pub tally: &'a Tally,
    /// The provider and the id.
    pub model: Option<(String, String)>,
    /// What the features say of themselves.
    pub rows: Vec<Row>,
    /// The columns that text may take, where the host has a screen.
    pub width: Option<usize>,
    pub cached_tokens: f64,
    pub uncached_tokens: f64,
}

impl Report<'_> {
    /// The features' rows give way, last first, until the rest fits.
    pub fn overview(&self) -> String {
        let with = |shown: usize, width: usize| {
            let mut rows = self.scope();
            rows.extend_from_slice(&self.rows[..shown]);
            if shown < self.rows.len() {
                rows.push(("…".into(), format!("{} more in /deepseek-tools settings", self.rows.len() - shown)));
            }
            let more = "More: /deepseek-tools settings | last | on | off".into();
            [section(TITLE, &rows, width), section("This conversation", &self.totals(), width), more].join("\n")
        };
        let shown = (1..=self.rows.len()).rfind(|&shown| height(&with(shown, WIDTH), WIDTH) <= MOST_LINES);
        with(shown.unwrap_or(0), self.width.unwrap_or(usize::MAX))
    }

    pub fn details(&self) -> String {
        let rows = |of_web: bool| {
            let entries = self.settings.entries.iter().filter(|entry| entry.setting.service().is_some() == of_web);
            entries.map(|entry| (entry.setting.key.into(), format!("{} ({})", value(entry), source(entry)))).collect()
        };
        // A terminal shows the end, so what matters least comes first.
        let sections: [(&str, Vec<Row>); 5] = [
            ("Web tools", rows(true)),
            ("By tool", breakdown(&self.tally.by_tool)),
            ("By rule", breakdown(&self.tally.by_rule)),
            ("Settings", rows(false)),
            (TITLE, self.rows.clone()),
        ];
        let sections = sections.iter().filter(|(_, rows)| !rows.is_empty());
        sections
            .map(|(title, rows)| section(title, rows, self.width.unwrap_or(usize::MAX)))
            .collect::<Vec<_>>()
            .join("\n\n")
    }

    fn scope(&self) -> Vec<Row> {
        let Settings { scope, disabled_rules, .. } = self.settings;
        let mut rows = Vec::new();
        match &self.model {
            None => rows.push(("Model", "none selected".into())),
            Some((provider, id)) if scope.covers(provider, id) => {
                rows.push(("Model", format!("{provider}/{id} (in scope)")));
            }
            Some((provider, id)) => {
                rows.push(("Model", format!("{provider}/{id} (out of scope)")));
                rows.push(("To include it", self.settings.how_to_include(id)));
            }
        }
        let models = self.settings.entry("models").expect("every host has a scope");
        rows.push(("Scope", format!("{} ({})", fit(scope.to_string(), 2 * VALUE_WIDTH), source(models))));
        let off: Vec<_> =
            FEATURES.iter().filter(|key| !self.settings.switch(key)).chain(disabled_rules).copied().collect();
        if !off.is_empty() {
            rows.push(("Switched off", fit(off.join(", "), VALUE_WIDTH)));
        }
        rows.into_iter().map(|(name, value)| (name.into(), value)).collect()
    }

    fn totals(&self) -> Vec<Row> {
        let list = |kinds: &[ActivityKind]| list(kinds.iter().map(|&kind| (kind, self.tally.of(kind))));
        let cached = self.cached_tokens;
        let cache = match cached + self.uncached_tokens {
            all if all > 0.0 => format!("{:.1}% hit rate ({cached} of {all} prompt tokens)", 100.0 * cached / all),
            _ => "no usage reported yet".into(),
        };
        let mut rows = vec![
            (
                "Calls".into(),
                list(&[ActivityKind::Repaired, ActivityKind::Refused, ActivityKind::Asked, ActivityKind::Blocked]),
            ),
            ("Run guard".into(), list(&[ActivityKind::Retried, ActivityKind::Nudged, ActivityKind::Stopped])),
        ];
        let rules = by_count(&self.tally.by_rule).into_iter().map(|(rule, counts)| format!("{rule} {}", total(counts)));
        let rules: Vec<_> = rules.collect();
        if !rules.is_empty() {
            let first = |count: usize| rules[..count].join(", ") + if count < rules.len() { ", …" } else { "" };
            let fitting = (1..=rules.len()).map(first).take_while(|text| text.len() <= VALUE_WIDTH).last();
            rows.push(("Rules".into(), fitting.unwrap_or_else(|| first(1))));
        }
        rows.push(("Prompt cache".into(), cache));
        if self.tally.of(ActivityKind::Billed) > 0 {
            rows.push(("Paid calls".into(), list(&[ActivityKind::Billed])));
        }
        rows
    }
}

fn value(Entry { setting, value, .. }: &Entry) -> String {
    match value {
        Value::String(text) if text.is_empty() => "not set".into(),
        _ if setting.value_type.is_secret(value) => "set, not shown".into(),
        Value::Bool(on) => if *on { "on" } else { "off" }.into(),
        Value::String(text) if matches!(setting.value_type, ValueType::Address(_)) || text.contains("://") => {
            address(text)
        }
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn source(entry: &Entry) -> String {
    match entry.source {
        Source::Variable => format!("variable {}", entry.setting.variable()),
        Source::Project => "project settings".into(),
        Source::User => "user settings".into(),
        Source::Default => "default".into(),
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

fn list(counts: impl Iterator<Item = (ActivityKind, u64)>) -> String {
    counts.map(|(kind, count)| format!("{count} {}", kind.name())).collect::<Vec<_>>().join(", ")
}

fn total(counts: &Counts) -> u64 {
    counts.values().sum()
}

fn by_count(names: &BTreeMap<String, Counts>) -> Vec<(&String, &Counts)> {
    let mut names: Vec<_> = names.iter().collect();
    names.sort_by_key(|(_, counts)| std::cmp::Reverse(total(counts)));
    names
}

fn breakdown(names: &BTreeMap<String, Counts>) -> Vec<Row> {
    by_count(names).into_iter().map(|(name, counts)| (name.clone(), list(counts.clone().into_iter()))).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::activity::Record;
    use crate::settings::HostName;

    fn texts(rows: Vec<Row>) -> [String; 2] {
        let given = json!({
            "repairEnabled": false,
            "disabledRules": "dead-reply",
            "deepseekApiKey": "hunter2",
            "deepseekApiKeyEnv": "hunter2",
            "deepseekBaseUrl": "https://me:hunter2@gateway.test/hunter2?key=hunter2",
            "zhihuBaseUrl": "me:hunter2@gateway.test",
        });
        let mut tally = Tally::default();
        tally.add(&Record::new(ActivityKind::Repaired, Some("read"), &["one".into(), "two".into()]));
        tally.add(&Record::new(ActivityKind::Refused, Some("write"), &["two".into()]));
        let settings = &Settings::of_user(HostName::Pi, &given);
        let model = Some(("deepseek".into(), "deepseek-flash".into()));
        let report = Report {
            settings,
            tally: &tally,
            model,
            rows,
            width: Some(WIDTH),
            cached_tokens: 900.0,
            uncached_tokens: 100.0,
        };
        [report.overview(), report.details()]
    }

    #[test]
    fn the_reports_of_a_model_out_of_scope() {
        let both = texts(vec![("Serena".into(), "not \u{1b}[2Jfound".into())]).join("\n\n---\n\n");
        assert!(!both.contains("hunter2"));
        insta::assert_snapshot!(both.replace(env!("CARGO_PKG_VERSION"), "VERSION"));
    }

    #[test]
    fn rows_that_do_not_fit_the_overview_are_in_the_details() {
        let [overview, details] = texts((0..12).map(|number| (format!("row{number}"), "word ".repeat(20))).collect());
        assert!(overview.contains("row2") && overview.contains("9 more"), "{overview}");
        assert!(height(&overview, WIDTH) <= MOST_LINES && details.contains("row11"));
    }
}
