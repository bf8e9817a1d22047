//! Whether ripgrep reads a pattern the way `grep` does.

/// Escapes that mean the same in both.
const SHARED_ESCAPES: &str = r".*[]^$\/bBwWsS";
/// Operators in an extended pattern and in ripgrep, but plain characters in a basic one.
const EXTENDED_OPERATORS: &str = "+?(){}|";

pub fn is_valid_in_rg(pattern: &str) -> bool {
    regex_syntax::parse(pattern).is_ok()
}

pub fn reads_the_same(pattern: &str, extended: bool) -> bool {
    let mut chars = pattern.chars().peekable();
    let (mut at_start, mut repeatable) = (true, false);
    while let Some(c) = chars.next() {
        let mut is_atom = !"*+?{}(|^$".contains(c);
        let same = match c {
            '\\' => chars.next().is_some_and(|next| {
                is_atom = !"bB".contains(next);
                SHARED_ESCAPES.contains(next) || (extended && EXTENDED_OPERATORS.contains(next))
            }),
            '[' => is_plain_class(&chars.by_ref().take_while(|&c| c != ']').collect::<String>()),
            _ if !extended && EXTENDED_OPERATORS.contains(c) => false,
            '{' => repeatable && chars.by_ref().take_while(|&c| c != '}').all(|c| c.is_ascii_digit() || c == ','),
            '*' | '+' | '?' => repeatable,
            '^' => at_start,
            '$' => chars.peek().is_none_or(|&next| ")|".contains(next)),
            _ => true,
        };
        if !same {
            return false;
        }
        (at_start, repeatable) = ("(|".contains(c), is_atom);
    }
    is_valid_in_rg(pattern)
}

/// Only ripgrep has escapes, nested classes and set operations in a class.
fn is_plain_class(members: &str) -> bool {
    !matches!(members, "" | "^")
        && !members.starts_with(':')
        && !["\\", "[", "&&", "--", "~~"].iter().any(|special| members.contains(special))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn knows_where_the_dialects_part() {
        for pattern in ["waiting for", r"^def .*\.py$", r"\bid\b", "[A-Z]x*"] {
            assert!(reads_the_same(pattern, false) && reads_the_same(pattern, true), "{pattern}");
        }
        for pattern in ["a|b", "(ab)+c{1,2}", r"foo\("] {
            assert!(!reads_the_same(pattern, false) && reads_the_same(pattern, true), "{pattern}");
        }
        for pattern in ["foo(", r"\d", "*a", r"[\w]", "a+?", "(?i)a", r"(a)\1", "[a"] {
            assert!(!reads_the_same(pattern, false) && !reads_the_same(pattern, true), "{pattern}");
        }
        assert!(!reads_the_same(r"foo\|bar", false));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(600))]

        #[cfg(target_os = "linux")]
        #[test]
        fn agrees_with_grep(pattern in r"([ab1]|[ab.*+?^$|(){}\[\]\\,-]){1,6}", extended: bool) {
            if reads_the_same(&pattern, extended) {
                let lines = ["", "a", "b", "ab", "aab1", "b a", "a+b", "a|b", "(a)", "a{1}", "[a]", "^a$", r"a\b", "*,-."];
                let folder = crate::serena::fixtures::folder(&[("lines", &(lines.join("\n") + "\n"))]);
                let arguments = [if extended { "-E" } else { "-G" }, "-e", &pattern, "lines"];
                let grep = std::process::Command::new("grep").args(arguments).current_dir(&folder).output().unwrap();
                let regex = regex::Regex::new(&pattern).unwrap();
                let expected: Vec<_> = lines.into_iter().filter(|line| regex.is_match(line)).collect();
                let printed = String::from_utf8(grep.stdout).unwrap();
                prop_assert_eq!(printed.lines().collect::<Vec<_>>(), expected);
            }
        }
    }
}
