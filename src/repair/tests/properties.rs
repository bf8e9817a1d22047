//! A valid call, rendered with each fault, comes back equal; and no cut of it runs as something else.

use proptest::prelude::*;

use super::*;
use crate::repair::rules::argv_command;
use crate::repair::rules::autolinked_path;
use crate::repair::rules::bare_value_for_array;
use crate::repair::rules::enum_case;
use crate::repair::rules::flat_edit;
use crate::repair::rules::line_range;
use crate::repair::rules::markup_in_value;
use crate::repair::rules::mistyped_scalar;
use crate::repair::rules::placeholder_optional;
use crate::repair::rules::placeholder_optional::NULL_OPTIONAL;
use crate::repair::rules::stringified_json;
use crate::repair::rules::timeout_unit;
use crate::repair::rules::wrong_field_name;

type Sample = (&'static str, Json);

pub fn content() -> impl Strategy<Value = String> {
    let pieces =
        ["a", "é中😀", " ", "\n", "\t", "\"", "'", "\\", "{", "}", "[", "]", ",", ":", "null", "\"path\": ", "\"}"];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..8).prop_map(|pieces| pieces.concat())
}

fn code() -> impl Strategy<Value = String> {
    let pieces = [
        "x = \"a b\";",
        "f(\"a\", \"b\")",
        "{\"k\": \"v\"}",
        "[\"a\"]",
        "if (a) {",
        "}",
        "\n",
        " y",
        "echo \"$a\" ",
        "f(\"a\", \"}\")",
        "\"${a#\"$b\"}\"",
    ];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 1..5).prop_map(|pieces| pieces.concat())
}

fn scraps() -> impl Strategy<Value = String> {
    let pieces = [
        "\"",
        "\" ",
        "'",
        "“",
        "”",
        "‘",
        "é",
        "é:",
        "\u{3000}",
        "\\",
        "\\n",
        "\n",
        "{",
        "}",
        "[",
        "]",
        "(",
        ")",
        ",",
        ":",
        "/*",
        "*/",
        "//",
        "# ",
        "1",
        "\"path\": ",
        "</a>",
    ];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..8).prop_map(|pieces| pieces.concat())
}

pub fn sample<S: Strategy<Value = String>>(text: fn() -> S) -> impl Strategy<Value = Sample> {
    let path = || "[a-z]{1,5}\\.md";
    let edits =
        prop::collection::vec((text(), text()).prop_map(|(old, new)| json!({"oldText": old, "newText": new})), 1..4);
    let tag = (prop::collection::vec(path(), 1..3), 0..99, any::<bool>());
    prop_oneof![
        (path(), text()).prop_map(|(path, content)| ("write", json!({"path": path, "content": content}))),
        (text(), 1..99).prop_map(|(command, timeout)| ("bash", json!({"command": command, "timeout": timeout}))),
        (text(), path())
            .prop_map(|(pattern, glob)| ("grep", json!({"pattern": pattern, "glob": glob, "literal": true}))),
        (path(), 1..99, 1..99)
            .prop_map(|(path, offset, limit)| ("read", json!({"path": path, "offset": offset, "limit": limit}))),
        (path(), edits).prop_map(|(path, edits)| ("edit", json!({"path": path, "edits": edits}))),
        tag.prop_map(|(paths, limit, dry)| (
            "tag",
            json!({"paths": paths, "limit": limit, "dry_run": dry, "mode": "add"})
        )),
        (text(), path()).prop_map(|(title, need)| (
            "plan",
            json!({"root": {"title": title, "steps": [{"title": "b", "needs": [need]}]}})
        )),
    ]
}

/// Changes one top-level field, or declines.
type FieldFault = fn(&str, &str, &Json) -> Option<Vec<(String, Json)>>;

fn same_key(key: &str, value: Json) -> Vec<(String, Json)> {
    vec![(key.into(), value)]
}

static FIELD_FAULTS: [(&Rule, FieldFault); 14] = [
    (&NULL_OPTIONAL, |_, key, value| {
        (key == "glob").then(|| vec![(key.into(), value.clone()), ("limit".into(), Json::Null)])
    }),
    (&placeholder_optional::RULE, |_, key, value| {
        (key == "paths").then(|| vec![(key.into(), value.clone()), ("kinds".into(), json!("null"))])
    }),
    (&stringified_json::RULE, |_, key, value| {
        (value.is_array() || value.is_object()).then(|| same_key(key, value.to_string().into()))
    }),
    (&bare_value_for_array::RULE, |_, key, value| {
        value.as_array().filter(|items| items.len() == 1).map(|items| same_key(key, items[0].clone()))
    }),
    (&mistyped_scalar::RULE, |_, key, value| {
        (value.is_number() || value.is_boolean()).then(|| same_key(key, format!(" {value} ").to_uppercase().into()))
    }),
    (&enum_case::RULE, |_, key, _| (key == "mode").then(|| same_key(key, json!("ADD")))),
    (&autolinked_path::RULE, |_, key, value| {
        value.as_str().filter(|_| key == "path").map(|path| same_key(key, format!("[{path}](http://{path})").into()))
    }),
    (&markup_in_value::RULE, |_, key, value| {
        value.as_str().filter(|_| key == "path").map(|path| same_key(key, format!("{path}</｜DSML｜parameter").into()))
    }),
    (&wrong_field_name::RULE, |_, key, value| Some(same_key(&key.to_uppercase(), value.clone()))),
    (&wrong_field_name::RULE, |_, key, value| (key == "path").then(|| same_key("file_path", value.clone()))),
    (&line_range::RULE, |_, key, value| (key == "offset").then(|| same_key("start_line", value.clone()))),
    (&timeout_unit::RULE, |_, key, value| {
        value.as_u64().filter(|_| key == "timeout").map(|seconds| same_key("timeout_ms", json!(seconds * 1000)))
    }),
    (&argv_command::RULE, |_, key, value| (key == "command").then(|| same_key(key, json!(["bash", "-lc", value])))),
    (&flat_edit::RULE, |tool, _, value| {
        let edit = value.as_array().filter(|items| tool == "edit" && items.len() == 1)?[0].as_object()?;
        Some(edit.clone().into_iter().collect())
    }),
];

fn python(value: &Json) -> String {
    let join = |parts: Vec<String>| parts.join(", ");
    match value {
        Json::Bool(value) => if *value { "True" } else { "False" }.into(),
        Json::String(text) => format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'").replace('\n', "\\n")),
        Json::Array(items) => format!("[{},]", join(items.iter().map(python).collect())),
        Json::Object(map) => {
            format!("{{{}}}", join(map.iter().map(|(key, it)| format!("{key}: {}", python(it))).collect()))
        }
        other => other.to_string(),
    }
}

fn faulty_texts(name: &str, meant: &Json) -> Vec<String> {
    let text = meant.to_string();
    vec![
        python(meant),
        json!(text).to_string(),
        json!({"arguments": text}).to_string(),
        json!({"name": name, "input": meant}).to_string(),
        format!("{{}}{text}"),
        format!("{text}{text}"),
        format!("{text}}}"),
        format!("```json\n{text}\n```"),
        format!("{text},"),
        format!("{text}\n</tool_call>"),
        format!("// the call\n{{ /* its fields */\u{3000}{}", &text[1..]),
        format!("{},}}", &text[..text.len() - 1]),
    ]
}

fn runs_as(name: &str, text: &str) -> Vec<Value> {
    judge(name, text).arguments.into_iter().map(Value::Object).collect()
}

proptest! {
    #![proptest_config(crate::testing::seeded(200))]

    #[test]
    fn each_fault_in_a_field_is_undone_by_its_rule((name, meant) in sample(content)) {
        untouched(name, &meant.to_string());
        for (key, value) in meant.as_object().unwrap() {
            for (rule, fault) in FIELD_FAULTS {
                let Some(fields) = fault(name, key, value) else { continue };
                let mut sent = meant.as_object().unwrap().clone();
                sent.remove(key);
                sent.extend(fields);
                let sent = Json::from(sent).to_string();
                repairs(name, &sent, &meant.to_string());
                prop_assert!(judge(name, &sent).rules.has(rule), "{sent}");
            }
        }
    }

    #[test]
    fn each_fault_in_the_text_is_undone((name, meant) in sample(content)) {
        repairs(&format!("functions.{}", name.to_uppercase()), &meant.to_string(), &meant.to_string());
        // After `f("}`, whatever else needs repair may be the content's own.
        let may_go_on = meant.to_string().strip_suffix("\"}").is_some_and(|it| it.ends_with(['(', '[', '{', '=', ',', ':', ' ']));
        for text in faulty_texts(name, &meant) {
            if !(may_go_on && judge(name, &text).rules.has(&crate::repair::reading::GUESSED_JSON)) {
                repairs(name, &text, &meant.to_string());
            }
        }
    }

    #[test]
    fn no_prefix_runs_as_another_call((name, meant) in sample(content)) {
        for text in faulty_texts(name, &meant).into_iter().chain([meant.to_string()]) {
            // A leading `{}` is a whole call of its own.
            for (cut, _) in text.char_indices().skip(3) {
                let ran = runs_as(name, &text[..cut]);
                prop_assert!(ran.is_empty() || ran == [Value::from(&meant)], "{}", &text[..cut]);
            }
        }
    }

    #[test]
    fn unescaped_quotes_are_read_rightly_or_not_at_all((name, meant) in sample(code)) {
        let text = meant.to_string().replace("\\\"", "\"");
        for (cut, _) in text.char_indices().skip(1).chain([(text.len(), ' ')]) {
            let ran = runs_as(name, &text[..cut]);
            prop_assert!(ran.is_empty() || ran == [Value::from(&meant)], "{}", &text[..cut]);
        }
    }

    #[test]
    fn any_text_is_judged(texts in prop::collection::vec(scraps(), 5)) {
        for (name, opening) in [("tag", "{\"paths\": "), ("tag", "{\"paths\": [\"a"), ("write", "{\"content\": \"[\"a\"")] {
            for text in &texts {
                let text = Text::Owned(format!("{opening}{text}"));
                prop_assert_ne!(judge_with(name, Arguments::Text(text.clone()), true).status, Status::Unjudged, "{:?}", text);
            }
        }
    }

    #[test]
    fn json_content_and_edit_paths_come_back((_, meant) in sample(content), old in content()) {
        let printed = serde_json::to_string_pretty(&meant).unwrap() + "\n";
        repairs("write", &json!({"path": "a.json", "content": meant}).to_string(), &json!({"path": "a.json", "content": printed}).to_string());
        let lifted = json!({"path": "a", "edits": [{"oldText": old, "newText": ""}]});
        repairs("edit", &json!({"edits": [{"path": "a", "oldText": old, "newText": ""}]}).to_string(), &lifted.to_string());
    }
}
