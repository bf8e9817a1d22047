//! Lays text out in a terminal's columns.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::text::label;

/// A name and its value.
pub type Row = (String, String);

/// Breaks between words, behind the indents of the first and of later lines. Only a word wider than a line is cut.
pub fn wrap(text: &str, (first, later): (&str, &str), width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.width() + 1 + word.width() <= width => line.extend([" ", word]),
            Some(_) => lines.push(format!("{later}{word}")),
            None => lines.push(format!("{first}{word}")),
        }
    }
    lines.into_iter().map(|line| fit(line, width)).collect()
}

pub fn fit(line: String, width: usize) -> String {
    if line.width() <= width {
        return line;
    }
    let mut used = 0;
    let kept = line.chars().take_while(|letter| {
        used += letter.width().unwrap_or(0);
        used < width
    });
    kept.chain((width > 0).then_some('…')).collect()
}

/// A title, then the rows with their values in one column.
pub fn section(title: &str, rows: &[Row]) -> String {
    let names: Vec<_> = rows.iter().map(|(name, _)| label(name)).collect();
    let column = names.iter().map(|name| name.width()).max().unwrap_or(0);
    let lines = names.iter().zip(rows).map(|(name, (_, value))| {
        format!("\n  {name}{}  {}", " ".repeat(column - name.width()), value.replace(char::is_control, "?"))
    });
    std::iter::once(title.to_owned()).chain(lines).collect()
}

/// How many lines the text takes once the terminal has broken them.
pub fn height(text: &str, width: usize) -> usize {
    let of_line = |line| wrap(line, ("", ""), width).len().max(line.width().div_ceil(width));
    text.lines().map(of_line).sum()
}
