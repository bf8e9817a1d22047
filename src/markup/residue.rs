//! Markup at the end of a real call's value, left there by a provider that missed the value's closer.

use super::dialect::TOKEN;
use super::tag::{Ending, Tag, TagRole, WIDE_BARS, may_hold_token, tags};
use super::value::without_separator;
use super::{Parameter, is_mentioned};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SplitValue {
    /// The length in bytes of the true value.
    pub kept: usize,
    /// Parameters that the value swallowed. The split holds only if the tool declares them and the call lacks them.
    pub swallowed: Vec<Parameter>,
    /// A whole tag would be cut, which may as well be text about the markup.
    pub has_whole_tag: bool,
}

/// A cheap test for a part of a value.
pub fn may_hold_residue(part: &str) -> bool {
    may_hold_token(part) || closer_stub(part).is_some()
}

/// Where a closer starts that the value cuts off inside its token. Nothing else has `</` before a wide bar.
pub fn closer_stub(value: &str) -> Option<usize> {
    let before = (1..TOKEN.len()).rev().find_map(|letters| value.strip_suffix(&TOKEN[..letters])).unwrap_or(value);
    let before = before.strip_suffix(WIDE_BARS)?;
    before.strip_suffix(WIDE_BARS).unwrap_or(before).strip_suffix("</").map(str::len)
}

/// Whether a value that `split_value` leaves whole may still end in residue, so that it has two readings.
/// In prose, as a file's text may be, an unclosed parameter is taken to be an example.
pub fn may_end_in_residue(value: &str, is_prose: bool) -> bool {
    let markup: Vec<Tag> = tags(value, 0).filter(|tag| tag.has_token).collect();
    let (Some(first), Some(last)) = (markup.first(), markup.last()) else {
        return closer_stub(value).is_some_and(|start| !is_mentioned(&value[..start]));
    };
    let (before, after) = (&value[..first.start], &value[last.end..]);
    if !value[first.start..].starts_with('<') || is_mentioned(before) {
        return false;
    }
    if markup.iter().all(|tag| tag.closes) {
        return last.ending == Ending::Missing && after.is_empty();
    }
    let is_in_quotes = before.matches(['"', '\'']).count() % 2 == 1;
    !is_prose && !is_in_quotes && first.role() == TagRole::Parameter && !last.closes && !after.contains('\n')
}

/// Splits off a trailing closer and swallowed parameters. `None` if there are none, or the value is about the markup.
pub fn split_value(value: &str) -> Option<SplitValue> {
    let markup: Vec<Tag> = tags(value, 0).filter(|tag| tag.has_token).collect();
    let Some(first) = markup.first() else {
        let kept = closer_stub(value).filter(|&kept| !reads_as_word(&value[..kept]) && !is_mentioned(value))?;
        return Some(SplitValue { kept, swallowed: Vec::new(), has_whole_tag: false });
    };
    let mut swallowed = Vec::new();
    for (index, tag) in markup.iter().enumerate() {
        let next = markup.get(index + 1);
        let body = &value[tag.end..next.map_or(value.len(), |next| next.start)];
        if tag.closes && body.trim().is_empty() {
            continue;
        }
        // After the value's own closer, half an opener or the start of another call is residue too.
        let is_half_opener = next.is_none() && tag.ending == Ending::Missing && !body.contains('\n');
        let is_next_call = first.ending == Ending::Missing && tag.role() == TagRole::Invoke;
        if first.closes && !tag.closes && (is_half_opener || is_next_call) {
            break;
        }
        if !tag.opens_parameter() || tag.ending != Ending::Bracket || body.trim().is_empty() {
            return None;
        }
        let text = if next.is_some_and(|next| !next.closes) { without_separator(body) } else { body };
        swallowed.push(Parameter {
            name: tag.attribute("name")?.into(),
            value: text.into(),
            is_string: tag.is_string(),
            is_padded: false,
        });
    }
    let before = &value[..first.start];
    let kept = if first.closes { before } else { without_separator(before) };
    // A provider consumes a well-formed closer, so a broken one is the mark of its failure.
    let has_broken_closer = markup.iter().any(|tag| tag.closes && tag.ending == Ending::Missing);
    let is_own_paragraph = !has_broken_closer && before.ends_with("\n\n");
    let is_example = is_own_paragraph || (is_mentioned(before) && (!has_broken_closer || value.ends_with('\n')));
    let has_whole_tag = markup.iter().any(|tag| tag.ending == Ending::Bracket);
    let lacks_bracket = !value[first.start..].starts_with('<');
    let split = SplitValue { kept: kept.len(), swallowed, has_whole_tag };
    (!is_example && !reads_as_word(kept) && !lacks_bracket).then_some(split)
}

/// Whether a tag after `before` stands where a word would.
fn reads_as_word(before: &str) -> bool {
    before.trim().is_empty()
        || before.ends_with(" `")
        || before.ends_with(' ')
        || ends_in_opening_quote(before)
        || closer_stub(before).is_some()
}

fn ends_in_opening_quote(text: &str) -> bool {
    text.strip_suffix(['"', '\'']).is_some_and(|before| before.is_empty() || before.ends_with([' ', '=', '(']))
}
