//! One line of a conversation file, in any of Pi's formats, or of a subagent's transcript.

use std::borrow::Cow;
use std::fmt;

use once_cell::sync::Lazy;
use regex::Regex;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::conversation::SentBlock;
use crate::json;
use crate::repair::{Arguments, Call};
use crate::value::Value;

const ARGUMENTS_AS_SENT: &str = "\n\nReceived arguments:\n";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Entry<'a> {
    #[serde(rename = "type", borrow)]
    pub kind: Cow<'a, str>,
    /// What `pi-subagents` writes in place of `type`.
    #[serde(borrow)]
    record_type: Cow<'a, str>,
    timestamp: Option<&'a RawValue>,
    pub message: Option<Message<'a>>,
    pub cwd: Option<String>,
    /// The file that this one was forked from. The first format calls it `branchedFrom`.
    #[serde(alias = "branchedFrom")]
    pub parent_session: Option<String>,
    pub custom_type: Option<String>,
    pub data: Option<&'a RawValue>,
    /// Of an extension's message.
    #[serde(deserialize_with = "blocks")]
    pub content: Vec<StoredBlock<'a>>,
    pub summary: Option<LossyText>,
}

impl<'a> Entry<'a> {
    /// `None` for a damaged line. An object of another program's is an entry that says nothing.
    pub fn read(line: &'a [u8]) -> Option<Self> {
        #[derive(Deserialize)]
        struct Other {
            #[serde(default, rename = "type")]
            kind: serde_json::Value,
        }
        let other = || serde_json::from_slice::<Other>(line).ok().filter(|other| other.kind != "message");
        line.starts_with(b"{")
            .then(|| serde_json::from_slice(line).ok().or_else(|| other().map(|_| Self::default())))?
    }

    pub fn time(&self) -> Option<jiff::Timestamp> {
        self.timestamp?.get().trim_matches('"').parse().ok()
    }

    /// A message as a subagent's transcript or `pi --mode json` has it. Its conversation may be saved too.
    pub fn is_transcribed(&self) -> bool {
        self.record_type == "message" || self.kind == "message_end"
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Message<'a> {
    #[serde(borrow)]
    pub role: Cow<'a, str>,
    #[serde(deserialize_with = "blocks")]
    pub content: Vec<StoredBlock<'a>>,
    #[serde(borrow)]
    pub provider: Cow<'a, str>,
    #[serde(borrow)]
    pub model: Cow<'a, str>,
    #[serde(borrow)]
    pub stop_reason: Cow<'a, str>,
    #[serde(rename = "errorMessage")]
    pub error: Option<LossyText>,
    #[serde(borrow)]
    pub tool_call_id: Cow<'a, str>,
    pub is_error: bool,
    /// What the user's own command printed.
    pub output: Option<LossyText>,
    pub timestamp: Option<&'a RawValue>,
    pub tools_added: Vec<Declaration<'a>>,
    pub tools_removed: Vec<Declaration<'a>>,
}

pub fn text_of(blocks: Vec<StoredBlock<'_>>) -> String {
    blocks.into_iter().filter_map(|block| Some(block.text?.0)).reduce(|text, next| text + &next).unwrap_or_default()
}

pub fn attachments_of(blocks: &[StoredBlock<'_>]) -> String {
    blocks.iter().filter_map(|block| block.data).map(RawValue::get).collect()
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StoredBlock<'a> {
    #[serde(rename = "type", borrow)]
    kind: Cow<'a, str>,
    text: Option<LossyText>,
    thinking: Option<LossyText>,
    /// An image's.
    data: Option<&'a RawValue>,
    pub id: Option<String>,
    name: Option<LossyText>,
    arguments: Option<&'a RawValue>,
    arguments_error: Option<LossyText>,
}

impl StoredBlock<'_> {
    /// Pi did not let the call run: it could not parse the arguments, or an extension objected to them.
    pub fn was_rejected(&self) -> bool {
        self.arguments_error.is_some()
    }

    pub fn was_held_back(&self) -> bool {
        self.arguments_error.as_ref().is_some_and(|error| !error.0.contains(ARGUMENTS_AS_SENT))
    }

    pub fn into_sent(self) -> Option<SentBlock> {
        Some(match &*self.kind {
            "text" => SentBlock::Text(self.text?.0.into()),
            "thinking" => SentBlock::Reasoning(self.thinking?.0.into()),
            "toolCall" => {
                let call = Call { arguments: self.read_arguments(), name: self.name.unwrap_or_default().0 };
                SentBlock::Call { id: self.id.unwrap_or_default(), call }
            }
            _ => return None,
        })
    }

    fn read_arguments(&self) -> Arguments {
        static SURROGATE: Lazy<Regex> = Lazy::new(|| Regex::new(r"(?i)\\ud[89a-f]..").expect("valid"));
        if let Some((_, sent)) = self.arguments_error.as_ref().and_then(|error| error.0.split_once(ARGUMENTS_AS_SENT)) {
            return Arguments::Text(sent.to_owned().into());
        }
        let stored = self.arguments.map_or("{}", RawValue::get);
        let leniently = || serde_json::from_str::<serde_json::Value>(&SURROGATE.replace_all(stored, r"\ufffd")).ok();
        match json::read_strict(stored).or_else(|| Some(Value::from(&leniently()?))) {
            Some(Value::Object(object)) => Arguments::Parsed(object, None),
            _ if json::nests_too_deep(stored) => Arguments::OverLimit,
            _ => Arguments::Text(stored.to_owned().into()),
        }
    }
}

#[derive(Deserialize)]
pub struct Declaration<'a> {
    pub name: String,
    #[serde(borrow)]
    pub parameters: Option<&'a RawValue>,
}

/// A JSON string's text. Read as bytes, it may hold the lone surrogates that JavaScript writes.
#[derive(Default)]
pub struct LossyText(pub String);

impl<'de> Deserialize<'de> for LossyText {
    fn deserialize<D: Deserializer<'de>>(string: D) -> Result<Self, D::Error> {
        struct Bytes;
        impl Visitor<'_> for Bytes {
            type Value = String;

            fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str("a string")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
                Ok(str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes).into_owned(), str::to_owned))
            }
        }
        string.deserialize_bytes(Bytes).map(Self)
    }
}

fn blocks<'de, D: Deserializer<'de>>(content: D) -> Result<Vec<StoredBlock<'de>>, D::Error> {
    struct Content;
    impl<'de> Visitor<'de> for Content {
        type Value = Vec<StoredBlock<'de>>;

        fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
            out.write_str("a string or a list of blocks")
        }

        fn visit_unit<E>(self) -> Result<Self::Value, E> {
            Ok(Vec::new())
        }

        fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
            Ok(vec![StoredBlock { kind: "text".into(), text: Some(LossyText(text.into())), ..StoredBlock::default() }])
        }

        fn visit_seq<A: de::SeqAccess<'de>>(self, blocks: A) -> Result<Self::Value, A::Error> {
            Vec::deserialize(SeqAccessDeserializer::new(blocks))
        }
    }
    content.deserialize_any(Content)
}
