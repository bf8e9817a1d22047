//! Where to look, for an `oldText` that is not in the file or is there several times.

use std::collections::HashSet;
use std::fmt::Write;
use std::ops::Range;

use crate::edit::closest::closest_lines;
use crate::edit::letters::{Letters, letters};
use crate::edit::matching::{content, fuzzy, to_lf};
use crate::edit::search::occurrences;
use crate::edit::seen::are_seen;
use crate::edit::stale::{Found, are_stale};
use crate::history::History;

/// Of a longer span, only the lines that differ are shown.
const LONGEST_WHOLE_SPAN: usize = 40;
/// Lines past this are only named.
const MOST_BYTES: usize = 16 << 10;
const MOST_PLACES: usize = 8;

/// `is_repeated`: the host found `old` several times, rather than never.
pub fn hint(is_repeated: bool, old: &str, new: &str, file: &str, history: &History) -> Option<String> {
    let (file, old, new) = (content(file), to_lf(old), to_lf(new));
    let comparable = fuzzy(&file);
    let lines_of = |text: &str| {
        let line_at = |start| memchr::memchr_iter(b'\n', &comparable.as_bytes()[..start]).count() + 1;
        let mut lines: Vec<_> = occurrences(&comparable, &fuzzy(text)).take(MOST_PLACES).map(line_at).collect();
        lines.dedup();
        lines.iter().map(usize::to_string).collect::<Vec<_>>()
    };
    if is_repeated {
        let lines = Some(lines_of(&old)).filter(|lines| lines.len() > 1)?.join(", ");
        return Some(format!("Hint: it starts at lines {lines}. Add a neighbouring line to the one you mean."));
    }
    let advice = match &lines_of(&new)[..] {
        [line] if !new.trim().is_empty() => {
            format!("the new text is already at line {line}, so the edit may have been made.")
        }
        _ => "copy the old text from the file, without line numbers.".into(),
    };
    let (all, needle) = (Letters::new(&file), letters(&old));
    let starts: Vec<_> = occurrences(&all.text, &needle).take(2).collect();
    let same_letters = starts.first().and_then(|&at| all.source_of(at..at + needle.len()));
    // To show the twin of a place would invite the edit of it.
    let only = same_letters.clone().filter(|_| starts.len() == 1).map(|core| Found { old: &old, core, candidates: 1 });
    if are_stale(&file, None, only.as_slice(), history) == [true] {
        return Some(
            "Hint: the file has changed since the old text was shown. Read it again: the edit may have been made."
                .into(),
        );
    }
    let line_at = |offset| memchr::memchr_iter(b'\n', &file.as_bytes()[..offset]).count();
    let lines: Vec<_> = file.split('\n').collect();
    // The text itself shows these lines, however it breaks them.
    let sent = [&*old, &new, same_letters.clone().map_or("", |core| &file[core])];
    let span =
        same_letters.map(|core| line_at(core.start)..line_at(core.end) + 1).or_else(|| closest_lines(&lines, &old))?;
    Some(format!("Hint: {advice} {}", describe(&lines, span, sent, history)))
}

/// The lines under their numbers. For one that the conversation has not shown, only its number.
fn describe(lines: &[&str], span: Range<usize>, call: [&str; 3], history: &History) -> String {
    let is_whole = span.len() <= LONGEST_WHOLE_SPAN;
    let wanted = if is_whole { span.clone().collect() } else { differing(lines, span.clone(), call[0]) };
    let texts: Vec<_> = wanted.iter().map(|&index| lines[index]).collect();
    let (mut quoted, mut left_out, mut has_text) = (String::new(), Vec::new(), false);
    for ((index, line), is_seen) in wanted.into_iter().zip(&texts).zip(are_seen(&texts, &call, history)) {
        if is_seen && quoted.len() + line.len() <= MOST_BYTES {
            let visible = line.chars().map(|c| if c.is_control() && c != '\t' { '\u{fffd}' } else { c });
            _ = write!(quoted, "\n{}: {}", index + 1, visible.collect::<String>());
            has_text |= !line.trim().is_empty();
        } else {
            left_out.push(index);
        }
    }
    let place = name_lines(span);
    if !has_text {
        return format!("The closest text is at {place}. Read it first.");
    }
    let heading =
        if is_whole { "The closest text is:".into() } else { format!("The closest text is at {place}. These differ:") };
    let rest = left_out.first().zip(left_out.last()).map(|(&first, &last)| name_lines(first..last + 1));
    heading + &quoted + &rest.map_or(String::new(), |rest| format!("\nRead {rest} for what is left out here."))
}

fn name_lines(lines: Range<usize>) -> String {
    if lines.len() == 1 { format!("line {}", lines.end) } else { format!("lines {}-{}", lines.start + 1, lines.end) }
}

/// The lines that `old` lacks, and those that it has apart though they are neighbours.
fn differing(lines: &[&str], span: Range<usize>, old: &str) -> Vec<usize> {
    let sent: Vec<_> = old.split('\n').collect();
    let (known, pairs): (HashSet<_>, HashSet<_>) = (sent.iter().collect(), sent.windows(2).collect());
    let parts_at = |index: usize| {
        let pair = lines[..span.end].get(index..index + 2).filter(|_| index >= span.start);
        pair.is_some_and(|pair| pair.iter().all(|line| known.contains(line)) && !pairs.contains(pair))
    };
    span.clone()
        .filter(|&it| !known.contains(&lines[it]) || parts_at(it) || it.checked_sub(1).is_some_and(parts_at))
        .collect()
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;
    use proptest::prelude::*;

    use super::*;
    use crate::history::Origin;
    use crate::testing::seeded;

    const FILE: &str = "def tare():\r\n    return 0\r\n\r\ndef weigh(kg):\r\n    if kg < 0:\r\n        return 0\r\n";

    fn after_reading(shown: &str, file: &str, old: &str, new: &str) -> Option<String> {
        let mut history = History::default();
        history.add(Origin::Read("/a".into()), shown);
        hint(false, old, new, file, &history)
    }

    #[test]
    fn shows_the_closest_lines() {
        assert_snapshot!(after_reading(FILE, FILE, "def weigh(kg):\n    if kg <= 0:", "").unwrap(), @"
        Hint: copy the old text from the file, without line numbers. The closest text is:
        4: def weigh(kg):
        5:     if kg < 0:
        ");
        assert_snapshot!(after_reading(FILE, FILE, "def tear():", "def tare():").unwrap(), @"
        Hint: the new text is already at line 1, so the edit may have been made. The closest text is:
        1: def tare():
        ");
        assert_eq!(after_reading(FILE, FILE, "class Orchard:", ""), None);
    }

    #[test]
    fn the_span_has_the_lines_that_the_edit_left_out() {
        let file = "open(gate)\nfeed(hens)\nwater(pears)\nprune(figs)\nclose(gate)\nrest()\n";
        let hint = after_reading(file, file, "open(gate)\nclose(gate)", "").unwrap();
        assert!(
            hint.ends_with("is:\n1: open(gate)\n2: feed(hens)\n3: water(pears)\n4: prune(figs)\n5: close(gate)"),
            "{hint}"
        );
    }

    #[test]
    fn the_span_has_both_ends_of_wrapped_text() {
        let file = "Nothing else in this long line matters, but pick\nthe pears when they come away easily\nand keep \
                    quite another thought for this line.\nRest.\n";
        let hint = after_reading(file, file, "pick the pears once they come away easily and", "").unwrap();
        assert!(hint.contains("is:\n1: Nothing") && hint.ends_with("for this line."), "{hint}");
        let hint = after_reading("", "each {\n  go()\n}\n", "each { go() }", "each { go() }").unwrap();
        assert!(hint.ends_with("is:\n1: each {\n2:   go()\n3: }"), "{hint}");
    }

    #[test]
    fn only_names_a_line_that_was_not_shown() {
        let file = "region = \"north\"\ntoken = \"plums\"\nsize = 3\n";
        assert_snapshot!(after_reading("plums", file, "region = \"north\"\ntoken = \"\"\nsize = 3", "").unwrap(), @r#"
        Hint: copy the old text from the file, without line numbers. The closest text is:
        1: region = "north"
        3: size = 3
        Read line 2 for what is left out here.
        "#);
        assert_snapshot!(after_reading("", file, "token = \"plum5\"", "").unwrap(), @"Hint: copy the old text from the file, without line numbers. The closest text is at line 2. Read it first.");
        let numbered = "Read file a, lines 2-2\n2: token = \"plums\"";
        assert!(after_reading(numbered, file, "token = \"plum5\"", "").unwrap().ends_with("2: token = \"plums\""));
    }

    #[test]
    fn does_not_point_to_a_twin() {
        let read = "def a():\n    log()\n    flush()\ndef b():\n    if x:\n        log()\n        flush()\n";
        let file = read.replacen("log", "note", 1);
        assert_snapshot!(after_reading(read, &file, "    log()\n    flush()", "").unwrap(), @"Hint: the file has changed since the old text was shown. Read it again: the edit may have been made.");
    }

    #[test]
    fn lists_the_lines_of_a_repeated_text() {
        assert_snapshot!(hint(true, "return 0", "", FILE, &History::default()).unwrap(), @"Hint: it starts at lines 2, 6. Add a neighbouring line to the one you mean.");
    }

    #[test]
    fn a_long_span_shows_every_line_that_differs() {
        let file = (1..=2_000).map(|number| format!("value = {number}")).collect::<Vec<_>>().join("\n");
        let old = file.lines().skip(500).take(200).collect::<Vec<_>>().join("\n");
        let old = old
            .replace("= 510", "= 5100")
            .replace("value = 600\n", "")
            .replace("= 650", "= 650\nx")
            .replace("= 700", "= 7");
        assert_snapshot!(after_reading(&file, &file, &old, "").unwrap(), @"
        Hint: copy the old text from the file, without line numbers. The closest text is at lines 501-700. These differ:
        510: value = 510
        600: value = 600
        650: value = 650
        651: value = 651
        700: value = 700
        ");
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn quotes_only_true_lines_that_were_shown(
            file in "[abé \n]{0,60}",
            shown in "[abé \n]{0,14}",
            old in "[abé \n]{1,12}",
        ) {
            let hint = after_reading(&shown, &file, &old, "").unwrap_or_default();
            for (number, text) in hint.lines().skip(1).filter_map(|line| line.split_once(": ")) {
                prop_assert_eq!(file.split('\n').nth(number.parse::<usize>().unwrap() - 1), Some(text));
                prop_assert!([&shown, &old].iter().any(|had| letters(had).contains(&letters(text))));
            }
        }
    }
}
