//! `line-range`: `start_line` and `end_line`, or `view_range`, for a `read` that takes `offset` and `limit`.
//!
//! Lines count from 1 and the end is included. A range with signs of counting from 0 has two readings.

use crate::host::Role;
use crate::repair::attempt::Attempt;
use crate::repair::refusal::{OrRefusal, Refusal, WRONG_VALUE};
use crate::repair::rule::{Certainty, Rule};
use crate::repair::vocabulary;
use crate::value::{Object, Value};

pub static RULE: Rule = Rule::recovery("line-range", Certainty::Certain);

const START: &[&str] = &["start_line", "start_line_one_indexed", "line_start", "from_line", "first_line", "start"];
const END: &[&str] = &["end_line", "end_line_one_indexed_inclusive", "line_end", "to_line", "last_line", "end"];
const RANGE: &[&str] = &["view_range", "line_range", "lines", "range"];
const WHOLE_FILE: &[&str] = &["should_read_entire_file"];

pub fn is_known(key: &str) -> bool {
    [START, END, RANGE, WHOLE_FILE].iter().any(|names| vocabulary::is_among(key, names))
}

pub fn convert(attempt: &mut Attempt<'_>, arguments: &mut Object) -> OrRefusal {
    let target = attempt.target;
    if !target.is(Role::Read) {
        return Ok(());
    }
    let (Some(offset), Some(limit)) = (target.own("offset"), target.own("limit")) else { return Ok(()) };
    let unclear = |key: &str| {
        let problem =
            format!("is not a clear range. Send `{}` (the first line is 1) and `{}`.", offset.name, limit.name);
        Refusal::new(&WRONG_VALUE, problem).in_field(key)
    };
    // Gemini CLI's `offset` and Serena's `start_line` count from 0; these are the names of their paths.
    let counts_from_zero = |path, line| target.renamed && arguments.get(path).and(arguments.get(line)).is_some();
    if counts_from_zero("absolute_path", "offset") || counts_from_zero("relative_path", "start_line") {
        return Err(unclear(&offset.name));
    }

    let sent = arguments.0.len();
    let whole = attempt.take(arguments, WHOLE_FILE).is_some_and(|(_, value)| value.as_loose_bool() == Some(true));
    let mut take =
        |names| attempt.take(arguments, names).filter(|(_, value)| !value.is_null() && !value.is_empty() && !whole);
    let (start, end) = match (take(START), take(END), take(RANGE)) {
        (start, end, None) => (start, end),
        (None, None, Some((key, range))) => {
            let [start, end] = bounds(range).ok_or_else(|| unclear(&key))?;
            (Some((key.clone(), start)), Some((key, end)))
        }
        (_, _, Some((key, _))) => return Err(unclear(&key)),
    };
    if arguments.0.len() < sent {
        attempt.rules.add(&RULE);
    }
    let line = |(key, value): &(String, Value)| whole_number(value).ok_or_else(|| unclear(key));
    if let Some(sent) = &start {
        let first = Some(line(sent)?).filter(|first| *first >= 1.0 || (*first == 0.0 && end.is_none()));
        let first = first.ok_or_else(|| unclear(&sent.0))?.max(1.0);
        attempt.put(&RULE, arguments, &offset.name, &sent.0, first.into())?;
    }
    if let Some(sent) = end.filter(|(_, value)| whole_number(value) != Some(-1.0)) {
        let first = arguments.get(&offset.name).and_then(whole_number).unwrap_or(1.0);
        let count = Some(line(&sent)? - first + 1.0).filter(|count| *count >= 1.0).ok_or_else(|| unclear(&sent.0))?;
        attempt.put(&RULE, arguments, &limit.name, &sent.0, count.into())?;
    }
    Ok(())
}

fn whole_number(value: &Value) -> Option<f64> {
    value.as_loose_number().filter(|number| number.fract() == 0.0)
}

/// `[2, 5]`, as an array or as text, or `"2-5"`.
fn bounds(range: Value) -> Option<[Value; 2]> {
    match range {
        Value::Array(bounds) => bounds.try_into().ok(),
        Value::String(text) => {
            let text = text.trim().trim_matches(['[', ']']);
            let (start, end) = text.split_once(',').or_else(|| text.split_once('-'))?;
            Some([start.into(), end.into()])
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use crate::repair::refusal::CONFLICTING_FIELDS;
    use crate::repair::refusal::WRONG_VALUE;
    use crate::repair::tests::{refuses, repairs};

    #[test]
    fn becomes_offset_and_limit() {
        for range in
            [r#""start_line":2,"endLine":"3""#, r#""view_range":[2,3]"#, r#""lines":"2-3""#, r#""offset":2,"end":3"#]
        {
            repairs("read", &format!(r#"{{"path":"a",{range}}}"#), r#"{"path":"a","offset":2,"limit":2}"#);
        }
        repairs("read", r#"{"path":"a","view_range":[4,-1]}"#, r#"{"path":"a","offset":4,"limit":2000}"#);
        repairs("read", r#"{"path":"a","should_read_entire_file":true,"start_line":2}"#, r#"{"path":"a"}"#);
    }

    #[test]
    fn refuses_an_unclear_range() {
        refuses("read", r#"{"path":"a","start_line":0,"end_line":3}"#, &WRONG_VALUE);
        refuses("read", r#"{"path":"a","start_line":5,"end_line":3}"#, &WRONG_VALUE);
        refuses("read", r#"{"path":"a","start_line":5,"offset":3}"#, &CONFLICTING_FIELDS);
        refuses("read_file", r#"{"absolute_path":"/a","offset":3}"#, &WRONG_VALUE);
    }
}
