//! Strict mode's shell reader: a command that it calls simple holds nothing that a shell would act on.
#![no_main]

use libfuzzer_sys::fuzz_target;
use pi_deepseek_tools::strict::shell::simple_command;
use pi_deepseek_tools_fuzz::{is_subsequence, spell};

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "cat ", "a", " ", "'", "\"", "\\", " \\\n", "$(", "${", "$((", "<<", "<<-E\n", "\nE\n", " #", "if ", "case ", "[[ ", "é",
    "\u{a0}", "\u{2003}",
];

/// Whether the line has an operator, a substitution or a glob outside quotes and comments.
fn has_shell_work(line: &str) -> bool {
    let (mut quote, mut starts_word) = (None, true);
    let mut chars = line.chars().peekable();
    while let Some(c) = chars.next() {
        match (quote, c) {
            (Some(open), _) if open == c => quote = None,
            (Some('\''), _) => {}
            (_, '\\') if chars.next() == Some('\n') => continue,
            (_, '$') if chars.peek().is_some_and(|&next| next.is_ascii_alphanumeric() || "({_".contains(next)) => {
                return true;
            }
            (_, '`') | (None, '|' | '&' | ';' | '<' | '>' | '(' | ')' | '*' | '?') => return true,
            (None, '#') if starts_word => return false,
            (None, '\'' | '"') => quote = Some(c),
            _ => {}
        }
        starts_word = quote.is_none() && matches!(c, ' ' | '\t' | '\n');
    }
    quote.is_some()
}

fuzz_target!(|bytes: &[u8]| {
    let line = spell(bytes, WORDS);
    let Some(words) = simple_command(&line) else { return };
    assert!(!words.is_empty() && is_subsequence(&words.concat(), &line), "{line:?}");
    assert!(!has_shell_work(&line), "{line:?}");
});
