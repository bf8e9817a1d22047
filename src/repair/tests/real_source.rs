//! Real source as a file's content, sent without its escapes: most is read rightly, and none wrongly.

use std::fs;
use std::path::Path;

use super::*;

const SNIPPETS: usize = 1000;

/// Runs of whole lines from the files under `SOURCE_FOLDER`, or else from this project's own.
fn snippets() -> Vec<String> {
    let own = ["src", "js"].map(|folder| Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).to_vec();
    let folders = std::env::var_os("SOURCE_FOLDER").map_or(own, |folder| vec![folder.into()]);
    let entries =
        folders.iter().flat_map(|folder| ignore::WalkBuilder::new(folder).sort_by_file_name(Ord::cmp).build());
    // Our tests are left out: they are full of broken calls.
    let sources = entries.flatten().filter(|entry| !entry.path().with_extension("").iter().any(|name| name == "tests"));
    let texts = sources
        .filter_map(|entry| Some(fs::read_to_string(entry.path()).ok()?.split("#[cfg(test)]").next()?.to_owned()));
    let files: Vec<_> = texts.filter(|text| text.contains('\n')).collect();
    let mut random = fastrand::Rng::with_seed(0x5eed);
    let snippet = |_| {
        let lines: Vec<_> = files[random.usize(..files.len())].split_inclusive('\n').collect();
        lines.iter().skip(random.usize(..lines.len())).take(random.usize(1..=20)).copied().collect::<String>()
    };
    (0..).map(snippet).filter(|snippet| snippet.contains('"')).take(SNIPPETS).collect()
}

fn with_raw_quotes(source: &str) -> String {
    let escaped = source.split('"').map(|part| Json::from(part).to_string());
    escaped.map(|part| part[1..part.len() - 1].to_owned()).collect::<Vec<_>>().join("\"")
}

/// What would be written.
fn written(text: &str) -> Vec<String> {
    let verdict = judge_with("write", Arguments::Text(Text::Owned(text.into())), true);
    let content = |call: &crate::value::Object| call.get("content").and_then(Value::as_str).map(String::from);
    verdict.arguments.iter().filter(|_| verdict.runs()).filter_map(content).collect()
}

fn check(escape: fn(&str) -> String) {
    let (mut right, mut wrong) = (0, Vec::new());
    let open = |source: &str| format!(r#"{{"path": "a", "content": "{}"#, escape(source));
    let closer = regex::Regex::new(r#""[\s,\]]*\}"#).unwrap();
    for source in snippets() {
        let whole = open(&source) + "\"}";
        match &written(&whole)[..] {
            [] => {}
            [content] if *content == source => right += 1,
            _ => wrong.push(whole),
        }
        // Only a cut after a `"}` can look whole. One after the source's first quote needs no repair, and cannot be seen.
        let cuts = source.match_indices(['}', ']', ',', '>', '\n']).map(|(at, _)| &source[..=at]);
        let can_be_seen = |cut: &&str| {
            closer.is_match(cut) && cut.trim_end_matches(['}', ']', ',', ' ', '\n']).trim_end_matches('"').contains('"')
        };
        wrong.extend(cuts.filter(can_be_seen).map(open).filter(|cut| !written(cut).is_empty()));
    }
    #[expect(clippy::print_stdout, reason = "the docs' figures come from here")]
    {
        println!("{right} of {SNIPPETS} right, {} wrong", wrong.len());
    }
    assert!(wrong.is_empty() && right * 100 >= SNIPPETS * 70, "{wrong:#?}");
}

#[test]
fn with_raw_quotes_most_is_right_and_none_is_wrong() {
    check(with_raw_quotes);
}

#[test]
fn with_nothing_escaped_most_is_right_and_none_is_wrong() {
    check(str::to_owned);
}
