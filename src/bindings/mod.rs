//! The only code that names napi.
// napi hands over owned arguments, and calls its exports from JavaScript, where the dead-code lint cannot see.
#![allow(unsafe_code, dead_code, clippy::needless_pass_by_value)]

mod activity;
mod answers;
mod audit;
mod chat;
mod connecting;
mod conversation;
mod events;
mod pack;
mod release;
mod settings;
mod snapshot;
mod web;

/// Every export catches its panics and throws instead. The default hook would also print the message, which can
/// quote the text at fault.
#[napi_derive::module_init]
fn silence_panics() {
    if !cfg!(test) {
        std::panic::set_hook(Box::new(|_| {}));
    }
}
