//! Lays text out in a terminal's columns.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::text::label;

/// A name and its value.
pub type Row = (String, String);

/// Breaks between words, behind the indents of the first and of later lines.
pub fn wrap(text: &str, (first, later): (&str, &str), width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.width() + 1 + word.width() <= width => line.extend([" ", word]),
            Some(_) => lines.push(format!("{later}{word}")),
            None if first.width() + word.width() <= width || first.trim().is_empty() => {
                lines.push(format!("{first}{word}"));
            }
            None => lines.extend([first.trim_end().to_owned(), format!("{later}{word}")]),
        }
    }
    lines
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

/// A title, then the rows with their values in one column. Where that column is narrow, values run on at the left.
pub fn section(title: &str, rows: &[Row], width: usize) -> String {
    let names: Vec<_> = rows.iter().map(|(name, _)| label(name)).collect();
    let column = names.iter().map(|name| name.width()).max().unwrap_or(0);
    let later = " ".repeat(if column + 4 < width / 3 { column + 4 } else { 4 });
    let lines = names.iter().zip(rows).flat_map(|(name, (_, value))| {
        let first = format!("  {name}{}  ", " ".repeat(column - name.width()));
        wrap(&value.replace(char::is_control, "?"), (&first, &later), width)
    });
    std::iter::once(title.to_owned()).chain(lines).collect::<Vec<_>>().join("\n")
}

/// How many lines wrapped text takes once the terminal has broken its longest words.
pub fn height(text: &str, width: usize) -> usize {
    text.lines().map(|line| line.width().div_ceil(width).max(1)).sum()
}
