//! `enum-case`: an enum's member in another letter case. Two members that match are two readings.

use crate::repair::attempt::Attempt;
use crate::repair::rule::{Certainty, Rule};
use crate::schema::Shape;
use crate::value::Value;

pub static RULE: Rule = Rule::repair("enum-case", Certainty::Certain);

pub fn read(_: &mut Attempt<'_>, shape: &Shape, value: &Value) -> Option<Value> {
    let members = shape.members.as_ref()?.iter().filter_map(serde_json::Value::as_str);
    let sent = value.as_str()?.trim().to_lowercase();
    let mut matching = members.filter(|member| member.to_lowercase() == sent);
    let member = matching.next()?;
    matching.all(|other| other == member).then(|| member.into())
}

#[cfg(test)]
mod tests {
    use crate::repair::refusal::WRONG_VALUE;
    use crate::repair::tests::{refuses, repairs};

    #[test]
    fn takes_the_one_member_that_matches() {
        repairs("tag", r#"{"paths":[],"mode":" ADD"}"#, r#"{"paths":[],"mode":"add"}"#);
        refuses("tag", r#"{"paths":[],"mode":"adds"}"#, &WRONG_VALUE);
        refuses("tag", r#"{"paths":[],"mode":"mB"}"#, &WRONG_VALUE);
    }
}
