//! A file and an edit's texts, as their lines that are not blank.

use std::cell::OnceCell;
use std::collections::BTreeMap;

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

    pub fn opens_block(&self) -> bool {
        [":", "{", "[", "(", ">", " do", " then"].iter().any(|end| self.words().ends_with(end))
    }

    /// The ` * ` lines of a block comment stand one space off their level.
    pub fn continues_comment(&self) -> bool {
        self.rest.starts_with('*') && self.indent.bytes().rev().take_while(|&byte| byte == b' ').count() % 2 == 1
    }
}

/// Each line that the next is deeper than, and by how much.
pub fn steps<'a, 'b>(lines: &'b [Line<'a>]) -> impl Iterator<Item = (&'b Line<'a>, &'a str)> {
    let pairs = lines.windows(2).filter(|pair| !pair[1].continues_comment());
    let steps = pairs.filter_map(|pair| Some((&pair[0], pair[1].indent.strip_prefix(pair[0].indent)?)));
    steps.filter(|(_, step)| !step.is_empty())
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
    level: OnceCell<Option<&'a str>>,
}

impl<'a> File<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, fuzzy: fuzzy(text), lines: lines(text), joined: Default::default(), level: OnceCell::new() }
    }

    pub fn joined(&self, with_indents: bool) -> &Joined {
        self.joined[usize::from(with_indents)].get_or_init(|| Joined::new(&self.lines, with_indents))
    }

    /// The lines that enclose `line`, innermost first.
    pub fn parents(&self, line: &Line) -> impl Iterator<Item = &Line<'a>> {
        let mut depth = line.indent.len();
        let above = &self.lines[..self.lines.partition_point(|other| other.number < line.number)];
        above.iter().rev().filter(move |other| {
            let encloses = other.indent.len() < depth && !other.continues_comment();
            if encloses {
                depth = other.indent.len();
            }
            encloses
        })
    }

    /// The most common step into a block or, failing that, of a usual width. Other steps are alignments.
    pub fn level(&self) -> Option<&'a str> {
        *self.level.get_or_init(|| {
            let mut counts = BTreeMap::<_, (usize, usize)>::new();
            for (above, step) in steps(&self.lines) {
                if matches!(step, "\t" | "  " | "    ") || (above.opens_block() && step.len() <= 8) {
                    let (blocks, all) = counts.entry(step).or_default();
                    *blocks += usize::from(above.opens_block());
                    *all += 1;
                }
            }
            counts.into_iter().rev().max_by_key(|&(_, count)| count).map(|(step, _)| step)
        })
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
