//! Anchoring: Pi finds the result exactly once, and nothing changes but what the edit names.
#![no_main]

use libfuzzer_sys::fuzz_target;
use pi_deepseek_tools::edit::matching::{content, fuzzy, to_lf};
use pi_deepseek_tools::edit::{Anchored, Drift, anchor};
use pi_deepseek_tools_fuzz::{is_subsequence, spell};

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "\n", "\n\n", "\r\n", "\n\t", "\n\t\t", "\n  ", "\n    ", "\n        ", "a", "b", "c()", " * ", "1: ", "\n2: ", "\n3: ",
    "1\t", "\n2\t", "→", "a.md:1: ", "\\\"", "“", "é", "\u{a0}", "\u{feff}", "\u{85}",
    "\n\n[3 more lines in file. Use offset=4 to continue.]",
];

fn letters(text: &str) -> String {
    text.split_whitespace().collect()
}

fuzz_target!(|bytes: &[u8]| {
    let parts: Vec<_> = bytes.splitn(3, |&byte| byte == 0).map(|part| spell(part, WORDS)).collect();
    let [file, old, new] = &parts[..] else { return };
    let Some(Some(Anchored { old_text, new_text, drifts })) = anchor(file, &[(old, new)]).pop() else { return };

    let text = content(file);
    assert!(!fuzzy(&text).contains(&fuzzy(&to_lf(old))), "Pi matches this by itself");
    assert!(new.is_empty() || !text.contains(&*to_lf(new)), "may have been applied");
    assert!(text.contains(&old_text) && old_text != new_text && !drifts.is_empty());
    assert_eq!(fuzzy(&text).matches(&fuzzy(&old_text)).count(), 1);

    let (before, after) = (letters(&text), letters(&text.replacen(&old_text, &new_text, 1)));
    let (old, new) = (letters(old), letters(new));
    if drifts.iter().all(|drift| matches!(drift, Drift::Indentation | Drift::BlankLines)) {
        let is_replaced_at = |start: usize| {
            let (head, rest) = before.split_at(start);
            rest.strip_prefix(&old).is_some_and(|tail| after == [head, &new, tail].concat())
        };
        assert!(before.char_indices().any(|(start, _)| is_replaced_at(start)), "changed more than whitespace");
    } else {
        assert!(is_subsequence(&after, &[&*before, &new, &before].concat()), "invented text");
    }
});
