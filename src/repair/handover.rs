//! Whether a call that we cannot make fit goes to the host as it was sent.
//!
//! An extension's tool may prepare its own arguments, as for an older shape, and no hook shows that it does. So what
//! works without us must reach it, unless the host would force a value into its type and run the call wrongly.

use super::attempt::Target;
use super::refusal::{CUT_OFF, IGNORED_FIELD, NULL_REQUIRED, OVER_LIMIT, Refusal};
use super::tool::Provenance;
use crate::schema::{Fuel, Node, Others, Schema, Shape, Types};
use crate::value::{Object, Value};

/// On strings this short the host's backtracking matcher is soon done. Only a repeated group takes exponential time.
const LONGEST_EXPONENTIAL_MISMATCH: usize = 20;
const LONGEST_POLYNOMIAL_MISMATCH: usize = 300;

pub fn goes_as_sent(target: Target<'_>, sent: Object, refusal: &Refusal) -> bool {
    let schema = &target.compiled.schema;
    let violation = schema.violation(&sent);
    let sent = Value::Object(sent);
    let repeats_group = [")*", ")+", "){"].iter().any(|mark| target.tool.spec.parameters.contains(mark));
    let longest = if repeats_group { LONGEST_EXPONENTIAL_MISMATCH } else { LONGEST_POLYNOMIAL_MISMATCH };
    let may_hang = violation.as_ref().filter(|violation| violation.of_pattern).is_some_and(|violation| {
        at(&sent, &violation.pointer).and_then(Value::as_str).is_none_or(|text| text.len() > longest)
    });
    if [&CUT_OFF, &OVER_LIMIT, &NULL_REQUIRED].contains(&refusal.rule)
        || may_hang
        || is_coerced(schema, Node::ROOT, &sent, target.fuel)
    {
        return false;
    }
    // A call that fits was refused for having two readings. What a coding tool ignores is known only of the host's.
    let would_run = violation.is_none() && passes(schema, Node::ROOT, &sent, target.fuel);
    let has_own_fields = target.role().is_some() && target.tool.spec.provenance == Provenance::Extension;
    !would_run || (*refusal.rule == IGNORED_FIELD && has_own_fields)
}

fn at<'v>(value: &'v Value, pointer: &str) -> Option<&'v Value> {
    pointer.split('/').skip(1).try_fold(value, |value, step| match value {
        Value::Array(items) => items.get(step.parse::<usize>().ok()?),
        _ => value.as_object()?.get(step),
    })
}

/// The members of a container with their places in a shape, but for the null optionals, which the host drops.
fn members<'v>(shape: &Shape, value: &'v Value) -> Vec<(Node, &'v Value)> {
    match value {
        Value::Array(items) => items.iter().enumerate().map(|(index, item)| (shape.item(index), item)).collect(),
        Value::Object(object) => {
            let is_dropped =
                |key, value: &Value| value.is_null() && shape.field(key).is_some_and(|field| !field.required);
            object
                .0
                .iter()
                .filter(|(key, value)| !is_dropped(key, value))
                .map(|(key, value)| (shape.node_of(key), value))
                .collect()
        }
        _ => Vec::new(),
    }
}

fn passes(schema: &Schema, node: Node, value: &Value, fuel: &Fuel) -> bool {
    let is_complete = |shape: &Shape| {
        value.as_object().is_none_or(|object| {
            shape.fields.iter().all(|field| !field.required || object.get(&field.name).is_some())
                && (shape.others != Others::Forbidden || object.keys().all(|key| shape.field(key).is_some()))
        })
    };
    let fits = |shape: &Shape| {
        shape.admits(value)
            && is_complete(shape)
            && members(shape, value).into_iter().all(|(node, it)| passes(schema, node, it, fuel))
    };
    node == Node::ANY || (fuel.burn(1) && schema.shapes(node).iter().any(fits))
}

/// Follows the conversions that Pi's validator documents.
fn is_coerced(schema: &Schema, node: Node, value: &Value, fuel: &Fuel) -> bool {
    if passes(schema, node, value, fuel) || !fuel.burn(1) {
        return false;
    }
    let converts_to = match value {
        Value::Array(_) | Value::Object(_) => Types::NONE,
        Value::String(text)
            if value.as_loose_number().is_none() && value.as_loose_bool().is_none() && !text.is_empty() =>
        {
            Types::NONE
        }
        _ => Types::STRING.or(Types::NUMBER).or(Types::BOOLEAN),
    };
    schema.shapes(node).iter().any(|shape| {
        if shape.types.has(Types::of(value)) {
            return members(shape, value).into_iter().any(|(node, it)| is_coerced(schema, node, it, fuel));
        }
        let item_converts =
            || schema.shapes(shape.items).iter().any(|item| item.admits(value) || item.types.has(converts_to));
        shape.types.has(converts_to) || (shape.types.has(Types::ARRAY) && item_converts())
    })
}
