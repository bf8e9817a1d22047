//! The texts that a conversation has put before the model: all but its own prose and our messages.

use std::collections::VecDeque;
use std::path::PathBuf;

/// More than a context of a million tokens holds. Past it the oldest texts are forgotten.
const MOST_BYTES: usize = 8 << 20;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Origin {
    /// The system prompt, a summary, or another extension's message.
    Instructions,
    User,
    /// A string in a call's arguments that is none of the below.
    Call,
    /// A result that is none of the below.
    Result,
    /// What a read showed of a file, as the host printed it.
    Read(PathBuf),
    /// The content of a write that succeeded.
    Written(PathBuf),
    /// The old text of an edit that succeeded. Its `Inserted` comes next.
    Replaced(PathBuf),
    /// The new text of an edit that succeeded.
    Inserted(PathBuf),
}

#[derive(Debug)]
pub struct Shown {
    pub origin: Origin,
    pub text: String,
}

#[derive(Debug, Default)]
pub struct History {
    texts: VecDeque<Shown>,
    bytes: usize,
    markup_is_subject: bool,
}

impl History {
    pub fn add(&mut self, origin: Origin, text: impl Into<String>) {
        let text = text.into();
        let is_from_outside = matches!(origin, Origin::User | Origin::Result | Origin::Read(_));
        self.markup_is_subject |= is_from_outside && crate::markup::is_mentioned(&text);
        self.bytes += size_of::<Shown>() + text.len();
        self.texts.push_back(Shown { origin, text });
        while self.bytes > MOST_BYTES && self.texts.len() > 1 {
            self.bytes -= self.texts.pop_front().map_or(0, |oldest| size_of::<Shown>() + oldest.text.len());
        }
    }

    /// Oldest first.
    pub fn texts(&self) -> impl DoubleEndedIterator<Item = &Shown> {
        self.texts.iter()
    }

    /// Whether a user's message or a result has mentioned tool-call markup, so that a reply may be about it.
    pub fn markup_is_subject(&self) -> bool {
        self.markup_is_subject
    }
}
