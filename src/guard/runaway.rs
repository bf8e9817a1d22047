//! Text or reasoning that goes round without end.

use std::collections::HashSet;
use std::mem;

use miniz_oxide::deflate::compress_to_vec;

use super::rows::Rows;
use super::step::automatic;
use super::{Action, GuardStep, MadeCall, RETRIES};
use crate::text::label;

pub const RULE: &str = "endless-repetition";

/// The stream is judged each time it has grown by this many bytes.
const STRIDE: usize = 4 << 10;
const WINDOW: usize = 16 << 10;
/// For a long passage, and for rows.
const LONG_WINDOW: usize = 128 << 10;
/// In recorded reasoning, a window deflates to 9.4% or more when the work finished and 5.7% or less when it did not.
const DEFLATED_PERCENT: usize = 8;
/// Short lines in random order deflate worse, but all their different words fit in this many bytes.
const SMALL_VOCABULARY: usize = 512;
const DEFLATE_LEVEL: u8 = 6;
/// Rows that differ deflate as well as a loop does, but each stride of them brings at least this many new words.
const NEW_WORDS: usize = 8;
const MOST_NAMED_CALLS: usize = 8;

/// Watches the replies of one run.
#[derive(Debug, Default)]
pub struct Runaways {
    stream: ProseStream,
    resumed: u32,
}

impl Runaways {
    /// True once in a reply, at the chunk that shows it to have run away.
    pub fn chunk(&mut self, prose: &str, is_reasoning: bool) -> bool {
        self.stream.has_text |= !is_reasoning && !prose.trim_start().is_empty();
        self.stream.runs_away_at.is_none() && self.stream.push(prose.as_bytes())
    }

    pub fn reply(&mut self, calls: &[MadeCall]) -> Option<GuardStep> {
        let keep = mem::take(&mut self.stream).runs_away_at?;
        if self.resumed == RETRIES {
            return Some(GuardStep::stop(RULE, &format!("the model kept repeating itself in {} replies", RETRIES + 1)));
        }
        self.resumed += 1;
        let names: Vec<_> = calls.iter().take(MOST_NAMED_CALLS).map(|call| label(call.tool)).collect();
        let lost = match calls.len() {
            0 => "No tool call from that reply ran.".to_owned(),
            1..=MOST_NAMED_CALLS => format!("Its tool calls did not run: {}.", names.join(", ")),
            all => format!("Its {all} tool calls did not run: {} and the rest.", names.join(", ")),
        };
        let say = automatic(&format!(
            "Your last reply kept repeating itself, so it was cut where the repeats began. {lost} Do not go over the \
             same ground again: make your next call, or give your answer."
        ));
        Some(GuardStep { rule: RULE, action: Action::Resume { keep, say } })
    }
}

/// The end of one reply's prose, in constant memory.
#[derive(Debug, Default)]
struct ProseStream {
    tail: Vec<u8>,
    /// Bytes that came before `tail`.
    dropped: usize,
    rows: Rows,
    /// Bytes since the last stride of rows.
    prose_length: usize,
    /// Not all of it is reasoning.
    has_text: bool,
    runs_away_at: Option<usize>,
}

impl ProseStream {
    /// Judges at fixed offsets, so that the verdict does not depend on the size of chunks.
    fn push(&mut self, mut prose: &[u8]) -> bool {
        while let Some((piece, rest)) = prose.split_at_checked(STRIDE - self.tail.len() % STRIDE) {
            self.tail.extend_from_slice(piece);
            prose = rest;
            let are_rows = self.rows.fill(&self.tail[self.tail.len() - STRIDE..]);
            self.prose_length = if are_rows { 0 } else { self.prose_length + STRIDE };
            if let Some(window) = self.looping_window() {
                self.runs_away_at = Some(self.dropped + start_of_repeats(&self.tail, window));
                return true;
            }
            if self.tail.len() == 3 * LONG_WINDOW {
                self.tail.drain(..LONG_WINDOW);
                self.dropped += LONG_WINDOW;
            }
        }
        self.tail.extend_from_slice(prose);
        false
    }

    fn looping_window(&self) -> Option<usize> {
        let length = self.tail.len();
        if self.prose_length >= WINDOW && prose_loops(&self.tail[length - WINDOW..], self.has_text) {
            return Some(WINDOW);
        }
        let window = &self.tail[length.checked_sub(LONG_WINDOW).filter(|start| start.is_multiple_of(WINDOW))?..];
        (!keeps_differing(window) && deflates_like_a_loop(window)).then_some(LONG_WINDOW)
    }
}

/// An answer may fill in one sentence many times over. Reasoning that does so only counts its rounds.
fn prose_loops(window: &[u8], is_answer: bool) -> bool {
    let vocabulary = || words(window).collect::<HashSet<_>>().iter().map(|word| word.len()).sum::<usize>();
    (deflates_like_a_loop(window) || vocabulary() <= SMALL_VOCABULARY) && !(is_answer && keeps_differing(window))
}

fn deflates_like_a_loop(window: &[u8]) -> bool {
    compress_to_vec(window, DEFLATE_LEVEL).len() * 100 <= window.len() * DEFLATED_PERCENT
}

fn keeps_differing(window: &[u8]) -> bool {
    let (earlier, last) = window.split_at(window.len() / 2);
    let mut new: HashSet<_> = words(last).collect();
    for word in words(earlier) {
        new.remove(word);
    }
    new.len() >= NEW_WORDS * last.len() / STRIDE
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

/// Walks back from the end for as long as the text is made of pieces of the window's second half.
fn start_of_repeats(text: &[u8], window: usize) -> usize {
    const PIECE: usize = 16;
    let mut start = text.len() - window / 2;
    let pieces: HashSet<_> = text[start..].windows(PIECE).collect();
    // Lines that meet in a new order make fewer new pieces than this.
    let longest_gap = 2 * PIECE;
    while let Some(at) = (start.saturating_sub(longest_gap)..start).find(|&at| pieces.contains(&text[at..at + PIECE])) {
        start = at;
    }
    // What came before may end as the repeated passage does, so its last word is kept whole.
    let rest_of_word = text[start.saturating_sub(1)..].iter().take(PIECE).position(u8::is_ascii_whitespace);
    let start = if start == 0 { 0 } else { start + rest_of_word.unwrap_or(0) };
    let is_inside_character = |byte: &&u8| **byte & 0xc0 == 0x80;
    start + text[start..].iter().take_while(is_inside_character).count()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const THOUGHTS: [&str; 5] = [
        "Wait, let me check the parser again.\n",
        "Actually, the test may be wrong.\n",
        "Hmm, but the fixture says otherwise.\n",
        "OK, I will write the fix now.\n",
        "No, first I need to be sure of the cause.\n",
    ];

    fn runs_away_at(text: &str) -> Option<usize> {
        let mut runaways = Runaways::default();
        runaways.chunk(text, false);
        runaways.stream.runs_away_at
    }

    fn numbered(lines: usize) -> String {
        (0..lines)
            .map(|line| format!("Step {line} went as planned, like the one before.\n"))
            .collect::<Vec<_>>()
            .concat()
    }

    #[test]
    fn a_passage_of_any_size_is_stopped_past_the_limit() {
        assert_eq!(runs_away_at(&THOUGHTS[0].repeat(500)), Some(0));
        assert_eq!(runs_away_at(&THOUGHTS[0].repeat(400)), None);
        assert_eq!(runs_away_at(&"好".repeat(6000)), Some(0));
        assert_eq!(runs_away_at(&numbered(320).repeat(9)), Some(0));
        assert_eq!(runs_away_at(&numbered(320).repeat(7)), None);
    }

    #[test]
    fn rows_that_differ_never_run_away_and_equal_ones_only_late() {
        assert_eq!(runs_away_at(&numbered(3000)), None);
        for (start, line) in [("", "| 0 | 0 | n/a |\n"), ("", "WARN no answer yet\n"), ("```\n", "retry(again);\n")] {
            assert_eq!(runs_away_at(&format!("{start}{}", line.repeat(3000))), None, "{line}");
            assert_eq!(runs_away_at(&format!("{start}{}", line.repeat(11_000))), Some(start.len()), "{line}");
        }
    }

    #[test]
    fn reasoning_that_only_counts_its_rounds_runs_away() {
        assert!(Runaways::default().chunk(&numbered(400), true));
        assert!(!Runaways::default().chunk(&numbered(3000).replace("Step", "|"), true));
    }

    #[test]
    fn rows_may_have_headings_and_prose_may_follow_them() {
        let table = format!("## Region\n\n{}\n", "| pending | 0 | n/a |\n".repeat(60));
        assert_eq!(runs_away_at(&table.repeat(30)), None);
        let code = format!("```\n{}```\n", "zero zero zero\n".repeat(1365));
        assert_eq!(runs_away_at(&format!("{code}{}", numbered(100))), None);
    }

    #[test]
    fn the_start_is_found_after_more_text_than_is_kept() {
        let before = numbered(8500);
        assert_eq!(runs_away_at(&format!("{before}{}", THOUGHTS[1].repeat(900))), Some(before.len()));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(12))]

        #[test]
        fn short_lines_run_away_too(order in prop::collection::vec(0..6_usize, 3000).no_shrink()) {
            let lines: Vec<_> = order.iter().map(|&line| ["Go.", "OK.", "Now.", "Hmm.", "Let me run it.", "Yes."][line]).collect();
            prop_assert!(runs_away_at(&lines.join("\n")).is_some_and(|start| start < STRIDE));
        }

        #[test]
        fn shuffled_lines_are_cut_where_they_begin_in_chunks_of_any_size(
            before in "[a-z好é ]{0,300}!\n", order in prop::collection::vec(0..5_usize, 700), size in 1..9000_usize
        ) {
            let text = order.iter().fold(before.clone(), |text, &line| text + THOUGHTS[line]);
            let mut stream = ProseStream::default();
            prop_assert!(text.as_bytes().chunks(size).any(|chunk| stream.push(chunk)));
            prop_assert_eq!(stream.runs_away_at, Some(before.len()));
        }
    }
}
