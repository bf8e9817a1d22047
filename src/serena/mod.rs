//! Finds Serena among a host's tools.
