//! The run guards.

use napi::Result;
use napi_derive::napi;
use serde_json::Value;

use crate::guard::loops::{self, Exchange, Loops};
use crate::guard::repetition::{self, Repetition};
use crate::guard::stalls::{Stall, Stalls};
use crate::guard::{Step, summary, waiting};

fn to_js(step: Option<Step>) -> Result<Value> {
    Ok(serde_json::to_value(step)?)
}

#[napi(catch_unwind)]
pub fn guard_limits() -> Value {
    serde_json::json!({"rememberedCalls": loops::REMEMBERED_CALLS, "stride": repetition::STRIDE})
}

#[napi]
#[derive(Default)]
pub struct RunGuard {
    stalls: Stalls,
    loops: Loops,
}

#[napi]
impl RunGuard {
    #[napi(constructor, catch_unwind)]
    pub fn new() -> Self {
        Self::default()
    }

    #[napi(catch_unwind)]
    pub fn reply(&mut self, text: String, prompt: String, follows_call: bool) -> Result<Value> {
        if follows_call {
            self.stalls = Stalls::default();
        }
        to_js(self.stalls.reply(Stall::of(&text, &prompt)))
    }

    #[napi(catch_unwind)]
    pub fn calls(&mut self, turn: u32, ids: Vec<Option<u32>>) -> Result<Value> {
        to_js(self.loops.calls(turn, &ids))
    }

    #[napi(catch_unwind)]
    pub fn result(&mut self, turn: u32, id: u32, failed: bool, waits: bool) -> Result<Value> {
        to_js(self.loops.result(Exchange { id, turn, failed, waits }))
    }
}

/// The arguments come as JSON text, whose reader caps their depth.
#[napi(catch_unwind)]
pub fn call_waits(tool: String, arguments: String, error: Option<String>) -> bool {
    waiting::waits(&tool, &serde_json::from_str(&arguments).unwrap_or_default(), error.as_deref())
}

#[napi]
#[derive(Default)]
pub struct RepetitionGuard(Repetition);

#[napi]
impl RepetitionGuard {
    #[napi(constructor, catch_unwind)]
    pub fn new() -> Self {
        Self::default()
    }

    #[napi(catch_unwind)]
    pub fn push(&mut self, text: String) -> Result<Value> {
        to_js(self.0.push(&text))
    }
}

#[napi(catch_unwind)]
pub fn judge_summary(text: String, makes_call: bool, attempt: u32) -> Result<Value> {
    Ok(summary::judge(&text, makes_call, attempt).map_or(Value::Null, |step| match step.action {
        crate::guard::Action::Stop(text) => serde_json::json!({"kind": "stopped", "rule": step.rule, "text": text}),
        _ => serde_json::json!({"kind": "retried", "rule": step.rule, "text": ""}),
    }))
}
