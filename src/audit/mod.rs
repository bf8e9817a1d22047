//! Reads saved conversations and reports what the rules would have done. It runs nothing and changes nothing.
//!
//! `files` finds and streams the files, `entry` reads a line, `conversation` plays the entries through the repair
//! pipeline and the guards, and `findings` adds up the outcome, which `table` lays out.

mod conversation;
mod entry;
mod exchanges;
mod files;
mod findings;
mod table;
#[cfg(test)]
mod tests;
mod tools;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;

use rayon::prelude::*;

pub use findings::Findings;

use conversation::Conversation;
use tools::Toolboxes;

/// Each thread holds a line and what is made of it, so this bounds memory.
const MOST_THREADS: usize = 8;
/// As much as a host's main thread has, on which the pipeline otherwise runs.
const STACK_SIZE: usize = 8 << 20;

#[derive(Debug, Default)]
pub struct Progress {
    pub bytes_read: AtomicU64,
    pub bytes: AtomicU64,
}

/// The error is for the user.
pub fn audit(paths: &[PathBuf], progress: &Progress) -> Result<Findings, String> {
    let (files, unreadable) = files::find(paths, progress)?;
    let names: HashSet<_> = files.iter().filter_map(|file| file.file_name()?.to_str()).collect();
    let toolboxes = Toolboxes::default();
    let read = |file: &Path| {
        let mut conversation = Conversation::new(&toolboxes, &names);
        let outcome = files::read_lines(file, progress, |line| conversation.line(line));
        let mut findings = conversation.finish();
        findings.files = u64::from(outcome.is_ok());
        findings.unreadable_files = u64::from(outcome.is_err());
        findings
    };

    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_SIZE).build();
    let mut findings = pool
        .map_err(|error| error.to_string())?
        .install(|| files.iter().par_bridge().map(|file| read(file)).reduce(Findings::default, Findings::merge));
    findings.unreadable_files += unreadable;
    Ok(findings)
}
