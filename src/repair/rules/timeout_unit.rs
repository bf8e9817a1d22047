//! `timeout-unit`: a shell timeout in another harness's field or unit.
//!
//! Other harnesses' plain `timeout` is seconds in some and milliseconds in others, so its size decides: under 1000
//! is seconds, a larger round figure is milliseconds, and one such as 1800 is refused.

use crate::host::Role;
use crate::repair::attempt::Attempt;
use crate::repair::refusal::{OrRefusal, Refusal, WRONG_VALUE};
use crate::repair::rule::{Certainty, Rule};
use crate::repair::rules::wrong_field_name;
use crate::repair::vocabulary;
use crate::repair::vocabulary::{MILLISECONDS, SECONDS, is_timeout};
use crate::value::Object;

pub static RULE: Rule = Rule::recovery("timeout-unit", Certainty::Certain);

pub fn convert(attempt: &mut Attempt<'_>, arguments: &mut Object) -> OrRefusal {
    let target = attempt.target;
    let is_foreign = |key: &str| (target.renamed || !target.declares(key)) && is_timeout(key);
    if !target.is(Role::Shell) || !arguments.keys().any(is_foreign) {
        return Ok(());
    }
    let Some(own) = target.compiled.root().and_then(|root| root.fields.iter().find(|field| is_timeout(&field.name)))
    else {
        return Ok(());
    };
    let takes_milliseconds = vocabulary::is_among(&own.name, MILLISECONDS)
        || target.compiled.description_of(&own.name).to_lowercase().contains("millisecond");
    let unit = if takes_milliseconds { "milliseconds" } else { "seconds" };

    let sent: Vec<_> =
        arguments.0.extract_if(.., |(key, value)| is_foreign(key) && value.as_loose_number().is_some()).collect();
    for (key, value) in sent {
        let amount = value.as_loose_number().unwrap_or_default();
        let is_milliseconds = if vocabulary::is_among(&key, MILLISECONDS) {
            true
        } else if vocabulary::is_among(&key, SECONDS) || amount < 1000.0 {
            false
        } else if takes_milliseconds || amount % 500.0 == 0.0 {
            true
        } else {
            let problem =
                format!("could be seconds or milliseconds. Call `{}` with it in {unit}.", target.tool.spec.name);
            return Err(Refusal::new(&WRONG_VALUE, problem).in_field(&key));
        };
        let amount = match (is_milliseconds, takes_milliseconds) {
            (true, false) => amount / 1000.0,
            (false, true) => amount * 1000.0,
            _ => amount,
        };
        let rule = if is_milliseconds == takes_milliseconds { &wrong_field_name::RULE } else { &RULE };
        if key == own.name && rule != &RULE && arguments.get(&key).is_none() {
            arguments.set(&key, value);
        } else {
            attempt.put(rule, arguments, &own.name, &key, amount.into())?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::repair::refusal::CONFLICTING_FIELDS;
    use crate::repair::refusal::WRONG_VALUE;
    use crate::repair::tests::{refuses, repairs, untouched};

    #[test]
    fn keeps_the_duration() {
        repairs("Bash", r#"{"command":"a","timeout":120000}"#, r#"{"command":"a","timeout":120}"#);
        repairs("Bash", r#"{"command":"a","timeout":15}"#, r#"{"command":"a","timeout":15}"#);
        repairs("bash", r#"{"command":"a","timeoutMs":"250"}"#, r#"{"command":"a","timeout":0.25}"#);
        untouched("bash", r#"{"command":"a","timeout":120000}"#);
    }

    #[test]
    fn refuses_an_unclear_unit() {
        refuses("Bash", r#"{"command":"a","timeout":1800}"#, &WRONG_VALUE);
        refuses("bash", r#"{"command":"a","timeout":1,"timeout_ms":5000}"#, &CONFLICTING_FIELDS);
    }
}
