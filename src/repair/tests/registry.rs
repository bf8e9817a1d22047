//! The registry, and the policy that reads it.

use super::*;
use crate::repair::rules::REGISTRY;

#[test]
fn the_docs_list_every_rule_and_no_other() {
    let rows =
        include_str!("../../../docs/rules.md").lines().filter_map(|line| line.strip_prefix("| `")?.split_once('`'));
    let mut documented: Vec<_> = rows.map(|(name, _)| name).filter(|name| name.contains('-')).collect();
    let mut names: Vec<_> = rule_names().collect();
    documented.sort_unstable();
    names.sort_unstable();
    assert_eq!(documented, names);
}

#[test]
fn no_rule_is_listed_twice() {
    assert_eq!(rule_names().collect::<std::collections::HashSet<_>>().len(), REGISTRY.len());
}

#[test]
fn a_rule_that_is_switched_off_leaves_the_others_on() {
    let judge = |off: &str, name: &str, text: &str| {
        let call = Call { name: name.into(), arguments: Arguments::Text(Text::Owned(text.into())) };
        judge_call(&TOOLBOX, call, &Options { disabled: &[off.into()], ..Options::default() })
    };
    let verdict = judge("autolinked-path", "read", r#"{"path":"[a.md](http://a.md)","limit":null}"#);
    assert_eq!(verdict.arguments, [parsed(r#"{"path":"[a.md](http://a.md)"}"#).into_object().unwrap()]);
    assert_eq!(judge("wrong-tool-name", "Bash", r#"{"command":"a"}"#).status, Status::UnknownTool);
    assert_eq!(judge("null-required", "write", r#"{"path":"a","content":null}"#).status, Status::Unjudged);
}

fn decide(tool: &str, rule: &'static Rule, asked: &str) -> Status {
    let object = |text| parsed(text).into_object().unwrap();
    let verdict =
        Verdict { arguments: vec![object(r#"{"command":"a"}"#)], rules: rule.into(), ..Verdict::of(Status::Repaired) };
    let asked = [AskedCall { tool: "bash".into(), arguments: object(asked) }];
    policy::decide(TOOLBOX.named(tool).unwrap(), verdict, &Options { asked: &asked, ..Options::default() }).status
}

#[test]
fn a_doubt_takes_the_models_word_unless_the_tool_only_reads() {
    static DOUBT: Rule = Rule::recovery("doubt", Certainty::Doubtful("it is odd."));
    assert_eq!(decide("read", &DOUBT, "{}"), Status::Unchanged);
    assert!(matches!(decide("bash", &DOUBT, r#"{"command":"b"}"#), Status::Asked(_)));
    assert!(matches!(decide("tag", &DOUBT, r#"{"command":"a"}"#), Status::Asked(_)));
    assert_eq!(decide("bash", &DOUBT, r#"{"command":"a","timeout":5}"#), Status::Unchanged);
}

#[test]
fn a_guess_only_ever_reads() {
    static GUESS: Rule = Rule::recovery("guess", Certainty::Guess("send it plainly."));
    assert_eq!(decide("read", &GUESS, "{}"), Status::Repaired);
    assert!(matches!(decide("bash", &GUESS, r#"{"command":"a"}"#), Status::Refused(_)));
}
