//! The tools that the rules' examples use, and the checks that every example gets.

mod json;
mod properties;
mod real_source;
mod registry;
mod replies;

use once_cell::sync::Lazy;
use serde_json::{Value as Json, json};

use super::*;
use crate::project::Project;
use crate::repair::refusal::NULL_REQUIRED;
use crate::repair::refusal::WRONG_VALUE;
use crate::value::{Text, Value};

fn object(properties: &Json, required: &[&str]) -> Json {
    json!({"type": "object", "properties": properties, "required": required})
}

pub static TOOLBOX: Lazy<Toolbox> = Lazy::new(|| {
    let [text, number, integer, flag] = ["string", "number", "integer", "boolean"].map(|name| json!({"type": name}));
    let list = |items: &Json| json!({"type": "array", "items": items});
    let edit = object(&json!({"oldText": text, "newText": text}), &["oldText", "newText"]);
    let step = json!({"$ref": "#/$defs/step"});
    let mut plan = object(
        &json!({"root": step, "owner": {"type": ["string", "null"]}, "weight": {"type": "integer", "minimum": 1},
            "env": {"type": "object", "properties": {"path": text}, "additionalProperties": text},
            "when": {"anyOf": [object(&json!({"kind": {"const": "at"}, "hour": integer}), &["kind", "hour"]),
                object(&json!({"kind": {"const": "after"}, "steps": list(&text)}), &["kind", "steps"])]}}),
        &["root"],
    );
    plan["$defs"] =
        json!({"step": object(&json!({"title": text, "needs": list(&text), "steps": list(&step)}), &["title"])});
    let grep =
        json!({"pattern": text, "path": text, "glob": text, "ignoreCase": flag, "literal": flag, "limit": number});
    let tag = json!({"paths": list(&text), "labels": list(&text), "kinds": list(&integer), "limit": integer,
        "dry_run": flag, "mode": {"enum": ["add", "add_all", "replace", "Mb", "MB"]},
        "ticket": {"type": "string", "pattern": "^[A-Z]+$"}, "due": {"type": "string", "format": "date"}});
    let tools = [
        ("read", object(&json!({"path": text, "offset": number, "limit": number}), &["path"])),
        ("write", object(&json!({"path": text, "content": text}), &["path", "content"])),
        ("edit", object(&json!({"path": text, "edits": list(&edit)}), &["path", "edits"])),
        ("bash", object(&json!({"command": text, "timeout": number}), &["command"])),
        ("grep", object(&grep, &["pattern"])),
        ("find", object(&json!({"pattern": text, "path": text}), &["pattern"])),
        ("ls", object(&json!({"path": text}), &[])),
        ("tag", object(&tag, &["paths"])),
        ("plan", plan),
        ("run_job", object(&json!({"arguments": {"type": "object"}}), &["arguments"])),
        ("deploy", object(&json!({"command": text}), &[])),
        ("looping", json!({"$ref": "#"})),
        ("mcp__serena__find_symbol", object(&json!({"name_path_pattern": text}), &["name_path_pattern"])),
        ("mcp__serena__list_dir", json!({"properties": {"relative_path": text}, "additionalProperties": false})),
    ];
    Toolbox::new(tools.into_iter().enumerate().map(|(index, (name, parameters))| ToolSpec {
        name: name.into(),
        parameters: parameters.to_string(),
        inactive: name == "deploy",
        read_only: false,
        provenance: if index < 7 { Provenance::BuiltIn } else { Provenance::Extension },
    }))
});

pub fn judge_with(name: &str, arguments: Arguments, recovery: bool) -> Verdict {
    let project = Project::new("/project");
    let options = Options { recovery, project: Some(&project), ..Options::default() };
    judge_call(&TOOLBOX, Call { name: name.into(), arguments }, &options)
}

pub fn parsed(text: &str) -> Value {
    Value::from(&serde_json::from_str::<Json>(text).unwrap())
}

/// Judges the text as it is and, if it is valid JSON, as a host would parse it. The two must agree, though the
/// host may be left to reject what it parsed.
#[track_caller]
pub fn judge(name: &str, text: &str) -> Verdict {
    let verdict = judge_with(name, Arguments::Text(Text::Owned(text.into())), true);
    if let Ok(json @ Json::Object(_)) = serde_json::from_str(text) {
        let arguments = Arguments::Parsed(Value::from(&json).into_object().unwrap(), Some(Text::Owned(text.into())));
        let by_host = judge_with(name, arguments, true);
        match (&by_host.status, &verdict.status) {
            (Status::Invalid(left), Status::Refused(refused)) => assert_eq!(left, refused),
            _ => assert_eq!(by_host, verdict, "{text}"),
        }
    }
    verdict
}

/// The call is repaired to `meant`, and a second repair changes nothing.
#[track_caller]
pub fn repairs(name: &str, sent: &str, meant: &str) {
    let verdict = judge(name, sent);
    assert_eq!(verdict.status, Status::Repaired, "{sent}");
    assert_eq!(verdict.arguments, [parsed(meant).into_object().unwrap()], "{sent}");
    untouched(verdict.name.as_deref().unwrap_or(name), &serde_json::to_string(&verdict.arguments[0]).unwrap());
}

#[track_caller]
pub fn untouched(name: &str, sent: &str) {
    let verdict = judge(name, sent);
    assert_eq!(verdict.status, Status::Unchanged, "{sent}");
    assert_eq!(verdict.arguments, [parsed(sent).into_object().unwrap()]);
}

#[track_caller]
pub fn refuses(name: &str, sent: &str, rule: &'static Rule) {
    let verdict = judge(name, sent);
    assert!(matches!(verdict.status, Status::Refused(_)) && verdict.rules == rule.into(), "{sent}: {verdict:?}");
}

pub fn resolved(name: &str, sent: &str) -> Option<String> {
    let verdict = judge(name, sent);
    assert_eq!(verdict.name.is_none(), verdict.status == Status::UnknownTool);
    verdict.name
}

#[test]
fn a_union_takes_the_one_branch_that_can_fit() {
    let plan = |when| format!(r#"{{"root":{{"title":"a"}},"when":{when}}}"#);
    repairs("plan", &plan(r#"{"kind":"At","hour":"7"}"#), &plan(r#"{"kind":"at","hour":7}"#));
    repairs("plan", &plan(r#"{"kind":"after","steps":"a"}"#), &plan(r#"{"kind":"after","steps":["a"]}"#));
    refuses("plan", &plan(r#"{"kind":"at","hour":null}"#), &NULL_REQUIRED);
}

#[test]
fn what_is_only_invalid_is_left_to_the_host() {
    assert!(matches!(judge("tag", r#"{"limit":1}"#).status, Status::Invalid(_)));
    assert!(matches!(judge("plan", r#"{"root":{"title":"a"},"weight":0}"#).status, Status::Invalid(_)));
    refuses("plan", r#"{"root":{"title":"a"},"weight":"0"}"#, &WRONG_VALUE);
}

#[test]
fn without_recovery_only_values_are_repaired() {
    let status = |name, text: &str| judge_with(name, Arguments::Text(Text::Owned(text.into())), false).status;
    assert_eq!(status("tag", r#"{"paths":"[\"a\"]"}"#), Status::Repaired);
    assert_eq!(status("write", r#"{"path":"a","content":"","append":true}"#), Status::Unchanged);
    assert_eq!(status("Bash", r#"{"command":"a"}"#), Status::UnknownTool);
    assert!(matches!(status("read", r#"{"file_path":"a"}"#), Status::Invalid(_)));
    assert!(matches!(status("read", "{path: 'a'}"), Status::Invalid(_)));
}

#[test]
fn a_panic_or_a_bad_schema_leaves_the_call_unjudged() {
    struct Unreadable;
    impl crate::value::HeldText for Unreadable {
        fn read(&self) -> &str {
            panic!("unreadable")
        }
        fn tail(&self) -> String {
            panic!("unreadable")
        }
        fn slot(&self) -> usize {
            0
        }
    }
    let arguments = Arguments::Text(Text::Held(std::rc::Rc::new(Unreadable)));
    assert_eq!(judge_with("read", arguments, true).status, Status::Unjudged);
    assert_eq!(judge("looping", r#"{"a":null}"#).status, Status::Unjudged);
}

#[test]
fn refusals_name_the_field_and_echo_no_value() {
    let deep = format!(r#"{{"path":null,"edits":"{}"}}"#, "[".repeat(10_000));
    let calls = [
        ("edit", r#"{"path":"SECRET","edits":[{"oldText":"SECRET","newText":null}]}"#),
        ("tag", r#"{"paths":[],"mode":"SECRET"}"#),
        ("tag", r#"{"paths":"[\"SECRET"}"#),
        ("plan", r#"{"root":"{\"title\":\"SECRET\"}","weight":-12345}"#),
        ("write", r#"{"file_path":"SECRET"}"#),
        ("write", r#"{"path":"SECRET","content":"SECRET"#),
        ("write", r#"{"path":"SECRET","file":"b","content":""}"#),
        ("write", r#"{"path":"SECRET","path":"b","content":""}"#),
        ("bash", r#"{"command":"SECRET","workdir":"SECRET"}"#),
        ("bash", r#"{"command":"SECRET", "-la"}"#),
        ("edit", &deep),
    ];
    let reason = |(name, text): (&str, &str)| {
        let arguments = serde_json::from_str::<Json>(text).map_or(Arguments::Text(Text::Owned(text.into())), |json| {
            Arguments::Parsed(Value::from(&json).into_object().unwrap(), Some(Text::Owned(text.into())))
        });
        match judge_with(name, arguments, true).status {
            Status::Refused(reason) | Status::Invalid(reason) => reason,
            other => panic!("{text}: {other:?}"),
        }
    };
    let reasons = calls.map(reason).join("\n");
    assert!(!reasons.contains("SECRET") && !reasons.contains("12345"));
    insta::assert_snapshot!(reasons);
}
