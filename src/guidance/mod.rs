//! The system-prompt section on choosing tools.
