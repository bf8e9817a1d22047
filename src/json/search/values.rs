//! The steps that read a value, quoted or not.

use super::{Next, Progress, Search, State, ValueKind};
use crate::json::quotes::{Endings, closes_block, may_open_string};
use crate::json::tape::Token;
use crate::json::{Failure, Place, lexis};
use crate::schema::Types;

impl Search<'_> {
    pub(super) fn value(&mut self, state: &mut State, byte: u8) -> Progress {
        let start = state.at + 1;
        match byte {
            b'{' | b'[' => {
                state.at = start;
                let (kind, token) = if byte == b'{' {
                    (ValueKind::Object, Token::OpenObject)
                } else {
                    (ValueKind::Array, Token::OpenArray)
                };
                Ok(self.open(state, kind, token))
            }
            _ if state.open.is_empty() => {
                self.key_at(state.at)
                    .filter(|key| self.guide.field(self.root, key.name).is_some())
                    .ok_or(Failure::Malformed)?;
                state.liberties.mend_brackets();
                Ok(self.open(state, ValueKind::Object, Token::OpenObject))
            }
            b'"' if self.repair_quotes => self.ending(state, Endings::new(start)),
            b'"' | b'\'' => {
                let end = lexis::next_quote(self.text.as_bytes(), start, byte).ok_or(Failure::CutOff)?;
                Ok(self.finish_string(state, start, end))
            }
            b'(' if self.takes_no_text(state, Types::ARRAY) => {
                state.at = start;
                self.open(state, ValueKind::Array, Token::OpenArray);
                state.open.last_mut().ok_or(Failure::Malformed)?.is_tuple = true;
                Ok(false)
            }
            _ => match lexis::curly_string(&self.text[state.at..]) {
                Some((body, length)) => {
                    state.at += length;
                    Ok(self.finish(state, ValueKind::Scalar, Token::Quoted(body, b'"')))
                }
                None => self.unquoted(state),
            },
        }
    }

    /// Whether the value being read may have one of `types`, and may not be a string.
    fn takes_no_text(&self, state: &State, types: Types) -> bool {
        let schema = self.guide.schema();
        state
            .open
            .last()
            .is_some_and(|frame| schema.takes(frame.child, types) && !schema.takes(frame.child, Types::STRING))
    }

    pub(super) fn ending(&mut self, state: &mut State, mut endings: Endings) -> Progress {
        let from = endings.position();
        let end = endings.next(self.text, self.guide);
        self.spend(endings.position() - from)?;
        let end = end.ok_or(Failure::Malformed)?;
        self.fork(State { at: end + 1, next: Next::Ending(endings.clone()), ..state.clone() }, None)?;
        if endings.repaired {
            state.liberties.mend_quotes();
        }
        Ok(self.finish_string(state, endings.start, end))
    }

    fn finish_string(&mut self, state: &mut State, start: usize, end: usize) -> bool {
        let bytes = self.text.as_bytes();
        // The quote may be the content's first, as in `push("}`, and one brace is then enough to end the call.
        let is_outermost = matches!(state.open[..], [frame] if frame.kind == ValueKind::Object);
        state.liberties.may_be_cut |= is_outermost && (may_open_string(bytes[end - 1]) || closes_block(self.text, end));
        state.at = end + 1;
        self.finish(state, ValueKind::Scalar, Token::Quoted(&self.text[start..end], bytes[end]))
    }

    fn unquoted(&mut self, state: &mut State) -> Progress {
        let frame = *state.open.last().ok_or(Failure::Malformed)?;
        let rest = &self.text[state.at..];
        let ends = if frame.is_tuple { ",)" } else { ",}]" };
        let length = rest.find(|c: char| lexis::is_space(c) || ends.contains(c) || c == '/').unwrap_or(rest.len());
        let after = lexis::skip_space(self.text, state.at + length);
        let word = &rest[..length];
        let ends_here = self.text[after..].chars().next().is_none_or(|c| ends.contains(c))
            || lexis::opens_comment(&self.text[after..]);
        if (ends_here || self.key_at(after).is_some()) && lexis::literal(word).is_some() {
            // For a field that takes only text, Python's `True` could as well be the word.
            let schema = self.guide.schema();
            if matches!(word, "True" | "False")
                && schema.takes(frame.child, Types::STRING)
                && !schema.takes(frame.child, Types::BOOLEAN)
            {
                return Err(Failure::Malformed);
            }
            state.at += length;
            return Ok(self.finish(state, ValueKind::Scalar, Token::Literal(word)));
        }
        if frame.is_tuple || (frame.kind == ValueKind::Array && self.place == Place::Value) {
            return Err(Failure::Malformed);
        }
        let start = state.at;
        self.skip_unquoted(state, frame.kind)?;
        let word = self.text[start..state.at].trim_end_matches(lexis::is_space);
        let word = word.strip_suffix('"').filter(|word| !word.contains('"')).unwrap_or(word);
        let is_constructor = word.ends_with(')') && self.takes_no_text(state, Types::ALL);
        if !lexis::is_plain_text(word) || is_constructor || word.matches('"').count() % 2 == 1 {
            return Err(Failure::Malformed);
        }
        // `echo "a"` may be the value, or a label and then the value.
        self.tokens.extend(word.ends_with(['"', '\'', '”', '’']).then_some(Token::Guess));
        state.liberties.mend_quotes();
        Ok(self.finish(state, ValueKind::Scalar, Token::Unquoted(word)))
    }

    /// Unquoted text runs to the next member or closer, past brackets of its own such as those of `*.{js,ts}`.
    fn skip_unquoted(&self, state: &mut State, container: ValueKind) -> Result<(), Failure> {
        let mut depth = 0_usize;
        loop {
            match self.text.as_bytes().get(state.at).ok_or(Failure::CutOff)? {
                b'{' | b'[' => depth += 1,
                b'}' | b']' if depth == 0 => return Ok(()),
                b'}' | b']' => depth -= 1,
                b'"' if self.key_at(state.at).is_some() => return Err(Failure::Malformed),
                b' ' if self.key_at(state.at + 1).is_some() => return Err(Failure::Malformed),
                b',' if depth == 0 => {
                    let after = lexis::skip_space(self.text, state.at + 1);
                    if container == ValueKind::Array || self.text[after..].starts_with(['}', '"']) {
                        return Ok(());
                    }
                    if let Some(key) = lexis::key(self.text, after) {
                        return if self.guide.knows(key.name) { Ok(()) } else { Err(Failure::Malformed) };
                    }
                }
                _ => {}
            }
            state.at += 1;
        }
    }
}
