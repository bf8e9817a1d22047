//! Plays one conversation's entries, in the order of the file, through the repair pipeline and the guards.

use std::collections::{HashSet, VecDeque};

use once_cell::sync::Lazy;
use regex::Regex;
use serde_json::value::RawValue;

use super::entry::{Block, Entry, Message, decode};
use super::exchanges::Exchanges;
use super::findings::{Findings, Model};
use super::tools::{Toolboxes, Tools};
use crate::activity::{ENTRY_TYPE, Kind, Record};
use crate::guard::repetition::Repetition;
use crate::guard::stalls::Stall;
use crate::guard::summary;
use crate::history::{History, Origin};
use crate::repair::{self, Options, Reply, Status, Verdict};
use crate::text::label;

static MAY_BE_QUOTED: Lazy<Regex> = Lazy::new(|| Regex::new("DSML|<tool|<invoke|<function").expect("valid"));

/// A call whose result has not been seen yet.
struct Pending {
    id: String,
    tool: String,
    arguments: String,
    verdict: Option<Verdict>,
}

pub struct Conversation<'a> {
    audited_files: &'a HashSet<&'a str>,
    /// A fork starts with a copy of its parent's entries, all of which are older than this.
    forked_at: Option<String>,
    findings: Findings,
    tools: Tools<'a>,
    model: String,
    turn: u32,
    prompt: String,
    quotable: History,
    pending: VecDeque<Pending>,
    exchanges: Exchanges,
    /// What the extension stores about a reply comes before that reply.
    done: Vec<Kind>,
}

impl<'a> Conversation<'a> {
    pub fn new(toolboxes: &'a Toolboxes, audited_files: &'a HashSet<&'a str>) -> Self {
        Self {
            audited_files,
            forked_at: None,
            findings: Findings::default(),
            tools: Tools::new(toolboxes),
            model: "unknown".into(),
            turn: 0,
            prompt: String::new(),
            quotable: History::default(),
            pending: VecDeque::new(),
            exchanges: Exchanges::default(),
            done: Vec::new(),
        }
    }

    pub fn line(&mut self, line: Option<&[u8]>) {
        let text = line.and_then(|line| str::from_utf8(line).ok()).filter(|text| text.starts_with('{'));
        match text.and_then(|text| serde_json::from_str(text).ok()) {
            Some(entry) => self.entry(&entry),
            None => self.findings.damaged_lines += 1,
        }
    }

    pub fn finish(mut self) -> Findings {
        self.close_turn();
        self.count_done();
        self.findings
    }

    fn counts(&mut self) -> &mut Model {
        if !self.findings.models.contains_key(&self.model) {
            self.findings.models.insert(self.model.clone(), Model::default());
        }
        self.findings.models.get_mut(&self.model).expect("just inserted")
    }

    fn entry(&mut self, entry: &Entry<'_>) {
        let time = entry.timestamp.map(RawValue::get);
        let is_copy = self.forked_at.as_deref().zip(time).is_some_and(|(forked_at, time)| time < forked_at);
        match (&*entry.kind, &entry.message) {
            ("session", _) => {
                let parent = entry.parent_session.as_deref().and_then(|path| path.rsplit(['/', '\\']).next());
                let is_audited = parent.is_some_and(|parent| self.audited_files.contains(parent));
                self.forked_at = time.filter(|_| is_audited).map(str::to_owned);
            }
            ("message", Some(message)) if message.role == "system" => self.tools.declare(message),
            _ if is_copy => {}
            ("message", Some(message)) => match &*message.role {
                "assistant" => self.reply(message),
                "toolResult" => self.result(message),
                "user" => self.user_message(message),
                _ => {}
            },
            ("custom", _) if entry.custom_type.as_deref() == Some(ENTRY_TYPE) => {
                self.done.extend(entry.data.and_then(|data| Record::read(data.get())).map(|record| record.kind));
            }
            ("compaction", _) if lost_the_history(&decode(entry.summary)) => self.counts().dead_summaries += 1,
            _ => {}
        }
    }

    fn user_message(&mut self, message: &Message<'_>) {
        self.count_done();
        self.keep_if_quotable(message);
        self.exchanges = Exchanges::default();
        self.prompt = text_of(&message.content);
    }

    fn keep_if_quotable(&mut self, message: &Message<'_>) {
        if message.content.iter().any(|block| block.kind == "text" && MAY_BE_QUOTED.is_match(block.stored())) {
            self.quotable.add(Origin::Result, text_of(&message.content));
        }
    }

    fn count_done(&mut self) {
        while let Some(kind) = self.done.pop() {
            self.counts().count_done(kind);
        }
    }

    fn close_turn(&mut self) {
        while let Some(call) = self.pending.pop_front() {
            self.count_call(&call, None);
        }
    }

    fn reply(&mut self, message: &Message<'_>) {
        self.close_turn();
        self.turn = self.turn.wrapping_add(1);
        let name = |part: &str| if part.is_empty() { "unknown".into() } else { label(part) };
        self.model = format!("{}/{}", name(&message.provider), name(&message.model));
        self.count_done();
        self.counts().replies += 1;

        let finished = !matches!(&*message.stop_reason, "length" | "error" | "aborted");
        let (sources, blocks): (Vec<_>, Vec<_>) =
            message.content.iter().filter_map(|block| Some((block, block.for_repair()?))).unzip();
        let is_endless = blocks.iter().any(|block| match block {
            repair::Block::Text(text) | repair::Block::Reasoning(text) => Repetition::is_in(text),
            repair::Block::Call(_) => false,
        });
        let options = Options { history: &self.quotable, ..Options::default() };
        let revision = repair::judge_reply(&self.tools.toolbox(), Reply { blocks, finished }, &options);

        let mut verdicts = revision.calls.into_iter().peekable();
        for (index, block) in sources.iter().enumerate().filter(|(_, block)| block.kind == "toolCall") {
            let verdict = verdicts.next_if(|(judged, _)| *judged == index).map(|(_, verdict)| verdict);
            let was_refused = block.arguments_error.is_some() && block.unparsed_arguments().is_none();
            self.pending.push_back(Pending {
                id: block.id.to_string(),
                tool: decode(block.name),
                arguments: block.arguments.map_or("{}", RawValue::get).to_owned(),
                verdict: verdict.filter(|_| !was_refused),
            });
        }
        let may_stall = finished && self.pending.is_empty() && revision.recovered.is_empty();
        let stall = may_stall.then(|| Stall::of(&text_of(&message.content), &self.prompt)).flatten();

        let counts = self.counts();
        let leaked = !revision.recovered.is_empty() || !revision.texts.is_empty() || stall == Some(Stall::LostCall);
        counts.leaked_markup += u64::from(leaked);
        counts.dead_replies += u64::from(stall == Some(Stall::Dead));
        counts.announced_steps += u64::from(stall == Some(Stall::Announced));
        counts.endless_replies += u64::from(is_endless);
        for (_, verdict) in &revision.recovered {
            count_verdict(counts, verdict);
        }
    }

    fn result(&mut self, message: &Message<'_>) {
        self.count_done();
        self.keep_if_quotable(message);
        let position = self.pending.iter().position(|call| call.id == message.tool_call_id);
        let Some(call) = position.and_then(|position| self.pending.remove(position)) else { return };
        let output: String = message.content.iter().map(Block::stored).collect();
        let looped = self.exchanges.closes_loop(self.turn, &call.tool, &call.arguments, &output, message.is_error);
        self.counts().loops += u64::from(looped);
        self.count_call(&call, Some((message.is_error, &output)));
    }

    /// `result` is whether the call failed, and with what text.
    fn count_call(&mut self, call: &Pending, result: Option<(bool, &str)>) {
        let (failed, succeeded) = result.map_or((false, false), |(failed, _)| (failed, !failed));
        let counts = self.counts();
        counts.calls += 1;
        counts.failed_calls += u64::from(failed);
        let Some(verdict) = &call.verdict else { return };

        let was_not_found =
            || result.is_some_and(|(_, output)| output.starts_with(&format!("Tool {} not found", call.tool)));
        let may_be_real = || succeeded || !self.tools.are_declared() && !was_not_found();
        if verdict.status == Status::Unjudged || !self.tools.has(&call.tool) && may_be_real() {
            let not_judged = &mut self.counts().not_judged;
            not_judged.calls_without_schema += 1;
            if succeeded {
                *not_judged.tools_without_schema.entry(label(&call.tool)).or_default() += 1;
            }
        } else if verdict.rules.notable().next().is_none() {
            let missed =
                failed && call.tool == "edit" && matches!(verdict.status, Status::Unchanged | Status::Repaired);
            self.counts().not_judged.failed_edits += u64::from(missed);
        } else if !(succeeded && self.tools.lacks_required(&call.tool, &call.arguments)) {
            // What ran without a field that is required here had another schema then.
            let counts = self.counts();
            count_verdict(counts, verdict);
            counts.would_repair_failed += u64::from(failed && verdict.status == Status::Repaired);
        }
    }
}

fn count_verdict(counts: &mut Model, verdict: &Verdict) {
    let (repaired, refused) = match verdict.status {
        Status::Repaired => (1, 0),
        Status::Refused(_) => (0, 1),
        _ => return,
    };
    counts.would_repair += repaired;
    counts.would_refuse += refused;
    for rule in verdict.rules.notable().map(|rule| rule.name) {
        let rule = counts.rules.entry(rule).or_default();
        rule.repaired += repaired;
        rule.refused += refused;
    }
}

fn text_of(blocks: &[Block<'_>]) -> String {
    blocks.iter().filter(|block| block.kind == "text").map(Block::text).collect()
}

/// Pi joins one or two summaries, and adds lists of files.
fn lost_the_history(stored: &str) -> bool {
    let end = ["\n\n<read-files>", "\n\n<modified-files>"].iter().filter_map(|list| stored.find(list)).min();
    let mut summaries = stored[..end.unwrap_or(stored.len())].split("\n\n---\n\n**Turn Context (split turn):**\n\n");
    summaries.any(|text| summary::judge(text, false, 0).is_some())
}
