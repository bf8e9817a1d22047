//! Judges a whole reply: its real calls, then any that leaked into its text or reasoning.

use super::leaks::{Decision, Leaks, Passage, Question, written_call};
use super::rules::leaked_call::{self, THINK_TAGS};
use super::sequence::Sequence;
use super::{Arguments, Call, Options, Status, Toolbox, Verdict};
use crate::history::Origin;
use crate::markup;
use crate::value::Text;

/// Stands in for reasoning that was nothing but a call. Some providers drop a blank block, then reject the request.
const BARE_REASONING: &str = "Calling the tool.";

#[derive(Debug, Clone)]
pub enum ReplyBlock {
    Text(Text),
    Reasoning(Text),
    Call(Call),
}

#[derive(Debug, Clone)]
pub struct Reply {
    pub blocks: Vec<ReplyBlock>,
    /// It did not stop for length, an error or an abort.
    pub finished: bool,
}

#[derive(Debug, Default)]
pub struct Revision {
    /// New text for blocks, by index.
    pub texts: Vec<(usize, String)>,
    /// The verdict on each real call, by block index.
    pub calls: Vec<(usize, Verdict)>,
    /// Calls to add, each after the block of that index. Each has its tool's name.
    pub recovered: Vec<(usize, Verdict)>,
    /// Text that has left think tags in the answer, and joins the reasoning.
    pub reasoning: Option<String>,
    /// Leaked calls that `question` asks about. Each has its tool's name.
    pub withheld: Vec<Verdict>,
    pub question: Option<Question>,
    /// The dialect that the reply's leaked calls were written in.
    pub dialect: Option<&'static str>,
    /// The dialect that this reply has shown its route to leak.
    pub proven: Option<&'static str>,
}

pub fn judge_reply(toolbox: &Toolbox, reply: Reply, options: &Options<'_>) -> Revision {
    let (mut prose, mut calls) = (Vec::new(), Vec::new());
    for (index, block) in reply.blocks.into_iter().enumerate() {
        match block {
            // The host fails every call of an unfinished reply, but must still be able to store them.
            ReplyBlock::Call(call) if reply.finished || matches!(call.arguments, Arguments::OverLimit) => {
                calls.push((index, call));
            }
            ReplyBlock::Text(text) if reply.finished => prose.push((index, text, false)),
            ReplyBlock::Reasoning(text) if reply.finished => prose.push((index, text, true)),
            _ => {}
        }
    }
    let first_text = prose.iter().find(|(_, text, is_reasoning)| !is_reasoning && !text.trim().is_empty());
    let moved = first_text.and_then(|(index, text, _)| {
        let (thoughts, answer) = markup::split_thoughts(text).filter(|_| may_move_thoughts(options))?;
        Some((*index, thoughts.join("\n\n"), answer))
    });

    let mut answers = Vec::new();
    for &(index, ref text, _) in prose.iter().filter(|(_, _, is_reasoning)| !is_reasoning) {
        let text = moved.as_ref().filter(|(from, ..)| *from == index).map_or(&**text, |(.., answer)| answer);
        answers.push(Passage::new(toolbox, index, text, false));
    }
    let mut telling: Vec<_> = answers.iter().filter(|passage| passage.says_something()).collect();
    let is_silent = telling.is_empty() && calls.is_empty();
    let reasoning = prose.iter().filter(|(_, _, is_reasoning)| *is_reasoning).map(|(index, text, _)| (*index, &**text));
    let thoughts: Vec<_> = reasoning
        .chain(moved.as_ref().map(|(index, thoughts, _)| (*index, thoughts.as_str())))
        .filter(|(_, text)| !text.trim().is_empty() && (is_silent || markup::may_hold_residue(text)))
        .map(|(index, text)| Passage::new(toolbox, index, text, true))
        .collect();
    telling.extend(thoughts.last().filter(|_| is_silent));
    let leaks = Leaks::find(toolbox, options, telling);

    let (mut revision, has_run) = judge_calls(toolbox, calls, &leaks, options);
    if let Some((_, thoughts, _)) = &moved {
        revision.reasoning = Some(thoughts.clone()).filter(|thoughts| !thoughts.is_empty());
    }
    for passage in answers.iter().chain(&thoughts) {
        let is_split = moved.as_ref().is_some_and(|(index, ..)| *index == passage.index);
        let cleaned =
            revision.question.is_none().then(|| cleaned(passage, has_run.then_some(&leaks), options)).flatten();
        match cleaned {
            Some(text) if is_split && passage.is_reasoning => revision.reasoning = Some(text),
            Some(text) => revision.texts.push((passage.index, text)),
            None if is_split && !passage.is_reasoning => revision.texts.push((passage.index, passage.text.into())),
            None => {}
        }
    }
    revision.texts.sort_by_key(|(index, _)| *index);
    revision
}

/// Judges the real calls and then the leaked ones, and says whether those have become real.
fn judge_calls(
    toolbox: &Toolbox,
    calls: Vec<(usize, Call)>,
    leaks: &Leaks<'_>,
    options: &Options<'_>,
) -> (Revision, bool) {
    let mut sequence = Sequence::new(toolbox, options);
    if !leaks.is_empty() && !calls.is_empty() {
        sequence.lose_order();
    }
    let names: Vec<_> = calls.iter().map(|(_, call)| call.name.clone()).collect();
    let calls = calls.into_iter().map(|(index, call)| (index, judge_real(&mut sequence, call, options))).collect();
    let mut revision = Revision { calls, dialect: leaks.dialect(), ..Revision::default() };

    let real = revision.calls.iter().zip(&names);
    let real: Vec<_> = real.map(|((index, it), sent)| (*index, it.name.as_deref().unwrap_or(sent), it)).collect();
    let (question, withheld) = match leaks.decide(&mut sequence, &real) {
        Decision::Run { calls, proven } => return (Revision { recovered: calls, proven, ..revision }, true),
        Decision::Ask { question, withheld } => (Some(question), withheld),
        Decision::Text => (real.is_empty().then(|| leaks.unreadable()).flatten(), Vec::new()),
    };
    if question.as_ref().is_some_and(|question| options.allows(question.rule)) {
        revision = Revision { withheld, question, ..revision };
    }
    (revision, false)
}

/// A name with markup in it is read only if it then is a tool's.
fn judge_real(sequence: &mut Sequence<'_>, call: Call, options: &Options<'_>) -> Verdict {
    let may_hold_markup = sequence.toolbox.named(&call.name).is_none() && options.allows(&leaked_call::RULE);
    if let Some(read) = may_hold_markup.then(|| written_call::from_name(&call)).flatten() {
        let name = read.name.clone();
        let mut verdict = sequence.judge(read);
        verdict.name.get_or_insert(name);
        verdict.rules.add(&leaked_call::RULE);
        match verdict.status {
            Status::UnknownTool | Status::Unjudged => {}
            Status::Unchanged => return Verdict { status: Status::Repaired, ..verdict },
            Status::Invalid(reason) => return Verdict { status: Status::Refused(reason), ..verdict },
            _ => return verdict,
        }
    }
    sequence.judge(call)
}

/// A user who has named think tags may have asked for them.
fn may_move_thoughts(options: &Options<'_>) -> bool {
    let mut prompts = options.history.texts().filter(|shown| shown.origin == Origin::User);
    options.allows(&THINK_TAGS) && !prompts.any(|prompt| markup::mentions_think_tag(&prompt.text))
}

/// A passage without the calls that were lifted from it and without stray tags, if it had either. Tags left in the
/// history teach the model to repeat the fault.
fn cleaned(passage: &Passage<'_>, lifted: Option<&Leaks<'_>>, options: &Options<'_>) -> Option<String> {
    let may_cut = options.allows(&leaked_call::RULE) && (passage.is_reasoning || !options.history.markup_is_subject());
    let mut changed = lifted.filter(|_| may_cut).and_then(|leaks| leaks.lifted_from(passage));
    let rescanned = |changed: &Option<String>| changed.as_deref().map(|text| markup::scan(text, &|_| false));
    let mut strip = |without: fn(&markup::Scan, &str) -> Option<String>, is_allowed: &dyn Fn() -> bool| {
        let scan = rescanned(&changed);
        let stripped = without(scan.as_ref().unwrap_or(&passage.scan), changed.as_deref().unwrap_or(passage.text));
        changed = stripped.filter(|_| is_allowed()).or(changed.take());
    };
    strip(markup::Scan::without_strays, &|| may_cut);
    strip(markup::Scan::without_think_closers, &|| !passage.is_reasoning && may_move_thoughts(options));
    changed.map(|text| if passage.is_reasoning && text.trim().is_empty() { BARE_REASONING.into() } else { text })
}
