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
    /// After an odd number of `"""`. They stand outside the pairs, since an edit may hold only one end of a docstring.
    within_triple: bool,
    /// Braces that the string itself has opened; `None` once it closes one that it did not open.
    braces: Option<usize>,
    /// One bit for each bracket that is open, set if it touches an inner quote, as in `d["k` or `f"{`.
    quoted_brackets: u64,
    /// An unescaped quote has been taken as text.
    pub repaired: bool,
}

impl Endings {
    /// `start` is just past the opening quote.
    pub fn new(start: usize) -> Self {
        Self {
            start,
            at: start,
            within_pair: false,
            within_triple: false,
            braces: Some(0),
            quoted_brackets: 0,
            repaired: false,
        }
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
            let mut quote = self.advance_to_quote(bytes)?;
            while self.is_triple(text, quote) {
                (self.within_triple, self.repaired, self.at) = (!self.within_triple, true, quote + 3);
                quote = self.advance_to_quote(bytes)?;
            }
            let after = lexis::skip_space(text, quote + 1);
            // Inside a bracket of its own, the string may go on: cut off after its own `"}`, or with a key of its own.
            let may_go_on = || {
                let next_key = lexis::key(text, lexis::skip_space(text, after + 1));
                next_key.map_or_else(
                    || bytes[after..].iter().all(|byte| b"}] \n".contains(byte)),
                    |key| !guide.knows(key.name),
                )
            };
            let may_be_cut = || {
                bytes[after..].iter().all(|byte| b"} \r\n".contains(byte))
                    && (awaits_quote(&text[self.start..quote]) || closes_block(text, quote))
            };
            let is_inner = || self.within_pair || (self.quoted_brackets != 0 && may_go_on()) || may_be_cut();
            if could_close(text, quote) && !(self.repaired && is_inner()) {
                return Some(quote);
            }
        }
    }

    /// Three quotes that could end the string may as well be `""` and its own.
    fn is_triple(&self, text: &str, quote: usize) -> bool {
        let Some(rest) = text[quote..].strip_prefix(r#"""""#).filter(|_| !self.within_pair) else { return false };
        self.within_triple || !(rest.starts_with('"') || could_close(text, quote + 2))
    }

    fn advance_to_quote(&mut self, bytes: &[u8]) -> Option<usize> {
        loop {
            let byte = *bytes.get(self.at)?;
            let follows_quote = self.at > self.start && bytes[self.at - 1] == b'"';
            self.at += 1;
            match byte {
                b'{' | b'[' => self.quoted_brackets = self.quoted_brackets << 1 | u64::from(follows_quote),
                b'}' | b']' => self.quoted_brackets >>= 1,
                _ => {}
            }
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

    /// Takes the quote at `quote` as text. False when that would swallow one of the call's own fields, or the seam
    /// between two strings, as in `"a", "b"` or `"a" + "b"`.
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
        let is_character = before == b'\'' && bytes.get(quote + 1) == Some(&b'\'');
        let reads_as_end = b",;}]+/".contains(&next) || (next == b'"' && after > quote + 1);
        let reads_as_opening = quote == self.start || may_open_string(before);
        let is_triple_quote = quote == self.start && next == b'"' && bytes.get(after + 1) != Some(&b'"');
        if !self.within_pair && ((reads_as_end && !reads_as_opening) || is_triple_quote) {
            return false;
        }
        self.within_pair ^= self.within_pair || !(is_inch_mark || is_character);
        self.quoted_brackets |= u64::from(matches!(before, b'{' | b'['));
        self.repaired = true;
        true
    }
}

/// Whether source starts a string with a quote that follows this byte.
pub fn may_open_string(before: u8) -> bool {
    b"([{=,: \t".contains(&before)
}

/// A call that opens on one line does not put its last brace on another, as code does.
pub fn closes_block(text: &str, quote: usize) -> bool {
    let closers = text[quote + 1..].split(|c: char| c != '}' && !c.is_whitespace()).next().unwrap_or_default();
    closers.trim_end().contains('\n') && !text.get(1..).is_some_and(|inside| inside.starts_with(['\n', '\r']))
}

fn could_close(text: &str, quote: usize) -> bool {
    let after = lexis::skip_space(text, quote + 1);
    text[after..].starts_with([',', '}', ']']) || (after > quote + 1 && lexis::key(text, after).is_some())
}

/// Whether a `"}` after `content` may be its own: a string starts there, as in `c == "}`, or the last line has left a
/// code span open, or a brace in mid-line, as in `"${a#"$b"}`.
fn awaits_quote(content: &str) -> bool {
    let line = content.rsplit('\n').next().and_then(|line| line.rsplit("\\n").next()).unwrap_or_default();
    let inner = line.trim_end_matches('{');
    let opens_brace = inner.find('{').is_some_and(|first| {
        let braces = &inner[first..];
        braces.matches('{').count() > braces.matches('}').count()
    });
    let opens_span = line.replace("```", "").matches('`').count() % 2 == 1;
    let before_quote = line.strip_suffix('\'').unwrap_or(line);
    opens_brace || opens_span || before_quote.trim_start().ends_with(['(', '=', ' '])
}
