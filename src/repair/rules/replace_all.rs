//! `replace-all`: an edit of every occurrence, sent to a tool whose edits must each match once.
//!
//! It becomes one edit for each place. These hold whole lines of the file, so the model must have seen them.

use crate::edit::every_place;
use crate::repair::attempt::Attempt;
use crate::repair::edit_call::EditCall;
use crate::repair::refusal::OrRefusal;
use crate::repair::rule::{Certainty, Rule};
use crate::value::Object;

pub static RULE: Rule = Rule::recovery("replace-all", Certainty::Certain);

#[allow(clippy::unnecessary_wraps, reason = "the hook has this signature")]
pub fn spell_out(attempt: &mut Attempt<'_>, arguments: &mut Object) -> OrRefusal {
    let target = attempt.target;
    let Some(call) = EditCall::of(target).filter(EditCall::lacks_replace_all) else { return Ok(()) };
    let edits = call.edits(arguments).filter(|edits| edits.iter().any(|edit| edit.replaces_all));
    let spelt =
        edits.and_then(|edits| every_place::spell_out(&call.file(arguments)?.1, &edits, target.options.history));
    if let Some(spelt) = spelt {
        attempt.rules.add(&RULE);
        call.replace(arguments, spelt.into_iter());
    }
    Ok(())
}
