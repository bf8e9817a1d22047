//! The tools that a saved conversation's model could call.

use std::collections::{BTreeMap, HashSet};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use lru::LruCache;
use once_cell::sync::Lazy;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::entry::Message;
use crate::conversation::{ListedTool, Tools};
use crate::host::PI;
use crate::repair::Provenance;
use crate::value::{Object, Value};

const KEPT_LISTS: NonZeroUsize = NonZeroUsize::new(16).unwrap();

/// Each tool's schema by its name.
type Schemas = BTreeMap<String, String>;

/// Older files declare no tools. Their calls are judged by the schemas of today's Pi.
static PI_TOOLS: Lazy<Schemas> = Lazy::new(|| {
    let tools: BTreeMap<String, &RawValue> = serde_json::from_str(PI.own_tools).expect("valid JSON");
    tools.into_iter().map(|(name, schema)| (name, schema.get().to_owned())).collect()
});

/// Most conversations have the same tools, whose schemas are then compiled once.
pub struct SharedTools(Mutex<LruCache<Schemas, Tools>>);

impl Default for SharedTools {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(KEPT_LISTS)))
    }
}

impl SharedTools {
    pub fn of(&self, saved: &SavedTools) -> Tools {
        let list = |is_built_in: &dyn Fn(&str) -> bool| {
            let listed = saved.schemas().iter().map(|(name, parameters)| ListedTool {
                name: name.clone(),
                parameters: parameters.clone(),
                built_in: is_built_in(name),
                ..ListedTool::default()
            });
            Tools::new(&PI, listed.collect(), false, PathBuf::new())
        };
        // A file does not say whose a tool is, so one that looks like Pi's is taken to be.
        let build = || {
            let unowned = list(&|_| false);
            list(&|name| unowned.toolbox().named(name).is_some_and(|it| it.spec.provenance == Provenance::Lookalike))
        };
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_ref(saved.schemas(), build).clone()
    }
}

#[derive(Default)]
pub struct SavedTools {
    declared: Option<Schemas>,
    /// Undeclared tools that have run a call which Pi's tool of that name could not: a fork's, or an extension's.
    pub unlike_pis: HashSet<String>,
}

impl SavedTools {
    /// Applies a system message.
    pub fn declare(&mut self, message: &Message<'_>) {
        for tool in &message.tools_removed {
            self.declared.as_mut().map(|declared| declared.remove(&tool.name));
        }
        for tool in &message.tools_added {
            let schema = tool.parameters.map(RawValue::get).unwrap_or_default();
            self.declared.get_or_insert_default().insert(tool.name.clone(), schema.to_owned());
        }
    }

    pub fn are_declared(&self) -> bool {
        self.declared.is_some()
    }

    fn schemas(&self) -> &Schemas {
        self.declared.as_ref().unwrap_or(&PI_TOOLS)
    }

    pub fn has(&self, name: &str) -> bool {
        self.schemas().contains_key(name)
    }

    /// Whether arguments lack a field that the tool's schema requires.
    pub fn lacks_required(&self, name: &str, arguments: &Object) -> bool {
        lacks_required(&self.schema(name), arguments)
    }

    /// Whether arguments have the fields of the tool's schema and no others, whatever their values.
    pub fn has_layout(&self, name: &str, arguments: &Object) -> bool {
        has_layout(&self.schema(name), arguments)
    }

    fn schema(&self, name: &str) -> Json {
        self.schemas().get(name).and_then(|schema| serde_json::from_str(schema).ok()).unwrap_or_default()
    }
}

fn lacks_required(schema: &Json, object: &Object) -> bool {
    schema["required"].as_array().into_iter().flatten().filter_map(Json::as_str).any(|key| object.get(key).is_none())
}

fn has_layout(schema: &Json, object: &Object) -> bool {
    fn fits(schema: &Json, value: &Value) -> bool {
        match value {
            Value::Object(object) => schema["type"] == "object" && has_layout(schema, object),
            Value::Array(items) => schema["type"] == "array" && items.iter().all(|item| fits(&schema["items"], item)),
            _ => !schema.is_null(),
        }
    }
    !lacks_required(schema, object) && object.0.iter().all(|(key, value)| fits(&schema["properties"][key], value))
}
