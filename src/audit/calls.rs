//! Sets the verdict on a call against what became of it. The recording outranks the verdict: a call that ran fitted
//! its tool, and a repair saves a failed call only if it removes the cause.

use std::rc::Rc;

use super::edits::Edits;
use super::findings::Findings;
use super::tools::SavedTools;
use crate::conversation::{Conversation, FinishedCall};
use crate::host::{Mishap, PI};
use crate::repair::{Arguments, Call, Rules, Status, Tool};
use crate::text::label;
use crate::value::Object;

/// A recorded call, with what the conversation would have made of it.
pub struct SavedCall {
    pub route: Rc<str>,
    /// Its reply's number in the file.
    pub turn: u64,
    pub saved_id: String,
    pub sent: Call,
    pub was_rejected: bool,
    /// False if it was refused or asked about at the time, or is outside what is audited.
    pub is_counted: bool,
    pub id: String,
    pub tool: String,
    repaired: Option<Object>,
    status: Status,
    rules: Rules,
}

impl SavedCall {
    pub fn new(route: Rc<str>, turn: u64, saved_id: String, sent: Call, finished: Option<FinishedCall>) -> Self {
        let (id, tool, repaired, status, rules) = match finished {
            Some(FinishedCall { id, name, arguments, status, rules, .. }) => (id, name, arguments, status, rules),
            None => (saved_id.clone(), sent.name.clone(), None, Status::Unchanged, Rules::default()),
        };
        Self { route, turn, saved_id, sent, was_rejected: false, is_counted: true, id, tool, repaired, status, rules }
    }

    pub fn sent_arguments(&self) -> Option<&Object> {
        if let Arguments::Parsed(arguments, _) = &self.sent.arguments { Some(arguments) } else { None }
    }

    /// As they would have run.
    pub fn arguments(&self) -> Option<&Object> {
        self.repaired.as_ref().or(self.sent_arguments())
    }

    fn is_notable(&self) -> bool {
        self.rules.notable().next().is_some()
    }

    /// Whether the repair changes a text that the tool was given, such as a path or a pattern.
    fn has_other_text(&self) -> bool {
        let Some((sent, repaired)) = self.sent_arguments().zip(self.repaired.as_ref()) else { return false };
        let texts = repaired.0.iter().filter_map(|(key, value)| value.as_str().zip(sent.get(key)?.as_str()));
        texts.into_iter().any(|(now, before)| now != before)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Worked,
    /// It got to its tool, and failed there.
    Failed(Option<Mishap>),
    /// It did not get past the lookup of its tool, the parser or the validation.
    Rejected(Option<Mishap>),
    /// It has no result.
    Unknown,
}

impl Fate {
    pub fn of(call: &SavedCall, error: Option<&str>) -> Self {
        match error.map(|error| (PI.mishap)(&call.sent.name, error)) {
            None => Self::Worked,
            Some(mishap @ Some(Mishap::UnknownTool | Mishap::Invalid)) => Self::Rejected(mishap),
            Some(mishap) if call.was_rejected => Self::Rejected(mishap),
            Some(mishap) => Self::Failed(mishap),
        }
    }

    pub fn ran(self) -> bool {
        matches!(self, Self::Worked | Self::Failed(_))
    }
}

pub struct CallCounter<'a> {
    pub conversation: &'a Conversation,
    pub tools: &'a mut SavedTools,
    pub edits: &'a mut Edits,
    pub found: &'a mut Findings,
}

impl CallCounter<'_> {
    pub fn count(&mut self, call: SavedCall, fate: Fate) {
        if let Fate::Failed(Some(mishap @ (Mishap::MissedEdit(_) | Mishap::RepeatedEdit(_)))) = fate {
            return self.edits.missed(call, mishap, self.conversation, self.found);
        }
        let is_repaired = call.status == Status::Repaired;
        let lacks_required =
            || call.sent_arguments().is_some_and(|sent| self.tools.lacks_required(&call.sent.name, sent));
        if is_repaired && fate.ran() && call.is_notable() && lacks_required() {
            // The tool takes that older shape as it is.
            return;
        }
        if self.lacks_schema(&call, fate) {
            let not_judged = &mut self.found.model(&call.route).not_judged;
            not_judged.calls_without_schema += 1;
            if fate == Fate::Worked {
                *not_judged.tools_without_schema.entry(label(&call.sent.name)).or_default() += 1;
            }
            return;
        }
        if !call.is_notable() {
            return;
        }
        if is_repaired && self.is_saved(&call, fate) {
            return self.found.count_saved(&call, &call.rules);
        }
        let model = self.found.model(&call.route);
        model.count_verdict(&call.status, &call.rules);
        let is_held_back = matches!(call.status, Status::Refused(_) | Status::Asked(_));
        model.would_hold_back_working += u64::from(fate == Fate::Worked && is_held_back);
    }

    fn is_saved(&mut self, call: &SavedCall, fate: Fate) -> bool {
        let only_reads = || self.conversation.tools().toolbox().named(&call.tool).is_some_and(Tool::is_read_only);
        match fate {
            Fate::Rejected(_) => !self.edits.would_miss(call, self.conversation),
            Fate::Failed(mishap) => (mishap == Some(Mishap::MissingPath) || only_reads()) && call.has_other_text(),
            Fate::Worked | Fate::Unknown => false,
        }
    }

    /// Whether the call met a tool other than the one that it was judged by.
    fn lacks_schema(&mut self, call: &SavedCall, fate: Fate) -> bool {
        let (name, tools) = (&call.sent.name, &mut *self.tools);
        if !tools.has(name) {
            return fate == Fate::Worked || !tools.are_declared() && fate != Fate::Rejected(Some(Mishap::UnknownTool));
        }
        if tools.are_declared() || !call.is_notable() {
            return tools.are_declared() && fate.ran() && call.status == Status::Unjudged;
        }
        let is_unlike = fate.ran() && !call.sent_arguments().is_some_and(|sent| tools.has_layout(name, sent));
        if is_unlike && fate == Fate::Worked && call.status != Status::Repaired {
            tools.unlike_pis.insert(name.clone());
        }
        is_unlike || tools.unlike_pis.contains(name)
    }
}
