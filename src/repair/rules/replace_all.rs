//! `replace-all`: an edit of every occurrence, sent to a tool whose edits must each match once.
//!
//! It becomes one edit for each place. These hold whole lines of the file, so the model must have seen them.

use crate::edit::every_place;
use crate::repair::attempt::Attempt;
use crate::repair::refusal::OrRefusal;
use crate::repair::rule::{Certainty, Rule};
use crate::value::Object;

pub static RULE: Rule = Rule::recovery("replace-all", Certainty::Certain);

#[allow(clippy::unnecessary_wraps, reason = "the hook has this signature")]
pub fn spell_out(attempt: &mut Attempt<'_>, arguments: &mut Object) -> OrRefusal {
    let target = attempt.target;
    let Some(fields) = target.tool.edit_fields().filter(|fields| fields.lacks_replace_all) else { return Ok(()) };
    let spelt = || {
        let edits = fields.edits(arguments).filter(|edits| edits.iter().any(|edit| edit.replaces_all))?;
        every_place::spell_out(&target.local_file(target.text_of(arguments, "path")?)?, &edits, target.options.history)
    };
    if let Some(spelt) = spelt() {
        attempt.rules.add(&RULE);
        fields.replace(arguments, spelt.into_iter());
    }
    Ok(())
}
