//! Puts a relayed reply to the conversation, and turns its answer into the rest of the stream.

use serde_json::Value as Json;

use super::{Channel, ChatCall, ChatReply, Listener, Relay};
use crate::conversation::{Conversation, FinishedBlock, FinishedCall, SentBlock, SentReply};
use crate::guard::{Action, Ending, NOT_FROM_THE_USER};
use crate::repair::{Arguments, Call, Status};

impl Listener for Conversation {
    fn stops_at(&mut self, channel: Channel, piece: &str) -> bool {
        channel != Channel::Arguments && self.chunk(piece, channel == Channel::Reasoning)
    }

    fn is_tool(&self, name: &str) -> bool {
        self.names_a_tool(name)
    }
}

#[derive(Debug, Default)]
pub struct Conclusion {
    /// The rest of the stream.
    pub bytes: Vec<u8>,
    /// By id, the errors that calls get in place of running.
    pub objections: Vec<(String, String)>,
    pub sequel: Option<Sequel>,
    /// The dialect that this reply has shown its route to leak.
    pub proven: Option<&'static str>,
    /// For the user.
    pub notices: Vec<String>,
}

/// A message that makes the run go on. What has streamed is stored for good, so it also says what later requests omit.
#[derive(Debug, PartialEq, Eq)]
pub struct Sequel {
    pub text: String,
    /// The model is only asked again, and does not read this message.
    pub is_silent: bool,
    /// All that the model is sent of the reply, if that is less than has streamed.
    pub kept: Option<ChatReply>,
}

/// Ends the relay of a body that has ended. `None` if it holds no reply that we can read.
pub fn conclude(relay: &mut Relay, conversation: &mut Conversation, route: &str) -> Option<Conclusion> {
    let sent = relay.reply()?;
    let ending = match sent {
        _ if relay.was_stopped() => Ending::Aborted,
        ChatReply { is_cut_off: true, .. } => Ending::Length,
        _ => Ending::Finished,
    };
    let blocks = blocks_of(sent);
    let first_call = blocks.len() - sent.calls.len();
    let heard = SentReply { route, blocks, ending, has_pending_message: false };
    let answer = conversation.reply(&heard);

    let proven = answer.deeds.iter().find_map(|deed| deed.dialect);
    let mut conclusion = Conclusion { proven, notices: answer.notices, ..Conclusion::default() };
    let mut finished = ChatReply { is_cut_off: sent.is_cut_off, ..ChatReply::default() };
    for block in answer.blocks {
        match block {
            FinishedBlock::Kept(index) => match &heard.blocks[index] {
                SentBlock::Reasoning(text) => finished.reasoning.push_str(text),
                SentBlock::Text(text) => finished.text.push_str(text),
                SentBlock::Call { .. } => finished.calls.push(sent.calls[index - first_call].clone()),
            },
            FinishedBlock::Reasoning { text, .. } => finished.reasoning.push_str(&text),
            FinishedBlock::Text { text, .. } => finished.text.push_str(&text),
            FinishedBlock::Call(call) => {
                conclusion.objections.extend(call.objection().map(|text| (call.id.clone(), text.into())));
                let arguments = argument_text(&call, call.source.map(|index| &sent.calls[index - first_call]));
                finished.calls.push(ChatCall { id: call.id, name: call.name, arguments });
            }
        }
    }
    conclusion.sequel = match answer.step.map(|step| step.action) {
        Some(Action::Stop(error)) => return Some(Conclusion { bytes: relay.fail(&finished, &error), ..conclusion }),
        Some(Action::Tell(text)) => Some(Sequel { text, is_silent: false, kept: None }),
        Some(Action::Resume { say, .. }) => Some(Sequel { text: say, is_silent: false, kept: Some(finished.clone()) }),
        Some(Action::Retry { say, .. }) => Some(Sequel {
            is_silent: say.is_none(),
            text: say.unwrap_or_else(|| format!("{NOT_FROM_THE_USER} That reply had no answer. Go on.")),
            kept: Some(ChatReply::default()),
        }),
        // The only notice is of a length stop, after which the host goes on by itself.
        Some(Action::Note(_) | Action::Notice(_)) | None => None,
    };
    conclusion.bytes = relay.finish(&finished);
    Some(conclusion)
}

fn blocks_of(reply: &ChatReply) -> Vec<SentBlock> {
    let reasoning = (!reply.reasoning.is_empty()).then(|| SentBlock::Reasoning(reply.reasoning.clone().into()));
    let text = (!reply.text.is_empty()).then(|| SentBlock::Text(reply.text.clone().into()));
    let calls = reply.calls.iter().map(|ChatCall { id, name, arguments }| {
        let text = if arguments.is_empty() { "{}" } else { arguments };
        let call = Call { name: name.clone(), arguments: Arguments::Text(text.to_owned().into()) };
        SentBlock::Call { id: id.clone(), call }
    });
    reasoning.into_iter().chain(text).chain(calls).collect()
}

fn argument_text(call: &FinishedCall, sent: Option<&ChatCall>) -> String {
    let sent = sent.map_or("{}", |call| &call.arguments);
    let is_clean = call.status == Status::Repaired && call.rules.is_empty();
    match &call.arguments {
        Some(arguments) if !is_clean => serde_json::to_string(arguments).expect("arguments are JSON"),
        // A host answers text that it cannot parse by itself, and the model would not learn what to send.
        None if call.objection().is_some() && !serde_json::from_str(sent).is_ok_and(|json: Json| json.is_object()) => {
            "{}".into()
        }
        _ => sent.into(),
    }
}
