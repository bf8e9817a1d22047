//! Runs whose replies bring nothing new.

use std::collections::{HashMap, HashSet};
use std::mem;

use super::fingerprint::ClockTimes;
use super::{Action, Effect, Exchange, GuardStep, MadeCall, fingerprint, intent};
use crate::text::is_path_name;

pub const RULE: &str = "repeated-call";
const NOTE_AT_SAME: u32 = 3;
const NOTE_AT_IDLE: u32 = 5;
const FAILURE_LIMIT: u32 = 8;
const LIMIT: u32 = 20;
/// That many rounds of changing a file there and back.
const MOST_REDONE: u32 = 2 * LIMIT;
const NOTE_STARTS: [&str; 2] = ["[Note: this same call", "[Note: your last"];
/// At least this many hashes are remembered, and at most twice as many.
const REMEMBERED: usize = 2048;

#[derive(Debug, Default)]
struct Seen {
    recent: HashSet<u64>,
    older: HashSet<u64>,
}

impl Seen {
    /// Remembers a hash, and says whether it is new.
    fn insert(&mut self, hash: u64) -> bool {
        if self.recent.len() == REMEMBERED {
            self.older = mem::take(&mut self.recent);
        }
        self.recent.insert(hash) && !self.older.contains(&hash)
    }
}

/// Tells a call that changes a file back from one that writes what is there.
#[derive(Debug, Default)]
struct FileChanges {
    /// The last call, by the hash of its path.
    latest: HashMap<u64, u64>,
    /// Changes that had been made before, since the last new one.
    redone: u32,
}

impl FileChanges {
    /// Trying a test with and without a fix is work. Doing so for ever is not.
    fn is_progress(&mut self, exchange: &Exchange, call: u64, is_new_call: bool) -> bool {
        if self.latest.len() == REMEMBERED {
            self.latest.clear();
        }
        let changes_file = self.latest.insert(fingerprint::of(path_in(exchange)), call) != Some(call);
        self.redone = if is_new_call { 0 } else { self.redone + 1 };
        changes_file && self.redone <= MOST_REDONE
    }
}

/// What one reply's calls came to.
#[derive(Debug, Default, Clone, Copy)]
struct Round {
    /// Sums of hashes, since results may come in any order.
    calls: u64,
    exact_results: u64,
    masked_results: u64,
    brought_news: bool,
    any_succeeded: bool,
}

impl Round {
    fn repeats(&self, last: &Self) -> bool {
        self.calls == last.calls
            && (self.exact_results == last.exact_results || self.masked_results == last.masked_results)
    }
}

/// Counts of replies in a row.
#[derive(Debug, Default)]
struct Streak {
    /// Those that brought nothing new.
    idle: u32,
    /// The last of these, in which every call failed.
    failing: u32,
    /// The last of these, which had the calls and results of the reply before.
    repeats: u32,
    is_noted: bool,
}

#[derive(Debug, Default)]
pub struct Progress {
    seen: Seen,
    files: FileChanges,
    round: Option<Round>,
    last: Round,
    streak: Streak,
}

impl Progress {
    /// Judges a reply before its calls run. One without calls is an answer, which no loop may cost the user.
    pub fn reply(&mut self, calls: &[MadeCall]) -> Option<GuardStep> {
        // A host may skip a reply's last calls.
        self.end_round();
        if calls.is_empty() {
            return None;
        }
        let Streak { idle, failing, repeats, .. } = self.streak;
        let (limit, outcome) =
            if self.last.any_succeeded { (LIMIT, "given the same result") } else { (FAILURE_LIMIT, "failed") };
        let hashes = calls.iter().map(|call| fingerprint::of_call(call.tool, call.arguments));
        let times = repeats + 1;
        let reason = if times + 1 >= limit && hashes.fold(0, u64::wrapping_add) == self.last.calls {
            format!("the model kept repeating a tool call that had {outcome} {times} times in a row")
        } else if failing >= FAILURE_LIMIT {
            format!("the model's calls failed in {failing} replies in a row, with no error that was new")
        } else if idle >= LIMIT {
            format!("the model's calls brought nothing new in {idle} replies in a row")
        } else {
            return None;
        };
        self.streak = Streak::default();
        Some(GuardStep::stop(RULE, &reason))
    }

    pub fn result(&mut self, exchange: &Exchange) -> Option<GuardStep> {
        let call = fingerprint::of_call(exchange.tool, exchange.arguments);
        let output = telling_part(exchange);
        let is_new_call = self.seen.insert(call);
        // Another file is another page, even if it reads the same.
        let place = path_in(exchange).filter(|_| exchange.effect == Effect::Reads && !exchange.failed);
        let exact = fingerprint::of((output, exchange.failed, place));
        let is_new_output = self.seen.insert(exact);
        // To a new call that succeeds, timings may be the answer, and clock times tell the pages of a log apart.
        let masked = if !is_new_call || exchange.failed {
            Some(fingerprint::of_masked(output, ClockTimes::Masked))
        } else {
            hides_failure(exchange).then(|| fingerprint::of_masked(output, ClockTimes::Kept))
        };
        let result = masked.map_or(exact, |masked| fingerprint::of((masked, exchange.failed, place)));
        let is_new_result = masked.is_none_or(|_| self.seen.insert(result)) && is_new_output;
        let achieved = !exchange.failed
            && match exchange.effect {
                Effect::Reads => false,
                Effect::ChangesFile => self.files.is_progress(exchange, call, is_new_call),
                Effect::RunsCommand => is_new_call && is_silent(exchange, output.trim()),
                Effect::Other => is_new_call && !intent::searches(exchange),
            };

        let round = self.round.get_or_insert_default();
        round.calls = round.calls.wrapping_add(call);
        round.exact_results = round.exact_results.wrapping_add(exact);
        round.masked_results = round.masked_results.wrapping_add(result);
        round.any_succeeded |= !exchange.failed;
        round.brought_news = round.brought_news
            || is_new_result
            || achieved
            || is_new_call && intent::edits(exchange)
            || intent::waits(exchange);
        if !exchange.is_last {
            return None;
        }
        self.end_round();
        self.note()
    }

    pub fn forget_results(&mut self) {
        self.seen = Seen::default();
    }

    fn end_round(&mut self) {
        let Some(round) = self.round.take() else { return };
        let last = mem::replace(&mut self.last, round);
        let streak = &mut self.streak;
        if round.brought_news {
            *streak = Streak::default();
            return;
        }
        streak.idle += 1;
        streak.failing = if round.any_succeeded { 0 } else { streak.failing + 1 };
        streak.repeats = if round.repeats(&last) { streak.repeats + 1 } else { 0 };
    }

    fn note(&mut self) -> Option<GuardStep> {
        let [same_call, your_last] = NOTE_STARTS;
        let finding = match self.streak {
            Streak { is_noted: true, .. } => return None,
            Streak { repeats, .. } if repeats + 1 >= NOTE_AT_SAME => {
                format!("{same_call} has now had the same result {NOTE_AT_SAME} times in a row")
            }
            Streak { idle: idle @ NOTE_AT_IDLE.., .. } => {
                format!("{your_last} {idle} replies brought nothing new, only results that you already had")
            }
            _ => return None,
        };
        self.streak.is_noted = true;
        let advice = if self.last.any_succeeded {
            "Use the result you have. If you are waiting for a change, sleep in the command that checks."
        } else {
            "Change the call, take another approach, or tell the user what is in the way."
        };
        Some(GuardStep { rule: RULE, action: Action::Note(format!("{finding}. {advice}]")) })
    }
}

impl GuardStep {
    /// Whether it is the note on a call made again and again, which some hosts give by themselves.
    pub fn notes_same_call(&self) -> bool {
        let [same_call, _] = NOTE_STARTS;
        matches!(&self.action, Action::Note(text) if text.starts_with(same_call))
    }
}

fn path_in<'a>(exchange: &Exchange<'a>) -> Option<&'a str> {
    exchange.arguments.0.iter().find(|(name, _)| is_path_name(name))?.1.as_str()
}

/// A failing test that is piped through `tail` exits with 0.
fn hides_failure(exchange: &Exchange) -> bool {
    let says = |word| memchr::memmem::find(exchange.output.as_bytes(), word).is_some();
    exchange.effect == Effect::RunsCommand && [b"fail", b"FAIL", b"Fail"].into_iter().any(|word| says(word))
}

/// A result without a note of ours, which a saved conversation holds, and without the arguments that a host quotes
/// below its reason for not running a call.
fn telling_part<'a>(exchange: &Exchange<'a>) -> &'a str {
    let output = exchange.output;
    if !exchange.ran {
        return output.split("\n\n").next().unwrap_or(output);
    }
    let ending = output.ends_with(".]").then(|| output.rsplit_once("\n\n")).flatten();
    ending.filter(|(_, last)| NOTE_STARTS.iter().any(|start| last.starts_with(start))).map_or(output, |(rest, _)| rest)
}

/// No output, a host's remark in its place, or only the command's own word that it is done.
fn is_silent(exchange: &Exchange, output: &str) -> bool {
    const LONGEST_REMARK: usize = 60;
    let is_printed_by = |script: &str| {
        ["echo", "print", "console.log"]
            .iter()
            .filter_map(|verb| script.split_once(verb))
            .any(|(_, rest)| rest.contains(output))
    };
    output.is_empty()
        || output.len() <= LONGEST_REMARK
            && (output.starts_with('(') && output.ends_with(')') || intent::scripts(exchange).any(is_printed_by))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_is_bounded_and_keeps_what_recurs() {
        let mut seen = Seen::default();
        seen.insert(0);
        for hash in 1..10 * REMEMBERED as u64 {
            assert!(seen.insert(hash) && !seen.insert(0));
        }
        assert!(seen.recent.len() + seen.older.len() <= 2 * REMEMBERED);
    }
}
