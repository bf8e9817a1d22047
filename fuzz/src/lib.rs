//! Shared by the fuzz targets.

use serde_json::{Value, json};

/// Turns bytes into text in which each byte above ASCII stands for one of `words`, so that a mutation of one byte
/// can add a whole tag or key.
pub fn spell(bytes: &[u8], words: &[&str]) -> String {
    let mut text = String::new();
    for &byte in bytes {
        match byte.checked_sub(0x80) {
            Some(index) => text.push_str(words[usize::from(index) % words.len()]),
            None => text.push(char::from(byte)),
        }
    }
    text
}

/// Whether `part` can be had from `whole` by deleting characters.
pub fn is_subsequence(part: &str, whole: &str) -> bool {
    let mut rest = whole.chars();
    part.chars().all(|wanted| rest.any(|found| found == wanted))
}

#[rustfmt::skip]
pub const JSON_WORDS: &[&str] = &[
    "{", "}", "[", "]", "\"", "\\\"", "\", ", "\"}", "{\"path\": \"", "\"path\": ", "\"edits\": ", "\"oldText\": ", "\"newText\": ",
    "\"a\"", "null", "True", "1e3", "\\u00e9", "\\ud83d", "\\d", "```json\n", "\n```", "é", "“", "”",
];

/// The parameters of Pi's `edit`.
pub fn edit_schema() -> Value {
    let text = json!({"type": "string"});
    let edit =
        json!({"type": "object", "properties": {"oldText": text, "newText": text}, "required": ["oldText", "newText"]});
    let edits = json!({"type": "array", "items": edit});
    json!({"type": "object", "properties": {"path": text, "edits": edits}, "required": ["path", "edits"]})
}
