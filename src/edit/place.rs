//! The places of a file that an `oldText` matches.

use std::ops::Range;

use super::Drift;
use super::indentation::has_same_nesting;
use super::lines::{Block, File, Joined};
use super::matching::occurrences;
use super::reading::Reading;

/// Each candidate is checked line by line, so their number is capped to keep the search linear.
const MOST_CANDIDATES: usize = 32;

pub struct Place {
    /// The index of the first matched line among the file's lines.
    pub first: usize,
    pub span: Range<usize>,
    pub reindents: bool,
}

/// `None` if there are too many to tell apart.
pub fn find(file: &File, reading: &Reading) -> Option<Vec<Place>> {
    let old = Block::new(&reading.old);
    if old.lines.is_empty() {
        return Some(Vec::new());
    }
    let mut places = whole_lines(file, &old)?;
    if let Some(numbering) = &reading.numbering {
        if let [place] = &places[..]
            && !numbering.fits(file, (file.lines[place.first].number + 1).saturating_sub(old.lines[0].number))
        {
            return None;
        }
        return Some(places);
    }
    // Where both kinds match, the text is a part of the line, as it would be for Pi.
    let parts = parts_of_lines(file, &old, reading.drifts.contains(&Drift::ReadFooter))?;
    places.retain(|place| parts.iter().all(|part| part.first != place.first));
    places.extend(parts);
    Some(places)
}

fn candidates(text: &str, part: &str) -> Option<Vec<usize>> {
    let starts: Vec<_> = occurrences(text, part).take(MOST_CANDIDATES + 1).collect();
    (starts.len() <= MOST_CANDIDATES).then_some(starts)
}

/// Matches whatever the indentation and the blank lines.
fn whole_lines(file: &File, old: &Block) -> Option<Vec<Place>> {
    let joined = file.joined(false);
    let place = |start: usize| {
        let (first, _) = joined.locate(start + 1);
        let matched = &file.lines[first..][..old.lines.len()];
        let reindents = old.lines.iter().zip(matched).any(|(sent, real)| sent.indent != real.indent);
        let span = matched[0].start..matched.last()?.end();
        (!reindents || has_same_nesting(&old.lines, matched)).then_some(Place { first, span, reindents })
    };
    Some(candidates(&joined.text, &Joined::new(&old.lines, false).text)?.into_iter().filter_map(place).collect())
}

/// Matches whatever the blank lines, and may start or end inside a line.
fn parts_of_lines(file: &File, old: &Block, ends_line: bool) -> Option<Vec<Place>> {
    let (joined, sent) = (file.joined(true), Joined::new(&old.lines, true).text);
    let last = old.lines.last()?;
    let starts_line = old.lead > 0 || !old.lines[0].indent.is_empty();
    let ends_line = ends_line || old.trail > 0 || last.rest != last.words();
    let part = &sent[usize::from(!starts_line)..sent.len() - usize::from(!ends_line)];
    let place = |start: usize| {
        let start = start + usize::from(starts_line);
        let (first, column) = joined.locate(start);
        let (last, last_column) = joined.locate(start + sent.len() - 2);
        let end = if ends_line { file.lines[last].end() } else { file.lines[last].start + last_column };
        Place { first, span: file.lines[first].start + column..end, reindents: false }
    };
    Some(candidates(&joined.text, part)?.into_iter().map(place).collect())
}
