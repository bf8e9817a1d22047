//! Skims argument text beside its schema, and builds no value. It knows only the plainest JSON and gives up on the rest.

use std::borrow::Cow;

use super::lexis;
use crate::limits::DEEPEST_NESTING;
use crate::schema::{Field, Node, Schema, Shape, Types};

/// A scalar with the field that holds it, directly or in a list.
pub struct Leaf<'a> {
    pub field: &'a Field,
    /// As written, without its quotes. Its only escapes are those of a quote, a backslash and white space.
    pub written: &'a str,
}

impl Leaf<'_> {
    pub fn text(&self) -> Cow<'_, str> {
        let decoded = self.written.contains('\\').then(|| lexis::unescape(self.written, b'"', || false)).flatten();
        decoded.map_or(self.written.into(), |decoded| decoded.text.into())
    }
}

/// The scalars of arguments in which every field is declared, stands once and has its one type, and none is missing.
pub fn leaves<'a>(text: &'a str, schema: &'a Schema) -> Option<Vec<Leaf<'a>>> {
    let mut skim = Skim { text, at: 0, schema, leaves: Vec::with_capacity(4) };
    skim.value(Node::ROOT, None, 0)?;
    skim.next().is_none().then_some(skim.leaves)
}

struct Skim<'a> {
    text: &'a str,
    at: usize,
    schema: &'a Schema,
    leaves: Vec<Leaf<'a>>,
}

impl<'a> Skim<'a> {
    fn next(&mut self) -> Option<u8> {
        let at = lexis::skip_space(self.text, self.at);
        let byte = *self.text.as_bytes().get(at)?;
        self.at = at + 1;
        Some(byte)
    }

    fn value(&mut self, node: Node, field: Option<&'a Field>, depth: usize) -> Option<()> {
        let [shape @ Shape { members: None, .. }] = self.schema.shapes(node) else { return None };
        let (types, written) = match self.next().filter(|_| depth < DEEPEST_NESTING)? {
            b'{' if shape.types.has(Types::OBJECT) => return self.fields(shape, depth + 1),
            b'[' if shape.types.has(Types::ARRAY) && field.is_some() => return self.items(shape, field, depth + 1),
            b'"' => (Types::STRING, self.string()?),
            _ => self.word()?,
        };
        self.leaves.push(Leaf { field: field?, written });
        shape.types.has(types).then_some(())
    }

    fn fields(&mut self, shape: &'a Shape, depth: usize) -> Option<()> {
        let mut seen = 0_u64;
        let bit = |index| 1_u64.checked_shl(u32::try_from(index).ok()?);
        loop {
            let key = (self.next()? == b'"').then(|| self.string())??;
            let index = shape.fields.iter().position(|field| field.name == key)?;
            if seen & bit(index)? != 0 || self.next()? != b':' {
                return None;
            }
            seen |= bit(index)?;
            self.value(shape.fields[index].node, Some(&shape.fields[index]), depth)?;
            match self.next()? {
                b',' => {}
                b'}' => break,
                _ => return None,
            }
        }
        let is_seen = |index| bit(index).is_some_and(|bit| seen & bit != 0);
        shape.fields.iter().enumerate().all(|(index, field)| !field.required || is_seen(index)).then_some(())
    }

    fn items(&mut self, shape: &Shape, field: Option<&'a Field>, depth: usize) -> Option<()> {
        for index in 0.. {
            self.value(shape.item(index), field, depth)?;
            match self.next()? {
                b',' => {}
                b']' => break,
                _ => return None,
            }
        }
        Some(())
    }

    /// Any other escape could hide markup, or be a backslash that the host has lost.
    fn string(&mut self) -> Option<&'a str> {
        let (bytes, start) = (self.text.as_bytes(), self.at);
        loop {
            self.at += memchr::memchr2(b'"', b'\\', &bytes[self.at..])? + 1;
            if bytes[self.at - 1] == b'"' {
                return Some(&self.text[start..self.at - 1]);
            }
            matches!(bytes.get(self.at)?, b'"' | b'\\' | b'n' | b'r' | b't').then(|| self.at += 1)?;
        }
    }

    /// A boolean, or a whole number that a double holds.
    fn word(&mut self) -> Option<(Types, &'a str)> {
        let rest = &self.text[self.at - 1..];
        let word = &rest[..rest.bytes().take_while(u8::is_ascii_alphanumeric).count()];
        self.at = self.at - 1 + word.len();
        let is_integer = (1..16).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_digit());
        match word {
            "true" | "false" => Some((Types::BOOLEAN, word)),
            _ => (is_integer && (word == "0" || !word.starts_with('0'))).then_some((Types::INTEGER, word)),
        }
    }
}
