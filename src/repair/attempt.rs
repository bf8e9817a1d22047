//! The state of one call's repair, which every rule receives.

use super::Options;
use super::refusal::{Refusal, Step};
use super::rules::{ignored_field, line_range, timeout_unit, wrapped_arguments};
use super::tool::{Compiled, Role, Tool};
use super::{Rule, Rules, vocabulary};
use crate::json::Guide;
use crate::schema::{Field, Fuel, Node, Schema, Shape, Types};
use crate::value::{Object, Value};

#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub tool: &'a Tool,
    pub compiled: &'a Compiled,
    /// The model called it by another name, so its fields may follow another harness.
    pub renamed: bool,
    pub options: &'a Options<'a>,
    pub fuel: &'a Fuel,
}

impl<'a> Target<'a> {
    pub fn role(&self) -> Option<Role> {
        self.compiled.role
    }

    pub fn is(&self, role: Role) -> bool {
        self.role() == Some(role)
    }

    /// This tool's own top-level field for a name, such as `file_path` for `path`.
    pub fn own(&self, name: &str) -> Option<&'a Field> {
        vocabulary::declared_as(self.compiled.root()?, name, self.role())
    }

    pub fn declares(&self, key: &str) -> bool {
        self.compiled.schema.fields(Node::ROOT).any(|field| field.name == key)
    }

    /// The shape of one item of an `edit` tool's list of edits.
    pub fn edit_item(&self) -> Option<(&'a Field, &'a Shape)> {
        let schema = &self.compiled.schema;
        let edits = self.is(Role::Edit).then(|| self.own("edits"))??;
        let list = schema.shapes_of(edits.node, Types::ARRAY).next()?;
        Some((edits, schema.shapes_of(list.items, Types::OBJECT).next()?))
    }

    /// The value of this tool's own field for a name, if it is a string.
    pub fn text_of<'v>(&self, arguments: &'v Object, name: &str) -> Option<&'v str> {
        arguments.get(&self.own(name)?.name)?.as_str()
    }
}

impl Guide for Target<'_> {
    fn schema(&self) -> &Schema {
        &self.compiled.schema
    }

    fn field(&self, node: Node, key: &str) -> Option<Node> {
        let shapes = || self.schema().shapes_of(node, Types::OBJECT);
        let declared = shapes().find_map(|shape| shape.field(key));
        let field = declared.or_else(|| shapes().find_map(|shape| vocabulary::declared_as(shape, key, self.role())));
        field.map(|field| field.node).or_else(|| {
            let is_flat_edit = self.is(Role::Edit) && vocabulary::is_edit_text(key);
            match node {
                Node::ROOT if wrapped_arguments::is_envelope(key) => Some(Node::ROOT),
                Node::ROOT if is_flat_edit => Some(Node::ANY),
                _ => None,
            }
        })
    }

    fn knows(&self, key: &str) -> bool {
        self.declares_anywhere(key)
            || self.field(Node::ROOT, key).is_some()
            || self.role().is_some_and(|role| {
                ignored_field::is_known(key, role) || line_range::is_known(key) || timeout_unit::is_known(key)
            })
    }
}

pub struct Attempt<'a> {
    pub target: Target<'a>,
    pub rules: Rules,
    /// How far into the arguments the walk is.
    pub depth: usize,
    /// A rule wrote numbers or key order into a string, so the text as sent should be read instead of the host's parse.
    pub wants_text: bool,
}

impl<'a> Attempt<'a> {
    pub fn new(target: Target<'a>) -> Self {
        Self { target, rules: Rules::default(), depth: 0, wants_text: false }
    }

    pub fn schema(&self) -> &'a Schema {
        &self.target.compiled.schema
    }

    pub fn recovers(&self) -> bool {
        self.target.options.recovery
    }

    /// Takes the first top-level field that is undeclared and has one of `names`.
    pub fn take(&self, arguments: &mut Object, names: &[&str]) -> Option<(String, Value)> {
        let is_wanted = |key| !self.target.declares(key) && vocabulary::is_among(key, names);
        let index = arguments.keys().position(is_wanted)?;
        Some(arguments.0.remove(index))
    }

    /// Gives `field` the value that was sent as `sent_as`, unless another spelling disagrees.
    pub fn put(&mut self, rule: Rule, object: &mut Object, field: &str, sent_as: &str, value: Value) -> Step {
        self.rules.add(rule);
        match object.get(field) {
            None | Some(Value::Null) => object.set(field, value),
            Some(other) if *other == value || value.is_null() => {}
            Some(_) => return Err(Refusal::conflict(field, sent_as)),
        }
        Ok(())
    }
}
