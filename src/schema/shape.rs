//! One alternative of a schema: the structure that a value must have to be valid under it.

use serde_json::Value as Json;

use super::Node;
use crate::value::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Types(u8);

impl Types {
    pub const NONE: Self = Self(0);
    pub const NULL: Self = Self(1);
    pub const BOOLEAN: Self = Self(2);
    pub const INTEGER: Self = Self(4);
    const FRACTION: Self = Self(8);
    pub const NUMBER: Self = Self(4 | 8);
    pub const STRING: Self = Self(16);
    pub const ARRAY: Self = Self(32);
    pub const OBJECT: Self = Self(64);
    pub const ALL: Self = Self(127);

    pub fn named(name: &str) -> Self {
        match name {
            "null" => Self::NULL,
            "boolean" => Self::BOOLEAN,
            "integer" => Self::INTEGER,
            "number" => Self::NUMBER,
            "string" => Self::STRING,
            "array" => Self::ARRAY,
            "object" => Self::OBJECT,
            _ => Self::ALL,
        }
    }

    pub fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::NULL,
            Value::Bool(_) => Self::BOOLEAN,
            Value::Number(number) if number.value.fract() == 0.0 => Self::INTEGER,
            Value::Number(_) => Self::FRACTION,
            Value::String(_) => Self::STRING,
            Value::Array(_) => Self::ARRAY,
            Value::Object(_) => Self::OBJECT,
        }
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn has(self, other: Self) -> bool {
        self.and(other) != Self::NONE
    }

    fn words(self) -> impl Iterator<Item = &'static str> {
        let number = if self.has(Self::FRACTION) { "a number" } else { "a whole number" };
        let words = [
            (Self::STRING, "a string"),
            (Self::NUMBER, number),
            (Self::BOOLEAN, "true or false"),
            (Self::ARRAY, "an array"),
            (Self::OBJECT, "an object"),
            (Self::NULL, "null"),
        ];
        words.into_iter().filter(move |(types, _)| self.has(*types)).map(|(_, word)| word)
    }
}

#[derive(Debug)]
pub struct Field {
    pub name: String,
    pub node: Node,
    pub required: bool,
    /// It holds a filesystem path, or a list of them.
    pub is_path: bool,
}

/// What an object says of the fields that it does not declare.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Others {
    /// Nothing, so the tool most likely ignores them.
    Ignored,
    Forbidden,
    /// They mean something: a map's entries, or fields under a condition.
    Allowed(Node),
}

#[derive(Debug)]
pub struct Shape {
    pub types: Types,
    /// The values of `enum` or `const`.
    pub members: Option<Vec<Json>>,
    /// Those of `""` and `"null"` that its `pattern`, `format` or limits on length rule out.
    pub rejected_placeholders: Vec<&'static str>,
    pub fields: Vec<Field>,
    pub others: Others,
    pub tuple: Vec<Node>,
    pub items: Node,
}

impl Shape {
    pub const ANY: Self = Self {
        types: Types::ALL,
        members: None,
        rejected_placeholders: Vec::new(),
        fields: Vec::new(),
        others: Others::Allowed(Node::ANY),
        tuple: Vec::new(),
        items: Node::ANY,
    };

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// The schema of a field's value, declared or not.
    pub fn node_of(&self, name: &str) -> Node {
        match (self.field(name), self.others) {
            (Some(Field { node, .. }), _) => *node,
            (None, Others::Allowed(node)) => node,
            (None, _) => Node::ANY,
        }
    }

    pub fn item(&self, index: usize) -> Node {
        self.tuple.get(index).copied().unwrap_or(self.items)
    }

    pub fn takes_any_placeholder(&self) -> bool {
        self.members.is_none() && self.rejected_placeholders.is_empty()
    }

    /// Whether the value has the right type and is a member, whatever it holds.
    pub fn admits(&self, value: &Value) -> bool {
        let is_value = |member: &Json| match (member, value) {
            (Json::String(member), Value::String(text)) => member == &**text,
            _ => Value::from(member) == *value,
        };
        self.types.has(Types::of(value)) && self.members.as_ref().is_none_or(|members| members.iter().any(is_value))
    }

    /// What to send, in words for the model.
    pub fn expectations(&self) -> Vec<String> {
        match &self.members {
            Some(members) => members.iter().map(Json::to_string).collect(),
            None => self.types.words().map(String::from).collect(),
        }
    }
}
