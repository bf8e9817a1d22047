//! Why a call does not run, in words for the model. A refusal names the field and never echoes a value.

use super::Rule;
use crate::json::Failure;
use crate::limits::{DEEPEST_NESTING, LONGEST_TEXT, MOST_CONCATENATED_CALLS, MOST_VALUES};
use crate::schema::{Shape, Violation};
use crate::text::label;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Refusal {
    pub rule: Rule,
    /// Such as `.edits[0].newText`; empty for the arguments as a whole.
    field: String,
    /// The rest of a sentence about the field.
    problem: String,
    /// The host would not run the call as it stands either.
    pub host_rejects: bool,
}

pub type Step<T = ()> = Result<T, Refusal>;

impl Refusal {
    pub fn new(rule: Rule, problem: impl Into<String>) -> Self {
        Self { rule, field: String::new(), problem: problem.into(), host_rejects: false }
    }

    pub fn left_to_host(self) -> Self {
        Self { host_rejects: true, ..self }
    }

    pub fn conflict(field: &str, other: &str) -> Self {
        let problem = format!("disagrees with `{}`. Send `{}` alone, once.", label(other), label(field));
        Self::new(Rule::ConflictingFields, problem).in_field(field)
    }

    pub fn undeclared(shape: &Shape, key: &str) -> Self {
        let fields: Vec<_> = shape.fields.iter().map(|field| format!("`{}`", field.name)).collect();
        let only = if fields.is_empty() { "no fields".into() } else { format!("only {}", fields.join(", ")) };
        Self::new(Rule::IgnoredField, format!("is not supported. Send {only}.")).in_field(key)
    }

    /// Among a union's branches, the one that went deepest, or got past the values that tell them apart, is likely the one that was meant.
    pub fn specificity(&self) -> (usize, bool) {
        (self.field.matches(['.', '[']).count(), self.rule != Rule::WrongValue)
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
            Some(field) if self.rule != Rule::OverLimit => format!("Not run: `{field}` {}", self.problem),
            _ => format!("Not run: the call's input {}", self.problem),
        }
    }
}

impl From<Violation> for Refusal {
    fn from(Violation { pointer, message, .. }: Violation) -> Self {
        let refusal = Self::new(Rule::WrongValue, format!("is not allowed: {message}."));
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
            Self::new(Rule::UnreadableJson, format!("{what}. {advice}"))
        };
        match failure {
            Failure::CutOff => {
                Self::new(Rule::CutOff, "is cut off. Send the whole call again, in smaller parts if it is large.")
            }
            Failure::Malformed => unreadable("is not valid JSON"),
            Failure::Ambiguous => unreadable("is not valid JSON and can be read in more than one way"),
            Failure::RepeatedKey(key) => Self::new(
                Rule::ConflictingFields,
                format!("has `{}` twice in one object, with different values. Send each field once.", label(&key)),
            ),
            Failure::OverLimit => Self::new(
                Rule::OverLimit,
                format!(
                    "is past a limit ({DEEPEST_NESTING} levels of nesting, {MOST_VALUES} values, {} MiB of text or \
                     {MOST_CONCATENATED_CALLS} calls in one). Send something flatter or smaller.",
                    LONGEST_TEXT >> 20
                ),
            ),
        }
    }
}
