//! What whitespace means in a file, by its name.

use std::path::Path;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Free,
    /// Lines and their nesting are syntax.
    Nested,
    /// Lines wrap at any space.
    Prose,
    /// Only blank lines are not data.
    Table,
}

/// The marks around a string.
#[derive(Clone, Copy)]
pub struct Quote {
    pub open: &'static str,
    pub close: &'static str,
    pub spans_lines: bool,
    pub has_escapes: bool,
}

const fn short(mark: &'static str) -> Quote {
    Quote { open: mark, close: mark, spans_lines: false, has_escapes: true }
}

const fn long(mark: &'static str) -> Quote {
    Quote { spans_lines: true, ..short(mark) }
}

const fn raw(open: &'static str, close: &'static str) -> Quote {
    Quote { open, close, spans_lines: true, has_escapes: false }
}

#[derive(Clone, Copy)]
pub struct Language {
    pub layout: Layout,
    pub line_comments: &'static [&'static str],
    pub has_block_comments: bool,
    pub has_here_documents: bool,
    /// Paths, options and selectors stand without quotes, so their marks are parts of words.
    pub has_bare_words: bool,
    /// The first that fits counts.
    pub quotes: &'static [Quote],
}

const OTHER: Language = Language {
    layout: Layout::Free,
    line_comments: &["#", "//", "-- ", ";;", "% "],
    has_block_comments: false,
    has_here_documents: true,
    has_bare_words: false,
    quotes: &[long("\"\"\""), long("'''"), short("\""), short("'"), long("`")],
};
const BRACES: Language = Language {
    line_comments: &["//"],
    has_block_comments: true,
    has_here_documents: false,
    quotes: &[long("\"\"\""), long("'''"), raw("R\"(", ")\""), raw("@\"", "\""), short("\""), short("'"), long("`")],
    ..OTHER
};
const GO: Language = Language { quotes: &[short("\""), short("'"), raw("`", "`")], ..BRACES };
// A single quote mostly starts a lifetime, so only the characters that would mislead are taken for strings.
const RUST: Language = Language {
    quotes: &[raw("r##\"", "\"##"), raw("r#\"", "\"#"), raw("r\"", "\""), long("\""), raw("'\"", "'"), raw("' '", "")],
    ..BRACES
};
const STYLES: Language = Language { has_bare_words: true, ..BRACES };
const SHELL: Language =
    Language { has_bare_words: true, line_comments: &["#"], quotes: &[long("\""), raw("'", "'")], ..OTHER };
const MARKUP: Language = Language { quotes: &[raw("<pre", "</pre>"), short("\""), short("'"), long("`")], ..BRACES };
const LUA: Language = Language { line_comments: &["--"], quotes: &[raw("[[", "]]"), short("\""), short("'")], ..OTHER };
const SCRIPT: Language = Language { line_comments: &["#", "//", "-- "], quotes: &[long("\""), long("'")], ..OTHER };
const NESTED: Language = Language { layout: Layout::Nested, ..OTHER };
const CONFIGURATION: Language =
    Language { has_bare_words: true, line_comments: &["#"], quotes: &[short("\""), short("'")], ..NESTED };
const PYTHON: Language = Language {
    has_bare_words: false,
    has_here_documents: false,
    quotes: &[long("\"\"\""), long("'''"), short("\""), short("'")],
    ..CONFIGURATION
};
// A heading ends with its line, as a comment does.
const PROSE: Language = Language {
    layout: Layout::Prose,
    line_comments: &["# ", "##"],
    has_here_documents: false,
    quotes: &[short("\""), short("`")],
    ..OTHER
};

impl Language {
    pub fn of(path: &Path, text: &str) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let interpreter = text.strip_prefix("#!").and_then(|rest| rest.lines().next()).unwrap_or_default();
        match name.rsplit('.').next().unwrap_or_default() {
            "py" | "pyi" | "pyw" | "pyx" | "bzl" | "bazel" | "star" | "gd" | "nim" => PYTHON,
            "yml" | "yaml" | "mk" | "mak" | "gnumakefile" | "justfile" => CONFIGURATION,
            "hs" | "elm" | "fs" | "coffee" | "sass" | "pug" | "haml" | "slim" => NESTED,
            "tsv" | "csv" => Language { layout: Layout::Table, ..OTHER },
            "c" | "h" | "cc" | "cpp" | "hpp" | "cs" | "java" | "kt" | "scala" | "swift" | "dart" | "zig" | "proto"
            | "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx" | "json" | "jsonc" => BRACES,
            "css" | "scss" | "less" => STYLES,
            "html" | "htm" | "vue" | "svelte" => MARKUP,
            "lua" => LUA,
            "go" => GO,
            "rs" => RUST,
            "sh" | "bash" | "zsh" => SHELL,
            "rb" | "php" | "pl" | "sql" => SCRIPT,
            "md" | "mdx" | "markdown" | "txt" | "rst" | "adoc" | "tex" | "readme" => PROSE,
            _ if name.starts_with("makefile") => CONFIGURATION,
            _ if interpreter.contains("python") => PYTHON,
            _ if interpreter.ends_with("bash") || interpreter.ends_with("/sh") => SHELL,
            _ => OTHER,
        }
    }
}
