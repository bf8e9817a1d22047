//! Where a string may end when the quotes inside it were not escaped.

use super::Guide;
use super::lexis::{self, Quoting};

/// Walks the quotes of one string. Inner quotes come in pairs, so the string can end only after an even number:
/// `"say "hi"}` may have lost its last quote or the rest of its text.
#[derive(Debug, Clone)]
pub struct Endings {
    pub start: usize,
    at: usize,
    /// Inside a pair of inner quotes.
    within_pair: bool,
    /// Braces that the string itself has opened; `None` once it closes one that it did not open.
    braces: Option<usize>,
    /// An unescaped quote has been taken as text.
    pub repaired: bool,
    /// That quote looked like the string's true end, so this reading can rival another but is never taken.
    pub doubtful: bool,
}

impl Endings {
    /// `start` is just past the opening quote.
    pub fn new(start: usize) -> Self {
        Self { start, at: start, within_pair: false, braces: Some(0), repaired: false, doubtful: false }
    }

    /// How far the text has been read.
    pub fn position(&self) -> usize {
        self.at
    }

    /// The next quote that could close the string.
    pub fn next(&mut self, text: &str, guide: &dyn Guide) -> Option<usize> {
        let bytes = text.as_bytes();
        loop {
            if self.at > self.start && !self.pass_quote(text, self.at - 1, guide) {
                return None;
            }
            let quote = self.advance_to_quote(bytes)?;
            let after = lexis::skip_space(text, quote + 1);
            let could_close = matches!(bytes.get(after), Some(b',' | b'}' | b']'))
                || (after > quote + 1 && lexis::key(text, after).is_some());
            if could_close && !(self.repaired && self.within_pair) {
                return Some(quote);
            }
        }
    }

    fn advance_to_quote(&mut self, bytes: &[u8]) -> Option<usize> {
        loop {
            let byte = *bytes.get(self.at)?;
            self.at += 1;
            match byte {
                b'"' => return Some(self.at - 1),
                b'\\' => {
                    self.within_pair ^= bytes.get(self.at) == Some(&b'"');
                    self.at += 1;
                }
                b'{' => self.braces = self.braces.map(|open| open + 1),
                b'}' => self.braces = self.braces.and_then(|open| open.checked_sub(1)),
                _ => {}
            }
        }
    }

    /// Takes the quote at `quote` as text. False when that would swallow one of the call's own fields.
    fn pass_quote(&mut self, text: &str, quote: usize, guide: &dyn Guide) -> bool {
        let bytes = text.as_bytes();
        let in_own_object = !self.within_pair && self.braces.is_some_and(|open| open > 0);
        let starts_field =
            lexis::key(text, quote).is_some_and(|key| key.quoting == Quoting::Both && guide.knows(key.name));
        if starts_field && !in_own_object {
            return false;
        }
        let before = bytes[quote - 1];
        let after = lexis::skip_space(text, quote + 1);
        let next = bytes.get(after).copied().unwrap_or_default();
        let is_inch_mark = before.is_ascii_digit() && after > quote + 1 && next.is_ascii_alphabetic();
        if !self.within_pair {
            if before == b'"' && quote > self.start && matches!(next, b',' | b'}' | b']') {
                return false;
            }
            let reads_as_end =
                matches!(next, b',' | b';' | b'}' | b']' | b'+' | b'/') || (next == b'"' && after > quote + 1);
            let reads_as_opening = quote == self.start || b"([{=,: ".contains(&before);
            let is_triple_quote = quote == self.start && next == b'"' && bytes.get(after + 1) != Some(&b'"');
            self.doubtful |= (reads_as_end && !reads_as_opening) || is_triple_quote;
        }
        self.within_pair ^= self.within_pair || !is_inch_mark;
        self.repaired = true;
        true
    }
}
