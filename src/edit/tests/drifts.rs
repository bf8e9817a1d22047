//! Generated edits of source in six languages, sent with drifted whitespace. One may be declined, but none may be wrong.

use fastrand::Rng;

use super::{apply_after, reads};

#[derive(Clone, Copy)]
pub struct Sample<'a> {
    pub path: &'a str,
    pub text: &'a str,
    /// One level of its indentation.
    pub step: &'a str,
    /// The lines that open and close a block.
    pub block: [&'a str; 2],
    /// A string whose later lines stand at the margin.
    pub string: &'a str,
}

macro_rules! sample {
    ($name:literal) => {
        include_str!(concat!("samples/", $name, ".txt"))
    };
}

#[rustfmt::skip]
pub const SAMPLES: [Sample; 6] = [
    Sample { path: "a.py", text: sample!("python"), step: "    ", block: ["if quince:", ""], string: "q = \"\"\"\nquince\n\"\"\"" },
    Sample { path: "a.go", text: sample!("go"), step: "\t", block: ["if quince {", "}"], string: "q := `\nquince\n`" },
    Sample { path: "a.js", text: sample!("javascript"), step: "  ", block: ["if (quince) {", "}"], string: "q = `\nquince\n`;" },
    Sample { path: "a.rs", text: sample!("rust"), step: "    ", block: ["if quince {", "}"], string: "q(\"\nquince\n\");" },
    Sample { path: "a.yml", text: sample!("yaml"), step: "  ", block: ["quince:", ""], string: "quince: 1" },
    Sample { path: "a.sh", text: sample!("shell"), step: "\t", block: ["if quince; then", "fi"], string: "cat <<END\nquince\nEND" },
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Drift {
    /// Each level is written in this way.
    Style(&'static str),
    Deeper,
    /// The margin that all lines share is left out.
    NoMargin,
    NoFirstIndent,
    NoBlankLines,
    OneLine,
    SingleSpaces,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scenario {
    BothDrifted,
    OnlyOld,
    OnlyNew,
    /// The lines were read, have changed since, and stand elsewhere at another depth.
    Stale,
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

fn drifted(text: &str, drift: Drift, step: &str, margin: &str) -> String {
    let each_line = |convert: &dyn Fn(&str) -> String| {
        text.split('\n')
            .map(|it| if it.is_empty() { String::new() } else { convert(it) })
            .collect::<Vec<_>>()
            .join("\n")
    };
    let spaced = |text: &str| indent_of(text).to_owned() + &text.split_whitespace().collect::<Vec<_>>().join(" ");
    match drift {
        Drift::Style(level) => each_line(&|line| indent_of(line).replace(step, level) + line.trim_start()),
        Drift::Deeper => each_line(&|line| [step, line].concat()),
        Drift::NoMargin => each_line(&|line| line.strip_prefix(margin).unwrap_or(line).into()),
        Drift::NoFirstIndent => drifted(text, Drift::NoBlankLines, step, margin).trim_start().into(),
        Drift::NoBlankLines => text.replace("\n\n\n", "\n").replace("\n\n", "\n"),
        Drift::OneLine => spaced(text),
        Drift::SingleSpaces => each_line(&spaced),
    }
}

/// `lines` with one change. A drift within lines goes with a changed word, since nothing tells how new lines are spaced.
fn changed(rng: &mut Rng, sample: &Sample, lines: &[&str], only_words: bool) -> Option<String> {
    let index = rng.usize(..lines.len());
    let (line, indent, step) = (lines[index], indent_of(lines[index]), sample.step);
    let word = rng.choice(line.split(|c: char| !c.is_alphanumeric()).filter(|it| it.len() > 1).collect::<Vec<_>>())?;
    let [open, close] = sample.block;
    let closer = if close.is_empty() { String::new() } else { format!("\n{indent}{close}") };
    let change = match if only_words { 0 } else { rng.u8(..9) } {
        0..3 => Some(line.replacen(word, "quince", 1)),
        3 => Some(format!("{indent}quince(1)\n{line}")),
        4 => Some(format!("{indent}quince(1)\n{indent}medlar(2)")),
        5 => Some(format!("{indent}{open}\n{step}{line}{closer}")),
        6 => Some(format!("{indent}{}\n{line}", sample.string)),
        7 => Some(format!("{line}\n{}quince(1)", indent.strip_prefix(step)?)),
        _ => None,
    };
    let (above, below) = (lines[..index].iter().copied(), lines[index + 1..].iter().copied());
    Some(above.chain(change.as_deref()).chain(below).collect::<Vec<_>>().join("\n"))
}

pub struct Trial {
    pub scenario: Scenario,
    pub is_right: bool,
    pub wrong: Option<String>,
}

pub fn trial(rng: &mut Rng, sample: &Sample) -> Option<Trial> {
    use Drift::{Deeper, NoBlankLines, NoFirstIndent, NoMargin, OneLine, SingleSpaces, Style};
    use Scenario::{BothDrifted, OnlyNew, OnlyOld, Stale};

    let all: Vec<_> = sample.text.split('\n').collect();
    let start = rng.usize(..all.len());
    let lines = all.get(start..start + rng.usize(1..9))?;
    let old = lines.join("\n");
    let styles = [Style("\t"), Style("  "), Style("    ")];
    let drift =
        rng.choice([&styles[..], &[Deeper, NoMargin, NoFirstIndent, NoBlankLines, OneLine, SingleSpaces]].concat())?;
    let scenario = rng.choice([BothDrifted, BothDrifted, OnlyOld, OnlyNew, Stale])?;
    let new = changed(rng, sample, lines, matches!(drift, OneLine | SingleSpaces))?;
    let is_trimmed = |text: &str| !text.starts_with('\n') && !text.ends_with('\n') && !text.is_empty();
    if !is_trimmed(&old) || !is_trimmed(&new) || sample.text.matches(&old).count() > 1 {
        return None;
    }
    let margin = old.lines().chain(new.lines()).filter(|it| !it.is_empty()).map(indent_of).min_by_key(|it| it.len())?;
    let drifted = |text: &str| drifted(text, drift, sample.step, margin);
    let (sent_old, sent_new) = match scenario {
        OnlyOld => (drifted(&old), new.clone()),
        OnlyNew => (old.clone(), drifted(&new)),
        Stale if rng.bool() => (old.clone(), new.clone()),
        BothDrifted | Stale => (drifted(&old), drifted(&new)),
    };
    let (mut read, mut file) = (sample.text.to_owned(), sample.text.to_owned());
    if scenario == Stale {
        let twin = self::drifted(&old, Deeper, sample.step, "");
        read = format!("{file}{}\n{twin}\n{}\n", sample.block[0], sample.block[1]);
        file = read.replacen(&old, &changed(rng, sample, lines, true)?.replace("quince", "sloe"), 1);
        // The model may have read only the start.
        read.truncate(if rng.bool() { sample.text.len() } else { read.len() });
    }
    if scenario != OnlyNew && file.contains(&sent_old) {
        return None;
    }
    let history = reads(sample.path, if scenario == Stale || rng.bool() { &read } else { "" });
    let result = apply_after(&history, sample.path, &file, &sent_old, &sent_new);
    // Where the host finds the text by itself, or where its place is gone, the edit must stay as it was sent.
    let meant = matches!(scenario, BothDrifted | OnlyOld).then(|| file.replacen(&old, &new, 1));
    // Nothing tells on which side of a change a blank line stood that neither text has.
    let moves_blanks = matches!(drift, NoBlankLines | NoFirstIndent) && old.lines().count() != new.lines().count();
    let same_lines = |left: &String, right: &String| {
        left.lines().filter(|it| !it.is_empty()).eq(right.lines().filter(|it| !it.is_empty()))
    };
    let is_right =
        result == meant || (moves_blanks && result.as_ref().zip(meant.as_ref()).is_some_and(|(a, b)| same_lines(a, b)));
    let wrong = result.filter(|_| !is_right).map(|result| {
        let got = result.split('\n').skip(start).take(new.lines().count() + 1).collect::<Vec<_>>().join("\n");
        format!(
            "{} {scenario:?} {drift:?}\n  old {sent_old:?}\n  new {sent_new:?}\nmeant {new:?}\n  got {got:?}",
            sample.path
        )
    });
    Some(Trial { scenario, is_right, wrong })
}

#[test]
#[allow(clippy::print_stdout, reason = "the docs quote these shares")]
fn no_generated_edit_lands_wrongly() {
    let mut rng = Rng::with_seed(0x5eed);
    let trials: Vec<_> = SAMPLES.iter().cycle().take(9_000).filter_map(|sample| trial(&mut rng, sample)).collect();
    let wrong: Vec<_> = trials.iter().filter_map(|trial| trial.wrong.as_deref()).collect();
    assert!(wrong.is_empty(), "{} wrong:\n{}", wrong.len(), wrong[..wrong.len().min(25)].join("\n\n"));
    for (scenario, least) in
        [(Scenario::BothDrifted, 65), (Scenario::OnlyOld, 40), (Scenario::OnlyNew, 100), (Scenario::Stale, 100)]
    {
        let trials = trials.iter().filter(|trial| trial.scenario == scenario);
        let (right, all) = (trials.clone().filter(|trial| trial.is_right).count(), trials.count());
        println!("{scenario:?}: {right} of {all} right");
        assert!(all > 200 && right * 100 >= all * least, "{scenario:?}: {right} of {all}");
    }
}
