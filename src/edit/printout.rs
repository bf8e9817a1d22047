//! What tools print around a file's lines: numbers, headers and footers.

use std::borrow::Cow;

use super::matching::to_lf;

/// A line that starts like `  12: `, `12→`, `L12 | ` or grep's `src/a.rs:12: `.
pub struct Numbered<'a> {
    pub number: usize,
    /// Whether a space may follow the separator.
    pub takes_space: bool,
    pub rest: &'a str,
}

impl<'a> Numbered<'a> {
    pub fn of(line: &'a str) -> Option<Self> {
        let line = line.trim_start_matches(' ');
        Self::number(line.strip_prefix('L').unwrap_or(line), &[':', '|', '│', '\t', '→']).or_else(|| {
            let word = line.split([' ', '\t']).next()?;
            let mut marks = word.match_indices([':', '-']).take(8).filter(|&(index, _)| word[..index].contains('.'));
            marks.find_map(|(index, mark)| Self::number(&line[index + 1..], &[mark.chars().next()?]))
        })
    }

    /// A line that `grep -n` prints near a match, as `12-text`.
    fn near(line: &'a str) -> Option<Self> {
        Self::number(line, &['-']).filter(|it| !it.rest.starts_with(|c: char| c.is_ascii_digit()))
    }

    fn number(text: &'a str, separators: &[char]) -> Option<Self> {
        let (digits, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
        let marked = rest.strip_prefix(' ').filter(|bar| bar.starts_with(['|', '│'])).unwrap_or(rest);
        let number = digits.parse::<u32>().ok()? as usize;
        Some(Self { number, takes_space: !marked.starts_with(['\t', '→']), rest: marked.strip_prefix(separators)? })
    }
}

/// The last line of a `read` in Pi that stopped early.
pub fn is_footer(line: &str) -> bool {
    let line = line.trim();
    line.ends_with(" to continue.]") && {
        let shape: String = line.chars().filter(|c| !c.is_ascii_digit()).collect();
        let is_note = shape.starts_with("[Showing lines - of ") || shape.starts_with("[ more lines in file");
        is_note && shape.ends_with(". Use offset= to continue.]")
    }
}

/// OpenCode's and DSH's `read` put no more lines than this around the numbered ones.
const MOST_FRAME_LINES: usize = 8;

/// Stands where a search skipped lines.
pub const LEFT_OUT: char = '\0';

/// The file's own text in what a tool printed.
pub fn file_text(printed: &str) -> Cow<'_, str> {
    let text = to_lf(printed);
    let numbered: Vec<_> =
        text.lines().filter_map(|line| Numbered::of(line).or_else(|| Numbered::near(line))).collect();
    let others = text.lines().filter(|line| *line != "--").count() - numbered.len();
    let counts_up = numbered.is_sorted_by(|above, line| above.number + 1 == line.number);
    let is_framed = numbered.len() > 1 || text.lines().any(|line| line.starts_with(|c: char| c.is_ascii_digit()));
    if !numbered.is_empty() && (others == 0 || (counts_up && is_framed && others <= MOST_FRAME_LINES)) {
        // `grep -n` puts no space after the colon, so there it is the line's own, and comes in pairs.
        let has_space = numbered.iter().all(|it| it.takes_space && (it.rest.is_empty() || it.rest.starts_with(' ')))
            && (others > 0 || numbered.iter().any(|it| it.rest.bytes().take_while(|&c| c == b' ').count() % 2 == 1));
        let (mut own, mut next) = (String::new(), numbered[0].number);
        for line in &numbered {
            own.extend((line.number != next).then_some(LEFT_OUT));
            own.extend([line.rest.strip_prefix(' ').filter(|_| has_space).unwrap_or(line.rest), "\n"]);
            next = line.number + 1;
        }
        return own.into();
    }
    match text.rsplit_once('\n') {
        Some((body, last)) if is_footer(last) => body.to_owned().into(),
        _ => text,
    }
}
