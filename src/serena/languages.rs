//! Which files are source code that one of Serena's language servers reads.

use std::path::Path;

/// File extensions, and the servers for them. A server such as `python_jedi` goes by its first word.
const LANGUAGES: [(&str, &str); 39] = [
    ("py pyi", "python"),
    ("ts mts cts", "typescript deno vue svelte astro angular"),
    ("js mjs cjs", "typescript deno vue svelte astro"),
    ("tsx jsx", "typescript deno vue"),
    ("vue", "vue"),
    ("svelte", "svelte"),
    ("astro", "astro"),
    ("rs", "rust"),
    ("go", "go"),
    ("java", "java"),
    ("kt kts", "kotlin"),
    ("scala", "scala"),
    ("groovy", "groovy"),
    ("clj cljs cljc", "clojure"),
    ("c h cc cpp cxx hh hpp hxx mm", "cpp"),
    ("m", "cpp matlab"),
    ("cs", "csharp vbnet"),
    ("vb", "vbnet"),
    ("fs fsi fsx", "fsharp"),
    ("swift", "swift"),
    ("dart", "dart"),
    ("rb", "ruby"),
    ("php", "php"),
    ("pl pm", "perl"),
    ("lua", "lua"),
    ("r R", "r"),
    ("jl", "julia"),
    ("ex exs", "elixir"),
    ("erl hrl", "erlang"),
    ("elm", "elm"),
    ("hs", "haskell"),
    ("ml mli", "ocaml"),
    ("zig", "zig"),
    ("cr", "crystal"),
    ("f90 f95 f03 f08", "fortran"),
    ("sol", "solidity"),
    ("gleam", "gleam"),
    ("sh bash", "bash"),
    ("ps1 psm1", "powershell"),
];

/// Shell scripts mostly build or set up a project, so they count as source only where its settings name their server.
const SHELLS: [&str; 2] = ["bash", "powershell"];

/// Dependencies and build output. Hidden folders are left out too.
const FOREIGN_FOLDERS: &str = "node_modules bower_components vendor third_party venv site-packages __pycache__ Pods \
                               deps _build dist build target";

/// Configuration and build files that are written in a programming language.
const BUILD_FILES: &str = "setup.py conf.py noxfile.py conanfile.py build.rs build.zig mix.exs Package.swift Setup.hs \
                           project.clj magefile.go Makefile.pl";
const BUILD_STEMS: &str = "gulpfile Gulpfile gruntfile Gruntfile";
const BUILD_INFIXES: [&str; 4] = [".config.", ".conf.", ".gradle.", ".min."];

fn lists(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|listed| listed == word)
}

/// `path` is relative to the project. `servers` is `None` when the project's settings do not name any.
pub fn is_source(path: &Path, servers: Option<&[String]>) -> bool {
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    let Some((name, folders)) = parts.split_last() else { return false };
    let Some((stem, extension)) = name.rsplit_once('.') else { return false };
    let Some((_, readers)) = LANGUAGES.iter().find(|(extensions, _)| lists(extensions, extension)) else {
        return false;
    };
    let is_served = match servers {
        Some(servers) => {
            servers.iter().any(|id| lists(readers, id.trim().to_lowercase().split('_').next().unwrap_or_default()))
        }
        None => !SHELLS.contains(readers),
    };
    let is_foreign =
        parts.iter().any(|part| part.starts_with('.')) || folders.iter().any(|folder| lists(FOREIGN_FOLDERS, folder));
    let is_build_file =
        lists(BUILD_FILES, name) || lists(BUILD_STEMS, stem) || BUILD_INFIXES.iter().any(|infix| name.contains(infix));
    is_served && !is_foreign && !is_build_file
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_source_from_the_rest() {
        for path in ["a.py", "src/config.ts", "src/a.test.tsx", "include/a.h", "docs/example.go"] {
            assert!(is_source(Path::new(path), None), "{path}");
        }
        let others = "a.py.md Makefile run.sh vite.config.ts .eslintrc.js build.rs build.gradle.kts a.min.js \
                      .venv/lib/a.py web/node_modules/a/b.js vendor/a.go data.json schema.sql";
        for path in others.split_whitespace() {
            assert!(!is_source(Path::new(path), None), "{path}");
        }
    }
}
