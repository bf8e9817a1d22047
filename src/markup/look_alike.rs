//! A call in a syntax that we cannot read: a tool's name and one of its parameters, set off as no sentence would.

use super::quoting::is_between_sentences;
use super::tag::{TagRole, eat_word, tags};

/// How many bytes may lie between the name and the parameter.
const REACH: usize = 240;
const OPENERS: [char; 14] = ['<', '>', '[', ']', '{', '(', '|', '｜', '"', '\'', '“', '=', '【', '@'];
const QUOTES: [char; 4] = ['"', '\'', '”', '\\'];

fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
}

/// Each word of a text, with all that stands before it and after it.
fn words(text: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    let mut position = 0;
    std::iter::from_fn(move || {
        let start = position + text[position..].find(is_word_character)?;
        position = text[start..].find(|c| !is_word_character(c)).map_or(text.len(), |length| start + length);
        Some((&text[..start], &text[start..position], &text[position..]))
    })
}

/// The name of the tool that a text seems to call. `parameters_of` gives a test for a tool's parameters, if it is one.
pub fn look_alike<Test: Fn(&str) -> bool>(
    unquoted: &str,
    parameters_of: impl Fn(&str) -> Option<Test>,
) -> Option<&str> {
    let mut names = words(unquoted).filter(|&(before, _, after)| is_set_off(before, after));
    let found = names.find(|&(before, name, after)| {
        parameters_of(name).is_some_and(|is_parameter| {
            let from = before.ceil_char_boundary(before.len().saturating_sub(REACH));
            let near = [&after[..after.floor_char_boundary(REACH)], &before[from..]];
            let has_key = |text| {
                words(text).any(|(before, key, after)| {
                    key != name && is_key(before, key, after) && is_parameter(key.trim_start_matches('-'))
                })
            };
            // Only in JSON may the arguments come first.
            has_key(near[0]) || (before.ends_with('"') && has_key(near[1])) || is_last_statement(before, after)
        })
    });
    found.map(|(_, name, _)| name)
}

fn starts_line(before: &str) -> bool {
    before.is_empty() || before.ends_with('\n')
}

/// `<read`, `"read"`, `name=read`, `read(`, `Action: read` or `read path=`, but not `(read the notes)`.
fn is_set_off(before: &str, after: &str) -> bool {
    let rest = after.trim_start_matches([' ', '\t', '\r']);
    let after_next_word = rest.trim_start_matches(is_word_character);
    let is_labelled = before.strip_suffix(' ').unwrap_or(before).ends_with([':', '：', '>', ']']);
    if rest.len() < after.len() && rest.starts_with(char::is_alphabetic) {
        return after_next_word.starts_with('=') || (before.ends_with(OPENERS) && after_next_word.starts_with(':'));
    }
    before.ends_with(OPENERS)
        || after.starts_with(['(', '<'])
        || rest.starts_with('{')
        || ((is_labelled || starts_line(before)) && rest.starts_with(['\n', '(', '[', ']', '<', '-']))
}

/// `path=`, `"path":`, `<path>`, `name="path"` or `--path`, but not a word in quotes.
fn is_key(before: &str, key: &str, after: &str) -> bool {
    let rest = after.trim_start_matches(QUOTES);
    let label = before.trim_end_matches(' ');
    let is_in_sentence = label.len() < before.len() && label.ends_with(char::is_alphabetic);
    rest.trim_start_matches(' ').starts_with('=')
        || rest.starts_with(['<', '>', ']', '|', '｜', '】'])
        || (rest.starts_with([':', '：']) && !is_in_sentence)
        || before.trim_end_matches(QUOTES).ends_with('=')
        || key.starts_with("--")
}

/// `read("notes.md")`, alone on the last line.
fn is_last_statement(before: &str, after: &str) -> bool {
    let opens = ["(\"", "('", "()"].iter().any(|start| after.starts_with(start));
    starts_line(before) && opens && after.len() <= REACH && after.ends_with(')') && !after.contains('\n')
}

/// The words that follow a DSML opener at once, as in `<｜DSML｜toolcall>Read`. Their arguments may be in a code fence.
pub fn names_after_token(unquoted: &str) -> impl Iterator<Item = &str> {
    let openers = tags(unquoted, 0).filter(|tag| tag.has_token && !tag.closes && tag.role() != TagRole::Parameter);
    openers
        .filter(|tag| is_between_sentences(&unquoted[..tag.start]))
        .map(|tag| tag.attribute("name").unwrap_or_else(|| eat_word(&mut unquoted[tag.end..].trim_start())))
}
