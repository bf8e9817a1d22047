//! The guards as the audit and the bindings still call them.

mod announcement;
pub mod loops;
pub mod repetition;
pub mod stalls;
pub mod waiting;

use once_cell::sync::Lazy;
use regex::Regex;
use serde::Serialize;

use crate::markup;

/// How often a dead reply or summary is asked for again.
const RETRIES: u32 = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// Discard the reply and ask again.
    Retried,
    /// Give the model the step's text.
    Nudged,
    /// Give up, and give the user the step's text.
    Stopped,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Step {
    pub kind: Action,
    pub rule: &'static str,
    pub text: String,
}

impl Step {
    fn retry(rule: &'static str) -> Self {
        Self { kind: Action::Retried, rule, text: String::new() }
    }

    fn nudge(rule: &'static str, text: impl Into<String>) -> Self {
        Self { kind: Action::Nudged, rule, text: text.into() }
    }

    /// Pi retries an error whose text sounds transient, so a reason never quotes a name such as `set_timeout`.
    fn stop(rule: &'static str, reason: &str) -> Self {
        let text = format!("pi-deepseek-tools cancelled the run: {reason}. Send a message to carry on.");
        Self { kind: Action::Stopped, rule, text }
    }
}

/// Whether an answer is nothing but residue: stray DSML, the closing tags of a call, or the model's special tokens.
pub(super) fn is_no_answer(answer: &str) -> bool {
    static LEFTOVER: Lazy<Regex> = Lazy::new(|| {
        let closing_tag = "</(?:think|parameter|invoke|function|(?:tool|function)_calls?)>";
        Regex::new(&format!("{closing_tag}|<[｜|][a-z]+(?:▁[a-z]+)+[｜|]>")).expect("a valid pattern")
    });
    markup::is_no_answer(answer)
        || answer.trim_start().starts_with('<') && markup::is_no_answer(&LEFTOVER.replace_all(answer, ""))
}

/// A reply's text without the reasoning that some gateways leave at its start.
pub(super) fn answer_in(text: &str) -> &str {
    let text = text.trim();
    match text.strip_prefix("<think>") {
        Some(reasoning) => reasoning.split_once("</think>").map_or("", |(_, answer)| answer.trim_start()),
        None => text.strip_prefix("</think>").unwrap_or(text),
    }
}
