//! One line of a conversation file, in any of Pi's formats. Long strings are left as they stand until they are needed.

use std::borrow::Cow;
use std::fmt;

use once_cell::sync::Lazy;
use regex::Regex;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::json;
use crate::repair::{self, Arguments, Call};
use crate::value::{Text, Value};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry<'a> {
    #[serde(rename = "type", borrow)]
    pub kind: Cow<'a, str>,
    pub timestamp: Option<&'a RawValue>,
    pub message: Option<Message<'a>>,
    /// The file that this one was forked from. The first format calls it `branchedFrom`.
    #[serde(alias = "branchedFrom")]
    pub parent_session: Option<String>,
    pub custom_type: Option<String>,
    pub data: Option<&'a RawValue>,
    pub summary: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Message<'a> {
    #[serde(borrow)]
    pub role: Cow<'a, str>,
    #[serde(deserialize_with = "blocks")]
    pub content: Vec<Block<'a>>,
    #[serde(borrow)]
    pub provider: Cow<'a, str>,
    #[serde(borrow)]
    pub model: Cow<'a, str>,
    #[serde(borrow)]
    pub stop_reason: Cow<'a, str>,
    #[serde(borrow)]
    pub tool_call_id: Cow<'a, str>,
    pub is_error: bool,
    pub tools_added: Vec<Declaration<'a>>,
    pub tools_removed: Vec<Declaration<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Block<'a> {
    #[serde(rename = "type", borrow)]
    pub kind: Cow<'a, str>,
    /// Text, reasoning or an image's data.
    #[serde(alias = "thinking", alias = "data")]
    pub text: Option<&'a RawValue>,
    #[serde(borrow)]
    pub id: Cow<'a, str>,
    pub name: Option<&'a RawValue>,
    pub arguments: Option<&'a RawValue>,
    pub arguments_error: Option<&'a RawValue>,
    /// The whole content, where that is a plain string.
    #[serde(skip)]
    pub plain: Option<String>,
}

impl Block<'_> {
    pub fn text(&self) -> String {
        self.plain.clone().unwrap_or_else(|| decode(self.text))
    }

    pub fn for_repair(&self) -> Option<repair::Block> {
        Some(match &*self.kind {
            "text" => repair::Block::Text(Text::Owned(self.text())),
            "thinking" => repair::Block::Reasoning(Text::Owned(self.text())),
            "toolCall" => repair::Block::Call(Call { name: decode(self.name), arguments: self.read_arguments() }),
            _ => return None,
        })
    }

    fn read_arguments(&self) -> Arguments {
        static SURROGATE: Lazy<Regex> = Lazy::new(|| Regex::new(r"(?i)\\ud[89a-f]..").expect("valid"));
        if let Some(sent) = self.unparsed_arguments() {
            return Arguments::Text(Text::Owned(sent));
        }
        let stored = self.arguments.map_or("{}", RawValue::get);
        let parsed = serde_json::from_str::<serde_json::Value>(stored)
            .or_else(|_| serde_json::from_str(&SURROGATE.replace_all(stored, r"\ufffd")));
        match parsed.map(|json| Value::from(&json)) {
            Ok(Value::Object(object)) => Arguments::Parsed(object, None),
            _ if json::nests_too_deep(stored) => Arguments::OverLimit,
            _ => Arguments::Text(Text::Owned(stored.to_owned())),
        }
    }

    /// A call's arguments as sent, where Pi could not parse them.
    pub fn unparsed_arguments(&self) -> Option<String> {
        Some(decode(self.arguments_error).split_once("\n\nReceived arguments:\n")?.1.to_owned())
    }

    /// The text, with its JSON escapes if it has not been decoded yet.
    pub fn stored(&self) -> &str {
        self.plain.as_deref().or(self.text.map(|text| text.get().trim_matches('"'))).unwrap_or_default()
    }
}

#[derive(Deserialize)]
pub struct Declaration<'a> {
    pub name: String,
    #[serde(borrow)]
    pub parameters: Option<&'a RawValue>,
}

/// A JSON string's text. Read as bytes, it may hold the lone surrogates that JavaScript writes.
pub fn decode(string: Option<&RawValue>) -> String {
    struct Lossy;
    impl Visitor<'_> for Lossy {
        type Value = String;

        fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
            out.write_str("a string")
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
            Ok(str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes).into_owned(), str::to_owned))
        }
    }
    string.and_then(|string| string.deserialize_bytes(Lossy).ok()).unwrap_or_default()
}

fn blocks<'de, D: Deserializer<'de>>(content: D) -> Result<Vec<Block<'de>>, D::Error> {
    struct Content;
    impl<'de> Visitor<'de> for Content {
        type Value = Vec<Block<'de>>;

        fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
            out.write_str("a string or a list of blocks")
        }

        fn visit_unit<E>(self) -> Result<Self::Value, E> {
            Ok(Vec::new())
        }

        fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
            Ok(vec![Block { kind: "text".into(), plain: Some(text.to_owned()), ..Block::default() }])
        }

        fn visit_seq<A: de::SeqAccess<'de>>(self, blocks: A) -> Result<Self::Value, A::Error> {
            Vec::deserialize(SeqAccessDeserializer::new(blocks))
        }
    }
    content.deserialize_any(Content)
}
