//! Hears a reply, and lays the repairs over it.

use super::Conversation;
use super::finished::{FinishedBlock, FinishedCall, FinishedReply, new_arguments};
use super::memory::{OpenCall, owned};
use crate::guard::Ending;
use crate::host;
use crate::json::Failure;
use crate::repair::{self, Arguments, Call, Options, Reply, ReplyBlock, Revision, Status, Verdict};
use crate::value::{Object, Text, Value};

/// Stands in for a name that the model left out, which some providers reject in every later request.
const UNNAMED_TOOL: &str = "unnamed_tool";

#[derive(Debug, Clone)]
pub enum SentBlock {
    Text(Text),
    Reasoning(Text),
    Call { id: String, call: Call },
}

#[derive(Debug, Clone)]
pub struct SentReply<'a> {
    /// `provider/model`
    pub route: &'a str,
    pub blocks: Vec<SentBlock>,
    pub ending: Ending<'a>,
    /// A message from the user is waiting, and will have the next word.
    pub has_pending_message: bool,
}

impl Conversation {
    pub fn reply(&mut self, sent: &SentReply<'_>) -> FinishedReply {
        self.memory.start_reply(sent.route);
        let revision = self.revise(sent);
        // A reply that broke off is no answer to what the model was asked.
        if sent.ending == Ending::Finished {
            self.memory.asked_earlier = std::mem::take(&mut self.memory.asked);
        }
        let question = revision.question.clone();
        let mut reply = self.finish(&sent.blocks, revision);
        self.guard_reply(sent, question.as_ref(), &mut reply);
        let is_kept =
            |(index, block): (usize, &FinishedBlock)| matches!(block, FinishedBlock::Kept(kept) if *kept == index);
        reply.is_changed = reply.blocks.len() != sent.blocks.len() || !reply.blocks.iter().enumerate().all(is_kept);
        reply
    }

    /// A stored reply, which is not judged again. `held_back` says of an id whether its call was refused.
    pub fn recall_reply(&mut self, route: &str, blocks: &[SentBlock], held_back: impl Fn(&str) -> bool) {
        self.memory.start_reply(route);
        for block in blocks {
            let SentBlock::Call { id, call } = block else { continue };
            self.memory.ids.claim(id);
            let arguments = as_sent(&call.arguments);
            self.memory.open_call(OpenCall {
                id: id.clone(),
                tool: call.name.clone(),
                arguments,
                is_held_back: held_back(id),
            });
        }
    }

    /// Judges a call that a script of the latest reply makes. `runs_alone`: no other call is running.
    pub fn script_call(&mut self, call: &Call, runs_alone: bool) -> FinishedReply {
        let mut reply = FinishedReply::default();
        if !self.features.repair {
            return reply;
        }
        let changing = runs_alone.then_some(&[][..]);
        let (asked, is_midway) = (&self.memory.asked_earlier, self.memory.script_has_acted);
        let options = Options { from_script: true, is_midway, changing, asked, ..self.options() };
        let toolbox = self.tools.toolbox();
        let mut verdict = repair::judge_call(toolbox, call.clone(), &options);
        let is_held_back = matches!(verdict.status, Status::Asked(_) | Status::Refused(_));
        self.memory.script_has_acted |=
            !is_held_back && toolbox.named(&call.name).is_some_and(|tool| !tool.is_read_only());
        self.note_verdict(Some(call), &verdict, None, &mut reply);
        reply.is_changed = verdict.status != Status::Unchanged;
        let arguments = new_arguments(&mut verdict).into_iter().next().flatten();
        let Verdict { status, rules, .. } = verdict;
        let (id, name) = (String::new(), call.name.clone());
        reply.blocks.push(FinishedBlock::Call(FinishedCall { source: Some(0), id, name, arguments, status, rules }));
        reply
    }

    fn revise(&self, sent: &SentReply<'_>) -> Revision {
        if !self.features.repair {
            return Revision::default();
        }
        let blocks = sent.blocks.iter().map(|block| match block {
            SentBlock::Text(text) => ReplyBlock::Text(text.clone()),
            SentBlock::Reasoning(text) => ReplyBlock::Reasoning(text.clone()),
            SentBlock::Call { call, .. } => ReplyBlock::Call(call.clone()),
        });
        let reply = Reply { blocks: blocks.collect(), finished: sent.ending == Ending::Finished };
        let mut revision = repair::judge_reply(self.tools.toolbox(), reply, &self.options());
        if sent.ending == Ending::Length && self.host.drops_cut_calls && self.features.recovery {
            let calls = sent.blocks.iter().enumerate().filter(|(_, block)| matches!(block, SentBlock::Call { .. }));
            // A block's last verdict counts, so one that it has already stands.
            revision.calls.splice(..0, calls.map(|(index, _)| (index, Verdict::refused(&Failure::CutOff.into()))));
        }
        revision
    }

    fn finish(&mut self, sent: &[SentBlock], revision: Revision) -> FinishedReply {
        let Revision { texts, calls, recovered, reasoning, withheld, question, dialect, proven } = revision;
        let [mut verdicts, mut recovered] = [calls, recovered].map(|list| by_block(list, sent.len()));
        let mut texts = by_block(texts, sent.len());
        let mut reply = FinishedReply { question: question.map(|question| question.text), ..FinishedReply::default() };
        for verdict in &withheld {
            self.memory.ask_about("", verdict);
        }
        reply.withheld = withheld;
        if let Some(dialect) = proven {
            self.memory.prove(dialect.into());
        }

        if let Some(moved) = reasoning {
            reply.report_moved_thoughts();
            match sent.iter().rposition(|block| matches!(block, SentBlock::Reasoning(_))).map(|at| (at, &sent[at])) {
                Some((at, SentBlock::Reasoning(own))) => {
                    let own = texts[at].pop().unwrap_or_else(|| own.to_string());
                    texts[at].push(format!("{}\n\n{moved}", own.trim_end()).trim_start().into());
                }
                _ => reply.blocks.push(FinishedBlock::Reasoning { source: None, text: moved.into() }),
            }
        }
        for (index, block) in sent.iter().enumerate() {
            match (block, texts[index].pop()) {
                (SentBlock::Call { id, call }, _) => {
                    let verdict = verdicts[index].pop();
                    if let Some(verdict) = &verdict {
                        self.note_verdict(Some(call), verdict, None, &mut reply);
                    }
                    let verdict = verdict.unwrap_or_else(|| Verdict::of(Status::Unjudged));
                    self.add_calls(Some((index, id, call)), verdict, &mut reply);
                }
                (_, None) => reply.blocks.push(FinishedBlock::Kept(index)),
                (SentBlock::Text(_), Some(text)) if text.is_empty() => {}
                (SentBlock::Text(_), Some(text)) => {
                    reply.blocks.push(FinishedBlock::Text { source: index, text: text.into() });
                }
                (SentBlock::Reasoning(_), Some(text)) => {
                    reply.blocks.push(FinishedBlock::Reasoning { source: Some(index), text: text.into() });
                }
            }
            for verdict in recovered[index].drain(..) {
                self.note_verdict(None, &verdict, dialect, &mut reply);
                self.add_calls(None, verdict, &mut reply);
            }
        }
        reply
    }

    pub(super) fn note_verdict(
        &mut self,
        sent: Option<&Call>,
        verdict: &Verdict,
        dialect: Option<&'static str>,
        reply: &mut FinishedReply,
    ) {
        reply.report(sent, verdict, dialect);
        if matches!(verdict.status, Status::Asked(_)) {
            self.memory.ask_about(sent.map_or("", |call| &call.name), verdict);
        }
    }

    /// Adds the call that a verdict is about, and any that were run together with it.
    fn add_calls(&mut self, sent: Option<(usize, &String, &Call)>, mut verdict: Verdict, reply: &mut FinishedReply) {
        // The library's answer is a new reply, whose calls all need an id and a name.
        let completes = self.features.recovers() || self.host.name == host::UNKNOWN.name;
        let mut name = verdict.name.take().or_else(|| Some(sent?.2.name.clone())).unwrap_or_default();
        if completes && name.is_empty() {
            name = UNNAMED_TOOL.into();
        }
        for (position, arguments) in new_arguments(&mut verdict).into_iter().enumerate() {
            let sent = sent.filter(|_| position == 0);
            let sent_id = sent.map_or("", |(_, id, _)| id.as_str());
            let call = FinishedCall {
                source: sent.map(|(index, ..)| index),
                id: if completes { self.memory.ids.claim(sent_id) } else { sent_id.into() },
                name: name.clone(),
                arguments: arguments.or_else(|| sent.is_none().then(Object::default)),
                status: verdict.status.clone(),
                rules: verdict.rules.clone(),
            };
            let arguments = call.arguments.as_ref().or(verdict.arguments.first()).map(owned);
            self.memory.open_call(OpenCall {
                id: call.id.clone(),
                tool: name.clone(),
                arguments: arguments.or_else(|| Some(as_sent(&sent?.2.arguments))).unwrap_or_default(),
                is_held_back: call.objection().is_some(),
            });
            let is_as_sent = call.status == Status::Unchanged && call.id == sent_id;
            reply
                .blocks
                .push(call.source.filter(|_| is_as_sent).map_or(FinishedBlock::Call(call), FinishedBlock::Kept));
        }
    }
}

fn by_block<T>(items: Vec<(usize, T)>, blocks: usize) -> Vec<Vec<T>> {
    let mut lists: Vec<_> = std::iter::repeat_with(Vec::new).take(blocks).collect();
    for (index, item) in items {
        lists[index].push(item);
    }
    lists
}

/// Text that is no JSON object stands as one nameless field, which is enough to know the call again.
pub(super) fn as_sent(arguments: &Arguments) -> Object {
    match arguments {
        Arguments::Parsed(object, _) => owned(object),
        Arguments::Text(text) => {
            let json = serde_json::from_str::<serde_json::Value>(text).unwrap_or_default();
            Value::from(&json).into_object().unwrap_or_else(|| Object(vec![(String::new(), Value::from(&**text))]))
        }
        Arguments::Markup(_) | Arguments::OverLimit => Object::default(),
    }
}
