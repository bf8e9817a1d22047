//! Hints for failed calls.

use napi_derive::napi;

use crate::hints;
use crate::project::Project;

#[napi(object)]
pub struct FailedEdit {
    pub old_text: String,
    pub new_text: String,
}

#[napi(object)]
pub struct FailedCall {
    pub tool: String,
    pub error: String,
    pub executed: bool,
    pub malformed: bool,
    pub built_in: bool,
    pub path: Option<String>,
    pub edits: Vec<FailedEdit>,
    pub active_tools: Vec<String>,
}

#[napi]
pub struct Hints(hints::Hints);

#[napi]
impl Hints {
    #[napi(constructor, catch_unwind)]
    pub fn new(cwd: String) -> Self {
        Self(hints::Hints::new(Project::new(cwd)))
    }

    #[napi(catch_unwind)]
    pub fn hint(&mut self, call: FailedCall) -> Option<String> {
        let FailedCall { tool, error, executed, malformed, built_in, path, edits, active_tools } = call;
        let edits = edits.into_iter().map(|edit| (edit.old_text, edit.new_text)).collect();
        self.0.hint(&hints::Failure { tool, error, executed, malformed, built_in, path, edits, active_tools })
    }
}
