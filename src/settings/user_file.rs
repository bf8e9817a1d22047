//! Writes a scope into the text of Pi's `settings.json`. Every other byte stays as the user saved it.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::Value;
use serde_json::value::RawValue;

use super::Scope;
use super::given::{SECTION, is_named, is_our_section};

const KEY: &str = "models";

/// The error says why the file must be left alone.
pub fn with_scope(file: &str, scope: &Scope) -> Result<String, &'static str> {
    let top = file.trim_start_matches('\u{feff}').trim();
    if top.is_empty() {
        return with_scope("{}\n", scope);
    }
    let top_members = members(top).ok_or("it is not a valid JSON object")?;
    let list = Value::from(scope.to_string()).to_string();
    let sections: Vec<_> =
        top_members.iter().filter(|(name, _)| is_our_section(name)).map(|(_, json)| json.get()).collect();

    let mut places = Vec::new();
    for section in sections.iter().filter(|section| **section != "null") {
        let fields = members(section).ok_or("its deepseekTools is not an object")?;
        places.extend(fields.into_iter().filter(|(name, _)| is_named(KEY, name)).map(|(_, json)| json.get()));
    }
    let mut changes: Vec<_> = places
        .into_iter()
        .map(|old| {
            let new = if old.starts_with('[') { scope.patterns().collect::<Value>().to_string() } else { list.clone() };
            (span(file, old), new)
        })
        .collect();

    if changes.is_empty() {
        let line = line_start(top);
        let field = format!("\"{KEY}\": {list}");
        let section = format!("{{{line}{}{field}{line}}}", line.rsplit('\n').next().unwrap_or_default());
        changes.push(match sections.last() {
            None => added(file, top, &format!("\"{SECTION}\": {section}")),
            Some(old) if members(old).is_none_or(|fields| fields.is_empty()) => (span(file, old), section),
            Some(old) => added(file, old, &field),
        });
    }
    changes.sort_by_key(|(place, _)| place.start);
    let mut file = file.to_owned();
    for (place, text) in changes.into_iter().rev() {
        file.replace_range(place, &text);
    }
    Ok(file)
}

fn members(object: &str) -> Option<BTreeMap<String, &RawValue>> {
    serde_json::from_str(object).ok()
}

/// Where a slice of the file lies in it.
fn span(file: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - file.as_ptr().addr();
    start..start + part.len()
}

fn inside(object: &str) -> &str {
    &object[1..object.len() - 1]
}

/// The line break and indent before the object's first member; Pi's own for an empty object.
fn line_start(object: &str) -> &str {
    let inside = inside(object);
    if inside.trim().is_empty() { "\n  " } else { &inside[..inside.len() - inside.trim_start().len()] }
}

/// The change that puts a member after the object's last.
fn added(file: &str, object: &str, member: &str) -> (Range<usize>, String) {
    let (members, line) = (inside(object).trim_end(), line_start(object));
    if members.is_empty() {
        return (span(file, inside(object)), format!("{line}{member}\n"));
    }
    let end = span(file, members).end;
    (end..end, format!(",{line}{member}"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn written(file: &str) -> Result<String, &'static str> {
        with_scope(file, &Scope::parse("a/b c/d").unwrap())
    }

    #[test]
    fn only_the_scope_changes() {
        for (before, after) in [
            ("", "{\n  \"deepseekTools\": {\n    \"models\": LIST\n  }\n}\n"),
            (
                "\u{feff}{\r\n\t\"a\": 1.0\r\n}\r\n",
                "\u{feff}{\r\n\t\"a\": 1.0,\r\n\t\"deepseekTools\": {\r\n\t\t\"models\": LIST\r\n\t}\r\n}\r\n",
            ),
            (
                r#"{"deepseek-tools": { "web": "" }, "a": "\ud800"}"#,
                r#"{"deepseek-tools": { "web": "", "models": LIST }, "a": "\ud800"}"#,
            ),
            (
                r#"{"models": 1, "deepseekTools": {"Models" : "x/y"}}"#,
                r#"{"models": 1, "deepseekTools": {"Models" : LIST}}"#,
            ),
            (r#"{"deepseekTools":{"models":["x/y"]}}"#, r#"{"deepseekTools":{"models":["a/b","c/d"]}}"#),
            (r#"{"deepseekTools":null}"#, r#"{"deepseekTools":{"models": LIST}}"#),
        ] {
            assert_eq!(written(before), Ok(after.replace("LIST", "\"a/b, c/d\"")));
        }
    }

    #[test]
    fn a_file_that_is_not_understood_is_left_alone() {
        for file in ["{\"a\": 1,}", "// note\n{}", "[]", "{} {}", r#"{"deepseekTools": "deepseek"}"#] {
            assert!(written(file).is_err(), "{file}");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(64))]

        #[test]
        fn the_rest_of_any_file_keeps_its_meaning(
            top in prop::collection::btree_map("[a-c{}\"工]{0,3}", ".{0,4}", 0..3),
            ours in prop::option::of(prop::collection::btree_map("models|web|[{}]", ".{0,4}", 0..3)),
            pretty: bool,
        ) {
            let mut settings = json!(top);
            if let Some(ours) = ours {
                settings[SECTION] = json!(ours);
            }
            let file = written(&if pretty { format!("{settings:#}") } else { settings.to_string() }).unwrap();
            settings[SECTION][KEY] = "a/b, c/d".into();
            prop_assert_eq!(serde_json::from_str::<Value>(&file).unwrap(), settings);
        }
    }
}
