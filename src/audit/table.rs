//! The audit's report for people, within 80 columns.

use std::cmp::Reverse;

use super::findings::{Findings, Model};

impl Findings {
    pub fn table(&self) -> String {
        let mut models: Vec<_> = self.models.iter().collect();
        models.sort_by_key(|(_, model)| Reverse(model.calls));
        let mut sections = vec![self.sources()];
        sections.extend(models.iter().map(|(name, model)| model.table(name)));
        if models.is_empty() {
            sections.push("No replies of a model were found.".into());
        } else if models.iter().any(|(_, model)| !model.in_scope && model.would_repair + model.dead_replies > 0) {
            sections.push("To cover a model that is out of scope, add it to PI_DEEPSEEK_TOOLS_MODELS.".into());
        }
        sections.join("\n\n")
    }

    fn sources(&self) -> String {
        let some = |count: u64, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let skipped = [(self.damaged_lines, "damaged line"), (self.unreadable_files, "unreadable file")];
        let skipped = skipped.into_iter().filter(|&(count, _)| count > 0);
        let skipped = skipped.map(|(count, noun)| format!(" Skipped {}.", some(count, noun)));
        std::iter::once(format!("Read {}.", some(self.files, "file"))).chain(skipped).collect()
    }
}

fn row(name: &str, count: u64) -> String {
    format!("  {name:<44}{count:>9}")
}

impl Model {
    fn table(&self, name: &str) -> String {
        let mut lines = vec![format!("{name} ({})", if self.in_scope { "in scope" } else { "out of scope" })];
        let counts = [
            ("Replies", self.replies),
            ("Calls", self.calls),
            ("Failed calls", self.failed_calls),
            ("  of which would be repaired", self.would_repair_failed),
            ("Would repair, in all", self.would_repair),
            ("Would refuse", self.would_refuse),
            ("Leaked markup", self.leaked_markup),
            ("Dead replies", self.dead_replies),
            ("Steps announced but not taken", self.announced_steps),
            ("Loops", self.loops),
            ("Endless replies", self.endless_replies),
            ("Dead summaries", self.dead_summaries),
            ("Already repaired by the extension", self.already_repaired),
            ("Already refused by the extension", self.already_refused),
        ];
        lines.extend(counts.map(|(name, count)| row(name, count)));

        if !self.rules.is_empty() {
            lines.push(format!("\n  {:<27}{:>13}{:>13}", "Rule", "would repair", "would refuse"));
            let mut rules: Vec<_> = self.rules.iter().collect();
            rules.sort_by_key(|(_, counts)| Reverse(counts.repaired + counts.refused));
            lines.extend(
                rules.iter().map(|(rule, counts)| format!("  {rule:<27}{:>13}{:>13}", counts.repaired, counts.refused)),
            );
        }

        let not_judged = &self.not_judged;
        if not_judged.failed_edits + not_judged.calls_without_schema > 0 {
            lines.push("\n  Not judged".into());
            lines.push(row("Failed edits (the files may have changed)", not_judged.failed_edits));
            lines.push(row("Calls to tools whose schema is not saved", not_judged.calls_without_schema));
            lines.extend(not_judged.tools_without_schema.iter().map(|(tool, &calls)| row(&format!("  {tool}"), calls)));
        }
        lines.join("\n")
    }
}
