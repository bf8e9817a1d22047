//! Sends an answer back as JSON text, which JavaScript parses faster than napi builds objects. Strings that never left
//! JavaScript go beside the text with their paths, and `js/patch.js` puts them in place.

use napi::Result;
use napi::bindgen_prelude::Either;
use serde::Serialize;

use super::snapshot::{Js, Snapshot};
use crate::value::{Object, Text, Value};

pub type Packed = Either<String, (String, String, Vec<Js>)>;

pub struct Packer<'a> {
    snapshot: &'a Snapshot,
    path: Vec<serde_json::Value>,
    paths: Vec<Vec<serde_json::Value>>,
    strings: Vec<Js>,
}

impl<'a> Packer<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, path: Vec::new(), paths: Vec::new(), strings: Vec::new() }
    }

    /// Arguments that will stand at `path` in the answer, without the strings that JavaScript holds.
    pub fn arguments(&mut self, path: impl FnOnce() -> Vec<serde_json::Value>, mut arguments: Object) -> Object {
        if !self.snapshot.holds_nothing() {
            self.path = path();
            self.set_aside_in(&mut arguments);
        }
        arguments
    }

    pub fn finish(self, answer: &impl Serialize) -> Result<Packed> {
        let text = serde_json::to_string(answer)?;
        Ok(if self.strings.is_empty() {
            Either::A(text)
        } else {
            Either::B((text, serde_json::to_string(&self.paths)?, self.strings))
        })
    }

    fn within(&mut self, step: impl Into<serde_json::Value>, visit: impl FnOnce(&mut Self)) {
        self.path.push(step.into());
        visit(self);
        self.path.pop();
    }

    fn set_aside_in(&mut self, object: &mut Object) {
        for (key, value) in &mut object.0 {
            self.set_aside(key.as_str(), value);
        }
    }

    fn set_aside(&mut self, step: impl Into<serde_json::Value>, value: &mut Value) {
        match value {
            Value::Object(object) => self.within(step, |packer| packer.set_aside_in(object)),
            Value::Array(items) => self.within(step, |packer| {
                items.iter_mut().enumerate().for_each(|(index, item)| packer.set_aside(index, item));
            }),
            Value::String(Text::Held(held)) => {
                self.strings.push(self.snapshot.held(held.slot()));
                self.within(step, |packer| packer.paths.push(packer.path.clone()));
                *value = Value::Null;
            }
            _ => {}
        }
    }
}
