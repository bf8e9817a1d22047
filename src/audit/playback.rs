//! Plays one file's entries, in their order, to a [`Conversation`], as Pi's adapter would have.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::BuildHasher;
use std::mem;
use std::rc::Rc;

use foldhash::quality::FixedState;
use jiff::Timestamp;
use serde_json::value::RawValue;

use super::calls::{CallCounter, Fate, SavedCall};
use super::edits::Edits;
use super::entry::{Entry, Message, StoredBlock, attachments_of, text_of};
use super::findings::Findings;
use super::replies;
use super::tools::{SavedTools, SharedTools};
use crate::activity::{ENTRY_TYPE, Record};
use crate::conversation::{CallResult, Conversation, Features, FinishedBlock, SentBlock, SentReply};
use crate::guard::{Action, Ending, summary};
use crate::host::PI;
use crate::project::Project;
use crate::text::label;

/// What the files of one audit have in common.
pub struct Audited<'a> {
    pub file_names: HashSet<&'a str>,
    pub tools: SharedTools,
    pub since: Option<Timestamp>,
}

/// What one file came to.
#[derive(Default)]
pub struct Played {
    pub findings: Findings,
    pub is_transcript: bool,
    /// A hash of each run's first reply, by which a transcript is known to repeat a conversation.
    pub runs: Vec<u64>,
}

pub struct Playback<'a> {
    audited: &'a Audited<'a>,
    played: Played,
    conversation: Conversation,
    tools: SavedTools,
    edits: Edits,
    /// Older entries are only recalled. A fork starts with a copy of its parent's, all older than the fork.
    counts_from: Option<Timestamp>,
    is_counting: bool,
    route: Rc<str>,
    turn: u64,
    run: Run,
    /// Calls whose result has not been seen yet.
    open: VecDeque<SavedCall>,
    /// What the extension stores about a reply comes before that reply.
    records: Vec<Record>,
}

/// The replies since the user's latest message.
#[derive(Default)]
struct Run {
    has_begun: bool,
    /// The latest reply would not have been its last.
    would_go_on: bool,
    would_be_stopped: bool,
}

impl<'a> Playback<'a> {
    pub fn new(audited: &'a Audited<'a>) -> Self {
        let features = Features { repair: true, recovery: true, guards: true, ..Features::default() };
        // Without a project, a conversation looks at nothing on disk.
        let mut conversation = Conversation::new(&PI, features, None);
        conversation.set_tools(audited.tools.of(&SavedTools::default()));
        Self {
            audited,
            played: Played::default(),
            conversation,
            tools: SavedTools::default(),
            edits: Edits::new(),
            counts_from: audited.since,
            is_counting: audited.since.is_none(),
            route: "unknown".into(),
            turn: 0,
            run: Run::default(),
            open: VecDeque::new(),
            records: Vec::new(),
        }
    }

    pub fn line(&mut self, line: Option<&[u8]>) {
        match line.and_then(Entry::read) {
            Some(entry) => self.entry(entry),
            None => self.played.findings.damaged_lines += 1,
        }
    }

    pub fn finish(mut self) -> Played {
        self.end_run();
        self.played
    }

    fn entry(&mut self, mut entry: Entry<'_>) {
        if let Some((from, time)) = self.counts_from.and_then(|from| Some((from, entry.time()?))) {
            self.is_counting = time >= from;
        }
        if let Some(cwd) = entry.cwd.take() {
            self.edits.folder = Project::new(cwd);
        }
        let is_transcribed = entry.is_transcribed();
        match (&*entry.kind, entry.message.take()) {
            (kind, Some(message)) if kind == "message" || is_transcribed => {
                self.played.is_transcript |= is_transcribed;
                self.message(message);
            }
            ("session", _) => {
                let parent = entry.parent_session.as_deref().and_then(|path| path.rsplit(['/', '\\']).next());
                if parent.is_some_and(|parent| self.audited.file_names.contains(parent)) {
                    self.counts_from = self.counts_from.max(entry.time());
                }
            }
            ("custom", _) if entry.custom_type.as_deref() == Some(ENTRY_TYPE) => {
                let Some(record) = entry.data.and_then(|data| Record::read(data.get())) else { return };
                self.records.extend(self.is_counting.then(|| record.clone()));
                self.conversation.recall_record(record);
            }
            ("custom_message", _)
                if entry.custom_type.as_ref().is_some_and(|sender| !sender.starts_with(ENTRY_TYPE)) =>
            {
                self.conversation.aside(text_of(entry.content));
            }
            ("compaction", _) => {
                let summary = entry.summary.unwrap_or_default().0;
                if self.is_counting && lost_the_history(&summary) {
                    self.played.findings.model(&self.route).dead_summaries += 1;
                }
                self.conversation.instructions(&summary);
                self.conversation.compacted();
            }
            _ => {}
        }
    }

    fn message(&mut self, message: Message<'_>) {
        match &*message.role {
            "assistant" => self.reply(message),
            "toolResult" => self.result(message),
            "user" => {
                self.end_run();
                self.conversation.prompt(text_of(message.content));
            }
            "system" => {
                self.tools.declare(&message);
                self.conversation.set_tools(self.audited.tools.of(&self.tools));
                self.conversation.instructions(&text_of(message.content));
            }
            "bashExecution" => self.conversation.aside(message.output.unwrap_or_default().0),
            _ => {}
        }
    }

    fn reply(&mut self, message: Message<'_>) {
        self.close_calls();
        let name = |part: &str| if part.is_empty() { "unknown".into() } else { label(part) };
        self.route = format!("{}/{}", name(&message.provider), name(&message.model)).into();
        self.turn += 1;
        self.count_records();
        if !mem::replace(&mut self.run.has_begun, true) {
            let time = message.timestamp.map(RawValue::get);
            self.played.runs.extend(time.map(|time| FixedState::default().hash_one((time, &self.route))));
        }

        let rejected = message.content.iter().filter(|block| block.was_rejected());
        let was_held_back: HashMap<_, _> =
            rejected.map(|block| (block.id.clone().unwrap_or_default(), block.was_held_back())).collect();
        let error = message.error.unwrap_or_default().0;
        let ending = match &*message.stop_reason {
            "length" => Ending::Length,
            "aborted" => Ending::Aborted,
            "error" => Ending::Error { message: &error, may_retry: true },
            _ => Ending::Finished,
        };
        let blocks = message.content.into_iter().filter_map(StoredBlock::into_sent).collect();
        let route = Rc::clone(&self.route);
        let sent = SentReply { route: &route, blocks, ending, has_pending_message: false };
        let finished = if self.is_counting {
            self.judge(&sent)
        } else {
            self.conversation.recall_reply(&route, &sent.blocks, |id| was_held_back.get(id) == Some(&true));
            Vec::new()
        };

        let real =
            finished.into_iter().filter_map(|it| if let FinishedBlock::Call(call) = it { Some(call) } else { None });
        let mut real = real.filter(|call| call.source.is_some()).peekable();
        for (index, block) in sent.blocks.into_iter().enumerate() {
            let SentBlock::Call { id, call } = block else { continue };
            let was_held_back = was_held_back.get(&id).copied();
            let finished = real.next_if(|call| call.source == Some(index));
            let mut call = SavedCall::new(Rc::clone(&route), self.turn, id, call, finished);
            call.was_rejected = was_held_back.is_some();
            call.is_counted = self.is_counting && was_held_back != Some(true);
            self.open.push_back(call);
        }
    }

    fn judge(&mut self, sent: &SentReply<'_>) -> Vec<FinishedBlock> {
        let ran_away = sent.blocks.iter().any(|block| match block {
            SentBlock::Text(text) => self.conversation.chunk(text, false),
            SentBlock::Reasoning(text) => self.conversation.chunk(text, true),
            SentBlock::Call { .. } => false,
        });
        let finished = self.conversation.reply(sent);
        self.run.would_go_on = replies::count(self.played.findings.model(&self.route), sent, &finished, ran_away);
        self.run.would_be_stopped |= finished.step.is_some_and(|step| matches!(step.action, Action::Stop(_)));
        finished.blocks
    }

    fn result(&mut self, message: Message<'_>) {
        self.count_records();
        let attachments = &attachments_of(&message.content);
        let (text, failed) = (text_of(message.content), message.is_error);
        let position = self.open.iter().position(|call| call.saved_id == message.tool_call_id);
        let Some(call) = position.and_then(|position| self.open.remove(position)) else {
            return self.conversation.aside(text);
        };
        let (id, fate) = (call.id.clone(), Fate::of(&call, failed.then_some(&text)));
        if fate.ran() {
            self.edits.learn(&call, (!failed).then_some(&text), &self.conversation, &mut self.played.findings);
        }
        self.count_call(call, fate);

        let result = CallResult { id: &id, text, attachments, failed, ran: fate.ran(), nested: Vec::new() };
        if self.is_counting {
            let step = self.conversation.result(result).step;
            let model = self.played.findings.model(&self.route);
            model.failed_calls += u64::from(failed);
            model.loops += u64::from(step.is_some_and(|step| matches!(step.action, Action::Note(_))));
        } else {
            self.conversation.recall_result(result);
        }
    }

    fn count_call(&mut self, call: SavedCall, fate: Fate) {
        let Self { conversation, tools, edits, played, .. } = self;
        if call.is_counted {
            CallCounter { conversation, tools, edits, found: &mut played.findings }.count(call, fate);
        }
    }

    fn close_calls(&mut self) {
        while let Some(call) = self.open.pop_front() {
            self.count_call(call, Fate::Unknown);
        }
    }

    fn count_records(&mut self) {
        for record in self.records.drain(..) {
            self.played.findings.model(&self.route).count_record(record);
        }
    }

    /// A reply after which the host went on by itself did not stop the run, so only the last one counts.
    fn end_run(&mut self) {
        self.close_calls();
        self.count_records();
        self.edits.give_up(None, &mut self.played.findings);
        let Run { would_go_on, would_be_stopped, .. } = mem::take(&mut self.run);
        if would_go_on || would_be_stopped {
            let model = self.played.findings.model(&self.route);
            model.runs_ended += u64::from(would_be_stopped);
            model.runs_saved += u64::from(!would_be_stopped);
        }
    }
}

/// Pi joins one or two summaries, and adds lists of files.
fn lost_the_history(stored: &str) -> bool {
    let end = ["\n\n<read-files>", "\n\n<modified-files>"].iter().filter_map(|list| stored.find(list)).min();
    let mut summaries = stored[..end.unwrap_or(stored.len())].split("\n\n---\n\n**Turn Context (split turn):**\n\n");
    summaries.any(|text| summary::judge(text, false, 0).is_some())
}
