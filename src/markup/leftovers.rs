//! Tags and tokens that stand without a call, and texts that hold nothing else.

use super::dialect::{BARS, DIALECTS, TOKEN};
use super::quoting::is_between_sentences;
use super::tag::{Ending, Tag, TagRole, is_closer_stub, skip_space};
use super::template::mark_end;
use super::think;

/// Where a chat template's special token ends, such as `<｜end▁of▁sentence｜>`, if one starts at `start`.
pub fn special_token_end(text: &str, start: usize) -> Option<usize> {
    let inside = text[start..].strip_prefix('<')?.strip_prefix(BARS)?;
    let after = inside.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '_' || c == '▁');
    let rest = after.strip_prefix(BARS)?.strip_prefix('>')?;
    (after.len() < inside.len() && !inside.starts_with(TOKEN)).then_some(text.len() - rest.len())
}

/// Where the wrapper or the template's tag ends that starts at `start`.
pub fn dialect_tag_end(text: &str, start: usize) -> Option<usize> {
    DIALECTS.iter().flat_map(|dialect| dialect.tags()).find_map(|tag| mark_end(text, start, tag))
}

/// Where the tag or token of any dialect ends that starts at `start`.
pub fn leftover_end(text: &str, start: usize) -> Option<usize> {
    let is_ours = |tag: &Tag| {
        tag.has_token || (tag.role() != TagRole::Other && tag.ending == Ending::Bracket && tag.attributes.is_empty())
    };
    special_token_end(text, start)
        .or_else(|| think::closer_end(text, start))
        .or_else(|| dialect_tag_end(text, start))
        .or_else(|| Tag::after(text, start).filter(is_ours).map(|tag| tag.end))
}

/// Where the first thing from `position` on starts that is neither whitespace nor a leftover.
pub fn skip_leftovers(text: &str, mut position: usize) -> usize {
    loop {
        position = skip_space(text, position);
        match leftover_end(text, position) {
            Some(end) => position = end,
            None => return position,
        }
    }
}

/// Whether a text answers nothing: it is empty, a gateway's placeholder, think text, or leftovers of any dialect.
pub fn is_no_answer(text: &str) -> bool {
    let answer = think::answer_in(text);
    let rest = answer[skip_leftovers(answer, 0)..].trim_matches(|c: char| c.is_whitespace() || c == '\u{200b}');
    let (note, after) = rest.split_at(rest.find(['<', '\n']).filter(|&end| end > 0).unwrap_or(rest.len()));
    let is_filler = matches!(note.trim_end(), "" | "." | "..." | "…") || is_placeholder(note.trim_end());
    (is_filler && skip_leftovers(after, 0) == after.len()) || is_closer_stub(rest)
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

/// Where the leftovers start that end a text, if one of them closes what nothing opened, or is half a DSML call.
/// After a space in mid-sentence a single tag is a word.
pub fn loose_ending(text: &str) -> Option<usize> {
    const LONGEST: usize = 400;
    let from = text.ceil_char_boundary(text.trim_end().len().saturating_sub(LONGEST));
    let mut starts = text[from..].match_indices(['<', '｜']).map(|(offset, _)| from + offset);
    let start = starts.find(|&start| skip_leftovers(text, start) == text.len())?;
    let before = &text[..start];
    let is_loose = |(offset, _): (usize, &str)| {
        let at = start + offset;
        match Tag::at(text, at) {
            Some(tag) if tag.has_token => true,
            Some(tag) if tag.closes => {
                think::closer_end(text, at).is_none() && !text.contains(&format!("<{}", tag.word))
            }
            // With tags before them, these are the end of a sample.
            _ => dialect_tag_end(text, at).is_some() && !before.contains('<'),
        }
    };
    let is_single = leftover_end(text, start).is_some_and(|end| text[end..].trim().is_empty());
    let is_word = is_single && before.ends_with(' ') && !is_between_sentences(before);
    (!is_word && text[start..].match_indices(['<', '｜']).any(is_loose)).then_some(start)
}

/// Whether the last thing in a text closes a call, so that it was not cut off.
pub fn ends_in_closer(text: &str) -> bool {
    let closes_call =
        |start| Tag::at(text, start).is_some_and(|tag| matches!(tag.role(), TagRole::Invoke | TagRole::Wrapper));
    let last = text.rfind("</").filter(|&start| closes_call(start));
    last.is_some_and(|start| skip_leftovers(text, start) == text.len())
}
