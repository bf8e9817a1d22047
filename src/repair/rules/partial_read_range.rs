//! `partial-read-range`: Pi's `read` with only one of `offset` and `limit` gets the other's default.

use crate::host::Role;
use crate::repair::attempt::Attempt;
use crate::repair::refusal::OrRefusal;
use crate::repair::rule::{Certainty, Rule};
use crate::repair::tool::Provenance;
use crate::value::Object;

pub static RULE: Rule = Rule::repair("partial-read-range", Certainty::Routine);

pub fn complete(attempt: &mut Attempt<'_>, arguments: &mut Object) -> OrRefusal {
    let target = attempt.target;
    let is_own_read = target.is(Role::Read) && target.tool.spec.provenance != Provenance::Extension;
    let Some([first, second]) = target.options.host.read_defaults.filter(|_| is_own_read) else { return Ok(()) };
    let (field, default) = match (arguments.get(first.0), arguments.get(second.0)) {
        (None, Some(_)) => first,
        (Some(_), None) => second,
        _ => return Ok(()),
    };
    attempt.put(&RULE, arguments, field, field, default.into())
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
