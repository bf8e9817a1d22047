//! A chat-completions stream on its way to OpenCode.

use std::collections::HashMap;

use napi::bindgen_prelude::Buffer;
use napi_derive::napi;

use super::conversation::Conversation;
use crate::chat::{self, Conclusion, Relay, Sequel};

#[napi(object, object_from_js = false)]
pub struct ChatConclusion {
    /// The rest of the stream.
    pub bytes: Buffer,
    /// By id, the errors that calls get in place of running.
    pub objections: HashMap<String, String>,
    pub sequel: Option<ChatSequel>,
    /// The dialect that this reply has shown its route to leak.
    pub proven: Option<&'static str>,
    /// For the user.
    pub notices: Vec<String>,
}

/// A message that makes the run go on.
#[napi(object, object_from_js = false)]
pub struct ChatSequel {
    pub text: String,
    pub omission: Omission,
}

/// What later requests leave out of a sequel, and of the reply before it.
#[napi(object, object_from_js = false)]
pub struct Omission {
    /// The sequel itself.
    pub is_silent: bool,
    /// All of the reply's reasoning past this `length`.
    pub reasoning: Option<u32>,
    /// All of its text past this `length`.
    pub text: Option<u32>,
}

impl From<Sequel> for ChatSequel {
    fn from(Sequel { text, is_silent, kept }: Sequel) -> Self {
        let length = |text: &str| text.encode_utf16().count().try_into().unwrap_or(u32::MAX);
        let (reasoning, kept_text) = kept.map(|kept| (length(&kept.reasoning), length(&kept.text))).unzip();
        Self { text, omission: Omission { is_silent, reasoning, text: kept_text } }
    }
}

#[napi]
#[derive(Default)]
pub struct ChatStream(Relay);

#[napi]
impl ChatStream {
    #[napi(constructor, catch_unwind)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes bytes from the provider, and gives those that the host may have now.
    #[napi(catch_unwind)]
    pub fn read(&mut self, bytes: &[u8], conversation: &mut Conversation) -> Buffer {
        self.0.read(bytes, &mut conversation.0).into()
    }

    /// Whether the rest of the body is of no use.
    #[napi(catch_unwind)]
    pub fn has_ended(&self) -> bool {
        self.0.has_ended()
    }

    /// Tells the conversation the reply. `null` if the body held none that we can read. `route` is `provider/model`.
    #[napi(catch_unwind)]
    pub fn conclude(&mut self, conversation: &mut Conversation, route: String) -> Option<ChatConclusion> {
        let Conclusion { bytes, objections, sequel, proven, notices } =
            chat::conclude(&mut self.0, &mut conversation.0, &route)?;
        let objections = objections.into_iter().collect();
        Some(ChatConclusion { bytes: bytes.into(), objections, sequel: sequel.map(Into::into), proven, notices })
    }

    /// All that is held, as it came.
    #[napi(catch_unwind)]
    pub fn abandon(&mut self) -> Buffer {
        self.0.abandon().into()
    }
}
