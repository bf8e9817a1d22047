//! A run of calls, with the wrappers around them.

use super::dialect::{DIALECTS, DSML, Dialect, ELEMENT, ENVELOPE, INVOKE, TAGGED_JSON};
use super::leftovers::{dialect_tag_end, special_token_end};
use super::tag::{Ending, Tag, TagRole, is_closer_stub, skip_space, tags};
use super::value::read_parameter;
use super::{Broken, LeakedArguments, LeakedCall, Parameter, bare, template, think};

/// Files whose whole text may be a CDATA section.
const MAY_BE_CDATA: [&str; 8] = ["xml", "xsl", "xslt", "xsd", "xhtml", "svg", "ent", "txt"];

/// Reads as many calls and loose tags as follow each other from `start`, and says where they end.
pub fn read_run(text: &str, start: usize, is_tool: &dyn Fn(&str) -> bool) -> Result<(Vec<LeakedCall>, usize), Broken> {
    let mut calls: Vec<LeakedCall> = Vec::new();
    let mut end = start;
    loop {
        let next = skip_space(text, end);
        if !calls.is_empty() && is_closer_stub(text[next..].trim_end()) {
            return Ok((calls, text.len()));
        }
        let may_be_envelope = calls.last().map_or(end == 0, |last| *last.dialect == ENVELOPE);
        let tag = Tag::after(text, next);
        let call = match (template::read_call(text, next)?, &tag) {
            (Some(call), _) => Some(call),
            (None, Some(tag)) => read_call(text, tag, is_tool)?,
            (None, None) if may_be_envelope && text[next..].starts_with('{') => bare::read_envelope(text, next),
            (None, None) => bare::read_call(text, next, is_tool)?,
        };
        if let Some(call) = call {
            end = call.span.end;
            calls.push(call);
            continue;
        }
        if let Some(after) = wrapper_end(text, next).or_else(|| end_mark_end(text, next).filter(|_| end > start)) {
            end = after;
            continue;
        }
        let is_markup = |tag: &Tag| tag.has_token || matches!(tag.role(), TagRole::Wrapper | TagRole::Invoke);
        let Some(tag) = tag.filter(is_markup) else { break };
        // The closers read so far were part of a value.
        let ends_value = tag.closes && tag.role() == TagRole::Parameter;
        let begins_call = !tag.closes && (tag.role() != TagRole::Wrapper || text[tag.end..].trim().is_empty());
        if let Some(last) = calls.last()
            && (ends_value || (begins_call && Tag::after(text, tag.end).is_none_or(|next| next.closes)))
        {
            return Err(Broken { name: last.name.clone(), dialect: last.dialect });
        }
        end = half_opener_end(text, &tag);
    }
    Ok((calls, end))
}

fn wrapper_end(text: &str, start: usize) -> Option<usize> {
    DIALECTS.iter().flat_map(|dialect| dialect.wrappers).find_map(|mark| template::mark_end(text, start, mark))
}

/// What some servers print after the markup. A dialect's own token is no such thing: it may begin a call that is cut off.
fn end_mark_end(text: &str, start: usize) -> Option<usize> {
    let token = special_token_end(text, start).filter(|_| dialect_tag_end(text, start).is_none());
    token.or_else(|| think::closer_end(text, start))
}

/// An opener that stops inside an attribute, as in `<｜DSML｜invoke name="ba`, takes the rest of the text with it.
fn half_opener_end(text: &str, tag: &Tag) -> usize {
    let rest = text[tag.end..].trim();
    let is_cut = tag.ending == Ending::Missing && !tag.closes && tag.role() == TagRole::Invoke;
    let is_attribute = || "name=".starts_with(rest) || (rest.starts_with("name=") && !rest.contains([' ', '\n']));
    if is_cut && is_attribute() { text.len() } else { tag.end }
}

/// `None` if `opener` begins no call: it is a wrapper, a closer, other XML, or has nothing after it.
fn read_call(text: &str, opener: &Tag, is_tool: &dyn Fn(&str) -> bool) -> Result<Option<LeakedCall>, Broken> {
    if opener.closes {
        return Ok(None);
    }
    if opener.opens_parameter() {
        let after = &text[opener.end..];
        let is_mentioned =
            text[..opener.start].strip_suffix(' ').is_some_and(|word| word.ends_with(char::is_alphabetic))
                && after.starts_with([' ', ',', '.']);
        let has_value = opener.ending == Ending::Bracket && !after.trim().is_empty() && !is_mentioned;
        let is_broken = has_value && (opener.has_token || opener.is_string().is_some());
        return if is_broken { Err(Broken { name: String::new(), dialect: dialect_of(opener) }) } else { Ok(None) };
    }
    let Some((name, body)) = read_name(text, opener, is_tool) else { return Ok(None) };
    let broken = || Broken { name: name.into(), dialect: dialect_of(opener) };
    let (arguments, end) = if opener.ending == Ending::SelfClosing {
        (LeakedArguments::Parameters(Vec::new()), body)
    } else if text[body..].trim_start().starts_with('{') {
        read_json(text, body, opener).ok_or_else(broken)?
    } else if !name.is_empty() && Tag::after(text, body).is_some_and(|first| !defines_tool(&first)) {
        read_parameters(text, body, opener).ok_or_else(broken)?
    } else {
        return Ok(None);
    };
    // Any other attribute could be an argument, which the call would lose.
    if !opener
        .attributes
        .iter()
        .all(|attribute| matches!(attribute, ("name" | "id" | "call_id" | "type", _) | ("string", "true" | "false")))
    {
        return Err(broken());
    }
    // Some servers leave the token in the closers only. One inside a JSON string is content.
    let is_json = matches!(arguments, LeakedArguments::Json(_));
    let dialect = match dialect_of(opener) {
        _ if !is_json && tags(&text[..end], opener.start).any(|tag| tag.has_token) => &DSML,
        dialect if is_json && *dialect == INVOKE => &TAGGED_JSON,
        dialect => dialect,
    };
    Ok(Some(LeakedCall { name: name.into(), arguments, span: opener.start..end, dialect }))
}

fn dialect_of(opener: &Tag) -> &'static Dialect {
    match opener.role() {
        _ if opener.has_token => &DSML,
        TagRole::Other => &ELEMENT,
        _ => &INVOKE,
    }
}

/// The tool's name, and where the call's body starts.
fn read_name<'a>(text: &'a str, opener: &Tag<'a>, is_tool: &dyn Fn(&str) -> bool) -> Option<(&'a str, usize)> {
    let role = opener.role();
    if role == TagRole::Other {
        let holds_arguments = || {
            text[opener.end..].trim_start().starts_with('{')
                || Tag::after(text, opener.end).is_some_and(|next| next.opens_parameter() && next.has_token)
        };
        if is_tool(opener.word) || (opener.has_token && opener.attributes.is_empty() && holds_arguments()) {
            return Some((opener.word, opener.end));
        }
    }
    if role == TagRole::Parameter || (role == TagRole::Other && !opener.has_token) {
        return None;
    }
    if let Some(name) = opener.attribute("name") {
        return Some((name.trim(), opener.end));
    }
    let Some(element) = Tag::after(text, opener.end).filter(|tag| tag.word == "name" && !tag.closes) else {
        return (opener.ending == Ending::Bracket).then_some(("", opener.end));
    };
    let closer = tags(text, element.end).next().filter(|tag| tag.closes)?;
    Some((text[element.end..closer.start].trim(), closer.end))
}

/// XML that describes a tool looks like a call to it, but for this first element.
fn defines_tool(first: &Tag) -> bool {
    first.word == "description" && !first.has_token
}

fn closes_call(tag: &Tag, opener: &Tag) -> bool {
    tag.closes
        && match tag.role() {
            TagRole::Wrapper => true,
            TagRole::Invoke => tag.ending == Ending::Bracket,
            TagRole::Parameter | TagRole::Other => tag.word == opener.word && tag.ending == Ending::Bracket,
        }
}

fn opens_call(tag: &Tag) -> bool {
    !tag.closes && tag.role() == TagRole::Invoke && tag.ending == Ending::Bracket && tag.attribute("name").is_some()
}

fn read_json(text: &str, body: usize, opener: &Tag) -> Option<(LeakedArguments, usize)> {
    let start = skip_space(text, body);
    // Tags inside the strings of well-formed JSON are content.
    let balanced = bare::json_end(text, start).and_then(|end| Tag::after(text, end));
    let is_markup = |tag: &Tag| tag.has_token || closes_call(tag, opener) || opens_call(tag);
    let boundary = match balanced.filter(is_markup) {
        Some(tag) => tag,
        None => {
            tags(text, start).find(is_markup).filter(|tag| tag.closes && !text[tag.end..].starts_with(['"', '\\']))?
        }
    };
    let json = text[start..boundary.start].trim_end();
    let end =
        if closes_call(&boundary, opener) { boundary.end } else { opens_call(&boundary).then_some(boundary.start)? };
    Some((LeakedArguments::Json(json.into()), end))
}

fn read_parameters(text: &str, mut position: usize, opener: &Tag) -> Option<(LeakedArguments, usize)> {
    let mut parameters: Vec<Parameter> = Vec::new();
    let end = loop {
        let tag = Tag::after(text, position)?;
        if closes_call(&tag, opener) {
            break tag.end;
        }
        if opens_call(&tag) && tag.attribute("string").is_none() {
            break (!parameters.is_empty()).then_some(position)?;
        }
        let is_element = tag.role() == TagRole::Other && tag.attributes.iter().all(|(key, _)| *key == "string");
        if tag.closes || !(is_element || tag.attribute("name").is_some()) {
            return None;
        }
        let (parameter, end) = read_parameter(text, &tag, opener)?;
        if is_element && parameter.value.trim_start().starts_with('<') {
            // The element may be a container of parameters.
            return None;
        }
        parameter.add_to(&mut parameters)?;
        position = end;
    };
    let may_be_cdata = |extension: &str| MAY_BE_CDATA.iter().any(|known| known.eq_ignore_ascii_case(extension));
    let names_such_file =
        parameters.iter().any(|it| it.value.rsplit_once('.').is_some_and(|(_, end)| may_be_cdata(end)));
    let has_raw_cdata = || text[opener.end..end].contains("\"true\"><![CDATA[");
    (!names_such_file || !has_raw_cdata()).then_some((LeakedArguments::Parameters(parameters), end))
}
