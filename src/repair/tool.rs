//! The tools that a reply may call.

use std::collections::HashMap;
use std::sync::OnceLock;

use serde_json::Value as Json;

use super::vocabulary;
use crate::host::Role;
use crate::schema::{Node, Others, Schema, Shape};
use crate::value::Object;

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
    pub(super) fn compiled(&self) -> Option<&Compiled> {
        let compile = || {
            let json = serde_json::from_str(&self.spec.parameters).ok()?;
            let mut compiled = Compiled { schema: Schema::compile(&json)?, role: None, json };
            compiled.role = Role::of_name(&self.spec.name)
                .and_then(|(role, field)| vocabulary::declared_as(compiled.root()?, field, Some(role)).map(|_| role));
            Some(compiled)
        };
        self.compiled.get_or_init(compile).as_ref()
    }

    pub fn role(&self) -> Option<Role> {
        Role::of_name(&self.spec.name)?;
        self.compiled()?.role
    }

    pub fn is_read_only(&self) -> bool {
        self.spec.read_only || self.role().is_some_and(Role::is_read_only)
    }
}

#[derive(Debug, Default)]
pub struct Toolbox(Vec<Tool>);

impl Toolbox {
    pub fn new(specs: impl IntoIterator<Item = ToolSpec>) -> Self {
        Self(specs.into_iter().map(|spec| Tool { spec, compiled: OnceLock::new() }).collect())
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
