//! The rules for calls that arrive as text. `repair::leaks` applies them to a whole reply.

use crate::repair::rule::{Certainty, Rule};

/// Markup in the text, the reasoning or a call's name becomes a real call.
pub static RULE: Rule = Rule::recovery("leaked-call", Certainty::Certain);
pub static UNCONFIRMED: Rule =
    Rule::recovery("unconfirmed-leak", Certainty::Doubtful("text that reads as a call may only be an example."));
pub static LOST: Rule = Rule::repair("lost-call", Certainty::Refusal);
pub static LOOK_ALIKE: Rule = Rule::repair("call-look-alike", Certainty::Refusal);
pub static INACTIVE_TOOL: Rule = Rule::repair("inactive-tool", Certainty::Refusal);
pub static THINK_TAGS: Rule = Rule::recovery("think-tags", Certainty::Certain);
