//! `bare-bracket`: a `grep` pattern that is no regular expression, because a bracket in it was meant as text.
//!
//! The bracket is escaped and the rest stays a pattern, since it may be an alternation. One that ripgrep takes is never
//! touched.

use once_cell::sync::Lazy;
use regex::{Captures, Regex};
use regex_syntax::ast::ErrorKind;
use regex_syntax::ast::parse::Parser;

use crate::host::Role;
use crate::repair::attempt::{Attempt, Target};
use crate::repair::refusal::OrRefusal;
use crate::repair::rule::{Certainty, Rule};
use crate::repair::tool::Provenance;
use crate::value::{Object, Value};

pub static RULE: Rule =
    Rule::recovery("bare-bracket", Certainty::Guess("`pattern` is no regular expression. Escape its brackets."));

/// Each takes a parse of the whole pattern.
const MOST_ESCAPED: usize = 16;

/// Brackets that would be pointless in a pattern, as in `main()` and `rows[i]`, and what follows them.
static CODE_BRACKETS: Lazy<Regex> =
    Lazy::new(|| Regex::new(r"\\.|\[\^?[^\]]*[-\\][^\]]*\]|(\([\w\s,.&=<>!'-]*\)|\b\[\w\])([*+?]|\{\d)?").unwrap());

/// A call's bracket that opens nothing, as in `(load(|save)`, where the parser blames the group.
static OPEN_CALL: Lazy<Regex> = Lazy::new(|| Regex::new(r"\w\([|)]").unwrap());

#[allow(clippy::unnecessary_wraps, reason = "the hooks have this signature")]
pub fn escape(attempt: &mut Attempt<'_>, arguments: &mut Object) -> OrRefusal {
    let target = attempt.target;
    if let Some(field) = target.is(Role::Grep).then(|| target.own("pattern")).flatten()
        && let Some(escaped) = target.text_of(arguments, "pattern").and_then(escaped)
        && takes_regex(target, &field.name, arguments)
    {
        attempt.rules.add(&RULE);
        arguments.set(&field.name, escaped.into());
    }
    Ok(())
}

/// Another extension's `grep` may search for plain text, unless it has a switch for that or says otherwise.
fn takes_regex(target: Target<'_>, field: &str, arguments: &Object) -> bool {
    if let Some(literal) = target.own("literal") {
        return arguments.get(&literal.name) != Some(&Value::Bool(true));
    }
    let description = target.compiled.description_of(field).to_lowercase();
    let says = |words: &[&str]| words.iter().any(|word| description.contains(word));
    target.tool.spec.provenance != Provenance::Extension
        || (says(&["regex", "regular expression"]) && !says(&["literal", "fixed", "plain"]))
}

fn escaped(sent: &str) -> Option<String> {
    let parses = |pattern: &str| Parser::new().parse(pattern).is_ok();
    // ripgrep puts the pattern in a group of its own, so it takes `a)(b`.
    if !sent.contains(['(', ')', '[', '{']) || parses(sent) || parses(&format!("(?:{sent})")) {
        return None;
    }
    let mut pattern = with_breaking_brackets_escaped(sent)?;
    // A model that left `{` bare in `main() {` left `()` bare too. As a group that would find nothing, without a word.
    let as_text = CODE_BRACKETS.replace_all(&pattern, |found: &Captures<'_>| match (found.get(1), found.get(2)) {
        (Some(brackets), None) => brackets.as_str().replace('(', r"\(").replace(')', r"\)").replace('[', r"\["),
        _ => found[0].to_owned(),
    });
    if parses(&as_text) {
        pattern = as_text.into_owned();
    }
    Some(pattern)
}

fn with_breaking_brackets_escaped(sent: &str) -> Option<String> {
    let mut pattern = sent.to_owned();
    for _ in 0..=MOST_ESCAPED {
        let Err(error) = Parser::new().parse(&pattern) else { return Some(pattern) };
        let at = error.span().start.offset;
        let up_to_error = &pattern[..pattern.ceil_char_boundary(at + 1)];
        let bracket = match error.kind() {
            ErrorKind::GroupUnclosed => OPEN_CALL.find_at(&pattern, at).map_or(at, |call| call.end() - 2),
            ErrorKind::GroupUnopened | ErrorKind::ClassUnclosed | ErrorKind::RepetitionCountUnclosed => at,
            ErrorKind::RepetitionCountDecimalEmpty => pattern[..at].rfind('{')?,
            ErrorKind::RepetitionMissing if up_to_error.ends_with("(*") => at - 1,
            ErrorKind::RepetitionMissing if up_to_error.ends_with('{') => at,
            _ => return None,
        };
        pattern.insert(bracket, '\\');
        // As an anchor, the `$` of `${` would let nothing match.
        if pattern[..bracket].ends_with('$') && !pattern[..bracket].ends_with(r"\$") {
            pattern.insert(bracket - 1, '\\');
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::escaped;
    use crate::repair::tests::{repairs, untouched};

    #[test]
    fn escapes_what_was_meant_as_text() {
        for (sent, meant) in [
            ("weigh|Crate {", r"weigh|Crate \{"),
            ("{ path }|a{2}", r"\{ path }|a{2}"),
            ("import { a }", r"import \{ a }"),
            ("load(|save(", r"load\(|save\("),
            (r"(get|set)_\w+(", r"(get|set)_\w+\("),
            ("done);", r"done\);"),
            ("rows[", r"rows\["),
            ("&[]", r"&\[]"),
            ("fn main() {", r"fn main\(\) \{"),
            ("rows[i] = {", r"rows\[i] = \{"),
            ("(pub )?[Cc]rate[0-9] {", r"(pub )?[Cc]rate[0-9] \{"),
            ("gr[ae]y {", r"gr[ae]y \{"),
            ("${home}", r"\$\{home}"),
            ("(load(|save()", r"(load\(|save\()"),
            ("f(*args)", r"f\(*args\)"),
        ] {
            repairs("grep", &json!({"pattern": sent}).to_string(), &json!({"pattern": meant}).to_string());
        }
    }

    #[test]
    fn leaves_a_valid_pattern_a_literal_one_and_other_faults() {
        for pattern in ["main()", "a)(b", "a}]", "(?<=a)b {", r"(a)\1", "*.rs", "a{3,1}"] {
            untouched("grep", &json!({"pattern": pattern}).to_string());
        }
        untouched("grep", r#"{"pattern":"Crate {","literal":true}"#);
        untouched("find", r#"{"pattern":"Crate {"}"#);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(500))]

        #[test]
        fn only_backslashes_are_added_and_the_result_is_valid(sent in r"[a1é ,$|*?(){}\[\]\\]{0,10}") {
            if let Some(pattern) = escaped(&sent) {
                prop_assert!(regex_syntax::parse(&sent).is_err() && regex_syntax::parse(&pattern).is_ok(), "{pattern}");
                prop_assert_eq!(pattern.replace('\\', ""), sent.replace('\\', ""));
            }
        }
    }
}
