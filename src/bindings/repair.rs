//! The repair pipeline.

use napi::bindgen_prelude::Function;
use napi::{Error, Result};
use napi_derive::napi;

use super::pack::{Packed, Packer};
use super::snapshot::{Js, Snapshot};
use crate::json::Value;
use crate::project::Project;
use crate::repair::{self, Arguments, Block, Call, Options, Reply};

#[napi(object, object_to_js = false)]
pub struct ToolSpec {
    pub name: String,
    pub parameters: String,
    pub inactive: Option<bool>,
    pub read_only: Option<bool>,
    pub pi_built_in: Option<bool>,
}

#[napi]
pub struct Toolbox {
    tools: repair::Toolbox,
    project: Option<Project>,
    recovery: bool,
}

#[napi]
impl Toolbox {
    #[napi(constructor, catch_unwind)]
    pub fn new(tools: Vec<ToolSpec>, recovery: bool, cwd: Option<String>) -> Self {
        let specs = tools.into_iter().map(|tool| repair::ToolSpec {
            name: tool.name,
            parameters: tool.parameters,
            inactive: tool.inactive == Some(true),
            read_only: tool.read_only == Some(true),
            pi_built_in: tool.pi_built_in == Some(true),
        });
        Self { tools: repair::Toolbox::new(specs), project: cwd.map(Project::new), recovery }
    }

    fn options(&self) -> Options<'_> {
        Options { recovery: self.recovery, project: self.project.as_ref(), ..Options::default() }
    }

    #[napi(catch_unwind)]
    pub fn real_name(&self, name: String) -> Option<&str> {
        self.recovery.then(|| self.tools.real_name(&name))?
    }

    #[napi(catch_unwind)]
    pub fn judge_call(&self, name: Js, arguments: Js) -> Result<Option<Packed>> {
        self.judge(name, arguments, &self.options())
    }

    #[napi(catch_unwind)]
    pub fn judge_script_call(&self, name: Js, arguments: Js, runs_alone: bool) -> Result<Option<Packed>> {
        self.judge(
            name,
            arguments,
            &Options { from_script: true, changing: runs_alone.then_some(&[]), ..self.options() },
        )
    }

    fn judge(&self, name: Js, arguments: Js, options: &Options<'_>) -> Result<Option<Packed>> {
        let snapshot = Snapshot::default();
        let call = read_call(&snapshot, name, arguments, None)?;
        Packer::new(&snapshot).call(repair::judge_call(&self.tools, call, options))
    }

    /// Each block is `[kind, …]`, since napi reads items faster than named properties.
    #[napi(catch_unwind)]
    pub fn judge_reply(
        &self,
        blocks: Js,
        finished: bool,
        history: Function<&str, Vec<String>>,
    ) -> Result<Option<Packed>> {
        let snapshot = Snapshot::default();
        let blocks =
            (0..blocks.length()?).map(|index| read_block(&snapshot, blocks.item(index)?)).collect::<Result<_>>()?;
        // Without the history an echo cannot be ruled out, so a failure to get it fails the whole judgement.
        let failure = std::cell::Cell::new(None);
        let history = |word: &str| history.call(word).map_err(|error| failure.set(Some(error))).unwrap_or_default();
        let revision = repair::judge_reply(
            &self.tools,
            Reply { blocks, finished },
            &Options { history: &history, ..self.options() },
        );
        failure.take().map_or_else(|| Packer::new(&snapshot).reply(revision), Err)
    }
}

fn read_block(snapshot: &Snapshot, block: Js) -> Result<Block> {
    let text = || Ok::<_, Error>(snapshot.text(block.item(1)?)?.unwrap_or_default());
    Ok(match block.item(0)?.string()?.as_str() {
        "call" => Block::Call(read_call(snapshot, block.item(1)?, block.item(2)?, Some(block.item(3)?))?),
        "reasoning" => Block::Reasoning(text()?),
        _ => Block::Text(text()?),
    })
}

fn read_call(snapshot: &Snapshot, name: Js, arguments: Js, as_sent: Option<Js>) -> Result<Call> {
    let as_sent = match as_sent {
        Some(text) if text.is_string()? => snapshot.text(text)?,
        _ => None,
    };
    let arguments = match snapshot.value(arguments)? {
        None => Arguments::OverLimit,
        Some(Value::Object(object)) => Arguments::Parsed(object, as_sent),
        Some(Value::String(text)) => Arguments::Text(text),
        Some(Value::Null) => Arguments::Parsed(crate::json::Object::default(), None),
        Some(other) => Arguments::Text(serde_json::to_string(&other)?.into()),
    };
    Ok(Call { name: name.string()?, arguments })
}
