//! `path-in-edit`: the file's path inside the edit items. It is lifted only when every item names the same file.

use crate::repair::attempt::Attempt;
use crate::repair::refusal::{CONFLICTING_FIELDS, OrRefusal, Refusal};
use crate::repair::rule::{Certainty, Rule};
use crate::value::{Object, Value};

pub static RULE: Rule = Rule::recovery("path-in-edit", Certainty::Certain);

pub fn lift(attempt: &mut Attempt<'_>, arguments: &mut Object) -> OrRefusal {
    let target = attempt.target;
    let Some(((edits, item), path)) = target.edit_item().and_then(|edit| Some((edit, target.own("path")?))) else {
        return Ok(());
    };
    let has_own_path = arguments.get(&path.name).is_some_and(|path| !path.is_null());
    let Some(list) = arguments.get_mut(&edits.name) else { return Ok(()) };
    if !matches!(list, Value::Array(_)) {
        attempt.conform(edits.node, list).map_err(|refusal| refusal.in_field(&edits.name))?;
    }
    let Value::Array(items) = list else { return Ok(()) };

    let is_path = |key: &str| item.field(key).is_none() && target.own(key).is_some_and(|field| field.name == path.name);
    let (mut paths, mut without_path) = (Vec::new(), 0);
    for item in items {
        let Value::Object(item) = item else { continue };
        let before = paths.len();
        let named = item.0.extract_if(.., |(key, value)| is_path(key) && !value.is_null() && !value.is_empty());
        paths.extend(named.map(|(_, path)| path));
        without_path += usize::from(paths.len() == before);
    }
    let Some(first) = paths.first() else { return Ok(()) };
    if paths.iter().any(|other| other != first) || (without_path > 0 && !has_own_path) {
        let problem =
            format!("do not all name one file. Send one call for each file, with `{}` at the top level.", path.name);
        return Err(Refusal::new(&CONFLICTING_FIELDS, problem).in_field(&edits.name));
    }
    attempt.put(&RULE, arguments, &path.name, "edits[].path", first.clone())
}

#[cfg(test)]
mod tests {
    use crate::repair::refusal::CONFLICTING_FIELDS;
    use crate::repair::tests::{refuses, repairs};

    const EDIT: &str = r#""oldText":"b","newText":"c""#;

    #[test]
    fn lifts_only_a_path_that_all_agree_on() {
        let lifted = format!(r#"{{"path":"a","edits":[{{{EDIT}}},{{{EDIT}}}]}}"#);
        repairs("edit", &format!(r#"{{"edits":[{{"path":"a",{EDIT}}},{{"file_path":"a",{EDIT}}}]}}"#), &lifted);
        for sent in [
            format!(r#"{{"edits":[{{"path":"a",{EDIT}}},{{"path":"z",{EDIT}}}]}}"#),
            format!(r#"{{"edits":[{{"path":"a",{EDIT}}},{{{EDIT}}}]}}"#),
            format!(r#"{{"path":"z","edits":[{{"path":"a",{EDIT}}}]}}"#),
        ] {
            refuses("edit", &sent, &CONFLICTING_FIELDS);
        }
    }
}
