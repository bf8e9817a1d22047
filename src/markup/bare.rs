//! Calls without markup: a tool's name followed by JSON, or JSON that holds the name.

use super::dialect::{ENVELOPE, NAMED_JSON};
use super::tag::eat_word;
use super::{Broken, LeakedArguments, LeakedCall};

/// Reads `read{…}`, `read: {…}` or `read({…})` at `start`.
pub fn read_call(text: &str, start: usize, is_tool: &dyn Fn(&str) -> bool) -> Result<Option<LeakedCall>, Broken> {
    let mut rest = &text[start..];
    let name = eat_word(&mut rest);
    let in_parentheses = rest.starts_with('(');
    rest = rest.strip_prefix(['(', ':']).unwrap_or(rest);
    let json = rest.trim_start();
    let is_adjacent = rest[..rest.len() - json.len()].matches('\n').count() <= 1;
    if name.is_empty() || !json.starts_with('{') || !is_adjacent || !is_tool(name) {
        return Ok(None);
    }
    let json_start = text.len() - json.len();
    let json_end = json_end(text, json_start).ok_or_else(|| Broken { name: name.into(), dialect: &NAMED_JSON })?;
    let end = json_end + usize::from(in_parentheses && text[json_end..].starts_with(')'));
    let arguments = LeakedArguments::Json(text[json_start..json_end].into());
    Ok(Some(LeakedCall { name: name.into(), arguments, span: start..end, dialect: &NAMED_JSON }))
}

/// Reads the object at `start`. Whether it names a tool is for the JSON reader to say.
pub fn read_envelope(text: &str, start: usize) -> Option<LeakedCall> {
    let span = start..text[start..].starts_with('{').then(|| json_end(text, start))??;
    let arguments = LeakedArguments::Json(text[span.clone()].into());
    Some(LeakedCall { name: String::new(), arguments, span, dialect: &ENVELOPE })
}

/// Where the object that opens at `start` closes.
pub fn json_end(text: &str, start: usize) -> Option<usize> {
    let (mut depth, mut in_string) = (0_usize, false);
    let mut bytes = (start..).zip(text[start..].bytes());
    while let Some((index, byte)) = bytes.next() {
        match byte {
            b'\\' if in_string => _ = bytes.next(),
            b'"' => in_string = !in_string,
            b'{' if !in_string => depth += 1,
            b'}' if !in_string && depth == 1 => return Some(index + 1),
            b'}' if !in_string => depth -= 1,
            // No JSON goes on with a closing tag; stopping here keeps many broken calls linear.
            b'<' if !in_string => return None,
            _ => {}
        }
    }
    None
}
