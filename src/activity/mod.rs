//! What the extension did in a conversation, as names and counts.
