//! A text without its whitespace and in plain forms: what must be the same in `oldText` and in the file.

use std::ops::Range;

use unicode_normalization::char::decompose_compatible;

use super::matching::plain;

pub fn is_space(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

fn push_plain(letters: &mut String, c: char) {
    let mut push = |c| {
        if !is_space(c) {
            letters.push(plain(c));
        }
    };
    if c.is_ascii() { push(c) } else { decompose_compatible(c, push) }
}

pub fn letters(text: &str) -> String {
    let mut letters = String::with_capacity(text.len());
    text.chars().for_each(|c| push_plain(&mut letters, c));
    letters
}

/// The letters of a text, and the way back to it.
pub struct Letters<'a> {
    source: &'a str,
    pub text: String,
    /// For each byte of `text`, where its character starts in `source`.
    offsets: Vec<u32>,
}

impl<'a> Letters<'a> {
    pub fn new(source: &'a str) -> Self {
        let (mut text, mut offsets) = (String::with_capacity(source.len()), Vec::with_capacity(source.len()));
        for (offset, c) in source.char_indices() {
            let offset = u32::try_from(offset).unwrap_or(u32::MAX);
            // Nearly all of a file is of the first two kinds.
            if c.is_ascii_graphic() {
                text.push(c);
                offsets.push(offset);
            } else if !c.is_ascii_whitespace() {
                push_plain(&mut text, c);
                offsets.resize(text.len(), offset);
            }
        }
        Self { source, text, offsets }
    }

    /// The source of some letters. `None` if they are only a part of a character, such as one dot of `…`.
    pub fn source_of(&self, letters: Range<usize>) -> Option<Range<usize>> {
        let splits = |index: usize| index > 0 && self.offsets.get(index) == self.offsets.get(index - 1);
        if letters.is_empty() || splits(letters.start) || splits(letters.end) {
            return None;
        }
        let last = *self.offsets.get(letters.end - 1)? as usize;
        Some(self.offsets[letters.start] as usize..last + self.source.get(last..)?.chars().next()?.len_utf8())
    }

    /// The first letter at or after an offset of the source.
    pub fn index_at(&self, offset: usize) -> usize {
        self.offsets.partition_point(|&start| (start as usize) < offset)
    }
}
