//! Turns a call's arguments into objects: `malformed-json`, `guessed-json`, `concatenated-calls` and `merged-calls`.

use super::attempt::{Attempt, Target};
use super::refusal::{MISSING_FIELD, OrRefusal, Refusal, WRONG_VALUE};
use super::rule::{Certainty, Rule};
use super::rules::{ignored_field, leaked_call};
use super::tool::Tool;
use super::verdict::Arguments;
use super::vocabulary;
use crate::json::{self, Failure, Guide};
use crate::schema::{Node, Others, Shape, Types};
use crate::value::{Object, Value};

pub static MALFORMED_JSON: Rule = Rule::recovery("malformed-json", Certainty::Certain);
pub static CONCATENATED_CALLS: Rule = Rule::recovery("concatenated-calls", Certainty::Certain);
pub static GUESSED_JSON: Rule = Rule::recovery(
    "guessed-json",
    Certainty::Guess(
        r#"the call's input is not valid JSON, and may be cut off or read in more than one way. Send one whole JSON object and nothing after it, with every ", \ and line break inside a string escaped."#,
    ),
);
pub static MERGED_CALLS: Rule = Rule::recovery(
    "merged-calls",
    Certainty::Guess(
        "several calls arrived as one, and they may be for different tools. None of them ran. Send one call in each reply.",
    ),
);

const HOLDS_ANOTHER_CALL: &str = "also holds a call to another tool. Neither ran. Send one call in each reply.";

/// The argument objects, from whichever form they came in.
pub fn read(attempt: &mut Attempt<'_>, arguments: Arguments) -> OrRefusal<Vec<Object>> {
    let target = attempt.target;
    let read_text = |text: &str| {
        let fits = |value: &Value| {
            let object = value.as_object().cloned().unwrap_or_default();
            let misfits = |refusal: Refusal| [&MISSING_FIELD, &WRONG_VALUE].contains(&refusal.rule);
            !Attempt::new(target).check(object).is_err_and(misfits)
        };
        json::read_arguments(text, &target, &fits)
    };
    let reading = match arguments {
        Arguments::Parsed(object, text) => match text
            .filter(|text| target.options.allows(&MALFORMED_JSON) && json::may_have_lost(text, &object))
            .map(|text| read_text(&text))
        {
            Some(Ok(reading)) if reading.reread_escapes || reading.is_guess => {
                attempt.rules.add(&MALFORMED_JSON);
                reading
            }
            Some(Err(failure @ (Failure::RepeatedKey(_) | Failure::OverLimit))) => return Err(failure.into()),
            _ => return Ok(vec![object]),
        },
        Arguments::Text(text) if text.trim().is_empty() => return Ok(vec![Object::default()]),
        Arguments::Text(text) => {
            if !(text.trim_start().starts_with('{') && json::is_valid(&text)) {
                if !target.options.allows(&MALFORMED_JSON) {
                    return Err(Refusal::from(Failure::Malformed).left_to_host());
                }
                attempt.rules.add(&MALFORMED_JSON);
            }
            read_text(&text)?
        }
        Arguments::Markup(parameters) => {
            let mut object = Object::default();
            for parameter in &parameters {
                let value = attempt.parameter_value(parameter)?;
                attempt.put(&leaked_call::RULE, &mut object, &parameter.name, &parameter.name, value)?;
            }
            return Ok(vec![object]);
        }
        Arguments::OverLimit => return Err(Failure::OverLimit.into()),
    };
    if reading.is_guess {
        attempt.rules.add(&GUESSED_JSON);
    }
    split(attempt, reading.values.into_iter().filter_map(Value::into_object).collect())
}

/// The calls among objects that were run together. A gateway that merges two calls keeps only the first one's name.
fn split(attempt: &mut Attempt<'_>, mut calls: Vec<Object>) -> OrRefusal<Vec<Object>> {
    let target = attempt.target;
    // Some gateways send `{}` before the arguments. It can be a call of its own only if no field is required.
    let is_filler = |call: &&Object| call.0.is_empty() && target.schema().fields(Node::ROOT).any(|it| it.required);
    let mut sent = calls.iter().skip_while(is_filler);
    let Some(first) = sent.next() else { return Ok(calls) };
    for call in sent.filter(|call| !target.compiled.same_effect(first, call)) {
        match (has_foreign_field(target, call), fits_another_tool(target, call)) {
            (true, true) => return Err(Refusal::new(&MERGED_CALLS, HOLDS_ANOTHER_CALL)),
            (false, false) => {}
            _ => attempt.rules.add(&MERGED_CALLS),
        }
    }
    if calls.len() > 1 {
        calls.retain(|call| !call.0.is_empty());
    }
    if calls.len() > 1 {
        attempt.rules.add(&CONCATENATED_CALLS);
    }
    Ok(calls)
}

fn has_foreign_field(target: Target<'_>, call: &Object) -> bool {
    target.compiled.root().is_some_and(|root| root.others == Others::Ignored)
        && call.keys().any(|key| !target.knows(key) && !ignored_field::is_remark(key))
}

fn fits_another_tool(target: Target<'_>, call: &Object) -> bool {
    let takes = |tool: &Tool| {
        let fits = |shape: &Shape| {
            let field = |key| vocabulary::declared_as(shape, key, tool.role());
            let fields: Vec<_> = call.keys().filter_map(field).map(|field| &field.name).collect();
            let is_void = |key, value: &Value| value.is_null() || value.is_empty() || ignored_field::is_remark(key);
            !fields.is_empty()
                && call.0.iter().all(|(key, value)| field(key).is_some() || is_void(key, value))
                && shape.fields.iter().all(|field| !field.required || fields.contains(&&field.name))
        };
        tool.compiled().is_some_and(|compiled| compiled.schema.shapes_of(Node::ROOT, Types::OBJECT).any(fits))
    };
    let is_other = |tool: &&Tool| !tool.spec.inactive && !std::ptr::eq(*tool, target.tool);
    target.toolbox.all().filter(is_other).any(takes)
}
