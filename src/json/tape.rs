//! Turns the tokens of one reading into values.

use std::collections::HashMap;

use super::escaping::{self, Trust};
use super::{Failure, lexis};
use crate::text::is_path_name;
use crate::value::{Object, Value};

#[derive(Debug, Clone, Copy)]
pub enum Token<'a> {
    OpenObject,
    OpenArray,
    /// The last value was a container that closed too early.
    Reopen,
    /// The last value was the first item of an array that lacks its `[`.
    Wrap,
    Close,
    Key(&'a str),
    Quoted(&'a str, u8),
    Literal(&'a str),
    Unquoted(&'a str),
    /// The text may have been meant to go on.
    Guess,
}

#[derive(Debug, PartialEq)]
pub struct Reading {
    /// Several when objects were written one after another.
    pub values: Vec<Value>,
    /// A string holds escapes that a simpler reader would have turned into control characters.
    pub reread_escapes: bool,
    /// It is the best reading, but the text may be cut off or its backslashes may be the content's own.
    pub is_guess: bool,
}

/// A reading, and how far it can be trusted.
pub fn build(tokens: &[Token<'_>]) -> Result<(Reading, Trust), Failure> {
    let mut parents = Vec::new();
    let mut current = Value::Array(Vec::new());
    let (mut reread_escapes, mut trust) = (false, Trust::Full);
    for token in tokens {
        let finished = match *token {
            Token::OpenObject | Token::OpenArray | Token::Reopen | Token::Wrap => {
                let child = match token {
                    Token::OpenObject => Value::Object(Object::default()),
                    Token::OpenArray => Value::Array(Vec::new()),
                    Token::Wrap => Value::Array(vec![take_last(&mut current)]),
                    _ => take_last(&mut current),
                };
                parents.push(std::mem::replace(&mut current, child));
                continue;
            }
            Token::Key(name) => {
                if let Value::Object(object) = &mut current {
                    object.0.push((lexis::unescape(name, b'"', || false).ok_or(Failure::Malformed)?.text, Value::Null));
                }
                continue;
            }
            Token::Guess => {
                trust = trust.max(Trust::Guess);
                continue;
            }
            Token::Close => std::mem::replace(&mut current, parents.pop().ok_or(Failure::Malformed)?),
            Token::Quoted(body, quote) => {
                let key = current.as_object().and_then(|object| object.0.last());
                let is_path = || key.is_some_and(|(key, _)| is_path_name(key));
                let unescaped = lexis::unescape(body, quote, is_path).ok_or(Failure::Malformed)?;
                reread_escapes |= unescaped.reread;
                trust = trust.max(escaping::trust(body, quote));
                unescaped.text.into()
            }
            Token::Literal(word) => lexis::literal(word).ok_or(Failure::Malformed)?,
            Token::Unquoted(word) => word.into(),
        };
        put_last(&mut current, finished);
    }
    merge_repeated_keys(&mut current)?;
    match current {
        Value::Array(values) => Ok((Reading { values, reread_escapes, is_guess: trust != Trust::Full }, trust)),
        _ => Err(Failure::Malformed),
    }
}

fn take_last(container: &mut Value) -> Value {
    match container {
        Value::Array(items) => items.pop(),
        Value::Object(object) => object.0.last_mut().map(|(_, value)| std::mem::take(value)),
        _ => None,
    }
    .unwrap_or_default()
}

fn put_last(container: &mut Value, value: Value) {
    match container {
        Value::Array(items) => items.push(value),
        Value::Object(Object(fields)) => fields.last_mut().into_iter().zip([value]).for_each(|(last, it)| last.1 = it),
        _ => {}
    }
}

/// A key may be repeated only with the same value. Most readers keep the last, and lose an edit or a path.
fn merge_repeated_keys(value: &mut Value) -> Result<(), Failure> {
    const FEW: usize = 8;
    match value {
        Value::Array(items) => items.iter_mut().try_for_each(merge_repeated_keys),
        Value::Object(Object(fields)) => {
            fields.iter_mut().try_for_each(|(_, value)| merge_repeated_keys(value))?;
            let is_new = |index: usize| fields[..index].iter().all(|(key, _)| *key != fields[index].0);
            if fields.len() <= FEW && (1..fields.len()).all(is_new) {
                return Ok(());
            }
            let mut first = HashMap::new();
            let mut kept = Vec::with_capacity(fields.len());
            for (key, value) in fields.iter() {
                match first.insert(key, value) {
                    Some(earlier) if earlier != value => return Err(Failure::RepeatedKey(key.clone())),
                    earlier => kept.push(earlier.is_none()),
                }
            }
            let mut kept = kept.into_iter();
            fields.retain(|_| kept.next() == Some(true));
            Ok(())
        }
        _ => Ok(()),
    }
}
