//! One event of the stream.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

/// Providers' names for the reasoning, in the order in which hosts prefer them.
const REASONING_FIELDS: [&str; 3] = ["reasoning_content", "reasoning", "reasoning_text"];
/// OpenRouter's list, which repeats the reasoning or stands in for it.
const DETAILS: &str = "reasoning_details";

#[derive(Deserialize)]
struct Chunk {
    choices: Option<Vec<Choice>>,
    error: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
pub struct Choice {
    index: Option<u64>,
    pub delta: Option<Delta>,
    pub finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
pub struct Delta {
    pub content: Option<String>,
    pub tool_calls: Option<Vec<CallDelta>>,
    #[serde(flatten)]
    others: Value,
}

#[derive(Deserialize)]
pub struct CallDelta {
    pub index: Option<u64>,
    pub id: Option<String>,
    pub function: Option<FunctionDelta>,
}

#[derive(Default, Deserialize)]
pub struct FunctionDelta {
    pub name: Option<String>,
    pub arguments: Option<String>,
}

/// What an event adds to the reply, or `None` for an error and for anything else that only the host can judge.
pub fn read(data: &[u8]) -> Option<Choice> {
    // Proxies send these to keep a connection open.
    if matches!(data, b"" | b"null" | b": keepalive") {
        return Some(Choice::default());
    }
    let Chunk { choices, error: None } = serde_json::from_slice(data).ok()? else { return None };
    let mut choices = choices.unwrap_or_default();
    let choice = choices.pop().unwrap_or_default();
    let is_refusal = choice.delta.as_ref().is_some_and(|delta| filled(&delta.others["refusal"]).is_some());
    (choices.is_empty() && choice.index.unwrap_or(0) == 0 && !is_refusal).then_some(choice)
}

fn filled(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

impl Delta {
    /// The reasoning, and the field that a host should get it back in.
    pub fn reasoning(&self) -> Option<(&'static str, String)> {
        let plain = REASONING_FIELDS.into_iter().find_map(|field| Some((field, filled(&self.others[field])?.into())));
        plain.or_else(|| {
            let text: String = self.others[DETAILS].as_array()?.iter().filter_map(|it| it["text"].as_str()).collect();
            (!text.is_empty()).then_some(("reasoning", text))
        })
    }
}

fn event(chunk: &Value) -> Vec<u8> {
    format!("data: {chunk}\n\n").into_bytes()
}

pub fn write(delta: &Value, finish_reason: Option<&str>) -> Vec<u8> {
    event(&json!({"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}))
}

/// The status is one that no host retries.
pub fn write_error(message: &str) -> Vec<u8> {
    event(&json!({"error": {"code": 400, "message": message}}))
}

/// An event without its text, calls and finish reason. Usage, signatures and whatever else a provider adds stay.
pub fn emptied(data: &[u8], keeps_reasoning: bool) -> Option<Vec<u8>> {
    let mut chunk: Value = serde_json::from_slice(data).ok()?;
    let choice = chunk.pointer_mut("/choices/0")?.as_object_mut()?;
    choice.retain(|field, _| !field.ends_with("finish_reason"));
    if let Some(Value::Object(delta)) = choice.get_mut("delta") {
        delta.retain(|field, _| field != "content" && field != "tool_calls");
        if !keeps_reasoning {
            delta.retain(|field, _| !REASONING_FIELDS.contains(&field.as_str()));
            if let Some(Value::Array(details)) = delta.get_mut(DETAILS) {
                details.retain(|detail| filled(&detail["text"]).is_none());
            }
        }
    }
    Some(event(&chunk))
}
