//! `argv-command`: a shell command as an array of words, Codex's form. Each word is quoted, so it stays one word.
//!
//! An array that could as well be a list of commands, or that holds an operator, is refused.

use crate::host::Role;
use crate::repair::attempt::Attempt;
use crate::repair::refusal::{OrRefusal, Refusal, WRONG_VALUE};
use crate::repair::rule::{Certainty, Rule};
use crate::schema::Types;
use crate::value::{Object, Value};

pub static RULE: Rule = Rule::recovery("argv-command", Certainty::Certain);

pub fn quote(attempt: &mut Attempt<'_>, arguments: &mut Object) -> OrRefusal {
    let target = attempt.target;
    let Some(command) = arguments.get_mut("command").filter(|_| target.is(Role::Shell)) else { return Ok(()) };
    let takes_words = target.own("command").is_some_and(|field| target.compiled.schema.takes(field.node, Types::ARRAY));
    let words: Option<Vec<String>> = match &*command {
        _ if takes_words => None,
        Value::Array(words) => words.iter().map(|word| word.as_str().map(String::from)).collect(),
        Value::String(text) if target.renamed && text.starts_with("[\"") => serde_json::from_str(text).ok(),
        _ => None,
    };
    let Some(words) = words else { return Ok(()) };
    let unclear = || Refusal::new(&WRONG_VALUE, "is not a clear command. Send one string.").in_field("command");
    *command = join(&words, target.renamed).ok_or_else(unclear)?.into();
    attempt.rules.add(&RULE);
    Ok(())
}

fn join(words: &[String], is_argv: bool) -> Option<String> {
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let is_operator = |word: &&str| !word.is_empty() && word.chars().all(|c| "|&;<>2".contains(c)) && *word != "2";
    match words[..] {
        ["bash" | "/bin/bash" | "/usr/bin/bash", "-c" | "-lc", script] | [script] => Some(script.to_owned()),
        [program, ref rest @ ..] if !program.contains([' ', '=']) && !rest.iter().any(is_operator) => {
            let has_option = rest.iter().any(|word| word.starts_with('-'));
            (is_argv || has_option).then(|| shlex::try_join(words.iter().copied()).ok())?
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use crate::repair::refusal::WRONG_VALUE;
    use crate::repair::tests::{refuses, repairs};

    #[test]
    fn quotes_each_word() {
        repairs("shell", r#"{"command":["bash","-lc","a > b"]}"#, r#"{"command":"a > b"}"#);
        repairs("shell", r#"{"command":["touch","a b","$(c)"]}"#, r#"{"command":"touch 'a b' '$(c)'"}"#);
        repairs("bash", r#"{"cmd":["ls","-la"]}"#, r#"{"command":"ls -la"}"#);
    }

    #[test]
    fn refuses_what_may_be_several_commands() {
        refuses("bash", r#"{"command":["pwd","ls"]}"#, &WRONG_VALUE);
        refuses("shell", r#"{"command":["cd a","make"]}"#, &WRONG_VALUE);
        refuses("shell", r#"{"command":["echo","a",">","b"]}"#, &WRONG_VALUE);
    }
}
