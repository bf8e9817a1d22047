//! `timeout-unit`: a shell timeout in another harness's field or unit.
//!
//! Other harnesses' plain `timeout` is seconds in some and milliseconds in others, so its size decides: under 1000
//! is seconds, a larger round figure is milliseconds, and one such as 1800 is refused.

use crate::repair::attempt::Attempt;
use crate::repair::refusal::{Refusal, Step};
use crate::repair::tool::Role;
use crate::repair::{Rule, vocabulary};
use crate::value::Object;

const MILLISECONDS: &[&str] = &["timeout_ms", "timeout_millis", "timeout_milliseconds"];
const SECONDS: &[&str] = &["timeout_s", "timeout_sec", "timeout_secs", "timeout_seconds"];

pub fn is_known(key: &str) -> bool {
    [MILLISECONDS, SECONDS, &["timeout"]].iter().any(|names| vocabulary::is_among(key, names))
}

pub fn convert(attempt: &mut Attempt<'_>, arguments: &mut Object) -> Step {
    let target = attempt.target;
    let is_foreign = |key: &str| (target.renamed || !target.declares(key)) && is_known(key);
    if !target.is(Role::Shell) || !arguments.keys().any(is_foreign) {
        return Ok(());
    }
    let Some(own) = target.compiled.root().and_then(|root| root.fields.iter().find(|field| is_known(&field.name)))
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
            return Err(Refusal::new(Rule::WrongValue, problem).in_field(&key));
        };
        let amount = match (is_milliseconds, takes_milliseconds) {
            (true, false) => amount / 1000.0,
            (false, true) => amount * 1000.0,
            _ => amount,
        };
        let rule = if is_milliseconds == takes_milliseconds { Rule::WrongFieldName } else { Rule::TimeoutUnit };
        if key == own.name && rule != Rule::TimeoutUnit && arguments.get(&key).is_none() {
            arguments.set(&key, value);
        } else {
            attempt.put(rule, arguments, &own.name, &key, amount.into())?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::repair::Rule;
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
        refuses("Bash", r#"{"command":"a","timeout":1800}"#, Rule::WrongValue);
        refuses("bash", r#"{"command":"a","timeout":1,"timeout_ms":5000}"#, Rule::ConflictingFields);
    }
}
