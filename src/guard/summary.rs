//! Compaction summaries that would replace the conversation with nothing.

use super::{Action, GuardStep, RETRIES};
use crate::markup::{answer_in, holds_call, is_no_answer};

pub(super) const RULE: &str = "dead-summary";

/// Judges the answer to a request for a summary. `attempt` counts from 0. `None` means that it may be stored.
pub fn judge(text: &str, makes_call: bool, attempt: u32) -> Option<GuardStep> {
    if !makes_call && is_summary(answer_in(text)) {
        return None;
    }
    if attempt < RETRIES {
        return Some(GuardStep { rule: RULE, action: Action::Retry { say: None, pause_ms: 0 } });
    }
    let text = format!(
        "The model gave no usable summary in {} tries, so compaction was cancelled and the conversation is kept.",
        RETRIES + 1
    );
    Some(GuardStep { rule: RULE, action: Action::Stop(text) })
}

/// A summary in the layout that Pi asks for may mention markup, as one of a conversation about markup would.
fn is_summary(answer: &str) -> bool {
    let prose = answer.split('<').next().unwrap_or(answer);
    let has_sections = prose.lines().filter(|line| line.starts_with("## ")).count() >= 2;
    has_sections || !is_no_answer(answer) && !holds_call(answer)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CALL: &str = "<｜DSML｜tool_calls>\n<｜DSML｜invoke name=\"read\">\n\
        <｜DSML｜parameter name=\"path\" string=\"true\">a.md</｜DSML｜parameter>\n</｜DSML｜invoke>\n</｜DSML｜tool_calls>";

    #[test]
    fn only_a_summary_may_be_stored() {
        for text in
            ["", "\n", "<think>First the goal.</think>", "</｜DSML｜invoke>", CALL, &format!("Let me look.\n\n{CALL}")]
        {
            let actions = [0, 1, 2].map(|attempt| judge(text, false, attempt).unwrap().action);
            assert!(matches!(actions, [Action::Retry { .. }, Action::Retry { .. }, Action::Stop(_)]), "{text}");
        }
        for text in ["The user wants pears.", &format!("## Goal\nParse markup.\n\n## Critical Context\n{CALL}")] {
            assert_eq!(judge(text, false, 0), None, "{text}");
            assert!(judge(text, true, 0).is_some());
        }
    }
}
