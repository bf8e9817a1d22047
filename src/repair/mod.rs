//! The way of a reply: markup → JSON → tool name → arguments → edit anchors → verdict.

mod attempt;
mod call;
mod conform;
mod echo;
mod parameters;
mod refusal;
mod reply;
mod rule;
mod rules;
mod sequence;
#[cfg(test)]
mod tests;
mod tool;
mod vocabulary;

pub use call::{Arguments, Call, Options, Status, Verdict, judge_call};
pub use echo::History;
pub use reply::{Block, Reply, Revision, judge_reply};
pub use rule::{Rule, Rules};
pub use tool::{Tool, ToolSpec, Toolbox};
