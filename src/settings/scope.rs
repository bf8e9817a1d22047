//! Which models the extension touches.

use std::fmt;

use globset::{GlobBuilder, GlobMatcher};
use once_cell::sync::Lazy;
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::DEFAULT_MODELS;
use super::value_type::{QUOTES, SEPARATORS};

const FAMILY: &str = "deepseek";
/// An empty list means unset, so a list that covers nothing needs a word.
const NOTHING: &str = "none";

/// Whether an id names DeepSeek V4 or later: by its version, or by the tiers Pro and Flash, which began with V4.
pub fn is_deepseek_v4_or_later(model: &str) -> bool {
    static ID: Lazy<Regex> = Lazy::new(|| {
        // `v32` is V3.2, and `6.7b` is a size.
        let version = r"v(?:[4-9]|1\d)|[4-9](?:[.p]\d+)?(?:$|[-_:\ ])";
        let tier = r"(?:flash|pro)(?:$|[-_.:@\[\ \d])";
        Regex::new(&format!(r"(?i-u)deep[-_\ ]?seek[-_./:\ ]*(?:ai/|chat[-_])?(?:{version}|{tier})|\bds-?v[4-9]"))
            .unwrap()
    });
    ID.is_match(model)
}

#[derive(Debug, Clone, Default)]
pub struct Scope(Vec<Pattern>);

#[derive(Debug, Clone)]
struct Pattern {
    /// As it is written, `!` included.
    text: String,
    models: Models,
}

#[derive(Debug, Clone)]
enum Models {
    Nothing,
    Family,
    Glob(GlobMatcher),
}

impl Scope {
    /// Reads a list of `deepseek`, `provider/model` globs and `!` exclusions. `None` when one cannot name a model.
    pub fn parse(list: &str) -> Option<Self> {
        static JOINT: Lazy<Regex> = Lazy::new(|| Regex::new(r"\s*(/)\s*|(!)\s+").unwrap());
        let mut patterns = Vec::new();
        for item in list.nfkc().collect::<String>().split(SEPARATORS) {
            let item = JOINT.replace_all(item.trim().trim_matches(QUOTES), "$1$2");
            match item.split_whitespace().map(Pattern::parse).collect::<Option<Vec<_>>>() {
                Some(words) => patterns.extend(words),
                // A provider or model that the user has named can have a space in it.
                None => patterns.push(Pattern::parse(&item)?),
            }
        }
        if patterns.is_empty() {
            return None;
        }
        if patterns.iter().all(Pattern::excludes) {
            patterns.insert(0, Pattern::parse(DEFAULT_MODELS)?);
        }
        Some(Self(patterns))
    }

    /// A model's full name outranks a glob or the family. Among equals an exclusion wins, so order never matters.
    pub fn covers(&self, provider: &str, model: &str) -> bool {
        let name = full_name(provider, model);
        let matching = self.0.iter().filter(|pattern| pattern.matches(&name, model));
        matching.map(|pattern| (pattern.spells(&name), pattern.excludes())).max().is_some_and(|(_, excludes)| !excludes)
    }

    /// Whether the user has excluded the model, or all models, rather than never included it.
    pub fn declines(&self, provider: &str, model: &str) -> bool {
        let name = full_name(provider, model);
        self.0.iter().any(|pattern| pattern.text == NOTHING || pattern.excludes() && pattern.matches(&name, model))
    }

    /// The scope with this one model in or out, and every other as it was.
    pub fn with(&self, provider: &str, model: &str, covered: bool) -> Self {
        if self.covers(provider, model) == covered {
            return self.clone();
        }
        let name = full_name(provider, model);
        let others = self.0.iter().filter(|pattern| !pattern.spells(&name) && pattern.text != NOTHING);
        let mut scope = Self(others.cloned().collect());
        if scope.covers(provider, model) != covered {
            scope.0.extend(Pattern::parse(&format!("{}{}", if covered { "" } else { "!" }, literal(&name))));
        }
        if scope.0.iter().all(Pattern::excludes) {
            scope.0.insert(0, Pattern { text: NOTHING.into(), models: Models::Nothing });
        }
        scope
    }

    pub fn patterns(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|pattern| pattern.text.as_str())
    }

    pub(super) fn has_spaced_name(&self) -> bool {
        self.patterns().any(|text| text.contains(char::is_whitespace))
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.patterns().collect::<Vec<_>>().join(", "))
    }
}

impl Pattern {
    fn parse(text: &str) -> Option<Self> {
        let models = match text.strip_prefix('!').unwrap_or(text) {
            word if word.contains(QUOTES) => return None,
            word if word.eq_ignore_ascii_case(FAMILY) => Models::Family,
            _ if text.eq_ignore_ascii_case(NOTHING) => {
                return Some(Self { text: NOTHING.into(), models: Models::Nothing });
            }
            glob if glob.contains('/') || glob.starts_with('*') => {
                // Brackets are part of some model ids, such as `deepseek-v4-pro[1m]`.
                let glob = glob.replace('[', r"\[");
                let glob = GlobBuilder::new(&glob).case_insensitive(true).backslash_escape(true).build();
                Models::Glob(glob.ok()?.compile_matcher())
            }
            _ => return None,
        };
        Some(Self { text: text.to_owned(), models })
    }

    fn excludes(&self) -> bool {
        self.text.starts_with('!')
    }

    fn spells(&self, name: &str) -> bool {
        self.text.trim_start_matches('!').eq_ignore_ascii_case(&literal(name))
    }

    fn matches(&self, name: &str, model: &str) -> bool {
        match &self.models {
            Models::Nothing => false,
            Models::Family => is_deepseek_v4_or_later(model),
            Models::Glob(glob) => glob.is_match(name),
        }
    }
}

/// Normalised as the list is, where an input method may have written `！` or an accent in two parts.
fn full_name(provider: &str, model: &str) -> String {
    format!("{provider}/{model}").nfkc().collect()
}

/// The glob for one name. A character that would end it stands as one `?` for each byte.
fn literal(name: &str) -> String {
    let mut glob = String::new();
    for letter in name.chars() {
        match letter {
            '*' | '?' | '{' | '}' | '\\' | '!' => glob.extend(['\\', letter]),
            _ if letter.is_whitespace() || SEPARATORS.contains(&letter) || QUOTES.contains(&letter) => {
                glob += &"?".repeat(letter.len_utf8());
            }
            _ => glob.push(letter),
        }
    }
    glob
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn covers(list: &str, name: &str) -> bool {
        let (provider, model) = name.split_once('/').unwrap();
        Scope::parse(list).unwrap().covers(provider, model)
    }

    #[test]
    fn the_default_covers_deepseek_v4_on_opencode_go_only() {
        assert!(covers(DEFAULT_MODELS, "opencode-go/deepseek-v4.1-flash-fast"));
        assert!(!covers(DEFAULT_MODELS, "deepseek/deepseek-v4-pro"));
        assert!(!covers(DEFAULT_MODELS, "opencode-go/kimi-k3.1-pro"));
    }

    #[test]
    fn lists_are_read_as_typed() {
        for list in [" OpenRouter / *v4* ,, a/b[1m],", "openrouter/*v4* a/b[1m]", "openrouter/*v4*;\r\na/b[1m]；"] {
            assert!(covers(list, "openrouter/deepseek/deepseek-v4-pro") && covers(list, "a/b[1m]"), "{list}");
            assert!(!covers(list, "a/b1"));
        }
        assert!(covers("\"a/cafe\u{301}*，！a/*x\"", "a/café") && !covers("'a/*', ！a／x", "a/x"));
        assert!(Scope::parse(r#"["a/b"]"#).is_none());
        assert!(covers("My Gateway/deepseek*", "my gateway/deepseek-v4"));
    }

    #[test]
    fn the_family_is_v4_or_later_in_any_spelling() {
        let later = "deepseek-ai/DeepSeek-V4.1-Flash deepseek-v4p1-flash ~deepseek/deepseek-pro-latest deepseek-flash \
            deepseek.v4-v1:0 deepseek_v5 DeepSeekV4 deepseek-4-flash deepseek-v41 deepseek/v4-pro dsv4-flash deepseek:v4";
        let earlier = "deepseek-chat deepseek-v3.2 deepseek-v32 deepseek.v3-v1:0 deepseek-r1-0528 deepseek-prover-v2 \
            deepseek-6.7b deepseek-67b deepseek-7b deepseek-coder-v2 deepseek-r1-distill-v4 gemini-flash kimi-v4-pro";
        assert_eq!(later.split(' ').find(|id| !covers("DeepSeek", &format!("any/{id}"))), None);
        assert_eq!(earlier.split(' ').find(|id| covers("deepseek", &format!("deepseek/{id}"))), None);
    }

    #[test]
    fn the_more_exact_pattern_wins_in_any_order() {
        assert!(!covers("! a/deepseek-v4, deepseek", "a/deepseek-v4"));
        assert!(!covers("!a/*, deepseek", "a/deepseek-v4"));
        assert!(covers("a/deepseek-v4, !a/*", "a/deepseek-v4"));
        assert!(covers("!opencode-go/*flash", "opencode-go/deepseek-v4-pro"));
    }

    #[test]
    fn a_switch_writes_the_least() {
        let with = |list, covered| Scope::parse(list).unwrap().with("a", "b", covered).to_string();
        assert_eq!([with("c/*", true), with("a/*, !A/B", true), with("none", true)], ["c/*, a/b", "a/*", "a/b"]);
        assert_eq!([with("c/*, a/b", false), with("a/*", false), with("a/b", false)], ["c/*", "a/*, !a/b", "none"]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(64))]

        #[test]
        fn a_switch_changes_one_model_and_survives_being_written(
            list in "(!?(a/\\*|\\*b|a/b|a/c|deepseek), ){1,3}", model in "[b' *?{;，!\\\\\\[\\]/]{1,4}", covered: bool
        ) {
            let before = Scope::parse(&list).unwrap();
            let after = Scope::parse(&before.with("a", &model, covered).to_string()).unwrap();
            prop_assert_eq!(after.covers("a", &model), covered);
            for (provider, other) in [("a", "others"), ("c", "b"), ("opencode-go", "deepseek-v4-pro")] {
                prop_assert_eq!(after.covers(provider, other), before.covers(provider, other));
            }
        }
    }
}
