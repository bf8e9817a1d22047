//! What an edit changes: the tokens of `oldText` that `newText` keeps, and what stands between them.

use std::ops::{Range, RangeInclusive};

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::tokens::{Tokens, is_operator};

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
    let (lines, is_complete) = equal_parts(old, &old.lines(), new, &new.lines());
    if !is_complete {
        return None;
    }
    let mut kept = Vec::new();
    let mut from = (0, 0);
    for (old_line, new_line) in lines.into_iter().chain([(old.count()..old.count(), new.count()..new.count())]) {
        let (old_units, new_units) = (units(old, from.0..old_line.start), units(new, from.1..new_line.start));
        from = (old_line.end, new_line.end);
        let parts = equal_parts(old, &old_units, new, &new_units).0.into_iter().chain([(old_line, new_line)]);
        kept.extend(parts.flat_map(|(old, new)| old.zip(new)));
    }
    let mut from = (0, 0);
    let hunk = |(old, new)| {
        let hunk = Hunk { old: from.0..=old, new: from.1..=new };
        from = (old + 1, new + 1);
        hunk
    };
    Some(kept.into_iter().chain([(old.count(), new.count())]).map(hunk).collect())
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
fn equal_parts(old: &Tokens, old_parts: &[Range<usize>], new: &Tokens, new_parts: &[Range<usize>]) -> (Pairs, bool) {
    let left: Vec<_> = old_parts.iter().map(|part| old.stretch(part)).collect();
    let right: Vec<_> = new_parts.iter().map(|part| new.stretch(part)).collect();
    let head = left.iter().zip(&right).take_while(|(left, right)| left == right).count();
    let tail = left[head..].iter().rev().zip(right[head..].iter().rev()).take_while(|(left, right)| left == right).count();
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
    let pairs = runs.into_iter().flat_map(|(old, new, count)| old_parts[old..][..count].iter().zip(&new_parts[new..]));
    (pairs.map(|(old, new)| (old.clone(), new.clone())).collect(), is_complete)
}
