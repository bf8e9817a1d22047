//! Strict mode: blocks two obvious misses, and always names the call to make instead.

mod commands;
mod history;
mod options;
mod pattern;
pub mod shell;

pub use history::Navigation;

use crate::project::Project;
use crate::serena::{self, Suggestion, Toolset};

/// Starts every block, and tells a block from other errors when a conversation is read back.
const BLOCK_MARK: &str = "Blocked by strict mode:";

pub struct PendingCall<'a> {
    pub tool: &'a str,
    /// An argument as text, if it is a string or a number.
    pub field: &'a dyn Fn(&str) -> Option<String>,
}

impl PendingCall<'_> {
    /// What stays the same when a call is repeated. `None` for the tools that are never blocked.
    fn identity(&self) -> Option<String> {
        match self.tool {
            "read" => Some(format!("read {}", (self.field)("path")?.trim_start_matches("./"))),
            "bash" => Some(format!("bash {}", (self.field)("command")?.trim())),
            _ => None,
        }
    }
}

/// A blocked call. The reason names the call to make instead.
#[derive(Debug, PartialEq)]
pub struct Redirection {
    pub rule: &'static str,
    pub reason: String,
}

pub struct StrictMode<'a> {
    pub toolset: &'a Toolset,
    pub project: &'a Project,
    pub history: &'a Navigation,
}

impl StrictMode<'_> {
    /// Judges a repaired call that the model made itself.
    pub fn judge(&self, call: &PendingCall) -> Option<Redirection> {
        if self.history.has_blocked(&call.identity()?) {
            return None;
        }
        if call.tool == "bash" {
            return self.covered_command(&(call.field)("command")?);
        }
        let is_whole = (call.field)("offset").or_else(|| (call.field)("limit")).is_none();
        is_whole.then(|| self.read_before_serena(&(call.field)("path")?))?
    }

    fn read_before_serena(&self, path: &str) -> Option<Redirection> {
        let serena = self.toolset.serena().filter(|serena| !self.history.has_tried(serena))?;
        let calls = serena.open(&serena::source_path(self.project, path)?, self.toolset)?;
        let calls = calls.iter().map(Suggestion::to_string).collect::<Vec<_>>().join(", then ");
        let reason = format!(
            "{BLOCK_MARK} try Serena before reading a whole source file. Call {calls}\n\
             Any Serena call unlocks reading, even one that fails. A read with offset and limit runs now, and so does \
             this call if you send it again."
        );
        Some(Redirection { rule: "read-before-serena", reason })
    }

    fn covered_command(&self, line: &str) -> Option<Redirection> {
        let words = shell::simple_command(line)?;
        let call = commands::replacement(&words, self.project)?;
        // Another extension may have replaced the tool with one that takes other arguments.
        let fits = call.arguments.as_object()?.keys().all(|field| self.toolset.declares(&call.tool, field));
        if !fits || !self.toolset.is_active(&call.tool) {
            return None;
        }
        // Pointing at a read that is blocked in turn would cost the model a second round trip.
        if words[0] == "cat"
            && let Some(block) = self.read_before_serena(call.arguments["path"].as_str()?)
        {
            return Some(block);
        }
        let caveat = if matches!(&*call.tool, "grep" | "find") { "It skips ignored files. " } else { "" };
        let reason = format!(
            "{BLOCK_MARK} a dedicated tool does this. Call {call}\n\
             {caveat}If you need the shell command itself, send it again and it will run."
        );
        Some(Redirection { rule: "shell-for-file-work", reason })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::serena::fixtures::{BUILT_IN, folder, toolset};

    fn with_call<T>(tool: &str, arguments: &Value, action: impl FnOnce(&PendingCall) -> T) -> T {
        let field = |name: &str| arguments.get(name).map(|value| value.as_str().unwrap_or("1").to_owned());
        action(&PendingCall { tool, field: &field })
    }

    fn judge(tools: &str, history: &Navigation, tool: &str, arguments: &Value) -> Option<String> {
        let folder = folder(&[("app.py", "")]);
        let situation = StrictMode { toolset: &toolset(tools), project: &Project::new(folder.path()), history };
        with_call(tool, arguments, |call| situation.judge(call)).map(|block| block.reason)
    }

    const WITH_SERENA: &str = "read bash grep mcp__ide__get_symbols_overview";

    #[test]
    fn a_block_says_what_to_call() {
        let reasons = [
            ("read", json!({"path": "app.py"})),
            ("bash", json!({"command": "cat app.py"})),
            ("bash", json!({"command": "head app.py"})),
            ("bash", json!({"command": "rg x"})),
        ]
        .map(|(tool, arguments)| judge(WITH_SERENA, &Navigation::default(), tool, &arguments).unwrap());
        insta::assert_snapshot!(reasons.join("\n\n"));
    }

    #[test]
    fn nothing_is_blocked_without_a_call_that_works() {
        let (history, read, search) = (Navigation::default(), json!({"path": "app.py"}), json!({"command": "rg x"}));
        assert_eq!(judge(BUILT_IN, &history, "read", &read), None);
        assert_eq!(judge("read serena_find_referencing_symbols", &history, "read", &read), None);
        assert_eq!(judge("bash grep(query)", &history, "bash", &search), None);
        assert_eq!(judge("bash grep@off", &history, "bash", &search), None);
    }

    #[test]
    fn only_a_serena_attempt_unlocks_reading() {
        for (tool, arguments, unlocks) in [
            ("mcp__ide__list_memories", json!({}), true),
            ("mcp", json!({"tool": "serena_find_symbol"}), true),
            ("codemode", json!({"code": "await tools.mcp__ide__find_symbol({})"}), true),
            ("codemode", json!({"code": "await tools.read({path: '.serena/project.yml'})"}), false),
            ("mcp", json!({"tool": "docs_search"}), false),
        ] {
            let mut history = Navigation::default();
            with_call(tool, &arguments, |call| history.add_call("1", call));
            let block = judge(WITH_SERENA, &history, "read", &json!({"path": "app.py"}));
            assert_eq!(block.is_none(), unlocks, "{arguments}");
        }
    }
}
