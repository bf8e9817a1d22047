//! Calls that get the same result again and again.

use std::collections::VecDeque;

use super::Step;

/// How many different calls are remembered.
pub const REMEMBERED_CALLS: usize = 32;
const NOTE_IN_A_ROW: u32 = 3;
const NOTE_IN_A_CYCLE: u32 = 10;
const FAILURE_LIMIT: u32 = 8;
const LIMIT: u32 = 20;
pub const NOTE_START: &str = "[Note: this same call";
const RULE: &str = "repeated-call";

/// A call with its result.
#[derive(Debug, Clone, Copy)]
pub struct Exchange {
    /// The same number for as long as a call keeps getting the same result.
    pub id: u32,
    /// The number of the reply that made the call.
    pub turn: u32,
    pub failed: bool,
    /// See [`super::waiting`].
    pub waits: bool,
}

#[derive(Debug)]
struct Streak {
    last: Exchange,
    /// Times in consecutive replies.
    in_a_row: u32,
    /// Times since anything new happened, with other repeated calls in between or not.
    times: u32,
}

impl Streak {
    /// Why the call may not be made once more.
    fn spent(&self, turn: u32) -> Option<String> {
        if self.last.failed && turn == self.last.turn + 1 && self.in_a_row + 1 >= FAILURE_LIMIT {
            Some(format!("the model kept repeating a tool call that had failed {} times in a row", self.in_a_row))
        } else if self.times + 1 >= LIMIT {
            Some(format!("the model kept repeating a tool call that had given the same result {} times", self.times))
        } else {
            None
        }
    }
}

/// Counts repeats since the last user message.
#[derive(Debug, Default)]
pub struct Loops(VecDeque<Streak>);

impl Loops {
    /// Hears a result, and may give a note to add to it.
    pub fn result(&mut self, exchange: Exchange) -> Option<Step> {
        let known = self.0.iter_mut().find(|streak| streak.last.id == exchange.id && !exchange.waits);
        let Some(streak) = known else {
            self.progress(exchange);
            return None;
        };
        streak.in_a_row = if exchange.turn <= streak.last.turn + 1 { streak.in_a_row + 1 } else { 1 };
        streak.times += 1;
        streak.last = exchange;
        let in_a_cycle = streak.times == NOTE_IN_A_CYCLE && streak.in_a_row < NOTE_IN_A_ROW;
        (streak.in_a_row == NOTE_IN_A_ROW || in_a_cycle).then(|| note(streak))
    }

    fn progress(&mut self, exchange: Exchange) {
        for streak in &mut self.0 {
            // The calls of one reply start their streaks together.
            streak.times = u32::from(streak.last.turn == exchange.turn);
            streak.in_a_row = streak.times;
        }
        if !exchange.waits {
            self.0.truncate(REMEMBERED_CALLS - 1);
            self.0.push_front(Streak { last: exchange, in_a_row: 1, times: 1 });
        }
    }

    /// Judges a reply before its calls run. Each is given as the id of its latest exchange, if it has one.
    pub fn calls(&mut self, turn: u32, ids: &[Option<u32>]) -> Option<Step> {
        let streaks = ids.iter().map(|id| self.0.iter().find(|streak| Some(streak.last.id) == *id));
        let reason = streaks.collect::<Option<Vec<_>>>()?.into_iter().find_map(|streak| streak.spent(turn))?;
        self.0.clear();
        Some(Step::stop(RULE, &reason))
    }
}

fn note(streak: &Streak) -> Step {
    let count = match streak.in_a_row {
        NOTE_IN_A_ROW => format!("{NOTE_IN_A_ROW} times in a row"),
        _ => format!("{} times", streak.times),
    };
    let advice = if streak.last.failed {
        "Change the call, take another approach, or tell the user what is in the way."
    } else {
        "Use the result you have. If you are waiting for a change, sleep in the command that checks."
    };
    Step::nudge(RULE, format!("{NOTE_START} has now had the same result {count}. {advice}]"))
}
