//! Decides whether a stretch of the file that has the letters of an `oldText` is a place for it.

use std::ops::Range;

use super::file::File;
use super::language::Layout;
use super::letters::is_space;
use super::levels::has_same_nesting;
use super::reading::Reading;
use super::syntax::Enclosure;
use super::tokens::{LineBreak, Tokens, line_breaks, run_together};

/// A place holds at most this many times the bytes of its `oldText`, which keeps the work in step with the call.
const MOST_GROWTH: usize = 64;
const LONGEST_EDGE: usize = 1024;

pub struct Place<'a> {
    /// From the first token to the last.
    pub core: Range<usize>,
    /// The same with the whitespace around it that `oldText` stands for.
    pub span: Range<usize>,
    pub real: Tokens<'a>,
    /// The span holds the whole indentation of its first line.
    pub starts_line: bool,
    pub ends_line: bool,
    /// The host would find it by itself, and then write `newText` as it stands.
    pub is_loose_match: bool,
}

impl<'a> Place<'a> {
    /// The place at some of the file's letters, if they make the same words as in `old`.
    pub fn at(file: &File<'a>, letters: Range<usize>, old: &Tokens, is_loose_match: bool) -> Option<Self> {
        let (text, core) = (file.text, file.letters.source_of(letters)?);
        if core.len() > MOST_GROWTH * old.text.len() {
            return None;
        }
        let spaces = |c: &char| is_space(*c);
        let above: usize =
            text[..core.start].chars().rev().take(LONGEST_EDGE).take_while(spaces).map(char::len_utf8).sum();
        let below: usize = text[core.end..].chars().take(LONGEST_EDGE).take_while(spaces).map(char::len_utf8).sum();
        let (above, below) = (&text[core.start - above..core.start], &text[core.end..core.end + below]);

        let is_partial = is_loose_match && !old.breaks_at(0);
        let starts_line = !is_partial && (above.contains('\n') || above.len() == core.start);
        let ends_line = below.contains('\n') || core.end + below.len() == text.len();
        let lead = if starts_line {
            lead_of_line(above, old.gap(0))
        } else if is_partial {
            above.chars().rev().take(old.gap(0).chars().count()).map(char::len_utf8).sum()
        } else {
            above.len() * usize::from(!old.gap(0).is_empty())
        };
        let span = core.start - lead..core.end + trail(below, old.last_gap());
        let real = Tokens::new(&text[span.clone()]);
        real.reads_like(old).then_some(Self { core, span, real, starts_line, ends_line, is_loose_match })
    }

    /// The file's indentation where `old` starts a line before its token `index`, if the file starts one too.
    pub fn indent(&self, index: usize) -> Option<&'a str> {
        self.real.indent(index).filter(|_| index > 0 || self.starts_line)
    }

    /// Where the gap `index` starts in the file. For the first, where it ends, since the span may hold only a part.
    pub fn offset(&self, index: usize) -> usize {
        if index == 0 { self.core.start } else { self.span.start + self.real.gap_start(index) }
    }

    /// `old` starts a line, but the file has more before it on that line.
    pub fn is_joined_above(&self, old: &Tokens) -> bool {
        !self.starts_line && !self.is_loose_match && !matches!(old.gap(0), "" | " ")
    }

    pub fn is_joined_below(&self, old: &Tokens) -> bool {
        !self.ends_line && old.breaks_at(old.count())
    }

    /// Whether the whitespace in which it differs from `old` has no meaning there.
    pub fn fits(&self, file: &File, old: &Tokens, reading: &Reading) -> bool {
        let syntax = file.syntax();
        let splits_word = |at: usize| {
            let (before, after) = file.text.split_at(at);
            before.chars().next_back().zip(after.chars().next()).is_some_and(|(left, right)| run_together(left, right))
        };
        let moves_in_string = syntax.enclosure(self.core.start) == Some(Enclosure::Quoted)
            && file.language.layout != Layout::Prose
            && !old.gap(0).is_empty()
            && old.indent(0) != self.real.indent(0);
        let nesting_lines = (0..old.count()).filter(|&index| syntax.nests_at(self.offset(index)));
        !splits_word(self.core.start)
            && !splits_word(self.core.end)
            && !moves_in_string
            && (self.ends_line || !reading.ends_line)
            && (self.starts_line || reading.numbering.is_none())
            && (1..old.count()).all(|index| syntax.allows(self.offset(index), self.real.gap(index), old.gap(index)))
            && self.has_edges_of(file, old, reading)
            && has_same_nesting(nesting_lines.filter_map(|index| Some((old.indent(index)?, self.indent(index)?))))
    }

    /// A whole line of `old` can be a part of one in the file where a formatter would join them, or where the edit
    /// keeps that line. Elsewhere it is another statement: `go()` is not `x = go()`.
    fn has_edges_of(&self, file: &File, old: &Tokens, reading: &Reading) -> bool {
        let may_join = |at: usize| file.syntax().enclosure(at).is_none() && !file.syntax().nests_at(at);
        let (old_text, new_text) = (old.text.trim(), reading.new.as_deref().unwrap_or_default().trim());
        let (before, after) = (file.text[..self.span.start].trim_end(), file.text[self.span.end..].trim_start());
        let is_long = old_text.contains('\n');
        let fits_above = || {
            let is_kept = is_long && old_text.lines().next() == new_text.lines().next();
            may_join(self.core.start) && (is_kept || before.ends_with(['(', '[', '{', ',', ';']))
        };
        let fits_below = || {
            let is_kept = is_long && old_text.lines().next_back() == new_text.lines().next_back();
            let is_apart = after.starts_with([')', ']', '}']) || old_text.ends_with(['(', '[', '{', ',', ';']);
            may_join(self.core.end) && (is_kept || is_apart)
        };
        file.language.layout == Layout::Prose
            || ((!self.is_joined_above(old) || fits_above()) && (!self.is_joined_below(old) || fits_below()))
    }
}

/// How much of the file's whitespace before a line `sent` stands for: the indentation, and as many line breaks.
fn lead_of_line(above: &str, sent: &str) -> usize {
    let start = match line_breaks(sent) {
        0 => above.rfind('\n').map(|index| index + 1),
        breaks => above.rmatch_indices('\n').take(breaks).last().map(|(index, _)| index),
    };
    above.len() - start.unwrap_or(0)
}

fn trail(below: &str, sent: &str) -> usize {
    match LineBreak::of(sent) {
        None if sent.is_empty() => 0,
        None => below.find('\n').unwrap_or(below.len()),
        Some(sent) if !sent.indent.is_empty() => below.len(),
        Some(sent) => below.match_indices('\n').take(sent.blank_lines() + 1).last().map_or(below.len(), |it| it.0 + 1),
    }
}
