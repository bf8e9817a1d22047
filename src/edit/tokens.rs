//! A text as its words and marks, and the gaps of whitespace around them.

use std::ops::Range;

use unicode_normalization::char::{decompose_compatible, is_combining_mark};
use unicode_width::UnicodeWidthChar;

use super::letters::{is_space, letters};

/// Whether two characters with nothing between them are of one token. Chinese and Japanese put no spaces between
/// words and wrap anywhere, so each of their characters stands alone.
pub fn run_together(left: char, right: char) -> bool {
    if is_space(left) || is_space(right) {
        return false;
    }
    let (left, right) = (plain_start(left), plain_start(right));
    let is_of_word = |c: char| {
        let stands_alone =
            || matches!(c, '\u{3099}' | '\u{309a}') || (c.width() == Some(2) && !matches!(c, 'ᄀ'..='\u{11ff}'));
        c == '_' || c.is_ascii_alphanumeric() || ((c.is_alphanumeric() || is_combining_mark(c)) && !stands_alone())
    };
    (is_of_word(left) && is_of_word(right)) || is_combining_mark(right) || [left, right] == ['.'; 2]
}

/// How its plain form starts, so that `™` and `TM` make the same tokens.
fn plain_start(c: char) -> char {
    let mut first = None;
    decompose_compatible(c, |part| _ = first.get_or_insert(part));
    first.unwrap_or(c)
}

pub fn is_word(token: &str) -> bool {
    token.starts_with(|c: char| c == '_' || c.is_alphanumeric())
}

pub fn is_operator(token: &str) -> bool {
    token.starts_with(['+', '-', '*', '/', '%', '=', '<', '>', '!', '&', '|', '^', '~', '?', ':'])
}

pub fn is_opener(token: &str) -> bool {
    matches!(token, "(" | "[" | "{")
}

pub fn is_closer(token: &str) -> bool {
    matches!(token, ")" | "]" | "}")
}

/// Gap `i` stands before token `i`, and one more gap ends the text.
pub struct Tokens<'a> {
    pub text: &'a str,
    ranges: Vec<Range<usize>>,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut ranges: Vec<Range<usize>> = Vec::new();
        let mut previous = ' ';
        for (start, c) in text.char_indices() {
            match ranges.last_mut() {
                _ if is_space(c) => {}
                Some(last) if run_together(previous, c) => last.end += c.len_utf8(),
                _ => ranges.push(start..start + c.len_utf8()),
            }
            previous = c;
        }
        Self { text, ranges }
    }

    pub fn count(&self) -> usize {
        self.ranges.len()
    }

    pub fn token(&self, index: usize) -> &'a str {
        &self.text[self.ranges[index].clone()]
    }

    /// Some tokens with the gaps between them.
    pub fn stretch(&self, tokens: &Range<usize>) -> &'a str {
        &self.text[self.ranges[tokens.start].start..self.ranges[tokens.end - 1].end]
    }

    pub fn gap_start(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |before| self.ranges[before].end)
    }

    pub fn gap(&self, index: usize) -> &'a str {
        &self.text[self.gap_start(index)..self.ranges.get(index).map_or(self.text.len(), |token| token.start)]
    }

    pub fn last_gap(&self) -> &'a str {
        self.gap(self.count())
    }

    pub fn breaks_at(&self, index: usize) -> bool {
        self.gap(index).contains('\n')
    }

    /// The indentation that a gap ends in, if a line starts there. The text's own start counts as one.
    pub fn indent(&self, index: usize) -> Option<&'a str> {
        let gap = self.gap(index);
        gap.rsplit_once('\n').map(|(_, indent)| indent).or((index == 0).then_some(gap))
    }

    /// The tokens of each line that has some.
    pub fn lines(&self) -> Vec<Range<usize>> {
        self.split(0..self.count(), |index| self.breaks_at(index))
    }

    pub fn split(&self, tokens: Range<usize>, starts_anew: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
        let mut parts: Vec<Range<usize>> = Vec::new();
        for index in tokens.take_while(|&index| index < self.count()) {
            match parts.last_mut() {
                Some(last) if !starts_anew(index) => last.end += 1,
                _ => parts.push(index..index + 1),
            }
        }
        parts
    }

    /// Whether the two differ only in their gaps and in the form of characters.
    pub fn reads_like(&self, other: &Self) -> bool {
        let is_same = |index| {
            let (own, other) = (self.token(index), other.token(index));
            own == other || letters(own) == letters(other)
        };
        self.count() == other.count() && (0..self.count()).all(is_same)
    }
}

/// A gap that holds a line break.
#[derive(Clone, Copy)]
pub struct LineBreak<'a> {
    /// What ends the line above.
    pub trailing: &'a str,
    /// The blank lines, each with its line break.
    pub blanks: &'a str,
    pub indent: &'a str,
}

impl<'a> LineBreak<'a> {
    pub fn of(gap: &'a str) -> Option<Self> {
        let (trailing, rest) = gap.split_once('\n')?;
        let (blanks, indent) = rest.split_at(rest.rfind('\n').map_or(0, |index| index + 1));
        Some(Self { trailing, blanks, indent })
    }

    pub fn blank_lines(self) -> usize {
        line_breaks(self.blanks)
    }
}

pub fn line_breaks(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}
