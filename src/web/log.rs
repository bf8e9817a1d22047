//! A private log of bounded size.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use once_cell::sync::Lazy;
use regex::Regex;

use super::clean::{one_line, pattern, shorten};
use super::key::Key;

/// A log of this size replaces the one earlier log.
const ROTATE_AT: u64 = 512 * 1024;

/// What the log may hold of a query. It is cut last, since a cut could leave too little of the key to know it by.
pub fn preview(query: &str, key: &Key, limit: usize) -> String {
    static URL: Lazy<Regex> = Lazy::new(|| pattern(r"://(?:[^/?#\s]*@)?(?<page>[^?#\s]*)\S*"));
    // A longer run than for errors, since ordinary words can share a few letters with a key.
    shorten(&key.redact(&URL.replace_all(&one_line(query), "://$page"), 8), limit)
}

#[derive(Debug)]
pub struct Log(PathBuf);

impl Log {
    pub fn in_folder(folder: &Path) -> Self {
        Self(folder.join("deepseek-tools.log"))
    }

    /// A log that cannot be written must not fail the call.
    pub fn write(&self, line: &str) {
        let _ = self.append(&format!("{:.0} {}\n", Timestamp::now(), one_line(line)));
    }

    fn append(&self, line: &str) -> io::Result<()> {
        fs::create_dir_all(self.0.parent().expect("the log is in a folder"))?;
        if self.open()?.metadata()?.len() >= ROTATE_AT {
            fs::rename(&self.0, self.0.with_extension("log.1"))?;
        }
        self.open()?.write_all(line.as_bytes())
    }

    fn open(&self) -> io::Result<fs::File> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.create(true).append(true).open(&self.0)?;
        // Another plugin may have left a file of this name.
        #[cfg(unix)]
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
        Ok(file)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn a_preview_holds_no_signed_parameter_password_or_end_of_a_key() {
        let key = Key { value: "sk-0123456789".into(), source: String::new() };
        let query = "总结https://u:p@a.example/@b?sig=c#d now";
        assert_eq!(preview(query, &key, 80), "总结https://a.example/@b now");
        assert_eq!(preview("is sk-0123456789 valid?", &key, 11), "is [redact…");
    }

    #[test]
    fn a_full_log_is_set_aside_and_both_are_private() {
        let folder = tempfile::tempdir().unwrap();
        let log = Log::in_folder(folder.path());
        fs::File::create(&log.0).unwrap().set_len(ROTATE_AT).unwrap();
        log.write("one\nline");
        assert!(fs::read_to_string(&log.0).unwrap().ends_with("Z one line\n"));
        let modes = fs::read_dir(&folder).unwrap().map(|file| file.unwrap().metadata().unwrap().permissions().mode());
        assert_eq!(modes.collect::<Vec<_>>(), [0o100_600; 2]);
    }
}
