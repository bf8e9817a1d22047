//! Judges one call.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::attempt::{Attempt, Target};
use super::refusal::{Refusal, Step};
use super::rules::{self, drifted_edit, wrong_tool_name};
use super::tool::{Role, Tool, Toolbox};
use super::{History, Rule, Rules};
use crate::json::{self, Failure};
use crate::markup::Parameter;
use crate::project::Project;
use crate::schema::{Fuel, Node};
use crate::value::{Object, Text, Value};

#[derive(Debug, Clone)]
pub enum Arguments {
    /// As the host parsed them, with the text that the model sent if the host kept it.
    Parsed(Object, Option<Text>),
    /// Text that may not be valid JSON.
    Text(Text),
    Markup(Vec<Parameter>),
    /// Too deep or too large to take from the host.
    OverLimit,
}

#[derive(Debug, Clone)]
pub struct Call {
    pub name: String,
    pub arguments: Arguments,
}

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// Go beyond argument repair: markup, broken JSON, other harnesses' names, and edit anchors.
    pub recovery: bool,
    /// The folder that the tools work in. Without it nothing on disk is looked at.
    pub project: Option<&'a Project>,
    /// The files that other calls may change before this one runs. `None` stands for any file.
    pub changing: Option<&'a [String]>,
    /// A script made the call, so it may be to a tool that the model is not offered, and its name is exact.
    pub from_script: bool,
    pub history: History<'a>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { recovery: true, project: None, changing: Some(&[]), from_script: false, history: &|_| Vec::new() }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Status {
    Unchanged,
    Repaired,
    /// It must not run. The text tells the model what to send.
    Refused(String),
    /// It does not fit the schema, in a way that the host will itself reject or mend.
    Invalid(String),
    UnknownTool,
    /// The schema could not be compiled, or we failed. The call stays as it is.
    Unjudged,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Verdict {
    pub status: Status,
    /// The tool's real name, when the call used another.
    pub name: Option<String>,
    /// What runs, if the status is `Unchanged` or `Repaired`: one object, or one for each call that was run together.
    pub arguments: Vec<Object>,
    /// The rules that repaired the call, or the one that refused it.
    pub rules: Rules,
}

impl Verdict {
    fn of(status: Status) -> Self {
        Self { status, name: None, arguments: Vec::new(), rules: Rules::default() }
    }

    fn refused(refusal: &Refusal) -> Self {
        Self { rules: refusal.rule.into(), ..Self::of(Status::Refused(refusal.message())) }
    }
}

pub fn judge_call(toolbox: &Toolbox, call: Call, options: &Options<'_>) -> Verdict {
    catch_unwind(AssertUnwindSafe(|| judge(toolbox, call, options))).unwrap_or_else(|_| Verdict::of(Status::Unjudged))
}

fn judge(toolbox: &Toolbox, Call { name, arguments }: Call, options: &Options<'_>) -> Verdict {
    if matches!(arguments, Arguments::OverLimit) {
        return Verdict::refused(&Failure::OverLimit.into());
    }
    let fuel = &Fuel::default();
    let tool = match toolbox.named(&name) {
        Some(tool) => (!tool.spec.inactive || options.from_script).then_some(tool),
        None if options.recovery && !options.from_script => {
            let peek = |tool: &Tool| {
                let target = Target { tool, compiled: tool.compiled()?, renamed: true, options, fuel };
                read(&mut Attempt::new(target), arguments.clone()).ok()?.into_iter().next()
            };
            wrong_tool_name::candidates(toolbox, &name).choose(toolbox, peek)
        }
        None => None,
    };
    let Some(tool) = tool else { return Verdict::of(Status::UnknownTool) };
    let Some(compiled) = tool.compiled() else { return Verdict::of(Status::Unjudged) };
    let target = Target { tool, compiled, renamed: tool.spec.name != name, options, fuel };

    let arguments = if holds_too_deep_text(target, &arguments) { Arguments::OverLimit } else { arguments };
    let verdict = repair(target, arguments);
    if fuel.is_spent() {
        return Verdict::of(Status::Unjudged);
    }
    Verdict { name: target.renamed.then(|| tool.spec.name.clone()), ..verdict }
}

/// Pi's `edit` parses a stringified `edits` into the stored call, even one that was refused for another reason.
fn holds_too_deep_text(target: Target<'_>, arguments: &Arguments) -> bool {
    let (Arguments::Parsed(object, _), true) = (arguments, target.is(Role::Edit)) else { return false };
    object.get("edits").and_then(Value::as_str).is_some_and(json::nests_too_deep)
}

fn repair(target: Target<'_>, arguments: Arguments) -> Verdict {
    let as_sent = match &arguments {
        Arguments::Parsed(_, Some(text)) => Some(text.clone()),
        _ => None,
    };
    let mut attempt = Attempt::new(target);
    let outcome = read(&mut attempt, arguments).and_then(|objects| {
        let mut calls = Vec::new();
        for object in objects {
            let call = repair_object(&mut attempt, object)?;
            if !calls.iter().any(|earlier| target.compiled.same_effect(earlier, &call)) {
                calls.push(call);
            }
        }
        Ok(calls)
    });
    if let Some(text) = as_sent.filter(|text| attempt.wants_text && json::is_valid(text)) {
        return repair(target, Arguments::Text(text));
    }
    if target.renamed {
        attempt.rules.add(Rule::WrongToolName);
    }
    // A tool may prepare its own arguments, as for an older shape. What Pi's own tools prepare, recovery covers.
    let host_may_mend = !(target.tool.spec.pi_built_in && target.options.recovery);
    match outcome {
        Ok(arguments) => {
            let status = if attempt.rules.is_empty() { Status::Unchanged } else { Status::Repaired };
            Verdict { arguments, rules: attempt.rules, ..Verdict::of(status) }
        }
        Err(refusal) if refusal.host_rejects && host_may_mend && attempt.rules.notable().next().is_none() => {
            Verdict::of(Status::Invalid(refusal.message()))
        }
        Err(refusal) => Verdict::refused(&refusal),
    }
}

/// The argument objects, from whichever form they came in.
fn read(attempt: &mut Attempt<'_>, arguments: Arguments) -> Step<Vec<Object>> {
    let target = attempt.target;
    let read_text = |text: &str| {
        let fits = |value: &Value| {
            let object = value.as_object().cloned().unwrap_or_default();
            let misfits = |refusal: Refusal| matches!(refusal.rule, Rule::MissingField | Rule::WrongValue);
            !check_object(&mut Attempt::new(target), object).is_err_and(misfits)
        };
        json::read_arguments(text, &target, &fits)
    };
    let values = match arguments {
        Arguments::Parsed(object, text) => match text
            .filter(|text| attempt.recovers() && json::may_have_lost(text, &object))
            .map(|text| read_text(&text))
        {
            Some(Ok(reading)) if reading.reread_escapes => {
                attempt.rules.add(Rule::MalformedJson);
                reading.values
            }
            Some(Err(failure @ (Failure::RepeatedKey(_) | Failure::OverLimit))) => return Err(failure.into()),
            _ => return Ok(vec![object]),
        },
        Arguments::Text(text) if text.trim().is_empty() => return Ok(vec![Object::default()]),
        Arguments::Text(text) => {
            if !(text.trim_start().starts_with('{') && json::is_valid(&text)) {
                if !attempt.recovers() {
                    return Err(Refusal::from(Failure::Malformed).left_to_host());
                }
                attempt.rules.add(Rule::MalformedJson);
            }
            read_text(&text)?.values
        }
        Arguments::Markup(parameters) => {
            let mut object = Object::default();
            for parameter in &parameters {
                let value = attempt.parameter_value(parameter)?;
                attempt.put(Rule::LeakedCall, &mut object, &parameter.name, &parameter.name, value)?;
            }
            return Ok(vec![object]);
        }
        Arguments::OverLimit => return Err(Failure::OverLimit.into()),
    };
    if values.len() > 1 {
        attempt.rules.add(Rule::ConcatenatedCalls);
    }
    Ok(values.into_iter().filter_map(Value::into_object).collect())
}

fn repair_object(attempt: &mut Attempt<'_>, arguments: Object) -> Step<Object> {
    let mut arguments = check_object(attempt, arguments)?;
    drifted_edit::anchor(attempt, &mut arguments);
    Ok(arguments)
}

/// Applies the rules in order, and validates what they leave.
fn check_object(attempt: &mut Attempt<'_>, mut arguments: Object) -> Step<Object> {
    rules::apply(attempt, &mut arguments)?;
    let arguments = Value::Object(arguments);
    let complete = attempt.require_fields(Node::ROOT, &arguments);
    let arguments = arguments.into_object().unwrap_or_default();
    match (complete, attempt.schema().violation(&arguments)) {
        (_, Some(violation)) if violation.of_pattern => Err(Refusal::from(violation)),
        (Err(refusal), _) => Err(refusal.left_to_host()),
        (Ok(()), Some(violation)) => Err(Refusal::from(violation).left_to_host()),
        (Ok(()), None) => Ok(arguments),
    }
}
