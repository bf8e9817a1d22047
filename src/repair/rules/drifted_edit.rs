//! `drifted-edit`: an `oldText` that differs from the file in ways that `crate::edit` can set aside.
//!
//! Only Pi's own `edit` is known to work on the local file, and only a file that no earlier call may change is read.

use std::fs;

use crate::edit;
use crate::project::Project;
use crate::repair::Rule;
use crate::repair::attempt::{Attempt, Target};
use crate::repair::tool::Role;
use crate::value::{Object, Value};

fn edited_file<Path: AsRef<str>>(target: Target<'_>, path: impl FnOnce() -> Option<Path>) -> Option<String> {
    if !(target.options.recovery && target.is(Role::Edit) && target.tool.spec.pi_built_in) {
        return None;
    }
    let (project, path) = (target.options.project?, path()?);
    let may_change = target.options.changing?.iter().any(|other| is_same_file(project, path.as_ref(), other));
    if may_change { None } else { project.read(path.as_ref()) }
}

pub fn anchor(attempt: &mut Attempt<'_>, arguments: &mut Object) {
    let file = edited_file(attempt.target, || arguments.get("path")?.as_str());
    let (Some(file), Some(Value::Array(items))) = (file, arguments.get_mut("edits")) else { return };
    let Some(edits) = items.iter().map(texts).collect::<Option<Vec<_>>>() else { return };
    let anchors = edit::anchor(&file, &edits);
    for (item, anchored) in items.iter_mut().zip(anchors) {
        if let (Value::Object(item), Some(anchored)) = (item, anchored) {
            attempt.rules.add(Rule::DriftedEdit);
            item.set("oldText", anchored.old_text.into());
            item.set("newText", anchored.new_text.into());
        }
    }
}

fn texts(item: &Value) -> Option<(&str, &str)> {
    let item = item.as_object()?;
    Some((item.get("oldText")?.as_str()?, item.get("newText")?.as_str()?))
}

fn is_same_file(project: &Project, left: &str, right: &str) -> bool {
    let real = |path| fs::canonicalize(project.resolve(path)).ok();
    real(left) == real(right)
}
