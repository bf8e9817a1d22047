//! Judges the leaked calls of a reply, and decides on them together.

use std::collections::HashSet;

use super::found::{Leaks, is_call_syntax};
use super::permit::Permit;
use super::question::Question;
use crate::markup::Dialect;
use crate::repair::call_set::CallSet;
use crate::repair::rules::leaked_call::{RULE, UNCONFIRMED};
use crate::repair::sequence::Sequence;
use crate::repair::{Status, Verdict};

pub enum Decision {
    /// No call is meant, or none that we could read.
    Text,
    /// Each verdict comes with the index of the block that it follows.
    Run {
        calls: Vec<(usize, Verdict)>,
        proven: Option<&'static str>,
    },
    Ask {
        question: Question,
        withheld: Vec<Verdict>,
    },
}

impl From<Question> for Decision {
    fn from(question: Question) -> Self {
        Self::Ask { question, withheld: Vec::new() }
    }
}

/// A leaked call that the reply has not also made for real.
struct Judged {
    after: usize,
    dialect: &'static Dialect,
    verdict: Verdict,
}

impl Judged {
    fn name(&self) -> &str {
        self.verdict.name.as_deref().unwrap_or_default()
    }

    fn refusal(&self) -> Option<&str> {
        if let Status::Refused(reason) = &self.verdict.status { Some(reason) } else { None }
    }
}

impl Leaks<'_> {
    /// `real` has the verdicts on the reply's real calls, by block index, each with its tool's name.
    pub fn decide(&self, sequence: &mut Sequence<'_>, real: &[(usize, &str, &Verdict)]) -> Decision {
        let is_made =
            |tool: &str| real.iter().any(|&(_, name, verdict)| (tool.is_empty() || tool == name) && verdict.runs());
        if let Some(question) = self.broken(is_made) {
            return question.into();
        }
        if self.found.is_empty() || !self.options.allows(&RULE) {
            return Decision::Text;
        }
        let judged = match self.judge(sequence, real) {
            Ok(judged) => judged,
            Err(question) => return question.into(),
        };
        let is_refused = |call: &Judged| call.refusal().is_some();
        let is_other_data = |call: &Judged| is_refused(call) && !is_call_syntax(call.dialect);
        if !judged.is_empty() && judged.iter().all(is_other_data) && self.look_alike().is_none() {
            return Decision::Text;
        }
        let permit = self.permit(judged.iter().map(|call| (call.dialect, &call.verdict)));
        // A call that is stopped on its own is still recovered, so that its result tells the model why.
        let is_all_or_none =
            judged.iter().all(|call| call.verdict.runs()) || judged.iter().all(|call| !call.verdict.runs());
        if let (Permit::Granted(proven), true) = (permit, is_all_or_none) {
            return Decision::Run {
                calls: judged.into_iter().map(|call| (call.after, call.verdict)).collect(),
                proven,
            };
        }
        match judged.iter().find_map(|call| Some(Question::refused(call.name(), call.refusal()?))) {
            Some(question) => question.into(),
            None => withhold(judged),
        }
    }

    fn judge(&self, sequence: &mut Sequence<'_>, real: &[(usize, &str, &Verdict)]) -> Result<Vec<Judged>, Question> {
        let made =
            real.iter().flat_map(|&(index, name, verdict)| verdict.arguments.iter().map(move |it| (name, it, index)));
        let made = CallSet::new(self.toolbox, made);
        let refused: HashSet<_> = real
            .iter()
            .filter_map(|&(_, name, verdict)| match &verdict.status {
                Status::Refused(reason) | Status::Invalid(reason) => Some((name, reason.as_str())),
                _ => None,
            })
            .collect();
        let (mut judged, mut after) = (Vec::new(), 0);
        for found in &self.found {
            after = after.max(found.passage.index);
            for &(ref call, dialect) in &found.calls {
                let mut verdict = sequence.judge(call.clone());
                let name = verdict.name.take().unwrap_or_else(|| call.name.clone());
                verdict.status = match verdict.status {
                    Status::UnknownTool => return Err(Question::inactive_tool(&name, self.toolbox)),
                    Status::Unjudged => return Err(Question::look_alike(&name)),
                    Status::Unchanged | Status::Repaired => Status::Repaired,
                    Status::Refused(reason) | Status::Invalid(reason) if refused.contains(&(&name, &reason)) => {
                        continue;
                    }
                    Status::Refused(reason) | Status::Invalid(reason) => Status::Refused(reason),
                    asked @ Status::Asked(_) => asked,
                };
                // It stood before the real calls, but what follows a copy of a real call must run after that.
                if let Some(index) = made.find(&name, &verdict.arguments) {
                    after = after.max(index);
                    continue;
                }
                verdict.rules.add(&RULE);
                judged.push(Judged { after, dialect, verdict: Verdict { name: Some(name), ..verdict } });
            }
        }
        Ok(judged)
    }
}

fn withhold(judged: Vec<Judged>) -> Decision {
    let doubt = judged.iter().find_map(|call| match &call.verdict.status {
        Status::Asked(doubt) => Some(doubt.as_str()),
        _ => None,
    });
    let question = Question::unconfirmed(judged.iter().map(Judged::name), doubt);
    let as_asked = |Judged { mut verdict, .. }| {
        verdict.rules.add(&UNCONFIRMED);
        Verdict { status: Status::Asked(question.text.clone()), ..verdict }
    };
    Decision::Ask { withheld: judged.into_iter().map(as_asked).collect(), question }
}
