//! `wrapped-list`: an object with one key around a list or its items, as in `"paths": {"item": ["a"]}`.
//!
//! The key must be the field's name, its singular or `item`. Any other may mean something, as `exclude` does.

use crate::repair::attempt::Attempt;
use crate::repair::refusal::{OrRefusal, Refusal, WRONG_VALUE};
use crate::repair::rule::{Certainty, Rule};
use crate::repair::vocabulary;
use crate::schema::{Field, Node, Others, Schema, Shape, Types};
use crate::text::same_name;
use crate::value::{Object, Value};

pub static RULE: Rule = Rule::repair("wrapped-list", Certainty::Certain);

/// Unwraps a list, or an item that may not be an object.
pub fn unwrap(attempt: &mut Attempt<'_>, node: Node, value: &mut Value) -> OrRefusal<bool> {
    let schema = attempt.schema();
    let Some((key, inner)) = value.as_object().and_then(only_entry).filter(|(key, _)| is_wrapper(schema, node, key))
    else {
        return Ok(false);
    };
    let mut items = schema.shapes_of(node, Types::ARRAY).flat_map(|list| schema.shapes_of(list.items, Types::OBJECT));
    if items.any(|item| gives_meaning(item, key)) {
        let problem = "may be one item or a wrapped list. Send an array.";
        return if matches!(inner, Value::Array(_)) { Err(Refusal::new(&WRONG_VALUE, problem)) } else { Ok(false) };
    }
    attempt.rules.add(&RULE);
    *value = inner.clone();
    attempt.depth += 1;
    let outcome = attempt.conform(node, value);
    attempt.depth -= 1;
    outcome.map(|()| true)
}

/// Unwraps a whole list that stands as the only item of another.
#[allow(clippy::unnecessary_wraps, reason = "the hooks have this signature")]
pub fn unwrap_nested(attempt: &mut Attempt<'_>, shape: &Shape, object: &mut Object) -> OrRefusal {
    let schema = attempt.schema();
    for (name, value) in &mut object.0 {
        let node = shape.node_of(name);
        let is_item = |key, list: &Shape| {
            list.items == Node::ANY
                || schema.takes(list.items, Types::ARRAY)
                || schema.shapes_of(list.items, Types::OBJECT).any(|item| gives_meaning(item, key))
        };
        if let Value::Array(items) = value
            && let [Value::Object(item)] = &items[..]
            && let Some((key, list @ Value::Array(_))) = only_entry(item)
            && is_wrapper(schema, node, key)
            && !schema.shapes_of(node, Types::ARRAY).any(|list| is_item(key, list))
        {
            attempt.rules.add(&RULE);
            *value = list.clone();
        }
    }
    Ok(())
}

/// Unwraps an item that is itself an object.
#[allow(clippy::unnecessary_wraps, reason = "the hooks have this signature")]
pub fn unwrap_object(attempt: &mut Attempt<'_>, shape: &Shape, object: &mut Object) -> OrRefusal {
    let schema = attempt.schema();
    let is_item = |list: &Shape| schema.shapes(list.items).iter().any(|item| std::ptr::eq(item, shape));
    if let Some((key, Value::Object(inner))) = only_entry(object)
        && !gives_meaning(shape, key)
        && all_are_named(schema, key, |field| schema.shapes_of(field.node, Types::ARRAY).any(is_item))
    {
        attempt.rules.add(&RULE);
        *object = inner.clone();
    }
    Ok(())
}

pub fn only_entry(object: &Object) -> Option<(&str, &Value)> {
    if let [(key, value)] = &object.0[..] { Some((key, value)) } else { None }
}

/// Whether `key` only names the list that stands at `node`, or whose items do.
pub fn is_wrapper(schema: &Schema, node: Node, key: &str) -> bool {
    all_are_named(schema, key, |field| {
        schema.shapes_of(field.node, Types::ARRAY).any(|list| field.node == node || list.items == node)
    })
}

/// Through a `$ref`, one list's schema can serve several fields.
fn all_are_named(schema: &Schema, key: &str, is_list: impl Fn(&Field) -> bool) -> bool {
    let stem = key.strip_suffix(['y', 'Y']).unwrap_or(key);
    let spellings = [key.to_owned(), format!("{key}s"), format!("{key}es"), format!("{key}ren"), format!("{stem}ies")];
    let is_named = |field: &Field| spellings.iter().any(|name| same_name(name, &field.name));
    let mut lists = schema.fields_anywhere().filter(|field| is_list(field)).peekable();
    lists.peek().is_some() && (vocabulary::is_among(key, &["item", "items"]) || lists.all(is_named))
}

fn gives_meaning(item: &Shape, key: &str) -> bool {
    matches!(item.others, Others::Allowed(_)) || vocabulary::declared_as(item, key, None).is_some()
}

#[cfg(test)]
mod tests {
    use crate::repair::refusal::WRONG_VALUE;
    use crate::repair::tests::{refuses, repairs};

    #[test]
    fn unwraps_a_list_and_its_items() {
        for paths in [
            r#"{"paths":["a","b"]}"#,
            r#"{"item":["a","b"]}"#,
            r#"[{"paths":["a","b"]}]"#,
            r#"[{"path":"a"},"b"]"#,
            r#"{"Path":[{"item":"a"},{"paths":"b"}]}"#,
            r#""{\"paths\": [\"a\", \"b\"]}""#,
        ] {
            repairs("tag", &format!(r#"{{"paths":{paths}}}"#), r#"{"paths":["a","b"]}"#);
        }
        let edit = r#"{"oldText":"b","newText":"c"}"#;
        for edits in
            [format!(r#"{{"edit":{edit}}}"#), format!(r#"{{"edits":[{edit}]}}"#), format!(r#"[{{"item":{edit}}}]"#)]
        {
            repairs(
                "edit",
                &format!(r#"{{"path":"a","edits":{edits}}}"#),
                &format!(r#"{{"path":"a","edits":[{edit}]}}"#),
            );
        }
    }

    #[test]
    fn refuses_a_key_that_may_mean_something() {
        for paths in
            [r#"{"exclude":["a"]}"#, r#"[{"exclude":["a"]}]"#, r#"[{"label":"a"}]"#, r#"{"paths":["a"],"not":true}"#]
        {
            refuses("tag", &format!(r#"{{"paths":{paths}}}"#), &WRONG_VALUE);
        }
        refuses("plan", r#"{"root":{"title":"a","steps":{"steps":[{"title":"b"}]}}}"#, &WRONG_VALUE);
    }
}
