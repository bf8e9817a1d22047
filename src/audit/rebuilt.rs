//! Files as a conversation's reads, writes and edits show them. The real ones have changed since, and are never opened.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::{Path, PathBuf};

use lru::LruCache;
use memchr::{memchr_iter, memmem};

use crate::edit::matching::to_lf;

const KEPT_FILES: NonZeroUsize = NonZeroUsize::new(64).unwrap();
/// Of one file. Past either, only its latest read is kept.
const MOST_BYTES: usize = 512 << 10;
const MOST_EXCERPTS: usize = 64;
/// Stands for lines that were never shown, so that no edit matches across them.
const GAP: &str = "\u{fffc}\n";

/// Consecutive lines, each with a line break.
struct Excerpt {
    lines: Range<usize>,
    text: String,
}

impl Excerpt {
    fn new(first: usize, text: &str) -> Self {
        let text = [&to_lf(text), "\n"].concat();
        Self { lines: first..first + breaks(&text), text }
    }

    /// The part of `lines` that it holds.
    fn part(&self, lines: Range<usize>) -> &str {
        if lines.end <= self.lines.start || self.lines.end <= lines.start {
            return "";
        }
        let start = |line: usize| match line.checked_sub(self.lines.start + 1) {
            None => 0,
            Some(_) if line >= self.lines.end => self.text.len(),
            Some(above) => memchr_iter(b'\n', self.text.as_bytes()).nth(above).map_or(0, |at| at + 1),
        };
        &self.text[start(lines.start)..start(lines.end)]
    }
}

fn breaks(text: &str) -> usize {
    memchr_iter(b'\n', text.as_bytes()).count()
}

#[derive(Default)]
pub struct RebuiltFile {
    /// In order, with gaps between them.
    excerpts: Vec<Excerpt>,
    has_end: bool,
    /// A command has named the file since it was last shown, and may have changed it.
    pub is_in_doubt: bool,
}

impl RebuiltFile {
    pub fn is_whole(&self) -> bool {
        self.has_end && matches!(&self.excerpts[..], [only] if only.lines.start == 0)
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        for excerpt in &self.excerpts {
            text.extend([if excerpt.lines.start > 0 { GAP } else { "" }, &excerpt.text]);
        }
        text.push_str(if self.has_end { "" } else { GAP });
        text.pop();
        text
    }

    /// `first` counts from 0.
    pub fn show(&mut self, first: usize, text: &str, is_end: bool) {
        let mut new = Excerpt::new(first, text);
        let agrees = |old: &Excerpt| {
            old.part(new.lines.clone()) == new.part(old.lines.clone()) && !(is_end && old.lines.end > new.lines.end)
        };
        let bytes: usize = self.excerpts.iter().map(|old| old.text.len()).sum();
        if self.excerpts.len() == MOST_EXCERPTS || bytes > MOST_BYTES || !self.excerpts.iter().all(agrees) {
            *self = Self::default();
        }
        if new.text.len() > MOST_BYTES {
            return *self = Self::default();
        }
        let is_last = self.excerpts.last().is_none_or(|last| last.lines.end < new.lines.end);
        self.has_end = is_end || self.has_end && !is_last;
        let shown = new.lines.clone();
        for old in self.excerpts.extract_if(.., |old| old.lines.start <= shown.end && shown.start <= old.lines.end) {
            new.text = [old.part(0..shown.start), &new.text, old.part(shown.end..usize::MAX)].concat();
            new.lines = new.lines.start.min(old.lines.start)..new.lines.end.max(old.lines.end);
        }
        self.excerpts.insert(self.excerpts.partition_point(|old| old.lines.start < shown.start), new);
        self.is_in_doubt = false;
    }

    /// Makes the edits of one call that succeeded. If one has no place here, nothing is known of the file any more.
    pub fn replace(&mut self, edits: &[(&str, &str)]) {
        let place = |(old, new): &(&str, &str)| {
            let old = to_lf(old);
            let find = |excerpt: &Excerpt| memmem::find(excerpt.text.as_bytes(), old.as_bytes());
            let (index, at) = self.excerpts.iter().enumerate().find_map(|(index, it)| Some((index, find(it)?)))?;
            (at + old.len() < self.excerpts[index].text.len()).then(|| (index, at, at + old.len(), to_lf(new).into()))
        };
        let places = (edits.len() <= MOST_EXCERPTS).then(|| edits.iter().map(place).collect::<Option<Vec<_>>>());
        let mut places: Vec<(_, _, _, String)> = places.flatten().unwrap_or_default();
        places.sort_unstable();
        if places.is_empty() || !places.is_sorted_by(|above, next| (above.0, above.2) <= (next.0, next.1)) {
            return *self = Self::default();
        }
        for (index, start, end, new) in places.into_iter().rev() {
            let (added, removed) = (breaks(&new), breaks(&self.excerpts[index].text[start..end]));
            self.excerpts[index].text.replace_range(start..end, &new);
            for (position, excerpt) in self.excerpts[index..].iter_mut().enumerate() {
                let Range { start, end } = excerpt.lines;
                excerpt.lines = if position == 0 { start } else { start + added - removed }..end + added - removed;
            }
        }
        self.is_in_doubt = false;
        if self.excerpts.iter().any(|excerpt| excerpt.text.len() > MOST_BYTES) {
            *self = Self::default();
        }
    }
}

pub struct RebuiltFiles(LruCache<PathBuf, (String, RebuiltFile)>);

impl Default for RebuiltFiles {
    fn default() -> Self {
        Self(LruCache::new(KEPT_FILES))
    }
}

impl RebuiltFiles {
    pub fn at(&mut self, path: &Path) -> &mut RebuiltFile {
        let name = || path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        &mut self.0.get_or_insert_mut(path.into(), || (name(), RebuiltFile::default())).1
    }

    pub fn note_command(&mut self, command: &str) {
        for (_, (name, file)) in &mut self.0 {
            file.is_in_doubt = file.is_in_doubt || command.contains(&**name);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_read_that_disagrees_replaces_all_that_was_known() {
        let mut file = RebuiltFile::default();
        file.show(0, "a\nb\nc\n", true);
        file.show(1, "B", false);
        assert_eq!(file.text(), "\u{fffc}\nB\n\u{fffc}");
        file.replace(&[("unseen", "x")]);
        assert_eq!(file.text(), "\u{fffc}");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn any_reads_and_edits_leave_each_known_line_in_its_place(
            steps in prop::collection::vec((any::<prop::sample::Index>(), 1..9_usize, any::<bool>()), 1..24)
        ) {
            let mut lines: Vec<_> = (0..20).map(|line| format!("<{line}>")).collect();
            let mut file = RebuiltFile::default();
            for (step, (index, count, is_read)) in steps.into_iter().enumerate() {
                let first = index.index(lines.len());
                if is_read {
                    let end = lines.len().min(first + count);
                    file.show(first, &lines[first..end].join("\n"), end == lines.len());
                    prop_assert!(file.text().contains(&lines[first..end].join("\n")));
                } else {
                    let old = first..lines.len().min(first + 2);
                    let new: Vec<_> = (0..count).map(|line| format!("<{step}.{line}>")).collect();
                    file.replace(&[(&lines[old.clone()].join("\n"), &new.join("\n"))]);
                    lines.splice(old, new);
                }
                for excerpt in &file.excerpts {
                    prop_assert_eq!(&excerpt.text, &(lines[excerpt.lines.clone()].join("\n") + "\n"));
                }
                prop_assert!(!file.is_whole() || file.text() == lines.join("\n"));
            }
        }
    }
}
