//! A rough scan for strings, comments and brackets: the places where whitespace has another meaning.

use std::ops::Range;

use once_cell::sync::Lazy;
use regex::Regex;

use super::language::{Language, Layout, Quote};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Enclosure {
    /// A string or a here-document.
    Quoted,
    LineComment,
    /// A block comment or a docstring, which is indented along with the code.
    Remark,
}

struct Region {
    enclosure: Enclosure,
    range: Range<usize>,
    /// The length of the mark that opens it.
    mark: usize,
}

pub struct Syntax<'a> {
    text: &'a str,
    pub language: Language,
    regions: Vec<Region>,
    /// The brackets that have a partner.
    openers: Vec<usize>,
    closers: Vec<usize>,
}

impl<'a> Syntax<'a> {
    /// A quote that never closes shows that one was misread, as in a regular expression, and that code and strings have
    /// changed places since. Strings with that mark are then taken to end with their line.
    pub fn of_file(text: &'a str, language: Language) -> Self {
        let syntax = Self::scan(text, language, &|quote| quote.spans_lines);
        let last = syntax.regions.last().map(|region| text[region.range.clone()].split_at(region.mark));
        let is_open =
            |quote: &&Quote| last.is_some_and(|(mark, rest)| mark == quote.open && !rest.ends_with(quote.close));
        match language.quotes.iter().find(is_open) {
            Some(open) => Self::scan(text, language, &|quote| quote.spans_lines && quote.open != open.open),
            None => syntax,
        }
    }

    /// A double quote that stays open in new code may start a string of a kind that `language` does not list.
    pub fn of_new_text(text: &'a str, language: Language) -> Self {
        Self::scan(text, language, &|quote| {
            quote.spans_lines || (quote.open == "\"" && language.layout != Layout::Prose)
        })
    }

    fn scan(text: &'a str, language: Language, spans_lines: &dyn Fn(&Quote) -> bool) -> Self {
        let mut syntax = Self { text, language, regions: Vec::new(), openers: Vec::new(), closers: Vec::new() };
        let (mut at, mut open) = (0, Vec::new());
        while let Some(&byte) = text.as_bytes().get(at) {
            let may_open = byte.is_ascii_punctuation() || matches!(byte, b'r' | b'R');
            if let Some(region) = may_open.then(|| syntax.region_from(at, spans_lines, open.len())).flatten() {
                at = region.range.end;
                syntax.regions.push(region);
                continue;
            }
            match byte {
                b'\\' => at += 1,
                b'(' | b'[' | b'{' => open.push(at),
                b')' | b']' | b'}' if !open.is_empty() => {
                    syntax.openers.extend(open.pop());
                    syntax.closers.push(at);
                }
                _ => {}
            }
            at += 1;
        }
        syntax.openers.sort_unstable();
        syntax
    }

    fn region_from(&self, at: usize, spans_lines: &dyn Fn(&Quote) -> bool, depth: usize) -> Option<Region> {
        let ((before, rest), language) = (self.text.split_at(at), self.language);
        let region = |enclosure, mark, length| Some(Region { enclosure, range: at..at + length, mark });
        let follows_space = before.chars().next_back().is_none_or(char::is_whitespace);
        let is_comment =
            |mark: &str| rest.starts_with(mark) && (follows_space || (mark == "//" && !before.ends_with(':')));
        if let Some(mark) = language.line_comments.iter().find(|mark| is_comment(mark)) {
            return region(Enclosure::LineComment, mark.len(), rest.find('\n').unwrap_or(rest.len()));
        }
        if language.has_block_comments && rest.starts_with("/*") {
            return region(Enclosure::Remark, 2, rest[2..].find("*/").map_or(rest.len(), |end| end + 4));
        }
        if language.has_here_documents && rest.starts_with("<<") {
            let is_arithmetic = rest[..rest.floor_char_boundary(80)].lines().next().is_some_and(|it| it.contains("))"));
            let (mark, length) = here_document(rest, language.has_bare_words && !is_arithmetic)?;
            return region(Enclosure::Quoted, mark, length);
        }
        let quote = language.quotes.iter().find(|quote| rest.starts_with(quote.open))?;
        // An apostrophe follows a word, and a string at most a prefix such as `rb`.
        let word = before.bytes().rev().take(3).take_while(u8::is_ascii_alphabetic);
        let is_prefix = word.clone().count() < 3 && word.clone().all(|letter| b"rbfuRBFUL".contains(&letter));
        if !is_prefix && (quote.open.starts_with('r') || (quote.open == "'" && !quote.spans_lines)) {
            return None;
        }
        let heads_block = || at == 0 || (depth == 0 && before.trim_end_matches([' ', '\t']).ends_with(":\n"));
        let enclosure = if quote.open == "\"\"\"" && heads_block() { Enclosure::Remark } else { Enclosure::Quoted };
        region(enclosure, quote.open.len(), string_length(rest, Quote { spans_lines: spans_lines(quote), ..*quote })?)
    }

    fn region_at(&self, offset: usize) -> Option<&Region> {
        let region = self.regions[..self.regions.partition_point(|region| region.range.start < offset)].last()?;
        (offset < region.range.end + usize::from(region.enclosure == Enclosure::LineComment)).then_some(region)
    }

    /// What encloses a gap that starts at `offset`. The gap that ends a comment's line is still the comment's.
    pub fn enclosure(&self, offset: usize) -> Option<Enclosure> {
        self.region_at(offset).map(|region| region.enclosure)
    }

    pub fn depth(&self, offset: usize) -> usize {
        let before = |brackets: &[usize]| brackets.partition_point(|&at| at < offset);
        before(&self.openers) - before(&self.closers)
    }

    /// Whether a line break at `offset` would be syntax.
    pub fn nests_at(&self, offset: usize) -> bool {
        self.language.layout == Layout::Nested
            && self.depth(offset) == 0
            && !self.text[..offset].ends_with('\\')
            && self.enclosure(offset).is_none_or(|enclosure| enclosure == Enclosure::LineComment)
    }

    /// The marks that are open at `offset`, so that a text can be scanned as if it stood there.
    pub fn opening(&self, offset: usize) -> String {
        let mark = self.region_at(offset).or(self.region_at(offset + 1)).map_or("", |region| match region.enclosure {
            Enclosure::Remark if region.range.start == offset => ":\n",
            _ if region.range.start == offset => "",
            Enclosure::Remark if !self.language.has_block_comments => ":\n\"\"\"",
            _ => &self.text[region.range.start..][..region.mark],
        });
        format!("{} {mark} ", "(".repeat(self.depth(offset).min(DEEPEST)))
    }

    pub fn closing(&self, offset: usize) -> String {
        format!("\n{}", ")".repeat(self.depth(offset).min(DEEPEST)))
    }

    /// Whether the gap `real`, which starts at `offset`, means what `sent` does.
    pub fn allows(&self, offset: usize, real: &str, sent: &str) -> bool {
        let moves_break = real.contains('\n') != sent.contains('\n');
        let (left, right) = (self.text[..offset].chars().next_back(), self.text[offset + real.len()..].chars().next());
        let is_bare = |c: char| self.language.has_bare_words && (c.is_ascii_alphanumeric() || "_/.-*~$\"'".contains(c));
        let parts_words = left.zip(right).is_some_and(|(left, right)| {
            let doubles = left == right && matches!(left, '+' | '-') && self.language.layout != Layout::Prose;
            (real.is_empty() != sent.is_empty() && doubles)
                || ((real.is_empty() != sent.is_empty() || moves_break) && is_bare(left) && is_bare(right))
        });
        real == sent
            || match self.enclosure(offset) {
                _ if self.language.layout == Layout::Table => {
                    !moves_break && real.trim_matches('\n') == sent.trim_matches('\n')
                }
                Some(Enclosure::Quoted) => self.language.layout == Layout::Prose && moves_break,
                Some(Enclosure::LineComment) => !moves_break,
                _ => !(parts_words || (moves_break && self.nests_at(offset))),
            }
    }
}

/// More brackets than an edit closes.
const DEEPEST: usize = 32;

/// `None` for a quote that its line does not close.
fn string_length(text: &str, quote: Quote) -> Option<usize> {
    let mut at = quote.open.len();
    while let Some(rest) = text.as_bytes().get(at..).filter(|rest| !rest.is_empty()) {
        if rest.starts_with(quote.close.as_bytes()) {
            return Some(at + quote.close.len());
        }
        if rest[0] == b'\n' && !quote.spans_lines {
            return None;
        }
        at += if quote.has_escapes && rest[0] == b'\\' { 2 } else { 1 };
    }
    quote.spans_lines.then_some(text.len())
}

/// The lengths of the mark that opens it, and of the whole. Outside a command, `a << b` is an operator.
fn here_document(text: &str, is_command: bool) -> Option<(usize, usize)> {
    static MARK: Lazy<Regex> =
        Lazy::new(|| Regex::new(r#"^<<[-~]?( )?(['"\\])?([A-Za-z_][A-Za-z0-9_]{0,63})['"]?"#).unwrap());
    let found = MARK.captures(text)?;
    let word = found.get(3)?.as_str();
    if !is_command && found.get(1).is_some() && found.get(2).is_none() && word.contains(char::is_lowercase) {
        return None;
    }
    let mut length = 0;
    for line in text.split_inclusive('\n') {
        if length > 0 && line.trim().trim_end_matches([';', ',', ')']) == word {
            return Some((found[0].len(), length + line.trim_end().len()));
        }
        length += line.len();
    }
    Some((found[0].len(), length))
}
