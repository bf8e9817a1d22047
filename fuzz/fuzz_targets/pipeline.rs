//! The whole pipeline: what runs is settled, inactive tools and quotations never run, and file content is not altered.
#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use pi_deepseek_tools::repair::{
    Arguments, Call, Options, Provenance, Reply, ReplyBlock, Revision, Status, ToolSpec, Toolbox, Verdict, judge_call,
    judge_reply,
};
use pi_deepseek_tools::value::Value;
use pi_deepseek_tools_fuzz::{JSON_WORDS, edit_schema, spell};
use serde_json::json;

#[rustfmt::skip]
const NAMES: [&str; 12] = [
    "read", "write", "edit", "bash", "tag", "deploy", "Bash", "shell", "read_file", "str_replace_editor", "MultiEdit",
    "functions.deploy",
];

#[rustfmt::skip]
const CALL_WORDS: &[&str] = &[
    "\"content\": ", "\"command\": ", "\"timeout\": ", "\"offset\": ", "\"limit\": ", "\"paths\": ", "\"mode\": ", "\"next\": ",
    "\"arguments\": ", "\"input\": ", "\"name\": ", "\"file_path\": ", "\"old_string\": ", "\"new_string\": ", "\"end_line\": ",
    "\"start_line\": ", "\"append\": ", "\"workdir\": ", "\"timeout_ms\": ", "\"view_range\": ", "\"a.json\"", "\"ADD\"", "\"7\"",
    "[a.md](http://a.md)", "<｜DSML｜invoke name=\"bash\">", "<｜DSML｜invoke name=\"deploy\">", "</｜DSML｜invoke>",
    "<｜DSML｜parameter name=\"command\">", "</｜DSML｜parameter>", "<｜DSML｜parameter name=\\\"timeout\\\">", "<tool>", "</tool>",
    "read", "bash",
];

static WORDS: LazyLock<Vec<&str>> = LazyLock::new(|| [JSON_WORDS, CALL_WORDS].concat());

static TOOLBOX: LazyLock<Toolbox> = LazyLock::new(|| {
    let [text, number] = ["string", "number"].map(|name| json!({"type": name}));
    let object =
        |properties, required: &[&str]| json!({"type": "object", "properties": properties, "required": required});
    let tag = json!({"paths": {"type": "array", "items": text}, "limit": {"type": "integer"},
        "mode": {"enum": ["add", "replace"]}, "next": {"anyOf": [{"$ref": "#"}, {"type": "boolean"}]}});
    let tools = [
        ("read", object(json!({"path": text, "offset": number, "limit": number}), &["path"])),
        ("write", object(json!({"path": text, "content": text}), &["path", "content"])),
        ("edit", edit_schema()),
        ("bash", object(json!({"command": text, "timeout": number}), &["command"])),
        ("tag", object(tag, &["paths"])),
        ("deploy", object(json!({"command": text}), &[])),
    ];
    Toolbox::new(tools.map(|(name, schema)| ToolSpec {
        name: name.into(),
        parameters: schema.to_string(),
        inactive: name == "deploy",
        provenance: if matches!(name, "tag" | "deploy") { Provenance::Extension } else { Provenance::BuiltIn },
        ..ToolSpec::default()
    }))
});

fn judge(name: &str, arguments: Arguments) -> Verdict {
    judge_call(&TOOLBOX, Call { name: name.into(), arguments }, &Options::default())
}

fn judge_text(text: String) -> Revision {
    let reply = Reply { blocks: vec![ReplyBlock::Text(text.into())], finished: true };
    judge_reply(&TOOLBOX, reply, &Options::default())
}

fn assert_is_settled(name: &str, verdict: &Verdict, text: &str) {
    let name = verdict.name.as_deref().unwrap_or(name);
    for arguments in verdict.arguments.iter().filter(|_| verdict.runs()) {
        assert_ne!(name, "deploy", "{text:?}");
        let again = judge(name, Arguments::Parsed(arguments.clone(), None));
        assert_eq!(again.status, Status::Unchanged, "{name} {text:?} gave {arguments:?}, then {again:?}");
    }
}

fuzz_target!(|bytes: &[u8]| {
    let Some((&choice, bytes)) = bytes.split_first() else { return };
    let (name, text) = (NAMES[usize::from(choice) % NAMES.len()], spell(bytes, &WORDS));

    let verdict = judge(name, Arguments::Text(text.clone().into()));
    assert_is_settled(name, &verdict, &text);
    for (_, verdict) in judge_text(text.clone()).recovered {
        assert_is_settled("", &verdict, &text);
    }

    let quoted = judge_text(format!("> {}", text.replace('\n', "\n> ")));
    assert!(quoted.recovered.is_empty() && quoted.texts.is_empty(), "{text:?}");

    if !text.contains("DSML") && !text.contains(['\u{8}', '\u{c}']) {
        let wrapped = json!({"arguments": json!({"file_path": "a.json", "content": text}).to_string()});
        let verdict = judge("write_file", Arguments::Text(wrapped.to_string().into()));
        let [arguments] = &verdict.arguments[..] else { panic!("{text:?} gave {verdict:?}") };
        assert_eq!(arguments.get("content").and_then(Value::as_str), Some(&*text));
    }
});
