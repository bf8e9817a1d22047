//! Prose that a host may show while a reply still streams.

use napi_derive::napi;

use super::conversation::Conversation;
use crate::markup::Release;

/// Follows one growing text.
#[napi]
#[derive(Default)]
pub struct ProseRelease {
    text: String,
    released: usize,
    release: Release,
}

#[napi]
impl ProseRelease {
    #[napi(constructor, catch_unwind)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the next piece, and gives the text that has turned out to be no markup since the last one.
    #[napi(catch_unwind)]
    pub fn push(&mut self, conversation: &Conversation, piece: String) -> String {
        self.text.push_str(&piece);
        let safe = self.release.safe_len(&self.text, &|name| conversation.0.tools().toolbox().named(name).is_some());
        self.text[std::mem::replace(&mut self.released, safe)..safe].into()
    }
}
