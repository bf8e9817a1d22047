//! The rules' names, as the docs and the status report use them.

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rule {
    LeakedCall,
    MalformedJson,
    ConcatenatedCalls,
    WrongToolName,
    WrappedArguments,
    MarkupInValue,
    LineRange,
    TimeoutUnit,
    ArgvCommand,
    WrongFieldName,
    FlatEdit,
    PathInEdit,
    ObjectAsContent,
    NullOptional,
    PlaceholderOptional,
    StringifiedJson,
    EmptyObjectForArray,
    BareValueForArray,
    MistypedScalar,
    EnumCase,
    AutolinkedPath,
    HarmlessField,
    PartialReadRange,
    DriftedEdit,
    CutOff,
    UnreadableJson,
    NullRequired,
    MissingField,
    WrongValue,
    ConflictingFields,
    IgnoredField,
    OverLimit,
}

/// Every rule in the order of the pipeline, then the reasons for a refusal.
const NAMES: [(Rule, &str); 32] = [
    (Rule::LeakedCall, "leaked-call"),
    (Rule::MalformedJson, "malformed-json"),
    (Rule::ConcatenatedCalls, "concatenated-calls"),
    (Rule::WrongToolName, "wrong-tool-name"),
    (Rule::WrappedArguments, "wrapped-arguments"),
    (Rule::MarkupInValue, "markup-in-value"),
    (Rule::LineRange, "line-range"),
    (Rule::TimeoutUnit, "timeout-unit"),
    (Rule::ArgvCommand, "argv-command"),
    (Rule::WrongFieldName, "wrong-field-name"),
    (Rule::FlatEdit, "flat-edit"),
    (Rule::PathInEdit, "path-in-edit"),
    (Rule::ObjectAsContent, "object-as-content"),
    (Rule::NullOptional, "null-optional"),
    (Rule::PlaceholderOptional, "placeholder-optional"),
    (Rule::StringifiedJson, "stringified-json"),
    (Rule::EmptyObjectForArray, "empty-object-for-array"),
    (Rule::BareValueForArray, "bare-value-for-array"),
    (Rule::MistypedScalar, "mistyped-scalar"),
    (Rule::EnumCase, "enum-case"),
    (Rule::AutolinkedPath, "autolinked-path"),
    (Rule::HarmlessField, "harmless-field"),
    (Rule::PartialReadRange, "partial-read-range"),
    (Rule::DriftedEdit, "drifted-edit"),
    (Rule::CutOff, "cut-off"),
    (Rule::UnreadableJson, "unreadable-json"),
    (Rule::NullRequired, "null-required"),
    (Rule::MissingField, "missing-field"),
    (Rule::WrongValue, "wrong-value"),
    (Rule::ConflictingFields, "conflicting-fields"),
    (Rule::IgnoredField, "ignored-field"),
    (Rule::OverLimit, "over-limit"),
];

impl Rule {
    pub fn name(self) -> &'static str {
        NAMES[self as usize].1
    }

    /// A change that saves no call, and is not worth the user's attention.
    pub fn is_routine(self) -> bool {
        matches!(self, Self::NullOptional | Self::PartialReadRange | Self::HarmlessField)
    }
}

/// A set of rules.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Rules(u64);

impl Rules {
    pub fn add(&mut self, rule: Rule) {
        self.0 |= 1 << rule as u8;
    }

    pub fn extend(&mut self, other: Self) {
        self.0 |= other.0;
    }

    pub fn has(self, rule: Rule) -> bool {
        self.0 & (1 << rule as u8) != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn iter(self) -> impl Iterator<Item = Rule> {
        NAMES.iter().map(|(rule, _)| *rule).filter(move |rule| self.has(*rule))
    }

    pub fn notable(self) -> impl Iterator<Item = Rule> {
        self.iter().filter(|rule| !rule.is_routine())
    }
}

impl From<Rule> for Rules {
    fn from(rule: Rule) -> Self {
        Self(1 << rule as u8)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_in_order() {
        for (rule, name) in NAMES {
            assert_eq!(rule.name(), name);
        }
    }
}
