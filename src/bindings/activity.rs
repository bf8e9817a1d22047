//! The transcript, the footer and the status report.
