//! One file for each rule, and the order in which they apply.

mod argv_command;
pub mod autolinked_path;
pub mod bare_value_for_array;
pub mod drifted_edit;
mod enum_case;
mod flat_edit;
mod foreign_tools;
pub mod ignored_field;
pub mod leaked_call;
pub mod line_range;
mod markup_in_value;
mod mistyped_scalar;
mod object_as_content;
pub mod partial_read_range;
mod path_in_edit;
pub mod placeholder_optional;
pub mod stringified_json;
pub mod timeout_unit;
pub mod wrapped_arguments;
pub mod wrong_field_name;
pub mod wrong_tool_name;

use super::Rule;
use super::attempt::Attempt;
use super::refusal::Step;
use crate::schema::{Node, Shape};
use crate::value::{Object, Value};

/// A rule on a call's arguments as a whole.
type CallRule = fn(&mut Attempt<'_>, &mut Object) -> Step;

#[derive(PartialEq)]
enum Part {
    Repair,
    Recovery,
}
use Part::{Recovery, Repair};

/// Most rules have nothing to do for a call that uses the tool's own name, fields and types.
#[derive(PartialEq)]
enum For {
    EveryCall,
    Irregular,
}
use For::{EveryCall, Irregular};

const CALL_RULES: [(Part, For, CallRule); 13] = [
    (Recovery, Irregular, wrapped_arguments::unwrap),
    (Recovery, EveryCall, markup_in_value::split),
    (Recovery, Irregular, wrong_tool_name::drop_editor_command),
    (Recovery, Irregular, line_range::convert),
    (Recovery, Irregular, timeout_unit::convert),
    (Recovery, Irregular, wrong_field_name::rename_top_level),
    (Recovery, Irregular, argv_command::quote),
    (Repair, Irregular, flat_edit::reshape),
    (Recovery, EveryCall, path_in_edit::lift),
    (Recovery, Irregular, object_as_content::print),
    (Repair, EveryCall, conform_values),
    (Recovery, EveryCall, ignored_field::check),
    (Repair, EveryCall, partial_read_range::complete),
];

/// Reads a scalar that a shape does not admit as one that it might.
type ScalarRule = fn(&mut Attempt<'_>, &Shape, &Value) -> Option<Value>;

pub const SCALAR_RULES: [(Rule, ScalarRule); 2] =
    [(Rule::MistypedScalar, mistyped_scalar::read), (Rule::EnumCase, enum_case::read)];

pub fn apply(attempt: &mut Attempt<'_>, arguments: &mut Object) -> Step {
    let (target, schema) = (attempt.target, attempt.schema());
    let is_own = |root: &Shape, key, value| root.field(key).is_some_and(|field| schema.admits(field.node, value));
    let root = target.compiled.root().filter(|_| !target.renamed);
    let is_regular = root.is_some_and(|root| arguments.0.iter().all(|(key, value)| is_own(root, key, value)));
    for (part, calls, rule) in CALL_RULES {
        // A field that was swallowed by another is seen only once it has been restored.
        let is_needed = calls == EveryCall || !is_regular || attempt.rules.has(Rule::MarkupInValue);
        if is_needed && (part == Repair || attempt.recovers()) {
            rule(attempt, arguments)?;
        }
    }
    Ok(())
}

fn conform_values(attempt: &mut Attempt<'_>, arguments: &mut Object) -> Step {
    let mut value = Value::Object(std::mem::take(arguments));
    attempt.conform(Node::ROOT, &mut value)?;
    *arguments = value.into_object().unwrap_or_default();
    // A string that has been parsed, wrapped or renamed has not been looked at where it now stands.
    if attempt.recovers() && attempt.rules.notable().next().is_some() {
        markup_in_value::split(attempt, arguments)?;
    }
    Ok(())
}
