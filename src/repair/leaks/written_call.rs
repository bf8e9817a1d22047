//! Turns a call that was written as markup into one that can be judged.

use crate::json::{self, Guide};
use crate::markup::{self, LeakedArguments, LeakedCall, Parameter};
use crate::repair::vocabulary::{NAME_KEYS, is_envelope};
use crate::repair::{Arguments, Call};
use crate::schema::{Node, Schema};
use crate::value::{Object, Text, Value};

/// `None` if it is JSON that names no tool.
pub fn from_leak(leaked: &LeakedCall) -> Option<Vec<Call>> {
    match &leaked.arguments {
        LeakedArguments::Json(text) if leaked.name.is_empty() => {
            read_json(text)?.into_iter().map(from_envelope).collect()
        }
        arguments => Some(vec![Call { name: leaked.name.clone(), arguments: converted(arguments.clone()) }]),
    }
}

/// A real call with the markup taken out of its name, and the arguments that stood there added to its own.
pub fn from_name(call: &Call) -> Option<Call> {
    let (name, in_name) = markup::split_name(&call.name)?;
    let own = || match &call.arguments {
        Arguments::Parsed(object, _) => Some(object.clone()),
        Arguments::Text(text) if text.trim().is_empty() => Some(Object::default()),
        Arguments::Text(text) => Value::from(&serde_json::from_str::<serde_json::Value>(text).ok()?).into_object(),
        Arguments::Markup(_) | Arguments::OverLimit => None,
    };
    let arguments = match in_name {
        LeakedArguments::Parameters(parameters) if parameters.is_empty() => call.arguments.clone(),
        LeakedArguments::Parameters(mut parameters) => {
            for (name, value) in own()?.0 {
                let value = serde_json::to_string(&value).ok()?;
                parameters.push(Parameter { name, value, is_string: Some(false), is_padded: false });
            }
            Arguments::Markup(parameters)
        }
        json @ LeakedArguments::Json(_) => own()?.0.is_empty().then(|| converted(json))?,
    };
    Some(Call { name, arguments })
}

fn converted(arguments: LeakedArguments) -> Arguments {
    match arguments {
        LeakedArguments::Json(text) => Arguments::Text(Text::Owned(text)),
        LeakedArguments::Parameters(parameters) => Arguments::Markup(parameters),
    }
}

/// The tool is not known yet, so no guess is taken.
fn read_json(text: &str) -> Option<Vec<Value>> {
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
    json::read_arguments(text, &guide, &|_| true).ok().filter(|read| !read.is_guess).map(|read| read.values)
}

/// Reads `{"name": …, "arguments": …}`.
fn from_envelope(envelope: Value) -> Option<Call> {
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
