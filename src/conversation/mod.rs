//! One conversation: it hears what happens and says what to do. Hosts' adapters, the library and the audit all go
//! through it, so every route gives the same verdicts.

mod finished;
mod guarding;
mod ids;
mod memory;
mod reply;
mod results;
#[cfg(test)]
mod tests;
mod tools;
mod unread;

pub use finished::{Deed, FinishedBlock, FinishedCall, FinishedReply};
pub use reply::{SentBlock, SentReply};
pub use results::{CallResult, ResultAnswer};
pub use tools::{ListedTool, Tools};

use crate::activity::Record;
use crate::guard::{Guards, NOT_FROM_THE_USER, UNUSABLE_PATTERN};
use crate::hints::Hints;
use crate::history::Origin;
use crate::host::Host;
use crate::project::Project;
use crate::repair::{self, Call, Options, Verdict};
use crate::strict;
use memory::Memory;

/// The features that are on.
#[derive(Debug, Clone, Default)]
#[allow(clippy::struct_excessive_bools, reason = "each is a setting of its own")]
pub struct Features {
    pub repair: bool,
    pub recovery: bool,
    pub guards: bool,
    pub guidance: bool,
    pub strict: bool,
    /// Rules and guards that are off, by name.
    pub disabled: Vec<String>,
}

impl Features {
    fn recovers(&self) -> bool {
        self.repair && self.recovery
    }

    fn has_guard(&self, name: &str) -> bool {
        self.guards && !self.disabled.iter().any(|disabled| disabled == name)
    }
}

pub struct Conversation {
    host: &'static Host,
    features: Features,
    project: Option<Project>,
    tools: Tools,
    memory: Memory,
    hints: Hints,
    guards: Guards,
}

impl Conversation {
    pub fn new(host: &'static Host, features: Features, project: Option<Project>) -> Self {
        let guards = Guards::without(|name| !features.has_guard(name));
        Self {
            host,
            features,
            project,
            tools: Tools::default(),
            memory: Memory::default(),
            hints: Hints::default(),
            guards,
        }
    }

    /// Forgets all but the tools, so that another branch can be recalled.
    pub fn forget(&mut self) {
        *self = Self {
            tools: std::mem::take(&mut self.tools),
            ..Self::new(self.host, self.features.clone(), self.project.take())
        };
    }

    pub fn host(&self) -> &'static Host {
        self.host
    }

    pub fn tools(&self) -> &Tools {
        &self.tools
    }

    /// Tools that are as before keep their compiled schemas.
    pub fn set_tools(&mut self, tools: Tools) {
        if tools != self.tools {
            self.tools = tools;
        }
    }

    /// The system prompt, or a summary.
    pub fn instructions(&mut self, text: &str) {
        let known = |shown: &crate::history::Shown| shown.origin == Origin::Instructions && shown.text == text;
        if !self.memory.history.texts().any(known) {
            self.memory.history.add(Origin::Instructions, text);
        }
    }

    /// Text from outside that starts no run, such as the output of the user's own command.
    pub fn aside(&mut self, text: String) {
        self.memory.history.add(Origin::Result, text);
    }

    /// A user's message. One of our own, which some hosts can only pass on in that role, is ignored.
    pub fn prompt(&mut self, text: String) {
        if !text.starts_with(NOT_FROM_THE_USER) {
            self.guards.prompt(&text);
            self.memory.asked = Vec::new();
            self.memory.history.add(Origin::User, text);
        }
    }

    /// An entry that we stored.
    pub fn recall_record(&mut self, record: Record) {
        self.memory.proven_by_next_reply.extend(record.dialect);
    }

    /// A dialect that a route has shown to leak, from a host that stores no entries.
    pub fn recall_leak(&mut self, route: &str, dialect: String) {
        self.memory.start_reply(route);
        self.memory.prove(dialect);
    }

    /// Whether a call by this name would reach a tool.
    pub fn names_a_tool(&self, name: &str) -> bool {
        let toolbox = self.tools.toolbox();
        toolbox.named(name).is_some() || repair::real_name(toolbox, name, &self.options()).is_some()
    }

    /// The id and the name to show for a call that begins to stream.
    pub fn start_call(&mut self, id: &str, name: &str) -> (String, Option<&str>) {
        let id = if self.features.recovers() { self.memory.ids.announce(id) } else { id.to_owned() };
        let real_name = || repair::real_name(self.tools.toolbox(), name, &self.options());
        (id, self.features.repair.then(real_name).flatten())
    }

    /// Judges one call apart from any reply, and remembers nothing of it.
    pub fn judge_call(&self, call: Call) -> Verdict {
        repair::judge_call(self.tools.toolbox(), call, &self.options())
    }

    /// The same, with other files than the conversation's own.
    pub fn judge_call_in(&self, project: &Project, call: Call) -> Verdict {
        repair::judge_call(self.tools.toolbox(), call, &Options { project: Some(project), ..self.options() })
    }

    /// What to append to the system prompt.
    pub fn guidance(&self) -> Option<&str> {
        self.features.guidance.then(|| self.tools.guidance())?
    }

    /// Whether the request's schemas must pass through `schema::without_unusable_patterns`.
    pub fn prunes_schemas(&self) -> bool {
        self.features.has_guard(UNUSABLE_PATTERN) && self.tools.have_unusable_pattern()
    }

    /// Strict mode's answer to a call that is about to run.
    pub fn redirect(&self, call: &strict::PendingCall) -> Option<strict::Redirection> {
        let project = self.project.as_ref().filter(|_| self.features.strict)?;
        strict::StrictMode { toolset: self.tools.toolset(), project, history: &self.memory.strict }.judge(call)
    }

    fn options(&self) -> Options<'_> {
        Options {
            host: self.host,
            recovery: self.features.recovery,
            disabled: &self.features.disabled,
            project: self.project.as_ref(),
            agent_dir: self.tools.agent_dir(),
            changing: Some(&[]),
            from_script: false,
            is_midway: false,
            history: &self.memory.history,
            asked: &self.memory.asked,
            leaking: self.memory.leaking(),
        }
    }
}
