//! Bounds on a call, set well above real use. Past one, the call is refused.

/// Arrays and objects inside one another, those in JSON text within a value included.
pub const DEEPEST_NESTING: usize = 100;
/// Values in one call's arguments.
pub const MOST_VALUES: usize = 1_000_000;
/// The length of one call's argument text, or of one string in it.
pub const LONGEST_TEXT: usize = 64 << 20;
/// Objects written one after another as one call's arguments.
pub const MOST_CONCATENATED_CALLS: usize = 64;
