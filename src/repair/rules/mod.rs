//! The registry: every rule, once, in the order in which it runs.

pub mod argv_command;
pub mod autolinked_path;
pub mod bare_bracket;
pub mod bare_value_for_array;
pub mod doubtful_write;
pub mod drifted_edit;
pub mod enum_case;
pub mod fields_in_string;
pub mod flat_edit;
mod foreign_tools;
pub mod ignored_field;
pub mod leaked_call;
pub mod line_range;
pub mod markup_in_value;
pub mod mistyped_scalar;
pub mod object_as_content;
pub mod partial_read_range;
pub mod path_in_edit;
pub mod placeholder_optional;
pub mod proxied_call;
pub mod replace_all;
pub mod stringified_json;
pub mod timeout_unit;
pub mod wrapped_arguments;
pub mod wrapped_list;
pub mod wrong_field_name;
pub mod wrong_tool_name;

use super::attempt::Hook::{Array, Conformed, Field, Fields, Knows, Misfit, Scalar, Sent, Valid};
use super::attempt::Registry;
use super::{reading, refusal, vocabulary};

pub static REGISTRY: Registry = &[
    (&leaked_call::THINK_TAGS, &[]),
    (&leaked_call::RULE, &[]),
    (&leaked_call::UNCONFIRMED, &[]),
    (&leaked_call::LOST, &[]),
    (&leaked_call::INACTIVE_TOOL, &[]),
    (&leaked_call::LOOK_ALIKE, &[]),
    (&reading::MALFORMED_JSON, &[]),
    (&reading::GUESSED_JSON, &[]),
    (&reading::CONCATENATED_CALLS, &[]),
    (&reading::MERGED_CALLS, &[]),
    (&proxied_call::RULE, &[Sent(proxied_call::repair)]),
    (&wrapped_arguments::RULE, &[Sent(wrapped_arguments::unwrap)]),
    (&markup_in_value::RULE, &[Sent(markup_in_value::split), Conformed(markup_in_value::split_moved)]),
    (&markup_in_value::DOUBT, &[]),
    (&fields_in_string::RULE, &[Sent(fields_in_string::lift)]),
    (
        &wrapped_list::RULE,
        &[Misfit(wrapped_list::unwrap), Fields(wrapped_list::unwrap_object), Fields(wrapped_list::unwrap_nested)],
    ),
    (&wrong_tool_name::RULE, &[Sent(wrong_tool_name::drop_editor_command)]),
    (&line_range::RULE, &[Knows(|key, _| line_range::is_known(key)), Sent(line_range::convert)]),
    (&timeout_unit::RULE, &[Knows(|key, _| vocabulary::is_timeout(key)), Sent(timeout_unit::convert)]),
    (&wrong_field_name::RULE, &[Sent(wrong_field_name::rename_top_level), Fields(wrong_field_name::rename)]),
    (&argv_command::RULE, &[Sent(argv_command::quote)]),
    (&flat_edit::RULE, &[Sent(flat_edit::reshape)]),
    (&path_in_edit::RULE, &[Sent(path_in_edit::lift)]),
    (&object_as_content::RULE, &[Sent(object_as_content::print)]),
    (&placeholder_optional::NULL_OPTIONAL, &[Fields(placeholder_optional::omit_null)]),
    (&placeholder_optional::RULE, &[Fields(placeholder_optional::omit)]),
    (&stringified_json::RULE, &[Misfit(stringified_json::parse)]),
    (&stringified_json::LIST_OR_ITEM, &[]),
    (&bare_value_for_array::EMPTY_OBJECT, &[Array(bare_value_for_array::empty)]),
    (&bare_value_for_array::RULE, &[Array(bare_value_for_array::wrap)]),
    (&mistyped_scalar::RULE, &[Scalar(mistyped_scalar::read)]),
    (&enum_case::RULE, &[Scalar(enum_case::read)]),
    (&autolinked_path::RULE, &[Field(autolinked_path::unlink_field)]),
    (&ignored_field::HARMLESS_FIELD, &[Fields(ignored_field::omit_empty)]),
    (&replace_all::RULE, &[Conformed(replace_all::spell_out)]),
    (&refusal::IGNORED_FIELD, &[Knows(ignored_field::is_known), Conformed(ignored_field::check)]),
    (&partial_read_range::RULE, &[Conformed(partial_read_range::complete)]),
    (&drifted_edit::RULE, &[Valid(drifted_edit::anchor)]),
    (&bare_bracket::RULE, &[Valid(bare_bracket::escape)]),
    (&doubtful_write::ESCAPED, &[Valid(doubtful_write::notice_escapes)]),
    (&doubtful_write::EMPTIED, &[Valid(doubtful_write::notice_emptying)]),
    (&doubtful_write::ELIDED, &[Valid(doubtful_write::notice_elision)]),
    (&refusal::CUT_OFF, &[]),
    (&refusal::UNREADABLE_JSON, &[]),
    (&refusal::NULL_REQUIRED, &[]),
    (&refusal::MISSING_FIELD, &[]),
    (&refusal::WRONG_VALUE, &[]),
    (&refusal::CONFLICTING_FIELDS, &[]),
    (&refusal::OVER_LIMIT, &[]),
];

pub fn rule_names() -> impl Iterator<Item = &'static str> {
    REGISTRY.iter().map(|(rule, _)| rule.name)
}
