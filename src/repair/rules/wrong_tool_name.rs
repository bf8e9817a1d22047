//! `wrong-tool-name`: another case style, a missing MCP prefix, a surplus `functions.`, or another harness's name.
//!
//! Never by similarity, and never by dropping another prefix. A real tool of the name wins even when it is inactive,
//! and then nothing is reached.

use super::foreign_tools::{is_editor, is_search, role_of, role_of_editor_command, role_of_search};
use crate::host::Role;
use crate::repair::attempt::Attempt;
use crate::repair::options::Options;
use crate::repair::refusal::{OrRefusal, Refusal, WRONG_VALUE};
use crate::repair::rule::{Certainty, Rule};
use crate::repair::tool::{Tool, Toolbox};
use crate::text::same_name;
use crate::value::Object;

pub static RULE: Rule = Rule::recovery("wrong-tool-name", Certainty::Certain);

#[derive(Clone, Copy)]
pub enum Candidates<'a> {
    None,
    One(&'a Tool),
    /// An MCP server has a tool of this name, and other harnesses use it for one of the host's.
    Either {
        served: &'a Tool,
        common: &'a Tool,
    },
    Editor,
    /// `search_files`, with the tool that searches text.
    Search(&'a Tool),
}

fn without_namespace(name: &str) -> &str {
    let name = name.trim();
    ["functions.", "tools."].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name)
}

/// Whether `name` is an MCP tool's name without `mcp__server__`, or without `mcp__`.
fn lacks_prefix(tool: &Tool, name: &str) -> bool {
    let Some(served) = tool.spec.name.strip_prefix("mcp__") else { return false };
    is_restyled(served, name) || served.split_once("__").is_some_and(|(_, bare)| is_restyled(bare, name))
}

/// `AskUser` for `ask_user`. A `__` ends a server's name, so it may not move.
fn is_restyled(real: &str, name: &str) -> bool {
    same_name(real, name)
        && real.split("__").count() == name.split("__").count()
        && real.split("__").zip(name.split("__")).all(|(real, name)| same_name(real, name))
}

pub fn could_name(tool: &Tool, name: &str) -> bool {
    let name = without_namespace(name);
    is_restyled(&tool.spec.name, name)
        || lacks_prefix(tool, name)
        || role_of(name).is_some_and(|role| tool.role() == Some(role))
}

pub fn candidates<'a>(toolbox: &'a Toolbox, name: &str) -> Candidates<'a> {
    let name = without_namespace(name);
    let matching = |test: &dyn Fn(&Tool) -> bool| toolbox.all().filter(|tool| test(tool)).collect::<Vec<_>>();
    let closest_first: [fn(&str, &str) -> bool; 3] = [str::eq, str::eq_ignore_ascii_case, is_restyled];
    let mut real = closest_first.iter().map(|is_same| matching(&|tool| is_same(&tool.spec.name, name)));
    let real = real.find(|tools| !tools.is_empty()).unwrap_or_default();
    match real[..] {
        [] => {}
        [tool] if !tool.spec.inactive => return Candidates::One(tool),
        _ => return Candidates::None,
    }
    let common = role_of(name).and_then(|role| toolbox.in_role(role));
    match (&matching(&|tool| lacks_prefix(tool, name))[..], common) {
        ([], None) if is_editor(name) => Candidates::Editor,
        (&[served], Some(common)) if !served.spec.inactive => Candidates::Either { served, common },
        (&[tool], None) if !tool.spec.inactive => Candidates::One(tool),
        (served, Some(common)) if served.iter().all(|tool| tool.spec.inactive) => {
            if is_search(name) {
                Candidates::Search(common)
            } else {
                Candidates::One(common)
            }
        }
        _ => Candidates::None,
    }
}

/// The real name for a wrong one, where the name alone settles it.
pub fn real_name<'a>(toolbox: &'a Toolbox, name: &str, options: &Options<'_>) -> Option<&'a str> {
    if toolbox.named(name).is_some() || !options.allows(&RULE) {
        return None;
    }
    let tool = candidates(toolbox, name).settled()?;
    tool.compiled().is_some().then_some(&tool.spec.name)
}

impl<'a> Candidates<'a> {
    pub fn exist(self) -> bool {
        !matches!(self, Self::None)
    }

    pub fn settled(self) -> Option<&'a Tool> {
        if let Self::One(tool) = self { Some(tool) } else { None }
    }

    /// Settles by the arguments, which `read_as` reads with a tool's help.
    pub fn choose(self, toolbox: &'a Toolbox, read_as: impl Fn(&'a Tool) -> Option<Object>) -> Option<&'a Tool> {
        match self {
            Self::None | Self::One(_) => self.settled(),
            // Arguments that cannot be read get their refusal from either tool.
            Self::Search(grep) => read_as(grep).map_or(Some(grep), |it| toolbox.in_role(role_of_search(&it)?)),
            Self::Editor => {
                let arguments =
                    [Role::Edit, Role::Write, Role::Read].iter().find_map(|role| read_as(toolbox.in_role(*role)?))?;
                let command = arguments.get("command").map_or(Some("str_replace"), crate::value::Value::as_str)?;
                toolbox.in_role(role_of_editor_command(command)?)
            }
            Self::Either { served, common } => {
                let arguments = read_as(served)?;
                let declares_all = |tool: &Tool| {
                    let root = tool.compiled().and_then(|compiled| compiled.root());
                    root.is_some_and(|root| arguments.keys().all(|key| root.field(key).is_some()))
                };
                match (declares_all(served), declares_all(common)) {
                    (true, false) => Some(served),
                    (false, true) => Some(common),
                    (false, false) if common.is_read_only() => Some(common),
                    _ => None,
                }
            }
        }
    }
}

/// The editor's `command` has chosen the tool. Its `create` never replaces a file, as `write` would.
pub fn drop_editor_command(attempt: &mut Attempt<'_>, arguments: &mut Object) -> OrRefusal {
    let target = attempt.target;
    let command = arguments.get("command").filter(|_| target.renamed && !target.declares("command"));
    let role = command.and_then(|command| role_of_editor_command(command.as_str()?));
    if role.is_none() || role != target.role() {
        return Ok(());
    }
    arguments.remove("command");
    let path = arguments.get("path").and_then(|path| Some(target.options.project?.resolve(path.as_str()?)));
    if role == Some(Role::Write) && path.is_some_and(|path| path.exists()) {
        let problem = format!("names a file that exists. Call `{}` to replace it.", target.tool.spec.name);
        return Err(Refusal::new(&WRONG_VALUE, problem).in_field("path"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::repair::tests::resolved;

    #[test]
    fn resolves_known_names() {
        assert_eq!(resolved("functions.Bash", r#"{"command":"a"}"#), Some("bash".into()));
        assert_eq!(resolved("RunJob", r#"{"arguments":{}}"#), Some("run_job".into()));
        assert_eq!(resolved("FindSymbol", r#"{"name_path":"a"}"#), Some("mcp__serena__find_symbol".into()));
        assert_eq!(resolved("Glob", r#"{"pattern":"a"}"#), Some("find".into()));
        assert_eq!(resolved("find_symbol", r#"{"name_path":"a"}"#), Some("mcp__serena__find_symbol".into()));
        assert_eq!(resolved("str_replace_editor", r#"{"command":"view","path":"a"}"#), Some("read".into()));
    }

    #[test]
    fn lets_the_fields_choose_between_a_server_and_the_host() {
        assert_eq!(resolved("list_dir", r#"{"relative_path":"a"}"#), Some("mcp__serena__list_dir".into()));
        assert_eq!(resolved("list_dir", r#"{"path":"a"}"#), Some("ls".into()));
        assert_eq!(resolved("list_dir", "{}"), None);
    }

    #[test]
    fn lets_the_pattern_choose_between_text_and_names() {
        let tool = |pattern| resolved("search_files", &format!(r#"{{"pattern":"{pattern}"}}"#));
        for pattern in ["pears", "fn .*load", "a.*b", "import.*.css", "**kwargs", r"os\\.path"] {
            assert_eq!(tool(pattern), Some("grep".into()), "{pattern}");
        }
        for pattern in ["*.md", "src/**/mod.rs", "test_*.py", "*test*", "*.{js,ts}"] {
            assert_eq!(tool(pattern), Some("find".into()), "{pattern}");
        }
        assert_eq!(tool("notes.md"), None);
        assert_eq!(resolved("search_files", r#"{"pattern":"a","excludePatterns":[]}"#), None);
        assert_eq!(resolved("search_files", r#"{"regex":"notes.md"}"#), Some("grep".into()));
        assert_eq!(resolved("search_files", r#"{"pattern":"os.path","include":"*.py"}"#), Some("grep".into()));
    }

    #[test]
    fn reaches_nothing_else() {
        for name in
            ["mcp__staging__bash", "bsah", "apply_patch", "Deploy", "tools.deploy", "deploy", "str_replace_editor"]
        {
            assert_eq!(resolved(name, r#"{"command":"a"}"#), None, "{name}");
        }
    }
}
