//! Replies that a host cannot show whole. Their calls are judged one by one, as each is about to run.

use super::finished::{FinishedBlock, FinishedCall, FinishedReply, new_arguments};
use super::memory::{OpenCall, owned};
use super::reply::as_sent;
use super::{Conversation, SentReply};
use crate::guard::Ending;
use crate::repair::{self, Call, Options, Status};

impl Conversation {
    pub fn unread_reply(&mut self, route: &str) {
        self.reply(&SentReply { route, blocks: Vec::new(), ending: Ending::Aborted, has_pending_message: false });
        self.memory.asked_earlier = std::mem::take(&mut self.memory.asked);
    }

    /// A call of that reply. It is stored already, so it keeps its id and cannot be split.
    pub fn unread_call(&mut self, id: String, call: &Call) -> FinishedReply {
        let mut reply = FinishedReply::default();
        if !self.features.repair {
            return reply;
        }
        let changing = self.memory.open.is_empty().then_some(&[][..]);
        let options = Options { changing, asked: &self.memory.asked_earlier, ..self.options() };
        let mut verdict = repair::judge_call(self.tools.toolbox(), call.clone(), &options);
        if verdict.arguments.len() > 1 {
            return reply;
        }
        self.note_verdict(Some(call), &verdict, None, &mut reply);
        reply.is_changed = verdict.status != Status::Unchanged;
        let arguments = new_arguments(&mut verdict).pop().flatten();
        let name = verdict.name.unwrap_or_else(|| call.name.clone());
        let finished =
            FinishedCall { source: Some(0), id, name, arguments, status: verdict.status, rules: verdict.rules };
        self.memory.open_call(OpenCall {
            id: finished.id.clone(),
            tool: finished.name.clone(),
            arguments: finished.arguments.as_ref().map_or_else(|| as_sent(&call.arguments), owned),
            is_held_back: finished.objection().is_some(),
        });
        reply.blocks.push(FinishedBlock::Call(finished));
        reply
    }
}
