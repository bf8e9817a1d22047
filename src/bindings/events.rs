//! What a conversation is told, in the shapes that JavaScript sends.

use napi::{Error, Result};
use napi_derive::napi;

use super::snapshot::{Js, Snapshot};
use crate::conversation::{self, SentBlock};
use crate::guard::Ending;
use crate::repair::{Arguments, Call};
use crate::serena::Exposure;
use crate::value::{Object, Value};

#[napi(object, object_to_js = false)]
pub struct ListedTool {
    pub name: String,
    pub description: Option<String>,
    /// JSON Schema, as text.
    pub parameters: String,
    pub inactive: Option<bool>,
    pub read_only: Option<bool>,
    /// The host's own implementation. Only such a file tool is known to work on local files.
    pub built_in: Option<bool>,
    pub exposure: Option<String>,
}

impl From<ListedTool> for conversation::ListedTool {
    fn from(tool: ListedTool) -> Self {
        Self {
            name: tool.name,
            description: tool.description.unwrap_or_default(),
            parameters: tool.parameters,
            inactive: tool.inactive == Some(true),
            read_only: tool.read_only == Some(true),
            built_in: tool.built_in == Some(true),
            exposure: match tool.exposure.as_deref() {
                Some("codemode") => Exposure::Codemode,
                Some("deferred") => Exposure::Deferred,
                _ => Exposure::Direct,
            },
        }
    }
}

#[napi(object, object_to_js = false)]
pub struct ReplyEnd {
    /// `provider/model`
    pub route: String,
    #[napi(ts_type = r#""finished" | "length" | "aborted" | "error""#)]
    pub ending: String,
    pub error: Option<String>,
    /// The host will not retry the error itself, and the user has not turned retries off.
    pub may_retry: Option<bool>,
    pub has_pending_message: Option<bool>,
}

impl ReplyEnd {
    pub fn ending(&self) -> Ending<'_> {
        match self.ending.as_str() {
            "finished" => Ending::Finished,
            "length" => Ending::Length,
            "error" => Ending::Error {
                message: self.error.as_deref().unwrap_or_default(),
                may_retry: self.may_retry == Some(true),
            },
            _ => Ending::Aborted,
        }
    }
}

#[napi(object, object_to_js = false)]
pub struct ScriptCall {
    pub name: String,
    #[napi(ts_type = "unknown")]
    pub arguments: Js,
}

#[napi(object, object_to_js = false)]
pub struct CallResult {
    pub id: String,
    pub text: String,
    /// The data of its images, which tells one result from another.
    pub attachments: Option<String>,
    pub failed: bool,
    /// False for a call that was unknown, invalid, refused or blocked.
    pub ran: bool,
    /// The calls that its script made.
    pub nested: Option<Vec<ScriptCall>>,
}

impl CallResult {
    pub fn lend<T>(self, hear: impl FnOnce(conversation::CallResult<'_>) -> T) -> Result<T> {
        let Self { id, text, attachments, failed, ran, nested } = self;
        let snapshot = Snapshot::default();
        let read = |ScriptCall { name, arguments }| read_call(&snapshot, name, arguments, None);
        let nested = nested.into_iter().flatten().map(read).collect::<Result<_>>()?;
        Ok(hear(conversation::CallResult {
            id: &id,
            text,
            attachments: attachments.as_deref().unwrap_or_default(),
            failed,
            ran,
            nested,
        }))
    }
}

/// Each block is a list, since napi reads items faster than named properties.
pub fn read_blocks(snapshot: &Snapshot, blocks: Js) -> Result<Vec<SentBlock>> {
    let read = |block: Js| {
        let text = || Ok::<_, Error>(snapshot.text(block.item(1)?)?.unwrap_or_default());
        Ok(match block.item(0)?.string()?.as_str() {
            "call" => SentBlock::Call {
                id: block.item(1)?.string()?,
                call: read_call(snapshot, block.item(2)?.string()?, block.item(3)?, Some(block.item(4)?))?,
            },
            "reasoning" => SentBlock::Reasoning(text()?),
            _ => SentBlock::Text(text()?),
        })
    };
    (0..blocks.length()?).map(|index| read(blocks.item(index)?)).collect()
}

pub fn read_call(snapshot: &Snapshot, name: String, arguments: Js, as_sent: Option<Js>) -> Result<Call> {
    let as_sent = match as_sent {
        Some(text) if text.is_string()? => snapshot.text(text)?,
        _ => None,
    };
    let arguments = match snapshot.value(arguments)? {
        None => Arguments::OverLimit,
        Some(Value::Object(object)) => Arguments::Parsed(object, as_sent),
        Some(Value::String(text)) => Arguments::Text(text),
        Some(Value::Null) => Arguments::Parsed(Object::default(), None),
        Some(other) => Arguments::Text(serde_json::to_string(&other)?.into()),
    };
    Ok(Call { name, arguments })
}
