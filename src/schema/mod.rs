//! A tool's JSON Schema, compiled into the shapes that lead a repair.

mod compile;
mod constraints;
mod keywords;
mod patterns;
mod placeholders;
mod shape;

use std::cell::Cell;

use serde_json::Value as Json;

pub use constraints::Violation;
pub use patterns::without_unusable_patterns;
pub use shape::{Field, Others, Shape, Types};

use crate::value::{Object, Value};
use constraints::Constraints;

/// A place in a schema.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Node(usize);

impl Node {
    pub const ANY: Self = Self(0);
    pub const ROOT: Self = Self(1);
}

/// Work left for one call. Nested unions can take exponential time, so a walk gives up when it runs out.
#[derive(Debug)]
pub struct Fuel(Cell<usize>);

impl Default for Fuel {
    fn default() -> Self {
        Self(Cell::new(8 * crate::limits::MOST_VALUES))
    }
}

impl Fuel {
    pub fn burn(&self, amount: usize) -> bool {
        self.0.set(self.0.get().saturating_sub(amount));
        !self.is_spent()
    }

    pub fn is_spent(&self) -> bool {
        self.0.get() == 0
    }
}

#[derive(Debug)]
pub struct Schema {
    nodes: Vec<Vec<Shape>>,
    constraints: Constraints,
}

impl Schema {
    pub fn compile(schema: &Json) -> Option<Self> {
        Some(Self { nodes: compile::compile(schema)?, constraints: Constraints::compile(schema)? })
    }

    /// The alternatives at a node.
    pub fn shapes(&self, node: Node) -> &[Shape] {
        &self.nodes[node.0]
    }

    pub fn shapes_of(&self, node: Node, types: Types) -> impl Iterator<Item = &Shape> {
        self.shapes(node).iter().filter(move |shape| shape.types.has(types))
    }

    pub fn takes(&self, node: Node, types: Types) -> bool {
        self.shapes_of(node, types).next().is_some()
    }

    pub fn admits(&self, node: Node, value: &Value) -> bool {
        self.shapes(node).iter().any(|shape| shape.admits(value))
    }

    /// The fields that any alternative at a node declares.
    pub fn fields(&self, node: Node) -> impl Iterator<Item = &Field> {
        self.shapes(node).iter().flat_map(|shape| &shape.fields)
    }

    pub fn fields_anywhere(&self) -> impl Iterator<Item = &Field> {
        self.nodes.iter().flatten().flat_map(|shape| &shape.fields)
    }

    /// Whether an object has a shape's required fields and admissible values, without looking deeper.
    pub fn resembles(&self, shape: &Shape, object: &Object) -> bool {
        shape.fields.iter().all(|field| object.get(&field.name).map_or(!field.required, |v| self.admits(field.node, v)))
            && (shape.others != Others::Forbidden || object.keys().all(|key| shape.field(key).is_some()))
    }

    /// Whether a value has a shape's structure all the way down.
    pub fn fits(&self, shape: &Shape, value: &Value, fuel: &Fuel) -> bool {
        let fits_node =
            |node, value| node == Node::ANY || self.shapes(node).iter().any(|it| self.fits(it, value, fuel));
        fuel.burn(1)
            && shape.admits(value)
            && match value {
                Value::Array(items) => items.iter().enumerate().all(|(index, item)| fits_node(shape.item(index), item)),
                Value::Object(object) => {
                    self.resembles(shape, object) && object.0.iter().all(|(key, it)| fits_node(shape.node_of(key), it))
                }
                _ => true,
            }
    }

    /// What breaks a constraint in arguments that have the right structure.
    pub fn violation(&self, arguments: &Object) -> Option<Violation> {
        self.constraints.violation(arguments)
    }

    /// What to send at a node, in words for the model.
    pub fn expectation(&self, node: Node) -> String {
        const MOST_LISTED: usize = 12;
        let mut words: Vec<_> = self.shapes(node).iter().flat_map(Shape::expectations).collect();
        words.dedup();
        match words.len() {
            0 => "nothing here".into(),
            1..=MOST_LISTED => words.join(" or "),
            _ => "one of the values that the tool's schema lists".into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn fits(schema: &Json, value: &Json) -> bool {
        let schema = Schema::compile(schema).unwrap();
        schema.shapes(Node::ROOT).iter().any(|shape| schema.fits(shape, &value.into(), &Fuel::default()))
    }

    #[test]
    fn merges_references_and_splits_unions() {
        let schema = json!({
            "$defs": {"a b": {"properties": {"n": {"type": "number"}}, "required": ["n"]}},
            "allOf": [{"$ref": "#/$defs/a%20b"}],
            "oneOf": [{"properties": {"n": {"type": "integer"}}}, {"properties": {"k": {"const": 1}}, "required": ["k"]}],
        });
        assert!(fits(&schema, &json!({"n": 1})));
        assert!(fits(&schema, &json!({"n": 1.5, "k": 1.0})));
        assert!(!fits(&schema, &json!({"n": 1.5})));
        assert!(!fits(&schema, &json!({"k": 1})));
    }

    #[test]
    fn compiles_the_sloppy_schemas_that_hosts_accept() {
        let schema = json!({"$schema": "http://json-schema.org/draft-04/schema#", "properties": {
            "a": {"$ref": "#/$defs/gone"},
            "b": {"required": true, "description": null, "minimum": 1, "exclusiveMinimum": true},
            "c": {"items": [{"type": "string"}], "additionalItems": false},
            "d": {"pattern": r"^[\w-.]+$"},
            "e": {"$ref": "file:///etc/hostname", "type": "float"},
        }});
        let violation = |value: Json| Schema::compile(&schema).unwrap().violation(Value::from(&value).as_object()?);
        assert!(violation(json!({"a": 1, "b": 2, "c": ["x"], "d": "a-b", "e": 1})).is_none());
        assert_eq!(violation(json!({"b": 0})).unwrap().pointer, "/b");
        assert_eq!(violation(json!({"c": ["x", "y"]})).unwrap().pointer, "/c/1");
    }

    #[test]
    fn declines_cycles_and_explosions() {
        assert!(Schema::compile(&json!({"$ref": "#"})).is_none());
        let either = json!({"anyOf": [{"type": "string"}, {"type": "object"}]});
        assert!(Schema::compile(&json!({"allOf": vec![either; 40]})).is_none());
    }

    #[test]
    fn ends_on_a_cycle_through_a_condition_and_on_a_catastrophic_pattern() {
        let arguments = Value::from(&json!({"a": "a".repeat(5000) + "!"}));
        let violation = |schema| Schema::compile(&schema)?.violation(arguments.as_object()?);
        assert!(violation(json!({"if": {"$ref": "#"}, "then": true})).is_none());
        for pattern in ["^(a+)+$", "^(?=a)(a|aa)+\\1$"] {
            assert!(violation(json!({"properties": {"a": {"pattern": pattern}}})).unwrap().of_pattern);
        }
    }
}
