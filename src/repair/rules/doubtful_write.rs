//! `escaped-content`, `emptied-file` and `elided-content`: a valid write that may destroy what the model meant to keep.
//!
//! Each may be meant, so nothing is changed.

use std::collections::HashSet;

use once_cell::sync::Lazy;
use regex::Regex;

use crate::host::Role;
use crate::json;
use crate::repair::attempt::Attempt;
use crate::repair::refusal::OrRefusal;
use crate::repair::rule::{Certainty, Rule};
use crate::text::has_ellipsis;
use crate::value::{Object, Text, Value};

pub static ESCAPED: Rule = Rule::recovery(
    "escaped-content",
    Certainty::Doubtful(r"the content has no line break, so each `\n` in it would be written as a backslash and an n."),
);
pub static EMPTIED: Rule = Rule::recovery(
    "emptied-file",
    Certainty::Doubtful("the content is empty, so all that the file holds would be lost."),
);
pub static ELIDED: Rule = Rule::recovery(
    "elided-content",
    Certainty::Doubtful(
        "the content would replace the whole file, and it has a comment with an ellipsis in place of most of its lines.",
    ),
);

/// What starts a comment in some language, or an aside in prose.
static COMMENT: Lazy<Regex> = Lazy::new(|| {
    let forms = [
        r"(?:^|[\s{};,)])(?://|#[^\[]|--[\s.…])",
        r"/\*|<!--|\{[#-]|<%[#-]|@\*|\(\*\s",
        r#"^(?:[;%]|::|"""|'''|(?:[*!'"]|REM|rem)\s)"#,
        r"^(?:\.\.\.\s|…).*(?:\.\.\.|…)$",
        r#"^[\[(（](?:\.\.\.(?:\s.*)?|….*|[^,'"]*\s[^,'"]*(?:\.\.\.|…))[\])）]$"#,
    ];
    Regex::new(&forms.join("|")).unwrap()
});

pub fn notice_escapes(attempt: &mut Attempt<'_>, arguments: &mut Object) -> OrRefusal {
    notice(attempt, &ESCAPED, arguments, |content, _| {
        !tail(content).contains('\n') && !content.contains(['\n', '\r']) && json::escaped_line_breaks(content) > 1
    })
}

pub fn notice_emptying(attempt: &mut Attempt<'_>, arguments: &mut Object) -> OrRefusal {
    let is_blank = |text: &str| text.trim().is_empty();
    notice(attempt, &EMPTIED, arguments, |content, file| {
        is_blank(&tail(content)) && is_blank(content) && file().is_some_and(|file| !is_blank(&file))
    })
}

pub fn notice_elision(attempt: &mut Attempt<'_>, arguments: &mut Object) -> OrRefusal {
    notice(attempt, &ELIDED, arguments, |content, file| file().is_some_and(|file| is_elided(content, &file)))
}

#[allow(clippy::unnecessary_wraps, reason = "the hooks have this signature")]
fn notice(
    attempt: &mut Attempt<'_>,
    rule: &'static Rule,
    arguments: &Object,
    is_doubtful: impl Fn(&Text, &dyn Fn() -> Option<String>) -> bool,
) -> OrRefusal {
    let target = attempt.target;
    // The file as it is now serves even if another call runs first: a question changes nothing.
    let file = || target.options.project?.read(target.text_of(arguments, "path")?);
    if let Some(field) = target.is(Role::Write).then(|| target.own("content")).flatten()
        && let Some(Value::String(content)) = arguments.get(&field.name)
        && is_doubtful(content, &file)
    {
        attempt.rules.add(rule);
    }
    Ok(())
}

/// The end of a long content, which mostly settles a doubt without a copy of the whole.
fn tail(content: &Text) -> String {
    if let Text::Held(held) = content { held.tail() } else { String::new() }
}

fn is_elided(content: &str, file: &str) -> bool {
    let lines = |text| str::lines(text).map(str::trim);
    // In a code span, as in `fail(...)`, an ellipsis only shortens a name.
    let elides = |comment: &str| comment.split('`').step_by(2).any(has_ellipsis);
    let is_elision =
        |line: &&str| has_ellipsis(line) && COMMENT.find(line).is_some_and(|it| elides(&line[it.start()..]));
    let elisions: Vec<_> = lines(content).filter(is_elision).collect();
    if elisions.is_empty() {
        return false;
    }
    let (old, new): (HashSet<_>, HashSet<_>) = (lines(file).collect(), lines(content).collect());
    let (kept, dropped): (Vec<_>, Vec<_>) = lines(file).partition(|line| new.contains(line));
    let size = |lines: Vec<&str>| lines.into_iter().map(str::len).sum::<usize>();
    elisions.iter().any(|line| !old.contains(line)) && size(dropped) > size(kept)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::project::Project;
    use crate::repair::tests::TOOLBOX;
    use crate::repair::{Arguments, Call, Options, Status, judge_call};

    const FILE: &str = "// Tides...\nfn low() {\n    six();\n}\n\nfn high() {\n    twelve();\n}\n";

    fn doubt(path: &str, content: &str) -> Option<&'static Rule> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("old"), FILE).unwrap();
        let project = Project::new(folder.path());
        let arguments = Arguments::Text(json!({"path": path, "content": content}).to_string().into());
        let options = Options { project: Some(&project), ..Options::default() };
        let verdict = judge_call(&TOOLBOX, Call { name: "write".into(), arguments }, &options);
        assert_eq!(matches!(verdict.status, Status::Asked(_)), !verdict.rules.is_empty());
        verdict.rules.iter().next()
    }

    #[test]
    fn asks_about_line_breaks_that_were_escaped_twice() {
        for content in [r"a\nb\n", r#"f(\"a\")\ng()\nh()"#, r"# isn't\n\nisn't"] {
            assert_eq!(doubt("new", content), Some(&ESCAPED), "{content}");
        }
        for content in [r"a\nb", r#"{"a": "b\nc\nd"}"#, r"printf 'a\nb\nc'", "a\\nb\\nc\nd", r"a\\nb\\nc"] {
            assert_eq!(doubt("new", content), None, "{content}");
        }
    }

    #[test]
    fn asks_before_a_file_is_emptied() {
        assert_eq!([doubt("old", ""), doubt("old", "\n"), doubt("new", "")], [Some(&EMPTIED), Some(&EMPTIED), None]);
    }

    #[test]
    fn asks_about_an_ellipsis_in_place_of_most_of_a_file() {
        for comment in [
            "// ... as before ...",
            "# 其余代码不变……",
            "{/* Rest unverändert... */}",
            "<!-- … -->",
            "-- le reste...",
            ";; ...",
            "#...",
            r#""""... as before ...""""#,
            "... as before ...",
            "' ... as before",
            "fn low() { /* ... */ }",
            "[... the other sections ...]",
            "(rest of the file...)",
        ] {
            assert_eq!(doubt("old", &format!("{comment}\nfn slack() {{}}\n")), Some(&ELIDED), "{comment}");
            assert_eq!(doubt("old", &format!("{FILE}{comment}\n")), None, "{comment}");
            assert_eq!(doubt("new", comment), None, "{comment}");
        }
        for line in [
            "// Tides...",
            "// slack",
            "# See `fail(...)`.",
            "run [FILE...]",
            r#"#[error("Wait...")]"#,
            "f(...rest) // all",
            "[...a, b]",
            "say(\"Wait...\")",
            "    ...",
            "'Wait...',",
        ] {
            assert_eq!(doubt("old", &format!("{line}\n")), None, "{line}");
        }
    }
}
