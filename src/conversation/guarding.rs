//! Tells the guards what happens, and carries out what their steps do to a reply.

use super::memory::OpenCall;
use super::{CallResult, Conversation, FinishedBlock, FinishedReply, SentBlock, SentReply};
use crate::guard::{Action, Effect, EndedReply, Ending, Exchange, GuardStep, MadeCall};
use crate::host::Role;
use crate::repair::{Question, Tool};

impl Conversation {
    /// Hears text or reasoning as it streams. After `true` the stream is to be aborted.
    pub fn chunk(&mut self, prose: &str, is_reasoning: bool) -> bool {
        if is_reasoning { self.guards.reasoning_chunk(prose) } else { self.guards.chunk(prose) }
    }

    pub fn compacted(&mut self) {
        self.guards.compacted();
    }

    pub fn has_guard(&self, name: &str) -> bool {
        self.features.has_guard(name)
    }

    pub(super) fn guard_reply(&mut self, sent: &SentReply<'_>, question: Option<&Question>, reply: &mut FinishedReply) {
        let prose = || reply.blocks.iter().filter_map(|block| prose_of(block, &sent.blocks));
        let text: String = prose().filter(|(is_reasoning, _)| !is_reasoning).map(|(_, text)| text).collect();
        let calls: Vec<_> =
            self.memory.open.iter().map(|call| MadeCall { tool: &call.tool, arguments: &call.arguments }).collect();
        // Without the guards, a run goes on only for a call that could run.
        let question = question.filter(|_| self.features.guards || !reply.withheld.is_empty());
        reply.step = self.guards.reply(&EndedReply {
            text: &text,
            has_reasoning: prose().any(|(is_reasoning, _)| is_reasoning),
            calls: &calls,
            ending: sent.ending,
            question: question.map(|question| (question.rule.name, question.text.as_str())),
            can_nudge: !sent.has_pending_message && self.tools.toolbox().all().any(|tool| !tool.spec.inactive),
        });
        let keep = match reply.step.as_ref().map(|step| &step.action) {
            Some(Action::Resume { keep, .. }) => *keep,
            // Only a runaway is stopped in mid-stream.
            Some(Action::Stop(_)) if sent.ending == Ending::Aborted => 0,
            Some(Action::Stop(_)) => usize::MAX,
            _ => return,
        };
        reply.blocks = first_prose(std::mem::take(&mut reply.blocks), &sent.blocks, keep);
        reply.deeds.clear();
        self.memory.open.clear();
    }

    pub(super) fn guard_result(&mut self, call: &OpenCall, result: &CallResult<'_>) -> Option<GuardStep> {
        let with_attachments = (!result.attachments.is_empty()).then(|| [&result.text, result.attachments].concat());
        let step = self.guards.result(&Exchange {
            tool: &call.tool,
            effect: self.tools.toolbox().named(&call.tool).map_or(Effect::Other, effect_of),
            arguments: &call.arguments,
            output: with_attachments.as_ref().unwrap_or(&result.text),
            failed: result.failed,
            ran: result.ran,
            is_last: self.memory.open.is_empty(),
        });
        step.filter(|step| !(self.host.notes_repeats && step.notes_same_call()))
    }
}

fn effect_of(tool: &Tool) -> Effect {
    match tool.role() {
        _ if tool.is_read_only() => Effect::Reads,
        Some(Role::Write | Role::Edit) => Effect::ChangesFile,
        Some(Role::Shell) => Effect::RunsCommand,
        _ => Effect::Other,
    }
}

/// Whether a block is reasoning, and its text. `None` for a call.
fn prose_of<'a>(block: &'a FinishedBlock, sent: &'a [SentBlock]) -> Option<(bool, &'a str)> {
    match block {
        FinishedBlock::Text { text, .. } => Some((false, text)),
        FinishedBlock::Reasoning { text, .. } => Some((true, text)),
        FinishedBlock::Kept(index) => match &sent[*index] {
            SentBlock::Text(text) => Some((false, text)),
            SentBlock::Reasoning(text) => Some((true, text)),
            SentBlock::Call { .. } => None,
        },
        FinishedBlock::Call(_) => None,
    }
}

/// The first `bytes` of a reply's prose, without its calls.
fn first_prose(blocks: Vec<FinishedBlock>, sent: &[SentBlock], mut bytes: usize) -> Vec<FinishedBlock> {
    let shorten = |block: FinishedBlock| {
        let (is_reasoning, whole) = prose_of(&block, sent).filter(|_| bytes > 0)?;
        let kept = &whole[..whole.floor_char_boundary(bytes)];
        bytes = bytes.saturating_sub(whole.len());
        if kept.len() == whole.len() {
            return Some(block);
        }
        let text = kept.to_owned().into();
        Some(match block {
            FinishedBlock::Kept(source) | FinishedBlock::Text { source, .. } if !is_reasoning => {
                FinishedBlock::Text { source, text }
            }
            FinishedBlock::Kept(source) => FinishedBlock::Reasoning { source: Some(source), text },
            FinishedBlock::Reasoning { source, .. } => FinishedBlock::Reasoning { source, text },
            _ => return None,
        })
    };
    blocks.into_iter().filter_map(shorten).collect()
}
