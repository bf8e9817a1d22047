//! What an audit found: counts, and the names of models, rules and real tools.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::Serialize;

use super::calls::SavedCall;
use crate::activity::{ActivityKind, Record};
use crate::repair::{Rules, Status};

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
    pub runs_saved: u64,
    pub round_trips_saved: u64,
    /// The latest reply that counts as one.
    #[serde(skip)]
    saved_turn: u64,
    pub runs_ended: u64,
    pub replies: u64,
    pub calls: u64,
    pub failed_calls: u64,
    pub would_repair: u64,
    pub would_repair_failed: u64,
    pub would_refuse: u64,
    pub would_ask: u64,
    pub would_hold_back_working: u64,
    pub leaked_markup: u64,
    pub dead_replies: u64,
    pub announced_steps: u64,
    pub stream_errors: u64,
    pub loops: u64,
    pub endless_replies: u64,
    pub dead_summaries: u64,
    pub already_repaired: u64,
    pub already_refused: u64,
    pub already_repaired_by_rule: BTreeMap<String, u64>,
    pub rules: BTreeMap<&'static str, RuleCounts>,
    pub not_judged: NotJudged,
}

#[derive(Debug, Default, Clone, Copy, Serialize)]
pub struct RuleCounts {
    pub repaired: u64,
    pub refused: u64,
    pub asked: u64,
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
    pub(super) fn merge(&mut self, other: Self) {
        self.files += other.files;
        self.unreadable_files += other.unreadable_files;
        self.damaged_lines += other.damaged_lines;
        for (name, model) in other.models {
            self.models.entry(name).or_default().merge(model);
        }
    }

    pub(super) fn model(&mut self, route: &str) -> &mut Model {
        if !self.models.contains_key(route) {
            self.models.insert(route.into(), Model::default());
        }
        self.models.get_mut(route).expect("just inserted")
    }

    /// Counts a failed call that would have worked. The calls of one reply are one round trip.
    pub(super) fn count_saved(&mut self, call: &SavedCall, rules: &Rules) {
        let model = self.model(&call.route);
        model.count_verdict(&Status::Repaired, rules);
        model.would_repair_failed += 1;
        model.round_trips_saved += u64::from(std::mem::replace(&mut model.saved_turn, call.turn) != call.turn);
    }

    pub fn mark_scope(&mut self, covers: impl Fn(&str, &str) -> bool) {
        for (name, model) in &mut self.models {
            model.in_scope = name.split_once('/').is_some_and(|(provider, id)| covers(provider, id));
        }
    }
}

impl Model {
    pub(super) fn count_record(&mut self, record: Record) {
        self.already_refused += u64::from(record.kind == ActivityKind::Refused);
        if record.kind == ActivityKind::Repaired {
            self.already_repaired += 1;
            add_up(&mut self.already_repaired_by_rule, record.rules.into_iter().map(|rule| (rule, 1)));
        }
    }

    pub(super) fn count_verdict(&mut self, status: &Status, rules: &Rules) {
        let counts = match status {
            Status::Repaired => RuleCounts { repaired: 1, ..RuleCounts::default() },
            Status::Refused(_) => RuleCounts { refused: 1, ..RuleCounts::default() },
            Status::Asked(_) => RuleCounts { asked: 1, ..RuleCounts::default() },
            _ => return,
        };
        self.would_repair += counts.repaired;
        self.would_refuse += counts.refused;
        self.would_ask += counts.asked;
        add_up(&mut self.rules, rules.notable().map(|rule| (rule.name, counts)));
    }

    fn merge(&mut self, other: Self) {
        self.runs_saved += other.runs_saved;
        self.round_trips_saved += other.round_trips_saved;
        self.runs_ended += other.runs_ended;
        self.would_ask += other.would_ask;
        self.would_hold_back_working += other.would_hold_back_working;
        self.stream_errors += other.stream_errors;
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
        add_up(&mut self.not_judged.tools_without_schema, other.not_judged.tools_without_schema);
        add_up(&mut self.already_repaired_by_rule, other.already_repaired_by_rule);
        add_up(&mut self.rules, other.rules);
    }
}

impl AddAssign for RuleCounts {
    fn add_assign(&mut self, other: Self) {
        self.repaired += other.repaired;
        self.refused += other.refused;
        self.asked += other.asked;
    }
}

fn add_up<K: Ord, V: AddAssign + Default>(totals: &mut BTreeMap<K, V>, more: impl IntoIterator<Item = (K, V)>) {
    for (key, count) in more {
        *totals.entry(key).or_default() += count;
    }
}
