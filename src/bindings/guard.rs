//! The run guards.
