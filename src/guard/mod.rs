//! Keeps a run from stalling, looping or losing its history. [`Guards`] is told what happens and answers with a
//! [`GuardStep`]. It invents no call, knows no host, and keeps hashes and counts in place of texts.

mod announcement;
mod events;
mod fingerprint;
mod intent;
mod progress;
mod rows;
mod runaway;
mod stall;
mod step;
mod stream_error;
pub mod summary;
#[cfg(test)]
mod tests;

pub use events::{Effect, EndedReply, Ending, Exchange, MadeCall};
use progress::Progress;
use runaway::Runaways;
use stall::Stalls;
pub use step::{Action, GuardStep, NOT_FROM_THE_USER};
use stream_error::StreamErrors;

/// The guard that leaves out of a request the patterns for which the provider would reject it.
pub const UNUSABLE_PATTERN: &str = "unusable-pattern";

/// Every guard's name, as `disabledRules` and the status report know it.
pub const NAMES: &[&str] = &[
    stall::DEAD_REPLY,
    stall::ANNOUNCED_STEP,
    stall::LENGTH_STOP,
    stream_error::RULE,
    progress::RULE,
    runaway::RULE,
    summary::RULE,
    UNUSABLE_PATTERN,
];

/// How often in a row a guard asks the model again.
const RETRIES: u32 = 2;

/// The guards of one conversation.
#[derive(Debug, Default)]
pub struct Guards {
    disabled: Vec<&'static str>,
    stalls: Stalls,
    errors: StreamErrors,
    progress: Progress,
    runaways: Runaways,
}

impl Guards {
    pub fn without(disabled: impl Fn(&str) -> bool) -> Self {
        Self { disabled: NAMES.iter().copied().filter(|name| disabled(name)).collect(), ..Self::default() }
    }

    /// A user's message starts a new run.
    pub fn prompt(&mut self, text: &str) {
        // Some hosts can only pass on what a guard says as a user's message.
        if !text.starts_with(step::NOT_FROM_THE_USER) {
            self.start_run(Stalls::after(text));
        }
    }

    fn start_run(&mut self, stalls: Stalls) {
        *self = Self { disabled: std::mem::take(&mut self.disabled), stalls, ..Self::default() };
    }

    /// Hears text or reasoning as it streams. After `true` the stream is to be aborted, and [`Self::reply`] says what
    /// follows.
    pub fn chunk(&mut self, prose: &str) -> bool {
        self.is_on(runaway::RULE) && self.runaways.chunk(prose, false)
    }

    /// The same for prose that is known to be reasoning, where a loop may also count its rounds.
    pub fn reasoning_chunk(&mut self, prose: &str) -> bool {
        self.is_on(runaway::RULE) && self.runaways.chunk(prose, true)
    }

    /// Hears a reply after repair, before its calls run.
    pub fn reply(&mut self, reply: &EndedReply) -> Option<GuardStep> {
        if let Some(step) = self.runaways.reply(reply.calls) {
            return Some(step);
        }
        let step = self.errors.reply(reply).or_else(|| match reply.ending {
            Ending::Finished | Ending::Length => self.progress.reply(reply.calls).or_else(|| self.stalls.reply(reply)),
            Ending::Aborted | Ending::Error { .. } => None,
        });
        // An extension may start the next run, and then no user's message does.
        if step.is_none() && reply.ending == Ending::Finished && reply.calls.is_empty() {
            self.start_run(Stalls::default());
        }
        step.filter(|step| self.is_on(step.rule))
    }

    pub fn result(&mut self, exchange: &Exchange) -> Option<GuardStep> {
        self.is_on(progress::RULE).then(|| self.progress.result(exchange))?
    }

    /// After a compaction the model no longer has its earlier results, so getting them again is no loop.
    pub fn compacted(&mut self) {
        self.progress.forget_results();
    }

    pub fn is_on(&self, name: &str) -> bool {
        !self.disabled.contains(&name)
    }
}
