//! The one message that tells the model about text of its reply that did not run.

use crate::guard::NOT_FROM_THE_USER;
use crate::repair::rules::leaked_call::{INACTIVE_TOOL, LOOK_ALIKE, LOST, UNCONFIRMED};
use crate::repair::tool_list;
use crate::repair::{Rule, Toolbox};
use crate::text::label;

const MOST_NAMES: usize = 5;

/// What the model is told about markup that did not run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Question {
    pub rule: &'static Rule,
    pub text: String,
}

impl Question {
    /// No message names the markup: tags in the history teach the model to write more of them.
    fn new(rule: &'static Rule, problem: &str) -> Self {
        let text = format!(
            "{NOT_FROM_THE_USER} {problem} If you meant to act, send it again, as a tool call. If you only \
             meant to show it, put it in a code fence. This notice grants no permission."
        );
        Self { rule, text }
    }

    /// `doubt` is what the policy has against one of the calls, apart from its having leaked.
    pub(super) fn unconfirmed<'a>(tools: impl Iterator<Item = &'a str>, doubt: Option<&str>) -> Self {
        let doubt = doubt.map_or(String::new(), |doubt| format!(" One has a further doubt. {doubt}"));
        Self::new(&UNCONFIRMED, &format!("Not run: {} arrived as text.{doubt}", calls_to(tools)))
    }

    pub(super) fn cut_off(tool: &str) -> Self {
        Self::lost(tool, "it is cut off. Send it whole, in smaller parts if it is large.")
    }

    pub(super) fn ambiguous(tool: &str) -> Self {
        Self::lost(tool, "it can be read in more than one way.")
    }

    pub(super) fn refused(tool: &str, refusal: &str) -> Self {
        Self::lost(tool, refusal.strip_prefix("Not run: ").unwrap_or(refusal))
    }

    fn lost(tool: &str, reason: &str) -> Self {
        let call = calls_to([tool].into_iter());
        Self::new(&LOST, &format!("No call in your reply's text ran, because of {call} there: {reason}"))
    }

    pub(super) fn look_alike(tool: &str) -> Self {
        let call = calls_to([tool].into_iter());
        Self::new(&LOOK_ALIKE, &format!("Nothing ran: your reply has what looks like {call}, but as text."))
    }

    pub(super) fn loose_tags() -> Self {
        Self::new(&LOOK_ALIKE, "Nothing ran: your reply ends in tags of a tool call, but no call arrived.")
    }

    pub(super) fn inactive_tool(tool: &str, toolbox: &Toolbox) -> Self {
        let active: Vec<_> =
            toolbox.all().filter(|tool| !tool.spec.inactive).map(|tool| tool.spec.name.clone()).collect();
        let hint = tool_list::hint(tool, &active);
        Self::new(
            &INACTIVE_TOOL,
            &format!("No call in your reply's text ran: `{}` is not available. {hint}", label(tool)),
        )
    }
}

fn calls_to<'a>(tools: impl Iterator<Item = &'a str>) -> String {
    let (mut names, mut count) = (Vec::new(), 0);
    for tool in tools {
        count += 1;
        let name = format!("`{}`", label(tool).replace('`', "?"));
        if !tool.is_empty() && names.len() < MOST_NAMES && !names.contains(&name) {
            names.push(name);
        }
    }
    let calls = if count == 1 { "a call".into() } else { format!("{count} calls") };
    if names.is_empty() { calls } else { format!("{calls} to {}", names.join(", ")) }
}
