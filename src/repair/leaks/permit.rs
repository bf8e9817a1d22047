//! Which leaked calls may run without a question. Only a call's place and the conversation count, never the wording.

use super::found::{Found, Leaks};
use crate::markup::{self, DSML, Dialect, ELEMENT};
use crate::repair::call_set::CallSet;
use crate::repair::echo::is_echo;
use crate::repair::{Tool, Verdict};

/// An echo repeats a whole passage, so its first calls and its last give it away. Each costs a pass over the history.
const CALLS_COMPARED_AT_EACH_END: usize = 4;

pub enum Permit {
    /// With the dialect that the route has thereby shown to leak.
    Granted(Option<&'static str>),
    Denied,
}

impl Leaks<'_> {
    /// One answer for all the calls. Each verdict has its tool's name.
    pub(super) fn permit<'v>(&self, mut calls: impl Iterator<Item = (&'static Dialect, &'v Verdict)>) -> Permit {
        let (Some(last), Some(passage)) = (self.found.last(), self.passages.last()) else { return Permit::Denied };
        let ends_reply = std::ptr::eq(last.passage, *passage) && passage.ends_with(last.leak);
        let is_in_place = ends_reply
            && (passage.is_reasoning || self.found.iter().all(|found| found.leak.stands_alone))
            && !self.is_echo();
        let is_plain = is_in_place && !self.options.history.markup_is_subject();
        // This is what a working provider would have run. Earlier calls in reasoning may be drafts.
        let is_all_there_is =
            is_plain && if passage.is_reasoning { self.found.len() == 1 } else { self.is_whole_answer() };
        let is_usual = is_plain && !(passage.is_reasoning && self.found.len() > 1) && !self.follows_question(last);
        // After a label, XML such as `<find><pattern>` is more likely the answer.
        let is_labelled = last.is_labelled();

        let asked =
            CallSet::new(self.toolbox, self.options.asked.iter().map(|it| (it.tool.as_str(), &it.arguments, 0)));
        let mut proven = None;
        let may_run = |(dialect, verdict): (&Dialect, &Verdict)| {
            let name = verdict.name.as_deref().unwrap_or_default();
            let is_confirmed = (ends_reply || last.leak.stands_alone) && asked.find(name, &verdict.arguments).is_some();
            if is_confirmed || (is_all_there_is && *dialect == DSML) {
                proven = Some(dialect.name);
                return true;
            }
            let only_reads = self.toolbox.named(name).is_some_and(Tool::is_read_only);
            (only_reads && is_in_place && !(is_labelled && *dialect == ELEMENT))
                || (is_usual && self.is_known_to_leak(dialect))
        };
        if calls.all(may_run) { Permit::Granted(proven) } else { Permit::Denied }
    }

    fn is_whole_answer(&self) -> bool {
        self.passages.iter().all(|passage| self.lifted_from(passage).is_some_and(|rest| markup::is_no_answer(&rest)))
    }

    /// Reasoning puts questions to itself all along, so there only the paragraph before the call counts.
    fn follows_question(&self, last: &Found<'_>) -> bool {
        self.passages.iter().any(|passage| {
            let spans = self.found_in(passage).map(|found| found.leak.span.clone());
            let prose = markup::without_spans(&passage.scan.unquoted, spans);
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
}
