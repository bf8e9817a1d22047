//! Passes prose on as it comes, and holds back what a repair may change until the reply has ended.
//!
//! Whole events are held, in their order, so a reply that needs no change keeps every byte.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::json;

use super::chunk;
use super::draft::{Channel, ChatReply, Draft};
use crate::markup::Release;
use crate::sse::{SseEvent, SseSplitter};

/// Past it the stream goes on unread. A million tokens, one to an event, take about as much.
const MOST_HELD_BYTES: usize = 256 << 20;
const DONE: &str = "[DONE]";

/// What the relay needs of the conversation while a reply streams.
pub trait Listener {
    /// Hears a new piece of the reply, and says whether to end the reply there.
    fn stops_at(&mut self, channel: Channel, piece: &str) -> bool;
    fn is_tool(&self, name: &str) -> bool;
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Reading,
    /// The finish reason has come. Usage may follow.
    Closing,
    Ended,
    /// The listener ended the reply.
    Stopped,
    /// The stream is the host's to judge.
    Passing,
}

/// Lengths of a reply's two texts.
#[derive(Debug, Clone, Copy, Default)]
struct Extent {
    reasoning: usize,
    text: usize,
}

#[derive(Debug)]
struct HeldEvent {
    event: SseEvent,
    /// How far the texts reach with this event.
    extent: Extent,
    /// The same without final whitespace, which is not worth a wait.
    visible: Extent,
    follows_a_call: bool,
}

#[derive(Default)]
pub struct Relay {
    phase: Phase,
    splitter: SseSplitter,
    draft: Draft,
    held: VecDeque<HeldEvent>,
    held_bytes: usize,
    /// The events after the finish reason.
    tail: Vec<u8>,
    reasoning_release: Release,
    text_release: Release,
    visible: Extent,
    released: Extent,
}

impl Relay {
    /// Takes bytes from the provider, and gives those that the host may have now.
    pub fn read(&mut self, bytes: &[u8], listener: &mut impl Listener) -> Vec<u8> {
        if self.phase == Phase::Passing {
            return bytes.to_vec();
        }
        let mut output = Vec::new();
        for event in self.splitter.read(bytes) {
            self.held_bytes += event.bytes.len();
            match self.phase {
                Phase::Reading => self.read_event(event, listener, &mut output),
                Phase::Closing => self.read_late_event(event),
                Phase::Ended | Phase::Passing => self.tail.extend(event.bytes),
                Phase::Stopped => break,
            }
        }
        if self.phase == Phase::Passing || self.held_bytes + self.splitter.pending() > MOST_HELD_BYTES {
            output.extend(self.abandon());
        }
        output
    }

    fn read_event(&mut self, event: SseEvent, listener: &mut impl Listener, output: &mut Vec<u8>) {
        let Some(choice) = chunk::read(event.data.as_deref().unwrap_or_default()) else {
            self.phase = Phase::Passing;
            return self.tail.extend(event.bytes);
        };
        let pieces = self.draft.add(choice.delta.unwrap_or_default());
        let reason = choice.finish_reason.unwrap_or_default();
        self.draft.reply.is_cut_off = reason == "length";
        self.phase = match reason.as_str() {
            "" => Phase::Reading,
            "stop" | "end" | "tool_calls" | "function_call" | "length" => Phase::Closing,
            _ => Phase::Passing,
        };
        let ChatReply { reasoning, text, calls, .. } = &self.draft.reply;
        let extent = Extent { reasoning: reasoning.len(), text: text.len() };
        for (channel, piece) in pieces.iter().filter(|(_, piece)| !piece.trim_end().is_empty()) {
            let blank = piece.len() - piece.trim_end().len();
            match channel {
                Channel::Reasoning => self.visible.reasoning = extent.reasoning - blank,
                Channel::Text => self.visible.text = extent.text - blank,
                Channel::Arguments => {}
            }
        }
        let follows_a_call = !calls.is_empty();
        self.held.push_back(HeldEvent { event, extent, visible: self.visible, follows_a_call });
        if self.phase != Phase::Reading {
            return;
        }
        // A fault of ours must not lose what is held.
        let next = catch_unwind(AssertUnwindSafe(|| {
            if pieces.iter().any(|(channel, piece)| listener.stops_at(*channel, piece)) {
                return Phase::Stopped;
            }
            self.release(&|name| listener.is_tool(name), output);
            Phase::Reading
        }));
        self.phase = next.unwrap_or(Phase::Passing);
    }

    fn read_late_event(&mut self, event: SseEvent) {
        let data = event.data.as_deref().unwrap_or_default();
        let is_empty = |choice: chunk::Choice| {
            Draft::default().add(choice.delta.unwrap_or_default()).iter().all(|(_, piece)| piece.is_empty())
        };
        if data == DONE.as_bytes() {
            self.phase = Phase::Ended;
        } else if !chunk::read(data).is_some_and(is_empty) {
            self.phase = Phase::Passing;
        }
        self.tail.extend(event.bytes);
    }

    fn release(&mut self, is_tool: &dyn Fn(&str) -> bool, output: &mut Vec<u8>) {
        let ChatReply { reasoning, text, .. } = &self.draft.reply;
        let safe_text = self.text_release.safe_len(text, is_tool);
        // Markup in the reasoning is a call only if no answer follows.
        let safe_reasoning = match self.reasoning_release.safe_len(reasoning, is_tool) {
            safe if safe < reasoning.len() && self.text_release.has_answer(text) => reasoning.len(),
            safe => safe,
        };
        let is_safe = |held: &mut HeldEvent| {
            !held.follows_a_call && held.visible.text <= safe_text && held.visible.reasoning <= safe_reasoning
        };
        while let Some(HeldEvent { event, extent, .. }) = self.held.pop_front_if(is_safe) {
            self.held_bytes -= event.bytes.len();
            self.released = extent;
            output.extend(event.bytes);
        }
    }

    /// Whether the rest of the body is of no use.
    pub fn has_ended(&self) -> bool {
        matches!(self.phase, Phase::Ended | Phase::Stopped)
    }

    pub fn was_stopped(&self) -> bool {
        self.phase == Phase::Stopped
    }

    /// The reply, once the body has ended. `None` if it is not one that we can read, and `abandon` is all that is left.
    pub fn reply(&self) -> Option<&ChatReply> {
        let is_whole = matches!(self.phase, Phase::Closing | Phase::Ended)
            && self.draft.reply.calls.iter().all(|call| !call.name.is_empty());
        (is_whole || self.phase == Phase::Stopped).then_some(&self.draft.reply)
    }

    /// Gives all that is held as it came, and passes on whatever follows.
    pub fn abandon(&mut self) -> Vec<u8> {
        self.phase = Phase::Passing;
        let held = self.held.drain(..).flat_map(|held| held.event.bytes);
        held.chain(std::mem::take(&mut self.tail)).chain(self.splitter.rest().bytes).collect()
    }

    /// The rest of a stream that adds up to `finished`, apart from text that the host has had already.
    pub fn finish(&mut self, finished: &ChatReply) -> Vec<u8> {
        let was_stopped = self.was_stopped();
        if *finished == self.draft.reply && !self.draft.has_merged_calls && !was_stopped {
            return self.abandon();
        }
        let mut output = self.rest_of_prose(finished);
        for (index, call) in finished.calls.iter().enumerate() {
            let function = json!({"name": call.name, "arguments": call.arguments});
            let call = json!({"index": index, "id": call.id, "type": "function", "function": function});
            output.extend(chunk::write(&json!({"tool_calls": [call]}), None));
        }
        let whole = if finished.calls.is_empty() { "stop" } else { "tool_calls" };
        output.extend(chunk::write(&json!({}), Some(if finished.is_cut_off { "length" } else { whole })));
        let tail = self.abandon();
        output.extend(if was_stopped { format!("data: {DONE}\n\n").into_bytes() } else { tail });
        output
    }

    /// The rest of the prose of `finished`, and then an error.
    pub fn fail(&mut self, finished: &ChatReply, message: &str) -> Vec<u8> {
        let output = [self.rest_of_prose(finished), chunk::write_error(message)].concat();
        self.abandon();
        output
    }

    fn rest_of_prose(&mut self, finished: &ChatReply) -> Vec<u8> {
        let sent = &self.draft.reply;
        let mut output = Vec::new();
        let keeps_reasoning = finished.reasoning == sent.reasoning;
        let reasoning = unreleased(&sent.reasoning, self.released.reasoning, &finished.reasoning);
        if !keeps_reasoning && !reasoning.is_empty() {
            let field = self.draft.reasoning_field.unwrap_or("reasoning_content");
            output.extend(chunk::write(&json!({field: reasoning}), None));
        }
        for HeldEvent { event, .. } in self.held.drain(..) {
            output.extend(event.data.and_then(|data| chunk::emptied(&data, keeps_reasoning)).unwrap_or(event.bytes));
        }
        let text = unreleased(&sent.text, self.released.text, &finished.text);
        if !text.is_empty() {
            output.extend(chunk::write(&json!({"content": text}), None));
        }
        output
    }
}

/// What follows the first `released` bytes of `sent` in `finished`. Those cannot be taken back, so if `finished` has
/// changed them, the rest stays as it was sent.
fn unreleased<'a>(sent: &'a str, released: usize, finished: &'a str) -> &'a str {
    let (shown, held) = sent.split_at(released);
    if let Some(rest) = finished.strip_prefix(shown) {
        return rest;
    }
    match finished.trim_start().strip_prefix(shown.trim()) {
        Some(rest) if shown.ends_with(char::is_whitespace) => rest.trim_start(),
        Some(rest) => rest,
        None if shown.trim_start().starts_with(finished.trim()) => "",
        None => held,
    }
}
