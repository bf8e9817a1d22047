//! What the extension did in a conversation, as names and counts.

pub mod report;
mod tally;

use serde::{Deserialize, Serialize};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub use tally::{Counts, Tally};

use crate::text::label;

/// The `customType` of our entries in Pi's conversation files.
pub const ENTRY_TYPE: &str = "pi-deepseek-tools";
/// Raised when an older reader would misread an entry. Entries of another version are skipped.
const FORMAT_VERSION: u32 = 1;
const MOST_RULES: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Repaired,
    Refused,
    Blocked,
    Retried,
    Nudged,
    Stopped,
    Billed,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Repaired => "repaired",
            Self::Refused => "refused",
            Self::Blocked => "blocked",
            Self::Retried => "retried",
            Self::Nudged => "nudged",
            Self::Stopped => "stopped",
            Self::Billed => "billed",
        }
    }
}

/// One thing that the extension did, as it is stored.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    pub kind: Kind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    pub rules: Vec<String>,
}

impl Record {
    /// Names may come from a model or an edited file, so each is made safe to show.
    pub fn new(kind: Kind, tool: Option<&str>, rules: &[String]) -> Self {
        let mut labels = Vec::new();
        for rule in rules.iter().map(|rule| label(rule)) {
            if labels.len() < MOST_RULES && !labels.contains(&rule) {
                labels.push(rule);
            }
        }
        Self { version: FORMAT_VERSION, kind, tool: tool.map(label), rules: labels }
    }

    /// Reads a stored entry's `data`. `None` when it is damaged or of another version.
    pub fn read(json: &str) -> Option<Self> {
        let stored = serde_json::from_str::<Self>(json).ok().filter(|stored| stored.version == FORMAT_VERSION)?;
        Some(Self::new(stored.kind, stored.tool.as_deref(), &stored.rules))
    }

    /// A stopped run shows its own error, and a billed call its own result.
    pub fn has_line(&self) -> bool {
        !matches!(self.kind, Kind::Stopped | Kind::Billed)
    }

    /// The transcript's line, at most `width` columns wide.
    pub fn line(&self, width: usize) -> String {
        let tool = self.tool.as_ref().map(|tool| format!(" {tool}")).unwrap_or_default();
        let rules = if self.rules.is_empty() { String::new() } else { format!(" ({})", self.rules.join(", ")) };
        fit(format!(" deepseek-tools: {}{tool}{rules}", self.kind.name()), width)
    }
}

fn fit(line: String, width: usize) -> String {
    if line.width() <= width {
        return line;
    }
    let mut used = 0;
    let kept = line.chars().take_while(|letter| {
        used += letter.width().unwrap_or(0);
        used < width
    });
    kept.chain((width > 0).then_some('…')).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_stored_form_is_versioned() {
        let record = Record::new(Kind::Repaired, Some("read"), &["a".into(), "b".into(), "a".into()]);
        let json = r#"{"version":1,"kind":"repaired","tool":"read","rules":["a","b"]}"#;
        assert_eq!(serde_json::to_string(&record).unwrap(), json);
        assert_eq!(record.line(80), " deepseek-tools: repaired read (a, b)");
        assert_eq!(Record::read(json), Some(record));
        assert_eq!(Record::read(&json.replace('1', "2")), None);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn a_stored_name_gives_a_line_that_fits_and_holds_no_control(
            tool in "[a-z工具\u{0}-\u{a0}\u{202e}]{0,90}", width in 0..120_usize
        ) {
            let json = serde_json::json!({"version": 1, "kind": "refused", "tool": tool, "rules": [tool]});
            let line = Record::read(&json.to_string()).unwrap().line(width);
            prop_assert!(line.width() <= width);
            prop_assert!(!line.contains(|letter: char| letter.is_control() || letter == '\u{202e}'), "{:?}", line);
        }
    }
}
