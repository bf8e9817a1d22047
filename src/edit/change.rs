//! What an edit changes: the tokens of `oldText` that `newText` keeps, and what stands between them.

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::tokens::{Tokens, is_closer, is_opener, is_operator, is_word};

/// The time of a diff grows with the square of what lies between the common start and the common end.
const MOST_COMPARED: usize = 4_000;

/// The gaps from one kept token to the next, in both texts.
pub struct Hunk {
    pub old: RangeInclusive<usize>,
    pub new: RangeInclusive<usize>,
}

impl Hunk {
    pub fn removes(&self) -> bool {
        self.old.start() < self.old.end()
    }

    pub fn adds(&self) -> bool {
        self.new.start() < self.new.end()
    }

    /// The old gaps that the new gap `index` takes the place of: after a kept token, and before one.
    pub fn sources(&self, index: usize) -> [Option<usize>; 2] {
        [
            (index == *self.new.start()).then_some(*self.old.start()),
            (index == *self.new.end()).then_some(*self.old.end()),
        ]
    }
}

/// The hunks in order, with one kept token between each two. `None` if there are too many lines to compare.
pub fn hunks(old: &Tokens, new: &Tokens) -> Option<Vec<Hunk>> {
    // Lines come first, since tokens alone would pair the brackets of lines that have nothing in common.
    let no_ties = Ties::new();
    let (lines, is_complete) = equal_parts([old, new], [&old.lines(), &new.lines()], [&no_ties; 2]);
    if !is_complete {
        return None;
    }
    // A closing bracket is kept along with its opener, which only a first comparison tells.
    let first = kept_tokens(old, new, &lines, [&no_ties; 2]);
    let old_ties = ties(old, &first.iter().map(|&(old, _)| (old, old)).collect());
    let new_ties = ties(new, &first.iter().map(|&(old, new)| (new, old)).collect());
    let kept = without_chance_brackets(old, kept_tokens(old, new, &lines, [&old_ties, &new_ties]));

    let mut from = (0, 0);
    let hunk = |(old, new)| {
        let hunk = Hunk { old: from.0..=old, new: from.1..=new };
        from = (old + 1, new + 1);
        hunk
    };
    Some(kept.into_iter().chain([(old.count(), new.count())]).map(hunk).collect())
}

/// The index in `old` and in `new` of each token of the equal `lines`, and of the equal tokens between them.
fn kept_tokens(old: &Tokens, new: &Tokens, lines: &Pairs, ties: [&Ties; 2]) -> Vec<(usize, usize)> {
    let (mut kept, mut from) = (Vec::new(), (0, 0));
    for (old_line, new_line) in lines.iter().cloned().chain([(old.count()..old.count(), new.count()..new.count())]) {
        let (old_units, new_units) = (units(old, from.0..old_line.start), units(new, from.1..new_line.start));
        from = (old_line.end, new_line.end);
        let parts = equal_parts([old, new], [&old_units, &new_units], ties).0.into_iter().chain([(old_line, new_line)]);
        kept.extend(parts.flat_map(|(old, new)| old.zip(new)));
    }
    kept
}

/// Brackets within a line are the same ones only if what leads to them is kept, or a word inside them.
fn without_chance_brackets(old: &Tokens, pairs: Vec<(usize, usize)>) -> Vec<(usize, usize)> {
    // Where each open bracket stands in `kept`, of those that nothing has vouched for yet.
    let (mut kept, mut open) = (Vec::<(usize, usize)>::new(), Vec::new());
    let mut from = 0;
    for (index, new_index) in pairs {
        let token = old.token(index);
        if (std::mem::replace(&mut from, index + 1)..=index).any(|gap| old.breaks_at(gap)) || is_word(token) {
            open.clear();
        }
        if is_closer(token)
            && let Some(opener) = open.pop()
        {
            kept.truncate(opener);
            continue;
        }
        let is_led = kept.last().map_or((0, 0), |last| (last.0 + 1, last.1 + 1)) == (index, new_index);
        open.extend((is_opener(token) && !(is_led && open.is_empty())).then_some(kept.len()));
        kept.push((index, new_index));
    }
    kept
}

/// For a token, the token of `oldText` that it depends on.
type Ties = HashMap<usize, usize>;

/// Ties each closing bracket to the origin of its opener.
fn ties(text: &Tokens, origins: &Ties) -> Ties {
    let mut open = Vec::new();
    let tie = |index| {
        open.extend(is_opener(text.token(index)).then_some(index));
        let opener = is_closer(text.token(index)).then(|| open.pop())??;
        Some((index, *origins.get(&opener)?))
    };
    (0..text.count()).filter_map(tie).collect()
}

/// Tokens, with the marks of one operator together, so that `<=` is not `<` and something more. A sign stands apart.
fn units(text: &Tokens, tokens: Range<usize>) -> Vec<Range<usize>> {
    text.split(tokens, |index| {
        let (left, right) = (text.token(index - 1), text.token(index));
        let is_sign = left == "=" && !matches!(right, "=" | ">" | "~");
        !(text.gap(index).is_empty() && is_operator(left) && is_operator(right)) || is_sign
    })
}

type Pairs = Vec<(Range<usize>, Range<usize>)>;

/// The parts that both have, and whether those in the middle were few enough to compare.
fn equal_parts(texts: [&Tokens; 2], parts: [&[Range<usize>]; 2], ties: [&Ties; 2]) -> (Pairs, bool) {
    let [left, right]: [Vec<_>; 2] =
        [0, 1].map(|side| parts[side].iter().map(|it| (texts[side].stretch(it), ties[side].get(&it.start))).collect());
    let head = left.iter().zip(&right).take_while(|(left, right)| left == right).count();
    let tail =
        left[head..].iter().rev().zip(right[head..].iter().rev()).take_while(|(left, right)| left == right).count();
    let (left, right) = (&left[head..left.len() - tail], &right[head..right.len() - tail]);

    let mut runs = vec![(0, 0, head)];
    let needs_diff = !left.is_empty() && !right.is_empty();
    let is_complete = !needs_diff || left.len() + right.len() <= MOST_COMPARED;
    if needs_diff && is_complete {
        runs.extend(capture_diff_slices(Algorithm::Myers, left, right).into_iter().filter_map(|op| match op {
            DiffOp::Equal { old_index, new_index, len } => Some((head + old_index, head + new_index, len)),
            _ => None,
        }));
    }
    runs.push((head + left.len(), head + right.len(), tail));
    let pairs = runs.into_iter().flat_map(|(old, new, count)| parts[0][old..][..count].iter().zip(&parts[1][new..]));
    (pairs.map(|(old, new)| (old.clone(), new.clone())).collect(), is_complete)
}
