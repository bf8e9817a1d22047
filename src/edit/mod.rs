//! Edits whose `oldText` drifted from the file: find the one place, then apply only the change.
//!
//! `reading` removes what was copied along with the text. `place` finds where the file has the same words, and `stale`
//! checks that against the conversation. `change` compares the two texts, and `merge` carries the difference onto the
//! file's own bytes, with `levels` for the indentation of new lines.

mod change;
pub mod closest;
pub mod every_place;
mod file;
mod language;
pub mod letters;
mod levels;
pub mod matching;
mod merge;
mod place;
mod printout;
mod reading;
pub mod search;
pub mod seen;
pub mod stale;
mod syntax;
#[cfg(test)]
mod tests;
mod tokens;

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use memchr::memmem;

use crate::history::History;
use file::File;
use letters::{Letters, letters};
use matching::{fuzzy, to_lf};
use place::Place;
use reading::Reading;
use search::find_all;
use stale::Found;
use tokens::{Tokens, line_breaks};

/// Each stretch with the letters of an `oldText` is checked token by token, so their number is capped.
const MOST_CANDIDATES: usize = 32;

#[derive(Debug, Clone, Copy)]
pub struct Edit<'a> {
    pub old: &'a str,
    pub new: &'a str,
    pub replaces_all: bool,
}

/// An edit that the host will find exactly once. Its line ends are LF, which the host turns into the file's own.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Replacement {
    pub old_text: String,
    pub new_text: String,
}

/// An edit that has its place.
struct Landing {
    /// Its index in the call.
    index: usize,
    /// If the host would not find it: its `oldText`, and how often the file has those letters.
    missed: Option<(String, usize)>,
    core: Range<usize>,
    span: Range<usize>,
    new_text: String,
}

/// For each edit of a call on the file at `path`, its anchored form, or `None` where it is to stay as it was sent.
pub fn anchor(path: &Path, file: &str, edits: &[Edit], history: &History) -> Vec<Option<Replacement>> {
    let text = matching::content(file);
    let olds: Vec<_> = edits.iter().map(|edit| to_lf(edit.old)).collect();
    let exact = find_all(&text, &olds, 1);
    let inexact: Vec<_> = (0..edits.len()).filter(|&index| exact[index].is_empty()).collect();
    let mut anchored = vec![None; edits.len()];
    if inexact.is_empty() {
        return anchored;
    }
    let file = File::new(path, &text);
    let (mut landings, loose_matches) = land(&file, edits, &inexact);

    let missed: Vec<_> = landings
        .iter()
        .filter_map(|it| {
            it.missed.as_ref().map(|(old, candidates)| Found { old, core: it.core.clone(), candidates: *candidates })
        })
        .collect();
    let mut are_stale = stale::are_stale(&text, Some(path), &missed, history).into_iter();
    landings.retain(|landing| landing.missed.is_none() || are_stale.next() == Some(false));

    let taken = exact.iter().zip(&olds).filter_map(|(starts, old)| Some((*starts.first()?, starts[0] + old.len())));
    for (index, replacement) in make_unique(&file, &landings, taken.collect()) {
        anchored[index] = Some(replacement);
    }
    // One loose match makes Pi treat the whole call loosely, and an anchored neighbour might then overlap it.
    if loose_matches.iter().any(|&index| anchored[index].is_none()) {
        for index in loose_matches {
            anchored[index] = None;
        }
    }
    anchored
}

/// The edits that have a place, and the indices of those that the host would match loosely.
fn land(file: &File, edits: &[Edit], inexact: &[usize]) -> (Vec<Landing>, Vec<usize>) {
    let texts = inexact.iter().flat_map(|&index| [edits[index].old, edits[index].new]).map(|text| fuzzy(&to_lf(text)));
    let loose = find_all(&file.fuzzy, &texts.collect::<Vec<_>>(), 2);
    let fuzzy_letters = LazyCell::new(|| Letters::new(&file.fuzzy));
    let (mut landings, mut missed) = (Vec::new(), Vec::new());
    for (&index, found) in inexact.iter().zip(loose.chunks(2)) {
        let (old, new) = (to_lf(edits[index].old), to_lf(edits[index].new));
        match found[0][..] {
            [start] if fuzzy_letters.text.len() == file.letters.text.len() => {
                landings.extend(land_loose_match(file, index, fuzzy_letters.index_at(start), &old, &new));
            }
            // Where `newText` is in the file, the edit may have been made.
            [] if found[1].is_empty() || new.trim().is_empty() => {
                missed.push((index, reading::readings(file, &old, &new)));
            }
            _ => {}
        }
    }
    let needles: Vec<_> = missed.iter().flat_map(|(_, readings)| readings).map(|it| letters(&it.old)).collect();
    let found = find_all(&file.letters.text, &needles, MOST_CANDIDATES + 1);
    let mut candidates = found
        .into_iter()
        .zip(&needles)
        .map(|(starts, needle)| starts.into_iter().map(|start| start..start + needle.len()).collect::<Vec<_>>());
    for (index, readings) in &missed {
        let candidates: Vec<_> = candidates.by_ref().take(readings.len()).collect();
        // The reading that changes least wins, even when its answer is that there are several places.
        let best = readings.iter().zip(candidates).find(|(_, candidates)| !candidates.is_empty());
        let best = best.filter(|(_, it)| it.len() <= if edits[*index].replaces_all { 1 } else { MOST_CANDIDATES });
        landings.extend(best.and_then(|(reading, candidates)| land_miss(file, *index, reading, candidates)));
    }
    let loose_matches = inexact.iter().zip(loose.chunks(2)).filter(|(_, found)| found[0].len() == 1);
    (landings, loose_matches.map(|(&index, _)| index).collect())
}

/// The host would find the place, and then rewrite its lines in plain forms.
fn land_loose_match(file: &File, index: usize, first_letter: usize, old: &str, new: &str) -> Option<Landing> {
    let (length, old) = (letters(old).len(), Tokens::new(old));
    let place = Place::at(file, first_letter..first_letter + length, &old, true)?;
    let new_text = merge::merge(file, &old, &place, &Tokens::new(new))?;
    Some(Landing { index, missed: None, core: place.core, span: place.span, new_text })
}

fn land_miss(file: &File, index: usize, reading: &Reading, candidates: Vec<Range<usize>>) -> Option<Landing> {
    let (old, new) = (Tokens::new(&reading.old), Tokens::new(reading.new.as_deref()?));
    let count = candidates.len();
    let places = candidates.into_iter().filter_map(|letters| Place::at(file, letters, &old, false));
    let [place] = places.filter(|place| place.fits(file, &old, reading)).collect::<Vec<_>>().try_into().ok()?;

    let first_line = || file.line_number(place.core.start).saturating_sub(line_breaks(old.gap(0)));
    let has_other_number = reading.numbering.is_some_and(|numbering| !numbering.fits(file, first_line()));
    // The start of a line at another depth says too little about which line is meant.
    let is_start_of_line = !place.ends_line
        && !old.text.trim().contains('\n')
        && old.text.trim() == place.real.text.trim()
        && place.indent(0).is_some_and(|real| !old.gap(0).is_empty() && old.indent(0) != Some(real));
    let changes_only_whitespace =
        old.text.split_whitespace().collect::<String>() == new.text.split_whitespace().collect::<String>();
    if has_other_number || is_start_of_line || changes_only_whitespace || is_inserted(file, &place, new.text) {
        return None;
    }
    let new_text = merge::merge(file, &old, &place, &new)?;
    Some(Landing { index, missed: Some((reading.old.clone(), count)), core: place.core, span: place.span, new_text })
}

/// An insertion keeps its `oldText`, so it would match again after it was made.
fn is_inserted(file: &File, place: &Place, new: &str) -> bool {
    let (start, end) = (file.letters.index_at(place.core.start), file.letters.index_at(place.core.end));
    let (all, new) = (file.letters.text.as_bytes(), letters(new));
    let added = new.len().saturating_sub(end - start);
    added > 0 && memmem::find(&all[start.saturating_sub(added)..all.len().min(end + added)], new.as_bytes()).is_some()
}

/// Hosts match parts of words too, so a place may need the whitespace beside it to be found once. No other text is
/// added, since the model may not have seen it. `taken` holds the start and the end of the other edits.
fn make_unique(file: &File, landings: &[Landing], mut taken: BTreeMap<usize, usize>) -> Vec<(usize, Replacement)> {
    let text = file.text;
    let widenings = |span: &Range<usize>| {
        let start = span.start - usize::from(text[..span.start].ends_with(['\n', '\t', ' ']));
        let end = span.end + usize::from(text[span.end..].starts_with('\n'));
        [span.clone(), span.start..end, start..span.end, start..end]
    };
    let contexts = landings.iter().flat_map(|landing| widenings(&landing.span));
    let needles: Vec<_> = contexts.map(|context| fuzzy(&text[context])).collect();
    let found = find_all(&file.fuzzy, &needles, 2);
    let replace = |(landing, found): (&Landing, &[Vec<usize>])| {
        let is_free = |it: &Range<usize>| taken.range(..it.end).next_back().is_none_or(|(_, &end)| end <= it.start);
        let (context, _) =
            widenings(&landing.span).into_iter().zip(found).find(|(it, found)| found.len() == 1 && is_free(it))?;
        taken.insert(context.start, context.end);
        let span = &landing.span;
        let new_text = [&text[context.start..span.start], &landing.new_text, &text[span.end..context.end]].concat();
        (new_text != text[context.clone()])
            .then(|| (landing.index, Replacement { old_text: text[context].into(), new_text }))
    };
    landings.iter().zip(found.chunks(4)).filter_map(replace).collect()
}
