//! Argument text that is not valid JSON.

use super::*;
use crate::repair::reading::{GUESSED_JSON, MERGED_CALLS};
use crate::repair::refusal::CONFLICTING_FIELDS;
use crate::repair::refusal::CUT_OFF;
use crate::repair::refusal::MISSING_FIELD;
use crate::repair::refusal::OVER_LIMIT;
use crate::repair::refusal::UNREADABLE_JSON;

const EDITS: &str = r#"{"path":"a","edits":[{"oldText":"b","newText":"c"},{"oldText":"d","newText":"e"}]}"#;

#[test]
fn reads_loose_syntax() {
    for sent in [
        r#"{"pattern": "a b", "ignoreCase": true,}"#,
        r#"{pattern: "a b", ignoreCase": True}"#,
        r#"{"pattern: "a b" "ignoreCase": true}"#,
        r"{'pattern': 'a b', 'ignoreCase': True, 'path': None}",
        r#"{"pattern": a b, "ignoreCase": true}"#,
        r#"{}{"pattern": "a b", "ignoreCase": true}{"ignoreCase": true, "pattern": "a b"}"#,
        "```json\n{\"pattern\": \"a b\", \"ignoreCase\": true}\n```\nThat finds \"a b\" twice.",
        r#""{\"pattern\": \"a b\", \"ignoreCase\": true}""#,
        r#"{\"pattern\": \"a b\", \"ignoreCase\": true}"#,
        r#"[{"pattern": "a b", "ignoreCase": true}]"#,
        r#"{{"pattern": "a b", "ignoreCase": true}}"#,
        r#""pattern": "a b", "ignoreCase": true}"#,
        "{“pattern”: “a b”, ‘ignoreCase’: true},",
        "{\"pattern\":\u{a0}/* text */ \"a b\", # any case\n\"ignoreCase\": true // yes\n} // done",
        r#"{"pattern": "a b"}, "ignoreCase": true}"#,
        r#"{"pattern": "a b", "ignoreCase": true}}]"#,
        r#"“{"pattern": "a b", "ignoreCase": true}”"#,
        r#"{"pattern": "a b", "ignoreCase": true}, # done"#,
    ] {
        repairs("grep", sent, r#"{"pattern":"a b","ignoreCase":true}"#);
    }
    repairs("grep", r#"{"pattern": "a", "glob": *.{js,ts}}"#, r#"{"pattern":"a","glob":"*.{js,ts}"}"#);
    repairs("grep", r#"{"pattern": "a", "glob": /**/*.md}"#, r#"{"pattern":"a","glob":"/**/*.md"}"#);
    repairs(
        "tag",
        r#"{"paths": (), "labels": ("a",), "kinds": (1, 2)}"#,
        r#"{"paths":[],"labels":["a"],"kinds":[1,2]}"#,
    );
    refuses("tag", r#"{"paths": set()}"#, &UNREADABLE_JSON);
}

#[test]
fn mends_brackets_by_the_schema() {
    let (first, second) = (r#""oldText":"b","newText":"c""#, r#""oldText":"d","newText":"e""#);
    for sent in [
        format!(r#"{{"edits":[{{{first}}},{{{second}}},"path":"a"}}"#),
        format!(r#"{{"path":"a","edits":{{{first}}},{{{second}}}}}"#),
        format!(r#"{{"path":"a","edits":{{{first}}},{{{second}}}]}}"#),
        format!(r#"{{"path":"a","edits":[{{{first}}}],{{{second}}}]}}"#),
        format!(r#"{{"path":"a","edits":[{{{first},{{{second}]}}"#),
        format!(r#"{{"path":"a","edits":[{{{first}}},{second}}}]}}"#),
        format!(r#"{{"path":"a","edits":[{{{first}}}}},{{{second}}}]]}}"#),
        format!(r#"{{"path":"a","edits":[{{{first}}}{{{second}}}}}"#),
        format!(r#"{{"path":"a","edits":[{{"oldText":"b"}},"newText":"c"}},{{{second}}}]}}"#),
    ] {
        repairs("edit", &sent, EDITS);
    }
}

#[test]
fn reads_unescaped_quotes() {
    for content in [
        r#"echo "ripe figs" > a"#,
        r#""quoted""#,
        r#"x = """#,
        r#"a.trim('"')"#,
        r#""""Weigh it.""""#,
        r#"def f(): """Weigh "it" first"#,
        r#"f("""a""", "b")"#,
        r#"print("a", "b")"#,
        r#"if (a === "x") {"#,
        r#"{"name": "x", "path": "y", "list": ["a", "b"]}"#,
        r#"a 27" screen"#,
        r#"names.join(", ")"#,
    ] {
        let meant = json!({"path": "a", "content": content}).to_string();
        repairs("write", &format!(r#"{{"path": "a", "content": "{content}"}}"#), &meant);
        repairs("write", &format!(r#"{{"content": "{content}", "path": "a"}}"#), &meant);
    }
    repairs("grep", r#"{"pattern": "say "hi"", "glob": "*.md"}"#, r#"{"pattern":"say \"hi\"","glob":"*.md"}"#);
    repairs("tag", r#"{"paths": ["a "b" c", "d", "e"]}"#, r#"{"paths":["a \"b\" c","d","e"]}"#);
    repairs("tag", r#"{"paths": ["say "hi"", "b"]}"#, r#"{"paths":["say \"hi\"","b"]}"#);
}

#[test]
fn keeps_invalid_escapes() {
    repairs("grep", r#"{"pattern": "\bid\d+\b"}"#, r#"{"pattern":"\\bid\\d+\\b"}"#);
    let by_host = parsed(r#"{"pattern": "\bid\\d"}"#).into_object().unwrap();
    let verdict =
        judge_with("grep", Arguments::Parsed(by_host, Some(Text::Owned(r#"{"pattern": "\bid\d"}"#.into()))), true);
    assert_eq!(verdict.arguments[0].get("pattern"), Some(&r"\bid\d".into()));
}

#[test]
fn different_objects_are_several_calls() {
    assert_eq!(judge("read", r#"{"path":"a"}, {"path":"b"}{"path":"a"}"#).arguments.len(), 2);
    repairs("bash", r#"{"command":"a"}{"command":"a","description":"b"}"#, r#"{"command":"a"}"#);
    refuses("write", r#"{"path":"a"}{"content":"b"}"#, &MISSING_FIELD);
}

#[test]
fn a_later_object_that_may_be_another_tools_changes_nothing() {
    for later in [r#"{"path":"b"}"#, r#"{"file_path":"b","limit":2}"#, r#"{"paths":["b"],"depth":1}"#] {
        refuses("tag", &format!(r#"{{"paths":["a"]}}{later}"#), &MERGED_CALLS);
    }
    refuses("read", r#"{"path":"a"}{"path":"b","content":"c"}"#, &MERGED_CALLS);
    assert_eq!(judge("bash", r#"{"command":"a"}{"command":"b"}"#).arguments.len(), 2);
    assert_eq!(judge("write", r#"{"path":"a","content":"b"}{"path":"c","content":"d"}"#).arguments.len(), 2);
}

#[test]
fn only_a_tool_that_reads_runs_on_a_guess() {
    for text in [
        r#""a"} and so on"#,
        r#""f("a")"}}"#,
        r#""f("a")",}"#,
        r#""f("a")"]}"#,
        r#""f("a")"},"#,
        r#""f("a")"}</b>"#,
        r#""a", /* ... */}"#,
        r#""push("}}"#,
        r#""push("};"#,
        r#""end with "} // and then"#,
        r#"text "a"}"#,
        "\"a\"}\n}\n// b\n",
        "\"a\"}\n}\n// b",
        "\"a\n'\\n'\"}",
    ] {
        refuses("bash", &format!(r#"{{"command": {text}"#), &GUESSED_JSON);
        assert_eq!(judge("find", &format!(r#"{{"pattern": {text}"#)).status, Status::Repaired, "{text}");
    }
    repairs("bash", r#"{"command": "f("a")", "timeout": 1,}}"#, r#"{"command":"f(\"a\")","timeout":1}"#);
}

#[test]
fn never_supplies_a_last_closer() {
    for sent in [r#"{"path":"a","content":"b""#, r#"{"path":"a","content":"b"}{"pa"#, r#"{"path":"a","content":"b\"}"#]
    {
        refuses("write", sent, &CUT_OFF);
    }
    refuses("edit", &EDITS[..EDITS.len() - 1], &CUT_OFF);
}

#[test]
fn refuses_text_with_no_reading_or_two() {
    for command in [
        r#""echo "a"} and so on"#,
        r#""echo "a}"#,
        r#""ls""}"#,
        r#""print(f"{d["k"]}"#,
        r#""a="${b#"$c"}"#,
        r#""f("a")\nif c == "}"#,
        r#""f("a")\nwrite("}"#,
        r#""ls", "-la"}"#,
        r#""a" + "b"}"#,
        r#""x = {"k": "v"}"#,
        r#""ls"} timeout: 5"#,
        r#""ls"} retries: 3"#,
        r#""ls"}, "timeout"#,
        r#""echo "a b" c", "x": "y"}"#,
        r#""""ls"""}"#,
        "...}",
        "`ls`}",
        "True}",
        "( )}",
        "«ls»}",
        "\"// a \" b\nif c { \"d\"\n}",
        r#"("ls")}"#,
        r#"-- list "ls"}"#,
        "ls /* list */}",
        "“echo “a””}",
        r#""a = """b"""}"#,
        r#""echo "a\tb""}"#,
    ] {
        let verdict = judge("bash", &format!(r#"{{"command": {command}"#));
        assert!(matches!(verdict.status, Status::Refused(_)), "{command}: {verdict:?}");
    }
    refuses(
        "edit",
        r#"{"path":"a","edits":[{"oldText":"b","newText":"c","oldText":"d","newText":"e"}]}"#,
        &CONFLICTING_FIELDS,
    );
}

#[test]
fn ends_on_hostile_text() {
    refuses("run_job", &format!(r#"{{"arguments":{}"#, r#"{"a":"#.repeat(10_000)), &OVER_LIMIT);
    refuses("tag", &format!(r#"{{"paths":["{}x"]}}"#, r#"a"b" ", ""#.repeat(20_000)), &UNREADABLE_JSON);
    repairs(
        "bash",
        &format!(r#"{{"command":"{}"}}"#, "a\"".repeat(50_000)),
        &json!({"command": "a\"".repeat(50_000)}).to_string(),
    );
    refuses("bash", &format!(r#"{{"command":"a"}} b{}"#, ":-".repeat(5_000)), &GUESSED_JSON);
    untouched("read", &json!({"path": "[".repeat(100_000)}).to_string());
}
