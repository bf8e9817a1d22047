//! Guidance, Serena and strict mode.
