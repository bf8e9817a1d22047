//! Tells markup that the model repeats from a user, a file or a tool result from markup that it means.

use std::cmp::Reverse;

use crate::history::Shown;

/// Only a text with this many of the markup's longest words is copied and compared.
const WORDS_SOUGHT: usize = 8;

/// Letters and digits only, so that escaping, indentation and other bars in the token make no difference.
fn skeleton(text: &str) -> String {
    text.replace("\\n", "").chars().filter(|c| c.is_alphanumeric()).collect()
}

/// Whether one earlier text holds every line of `markup`, in order. Line numbers may stand between them there.
pub fn is_echo<'a>(markup: &str, texts: impl Iterator<Item = &'a Shown>) -> bool {
    let unescaped = markup.replace("\\n", " ");
    let mut words: Vec<_> = unescaped.split(|c: char| !c.is_alphanumeric()).collect();
    words.sort_unstable_by_key(|word| (Reverse(word.len()), *word));
    words.dedup();
    words.truncate(WORDS_SOUGHT);
    let lines: Vec<_> = markup.lines().map(skeleton).collect();
    texts.filter(|source| words.iter().all(|word| source.text.contains(word))).any(|source| {
        let source = skeleton(&source.text);
        lines.iter().try_fold(source.as_str(), |rest, line| Some(rest.split_once(line.as_str())?.1)).is_some()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sees_through_line_numbers_escapes_and_bars() {
        let markup = "<｜DSML｜invoke name=\"bash\">\n<｜DSML｜parameter name=\"command\">rm a</｜DSML｜parameter>";
        let echoes = |source: &str| {
            is_echo(markup, [Shown { origin: crate::history::Origin::User, text: source.into() }].iter())
        };
        assert!(echoes(&markup.replace('\n', "\nlog.txt:2: ").replace('｜', "|")));
        assert!(echoes(&serde_json::to_string(markup).unwrap()));
        assert!(!echoes(&markup.replace("rm a", "rm b")));
    }
}
