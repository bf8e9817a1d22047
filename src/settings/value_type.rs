//! Reads one setting's value as users type it.

use serde_json::Value;

use super::{DEFAULT_MODELS, Scope};

/// What users put between the items of a list, apart from spaces.
pub const SEPARATORS: [char; 6] = [',', ';', '，', '；', '、', '\n'];
/// `cmd.exe` and Docker's env files leave these around a value.
pub const QUOTES: [char; 2] = ['"', '\''];

/// A setting's type, with its default.
#[derive(Debug, Clone, Copy)]
pub enum ValueType {
    Switch(bool),
    Integer {
        default: u32,
        min: u32,
        max: u32,
    },
    /// A list of names.
    Names,
    /// A base URL. One that is not text stays invalid: the default would send a key somewhere the user did not choose.
    Address(&'static str),
    /// The name of the variable that holds a key.
    Variable(&'static str),
    /// Text that is never shown.
    Secret,
    /// `provider/model` globs.
    Models,
}

impl ValueType {
    pub fn default_value(self) -> Value {
        match self {
            Self::Switch(default) => default.into(),
            Self::Integer { default, .. } => default.into(),
            Self::Address(default) | Self::Variable(default) => default.into(),
            Self::Names | Self::Secret => "".into(),
            Self::Models => DEFAULT_MODELS.into(),
        }
    }

    /// Whether a value of this type is, or could be, a key.
    pub fn is_secret(self, value: &Value) -> bool {
        match self {
            Self::Variable(_) => !value.as_str().is_some_and(is_plainly_a_variable),
            _ => matches!(self, Self::Secret),
        }
    }

    /// `None` when the value is empty, which means unset. The error completes "must be …".
    pub fn parse(self, value: &Value) -> Result<Option<Value>, String> {
        let text = as_typed(value).or_else(|| matches!(self, Self::Address(_)).then(|| "invalid".into()));
        let text = text.ok_or("text, a number or a switch")?;
        let text = text.trim();
        if text.is_empty() {
            return Ok(None);
        }
        Ok(Some(match self {
            Self::Switch(_) => match text.to_ascii_lowercase().as_str() {
                "1" | "true" | "on" | "yes" => true.into(),
                "0" | "false" | "off" | "no" => false.into(),
                _ => return Err("1/0, true/false, on/off or yes/no".into()),
            },
            Self::Integer { min, max, .. } => {
                let number = text.parse().ok().filter(|number: &u32| (min..=max).contains(number));
                number.ok_or_else(|| format!("a whole number from {min} to {max}"))?.into()
            }
            Self::Models if Scope::parse(text).is_none() => {
                return Err("deepseek or provider/model globs, with commas between them".into());
            }
            Self::Variable(_) if !is_variable_name(text) => return Err("a variable's bare name, not a key".into()),
            Self::Names | Self::Address(_) | Self::Variable(_) | Self::Secret | Self::Models => text.into(),
        }))
    }
}

pub fn names(list: &str) -> impl Iterator<Item = &str> {
    list.split(SEPARATORS).flat_map(str::split_whitespace).map(|name| name.trim_matches(QUOTES))
}

pub fn is_variable_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_')
}

/// Whether a name is safe to show. Users paste keys where a variable's name belongs, and some keys are valid names.
pub fn is_plainly_a_variable(name: &str) -> bool {
    is_variable_name(name) && name.contains('_') && !name.contains(|c: char| c.is_ascii_lowercase())
}

/// A JSON value as it would be typed into a variable.
fn as_typed(value: &Value) -> Option<String> {
    match value {
        Value::Null => Some(String::new()),
        Value::String(text) => Some(text.clone()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        Value::Array(items) => Some(items.iter().map(Value::as_str).collect::<Option<Vec<_>>>()?.join(",")),
        Value::Object(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(128))]

        #[test]
        fn a_switch_ignores_case_and_spaces(on in "[ \t]*(?i-u:1|true|on|yes)[ \r\n]*", off in " *(?i-u:0|false|off|no) *") {
            prop_assert_eq!(ValueType::Switch(false).parse(&json!(on)), Ok(Some(json!(true))));
            prop_assert_eq!(ValueType::Switch(true).parse(&json!(off)), Ok(Some(json!(false))));
        }
    }

    #[test]
    fn a_key_in_place_of_a_variable_is_refused_or_hidden() {
        let kind = ValueType::Variable("A_KEY");
        assert!(kind.parse(&json!("sk-abc")).is_err());
        assert_eq!(["MY_KEY", "abc123", "ABC123"].map(|name| kind.is_secret(&json!(name))), [false, true, true]);
    }

    #[test]
    fn numbers_stay_in_range_and_lists_may_be_arrays() {
        let kind = ValueType::Integer { default: 2, min: 0, max: 5 };
        assert_eq!(kind.parse(&json!(" 5 ")), Ok(Some(json!(5))));
        assert_eq!(kind.parse(&json!(6)), Err("a whole number from 0 to 5".into()));
        assert_eq!(ValueType::Models.parse(&json!(["a/b", "c/*"])), Ok(Some(json!("a/b,c/*"))));
        assert_eq!(ValueType::Address("https://a").parse(&json!({})), Ok(Some(json!("invalid"))));
        assert!(ValueType::Models.parse(&json!("deepseek-v4-pro")).is_err());
    }
}
