//! What Pi's search tools, and Serena, leave out because of ignore files.

use std::collections::HashSet;
use std::path::Path;

use globset::GlobMatcher;
use ignore::WalkBuilder;
use walkdir::WalkDir;

/// No walk looks at more entries than this.
const MOST_ENTRIES: usize = 20_000;

fn visible(folder: &Path) -> WalkBuilder {
    let mut walk = WalkBuilder::new(folder);
    walk.hidden(false).require_git(false);
    walk.add_custom_ignore_filename(".rgignore").add_custom_ignore_filename(".fdignore");
    walk
}

/// Whether a search from `root` would never get to `path`. Outside `root`, the search starts at the top.
pub fn is_ignored(root: &Path, path: &Path) -> bool {
    let top = if path.starts_with(root) { root } else { path.ancestors().last().unwrap_or(path) };
    let target = path.to_owned();
    let mut walk = visible(top);
    walk.filter_entry(move |entry| target.starts_with(entry.path()) && entry.file_name() != ".git");
    !walk.build().flatten().any(|entry| entry.path() == path)
}

/// Whether a search of `folder` for `name` is after ignored files: ones that are ignored by their own name, or ones in
/// ignored folders when nothing else matches. True as well when there is too much to look at.
pub fn aims_at_ignored(folder: &Path, name: &GlobMatcher) -> bool {
    let seen: HashSet<_> =
        visible(folder).build().flatten().take(MOST_ENTRIES).map(ignore::DirEntry::into_path).collect();
    let matches = |path: &Path| path.file_name().is_some_and(|file| name.is_match(file));
    let has_visible_match = seen.iter().any(|path| matches(path));
    let in_reach = |path: &Path| !has_visible_match || path.parent().is_some_and(|parent| seen.contains(parent));
    let entries = WalkDir::new(folder).min_depth(1).into_iter().filter_entry(|entry| in_reach(entry.path()));
    let mut entries = entries.flatten().enumerate();
    entries.any(|(count, entry)| count + 2 >= MOST_ENTRIES || (matches(entry.path()) && !seen.contains(entry.path())))
}

/// Whether `folder` holds a symbolic link, or too much to tell.
pub fn has_links(folder: &Path) -> bool {
    visible(folder).build().flatten().enumerate().any(|(count, entry)| count >= MOST_ENTRIES || entry.path_is_symlink())
}
