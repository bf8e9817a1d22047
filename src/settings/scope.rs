//! Which models the extension touches.

use globset::{GlobBuilder, GlobMatcher};

#[derive(Debug)]
pub struct Scope(Vec<GlobMatcher>);

impl Scope {
    /// Reads comma-separated `provider/model` globs. `None` when one cannot name a model.
    pub fn parse(list: &str) -> Option<Self> {
        let globs = list.split([',', '，', '\n']).map(str::trim).filter(|glob| !glob.is_empty());
        let matchers: Vec<_> = globs.map(matcher).collect::<Option<_>>()?;
        (!matchers.is_empty()).then_some(Self(matchers))
    }

    pub fn covers(&self, provider: &str, model: &str) -> bool {
        let name = format!("{provider}/{model}");
        self.0.iter().any(|glob| glob.is_match(&name))
    }
}

fn matcher(glob: &str) -> Option<GlobMatcher> {
    let glob = match glob.split_once('/') {
        Some((provider, model)) => format!("{}/{}", provider.trim_end(), model.trim_start()),
        None if glob.starts_with('*') => glob.to_owned(),
        None => return None,
    };
    // Brackets are part of some model ids, such as `deepseek-v4-pro[1m]`.
    let glob = glob.replace('[', r"\[");
    Some(GlobBuilder::new(&glob).case_insensitive(true).backslash_escape(true).build().ok()?.compile_matcher())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_covers_deepseek_v4_on_opencode_go_only() {
        let scope = Scope::parse(crate::settings::DEFAULT_MODELS).unwrap();
        assert!(scope.covers("opencode-go", "deepseek-v4.1-flash-fast"));
        assert!(!scope.covers("deepseek", "deepseek-v4-pro"));
        assert!(!scope.covers("opencode-go", "kimi-k3.1-pro"));
    }

    #[test]
    fn globs_are_read_as_typed() {
        let scope = Scope::parse(" OpenRouter / *v4* ,, a/b[1m],").unwrap();
        assert!(scope.covers("openrouter", "deepseek/deepseek-v4-pro"));
        assert!(scope.covers("a", "b[1m]"));
        assert!(!scope.covers("a", "b1"));
    }
}
