//! Counts what the conversation would have done about a reply, apart from its real calls.

use super::findings::Model;
use crate::conversation::{FinishedBlock, FinishedReply, SentBlock, SentReply};
use crate::guard::{Action, Ending};

/// `ran_away`: its stream would have been aborted. Says whether the run would have gone on without a call of the model's.
pub fn count(model: &mut Model, sent: &SentReply<'_>, finished: &FinishedReply, ran_away: bool) -> bool {
    let action = finished.step.as_ref().map(|step| &step.action);
    let is_call = |block: &SentBlock| matches!(block, SentBlock::Call { .. });
    let calls = sent.blocks.iter().filter(|block| is_call(block)).count();
    model.replies += 1;
    model.calls += calls as u64;

    let mut has_recovered = false;
    let mut latest_real = None;
    for block in &finished.blocks {
        let FinishedBlock::Call(call) = block else { continue };
        if call.source.is_some() {
            latest_real = Some(&call.rules);
        } else if latest_real != Some(&call.rules) {
            // One that was split off a real call has that call's rules, and counts with it.
            has_recovered = true;
            model.count_verdict(&call.status, &call.rules);
        }
    }
    finished.withheld.iter().for_each(|verdict| model.count_verdict(&verdict.status, &verdict.rules));

    match action {
        _ if ran_away => model.endless_replies += 1,
        Some(Action::Stop(_)) if calls > 0 => {}
        Some(Action::Retry { .. }) if sent.ending != Ending::Finished => model.stream_errors += 1,
        Some(Action::Retry { .. } | Action::Stop(_)) if finished.question.is_none() => model.dead_replies += 1,
        Some(Action::Tell(_)) if finished.question.is_none() => model.announced_steps += 1,
        _ => {
            let is_kept_prose = |block: &&_| matches!(block, FinishedBlock::Kept(at) if !is_call(&sent.blocks[*at]));
            let is_prose_changed = finished.blocks.iter().filter(is_kept_prose).count() + calls != sent.blocks.len();
            model.leaked_markup += u64::from(has_recovered || is_prose_changed || finished.question.is_some());
        }
    }
    let goes_on = matches!(action, Some(Action::Retry { .. } | Action::Tell(_) | Action::Resume { .. }));
    (has_recovered || goes_on) && (calls == 0 || sent.ending != Ending::Finished)
}
