use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::testing::seeded;

const GO: &str = "func f() {\n\tsum := 0\n\tfor x := range xs {\n\t\tsum += x\n\t}\n}\n";
const PY: &str = "def tare():\n    return 0\n\n\ndef weigh(kg):\n    if kg < 0:\n        return None\n    return kg\n";
const LIST: &str = "# Orchard\nplant pears\nwater plums\nsay \"figs\"\n";
const FOOTER: &str = "\n\n[3 more lines in file. Use offset=4 to continue.]";

/// The file after the anchored edit.
fn apply(file: &str, old: &str, new: &str) -> Option<String> {
    let Anchored { old_text, new_text, .. } = anchor(file, &[(old, new)]).pop()??;
    let text = matching::content(file);
    assert_eq!(fuzzy(&text).matches(&fuzzy(&old_text)).count(), 1);
    Some(text.replacen(&old_text, &new_text, 1))
}

#[track_caller]
fn check(file: &str, (old, new): (&str, &str), (meant_old, meant_new): (&str, &str)) {
    assert!(file.contains(meant_old));
    assert_eq!(apply(file, old, new), Some(file.replacen(meant_old, meant_new, 1)));
}

#[test]
fn carries_indentation() {
    check(GO, ("    sum := 0", "    if a {\n        b()\n    }"), ("\tsum := 0", "\tif a {\n\t\tb()\n\t}"));
    check(GO, ("        sum += x", "        a()\n    b()"), ("\t\tsum += x", "\t\ta()\n\tb()"));
    check(GO, ("    sum := 0", "    /*\n     * a\n     */"), ("\tsum := 0", "\t/*\n\t * a\n\t */"));
    check(GO, ("    sum := 0\n", ""), ("\tsum := 0\n", ""));
    check(PY, ("\treturn 0", "\tif a:\n\t\tb()"), ("return 0", "if a:\n        b()"));
    check(PY, ("      return 0", "      f(a,\n           b)"), ("return 0", "f(a,\n         b)"));
    let deep = "a {\n    b {\n        c\n        d\n";
    check(deep, ("  c\n  d", "  c\n  e\n}"), ("d", "e\n    }"));
    check(deep, ("\t\t\td", "\t\t\te\n\t\t}"), ("d", "e\n    }"));
    let nested = ("if kg < 0:\n        return None", "if kg < 0:\n        if a:\n            b()");
    check(PY, ("if kg < 0:\n    return None", "if kg < 0:\n    if a:\n        b()"), nested);
    check(PY, ("  if kg < 0:\n    return None", "  if kg < 0:\n    if a:\n      b()"), nested);
    assert_eq!(apply("\u{feff}a\r\n\tb\r\n", "a\r\n  b", "a\r\n  c").unwrap(), "a\n\tc\n");
}

#[test]
fn carries_blank_lines() {
    check(PY, ("return 0\n\ndef weigh", "return 1\n\ndef lift"), ("0\n\n\ndef weigh", "1\n\n\ndef lift"));
    check(PY, ("  return 0\ndef weigh(kg):", "  return 0\ndef weigh(g):"), ("weigh(kg)", "weigh(g)"));
    check(PY, ("0\n\ndef weigh", "0\n\nA = 1\n\ndef weigh"), ("def weigh", "A = 1\n\n\ndef weigh"));
    check(LIST, ("plant pears\n\nwater plums", "plant figs\n\nwater plums"), ("pears", "figs"));
    check(LIST, ("\n\nplant pears\n\n", "\n\nplant figs\n\n"), ("pears", "figs"));
    check("a\nb", ("b\n", "c\n"), ("b", "c"));
}

#[test]
fn keeps_an_added_line_on_its_side_of_a_dropped_gap() {
    let old = "    return 0\ndef weigh(kg):";
    check(PY, (old, "    return 0\n    # end\ndef weigh(kg):"), ("return 0", "return 0\n    # end"));
    check(PY, (old, "    return 0\ndef lift():\n    a()"), ("weigh(kg):", "lift():\n    a()"));
    check("a = 1\n\nb = 2\n", ("a = 1\nb = 2", "a = 1\nb = 3\nc = 4"), ("2", "3\nc = 4"));
    for new in ["a = 1\nx\nb = 2", "a = 1\nx\nb = 3", "a = 0\nx\nb = 2", "a = 1\nif x:\n  b = 2"] {
        assert_eq!(apply("a = 1\n\nb = 2\n", "a = 1\nb = 2", new), None, "{new}");
    }
    assert_eq!(apply(PY, old, "    return 0\n@cached\ndef weigh(kg):"), None);
    assert_eq!(apply("a\n\nb\nc\n", "a\nb\nc", "a\nx\nb"), None);
}

#[test]
fn declines_another_style_where_the_edit_shows_no_indentation() {
    check(GO, ("1: func f() {", "1: func f() {\n2: \ta()"), ("f() {", "f() {\n\ta()"));
    assert_eq!(apply(GO, "1: func f() {", "1: func f() {\n2:     a()"), None);
    assert_eq!(apply("all:\n\techo\n\nX = 1\n", "4: X = 1", "ifndef D\n  X = 2\nendif"), None);
    check(GO, ("1: func f() {", "/*\n * a\n */\nfunc g() {"), ("func f", "/*\n * a\n */\nfunc g"));
    assert_eq!(apply("a:\n\tb\nif c\n  d\n", "1: a:", "if e\n  f\na:"), None);
    assert_eq!(apply("A = b \\\n  c\nall:\n", "3: all:", "all:\n\tcc"), None);
}

#[test]
fn takes_no_alignment_for_a_level() {
    let file = "def f():\n    if a:\n        b = g(c,\n              d)\n        e()\n";
    let aligned = "    b = g(c,\n          d)";
    check(file, (aligned, &aligned.replace('d', "x")), ("d)", "x)"));
    check(file, ("\n            e()", "\n            foo(a,\n                b)"), ("e()", "foo(a,\n            b)"));
    for (why, file, old, new) in [
        ("a block", file, aligned, format!("{aligned}\n    if x:\n      y()")),
        ("a step out", file, aligned, format!("{aligned}\n  y()")),
        ("a bracket", file, "  if a:\n    b = g(c,", "  f(a,\n    b)\n  if a:\n    b = g(c,".into()),
        ("a step out", "a:\n  b:\n    c\n", "        c", "        f(a,\n                b)\n    d".into()),
        ("a closer", "a {\n    b\n        .c\n}\n", "\n    .c\n", "\n    .d\n}\n".into()),
        ("a bracket", GO, "    sum := 0", "    foo(a,\n        b)".into()),
        ("an item", "a:\n  b:\n    c: 1\n", "    b:\n        c: 1", "    b:\n        - d\n          e".into()),
        ("a lost margin", GO, "for x := range xs {\n        sum += x", "for {\n        a()\n}".into()),
        ("shift or width", GO, "    sum += x", "    a()\nb()".into()),
    ] {
        assert_eq!(apply(file, old, &new), None, "{why}: {new}");
    }
}

#[test]
fn removes_what_was_copied_along() {
    let limes = ("plums", "limes");
    for (second, third) in
        [("  2: ", "  3: "), ("2\t", "3\t"), ("2→", "3→"), ("02 | ", "03 | "), ("7:", "8:"), ("a.md-2- ", "a.md:3: ")]
    {
        let old = format!("{second}plant pears\n{third}water plums");
        check(LIST, (&old, &old.replace("plums", "limes")), limes);
        check(LIST, (&old, "plant pears\nwater limes"), limes);
    }
    check(PY, ("2:    return 0", "    return 1"), ("return 0", "return 1"));
    check(LIST, ("3: water plums", "3: water plums\nrest"), ("plums", "plums\nrest"));
    check(LIST, (&format!("3: water plums{FOOTER}"), &format!("3: water limes{FOOTER}")), limes);
    check(LIST, ("plums\n\n[Showing lines 1-3 of 9 (50.0KB limit). Use offset=4 to continue.]", "limes"), limes);
    check(LIST, (&format!("water plums{FOOTER}\n"), "water limes"), limes);
    check(LIST, (r#"\"figs\""#, r#"\"dates\""#), ("figs", "dates"));
}

#[test]
fn names_its_drifts_and_leaves_the_other_edits() {
    let edits = [("tare", "zero"), ("2: \treturn 0\n3:\n4: def weigh(kg):", "2: \treturn 1\n3:\n4: def weigh(kg):")];
    let [None, Some(anchored)] = &anchor(PY, &edits)[..] else { panic!() };
    assert_eq!(anchored.drifts, [Drift::LineNumbers, Drift::Indentation, Drift::BlankLines]);
}

#[test]
fn adds_context_where_pi_would_find_a_part_of_another_line() {
    check("\tgo(10)\n\t\tgo(1) // a\n\tgo(1)\n", ("  go(1)", "  go(2)"), ("go(1)\n", "go(2)\n"));
}

#[test]
fn declines() {
    for (why, file, old, new) in [
        ("Pi finds it", LIST, "say “figs”  ", "x"),
        ("Pi finds it", "a\r\nb\r\n", "a\nb", "x"),
        ("differs inside a line", GO, "    sum  := 0", "    x"),
        ("part of a line", GO, "    sum :=", "    x :="),
        ("part of a line", LIST, &format!("water{FOOTER}"), "x"),
        ("other nesting", PY, "if kg < 0:\nreturn None", "x"),
        ("other nesting", PY, "  if kg < 0:\n    return None\n    return kg", "  x = 1"),
        ("two places", "a:\n  b\nc:\n    b\n", "\tb", "\tx"),
        ("only whitespace changes", PY, "\treturn kg", "\t\treturn kg"),
        ("newText is there", PY, "\treturn 0", "return kg"),
        ("inserted before", GO, "  sum := 0", "  sum := 0\n  for x := range xs {"),
        ("left of the margin", PY, "        def tare():", "        def t():\n    x = 1"),
        ("newText in the file's style", GO, "    sum := 0", "\tsum := 1"),
        ("newText in the file's style", PY, "def tare():\n  return 0", "def tare():\n    return 1"),
        ("shift or width", PY, "\n    return None", "\n    return 1\nx = 1"),
        ("a key", "m = {\n  1: [\n    a,\n  ]\n}", "5: a,", "5: b,"),
        ("half a level out", PY, "\n  return None", "\n  f(a,\n      b)\nx = 1"),
        ("a key", "a,\n", "403: a,", "403: b,"),
        ("numbers out of order", LIST, "2: plant pears\n9: water plums", "x"),
        ("padded line", LIST, "2: plant pears", "2: plant pears\n   rest"),
        ("escape may be meant", LIST, r#"say \"figs\""#, r#"say "a \"b\"""#),
        ("blank", LIST, "\t\n\n\n", "x"),
    ] {
        assert_eq!(apply(file, old, new), None, "{why}: {old}");
    }
}

/// Quadratic work here would take minutes.
#[test]
fn searches_a_large_file_of_near_matches() {
    let file = "\ta()\n".repeat(100_000) + "\tb()\n";
    let old = "  a()\n".repeat(10_000);
    assert_eq!(apply(&file, &old, "x"), None);
    assert_eq!(apply(&file, &format!("{old}  b()"), &format!("{old}  c()")), Some(file.replace('b', "c")));
}

/// Lines as their depth and the blank lines above them. Each is at most one level deeper than the one before.
fn outline() -> impl Strategy<Value = Vec<(usize, usize)>> {
    prop::collection::vec((0..4_usize, select(vec![0, 0, 0, 1, 2])), 4..12).prop_map(|mut lines| {
        let mut deepest = 0;
        for (depth, _) in &mut lines {
            *depth = deepest.min(*depth);
            deepest = *depth + 1;
        }
        lines
    })
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_drifted_edit_changes_only_what_was_meant(
        outline in outline(),
        (start, count) in (0..3_usize, 1..5_usize),
        (real, sent) in (select(vec!["\t", "  ", "    "]), select(vec!["\t", "  ", "    "])),
        (shift, most_blanks) in (0..2_usize, 0..3_usize),
        (numbered, escaped, footer, nests) in any::<(bool, bool, bool, bool)>(),
    ) {
        let end = outline.len().min(start + count);
        let render = |range: Range<usize>, is_sent: bool, is_edited: bool| {
            let mut lines = Vec::new();
            for index in range.clone() {
                let (depth, blanks) = outline[index];
                let indent = |depth: usize| if is_sent { sent.repeat(depth + shift) } else { real.repeat(depth) };
                if index > range.start {
                    lines.extend(vec![String::new(); if is_sent { blanks.min(most_blanks) } else { blanks }]);
                }
                let is_target = is_edited && index == end - 1;
                lines.push(format!("{}{}(\"{index}\")", indent(depth), if is_target { "new" } else { "old" }));
                lines.extend((is_target && nests).then(|| indent(depth + 1) + "inner()"));
            }
            if is_sent && numbered {
                lines = (start + 1..).zip(lines).map(|(number, line)| format!("{number:4}\t{line}")).collect();
            }
            let text = lines.join("\n");
            let text = if is_sent && escaped { text.replace('"', "\\\"") } else { text };
            if is_sent && footer { text + FOOTER } else { text }
        };
        let file = |is_edited| format!("{}\nend\n{real}end\n", render(0..outline.len(), false, is_edited));
        let (old, new) = (render(start..end, true, false), render(start..end, true, true));
        let hides_its_style = outline[start..end].iter().all(|&(depth, _)| sent.repeat(depth + shift) == real.repeat(depth));
        prop_assume!(!file(false).contains(&old) && (sent == real || !hides_its_style));
        prop_assert_eq!(apply(&file(false), &old, &new), Some(file(true)), "{:?} to {:?}", old, new);
        prop_assert_eq!(apply(&file(true), &old, &new), None);
    }

    #[test]
    fn an_aligned_line_stays_aligned_or_the_edit_stays_as_sent(
        (real, sent) in (select(vec!["\t", "  ", "    "]), select(vec!["\t", "  ", "    "])),
        (shift, name, shows_two_levels) in (0..2_usize, "f{1,8}", any::<bool>()),
    ) {
        let render = |unit: &str, shift: usize, is_edited: bool| {
            let (outer, inner) = (unit.repeat(1 + shift), unit.repeat(2 + shift));
            let call = format!("{outer}{name}(a,\n{outer}{}b)", " ".repeat(name.len() + 1));
            let above = if shows_two_levels { format!("{inner}x()\n") } else { String::new() };
            above + &if is_edited { call } else { format!("{outer}y()") }
        };
        let file = |is_edited| format!("a:\n{real}b:\n{}\n", render(real, 0, is_edited));
        let result = apply(&file(false), &render(sent, shift, false), &render(sent, shift, true));
        prop_assert!(result.as_ref().is_none_or(|result| *result == file(true)), "{:?}", result);
    }
}
