//! Tells markup that the model repeats from a user, a file or a tool result from markup that it means.

use crate::history::Shown;

/// Letters and digits only, so that escaping, indentation and other bars in the token make no difference.
fn skeleton(text: &str) -> String {
    text.replace("\\n", "").chars().filter(|c| c.is_alphanumeric()).collect()
}

/// Whether one earlier text holds every line of `markup`, in order. Line numbers may stand between them there.
pub fn is_echo<'a>(markup: &str, texts: impl Iterator<Item = &'a Shown>) -> bool {
    let unescaped = markup.replace("\\n", " ");
    let longest_word = unescaped.split(|c: char| !c.is_alphanumeric()).max_by_key(|word| word.len());
    let lines: Vec<_> = markup.lines().map(skeleton).collect();
    texts.filter(|source| source.text.contains(longest_word.unwrap_or_default())).any(|source| {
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
