//! The conversation: events in, answers out.

use napi::Result;
use napi::bindgen_prelude::{Either, Object};
use napi_derive::napi;

use super::answers::{GuardStep, ResultAnswer, pack_call, pack_reply};
use super::events::{CallResult, ListedTool, ReplyEnd, read_blocks, read_call};
use super::pack::Packed;
use super::settings::ConversationSettings;
use super::snapshot::{Js, Snapshot};
use crate::activity::Record;
use crate::conversation::{self, Features, SentReply, Tools};
use crate::guard::summary;
use crate::host::Host;
use crate::project::Project;
use crate::serena::Serena;
use crate::{schema, strict};

#[napi(object, object_from_js = false)]
pub struct StartedCall {
    pub id: String,
    pub name: String,
}

#[napi(object, object_from_js = false)]
pub struct Redirection {
    pub rule: &'static str,
    pub reason: String,
}

/// To rebuild it from stored messages, call `forget`, then `prompt`, `aside` and the `recall` methods in their order.
#[napi]
pub struct Conversation(pub(super) conversation::Conversation);

#[napi]
impl Conversation {
    /// Without `cwd`, nothing on disk is looked at.
    #[napi(constructor, catch_unwind)]
    pub fn new(
        #[napi(ts_arg_type = r#""pi" | "opencode" | "dsh" | "library""#)] host: String,
        settings: ConversationSettings,
        cwd: Option<String>,
    ) -> Self {
        let features = Features {
            repair: settings.repair_enabled,
            recovery: settings.recovery,
            guards: settings.run_guard,
            guidance: settings.selection_guidance,
            strict: settings.strict_serena,
            disabled: settings.disabled_rules,
        };
        Self(conversation::Conversation::new(Host::named(&host), features, cwd.map(Project::new)))
    }

    /// Tools that are as before keep their compiled schemas. The last two arguments are Pi's.
    #[napi(catch_unwind)]
    pub fn set_tools(&mut self, tools: Vec<ListedTool>, scripts_only: Option<bool>, agent_dir: Option<String>) {
        let tools = tools.into_iter().map(Into::into).collect();
        self.0.set_tools(Tools::new(
            self.0.host(),
            tools,
            scripts_only == Some(true),
            agent_dir.unwrap_or_default().into(),
        ));
    }

    #[napi(catch_unwind)]
    pub fn forget(&mut self) {
        self.0.forget();
    }

    /// The system prompt, or a summary. One that is known already is ignored.
    #[napi(catch_unwind)]
    pub fn instructions(&mut self, text: String) {
        self.0.instructions(&text);
    }

    /// Text from outside that starts no run.
    #[napi(catch_unwind)]
    pub fn aside(&mut self, text: String) {
        self.0.aside(text);
    }

    /// A user's message. One that a guard's step gave is ignored.
    #[napi(catch_unwind)]
    pub fn prompt(&mut self, text: String) {
        self.0.prompt(text);
    }

    /// Text or reasoning as it streams. After `true`, abort the stream and call `reply` as always.
    #[napi(catch_unwind)]
    pub fn chunk(&mut self, prose: String, is_reasoning: bool) -> bool {
        self.0.chunk(&prose, is_reasoning)
    }

    /// For a host that shows a call while it streams. `reply` takes the new id, but the name as it was sent.
    #[napi(catch_unwind)]
    pub fn start_call(&mut self, id: String, name: String) -> Option<StartedCall> {
        let (new_id, real_name) = self.0.start_call(&id, &name);
        (new_id != id || real_name.is_some())
            .then(|| StartedCall { id: new_id, name: real_name.map_or(name, String::from) })
    }

    /// `null` when the reply stays as it is and there is nothing to do.
    #[napi(catch_unwind, ts_return_type = r#"import("../boundary.js").Packed<FinishedReply> | null"#)]
    pub fn reply(
        &mut self,
        #[napi(ts_arg_type = r#"import("../boundary.js").SentBlock[]"#)] blocks: Js,
        end: ReplyEnd,
    ) -> Result<Option<Packed>> {
        let snapshot = Snapshot::default();
        let blocks = read_blocks(&snapshot, blocks)?;
        let has_pending_message = end.has_pending_message == Some(true);
        pack_reply(
            &snapshot,
            self.0.reply(&SentReply { route: &end.route, blocks, ending: end.ending(), has_pending_message }),
        )
    }

    /// A call that a script makes. The answer has one block, whose id is empty.
    #[napi(catch_unwind, ts_return_type = r#"import("../boundary.js").Packed<FinishedReply> | null"#)]
    pub fn script_call(
        &mut self,
        name: String,
        #[napi(ts_arg_type = "unknown")] parsed: Js,
        runs_alone: bool,
    ) -> Result<Option<Packed>> {
        let snapshot = Snapshot::default();
        pack_reply(&snapshot, self.0.script_call(&read_call(&snapshot, name, parsed, None)?, runs_alone))
    }

    /// A reply that could not be heard whole. `unreadCall` then takes each of its calls, and answers with one block.
    #[napi(catch_unwind)]
    pub fn unread_reply(&mut self, route: String) {
        self.0.unread_reply(&route);
    }

    #[napi(catch_unwind, ts_return_type = r#"import("../boundary.js").Packed<FinishedReply> | null"#)]
    pub fn unread_call(
        &mut self,
        id: String,
        name: String,
        #[napi(ts_arg_type = "unknown")] parsed: Js,
    ) -> Result<Option<Packed>> {
        let snapshot = Snapshot::default();
        pack_reply(&snapshot, self.0.unread_call(id, &read_call(&snapshot, name, parsed, None)?))
    }

    /// One call apart from any reply, of which nothing is remembered. `null` when it is unchanged.
    #[napi(catch_unwind, ts_return_type = r#"import("../boundary.js").Packed<JudgedCall> | null"#)]
    pub fn judge_call(
        &self,
        #[napi(ts_arg_type = "string")] name: Js,
        #[napi(ts_arg_type = "unknown")] parsed_or_text: Js,
    ) -> Result<Option<Packed>> {
        let snapshot = Snapshot::default();
        pack_call(&snapshot, self.0.judge_call(read_call(&snapshot, name.string()?, parsed_or_text, None)?))
    }

    /// Strict mode's answer to a call that is about to run.
    #[napi(catch_unwind)]
    pub fn redirect(&self, tool: String, input: Object) -> Option<Redirection> {
        // Only what the core asks for is read, so a file's content stays in JavaScript.
        let field = |name: &str| match input.get::<Either<String, f64>>(name).ok()?? {
            Either::A(text) => Some(text),
            Either::B(number) => Some(number.to_string()),
        };
        let strict::Redirection { rule, reason } =
            self.0.redirect(&strict::PendingCall { tool: &tool, field: &field })?;
        Some(Redirection { rule, reason })
    }

    /// Every call of a reply must get one, whether it ran or not.
    #[napi(catch_unwind)]
    pub fn result(&mut self, result: CallResult) -> Result<Option<ResultAnswer>> {
        let answer = result.lend(|result| self.0.result(result))?;
        Ok(answer.addition.map(|addition| ResultAnswer { addition, step: answer.step.map(Into::into) }))
    }

    #[napi(catch_unwind)]
    pub fn compacted(&mut self) {
        self.0.compacted();
    }

    /// Judges the answer to a request for a summary. `attempt` counts from 0.
    #[napi(catch_unwind)]
    pub fn summary(&self, text: String, makes_call: bool, attempt: u32) -> Option<GuardStep> {
        summary::judge(&text, makes_call, attempt).filter(|step| self.0.has_guard(step.rule)).map(Into::into)
    }

    /// `refusedIds` are those of its calls whose results are messages of ours.
    #[napi(catch_unwind)]
    pub fn recall_reply(
        &mut self,
        route: String,
        #[napi(ts_arg_type = r#"import("../boundary.js").SentBlock[]"#)] blocks: Js,
        refused_ids: Vec<String>,
    ) -> Result<()> {
        let snapshot = Snapshot::default();
        self.0.recall_reply(&route, &read_blocks(&snapshot, blocks)?, |id| {
            refused_ids.iter().any(|refused| refused == id)
        });
        Ok(())
    }

    #[napi(catch_unwind)]
    pub fn recall_result(&mut self, result: CallResult) -> Result<()> {
        result.lend(|result| self.0.recall_result(result))
    }

    /// The data of an entry that we stored, as JSON text.
    #[napi(catch_unwind)]
    pub fn recall_record(&mut self, stored: String) {
        if let Some(record) = Record::read(&stored) {
            self.0.recall_record(record);
        }
    }

    /// A dialect that a route has shown to leak, from a host that stores no entries.
    #[napi(catch_unwind)]
    pub fn recall_leak(&mut self, route: String, dialect: String) {
        self.0.recall_leak(&route, dialect);
    }

    /// What to append to the system prompt.
    #[napi(catch_unwind)]
    pub fn guidance(&self) -> Option<&str> {
        self.0.guidance()
    }

    /// Whether the request's schemas must pass through `withoutUnusablePatterns`.
    #[napi(catch_unwind)]
    pub fn prunes_schemas(&self) -> bool {
        self.0.prunes_schemas()
    }

    /// How Serena is reached, for the status report.
    #[napi(catch_unwind)]
    pub fn serena(&self) -> Option<String> {
        self.0.tools().toolset().serena().map(Serena::summary)
    }

    /// Whether tools can come within reach while the active ones stay the same.
    #[napi(catch_unwind)]
    pub fn has_gateway(&self) -> bool {
        self.0.tools().toolset().has_gateway()
    }

    /// Why edits are not anchored, or not always, for the status report.
    #[napi(catch_unwind)]
    pub fn anchoring_limit(&self) -> Option<&str> {
        self.0.tools().anchoring_limit()
    }
}

/// A schema's JSON text without the patterns for which DeepSeek rejects a request, or `null` if it has none.
#[napi(catch_unwind)]
pub fn without_unusable_patterns(schema: String) -> Option<String> {
    schema::without_unusable_patterns(&schema)
}
