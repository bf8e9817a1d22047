//! Gives the parameters of markup their JSON values.

use super::attempt::Attempt;
use super::refusal::{OrRefusal, Refusal, WRONG_VALUE};
use crate::host::Role;
use crate::json::{self, Failure, Guide};
use crate::markup::Parameter;
use crate::schema::{Node, Types};
use crate::value::Value;

impl Attempt<'_> {
    /// Text that is not marked as JSON stays text where the field takes it; the value rules convert the rest.
    pub fn parameter_value(&self, parameter: &Parameter) -> OrRefusal<Value> {
        let node = self.target.field(Node::ROOT, &parameter.name).unwrap_or(Node::ANY);
        let text = parameter.value.trim();
        let is_json = parameter.is_string.map_or_else(|| !self.schema().takes(node, Types::STRING), |string| !string);
        let as_json = || {
            if text.starts_with('"') {
                return Some(serde_json::from_str::<String>(text).map(Value::from).or(Err(Failure::Malformed)));
            }
            json::literal(text)
                .map(Ok)
                .or_else(|| json::read_value(text, &self.target, node, &|it| self.could_fit(node, it)))
        };
        match is_json.then(as_json).flatten() {
            Some(read) => read.map_err(|failure| Refusal::from(failure).in_field(&parameter.name)),
            None if parameter.is_padded && self.line_breaks_matter(&parameter.name, node) => {
                let problem =
                    "has line breaks at its start or end that may be layout or part of the text. Send it exactly.";
                Err(Refusal::new(&WRONG_VALUE, problem).in_field(&parameter.name))
            }
            None => Ok(parameter.value.as_str().into()),
        }
    }

    /// They do in any text that a tool may keep, which is all text but paths, choices and a shell's.
    fn line_breaks_matter(&self, key: &str, node: Node) -> bool {
        let target = self.target;
        let is_free_text = self.schema().shapes_of(node, Types::STRING).any(|shape| shape.members.is_none());
        let is_path = target.own(key).is_some_and(|field| field.is_path);
        is_free_text && !is_path && !target.is(Role::Shell) && !target.tool.is_read_only()
    }
}
