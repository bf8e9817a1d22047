//! One pass over a text that finds its unquoted markup.

use std::ops::Range;

use super::Leak;
use super::call::{Broken, read_run};
use super::lead_in::LeadIn;
use super::quoting::{Blocks, comment_end, inline_code_end, is_between_sentences};
use super::tag::{Role, Tag, may_start_tag, tags};

pub enum Piece {
    Calls(Leak),
    /// DSML tags that belong to no call.
    Stray(Range<usize>),
    /// A call that is cut off or ambiguous. It is always the last piece, since the rest may be one of its values.
    Broken,
}

pub fn pieces(text: &str, is_tool: &dyn Fn(&str) -> bool) -> Vec<Piece> {
    // The readers often look at the end of the text, which must not cost them a long run of spaces each time.
    let text = text.trim_end();
    let mut pieces = Vec::new();
    let mut blocks = Blocks::default();
    // After a backtick that nothing closes, the rest of its line counts as code.
    let mut code_until = 0;
    let mut in_quotation = false;
    // After a plain parameter that no call took up, closers with the token are its own.
    let mut in_plain_call = false;
    let mut position = 0;
    while let Some(c) = text[position..].chars().next() {
        let before = &text[..position];
        if before.is_empty() || before.ends_with('\n') {
            let line = text[position..].split_inclusive('\n').next().unwrap_or_default();
            if blocks.quotes(line) {
                position += line.len();
                if !blocks.in_fence() {
                    let Ok(end) = end_of_quoted_run(text, position - line.len(), position, is_tool) else { break };
                    position = end;
                }
                continue;
            }
        }
        if c == '`' && position >= code_until {
            if let Some(end) = inline_code_end(text, position) {
                position = end;
                continue;
            }
            code_until = text[position..].find('\n').map_or(text.len(), |length| position + length);
        }
        in_quotation = match c {
            '"' => !in_quotation,
            '“' | '「' => true,
            '”' | '」' | '\n' => false,
            _ => in_quotation,
        };
        let is_plain = position >= code_until && !in_quotation;
        if let Some(end) = comment_end(text, position).filter(|_| is_plain) {
            position = end;
            continue;
        }
        let may_start_name = c.is_ascii_alphabetic() && !before.ends_with('.') && is_between_sentences(before);
        if !may_start_tag(c) && !may_start_name {
            position += c.len_utf8();
            continue;
        }
        let stands_alone = || is_plain && (is_between_sentences(before) || interrupts_a_word(text, position));
        match read_run(text, position, is_tool) {
            Ok((_, end)) if end == position => {
                in_plain_call |= is_plain && Tag::at(text, position).is_some_and(|tag| tag.opens_parameter());
                position += c.len_utf8();
            }
            Ok((calls, end)) => {
                if calls.is_empty() {
                    let is_stray = is_plain && !in_plain_call && is_stray(text, position..end);
                    pieces.extend(is_stray.then_some(Piece::Stray(position..end)));
                } else if stands_alone() && !is_example(text, position..end) {
                    pieces.push(Piece::Calls(Leak { calls, span: position..end }));
                }
                position = end;
            }
            Err(Broken) => {
                pieces.extend(stands_alone().then_some(Piece::Broken));
                break;
            }
        }
    }
    pieces
}

/// The less a run looks like a model's call, the less its lead-in has to say against it.
fn is_example(text: &str, run: Range<usize>) -> bool {
    let lead_in = LeadIn::of(&text[..run.start]);
    let is_dsml = tags(&text[run.clone()], 0).any(|tag| tag.has_token || tag.is_string().is_some());
    let is_other_xml = Tag::at(text, run.start).filter(|_| !is_dsml).is_some_and(|tag| match tag.word {
        // This is also how XML declares a function.
        "function" if tag.attribute("name").is_some() => !lead_in.announces_step(),
        word => (word == "function" || tag.role() == Role::Other) && (lead_in.is_label() || lead_in.breaks_off()),
    });
    is_other_xml || lead_in.presents_example()
}

/// A quotation has a space before it. A block whose blank line a server dropped has none.
fn interrupts_a_word(text: &str, start: usize) -> bool {
    let opens_block = |tag: Tag| tag.has_token && tag.role() == Role::Wrapper && text[tag.end..].starts_with('\n');
    text[..start].ends_with(|c: char| c.is_ascii_alphanumeric() || c == ':')
        && Tag::at(text, start).is_some_and(opens_block)
}

/// A run that starts on an indented line is quoted as a whole, even if its later lines are not indented.
fn end_of_quoted_run(
    text: &str,
    start: usize,
    line_end: usize,
    is_tool: &dyn Fn(&str) -> bool,
) -> Result<usize, Broken> {
    let next_is_unindented = text[line_end..].starts_with(may_start_tag);
    if next_is_unindented && Tag::after(&text[..line_end], start).is_some() {
        return Ok(read_run(text, start, is_tool)?.1.max(line_end));
    }
    Ok(line_end)
}

/// Stray tags end their line, and are not a word of a sentence.
fn is_stray(text: &str, span: Range<usize>) -> bool {
    let (before, after) = (&text[..span.start], &text[span.end..]);
    let rest = after.trim_start_matches([' ', '\t', '\r']);
    let ends_line = rest.is_empty() || rest.starts_with('\n');
    let is_glued_on = before.ends_with(|c: char| c.is_ascii_alphanumeric()) && after.trim_start().is_empty();
    let sentence_goes_on =
        after.trim_start().starts_with(char::is_lowercase) && !is_between_sentences(before.trim_end());
    ends_line
        && (is_between_sentences(before) || is_glued_on)
        && !sentence_goes_on
        && tags(&text[span], 0).any(|tag| tag.has_token)
        && !LeadIn::of(before).breaks_off()
}
