//! Hears the results of calls.

use std::path::PathBuf;

use super::Conversation;
use super::memory::OpenCall;
use super::reply::as_sent;
use crate::guard::{Action, GuardStep};
use crate::hints::FailedCall;
use crate::history::Origin;
use crate::host::{Mishap, Role};
use crate::repair::{Call, Tool};
use crate::value::{Object, Value};

pub struct CallResult<'a> {
    pub id: &'a str,
    pub text: String,
    /// The data of its images, which tells one result from another.
    pub attachments: &'a str,
    pub failed: bool,
    /// False for a call that was unknown, invalid, refused or blocked.
    pub ran: bool,
    /// The calls that its script made. The model has not seen their texts.
    pub nested: Vec<Call>,
}

#[derive(Debug, Default)]
pub struct ResultAnswer {
    /// A hint, a guard's note or both, to follow the result after a blank line.
    pub addition: Option<String>,
    pub step: Option<GuardStep>,
}

impl Conversation {
    pub fn result(&mut self, mut result: CallResult<'_>) -> ResultAnswer {
        let is_new_id = self.memory.ids.note(result.id);
        let Some(call) = self.close_call(&result) else {
            // Something has changed the reply after us. A result that was heard already is ignored.
            if is_new_id {
                self.aside(result.text);
            }
            return ResultAnswer::default();
        };
        // Some hosts validate inside the tool, and only the error's text tells.
        result.ran &= !result.failed || (self.host.mishap)(&call.tool, &result.text) != Some(Mishap::Invalid);
        let hint = (result.failed && self.features.recovers()).then(|| self.hint(&call, &result)).flatten();
        let step = self.guard_result(&call, &result);
        let note = step
            .as_ref()
            .and_then(|step| if let Action::Note(note) = &step.action { Some(note.clone()) } else { None });
        self.remember(call, result);
        ResultAnswer { addition: hint.into_iter().chain(note).reduce(|hint, note| format!("{hint}\n\n{note}")), step }
    }

    /// A stored result, which gets no answer.
    pub fn recall_result(&mut self, result: CallResult<'_>) {
        match self.close_call(&result) {
            Some(call) => self.remember(call, result),
            None => self.aside(result.text),
        }
    }

    fn close_call(&mut self, result: &CallResult<'_>) -> Option<OpenCall> {
        let position = self.memory.open.iter().position(|call| call.id == result.id)?;
        let call = self.memory.open.remove(position)?;
        if result.failed {
            self.memory.strict.add_error(result.id, &result.text);
        }
        let was_blocked = result.failed
            && !result.ran
            && !call.is_held_back
            && !matches!((self.host.mishap)(&call.tool, &result.text), Some(Mishap::UnknownTool | Mishap::Invalid));
        let path =
            || Some(self.project.as_ref()?.resolve(self.tools.toolbox().named(&call.tool)?.path_in(&call.arguments)?));
        if let Some(path) = was_blocked.then(path).flatten() {
            self.hints.block(path);
        }
        Some(call)
    }

    fn hint(&self, call: &OpenCall, result: &CallResult<'_>) -> Option<String> {
        let failure = FailedCall {
            name: &call.tool,
            arguments: &call.arguments,
            error: &result.text,
            mishap: (self.host.mishap)(&call.tool, &result.text)?,
            ran: result.ran,
        };
        self.hints.hint(&failure, self.tools.toolbox(), &self.options())
    }

    fn remember(&mut self, call: OpenCall, result: CallResult<'_>) {
        for call in &result.nested {
            self.memory.tell_strict_mode("", &call.name, &as_sent(&call.arguments));
        }
        let file_read = self
            .file_of(&call.tool, &call.arguments)
            .filter(|(tool, _)| !result.failed && tool.role() == Some(Role::Read));
        let origin = file_read.map_or(Origin::Result, |(_, path)| Origin::Read(path));
        if result.failed || !self.remember_change(&call.tool, &call.arguments) {
            self.remember_strings(Value::Object(call.arguments));
        }
        if !call.is_held_back {
            self.memory.history.add(origin, result.text);
        }
    }

    fn file_of(&self, name: &str, arguments: &Object) -> Option<(&Tool, PathBuf)> {
        let tool = self.tools.toolbox().named(name)?;
        let path = tool.path_in(arguments)?;
        Some((tool, self.project.as_ref().map_or_else(|| path.into(), |project| project.resolve(path))))
    }

    /// Remembers a write or an edit that succeeded, and says whether the call was one.
    fn remember_change(&mut self, name: &str, arguments: &Object) -> bool {
        let Some((tool, path)) = self.file_of(name, arguments) else { return false };
        let mut texts = Vec::new();
        texts.extend(tool.content_in(arguments).map(|content| (Origin::Written(path.clone()), content)));
        for (old, new) in tool.edits_in(arguments) {
            texts.extend([(Origin::Replaced(path.clone()), old), (Origin::Inserted(path.clone()), new)]);
        }
        let is_change = !texts.is_empty();
        for (origin, text) in texts {
            self.memory.history.add(origin, text);
        }
        is_change
    }

    fn remember_strings(&mut self, value: Value) {
        match value {
            Value::String(text) => self.memory.history.add(Origin::Call, &*text),
            Value::Array(items) => items.into_iter().for_each(|item| self.remember_strings(item)),
            Value::Object(object) => object.0.into_iter().for_each(|(_, item)| self.remember_strings(item)),
            _ => {}
        }
    }
}
