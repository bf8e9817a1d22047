//! The latest calls as sent and as run. They quote arguments, so they are kept in memory only.

use std::collections::VecDeque;

use super::Record;
use super::layout::section;

const MOST_CALLS: usize = 5;

#[derive(Debug, Default)]
pub struct Latest(VecDeque<String>);

impl Latest {
    /// `sent` and `run` are sketches.
    pub fn add(&mut self, record: &Record, sent: Option<String>, run: Option<String>) {
        let rows = [("sent", sent), ("run", run)].into_iter().filter_map(|(name, call)| Some((name.into(), call?)));
        let rows: Vec<_> = rows.collect();
        if rows.is_empty() {
            return;
        }
        if self.0.len() == MOST_CALLS {
            self.0.pop_front();
        }
        self.0.push_back(section(&record.summary(), &rows, usize::MAX));
    }

    /// Newest last, since a terminal shows the end.
    pub fn report(&self) -> String {
        if self.0.is_empty() {
            return "No call was repaired since this conversation was opened. Earlier ones are not kept.".into();
        }
        self.0.iter().map(String::as_str).collect::<Vec<_>>().join("\n\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::activity::ActivityKind;

    #[test]
    fn only_the_latest_calls_are_kept() {
        let mut latest = Latest::default();
        let record = Record::new(ActivityKind::Repaired, Some("read"), &["a".into()]);
        (0..9).for_each(|number| latest.add(&record, Some(format!("cat {number}")), Some("read".into())));
        latest.add(&Record::new(ActivityKind::Retried, None, &[]), None, None);
        assert!(latest.report().starts_with("repaired read (a)\n  sent  cat 4\n  run   read\n\n"));
        assert!(latest.report().ends_with("cat 8\n  run   read"));
    }
}
