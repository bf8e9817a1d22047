//! `autolinked-path`: a path that a chat renderer turned into a link to itself, `docs/[plan.md](http://plan.md)`.
//!
//! Only a link whose target is its own text is undone, so `app/[slug]/(shop)` and real links stay.

use crate::repair::attempt::Attempt;
use crate::repair::rule::{Certainty, Rule};
use crate::schema::Field;
use crate::value::Value;

pub static RULE: Rule = Rule::repair("autolinked-path", Certainty::Certain);

/// No system takes a longer path.
const LONGEST_PATH: usize = 4096;

pub fn unlink_field(attempt: &mut Attempt<'_>, field: &Field, value: &mut Value) {
    if field.is_path {
        unlink(attempt, value);
    }
}

pub fn unlink(attempt: &mut Attempt<'_>, value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| unlink(attempt, item)),
        Value::String(path) if path.len() <= LONGEST_PATH && path.contains("](") && !path.contains('\n') => {
            let plain = without_links(path);
            if plain.len() < path.len() {
                attempt.rules.add(&RULE);
                *value = plain.into();
            }
        }
        _ => {}
    }
}

fn without_links(path: &str) -> String {
    let (mut plain, mut rest, mut openers) = (String::new(), path, Vec::new());
    while let Some(character) = rest.chars().next() {
        rest = &rest[character.len_utf8()..];
        if character == '[' {
            openers.push(plain.len());
        } else if character == ']'
            && let Some(opener) = openers.pop()
            && let Some(target) = target_of(rest).filter(|target| names(target, &plain[opener + 1..]))
        {
            rest = &rest[target.len() + 2..];
            plain.remove(opener);
            continue;
        }
        plain.push(character);
    }
    plain
}

/// What stands in the parentheses that open `rest`.
fn target_of(rest: &str) -> Option<&str> {
    let inside = rest.strip_prefix('(')?;
    let mut depth = 1;
    let end = inside.find(|character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        depth == 0
    })?;
    Some(&inside[..end])
}

/// Linkers add a scheme, lower the case, percent-encode and sometimes break the address with a space.
fn names(target: &str, text: &str) -> bool {
    let plain = |address: &str| {
        let decoded = percent_encoding::percent_decode_str(address).decode_utf8_lossy().to_lowercase();
        let joined: String = decoded.split_whitespace().collect();
        let bare = ["http://", "https://"].iter().find_map(|scheme| joined.strip_prefix(scheme)).unwrap_or(&joined);
        bare.trim_end_matches('/').to_owned()
    };
    !text.is_empty() && plain(target) == plain(text)
}

#[cfg(test)]
mod tests {
    use crate::repair::tests::{repairs, untouched};

    #[test]
    fn undoes_links_to_their_own_text() {
        repairs("read", r#"{"path":"[notes.md](http://notes. md)"}"#, r#"{"path":"notes.md"}"#);
        repairs(
            "read",
            r#"{"path":"app/[id]/[My Page.md](https://my%20page.md/)"}"#,
            r#"{"path":"app/[id]/My Page.md"}"#,
        );
        repairs("read", r#"{"path":"[[a(1).md](http://a(1).md)](http://a(1).md)"}"#, r#"{"path":"a(1).md"}"#);
        repairs("tag", r#"{"paths":"src/[a.py](http://a.py)"}"#, r#"{"paths":["src/a.py"]}"#);
    }

    #[test]
    fn leaves_other_brackets_and_other_fields() {
        untouched("read", r#"{"path":"app/[slug](shop)/page.tsx"}"#);
        untouched("read", r#"{"path":"[a.md](http://example.org/a.md)"}"#);
        untouched("grep", r#"{"pattern":"[a.md](http://a.md)"}"#);
    }
}
