//! Tells the place that the model read from a twin of it.
//!
//! An `oldText` that the conversation shows exactly, and that the file lacks, has changed since. A formatter leaves the
//! words around it as they were. Other words around it mean that the same lines were found somewhere else.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use memchr::memmem;

use super::letters::{Letters, letters};
use super::matching::to_lf;
use super::printout::{LEFT_OUT, file_text};
use super::search::find_all;
use crate::history::{History, Origin};

/// This many letters and digits must agree on each side. Marks do not count, since formatters change them.
const ENOUGH: usize = 24;
/// How far to look, in bytes, to tell twins apart.
const REACH: usize = 1024;
const MOST_SIGHTINGS: usize = 64;
/// The latest edits, which are applied to what was shown before them.
const MOST_REPLAYED: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    /// All of the file.
    Written,
    /// Some of the file.
    Part,
    /// What an edit took out of the file.
    Removed,
    /// A command's output, which may be of the file.
    Output,
    Other,
}

/// What the conversation has shown since the file was last written whole, newest first, as one text.
#[derive(Default)]
struct Views {
    text: String,
    parts: Vec<(Range<usize>, Source)>,
}

impl Views {
    fn new(path: Option<&Path>, history: &History) -> Self {
        let is_file = |other: &Path| path.is_none_or(|path| path == other);
        let (mut views, mut edits, mut inserted) = (Self::default(), Vec::new(), Cow::from(""));
        for shown in history.texts().rev() {
            let (source, text) = match &shown.origin {
                Origin::Written(other) if is_file(other) => (Source::Written, to_lf(&shown.text)),
                Origin::Read(other) if is_file(other) => (Source::Part, file_text(&shown.text)),
                Origin::Inserted(other) if is_file(other) => {
                    inserted = to_lf(&shown.text);
                    views.add(&inserted, Source::Part);
                    continue;
                }
                Origin::Replaced(other) if is_file(other) => {
                    let removed = to_lf(&shown.text);
                    views.add(&removed, Source::Removed);
                    edits.extend((edits.len() < MOST_REPLAYED).then(|| (removed, std::mem::take(&mut inserted))));
                    continue;
                }
                Origin::Result => (Source::Output, file_text(&shown.text)),
                _ => (Source::Other, to_lf(&shown.text)),
            };
            let mut edited = Cow::from(&*text);
            for (old, new) in edits.iter().rev().filter(|_| source != Source::Other) {
                if let Some(start) = memmem::find(edited.as_bytes(), old.as_bytes()) {
                    edited.to_mut().replace_range(start..start + old.len(), new);
                }
            }
            if let Cow::Owned(edited) = edited {
                views.add(&edited, source);
            }
            views.add(&text, source);
            if source == Source::Written && path.is_some() {
                break;
            }
        }
        views
    }

    fn add(&mut self, text: &str, source: Source) {
        for part in text.split(LEFT_OUT) {
            self.parts.push((self.text.len()..self.text.len() + part.len(), source));
            self.text.push_str(part);
            self.text.push(LEFT_OUT);
        }
    }

    fn part_at(&self, offset: usize) -> usize {
        self.parts.partition_point(|(range, _)| range.end < offset)
    }
}

/// The texts before and after a place.
#[derive(Clone, Copy)]
struct Surroundings<'a>(&'a str, &'a str);

fn words(text: &str) -> impl DoubleEndedIterator<Item = char> {
    text.chars().filter(|c| c.is_alphanumeric())
}

impl<'a> Surroundings<'a> {
    fn new(text: &'a str, whole: &Range<usize>, core: &Range<usize>) -> Self {
        let start = text.ceil_char_boundary(core.start.saturating_sub(REACH).max(whole.start));
        let end = text.floor_char_boundary((core.end + REACH).min(whole.end));
        Self(&text[start..core.start], &text[core.end..end.max(core.end)])
    }

    fn agreement(self, other: Self) -> [usize; 2] {
        let is_same = |(left, right): &(char, char)| left == right;
        let before = words(self.0).rev().zip(words(other.0).rev()).take_while(is_same).count();
        [before, words(self.1).zip(words(other.1)).take_while(is_same).count()]
    }

    fn is_bare(self) -> bool {
        words(self.0).chain(words(self.1)).next().is_none()
    }

    /// For each side, whether `other` has enough of its words, or all that there are.
    fn is_found_in(self, other: Self) -> [bool; 2] {
        let (known, agreed) = (self.agreement(self), self.agreement(other));
        [0, 1].map(|side| agreed[side] >= known[side].min(ENOUGH))
    }

    /// Whether both sides agree as far as both go. Where a file ends, a command that wrote or printed it may go on.
    fn overlaps(self, other: Self) -> bool {
        (0..2).all(|side| self.is_found_in(other)[side] || other.is_found_in(self)[side])
    }

    /// Whether it has words around it, and no side that has some is found in `other`.
    fn is_unlike(self, other: Self) -> bool {
        let (known, is_found) = (self.agreement(self), self.is_found_in(other));
        !self.is_bare() && (0..2).all(|side| known[side] == 0 || !is_found[side])
    }

    /// The nearest whole line with words on each side.
    fn neighbours(self) -> impl Iterator<Item = String> {
        let spelt = |line: &str| Some(words(line).collect::<String>()).filter(|words| !words.is_empty());
        [self.0.rsplit('\n').skip(1).find_map(spelt), self.1.split('\n').skip(1).find_map(spelt)].into_iter().flatten()
    }
}

/// A place that was found for an `oldText`.
#[derive(Clone)]
pub struct Found<'a> {
    pub old: &'a str,
    pub core: Range<usize>,
    /// How often the file has the letters of `old`.
    pub candidates: usize,
}

/// For each place, whether the conversation shows that another one was meant.
/// Without a `path`, whatever was read or written counts as this file.
pub fn are_stale(file: &str, path: Option<&Path>, found: &[Found], history: &History) -> Vec<bool> {
    if found.is_empty() {
        return Vec::new();
    }
    let views = Views::new(path, history);
    let shown = Letters::new(&views.text);
    let needles: Vec<_> = found.iter().map(|found| letters(found.old)).collect();
    let lines = LazyCell::new(|| file.lines().map(|line| words(line).collect()).collect::<HashSet<String>>());
    let judge = |((found, needle), starts): ((&Found, &String), Vec<usize>)| {
        let cores: Vec<_> = starts.into_iter().filter_map(|at| shown.source_of(at..at + needle.len())).collect();
        let here = Surroundings::new(file, &(0..file.len()), &found.core);
        is_stale(found, here, &views, &cores, |line| lines.contains(line))
    };
    found.iter().zip(&needles).zip(find_all(&shown.text, &needles, MOST_SIGHTINGS)).map(judge).collect()
}

/// The newest view that shows the text exactly, and among what, decides. `cores` are where the views have its letters.
fn is_stale(
    found: &Found,
    here: Surroundings,
    views: &Views,
    cores: &[Range<usize>],
    is_file_line: impl Fn(&str) -> bool,
) -> bool {
    // A view may lack the line break that ends the text.
    let old = found.old.trim_end_matches('\n');
    let lead = old.len() - old.trim_start().len();
    let is_exact = |core: &Range<usize>| {
        core.start.checked_sub(lead).is_some_and(|start| views.text.as_bytes()[start..].starts_with(old.as_bytes()))
    };
    let (mut is_unconfirmed, mut is_newest) = (false, true);
    for cores in cores.chunk_by(|left, right| views.part_at(left.start) == views.part_at(right.start)) {
        let (whole, source) = &views.parts[views.part_at(cores[0].start)];
        let around = |core| Surroundings::new(&views.text, whole, core);
        let closeness = |core| around(core).agreement(here).iter().sum::<usize>();
        let Some(exact) = cores.iter().filter(|core| is_exact(core)).max_by_key(|core| closeness(core)) else {
            // A text that has drifted as well says less: only that a place is gone, or that none looks like this one.
            let is_lost = match source {
                Source::Written | Source::Part => {
                    cores.len() > found.candidates || cores.iter().all(|it| around(it).is_unlike(here))
                }
                Source::Removed if around(&cores[0]).is_bare() => true,
                _ => continue,
            };
            if std::mem::take(&mut is_newest) && is_lost {
                return true;
            }
            continue;
        };
        let there = around(exact);
        let mut rivals = cores.iter().filter(|core| *core != exact && closeness(core) >= closeness(exact));
        match source {
            // An edit that kept the text has its new text among the newer views.
            Source::Removed if is_unconfirmed => {}
            Source::Removed => return true,
            Source::Part | Source::Output if there.is_bare() && !here.is_bare() => is_unconfirmed = true,
            // It may be of another file, unless it shows this place as well. One line may be a linter's indented quote.
            Source::Output | Source::Other if !there.neighbours().any(|line| is_file_line(&line)) => {
                if old.trim().contains('\n') && rivals.any(|core| around(core).overlaps(here)) {
                    return true;
                }
            }
            // The whole file had no twin, so one side is enough.
            Source::Written if cores.len() == 1 => {
                return (0..2).all(|side| !there.is_found_in(here)[side] || !here.is_found_in(there)[side]);
            }
            Source::Output | Source::Other => return rivals.next().is_some() || !there.overlaps(here),
            _ => return rivals.next().is_some() || there.is_found_in(here) != [true; 2],
        }
    }
    is_unconfirmed
}
