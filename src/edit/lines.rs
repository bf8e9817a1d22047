//! A file and an edit's texts, as their lines that are not blank.

use std::cell::OnceCell;

use super::matching::fuzzy;

pub struct Line<'a> {
    /// Counted from 1, blank lines included.
    pub number: usize,
    pub start: usize,
    /// The blank lines above, each with its line break.
    pub gap: &'a str,
    pub indent: &'a str,
    /// All that follows the indentation.
    pub rest: &'a str,
}

impl<'a> Line<'a> {
    pub fn words(&self) -> &'a str {
        self.rest.trim_end()
    }

    pub fn end(&self) -> usize {
        self.start + self.indent.len() + self.rest.len()
    }

    pub fn blanks_above(&self) -> usize {
        self.gap.matches('\n').count()
    }
}

fn lines(text: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    let (mut start, mut gap_start) = (0, 0);
    for (index, line) in text.split('\n').enumerate() {
        let next = start + line.len() + 1;
        if !line.trim().is_empty() {
            let (indent, rest) = line.split_at(line.len() - line.trim_start_matches([' ', '\t']).len());
            lines.push(Line { number: index + 1, start, gap: &text[gap_start..start], indent, rest });
            gap_start = next;
        }
        start = next;
    }
    lines
}

/// Lines joined for searching, with a line break before and after each.
pub struct Joined {
    pub text: String,
    pub starts: Vec<usize>,
}

impl Joined {
    pub fn new(lines: &[Line], with_indents: bool) -> Self {
        let mut text = String::from("\n");
        let mut starts = Vec::with_capacity(lines.len());
        for line in lines {
            starts.push(text.len());
            text.extend([if with_indents { line.indent } else { "" }, line.words(), "\n"]);
        }
        Self { text, starts }
    }

    /// The index of the line that holds `offset`, and the column in it.
    pub fn locate(&self, offset: usize) -> (usize, usize) {
        let index = self.starts.partition_point(|&start| start <= offset) - 1;
        (index, offset - self.starts[index])
    }
}

pub struct File<'a> {
    pub text: &'a str,
    pub fuzzy: String,
    pub lines: Vec<Line<'a>>,
    joined: [OnceCell<Joined>; 2],
}

impl<'a> File<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, fuzzy: fuzzy(text), lines: lines(text), joined: Default::default() }
    }

    pub fn joined(&self, with_indents: bool) -> &Joined {
        self.joined[usize::from(with_indents)].get_or_init(|| Joined::new(&self.lines, with_indents))
    }
}

/// An `oldText` or a `newText`.
pub struct Block<'a> {
    pub lines: Vec<Line<'a>>,
    /// The line breaks before the first line and after the last.
    pub lead: usize,
    pub trail: usize,
    /// Whitespace after the last line break: the start of a line that the text does not hold.
    pub tail: &'a str,
}

impl<'a> Block<'a> {
    pub fn new(text: &'a str) -> Self {
        let lines = lines(text);
        let after = &text[lines.last().map_or(0, Line::end)..];
        let tail = after.rsplit('\n').next().unwrap_or_default();
        Self { lead: lines.first().map_or(0, Line::blanks_above), trail: after.matches('\n').count(), tail, lines }
    }

    pub fn letters(&self) -> impl Iterator<Item = char> {
        self.lines.iter().flat_map(|line| line.rest.chars()).filter(|c| !c.is_whitespace())
    }

    pub fn indents(&self) -> Vec<String> {
        self.lines.iter().map(|line| line.indent.into()).collect()
    }
}
