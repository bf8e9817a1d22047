//! A private log of bounded size.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::clean::one_line;

/// A log of this size replaces the one earlier log.
const ROTATE_AT: u64 = 512 * 1024;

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
