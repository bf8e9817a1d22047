//! The loose JSON reader: valid JSON is read as it stands, cut-off JSON is never completed, and no text is invented.
#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use pi_deepseek_tools::json::{Guide, read_arguments, read_value};
use pi_deepseek_tools::schema::{Node, Schema};
use pi_deepseek_tools::value::Value;
use pi_deepseek_tools_fuzz::{JSON_WORDS, edit_schema, is_subsequence, spell};
use serde_json::{Value as Json, json};

struct Edit(Schema);

impl Guide for Edit {
    fn schema(&self) -> &Schema {
        &self.0
    }

    fn field(&self, node: Node, key: &str) -> Option<Node> {
        self.0.fields(node).find(|field| field.name == key).map(|field| field.node)
    }

    fn knows(&self, key: &str) -> bool {
        self.declares_anywhere(key)
    }
}

static EDIT: LazyLock<Edit> = LazyLock::new(|| Edit(Schema::compile(&edit_schema()).unwrap()));

fn read(text: &str) -> Option<Vec<Value>> {
    read_arguments(text, &*EDIT, &|_| true).ok().map(|reading| reading.values)
}

fn assert_strings_are_from(value: &Value, text: &str) {
    match value {
        Value::String(string) => {
            let letters: String = string.chars().filter(|c| c.is_alphanumeric()).collect();
            assert!(is_subsequence(&letters, text), "{text:?} gave {value:?}");
        }
        Value::Array(items) => items.iter().for_each(|item| assert_strings_are_from(item, text)),
        Value::Object(object) => object.0.iter().for_each(|(_, item)| assert_strings_are_from(item, text)),
        _ => {}
    }
}

fuzz_target!(|bytes: &[u8]| {
    let text = spell(bytes, JSON_WORDS);

    let in_value = read_value(&text, &*EDIT, Node::ROOT, &|_| true).and_then(Result::ok);
    let values = read(&text);
    if !text.contains('\\') {
        values.iter().flatten().chain(&in_value).for_each(|value| assert_strings_are_from(value, &text));
    }
    // A regex's `\b` is read again on purpose.
    if let (Ok(json @ Json::Object(_)), Some(values)) = (serde_json::from_str(&text), values) {
        assert!(values == [Value::from(&json)] || text.contains("\\b") || text.contains("\\f"), "{text:?}");
    }

    let call = json!({"path": "a", "edits": [{"oldText": text, "newText": text}]});
    let (whole, meant) = (call.to_string(), vec![Value::from(&call)]);
    if !text.contains(['\u{8}', '\u{c}']) {
        assert_eq!(read(&whole).as_ref(), Some(&meant), "{whole:?}");
        assert_eq!(read(&Json::from(whole.as_str()).to_string()).as_ref(), Some(&meant), "encoded twice: {whole:?}");
    }
    // With its quotes raw, it is read as meant or not for certain, unless it holds JSON's own punctuation.
    let raw = format!(r#"{{"path": "{text}"}}"#);
    if let Ok(reading) = read_arguments(&raw, &*EDIT, &|_| true)
        && !text.contains(['\\', ',', ':', '}', ']', '/', '#'])
    {
        assert!(reading.is_guess || reading.values == [Value::from(&json!({"path": text}))], "{raw:?}");
    }
    for (end, _) in whole.char_indices() {
        assert_eq!(read(&whole[..end]), None, "completed {:?}", &whole[..end]);
    }
});
