//! The conditions under which leaked calls are recovered.

use super::*;
use crate::repair::rules::drifted_edit;

fn markup(calls: &[(&str, &str, &str)]) -> String {
    let invoke = |(name, key, value): &(&str, &str, &str)| {
        format!(
            "<｜DSML｜invoke name=\"{name}\">\n<｜DSML｜parameter name=\"{key}\" string=\"true\">{value}</｜DSML｜parameter>\n</｜DSML｜invoke>\n"
        )
    };
    format!("<｜DSML｜tool_calls>\n{}</｜DSML｜tool_calls>", calls.iter().map(invoke).collect::<String>())
}

fn text(text: &str) -> Block {
    Block::Text(Text::Owned(text.into()))
}

fn thought(text: &str) -> Block {
    Block::Reasoning(Text::Owned(text.into()))
}

fn call(name: &str, arguments: &Json) -> Block {
    Block::Call(Call { name: name.into(), arguments: Arguments::Text(Text::Owned(arguments.to_string())) })
}

fn revise(blocks: Vec<Block>, earlier: &str) -> Revision {
    let mut history = crate::history::History::default();
    history.add(crate::history::Origin::User, earlier);
    judge_reply(&TOOLBOX, Reply { blocks, finished: true }, &Options { history: &history, ..Options::default() })
}

fn recovered(revision: &Revision) -> Vec<(usize, &str)> {
    revision.recovered.iter().map(|(after, verdict)| (*after, verdict.name.as_deref().unwrap())).collect()
}

#[test]
fn lifts_calls_from_text_and_repairs_them() {
    let revision = revise(vec![text(&format!("Looking.\n\n{}", markup(&[("read_file", "filePath", "a")])))], "");
    assert_eq!(revision.texts, [(0, "Looking.".into())]);
    assert_eq!(recovered(&revision), [(0, "read")]);
    assert_eq!(revision.recovered[0].1.arguments, [parsed(r#"{"path":"a"}"#).into_object().unwrap()]);
}

#[test]
fn reasoning_counts_only_without_an_answer_or_a_call() {
    let leak = thought(&markup(&[("bash", "command", "a")]));
    assert_eq!(revise(vec![leak.clone(), text("(empty)")], "").texts, [(0, "Calling the tool.".into())]);
    assert_eq!(recovered(&revise(vec![leak.clone(), text("No need.")], "")), []);
    assert_eq!(recovered(&revise(vec![leak, call("ls", &json!({}))], "")), []);
}

#[test]
fn leaves_echoes_inactive_tools_and_unfinished_replies_alone() {
    let leak = markup(&[("bash", "command", "a")]);
    let unfinished = Reply { blocks: vec![text(&leak)], finished: false };
    for revision in [
        revise(vec![text(&leak)], &leak),
        revise(vec![text(&markup(&[("bash", "command", "a"), ("deploy", "command", "b")]))], ""),
        revise(vec![text("bash\n{\"command\": \"a\"}")], ""),
        judge_reply(&TOOLBOX, unfinished, &Options::default()),
    ] {
        assert!(revision.recovered.is_empty() && revision.texts.is_empty(), "{revision:?}");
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
