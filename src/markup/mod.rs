//! Tool calls that leaked into a reply as markup.
//!
//! `tag` reads one tag, `value` one parameter, `call` a run of calls, and `pieces` walks a whole text while it keeps
//! track of what Markdown quotes and what a `lead_in` presents as an example. `residue` handles markup inside the
//! values of real calls.

mod bare;
mod call;
mod lead_in;
mod pieces;
mod quoting;
mod residue;
mod tag;
#[cfg(test)]
mod tests;
mod value;

use std::ops::Range;

use pieces::{Piece, pieces};
pub use residue::{SplitValue, closer_stub, may_end_in_residue, may_hold_residue, split_value};

/// The run of complete, unquoted calls that ends a text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Leak {
    pub calls: Vec<LeakedCall>,
    /// From the first wrapper or call to the end of the text.
    pub span: Range<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LeakedCall {
    /// Empty when the name is inside the JSON, as in `<tool>{"name": …, "arguments": …}</tool>`.
    pub name: String,
    pub arguments: LeakedArguments,
    pub span: Range<usize>,
    /// Only a name followed by JSON, which is weaker evidence of a call than markup is.
    pub bare: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LeakedArguments {
    /// As sent, so possibly not valid.
    Json(String),
    Parameters(Vec<Parameter>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Parameter {
    pub name: String,
    pub value: String,
    /// Whether the value is raw text or JSON, if the tag says.
    pub is_string: Option<bool>,
}

/// A cheap test that rules out calls and stray tags in ordinary text.
pub fn may_leak(text: &str) -> bool {
    text.trim_end().trim_end_matches(')').ends_with('}')
        || crate::text::has_mark(text, "</")
        || tag::mentions_token(text)
}

/// Finds the calls that end a block of text or reasoning. `is_tool` is asked only where a name alone marks a call.
pub fn scan(text: &str, is_tool: &dyn Fn(&str) -> bool) -> Option<Leak> {
    if !may_leak(text) {
        return None;
    }
    match pieces(text, is_tool).pop()? {
        Piece::Calls(Leak { calls, span }) if text[span.end..].trim().is_empty() => {
            Some(Leak { calls, span: span.start..text.len() })
        }
        _ => None,
    }
}

/// Whether a text holds unquoted tool-call markup, complete or not.
pub fn holds_call(text: &str) -> bool {
    pieces(text, &|_| false).iter().any(|piece| match piece {
        Piece::Calls(_) | Piece::Broken => true,
        Piece::Stray(span) => tag::tags(&text[span.clone()], 0).any(|tag| !tag.closes),
    })
}

/// The text without its unquoted stray DSML tags, or `None` if it has none. Calls, whole or broken, stay.
pub fn strip_stray_tags(text: &str) -> Option<String> {
    if !tag::mentions_token(text) {
        return None;
    }
    let mut kept = String::new();
    let mut position = 0;
    for piece in pieces(text, &|_| false) {
        let Piece::Stray(span) = piece else { continue };
        kept.push_str(&text[position..span.start]);
        position = span.end;
        if kept.is_empty() || kept.ends_with('\n') {
            position += text[position..].find('\n').map_or(0, |line_end| line_end + 1);
        }
    }
    if position == 0 {
        return None;
    }
    match &text[position..] {
        rest if rest.trim().is_empty() => kept.truncate(kept.trim_end().len()),
        rest => kept.push_str(rest),
    }
    Some(kept)
}

/// Whether a text is no answer: nothing but stray DSML tags, whitespace or a gateway's placeholder.
pub fn is_residue_only(text: &str) -> bool {
    let stripped = strip_stray_tags(text);
    let rest = stripped.as_deref().unwrap_or(text).trim_matches(|c: char| c.is_whitespace() || c == '\u{200b}');
    matches!(rest, "" | "." | "..." | "…") || is_placeholder(rest)
}

/// Gateways fill an empty message with a short note in brackets, since some APIs reject empty content.
fn is_placeholder(text: &str) -> bool {
    const LONGEST: usize = 120;
    const NOTES: [&str; 9] = [
        "empty",
        "blank",
        "placeholder",
        "no content",
        "no text",
        "no response",
        "no message",
        "no reply",
        "no output",
    ];
    const SUBJECTS: [&str; 7] = ["", "message", "content", "response", "text", "reply", "assistant"];
    let brackets = [('[', ']'), ('(', ')'), ('<', '>')];
    let note = brackets.iter().find_map(|&(open, close)| text.strip_prefix(open)?.strip_suffix(close));
    let Some(note) = note.filter(|note| note.len() <= LONGEST && !note.contains(['\n', ']'])) else { return false };
    let note = note.to_lowercase();
    let is_about_the_message = |rest: &str| SUBJECTS.contains(&rest.split_whitespace().next().unwrap_or(""));
    note.starts_with("system:")
        || note.starts_with("gateway:")
        || NOTES.iter().any(|start| note.strip_prefix(start).is_some_and(is_about_the_message))
}

/// Whether a text names DSML, in a tag or as a word.
pub fn is_mentioned(text: &str) -> bool {
    tag::mentions_token(text)
}
