//! One pass over a text that finds its unquoted markup.

use std::ops::Range;

use super::call::read_run;
use super::quoting::{LineQuoting, comment_end, inline_code_end, is_between_sentences};
use super::tag::{Tag, TagRole, may_start_tag, tags};
use super::{Broken, LeakedCall, think};

/// What stands for each byte of code or of a quotation in [`Scan::unquoted`].
const MASK: &str = "`";

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Scan {
    pub leaks: Vec<Leak>,
    /// Nothing after it is read as a call, since that may be one of its values.
    pub broken: Option<Broken>,
    /// DSML tags that belong to no call.
    strays: Vec<Range<usize>>,
    /// The text with its code, block quotes and comments masked, byte for byte.
    pub unquoted: String,
}

/// Complete calls that follow each other.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Leak {
    pub calls: Vec<LeakedCall>,
    /// With the wrappers around them.
    pub span: Range<usize>,
    /// It starts outside any sentence, quotation marks and list item.
    pub stands_alone: bool,
}

/// Finds a text's markup. `is_tool` is asked only where a name alone marks a call.
pub fn scan(text: &str, is_tool: &dyn Fn(&str) -> bool) -> Scan {
    // The readers often look at the end of the text, which must not cost them a long run of spaces each time.
    let text = text.trim_end();
    let mut scan = Scan::default();
    let mut lines = LineQuoting::default();
    // After a backtick that nothing closes, the rest of its line may be code.
    let mut code_until = 0;
    let mut in_quotation = false;
    // After a plain parameter that no call took up, closers with the token are its own.
    let mut in_plain_call = false;
    let mut reads_calls = true;
    let mut position = 0;
    while let Some(c) = text[position..].chars().next() {
        let before = &text[..position];
        if before.is_empty() || before.ends_with('\n') {
            let line = text[position..].split_inclusive('\n').next().unwrap_or_default();
            if lines.quotes(line) {
                let mut end = position + line.len();
                if reads_calls && !lines.in_fence() {
                    end = end_of_quoted_run(text, position, end, is_tool).unwrap_or(text.len());
                }
                position = if lines.in_paragraph() { end } else { scan.mask(text, position..end) };
                continue;
            }
        }
        if c == '`' && position >= code_until {
            if let Some(end) = inline_code_end(text, position) {
                position = scan.mask(text, position..end);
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
            position = scan.mask(text, position..end);
            continue;
        }
        let is_inside_word = before.as_bytes().last().is_some_and(|&last| last.is_ascii_alphanumeric() || last == b'.');
        let may_start_name = c.is_ascii_alphabetic() && !is_inside_word && is_between_sentences(before);
        let may_start_envelope = position == 0 && text.trim_start().starts_with('{');
        if !reads_calls || !(may_start_tag(c) || may_start_name || may_start_envelope) {
            // No markup starts among the words that follow a word.
            let words =
                text[position..].bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b" ,".contains(byte));
            position += if c.is_ascii_alphanumeric() { words.count() } else { c.len_utf8() };
            continue;
        }
        let is_free = is_plain && !lines.in_list();
        let stands_alone = || is_free && (is_between_sentences(before) || has_lost_its_blank_line(text, position));
        match read_run(text, position, is_tool) {
            Ok((_, end)) if end == position => {
                in_plain_call |= is_plain && Tag::at(text, position).is_some_and(|tag| tag.opens_parameter());
                position += c.len_utf8();
            }
            Ok((calls, end)) => {
                if !calls.is_empty() {
                    scan.leaks.push(Leak { calls, span: position..end, stands_alone: stands_alone() });
                } else if is_free && !in_plain_call && is_stray(text, position..end) {
                    scan.strays.push(position..end);
                }
                position = end;
            }
            Err(broken) => {
                scan.broken = (stands_alone() || !broken.name.is_empty()).then_some(broken);
                reads_calls = false;
                position += c.len_utf8();
            }
        }
    }
    scan.mask(text, text.len()..text.len());
    scan
}

impl Scan {
    fn mask(&mut self, text: &str, quoted: Range<usize>) -> usize {
        self.unquoted.push_str(&text[self.unquoted.len()..quoted.start]);
        self.unquoted.push_str(&MASK.repeat(quoted.len()));
        quoted.end
    }

    /// Whether a tag opens a call or a wrapper, with nothing readable after it.
    pub fn has_stray_opener(&self) -> bool {
        self.strays.iter().any(|span| tags(&self.unquoted[span.clone()], 0).any(|tag| !tag.closes))
    }

    /// The scanned text without its stray DSML tags, if it has any.
    pub fn without_strays(&self, text: &str) -> Option<String> {
        (!self.strays.is_empty()).then(|| without_spans(text, self.strays.iter().cloned()))
    }

    /// The scanned text without the think closers that nothing opened, if it has any and no call's value may hold them.
    pub fn without_think_closers(&self, text: &str) -> Option<String> {
        (self.leaks.is_empty() && self.broken.is_none()).then(|| think::strip_closers(text, &self.unquoted))?
    }
}

/// A text without some of its spans, which are in order, and without the lines that they had to themselves.
pub fn without_spans(text: &str, spans: impl Iterator<Item = Range<usize>>) -> String {
    let (mut kept, mut position) = (String::new(), 0);
    for span in spans {
        kept.push_str(&text[position.min(span.start)..span.start]);
        position = span.end;
        if kept.is_empty() || kept.ends_with('\n') {
            let rest = text[position..].trim_start_matches([' ', '\t', '\r']);
            let is_paragraph = kept.is_empty() || kept.ends_with("\n\n");
            let next = if is_paragraph {
                rest.trim_start_matches(['\r', '\n'])
            } else {
                rest.strip_prefix('\n').unwrap_or(rest)
            };
            position = text.len() - next.len();
        }
    }
    match &text[position..] {
        rest if rest.trim().is_empty() => kept.truncate(kept.trim_end().len()),
        rest => kept.push_str(rest),
    }
    kept
}

/// A block whose blank line a server dropped follows a colon, or no space. One that is a word of a sentence does not.
fn has_lost_its_blank_line(text: &str, start: usize) -> bool {
    let opens_block =
        |tag: Tag| tag.has_token && tag.role() == TagRole::Wrapper && text[tag.end..].starts_with(['\r', '\n']);
    let before = &text[..start];
    (!before.ends_with([' ', '\'', '(', '*']) || before.ends_with(": "))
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
}
