//! A reply as it is to be stored and run.

use crate::activity::{self, ActivityKind};
use crate::guard::GuardStep;
use crate::repair::{Arguments, Call, OVER_LIMIT, Rules, Status, THINK_TAGS, Verdict};
use crate::text::label;
use crate::value::{Object, Text};

#[derive(Debug, Clone)]
pub struct FinishedCall {
    /// The index of the block that it was sent as. Calls that were recovered or split off have none.
    pub source: Option<usize>,
    pub id: String,
    pub name: String,
    /// `None` where they stay as they were sent.
    pub arguments: Option<Object>,
    pub status: Status,
    pub rules: Rules,
}

impl FinishedCall {
    /// The error that the call gets in place of a result.
    pub fn objection(&self) -> Option<&str> {
        match &self.status {
            Status::Refused(text) | Status::Asked(text) => Some(text),
            _ => None,
        }
    }
}

#[derive(Debug, Clone)]
pub enum FinishedBlock {
    /// The block of that index, as it was sent.
    Kept(usize),
    Text {
        source: usize,
        text: Text,
    },
    Reasoning {
        source: Option<usize>,
        text: Text,
    },
    Call(FinishedCall),
}

/// Something that was done to a call or a reply, for the transcript and the counts.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Deed {
    pub kind: ActivityKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    pub rules: Vec<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialect: Option<&'static str>,
    /// The call as sent and as run, shortened.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
}

#[derive(Debug, Default)]
pub struct FinishedReply {
    pub blocks: Vec<FinishedBlock>,
    /// Whether `blocks` differ from those that were sent.
    pub is_changed: bool,
    /// What the host is to do besides storing the reply and running its calls.
    pub step: Option<GuardStep>,
    /// Leaked calls that did not run, with the question about them. `step` asks it, unless it has been asked too often.
    pub withheld: Vec<Verdict>,
    pub question: Option<String>,
    pub deeds: Vec<Deed>,
    /// For the user.
    pub notices: Vec<String>,
}

impl FinishedReply {
    pub(super) fn report_moved_thoughts(&mut self) {
        let rules = vec![THINK_TAGS.name];
        self.deeds.push(Deed { kind: ActivityKind::Repaired, tool: None, rules, dialect: None, sent: None, run: None });
    }

    /// Notes what is worth telling of a verdict. `sent` is `None` for a call that leaked.
    pub(super) fn report(&mut self, sent: Option<&Call>, verdict: &Verdict, dialect: Option<&'static str>) {
        let tool = verdict.name.as_deref().or(sent.map(|call| call.name.as_str())).unwrap_or_default();
        let kind = match verdict.status {
            Status::Repaired if verdict.rules.notable().next().is_some() => ActivityKind::Repaired,
            Status::Refused(_) => ActivityKind::Refused,
            Status::Asked(_) => ActivityKind::Asked,
            Status::Unjudged if verdict.rules.is_empty() => {
                return self
                    .notices
                    .push(format!("Calls to {} go to the host as they are: they could not be checked.", label(tool)));
            }
            _ => return,
        };
        let run = verdict.runs().then(|| activity::sketch_each(tool, &verdict.arguments));
        let sent = match sent.map(|call| (&call.name, &call.arguments)) {
            Some((name, Arguments::Parsed(object, _))) => activity::sketch(name, object),
            Some((name, Arguments::Text(text))) => activity::sketch_text(name, text),
            Some((name, _)) => activity::sketch_text(name, "…"),
            None => activity::sketch_text(tool, "as markup in the reply"),
        };
        let rules = verdict.rules.iter().map(|rule| rule.name).collect();
        self.deeds.push(Deed { kind, tool: Some(tool.into()), rules, dialect, sent: Some(sent), run });
    }
}

/// The arguments that replace those of a call: one object for each call that it stands for.
pub(super) fn new_arguments(verdict: &mut Verdict) -> Vec<Option<Object>> {
    match verdict.status {
        // The host could not send them to the model again.
        _ if verdict.rules.has(&OVER_LIMIT) => vec![Some(Object::default())],
        Status::Repaired | Status::Asked(_) => std::mem::take(&mut verdict.arguments).into_iter().map(Some).collect(),
        _ => vec![None],
    }
}
