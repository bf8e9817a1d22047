//! What an edit says once a `read` footer, line numbers or escapes that were not meant are taken out.

use super::file::File;
use super::printout::{Numbered, is_footer};

pub struct Reading {
    pub old: String,
    /// `None` if the correction cannot be carried into `newText` in only one way.
    pub new: Option<String>,
    pub numbering: Option<Numbering>,
    /// A footer stood after it.
    pub ends_line: bool,
}

impl Reading {
    pub fn as_sent(old: &str, new: &str) -> Self {
        Self { old: old.into(), new: Some(new.into()), numbering: None, ends_line: false }
    }

    fn corrected(&self, old: String, new: impl FnOnce(&str) -> Option<String>) -> Self {
        Self { old, new: self.new.as_deref().and_then(new), ..*self }
    }
}

/// Every reading, from the edit as sent to the most corrected one.
pub fn readings(file: &File, old: &str, new: &str) -> Vec<Reading> {
    let mut readings = vec![Reading::as_sent(old, new)];
    let mut add = |correct: &dyn Fn(&Reading) -> Option<Reading>| {
        let corrected: Vec<_> = readings.iter().filter_map(correct).collect();
        readings.extend(corrected);
    };
    add(&without_footer);
    add(&|reading| without_numbers(file, reading));
    add(&with_tabs);
    add(&without_escapes);
    readings
}

fn without_footer(reading: &Reading) -> Option<Reading> {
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
    (old != reading.old).then(|| Reading { ends_line: true, ..reading.corrected(old, |new| Some(remove(new))) })
}

/// `\t` written out for a tab. After a quote on its line it may be meant, and so it may inside a line of `newText`
/// unless `oldText` has one there.
fn with_tabs(reading: &Reading) -> Option<Reading> {
    let convert = |text: &str, is_inside_too: bool| {
        let convert_line = |line: &str| {
            let indent = || line.split_inclusive("\\t").take_while(|it| it.trim_start() == "\\t").map(str::len).sum();
            let end = if is_inside_too { line.find(['"', '\'', '`']).unwrap_or(line.len()) } else { indent() };
            line[..end].replace("\\t", "\t") + &line[end..]
        };
        text.split_inclusive('\n').map(convert_line).collect::<String>()
    };
    let old = convert(&reading.old, true);
    let is_inside_too = old != convert(&reading.old, false);
    (old != reading.old).then(|| reading.corrected(old, |new| Some(convert(new, is_inside_too))))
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
    (!escapes.is_empty()).then(|| reading.corrected(unescape(&reading.old), correct))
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
        let is_far_off = self.is_single && self.first > 4 * file.line_number(file.text.len());
        self.first == line_number || !(is_far_off || file.has_numbered_lines())
    }
}

fn without_numbers(file: &File, reading: &Reading) -> Option<Reading> {
    let numbered = reading.old.trim_start_matches('\n').trim_end_matches('\n');
    let prefixes: Vec<_> = numbered.split('\n').map(Numbered::of).collect();
    let head = prefixes[0].as_ref()?;
    let first = head.number;
    let is_in_order = |((prefix, line), number): ((&Option<Numbered>, &str), usize)| {
        prefix.as_ref().map_or(line.trim().is_empty() || line.trim() == number.to_string(), |it| it.number == number)
    };
    if !prefixes.iter().zip(numbered.split('\n')).zip(first..).all(is_in_order) {
        return None;
    }
    // `grep -n` puts no space after the colon, and most other tools do.
    let mut rests = prefixes.iter().flatten().map(|prefix| prefix.rest).filter(|rest| !rest.trim().is_empty());
    let has_space =
        head.takes_space && rests.clone().all(|rest| rest.starts_with(' ')) && !file.has_line(rests.next()?);

    let nearby = first..=first + prefixes.len() + reading.new.as_deref().map_or(0, |new| new.lines().count());
    let width = numbered.split('\n').next()?.len() - head.rest.len() + usize::from(has_space);
    let strip = |text: &str| {
        let has_numbers = text.split('\n').any(|line| Numbered::of(line).is_some());
        let strip_line = |line| match Numbered::of(line) {
            Some(Numbered { number, rest, .. }) if nearby.contains(&number) => {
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
    Some(Reading { numbering, ends_line: true, ..reading.corrected(strip(&reading.old)?, strip) })
}
