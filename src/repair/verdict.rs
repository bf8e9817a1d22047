//! A call as it comes in, and what is decided about it.

use super::refusal::Refusal;
use super::rule::Rules;
use crate::markup::Parameter;
use crate::value::{Object, Text};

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

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Status {
    Unchanged,
    Repaired,
    /// It runs only if the next reply has it again. The text tells the model so.
    Asked(String),
    /// It must not run. The text tells the model what to send.
    Refused(String),
    /// It does not fit the schema, in a way that the host will itself reject or mend.
    Invalid(String),
    UnknownTool,
    /// The call stays as it is: the schema could not be compiled, we failed, or it needs `rules`, which are switched off.
    Unjudged,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Verdict {
    pub status: Status,
    /// The tool's real name, when the call used another.
    pub name: Option<String>,
    /// What runs or is asked about: one object, or one for each call that was run together.
    pub arguments: Vec<Object>,
    /// The rules that repaired or doubt the call, or the one that refused it.
    pub rules: Rules,
}

impl Verdict {
    pub fn of(status: Status) -> Self {
        Self { status, name: None, arguments: Vec::new(), rules: Rules::default() }
    }

    pub fn refused(refusal: &Refusal) -> Self {
        Self { rules: refusal.rule.into(), ..Self::of(Status::Refused(refusal.message())) }
    }

    pub fn runs(&self) -> bool {
        matches!(self.status, Status::Unchanged | Status::Repaired)
    }
}
