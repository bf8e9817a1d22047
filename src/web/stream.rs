//! Gathers Zhida's server-sent events into the reply that it would have sent whole.

use serde_json::{Value, json};

use super::clean::one_line;
use super::exchange::text_of;
use super::failure::ServiceFailure;
use crate::sse::{SseEvent, SseSplitter};

/// How much of the answer's end is shown while it grows, in bytes.
const TAIL: usize = 240;

#[derive(Debug, Default)]
pub struct AnswerStream {
    splitter: SseSplitter,
    has_events: bool,
    answer: String,
    reasoning: String,
    characters: usize,
    finish_reason: Option<String>,
    end: Option<StreamEnd>,
}

#[derive(Debug)]
enum StreamEnd {
    Done,
    Error(Value),
    Garbled,
}

impl AnswerStream {
    pub fn read(&mut self, bytes: &[u8]) {
        for event in self.splitter.read(bytes) {
            self.take(event);
        }
    }

    fn take(&mut self, event: SseEvent) {
        let Some(data) = event.data else { return };
        self.has_events = true;
        if self.end.is_none() {
            self.end = self.read_event(data.trim_ascii());
        }
    }

    fn read_event(&mut self, data: &[u8]) -> Option<StreamEnd> {
        let chunk: Value = match data {
            b"" => return None,
            b"[DONE]" => return Some(StreamEnd::Done),
            _ => serde_json::from_slice(data).unwrap_or_default(),
        };
        if !chunk.is_object() {
            return Some(StreamEnd::Garbled);
        }
        if !chunk["error"].is_null() || chunk["Code"].as_i64().is_some_and(|code| code != 0) {
            return Some(StreamEnd::Error(chunk));
        }
        let choice = &chunk["choices"][0];
        for (field, text) in [("content", &mut self.answer), ("reasoning_content", &mut self.reasoning)] {
            let piece = text_of(&choice["delta"], field);
            self.characters += piece.chars().count();
            text.push_str(piece);
        }
        if let Some(reason) = choice["finish_reason"].as_str().filter(|reason| !reason.is_empty()) {
            self.finish_reason = Some(reason.into());
        }
        None
    }

    pub fn has_ended(&self) -> bool {
        self.end.is_some()
    }

    /// Zhihu charges for a stream once it yields content, however it ends.
    pub fn has_content(&self) -> bool {
        self.characters > 0
    }

    pub fn progress(&self) -> Option<String> {
        let tail = one_line(&self.answer[self.answer.ceil_char_boundary(self.answer.len().saturating_sub(TAIL))..]);
        let activity = if self.answer.is_empty() { "Thinking" } else { "Answering" };
        self.has_content().then(|| format!("{activity}… {} characters\n{tail}", self.characters).trim_end().to_owned())
    }

    /// The whole reply, or `None` if the body was not a stream, as when a request fails early.
    pub fn finish(&mut self) -> Option<Result<Value, ServiceFailure>> {
        let last = self.splitter.rest();
        self.take(last);
        self.has_events.then(|| match &self.end {
            Some(StreamEnd::Error(error)) => Ok(error.clone()),
            Some(StreamEnd::Garbled) => {
                Err(ServiceFailure::invalid_response("the stream broke, so the answer is incomplete"))
            }
            None if self.finish_reason.is_none() => {
                Err(ServiceFailure::invalid_response("the stream ended early, so the answer is incomplete"))
            }
            _ => {
                let message = json!({"content": self.answer, "reasoning_content": self.reasoning});
                Ok(json!({"choices": [{"message": message, "finish_reason": self.finish_reason}]}))
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const BODY: &str = ": keep-alive\r\n\r\n\
        data: {\"choices\":[{\"delta\":{\"reasoning_content\":\"想\"},\"finish_reason\":null}]}\r\n\r\n\
        data:{\"choices\":[{\"delta\":\ndata: {\"content\":\"八十度🍵\"}}]}\n\n\
        data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]";

    proptest! {
        #![proptest_config(crate::testing::seeded(128))]

        #[test]
        fn reads_may_fall_anywhere(mut ends in prop::collection::vec(0..BODY.len(), 0..30)) {
            ends.sort_unstable();
            let mut stream = AnswerStream::default();
            let mut start = 0;
            for end in ends.into_iter().chain([BODY.len()]) {
                stream.read(&BODY.as_bytes()[std::mem::replace(&mut start, end)..end]);
            }
            let reply = stream.finish().unwrap().unwrap();
            prop_assert_eq!(&reply["choices"][0]["message"], &json!({"content": "八十度🍵", "reasoning_content": "想"}));
        }

        #[test]
        fn a_stream_cut_before_its_last_chunk_is_an_error(end in 25..BODY.find("stop").unwrap()) {
            let (mut stream, body) = (AnswerStream::default(), &BODY.as_bytes()[..end]);
            stream.read(body);
            prop_assert!(stream.finish().unwrap().is_err());
        }
    }
}
