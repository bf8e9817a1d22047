//! `partial-read-range`: Pi's `read` with only one of `offset` and `limit` gets the other's default.

use crate::json::Object;
use crate::repair::Rule;
use crate::repair::attempt::Attempt;
use crate::repair::refusal::Step;
use crate::repair::tool::Role;

pub fn complete(attempt: &mut Attempt<'_>, arguments: &mut Object) -> Step {
    if !attempt.target.is(Role::Read) || !attempt.target.tool.spec.pi_built_in {
        return Ok(());
    }
    let (field, default) = match (arguments.get("offset"), arguments.get("limit")) {
        (None, Some(_)) => ("offset", 1.0),
        (Some(_), None) => ("limit", 2000.0),
        _ => return Ok(()),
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
