//! Finds many texts in one pass, so that time does not grow with edits times file.

use std::collections::HashMap;

use daachorse::DoubleArrayAhoCorasick;
use memchr::memmem::Finder;

/// Up to this many parts, a pass for each is quicker than building an automaton.
const FEW_PARTS: usize = 32;

/// Where each part starts in `text`, overlaps included, up to `most` times. An empty part is nowhere.
pub fn find_all(text: &str, parts: &[impl AsRef<str>], most: usize) -> Vec<Vec<usize>> {
    let mut distinct = Vec::new();
    let mut indices = HashMap::new();
    for part in parts.iter().map(AsRef::as_ref).filter(|part| (1..=text.len()).contains(&part.len())) {
        indices.entry(part).or_insert_with(|| {
            distinct.push(part);
            distinct.len() - 1
        });
    }
    let found = find_distinct(text, &distinct, most);
    parts.iter().map(|part| indices.get(part.as_ref()).map_or(Vec::new(), |&index| found[index].clone())).collect()
}

fn find_distinct(text: &str, parts: &[&str], most: usize) -> Vec<Vec<usize>> {
    if parts.len() <= FEW_PARTS {
        return parts.iter().map(|part| occurrences(text, part).take(most).collect()).collect();
    }
    let mut found = vec![Vec::new(); parts.len()];
    let (mut open, mut from): (Vec<_>, _) = ((0..parts.len()).collect(), 0);
    // Parts that end alike, as `a`, `aa` and `aaa` do, all match at once. Those that have enough are then dropped.
    while !open.is_empty() {
        // `aho-corasick` would copy the list of matches into every state, which for such parts takes quadratic memory.
        let automaton = DoubleArrayAhoCorasick::with_values(open.iter().map(|&index| (parts[index], index)));
        let automaton = automaton.expect("the limits on a call keep the automaton's states within 32 bits");
        let mut surplus = 0;
        let overflow = automaton.find_overlapping_iter(text).filter(|hit| hit.end() >= from).find(|hit| {
            let starts: &mut Vec<_> = &mut found[hit.value()];
            if starts.len() == most {
                surplus += 1;
            } else if starts.last() != Some(&hit.start()) {
                starts.push(hit.start());
            }
            surplus > 4 * text.len()
        });
        let Some(hit) = overflow else { break };
        from = hit.end();
        open.retain(|&index| found[index].len() < most);
    }
    found
}

/// Where `part` starts in `text`, overlaps included.
pub fn occurrences<'a>(text: &'a str, part: &'a str) -> impl Iterator<Item = usize> {
    let finder = Finder::new(part);
    let mut from = 0;
    std::iter::from_fn(move || {
        let start = from + finder.find(text.as_bytes().get(from..)?)?;
        from = start + 1;
        Some(start)
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(60))]

        #[test]
        fn one_pass_finds_what_a_pass_for_each_does(
            text in "[ab]{0,200}",
            parts in prop::collection::vec("[ab]{1,7}", 0..150),
        ) {
            let each: Vec<Vec<_>> = parts.iter().map(|part| occurrences(&text, part).take(3).collect()).collect();
            prop_assert_eq!(find_all(&text, &parts, 3), each);
        }
    }
}
