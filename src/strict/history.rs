//! What strict mode needs to know of a conversation. It is read from the messages, so nothing is stored.

use std::collections::{HashMap, HashSet};

use super::{BLOCK_MARK, PendingCall};
use crate::serena::Serena;

/// The fields in which a call of pi-mcp-adapter's `mcp` names a tool or a server.
const GATEWAY_FIELDS: [&str; 5] = ["tool", "server", "connect", "describe", "instructions"];

#[derive(Debug, Default)]
pub struct Navigation {
    /// Names only: which of them are Serena's may not be known until its server has connected.
    called: HashSet<String>,
    /// The identities of the latest reply's calls, by call id.
    latest: HashMap<String, String>,
    blocked_in_latest: Vec<String>,
    blocked_earlier: HashSet<String>,
}

impl Navigation {
    pub fn start_reply(&mut self) {
        self.latest.clear();
        self.blocked_earlier.extend(self.blocked_in_latest.drain(..));
    }

    /// A call of the latest reply, or one that its scripts made.
    pub fn add_call(&mut self, id: &str, call: &PendingCall) {
        self.called.insert(call.tool.into());
        match call.tool {
            "mcp" => self.called.extend(GATEWAY_FIELDS.into_iter().filter_map(call.field)),
            // A script's call of a server that is down fails without a record.
            "codemode" | "mcpScript" => self.called.extend((call.field)("code").iter().flat_map(|code| tools_in(code))),
            _ => self.latest.extend(call.identity().map(|identity| (id.into(), identity))),
        }
    }

    pub fn add_error(&mut self, id: &str, text: &str) {
        if text.contains(BLOCK_MARK) {
            self.blocked_in_latest.extend(self.latest.remove(id));
        }
    }

    pub(super) fn has_tried(&self, serena: &Serena) -> bool {
        self.called.iter().any(|name| serena.owns(name))
    }

    pub(super) fn has_blocked(&self, identity: &str) -> bool {
        self.blocked_earlier.contains(identity)
    }
}

/// The names in `tools.name(`, `tools["name"]` and `tools.call("name"`.
fn tools_in(script: &str) -> impl Iterator<Item = String> {
    script.split("tools").skip(1).filter_map(|after| {
        let member = [".call(", ".", "["].iter().find_map(|access| after.strip_prefix(access))?;
        let name = member.trim_start_matches(['"', '\'', '`']);
        name.split(|c: char| !c.is_ascii_alphanumeric() && !"_-.".contains(c)).next().map(String::from)
    })
}
