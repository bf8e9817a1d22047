//! How much of a text that is still growing is prose for good, so that a host may show and store it.

use super::dialect::{BARS, DIALECTS, Syntax, TOKEN};
use super::leftovers::{is_no_answer, leftover_end};
use super::quoting::{LineQuoting, is_between_sentences};
use super::tag::{BRACKETLESS_OPENER, Tag, TagRole, eat_word, may_start_tag};
use super::template::mark_end;
use super::think::mentions_think_tag;

/// Any markup shows what it is within this many bytes, which keeps the time linear.
const LOOK_AHEAD: usize = 96;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Outlook {
    Prose,
    TooEarly,
    Markup,
}

/// It errs towards waiting: all that follows unquoted markup waits, whether or not a rule then cuts it.
#[derive(Default)]
pub struct Release {
    safe: usize,
    line_start: usize,
    lines: LineQuoting,
    in_inline_code: bool,
    has_markup: bool,
}

impl Release {
    /// `text` extends the text of the last call. `is_tool` is asked only where a name alone marks a call.
    pub fn safe_len(&mut self, text: &str, is_tool: &dyn Fn(&str) -> bool) -> usize {
        while let Some(c) = text[self.safe..].chars().next().filter(|_| !self.has_markup) {
            let before = &text[..self.safe];
            if c == '\n' {
                self.lines.quotes(&before[self.line_start..]);
                (self.line_start, self.in_inline_code) = (self.safe + 1, false);
            } else if c == '`' {
                self.in_inline_code ^= !before.ends_with('`');
            } else if !self.in_inline_code && !self.lines.in_fence() {
                let ahead = &text[self.safe..text.floor_char_boundary(self.safe + LOOK_AHEAD)];
                match outlook(before, ahead, is_tool) {
                    Outlook::TooEarly if self.safe + ahead.len() == text.len() => break,
                    Outlook::Prose | Outlook::TooEarly => {}
                    Outlook::Markup => {
                        self.has_markup = true;
                        break;
                    }
                }
            }
            self.safe += c.len_utf8();
        }
        self.safe
    }

    /// Whether what has been released is an answer, whatever follows. A gateway's placeholder is a note in brackets.
    pub fn has_answer(&self, text: &str) -> bool {
        let prose = &text[..self.safe];
        prose.len() > 2 * LOOK_AHEAD || !(prose.trim_start().starts_with(['[', '(', '<']) || is_no_answer(prose))
    }
}

fn outlook(before: &str, ahead: &str, is_tool: &dyn Fn(&str) -> bool) -> Outlook {
    if ahead.starts_with(may_start_tag) {
        tag_outlook(ahead, is_tool)
    } else if ahead.starts_with('{') && before.trim_end().is_empty() {
        Outlook::Markup
    } else if ahead.starts_with(|c: char| c.is_ascii_alphabetic()) && is_between_sentences(before) {
        name_outlook(ahead, is_tool)
    } else {
        Outlook::Prose
    }
}

fn tag_outlook(ahead: &str, is_tool: &dyn Fn(&str) -> bool) -> Outlook {
    let inside = ahead.trim_start_matches(|c| may_start_tag(c) || c == ' ');
    if inside.starts_with(TOKEN) {
        return Outlook::Markup;
    }
    if TOKEN.starts_with(inside) {
        return Outlook::TooEarly;
    }
    // A bracket before a space is an operator, unless a bar follows.
    let lead = &ahead[..ahead.len() - inside.len()];
    if !lead.starts_with('<') || (lead.contains(' ') && !lead.contains(BARS)) {
        return Outlook::Prose;
    }
    let end = ahead.find(['>', '\n']).map(|last| last + 1);
    let opens_template = |syntax: &Syntax| match syntax {
        Syntax::Template { call, .. } => call[0].mark().is_some_and(|mark| mark_end(ahead, 0, mark).is_some()),
        Syntax::Tags | Syntax::Bare => false,
    };
    let has_whole_word = inside.contains([' ', '>', '\n']);
    let is_known = |tag: Tag| tag.has_token || tag.role() != TagRole::Other || is_tool(tag.word);
    if (has_whole_word && Tag::after(ahead, 0).is_some_and(is_known))
        || leftover_end(ahead, 0).is_some()
        || mentions_think_tag(&ahead[..end.unwrap_or(0)])
        || DIALECTS.iter().any(|dialect| opens_template(&dialect.syntax))
    {
        Outlook::Markup
    } else if end.is_some() || (has_whole_word && !lead.contains(BARS)) {
        Outlook::Prose
    } else {
        Outlook::TooEarly
    }
}

/// A tool's name before JSON, or a tag that has lost its bracket.
fn name_outlook(ahead: &str, is_tool: &dyn Fn(&str) -> bool) -> Outlook {
    let mut rest = ahead;
    let name = eat_word(&mut rest);
    let after = rest.strip_prefix(['(', ':']).unwrap_or(rest).trim_start();
    if ahead.starts_with(BRACKETLESS_OPENER) || (after.starts_with('{') && is_tool(name)) {
        Outlook::Markup
    } else if BRACKETLESS_OPENER.starts_with(ahead)
        || (rest.is_empty() && !name.ends_with('.'))
        || (after.is_empty() && is_tool(name))
    {
        Outlook::TooEarly
    } else {
        Outlook::Prose
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::markup::scan;

    const PROSE: [&str; 9] = [
        "Let me look.\n\n",
        "Read /usr/lib first, as a < b.\n",
        "| a | b |\n|---|---|\n\n",
        "Use Vec<T> or <div class=\"x\">.\n",
        "It ends in `</｜DSML｜invoke>`.\n",
        "```xml\n<｜DSML｜invoke name=\"read\">\n```\n",
        "Result: {\"a\": 1}\n",
        "read it again. ",
        "先看文件。",
    ];
    const MARKUP: [&str; 11] = [
        "<｜DSML｜tool_calls>\n<｜DSML｜invoke name=\"read\">\n</｜DSML｜invoke>\n</｜DSML｜tool_calls>",
        "< | DSML | invoke name=\"read\"></ | DSML | invoke>",
        "｜DSML｜invoke name=\"read\"></｜DSML｜invoke>",
        "<<｜DSML｜invoke name=\"read\"></｜DSML｜invoke>",
        "<｜invoke name=\"read\"></｜invoke>",
        "<invoke name=\"read\"><parameter name=\"path\">a</parameter></invoke>",
        "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>read<｜tool▁sep｜>{}<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
        "<function=read>\n</function>",
        "<tool_call>{\"name\": \"read\", \"arguments\": {}}</tool_call>",
        "<read><path>a</path></read>",
        "read({\"path\": \"a\"})",
    ];

    fn is_tool(name: &str) -> bool {
        name == "read"
    }

    /// The safe length at the end of a text that grew by `step` bytes at a time.
    fn released(text: &str, step: usize) -> usize {
        let mut release = Release::default();
        for end in (0..text.len()).step_by(step) {
            release.safe_len(&text[..text.floor_char_boundary(end)], &is_tool);
        }
        release.safe_len(text, &is_tool)
    }

    #[test]
    fn think_tags_and_an_envelope_wait_from_the_start() {
        for text in ["<think>So.</think>Yes.", "</think>Yes.", "{\"name\": \"read\"}"] {
            assert_eq!(released(text, 1), 0, "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn all_prose_is_released_and_no_markup(
            prose in prop::collection::vec(prop::sample::select(&PROSE[..]), 0..5),
            markup in prop::sample::select(&MARKUP[..]),
            step in 1_usize..40,
        ) {
            let prose = prose.concat();
            let text = format!("{prose}{markup}");
            prop_assert_eq!(scan(&text, &is_tool).leaks.last().map(|leak| leak.span.start), Some(prose.len()));
            prop_assert_eq!(released(&prose, step), prose.len());
            prop_assert_eq!(released(&text, step), prose.len());
        }
    }
}
