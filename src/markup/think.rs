//! Reasoning that a gateway left in the answer, between think tags.

use super::dialect::THINK_WORDS;
use super::quoting::is_between_sentences;

fn tag_end(text: &str, start: usize, bracket: &str) -> Option<usize> {
    let inside = text[start..].strip_prefix(bracket)?;
    let is_word = |word: &&str| inside.get(..word.len()).is_some_and(|found| found.eq_ignore_ascii_case(word));
    let rest = THINK_WORDS.into_iter().filter(is_word).find_map(|word| inside[word.len()..].strip_prefix('>'))?;
    Some(text.len() - rest.len())
}

pub fn closer_end(text: &str, start: usize) -> Option<usize> {
    tag_end(text, start, "</")
}

fn tags<'a>(text: &'a str, bracket: &'a str) -> impl Iterator<Item = (usize, usize)> + 'a {
    text.match_indices(bracket).filter_map(move |(start, _)| Some((start, tag_end(text, start, bracket)?)))
}

pub fn mentions_think_tag(text: &str) -> bool {
    tags(text, "<").chain(tags(text, "</")).next().is_some()
}

/// The thoughts in the tags that open a text, and the answer after them. An unclosed tag takes all the rest.
pub fn split_thoughts(text: &str) -> Option<(Vec<&str>, &str)> {
    let (mut thoughts, mut rest) = (Vec::new(), text.trim_start());
    while let Some(opened) = tag_end(rest, 0, "<") {
        let inside = &rest[opened..];
        let (start, end) = tags(inside, "</").next().unwrap_or((inside.len(), inside.len()));
        thoughts.push(inside[..start].trim());
        rest = inside[end..].trim_start();
    }
    (!thoughts.is_empty()).then_some((thoughts, rest))
}

/// A reply's text without the think text, or the lone closer, at its start.
pub fn answer_in(text: &str) -> &str {
    let answer = split_thoughts(text).map_or(text, |(_, answer)| answer).trim();
    answer[closer_end(answer, 0).unwrap_or(0)..].trim_start()
}

/// The text without the closers that nothing opened, if it has any. `unquoted` is the text with its code masked.
pub fn strip_closers(text: &str, unquoted: &str) -> Option<String> {
    let first_opener = tags(unquoted, "<").next().map_or(unquoted.len(), |(start, _)| start);
    let is_word = |before: &str| before.ends_with([' ', '"', '\'', '“', '(', '*']) && !is_between_sentences(before);
    let closers = tags(&unquoted[..first_opener], "</").filter(|&(start, _)| !is_word(&text[..start]));
    let (mut kept, mut position) = (String::new(), 0);
    for (start, end) in closers {
        kept.push_str(&text[position..start]);
        let after = &text[end..];
        position = end;
        if kept.is_empty() || kept.ends_with(char::is_whitespace) {
            position = text.len() - after.trim_start_matches(['\r', '\n']).len();
        } else if after.starts_with(char::is_alphanumeric) {
            kept.push_str("\n\n");
        }
    }
    (position > 0).then(|| (kept + &text[position..]).trim_end().into())
}
