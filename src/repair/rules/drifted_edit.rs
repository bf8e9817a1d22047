//! `drifted-edit`: an `oldText` that differs from the file in ways that `crate::edit` can set aside.

use crate::edit;
use crate::repair::attempt::Attempt;
use crate::repair::refusal::OrRefusal;
use crate::repair::rule::{Certainty, Rule};
use crate::value::Object;

pub static RULE: Rule = Rule::recovery("drifted-edit", Certainty::Certain);

#[allow(clippy::unnecessary_wraps, reason = "the hook has this signature")]
pub fn anchor(attempt: &mut Attempt<'_>, arguments: &mut Object) -> OrRefusal {
    let target = attempt.target;
    let Some(fields) = target.tool.edit_fields() else { return Ok(()) };
    let anchored = || {
        let (path, edits) = (target.text_of(arguments, "path")?, fields.edits(arguments)?);
        let (resolved, file) = (target.options.project?.resolve(path), target.local_file(path)?);
        Some(edit::anchor(&resolved, &file, &edits, target.options.history))
    };
    if let Some(anchored) = anchored().filter(|all| all.iter().any(Option::is_some)) {
        attempt.rules.add(&RULE);
        fields.replace(arguments, anchored.into_iter().map(|it| Some(vec![it?])));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::{Map, json};

    use crate::project::Project;
    use crate::repair::tests::parsed;
    use crate::repair::{Arguments, Call, Options, Provenance, ToolSpec, Toolbox, judge_call};
    use crate::value::Text;

    #[test]
    fn anchors_the_flat_edits_of_opencode_and_dsh() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.go"), "func a() {\n\topen(1)\n\tlock()\n\tx = lock()\n}\n").unwrap();
        let project = Project::new(folder.path());
        for [path, old, new, all] in
            [["path", "oldString", "newString", "replaceAll"], ["file_path", "old_string", "new_string", "replace_all"]]
        {
            let mut properties: Map<_, _> =
                [path, old, new].map(|it| (it.into(), json!({"type": "string"}))).into_iter().collect();
            properties.insert(all.into(), json!({"type": "boolean"}));
            let toolbox = Toolbox::new([ToolSpec {
                name: "edit".into(),
                parameters: json!({"type": "object", "properties": properties}).to_string(),
                provenance: Provenance::BuiltIn,
                ..ToolSpec::default()
            }]);
            let call = |(from, to), is_all| json!({path: "a.go", old: from, new: to, all: is_all}).to_string();
            for (sent, is_all, meant) in [
                (("  open(1)", "  open(2)"), true, ("\topen(1)", "\topen(2)")),
                (("  lock()", "  wait()"), false, ("\tlock()", "\twait()")),
                // One place would not be all that were meant.
                (("  lock()", "  wait()"), true, ("  lock()", "  wait()")),
                (("lock()", "wait()"), true, ("lock()", "wait()")),
            ] {
                let sent = Call { name: "edit".into(), arguments: Arguments::Text(Text::Owned(call(sent, is_all))) };
                let verdict = judge_call(&toolbox, sent, &Options { project: Some(&project), ..Options::default() });
                assert_eq!(verdict.arguments, [parsed(&call(meant, is_all)).into_object().unwrap()]);
            }
        }
    }
}
