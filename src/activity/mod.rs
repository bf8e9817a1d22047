//! What the extension did in a conversation, as names and counts.

mod latest;
mod layout;
pub mod report;
mod sketch;
mod tally;

use serde::{Deserialize, Serialize};

pub use latest::Latest;
pub use sketch::{sketch, sketch_each, sketch_text};
pub use tally::{Counts, Tally};

use crate::text::label;

/// The `customType` of our entries in Pi's conversation files.
pub const ENTRY_TYPE: &str = "pi-deepseek-tools";
/// Raised when an older reader would misread an entry. Entries of another version are skipped.
const FORMAT_VERSION: u32 = 1;
const MOST_RULES: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ActivityKind {
    Repaired,
    Refused,
    Asked,
    Blocked,
    Retried,
    Nudged,
    Stopped,
    Billed,
}

impl ActivityKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Repaired => "repaired",
            Self::Refused => "refused",
            Self::Asked => "asked",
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
    pub kind: ActivityKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    pub rules: Vec<String>,
    /// The dialect of markup that leaked. The history keeps no other trace of it once the reply is repaired.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dialect: Option<String>,
}

impl Record {
    /// Names may come from a model or an edited file, so each is made safe to show.
    pub fn new(kind: ActivityKind, tool: Option<&str>, rules: &[String]) -> Self {
        let mut labels = Vec::new();
        for rule in rules.iter().map(|rule| label(rule)) {
            if labels.len() < MOST_RULES && !labels.contains(&rule) {
                labels.push(rule);
            }
        }
        Self { version: FORMAT_VERSION, kind, tool: tool.map(label), rules: labels, dialect: None }
    }

    pub fn with_dialect(self, dialect: Option<&str>) -> Self {
        Self { dialect: dialect.map(label), ..self }
    }

    /// Reads a stored entry's `data`. `None` when it is damaged or of another version.
    pub fn read(json: &str) -> Option<Self> {
        let stored = serde_json::from_str::<Self>(json).ok().filter(|stored| stored.version == FORMAT_VERSION)?;
        Some(Self::new(stored.kind, stored.tool.as_deref(), &stored.rules).with_dialect(stored.dialect.as_deref()))
    }

    /// A stopped run shows its own error, and a billed call its own result.
    pub fn has_line(&self) -> bool {
        !matches!(self.kind, ActivityKind::Stopped | ActivityKind::Billed)
    }

    /// What the transcript shows: one line, or more where `width` would cut a name.
    pub fn lines(&self, width: usize) -> Vec<String> {
        let lines = layout::wrap(&format!("deepseek-tools: {}", self.summary()), (" ", "   "), width);
        lines.into_iter().map(|line| layout::fit(line, width)).collect()
    }

    fn summary(&self) -> String {
        let tool = self.tool.as_ref().map(|tool| format!(" {tool}")).unwrap_or_default();
        let rules = if self.rules.is_empty() { String::new() } else { format!(" ({})", self.rules.join(", ")) };
        format!("{}{tool}{rules}", self.kind.name())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use unicode_width::UnicodeWidthStr;

    use super::*;

    #[test]
    fn the_stored_form_is_versioned() {
        let record = Record::new(ActivityKind::Repaired, Some("read"), &["a".into(), "b".into(), "a".into()]);
        let json = r#"{"version":1,"kind":"repaired","tool":"read","rules":["a","b"]}"#;
        assert_eq!(serde_json::to_string(&record).unwrap(), json);
        assert_eq!(record.lines(80), [" deepseek-tools: repaired read (a, b)"]);
        assert_eq!(record.lines(34), [" deepseek-tools: repaired read (a,", "   b)"]);
        assert_eq!(Record::read(json), Some(record));
        assert_eq!(Record::read(&json.replace('1', "2")), None);
    }

    #[test]
    fn the_dialect_is_stored_and_read_back() {
        let json =
            serde_json::to_string(&Record::new(ActivityKind::Asked, None, &[]).with_dialect(Some("dsml"))).unwrap();
        assert_eq!(json, r#"{"version":1,"kind":"asked","rules":[],"dialect":"dsml"}"#);
        assert_eq!(Record::read(&json).unwrap().dialect.as_deref(), Some("dsml"));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn a_stored_name_gives_a_line_that_fits_and_holds_no_control(
            tool in "[a-z工具\u{0}-\u{a0}\u{202e}]{0,90}", width in 0..120_usize
        ) {
            let json = serde_json::json!({"version": 1, "kind": "refused", "tool": tool, "rules": [tool]});
            for line in Record::read(&json.to_string()).unwrap().lines(width) {
                prop_assert!(line.width() <= width);
                prop_assert!(!line.contains(|letter: char| letter.is_control() || letter == '\u{202e}'), "{:?}", line);
            }
        }
    }
}
