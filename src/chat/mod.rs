//! A reply in the chat-completions protocol, on its way from the provider to a host that lets us stand between.
//!
//! `chunk` reads and writes one event, `draft` adds events up to a reply, and `relay` decides what goes on at once and
//! what waits for the reply's end. Then `conclusion` asks the conversation.

mod chunk;
mod conclusion;
mod draft;
mod relay;
#[cfg(test)]
mod tests;

pub use conclusion::{Conclusion, Sequel, conclude};
pub use draft::{Channel, ChatCall, ChatReply};
pub use relay::{Listener, Relay};
