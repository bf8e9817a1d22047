//! What a conversation answers, in the shapes that JavaScript reads.

use napi::Result;
use napi_derive::napi;
use serde::Serialize;

use super::pack::{Packed, Packer};
use super::snapshot::Snapshot;
use crate::conversation::{self, Deed, FinishedBlock};
use crate::guard::{self, Action};
use crate::repair::{self, Rules, Status};
use crate::value::Object;

/// What a guard wants done.
#[napi(object, object_from_js = false)]
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GuardStep {
    /// `retry`: drop the reply and ask again, with `text` if there is one. `tell`: give the model `text` and go on.
    /// `resume`: the same after an aborted stream. `note`: it is in the result's addition. `notice`: show the user
    /// `text`. `stop`: end the run with the error `text`.
    #[napi(ts_type = r#""retry" | "tell" | "resume" | "note" | "notice" | "stop""#)]
    pub action: &'static str,
    /// What to record once it is done.
    #[napi(ts_type = r#""retried" | "nudged" | "asked" | "stopped""#)]
    pub kind: &'static str,
    pub rule: &'static str,
    pub text: String,
    pub pause_ms: u32,
}

impl From<guard::GuardStep> for GuardStep {
    fn from(guard::GuardStep { rule, action }: guard::GuardStep) -> Self {
        let told = if guard::NAMES.contains(&rule) { "nudged" } else { "asked" };
        let (action, kind, text, pause_ms) = match action {
            Action::Retry { say, pause_ms } => ("retry", "retried", say.unwrap_or_default(), pause_ms),
            Action::Tell(text) => ("tell", told, text, 0),
            Action::Resume { say, .. } => ("resume", "retried", say, 0),
            Action::Note(text) => ("note", "nudged", text, 0),
            Action::Notice(text) => ("notice", "stopped", text, 0),
            Action::Stop(text) => ("stop", "stopped", text, 0),
        };
        Self { action, kind, rule, text, pause_ms }
    }
}

#[napi(object, object_from_js = false, object_to_js = false)]
#[derive(Serialize)]
pub struct CallVerdict {
    #[napi(ts_type = r#""unchanged" | "repaired" | "asked" | "refused" | "invalid" | "unknown-tool" | "unjudged""#)]
    pub status: &'static str,
    /// For the model. A call that is `asked` about or `refused` gets it as its error, and does not run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub rules: Vec<&'static str>,
}

impl CallVerdict {
    fn new(status: Status, rules: &Rules) -> Self {
        let (status, reason) = match status {
            Status::Unchanged => ("unchanged", None),
            Status::Repaired => ("repaired", None),
            Status::Asked(reason) => ("asked", Some(reason)),
            Status::Refused(reason) => ("refused", Some(reason)),
            Status::Invalid(reason) => ("invalid", Some(reason)),
            Status::UnknownTool => ("unknown-tool", None),
            Status::Unjudged => ("unjudged", None),
        };
        Self { status, reason, rules: rules.iter().map(|rule| rule.name).collect() }
    }
}

/// A call apart from any reply.
#[napi(object, object_from_js = false, object_to_js = false)]
#[derive(Serialize)]
pub struct JudgedCall {
    /// The tool's real name, when the call used another or was recovered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Several when calls were run together.
    #[napi(ts_type = "Record<string, unknown>[]")]
    pub arguments: Vec<Object>,
    pub verdict: CallVerdict,
}

#[napi(object, object_from_js = false, object_to_js = false)]
#[derive(Serialize)]
pub struct FinishedCall {
    pub id: String,
    pub name: String,
    /// Absent where they stay as they were sent.
    #[napi(ts_type = "Record<string, unknown>")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Object>,
    /// The error that it gets in place of running.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub objection: Option<String>,
    pub verdict: CallVerdict,
}

/// With nothing but `source`, it is that block as it was sent.
#[napi(object, object_from_js = false, object_to_js = false, js_name = "FinishedBlock")]
#[derive(Default, Serialize)]
pub struct BlockAnswer {
    /// The index of the block that it was sent as.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<FinishedCall>,
}

#[napi(object, object_from_js = false, object_to_js = false)]
#[derive(Serialize)]
pub struct FinishedReply {
    /// Absent when the reply stays as it was sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocks: Option<Vec<BlockAnswer>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<GuardStep>,
    /// Leaked calls that did not run, and what to tell the model of them. In a host, `step` tells it.
    pub withheld: Vec<JudgedCall>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
    #[napi(ts_type = "Activity[]")]
    pub activities: Vec<Deed>,
    /// For the user.
    pub notices: Vec<String>,
}

#[napi(object, object_from_js = false)]
pub struct ResultAnswer {
    /// To follow the result after a blank line.
    pub addition: String,
    pub step: Option<GuardStep>,
}

type Path = Vec<serde_json::Value>;

fn judged(packer: &mut Packer<'_>, path: impl Fn() -> Path, verdict: repair::Verdict) -> JudgedCall {
    let repair::Verdict { status, name, arguments, rules } = verdict;
    let set_aside = |(index, object): (usize, Object)| {
        packer.arguments(|| [path(), vec!["arguments".into(), index.into()]].concat(), object)
    };
    JudgedCall {
        name,
        arguments: arguments.into_iter().enumerate().map(set_aside).collect(),
        verdict: CallVerdict::new(status, &rules),
    }
}

/// `None` for a call that is unchanged.
pub fn pack_call(snapshot: &Snapshot, verdict: repair::Verdict) -> Result<Option<Packed>> {
    if verdict.status == Status::Unchanged {
        return Ok(None);
    }
    let mut packer = Packer::new(snapshot);
    let answer = judged(&mut packer, Vec::new, verdict);
    packer.finish(&answer).map(Some)
}

/// `None` when there is nothing to do.
pub fn pack_reply(snapshot: &Snapshot, reply: conversation::FinishedReply) -> Result<Option<Packed>> {
    let conversation::FinishedReply { blocks, is_changed, step, withheld, question, deeds, notices } = reply;
    if !is_changed && step.is_none() && question.is_none() {
        return Ok(None);
    }
    let mut packer = Packer::new(snapshot);
    let blocks =
        is_changed.then(|| blocks.into_iter().enumerate().map(|(at, it)| block(&mut packer, at, it)).collect());
    let withheld = withheld
        .into_iter()
        .enumerate()
        .map(|(at, it)| judged(&mut packer, || vec!["withheld".into(), at.into()], it))
        .collect();
    packer
        .finish(&FinishedReply { blocks, step: step.map(Into::into), withheld, question, activities: deeds, notices })
        .map(Some)
}

fn block(packer: &mut Packer<'_>, at: usize, block: FinishedBlock) -> BlockAnswer {
    let from = |source: Option<usize>| BlockAnswer {
        source: source.and_then(|index| index.try_into().ok()),
        ..BlockAnswer::default()
    };
    match block {
        FinishedBlock::Kept(source) => from(Some(source)),
        FinishedBlock::Text { source, text } => BlockAnswer { text: Some(text.to_string()), ..from(Some(source)) },
        FinishedBlock::Reasoning { source, text } => BlockAnswer { reasoning: Some(text.to_string()), ..from(source) },
        FinishedBlock::Call(call) => {
            let objection = call.objection().map(String::from);
            let conversation::FinishedCall { source, id, name, arguments, status, rules } = call;
            let path = || vec!["blocks".into(), at.into(), "call".into(), "arguments".into()];
            let arguments = arguments.map(|object| packer.arguments(path, object));
            let call = FinishedCall { id, name, arguments, objection, verdict: CallVerdict::new(status, &rules) };
            BlockAnswer { call: Some(call), ..from(source) }
        }
    }
}
