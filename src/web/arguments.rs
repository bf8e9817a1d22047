//! Checks a call's arguments against the tool's schema, since not every host does.

use serde_json::{Map, Value};

use super::failure::ServiceFailure;
use crate::text::label;

const LARGEST: usize = 64 * 1024;

#[derive(Debug)]
pub struct Arguments(Map<String, Value>);

impl Arguments {
    /// Text is trimmed, and a null or blank value counts as absent.
    pub fn read(json: &str, schema: &Value) -> Result<Self, ServiceFailure> {
        if json.len() > LARGEST {
            return Err(ServiceFailure::param(format!("The arguments exceed {} KiB.", LARGEST / 1024)));
        }
        let given: Map<String, Value> =
            serde_json::from_str(json).map_err(|_| ServiceFailure::param("The arguments must be one JSON object."))?;
        let properties = schema["properties"].as_object().expect("a tool has properties");
        let mut arguments = Map::new();
        for (name, value) in given {
            let Some(property) = properties.get(&name) else {
                let known = properties.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
                return Err(ServiceFailure::param(format!(
                    "Unknown parameter {}. The parameters are {known}.",
                    label(&name)
                )));
            };
            let value = value.as_str().map(|text| text.trim().into()).unwrap_or(value);
            if !value.is_null() && value != "" {
                check(&value, property)
                    .map_err(|expected| ServiceFailure::param(format!("{name} must be {expected}.")))?;
                arguments.insert(name, value);
            }
        }
        match schema["required"][0].as_str().filter(|name| !arguments.contains_key(*name)) {
            Some(name) => Err(ServiceFailure::param(format!("{name} is required and must not be blank."))),
            None => Ok(Self(arguments)),
        }
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str()
    }

    pub fn required(&self, name: &str) -> &str {
        self.text(name).expect("the schema requires it")
    }

    pub fn switch(&self, name: &str) -> Option<bool> {
        self.0.get(name)?.as_bool()
    }

    #[expect(clippy::cast_possible_truncation, reason = "it is whole, and saturates")]
    pub fn integer(&self, name: &str) -> Option<i64> {
        self.0.get(name)?.as_f64().map(|number| number as i64)
    }

    pub fn count(&self, default: usize, max: usize) -> usize {
        self.integer("count").map_or(default, |count| usize::try_from(count).unwrap_or(0).clamp(1, max))
    }
}

fn check(value: &Value, property: &Value) -> Result<(), String> {
    if let Some(choices) = property["enum"].as_array().filter(|choices| !choices.contains(value)) {
        return Err(format!("one of {}", choices.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", ")));
    }
    let (fits, expected) = match property["type"].as_str() {
        Some("integer") => (value.as_f64().is_some_and(|number| number.fract() == 0.0), "an integer"),
        Some("boolean") => (value.is_boolean(), "true or false"),
        _ => (value.is_string(), "a string"),
    };
    if fits { Ok(()) } else { Err(expected.into()) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::web::{HostName, ServiceOptions, ServiceTool};

    fn read(json: &str) -> Result<Arguments, ServiceFailure> {
        Arguments::read(json, &ServiceTool::ZhihuSearch.parameters(&ServiceOptions::read(HostName::Dsh, &Value::Null)))
    }

    #[test]
    fn what_the_model_is_told() {
        let deep = format!(r#"{{"query":{}"#, "[".repeat(10_000));
        let calls = [
            r#""{\"query\":""#,
            &deep,
            &" ".repeat(LARGEST + 1),
            r#"{"query":" "}"#,
            r#"{"query":1}"#,
            r#"{"query":"a","page":2}"#,
            r#"{"query":"a","count":2.5}"#,
            r#"{"query":"a","order":"up"}"#,
        ];
        insta::assert_snapshot!(calls.map(|json| read(json).unwrap_err().message).join("\n"));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(64))]

        #[test]
        fn any_whole_count_is_clamped(count in prop_oneof![-20_i64..20, any::<i64>()]) {
            let arguments = read(&format!(r#"{{"query":"a","order":null,"count":{count}}}"#)).unwrap();
            prop_assert_eq!(i64::try_from(arguments.count(5, 10)), Ok(count.clamp(1, 10)));
        }
    }
}
