//! Hashes by which calls and results are known again, so that no text is kept.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use foldhash::quality::FixedState;

use crate::limits::DEEPEST_NESTING;
use crate::value::{Object, Value};

const TIME_UNITS: [&str; 15] = [
    "ns",
    "us",
    "µs",
    "μs",
    "ms",
    "s",
    "sec",
    "secs",
    "second",
    "seconds",
    "millis",
    "milliseconds",
    "min",
    "秒",
    "毫秒",
];
/// What stands shortly before a number that changes by itself and has no unit: `duration_ms: 1.5`, `pid 4121`.
const LABELS: [&str; 8] = ["duration", "time", "elapsed", "took", "real", "sys", "seed", "pid"];
const LABEL_REACH: usize = 16;
/// From this many hex digits on, a word is a random name or a timestamp.
const SHORTEST_ID: usize = 12;
const SHORTEST_ADDRESS: usize = 9;

pub fn of(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// The same in any order of keys.
pub fn of_call(tool: &str, arguments: &Object) -> u64 {
    of((tool, of_object(arguments, 0)))
}

fn of_object(object: &Object, depth: usize) -> u64 {
    object.0.iter().map(|(key, value)| of((key, of_value(value, depth + 1)))).fold(0, u64::wrapping_add)
}

fn of_value(value: &Value, depth: usize) -> u64 {
    match value {
        _ if depth > DEEPEST_NESTING => 0,
        Value::Null => 0,
        Value::Bool(value) => of(value),
        Value::Number(number) => of((number.value.to_bits(), "number")),
        Value::String(text) => of(&**text),
        Value::Array(items) => items.iter().fold(1, |hash, item| of((hash, of_value(item, depth + 1)))),
        Value::Object(object) => of_object(object, depth),
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ClockTimes {
    Masked,
    Kept,
}

/// The same for outputs that differ only in what changes on every run: timings, random ids, and the order
/// of lines, which tests that run side by side print as they end.
pub fn of_masked(output: &str, clock_times: ClockTimes) -> u64 {
    output.lines().map(|line| of_masked_line(line, clock_times)).fold(0, u64::wrapping_add)
}

fn of_masked_line(line: &str, clock_times: ClockTimes) -> u64 {
    let bytes = line.as_bytes();
    let mut hasher = FixedState::default().build_hasher();
    let (mut unread, mut at) = (0, 0);
    while let Some(offset) = bytes[at..].iter().position(u8::is_ascii_digit) {
        let digit = at + offset;
        let start = digit - bytes[at..digit].iter().rev().take_while(|byte| byte.is_ascii_alphabetic()).count();
        at = end_of_word(bytes, digit);
        let is_masked = if is_clock_time(&bytes[start..at]) {
            clock_times == ClockTimes::Masked
        } else {
            changes_by_itself(line, start..at)
        };
        if is_masked {
            bytes[unread..start].hash(&mut hasher);
            unread = at;
        }
    }
    bytes[unread..].hash(&mut hasher);
    hasher.finish()
}

fn is_clock_time(word: &[u8]) -> bool {
    word[0].is_ascii_digit()
        && (matches!(word, [.., b':', _, _, b':', _, _])
            || word.windows(7).any(|part| matches!(part, [b':', _, _, b':', _, _, b'.' | b',' | b'Z'])))
}

/// A word goes on over a point, a comma or a colon before a digit: `0m1.250s`, `12:30:05`.
fn end_of_word(bytes: &[u8], mut at: usize) -> usize {
    loop {
        match bytes[at..] {
            [byte, ..] if byte.is_ascii_alphanumeric() => at += 1,
            [b'.' | b',' | b':', b'0'..=b'9', ..] => at += 2,
            _ => return at,
        }
    }
}

fn changes_by_itself(output: &str, span: Range<usize>) -> bool {
    let word = &output[span.clone()];
    let (hex, shortest) = word.strip_prefix("0x").map_or((word, SHORTEST_ID), |hex| (hex, SHORTEST_ADDRESS));
    if hex.len() >= shortest && hex.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return true;
    }
    if !word.as_bytes()[0].is_ascii_digit() {
        return false;
    }
    let number = word.trim_end_matches(|last: char| last.is_ascii_alphabetic());
    let unit = &output[span.start + number.len()..];
    let unit = unit.strip_prefix(' ').unwrap_or(unit);
    let is_unit = |name: &&str| {
        unit.strip_prefix(name).is_some_and(|rest| !rest.starts_with(|next: char| next.is_ascii_alphanumeric()))
    };
    // As in `81.2 runs/s`.
    let is_rate = unit.trim_start_matches(|next: char| next.is_ascii_alphabetic()).strip_prefix("/s");
    let is_rate = is_rate.is_some_and(|rest| !rest.starts_with(|next: char| next.is_ascii_alphabetic() || next == '/'));
    is_rate || TIME_UNITS.iter().any(is_unit) || follows_label(&output.as_bytes()[..span.start])
}

fn follows_label(before: &[u8]) -> bool {
    let near = &before[before.len().saturating_sub(LABEL_REACH)..];
    // The id in Rust's `thread 'main' (4121) panicked`, and the count of runs in pytest's temporary folder.
    if near.ends_with(b"' (") || near.ends_with(b"/pytest-") {
        return true;
    }
    let gap = near.iter().rev().take_while(|byte| matches!(byte, b' ' | b'\t' | b':' | b'=' | b'"')).count();
    let name = near[..near.len() - gap].rsplit(|byte| !byte.is_ascii_alphabetic() && *byte != b'_').next();
    let mut words = name.unwrap_or_default().split(|&byte| byte == b'_');
    words.any(|word| LABELS.iter().any(|label| word.eq_ignore_ascii_case(label.as_bytes())))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn keys_may_come_in_any_order_but_items_may_not() {
        let call = |json| of_call("edit", &Value::from(&json).into_object().unwrap());
        assert_eq!(call(json!({"a": 1, "b": {"c": 2, "d": 3}})), call(json!({"b": {"d": 3, "c": 2}, "a": 1})));
        assert_ne!(call(json!({"a": [1, 2]})), call(json!({"a": [2, 1]})));
        assert_ne!(call(json!({"a": 1, "b": 2})), call(json!({"a": 2, "b": 1})));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(64))]

        #[test]
        fn timings_are_masked_and_counts_are_not(one in 10..60_u32, step in 1..40_u32, before in "\\PC{0,20}") {
            let same = |line: &str| {
                let [left, right] = [one, one + step].map(|n| format!("{before}\n{}", line.replace('#', &n.to_string())));
                of_masked(&left, ClockTimes::Masked) == of_masked(&right, ClockTimes::Masked)
            };
            for line in [
                "1 failed in 0.#s", "(# ms)", "Time:  1.# s", "duration_ms: #.5", "real\t0m0.0#s", "Start at 12:30:#",
                "2027-01-02T16:30:#.120Z", "at 0x7f3a5c0012#", "/tmp/out-ab12cd34ef56ab#.log", "耗时#毫秒", "took #µs",
                "thread 'main' (41#) panicked", "Randomized with seed #", "#.5 runs/s, 9#.1 assertions/s.",
                "at 0x104f3a1#", "/tmp/pytest-of-me/pytest-#/a0",
            ] {
                prop_assert!(same(line), "{}", line);
            }
            for line in ["#", "# failed in 0.5s", "# skipped", "loss 0.#", "a.js:#:5", "v1.#.0", "#% done", "user #", "v/#/src"] {
                prop_assert!(!same(line), "{}", line);
            }
        }
    }
}
