//! Sends verdicts back as JSON text, which JavaScript parses faster than napi builds objects. Strings that never left
//! JavaScript go beside the text with their paths, and `js/patch.js` puts them in place.

use napi::Result;
use napi::bindgen_prelude::Either;
use serde::Serialize;

use super::snapshot::{Js, Snapshot};
use crate::repair::{OVER_LIMIT, Revision, Status, Verdict};
use crate::value::{Object, Text, Value};

pub type Packed = Either<String, (String, String, Vec<Js>)>;

#[derive(Serialize)]
struct SentVerdict {
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    arguments: Vec<Object>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    rules: Vec<&'static str>,
    /// Every change is routine.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    routine: bool,
    /// The arguments are too deep or too large to store.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    discard: bool,
}

/// What becomes of one block of a reply.
#[derive(Default, Serialize)]
struct Change {
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    verdict: Option<SentVerdict>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    recovered: Vec<SentVerdict>,
}

pub struct Packer<'a> {
    snapshot: &'a Snapshot,
    path: Vec<serde_json::Value>,
    paths: Vec<Vec<serde_json::Value>>,
    strings: Vec<Js>,
}

impl<'a> Packer<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, path: Vec::new(), paths: Vec::new(), strings: Vec::new() }
    }

    /// `None` for a call that is unchanged.
    pub fn call(mut self, verdict: Verdict) -> Result<Option<Packed>> {
        if verdict.status == Status::Unchanged {
            return Ok(None);
        }
        let sent = self.verdict(verdict);
        self.finish(&sent)
    }

    /// One change for each of the reply's blocks, or `None` if it is unchanged.
    pub fn reply(
        mut self,
        Revision { texts, mut calls, recovered, .. }: Revision,
        blocks: usize,
    ) -> Result<Option<Packed>> {
        calls.retain(|(_, verdict)| verdict.status != Status::Unchanged);
        if texts.is_empty() && calls.is_empty() && recovered.is_empty() {
            return Ok(None);
        }
        let mut changes: Vec<_> = std::iter::repeat_with(Change::default).take(blocks).collect();
        for (index, text) in texts {
            changes[index].text = Some(text);
        }
        for (index, verdict) in calls {
            self.path = vec![index.into(), "verdict".into()];
            changes[index].verdict = Some(self.verdict(verdict));
        }
        for (index, verdict) in recovered {
            self.path = vec![index.into(), "recovered".into(), changes[index].recovered.len().into()];
            changes[index].recovered.push(self.verdict(verdict));
        }
        self.finish(&changes)
    }

    fn finish(self, sent: &impl Serialize) -> Result<Option<Packed>> {
        let text = serde_json::to_string(sent)?;
        Ok(Some(if self.strings.is_empty() {
            Either::A(text)
        } else {
            Either::B((text, serde_json::to_string(&self.paths)?, self.strings))
        }))
    }

    fn verdict(&mut self, Verdict { status, name, mut arguments, rules }: Verdict) -> SentVerdict {
        if !self.snapshot.holds_nothing() {
            for (index, object) in arguments.iter_mut().enumerate() {
                self.within("arguments", |packer| packer.within(index, |packer| packer.set_aside_in(object)));
            }
        }
        let routine = status == Status::Repaired && rules.notable().next().is_none();
        let (status, reason) = match status {
            Status::Unchanged => ("unchanged", None),
            Status::Repaired => ("repaired", None),
            Status::Refused(reason) | Status::Asked(reason) => ("refused", Some(reason)),
            Status::Invalid(reason) => ("invalid", Some(reason)),
            Status::UnknownTool => ("unknown-tool", None),
            Status::Unjudged => ("unjudged", None),
        };
        let discard = rules.has(&OVER_LIMIT);
        SentVerdict {
            status,
            name,
            arguments,
            reason,
            rules: rules.iter().map(|rule| rule.name).collect(),
            routine,
            discard,
        }
    }

    fn within(&mut self, step: impl Into<serde_json::Value>, visit: impl FnOnce(&mut Self)) {
        self.path.push(step.into());
        visit(self);
        self.path.pop();
    }

    fn set_aside_in(&mut self, object: &mut Object) {
        for (key, value) in &mut object.0 {
            self.set_aside(key.as_str(), value);
        }
    }

    fn set_aside(&mut self, step: impl Into<serde_json::Value>, value: &mut Value) {
        match value {
            Value::Object(object) => self.within(step, |packer| packer.set_aside_in(object)),
            Value::Array(items) => self.within(step, |packer| {
                items.iter_mut().enumerate().for_each(|(index, item)| packer.set_aside(index, item));
            }),
            Value::String(Text::Held(held)) => {
                self.strings.push(self.snapshot.held(held.slot()));
                self.within(step, |packer| packer.paths.push(packer.path.clone()));
                *value = Value::Null;
            }
            _ => {}
        }
    }
}
