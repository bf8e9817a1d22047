//! The web tools.
