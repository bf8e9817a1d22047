//! Whether the backslashes in a string are JSON's or the content's own.
//!
//! A raw quote or line break shows that a string was not fully escaped, so its `"\n".join` may be source as it stands.
//! Source keeps its escapes inside its own quotes: a `\n` outside them is what shows that the string was escaped.

use super::lexis::next_quote;

/// How far decoding a string's escapes can be trusted, from best to worst.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trust {
    #[default]
    Full,
    /// Hosts decode it, and may be wrong.
    Guess,
    None,
}

/// Judges the body of a string that `quote` opened.
pub fn trust(body: &str, quote: u8) -> Trust {
    let bytes = body.as_bytes();
    if memchr::memchr(b'\\', bytes).is_none() {
        return Trust::Full;
    }
    let raw_breaks = memchr::memchr_iter(b'\n', bytes).count();
    let has_raw_quote = quote != b'\'' && next_quote(bytes, 0, b'"').is_some();
    if raw_breaks == 0 && !has_raw_quote {
        return Trust::Full;
    }
    let escapes = Escapes::of(bytes);
    if escapes.valid == 0 {
        Trust::Full
    } else if has_raw_quote {
        let keeps_its_own =
            escapes.quoted > 0 && (escapes.undoubled > 0 || (escapes.closing > 0 && escapes.doubled == 0));
        if raw_breaks == 0 && escapes.line_breaks > 0 && !keeps_its_own { Trust::Full } else { Trust::None }
    } else {
        let escapes_the_rest = (escapes.quotes > 1 || escapes.indents > 0) && escapes.newlines == escapes.line_breaks;
        if escapes.line_breaks >= raw_breaks || escapes_the_rest { Trust::Full } else { Trust::Guess }
    }
}

/// How many `\n` stand where source would have a line break: outside its quotes and regular expressions.
pub fn escaped_line_breaks(source: &str) -> usize {
    Escapes::of(source.as_bytes()).line_breaks
}

/// Counts of the escapes in a text that is read as source.
#[derive(Debug, Default)]
struct Escapes {
    /// Those that JSON would decode.
    valid: usize,
    /// The valid ones inside the text's own quotes.
    quoted: usize,
    /// Every `\n`.
    newlines: usize,
    /// `\n` outside quotes.
    line_breaks: usize,
    /// `\n` that ends a quoted string, as in `printf("done\n")`.
    closing: usize,
    /// `\t` that starts a line.
    indents: usize,
    /// `\"`.
    quotes: usize,
    /// `\\`.
    doubled: usize,
    /// Those that no writer of JSON means: `\d`, and the backspace of `\b`.
    undoubled: usize,
}

impl Escapes {
    fn of(bytes: &[u8]) -> Self {
        let mut escapes = Self::default();
        let (mut at, mut quoted_until, mut unclosed) = (0, 0, Vec::new());
        while let Some(&byte) = bytes.get(at) {
            if byte == b'\\' {
                escapes.count(&bytes[..at], &bytes[at + 1..], at < quoted_until);
                at += 1;
            } else if at >= quoted_until && opens_quote(&bytes[..at], byte) && !unclosed.contains(&byte) {
                match next_quote(bytes, at + 1, byte) {
                    Some(end) => quoted_until = end + 1,
                    None if byte == b'"' => quoted_until = bytes.len(),
                    None => unclosed.push(byte),
                }
            }
            at += 1;
        }
        escapes
    }

    fn count(&mut self, before: &[u8], escape: &[u8], is_quoted: bool) {
        let is_valid = match escape {
            [b'u', digits @ ..] => digits.get(..4).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit)),
            _ => escape.first().is_some_and(|letter| b"\"\\/bfnrt".contains(letter)),
        };
        self.valid += usize::from(is_valid);
        self.quoted += usize::from(is_valid && is_quoted);
        self.undoubled += usize::from(!is_valid || matches!(escape, [b'b' | b'f', ..]));
        match escape {
            [b'n', after @ ..] => {
                // A comment that speaks of `\n` has a space before it, and a line seldom ends in one.
                let is_mentioned = matches!(before, [.., b' ' | b'^' | b'|']) || ends_quote(after);
                self.newlines += 1;
                self.line_breaks += usize::from(!is_quoted && !is_mentioned);
                self.closing += usize::from(is_quoted && after.starts_with(b"\"") && !after.starts_with(b"\"\"\""));
            }
            [b't', ..] => self.indents += usize::from(!is_quoted && matches!(before, [] | [.., b'\n'])),
            [b'"', ..] => self.quotes += 1,
            [b'\\', ..] => self.doubled += 1,
            _ => {}
        }
    }
}

/// An apostrophe or a lifetime can pair the quotes wrongly, so a closing one is also known by what follows it.
fn ends_quote(text: &[u8]) -> bool {
    match text.strip_prefix(b"\\").unwrap_or(text) {
        [b'"' | b'\'' | b'`', rest @ ..] => !rest.first().is_some_and(u8::is_ascii_alphanumeric),
        _ => false,
    }
}

fn opens_quote(before: &[u8], byte: u8) -> bool {
    let word = || before.iter().rev().take(3).take_while(|byte| byte.is_ascii_alphanumeric());
    match byte {
        b'"' | b'`' => true,
        // Not the apostrophe of `isn't`, but that of `rb'…'`.
        b'\'' => word().all(|letter| b"rbfu".contains(letter)),
        b'/' => matches!(before, [.., b'('] | [.., b'=' | b',' | b':' | b'~', b' '] | [.., b' ', b's']),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn raw_quotes_need_a_line_break_that_was_escaped() {
        for body in
            [r#"a = "b"\nc = "\\n"\n"#, r#"f("\d+")"#, r#"def f():\n  """a\n  b\n"""\n"#, r#"# isn't\n"b" isn't"#]
        {
            assert_eq!(trust(body, b'"'), Trust::Full, "{body}");
        }
        for body in [
            r#""\n".join(a)"#,
            r#"r"\bcat\b""#,
            r#"a = r"\bcat\b"\nb = 1"#,
            r#"puts("a\n");\nreturn;"#,
            r#"echo "say \"hi\"""#,
            r#"a.split('x\ny').join("b")"#,
            r#"a.replace(/\n/g, "b")"#,
            r#"f("a") // ends in \n too"#,
            "f(\"a\")\\ng()\nh()",
        ] {
            assert_eq!(trust(body, b'"'), Trust::None, "{body}");
        }
    }

    #[test]
    fn raw_line_breaks_need_a_sign_that_the_rest_was_escaped() {
        for body in ["a\nf(\\\"b\\\")", "a {\n\\tb\n}", "a\\nb\nc", "/\\d/\nb"] {
            assert_eq!(trust(body, b'"'), Trust::Full, "{body}");
        }
        for body in ["a\n'\\n'.join(b)", "a\nb = '\\\\'", "a\nputs(\\\"b\\n\\\")"] {
            assert_eq!(trust(body, b'"'), Trust::Guess, "{body}");
        }
    }
}
