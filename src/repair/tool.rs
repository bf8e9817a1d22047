//! The tools that a reply may call.

use std::collections::HashMap;
use std::sync::OnceLock;

use serde_json::Value as Json;

use super::edit_call::EditFields;
use super::vocabulary;
use crate::host::Role;
use crate::schema::{Node, Others, Schema, Shape};
use crate::value::{Object, Value};

/// Who implements a tool.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Provenance {
    /// The host, whose file tools work on local files.
    BuiltIn,
    /// An extension, with the name and schema of one of the host's. It may only draw the tool, or run it elsewhere.
    Lookalike,
    #[default]
    Extension,
}

#[derive(Debug, Clone, Default)]
pub struct ToolSpec {
    pub name: String,
    /// Its JSON Schema, as text. It is compiled when the tool is first called.
    pub parameters: String,
    /// Known to the host, but not offered to the model.
    pub inactive: bool,
    pub read_only: bool,
    pub provenance: Provenance,
}

#[derive(Debug)]
pub struct Compiled {
    pub schema: Schema,
    pub role: Option<Role>,
    /// Looked for in every call and result.
    path_field: Option<String>,
    edit_fields: Option<EditFields>,
    json: Json,
}

impl Compiled {
    /// The arguments' shape, unless they are a union.
    pub fn root(&self) -> Option<&Shape> {
        match self.schema.shapes(Node::ROOT) {
            [shape] => Some(shape),
            _ => None,
        }
    }

    /// Whether two calls do the same. A remark, or a command's time limit, on one of them makes no second call.
    pub fn same_effect(&self, left: &Object, right: &Object) -> bool {
        let matters = |key: &str| {
            let is_declared =
                self.root().is_none_or(|root| root.others != Others::Ignored || root.field(key).is_some());
            is_declared && !(self.role == Some(Role::Shell) && vocabulary::is_timeout(key))
        };
        let [left, right] = [left, right].map(|call| {
            call.0.iter().filter(|(key, _)| matters(key)).map(|(key, value)| (key, value)).collect::<HashMap<_, _>>()
        });
        left == right
    }

    pub fn description_of(&self, field: &str) -> &str {
        self.json["properties"][field]["description"].as_str().unwrap_or_default()
    }
}

#[derive(Debug)]
pub struct Tool {
    pub spec: ToolSpec,
    compiled: OnceLock<Option<Compiled>>,
}

impl Tool {
    pub fn new(spec: ToolSpec) -> Self {
        Self { spec, compiled: OnceLock::new() }
    }

    pub(super) fn compiled(&self) -> Option<&Compiled> {
        let compile = || {
            let json = serde_json::from_str(&self.spec.parameters).ok()?;
            let mut compiled =
                Compiled { schema: Schema::compile(&json)?, role: None, path_field: None, edit_fields: None, json };
            compiled.role = Role::of_name(&self.spec.name)
                .and_then(|(role, field)| vocabulary::declared_as(compiled.root()?, field, Some(role)).map(|_| role));
            let path = compiled.root().and_then(|root| vocabulary::declared_as(root, "path", compiled.role));
            compiled.path_field = path.map(|field| field.name.clone());
            compiled.edit_fields = EditFields::of(&compiled.schema, compiled.role);
            Some(compiled)
        };
        self.compiled.get_or_init(compile).as_ref()
    }

    pub fn role(&self) -> Option<Role> {
        Role::of_name(&self.spec.name)?;
        self.compiled()?.role
    }

    /// The value of this tool's own field for a name, such as `file_path` for `path`.
    fn own<'v>(&self, shape: &Shape, object: &'v Object, name: &str) -> Option<&'v Value> {
        object.get(&vocabulary::declared_as(shape, name, self.role())?.name)
    }

    pub fn path_in<'v>(&self, arguments: &'v Object) -> Option<&'v str> {
        arguments.get(self.compiled()?.path_field.as_ref()?)?.as_str()
    }

    /// What a call to a `write` puts in its file.
    pub fn content_in<'v>(&self, arguments: &'v Object) -> Option<&'v str> {
        self.role().filter(|role| *role == Role::Write)?;
        self.own(self.compiled()?.root()?, arguments, "content")?.as_str()
    }

    /// The old and the new text of each edit in a call to an `edit`, whether it takes a list of them or one.
    pub fn edits_in<'v>(&self, arguments: &'v Object) -> Vec<(&'v str, &'v str)> {
        let edits = self.edit_fields().and_then(|fields| fields.edits(arguments));
        edits.into_iter().flatten().map(|edit| (edit.old, edit.new)).collect()
    }

    pub(super) fn edit_fields(&self) -> Option<&EditFields> {
        self.compiled()?.edit_fields.as_ref()
    }

    pub fn is_read_only(&self) -> bool {
        self.spec.read_only || self.role().is_some_and(Role::is_read_only)
    }
}

#[derive(Debug, Default)]
pub struct Toolbox(Vec<Tool>);

impl Toolbox {
    pub fn new(specs: impl IntoIterator<Item = ToolSpec>) -> Self {
        Self(specs.into_iter().map(Tool::new).collect())
    }

    /// Active or not.
    pub fn all(&self) -> impl Iterator<Item = &Tool> {
        self.0.iter()
    }

    pub fn named(&self, name: &str) -> Option<&Tool> {
        self.all().find(|tool| tool.spec.name == name)
    }

    pub fn in_role(&self, role: Role) -> Option<&Tool> {
        self.all().find(|tool| !tool.spec.inactive && tool.role() == Some(role))
    }
}
