//! Counts records by kind, rule and tool.

use std::collections::BTreeMap;

use super::{ActivityKind, Record};

/// A model can make up any number of names. Past this many, the rest share one count.
const MOST_NAMES: usize = 100;
const OTHER_NAMES: &str = "(others)";

pub type Counts = BTreeMap<ActivityKind, u64>;

#[derive(Debug, Default)]
pub struct Tally {
    pub total: Counts,
    pub by_rule: BTreeMap<String, Counts>,
    pub by_tool: BTreeMap<String, Counts>,
}

impl Tally {
    pub fn add(&mut self, record: &Record) {
        *self.total.entry(record.kind).or_default() += 1;
        for rule in &record.rules {
            count(&mut self.by_rule, rule, record.kind);
        }
        if let Some(tool) = &record.tool {
            count(&mut self.by_tool, tool, record.kind);
        }
    }

    pub fn of(&self, kind: ActivityKind) -> u64 {
        self.total.get(&kind).copied().unwrap_or(0)
    }

    /// It claims no more than we know: the host might have run a call that we repaired.
    pub fn footer(&self) -> String {
        format!("deepseek-tools: {} repaired", self.of(ActivityKind::Repaired))
    }
}

fn count(names: &mut BTreeMap<String, Counts>, name: &str, kind: ActivityKind) {
    let name = if names.len() < MOST_NAMES || names.contains_key(name) { name } else { OTHER_NAMES };
    *names.entry(name.to_owned()).or_default().entry(kind).or_default() += 1;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn made_up_names_do_not_grow_it_without_end() {
        let mut tally = Tally::default();
        for number in 0..1000 {
            tally.add(&Record::new(ActivityKind::Refused, Some(&format!("tool{number}")), &[]));
        }
        assert_eq!(tally.by_tool.len(), MOST_NAMES + 1);
        assert_eq!(tally.by_tool[OTHER_NAMES][&ActivityKind::Refused], 900);
        assert_eq!(tally.of(ActivityKind::Refused), 1000);
    }
}
