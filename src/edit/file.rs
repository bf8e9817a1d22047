//! The file that a call edits. Each view of it is made once, and only when an edit needs it.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::language::Language;
use super::letters::Letters;
use super::matching::fuzzy;
use super::printout::Numbered;
use super::syntax::Syntax;

pub struct File<'a> {
    pub text: &'a str,
    pub language: Language,
    pub fuzzy: String,
    pub letters: Letters<'a>,
    syntax: OnceCell<Syntax<'a>>,
    lines: OnceCell<HashSet<&'a str>>,
    line_ends: OnceCell<Vec<usize>>,
    has_numbered_lines: OnceCell<bool>,
    step: OnceCell<Option<&'a str>>,
}

impl<'a> File<'a> {
    pub fn new(path: &Path, text: &'a str) -> Self {
        Self {
            text,
            language: Language::of(path, text),
            fuzzy: fuzzy(text),
            letters: Letters::new(text),
            syntax: OnceCell::new(),
            lines: OnceCell::new(),
            line_ends: OnceCell::new(),
            has_numbered_lines: OnceCell::new(),
            step: OnceCell::new(),
        }
    }

    pub fn syntax(&self) -> &Syntax<'a> {
        self.syntax.get_or_init(|| Syntax::of_file(self.text, self.language))
    }

    pub fn has_line(&self, line: &str) -> bool {
        self.lines.get_or_init(|| self.text.lines().map(str::trim_end).collect()).contains(line.trim_end())
    }

    pub fn line_number(&self, offset: usize) -> usize {
        let ends = self.line_ends.get_or_init(|| memchr::memchr_iter(b'\n', self.text.as_bytes()).collect());
        ends.partition_point(|&end| end < offset) + 1
    }

    pub fn has_numbered_lines(&self) -> bool {
        *self.has_numbered_lines.get_or_init(|| self.text.lines().any(|line| Numbered::of(line.trim()).is_some()))
    }

    /// The indentation that a block adds, if nine blocks in ten agree.
    pub fn step(&self) -> Option<&'a str> {
        *self.step.get_or_init(|| {
            let lines = self.text.lines().filter(|line| !line.trim().is_empty());
            let mut counts = BTreeMap::<_, usize>::new();
            for (above, line) in lines.clone().zip(lines.skip(1)).filter(|(above, _)| opens_block(above)) {
                if let Some(step) = indent_of(line).strip_prefix(indent_of(above)).filter(|step| !step.is_empty()) {
                    *counts.entry(step).or_default() += 1;
                }
            }
            let blocks: usize = counts.values().sum();
            counts.into_iter().find(|(_, count)| count * 10 >= blocks * 9).map(|(step, _)| step)
        })
    }
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

/// Under an item of a list, the next line is aligned to the item's text instead.
pub fn opens_block(line: &str) -> bool {
    let line = line.trim();
    !line.starts_with("- ") && [":", "{", "[", " do", " then"].iter().any(|end| line.ends_with(end))
}
