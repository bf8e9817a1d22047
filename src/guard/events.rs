//! What the guards are told.

use crate::value::Object;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending<'a> {
    Finished,
    Length,
    Aborted,
    Error {
        message: &'a str,
        /// The host will not retry it itself, and the user has not turned retries off.
        may_retry: bool,
    },
}

#[derive(Debug, Clone, Copy)]
pub struct MadeCall<'a> {
    pub tool: &'a str,
    pub arguments: &'a Object,
}

#[derive(Debug, Clone, Copy)]
pub struct EndedReply<'a> {
    pub text: &'a str,
    pub has_reasoning: bool,
    pub calls: &'a [MadeCall<'a>],
    pub ending: Ending<'a>,
    /// The rule and the message with which repair asks about leaked or lost markup.
    pub question: Option<(&'static str, &'a str)>,
    /// Tools are active, and no user message is waiting.
    pub can_nudge: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Reads,
    ChangesFile,
    RunsCommand,
    /// It changes things, or nothing is known of it.
    Other,
}

/// A call with its result.
#[derive(Debug, Clone, Copy)]
pub struct Exchange<'a> {
    pub tool: &'a str,
    pub effect: Effect,
    pub arguments: &'a Object,
    pub output: &'a str,
    pub failed: bool,
    /// False for a call that was refused, invalid, blocked or to an unknown tool.
    pub ran: bool,
    /// The last result of its reply.
    pub is_last: bool,
}
