//! Gives the parameters of DSML markup their JSON values.

use super::attempt::Attempt;
use super::refusal::{Refusal, Step};
use crate::json::{self, Failure, Guide};
use crate::markup::Parameter;
use crate::schema::{Node, Types};
use crate::value::Value;

impl Attempt<'_> {
    /// Text that is not marked as JSON stays text where the field takes it; the value rules convert the rest.
    pub fn parameter_value(&self, parameter: &Parameter) -> Step<Value> {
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
            None => Ok(parameter.value.as_str().into()),
        }
    }
}
