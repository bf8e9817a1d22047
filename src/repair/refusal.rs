//! Why a call does not run, in words for the model. A refusal names the field and never echoes a value.

use super::rule::{Certainty, Rule};
use crate::json::Failure;
use crate::limits::{DEEPEST_NESTING, LONGEST_TEXT, MOST_CONCATENATED_CALLS, MOST_VALUES};
use crate::schema::{Shape, Violation};
use crate::text::label;

pub static IGNORED_FIELD: Rule = Rule::repair("ignored-field", Certainty::Refusal);
pub static CUT_OFF: Rule = Rule::repair("cut-off", Certainty::Refusal);
pub static UNREADABLE_JSON: Rule = Rule::repair("unreadable-json", Certainty::Refusal);
pub static NULL_REQUIRED: Rule = Rule::repair("null-required", Certainty::Refusal);
pub static MISSING_FIELD: Rule = Rule::repair("missing-field", Certainty::Refusal);
pub static WRONG_VALUE: Rule = Rule::repair("wrong-value", Certainty::Refusal);
pub static CONFLICTING_FIELDS: Rule = Rule::repair("conflicting-fields", Certainty::Refusal);
pub static OVER_LIMIT: Rule = Rule::repair("over-limit", Certainty::Refusal);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Refusal {
    pub rule: &'static Rule,
    /// Such as `.edits[0].newText`; empty for the arguments as a whole.
    field: String,
    /// The rest of a sentence about the field.
    problem: String,
    /// The host would not run the call as it stands either.
    pub host_rejects: bool,
}

pub type OrRefusal<T = ()> = Result<T, Refusal>;

impl Refusal {
    pub fn new(rule: &'static Rule, problem: impl Into<String>) -> Self {
        Self { rule, field: String::new(), problem: problem.into(), host_rejects: false }
    }

    pub fn left_to_host(self) -> Self {
        Self { host_rejects: true, ..self }
    }

    pub fn conflict(field: &str, other: &str) -> Self {
        let problem = format!("disagrees with `{}`. Send `{}` alone, once.", label(other), label(field));
        Self::new(&CONFLICTING_FIELDS, problem).in_field(field)
    }

    pub fn undeclared(shape: &Shape, key: &str) -> Self {
        let fields: Vec<_> = shape.fields.iter().map(|field| format!("`{}`", field.name)).collect();
        let only = if fields.is_empty() { "no fields".into() } else { format!("only {}", fields.join(", ")) };
        Self::new(&IGNORED_FIELD, format!("is not supported. Send {only}.")).in_field(key)
    }

    /// Among a union's branches, the one that went deepest, or got past the values that tell them apart, is likely the one that was meant.
    pub fn specificity(&self) -> (usize, bool) {
        (self.field.matches(['.', '[']).count(), self.rule != &WRONG_VALUE)
    }

    pub fn in_field(mut self, key: &str) -> Self {
        self.field.insert_str(0, &format!(".{}", label(key)));
        self
    }

    pub fn in_item(mut self, index: usize) -> Self {
        self.field.insert_str(0, &format!("[{index}]"));
        self
    }

    pub fn message(&self) -> String {
        match self.field.strip_prefix('.') {
            Some(field) if self.rule != &OVER_LIMIT => format!("Not run: `{field}` {}", self.problem),
            _ => format!("Not run: the call's input {}", self.problem),
        }
    }
}

impl From<Violation> for Refusal {
    fn from(Violation { pointer, message, .. }: Violation) -> Self {
        let refusal = Self::new(&WRONG_VALUE, format!("is not allowed: {message}."));
        pointer.rsplit('/').filter(|step| !step.is_empty()).fold(refusal, |refusal, step| match step.parse() {
            Ok(index) => refusal.in_item(index),
            Err(_) => refusal.in_field(step),
        })
    }
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        let unreadable = |what| {
            let advice = r#"Send valid JSON, with every " and \ inside a string escaped."#;
            Self::new(&UNREADABLE_JSON, format!("{what}. {advice}"))
        };
        match failure {
            Failure::CutOff => {
                Self::new(&CUT_OFF, "is cut off. Send the whole call again, in smaller parts if it is large.")
            }
            Failure::Malformed => unreadable("is not valid JSON"),
            Failure::Ambiguous => unreadable("is not valid JSON and can be read in more than one way"),
            Failure::RepeatedKey(key) => Self::new(
                &CONFLICTING_FIELDS,
                format!("has `{}` twice in one object, with different values. Send each field once.", label(&key)),
            ),
            Failure::OverLimit => Self::new(
                &OVER_LIMIT,
                format!(
                    "is past a limit ({DEEPEST_NESTING} levels of nesting, {MOST_VALUES} values, {} MiB of text or \
                     {MOST_CONCATENATED_CALLS} calls in one). Send something flatter or smaller.",
                    LONGEST_TEXT >> 20
                ),
            ),
        }
    }
}
