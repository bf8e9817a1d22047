//! Turns a call's arguments into objects: `malformed-json` and `concatenated-calls`.

use super::attempt::Attempt;
use super::refusal::MISSING_FIELD;
use super::refusal::WRONG_VALUE;
use super::refusal::{Refusal, Step};
use super::rule::{Certainty, Rule};
use super::rules::leaked_call;
use super::verdict::Arguments;
use crate::json::{self, Failure};
use crate::value::{Object, Value};

pub static MALFORMED_JSON: Rule = Rule::recovery("malformed-json", Certainty::Certain);
pub static CONCATENATED_CALLS: Rule = Rule::recovery("concatenated-calls", Certainty::Certain);

/// The argument objects, from whichever form they came in.
pub fn read(attempt: &mut Attempt<'_>, arguments: Arguments) -> Step<Vec<Object>> {
    let target = attempt.target;
    let read_text = |text: &str| {
        let fits = |value: &Value| {
            let object = value.as_object().cloned().unwrap_or_default();
            let misfits = |refusal: Refusal| [&MISSING_FIELD, &WRONG_VALUE].contains(&refusal.rule);
            !Attempt::new(target).check(object).is_err_and(misfits)
        };
        json::read_arguments(text, &target, &fits)
    };
    let values = match arguments {
        Arguments::Parsed(object, text) => match text
            .filter(|text| target.options.allows(&MALFORMED_JSON) && json::may_have_lost(text, &object))
            .map(|text| read_text(&text))
        {
            Some(Ok(reading)) if reading.reread_escapes => {
                attempt.rules.add(&MALFORMED_JSON);
                reading.values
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
            read_text(&text)?.values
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
    if values.len() > 1 {
        attempt.rules.add(&CONCATENATED_CALLS);
    }
    Ok(values.into_iter().filter_map(Value::into_object).collect())
}
