//! Read-only access to the folder that an agent works in.

pub mod ignored;

use std::fs;
use std::path::{Component, Path, PathBuf};

/// Larger files are never read.
pub const LARGEST_FILE: u64 = 16 << 20;

/// Something that exists, by its absolute path with every link followed.
#[derive(Debug, PartialEq)]
pub struct DiskEntry {
    pub path: PathBuf,
    pub is_file: bool,
    pub is_folder: bool,
}

impl DiskEntry {
    pub fn at(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        Some(Self { path: fs::canonicalize(path).ok()?, is_file: metadata.is_file(), is_folder: metadata.is_dir() })
    }
}

#[derive(Debug, Clone)]
pub struct Project {
    root: PathBuf,
    /// A path and its text, which stand in for the disk.
    only_file: Option<(PathBuf, String)>,
}

impl Project {
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), only_file: None }
    }

    /// A project that is one file in memory, for judging an edit of a file as it once was.
    pub fn of_one_file(path: &str, text: String) -> Self {
        let nowhere = Self::new("");
        Self { only_file: Some((nowhere.resolve(path), text)), ..nowhere }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The absolute path that Pi's file tools would use: `~` is expanded, and `..` is resolved without following links.
    pub fn resolve(&self, path: &str) -> PathBuf {
        let in_home = path.strip_prefix("~/").or((path == "~").then_some(""));
        let joined = in_home.and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        let mut resolved = PathBuf::new();
        for component in joined.unwrap_or_else(|| self.root.join(path)).components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => _ = resolved.pop(),
                other => resolved.push(other),
            }
        }
        resolved
    }

    /// Whether two paths lead to one file, through links too.
    pub fn is_same_file(&self, left: &str, right: &str) -> bool {
        let real = |path| fs::canonicalize(self.resolve(path)).ok();
        real(left) == real(right)
    }

    /// The text of a regular UTF-8 file. A pipe or a device could block for ever, so it is not opened.
    pub fn read(&self, path: &str) -> Option<String> {
        let path = self.resolve(path);
        if let Some((only, text)) = &self.only_file {
            return (*only == path).then(|| text.clone());
        }
        let metadata = fs::metadata(&path).ok()?;
        (metadata.is_file() && metadata.len() <= LARGEST_FILE).then(|| fs::read_to_string(path).ok())?
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resolves_like_pi() {
        let project = Project::new("/work");
        assert_eq!(project.resolve("./a/../b/"), Path::new("/work/b"));
        assert_eq!(project.resolve("../../c"), Path::new("/c"));
        assert_eq!(project.resolve("~/d"), std::env::home_dir().unwrap().join("d"));
    }

    #[test]
    fn a_file_in_memory_hides_the_disk() {
        let project = Project::of_one_file("./a", "text".into());
        assert_eq!([project.read("a"), project.read("Cargo.toml")], [Some("text".into()), None]);
    }

    #[test]
    fn reads_only_regular_files_within_the_limit() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("small"), "text").unwrap();
        fs::File::create(folder.path().join("large")).unwrap().set_len(LARGEST_FILE + 1).unwrap();
        let project = Project::new(folder.path());
        assert_eq!(project.read("small").as_deref(), Some("text"));
        assert_eq!([project.read("large"), project.read("."), project.read("absent")], [None, None, None]);
    }
}
