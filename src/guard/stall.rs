//! Replies that would end a run although the work is not done.

use super::announcement::{ends_in_colon, holds_back, opens_a_step};
use super::step::automatic;
use super::{Action, EndedReply, Ending, GuardStep, RETRIES};
use crate::markup::{answer_in, is_no_answer};

pub const DEAD_REPLY: &str = "dead-reply";
pub const ANNOUNCED_STEP: &str = "announced-step";
pub const LENGTH_STOP: &str = "length-stop";

const NO_CALL_ARRIVED: &str = "Your last reply announced a next step, but no tool call arrived, so nothing ran. If \
    you meant to make a call, make it now. If you are finished or waiting for the user, say so. This notice grants no \
    permission.";
const OUT_OF_TOKENS: &str = "The model reached its output limit before it gave an answer. Send a message to carry \
    on, or lower the thinking level.";

/// Counts the stalls since the last call or user message.
#[derive(Debug, Default)]
pub struct Stalls {
    retries: u32,
    /// A reply that was nudged or asked about has had its chance to make a call.
    was_told: bool,
    is_mid_run: bool,
    user_holds_back: bool,
}

impl Stalls {
    pub fn after(prompt: &str) -> Self {
        Self { user_holds_back: holds_back(prompt), ..Self::default() }
    }

    pub fn reply(&mut self, reply: &EndedReply) -> Option<GuardStep> {
        let question = reply.question.map(|(rule, text)| GuardStep { rule, action: Action::Tell(automatic(text)) });
        if !reply.calls.is_empty() {
            *self = Self { is_mid_run: true, user_holds_back: self.user_holds_back, ..Self::default() };
            return question;
        }
        if question.is_some() && self.retries < RETRIES {
            self.retries += 1;
            self.was_told = true;
            return question;
        }
        let answer = answer_in(reply.text);
        match (is_no_answer(answer), reply.ending == Ending::Length) {
            (true, true) => Some(GuardStep { rule: LENGTH_STOP, action: Action::Notice(OUT_OF_TOKENS.to_owned()) }),
            (true, false) => Some(self.dead(reply)),
            (false, true) => None,
            (false, false) => self.answered(answer, reply.can_nudge),
        }
    }

    fn dead(&mut self, reply: &EndedReply) -> GuardStep {
        if self.retries == RETRIES {
            self.retries = 0;
            let reason = format!("{} replies in a row held no answer and no tool call that could be run", RETRIES + 1);
            return GuardStep::stop(DEAD_REPLY, &reason);
        }
        self.retries += 1;
        // Most dead replies are chance, and the same request again leaves nothing in the history.
        let say = (self.retries > 1).then(|| {
            let fault = if reply.has_reasoning { "held only reasoning, with" } else { "held" };
            automatic(&format!(
                "Your last reply {fault} no answer and no tool call, so it was dropped. Make your next call, or write \
                 your answer to the user outside your reasoning."
            ))
        });
        GuardStep { rule: DEAD_REPLY, action: Action::Retry { say, pause_ms: 0 } }
    }

    fn answered(&mut self, answer: &str, can_nudge: bool) -> Option<GuardStep> {
        let may_go_on = self.is_mid_run && !self.user_holds_back;
        if self.was_told || !can_nudge || !(ends_in_colon(answer) || may_go_on && opens_a_step(answer)) {
            return None;
        }
        self.was_told = true;
        self.retries = 0;
        Some(GuardStep { rule: ANNOUNCED_STEP, action: Action::Tell(automatic(NO_CALL_ARRIVED)) })
    }
}
