//! `mistyped-scalar`: `" 7 "` for a number, `"yes"` for a boolean, `7` for a string. Nothing may be lost on the way.

use crate::host::Role;
use crate::repair::attempt::Attempt;
use crate::repair::rule::{Certainty, Rule};
use crate::schema::{Shape, Types};
use crate::value::Value;

pub static RULE: Rule = Rule::repair("mistyped-scalar", Certainty::Certain);

pub fn read(attempt: &mut Attempt<'_>, shape: &Shape, value: &Value) -> Option<Value> {
    let takes = |types| shape.types.has(types);
    match value {
        Value::String(text) => match text.trim().to_ascii_lowercase().as_str() {
            "null" => Some(Value::Null),
            _ if value.as_loose_bool().is_some() => value.as_loose_bool().map(Value::Bool),
            digits if takes(Types::NUMBER) => exact_number(digits).map(Value::from),
            digits => flag(digits),
        },
        Value::Number(number) if takes(Types::STRING) => {
            attempt.wants_text |= number.written.is_none();
            (!number.may_be_rounded()).then(|| number.to_string().into())
        }
        Value::Number(number) => flag(&number.to_string()),
        // In a file or a command, `false` is more likely a stand-in for nothing than the word.
        Value::Bool(value) if attempt.target.role().is_none_or(Role::is_read_only) => Some(value.to_string().into()),
        _ => None,
    }
}

fn flag(digits: &str) -> Option<Value> {
    matches!(digits, "0" | "1").then(|| Value::Bool(digits == "1"))
}

/// The number, if a double holds all of its digits.
fn exact_number(text: &str) -> Option<f64> {
    let significant = |text: &str| {
        let digits: String = text.chars().take_while(|c| *c != 'e').filter(char::is_ascii_digit).collect();
        digits.trim_matches('0').to_owned()
    };
    let number = text.parse::<f64>().ok().filter(|number| number.is_finite())?;
    (significant(text) == significant(&format!("{number:e}"))).then_some(number)
}

#[cfg(test)]
mod tests {
    use crate::repair::refusal::WRONG_VALUE;
    use crate::repair::tests::{refuses, repairs};

    #[test]
    fn converts_without_loss() {
        repairs("tag", r#"{"paths":[],"limit":" 7 ","dry_run":"True"}"#, r#"{"paths":[],"limit":7,"dry_run":true}"#);
        repairs("tag", r#"{"paths":[],"limit":"2.0","dry_run":0}"#, r#"{"paths":[],"limit":2,"dry_run":false}"#);
        repairs("tag", r#"{"paths":["yes"],"dry_run":"No"}"#, r#"{"paths":["yes"],"dry_run":false}"#);
        repairs("tag", r#"{"paths":[1.10,1234567890123456789]}"#, r#"{"paths":["1.10","1234567890123456789"]}"#);
    }

    #[test]
    fn refuses_a_loss_or_a_guess() {
        for limit in [r#""2.5""#, "2.5", r#""9007199254740993""#, r#""1,000""#, r#""NaN""#, "true"] {
            refuses("tag", &format!(r#"{{"paths":[],"limit":{limit}}}"#), &WRONG_VALUE);
        }
        refuses("write", r#"{"path":"a","content":false}"#, &WRONG_VALUE);
    }
}
