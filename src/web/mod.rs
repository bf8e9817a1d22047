//! DeepSeek's and Zhihu's web tools. The core says what to send and when, and reads the reply; the host does the I/O.

mod address;
mod arguments;
mod beijing;
mod cache;
mod call;
mod clean;
mod client;
mod deepseek;
mod exchange;
mod failure;
mod fold;
mod key;
mod log;
mod options;
mod pace;
mod retry;
mod stream;
mod tools;
mod zhida;
mod zhihu;

pub use address::Provenance;
pub use call::{StepEnding, WebRun, WebStep};
pub use clean::wrap;
pub use client::Client;
pub use exchange::Output;
pub use failure::ServiceFailure;
pub use fold::fold_long_lines;
pub use key::Keys;
pub use options::ServiceOptions;
pub use tools::{Service, ServiceTool};

use crate::settings::HostName;
