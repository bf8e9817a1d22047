//! Hints for failed calls.

use napi::Result;
use napi_derive::napi;
use serde_json::Value;

use crate::hints;
use crate::project::Project;

#[napi]
pub struct Hints(hints::Hints);

#[napi]
impl Hints {
    #[napi(constructor, catch_unwind)]
    pub fn new(cwd: String) -> Self {
        Self(hints::Hints::new(Project::new(cwd)))
    }

    #[napi(catch_unwind)]
    pub fn hint(&mut self, failure: Value) -> Result<Option<String>> {
        Ok(self.0.hint(&serde_json::from_value(failure)?))
    }
}
