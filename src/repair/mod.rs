//! The way of a reply: markup → JSON → tool name → arguments → edit anchors → policy → verdict.

mod attempt;
mod call;
mod call_set;
mod conform;
mod echo;
mod edit_call;
mod handover;
mod leaks;
mod options;
mod parameters;
mod policy;
mod reading;
mod refusal;
mod reply;
mod rule;
mod rules;
mod sequence;
#[cfg(test)]
mod tests;
mod tool;
pub mod tool_list;
mod verdict;
mod vocabulary;

pub use call::judge_call;
pub use leaks::Question;
pub use options::{AskedCall, Options};
pub use refusal::OVER_LIMIT;
pub use reply::{Reply, ReplyBlock, Revision, judge_reply};
pub use rule::{Certainty, Rule, Rules};
pub use rules::leaked_call::THINK_TAGS;
pub use rules::rule_names;
pub use rules::wrong_tool_name::real_name;
pub use tool::{Provenance, Tool, ToolSpec, Toolbox};
pub use verdict::{Arguments, Call, Status, Verdict};
