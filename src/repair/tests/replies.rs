//! The conditions under which leaked calls are recovered.

use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::history::{History, Origin};
use crate::repair::rules::drifted_edit;

fn markup(calls: &[(&str, &str, &str)]) -> String {
    let invoke = |(name, key, value): &(&str, &str, &str)| {
        format!(
            "<｜DSML｜invoke name=\"{name}\">\n<｜DSML｜parameter name=\"{key}\" string=\"true\">{value}</｜DSML｜parameter>\n</｜DSML｜invoke>\n"
        )
    };
    format!("<｜DSML｜tool_calls>\n{}</｜DSML｜tool_calls>", calls.iter().map(invoke).collect::<String>())
}

fn text(text: &str) -> ReplyBlock {
    ReplyBlock::Text(Text::Owned(text.into()))
}

fn thought(text: &str) -> ReplyBlock {
    ReplyBlock::Reasoning(Text::Owned(text.into()))
}

fn call(name: &str, arguments: &Json) -> ReplyBlock {
    ReplyBlock::Call(Call { name: name.into(), arguments: Arguments::Text(Text::Owned(arguments.to_string())) })
}

fn revise(blocks: Vec<ReplyBlock>, prompt: &str) -> Revision {
    revise_with(blocks, prompt, &Options::default())
}

fn revise_with(blocks: Vec<ReplyBlock>, prompt: &str, options: &Options<'_>) -> Revision {
    let mut history = History::default();
    history.add(Origin::User, prompt);
    judge_reply(&TOOLBOX, Reply { blocks, finished: true }, &Options { history: &history, ..*options })
}

fn bash() -> String {
    markup(&[("bash", "command", "a")])
}

fn read() -> String {
    markup(&[("read", "path", "a")])
}

/// The names of the calls that run, or the rule that asks, or `text`. Asking changes nothing.
#[track_caller]
fn outcome(revision: &Revision) -> String {
    let names: Vec<_> = recovered(revision).into_iter().map(|(_, name)| name).collect();
    match &revision.question {
        Some(question) => {
            assert!(names.is_empty() && revision.texts.is_empty() && revision.proven.is_none(), "{revision:?}");
            question.rule.name.into()
        }
        None if names.is_empty() => "text".into(),
        None => names.join(" "),
    }
}

#[track_caller]
fn check(prompt: &str, options: &Options<'_>, cases: &[(&str, &str)]) {
    for (answer, expected) in cases {
        let answer = answer.replace("BASH", &bash()).replace("READ", &read()).replace('~', "｜DSML｜");
        assert_eq!(outcome(&revise_with(vec![text(&answer)], prompt, options)), *expected, "{answer}");
    }
}

fn asked_about(revision: &Revision) -> Vec<AskedCall> {
    let call = |it: &Verdict| AskedCall { tool: it.name.clone().unwrap(), arguments: it.arguments[0].clone() };
    revision.withheld.iter().map(call).collect()
}

fn recovered(revision: &Revision) -> Vec<(usize, &str)> {
    revision.recovered.iter().map(|(after, verdict)| (*after, verdict.name.as_deref().unwrap())).collect()
}

#[test]
fn lifts_calls_from_text_and_repairs_them() {
    let revision = revise(vec![text(&format!("Looking.\n\n{}", markup(&[("read_file", "filePath", "a")])))], "");
    assert_eq!(revision.texts, [(0, "Looking.".into())]);
    assert_eq!(revision.dialect, Some("dsml"));
    assert_eq!(recovered(&revision), [(0, "read")]);
    assert_eq!(revision.recovered[0].1.arguments, [parsed(r#"{"path":"a"}"#).into_object().unwrap()]);
}

#[test]
fn a_reading_call_that_may_be_the_answer_stays_in_the_text() {
    let after = |lead: &str| revise(vec![text(&format!("{lead}\nread({{\"path\": \"a\"}})"))], "");
    assert_eq!((outcome(&after("Write it so:")), after("Write it so:").texts), ("read".into(), vec![]));
    assert_eq!(after("Looking.").texts, [(0, "Looking.".into())]);
}

#[test]
fn reasoning_counts_only_without_an_answer_or_a_call() {
    let leak = thought(&markup(&[("bash", "command", "a")]));
    assert_eq!(revise(vec![leak.clone(), text("(empty)")], "").texts, [(0, "Calling the tool.".into())]);
    assert_eq!(recovered(&revise(vec![leak.clone(), text("No need.")], "")), []);
    assert_eq!(recovered(&revise(vec![leak, call("ls", &json!({}))], "")), []);
}

#[test]
fn what_changes_things_runs_unasked_only_as_the_whole_answer_in_dsml() {
    check(
        "",
        &Options::default(),
        &[
            ("BASH", "bash"),
            ("</think>\nREAD\n\nBASH<｜end▁of▁sentence｜>", "read bash"),
            ("Next.\n\nREAD\n\nAnd.\n\nREAD", "read read"),
            ("Like this:\n\nBASH", "unconfirmed-leak"),
            ("Look.\n\nREAD\n\nAct.\n\nBASH", "unconfirmed-leak"),
            ("Act.\n\nBASH\n\nLook.\n\nREAD", "unconfirmed-leak"),
            ("READ\n\nThat is the format.", "unconfirmed-leak"),
            ("先看一下READ", "read"),
            ("Looking: READ", "read"),
            ("Like this: BASH", "unconfirmed-leak"),
            ("The log holds READ", "unconfirmed-leak"),
            ("<bash><command>a</command></bash>", "unconfirmed-leak"),
            ("Config:\n<find><pattern>a</pattern></find>", "unconfirmed-leak"),
            ("bash\n{\"command\": \"a\"}", "unconfirmed-leak"),
            (r#"{"name": "bash", "arguments": {"command": "a"}}"#, "unconfirmed-leak"),
            (r#"{"name": "ls", "arguments": {}}"#, "ls"),
            ("```\nBASH\n```", "text"),
        ],
    );
    let unfinished = Reply { blocks: vec![text(&bash())], finished: false };
    assert_eq!(outcome(&judge_reply(&TOOLBOX, unfinished, &Options::default())), "text");
}

#[test]
fn a_call_that_is_sent_again_runs_and_shows_that_the_route_leaks() {
    let reply = || vec![text(&format!("Back up.\n\n{}\n\nReset.\n\n{}", bash(), markup(&[("bash", "command", "b")])))];
    let asked = asked_about(&revise(reply(), ""));
    let again = revise_with(reply(), "", &Options { asked: &asked, ..Options::default() });
    assert_eq!((outcome(&again), again.proven), ("bash bash".into(), Some("dsml")));
    assert_eq!(again.texts, [(0, "Back up.\n\nReset.".into())]);
    assert_eq!(
        outcome(&revise_with(reply(), "", &Options { asked: &asked[..1], ..Options::default() })),
        "unconfirmed-leak"
    );
    check(
        "",
        &Options { asked: &asked, ..Options::default() },
        &[("I only showed BASH as a sample.", "unconfirmed-leak")],
    );
    assert_eq!(revise(vec![text(&format!("Look.\n\n{}", read()))], "").proven, None);
}

#[test]
fn a_leaking_route_is_not_asked_again_unless_the_text_asks() {
    check(
        "",
        &Options { leaking: &["dsml".into()], ..Options::default() },
        &[
            ("Ticking `a?.b` and `c ? d : e`.\n\nBASH", "bash"),
            ("Shall I? It cannot be undone.\n\nBASH", "unconfirmed-leak"),
            ("要运行吗？\n\nBASH", "unconfirmed-leak"),
            ("<bash><command>a</command></bash>", "unconfirmed-leak"),
        ],
    );
}

#[test]
fn markup_as_the_subject_is_asked_about_and_never_cut() {
    let options = Options { leaking: &["dsml".into()], ..Options::default() };
    check(
        "What is dsml?",
        &options,
        &[
            ("BASH", "unconfirmed-leak"),
            ("<~invoke name=\"get_weather\"></~invoke>", "text"),
            ("The closer is:\n</~invoke>", "text"),
        ],
    );
    check(&read(), &options, &[("You pasted:\n\nREAD", "unconfirmed-leak")]);
    for answer in [read(), "One.\n</｜DSML｜invoke>\nTwo.".into()] {
        assert_eq!(revise(vec![text(&answer)], "What is DSML?").texts, []);
        assert_eq!(revise(vec![text(&answer)], "").texts.len(), 1);
    }
}

#[test]
fn earlier_calls_in_reasoning_may_be_drafts() {
    let outcome = |reasoning: String| outcome(&revise(vec![thought(&reasoning)], ""));
    assert_eq!(outcome(format!("Why? I must check: {}", bash())), "bash");
    assert_eq!(outcome(format!("{}\n\nNo, rather:\n\n{}", bash(), read())), "unconfirmed-leak");
    assert_eq!(outcome(format!("{}\n\nNo.", bash())), "text");
}

#[test]
fn nothing_that_looks_like_a_call_stops_silently_and_other_markup_is_text() {
    check(
        "",
        &Options::default(),
        &[
            ("READ\n<~invoke name=\"write\">\n<~parameter name=\"content\">a", "lost-call"),
            ("<invoke name=\"bash\"><parameter name=\"command\">a", "lost-call"),
            ("BASH\n<~invoke name=\"write\"></~invoke>", "lost-call"),
            ("BASH\n<~invoke name=\"deploy\"></~invoke>", "inactive-tool"),
            ("Next.\n\n<~invoke name=\"made_up\"></~invoke>", "inactive-tool"),
            ("[[call name=read]][[arg file_path]]a", "call-look-alike"),
            ("Next.\n\n[TOOL_CALLS]ls[ARGS]{}", "call-look-alike"),
            ("<bash>\nmake\n</bash>", "call-look-alike"),
            (r#"["ls"]"#, "text"),
            (r#"{"name": "ls", "version": 1}"#, "text"),
            ("<~toolcall>Read\n\n```json\n{}\n```", "call-look-alike"),
            ("Next.\n</parameter>\n</invoke>", "call-look-alike"),
            ("Next.\n\n<~tool_calls", "call-look-alike"),
            ("</~invoke>", "text"),
            ("<invoke name=\"Ship\" partnerLink=\"a\">\n<toParts/>\n</invoke>", "text"),
            ("<tool id=\"a\" name=\"Grep\" version=\"1\">\n<command>a</command>\n</tool>", "text"),
            ("<tool_call>get_weather<arg_key>city</arg_key><arg_value>Oslo</arg_value></tool_call>", "text"),
            ("<list>\n<item>a</item>\n<item>b</item>\n</list>", "text"),
            ("<edit><by>a</by></edit>", "text"),
            (r#"{"name": "Ada", "arguments": {"path": "a"}}"#, "text"),
        ],
    );
    let beside_a_call = revise(vec![text("read(path=\"a\")\n</invoke>"), call("ls", &json!({}))], "");
    assert_eq!(outcome(&beside_a_call), "text");
    let cut_off_beside = |real| {
        let cut_off = text("<｜DSML｜invoke name=\"bash\">\n<｜DSML｜parameter name=\"command\">ma");
        outcome(&revise(vec![cut_off, real], ""))
    };
    assert_eq!(cut_off_beside(call("bash", &json!({"command": "make"}))), "text");
    assert_eq!(cut_off_beside(call("ls", &json!({}))), "lost-call");
    check("", &Options { recovery: false, ..Options::default() }, &[("READ", "call-look-alike")]);
}

#[test]
fn what_the_model_is_told() {
    let answers = [
        format!("Next.\n\n{}", markup(&[("bash", "command", "a"), ("read", "path", "a")])),
        bash().replace("</｜DSML｜parameter>\n</｜DSML｜invoke>\n</｜DSML｜tool_calls>", ""),
        markup(&[("bash", "command", "a</｜DSML｜parameter>b")]),
        markup(&[("bash", "command", "a"), ("write", "path", "a")]),
        markup(&[("deploy", "command", "a")]),
        "read(path=\"a\")".into(),
        "Next.\n</invoke>".into(),
    ];
    let texts = answers.map(|answer| revise(vec![text(&answer)], "").question.unwrap().text).join("\n\n");
    assert!(!crate::markup::is_mentioned(&texts));
    insta::assert_snapshot!(texts);
}

#[test]
fn only_a_path_a_choice_or_a_command_loses_its_padding() {
    let status = |tool: &str, parameters: &[(&str, &str)]| {
        let parameter =
            |(key, value): &(&str, &str)| format!("<｜DSML｜parameter name=\"{key}\">{value}</｜DSML｜parameter>");
        let leak = format!(
            "<｜DSML｜invoke name=\"{tool}\">{}</｜DSML｜invoke>",
            parameters.iter().map(parameter).collect::<String>()
        );
        revise(vec![text(&leak)], "").recovered.remove(0).1
    };
    for key in ["content", "file_content", "text", "data", "body"] {
        assert!(!status("write", &[("path", "a"), (key, "\n  b\n")]).runs(), "{key}");
        let kept = status("write", &[("path", "\na\n"), (key, "  b\n")]);
        assert_eq!(kept.arguments, [parsed(r#"{"path":"a","content":"  b\n"}"#).into_object().unwrap()]);
    }
    assert!(!status("plan", &[("root", r#"{"title":"a"}"#), ("owner", "\n b\n")]).runs());
    assert!(status("tag", &[("paths", "\n[\"a\"]\n"), ("mode", "\nadd\n")]).runs());
    assert!(status("bash", &[("command", "\na\n")]).runs());
}

#[test]
fn reads_markup_in_a_real_calls_name() {
    let verdict = |name, own| revise(vec![call(name, &own)], "").calls.remove(0).1;
    let name = "write<arg_key>path</arg_key><arg_value>a</arg_value>";
    let merged = verdict(name, json!({"content": "7"}));
    assert_eq!((merged.name.as_deref(), merged.status), (Some("write"), Status::Repaired));
    assert_eq!(merged.arguments, [parsed(r#"{"path":"a","content":"7"}"#).into_object().unwrap()]);
    assert!(!verdict(name, json!({"path": "b", "content": "7"})).runs());
    assert_eq!(verdict("deploy</arg_value>", json!({})), Verdict::of(Status::UnknownTool));
}

#[test]
fn think_text_moves_to_the_reasoning_unless_the_user_named_the_tags() {
    let moved = revise(vec![text("<think>Hm.</think>\n\nFour.</think>")], "");
    assert_eq!((moved.reasoning.as_deref(), &moved.texts[..]), (Some("Hm."), &[(0, "Four.".into())][..]));
    let leaked = revise(vec![text(&format!("<think>Hm.\n\n{}</think>", bash()))], "");
    assert_eq!(
        (outcome(&leaked), leaked.reasoning, leaked.texts),
        ("bash".into(), Some("Hm.".into()), vec![(0, String::new())])
    );
    let requested = revise(vec![text("<thinking>Hm.</thinking>Four.")], "Reason in <thinking> tags.");
    assert_eq!((requested.reasoning, requested.texts), (None, vec![]));
}

/// Quadratic work on this many would take minutes.
#[test]
fn judges_thousands_of_calls_that_were_asked_about() {
    let leak = (0..3000).map(|index| markup(&[("bash", "command", &format!("a{index}"))])).collect::<Vec<_>>();
    let reply = || vec![text(&leak.join("\n\nNext.\n\n"))];
    let asked = asked_about(&revise(reply(), ""));
    assert_eq!(revise_with(reply(), "", &Options { asked: &asked, ..Options::default() }).recovered.len(), 3000);
}

proptest! {
    #![proptest_config(crate::testing::seeded(300))]

    #[test]
    fn no_words_make_a_changing_call_run_unasked(
        before in "[A-Za-z让]{1,8}[ a-z:.?!。：\n]{0,30}",
        after in "(\n[ a-z.]{0,10})?",
        call in select(vec![bash(), format!("{}\n\nAnd.\n\n{}", bash(), read()), "<tool_call>bash<arg_key>command</arg_key><arg_value>a</arg_value></tool_call>".into()]),
    ) {
        let revision = revise(vec![text(&format!("{before}\n\n{call}{after}"))], "");
        prop_assert_eq!(outcome(&revision), "unconfirmed-leak");
        prop_assert_eq!(revision.withheld[0].name.as_deref(), Some("bash"));
    }
}

#[test]
fn a_call_that_is_also_real_runs_once_and_in_order() {
    let leak = markup(&[("ls", "path", "a"), ("Bash", "cmd", "b"), ("read", "path", "c")]);
    let revision =
        revise(vec![text(&leak), call("bash", &json!({"command": "b", "description": "d", "timeout": 5}))], "");
    assert_eq!(recovered(&revision), [(0, "ls"), (1, "read")]);
}

#[test]
fn anchors_an_edit_unless_an_earlier_call_may_change_its_file() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.py"), "if a:\n\tb()\n").unwrap();
    let project = Project::new(folder.path());
    let edit =
        call("edit", &json!({"path": "a.py", "edits": [{"oldText": "if a:\n  b()", "newText": "if a:\n  c()"}]}));
    let anchors_after = |earlier| {
        let reply = Reply { blocks: vec![earlier, edit.clone()], finished: true };
        let revision = judge_reply(&TOOLBOX, reply, &Options { project: Some(&project), ..Options::default() });
        revision.calls[1].1.rules.has(&drifted_edit::RULE)
    };
    assert!(anchors_after(call("read", &json!({"path": "a.py"}))));
    assert!(anchors_after(call("write", &json!({"path": "b.py", "content": ""}))));
    assert!(!anchors_after(call("write", &json!({"path": "./a.py", "content": ""}))));
    assert!(!anchors_after(call("bash", &json!({"command": "fmt"}))));
}
