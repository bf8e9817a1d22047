//! What an edit says once a `read` footer, line numbers or surplus backslashes are taken out.

use super::Drift;
use super::lines::File;

#[derive(Clone)]
pub struct Reading {
    pub old: String,
    /// `None` if the correction cannot be carried into `newText` in only one way.
    pub new: Option<String>,
    pub drifts: Vec<Drift>,
    pub numbering: Option<Numbering>,
}

impl Reading {
    fn corrected(&self, drift: Drift, old: String, new: impl FnOnce(&str) -> Option<String>) -> Self {
        let drifts = [&self.drifts[..], &[drift]].concat();
        Self { old, new: self.new.as_deref().and_then(new), drifts, numbering: self.numbering }
    }
}

/// Every reading, from the edit as sent to the most corrected one.
pub fn readings(file: &File, old: &str, new: &str) -> Vec<Reading> {
    let mut readings = vec![Reading { old: old.into(), new: Some(new.into()), drifts: Vec::new(), numbering: None }];
    let mut add = |correct: &dyn Fn(&Reading) -> Option<Reading>| {
        let corrected: Vec<_> = readings.iter().filter_map(correct).collect();
        readings.extend(corrected);
    };
    add(&without_footer);
    add(&|reading| without_numbers(file, reading));
    add(&without_escapes);
    readings
}

fn without_footer(reading: &Reading) -> Option<Reading> {
    let is_footer = |line: &str| {
        let shape: String = line.trim().chars().filter(|c| !c.is_ascii_digit()).collect();
        let is_note = shape.starts_with("[Showing lines - of ") || shape.starts_with("[ more lines in file");
        is_note && shape.ends_with(". Use offset= to continue.]")
    };
    let remove = |text: &str| {
        let mut lines = Vec::new();
        let ends_in_footer = text.trim_end().lines().next_back().is_some_and(is_footer);
        for line in if ends_in_footer { text.trim_end() } else { text }.split('\n') {
            if is_footer(line) {
                lines.pop_if(|above: &mut &str| above.is_empty());
            } else {
                lines.push(line);
            }
        }
        lines.join("\n")
    };
    let old = remove(&reading.old);
    (old != reading.old).then(|| reading.corrected(Drift::ReadFooter, old, |new| Some(remove(new))))
}

fn without_escapes(reading: &Reading) -> Option<Reading> {
    let (escapes, others): (Vec<_>, Vec<_>) =
        ["\\\"", "\\'", "\\`"].into_iter().partition(|escape| reading.old.contains(escape));
    let unescape = |text: &str| escapes.iter().fold(text.to_owned(), |text, escape| text.replace(escape, &escape[1..]));
    // Beside bare quotes or other escapes, an escape in `newText` may be meant.
    let is_mixed = |text: &str, escape: &str| text.contains(escape) && text.replace(escape, "").contains(&escape[1..]);
    let is_unclear = |new: &str| {
        new.contains("\\\\")
            || others.iter().any(|escape| new.contains(escape))
            || escapes.iter().any(|escape| is_mixed(new, escape))
    };
    let correct = |new: &str| (!is_unclear(new)).then(|| unescape(new));
    (!escapes.is_empty()).then(|| reading.corrected(Drift::EscapedQuotes, unescape(&reading.old), correct))
}

#[derive(Clone, Copy)]
pub struct Numbering {
    /// The number of the text's first line.
    first: usize,
    is_single: bool,
}

impl Numbering {
    /// Numbers go stale as a file changes. But a wrong number may also be content, such as a key of a map.
    pub fn fits(self, file: &File, line_number: usize) -> bool {
        let is_far_off = self.is_single && self.first > 4 * file.lines.last().map_or(0, |line| line.number);
        self.first == line_number || !(is_far_off || file.lines.iter().any(|line| Prefix::of(line.rest).is_some()))
    }
}

/// The start of a line such as `  12: `, `12→`, `L12 | ` or grep's `src/a.rs:12: `.
struct Prefix<'a> {
    number: usize,
    takes_space: bool,
    rest: &'a str,
}

impl<'a> Prefix<'a> {
    fn of(line: &'a str) -> Option<Self> {
        let line = line.trim_start_matches(' ');
        Self::number(line.strip_prefix('L').unwrap_or(line), &[':', '|', '│', '\t', '→']).or_else(|| {
            let word = line.split([' ', '\t']).next()?;
            let mut marks = word.match_indices([':', '-']).take(8).filter(|&(index, _)| word[..index].contains('.'));
            marks.find_map(|(index, mark)| Self::number(&line[index + 1..], &[mark.chars().next()?]))
        })
    }

    fn number(text: &'a str, separators: &[char]) -> Option<Self> {
        let (digits, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
        let marked = rest.strip_prefix(' ').filter(|bar| bar.starts_with(['|', '│'])).unwrap_or(rest);
        let number = digits.parse::<u32>().ok()? as usize;
        Some(Self { number, takes_space: !marked.starts_with(['\t', '→']), rest: marked.strip_prefix(separators)? })
    }
}

fn without_numbers(file: &File, reading: &Reading) -> Option<Reading> {
    let numbered = reading.old.trim_start_matches('\n').trim_end_matches('\n');
    let prefixes: Vec<_> = numbered.split('\n').map(Prefix::of).collect();
    let head = prefixes[0].as_ref()?;
    let first = head.number;
    let is_in_order = |((prefix, line), number): ((&Option<Prefix>, &str), usize)| {
        prefix.as_ref().map_or(line.trim().is_empty() || line.trim() == number.to_string(), |it| it.number == number)
    };
    if !prefixes.iter().zip(numbered.split('\n')).zip(first..).all(is_in_order) {
        return None;
    }
    // `grep -n` puts no space after the colon, and most other tools do.
    let mut rests = prefixes.iter().flatten().map(|prefix| prefix.rest).filter(|rest| !rest.trim().is_empty());
    let is_file_line = |rest: &str| file.joined(true).text.contains(&format!("\n{}\n", rest.trim_end()));
    let has_space = head.takes_space && rests.clone().all(|rest| rest.starts_with(' ')) && !is_file_line(rests.next()?);

    let nearby = first..=first + prefixes.len() + reading.new.as_deref().map_or(0, |new| new.lines().count());
    let width = numbered.split('\n').next()?.len() - head.rest.len() + usize::from(has_space);
    let strip = |text: &str| {
        let has_numbers = text.split('\n').any(|line| Prefix::of(line).is_some());
        let strip_line = |line| match Prefix::of(line) {
            Some(Prefix { number, rest, .. }) if nearby.contains(&number) => {
                Some(rest.strip_prefix(' ').filter(|_| has_space).unwrap_or(rest))
            }
            Some(_) => None,
            None if !has_numbers => Some(line),
            None if line.trim().parse().is_ok_and(|number| nearby.contains(&number)) => Some(""),
            // An added line may be padded to stand under the numbered ones.
            None => (line.trim().is_empty() || !line.starts_with(&" ".repeat(width))).then_some(line),
        };
        Some(text.split('\n').map(strip_line).collect::<Option<Vec<_>>>()?.join("\n"))
    };
    let lead = reading.old.len() - reading.old.trim_start_matches('\n').len();
    let numbering = Some(Numbering { first: first.saturating_sub(lead), is_single: prefixes.len() == 1 });
    Some(Reading { numbering, ..reading.corrected(Drift::LineNumbers, strip(&reading.old)?, strip) })
}
