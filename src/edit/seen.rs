//! Which lines of a file the provider has had already. Only those may go into a call or a hint.

use std::collections::HashSet;

use super::letters::letters;
use super::printout::{Numbered, file_text};
use super::search::find_all;
use crate::history::History;

/// A shorter line, such as a password, may be a part of some other text by chance.
const SHORTEST_PART: usize = 16;

/// For each line, whether the history or a text of `call` shows it, whitespace aside. A line that a formatter has
/// spread or joined since counts too.
pub fn are_seen(lines: &[&str], call: &[&str], history: &History) -> Vec<bool> {
    let (mut whole_lines, mut all) = (HashSet::new(), String::new());
    for text in history.texts().map(|shown| shown.text.as_str()).chain(call.iter().copied()) {
        for line in text.lines() {
            whole_lines.insert(letters(line));
            whole_lines.extend(Numbered::of(line).map(|numbered| letters(numbered.rest)));
        }
        all.extend([&letters(&file_text(text)), "\n"]);
    }
    let lines: Vec<_> = lines.iter().map(|line| letters(line)).collect();
    let may_be_part = |line: &str| line.len() >= SHORTEST_PART || line.chars().all(|c| "()[]{},;".contains(c));
    let is_whole = |line: &str| line.is_empty() || whole_lines.contains(line);
    let parts: Vec<_> = lines.iter().map(|line| if !is_whole(line) && may_be_part(line) { line } else { "" }).collect();
    lines.iter().zip(find_all(&all, &parts, 1)).map(|(line, found)| is_whole(line) || !found.is_empty()).collect()
}
