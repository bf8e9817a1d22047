//! Markup in a real call's name, left there by a server that expected another dialect.

use super::dialect::{DIALECTS, Part, Syntax};
use super::leftovers::skip_leftovers;
use super::tag::{BRACKETLESS_OPENER, Tag, eat_word};
use super::template::{counter_length, mark_end, read_from_name};
use super::{LeakedArguments, call};

/// The tool's name and the arguments that stand with it. `None` if the name holds no markup, or a value is not closed.
pub fn split_name(sent: &str) -> Option<(String, LeakedArguments)> {
    let text = without_openers(sent);
    let is_the_end = |end| skip_leftovers(text, end) == text.len();
    let mut rest = text;
    let word = eat_word(&mut rest);
    let after_word = word.len() + counter_length(rest);
    let (name, arguments) = match read_from_name(text, &is_the_end) {
        Some(call) => (call.name, call.arguments),
        None if !word.is_empty() && is_the_end(after_word) => {
            (word.to_owned(), LeakedArguments::Parameters(Vec::new()))
        }
        None => in_tags(sent)?,
    };
    (!name.is_empty() && name != sent).then_some((name, arguments))
}

/// What follows the tags before a name, or any end of the marks that a template has there.
fn without_openers(sent: &str) -> &str {
    let start = skip_leftovers(sent, 0);
    let after_marks = |call: &[Part]| {
        let marks: Vec<_> = call.iter().map_while(Part::mark).collect();
        let after = |from| marks[from..].iter().try_fold(start, |position, mark| mark_end(sent, position, mark));
        (0..marks.len()).find_map(after)
    };
    let mut ends = DIALECTS.iter().filter_map(|dialect| match dialect.syntax {
        Syntax::Template { call, .. } => after_marks(call),
        Syntax::Tags | Syntax::Bare => None,
    });
    &sent[ends.next().unwrap_or(start)..]
}

/// Reads a name that is a call in tags, from its opener or from inside the opener's attribute on.
fn in_tags(sent: &str) -> Option<(String, LeakedArguments)> {
    let whole = if Tag::after(sent, 0).is_some() { sent.into() } else { format!("<{BRACKETLESS_OPENER}\"{sent}") };
    let opener = Tag::after(&whole, 0)?;
    // Without a last closer the value may be cut off, which the closer added here must not hide.
    let rest = whole[opener.end..].trim_end();
    let is_closed = rest.is_empty() || rest.rfind("</").is_some_and(|last| skip_leftovers(rest, last) == rest.len());
    let text = format!("{whole}</invoke>");
    let (calls, end) = call::read_run(&text, 0, &|_| false).ok()?;
    let [call] = <[_; 1]>::try_from(calls).ok()?;
    (is_closed && end == text.len()).then_some((call.name, call.arguments))
}
