//! Hints for failed calls.
