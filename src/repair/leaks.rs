//! Decides on the calls in a reply's text: they all run, or none does and the model is asked.

use std::collections::HashSet;
use std::ops::Range;

use super::call_set::CallSet;
use super::echo::is_echo;
use super::question::Question;
use super::rules::leaked_call::{RULE, UNCONFIRMED};
use super::rules::wrong_tool_name;
use super::sequence::Sequence;
use super::{Call, Options, Status, Tool, Toolbox, Verdict, vocabulary, written_call};
use crate::markup::{self, DSML, Dialect, ELEMENT, Leak, Scan, Syntax};
use crate::schema::Node;

/// An echo repeats a whole passage, so its first calls and its last give it away. Each costs a pass over the history.
const CALLS_COMPARED_AT_EACH_END: usize = 4;

/// One block of text or reasoning, with its markup.
pub struct Passage<'a> {
    pub index: usize,
    pub text: &'a str,
    pub is_reasoning: bool,
    pub scan: Scan,
}

impl<'a> Passage<'a> {
    pub fn new(toolbox: &Toolbox, index: usize, text: &'a str, is_reasoning: bool) -> Self {
        Self { index, text, is_reasoning, scan: markup::scan(text, &|name| is_active(toolbox, name)) }
    }

    pub fn says_something(&self) -> bool {
        !self.scan.leaks.is_empty() || self.scan.broken.is_some() || !markup::is_no_answer(self.text)
    }

    fn ends_with(&self, leak: &Leak) -> bool {
        markup::is_no_answer(&self.text[leak.span.end..])
    }
}

/// A run of calls that is not merely text.
struct Found<'a> {
    passage: &'a Passage<'a>,
    leak: &'a Leak,
    calls: Vec<(Call, &'static Dialect)>,
}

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

fn is_active(toolbox: &Toolbox, name: &str) -> bool {
    wrong_tool_name::candidates(toolbox, name).exist()
}

/// Whether nothing but a call is written this way. Plain XML and JSON may be anything.
fn is_call_syntax(dialect: &Dialect) -> bool {
    *dialect == DSML || matches!(dialect.syntax, Syntax::Template { .. })
}

/// The passages in which a reply's calls would stand: its answer, or failing that its last reasoning.
pub struct Leaks<'a> {
    toolbox: &'a Toolbox,
    options: &'a Options<'a>,
    passages: Vec<&'a Passage<'a>>,
    found: Vec<Found<'a>>,
}

impl<'a> Leaks<'a> {
    pub fn find(toolbox: &'a Toolbox, options: &'a Options<'a>, passages: Vec<&'a Passage<'a>>) -> Self {
        let mut leaks = Self { toolbox, options, passages, found: Vec::new() };
        let all = leaks.passages.iter().flat_map(|&passage| passage.scan.leaks.iter().map(move |leak| (passage, leak)));
        leaks.found = all.filter_map(|(passage, leak)| leaks.as_calls(passage, leak)).collect();
        // A call that the reasoning goes on after was only considered.
        if leaks.found.last().is_some_and(|last| last.passage.is_reasoning && !last.passage.ends_with(last.leak)) {
            leaks.found.clear();
        }
        leaks
    }

    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    fn as_calls(&self, passage: &'a Passage<'a>, leak: &'a Leak) -> Option<Found<'a>> {
        let mut calls = Vec::new();
        for leaked in &leak.calls {
            calls.extend(written_call::from_leak(leaked)?.into_iter().map(|call| (call, leaked.dialect)));
        }
        let is_in_passing = || !(leak.stands_alone && is_call_syntax(calls[0].1)) && !passage.ends_with(leak);
        let is_meant = calls.iter().any(|(call, dialect)| self.may_be_meant(&call.name, dialect, passage));
        (is_meant && !(passage.is_reasoning && is_in_passing())).then_some(Found { passage, leak, calls })
    }

    /// Markup that names no active tool is text. DSML is a call all the same, unless it may be a sample with a made-up tool.
    fn may_be_meant(&self, name: &str, dialect: &Dialect, passage: &Passage<'_>) -> bool {
        let may_be_sample =
            || self.options.history.markup_is_subject() && !passage.is_reasoning && self.toolbox.named(name).is_none();
        is_active(self.toolbox, name) || (*dialect == DSML && !may_be_sample())
    }

    /// `real` has the verdicts on the reply's real calls, by block index, each with its tool's name.
    pub fn decide(&self, sequence: &mut Sequence<'_>, real: &[(usize, &str, &Verdict)]) -> Decision {
        if let Some(question) = self.broken() {
            return question.into();
        }
        let Some(first) = self.found.first() else { return Decision::Text };
        if !self.options.allows(&RULE) {
            return if real.is_empty() { Question::look_alike(&first.calls[0].0.name).into() } else { Decision::Text };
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
        let (may_run, proven) = self.may_run(&judged);
        // A call that is stopped on its own is still recovered, so that its result tells the model why.
        let is_all_or_none =
            judged.iter().all(|call| call.verdict.runs()) || judged.iter().all(|call| !call.verdict.runs());
        if may_run && is_all_or_none {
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

    /// Why a call could not be read, if one was begun.
    fn broken(&self) -> Option<Question> {
        let (passage, broken) =
            self.passages.iter().find_map(|passage| Some((passage, passage.scan.broken.as_ref()?)))?;
        let is_meant = self.may_be_meant(&broken.name, broken.dialect, passage)
            && (is_call_syntax(broken.dialect) || self.look_alike().is_some());
        let question = if markup::ends_in_closer(passage.text) { Question::ambiguous } else { Question::cut_off };
        is_meant.then(|| question(&broken.name))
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

    /// Whether all the calls may run without a question, and the dialect that the route has thereby shown to leak.
    fn may_run(&self, judged: &[Judged]) -> (bool, Option<&'static str>) {
        let (Some(last), Some(passage)) = (self.found.last(), self.passages.last()) else { return (false, None) };
        let ends_reply = std::ptr::eq(last.passage, *passage) && passage.ends_with(last.leak);
        let is_in_place = ends_reply
            && (passage.is_reasoning || self.found.iter().all(|found| found.leak.stands_alone))
            && !self.is_echo();
        let is_plain = is_in_place && !self.options.history.markup_is_subject();
        // This is what a working provider would have run. Earlier calls in reasoning may be drafts.
        let is_all_there_is =
            is_plain && if passage.is_reasoning { self.found.len() == 1 } else { self.is_whole_answer() };
        let is_usual = is_plain && !(passage.is_reasoning && self.found.len() > 1) && !self.follows_question(last);
        // After a label, XML such as `<find><pattern>` is more likely the answer, which running it would cut.
        let is_labelled = last.passage.text[..last.leak.span.start].trim_end().ends_with([':', '：']);

        let asked =
            CallSet::new(self.toolbox, self.options.asked.iter().map(|it| (it.tool.as_str(), &it.arguments, 0)));
        let mut proven = None;
        let mut may_run = |call: &Judged| {
            let is_confirmed =
                (ends_reply || last.leak.stands_alone) && asked.find(call.name(), &call.verdict.arguments).is_some();
            if is_confirmed || (is_all_there_is && *call.dialect == DSML) {
                proven = Some(call.dialect.name);
                return true;
            }
            let only_reads = self.toolbox.named(call.name()).is_some_and(Tool::is_read_only);
            (only_reads && is_in_place && !(is_labelled && *call.dialect == ELEMENT))
                || (is_usual && self.options.leaking.iter().any(|name| name == call.dialect.name))
        };
        (judged.iter().all(&mut may_run), proven)
    }

    fn spans_in(&self, passage: &Passage<'_>) -> impl Iterator<Item = Range<usize>> {
        let found = self.found.iter().filter(move |found| std::ptr::eq(found.passage, passage));
        found.map(|found| found.leak.span.clone())
    }

    /// A passage's text without the calls found in it, if it has any.
    pub fn lifted_from(&self, passage: &Passage<'_>) -> Option<String> {
        self.spans_in(passage).next().map(|_| markup::without_spans(passage.text, self.spans_in(passage)))
    }

    fn is_whole_answer(&self) -> bool {
        self.passages.iter().all(|passage| self.lifted_from(passage).is_some_and(|rest| markup::is_no_answer(&rest)))
    }

    /// Reasoning puts questions to itself all along, so there only the paragraph before the call counts.
    fn follows_question(&self, last: &Found<'_>) -> bool {
        self.passages.iter().any(|passage| {
            let prose = markup::without_spans(&passage.scan.unquoted, self.spans_in(passage));
            let prose =
                if last.passage.is_reasoning { prose.rsplit("\n\n").next().unwrap_or_default() } else { &prose };
            let ends_sentence = |(at, _)| !prose[at + 1..].starts_with(|c: char| c.is_ascii_alphanumeric() || c == '.');
            prose.contains(['？', '؟', '¿', '\u{37e}']) || prose.match_indices('?').any(ends_sentence)
        })
    }

    fn is_echo(&self) -> bool {
        let calls = || {
            let found = self.found.iter();
            found.flat_map(|found| found.leak.calls.iter().map(|call| &found.passage.text[call.span.clone()]))
        };
        let last = calls().count().saturating_sub(CALLS_COMPARED_AT_EACH_END);
        let mut compared =
            calls().enumerate().filter(|(index, _)| *index < CALLS_COMPARED_AT_EACH_END || *index >= last);
        compared.any(|(_, call)| is_echo(call, self.options.history.texts()))
    }

    /// The tool that the passages seem to call, in whatever syntax.
    fn look_alike(&self) -> Option<&'a str> {
        let parameters_of = |name: &str| {
            let tool = wrong_tool_name::candidates(self.toolbox, name).settled()?;
            let compiled = tool.compiled()?;
            Some(move |key: &str| {
                compiled
                    .schema
                    .shapes(Node::ROOT)
                    .iter()
                    .any(|shape| vocabulary::declared_as(shape, key, compiled.role).is_some())
            })
        };
        self.passages.iter().find_map(|passage| markup::look_alike(&passage.scan.unquoted, parameters_of))
    }

    /// What to ask about an answer that has no call, real or readable, but seems to have been meant as one.
    pub fn unreadable(&self) -> Option<Question> {
        let last = self.passages.last().filter(|passage| !passage.is_reasoning)?;
        let unquoted = &last.scan.unquoted;
        let lists_tags =
            |start| self.options.history.markup_is_subject() && unquoted[..start].trim_end().ends_with([':', '：']);
        let is_sample = last.scan.broken.is_some() || last.scan.leaks.last().is_some_and(|leak| last.ends_with(leak));
        let ends_loosely = || !is_sample && markup::loose_ending(unquoted).is_some_and(|start| !lists_tags(start));
        let after_token = || markup::names_after_token(unquoted).find(|name| is_active(self.toolbox, name));
        let tool = self.look_alike().or_else(after_token);
        tool.map(Question::look_alike).or_else(|| ends_loosely().then(Question::loose_tags))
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
