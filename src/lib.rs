//! The core of pi-deepseek-tools. It takes plain data and returns decisions; only `bindings` knows of Node.

pub mod activity;
pub mod audit;
#[cfg(feature = "bindings")]
mod bindings;
pub mod chat;
pub mod conversation;
pub mod edit;
pub mod guard;
pub mod guidance;
pub mod hints;
pub mod history;
pub mod host;
pub mod json;
pub mod limits;
pub mod markup;
pub mod mcp_adapter;
pub mod project;
pub mod repair;
pub mod schema;
pub mod serena;
pub mod settings;
pub mod sse;
pub mod strict;
#[cfg(test)]
mod testing;
pub mod text;
pub mod value;
pub mod web;
