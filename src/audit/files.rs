//! Finds conversation files and streams their lines.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use walkdir::WalkDir;

use super::Progress;

pub const LONGEST_LINE: u64 = 32 << 20;
const BUFFER_SIZE: usize = 128 << 10;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Each file once, largest first so that threads finish together, and the number of places that could not be read.
pub fn find(paths: &[PathBuf], progress: &Progress) -> Result<(Vec<PathBuf>, u64), String> {
    let mut sizes = BTreeMap::new();
    let mut unreadable = 0;
    for path in paths {
        for entry in WalkDir::new(path).follow_links(true) {
            match entry.and_then(|entry| Ok((entry.metadata()?, entry))) {
                Ok((metadata, entry)) => {
                    let is_jsonl = entry.path().extension().is_some_and(|ending| ending.eq_ignore_ascii_case("jsonl"));
                    if if entry.depth() == 0 { !metadata.is_dir() } else { metadata.is_file() && is_jsonl } {
                        sizes.insert(fs::canonicalize(entry.path()).unwrap_or(entry.into_path()), metadata.len());
                    }
                }
                Err(error) if error.depth() == 0 => return Err(cannot_read(path, &error.into())),
                Err(error) => unreadable += u64::from(error.loop_ancestor().is_none()),
            }
        }
        if path.is_file() {
            File::open(path).map_err(|error| cannot_read(path, &error))?;
        }
    }
    progress.bytes.store(sizes.values().sum(), Ordering::Relaxed);
    let mut files: Vec<_> = sizes.into_iter().collect();
    files.sort_by_key(|&(_, size)| Reverse(size));
    Ok((files.into_iter().map(|(file, _)| file).collect(), unreadable))
}

fn cannot_read(path: &Path, error: &io::Error) -> String {
    let path = path.display().to_string().replace(char::is_control, "?");
    match error.kind() {
        io::ErrorKind::NotFound => format!("{path} does not exist."),
        kind => format!("{path} cannot be read: {kind}."),
    }
}

/// Gives each line that is not blank, or `None` in place of one that is too long to hold.
pub fn read_lines(file: &Path, progress: &Progress, mut each: impl FnMut(Option<&[u8]>)) -> io::Result<()> {
    let mut reader = BufReader::with_capacity(BUFFER_SIZE, File::open(file)?);
    let mut line = Vec::new();
    loop {
        line.clear();
        let mut length = reader.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)?;
        if length == 0 {
            return Ok(());
        }
        let text = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&line).trim_ascii();
        if length as u64 == LONGEST_LINE && !line.ends_with(b"\n") {
            length += reader.skip_until(b'\n')?;
            each(None);
        } else if !text.is_empty() {
            each(Some(text));
        }
        progress.bytes_read.fetch_add(length as u64, Ordering::Relaxed);
    }
}
