//! Strict mode: blocks two obvious misses in tool choice.
