//! The repair pipeline.

use napi::bindgen_prelude::{Function, Object};
use napi::{Env, Error, Result};
use napi_derive::napi;

use super::methods::Methods;
use super::pack::{Packed, Packer};
use super::snapshot::{Js, Snapshot};
use crate::project::Project;
use crate::repair::{self, Arguments, Block, Call, Options, Reply};
use crate::value::Value;

#[napi(object, object_to_js = false)]
pub struct ToolSpec {
    pub name: String,
    pub parameters: String,
    pub inactive: Option<bool>,
    pub read_only: Option<bool>,
    pub pi_built_in: Option<bool>,
}

#[napi(catch_unwind)]
pub fn create_toolbox(env: &Env, tools: Vec<ToolSpec>, recovery: bool, cwd: Option<String>) -> Result<Object<'_>> {
    let specs = tools.into_iter().map(|tool| repair::ToolSpec {
        name: tool.name,
        parameters: tool.parameters,
        inactive: tool.inactive == Some(true),
        read_only: tool.read_only == Some(true),
        provenance: if tool.pi_built_in == Some(true) {
            repair::Provenance::BuiltIn
        } else {
            repair::Provenance::Extension
        },
    });
    let toolbox = Toolbox { tools: repair::Toolbox::new(specs), project: cwd.map(Project::new), recovery };
    let methods = Methods::of(env, toolbox)?
        .with("realName", Toolbox::real_name)?
        .with("judgeCall", Toolbox::judge_call)?
        .with("judgeScriptCall", Toolbox::judge_script_call)?
        .with("judgeReply", Toolbox::judge_reply)?;
    Ok(methods.object)
}

struct Toolbox {
    tools: repair::Toolbox,
    project: Option<Project>,
    recovery: bool,
}

impl Toolbox {
    fn options(&self) -> Options<'_> {
        Options { recovery: self.recovery, project: self.project.as_ref(), ..Options::default() }
    }

    fn real_name(&self, (name,): (Js,)) -> Result<Option<String>> {
        Ok(repair::real_name(&self.tools, &name.string()?, &self.options()).map(String::from))
    }

    fn judge_call(&self, (name, arguments): (Js, Js)) -> Result<Option<Packed>> {
        self.judge(name, arguments, &self.options())
    }

    fn judge_script_call(&self, (name, arguments, runs_alone): (Js, Js, bool)) -> Result<Option<Packed>> {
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
    fn judge_reply(&self, (blocks, finished, history): (Js, bool, Js)) -> Result<Option<Packed>> {
        let snapshot = Snapshot::default();
        let count = blocks.length()?;
        let blocks = (0..count).map(|index| read_block(&snapshot, blocks.item(index)?)).collect::<Result<_>>()?;
        let mut texts = crate::history::History::default();
        for text in history.to::<Function<&str, Vec<String>>>()?.call("")? {
            texts.add(crate::history::Origin::User, text);
        }
        let revision = repair::judge_reply(
            &self.tools,
            Reply { blocks, finished },
            &Options { history: &texts, ..self.options() },
        );
        Packer::new(&snapshot).reply(revision, count as usize)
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
        Some(Value::Null) => Arguments::Parsed(crate::value::Object::default(), None),
        Some(other) => Arguments::Text(serde_json::to_string(&other)?.into()),
    };
    Ok(Call { name: name.string()?, arguments })
}
