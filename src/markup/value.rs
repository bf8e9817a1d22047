//! One parameter: where its value ends, however it was closed.

use super::Parameter;
use super::tag::{Ending, Tag, TagRole, is_closer_stub, tags};

/// Reads the parameter that `opener` starts, and says where it ends. `None` if it is cut off or has two readings.
pub fn read_parameter(text: &str, opener: &Tag, call: &Tag) -> Option<(Parameter, usize)> {
    let name = opener.attribute("name").unwrap_or(opener.word);
    let (value, is_padded, end) = match opener.ending {
        Ending::Missing => return None,
        Ending::SelfClosing => (value_in_attribute(opener)?, false, opener.end),
        Ending::Bracket => value_in_body(text, opener, name, call)?,
    };
    Some((Parameter { name: name.into(), value: value.into(), is_string: opener.is_string(), is_padded }, end))
}

fn value_in_attribute<'a>(opener: &Tag<'a>) -> Option<&'a str> {
    // `string="true"` may be the value or may describe an empty one, and nothing says whether escapes are meant.
    let in_string = opener.attribute("string").filter(|_| opener.is_string().is_none());
    let value = opener.attribute("value").or(in_string)?;
    (!["&quot;", "&amp;", "&lt;", "&gt;", "\\\""].iter().any(|escape| value.contains(escape))).then_some(value)
}

/// The value, whether padding was taken off it, and where the parameter ends.
fn value_in_body<'a>(text: &'a str, opener: &Tag, name: &str, call: &Tag) -> Option<(&'a str, bool, usize)> {
    let boundary = boundary(text, opener, name)?;
    let body = &text[opener.end..boundary.start];
    let closes_tool = boundary.role() == TagRole::Other && boundary.word == call.word;
    let ((value, is_padded), end) = if closes_parameter(&boundary, name) && !closes_tool {
        ((body, false), boundary.end)
    } else if boundary.closes || boundary.opens_parameter() {
        (unclosed_value(body)?, boundary.start)
    } else {
        return None;
    };
    if let Some(data) = cdata(value) {
        return Some((data, false, end));
    }
    match opener.is_string() {
        None if value.is_empty() && opener.attributes.len() > 1 => None,
        None if value.starts_with(['\n', '\r']) => Some((value.trim(), true, end)),
        _ => Some((value, is_padded, end)),
    }
}

/// With the token, any closer but a call's or a wrapper's is this parameter's, misspelled or cut short.
fn closes_parameter(tag: &Tag, name: &str) -> bool {
    let lost_its_slash =
        tag.has_token && tag.word == "parameter" && tag.attributes.is_empty() && tag.ending == Ending::Bracket;
    (tag.closes || lost_its_slash)
        && match tag.role() {
            TagRole::Parameter => true,
            TagRole::Other => tag.has_token || tag.word == name,
            TagRole::Invoke | TagRole::Wrapper => tag.word == name,
        }
}

/// The first tag that is markup rather than content.
fn boundary<'a>(text: &'a str, opener: &Tag, name: &str) -> Option<Tag<'a>> {
    let is_typed_parameter = |tag: &Tag| tag.opens_parameter() && tag.is_string().is_some();
    if opener.has_token {
        // Between a matching pair of DSML tags, `<parameter>` is ordinary XML.
        let next = tags(text, opener.end).find(|tag| tag.has_token || is_typed_parameter(tag));
        if let Some(closer) = next.filter(|tag| closes_parameter(tag, name)) {
            return Some(closer);
        }
    }
    let mut depth = 0_usize;
    let mut holds_xml = false;
    for tag in tags(text, opener.end) {
        if tag.has_token || is_typed_parameter(&tag) {
            // XML in an unclosed value could as well be the next parameter.
            let is_clear = !holds_xml || (depth == 0 && closes_parameter(&tag, name));
            return is_clear.then_some(tag);
        }
        if tag.role() == TagRole::Other && tag.word != name {
            continue;
        }
        if !tag.closes {
            depth += usize::from(tag.ending == Ending::Bracket);
            holds_xml = true;
        } else if depth > 0 {
            depth -= 1;
        } else {
            return (!holds_xml || closes_parameter(&tag, name)).then_some(tag);
        }
    }
    None
}

fn unclosed_value(body: &str) -> Option<(&str, bool)> {
    let trimmed = body.trim_end();
    if let Some(stub) = trimmed.rfind("</").filter(|&start| is_closer_stub(&trimmed[start..])) {
        return Some((&body[..stub], false));
    }
    let value = without_separator(body);
    // One line break may be the end of the file or the start of the next tag's line.
    let is_padded = value.len() < body.len() && !value.ends_with('\n');
    (!trimmed.is_empty() && !ends_in_unopened_tag(trimmed)).then_some((value, is_padded))
}

/// Such a tag may be a misspelled closer or part of the value.
fn ends_in_unopened_tag(value: &str) -> bool {
    let last = value.rfind('<').and_then(|start| Tag::at(value, start));
    let is_unopened = |tag: Tag| tag.closes && tag.end == value.len() && !value.contains(&format!("<{}", tag.word));
    value.ends_with('<') || last.is_some_and(is_unopened)
}

/// Drops the line break and indentation that put the next tag on its own line.
pub fn without_separator(body: &str) -> &str {
    let line = body.trim_end_matches([' ', '\t']);
    line.strip_suffix("\r\n").or_else(|| line.strip_suffix('\n')).unwrap_or(body)
}

fn cdata(value: &str) -> Option<&str> {
    value.trim().strip_prefix("<![CDATA[")?.strip_suffix("]]>").filter(|data| !data.contains("]]>"))
}
