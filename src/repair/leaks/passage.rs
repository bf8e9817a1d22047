//! One block of text or reasoning, with its markup.

use crate::markup::{self, Leak, Scan};
use crate::repair::Toolbox;
use crate::repair::rules::wrong_tool_name;

pub struct Passage<'a> {
    pub index: usize,
    pub text: &'a str,
    pub is_reasoning: bool,
    pub scan: Scan,
}

impl<'a> Passage<'a> {
    pub fn new(toolbox: &Toolbox, index: usize, text: &'a str, is_reasoning: bool) -> Self {
        Self { index, text, is_reasoning, scan: markup::scan(text, &|name| is_active(toolbox, name)) }
    }

    pub fn says_something(&self) -> bool {
        !self.scan.leaks.is_empty() || self.scan.broken.is_some() || !markup::is_no_answer(self.text)
    }

    /// A run takes up the tags that belong to it, so any other after it may begin a call that is cut off.
    pub fn ends_with(&self, leak: &Leak) -> bool {
        let rest = self.text[leak.span.end..].trim_start();
        !rest.starts_with('<') && markup::is_no_answer(rest)
    }
}

pub fn is_active(toolbox: &Toolbox, name: &str) -> bool {
    wrong_tool_name::candidates(toolbox, name).exist()
}
