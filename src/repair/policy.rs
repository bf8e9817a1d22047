//! The one decision on what runs: a tool that only reads may run on the best reading, and any other needs certainty or
//! the model's word.

use super::options::Options;
use super::rule::{Certainty, Rule};
use super::tool::Tool;
use super::verdict::{Status, Verdict};

const IF_MEANT: &str = "If this is what you mean, send the same call again. Otherwise send it corrected.";

/// Decides on a call that has a reading, and leaves any other verdict as it is.
pub fn decide(tool: &Tool, mut verdict: Verdict, options: &Options<'_>) -> Verdict {
    if !verdict.runs() {
        return verdict;
    }
    let is_doubt = |rule: &Rule| matches!(rule.certainty, Certainty::Doubtful(_));
    // A question would end the script halfway, over a call that runs as it was sent without us.
    let may_ask = !options.is_midway || !verdict.rules.notable().all(is_doubt);
    verdict.rules.retain(|rule| !is_doubt(rule) || (may_ask && options.allows(rule)));
    if !tool.is_read_only() {
        let rules = verdict.rules.clone();
        for rule in rules.iter() {
            if let Certainty::Guess(advice) = rule.certainty {
                let status = Status::Refused(format!("Not run: {advice}"));
                return Verdict { status, arguments: Vec::new(), rules: rule.into(), ..verdict };
            }
        }
        for rule in rules.iter() {
            if let Certainty::Doubtful(doubt) = rule.certainty
                && !is_confirmed(tool, &verdict, options)
            {
                return Verdict { status: Status::Asked(format!("Not run: {doubt} {IF_MEANT}")), ..verdict };
            }
        }
    }
    verdict.rules.retain(|rule| !is_doubt(rule));
    verdict.status = if verdict.rules.is_empty() { Status::Unchanged } else { Status::Repaired };
    verdict
}

/// Whether the model has sent a call again that it was asked about.
pub fn is_confirmed(tool: &Tool, verdict: &Verdict, options: &Options<'_>) -> bool {
    let Some(compiled) = tool.compiled() else { return false };
    let mut asked = options.asked.iter().filter(|asked| asked.tool == tool.spec.name).peekable();
    asked.peek().is_some()
        && verdict.arguments.iter().all(|call| asked.clone().any(|asked| compiled.same_effect(&asked.arguments, call)))
}
