//! A yes-or-no look at a call's text, for the many calls that need nothing.
//!
//! A call comes once in a turn, when none of our code is left in the processor's caches, so its cost is the amount of
//! code that it runs. "No" only means that the call takes the whole pass.

use super::Options;
use super::attempt::Target;
use super::rules::{autolinked_path, drifted_edit, partial_read_range};
use super::tool::Toolbox;
use crate::json::plain::{self, Leaf};
use crate::limits::MOST_VALUES;
use crate::markup;
use crate::schema::Fuel;

/// Whether `judge_call` is sure to leave a call to one of Pi's file and shell tools as the host parsed it from `text`.
pub fn is_clean_call(toolbox: &Toolbox, name: &str, text: &str, options: &Options<'_>) -> bool {
    let Some(tool) = toolbox.named(name).filter(|tool| tool.spec.pi_built_in && !tool.spec.inactive) else {
        return false;
    };
    let Some(compiled) = tool.compiled().filter(|it| it.role.is_some() && it.schema.is_structural()) else {
        return false;
    };
    let target = Target { tool, compiled, renamed: false, options, fuel: &Fuel::default() };
    // No shorter text can hold too many values.
    text.len() <= MOST_VALUES
        && plain::leaves(text, &compiled.schema).is_some_and(|leaves| !wakes_a_rule(target, &leaves))
}

/// These are the rules that can have work on arguments that fit their schema exactly.
fn wakes_a_rule(target: Target<'_>, leaves: &[Leaf<'_>]) -> bool {
    let is_suspect = |Leaf { field, written }: &Leaf<'_>| {
        markup::may_hold_residue(written) || (field.is_path && autolinked_path::may_hold_link(written))
    };
    leaves.iter().any(is_suspect)
        || partial_read_range::missing_half(target, |name| leaves.iter().any(|leaf| leaf.field.name == name)).is_some()
        || drifted_edit::may_have_drifted(target, leaves)
}
