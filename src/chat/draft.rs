//! Adds a stream's events up to a reply.

use std::collections::HashMap;

use serde::de::IgnoredAny;

use super::chunk::{CallDelta, Delta};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ChatReply {
    pub reasoning: String,
    pub text: String,
    pub calls: Vec<ChatCall>,
    /// Whether the output limit ended it.
    pub is_cut_off: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ChatCall {
    pub id: String,
    pub name: String,
    /// As sent, so possibly not JSON.
    pub arguments: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Channel {
    Reasoning,
    Text,
    Arguments,
}

#[derive(Debug, Default)]
pub struct Draft {
    pub reply: ChatReply,
    pub reasoning_field: Option<&'static str>,
    /// Whether two calls came under one index, which a host would run together.
    pub has_merged_calls: bool,
    by_index: HashMap<u64, usize>,
    by_id: HashMap<String, usize>,
    latest: Option<usize>,
}

impl Draft {
    /// Gives the pieces that the delta adds.
    pub fn add(&mut self, delta: Delta) -> Vec<(Channel, String)> {
        let mut pieces = Vec::new();
        if let Some((field, text)) = delta.reasoning() {
            self.reasoning_field.get_or_insert(field);
            self.reply.reasoning.push_str(&text);
            pieces.push((Channel::Reasoning, text));
        }
        if let Some(text) = delta.content.filter(|text| !text.is_empty()) {
            self.reply.text.push_str(&text);
            pieces.push((Channel::Text, text));
        }
        let calls = delta.tool_calls.unwrap_or_default();
        let is_batch = calls.len() > 1;
        for (call, position) in calls.into_iter().zip(0..) {
            pieces.push(self.add_call(call, is_batch.then_some(position)));
        }
        pieces
    }

    /// Providers may leave the index out. Then the id tells the call, or its position in a batch, or it is the latest.
    fn add_call(&mut self, delta: CallDelta, position: Option<usize>) -> (Channel, String) {
        let function = delta.function.unwrap_or_default();
        let [id, name, arguments] = [delta.id, function.name, function.arguments].map(Option::unwrap_or_default);
        let calls = &mut self.reply.calls;
        let has_other_id = |at: usize| !id.is_empty() && !calls[at].id.is_empty() && calls[at].id != id;
        let known = match delta.index {
            Some(index) => self.by_index.get(&index).copied().filter(|&at| {
                let is_merged = has_other_id(at) && !name.is_empty() && is_whole(&calls[at].arguments);
                self.has_merged_calls |= is_merged;
                !is_merged
            }),
            None => (self.by_id.get(&id).copied())
                .or_else(|| position.or(self.latest).filter(|&at| at < calls.len() && !has_other_id(at))),
        };
        let at = known.unwrap_or_else(|| {
            calls.push(ChatCall::default());
            calls.len() - 1
        });
        let call = &mut calls[at];
        if call.id.is_empty() && !id.is_empty() {
            self.by_id.insert(id.clone(), at);
            call.id = id;
        }
        if call.name.is_empty() {
            call.name = name;
        }
        call.arguments.push_str(&arguments);
        self.by_index.insert(delta.index.unwrap_or(at as u64), at);
        self.latest = Some(at);
        (Channel::Arguments, arguments)
    }
}

fn is_whole(arguments: &str) -> bool {
    arguments.trim_end().ends_with('}') && serde_json::from_str::<IgnoredAny>(arguments).is_ok()
}
