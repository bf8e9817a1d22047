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
mod partial_read_range;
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
use crate::json::{Object, Value};
use crate::schema::{Node, Shape};

/// A rule on a call's arguments as a whole.
type CallRule = fn(&mut Attempt<'_>, &mut Object) -> Step;

#[derive(PartialEq)]
enum Part {
    Repair,
    Recovery,
}
use Part::{Recovery, Repair};

const CALL_RULES: [(Part, CallRule); 13] = [
    (Recovery, wrapped_arguments::unwrap),
    (Recovery, markup_in_value::split),
    (Recovery, wrong_tool_name::drop_editor_command),
    (Recovery, line_range::convert),
    (Recovery, timeout_unit::convert),
    (Recovery, wrong_field_name::rename_top_level),
    (Recovery, argv_command::quote),
    (Repair, flat_edit::reshape),
    (Recovery, path_in_edit::lift),
    (Recovery, object_as_content::print),
    (Repair, conform_values),
    (Recovery, ignored_field::check),
    (Repair, partial_read_range::complete),
];

/// Reads a scalar that a shape does not admit as one that it might.
type ScalarRule = fn(&mut Attempt<'_>, &Shape, &Value) -> Option<Value>;

pub const SCALAR_RULES: [(Rule, ScalarRule); 2] =
    [(Rule::MistypedScalar, mistyped_scalar::read), (Rule::EnumCase, enum_case::read)];

pub fn apply(attempt: &mut Attempt<'_>, arguments: &mut Object) -> Step {
    let recovers = attempt.recovers();
    CALL_RULES.iter().filter(|(part, _)| recovers || *part == Repair).try_for_each(|(_, rule)| rule(attempt, arguments))
}

fn conform_values(attempt: &mut Attempt<'_>, arguments: &mut Object) -> Step {
    let mut value = Value::Object(std::mem::take(arguments));
    attempt.conform(Node::ROOT, &mut value)?;
    *arguments = value.into_object().unwrap_or_default();
    // JSON text that has just been parsed holds strings that have not been looked at.
    if attempt.recovers() && attempt.rules.has(Rule::StringifiedJson) {
        markup_in_value::split(attempt, arguments)?;
    }
    Ok(())
}
