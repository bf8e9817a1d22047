//! The audit of saved conversations.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use napi::bindgen_prelude::AsyncTask;
use napi::{Env, Error, Result, Task};
use napi_derive::napi;

use crate::audit::{Progress, audit};
use crate::settings::Scope;

#[napi]
#[derive(Default)]
pub struct Audit(Arc<Progress>);

#[napi]
impl Audit {
    #[napi(constructor, catch_unwind)]
    pub fn new() -> Self {
        Self::default()
    }

    #[napi(catch_unwind)]
    pub fn run(&self, paths: Vec<String>, models: String, json: bool) -> AsyncTask<Job> {
        let paths = paths.into_iter().map(PathBuf::from).collect();
        AsyncTask::new(Job { paths, scope: Scope::parse(&models), json, progress: Arc::clone(&self.0) })
    }

    #[napi(catch_unwind)]
    pub fn progress(&self) -> String {
        let [read, all] = [&self.0.bytes_read, &self.0.bytes].map(|bytes| bytes.load(Ordering::Relaxed) / 1_000_000);
        format!("Reading conversations: {read} of {} MB", all.max(read))
    }
}

pub struct Job {
    paths: Vec<PathBuf>,
    scope: Option<Scope>,
    json: bool,
    progress: Arc<Progress>,
}

impl Task for Job {
    type Output = String;
    type JsValue = String;

    fn compute(&mut self) -> Result<String> {
        let outcome = catch_unwind(AssertUnwindSafe(|| audit(&self.paths, &self.progress)));
        let mut findings =
            outcome.unwrap_or_else(|_| Err("An internal error ended the audit.".into())).map_err(Error::from_reason)?;
        findings.mark_scope(|provider, id| self.scope.as_ref().is_some_and(|scope| scope.covers(provider, id)));
        Ok(if self.json { serde_json::to_string_pretty(&findings)? } else { findings.table() })
    }

    fn resolve(&mut self, _: Env, report: String) -> Result<String> {
        Ok(report)
    }
}
