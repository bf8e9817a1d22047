//! Judges one call.

use std::panic::{AssertUnwindSafe, catch_unwind};

use once_cell::sync::Lazy;

use super::attempt::{Attempt, Stages, Target};
use super::rules::{REGISTRY, wrong_tool_name};
use super::tool::{Provenance, Tool, Toolbox};
use super::{Arguments, Call, Options, Status, Verdict, handover, policy, reading};
use crate::host::Role;
use crate::json::{self, Failure};
use crate::schema::Fuel;
use crate::value::Value;

static STAGES: Lazy<Stages> = Lazy::new(|| Stages::of(REGISTRY));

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
        None if options.allows(&wrong_tool_name::RULE) && !options.from_script => {
            let peek = |tool: &Tool| {
                let target =
                    Target { toolbox, tool, compiled: tool.compiled()?, renamed: true, options, fuel, stages: &STAGES };
                reading::read(&mut Attempt::new(target), arguments.clone()).ok()?.into_iter().next()
            };
            wrong_tool_name::candidates(toolbox, &name).choose(toolbox, peek)
        }
        None => None,
    };
    let Some(tool) = tool else { return Verdict::of(Status::UnknownTool) };
    let Some(compiled) = tool.compiled() else { return Verdict::of(Status::Unjudged) };
    let target = Target { toolbox, tool, compiled, renamed: tool.spec.name != name, options, fuel, stages: &STAGES };

    let arguments = if holds_too_deep_text(target, &arguments) { Arguments::OverLimit } else { arguments };
    let mut verdict = repair(target, arguments);
    if fuel.is_spent() {
        return Verdict::of(Status::Unjudged);
    }
    verdict.rules.sort_by_key(|rule| REGISTRY.iter().position(|(listed, _)| std::ptr::eq(*listed, rule)));
    let verdict =
        policy::decide(tool, Verdict { name: target.renamed.then(|| tool.spec.name.clone()), ..verdict }, options);
    if verdict.rules.iter().all(|rule| options.allows(rule)) {
        verdict
    } else {
        Verdict { rules: verdict.rules, ..Verdict::of(Status::Unjudged) }
    }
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
    let is_extensions =
        target.options.host.coerces && target.tool.spec.provenance != Provenance::BuiltIn && !target.renamed;
    let preparable = match &arguments {
        Arguments::Parsed(object, _) if is_extensions => Some(object.clone()),
        _ => None,
    };
    let mut attempt = Attempt::new(target);
    let outcome = reading::read(&mut attempt, arguments).and_then(|objects| {
        let mut calls = Vec::new();
        for object in objects {
            let call = attempt.repair(object)?;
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
        attempt.rules.add(&wrong_tool_name::RULE);
    }
    let refusal = match outcome {
        Ok(arguments) => return Verdict { arguments, rules: attempt.rules, ..Verdict::of(Status::Repaired) },
        Err(refusal) => refusal,
    };
    let is_left_to_host = if let Some(sent) = preparable {
        handover::goes_as_sent(target, sent, &refusal)
    } else {
        // Pi's own error would echo the arguments, and what its own tools prepare, recovery covers.
        let is_ours_to_answer = target.tool.spec.provenance != Provenance::Extension
            && target.options.host.coerces
            && target.options.recovery;
        refusal.host_rejects && !is_ours_to_answer && attempt.rules.notable().next().is_none()
    };
    if is_left_to_host { Verdict::of(Status::Invalid(refusal.message())) } else { Verdict::refused(&refusal) }
}
