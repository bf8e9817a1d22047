//! Hints for the results of failed calls.
