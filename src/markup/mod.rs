//! Tool calls that leaked into a reply as markup.
//!
//! `dialect` is the table of all that we know. `tag`, `value`, `template` and `bare` read the parts of a call, `call` a
//! run of calls, and `scan` walks a whole text while `quoting` keeps track of what Markdown quotes. `look_alike` finds
//! calls in syntax that we cannot read. `residue` and `name` handle markup inside real calls. Nothing here knows a tool's
//! schema, or decides what runs.

mod bare;
mod call;
mod dialect;
mod leftovers;
mod look_alike;
mod name;
mod quoting;
mod release;
mod residue;
mod scan;
mod tag;
mod template;
#[cfg(test)]
mod tests;
mod think;
mod value;

use std::ops::Range;

use once_cell::sync::Lazy;
use regex::Regex;

pub use dialect::{DIALECTS, DSML, Dialect, ELEMENT, Syntax};
pub use leftovers::{ends_in_closer, is_no_answer, loose_ending};
pub use look_alike::{look_alike, name_in_brackets, names_after_token};
pub use name::split_name;
pub use release::Release;
pub use residue::{SplitValue, closer_stub, may_end_in_residue, may_hold_residue, split_value};
pub use scan::{Leak, Scan, scan, without_spans};
pub use think::{answer_in, mentions_think_tag, split_thoughts};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LeakedCall {
    /// Empty when the name is inside the JSON, as in `<tool>{"name": …, "arguments": …}</tool>`.
    pub name: String,
    pub arguments: LeakedArguments,
    pub span: Range<usize>,
    pub dialect: &'static Dialect,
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
    /// Line breaks were taken off the value that may be the markup's layout or the value's own.
    pub is_padded: bool,
}

impl Parameter {
    /// `None` if the call has too many parameters, or gives this one two values.
    fn add_to(self, parameters: &mut Vec<Self>) -> Option<()> {
        const MOST_PARAMETERS: usize = 256;
        match parameters.iter().find(|earlier| earlier.name == self.name) {
            Some(earlier) => (*earlier == self).then_some(()),
            None => (parameters.len() < MOST_PARAMETERS).then(|| parameters.push(self)),
        }
    }
}

/// A call that began, and is cut off or has two readings.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Broken {
    /// Empty if it is not known.
    pub name: String,
    pub dialect: &'static Dialect,
}

/// Whether a text holds unquoted tool-call markup, complete or not.
pub fn holds_call(text: &str) -> bool {
    let scan = scan(text, &|_| false);
    let is_markup =
        |leak: &Leak| leak.stands_alone && leak.calls.iter().any(|call| call.dialect.syntax != Syntax::Bare);
    scan.broken.is_some() || scan.has_stray_opener() || scan.leaks.iter().any(is_markup)
}

/// Whether a text names DSML, in a tag or as a word, in any letter case.
pub fn is_mentioned(text: &str) -> bool {
    static LETTERS: Lazy<Regex> =
        Lazy::new(|| Regex::new(&format!("(?i-u){}", dialect::TOKEN)).expect("the pattern is valid"));
    let (bytes, token) = (text.as_bytes(), dialect::TOKEN.as_bytes());
    let is_word = |start: usize| {
        let (before, after) = (start.checked_sub(1).map(|last| bytes[last]), bytes.get(start + token.len()));
        // A capital starts a new word in `parseDsml` and `DSMLParser`. Base64 has the letters by chance.
        let starts =
            before.is_none_or(|c| !c.is_ascii_alphanumeric() || (c.is_ascii_lowercase() && bytes[start] == token[0]));
        starts && after.is_none_or(|c| !c.is_ascii_lowercase())
    };
    LETTERS.find_iter(text).any(|found| is_word(found.start()))
        || (tag::may_hold_token(text) && tag::tags(text, 0).any(|tag| tag.has_token))
}
