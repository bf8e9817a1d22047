//! A JSON value that keeps what a repair must not lose: key order, numbers as written, and the host's own strings.

mod write;

use std::collections::HashMap;
use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Number(Number),
    String(Text),
    Array(Vec<Value>),
    Object(Object),
}

impl Value {
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// A number, or text that is one.
    pub fn as_loose_number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(number.value),
            _ => self.as_str()?.trim().parse().ok().filter(|number: &f64| number.is_finite()),
        }
    }

    /// A boolean, or text that is one.
    pub fn as_loose_bool(&self) -> Option<bool> {
        match self {
            Self::Bool(value) => Some(*value),
            _ => match self.as_str()?.trim().to_ascii_lowercase().as_str() {
                "true" | "yes" => Some(true),
                "false" | "no" => Some(false),
                _ => None,
            },
        }
    }

    pub fn as_object(&self) -> Option<&Object> {
        match self {
            Self::Object(object) => Some(object),
            _ => None,
        }
    }

    pub fn into_object(self) -> Option<Object> {
        match self {
            Self::Object(object) => Some(object),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// `""`, `[]` or `{}`.
    pub fn is_empty(&self) -> bool {
        match self {
            Self::String(text) => text.is_empty(),
            Self::Array(items) => items.is_empty(),
            Self::Object(object) => object.0.is_empty(),
            _ => false,
        }
    }

    pub fn is_container(&self) -> bool {
        matches!(self, Self::Array(_) | Self::Object(_))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::String(Text::Owned(text))
    }
}

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        Self::Number(Number { value, written: None })
    }
}

impl From<&serde_json::Value> for Value {
    fn from(value: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match value {
            Json::Null => Self::Null,
            Json::Bool(value) => Self::Bool(*value),
            Json::Number(number) => number.as_f64().unwrap_or_default().into(),
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => Self::Array(items.iter().map(Self::from).collect()),
            Json::Object(map) => {
                Self::Object(Object(map.iter().map(|(key, item)| (key.clone(), item.into())).collect()))
            }
        }
    }
}

#[derive(Debug, Clone)]
pub struct Number {
    pub value: f64,
    /// As the model wrote it, when it was read from text: `1.0`, or an id too long for a double.
    pub written: Option<Box<str>>,
}

impl Number {
    /// Whether the value may have been rounded on its way here.
    pub fn may_be_rounded(&self) -> bool {
        const LARGEST_EXACT_INTEGER: f64 = 9_007_199_254_740_991.0;
        self.written.is_none() && self.value.abs() > LARGEST_EXACT_INTEGER
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.written {
            Some(written) => out.write_str(written),
            None => self.value.fmt(out),
        }
    }
}

/// A string that stays with the host, because it is long or has no exact UTF-8 form. It is copied only if read.
pub trait HeldText {
    fn read(&self) -> &str;
    /// Its last few hundred characters, without reading the rest.
    fn tail(&self) -> String;
    /// Tells the host which of its strings this is.
    fn slot(&self) -> usize;
}

#[derive(Clone)]
pub enum Text {
    Owned(String),
    Held(Rc<dyn HeldText>),
}

impl Default for Text {
    fn default() -> Self {
        String::new().into()
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self::Owned(text)
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        match self {
            Self::Owned(text) => text,
            Self::Held(held) => held.read(),
        }
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Held(left), Self::Held(right)) if Rc::ptr_eq(left, right)) || **self == **other
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(out)
    }
}

/// Fields in the order sent. No key stands twice.
#[derive(Debug, Clone, Default)]
pub struct Object(pub Vec<(String, Value)>);

impl Object {
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        self.0.iter_mut().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    pub fn remove(&mut self, key: &str) -> Option<Value> {
        let index = self.0.iter().position(|(name, _)| name == key)?;
        Some(self.0.remove(index).1)
    }

    pub fn set(&mut self, key: &str, value: Value) {
        match self.get_mut(key) {
            Some(slot) => *slot = value,
            None => self.0.push((key.to_owned(), value)),
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(key, _)| key.as_str())
    }
}

impl PartialEq for Object {
    fn eq(&self, other: &Self) -> bool {
        if self.keys().eq(other.keys()) {
            return self.0 == other.0;
        }
        let others: HashMap<_, _> = other.0.iter().map(|(key, value)| (key, value)).collect();
        self.0.len() == others.len() && self.0.iter().all(|(key, value)| others.get(key) == Some(&value))
    }
}
