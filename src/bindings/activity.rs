//! Transcript lines, counts and reports. Stored data comes as JSON text, whose reader caps its depth.

use napi::Result;
use napi_derive::napi;

use super::settings::Settings;
use crate::activity::report::Report;
use crate::activity::{Latest, Record, Tally};

/// Something that the extension did.
#[napi(object)]
pub struct Activity {
    #[napi(ts_type = r#""repaired" | "refused" | "asked" | "blocked" | "retried" | "nudged" | "stopped" | "billed""#)]
    pub kind: String,
    pub tool: Option<String>,
    pub rules: Vec<String>,
    pub dialect: Option<String>,
    /// The call as sent, shortened. It is never stored.
    pub sent: Option<String>,
    /// The call as run, shortened. It is never stored.
    pub run: Option<String>,
}

#[napi(object)]
pub struct StatusRow {
    pub label: String,
    pub value: String,
}

#[napi(object)]
pub struct ModelName {
    pub provider: String,
    pub id: String,
}

#[napi(object)]
pub struct PromptTokens {
    pub cached: f64,
    pub uncached: f64,
}

/// What the host knows when a report is asked for.
#[napi(object)]
pub struct Situation {
    pub model: Option<ModelName>,
    pub rows: Vec<StatusRow>,
    pub tokens: PromptTokens,
    /// The columns that text may take, where the host has a screen.
    pub width: Option<u32>,
}

/// What was done in one conversation.
#[napi]
#[derive(Default)]
pub struct ActivityLog {
    tally: Tally,
    latest: Latest,
}

#[napi]
impl ActivityLog {
    #[napi(constructor, catch_unwind)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Counts anew from the entries of the current branch.
    #[napi(catch_unwind)]
    pub fn recount(&mut self, stored: Vec<String>) {
        self.tally = Tally::default();
        for record in stored.iter().filter_map(|json| Record::read(json)) {
            self.tally.add(&record);
        }
    }

    /// Counts something that a feature did, and gives the data to store.
    #[napi(catch_unwind)]
    pub fn record(&mut self, activity: Activity) -> Result<String> {
        let Activity { kind, tool, rules, dialect, sent, run } = activity;
        let record =
            Record::new(serde_json::from_value(kind.into())?, tool.as_deref(), &rules).with_dialect(dialect.as_deref());
        self.tally.add(&record);
        self.latest.add(&record, sent, run);
        Ok(serde_json::to_string(&record)?)
    }

    #[napi(catch_unwind)]
    pub fn footer(&self) -> String {
        self.tally.footer()
    }

    #[napi(catch_unwind)]
    pub fn overview(&self, settings: &Settings, situation: Situation) -> String {
        report(settings, &self.tally, situation).overview()
    }

    #[napi(catch_unwind)]
    pub fn details(&self, settings: &Settings, situation: Situation) -> String {
        report(settings, &self.tally, situation).details()
    }

    #[napi(catch_unwind)]
    pub fn latest(&self) -> String {
        self.latest.report()
    }
}

fn report<'a>(
    settings: &'a Settings,
    tally: &'a Tally,
    Situation { model, rows, tokens, width }: Situation,
) -> Report<'a> {
    Report {
        settings: &settings.0,
        tally,
        model: model.map(|model| (model.provider, model.id)),
        rows: rows.into_iter().map(|row| (row.label, row.value)).collect(),
        width: width.map(|width| width as usize),
        cached_tokens: tokens.cached,
        uncached_tokens: tokens.uncached,
    }
}

/// Empty for an entry that the transcript does not show.
#[napi(catch_unwind)]
pub fn transcript_lines(stored: String, width: u32) -> Vec<String> {
    Record::read(&stored).filter(Record::has_line).map(|record| record.lines(width as usize)).unwrap_or_default()
}
