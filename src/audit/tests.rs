use std::fs;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;

const LEAK: &str = "<｜DSML｜invoke name=\"bash\">\n\
    <｜DSML｜parameter name=\"command\" string=\"true\">ls</｜DSML｜parameter>\n</｜DSML｜invoke>";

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

fn audit_of(content: impl AsRef<[u8]>) -> Findings {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.jsonl"), content).unwrap();
    audit(&[folder.path().into()], &Progress::default()).unwrap()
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
        exchange("edit", &json!({"path": "a", "edits": [{"oldText": "a", "newText": "b"}]}), true, "Could not find"),
        exchange("deploy", &json!({}), false, "Deployed"),
        exchange("ls", &json!({}), false, "a").repeat(5),
        says(LEAK),
        says(""),
        says("Now let me run the tests:"),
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
fn markup_that_repeats_a_file_is_no_leak() {
    let read = exchange("read", &json!({"path": "a"}), false, LEAK);
    assert_eq!(model_of(&(read + &says(&format!("Here it is.\n\n{LEAK}")))).leaked_markup, 0);
}

#[test]
fn polling_is_no_loop() {
    assert_eq!(model_of(&exchange("bash", &json!({"command": "sleep 5; ls"}), false, "a").repeat(9)).loops, 0);
}

#[test]
fn lone_surrogates_and_deep_arguments_are_read() {
    let call = exchange("write", &json!({"path": "a", "content": "HERE"}), true, "HERE") + &says("HERE");
    let surrogate = model_of(&call.replace("HERE", r"\ud800"));
    assert_eq!((surrogate.calls, surrogate.would_repair, surrogate.would_refuse, surrogate.dead_replies), (1, 0, 0, 0));
    let deep = model_of(&call.replacen("\"HERE\"", &("[".repeat(10_000) + &"]".repeat(10_000)), 1));
    assert_eq!(deep.rules["over-limit"].refused, 1);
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
