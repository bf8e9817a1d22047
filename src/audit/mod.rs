//! Reads saved conversations and reports what the rules would have done.
