//! Finds the call with the same effect among many, in constant time.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::tool::Compiled;
use super::{Tool, Toolbox};
use crate::value::{Object, Value};

pub struct CallSet<'a> {
    toolbox: &'a Toolbox,
    by_effect: HashMap<(&'a str, u64), Vec<(&'a Object, usize)>>,
}

impl<'a> CallSet<'a> {
    /// Each call is a tool's name, its arguments, and a number for `find` to give back.
    pub fn new(toolbox: &'a Toolbox, calls: impl Iterator<Item = (&'a str, &'a Object, usize)>) -> Self {
        let mut by_effect = HashMap::<_, Vec<_>>::new();
        for (name, arguments, number) in calls {
            if let Some(tool) = toolbox.named(name).and_then(Tool::compiled) {
                by_effect.entry((name, fingerprint(tool, arguments))).or_default().push((arguments, number));
            }
        }
        Self { toolbox, by_effect }
    }

    /// The highest number of the calls that do what `calls` do, if there is one for each.
    pub fn find(&self, name: &str, calls: &[Object]) -> Option<usize> {
        let tool = self.toolbox.named(name).filter(|_| !self.by_effect.is_empty())?;
        let compiled = tool.compiled()?;
        let find = |call| {
            let alike = self.by_effect.get(&(tool.spec.name.as_str(), fingerprint(compiled, call)))?;
            alike.iter().find(|(other, _)| compiled.same_effect(other, call)).map(|(_, number)| *number)
        };
        calls.iter().map(find).collect::<Option<Vec<_>>>()?.into_iter().max()
    }
}

/// Equal for calls of the same effect. A field counts if a call with it alone differs from an empty one.
fn fingerprint(tool: &Compiled, call: &Object) -> u64 {
    let counts = |key: &String| !tool.same_effect(&Object(vec![(key.clone(), Value::Null)]), &Object::default());
    hash_fields(call.0.iter().filter(|(key, _)| counts(key)))
}

fn hash_fields<'a>(fields: impl Iterator<Item = &'a (String, Value)>) -> u64 {
    fields.map(|(key, value)| hash_of((key, hash_value(value)))).fold(0, u64::wrapping_add)
}

fn hash_value(value: &Value) -> u64 {
    match value {
        Value::Null => 0,
        Value::Bool(value) => hash_of(value),
        // Adding zero makes -0 and 0 the same.
        Value::Number(number) => (number.value + 0.0).to_bits(),
        Value::String(text) => hash_of(&**text),
        Value::Array(items) => items.iter().fold(1, |hash, item| hash_of((hash, hash_value(item)))),
        Value::Object(object) => hash_fields(object.0.iter()),
    }
}

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
