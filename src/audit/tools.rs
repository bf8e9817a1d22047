//! The tools that a conversation's model could call.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, PoisonError};

use lru::LruCache;
use once_cell::sync::Lazy;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::entry::Message;
use crate::repair::{Provenance, ToolSpec, Toolbox};

const KEPT_TOOLBOXES: NonZeroUsize = NonZeroUsize::new(16).unwrap();

/// Each tool's schema by its name.
type Schemas = BTreeMap<String, String>;

/// Older files declare no tools. Their calls are judged by the schemas of today's Pi.
static PI_TOOLS: Lazy<Schemas> = Lazy::new(|| {
    let tools: BTreeMap<String, &RawValue> = serde_json::from_str(crate::host::PI.own_tools).expect("valid JSON");
    tools.into_iter().map(|(name, schema)| (name, schema.get().to_owned())).collect()
});

/// Most conversations have the same tools, whose schemas are then compiled once.
pub struct Toolboxes(Mutex<LruCache<Schemas, Arc<Toolbox>>>);

impl Default for Toolboxes {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(KEPT_TOOLBOXES)))
    }
}

impl Toolboxes {
    fn get(&self, schemas: &Schemas) -> Arc<Toolbox> {
        let spec = |(name, parameters): (&String, &String)| ToolSpec {
            name: name.clone(),
            parameters: parameters.clone(),
            provenance: if PI_TOOLS.contains_key(name) { Provenance::BuiltIn } else { Provenance::Extension },
            ..ToolSpec::default()
        };
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(kept.get_or_insert_ref(schemas, || Arc::new(Toolbox::new(schemas.iter().map(spec)))))
    }
}

pub struct Tools<'a> {
    shared: &'a Toolboxes,
    declared: Option<Schemas>,
    toolbox: Option<Arc<Toolbox>>,
}

impl<'a> Tools<'a> {
    pub fn new(shared: &'a Toolboxes) -> Self {
        Self { shared, declared: None, toolbox: None }
    }

    /// Applies a system message.
    pub fn declare(&mut self, message: &Message<'_>) {
        for tool in &message.tools_removed {
            self.toolbox = None;
            self.declared.as_mut().map(|declared| declared.remove(&tool.name));
        }
        for tool in &message.tools_added {
            self.toolbox = None;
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

    pub fn toolbox(&mut self) -> Arc<Toolbox> {
        let toolbox = self.toolbox.take().unwrap_or_else(|| self.shared.get(self.schemas()));
        Arc::clone(self.toolbox.insert(toolbox))
    }

    /// Whether arguments lack a field that the tool's schema requires.
    pub fn lacks_required(&self, name: &str, arguments: &str) -> bool {
        #[derive(Deserialize)]
        struct Schema {
            required: Vec<String>,
        }
        let schema = self.schemas().get(name).and_then(|schema| serde_json::from_str::<Schema>(schema).ok());
        let fields = serde_json::from_str::<BTreeMap<String, &RawValue>>(arguments).ok();
        schema.zip(fields).is_some_and(|(schema, fields)| schema.required.iter().any(|key| !fields.contains_key(key)))
    }
}
