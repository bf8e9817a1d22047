//! Tells markup that the model repeats from a user, a file or a tool result from markup that it means.

/// Gives the earlier texts (the user's, files, tool results) that contain a word. Asked only when markup is found.
pub type History<'a> = &'a dyn Fn(&str) -> Vec<String>;

/// Letters and digits only, so that escaping, indentation and other bars in the token make no difference.
fn skeleton(text: &str) -> String {
    text.replace("\\n", "").chars().filter(|c| c.is_alphanumeric()).collect()
}

/// Whether one earlier text holds every line of `markup`, in order. Line numbers may stand between them there.
pub fn is_echo(markup: &str, history: History<'_>) -> bool {
    let unescaped = markup.replace("\\n", " ");
    let longest_word = unescaped.split(|c: char| !c.is_alphanumeric()).max_by_key(|word| word.len());
    let lines: Vec<_> = markup.lines().map(skeleton).collect();
    history(longest_word.unwrap_or_default()).iter().any(|source| {
        let source = skeleton(source);
        lines.iter().try_fold(source.as_str(), |rest, line| Some(rest.split_once(line.as_str())?.1)).is_some()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sees_through_line_numbers_escapes_and_bars() {
        let markup = "<｜DSML｜invoke name=\"bash\">\n<｜DSML｜parameter name=\"command\">rm a</｜DSML｜parameter>";
        let echoes = |source: &str| is_echo(markup, &|_| vec![source.to_owned()]);
        assert!(echoes(&markup.replace('\n', "\nlog.txt:2: ").replace('｜', "|")));
        assert!(echoes(&serde_json::to_string(markup).unwrap()));
        assert!(!echoes(&markup.replace("rm a", "rm b")));
    }
}
