//! Which of the strings that models send for nothing a schema rules out.

use jsonschema::Draft;
use serde_json::{Map, Value as Json};

const PLACEHOLDERS: [&str; 2] = ["", "null"];

pub fn rejected_by(schema: &Map<String, Json>) -> Vec<&'static str> {
    let keywords = ["pattern", "format", "minLength", "maxLength"].into_iter();
    let limits: Map<_, _> =
        keywords.filter_map(|keyword| Some((keyword.into(), schema.get(keyword)?.clone()))).collect();
    if limits.is_empty() {
        return Vec::new();
    }
    // Pi checks formats too.
    let options = jsonschema::options().offline().with_draft(Draft::Draft202012).should_validate_formats(true);
    let Ok(validator) = options.build(&limits.into()) else { return Vec::new() };
    PLACEHOLDERS.into_iter().filter(|text| !validator.is_valid(&Json::from(*text))).collect()
}
