//! Where to look, for an `oldText` that is not in the file or is there several times.

use std::collections::HashSet;
use std::fmt::Write;

use crate::edit::matching::{content, fuzzy, occurrences, to_lf};
use crate::history::History;

const MOST_LINES: usize = 12;
const LONGEST_LINE: usize = 200;
const MOST_PLACES: usize = 8;

/// `is_repeated`: the host found `old` several times, rather than never.
pub fn hint(is_repeated: bool, old: &str, new: &str, file: &str, history: &History) -> Option<String> {
    let (file, old) = (content(file), to_lf(old));
    let comparable = fuzzy(&file);
    let lines_of = |text: &str| -> Vec<String> {
        let line_at = |start| memchr::memchr_iter(b'\n', &comparable.as_bytes()[..start]).count() + 1;
        let mut lines: Vec<_> = occurrences(&comparable, &fuzzy(text)).take(MOST_PLACES).map(line_at).collect();
        lines.dedup();
        lines.iter().map(usize::to_string).collect()
    };
    if is_repeated {
        let lines = lines_of(&old);
        let lines = (lines.len() > 1).then(|| lines.join(", "))?;
        return Some(format!("Hint: it starts at lines {lines}. Add a neighbouring line to the one you mean."));
    }
    let region = closest_region(&file, &old, history)?;
    Some(match &lines_of(&to_lf(new))[..] {
        [line] if !new.trim().is_empty() => {
            format!(
                "Hint: newText is already at line {line}, so the edit may have been made. The closest text is:{region}"
            )
        }
        _ => format!("Hint: copy oldText from the file, without line numbers. The closest text is:{region}"),
    })
}

/// The lines that are most like `old`, each on a line of its own after its number. `None` if none is much like it.
fn closest_region(file: &str, old: &str, history: &History) -> Option<String> {
    let sent: Vec<_> = old.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let lines: Vec<(usize, _)> = (1..).zip(file.split('\n')).collect();
    let filled: Vec<_> =
        lines.iter().map(|&(number, line)| (number, line.trim())).filter(|line| !line.1.is_empty()).collect();
    let size = sent.len().min(filled.len());

    let sent_lines: HashSet<_> = sent.iter().copied().collect();
    let sent_triples: HashSet<_> = sent.iter().flat_map(|line| line.as_bytes().windows(3)).collect();
    let score = |line: &str| {
        if sent_lines.contains(line) {
            return 4 * line.len().cast_signed();
        }
        line.as_bytes().windows(3).map(|triple| if sent_triples.contains(triple) { 2 } else { -1 }).sum()
    };
    let mut totals = vec![0];
    for (_, line) in &filled {
        // One long line that is unlike the rest must not hide the lines around it.
        totals.push(totals[totals.len() - 1] + score(line).max(-20));
    }
    let total_from = |start: usize| totals[start + size] - totals[start];
    let start = (0..=filled.len() - size).rev().max_by_key(|&start| total_from(start))?;
    let sent_length: usize = sent.iter().map(|line| line.len()).sum();
    if total_from(start) <= (sent_length / 4).cast_signed() {
        return None;
    }

    let region = &filled[start..start + size];
    let (first, last) = (region.first()?.0, region.last()?.0);
    let differing = region.iter().zip(&sent).find(|(real, sent)| real.1 != **sent).map_or(first, |(real, _)| real.0);
    let first = differing.saturating_sub(2).min((last + 1).saturating_sub(MOST_LINES)).max(first);
    let mut shown = String::new();
    for (number, line) in lines[first - 1..last].iter().take(MOST_LINES) {
        if !history.texts().any(|shown| shown.text.contains(line.trim())) {
            continue;
        }
        let visible = line.chars().take(LONGEST_LINE).map(|c| if c.is_control() && c != '\t' { '\u{fffd}' } else { c });
        let cut = if line.chars().nth(LONGEST_LINE).is_some() { "…" } else { "" };
        _ = write!(shown, "\n{number}: {}{cut}", visible.collect::<String>());
    }
    Some(shown)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    const FILE: &str = "def tare():\r\n    return 0\r\n\r\ndef weigh(kg):\r\n    if kg < 0:\r\n        return 0\r\n";

    fn hint_for(is_repeated: bool, file: &str, old: &str, new: &str) -> Option<String> {
        let mut history = History::default();
        history.add(crate::history::Origin::Result, file);
        hint(is_repeated, old, new, file, &history)
    }

    #[test]
    fn shows_the_closest_lines() {
        insta::assert_snapshot!(hint_for(false, FILE, "def weigh(kg):\n    if kg <= 0:", "").unwrap(), @"
        Hint: copy oldText from the file, without line numbers. The closest text is:
        4: def weigh(kg):
        5:     if kg < 0:
        ");
        insta::assert_snapshot!(hint_for(false, FILE, "def tear():", "def tare():").unwrap(), @"
        Hint: newText is already at line 1, so the edit may have been made. The closest text is:
        1: def tare():
        ");
        assert_eq!(hint_for(false, FILE, "class Orchard:", ""), None);
    }

    #[test]
    fn lists_the_lines_of_a_repeated_text() {
        insta::assert_snapshot!(hint_for(true, FILE, "return 0", "").unwrap(), @"Hint: it starts at lines 2, 6. Add a neighbouring line to the one you mean.");
    }

    #[test]
    fn a_long_region_is_cut_around_its_first_difference() {
        let file = (1..=100_000).map(|number| format!("value = {number}")).collect::<Vec<_>>().join("\n");
        let old = file.lines().skip(500).take(200).collect::<Vec<_>>().join("\n").replace("= 600", "= 6000000");
        let hint = hint_for(false, &file, &old, "").unwrap();
        assert!(hint.contains("\n600: value = 600\n") && hint.lines().count() == MOST_LINES + 1, "{hint}");
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn shows_only_true_lines_under_their_numbers(file in "[abé \n]{0,60}", old in "[abé \n]{1,12}") {
            for line in hint_for(false, &file, &old, "").iter().flat_map(|hint| hint.lines().skip(1)) {
                let (number, text) = line.split_once(": ").unwrap();
                prop_assert_eq!(file.split('\n').nth(number.parse::<usize>().unwrap() - 1), Some(text));
            }
        }
    }
}
