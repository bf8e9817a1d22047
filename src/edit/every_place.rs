//! Turns an edit of every occurrence into edits that each match once, for a tool that knows no other kind.

use std::ops::Range;

use memchr::memmem;

use super::matching::{content, fuzzy, to_lf};
use super::search::find_all;
use super::seen::are_seen;
use super::{Edit, Replacement};
use crate::history::History;

/// Each edit that is spelt out takes passes over the file.
const MOST_SPELT_OUT: usize = 32;

/// For each edit that `replaces_all` and has several places, its replacements. `None` if there is no such edit, or if
/// one needs lines that the model has not seen or that another edit changes.
pub fn spell_out(file: &str, edits: &[Edit], history: &History) -> Option<Vec<Option<Vec<Replacement>>>> {
    let text = content(file);
    let olds: Vec<_> = edits.iter().map(|edit| to_lf(edit.old)).collect();
    let found = find_all(&text, &olds, 2);
    let is_spelt_out = |index: usize| edits[index].replaces_all && found[index].len() > 1;
    if !(1..=MOST_SPELT_OUT).contains(&(0..edits.len()).filter(|&index| is_spelt_out(index)).count()) {
        return None;
    }
    let mut changes = Vec::new();
    for (index, old) in olds.iter().enumerate() {
        let starts = if is_spelt_out(index) {
            memmem::find_iter(text.as_bytes(), &**old).collect()
        } else {
            found[index].clone()
        };
        changes.extend(starts.into_iter().map(|start| (start..start + old.len(), index)));
    }
    changes.sort_by_key(|(range, _)| range.start);
    let is_repeated = |index: usize| !is_spelt_out(index) && found[index].len() > 1;
    if (0..edits.len()).any(is_repeated) || !changes.is_sorted_by(|left, right| left.0.end <= right.0.start) {
        return None;
    }

    let wanted = changes.iter().filter(|(_, index)| is_spelt_out(*index)).map(|(range, _)| range.clone());
    let blocks = Lines::new(&text, history).unique_blocks(wanted)?;
    let mut spelt: Vec<Option<Vec<_>>> = (0..edits.len()).map(|index| is_spelt_out(index).then(Vec::new)).collect();
    // A block takes in every change that it touches, whichever edit it comes from.
    let mut changes = changes.into_iter().peekable();
    for block in blocks {
        while changes.next_if(|(range, _)| range.end <= block.start).is_some() {}
        let (mut new_text, mut at, mut owner) = (String::new(), block.start, None);
        while let Some((range, index)) = changes.next_if(|(range, _)| range.start < block.end) {
            new_text.extend([text.get(at..range.start)?, &to_lf(edits[index].new)]);
            at = range.end;
            spelt[index].get_or_insert_default();
            owner = owner.or(Some(index));
        }
        new_text.push_str(text.get(at..block.end)?);
        spelt[owner?].as_mut()?.push(Replacement { old_text: text[block].into(), new_text });
    }
    Some(spelt)
}

struct Lines<'a> {
    text: &'a str,
    /// Where each line starts, and where the last ends.
    starts: Vec<usize>,
    is_seen: Vec<bool>,
}

impl<'a> Lines<'a> {
    fn new(text: &'a str, history: &History) -> Self {
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        let ends = lines.iter().scan(0, |end, line| {
            *end += line.len();
            Some(*end)
        });
        Self { text, starts: std::iter::once(0).chain(ends).collect(), is_seen: are_seen(&lines, &[], history) }
    }

    /// Runs of seen lines that hold all of `wanted`, and that Pi finds once each.
    fn unique_blocks(&self, wanted: impl Iterator<Item = Range<usize>>) -> Option<Vec<Range<usize>>> {
        let line_at = |offset| self.starts.partition_point(|&start| start <= offset) - 1;
        let mut blocks = joined(wanted.map(|range| line_at(range.start)..line_at(range.end - 1) + 1));
        if blocks.iter().any(|block| self.is_seen[block.clone()].contains(&false)) {
            return None;
        }
        let comparable = fuzzy(self.text);
        loop {
            let ranges: Vec<_> = blocks.iter().map(|block| self.starts[block.start]..self.starts[block.end]).collect();
            let needles: Vec<_> = ranges.iter().map(|range| fuzzy(&self.text[range.clone()])).collect();
            let found = find_all(&comparable, &needles, 2);
            if found.iter().all(|starts| starts.len() == 1) {
                return Some(ranges);
            }
            let grown =
                blocks.iter().zip(found).map(|(it, found)| if found.len() == 1 { it.clone() } else { self.grown(it) });
            let mut grown: Vec<_> = grown.collect();
            grown.sort_by_key(|block| block.start);
            let grown = joined(grown.into_iter());
            if grown == blocks {
                return None;
            }
            blocks = grown;
        }
    }

    /// Each side grows by the block's own size, so few rounds are needed.
    fn grown(&self, block: &Range<usize>) -> Range<usize> {
        let above = self.is_seen[..block.start].iter().rev().take(block.len()).take_while(|&&is_seen| is_seen).count();
        let below = self.is_seen[block.end..].iter().take(block.len()).take_while(|&&is_seen| is_seen).count();
        block.start - above..block.end + below
    }
}

/// Sorted ranges, with those that overlap made one.
fn joined(ranges: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let mut joined: Vec<Range<usize>> = Vec::new();
    for range in ranges {
        match joined.last_mut() {
            Some(last) if range.start < last.end => last.end = last.end.max(range.end),
            _ => joined.push(range),
        }
    }
    joined
}
