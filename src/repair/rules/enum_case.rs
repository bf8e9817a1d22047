//! `enum-case`: an enum's member in another case style, as `In-Progress` for `in_progress`.
//!
//! Two members that match are two readings.

use crate::repair::attempt::Attempt;
use crate::repair::rule::{Certainty, Rule};
use crate::schema::Shape;
use crate::value::Value;

pub static RULE: Rule = Rule::repair("enum-case", Certainty::Certain);

pub fn read(_: &mut Attempt<'_>, shape: &Shape, value: &Value) -> Option<Value> {
    let (members, sent) = (shape.members.as_ref()?, value.as_str()?.trim());
    let matching = |spelling: fn(&str) -> String| {
        let sent = spelling(sent);
        let members = members.iter().filter_map(serde_json::Value::as_str);
        Some(members.filter(|member| spelling(member) == sent).collect::<Vec<_>>()).filter(|it| !it.is_empty())
    };
    let members = matching(str::to_lowercase).or_else(|| matching(words_run_together))?;
    members.iter().all(|other| *other == members[0]).then(|| members[0].into())
}

/// Only what stands between two words goes: `-date` is not `date`, nor `1-2` `12`.
fn words_run_together(name: &str) -> String {
    let letters: Vec<_> = name.to_lowercase().chars().collect();
    let joins_words = |at: usize| match letters.get(at.wrapping_sub(1)..=at + 1) {
        Some(&[before, '_' | '-' | ' ', after]) => {
            before.is_alphanumeric() && after.is_alphanumeric() && !(before.is_numeric() && after.is_numeric())
        }
        _ => false,
    };
    (0..letters.len()).filter(|at| !joins_words(*at)).map(|at| letters[at]).collect()
}

#[cfg(test)]
mod tests {
    use crate::repair::refusal::WRONG_VALUE;
    use crate::repair::tests::{refuses, repairs};

    #[test]
    fn takes_the_one_member_that_matches() {
        repairs("tag", r#"{"paths":[],"mode":" ADD"}"#, r#"{"paths":[],"mode":"add"}"#);
        for mode in ["add-all", "AddAll", "ADD ALL"] {
            repairs("tag", &format!(r#"{{"paths":[],"mode":"{mode}"}}"#), r#"{"paths":[],"mode":"add_all"}"#);
        }
        refuses("tag", r#"{"paths":[],"mode":"-add"}"#, &WRONG_VALUE);
        refuses("tag", r#"{"paths":[],"mode":"adds"}"#, &WRONG_VALUE);
        refuses("tag", r#"{"paths":[],"mode":"mB"}"#, &WRONG_VALUE);
    }
}
