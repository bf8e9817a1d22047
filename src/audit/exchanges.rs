//! Plays saved calls and results through the loop guard.

use std::collections::VecDeque;

use serde_json::Value;

use crate::guard::loops::{Exchange, Loops, NOTE_START, REMEMBERED_CALLS};
use crate::guard::waiting::waits;

/// Longer than any result of Pi's own tools. Past it, texts are told apart by their length.
const COMPARED_BYTES: usize = 64 << 10;

#[derive(PartialEq)]
struct Excerpt(usize, String);

impl Excerpt {
    fn of(text: &str) -> Self {
        Self(text.len(), text[..text.floor_char_boundary(COMPARED_BYTES)].to_owned())
    }

    fn json(&self) -> Option<Value> {
        serde_json::from_str(&self.1).ok()
    }
}

struct Remembered {
    id: u32,
    tool: String,
    arguments: Excerpt,
    output: Excerpt,
    failed: bool,
}

/// The calls and results since the last user message.
#[derive(Default)]
pub struct Exchanges {
    loops: Loops,
    recent: VecDeque<Remembered>,
    last_id: u32,
    noted_turn: Option<u32>,
}

impl Exchanges {
    /// Whether this result is the one at which the guard would have noticed a loop.
    pub fn closes_loop(&mut self, turn: u32, tool: &str, arguments: &str, output: &str, failed: bool) -> bool {
        let (arguments, output) = (Excerpt::of(arguments), Excerpt::of(without_note(output)));
        let exchange = if let Some(id) = self.repeated(tool, &arguments, &output, failed) {
            let waits = waits(tool, &arguments.json().unwrap_or_default(), failed.then_some(&output.1));
            Exchange { id, turn, failed, waits }
        } else {
            self.last_id = self.last_id.wrapping_add(1);
            self.recent.truncate(REMEMBERED_CALLS - 1);
            self.recent.push_front(Remembered { id: self.last_id, tool: tool.to_owned(), arguments, output, failed });
            Exchange { id: self.last_id, turn, failed, waits: false }
        };
        // The calls of one reply make one loop.
        self.loops.result(exchange).is_some() && self.noted_turn.replace(turn) != Some(turn)
    }

    fn repeated(&self, tool: &str, arguments: &Excerpt, output: &Excerpt, failed: bool) -> Option<u32> {
        self.recent.iter().find(|earlier| earlier.output == *output)?;
        let in_another_order =
            |other: &Excerpt| other.0 == arguments.0 && other.json().is_some_and(|json| Some(json) == arguments.json());
        let mut same_tool = self.recent.iter().filter(|earlier| earlier.tool == tool);
        let latest =
            same_tool.find(|earlier| earlier.arguments == *arguments || in_another_order(&earlier.arguments))?;
        (latest.output == *output && latest.failed == failed).then_some(latest.id)
    }
}

/// A result that the guard has added its note to is still the same result.
fn without_note(output: &str) -> &str {
    let before = output.ends_with(".]").then(|| output.rsplit_once(NOTE_START)).flatten();
    before.and_then(|(before, _)| before.strip_suffix(r"\n\n")).unwrap_or(output)
}
