//! What is particular to each host, as data: its error texts, its defaults and what it does by itself.

mod dsh;
mod opencode;
mod pi;
mod role;

pub use dsh::DSH;
pub use opencode::OPENCODE;
pub use pi::PI;
pub use role::Role;

/// What a host's error says went wrong with a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mishap {
    UnknownTool,
    /// The arguments did not pass the host's validation.
    Invalid,
    MissingPath,
    /// The old text of the edit at this index is not in the file.
    MissedEdit(usize),
    /// The old text of the edit at this index is in the file several times.
    RepeatedEdit(usize),
}

#[derive(Debug)]
#[allow(clippy::struct_excessive_bools, reason = "each is an ability of its own")]
pub struct Host {
    pub name: &'static str,
    /// Reads the error that a tool of some name gave.
    pub mishap: fn(tool: &str, error: &str) -> Option<Mishap>,
    /// The schemas of its own file and shell tools by name, as JSON, where extensions can replace them.
    pub own_tools: &'static str,
    /// The part of a result of its `read` that is the file's own text, where it prints that as it stands.
    pub file_text: fn(result: &str) -> &str,
    /// Its own `read` takes these two fields, and is given the one that a call leaves out.
    pub read_defaults: Option<[(&'static str, f64); 2]>,
    /// It lets a tool prepare its arguments, and then forces each value into the declared type before it validates.
    pub coerces: bool,
    /// Whether a tool only reads, where the host has no mark for that.
    pub only_reads: fn(tool: &str) -> bool,
    /// It does not say whose a tool is, so one with the name of its own file or shell tool counts as that.
    pub names_are_own: bool,
    /// It tells the model of an exact repeat by itself.
    pub notes_repeats: bool,
    /// It drops the calls of a reply that reached the token limit, without a word to the model.
    pub drops_cut_calls: bool,
}

/// A host of which nothing is known: the library's.
pub static UNKNOWN: Host = Host {
    name: "library",
    mishap: |_, _| None,
    own_tools: "{}",
    file_text: |result| result,
    read_defaults: None,
    coerces: false,
    only_reads: |_| false,
    names_are_own: false,
    notes_repeats: false,
    drops_cut_calls: false,
};

impl Host {
    pub fn named(name: &str) -> &'static Self {
        [&PI, &OPENCODE, &DSH].into_iter().find(|host| host.name == name).unwrap_or(&UNKNOWN)
    }
}
