//! Tells which of a reply's markup stands for calls, readable or not.

use super::passage::{Passage, is_active};
use super::question::Question;
use super::written_call;
use crate::markup::{self, DSML, Dialect, Leak, Syntax};
use crate::repair::rules::wrong_tool_name;
use crate::repair::{Call, Options, Toolbox, vocabulary};
use crate::schema::Node;

/// A run of calls that is not merely text.
pub struct Found<'a> {
    pub passage: &'a Passage<'a>,
    pub leak: &'a Leak,
    pub calls: Vec<(Call, &'static Dialect)>,
}

impl Found<'_> {
    pub fn is_labelled(&self) -> bool {
        is_label(&self.passage.text[..self.leak.span.start])
    }
}

/// Whether nothing but a call is written this way. Plain XML and JSON may be anything.
pub fn is_call_syntax(dialect: &Dialect) -> bool {
    *dialect == DSML || matches!(dialect.syntax, Syntax::Template { .. })
}

/// Whether a text introduces what follows it.
fn is_label(text: &str) -> bool {
    text.trim_end().ends_with([':', '：'])
}

/// The passages in which a reply's calls would stand: its answer, or failing that its last reasoning.
pub struct Leaks<'a> {
    pub(super) toolbox: &'a Toolbox,
    pub(super) options: &'a Options<'a>,
    pub(super) passages: Vec<&'a Passage<'a>>,
    pub(super) found: Vec<Found<'a>>,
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

    /// The dialect of the last call.
    pub fn dialect(&self) -> Option<&'static str> {
        self.found.last()?.calls.last().map(|(_, dialect)| dialect.name)
    }

    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    fn as_calls(&self, passage: &'a Passage<'a>, leak: &'a Leak) -> Option<Found<'a>> {
        let mut calls = Vec::new();
        for leaked in &leak.calls {
            calls.extend(written_call::from_leak(leaked)?.into_iter().map(|call| (call, leaked.dialect)));
        }
        let is_in_passing = || !(passage.ends_with(leak) || (leak.stands_alone && is_call_syntax(calls[0].1)));
        let is_meant = calls.iter().any(|(call, dialect)| self.may_be_meant(&call.name, dialect, passage));
        (is_meant && !(passage.is_reasoning && is_in_passing())).then_some(Found { passage, leak, calls })
    }

    /// Markup that names no active tool is text. DSML is a call all the same, unless it may be a sample with a made-up tool.
    fn may_be_meant(&self, name: &str, dialect: &Dialect, passage: &Passage<'_>) -> bool {
        let may_be_sample =
            || self.options.history.markup_is_subject() && !passage.is_reasoning && self.toolbox.named(name).is_none();
        is_active(self.toolbox, name) || (*dialect == DSML && !may_be_sample())
    }

    /// Why a call could not be read, if one was begun. `is_made` says whether the reply has a real call to a tool.
    pub(super) fn broken(&self, is_made: impl Fn(&str) -> bool) -> Option<Question> {
        let (passage, broken) =
            self.passages.iter().find_map(|passage| Some((passage, passage.scan.broken.as_ref()?)))?;
        let is_meant = self.may_be_meant(&broken.name, broken.dialect, passage)
            && (is_call_syntax(broken.dialect) || self.look_alike().is_some());
        let question = if markup::ends_in_closer(passage.text) { Question::ambiguous } else { Question::cut_off };
        // Told to send it again, the model would make its real call twice.
        let is_copy = self.found.is_empty() && is_made(&broken.name);
        (is_meant && !is_copy).then(|| question(&broken.name))
    }

    pub(super) fn found_in(&self, passage: &Passage<'_>) -> impl Iterator<Item = &Found<'a>> {
        let from = self.found.partition_point(|found| found.passage.index < passage.index);
        self.found[from..].iter().take_while(move |found| std::ptr::eq(found.passage, passage))
    }

    /// A passage's text without the calls found in it, if it has any. What may be the answer itself stays.
    pub fn lifted_from(&self, passage: &Passage<'_>) -> Option<String> {
        let is_leak = |dialect: &Dialect| is_call_syntax(dialect) || self.is_known_to_leak(dialect);
        let may_be_shown = |found: &Found<'_>| {
            !passage.is_reasoning && found.is_labelled() && !found.calls.iter().any(|(_, dialect)| is_leak(dialect))
        };
        let lifted = self.found_in(passage).filter(|found| !may_be_shown(found));
        let mut spans = lifted.map(|found| found.leak.span.clone()).peekable();
        spans.peek().is_some().then(|| markup::without_spans(passage.text, spans))
    }

    pub(super) fn is_known_to_leak(&self, dialect: &Dialect) -> bool {
        self.options.leaking.iter().any(|leaking| leaking == dialect.name)
    }

    /// The tool that the passages seem to call, in whatever syntax.
    pub(super) fn look_alike(&self) -> Option<&'a str> {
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
        let lists_tags = |start| {
            self.options.history.markup_is_subject()
                && (unquoted[..start].ends_with(' ') || is_label(&unquoted[..start]))
        };
        let is_sample = last.scan.broken.is_some() || last.scan.leaks.last().is_some_and(|leak| last.ends_with(leak));
        let ends_loosely = || !is_sample && markup::loose_ending(unquoted).is_some_and(|start| !lists_tags(start));
        let after_token = || markup::names_after_token(unquoted).find(|name| is_active(self.toolbox, name));
        let is_own_name = |name: &&str| self.toolbox.named(name).is_some_and(|tool| !tool.spec.inactive);
        let in_brackets = || markup::name_in_brackets(unquoted).filter(is_own_name);
        let tool = self.look_alike().or_else(after_token).or_else(in_brackets);
        tool.map(Question::look_alike).or_else(|| ends_loosely().then(Question::loose_tags))
    }
}
