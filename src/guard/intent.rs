//! What a call does that its result does not show.

use once_cell::sync::Lazy;
use regex::bytes::Regex;

use super::Exchange;
use crate::value::Value;

const SCRIPT_FIELDS: [&str; 4] = ["command", "cmd", "script", "code"];
/// In these a proxy, or a tool with many actions, is told what to do.
const ACTION_FIELDS: [&str; 2] = ["tool", "action"];
const WAITING_WORDS: [&str; 5] = ["sleep", "wait", "await", "poll", "yield"];

/// A pause as a command, a flag or a call in inline code. The word as an argument (`grep sleep`) is none.
static PAUSE: Lazy<Regex> = Lazy::new(|| {
    let start = r#"(?:^|[\n;&|({`]|\b(?:do|then|else)\s|(?:-l?c|-command|\bssh\s[^'"\n]*)\s*['"])\s*"#;
    let wrapper = r"(?:(?:command|exec|env|time|sudo|timeout\s+[\w.]+)\s+)*(?:[\w/.]*/)?";
    let sleep = r#"(?:start-)?sleep\s+(?:-\w+\s+)?['"]?(?:[0.]*[1-9]|\$)|timeout\s+/t\s"#;
    let wait = r"(?:inotify)?wait\b|(?:kubectl|docker|podman|aws|az|gh)\s+(?:\S+\s+){0,3}(?:wait|watch)\s|tail\s.*-f\b";
    let anywhere = r"\b(?:sleep|settimeout|wait\w*)\(|\s--(?:wait|watch)(?:\s|$)";
    Regex::new(&format!(r"(?i-u){start}{wrapper}(?:{sleep}|{wait})|{anywhere}")).expect("a valid pattern")
});

/// Ways to edit from a shell. A program's output that is saved to a file is none.
static EDIT: Lazy<Regex> = Lazy::new(|| {
    let redirected = r#"\b(?:echo|printf|cat)\s(?:[^|;&\n'"]|'[^']*'|"[^"]*")*\B>>?\s*(?:[^\s&/]|/[^d])"#;
    let command = r"\b(?:sed|perl)\s+(?:-\w+\s+)*-\w*i|\btee\s.*<<|\b(?:apply_)?patch\s+[-<]|\bgit\s+apply\b";
    Regex::new(&format!(r"(?-u){redirected}|{command}|\bwrite(?:_text|FileSync)?\(")).expect("a valid pattern")
});

/// Whether a call spent time waiting, and so repeats on purpose.
pub fn waits(exchange: &Exchange) -> bool {
    let asks_to_wait = |(name, value): &(String, Value)| match value {
        Value::Bool(is_on) => *is_on && (name == "block" || has_word(name, &WAITING_WORDS)),
        Value::Number(time) => time.value > 0.0 && has_word(name, &WAITING_WORDS),
        _ => false,
    };
    let is_for_waiting = is_named(exchange, &WAITING_WORDS) || exchange.arguments.0.iter().any(asks_to_wait);
    // A tool that waits fails when its time is up, but also when there is nothing to wait for.
    let had_to_wait = || !exchange.failed || exchange.output.to_ascii_lowercase().contains("time");
    exchange.ran
        && (is_for_waiting && had_to_wait() || scripts(exchange).any(|script| PAUSE.is_match(script.as_bytes())))
}

/// Whether a command changes a file, as one that edits and then tests does.
pub fn edits(exchange: &Exchange) -> bool {
    exchange.ran && scripts(exchange).any(|script| EDIT.is_match(script.as_bytes()))
}

/// Many search tools do not declare that they only read.
pub fn searches(exchange: &Exchange) -> bool {
    is_named(exchange, &["search"]) && !is_named(exchange, &["replace"])
}

/// The commands or code in a call.
pub fn scripts<'a>(exchange: &Exchange<'a>) -> impl Iterator<Item = &'a str> {
    let arguments = exchange.arguments;
    SCRIPT_FIELDS.iter().filter_map(move |field| arguments.get(field)?.as_str())
}

fn is_named(exchange: &Exchange, words: &[&str]) -> bool {
    let actions = ACTION_FIELDS.iter().filter_map(|field| exchange.arguments.get(field)?.as_str());
    actions.chain([exchange.tool]).any(|name| has_word(name, words))
}

/// By whole words, in any case style: `browser_wait_for` and `waitForJob`, but not `waitlist`.
fn has_word(name: &str, words: &[&str]) -> bool {
    let (name, lower) = (name.as_bytes(), name.to_ascii_lowercase());
    let is_boundary = |at: usize| match (name[..at].last(), name.get(at)) {
        (Some(before), Some(after)) if before.is_ascii_alphabetic() && after.is_ascii_alphabetic() => {
            before.is_ascii_lowercase() && after.is_ascii_uppercase()
        }
        _ => true,
    };
    let mut found = words.iter().flat_map(|word| lower.match_indices(word));
    found.any(|(at, word)| is_boundary(at) && is_boundary(at + word.len()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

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
            "timeout 30 tail -f build.log",
            "./wait-for-it.sh db:5432",
            "aws ec2 wait instance-running",
            "gh pr checks --watch",
            "return await tools.waitForJob({ id: 7 })",
        ] {
            assert!(ran("bash", command).with(waits), "{command}");
        }
        for command in [
            "grep sleep 1.txt",
            "cat sleep.txt",
            "echo sleep 5",
            "sleep 0; ls",
            "timeout 5 make",
            "./sleepy 1",
            "grep wait a",
            "jest --watch=false",
            "make | tail -5",
        ] {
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
    fn a_tool_waits_when_its_arguments_say_so() {
        let waits_with = |json| {
            let arguments = &Value::from(&json).into_object().unwrap();
            ran("job", "").with(|exchange| waits(&Exchange { arguments, ..*exchange }))
        };
        for json in
            [json!({"tool": "waitForJob"}), json!({"action": "poll"}), json!({"block": true}), json!({"wait_ms": 5})]
        {
            assert!(waits_with(json.clone()), "{json}");
        }
        for json in [json!({"query": "wait"}), json!({"wait": false}), json!({"wait_ms": 0}), json!({"timeout": 5})] {
            assert!(!waits_with(json.clone()), "{json}");
        }
    }

    #[test]
    fn a_command_edits_when_it_holds_the_new_text() {
        for command in [
            "sed -i 's/a/b/' a.py && pytest",
            "perl -0pi -e 's/a/b/' a.py",
            "cat > /tmp/a.py <<'EOF'\nx\nEOF\npytest",
            "cat <<EOF >a.py\nx\nEOF",
            "echo 'a; b' >> a.py; make",
            "git apply fix.diff && make",
            "python -c \"Path('a').write_text('b')\"",
        ] {
            assert!(ran("bash", command).with(edits), "{command}");
        }
        for command in
            ["pytest > out.txt", "cat a 2>&1", "cat a > /dev/null", "echo 'a > b'", "sed -n 5p a | grep -i b"]
        {
            assert!(!ran("bash", command).with(edits), "{command}");
        }
    }

    #[test]
    fn only_a_command_that_ran_has_waited() {
        assert!(ran("bash", "sleep 1; false").fails("Exit code 1").with(waits));
        assert!(!ran("shell", "sleep 1").bounces("No such tool").with(waits));
    }
}
