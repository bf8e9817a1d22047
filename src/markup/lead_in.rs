//! What the sentence above a piece of markup says of it.

use once_cell::sync::Lazy;
use regex::Regex;

/// Only this many bytes are read, so that many calls on one line take linear time.
const LONGEST_SENTENCE: usize = 400;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// These make an example of what follows, whatever else the sentence says.
static SHOWS: Lazy<Regex> = Lazy::new(|| {
    pattern(
        "(?:for example|for instance|e\\.g\\.|例如|比如)[,:：]*$|looks? (?:something )?like (?:this|so|the following)|\
         ^something like|^(?:now|next|first|then),? (?:an |another )?example:$|\
         (?:here is|here's|(?:this|below|following) is|give you|show you) (?:an?|one|another) (?:[a-z]+ )?(?:example|sample)|\
         (?:not|n't|never) (?:run|send|execute) (?:it|this)[:.]?$|举个例|举例|不要(?:运行|执行)[它这]",
    )
});

/// The model announces a step of its own, in which "example" or "format" may be anything.
static ACTS: Lazy<Regex> = Lazy::new(|| {
    pattern(
        "(?-u:\\b)(?:let me|let's|i'll|i will|going to|time to|(?:i|we) (?:need|should|must|have to)|now|again)(?-u:\\b)|\
         ^(?:[a-z]{2,}ing|next|first|then|(?:read|write|check|create|add|fix|update|edit|run|open|list) (?:the|an?))\
         (?-u:\\b)|让我|我[来先将会们]|现在|接下来|先",
    )
});

static NAMES_EXAMPLE: Lazy<Regex> = Lazy::new(|| {
    pattern(
        "(?-u:\\b)(?:examples?|sample|like this|like so|looks? like|format|syntax|template|markup|dsml|would)(?-u:\\b)|\
         示例|例子|格式|语法|像这样|形如",
    )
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

    fn ends_in_colon(&self) -> bool {
        self.0.ends_with([':', '：'])
    }

    pub fn announces_step(&self) -> bool {
        ACTS.is_match(&self.0)
    }

    pub fn presents_example(&self) -> bool {
        SHOWS.is_match(&self.0) || (self.introduces_text() && NAMES_EXAMPLE.is_match(&self.0))
    }

    /// Whether what follows completes the sentence, as after "The closer is:".
    pub fn introduces_text(&self) -> bool {
        let breaks_off = [" is", " are", " with", " like", "是"].iter().any(|word| self.0.ends_with(word));
        (self.ends_in_colon() || breaks_off) && !self.announces_step()
    }
}
