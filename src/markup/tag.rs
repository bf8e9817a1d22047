//! One tag, in any of the spellings that models and gateways produce.

use once_cell::sync::Lazy;
use regex::Regex;

use super::dialect::{BARS, TOKEN, WORDS};

pub const WIDE_BARS: [char; 2] = [BARS[0], BARS[1]];
/// What is left of a call's opener when a server has dropped the token and the `<` with it.
pub const BRACKETLESS_OPENER: &str = "invoke name=";
const DOUBLE_QUOTES: [char; 3] = ['"', '“', '”'];
const SINGLE_QUOTES: [char; 3] = ['\'', '‘', '’'];
/// With these limits, trying a tag at every position takes linear time.
const MOST_ATTRIBUTES: usize = 6;
const LONGEST_PADDING: usize = 6;

/// A cheap test for DSML's token, with its word or without.
pub fn may_hold_token(text: &str) -> bool {
    static START: Lazy<Regex> =
        Lazy::new(|| Regex::new(&format!("{TOKEN}|</*[{}]", String::from_iter(BARS))).expect("the pattern is valid"));
    START.is_match(text)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Bracket,
    SelfClosing,
    /// No `>`, or a bar in its place.
    Missing,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TagRole {
    Wrapper,
    Invoke,
    Parameter,
    Other,
}

#[derive(Debug, Clone)]
pub struct Tag<'a> {
    pub start: usize,
    pub end: usize,
    pub closes: bool,
    pub has_token: bool,
    pub word: &'a str,
    pub attributes: Vec<(&'a str, &'a str)>,
    pub ending: Ending,
}

impl<'a> Tag<'a> {
    /// The tag that starts exactly at `start`.
    pub fn at(text: &'a str, start: usize) -> Option<Self> {
        let mut rest = &text[start..];
        let has_bracket = eat(&mut rest, "<");
        let mut closes = eat(&mut rest, "/");
        let has_token = eat_token(&mut rest, has_bracket, &mut closes) || (has_bracket && eat_bars_alone(&mut rest));
        if !has_token && !has_bracket && !text[start..].starts_with(BRACKETLESS_OPENER) {
            return None;
        }
        let word = eat_word(&mut rest);
        if !has_token && word.is_empty() {
            return None;
        }
        let mut attributes = Vec::new();
        while !closes && attributes.len() < MOST_ATTRIBUTES {
            let Some(attribute) = eat_attribute(&mut rest) else { break };
            attributes.push(attribute);
        }
        let ending = eat_ending(&mut rest);
        // `| DSML | name |` is a row of a table, and the token alone is a word.
        let is_wide = || text[start..].trim_start_matches('/').starts_with('｜');
        if !has_bracket && ending == Ending::Missing && (word.is_empty() || !is_wide()) {
            return None;
        }
        Some(Self { start, end: text.len() - rest.len(), closes, has_token, word, attributes, ending })
    }

    /// The tag that follows `position` after nothing but whitespace. Here, where no value ends, its `<` may be doubled.
    pub fn after(text: &'a str, position: usize) -> Option<Self> {
        let start = skip_space(text, position);
        let doubled = text[start..].starts_with("<<").then(|| Self::at(text, start + 1)).flatten();
        doubled.filter(|tag| tag.has_token).map(|tag| Self { start, ..tag }).or_else(|| Self::at(text, start))
    }

    pub fn attribute(&self, key: &str) -> Option<&'a str> {
        self.attributes.iter().find(|(name, _)| *name == key).map(|(_, value)| *value)
    }

    /// What the `string` attribute says, if it is valid.
    pub fn is_string(&self) -> Option<bool> {
        self.attribute("string")?.to_ascii_lowercase().parse().ok()
    }

    /// Without the token only the known spellings count, since any other word is ordinary XML.
    pub fn role(&self) -> TagRole {
        let word = self.word.to_ascii_lowercase();
        match word.as_str() {
            word if WORDS.wrapper.contains(&word) => TagRole::Wrapper,
            word if WORDS.call.contains(&word) => TagRole::Invoke,
            word if WORDS.parameter.contains(&word) => TagRole::Parameter,
            _ if self.closes && word.starts_with("param") && word != "params" && word != "parameters" => {
                TagRole::Parameter
            }
            _ if !self.has_token => TagRole::Other,
            _ if word.ends_with("calls") => TagRole::Wrapper,
            // A tool's name, such as `parse_date`, is no misspelling.
            _ if word.contains(['_', '.']) => TagRole::Other,
            _ if word.starts_with("par") => TagRole::Parameter,
            _ if word.starts_with("inv") => TagRole::Invoke,
            _ => TagRole::Other,
        }
    }

    pub fn opens_parameter(&self) -> bool {
        !self.closes && self.role() == TagRole::Parameter && self.attribute("name").is_some()
    }
}

/// Every tag from `position` on.
pub fn tags(text: &str, mut position: usize) -> impl Iterator<Item = Tag<'_>> {
    std::iter::from_fn(move || {
        let starts = text[position..].match_indices(may_start_tag);
        let tag = starts.into_iter().find_map(|(offset, _)| Tag::at(text, position + offset))?;
        position = tag.end;
        Some(tag)
    })
}

pub fn may_start_tag(c: char) -> bool {
    c == '<' || c == '/' || BARS.contains(&c)
}

pub fn skip_space(text: &str, position: usize) -> usize {
    text.len() - text[position..].trim_start().len()
}

/// Whether this is a closer that stops before its token does: `</`, `</｜`, `</｜DS`.
pub fn is_closer_stub(text: &str) -> bool {
    text.strip_prefix("</").is_some_and(|rest| TOKEN.starts_with(rest.trim_start_matches(is_padding)))
}

pub fn eat_word<'a>(rest: &mut &'a str) -> &'a str {
    let is_word = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.');
    let word;
    (word, *rest) = rest.split_at(rest.find(|c| !is_word(c)).unwrap_or(rest.len()));
    word
}

fn eat(rest: &mut &str, prefix: &str) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}

fn is_padding(c: char) -> bool {
    c == ' ' || BARS.contains(&c)
}

/// Skips bars and spaces, and says whether there was a bar.
fn eat_padding(rest: &mut &str) -> bool {
    let length = rest.chars().take(LONGEST_PADDING).take_while(|&c| is_padding(c)).map(char::len_utf8).sum();
    let padding;
    (padding, *rest) = rest.split_at(length);
    padding.contains(BARS)
}

fn eat_token(rest: &mut &str, has_bracket: bool, closes: &mut bool) -> bool {
    let mut ahead = *rest;
    let bar_before = eat_padding(&mut ahead);
    let slash_before = eat(&mut ahead, "/");
    if !eat(&mut ahead, TOKEN) {
        return false;
    }
    let bar_after = eat_padding(&mut ahead);
    let is_token = if has_bracket { bar_before || bar_after } else { bar_before && bar_after };
    if is_token {
        *closes |= eat(&mut ahead, "/") || slash_before;
        *rest = ahead;
    }
    is_token
}

/// A token that has lost its word is known by the tag's word after it. ASCII bars are also operators, as in `f <| param`.
fn eat_bars_alone(rest: &mut &str) -> bool {
    let mut ahead = *rest;
    let has_bar = eat_padding(&mut ahead);
    let mut after = ahead;
    let word = eat_word(&mut after);
    let is_known = [WORDS.wrapper, WORDS.call, WORDS.parameter].iter().any(|words| words.contains(&word));
    let is_tag = after.starts_with('>') || after.starts_with(" name=");
    let is_cut = rest.starts_with(WIDE_BARS) && (after.is_empty() || after.starts_with(['\r', '\n']));
    let is_token = has_bar && is_known && (is_tag || is_cut);
    if is_token {
        *rest = ahead;
    }
    is_token
}

fn eat_attribute<'a>(rest: &mut &'a str) -> Option<(&'a str, &'a str)> {
    let mut ahead = rest.trim_start_matches(' ');
    let key = eat_word(&mut ahead);
    ahead = ahead.trim_start_matches(' ').strip_prefix('=').filter(|_| !key.is_empty())?.trim_start_matches(' ');
    let opened =
        [DOUBLE_QUOTES, SINGLE_QUOTES].into_iter().find_map(|quotes| Some((quotes, ahead.strip_prefix(quotes)?)));
    let value = match opened {
        Some((quotes, inside)) => {
            let (length, quote) = closing_quote(inside, quotes)?;
            ahead = &inside[length + quote.len()..];
            &inside[..length]
        }
        None => eat_word(&mut ahead),
    };
    *rest = ahead;
    Some((key, value))
}

/// A self-closing tag may hold a command with quotes of its own, so its value runs to the quote before `/>`.
fn closing_quote(inside: &str, quotes: [char; 3]) -> Option<(usize, &str)> {
    let mut candidates = inside.match_indices(quotes);
    let first = candidates.next()?;
    let after = |(index, quote): (usize, &str)| inside[index + quote.len()..].trim_start_matches(' ');
    if after(first).starts_with('>') || after(first).starts_with("/>") {
        return Some(first);
    }
    let mut same_attribute = candidates.take_while(|&(index, _)| !inside[..index].trim_end_matches(' ').ends_with('='));
    let last = same_attribute.find(|&candidate| after(candidate).starts_with("/>"));
    last.filter(|&(index, _)| !inside[..index].contains('\n')).or(Some(first))
}

fn eat_ending(rest: &mut &str) -> Ending {
    let mut ahead = *rest;
    let has_bar = eat_padding(&mut ahead);
    let ending = if eat(&mut ahead, ">") {
        Ending::Bracket
    } else if eat(&mut ahead, "/>") {
        Ending::SelfClosing
    } else {
        Ending::Missing
    };
    if has_bar || ending != Ending::Missing {
        *rest = ahead;
    }
    ending
}
