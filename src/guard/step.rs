//! What the guards answer.

/// Opens each message to the model, which reads it in the user's role.
pub const NOT_FROM_THE_USER: &str = "[Automatic notice, not from the user]";
/// Opens the error with which a guard ends a run.
pub const CANCELLED: &str = "pi-deepseek-tools cancelled the run";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GuardStep {
    pub rule: &'static str,
    pub action: Action,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Action {
    /// Drop the reply and ask again, with this message if there is one.
    Retry { say: Option<String>, pause_ms: u32 },
    /// The reply stays, the model is told this, and the run goes on.
    Tell(String),
    /// Append this to the call's result.
    Note(String),
    /// Show this to the user only.
    Notice(String),
    /// Keep that many bytes of the reply's prose (all blocks, in stream order), drop the rest and its calls, and go on.
    Resume { keep: usize, say: String },
    /// End the run as an error with this text.
    Stop(String),
}

impl GuardStep {
    /// A host retries an error whose text sounds transient, so a reason never quotes a name such as `set_timeout`.
    pub(super) fn stop(rule: &'static str, reason: &str) -> Self {
        Self { rule, action: Action::Stop(format!("{CANCELLED}: {reason}. Send a message to carry on.")) }
    }
}

/// A message to the model, marked as ours.
pub fn automatic(message: &str) -> String {
    if message.starts_with(NOT_FROM_THE_USER) { message.to_owned() } else { format!("{NOT_FROM_THE_USER} {message}") }
}
