//! Small helpers for names and untrusted text.

/// Whether two names differ only in case style: `dry_run`, `dryRun`, `Dry-Run`.
pub fn same_name(left: &str, right: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|byte| !matches!(byte, b'_' | b'-' | b' ')).map(|byte| byte.to_ascii_lowercase())
    }
    // Most names differ at once, and each is compared with long lists.
    let starts_alike = |(left, right): (&u8, &u8)| {
        left.eq_ignore_ascii_case(right) || !left.is_ascii_alphabetic() || !right.is_ascii_alphabetic()
    };
    left.as_bytes().first().zip(right.as_bytes().first()).is_none_or(starts_alike) && letters(left).eq(letters(right))
}

/// Whether a field's name says that it holds a filesystem path, or a list of them: `path`, `targetFile`, `source_dirs`.
pub fn is_path_name(name: &str) -> bool {
    const LAST_WORDS: [&str; 14] = [
        "path",
        "file",
        "filepath",
        "filename",
        "file_name",
        "pathname",
        "dir",
        "directory",
        "directories",
        "folder",
        "cwd",
        "workdir",
        "destination",
        "dest",
    ];
    let ends_in = |name: &[u8], word: &str| {
        let Some(start) = name.len().checked_sub(word.len()) else { return false };
        name[start..].eq_ignore_ascii_case(word.as_bytes())
            && (start == 0 || name[start].is_ascii_uppercase() || !name[start - 1].is_ascii_alphabetic())
    };
    let singular = name.strip_suffix('s').unwrap_or(name);
    LAST_WORDS.iter().any(|word| ends_in(singular.as_bytes(), word) || ends_in(name.as_bytes(), word))
}

pub fn has_ellipsis(text: &str) -> bool {
    ["...", "…", "⋯", "。。。", ". . ."].iter().any(|ellipsis| text.contains(ellipsis))
}

const LONGEST_LABEL: usize = 64;

/// A name from a model or a user, made short and safe to show in a terminal.
pub fn label(name: &str) -> String {
    let harmless = |c: char| c.is_alphanumeric() || c.is_ascii_graphic() || c == ' ';
    let mut label: String = name.chars().take(LONGEST_LABEL).map(|c| if harmless(c) { c } else { '?' }).collect();
    if name.chars().nth(LONGEST_LABEL).is_some() {
        label.push('…');
    }
    label
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_match_across_case_styles_only() {
        assert!(same_name("dry_run", "Dry-Run"));
        assert!(!same_name("dry_run", "dry_runs"));
    }

    #[test]
    fn path_names_end_in_a_whole_word() {
        assert!(["paths", "relative_path", "targetFile", "fileName", "directories"].into_iter().all(is_path_name));
        assert!(!["profile", "xpath", "file_text", "pattern"].into_iter().any(is_path_name));
    }

    #[test]
    fn a_label_is_short_and_holds_no_escape() {
        assert_eq!(label("\u{1b}[2J工具\u{202e}"), "?[2J工具?");
        assert_eq!(label(&"x".repeat(100)).chars().count(), LONGEST_LABEL + 1);
    }
}
