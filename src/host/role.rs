//! What a coding agent's tool does, whatever its host calls it.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Read,
    Write,
    Edit,
    Shell,
    Grep,
    Glob,
    List,
}

impl Role {
    /// The hosts' own names, with a field that a tool of that name must have to be the real thing.
    pub fn of_name(name: &str) -> Option<(Self, &'static str)> {
        Some(match name {
            "read" => (Self::Read, "path"),
            "write" => (Self::Write, "content"),
            "edit" => (Self::Edit, "path"),
            "bash" | "shell" => (Self::Shell, "command"),
            "grep" => (Self::Grep, "pattern"),
            "find" | "glob" => (Self::Glob, "pattern"),
            "ls" | "list" => (Self::List, "path"),
            _ => return None,
        })
    }

    pub fn is_read_only(self) -> bool {
        !matches!(self, Self::Write | Self::Edit | Self::Shell)
    }
}
