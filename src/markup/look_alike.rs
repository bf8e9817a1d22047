//! A call in a syntax that we cannot read: a tool's name and one of its parameters, set off as no sentence would.

use super::quoting::is_between_sentences;
use super::tag::{TagRole, eat_word, tags};

/// How many bytes may lie between the name and the parameter.
const REACH: usize = 240;
const MOST_FIELDS: usize = 32;
const QUOTES: [char; 4] = ['"', '\'', '”', '\\'];
/// What sentences and Markdown put next to a word. Any other sign there is syntax.
const PUNCTUATION: &str = ".,;!?*`/)‘’–—…。，、：；！？（）「」";
const BRACKETS: [(char, char); 5] = [('<', '>'), ('[', ']'), ('{', '}'), ('【', '】'), ('⟦', '⟧')];

fn is_syntax(c: char) -> bool {
    !c.is_alphanumeric() && !c.is_whitespace() && !PUNCTUATION.contains(c)
}

/// `tool`, `TOOL_CALLS` or `args`: a word of the syntax rather than of the call.
fn is_keyword(word: &str) -> bool {
    const KEYWORDS: [&str; 10] =
        ["call", "calling", "tool", "function", "invoke", "use", "name", "arg", "argument", "parameter"];
    let is_known = |part: &str| KEYWORDS.iter().any(|it| it.eq_ignore_ascii_case(part.trim_end_matches(['s', 'S'])));
    word.split(['_', '-']).all(is_known)
}

fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
}

/// Each word of a text, with all that stands before it and after it.
fn words(text: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    let mut position = 0;
    std::iter::from_fn(move || {
        let start = position + text[position..].find(is_word_character)?;
        position = text[start..].find(|c| !is_word_character(c)).map_or(text.len(), |length| start + length);
        Some((&text[..start], &text[start..position], &text[position..]))
    })
}

/// The name of the tool that a text seems to call. `parameters_of` gives a test for a tool's parameters, if it is one.
pub fn look_alike<Test: Fn(&str) -> bool>(
    unquoted: &str,
    parameters_of: impl Fn(&str) -> Option<Test>,
) -> Option<&str> {
    let record = flat_record(unquoted);
    let mut names = words(unquoted).filter(|&(before, _, after)| is_set_off(before, after));
    let found = names.find(|&(before, name, after)| {
        parameters_of(name).is_some_and(|is_parameter| {
            let from = before.ceil_char_boundary(before.len().saturating_sub(REACH));
            let near = [&after[..after.floor_char_boundary(REACH)], &before[from..]];
            // In `["read", "write"]` or `read|write` the names are a choice.
            let is_listed = |gap: &str, word| {
                matches!(gap.trim_matches(['"', '\'', ' ']), "," | "|") && parameters_of(word).is_some()
            };
            let is_one_of_several = words(near[0]).next().is_some_and(|(gap, word, _)| is_listed(gap, word))
                || words(near[1]).last().is_some_and(|(_, word, gap)| is_listed(gap, word));
            let is_in_link = near[1].rsplit(char::is_whitespace).next().is_some_and(|word| word.contains("http"));
            // A call has one field for the tool's name, and the rest are its parameters.
            let is_data = record.iter().take(MOST_FIELDS).filter(|field| !is_parameter(field)).count() > 1;
            if is_one_of_several || is_in_link || is_data {
                return false;
            }
            let has_key = |text| {
                words(text).any(|(before, key, after)| {
                    key != name && is_key(before, key, after) && is_parameter(key.trim_start_matches('-'))
                })
            };
            // Only in JSON may the arguments come first.
            has_key(near[0]) || (before.ends_with('"') && has_key(near[1])) || is_last_statement(before, after)
        })
    });
    found.map(|(_, name, _)| name)
}

/// The fields, but for keywords, of a text that is one JSON object with no other inside, as a program may have asked for.
fn flat_record(text: &str) -> Vec<String> {
    let is_flat = text.matches('{').count() == 1;
    let record = is_flat.then(|| serde_json::from_str::<serde_json::Map<_, _>>(text).ok()).flatten();
    record.into_iter().flatten().map(|(field, _)| field).filter(|field| !is_keyword(field)).collect()
}

fn starts_line(before: &str) -> bool {
    before.is_empty() || before.ends_with('\n')
}

/// `<read`, `"read"`, `call read]`, `read(`, `Action: read` or `read path=`, but not `(read the notes)`.
fn is_set_off(before: &str, after: &str) -> bool {
    let rest = after.trim_start_matches([' ', '\t', '\r']);
    let label = before.strip_suffix(' ').unwrap_or(before);
    let is_labelled = || {
        label.ends_with([':', '：', '>', ']']) || label.rsplit(|c| !is_word_character(c)).next().is_some_and(is_keyword)
    };
    if rest.len() < after.len() && rest.starts_with(char::is_alphabetic) {
        let after_next_word = rest.trim_start_matches(is_word_character);
        let ends_in_json = || {
            let line = rest[..rest.floor_char_boundary(REACH)].lines().next().unwrap_or_default();
            line.trim_end_matches([' ', ']', ')']).ends_with('}') && line.contains("{\"")
        };
        return after_next_word.starts_with('=')
            || (before.ends_with(is_syntax) && after_next_word.starts_with(':'))
            || (is_labelled() && ends_in_json());
    }
    let opens_body = rest.strip_prefix(':').unwrap_or(rest).starts_with(['\r', '\n', '(', '[', ']', '<', '-']);
    before.ends_with(is_syntax)
        || after.starts_with(|c| c != ':' && is_syntax(c))
        || rest.starts_with('{')
        || (opens_body && (starts_line(before) || is_labelled()))
}

/// `path=`, `"path":`, `<path>`, `name="path"`, `:path "a"` or `--path`, but not a word in quotes.
fn is_key(before: &str, key: &str, after: &str) -> bool {
    let rest = after.trim_start_matches(QUOTES);
    let label = before.trim_end_matches(' ');
    let is_in_sentence = label.len() < before.len() && label.ends_with(char::is_alphabetic);
    rest.trim_start_matches(' ').starts_with('=')
        || rest.starts_with(|c| !matches!(c, ':' | '}') && is_syntax(c))
        || ((rest.starts_with([':', '：']) || after.starts_with(" \"")) && !is_in_sentence)
        || before.trim_end_matches(QUOTES).ends_with('=')
        || key.starts_with("--")
}

/// `read("notes.md")`, alone on the last line.
fn is_last_statement(before: &str, after: &str) -> bool {
    let opens = ["(\"", "('", "()"].iter().any(|start| after.starts_with(start));
    starts_line(before) && opens && after.len() <= REACH && after.ends_with(')') && !after.contains('\n')
}

/// What may be the tool of a call that names no parameter: the first word, but for keywords, in the brackets that end a
/// text. `[[call name=ls]]` and `<bash>make</bash>` are such calls, while `<edit><by>…` and `["ls"]` are data.
pub fn name_in_brackets(unquoted: &str) -> Option<&str> {
    let paragraph = unquoted.rsplit("\n\n").next()?;
    let mut openers = paragraph.match_indices(BRACKETS.map(|(opener, _)| opener));
    let call = &paragraph[openers.find(|&(start, _)| starts_line(&paragraph[..start]))?.0..];
    let mut others = words(call).filter(|(_, word, _)| !is_keyword(word));
    let (before, name, after) = others.next()?;
    let body = after.strip_prefix('>').unwrap_or_default().trim_start();
    let has_children = body.starts_with('<') && !body.starts_with("</");
    let is_data =
        has_children || (before.ends_with(QUOTES) && (words(before).next().is_none() || others.next().is_some()));
    (call.ends_with(BRACKETS.map(|(_, closer)| closer)) && !is_data).then_some(name)
}

/// The words that follow a DSML opener at once, as in `<｜DSML｜toolcall>Read`. Their arguments may be in a code fence.
pub fn names_after_token(unquoted: &str) -> impl Iterator<Item = &str> {
    let openers = tags(unquoted, 0).filter(|tag| tag.has_token && !tag.closes && tag.role() != TagRole::Parameter);
    openers
        .filter(|tag| is_between_sentences(&unquoted[..tag.start]))
        .map(|tag| tag.attribute("name").unwrap_or_else(|| eat_word(&mut unquoted[tag.end..].trim_start())))
}
