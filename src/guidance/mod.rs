//! The system-prompt section that tells a model which tool suits which job.

use crate::serena::{Serena, Toolset};

/// The tools that do simple file work, each under the hosts' names and with its job.
const FILE_TOOLS: [(&[&str], &str); 4] = [
    (&["ls", "list"], "list folders"),
    (&["grep"], "search text"),
    (&["find", "glob"], "find files"),
    (&["read"], "view files"),
];
const INVENTED_NAMES: [&str; 2] = ["read_file", "search_files"];

/// The section for one set of tools, or `None` when it would have nothing to recommend.
pub fn section(toolset: &Toolset) -> Option<String> {
    let has = |name: &str| toolset.is_active(name);
    let serena = toolset.serena();
    let active = |names: &[&'static str]| names.iter().copied().find(|name| has(name));
    let present: Vec<_> = FILE_TOOLS.iter().filter_map(|(names, job)| Some((active(names)?, job))).collect();
    let absent: Vec<_> = FILE_TOOLS.iter().filter(|(names, _)| active(names).is_none()).collect();
    let shell = active(&["bash", "shell"]);
    let takes_paths = !present.is_empty() || has("edit") || has("write") || serena.is_some();
    if !takes_paths && shell.is_none() {
        return None;
    }

    let mut rules = vec![exact_names(toolset)];
    if let Some(serena) = serena {
        rules.push(prefer_serena(serena));
        if has("read") {
            rules.push(
                "Use `read` once Serena has found the region (its lines start at 0, `offset` at 1), or for docs, \
                 configuration and other files that are not code."
                    .into(),
            );
        }
    }
    if !present.is_empty() {
        let uses = list(present.iter().map(|(name, job)| format!("`{name}` to {job}")), "and");
        rules.push(format!("Use {uses}{}.", if shell.is_some() { " instead of the shell" } else { "" }));
    }
    if let Some(shell) = shell {
        const COMMANDS: &str = "real commands: tests, builds, git, package managers and processes";
        rules.push(if absent.is_empty() {
            format!("Use `{shell}` only for {COMMANDS}.")
        } else {
            let jobs = list(absent.iter().map(|(_, job)| (*job).to_owned()), "and");
            format!("Use `{shell}` for {COMMANDS}. It is also the way to {jobs}.")
        });
    }
    if takes_paths {
        rules.push("A path field takes a plain filesystem path, such as docs/plan.md, never a Markdown link.".into());
    }
    if has("edit") {
        rules.push("Inspect a file with the right tool first, then change it with `edit`.".into());
    }
    Some(format!("<tool_selection>\n- {}\n</tool_selection>", rules.join("\n- ")))
}

fn exact_names(toolset: &Toolset) -> String {
    let invented = INVENTED_NAMES.iter().filter(|name| !toolset.is_registered(name));
    let examples = list(invented.map(|name| format!("`{name}`")), "or");
    let such_as = if examples.is_empty() { "" } else { ", such as " };
    let place = if toolset.scripts_only() { ", from a `codemode` script" } else { "" };
    format!("Call tools by their exact names{place}. Never invent a name{such_as}{examples}.")
}

fn prefer_serena(serena: &Serena) -> String {
    format!("Prefer Serena's semantic tools to navigate code, find references and refactor. {}", serena.usage())
}

fn list(items: impl Iterator<Item = String>, conjunction: &str) -> String {
    let mut items: Vec<_> = items.collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {conjunction} {last}", items.join(", ")) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::serena::fixtures::{BUILT_IN, CONNECTIONS, toolset};

    #[test]
    fn reads_well_for_each_set_of_tools() {
        let plain = ["read bash edit write", BUILT_IN, "bash", "read read_file"].map(str::to_owned);
        let with_serena = CONNECTIONS.map(|tools| format!("{BUILT_IN} {tools}"));
        let sections = plain.iter().chain(&with_serena).map(|tools| format!("# {tools}\n{}", guidance(tools)));
        insta::assert_snapshot!(sections.collect::<Vec<_>>().join("\n\n"));
    }

    #[test]
    fn is_absent_without_a_relevant_tool() {
        assert_eq!(section(&toolset("")), None);
        assert_eq!(section(&toolset("web_search mcp__serena__read_memory")), None);
    }

    fn guidance(tools: &str) -> String {
        section(&toolset(tools)).unwrap_or_default()
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn is_short_names_only_active_tools_and_ignores_their_order(
            active in proptest::sample::subsequence(BUILT_IN.split(' ').collect::<Vec<_>>(), 0..=7),
            connection in proptest::option::of(proptest::sample::select(&CONNECTIONS)),
            padding in 0..80_usize,
        ) {
            let serena = connection.unwrap_or_default().replace("__serena", &format!("__serena{}", "x".repeat(padding)));
            let mut tools: Vec<_> = active.iter().copied().chain(serena.split(' ')).collect();
            let text = guidance(&tools.join(" "));
            prop_assert!(text.len() <= 1600);
            prop_assert!(connection.is_some() || !text.to_lowercase().contains("serena"));
            for name in BUILT_IN.split(' ').filter(|name| !active.contains(name)) {
                let mention = format!("`{name}`");
                prop_assert!(!text.contains(&mention));
            }
            tools.reverse();
            prop_assert_eq!(guidance(&tools.join(" ")), text);
        }
    }
}
