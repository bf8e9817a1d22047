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
            meant_to_call(answer, prompt).then_some(Self::LostCall)
        } else {
            announces_step(answer, prompt).then_some(Self::Announced)
        }
    }
}

/// Broken markup is a failed call. Whole markup that was not recovered may be a quotation, which its lead-in tells.
fn meant_to_call(answer: &str, prompt: &str) -> bool {
    let through_last_tag = answer.rfind('>').map_or(answer, |end| &answer[..=end]);
    markup::scan(through_last_tag, &|_| false).is_none_or(|leak| {
        let lead_in = answer[..leak.span.start].trim_end();
        lead_in.is_empty() || announces_step(lead_in, prompt)
    })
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
