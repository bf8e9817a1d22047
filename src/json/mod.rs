//! Reads JSON as models write it. A text is accepted only when it has exactly one reading, and is never completed.

mod escaping;
mod lexis;
mod prose;
mod quotes;
mod search;
mod strict;
mod tape;

pub use escaping::escaped_line_breaks;
pub use lexis::literal;
pub use strict::read as read_strict;
pub use tape::Reading;

use crate::limits::{DEEPEST_NESTING, LONGEST_TEXT, MOST_CONCATENATED_CALLS};
use crate::schema::{Node, Schema};
use crate::value::{Object, Value};
use escaping::Trust;
use search::Search;

const MOST_ENCODINGS: usize = 4;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Failure {
    CutOff,
    Malformed,
    Ambiguous,
    RepeatedKey(String),
    OverLimit,
}

/// What the reader needs to know of the tool.
pub trait Guide {
    fn schema(&self) -> &Schema;
    /// The schema of the value under `key` in an object at `node`, if that key means something there.
    fn field(&self, node: Node, key: &str) -> Option<Node>;
    /// Whether models use `key` as a field of this tool, rightly or not.
    fn knows(&self, key: &str) -> bool;

    fn declares_anywhere(&self, key: &str) -> bool {
        self.schema().fields_anywhere().any(|field| field.name == key)
    }
}

/// Where the text stood. Inside a value, trailing prose and unquoted items mean that it is not JSON.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Place {
    Arguments,
    Value,
}

/// Reads a call's argument text into one object, or several if different ones were run together.
/// `fits` settles between readings.
pub fn read_arguments(text: &str, guide: &dyn Guide, fits: &dyn Fn(&Value) -> bool) -> Result<Reading, Failure> {
    let reader = Reader { guide, root: Node::ROOT, place: Place::Arguments, fits };
    let text = prose::unfenced(text.trim_matches(lexis::is_space));
    let is_doubly_braced = text.starts_with("{{") && text.ends_with("}}");
    let text = if is_doubly_braced { &text[1..text.len() - 1] } else { text };
    let reading = reader.read_encoded(text, 0)?;
    let listed = reading.values.into_iter().flat_map(|value| match value {
        Value::Array(calls) => calls,
        call => vec![call],
    });
    let mut calls = Vec::new();
    for call in listed {
        call.as_object().ok_or(Failure::Malformed)?;
        if calls.len() == MOST_CONCATENATED_CALLS {
            return Err(Failure::OverLimit);
        }
        if !calls.contains(&call) {
            calls.push(call);
        }
    }
    if calls.is_empty() { Err(Failure::Malformed) } else { Ok(Reading { values: calls, ..reading }) }
}

/// Whether a text is JSON as it stands.
pub fn is_valid(text: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}

/// Whether a host's parse of `text` may have lost something: a repeated key, the backslash of a `\b` or `\f`, or any
/// backslash in a text that was not escaped.
pub fn may_have_lost(text: &str, parsed: &Object) -> bool {
    fn strings_in(object: &Object) -> usize {
        object.0.iter().map(|(_, value)| 1 + strings(value)).sum()
    }
    fn strings(value: &Value) -> usize {
        match value {
            Value::Array(items) => items.iter().map(strings).sum(),
            Value::Object(object) => strings_in(object),
            other => usize::from(matches!(other, Value::String(_))),
        }
    }
    let (mut bytes, mut quotes, mut has_raw_break) = (text.bytes(), 0, false);
    while let Some(byte) = bytes.next() {
        quotes += usize::from(byte == b'"');
        has_raw_break |= byte == b'\n' && quotes % 2 == 1;
        if byte == b'\\' && matches!(bytes.next(), Some(b'b' | b'f')) {
            return true;
        }
    }
    quotes != 2 * strings_in(parsed) || (has_raw_break && text.contains('\\'))
}

/// Whether parsing a text as it stands would go past the limit on nesting.
pub fn nests_too_deep(text: &str) -> bool {
    let (bytes, mut at, mut depth) = (text.as_bytes(), 0, 0_usize);
    while at < bytes.len() && depth <= DEEPEST_NESTING {
        match bytes[at] {
            b'"' => at = lexis::next_quote(bytes, at + 1, b'"').unwrap_or(bytes.len()),
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        at += 1;
    }
    depth > DEEPEST_NESTING
}

/// Reads a string that may be JSON text for a value at `node`. `None` when it is an ordinary string.
/// No host reads such text loosely, so here a guess is no reading.
pub fn read_value(
    text: &str,
    guide: &dyn Guide,
    node: Node,
    fits: &dyn Fn(&Value) -> bool,
) -> Option<Result<Value, Failure>> {
    let text = prose::unfenced(text.trim_matches(lexis::is_space));
    let tuple = text.strip_prefix('(').and_then(|text| text.strip_suffix(')')).map(str::trim);
    let is_quoted = |items: &str| items.starts_with(['"', '\'']) && items.ends_with(['"', '\'', ',']);
    if let Some(items) = tuple.filter(|items| items.is_empty() || is_quoted(items)) {
        return read_value(&format!("[{items}]"), guide, node, fits);
    }
    let unquoted = prose::after_comments(text).trim_start_matches(['"', '\\']);
    if !unquoted.starts_with(['[', '{']) || (lexis::opens_comment(text) && !prose::opens_as_json(unquoted)) {
        return None;
    }
    match (Reader { guide, root: node, place: Place::Value, fits }).read_encoded(text, 0) {
        Ok(Reading { is_guess: true, .. }) => Some(Err(Failure::Ambiguous)),
        Ok(Reading { mut values, .. }) if values.len() == 1 => values.pop().map(Ok),
        Ok(Reading { values, .. }) => Some(Ok(Value::Array(values))),
        Err(Failure::Malformed) if !prose::opens_as_json(unquoted) => None,
        Err(failure) => Some(Err(failure)),
    }
}

struct Reader<'a> {
    guide: &'a dyn Guide,
    root: Node,
    place: Place,
    fits: &'a dyn Fn(&Value) -> bool,
}

impl Reader<'_> {
    /// Peels off the layers of a text that was encoded as a string, once or more.
    fn read_encoded(&self, text: &str, layers: usize) -> Result<Reading, Failure> {
        if text.len() > LONGEST_TEXT || layers > MOST_ENCODINGS {
            return Err(Failure::OverLimit);
        }
        let is_quoted = text.starts_with('"') && text.trim_start_matches(['"', '\\']).starts_with(['{', '[']);
        let body = if is_quoted { text[1..].strip_suffix('"').ok_or(Failure::CutOff)? } else { text };
        let is_escaped = body.find('"').is_some_and(|quote| body[..quote].ends_with('\\'))
            && !body.starts_with("{'")
            && !body.starts_with("['")
            && lexis::next_quote(body.as_bytes(), 0, b'"').is_none();
        if is_escaped {
            self.read_encoded(lexis::unescape(body, b'"', || false).ok_or(Failure::Malformed)?.text.trim(), layers + 1)
        } else {
            self.read(body)
        }
    }

    /// Quotes are taken at their word first. If the text then reads as cut off, no other reading is looked for.
    fn read(&self, text: &str) -> Result<Reading, Failure> {
        if let Some(value) = strict::read(text).filter(Value::is_container) {
            return Ok(Reading { values: vec![value], reread_escapes: false, is_guess: false });
        }
        match self.only_reading(text, false) {
            Err(Failure::Malformed) => self.only_reading(text, true),
            outcome => outcome,
        }
    }

    fn only_reading(&self, text: &str, repair_quotes: bool) -> Result<Reading, Failure> {
        let mut search = Search::new(text, self.guide, self.root, self.place, repair_quotes);
        let mut readings: Vec<(Reading, Trust)> = Vec::new();
        let mut failure = Failure::Malformed;
        while let Some(tokens) = search.next_reading()? {
            match tape::build(tokens) {
                Ok((reading, _)) if readings.iter().any(|(earlier, _)| earlier.values == reading.values) => {}
                Ok(reading) => readings.push(reading),
                Err(cause) => failure = cause,
            }
        }
        if readings.len() > 1 {
            failure = Failure::Ambiguous;
            readings.retain(|(reading, _)| reading.values.iter().all(self.fits));
        }
        match readings.pop() {
            Some((reading, trust)) if readings.is_empty() && trust != Trust::None => Ok(reading),
            Some(_) => Err(Failure::Ambiguous),
            None if search.met_cut && failure == Failure::Malformed => Err(Failure::CutOff),
            None => Err(failure),
        }
    }
}
