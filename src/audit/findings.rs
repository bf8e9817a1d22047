//! What an audit found: counts, and the names of models, rules and real tools.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::activity::Kind;

/// Raised when a field of the JSON report changes its meaning or goes.
const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Findings {
    version: u32,
    pub files: u64,
    pub unreadable_files: u64,
    pub damaged_lines: u64,
    /// By `provider/id`.
    pub models: BTreeMap<String, Model>,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Model {
    pub in_scope: bool,
    pub replies: u64,
    pub calls: u64,
    pub failed_calls: u64,
    pub would_repair: u64,
    pub would_repair_failed: u64,
    pub would_refuse: u64,
    pub leaked_markup: u64,
    pub dead_replies: u64,
    pub announced_steps: u64,
    pub loops: u64,
    pub endless_replies: u64,
    pub dead_summaries: u64,
    pub already_repaired: u64,
    pub already_refused: u64,
    pub rules: BTreeMap<&'static str, RuleCounts>,
    pub not_judged: NotJudged,
}

#[derive(Debug, Default, Serialize)]
pub struct RuleCounts {
    pub repaired: u64,
    pub refused: u64,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NotJudged {
    pub calls_without_schema: u64,
    /// Only tools that ran are named, since a model can put anything in a name.
    pub tools_without_schema: BTreeMap<String, u64>,
    pub failed_edits: u64,
}

impl Default for Findings {
    fn default() -> Self {
        Self { version: FORMAT_VERSION, files: 0, unreadable_files: 0, damaged_lines: 0, models: BTreeMap::new() }
    }
}

impl Findings {
    pub(super) fn merge(mut self, other: Self) -> Self {
        self.files += other.files;
        self.unreadable_files += other.unreadable_files;
        self.damaged_lines += other.damaged_lines;
        for (name, model) in other.models {
            self.models.entry(name).or_default().merge(model);
        }
        self
    }

    pub fn mark_scope(&mut self, covers: impl Fn(&str, &str) -> bool) {
        for (name, model) in &mut self.models {
            model.in_scope = name.split_once('/').is_some_and(|(provider, id)| covers(provider, id));
        }
    }
}

impl Model {
    pub(super) fn count_done(&mut self, kind: Kind) {
        self.already_repaired += u64::from(kind == Kind::Repaired);
        self.already_refused += u64::from(kind == Kind::Refused);
    }

    fn merge(&mut self, other: Self) {
        self.replies += other.replies;
        self.calls += other.calls;
        self.failed_calls += other.failed_calls;
        self.would_repair += other.would_repair;
        self.would_repair_failed += other.would_repair_failed;
        self.would_refuse += other.would_refuse;
        self.leaked_markup += other.leaked_markup;
        self.dead_replies += other.dead_replies;
        self.announced_steps += other.announced_steps;
        self.loops += other.loops;
        self.endless_replies += other.endless_replies;
        self.dead_summaries += other.dead_summaries;
        self.already_repaired += other.already_repaired;
        self.already_refused += other.already_refused;
        self.not_judged.calls_without_schema += other.not_judged.calls_without_schema;
        self.not_judged.failed_edits += other.not_judged.failed_edits;
        for (tool, calls) in other.not_judged.tools_without_schema {
            *self.not_judged.tools_without_schema.entry(tool).or_default() += calls;
        }
        for (rule, RuleCounts { repaired, refused }) in other.rules {
            let counts = self.rules.entry(rule).or_default();
            counts.repaired += repaired;
            counts.refused += refused;
        }
    }
}
