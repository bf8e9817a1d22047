//! The audit of saved conversations.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use jiff::Timestamp;
use napi::bindgen_prelude::AsyncTask;
use napi::{Env, Error, Result, Task};
use napi_derive::napi;

use super::settings::Settings;
use crate::audit::{Progress, audit, since};
use crate::settings::Scope;

#[napi]
#[derive(Default)]
pub struct Audit {
    progress: Arc<Progress>,
    since: Option<Timestamp>,
}

#[napi]
impl Audit {
    #[napi(constructor, catch_unwind)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Leaves out what is older than a date or a span such as `7d`. False if `text` is neither.
    #[napi(catch_unwind)]
    pub fn start_at(&mut self, text: String, utc_offset_minutes: i32) -> bool {
        self.since = since::parse(&text, Timestamp::now(), utc_offset_minutes.saturating_mul(60));
        self.since.is_some()
    }

    /// Reads files and folders off the main thread, and gives the report. Rejects with a message for the user.
    #[napi(catch_unwind, ts_return_type = "Promise<string>")]
    pub fn run(&self, paths: Vec<String>, settings: &Settings, json: bool) -> AsyncTask<AuditJob> {
        let paths = paths.into_iter().map(PathBuf::from).collect();
        let (scope, progress) = (settings.0.scope.clone(), Arc::clone(&self.progress));
        AsyncTask::new(AuditJob { paths, since: self.since, scope, json, progress })
    }

    /// One line that says how far it is.
    #[napi(catch_unwind)]
    pub fn progress(&self) -> String {
        let [read, all] =
            [&self.progress.bytes_read, &self.progress.bytes].map(|bytes| bytes.load(Ordering::Relaxed) / 1_000_000);
        format!("Reading conversations: {read} of {} MB", all.max(read))
    }
}

pub struct AuditJob {
    paths: Vec<PathBuf>,
    since: Option<Timestamp>,
    scope: Scope,
    json: bool,
    progress: Arc<Progress>,
}

impl Task for AuditJob {
    type Output = String;
    type JsValue = String;

    fn compute(&mut self) -> Result<String> {
        let outcome = catch_unwind(AssertUnwindSafe(|| audit(&self.paths, self.since, &self.progress)));
        let mut findings =
            outcome.unwrap_or_else(|_| Err("An internal error ended the audit.".into())).map_err(Error::from_reason)?;
        findings.mark_scope(|provider, id| self.scope.covers(provider, id));
        Ok(if self.json { serde_json::to_string_pretty(&findings)? } else { findings.table() })
    }

    fn resolve(&mut self, _: Env, report: String) -> Result<String> {
        Ok(report)
    }
}
