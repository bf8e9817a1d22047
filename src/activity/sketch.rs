//! A call in a line or two that is safe to show, however long its values are.

use crate::text::label;
use crate::value::{Object, Text, Value};

/// Of a long string, the characters kept at each end. The end is where markup leaks and where a cut falls.
const STRING_END: usize = 30;
const TEXT_END: usize = 120;
/// In bytes. Past it, no further field or item is begun, which also caps the depth.
const LONGEST: usize = 400;
const MOST_CALLS: usize = 3;

/// `read {"path": "a.txt"}`
pub fn sketch(name: &str, arguments: &Object) -> String {
    let mut out = format!("{} ", label(name));
    write_object(arguments, &mut out);
    out
}

/// The calls that one call was split into.
pub fn sketch_each(name: &str, calls: &[Object]) -> String {
    let mut sketches: Vec<_> = calls.iter().take(MOST_CALLS).map(|call| sketch(name, call)).collect();
    sketches.extend((calls.len() > MOST_CALLS).then(|| format!("{} more", calls.len() - MOST_CALLS)));
    sketches.join("; ")
}

/// A call whose arguments are text that is not JSON, or that stood in the reply as markup, with an empty name.
pub fn sketch_text(name: &str, text: &str) -> String {
    let mut out = if name.is_empty() { String::new() } else { format!("{} ", label(name)) };
    write_ends(text.trim(), TEXT_END, &['\'', '"', '\\'], &mut out);
    out
}

fn write_object(object: &Object, out: &mut String) {
    write_list(['{', '}'], &object.0, out, |(key, value), out| {
        write_string(key, out);
        out.push_str(": ");
        write_value(value, out);
    });
}

fn write_list<T>([open, close]: [char; 2], items: &[T], out: &mut String, write: impl Fn(&T, &mut String)) {
    out.push(open);
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            out.push_str(", ");
        }
        if out.len() > LONGEST {
            out.push('…');
            break;
        }
        write(item, out);
    }
    out.push(close);
}

fn write_value(value: &Value, out: &mut String) {
    match value {
        Value::Null => out.push_str("null"),
        Value::Bool(value) => out.push_str(&value.to_string()),
        Value::Number(number) => out.push_str(&label(&number.to_string())),
        Value::String(Text::Owned(text)) => write_string(text, out),
        Value::String(Text::Held(held)) => {
            let tail = held.tail();
            write_string(&last(&tail, 2 * STRING_END - 1).map_or(tail.clone(), |end| format!("…{end}")), out);
        }
        Value::Array(items) => write_list(['[', ']'], items, out, write_value),
        Value::Object(object) => write_object(object, out),
    }
}

fn write_string(text: &str, out: &mut String) {
    out.push('"');
    write_ends(text, STRING_END, &['\''], out);
    out.push('"');
}

/// Escapes what a terminal would act on or hide, and quotes and backslashes that are not `plain`.
fn write_ends(text: &str, end: usize, plain: &[char], out: &mut String) {
    let tail = last(text, 2 * end).and(last(text, end));
    let head = text.chars().take(if tail.is_some() { end } else { 2 * end });
    for letter in head.chain(tail.into_iter().flat_map(|tail| std::iter::once('…').chain(tail.chars()))) {
        if plain.contains(&letter) {
            out.push(letter);
        } else {
            out.extend(letter.escape_debug());
        }
    }
}

/// The last characters, if the text has more than these.
fn last(text: &str, count: usize) -> Option<&str> {
    text.char_indices().nth_back(count).map(|(at, before)| &text[at + before.len_utf8()..])
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::value::HeldText;

    fn of(arguments: &serde_json::Value) -> String {
        sketch("write", &Value::from(arguments).into_object().unwrap())
    }

    #[test]
    fn short_values_are_whole_and_long_ones_keep_their_ends() {
        assert_eq!(of(&json!({"a": [1, null], "b": "it's \"x\"\n"})), r#"write {"a": [1, null], "b": "it's \"x\"\n"}"#);
        let (head, tail) = ("a".repeat(STRING_END), "工".repeat(STRING_END));
        assert_eq!(of(&json!({"c": format!("{head}b{tail}")})), format!(r#"write {{"c": "{head}…{tail}"}}"#));
        assert_eq!(sketch_text("", "<｜DSML｜invoke name=\"a\">\n\u{1b}"), r#"<｜DSML｜invoke name="a">\n\u{1b}"#);
    }

    #[test]
    fn a_held_string_is_not_read() {
        struct Long;
        impl HeldText for Long {
            fn read(&self) -> &str {
                panic!("the whole string was copied")
            }
            fn tail(&self) -> String {
                "x".repeat(300)
            }
            fn slot(&self) -> usize {
                0
            }
        }
        let arguments = Object(vec![("a".into(), Value::String(Text::Held(Rc::new(Long))))]);
        assert_eq!(sketch("w", &arguments), format!(r#"w {{"a": "…{}"}}"#, "x".repeat(59)));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(64))]

        #[test]
        fn a_sketch_is_short_and_holds_no_control(text in "[a工\u{0}-\u{a0}\u{202e}\u{2028}]{0,300}", items in 0..200_usize) {
            for line in [of(&json!({&text: vec![&text; items]})), sketch_text(&text, &text)] {
                prop_assert!(line.len() < 2500);
                prop_assert!(!line.contains(|c: char| c.is_control() || "\u{202e}\u{2028}".contains(c)), "{:?}", line);
            }
        }
    }
}
