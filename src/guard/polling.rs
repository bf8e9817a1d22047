//! Tells polling, which repeats on purpose, from a loop.

use once_cell::sync::Lazy;
use regex::bytes::Regex;

use super::Exchange;

const SCRIPT_FIELDS: [&str; 4] = ["command", "cmd", "script", "code"];
const WAITING_TOOL_WORDS: [&str; 4] = ["sleep", "wait", "await", "poll"];

/// A pause as a command, or as a call in inline code. The word as an argument (`grep sleep`) is none.
static PAUSE: Lazy<Regex> = Lazy::new(|| {
    let start = r#"(?:^|[\n;&|({`]|\b(?:do|then|else)\s|(?:-l?c|-command|\bssh\s[^'"\n]*)\s*['"])\s*"#;
    let wrapper = r"(?:(?:command|exec|env|time|sudo|timeout\s+[\w.]+)\s+)*(?:[\w/]*/)?";
    let duration = r#"['"]?(?:[0.]*[1-9]|\$)"#;
    let command =
        format!(r"(?:start-)?sleep\s+(?:-\w+\s+)?{duration}|timeout\s+/t\s|kubectl\s+wait\s|gh\s+run\s+watch");
    Regex::new(&format!(r"(?i-u){start}{wrapper}(?:{command})|\b(?:sleep|settimeout)\(")).expect("a valid pattern")
});

/// Whether a call spent time waiting.
pub fn waits(exchange: &Exchange) -> bool {
    // A tool that waits fails when its time is up, but also when there is nothing to wait for.
    let had_to_wait = || !exchange.failed || exchange.output.to_ascii_lowercase().contains("time");
    exchange.ran
        && (is_named_for_waiting(exchange.tool) && had_to_wait()
            || scripts(exchange).any(|script| may_pause(script) && PAUSE.is_match(script.as_bytes())))
}

/// The commands or code in a call.
pub fn scripts<'a>(exchange: &Exchange<'a>) -> impl Iterator<Item = &'a str> {
    let arguments = exchange.arguments;
    SCRIPT_FIELDS.iter().filter_map(move |field| arguments.get(field)?.as_str())
}

/// By whole words, in any case style: `browser_wait_for` and `waitForJob`, but not `waitlist`.
fn is_named_for_waiting(tool: &str) -> bool {
    let (name, lower) = (tool.as_bytes(), tool.to_ascii_lowercase());
    let is_boundary = |at: usize| match (name[..at].last(), name.get(at)) {
        (Some(before), Some(after)) if before.is_ascii_alphabetic() && after.is_ascii_alphabetic() => {
            before.is_ascii_lowercase() && after.is_ascii_uppercase()
        }
        _ => true,
    };
    let mut words = WAITING_TOOL_WORDS.iter().flat_map(|word| lower.match_indices(word));
    words.any(|(at, word)| is_boundary(at) && is_boundary(at + word.len()))
}

/// Spares most repeated commands the compiling of the pattern.
fn may_pause(script: &str) -> bool {
    let script = script.to_ascii_lowercase();
    ["sleep", "timeout", "wait", "watch"].iter().any(|word| script.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::guard::tests::ran;

    #[test]
    fn a_command_waits_when_it_sleeps() {
        for command in [
            "sleep 5",
            "sleep 0.1; test -f done",
            "test -f done || /bin/sleep 2m",
            "until test -f done; do sleep $DELAY; done",
            "cd app &&\n  sleep 30 && tail log",
            "bash -c 'sleep 1; ls'",
            "ssh box \"sleep 1; ls\"",
            "Start-Sleep -Seconds 5",
            "python -c 'import time; time.sleep(3)'",
        ] {
            assert!(ran("bash", command).with(waits), "{command}");
        }
        for command in
            ["grep sleep 1.txt", "cat sleep.txt", "echo sleep 5", "sleep 0; ls", "timeout 5 make", "./sleepy 1"]
        {
            assert!(!ran("bash", command).with(waits), "{command}");
        }
    }

    #[test]
    fn a_tool_waits_when_its_name_says_so() {
        for tool in ["browser_wait_for", "waitForJob", "jobs.Poll", "AwaitTask", "SLEEP"] {
            assert!(ran(tool, "").with(waits), "{tool}");
        }
        for tool in ["waitlist", "pollen_count", "kuwait"] {
            assert!(!ran(tool, "").with(waits), "{tool}");
        }
        assert!(ran("waitForJob", "").fails("Timed out after 30 s").with(waits));
        assert!(!ran("waitForJob", "").fails("No such job").with(waits));
    }

    #[test]
    fn only_a_command_that_ran_has_waited() {
        assert!(ran("bash", "sleep 1; false").fails("Exit code 1").with(waits));
        assert!(!ran("shell", "sleep 1").bounces("No such tool").with(waits));
    }
}
