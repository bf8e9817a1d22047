//! Carries the change from `oldText` to `newText` onto the file's text. Tokens and gaps that the edit keeps are
//! written as the file has them, and the others as they were sent.

use std::ops::{Range, RangeInclusive};

use super::change::{self, Hunk};
use super::file::File;
use super::language::Layout;
use super::levels::Levels;
use super::place::Place;
use super::syntax::{Enclosure, Syntax};
use super::tokens::{LineBreak, Tokens, is_closer, is_opener, is_operator, is_word, line_breaks, run_together};

/// What the place's span becomes. `None` if there is more than one way to tell.
pub fn merge(file: &File, old: &Tokens, place: &Place, new: &Tokens) -> Option<String> {
    let hunks = change::hunks(old, new)?;
    let levels = Levels::new(file, old, place, new, &hunks)?;
    let is_prose = file.language.layout == Layout::Prose;
    let mut merger = Merger { old, old_lines: old.lines(), place, new, levels, is_prose, line: None };
    if new.count() == 0 {
        return merger.blank();
    }
    let mut text = String::new();
    for hunk in &hunks {
        if merger.joins_statements(hunk) {
            return None;
        }
        for index in hunk.new.clone() {
            let gap = match index {
                0 => merger.lead(hunk)?,
                _ if index == new.count() => merger.trail(hunk)?,
                _ => merger.gap(hunk, index)?,
            };
            if new.indent(index).is_some() {
                merger.line = Some((index, gap.rsplit('\n').next().unwrap_or_default().into()));
            }
            text.push_str(&gap);
            if index < new.count() {
                let is_kept = index == *hunk.new.end();
                text.push_str(if is_kept { place.real.token(*hunk.old.end()) } else { new.token(index) });
            }
        }
    }
    (place.is_loose_match || means_the_same(file, place, new, &text)).then_some(text)
}

/// The file's whitespace may have come to stand in a new string, in a new comment or outside its brackets.
fn means_the_same(file: &File, place: &Place, new: &Tokens, merged: &str) -> bool {
    let (opening, closing) = (file.syntax().opening(place.core.start), file.syntax().closing(place.core.end));
    let in_place = [&opening, merged, &closing].concat();
    let (syntax, merged) = (Syntax::of_new_text(&in_place, file.language), Tokens::new(merged));
    let offset = |index| opening.len() + merged.gap_start(index);
    let is_comment = |syntax: &Syntax, offset| syntax.enclosure(offset) == Some(Enclosure::LineComment);
    let hides_rest_of_line = !place.ends_line
        && !merged.breaks_at(merged.count())
        && is_comment(&syntax, offset(merged.count()))
        && !is_comment(file.syntax(), place.core.end);
    merged.reads_like(new)
        && !hides_rest_of_line
        && (1..new.count()).all(|index| syntax.allows(offset(index), merged.gap(index), new.gap(index)))
}

struct Merger<'a> {
    old: &'a Tokens<'a>,
    old_lines: Vec<Range<usize>>,
    place: &'a Place<'a>,
    new: &'a Tokens<'a>,
    levels: Levels<'a>,
    is_prose: bool,
    /// The first token of the line of `new` that is being written, and the indentation that it got.
    line: Option<(usize, String)>,
}

impl<'a> Merger<'a> {
    /// A gap of `old` and of the file, if both break the line.
    fn both_break(&self, source: usize) -> Option<(LineBreak<'a>, LineBreak<'a>)> {
        LineBreak::of(self.old.gap(source)).zip(LineBreak::of(self.place.real.gap(source)))
    }

    fn is_inner(&self, source: usize) -> bool {
        source > 0 && source < self.old.count()
    }

    fn gap(&mut self, hunk: &Hunk, index: usize) -> Option<String> {
        let sources = hunk.sources(index).into_iter().flatten();
        let carried = sources.filter(|&source| self.carries(hunk, index, source));
        if let Some(source) = carried.max_by_key(|&source| self.place.real.breaks_at(source)) {
            return self.carried_gap(source);
        }
        let Some(sent) = LineBreak::of(self.new.gap(index)) else { return Some(self.new.gap(index).into()) };
        // To put back one break of a line that the file has joined would leave it neither joined nor spread.
        let source = *hunk.old.start();
        let is_joined = self.is_inner(source) && self.old.breaks_at(source) && !self.place.real.breaks_at(source);
        if is_joined && !hunk.removes() && !self.is_prose {
            return None;
        }
        let (trailing, blanks) = (self.trailing(hunk, index, sent), self.blanks(hunk, index, sent)?);
        Some([trailing, "\n", blanks, &self.indent(hunk, index)?].concat())
    }

    /// The lines over which the file spreads a line of `old` move in or out along with it.
    fn carried_gap(&self, source: usize) -> Option<String> {
        let real = self.place.real.gap(source);
        let first = self.old_lines[self.old_lines.partition_point(|line| line.end <= source)].start;
        match (real.rsplit_once('\n'), self.place.indent(first), &self.line) {
            (Some((above, indent)), Some(was), Some((_, is))) if was != is && !self.place.is_loose_match => {
                Some([above, "\n", is, indent.strip_prefix(was)?].concat())
            }
            _ => Some(real.into()),
        }
    }

    /// Whether the file's gap at `source` is written whole for the new gap `index`.
    fn carries(&self, hunk: &Hunk, index: usize, source: usize) -> bool {
        if !self.is_inner(source) || self.both_break(source).is_some() {
            return false;
        }
        let (old, real, new) = (self.old.gap(source), self.place.real.gap(source), self.new.gap(index));
        let is_kept = !hunk.adds() && !hunk.removes();
        let only_moves = is_kept && old.contains('\n') && line_breaks(old) == line_breaks(new);
        if (old != new && !only_moves) || old == real {
            return false;
        }
        let (left, right) = (self.new.token(index - 1), self.new.token(index));
        let glues = real.is_empty()
            && ((is_operator(left) && is_operator(right))
                || left.chars().next_back().zip(right.chars().next()).is_some_and(|(l, r)| run_together(l, r)));
        let only_spaces = !old.is_empty() && !real.is_empty() && !old.contains('\n') && !real.contains('\n');
        let wraps = self.is_prose && real.contains('\n');
        let is_first_side = hunk.removes() || index == *hunk.new.start() || self.new.gap(*hunk.new.start()) != old;
        let starts_block = wraps && index < *hunk.new.end() && right.starts_with(['-', '+', '*', '#', '>', '|', '=']);
        if starts_block || (is_opener(left) && is_closer(right)) {
            return is_kept;
        }
        is_kept || if only_spaces || wraps { is_first_side } else { !glues && self.is_held(hunk, index, source) }
    }

    /// A space or a line break belongs to the bracket, separator or operator that it stands after, or before.
    fn holders(&self, source: usize) -> [bool; 2] {
        let (left, right) = (self.old.token(source - 1), self.old.token(source));
        [
            is_opener(left) || (!is_closer(right) && (is_operator(left) || matches!(left, "," | ";"))),
            is_closer(right) || (!is_opener(left) && (is_operator(right) || right == ".")),
        ]
    }

    /// A line break of the file that `old` lacks, and that nothing holds, may be what ends a statement.
    fn may_end_statement(&self, source: usize) -> bool {
        let is_unknown = self.is_inner(source) && self.place.real.breaks_at(source) && !self.old.breaks_at(source);
        is_unknown && !self.is_prose && self.holders(source) == [false; 2]
    }

    fn is_held(&self, hunk: &Hunk, index: usize, source: usize) -> bool {
        let replaces = hunk.adds() && hunk.removes();
        let stays = |side: usize| {
            let (old, new) = (self.old.token(source + side - 1), self.new.token(index + side - 1));
            self.holders(source)[side] && (old == new || (replaces && is_operator(old) && is_operator(new)))
        };
        let renames = [&hunk.old, &hunk.new].iter().all(|gaps| gaps.end() - gaps.start() == 1)
            && is_word(self.old.token(*hunk.old.start()))
            && is_word(self.new.token(*hunk.new.start()));
        stays(0) || stays(1) || renames || (replaces && self.may_end_statement(source))
    }

    fn joins_statements(&self, hunk: &Hunk) -> bool {
        let is_carried = |source| {
            [*hunk.new.start(), *hunk.new.end()].into_iter().any(|index| {
                let stays_apart = || index == 0 || index == self.new.count() || self.new.breaks_at(index);
                hunk.sources(index).contains(&Some(source)) && (stays_apart() || self.carries(hunk, index, source))
            })
        };
        hunk.old.clone().any(|source| self.may_end_statement(source) && !is_carried(source))
    }

    fn trailing(&self, hunk: &Hunk, index: usize, sent: LineBreak<'a>) -> &'a str {
        let [after_kept, before_kept] = hunk.sources(index);
        let source = after_kept.or(before_kept.filter(|_| hunk.removes())).filter(|&source| source > 0);
        let breaks = source.and_then(|source| self.both_break(source));
        breaks.filter(|(old, _)| old.trailing == sent.trailing).map_or(sent.trailing, |(_, real)| real.trailing)
    }

    /// `None` if lines are added where `old` left out a blank line, and could stand on either side of it.
    fn blanks(&self, hunk: &Hunk, index: usize, sent: LineBreak<'a>) -> Option<&'a str> {
        let sources = hunk.sources(index).into_iter().flatten().filter(|&source| self.is_inner(source));
        let kept = sources.filter_map(|it| self.both_break(it)).filter(|it| it.0.blank_lines() == sent.blank_lines());
        let Some(real) = kept.map(|(_, real)| real).max_by_key(|real| real.blank_lines()) else {
            return Some(sent.blanks);
        };
        let lines = |text: &Tokens, gaps: &RangeInclusive<usize>| gaps.clone().filter(|&it| text.breaks_at(it)).count();
        if lines(self.new, &hunk.new) <= lines(self.old, &hunk.old) {
            return Some(real.blanks);
        }
        let is_above = index == *hunk.new.start();
        let other = LineBreak::of(self.new.gap(if is_above { *hunk.new.end() } else { *hunk.new.start() }));
        let other_blanks = other.filter(|_| !hunk.removes()).map_or(0, LineBreak::blank_lines);
        if real.blank_lines() == sent.blank_lines() {
            return Some(if is_above || other_blanks != sent.blank_lines() { real.blanks } else { sent.blanks });
        }
        if sent.blank_lines() > 0 {
            return Some(if real.blanks.is_empty() && other_blanks > 0 { sent.blanks } else { real.blanks });
        }
        if other_blanks > 0 {
            return Some(sent.blanks);
        }
        // Lines that are deeper than the one below end the block above.
        let below = self.new.indent(*hunk.new.end()).filter(|_| !hunk.removes())?;
        let mut added = (*hunk.new.start()..*hunk.new.end()).filter_map(|index| self.new.indent(index));
        added.all(|indent| indent.len() > below.len()).then_some(if is_above { sent.blanks } else { real.blanks })
    }

    fn indent(&mut self, hunk: &Hunk, index: usize) -> Option<String> {
        let sent = self.new.indent(index)?;
        let [after_kept, before_kept] = hunk.sources(index);
        let source = before_kept.or(after_kept.filter(|_| hunk.removes()));
        let shows_indent = |&source: &usize| source < self.old.count() && (source > 0 || !self.old.gap(0).is_empty());
        let kept = source.filter(shows_indent).filter(|&source| self.old.indent(source) == Some(sent));
        match kept.and_then(|source| self.place.indent(source)) {
            Some(real) if self.levels.follow_old_text() => Some(real.into()),
            _ => self.convert(index),
        }
    }

    fn convert(&mut self, index: usize) -> Option<String> {
        let new = self.new;
        let line = if index < new.count() { new.token(index) } else { "" };
        let above = self
            .line
            .as_ref()
            .and_then(|(first, real)| Some((new.stretch(&(*first..index)), (new.indent(*first)?, real.as_str()))));
        self.levels.convert(new.indent(index)?, line, above)
    }

    /// The line breaks of an edge of `new`, less those that `old` has beyond the file's.
    fn edge_breaks(old: &str, real: &str, new: &str) -> String {
        let (old, real, new) = (line_breaks(old), line_breaks(real), line_breaks(new));
        let keeps_lines_apart = usize::from(real > 0 && new > 0);
        "\n".repeat((new + real).saturating_sub(old).max(keeps_lines_apart))
    }

    fn lead(&mut self, hunk: &Hunk) -> Option<String> {
        let (old, real, new) = (self.old.gap(0), self.place.real.gap(0), self.new.gap(0));
        // A line that moves up to a start without indentation may keep its own depth, or take that of the start.
        let own = self.place.indent(*hunk.old.end()).filter(|&own| self.old.indent(*hunk.old.end()) == Some(own));
        let moves_up = hunk.removes() && !hunk.adds() && old.is_empty() && new.is_empty();
        if moves_up
            && !self.place.is_loose_match
            && own.zip(self.place.indent(0)).is_some_and(|(own, first)| own != first)
        {
            return None;
        }
        if old == new && (self.levels.follow_old_text() || old.is_empty()) {
            return Some(real.into());
        }
        if !self.place.starts_line {
            return (self.is_prose || !self.place.is_joined_above(self.old)).then(|| new.into());
        }
        Some(Self::edge_breaks(old, real, new) + &self.indent(hunk, 0)?)
    }

    fn trail(&mut self, hunk: &Hunk) -> Option<String> {
        let (old, real, new) = (self.old.last_gap(), self.place.real.last_gap(), self.new.last_gap());
        let Some(sent) = LineBreak::of(new).filter(|_| self.place.ends_line) else {
            let may_change = self.is_prose || !self.place.is_joined_below(self.old);
            return if old == new { Some(real.into()) } else { may_change.then(|| new.into()) };
        };
        let trailing = self.trailing(hunk, self.new.count(), sent);
        if LineBreak::of(old).is_some_and(|old| (old.blanks, old.indent) == (sent.blanks, sent.indent)) {
            return Some([trailing, real.find('\n').map_or("", |start| &real[start..])].concat());
        }
        let indent = if sent.indent.is_empty() { String::new() } else { self.convert(self.new.count())? };
        Some([trailing, &Self::edge_breaks(old, real, new), &indent].concat())
    }

    /// For a `newText` that is only whitespace.
    fn blank(&mut self) -> Option<String> {
        let (old, place, new) = (self.old, self.place, self.new.text);
        if place.is_joined_above(old) || place.is_joined_below(old) {
            return None;
        }
        if !place.starts_line {
            return Some(new.into());
        }
        let edges = |text: &Tokens| [text.gap(0), text.last_gap()].concat();
        let breaks = Self::edge_breaks(&edges(old), &edges(&place.real), new);
        let indent = self.new.indent(0)?;
        // What follows the span stays on the first line, so that line keeps its indentation.
        let leaves_rest = !place.ends_line || old.indent(old.count()).is_some_and(|indent| !indent.is_empty());
        if old.indent(0) == Some(indent) && (leaves_rest || !indent.is_empty()) {
            return Some(breaks + place.indent(0)?);
        }
        Some(breaks + &if indent.is_empty() { String::new() } else { self.convert(0)? })
    }
}
