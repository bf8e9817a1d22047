//! The calls in a reply's text: they all run, or none does and the model is asked.
//!
//! `found` tells calls from text, `permit` says which may run unasked, and `decision` judges them and decides.

mod decision;
mod found;
mod passage;
mod permit;
mod question;
pub mod written_call;

pub use decision::Decision;
pub use found::Leaks;
pub use passage::Passage;
pub use question::Question;
