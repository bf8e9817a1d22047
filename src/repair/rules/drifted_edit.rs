//! `drifted-edit`: an `oldText` that differs from the file in ways that `crate::edit` can set aside.
//!
//! Only Pi's own `edit` is known to work on the local file, and only a file that no earlier call may change is read.

use crate::edit;
use crate::host::Role;
use crate::repair::attempt::Attempt;
use crate::repair::refusal::Step;
use crate::repair::rule::{Certainty, Rule};
use crate::value::{Object, Value};

pub static RULE: Rule = Rule::recovery("drifted-edit", Certainty::Certain);

#[allow(clippy::unnecessary_wraps, reason = "the hook has this signature")]
pub fn anchor(attempt: &mut Attempt<'_>, arguments: &mut Object) -> Step {
    let target = attempt.target;
    let file = target.is(Role::Edit).then(|| target.local_file(target.text_of(arguments, "path")?)).flatten();
    let (Some(file), Some(Value::Array(items))) = (file, arguments.get_mut("edits")) else { return Ok(()) };
    let Some(edits) = items.iter().map(texts).collect::<Option<Vec<_>>>() else { return Ok(()) };
    let anchors = edit::anchor(&file, &edits);
    for (item, anchored) in items.iter_mut().zip(anchors) {
        if let (Value::Object(item), Some(anchored)) = (item, anchored) {
            attempt.rules.add(&RULE);
            item.set("oldText", anchored.old_text.into());
            item.set("newText", anchored.new_text.into());
        }
    }
    Ok(())
}

fn texts(item: &Value) -> Option<(&str, &str)> {
    let item = item.as_object()?;
    Some((item.get("oldText")?.as_str()?, item.get("newText")?.as_str()?))
}
