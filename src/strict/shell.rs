//! Reads a command line that is one simple command of literal words.

use once_cell::sync::Lazy;
use regex::Regex;

/// Anything longer is left alone, which bounds the patterns and globs that are compiled from its words.
const LONGEST_COMMAND: usize = 1024;

/// A line on which the shell does nothing but split words and remove quotes.
static PLAIN_LINE: Lazy<Regex> = Lazy::new(|| {
    let bare = r#"[^ \t\n'"\\|&;<>()$`*?\[{~#]"#;
    // A `$` before the closing quote expands nothing, as in the pattern "end$".
    let quoted = r#"\\.|'[^'\n]*'|"(?:[^"\\$`\n]|\\.)*\$?""#;
    let word = format!("(?:{bare}|{quoted})(?:{bare}|{quoted}|#)*");
    let gap = r"(?:[ \t]| \\\n)+";
    Regex::new(&format!(r"^[ \t\n]*{word}(?:{gap}{word})*(?:{gap}#.*)?[ \t\n]*$")).expect("the pattern is valid")
});

/// The words that the program would receive, its name first. `None` for anything in which the shell does more than
/// remove quotes (pipelines, lists, redirects, assignments, expansions, globs), and for what does not parse.
pub fn simple_command(line: &str) -> Option<Vec<String>> {
    let has_control = || line.contains(|c: char| c.is_control() && c != '\n' && c != '\t');
    if line.len() > LONGEST_COMMAND || has_control() || !PLAIN_LINE.is_match(line) {
        return None;
    }
    // `shlex` would make an empty word of a continuation.
    let words = shlex::split(&line.replace(" \\\n", " "))?;
    // In first place, these start an assignment or a negation.
    (!words.first()?.contains(['=', '!'])).then_some(words)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn removes_quotes() {
        for (line, words) in [
            ("  cat \\\n a\n", &["cat", "a"][..]),
            (r#"cat my\ notes 'a(1)'"b" \* # why"#, &["cat", "my notes", "a(1)b", "*"]),
            (r#"grep -C 2 "a\.b$" --include='*.py' '<<<'"#, &["grep", "-C", "2", r"a\.b$", "--include=*.py", "<<<"]),
        ] {
            assert_eq!(simple_command(line).unwrap_or_default(), words);
        }
    }

    #[test]
    fn leaves_real_shell_work_alone() {
        let lines = "a | b,a && b,a; b,a &,a\nb,a > b,a < b,a 2>&1,A=1 a,a $B,a \"$B\",a $(b),a `b`,a <(b),a *.py,a b?,\
                     a [bc],a {1..3},a ~,a $'b',(a),! a,a 'b,a <<E\nb\nE,";
        for line in lines.split(',').chain([r#"""\ #\$($("""#, "+\\ \\\n\\ #<<"]) {
            assert_eq!(simple_command(line), None, "{line}");
        }
    }

    #[test]
    fn stops_at_the_limit() {
        let line = format!("cat {}", "a".repeat(LONGEST_COMMAND - 4));
        assert!(simple_command(&line).is_some());
        assert_eq!(simple_command(&(line + "a")), None);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(800))]

        #[cfg(unix)]
        #[test]
        fn agrees_with_bash(rest in r#"([ab1é=. ]|[ab '"\\]|[$*#~{},!(|;\n\t\]-]| \\\n){1,9}"#) {
            let line = format!(r"printf '%s\0' start {rest}");
            if let Some(words) = simple_command(&line) {
                let folder = crate::serena::fixtures::folder(&[("a", "")]);
                let bash = std::process::Command::new("bash").args(["-c", &line]).current_dir(&folder).output().unwrap();
                let printed = String::from_utf8(bash.stdout).unwrap();
                prop_assert_eq!(printed.split_terminator('\0').collect::<Vec<_>>(), &words[2..]);
            }
        }
    }
}
