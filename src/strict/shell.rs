//! Reads a command line that is one simple command of literal words.

use tree_sitter::{Node, Parser};

/// Anything longer is not read: the parser recovers from some errors in quadratic time.
pub const LONGEST_COMMAND: usize = 1024;

/// The grammar's scanner keeps open here-documents in a 1 KB buffer and aborts the process when they overflow it.
const LONGEST_WITH_HEREDOC: usize = 200;

/// The words that the program would receive, its name first. `None` for anything in which the shell does more than
/// remove quotes (pipelines, lists, redirects, assignments, expansions, globs), and for what does not parse.
pub fn simple_command(line: &str) -> Option<Vec<String>> {
    let longest = if line.contains("<<") { LONGEST_WITH_HEREDOC } else { LONGEST_COMMAND };
    if line.len() > longest || line.contains(|c: char| c.is_control() && c != '\n' && c != '\t') {
        return None;
    }
    // The grammar misreads some line breaks, so the only ones allowed are continuations between words.
    let joined = line.replace(" \\\n", " ");
    if joined.trim_matches([' ', '\t', '\n']).contains('\n') || joined.contains("\\\n") {
        return None;
    }
    // It also takes an escaped blank for the end of a word, and so a `#` after one for a comment.
    if joined.contains("\\ #") || joined.contains("\\\t#") {
        return None;
    }
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    let tree = parser.parse(line, None)?;
    let statements: Vec<_> = children(tree.root_node()).filter(|node| node.kind() != "comment").collect();
    let [command] = statements[..] else { return None };
    if tree.root_node().has_error() || command.kind() != "command" {
        return None;
    }
    let words = shlex::split(&joined)?;
    // The two disagree on the number of words only around escaped blanks, where it is safest to say nothing.
    let is_plain = words.len() == children(command).count() && children(command).all(|word| is_literal(word, line));
    is_plain.then_some(words)
}

fn children(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.children(&mut node.walk()).collect::<Vec<_>>().into_iter()
}

fn is_literal(node: Node, line: &str) -> bool {
    match node.kind() {
        _ if line[node.byte_range()].contains('\n') => false,
        "command_name" | "concatenation" | "string" => children(node).all(|part| is_literal(part, line)),
        "word" | "number" => !has_unescaped(&line[node.byte_range()], "*?[{~$`"),
        "string_content" => !has_unescaped(&line[node.byte_range()], "`"),
        "raw_string" => true,
        "\"" => !line[node.byte_range()].contains(['$', '`']),
        // As in the pattern "end$".
        "$" => {
            node.parent().is_some_and(|parent| parent.kind() == "string" && parent.end_byte() == node.end_byte() + 1)
        }
        _ => false,
    }
}

fn has_unescaped(text: &str, special: &str) -> bool {
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        if c == '\\' {
            chars.next();
        } else if special.contains(c) {
            return true;
        }
    }
    false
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
    fn survives_deep_and_long_input() {
        for depth in [60, 200, 10_000] {
            for (open, close) in [("(", ")"), ("$(", ")"), ("\"$(", ""), ("<<a ", ""), ("${a:-", "}")] {
                assert_eq!(simple_command(&format!("cat {}a{}", open.repeat(depth), close.repeat(depth))), None);
            }
        }
        for length in 1000..1030 {
            assert_eq!(simple_command(&format!("cat <<{}\nb\n", "a".repeat(length))), None);
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(1500))]

        #[cfg(unix)]
        #[test]
        fn agrees_with_bash(rest in r#"([ab1é=. ]|[ab '"\\]|[$*#~{},!(|;\n-]){1,9}"#) {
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
