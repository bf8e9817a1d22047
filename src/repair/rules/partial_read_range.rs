//! `partial-read-range`: Pi's `read` with only one of `offset` and `limit` gets the other's default.

use crate::repair::Rule;
use crate::repair::attempt::{Attempt, Target};
use crate::repair::refusal::Step;
use crate::repair::tool::Role;
use crate::value::Object;

/// The field that is lacking, with its default.
pub fn missing_half(target: Target<'_>, has: impl Fn(&str) -> bool) -> Option<(&'static str, f64)> {
    if !target.is(Role::Read) || !target.tool.spec.pi_built_in {
        return None;
    }
    match (has("offset"), has("limit")) {
        (false, true) => Some(("offset", 1.0)),
        (true, false) => Some(("limit", 2000.0)),
        _ => None,
    }
}

pub fn complete(attempt: &mut Attempt<'_>, arguments: &mut Object) -> Step {
    let Some((field, default)) = missing_half(attempt.target, |name| arguments.get(name).is_some()) else {
        return Ok(());
    };
    attempt.put(Rule::PartialReadRange, arguments, field, field, default.into())
}

#[cfg(test)]
mod tests {
    use crate::repair::tests::{repairs, untouched};

    #[test]
    fn adds_the_missing_half() {
        repairs("read", r#"{"path":"a","limit":2}"#, r#"{"path":"a","limit":2,"offset":1}"#);
        repairs("read", r#"{"path":"a","offset":3,"limit":null}"#, r#"{"path":"a","offset":3,"limit":2000}"#);
        untouched("read", r#"{"path":"a"}"#);
    }
}
