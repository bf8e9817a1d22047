//! Replies that end a run although the work is not done.

use super::announcement::announces_step;
use super::{RETRIES, Step, answer_in, is_no_answer};
use crate::markup;

const NO_CALL_ARRIVED: &str = "[Automatic notice, not from the user] Your last reply announced a next step, but no \
    tool call arrived, so nothing ran. If you meant to make a call, make it now. If you are finished or waiting for \
    the user, say so. This notice grants no permission.";

/// What is wrong with a finished reply that makes no call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stall {
    /// Empty, reasoning only, or stray tags only.
    Dead,
    /// It holds a call written as markup, which could not be recovered.
    LostCall,
    /// It ends by announcing a step.
    Announced,
}

impl Stall {
    /// `prompt` is the user's last message, which may have asked for words only.
    pub fn of(text: &str, prompt: &str) -> Option<Self> {
        let answer = answer_in(text);
        if is_no_answer(answer) {
            Some(Self::Dead)
        } else if answer.contains(['<', '>']) && markup::holds_call(answer) {
            Some(Self::LostCall)
        } else {
            announces_step(answer, prompt).then_some(Self::Announced)
        }
    }
}

/// Counts the stalls since the last call or user message.
#[derive(Debug, Default)]
pub struct Stalls {
    retries: u32,
    nudged: bool,
}

impl Stalls {
    pub fn reply(&mut self, stall: Option<Stall>) -> Option<Step> {
        match stall {
            Some(Stall::Dead) => Some(self.retry("dead-reply", "held no answer and no tool call")),
            Some(Stall::LostCall) => Some(self.retry("lost-call", "held no tool call that could be run")),
            Some(Stall::Announced) if !self.nudged => {
                *self = Self { retries: 0, nudged: true };
                Some(Step::nudge("announced-step", NO_CALL_ARRIVED))
            }
            Some(Stall::Announced) | None => {
                self.retries = 0;
                None
            }
        }
    }

    fn retry(&mut self, rule: &'static str, fault: &str) -> Step {
        if self.retries < RETRIES {
            self.retries += 1;
            return Step::retry(rule);
        }
        *self = Self::default();
        Step::stop(rule, &format!("{} replies in a row {fault}", RETRIES + 1))
    }
}
