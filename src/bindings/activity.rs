//! Transcript lines, counts and the status report. Stored data comes as JSON text, whose reader caps its depth.

use napi::Result;
use napi_derive::napi;
use serde_json::Value;

use crate::activity::report::Status;
use crate::activity::{self, Record};

#[napi]
#[derive(Default)]
pub struct Tally(activity::Tally);

#[napi]
impl Tally {
    #[napi(constructor, catch_unwind)]
    pub fn new(stored: Vec<String>) -> Self {
        let mut tally = Self::default();
        for record in stored.iter().filter_map(|json| Record::read(json)) {
            tally.0.add(&record);
        }
        tally
    }

    #[napi(catch_unwind)]
    pub fn record(&mut self, kind: String, tool: Option<String>, rules: Vec<String>) -> Result<String> {
        let record = Record::new(serde_json::from_value(kind.into())?, tool.as_deref(), &rules);
        self.0.add(&record);
        Ok(serde_json::to_string(&record)?)
    }

    #[napi(catch_unwind)]
    pub fn footer(&self) -> String {
        self.0.footer()
    }

    #[napi(catch_unwind)]
    pub fn report(&self, status: Value) -> Result<String> {
        Ok(serde_json::from_value::<Status>(status)?.report(&self.0))
    }
}

#[napi(catch_unwind)]
pub fn transcript_line(stored: String, width: u32) -> Option<String> {
    Record::read(&stored).filter(Record::has_line).map(|record| record.line(width as usize))
}
