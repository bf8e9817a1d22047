use std::fs;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;

const LEAK: &str = "<｜DSML｜invoke name=\"bash\">\n\
    <｜DSML｜parameter name=\"command\" string=\"true\">ls</｜DSML｜parameter>\n</｜DSML｜invoke>";
const MISSED: &str = "Could not find the exact text in a.";
const FILE: &str = "fn main() {\n\topen(1);\n\tclose(2);\n}\n";

fn reply(content: &Value) -> String {
    let message = json!({"role": "assistant", "provider": "p", "model": "m", "content": content, "stopReason": "stop"});
    format!("{}\n", json!({"type": "message", "message": message}))
}

fn says(text: &str) -> String {
    reply(&json!([{"type": "text", "text": text}]))
}

fn exchange(tool: &str, arguments: &Value, failed: bool, output: &str) -> String {
    let content = json!([{"type": "text", "text": output}]);
    let result = json!({"role": "toolResult", "toolCallId": "1", "content": content, "isError": failed});
    let call = reply(&json!([{"type": "toolCall", "id": "1", "name": tool, "arguments": arguments}]));
    format!("{call}{}\n", json!({"type": "message", "message": result}))
}

fn prompt() -> String {
    format!("{}\n", json!({"type": "message", "message": {"role": "user", "content": "Go on."}}))
}

fn audit_of(content: impl AsRef<[u8]>) -> Findings {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.jsonl"), content).unwrap();
    audit(&[folder.path().into()], None, &Progress::default()).unwrap()
}

fn model_of(content: &str) -> findings::Model {
    let mut findings = audit_of(content);
    assert_eq!(findings.damaged_lines, 0);
    findings.models.remove("p/m").unwrap()
}

fn sample() -> String {
    [
        exchange("read", &json!({"file_path": "a"}), true, "Validation failed"),
        exchange("write", &json!({"path": "a", "content": null}), false, "Wrote"),
        exchange("edit", &json!({"path": "a", "edits": [{"oldText": "a", "newText": "b"}]}), true, MISSED),
        exchange("deploy", &json!({}), false, "Deployed"),
        exchange("ls", &json!({}), false, "a").repeat(5),
        says(LEAK) + &prompt(),
        says("") + &prompt(),
        says("Now let me run the tests:") + &prompt(),
        says(&"Again. ".repeat(5000)),
        format!("{}\n", json!({"type": "compaction", "summary": "\n\n<read-files>\na\n</read-files>"})),
    ]
    .concat()
}

#[test]
fn the_table() {
    insta::assert_snapshot!(audit_of(sample() + "{\"type\":\"mess").table());
}

#[test]
fn a_call_that_ran_under_another_schema_is_no_fault() {
    let flat = json!({"path": "a", "oldText": "a", "newText": "b"});
    assert_eq!(model_of(&exchange("edit", &flat, false, "Replaced")).would_repair, 0);
    assert_eq!(model_of(&exchange("edit", &flat, true, "Validation failed")).would_repair, 1);
    let path = json!({"path": "a"});
    assert_eq!(model_of(&exchange("read_file", &path, true, "No such file")).not_judged.calls_without_schema, 1);
    assert_eq!(model_of(&exchange("read_file", &path, true, "Tool read_file not found")).would_repair, 1);
}

#[test]
fn a_forks_calls_are_not_judged_by_pis_schemas() {
    let own = json!({"path": "a", "edits": [{"op": "replace", "pos": "3#AB", "lines": ["b"]}]});
    let flat = json!({"path": "a", "oldText": "a", "newText": "b"});
    let model =
        model_of(&(exchange("edit", &own, false, "Updated") + &exchange("edit", &flat, true, "Validation failed")));
    assert_eq!((model.would_refuse, model.would_repair, model.not_judged.calls_without_schema), (0, 0, 2));
}

#[test]
fn a_repair_saves_a_failed_call_only_if_it_removes_the_cause() {
    let saved = |tool, arguments, error| model_of(&exchange(tool, &arguments, true, error)).would_repair_failed;
    assert_eq!(saved("edit", json!({"path": "a", "oldText": "a", "newText": "b"}), MISSED), 0);
    assert_eq!(saved("bash", json!({"command": "false", "timeout": 120_000}), "Command exited with code 1"), 0);
    assert_eq!(saved("grep", json!({"pattern": "main() {"}), "rg: regex parse error"), 1);

    let as_text = |old| json!({"path": "a", "edits": format!("[{{oldText: '{old}', newText: 'b'}}]")});
    let after_read = |old| read(FILE) + &exchange("edit", &as_text(old), true, "Validation failed");
    assert_eq!(["open(1)", "absent"].map(|old| model_of(&after_read(old)).would_repair_failed), [1, 0]);
}

fn read(text: &str) -> String {
    exchange("read", &json!({"path": "./a"}), false, text)
}

fn edit(old: &str, new: &str, failed: bool) -> String {
    exchange("edit", &json!({"path": "a", "edits": [{"oldText": old, "newText": new}]}), failed, MISSED)
}

#[test]
fn a_missed_edit_is_judged_on_the_file_that_the_conversation_shows() {
    let drifted = edit("    open(1);\n    close(2);", "    open(3);\n    close(2);", true);
    let unformatted = FILE.replace('\t', "    ");
    let write = |text: &str| exchange("write", &json!({"path": "a", "content": text}), false, "Wrote");
    let command = |command| exchange("bash", &json!({"command": command}), false, "");
    let start = read("fn main() {\n\n[4 more lines in file. Use offset=2 to continue.]");
    // Each with the edits that would have worked, and those that are not judged.
    for (conversation, counts) in [
        (vec![read(FILE), command("ls"), drifted.clone()], (1, 0)),
        (vec![write(&FILE.replace('1', "0")), edit("(0)", "(1)", false), drifted.clone()], (1, 0)),
        (vec![write(&unformatted), command("cargo fmt"), drifted.clone(), read(FILE)], (1, 0)),
        (vec![write(&unformatted), command("cargo fmt"), drifted.clone()], (0, 1)),
        (vec![read(FILE), command("sed -i /open/d a"), drifted.clone()], (0, 1)),
        (vec![read(FILE), command("cat a"), drifted.clone(), edit("(1)", "(3)", false)], (1, 0)),
        (vec![drifted.clone(), write(FILE)], (0, 1)),
        (vec![start, drifted.clone()], (0, 1)),
        (vec![read("fn other() {}\n"), drifted.clone()], (0, 0)),
    ] {
        let model = model_of(&conversation.concat());
        assert_eq!((model.would_repair_failed, model.not_judged.failed_edits), counts, "{conversation:#?}");
    }
}

#[test]
fn the_real_file_is_not_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a");
    fs::write(&path, FILE).unwrap();
    let arguments = json!({"path": path, "edits": [{"oldText": "    open(1);", "newText": "    open(3);"}]});
    let model = model_of(&exchange("edit", &arguments, true, MISSED));
    assert_eq!((model.would_repair, model.not_judged.failed_edits), (0, 1));
}

#[test]
fn only_a_run_that_stopped_would_have_been_saved() {
    let broken = says("The").replace(r#""stop""#, r#""error","errorMessage":"Upstream closed""#);
    assert_eq!(model_of(&(broken.clone() + &prompt() + &broken)).runs_saved, 2);
    assert_eq!(model_of(&(broken.clone() + &says("Done."))).runs_saved, 0);
    assert_eq!(model_of(&broken.replace("Upstream closed", "Insufficient Balance")).runs_saved, 0);
    assert_eq!(model_of(&exchange("ls", &json!({}), false, "a").repeat(50)).runs_ended, 1);
}

#[test]
fn a_subagents_transcript_counts_unless_its_conversation_is_saved_too() {
    let saved = prompt() + &says("").replace(r#""role""#, r#""timestamp":17,"role""#);
    let transcript = saved.replace(r#""type":"message""#, r#""version":1,"recordType":"message""#)
        + r#"{"version":1,"recordType":"truncated","message":"Further records were omitted."}"#;
    assert_eq!(model_of(&transcript).dead_replies, 1);

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("transcript.jsonl"), transcript).unwrap();
    fs::write(folder.path().join("saved.jsonl"), saved).unwrap();
    let findings = audit(&[folder.path().into()], None, &Progress::default()).unwrap();
    assert_eq!((findings.files, findings.models["p/m"].dead_replies), (2, 1));
}

#[test]
fn markup_that_repeats_a_file_would_not_run() {
    let read = exchange("read", &json!({"path": "a"}), false, LEAK);
    assert_eq!([says(LEAK), read + &says(LEAK)].map(|saved| model_of(&saved).would_repair), [1, 0]);
}

#[test]
fn polling_is_no_loop() {
    assert_eq!(model_of(&exchange("bash", &json!({"command": "sleep 5; ls"}), false, "a").repeat(9)).loops, 0);
}

#[test]
fn lone_surrogates_and_deep_arguments_are_read() {
    let call =
        exchange("write", &json!({"path": "a", "content": "HERE"}), true, "Validation failed: HERE") + &says("HERE");
    let surrogate = model_of(&call.replace("HERE", r"\ud800"));
    assert_eq!((surrogate.calls, surrogate.would_repair, surrogate.would_refuse, surrogate.dead_replies), (1, 0, 0, 0));
    let deep = model_of(&call.replacen("\"HERE\"", &("[".repeat(10_000) + &"]".repeat(10_000)), 1));
    assert_eq!(deep.rules["over-limit"].refused, 1);
}

#[test]
fn a_file_of_another_format_is_told_why() {
    assert!(audit_of("[\n  {}\n]").table().ends_with("one JSON object a line, as Pi saves them."));
}

#[test]
fn a_line_past_the_limit_is_skipped_alone() {
    let long = "x".repeat(usize::try_from(files::LONGEST_LINE).unwrap() + 9);
    let findings = audit_of(format!("{long}\n{}", says("")));
    assert_eq!((findings.damaged_lines, findings.models["p/m"].dead_replies), (1, 1));
}

proptest! {
    #![proptest_config(crate::testing::seeded(24))]

    #[test]
    fn a_line_cut_anywhere_is_counted_and_changes_nothing_else(line in 0..20_usize, cut in any::<prop::sample::Index>()) {
        let sample = sample();
        let mut lines: Vec<_> = sample.lines().map(str::as_bytes).collect();
        lines.insert(line, &lines[line][..=cut.index(lines[line].len() - 1)]);
        let damaged = audit_of(lines.join(b"\r\n\n".as_slice()));
        prop_assert_eq!(damaged.damaged_lines, 1);
        prop_assert_eq!(json!(damaged.models), json!(audit_of(&sample).models));
    }
}
