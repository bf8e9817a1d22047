//! Carries the file's blank lines into `newText`.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::lines::{Block, Line};

/// The blank lines above each line of `new`: the file's where the edit kept a gap as it was, and otherwise its own.
/// `None` if lines were added at a gap that the edit did not know of, and could stand on either side of it.
pub fn carry<'a>(old: &Block, matched: &[Line<'a>], new: &Block<'a>) -> Option<Vec<&'a str>> {
    let origins = origins(&old.lines, &new.lines);
    let mut survives = vec![false; old.lines.len()];
    for &origin in origins.iter().flatten() {
        survives[origin] = true;
    }
    let gap = |(index, line): (usize, &Line<'a>)| {
        let Some(previous) = index.checked_sub(1) else { return Some("") };
        let is_kept = |&origin: &usize| {
            origin > 0 && old.lines.get(origin).is_some_and(|sent| sent.blanks_above() == line.blanks_above())
        };
        let below_previous = origins[previous].map(|origin| origin + 1).filter(is_kept);
        let below_previous = below_previous.filter(|&origin| !line.gap.is_empty() || !survives[origin]);
        let Some(origin) = origins[index].filter(is_kept).or(below_previous) else { return Some(line.gap) };
        let has_one_place = || {
            let (upper, lower) = (&old.lines[origin - 1], &old.lines[origin]);
            let is_added = |&index: &usize| origins[index].is_none();
            let above: Vec<_> = (0..index).rev().take_while(is_added).map(|index| &new.lines[index]).collect();
            let below: Vec<_> = (index..origins.len()).take_while(is_added).map(|index| &new.lines[index]).collect();
            let ends_block = above.iter().all(|added| added.indent.len() > line.indent.len());
            let heads_block = below.iter().skip(1).all(|added| added.indent.len() > line.indent.len());
            let starts_anew = line.indent == lower.indent && (heads_block || lower.indent.len() < upper.indent.len());
            (ends_block || (!survives[origin - 1] && first_replaces(&above, upper)))
                && (starts_anew || first_replaces(&below, lower))
        };
        (!line.gap.is_empty() || matched[origin].gap.is_empty() || has_one_place()).then_some(matched[origin].gap)
    };
    new.lines.iter().enumerate().map(gap).collect()
}

/// Whether the first of `added` takes the place of `removed`: it is alone, or starts more like it than the others do.
fn first_replaces(added: &[&Line], removed: &Line) -> bool {
    let likeness = |line: &Line| line.rest.bytes().zip(removed.rest.bytes()).take_while(|(a, b)| a == b).count();
    let mut likenesses = added.iter().map(|line| likeness(line));
    likenesses.next().is_none_or(|first| likenesses.all(|other| other < first))
}

/// For each new line, the old line that it repeats or replaces.
fn origins(old: &[Line], new: &[Line]) -> Vec<Option<usize>> {
    let is_same = |(left, right): &(&Line, &Line)| left.words() == right.words();
    let head = old.iter().zip(new).take_while(is_same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(is_same).count();
    let mut unique = HashMap::new();
    for (index, line) in old.iter().enumerate().take(old.len() - tail).skip(head) {
        unique.entry(line.words()).and_modify(|origin| *origin = None).or_insert(Some(index));
    }
    let kept: HashSet<_> = new[head..new.len() - tail].iter().map(Line::words).collect();
    let replaces = |index: usize| old.len() == new.len() && !kept.contains(old[index].words());
    let origin = |(index, line): (usize, &Line)| match index {
        _ if index < head => Some(index),
        _ if index >= new.len() - tail => Some(index + old.len() - new.len()),
        _ => unique.get(line.words()).copied().flatten().or(replaces(index).then_some(index)),
    };
    new.iter().enumerate().map(origin).collect()
}

/// Widens `span` by the line breaks around `old` that the file has, and says how many go before and after `new`.
pub fn edges(text: &str, span: Range<usize>, old: &Block, new: &Block) -> (Range<usize>, (usize, usize)) {
    let (before, after) = (&text[..span.start], &text[span.end..]);
    let blank_from = before.trim_end().len();
    let above = before[blank_from..].rmatch_indices('\n').take(old.lead).map(|(index, _)| blank_from + index);
    let blank = &after[..after.len() - after.trim_start().len()];
    let below = blank.match_indices('\n').take(old.trail).map(|(index, _)| span.end + index + 1);
    let (above, below): (Vec<_>, Vec<_>) = (above.collect(), below.collect());
    let breaks = |sent: usize, found: usize, wanted: usize| {
        let keeps_lines_apart = usize::from(found > 0 && wanted > 0);
        wanted.saturating_sub(sent - found).max(keeps_lines_apart)
    };
    let widened = above.last().copied().unwrap_or(span.start)..below.last().copied().unwrap_or(span.end);
    (widened, (breaks(old.lead, above.len(), new.lead), breaks(old.trail, below.len(), new.trail)))
}
