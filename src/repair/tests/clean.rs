//! The quick look at a call says yes to plain calls, and never to one that the whole pass would change.

use proptest::prelude::*;

use super::properties::{content, sample};
use super::*;

/// Each is a piece of JSON's grammar, or wakes a rule.
const INSERTS: [&str; 26] = [
    "\"",
    "\\",
    ",",
    ":",
    "{",
    "}",
    "[",
    "]",
    " ",
    "0",
    "-",
    ".5",
    "é",
    "null",
    "\\b",
    "\\d",
    "\\/",
    "\\u0044SML",
    "</｜",
    "</｜DSML｜parameter",
    "<\\/｜D",
    "[a](http://a)",
    "\"path\":\"b\",",
    "\"limit\":1,",
    "\"append\":true,",
    "{}",
];

fn is_clean(name: &str, text: &str) -> bool {
    is_clean_call(&TOOLBOX, name, text, &Options::default())
}

proptest! {
    #![proptest_config(crate::testing::seeded(40))]

    #[test]
    fn a_valid_call_to_a_tool_of_pi_is_clean((name, meant) in sample(content)) {
        let is_pi_tool = !matches!(name, "tag" | "plan");
        prop_assert_eq!(is_clean(name, &meant.to_string()), is_pi_tool);
        prop_assert_eq!(is_clean(name, &serde_json::to_string_pretty(&meant).unwrap()), is_pi_tool);
    }

    #[test]
    fn whatever_is_clean_after_a_change_is_untouched((name, meant) in sample(content)) {
        let text = meant.to_string();
        for (at, character) in text.char_indices() {
            let (before, after) = text.split_at(at);
            let inserted = INSERTS.map(|insert| [before, insert, after].concat());
            let shortened = [before.into(), [before, &after[character.len_utf8()..]].concat()];
            for changed in inserted.into_iter().chain(shortened).filter(|changed| is_clean(name, changed)) {
                untouched(name, &changed);
            }
        }
    }
}

#[test]
fn an_edit_is_clean_when_its_file_holds_every_old_text() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a\"b"), "if (a) {\n\tgo(\"b\");\n}\n").unwrap();
    let project = Project::new(folder.path());
    let is_clean = |second: &str| {
        let edits = ["if (a)", second].map(|old| json!({"oldText": old, "newText": ""}));
        let text = json!({"edits": edits, "path": "a\"b"}).to_string();
        is_clean_call(&TOOLBOX, "edit", &text, &Options { project: Some(&project), ..Options::default() })
    };
    assert!(is_clean("\tgo(\"b\");\n}"));
    assert!(!is_clean("  go(\"b\");\n}"));
}

#[test]
fn constraints_members_unions_and_inactive_tools_take_the_whole_pass() {
    let is_clean = |command: Json, inactive| {
        let parameters = object(&json!({"command": command}), &[]).to_string();
        let spec = ToolSpec { name: "bash".into(), parameters, inactive, pi_built_in: true, read_only: false };
        is_clean_call(&Toolbox::new([spec]), "bash", r#"{"command":"ls"}"#, &Options::default())
    };
    assert!(is_clean(json!({"type": "string"}), false));
    assert!(!is_clean(json!({"type": "string"}), true));
    assert!(!is_clean(json!({"type": "string", "maxLength": 1}), false));
    assert!(!is_clean(json!({"enum": ["LS"]}), false));
    assert!(!is_clean(json!({"anyOf": [{"const": "a"}, {"type": "number"}]}), false));
}
