//! Edits whose `oldText` drifted from the file.
//!
//! `reading` removes what was copied along with the text, `place` finds the one place that matches, and `indentation`
//! and `blank_lines` carry the correction into `newText`, where `steps` checks it. `matching` mirrors how Pi itself
//! finds text.

mod blank_lines;
mod indentation;
mod lines;
pub mod matching;
mod place;
mod reading;
mod steps;
#[cfg(test)]
mod tests;

use std::ops::Range;

use memchr::memmem;

use lines::{Block, File};
use matching::{fuzzy, to_lf};
use place::Place;
use reading::Reading;

/// An edit that Pi will find exactly once. Its line ends are LF, which Pi turns into the file's own.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Anchored {
    pub old_text: String,
    pub new_text: String,
    pub drifts: Vec<Drift>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Drift {
    Indentation,
    BlankLines,
    LineNumbers,
    ReadFooter,
    EscapedQuotes,
}

/// For each `(oldText, newText)`, its anchored form, or `None` where the edit is to stay as it was sent.
pub fn anchor(file: &str, edits: &[(&str, &str)]) -> Vec<Option<Anchored>> {
    let is_found: Vec<_> = edits.iter().map(|(old, _)| contains(file, old)).collect();
    if !is_found.contains(&false) {
        return vec![None; edits.len()];
    }
    let text = matching::content(file);
    let file = File::new(&text);
    let anchor_missing = |(&(old, new), is_found): (_, bool)| {
        if is_found { None } else { anchor_one(&file, &to_lf(old), &to_lf(new)) }
    };
    edits.iter().zip(is_found).map(anchor_missing).collect()
}

fn anchor_one(file: &File, old: &str, new: &str) -> Option<Anchored> {
    let pi_finds = |text: &str| contains(file.text, text) || contains(&file.fuzzy, &fuzzy(text));
    if pi_finds(old) || (!new.is_empty() && pi_finds(new)) {
        return None;
    }
    // The reading that changes least wins, even when its answer is that there are several places.
    let (reading, places) = reading::readings(file, old, new).into_iter().find_map(|reading| {
        let places = place::find(file, &reading);
        (!matches!(places.as_deref(), Some([]))).then_some((reading, places))
    })?;
    let [place] = places?.try_into().ok()?;
    rewrite(file, &reading, &place)
}

fn rewrite(file: &File, reading: &Reading, place: &Place) -> Option<Anchored> {
    let (old, new) = (Block::new(&reading.old), Block::new(reading.new.as_deref()?));
    if old.letters().eq(new.letters()) || (old.tail != new.tail && !new.lines.is_empty()) {
        return None;
    }
    let matched = &file.lines[place.first..][..old.lines.len()];
    let indents = if place.reindents {
        indentation::carry(file, &old, matched, &new)
    } else {
        indentation::keep(file, matched, &new)
    }?;
    let gaps = blank_lines::carry(&old, matched, &new)?;
    let (span, (lead, trail)) = blank_lines::edges(file.text, place.span.clone(), &old, &new);

    let mut new_text = "\n".repeat(lead);
    for (index, line) in new.lines.iter().enumerate() {
        let separator = if index == 0 { "" } else { "\n" };
        new_text.extend([separator, gaps[index], &indents[index], line.rest]);
    }
    new_text.push_str(&"\n".repeat(trail));
    if is_applied(file.text, &span, &new_text) {
        return None;
    }

    let gaps_differ = old.lines.iter().zip(matched).skip(1).any(|(sent, real)| sent.gap != real.gap);
    let mut drifts = reading.drifts.clone();
    drifts.extend(place.reindents.then_some(Drift::Indentation));
    drifts.extend((gaps_differ || drifts.is_empty()).then_some(Drift::BlankLines));
    let context = unique_context(file, span.clone())?;
    let new_text = [&file.text[context.start..span.start], &new_text, &file.text[span.end..context.end]].concat();
    Some(Anchored { old_text: file.text[context].into(), new_text, drifts })
}

/// An insertion keeps its `oldText`, so it would match again after it was made.
fn is_applied(text: &str, span: &Range<usize>, new_text: &str) -> bool {
    let Some(added) = new_text.len().checked_sub(span.len()) else { return false };
    let around = span.start.saturating_sub(added)..text.len().min(span.end + added);
    memmem::find(&text.as_bytes()[around], new_text.as_bytes()).is_some()
}

/// Pi matches parts of lines too, so a unique line may need its neighbours to be unique there.
fn unique_context(file: &File, span: Range<usize>) -> Option<Range<usize>> {
    let text = file.text;
    let widened = [1, 2, 4, 8, 16].into_iter().flat_map(|breaks| {
        let start = text[..span.start].rmatch_indices('\n').nth(breaks - 1).map_or(0, |(index, _)| index);
        let after = text[span.end..].match_indices('\n').nth(breaks - 1);
        let end = after.map_or(text.len(), |(index, _)| span.end + index + 1);
        [span.start..end, start..span.end, start..end]
    });
    std::iter::once(span.clone()).chain(widened).find(|context| {
        let needle = &text[context.clone()];
        memmem::find(text.as_bytes(), needle.as_bytes()) == Some(context.start)
            && matching::occurrences(&file.fuzzy, &fuzzy(needle)).take(2).count() == 1
    })
}

pub fn contains(text: &str, part: &str) -> bool {
    memmem::find(text.as_bytes(), part.as_bytes()).is_some()
}
