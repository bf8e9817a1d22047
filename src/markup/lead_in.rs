//! What the sentence above a piece of markup says of it.

use once_cell::sync::Lazy;
use regex::Regex;

/// Only this many bytes are read, so that many calls on one line take linear time.
const LONGEST_SENTENCE: usize = 400;

fn any_of(phrases: &[&str], then: &str) -> Regex {
    let source = format!("(?:{}){then}", phrases.join("|")).replace(r"\b", r"(?-u:\b)");
    Regex::new(&source).expect("a valid pattern")
}

/// Each must end the sentence. Elsewhere such words are the subject of the work: "It looks like this file is missing".
static SHOWS: Lazy<Regex> = Lazy::new(|| {
    let phrases = [
        r"\bfor (?:example|instance)|\be\.g",
        r"\blooks? (?:something )?like (?:this|so|the following)|^something like(?: this)?",
        r"^(?:(?:now|next|first|then),? )?(?:an |another )?example(?: call)?",
        r"\b(?:here is|here's|(?:this|below|following) is|give you|show you) (?:an?|one|another) (?:[a-z]+ )?(?:example|sample)(?: call| of [^,]*)?",
        r"\bhere(?: is|'s) the (?:format|syntax|markup)|\b(?:format|syntax|markup) (?:is|would be)(?: as follows)?",
        r"\bwould (?:send|emit|look like)|\b(?:do not|don't|never) (?:run|send|execute) (?:it|this)",
        "例如|比如|举个例子?|举例(?:来说)?|形如|(?:示例|例子|格式|语法)(?:如下|是|为)|^(?:示例|例子)|不要(?:运行|执行)(?:它|这个?)",
    ];
    any_of(&phrases, "[.,:，：]*$")
});

/// The model announces a step of its own.
static ACTS: Lazy<Regex> = Lazy::new(|| {
    let phrases = [
        r"\b(?:let me|let's|i'll|i'm|i will|going to|time to|(?:i|we) (?:need|want|should|must|have to)|now|again)\b",
        r"(?:^|, )(?:[a-z]{2,}ing|next|first|then|finally|to)\b",
        r"(?:^|, )(?:read|write|check|verify|create|add|fix|update|apply|edit|run|open|list) (?:the|an?)\b",
        "让我|我[来先将会们要需]|现在|接下来|先|然后|查看|检查|运行",
    ];
    any_of(&phrases, "")
});

pub struct LeadIn(String);

impl LeadIn {
    /// The last sentence of `before`.
    pub fn of(before: &str) -> Self {
        let end = before[before.ceil_char_boundary(before.len().saturating_sub(LONGEST_SENTENCE))..].trim_end();
        let line = end.lines().next_back().unwrap_or_default().to_lowercase().replace('’', "'").replace('*', "");
        let sentences = line.split(". ").flat_map(|part| part.split_terminator(['!', '?', '。', '！', '？']));
        Self(sentences.last().unwrap_or_default().trim().into())
    }

    pub fn announces_step(&self) -> bool {
        ACTS.is_match(&self.0)
    }

    pub fn presents_example(&self) -> bool {
        SHOWS.is_match(&self.0)
    }

    /// Whether it names what follows, as "Config:" does.
    pub fn is_label(&self) -> bool {
        self.0.ends_with([':', '：']) && !self.announces_step()
    }

    /// Whether what follows completes it, as after "The closer is:".
    pub fn breaks_off(&self) -> bool {
        let words = self.0.trim_end_matches([':', '：']);
        [" is", " are", " with", " like", "是"].iter().any(|word| words.ends_with(word)) && !self.announces_step()
    }
}
