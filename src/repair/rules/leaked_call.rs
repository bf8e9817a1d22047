//! `leaked-call`: calls that `crate::markup` finds at the end of a reply's text or reasoning.
//!
//! The calls of one run may depend on each other, so they are recovered together or not at all.

use super::wrong_tool_name;
use crate::history::History;
use crate::json::{self, Guide};
use crate::markup::{self, Leak, LeakedArguments, LeakedCall};
use crate::repair::echo::is_echo;
use crate::repair::rule::{Certainty, Rule};
use crate::repair::sequence::Sequence;
use crate::repair::vocabulary::{NAME_KEYS, is_envelope};
use crate::repair::{Arguments, Call, Status, Tool, Toolbox, Verdict};
use crate::schema::{Node, Schema};
use crate::value::{Text, Value};

pub static RULE: Rule = Rule::recovery("leaked-call", Certainty::Certain);

pub fn find(toolbox: &Toolbox, text: &str, history: &History) -> Option<Leak> {
    let is_tool = |name: &str| wrong_tool_name::candidates(toolbox, name).exist();
    markup::scan(text, &is_tool)
        .filter(|leak| !leak.calls.iter().any(|call| is_echo(&text[call.span.clone()], history.texts())))
}

/// A call that is refused is still recovered, so that the model learns why.
pub fn judge(sequence: &mut Sequence<'_>, calls: Vec<LeakedCall>) -> Option<Vec<Verdict>> {
    let judge_one = |leaked: LeakedCall| {
        let is_bare = leaked.bare;
        let call = as_call(leaked)?;
        let name = call.name.clone();
        let mut verdict = sequence.judge(call);
        let tool = sequence.toolbox.named(verdict.name.get_or_insert(name))?;
        verdict.status = match verdict.status {
            Status::Unchanged | Status::Repaired if !is_bare || tool.is_read_only() => Status::Repaired,
            Status::Refused(reason) | Status::Invalid(reason) if !is_bare => Status::Refused(reason),
            _ => return None,
        };
        verdict.rules.add(&RULE);
        Some(verdict)
    };
    calls.into_iter().map(judge_one).collect()
}

fn as_call(LeakedCall { name, arguments, .. }: LeakedCall) -> Option<Call> {
    let arguments = match arguments {
        LeakedArguments::Json(text) if name.is_empty() => return from_envelope(&text),
        LeakedArguments::Json(text) => Arguments::Text(Text::Owned(text)),
        LeakedArguments::Parameters(parameters) => Arguments::Markup(parameters),
    };
    Some(Call { name, arguments })
}

/// Reads `{"name": …, "arguments": …}`, before the tool is known.
fn from_envelope(text: &str) -> Option<Call> {
    struct AnyTool(Schema);
    impl Guide for AnyTool {
        fn schema(&self) -> &Schema {
            &self.0
        }
        fn field(&self, _: Node, _: &str) -> Option<Node> {
            None
        }
        fn knows(&self, key: &str) -> bool {
            is_envelope(key) || NAME_KEYS.contains(&key)
        }
    }
    let guide = AnyTool(Schema::compile(&true.into())?);
    let [envelope] = <[Value; 1]>::try_from(json::read_arguments(text, &guide, &|_| true).ok()?.values).ok()?;
    let mut envelope = envelope.into_object()?;
    let name = NAME_KEYS.iter().find_map(|key| envelope.remove(key))?.as_str()?.to_owned();
    let contents = envelope.0.iter().position(|(key, _)| is_envelope(key)).map(|index| envelope.0.remove(index).1);
    let arguments = match contents {
        _ if envelope.keys().any(|key| !matches!(key, "id" | "type")) => return None,
        Some(Value::Object(object)) => Arguments::Parsed(object, None),
        Some(Value::String(text)) => Arguments::Text(text),
        _ => return None,
    };
    Some(Call { name, arguments })
}

/// Whether a leaked call is one that the reply also made for real, under the name `sent_as`.
pub fn is_copy(toolbox: &Toolbox, leaked: &Verdict, real: &Verdict, sent_as: &str) -> bool {
    let name = real.name.as_deref().unwrap_or(sent_as);
    let Some(tool) = toolbox.named(name).and_then(Tool::compiled) else { return false };
    let is_real = |call| real.arguments.iter().any(|other| tool.same_effect(other, call));
    leaked.name.as_deref() == Some(name)
        && if leaked.arguments.is_empty() { leaked.status == real.status } else { leaked.arguments.iter().all(is_real) }
}
