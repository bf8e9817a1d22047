//! The state of one call's repair, which every rule receives.

use super::edit_call;
use super::options::Options;
use super::refusal::{OrRefusal, Refusal};
use super::rule::{Rule, Rules};
use super::tool::{Compiled, Tool, Toolbox};
use super::vocabulary;
use crate::host::Role;
use crate::json::Guide;
use crate::schema::{Field, Fuel, Node, Schema, Shape, Types};
use crate::value::{Object, Value};

type KnowsHook = fn(&str, Role) -> bool;
type ArgumentsHook = fn(&mut Attempt<'_>, &mut Object) -> OrRefusal;
type FieldsHook = fn(&mut Attempt<'_>, &Shape, &mut Object) -> OrRefusal;
type MisfitHook = fn(&mut Attempt<'_>, Node, &mut Value) -> OrRefusal<bool>;
type ScalarHook = fn(&mut Attempt<'_>, &Shape, &Value) -> Option<Value>;
type ArrayHook = fn(&Attempt<'_>, &Shape, &Value) -> Option<Value>;
type FieldHook = fn(&mut Attempt<'_>, &Field, &mut Value);

/// Where in the pass a rule runs, in the order of the pass.
#[derive(Clone, Copy)]
pub enum Hook {
    /// Names that the rule reads as fields of a tool in some role, which helps to read broken JSON.
    Knows(KnowsHook),
    /// The arguments as a whole, before the walk beside the schema.
    Sent(ArgumentsHook),
    /// Each object of the walk, before its values.
    Fields(FieldsHook),
    /// A value that no shape admits. It says whether it has made the value fit.
    Misfit(MisfitHook),
    /// Reads such a value as a scalar that one shape might admit.
    Scalar(ScalarHook),
    /// Failing that, reads it as an array.
    Array(ArrayHook),
    /// A declared field's value, once it fits.
    Field(FieldHook),
    /// The arguments as a whole, after the walk.
    Conformed(ArgumentsHook),
    /// Arguments that have passed validation.
    Valid(ArgumentsHook),
}

/// Every rule in order, with its hooks. One that has none is applied by another's hook, or by a stage of the pipeline.
pub type Registry = &'static [(&'static Rule, &'static [Hook])];

type Stage<Function> = Vec<(&'static Rule, Function)>;

/// The registry's hooks by stage, since the walk asks for some of them at every value.
#[derive(Default)]
pub struct Stages {
    knows: Stage<KnowsHook>,
    pub sent: Stage<ArgumentsHook>,
    pub fields: Stage<FieldsHook>,
    pub misfit: Stage<MisfitHook>,
    pub scalar: Stage<ScalarHook>,
    pub array: Stage<ArrayHook>,
    pub field: Stage<FieldHook>,
    pub conformed: Stage<ArgumentsHook>,
    pub valid: Stage<ArgumentsHook>,
}

impl Stages {
    pub fn of(registry: Registry) -> Self {
        let mut stages = Self::default();
        for (rule, hook) in registry.iter().flat_map(|(rule, hooks)| hooks.iter().map(|hook| (*rule, *hook))) {
            match hook {
                Hook::Knows(function) => stages.knows.push((rule, function)),
                Hook::Sent(function) => stages.sent.push((rule, function)),
                Hook::Fields(function) => stages.fields.push((rule, function)),
                Hook::Misfit(function) => stages.misfit.push((rule, function)),
                Hook::Scalar(function) => stages.scalar.push((rule, function)),
                Hook::Array(function) => stages.array.push((rule, function)),
                Hook::Field(function) => stages.field.push((rule, function)),
                Hook::Conformed(function) => stages.conformed.push((rule, function)),
                Hook::Valid(function) => stages.valid.push((rule, function)),
            }
        }
        stages
    }
}

#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub toolbox: &'a Toolbox,
    pub tool: &'a Tool,
    pub compiled: &'a Compiled,
    /// The model called it by another name, so its fields may follow another harness.
    pub renamed: bool,
    pub options: &'a Options<'a>,
    pub fuel: &'a Fuel,
    pub stages: &'static Stages,
}

impl<'a> Target<'a> {
    pub fn role(&self) -> Option<Role> {
        self.compiled.role
    }

    /// The hooks of one stage, for the rules that are switched on.
    pub fn hooks<Function: Copy + 'static>(
        &self,
        stage: fn(&Stages) -> &Stage<Function>,
    ) -> impl Iterator<Item = (&'static Rule, Function)> + use<'a, Function> {
        let options = self.options;
        stage(self.stages).iter().copied().filter(move |(rule, _)| options.allows(rule))
    }

    /// The text of the file that this tool would find at `path`, if that is known.
    pub fn local_file(&self, path: &str) -> Option<String> {
        let project = self.options.project?;
        let may_change = self.options.changing?.iter().any(|other| project.is_same_file(other, path));
        (!may_change && self.options.works_locally(self.tool, Some(&project.resolve(path))))
            .then(|| project.read(path))?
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
        edit_call::edit_item(&self.compiled.schema, self.compiled.root().filter(|_| self.is(Role::Edit))?)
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
                Node::ROOT if vocabulary::is_envelope(key) => Some(Node::ROOT),
                Node::ROOT if is_flat_edit => Some(Node::ANY),
                _ => None,
            }
        })
    }

    fn knows(&self, key: &str) -> bool {
        self.declares_anywhere(key)
            || self.field(Node::ROOT, key).is_some()
            || self.role().is_some_and(|role| self.hooks(|all| &all.knows).any(|(_, knows)| knows(key, role)))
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
    pub fn put(
        &mut self,
        rule: &'static Rule,
        object: &mut Object,
        field: &str,
        sent_as: &str,
        value: Value,
    ) -> OrRefusal {
        self.rules.add(rule);
        match object.get(field) {
            None | Some(Value::Null) => object.set(field, value),
            Some(other) if *other == value || value.is_null() => {}
            Some(_) => return Err(Refusal::conflict(field, sent_as)),
        }
        Ok(())
    }
}
