//! The call of a dedicated tool that does what a shell command does.

use globset::GlobBuilder;
use serde_json::json;

use super::options::{CommandArguments, KnownOption};
use super::pattern::{is_valid_in_rg, reads_the_same};
use crate::project::ignored::{aims_at_ignored, has_links, is_ignored};
use crate::project::{DiskEntry, Project};
use crate::serena::Suggestion;

const LS_OPTIONS: [KnownOption; 3] =
    [KnownOption('a', "all", false), KnownOption('A', "almost-all", false), KnownOption('1', "1", false)];

/// `grep` has all but the last three, and `rg` all but the first five.
const SEARCH_OPTIONS: [KnownOption; 14] = [
    KnownOption('r', "recursive", false),
    KnownOption('R', "dereference-recursive", false),
    KnownOption('E', "extended-regexp", false),
    KnownOption('I', "I", false),
    KnownOption(' ', "include", true),
    KnownOption('n', "line-number", false),
    KnownOption('H', "with-filename", false),
    KnownOption('i', "ignore-case", false),
    KnownOption('F', "fixed-strings", false),
    KnownOption('e', "regexp", true),
    KnownOption('C', "context", true),
    KnownOption('g', "glob", true),
    KnownOption(' ', "hidden", false),
    KnownOption(' ', "no-heading", false),
];

/// `words` is a simple command. `None` unless the tool's call finds the same.
pub fn replacement(words: &[String], project: &Project) -> Option<Suggestion> {
    let (program, rest) = words.split_first()?;
    match program.as_str() {
        "cat" => cat(&CommandArguments::parse(rest, &[KnownOption('n', "number", false)])?, project),
        "head" => head(rest, project),
        "ls" => ls(&CommandArguments::parse(rest, &LS_OPTIONS)?, project),
        "grep" => search(CommandArguments::parse(rest, &SEARCH_OPTIONS[..11])?, true, project),
        "rg" => search(CommandArguments::parse(rest, &SEARCH_OPTIONS[5..])?, false, project),
        "find" => find(rest, project),
        _ => None,
    }
}

/// Where an operand leads, unless Pi's tools would read it differently from the system.
fn locate(path: &str, project: &Project) -> Option<DiskEntry> {
    let is_plain = !path.is_empty() && path != "-" && !path.starts_with(['~', '@']);
    let real = DiskEntry::at(&project.root().join(path))?;
    (is_plain && DiskEntry::at(&project.resolve(path))? == real).then_some(real)
}

/// The only operand, or the working folder when there is none.
fn one_place<'a>(operands: &[&'a str]) -> Option<&'a str> {
    (operands.len() <= 1).then(|| operands.first().copied().unwrap_or("."))
}

fn one_file<'a>(arguments: &CommandArguments<'a>, project: &Project) -> Option<&'a str> {
    one_place(&arguments.operands).filter(|path| locate(path, project).is_some_and(|file| file.is_file))
}

fn cat(arguments: &CommandArguments, project: &Project) -> Option<Suggestion> {
    Some(Suggestion::new("read", json!({"path": one_file(arguments, project)?})))
}

fn count(text: &str) -> Option<u32> {
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok())?
}

fn head(words: &[String], project: &Project) -> Option<Suggestion> {
    let mut words = words.to_vec();
    if words.first()?.strip_prefix('-').and_then(count).is_some() {
        words[0].insert(1, 'n');
    }
    let arguments = CommandArguments::parse(&words, &[KnownOption('n', "lines", true)])?;
    let limit = count(arguments.value("lines").unwrap_or("10")).filter(|&limit| limit > 0)?;
    Some(Suggestion::new("read", json!({"path": one_file(&arguments, project)?, "offset": 1, "limit": limit})))
}

fn ls(arguments: &CommandArguments, project: &Project) -> Option<Suggestion> {
    let path = one_place(&arguments.operands)?;
    locate(path, project)?.is_folder.then(|| Suggestion::new("ls", json!({"path": path})))
}

/// Where a search starts, unless it is aimed at ignored files.
fn searchable(path: &str, name: Option<&str>, ignore_case: bool, project: &Project) -> Option<DiskEntry> {
    let place = locate(path, project)?;
    if is_ignored(&DiskEntry::at(project.root())?.path, &place.path) {
        return None;
    }
    let Some(name) = name else { return Some(place) };
    // What is left means the same to `find`, `grep`, `fd` and `rg`.
    let is_portable = !name.is_empty() && !name.contains(['/', '\\', '[', '{', '}', '!']) && !name.contains("**");
    let glob = GlobBuilder::new(name).case_insensitive(ignore_case).build().ok()?.compile_matcher();
    (is_portable && place.is_folder && !aims_at_ignored(&place.path, &glob)).then_some(place)
}

fn search(mut arguments: CommandArguments, is_grep: bool, project: &Project) -> Option<Suggestion> {
    let pattern = match arguments.value("regexp") {
        Some(pattern) => pattern,
        None => (!arguments.operands.is_empty()).then(|| arguments.operands.remove(0))?,
    };
    let (literal, extended) = (arguments.has("fixed-strings"), arguments.has("extended-regexp"));
    let is_same = match (literal, is_grep) {
        (true, _) => !extended,
        (false, true) => reads_the_same(pattern, extended),
        (false, false) => is_valid_in_rg(pattern),
    };
    if !is_same || pattern.is_empty() || pattern.contains('\n') {
        return None;
    }
    let path = one_place(&arguments.operands)?;
    let glob = arguments.value("include").or(arguments.value("glob"));
    let place = searchable(path, glob, false, project)?;
    if !place.is_file && !descends(&arguments, is_grep, &place) {
        return None;
    }

    let mut call = json!({"pattern": pattern, "path": path});
    if let Some(glob) = glob {
        call["glob"] = glob.into();
    }
    for (field, wanted) in [("ignoreCase", arguments.has("ignore-case")), ("literal", literal)] {
        if wanted {
            call[field] = true.into();
        }
    }
    if let Some(lines) = arguments.value("context") {
        call["context"] = count(lines)?.into();
    }
    Some(Suggestion::new("grep", call))
}

/// Whether the command searches a folder as the tool does, which follows no links.
fn descends(arguments: &CommandArguments, is_grep: bool, folder: &DiskEntry) -> bool {
    let follows_links = arguments.has("dereference-recursive");
    folder.is_folder && if follows_links { !has_links(&folder.path) } else { !is_grep || arguments.has("recursive") }
}

fn find(words: &[String], project: &Project) -> Option<Suggestion> {
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let (operands, mut tests) = words.split_at(words.iter().take_while(|word| !word.starts_with('-')).count());
    let (mut name, mut ignore_case) = (None, false);
    while !tests.is_empty() {
        tests = match tests {
            ["-type", "f", rest @ ..] => rest,
            [test @ ("-name" | "-iname"), glob, rest @ ..] if name.is_none() => {
                (name, ignore_case) = (Some(*glob), *test == "-iname");
                rest
            }
            ["-print"] => &[],
            _ => return None,
        };
    }
    let path = one_place(operands)?;
    let folder = searchable(path, name, ignore_case, project)?;
    // The tool ignores letter case when its pattern has no capitals.
    let pattern = name.map_or("*".into(), |name| if ignore_case { name.to_lowercase() } else { name.into() });
    folder.is_folder.then(|| Suggestion::new("find", json!({"pattern": pattern, "path": path})))
}

#[cfg(test)]
mod tests {
    use super::super::shell::simple_command;
    use super::*;
    use crate::serena::fixtures::folder;

    fn replace_all(lines: &str) -> Vec<(&str, Option<Suggestion>)> {
        let files = ["a.md", "b.md", "src/app.js", "deps/dep/index.js", "app.log", ".env", ".env.example", ".git/HEAD"];
        let mut files = files.map(|path| (path, "")).to_vec();
        files.push((".gitignore", "deps\n*.log\n.env\n"));
        let folder = folder(&files);
        let project = Project::new(folder.path());
        lines.split(';').map(|line| (line.trim(), replacement(&simple_command(line).unwrap(), &project))).collect()
    }

    #[test]
    fn names_the_call_that_does_the_same() {
        let replaced = replace_all(
            "cat -- app.log; cat -n a.md; head a.md; head -5 a.md; head -n5 a.md; head a.md --lines=5; ls; ls -a1 deps;
             grep -n x a.md; grep -rniF 'x(' src; grep -RE -e '-a|b' -C2; grep -r x . --include '*.js';
             rg 'a\\|b'; rg -g '*.md' x; find; find src -type f; find . -iname 'A.*' -print; find . -name '*.js';
             find . -name '*.rs'",
        );
        let lines = replaced.iter().map(|(line, call)| format!("{line}\n  {}", call.as_ref().expect(line)));
        insta::assert_snapshot!(lines.collect::<Vec<_>>().join("\n"));
    }

    #[test]
    fn leaves_what_the_tools_cannot_do() {
        let replaced = replace_all(
            "cat; cat -; cat a.md -; cat a.md b.md; cat -A a.md; cat src; cat absent; cat /dev/null; head; head -c 8 a.md;
             head -n -2 a.md; head -n 0 a.md; head -n +2 a.md; ls a.md; ls -l; ls -R; ls src deps; ls absent;
             grep x; grep x src; grep -v x a.md; grep -rl x .; grep -A2 x a.md; grep -e a -e b a.md; grep x a.md b.md;
             grep 'a\\|b' a.md; grep 'x(' a.md; grep -r x deps/dep; grep x app.log; grep -r x .git;
             grep -r --include='*.log' x .; rg; rg -rn x; rg -uu x; rg -t js x; rg 'x('; rg -g '!*.md' x; rg --files;
             find deps; find . -type d; find . -maxdepth 1; find . -name '*.log'; find . -name '.env*';
             find . -name index.js; find . -name a -name b; find . ! -name a; find . -name '{a,b}.md'; find a.md;
             find . -name a.md -delete; find . -print -name a.md; tail a.md",
        );
        assert_eq!(replaced.into_iter().filter(|(_, call)| call.is_some()).collect::<Vec<_>>(), []);
    }
}
