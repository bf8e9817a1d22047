//! Whether Serena could open a file, going by its project's settings.

use std::collections::HashMap;
use std::path::Path;

use ignore::gitignore::GitignoreBuilder;
use yaml_rust2::parser::{Event, Parser};

use super::languages::is_source;
use crate::project::ignored::is_ignored;
use crate::project::{DiskEntry, Project};

const SETTINGS_FILES: [&str; 2] = [".serena/project.yml", ".serena/project.local.yml"];

/// The words under each top-level key.
type Settings = HashMap<String, Vec<String>>;

/// The path that Serena knows a file by, if it is source code that Serena could open.
pub fn source_path(project: &Project, path: &str) -> Option<String> {
    let file = DiskEntry::at(&project.resolve(path)).filter(|entry| entry.is_file)?.path;
    let cwd = DiskEntry::at(project.root())?.path;
    let root = find_root(&cwd);
    let relative = file.strip_prefix(root).ok()?;
    let settings = read_settings(&Project::new(root))?;
    let says = |key: &str, word: &str| {
        settings.get(key).is_some_and(|words| words.iter().any(|given| given.eq_ignore_ascii_case(word)))
    };

    let servers = settings.get("language_servers").filter(|_| !says("language_backend", "JetBrains"));
    let opens = is_source(relative, servers.map(Vec::as_slice))
        && !says("excluded_apis", "lsp")
        && !matches_any(settings.get("ignored_paths").map_or(&[], Vec::as_slice), relative)
        && (says("ignore_all_files_in_gitignore", "false") || !is_ignored(root, &file));
    opens.then(|| relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}

/// The nearest folder with Serena's settings, without leaving the repository.
fn find_root(cwd: &Path) -> &Path {
    let has_settings =
        |folder: &&Path| DiskEntry::at(&folder.join(SETTINGS_FILES[0])).is_some_and(|entry| entry.is_file);
    let nearest = cwd.ancestors().find(|folder| has_settings(folder) || DiskEntry::at(&folder.join(".git")).is_some());
    nearest.filter(has_settings).unwrap_or(cwd)
}

fn matches_any(patterns: &[String], file: &Path) -> bool {
    let mut builder = GitignoreBuilder::new("");
    for pattern in patterns {
        // As in git, a pattern that does not parse matches nothing.
        _ = builder.add_line(None, pattern);
    }
    builder.build().is_ok_and(|matcher| matcher.matched_path_or_any_parents(file, false).is_ignore())
}

/// `None` when a file is not YAML, in which case Serena cannot load the project either.
fn read_settings(project: &Project) -> Option<Settings> {
    let mut settings = Settings::new();
    for text in SETTINGS_FILES.iter().filter_map(|file| project.read(file)) {
        settings.extend(parse(text.trim_start_matches('\u{feff}'))?);
    }
    Some(settings)
}

/// Reads events rather than a tree, so that neither deep nesting nor aliases cost more than the text's length.
fn parse(text: &str) -> Option<Settings> {
    let mut parser = Parser::new_from_str(text);
    let mut settings = Settings::new();
    let (mut depth, mut key, mut words) = (0_usize, None::<String>, Vec::new());
    loop {
        match parser.next_token().ok()?.0 {
            Event::StreamEnd => return Some(settings),
            Event::MappingStart(..) | Event::SequenceStart(..) => depth += 1,
            Event::MappingEnd | Event::SequenceEnd => depth -= 1,
            Event::Scalar(word, ..) if depth == 1 && key.is_none() => {
                key = Some(word);
                continue;
            }
            Event::Scalar(word, ..) => words.push(word),
            _ => {}
        }
        if depth == 1
            && let Some(key) = key.take()
        {
            // Earlier versions of Serena wrote these two.
            let key = if key == "language" || key == "languages" { "language_servers".into() } else { key };
            settings.insert(key, std::mem::take(&mut words));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::fixtures::folder;
    use super::*;

    fn opens(settings: &str, local: &str) -> bool {
        let [shared_file, local_file] = SETTINGS_FILES;
        let folder = folder(&[("src/app.py", ""), (shared_file, settings), (local_file, local)]);
        source_path(&Project::new(folder.path()), "src/app.py").is_some()
    }

    #[test]
    fn follows_the_projects_settings() {
        for settings in [
            "",
            "project_name: a",
            "\u{feff}language_servers:\r\n\r\n- rust\r\n- 'Python_Jedi' # fast\r\n",
            "ls_specific_settings: {rust: {languages: [a]}}\nlanguages: [python]",
            "language_servers: [rust]\nlanguage_backend: JetBrains",
        ] {
            assert!(opens(settings, ""), "{settings}");
        }
        for settings in ["language: rust", "language_servers: []", "ignored_paths: [src/]", "languages: [python"] {
            assert!(!opens(settings, ""), "{settings}");
        }
        assert!(opens("languages: [rust]", "language_servers: [python]"));
        assert!(!opens(&format!("languages:\n{}a", "- ".repeat(100_000)), ""));
    }

    #[test]
    fn paths_are_relative_to_serenas_root_and_stay_inside_it() {
        let folder = folder(&[
            ("outside.py", ""),
            ("root/.serena/project.yml", ""),
            ("root/.gitignore", "generated/"),
            ("root/src/app.py", ""),
            ("root/src/generated/api.py", ""),
        ]);
        let project = Project::new(folder.path().join("root/src"));
        assert_eq!(source_path(&project, "./app.py").as_deref(), Some("src/app.py"));
        for path in ["../../outside.py", "generated/api.py", "absent.py"] {
            assert_eq!(source_path(&project, path), None, "{path}");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn whatever_follows_a_key_leaves_it_intact(rest in r"[a-c:\-\[\]{}&*?,'# \n]{0,40}") {
            if let Some(settings) = parse(&format!("first: [one, two]\n{rest}")) {
                prop_assert_eq!(&settings["first"], &["one", "two"]);
            }
        }
    }
}
