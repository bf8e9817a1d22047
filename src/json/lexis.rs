//! The small pieces of loose JSON: keys, escapes and unquoted values.

use crate::value::{Number, Value};

const LONGEST_KEY: usize = 1024;

/// Any space, those of no width included.
pub fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}

pub fn skip_space(text: &str, at: usize) -> usize {
    text.get(at..).map_or(at, |rest| text.len() - rest.trim_start_matches(is_space).len())
}

pub fn opens_comment(text: &str) -> bool {
    ["/*", "//", "# "].iter().any(|opening| text.starts_with(opening))
}

/// The comment that `text` starts with. One that nothing ends is none: it could hide the rest of the call.
pub fn comment(text: &str) -> Option<&str> {
    let end = match text.as_bytes() {
        [b'/', b'*', ..] => 2 + text[2..].find("*/")? + 2,
        [b'/', b'/', ..] | [b'#', b' ', ..] => text.find('\n')?,
        _ => return None,
    };
    Some(&text[..end])
}

/// The body of the string in curly quotes that `text` starts with, and the string's length.
pub fn curly_string(text: &str) -> Option<(&str, usize)> {
    let quotes = [['“', '”'], ['‘', '’']].into_iter().find(|quotes| text.starts_with(*quotes))?;
    let width = quotes[0].len_utf8();
    let body = &text[width..][..text[width..].find(quotes)?];
    // With a straight quote before a colon, it may have ended earlier and run on through a key.
    (!body.contains("\":")).then_some((body, body.len() + 2 * width))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    Both,
    None,
    /// `"key: 1`, which is also how a string that holds a colon starts.
    OpeningOnly,
    ClosingOnly,
}

#[derive(Debug, Clone, Copy)]
pub struct Key<'a> {
    /// Still escaped.
    pub name: &'a str,
    pub quoting: Quoting,
    /// Just past the colon.
    pub end: usize,
}

/// The key and colon at `at`, if that is what stands there.
pub fn key(text: &str, at: usize) -> Option<Key<'_>> {
    let bytes = text.as_bytes();
    let quote_at = |at: usize| bytes.get(at).copied().filter(|byte| matches!(byte, b'"' | b'\''));
    let colon_after = |at| Some(skip_space(text, at)).filter(|colon| bytes.get(*colon) == Some(&b':'));
    let start = at + usize::from(quote_at(at).is_some());

    if let Some((name, length)) = curly_string(text.get(at..text.floor_char_boundary(at + LONGEST_KEY))?) {
        return Some(Key { name, quoting: Quoting::Both, end: colon_after(at + length)? + 1 });
    }
    if let Some(quote) = quote_at(at)
        && let Some(close) = next_quote(&bytes[..bytes.len().min(start + LONGEST_KEY)], start, quote)
        && let Some(colon) = colon_after(close + 1)
    {
        return Some(Key { name: &text[start..close], quoting: Quoting::Both, end: colon + 1 });
    }
    let in_name = |c: &char| c.is_alphanumeric() || matches!(c, '_' | '-' | '$');
    let end =
        start + text.get(start..)?.chars().take(LONGEST_KEY).take_while(in_name).map(char::len_utf8).sum::<usize>();
    let quoting = match (start > at, quote_at(end).is_some()) {
        (false, false) => Quoting::None,
        (false, true) => Quoting::ClosingOnly,
        (true, false) => Quoting::OpeningOnly,
        (true, true) => return None,
    };
    let name = Some(&text[start..end]).filter(|name| !name.is_empty())?;
    let colon = colon_after(end + usize::from(quoting == Quoting::ClosingOnly))?;
    Some(Key { name, quoting, end: colon + 1 })
}

/// The next `quote` from `at` on that no backslash escapes.
pub fn next_quote(bytes: &[u8], mut at: usize, quote: u8) -> Option<usize> {
    loop {
        at += memchr::memchr2(quote, b'\\', bytes.get(at..)?)?;
        if bytes[at] == quote {
            return Some(at);
        }
        at += 2;
    }
}

#[derive(Debug)]
pub struct Unescaped {
    pub text: String,
    /// It differs from what a reader gives that only doubles the backslashes of invalid escapes.
    pub reread: bool,
}

/// Decodes a string's body. An invalid escape such as `\d` stays, and shows that the model did not escape its
/// backslashes: `\b` and `\f` then stay too, and in a path so do `\n`, `\r` and `\t`. `None` for half a surrogate pair,
/// and for `\x` in single quotes.
pub fn unescape(body: &str, quote: u8, is_path: impl FnOnce() -> bool) -> Option<Unescaped> {
    let (text, met_invalid) = decode(body, quote, b"")?;
    if !met_invalid {
        return Some(Unescaped { text, reread: false });
    }
    let (literal, _) = decode(body, quote, if is_path() { b"bfnrt" } else { b"bf" })?;
    Some(Unescaped { reread: literal != text, text: literal })
}

fn decode(body: &str, quote: u8, literal: &[u8]) -> Option<(String, bool)> {
    let mut text = String::with_capacity(body.len());
    let (mut rest, mut met_invalid) = (body, false);
    while let Some(at) = memchr::memchr(b'\\', rest.as_bytes()) {
        text.push_str(&rest[..at]);
        rest = &rest[at..];
        let (character, length) = match (rest.as_bytes().get(1).copied(), code_unit(rest)) {
            (Some(letter), _) if literal.contains(&letter) => ('\\', 1),
            (Some(same @ (b'"' | b'\\' | b'/')), _) => (char::from(same), 2),
            (Some(b'\''), _) if quote == b'\'' => ('\'', 2),
            // Python would decode it, and JSON's rule would keep it.
            (Some(b'x'), _) if quote == b'\'' => return None,
            (Some(b'n'), _) => ('\n', 2),
            (Some(b'r'), _) => ('\r', 2),
            (Some(b't'), _) => ('\t', 2),
            (Some(b'b'), _) => ('\u{8}', 2),
            (Some(b'f'), _) => ('\u{c}', 2),
            (_, Some(unit)) => {
                let character = char::decode_utf16([unit].into_iter().chain(code_unit(&rest[6..]))).next()?.ok()?;
                (character, 6 * character.len_utf16())
            }
            _ => {
                met_invalid = true;
                ('\\', 1)
            }
        };
        text.push(character);
        rest = &rest[length..];
    }
    text.push_str(rest);
    Some((text, met_invalid))
}

fn code_unit(text: &str) -> Option<u16> {
    let digits = text.strip_prefix("\\u")?.get(..4).filter(|digits| !digits.starts_with('+'))?;
    u16::from_str_radix(digits, 16).ok()
}

/// A number, or a literal of JSON or Python.
pub fn literal(word: &str) -> Option<Value> {
    Some(match word {
        "null" | "None" => Value::Null,
        "true" | "True" => Value::Bool(true),
        "false" | "False" => Value::Bool(false),
        _ => {
            // Rust's parser is exact but takes more than JSON's grammar.
            let value = word.parse().ok()?;
            super::is_valid(word).then(|| Value::Number(Number { value, written: Some(word.into()) }))?
        }
    })
}

/// Whether unquoted text is a value rather than a placeholder, an expression or a string in other quotes.
pub fn is_plain_text(word: &str) -> bool {
    let placeholder =
        ["undefined", "nan", "infinity", "null", "none", "nil"].iter().any(|it| word.eq_ignore_ascii_case(it))
            || word.trim_matches(['(', ' ', ')']).is_empty()
            || word.starts_with(|c: char| "`<:=".contains(c) || !(c.is_ascii() || c.is_alphanumeric()))
            || word.starts_with("...")
            || word.ends_with("...");
    // Whatever stands before a string's quote, such as `r`, `(` or a comment, is no part of its value.
    let prefixed_string = word.find(['"', '\'', '“', '‘']).is_some_and(|quote| {
        quote < 2 || !word.starts_with(|c: char| c.is_alphanumeric() || c == '.') || word[..quote].ends_with('(')
    });
    let has_comment = word.starts_with("# ") || [" //", "/* ", " */"].iter().any(|mark| word.contains(mark));
    !placeholder && !prefixed_string && !has_comment && !word.contains(['\n', '\\'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_invalid_escape_makes_its_neighbours_literal() {
        let read = |body, is_path| unescape(body, b'"', || is_path).map(|unescaped| unescaped.text);
        assert_eq!(read(r"\bid\d+\b\n", false).unwrap(), "\\bid\\d+\\b\n");
        assert_eq!(read(r"\b\u00e9\ud83d\ude00", false).unwrap(), "\u{8}é😀");
        assert_eq!(read(r"C:\Users\new\table", true).unwrap(), r"C:\Users\new\table");
        assert_eq!(read(r"\ud83d", false), None);
    }

    #[test]
    fn literals_follow_the_grammar_of_json() {
        assert!(["-0.5e3", "True", "None"].iter().all(|word| literal(word).is_some()));
        assert!(["007", "1.", "+1", "inf", "1.2.3"].iter().all(|word| literal(word).is_none()));
    }
}
