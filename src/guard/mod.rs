//! Keeps a run from stalling, looping or losing its history.
