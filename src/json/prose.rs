//! Tells JSON from the words around it.

use super::{Guide, lexis};

/// Whether the text after a complete object is only a remark: no field, and no sign that the object goes on.
pub fn is_prose(rest: &str, guide: &dyn Guide) -> bool {
    let names_a_field = |(at, _)| {
        let before = rest[..at].trim_end();
        let word = before.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
        let next = rest[at + 1..].trim_start().split(|c: char| c.is_whitespace() || matches!(c, ':' | '=')).next();
        let has_literal = next.and_then(lexis::literal).is_some();
        has_literal || before.ends_with(['"', '\'']) || rest[at..].starts_with("=\"") || guide.knows(word)
    };
    !rest.starts_with([',', ';', ':', '"', '\'', ')', '\\', '[', '&', '|', '>', '+', '='])
        && !rest.contains(['{', '}'])
        && rest.matches('"').count().is_multiple_of(2)
        && !rest.match_indices([':', '=']).any(names_a_field)
}

/// Whether the text is only tags that end a call, such as `</invoke>` or a template's own token.
pub fn is_closing_tags(rest: &str) -> bool {
    rest.split_terminator('>').map(str::trim).all(|tag| {
        let name = ["</", "<｜", "<|"].iter().find_map(|opening| tag.strip_prefix(opening));
        name.is_some_and(|name| !name.contains(['<', '"', '{', '=', '\n']))
    })
}

/// Whether a string opens the way JSON does. `[slug]/page.tsx`, `[WIP] fix` and `{a,b}.js` do not.
pub fn opens_as_json(text: &str) -> bool {
    let inside = text.trim_start_matches(|c: char| matches!(c, '[' | '{') || lexis::is_space(c));
    let opening = text[..text.len() - inside.len()].trim_end();
    !opening.is_empty()
        && (inside.starts_with(['"', '\'', '“', '‘'])
            || lexis::comment(inside).is_some()
            || inside.starts_with("\\\"")
            || (opening.ends_with('{') && lexis::key(inside, 0).is_some()))
}

/// The text after any comments that open it.
pub fn after_comments(mut text: &str) -> &str {
    while let Some(comment) = lexis::comment(text) {
        text = text[comment.len()..].trim_start_matches(lexis::is_space);
    }
    text
}

/// The text inside a Markdown code fence, or inside quotes that are not JSON's, or else all of it.
pub fn unfenced(text: &str) -> &str {
    let Some(body) = text.strip_prefix("```") else {
        let quoted = text.strip_prefix(['“', '‘', '\'', '`']).and_then(|it| it.strip_suffix(['”', '’', '\'', '`']));
        return quoted.filter(|inside| opens_as_json(inside)).unwrap_or(text);
    };
    let body = body.trim_start_matches('`').trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    body.strip_suffix("```").map_or(body, |body| body.trim_end_matches('`')).trim()
}
