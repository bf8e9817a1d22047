//! The lines that are most like an `oldText`. Likeness is for hints only: it never places an edit.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::letters::letters;

/// How many lines more than `oldText` the span may have on each side, beyond as many again.
const SLACK: usize = 8;
/// The letters outside the span and inside it that `oldText` must have together to run on across its edge.
const SEAM: [usize; 2] = [3, 6];

/// The indices of the lines that `old` seems to stand for. `None` if none is much like it.
pub fn closest_lines(lines: &[&str], old: &str) -> Option<Range<usize>> {
    let sent: Vec<_> = old.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let (indices, real): (Vec<_>, Vec<_>) =
        lines.iter().map(|line| line.trim()).enumerate().filter(|(_, line)| !line.is_empty()).unzip();
    let scores = scores(&real, &sent);
    let size = sent.len().min(real.len());
    let mut totals = vec![0];
    for score in &scores {
        // One long line that is unlike the rest must not hide the lines around it.
        totals.push(totals[totals.len() - 1] + score.max(&-20));
    }
    let total_from = |start: usize| totals[start + size] - totals[start];
    let start = (0..=real.len() - size).rev().max_by_key(|&start| total_from(start))?;

    let near = start.saturating_sub(size + SLACK)..real.len().min(start + 2 * size + SLACK);
    let mut span = pinned(&real, near.clone(), &sent).unwrap_or(start..start + size);
    // A formatter may have spread the lines.
    let length = |lines: &[&str]| lines.iter().map(|line| line.len() + 1).sum::<usize>();
    let mut missing = length(&sent).saturating_sub(length(&real[span.clone()]));
    loop {
        let above = span.start.checked_sub(1).filter(|index| near.contains(index));
        let sides = above.into_iter().chain(Some(span.end).filter(|index| near.contains(index)));
        let fits = |&index: &usize| scores[index] >= 0 && real[index].len() <= 2 * missing;
        let Some(index) = sides.filter(fits).max_by_key(|&index| scores[index]) else { break };
        missing = missing.saturating_sub(real[index].len() + 1);
        span = span.start.min(index)..span.end.max(index + 1);
    }
    let span = with_wrapped_ends(&real, span, old);
    let likeness = total_from(start).max(totals[span.end] - totals[span.start]);
    (size > 0 && likeness > ((length(&sent) - sent.len()) / 4).cast_signed())
        .then(|| indices[span.start]..indices[span.end - 1] + 1)
}

/// Takes in the lines into which `old` runs on, since wrapped text starts and ends in the middle of lines.
fn with_wrapped_ends(real: &[&str], mut span: Range<usize>, old: &str) -> Range<usize> {
    let old = letters(old);
    let seams: HashSet<_> = old.as_bytes().windows(SEAM[0] + SEAM[1]).collect();
    let runs_on = |below: usize, [before, after]: [usize; 2]| {
        let (upper, lower) = (letters(real[below - 1]), letters(real[below]));
        let ends = upper.as_bytes().rchunks(before).next().zip(lower.as_bytes().chunks(after).next());
        ends.is_some_and(|(upper, lower)| seams.contains(&*[upper, lower].concat()))
    };
    let mut added = 0;
    while added < old.len() && (1..real.len()).contains(&span.start) && runs_on(span.start, SEAM) {
        span.start -= 1;
        added += real[span.start].len();
    }
    added = 0;
    while added < old.len() && (1..real.len()).contains(&span.end) && runs_on(span.end, [SEAM[1], SEAM[0]]) {
        added += real[span.end].len();
        span.end += 1;
    }
    span
}

fn scores(real: &[&str], sent: &[&str]) -> Vec<isize> {
    let sent_lines: HashSet<_> = sent.iter().collect();
    let sent_triples: HashSet<_> = sent.iter().flat_map(|line| line.as_bytes().windows(3)).collect();
    let score = |line: &&str| {
        if sent_lines.contains(line) {
            return 4 * line.len().cast_signed();
        }
        line.as_bytes().windows(3).map(|triple| if sent_triples.contains(triple) { 2 } else { -1 }).sum()
    };
    real.iter().map(score).collect()
}

/// The span that the first and the last line mark of those that stand once in `sent` and once in `near`.
fn pinned(real: &[&str], near: Range<usize>, sent: &[&str]) -> Option<Range<usize>> {
    fn single<'a>(lines: &[&'a str], within: Range<usize>) -> HashMap<&'a str, Option<usize>> {
        let mut indices = HashMap::new();
        for index in within.filter(|&index| lines[index].contains(char::is_alphanumeric)) {
            indices.entry(lines[index]).and_modify(|only| *only = None).or_insert(Some(index));
        }
        indices
    }
    let (in_sent, in_real) = (single(sent, 0..sent.len()), single(real, near));
    let pins = sent.iter().filter_map(|line| (*in_sent.get(line)?).zip(*in_real.get(line)?));
    let start = pins.clone().min_by_key(|pin| pin.1).map(|(own, index)| index.saturating_sub(own))?;
    let end = pins.max_by_key(|pin| pin.1).map(|(own, index)| index + sent.len() - own)?;
    Some(start..end.min(real.len()))
}
