//! Real source as a file's content, sent without its escapes: most is read rightly, and none wrongly.

use std::fs;
use std::path::Path;

use super::*;

const SNIPPETS: usize = 1000;

/// Source that others wrote, and that changes only with the version of Pi in `package.json`.
const PI_EXAMPLES: &str = "node_modules/@earendil-works/pi-coding-agent/examples";

/// Runs of whole lines from the files under `SOURCE_FOLDER`, or else from Pi's examples.
fn snippets() -> Vec<String> {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join(PI_EXAMPLES);
    let folder = std::env::var_os("SOURCE_FOLDER").map_or(examples, Into::into);
    let entries = ignore::WalkBuilder::new(&folder).standard_filters(false).sort_by_file_name(Ord::cmp).build();
    let texts = entries.flatten().filter_map(|entry| fs::read_to_string(entry.path()).ok());
    let files: Vec<_> = texts.filter(|text| text.contains('\n')).collect();
    assert!(!files.is_empty(), "no source in {}: run `npm ci`", folder.display());
    let mut random = fastrand::Rng::with_seed(0x5eed);
    let snippet = |_| {
        let lines: Vec<_> = files[random.usize(..files.len())].split_inclusive('\n').collect();
        lines.iter().skip(random.usize(..lines.len())).take(random.usize(1..=20)).copied().collect::<String>()
    };
    (0..)
        .map(snippet)
        .filter(|snippet| snippet.contains(['"', '\\']) && snippet.contains('\n'))
        .take(SNIPPETS)
        .collect()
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

fn check(form: &str, escape: fn(&str) -> String) {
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
        println!("{form}: {right} of {SNIPPETS} right, {} wrong", wrong.len());
    }
    assert!(wrong.is_empty() && right * 100 >= SNIPPETS * 70, "{wrong:#?}");
}

#[test]
fn with_raw_quotes_most_is_right_and_none_is_wrong() {
    check("raw quotes", with_raw_quotes);
}

#[test]
fn with_nothing_escaped_most_is_right_and_none_is_wrong() {
    check("nothing escaped", str::to_owned);
}
