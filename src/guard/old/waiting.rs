//! Tells polling, which repeats on purpose, from a loop.

use once_cell::sync::Lazy;
use regex::bytes::Regex;
use serde_json::Value;

const SCRIPT_FIELDS: [&str; 4] = ["command", "cmd", "script", "code"];
const WAITING_TOOL_WORDS: [&str; 3] = ["sleep", "wait", "poll"];

/// How Pi's shell tools end the result of a command that ran and failed.
const RAN_AND_FAILED: [&str; 2] = ["Command exited with code", "Command timed out"];

/// A pause as a command, or as a call in inline code. The word as an argument (`grep sleep`) is none.
static PAUSE: Lazy<Regex> = Lazy::new(|| {
    let start = r#"(?:^|[\n;&|({`]|\b(?:do|then|else)\s|(?:-l?c|-command|\bssh\s[^'"\n]*)\s*['"])\s*"#;
    let wrapper = r"(?:(?:command|exec|env|time|sudo|timeout\s+[\w.]+)\s+)*(?:[\w/]*/)?";
    let duration = r#"['"]?(?:[0.]*[1-9]|\$)"#;
    let command =
        format!(r"(?:start-)?sleep\s+(?:-\w+\s+)?{duration}|timeout\s+/t\s|kubectl\s+wait\s|gh\s+run\s+watch");
    Regex::new(&format!(r"(?i-u){start}{wrapper}(?:{command})|\b(?:sleep|settimeout)\(")).expect("a valid pattern")
});

/// Whether a call spent time waiting. `error` is its result if it failed: a call that never ran did not wait.
pub fn waits(tool: &str, arguments: &Value, error: Option<&str>) -> bool {
    if error.is_some_and(|error| !RAN_AND_FAILED.iter().any(|ending| error.contains(ending))) {
        return false;
    }
    let mut scripts = SCRIPT_FIELDS.iter().filter_map(|field| arguments.get(field)?.as_str());
    tool.split(['_', '-']).any(|word| WAITING_TOOL_WORDS.contains(&word))
        || scripts.any(|script| may_pause(script) && PAUSE.is_match(script.as_bytes()))
}

/// Spares most repeated commands the compiling of the pattern.
fn may_pause(script: &str) -> bool {
    let script = script.to_ascii_lowercase();
    ["sleep", "timeout", "wait", "watch"].iter().any(|word| script.contains(word))
}
