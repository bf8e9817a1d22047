//! Entries of the same name elsewhere in the project, for a path that does not exist.

use std::cmp::Reverse;
use std::path::Path;

use ignore::WalkBuilder;

use crate::project::Project;

const MOST_ENTRIES: usize = 20_000;
const DEEPEST: usize = 16;
const MOST_SHOWN: usize = 3;

pub fn hint(project: &Project, missing: &Path, may_show: impl Fn(&Path) -> bool) -> Option<String> {
    let name = missing.file_name()?;
    // Sorted, so that the limit cuts the walk at the same place each time.
    let walk = WalkBuilder::new(project.root())
        .require_git(false)
        .max_depth(Some(DEEPEST))
        .sort_by_file_name(Ord::cmp)
        .filter_entry(|entry| !["node_modules", "__pycache__"].iter().any(|skipped| entry.file_name() == *skipped))
        .build();
    let entries = walk.take(MOST_ENTRIES).flatten().filter(|entry| entry.depth() > 0);
    let namesakes =
        entries.filter(|entry| entry.file_name().eq_ignore_ascii_case(name)).map(ignore::DirEntry::into_path);
    let mut found: Vec<_> = namesakes.filter(|path| path != missing && may_show(path)).collect();
    found.sort_by_key(|path| Reverse(path.iter().rev().zip(missing.iter().rev()).take_while(|(a, b)| a == b).count()));

    let relative = found.iter().filter_map(|path| path.strip_prefix(project.root()).ok()?.to_str());
    let paths: Vec<_> = relative.filter(|path| !path.contains(char::is_control)).collect();
    match paths[..] {
        [] => None,
        [path] => Some(format!("Hint: the project has that name at {path}")),
        _ => {
            let shown = paths[..paths.len().min(MOST_SHOWN)].join(", ");
            Some(format!("Hint: the project has that name in {} places, such as {shown}", paths.len()))
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn lists_the_closest_paths_that_are_not_ignored() {
        let folder = tempfile::tempdir().unwrap();
        for path in ["a", "b", "c/ui", "d", "built", "node_modules/x", ".hidden"] {
            fs::create_dir_all(folder.path().join(path)).unwrap();
            fs::write(folder.path().join(path).join("Menu.js"), "").unwrap();
        }
        fs::write(folder.path().join(".gitignore"), "built\n").unwrap();
        let project = Project::new(folder.path());
        let hint = |path| hint(&project, &project.resolve(path), |_| true);
        insta::assert_snapshot!(hint("/elsewhere/ui/Menu.js").unwrap(), @"Hint: the project has that name in 4 places, such as c/ui/Menu.js, a/Menu.js, b/Menu.js");
        insta::assert_snapshot!(hint("UI").unwrap(), @"Hint: the project has that name at c/ui");
        assert_eq!(hint("Menus.js"), None);
    }
}
