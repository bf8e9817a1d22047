//! Reads saved conversations and reports what the rules would have done. It runs nothing and changes nothing.
//!
//! `files` finds and streams the files, `entry` reads a line, and `playback` tells the entries to a conversation.
//! `replies`, `calls` and `edits` set its answers against what happened, `findings` adds them up, and `table` lays
//! them out.

mod calls;
mod edits;
mod entry;
mod files;
mod findings;
mod playback;
mod rebuilt;
mod replies;
pub mod since;
mod table;
#[cfg(test)]
mod tests;
mod tools;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::sync::{Mutex, PoisonError};

use jiff::Timestamp;
use rayon::prelude::*;

pub use findings::Findings;

use playback::{Audited, Playback, Played};
use tools::SharedTools;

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
pub fn audit(paths: &[PathBuf], since: Option<Timestamp>, progress: &Progress) -> Result<Findings, String> {
    let (files, unreadable) = files::find(paths, progress)?;
    let file_names = files.iter().filter_map(|file| file.file_name()?.to_str()).collect();
    let audited = Audited { file_names, tools: SharedTools::default(), since };
    let read = |file: &PathBuf| {
        let mut playback = Playback::new(&audited);
        let outcome = files::read_lines(file, progress, |line| playback.line(line));
        let mut played = playback.finish();
        played.findings.files = u64::from(outcome.is_ok());
        played.findings.unreadable_files = u64::from(outcome.is_err());
        played
    };

    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_SIZE).build();
    let total = Mutex::new(Total::default());
    let add = |played| total.lock().unwrap_or_else(PoisonError::into_inner).add(played);
    pool.map_err(|error| error.to_string())?.install(|| files.iter().par_bridge().map(read).for_each(add));
    let mut findings = total.into_inner().unwrap_or_else(PoisonError::into_inner).finish();
    findings.unreadable_files += unreadable;
    Ok(findings)
}

/// Adds up files. A transcript counts only if no other file holds its run.
#[derive(Default)]
struct Total {
    findings: Findings,
    runs: HashSet<u64>,
    transcripts: Vec<Played>,
}

impl Total {
    fn add(&mut self, played: Played) {
        if played.is_transcript {
            self.transcripts.push(played);
        } else {
            self.runs.extend(played.runs);
            self.findings.merge(played.findings);
        }
    }

    fn finish(mut self) -> Findings {
        for Played { mut findings, runs, .. } in self.transcripts {
            if runs.first().is_some_and(|run| !self.runs.insert(*run)) {
                findings.models.clear();
            }
            self.findings.merge(findings);
        }
        self.findings
    }
}
