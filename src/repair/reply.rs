//! Judges a whole reply: its real calls, then any that leaked into its text or reasoning.

use super::echo::is_echo;
use super::rules::leaked_call;
use super::sequence::Sequence;
use super::{Arguments, Call, Options, Rule, Toolbox, Verdict};
use crate::history::History;
use crate::markup;
use crate::value::Text;

/// Stands in for reasoning that was nothing but a call. Some providers drop a blank block, then reject the request.
const BARE_REASONING: &str = "Calling the tool.";

#[derive(Debug, Clone)]
pub enum Block {
    Text(Text),
    Reasoning(Text),
    Call(Call),
}

#[derive(Debug, Clone)]
pub struct Reply {
    pub blocks: Vec<Block>,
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
    /// The dialect that this reply has shown its route to leak.
    pub proven: Option<&'static str>,
}

/// What the model is told about markup that did not run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Question {
    pub rule: &'static Rule,
    pub text: String,
}

struct Prose {
    index: usize,
    text: Text,
    is_reasoning: bool,
}

pub fn judge_reply(toolbox: &Toolbox, reply: Reply, options: &Options<'_>) -> Revision {
    let history = options.history;
    let (mut prose, mut calls) = (Vec::new(), Vec::new());
    let recovers = options.recovery && reply.finished;
    for (index, block) in reply.blocks.into_iter().enumerate() {
        match block {
            // The host fails every call of an unfinished reply, but must still be able to store them.
            Block::Call(call) if reply.finished || matches!(call.arguments, Arguments::OverLimit) => {
                calls.push((index, call));
            }
            Block::Text(text) if recovers => prose.push(Prose { index, text, is_reasoning: false }),
            Block::Reasoning(text) if recovers => prose.push(Prose { index, text, is_reasoning: true }),
            _ => {}
        }
    }
    if !prose.iter().any(|block| markup::may_leak(&block.text)) {
        prose.clear();
    }
    let answer = prose.iter().rfind(|block| !block.is_reasoning && !markup::is_residue_only(&block.text));
    let ending = answer.or_else(|| prose.iter().rfind(|block| block.is_reasoning && calls.is_empty()));
    let leak = ending.and_then(|block| Some((block, leaked_call::find(toolbox, &block.text, history)?)));

    let mut sequence = Sequence::new(toolbox, options);
    if leak.is_some() && !calls.is_empty() {
        sequence.lose_order();
    }
    let mut revision = Revision::default();
    let mut names = Vec::new();
    for (index, call) in calls {
        names.extend(leak.as_ref().map(|_| call.name.clone()));
        revision.calls.push((index, sequence.judge(call)));
    }

    let mut lifted = None;
    if let Some((block, leak)) = leak
        && let Some(verdicts) = leaked_call::judge(&mut sequence, leak.calls)
    {
        lifted = Some((block.index, leak.span.start));
        // They stood before the real calls, but what follows a copy of a real call must run after it.
        let mut after = block.index;
        for verdict in verdicts {
            let mut real = revision.calls.iter().zip(&names);
            match real.find(|((_, real), name)| leaked_call::is_copy(toolbox, &verdict, real, name)) {
                Some(((index, _), _)) => after = after.max(*index),
                None => revision.recovered.push((after, verdict)),
            }
        }
    }
    revision.texts = prose.iter().filter_map(|block| Some((block.index, cleaned(block, lifted, history)?))).collect();
    revision
}

/// A block's text without the calls that were lifted from it and without stray tags, if it had either.
fn cleaned(block: &Prose, lifted: Option<(usize, usize)>, history: &History) -> Option<String> {
    let kept = lifted.filter(|(index, _)| *index == block.index).map(|(_, start)| block.text[..start].trim_end());
    let text = kept.unwrap_or(&block.text);
    let stripped =
        markup::strip_stray_tags(text).filter(|rest| !is_echo(from_first_stray_tag(text, rest), history.texts()));
    let text = stripped.as_deref().or(kept)?;
    Some(if block.is_reasoning && text.trim().is_empty() { BARE_REASONING } else { text }.to_owned())
}

/// The text from its first stray tag on.
fn from_first_stray_tag<'a>(text: &'a str, stripped: &str) -> &'a str {
    let same = text.chars().zip(stripped.chars()).take_while(|(left, right)| left == right);
    &text[same.map(|(character, _)| character.len_utf8()).sum()..]
}
