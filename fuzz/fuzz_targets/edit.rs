//! Anchoring: the host finds the result exactly once, nothing changes but what the edit names, and the call gains no
//! text of the file.
#![no_main]

use std::path::Path;

use libfuzzer_sys::fuzz_target;
use pi_deepseek_tools::edit::letters::letters;
use pi_deepseek_tools::edit::matching::{content, fuzzy, to_lf};
use pi_deepseek_tools::edit::search::occurrences;
use pi_deepseek_tools::edit::{Edit, Replacement, anchor};
use pi_deepseek_tools::history::{History, Origin};
use pi_deepseek_tools_fuzz::{is_subsequence, spell};

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "\n", "\n\n", "\r\n", "\n\t", "\n\t\t", "\n  ", "\n    ", "\n        ", "a", "b", "c()", " * ", "1: ", "\n2: ", "\n3: ",
    "1\t", "\n2\t", "→", "a.md:1: ", "\\\"", "\\t", "“", "é", "…", "梨", "\u{a0}", "\u{feff}", "\u{85}", "\"\"\"", "<<E",
    "\n\n[3 more lines in file. Use offset=4 to continue.]",
];
const PATHS: [&str; 6] = ["a", "a.py", "a.js", "a.rs", "a.md", "a.sh"];

fuzz_target!(|bytes: &[u8]| {
    let Some((&choice, bytes)) = bytes.split_first() else { return };
    let parts: Vec<_> = bytes.splitn(4, |&byte| byte == 0).map(|part| spell(part, WORDS)).collect();
    let [file, old, new, shown @ ..] = &parts[..] else { return };
    let path = Path::new(PATHS[usize::from(choice) % PATHS.len()]);
    let mut history = History::default();
    for text in shown {
        history.add(Origin::Read(path.into()), text);
    }
    let anchored = anchor(path, file, &[Edit { old, new, replaces_all: false }], &history).pop().flatten();
    let Some(Replacement { old_text, new_text }) = anchored else { return };

    let text = content(file);
    assert!(!text.contains(&*to_lf(old)), "the host finds this as it was sent");
    assert!(text.contains(&old_text) && old_text != new_text);
    assert_eq!(fuzzy(&text).matches(&fuzzy(&old_text)).count(), 1);

    let result = text.replacen(&old_text, &new_text, 1);
    let [before, after, old, new, old_text, new_text] = [&*text, &result, old, new, &old_text, &new_text].map(letters);
    assert!(is_subsequence(&old_text, &old) && is_subsequence(&new_text, &new), "added text to the call");
    if old_text == old {
        let is_replaced_at = |at: usize| after == [&before[..at], &new, &before[at + old.len()..]].concat();
        assert!(occurrences(&before, &old).any(is_replaced_at), "changed more than whitespace");
    }
});
