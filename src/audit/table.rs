//! The audit's report for people, within 80 columns.

use std::cmp::Reverse;

use super::findings::{Findings, Model};

const OUT_OF_SCOPE: &str = "  It is out of scope. To cover it, select it in Pi and run /deepseek-tools on,\n  \
    or list it in the `models` setting.";
const NOT_PIS_FORMAT: &str = "\nThe audit reads unpacked files with one JSON object a line, as Pi saves them.";

impl Findings {
    pub fn table(&self) -> String {
        let mut models: Vec<_> = self.models.iter().collect();
        models.sort_by_key(|(_, model)| Reverse((model.runs_saved + model.round_trips_saved, model.calls)));
        let mut sections = vec![self.sources()];
        sections.extend(models.iter().flat_map(|(name, model)| model.sections(name)));
        if models.is_empty() {
            let cause = if self.damaged_lines > 0 { NOT_PIS_FORMAT } else { "" };
            sections.push(format!("No replies of a model were found.{cause}"));
        }
        sections.join("\n\n")
    }

    fn sources(&self) -> String {
        let skipped = [(self.damaged_lines, "damaged line"), (self.unreadable_files, "unreadable file")];
        let skipped = skipped.into_iter().filter(|&(count, _)| count > 0);
        let skipped = skipped.map(|(count, noun)| format!(" Skipped {}.", some(count, noun)));
        std::iter::once(format!("Read {}.", some(self.files, "file"))).chain(skipped).collect()
    }
}

fn some(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The rows that are not zero, under a title if there is one.
fn rows<N: AsRef<str>>(title: Option<&str>, counts: impl IntoIterator<Item = (N, u64)>) -> Option<String> {
    let counts = counts.into_iter().filter(|(_, count)| *count > 0);
    let mut lines: Vec<_> = counts.map(|(name, count)| format!("  {:<48}{count:>9}", name.as_ref())).collect();
    lines.first()?;
    lines.splice(..0, title.map(|title| format!("  {title}")));
    Some(lines.join("\n"))
}

impl Model {
    fn sections(&self, name: &str) -> impl Iterator<Item = String> {
        let mut answer = vec![name.to_owned(), format!("  {}", self.answer())];
        answer.extend((!self.in_scope).then(|| OUT_OF_SCOPE.into()));
        let already = self.already_repaired_by_rule.iter().map(|(rule, count)| (rule, *count));
        let already = rows(Some("Already repaired, by rule"), already);
        [Some(answer.join("\n")), self.counts(), self.by_rule(), already, self.left_out()].into_iter().flatten()
    }

    fn answer(&self) -> String {
        let clauses = [
            (self.runs_saved, "run", "would not have stopped"),
            (self.round_trips_saved, "round trip", "would have been saved"),
            (self.runs_ended, "stuck run", "would have been ended"),
            (self.would_hold_back_working, "call", "that ran would have been refused or asked about"),
        ];
        let clauses = clauses.into_iter().filter(|(count, ..)| *count > 0);
        let clauses: Vec<_> = clauses.map(|(count, noun, rest)| format!("{} {rest}", some(count, noun))).collect();
        let already = (self.already_repaired > 0).then(|| some(self.already_repaired, "call"));
        let would = match (&clauses[..], &already) {
            ([], Some(calls)) => return format!("The extension has repaired {calls}."),
            ([], None) => return "The extension would have saved no run and no round trip.".into(),
            ([only], _) => only.clone(),
            ([first @ .., last], _) => format!("{}\n  and {last}", first.join(",\n  ")),
        };
        let already = already.map(|calls| format!("\n  It has already repaired {calls}.")).unwrap_or_default();
        format!("With the extension, {would}.{already}")
    }

    fn counts(&self) -> Option<String> {
        let counts = [
            ("Replies", self.replies),
            ("Calls", self.calls),
            ("Failed calls", self.failed_calls),
            ("  of which would have worked", self.would_repair_failed),
            ("Would repair, in all", self.would_repair),
            ("Would refuse", self.would_refuse),
            ("Would ask about", self.would_ask),
            ("Leaked markup", self.leaked_markup),
            ("Dead replies", self.dead_replies),
            ("Steps announced but not taken", self.announced_steps),
            ("Streams that broke off", self.stream_errors),
            ("Loops", self.loops),
            ("Endless replies", self.endless_replies),
            ("Dead summaries", self.dead_summaries),
            ("Already repaired by the extension", self.already_repaired),
            ("Already refused by the extension", self.already_refused),
        ];
        rows(None, counts)
    }

    fn by_rule(&self) -> Option<String> {
        let counts = self.rules.iter().flat_map(|(rule, counts)| {
            let deeds = [("repair", counts.repaired), ("refuse", counts.refused), ("ask", counts.asked)];
            deeds.map(|(verb, count)| (format!("{rule:<27}would {verb}"), count))
        });
        let mut counts: Vec<_> = counts.collect();
        counts.sort_by_key(|(_, count)| Reverse(*count));
        rows(Some("By rule"), counts)
    }

    fn left_out(&self) -> Option<String> {
        let not_judged = &self.not_judged;
        let totals = [
            ("Failed edits whose file is not shown well enough".into(), not_judged.failed_edits),
            ("Calls to tools whose schema is not saved".into(), not_judged.calls_without_schema),
        ];
        let tools = not_judged.tools_without_schema.iter().map(|(tool, &calls)| (format!("  {tool}"), calls));
        rows(Some("Not judged"), totals.into_iter().chain(tools))
    }
}
