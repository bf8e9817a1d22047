//! What a conversation remembers of its messages.

use std::collections::{HashMap, VecDeque};

use super::ids::Ids;
use crate::history::History;
use crate::repair::{AskedCall, Verdict};
use crate::strict;
use crate::value::{Object, Value};

/// A call whose result has not come yet.
pub struct OpenCall {
    pub id: String,
    pub tool: String,
    pub arguments: Object,
    /// It was refused or asked about, so its result is a message of ours.
    pub is_held_back: bool,
}

#[derive(Default)]
pub struct Memory {
    pub history: History,
    pub strict: strict::Navigation,
    pub ids: Ids,
    pub open: VecDeque<OpenCall>,
    /// What the model has been asked about since its latest reply.
    pub asked: Vec<AskedCall>,
    /// What it was asked about before that reply, whose scripts may be sending it again.
    pub asked_earlier: Vec<AskedCall>,
    /// A script of the latest reply has made a call that may change something.
    pub script_has_acted: bool,
    /// A stored entry stands above the reply that it is about.
    pub proven_by_next_reply: Vec<String>,
    route: String,
    leaking_by_route: HashMap<String, Vec<String>>,
}

impl Memory {
    /// The dialects that the latest reply's route has shown to leak.
    pub fn leaking(&self) -> &[String] {
        self.leaking_by_route.get(&self.route).map_or(&[], Vec::as_slice)
    }

    pub fn prove(&mut self, dialect: String) {
        if !self.leaking().contains(&dialect) {
            self.leaking_by_route.entry(self.route.clone()).or_default().push(dialect);
        }
    }

    pub fn start_reply(&mut self, route: &str) {
        route.clone_into(&mut self.route);
        while let Some(dialect) = self.proven_by_next_reply.pop() {
            self.prove(dialect);
        }
        self.open.clear();
        self.script_has_acted = false;
        self.strict.start_reply();
    }

    pub fn open_call(&mut self, call: OpenCall) {
        self.tell_strict_mode(&call.id, &call.tool, &call.arguments);
        self.open.push_back(call);
    }

    pub fn tell_strict_mode(&mut self, id: &str, tool: &str, arguments: &Object) {
        let field = |name: &str| arguments.get(name)?.as_str().map(String::from);
        self.strict.add_call(id, &strict::PendingCall { tool, field: &field });
    }

    pub fn ask_about(&mut self, sent_name: &str, verdict: &Verdict) {
        let tool = verdict.name.as_deref().unwrap_or(sent_name);
        self.asked.extend(verdict.arguments.iter().map(|call| AskedCall { tool: tool.into(), arguments: owned(call) }));
    }
}

/// A copy that outlives the event: the host lends its long strings only for that long.
pub fn owned(object: &Object) -> Object {
    fn value(item: &Value) -> Value {
        match item {
            Value::String(text) => Value::from(&**text),
            Value::Array(items) => Value::Array(items.iter().map(value).collect()),
            Value::Object(object) => Value::Object(owned(object)),
            _ => item.clone(),
        }
    }
    Object(object.0.iter().map(|(key, item)| (key.clone(), value(item))).collect())
}
