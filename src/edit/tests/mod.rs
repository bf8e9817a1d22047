mod drifts;

use proptest::prelude::*;

use super::*;
use crate::history::Origin;
use crate::testing::seeded;

const GO: &str = "func f() {\n\tsum := 0\n\tfor x := range xs {\n\t\tsum += x\n\t}\n}\n";
const PY: &str = "def tare():\n    return 0\n\n\ndef weigh(kg):\n    if kg < 0:\n        return None\n    return kg\n";
const LIST: &str = "# Orchard\nplant pears\nwater plums\nsay \"figs\"\n";
const FOOTER: &str = "\n\n[3 more lines in file. Use offset=4 to continue.]";

fn edit<'a>(old: &'a str, new: &'a str) -> Edit<'a> {
    Edit { old, new, replaces_all: false }
}

fn reads(path: &str, text: &str) -> History {
    let mut history = History::default();
    history.add(Origin::Read(path.into()), text);
    history
}

/// The file after the anchored edit.
fn apply_after(history: &History, path: &str, file: &str, old: &str, new: &str) -> Option<String> {
    let Replacement { old_text, new_text } = anchor(Path::new(path), file, &[edit(old, new)], history).pop()??;
    let text = matching::content(file);
    assert_eq!(fuzzy(&text).matches(&fuzzy(&old_text)).count(), 1);
    Some(text.replacen(&old_text, &new_text, 1))
}

fn apply(path: &str, file: &str, old: &str, new: &str) -> Option<String> {
    apply_after(&History::default(), path, file, old, new)
}

/// Each case has the edit as sent, and then as it would be sent with the file's own text.
#[track_caller]
fn lands(path: &str, file: &str, cases: &[[&str; 4]]) {
    for [old, new, meant_old, meant_new] in cases {
        assert!(file.contains(meant_old));
        assert_eq!(apply(path, file, old, new), Some(file.replacen(meant_old, meant_new, 1)), "{old:?} to {new:?}");
    }
}

#[test]
fn carries_indentation() {
    lands(
        "a.go",
        GO,
        &[
            ["    sum := 0", "    if a {\n        b()\n    }", "\tsum := 0", "\tif a {\n\t\tb()\n\t}"],
            ["    sum := 0", "    /*\n     * a\n     */", "\tsum := 0", "\t/*\n\t * a\n\t */"],
            ["    sum := 0\n", "", "\tsum := 0\n", ""],
            ["sum += x\n}\n", "", "\t\tsum += x\n\t}\n", ""],
            ["    sum := 0\n    ", "", "\tsum := 0\n\t", ""],
            ["\\tsum := 0", "\\tsum := \"\\t\"", "0", "\"\\t\""],
            ["    sum := 0", "\tsum := 1", "0", "1"],
        ],
    );
    let nested = "if a:\n            b()";
    lands(
        "a.py",
        PY,
        &[
            ["\treturn 0", "\tif a:\n\t\tb()", "return 0", "if a:\n        b()"],
            ["if kg < 0:\n    return None", "if kg < 0:\n    if a:\n        b()", "return None", nested],
            ["  if kg < 0:\n    return None", "  if kg < 0:\n    if a:\n      b()", "return None", nested],
            ["def tare():\n  return 0", "def tare():\n    return 1", "return 0", "return 1"],
        ],
    );
    assert_eq!(apply("a", "\u{feff}a\r\n\tb\r\n", "a\r\n  b", "a\r\n  c").unwrap(), "a\n\tc\n");
}

#[test]
fn takes_no_continued_or_wrapped_line_for_a_level() {
    let (file, old) = ("def f():\n    x = g(a,\n          b)\n", "    x = g(a,\n              b)");
    lands("a.py", file, &[[old, &format!("{old}\n\ndef h():\n    pass"), "b)", "b)\n\ndef h():\n    pass"]]);
    let old = "if kg < 0:\n    return None";
    lands(
        "a.py",
        PY,
        &[
            [old, "if kg < 0:\n    if a:\n        return None", "return None", "if a:\n            return None"],
            [old, "if kg < 0:\n    stop(a,\n         b)", "return None", "stop(a,\n             b)"],
        ],
    );
    assert_eq!(apply("a.py", PY, "\n    return None", "\n    else:\n        return None"), None);
}

#[test]
fn reads_code_as_code_after_a_stray_quote() {
    lands("a.js", "t = /`/;\nf(\n  1\n);\n", &[["f(1);", "f(2);", "1", "2"]]);
}

#[test]
fn shifts_no_new_string() {
    for (path, string) in [
        ("a.sh", "cat << usage\nx\nusage"),
        ("a.rb", "puts <<-'end'\nx\nend"),
        ("a.lua", "f([[x\ny]])"),
        ("a.dart", "f('''\nx''')"),
        ("a.html", "<pre>\nx\n</pre>"),
    ] {
        let apply = |added| apply(path, "{\n  a;\n  b;\n}\n", "a;\nb;", &format!("a;\n{added}\nb;"));
        assert_eq!((apply(string), apply("c;").is_some()), (None, true), "{path}");
    }
}

#[test]
fn carries_blank_lines() {
    let joined = "    return 0\ndef weigh(kg):";
    lands(
        "a.py",
        PY,
        &[
            ["return 0\n\ndef weigh", "return 1\n\ndef lift", "0\n\n\ndef weigh", "1\n\n\ndef lift"],
            ["  return 0\ndef weigh(kg):", "  return 0\ndef weigh(g):", "weigh(kg)", "weigh(g)"],
            ["0\n\ndef weigh", "0\n\nA = 1\n\ndef weigh", "def weigh", "A = 1\n\n\ndef weigh"],
            [joined, "    return 0\n    # end\ndef weigh(kg):", "return 0", "return 0\n    # end"],
        ],
    );
    lands(
        "a.md",
        LIST,
        &[
            ["plant pears\n\nwater plums", "plant figs\n\nwater plums", "pears", "figs"],
            ["\n\nplant pears\n\n", "\n\nplant figs\n\n", "pears", "figs"],
        ],
    );
    lands("a", "a\nb", &[["b\n", "c\n", "b", "c"], ["b\n", "b\nc\n", "b", "b\nc"]]);
    lands("a.py", "a = 1\n\nb = 2\n", &[["a = 1\nb = 2", "a = 1\nb = 3\nc = 4", "2", "3\nc = 4"]]);
    for new in ["a = 1\nx\nb = 2", "a = 1\nx\nb = 3", "a = 0\nx\nb = 2", "a = 1\n@cached\nb = 2"] {
        assert_eq!(apply("a.py", "a = 1\n\nb = 2\n", "a = 1\nb = 2", new), None, "{new}");
    }
}

#[test]
fn keeps_the_files_line_breaks_and_spacing() {
    lands(
        "a.js",
        "x = a(\n  1,\n  2\n);\nif (n < m) { go(); }\ny = 1;\nz=a+b;\n",
        &[
            ["a(1, 2)", "a(1, 3)", "2", "3"],
            ["a(1, 2)", "a(1, 9, 2)", "2", "9,\n  2"],
            ["a(1, 2)", "a(1, 2, 3)", "2", "2, 3"],
            ["a(1, 2)", "a(1, 3).b()", "2\n)", "3\n).b()"],
            ["x = a(1, 2);", "x = a(1, 3);\nb();", "2\n);", "3\n);\nb();"],
            ["a(1, 2)", "c(1, 2)", "= a", "= c"],
            ["a(1, 2)", "a(2)", "1,\n  2", "2"],
            ["a(1, 2)", "a()", "\n  1,\n  2\n", ""],
            ["x = a(1, 2);", "throw b(3);", "x = a(\n  1,\n  2\n)", "throw b(3)"],
            ["x = a(1, 2);", "{\n  x = a(1, 2);\n}", "x = a(\n  1,\n  2\n);", "{\n  x = a(\n    1,\n    2\n  );\n}"],
            ["n<m", "n<=m", "<", "<="],
            ["if (n < m) {\n  go();\n}", "if (n < m) {\n  stop();\n}", "go", "stop"],
            ["y=1", "y=-1", "y = 1", "y = -1"],
            ["z = a + b", "z = a in b", "+", " in "],
        ],
    );
    lands("a.py", "x = f(a,\n      b)\n", &[["x = f(a, b)", "x = f(a, c)", "b", "c"]]);
    lands(
        "a.md",
        "Pick \"the ripe\npears\" and\nstore them.\n梨要\n冷藏。\n",
        &[
            [
                "\"the ripe pears\" and store",
                "\"the ripe plums\" and then store",
                "pears\" and\n",
                "plums\" and\nthen ",
            ],
            ["and store", "and - store", "and\n", "and - "],
            ["梨要冷藏。", "梨要冷冻。", "藏", "冻"],
        ],
    );
}

#[test]
fn keeps_what_pi_would_rewrite_in_plain_forms() {
    lands(
        "a.md",
        "甲（一）  it’s  \n  so… ripe\n",
        &[
            ["it's", "it's so", "it’s", "it’s so"],
            ["t's\n  so...", "t's\n  too\n  so...", "  so", "  too\n  so"],
            ["(一)", "(二)", "一", "二"],
            [" so... ", " no... ", "so", "no"],
            ["it's \n", "it's\n", "s  \n", "s\n"],
        ],
    );
}

#[test]
fn a_character_and_its_plain_form_make_the_same_words() {
    lands("a.md", "Pear™……ｶﾞｽ，한글 ok\n", &[["PearTM......ガス,한글 ok", "PearTM......ガス,한글 no", "ok", "no"]]);
    assert_eq!(apply("a.md", "한 글\n", "한글", "x"), None);
}

#[test]
fn leaves_loose_matches_that_would_overlap_once_anchored() {
    let edits = [edit("a'\n  ", "x\n  "), edit("  b'", "  y")];
    assert_eq!(anchor(Path::new("a"), "a’\n  b’\n", &edits, &History::default()), [None, None]);
}

#[test]
fn removes_what_was_copied_along() {
    for (second, third) in
        [("  2: ", "  3: "), ("2\t", "3\t"), ("2→", "3→"), ("02 | ", "03 | "), ("7:", "8:"), ("a.md-2- ", "a.md:3: ")]
    {
        let old = format!("{second}plant pears\n{third}water plums");
        let news = [&old.replace("plums", "limes"), "plant pears\nwater limes"];
        lands("a.md", LIST, &news.map(|new| [&old, new, "plums", "limes"]));
    }
    lands("a.py", PY, &[["2:    return 0", "    return 1", "return 0", "return 1"]]);
    lands("a.go", GO, &[["1: func f() {", "1: func f() {\n2: \ta()", "f() {", "f() {\n\ta()"]]);
    lands(
        "a.md",
        LIST,
        &[
            ["3: water plums", "3: water plums\nrest", "plums", "plums\nrest"],
            [&format!("3: water plums{FOOTER}"), &format!("3: water limes{FOOTER}"), "plums", "limes"],
            ["plums\n\n[Showing lines 1-3 of 9 (50.0KB limit). Use offset=4 to continue.]", "limes", "plums", "limes"],
            [r#"\"figs\""#, r#"\"dates\""#, "figs", "dates"],
        ],
    );
}

#[test]
fn adds_only_whitespace_to_be_found_once() {
    let anchored =
        anchor(Path::new("a"), "\tx = 1\nKEY=plums\n\tx = 10\n", &[edit("  x = 1", "  x = 2")], &History::default());
    assert_eq!(anchored, [Some(Replacement { old_text: "\tx = 1\n".into(), new_text: "\tx = 2\n".into() })]);
}

#[test]
fn declines() {
    let spread = "f(() => {\n  go();\n});\n";
    for (why, path, file, old, new) in [
        ("found as sent", "a", "a\r\nb\r\n", "a\nb", "x"),
        ("words run together", "a.md", LIST, "plantpears", "x"),
        ("spaces in a string", "a.js", "f(\"a  b\", 1)", "f(\"a b\", 1)", "f(\"a b\", 2)"),
        ("spaces in a string", "a.js", "f(\"a  b\")", "a b", "a c"),
        ("two paths", "a.sh", "rm /a /b\n", "rm /a/b", "rm /a/c"),
        ("two commands", "a.sh", "rm a\nb\n", "rm a b", "rm a c"),
        ("two columns", "a.tsv", "a\t1\n", "a 1", "a 1\nb 2"),
        ("two selectors", "a.css", ".a .b {}\n", ".a.b {}", ".a.c {}"),
        ("two operators", "a.c", "x = a + +b;\n", "x = a++b;", "y = a++b;"),
        ("half spread", "a.js", "f(a, b);\n", "f(\n  a,\n  b\n);", "f(\n  a, // one\n  b\n);"),
        ("the start of a line", "a.go", GO, "    sum :=", "    x :="),
        ("the end of a line", "a.js", "x = go();\n", "  go();", "  stop();"),
        ("a comment", "a.js", "// go();\n", "  go();", "  stop();"),
        ("a longer line", "a.js", "\treturn a + 1\n", "  return a\n", "  return b\n"),
        ("part of a line", "a.md", LIST, &format!("water{FOOTER}"), "x"),
        ("other nesting", "a.py", PY, "if kg < 0:\nreturn None", "x"),
        ("other nesting", "a.py", PY, "  if kg < 0:\n    return None\n    return kg", "  x = 1"),
        ("other lines", "a.py", PY, "if kg < 0: return None", "if kg < 1: return None"),
        ("other lines", "a.yml", "a:\n  b: 1\n", "a: b: 1", "a: b: 2"),
        ("breaks outside brackets", "a.py", "x = (a and\n     b)\n", "x = (a and b)", "x = a and b"),
        ("half commented out", "a.js", spread, "f(() => { go(); });", "// f(() => { go(); });"),
        ("a comment hides code", "a.js", "{ go(); }\n", "go( );", "go( ); // now"),
        ("two places", "a", "a:\n  b\nc:\n    b\n", "\tb", "\tx"),
        ("only whitespace changes", "a.py", PY, "\treturn kg", "\t\treturn kg"),
        ("newText is there", "a.py", PY, "\treturn 0", "return kg"),
        ("inserted before", "a.go", GO, "  sum := 0", "  sum := 0\n  for x := range xs {"),
        ("a level that is not shown", "a.go", GO, "        sum += x", "        a()\n    b()"),
        ("a lost margin", "a.go", GO, "for x := range xs {\n        sum += x", "for {\n        a()\n}"),
        ("a lost margin", "a.py", PY, "return  None", "if a:\n    return 1"),
        ("aligned", "a.py", PY, "  if kg < 0:\n    return None", "  f(a,\n    b)\n  if kg < 0:\n    return None"),
        ("a shifted string", "a.py", PY, "if kg < 0:\n    return None", "if kg < 0:\n    return '''\n    a'''"),
        ("another style", "a.go", GO, "1: func f() {", "1: func f() {\n2:     a()"),
        ("a key", "a", "m = {\n  1: [\n    a,\n  ]\n}", "5: a,", "5: b,"),
        ("a key", "a", "a,\n", "403: a,", "403: b,"),
        ("numbers out of order", "a.md", LIST, "2: plant pears\n9: water plums", "x"),
        ("a padded line", "a.md", LIST, "2: plant pears", "2: plant pears\n   rest"),
        ("an escape may be meant", "a.md", LIST, r#"say \"figs\""#, r#"say "a \"b\"""#),
        ("blank", "a.md", LIST, "\t\n\n\n", "x"),
    ] {
        assert_eq!(apply(path, file, old, new), None, "{why}: {old}");
    }
}

#[test]
fn tells_a_reflow_from_a_twin_however_the_file_was_shown() {
    let shown = "function a() {\n  open('gate')\n  if (x) { go(1) }\n  close()\n}\n";
    let reflowed = "function a() {\n  open(\"gate\");\n  if (x) {\n    go(1)\n  }\n  close();\n}\n";
    let twin = shown.replace("go(1)", "go(5)") + "function b() {\n  if (x) {\n    go(1)\n  }\n}\n";
    let numbered = |separator: &str| -> String {
        (1..).zip(shown.lines()).map(|(number, line)| [&number.to_string(), separator, line, "\n"].concat()).collect()
    };
    let path = || "a.js".into();
    for (origin, text) in [
        (Origin::Written(path()), shown.into()),
        (Origin::Read(path()), shown.replace('\n', "\r\n")),
        (Origin::Read(path()), format!("Read file a.js, lines 1-5\n{}", numbered(": "))),
        (Origin::Read(path()), format!("<content>\n{}\n(End of file - total 5 lines)\n</content>", numbered(": "))),
        (Origin::Result, numbered("\t")),
        (Origin::Result, "2-  open('gate')\n3:  if (x) { go(1) }\n4-  close()\n--\n9:  if (y) {\n".into()),
        (Origin::Call, format!("cat > a.js <<'END'\n{shown}END")),
    ] {
        let mut history = History::default();
        history.add(origin, text);
        let apply = |file| apply_after(&history, "a.js", file, "  if (x) { go(1) }\n", "  if (x) { go(2) }\n");
        assert_eq!((apply(reflowed), apply(&twin)), (Some(reflowed.replace('1', "2")), None), "{history:?}");
    }
}

#[test]
fn a_twin_is_stale_when_little_is_known_around_it() {
    let twin = "def b():\n    log()\n    end()\n";
    let deep = "        log()\n        end()\n";
    for (shown, old) in [
        (vec![(Origin::Result, "3:        log()\n4-        end()\n".into())], deep),
        (vec![(Origin::Result, format!("  if a:\n{deep}  go()\n{twin}"))], deep),
        (
            vec![(Origin::Replaced("a.py".into()), deep.into()), (Origin::Inserted("a.py".into()), String::new())],
            "\tlog()\n\tend()\n",
        ),
    ] {
        let mut history = History::default();
        for (origin, text) in shown {
            history.add(origin, text);
        }
        assert_eq!(apply_after(&history, "a.py", twin, old, ""), None, "{history:?}");
        assert!(apply("a.py", twin, old, "").is_some());
    }
    let mut linted = History::default();
    linted.add(Origin::Result, format!("{twin}warning at line 2\n      log()\n      ^^^ unused\n"));
    assert!(apply_after(&linted, "a.py", twin, "      log()", "      note()").is_some());
    let whole = reads("a.js", "f(1);\n");
    assert_eq!(apply_after(&whole, "a.js", "f(\n  1\n);\n", "f(1);", "f(2);").unwrap(), "f(\n  2\n);\n");
}

#[test]
fn follows_the_models_own_edits_of_what_it_read() {
    let mut history = reads("a.js", "open();\nwait();\nclose();\n");
    for (old, new) in [("wait();", "if (x) { go(1); }"), ("open", "unlock")] {
        history.add(Origin::Replaced("a.js".into()), old);
        history.add(Origin::Inserted("a.js".into()), new);
    }
    let file = "unlock();\nif (x) {\n  go(1);\n}\nclose();\n";
    let apply = |file: &str| apply_after(&history, "a.js", file, "if (x) { go(1); }", "if (x) { go(2); }");
    assert_eq!((apply(file), apply(&file.replace("close", "other"))), (Some(file.replace('1', "2")), None));
}

/// The file after the edits, as Pi would apply them.
fn replace_everywhere(file: &str, shown: &str, edits: &[Edit]) -> Option<String> {
    let spelt = every_place::spell_out(file, edits, &reads("a", shown))?;
    let as_sent = |edit: &Edit| vec![Replacement { old_text: edit.old.into(), new_text: edit.new.into() }];
    let mut all: Vec<_> =
        spelt.into_iter().zip(edits).flat_map(|(it, edit)| it.unwrap_or_else(|| as_sent(edit))).collect();
    all.sort_by_key(|it| file.find(&it.old_text));
    let (mut result, mut at) = (String::new(), 0);
    for Replacement { old_text, new_text } in all {
        assert_eq!(fuzzy(file).matches(&fuzzy(&old_text)).count(), 1);
        let start = file.find(&old_text).unwrap();
        result.extend([&file[at..start], &new_text]);
        at = start + old_text.len();
    }
    Some(result + &file[at..])
}

#[test]
fn replaces_all_only_in_lines_that_were_shown() {
    let (file, all) = ("jar()\nKEY=1\njar()\nlid jar\n", Edit { replaces_all: true, ..edit("jar", "pot") });
    assert_eq!(replace_everywhere(file, file, &[all]), Some(file.replace("jar", "pot")));
    let both = file.replace("jar", "pot").replace("lid", "cap");
    assert_eq!(replace_everywhere(file, file, &[edit("lid", "cap"), all]), Some(both));
    assert_eq!(replace_everywhere(file, "jar()\nKEY=1\n", &[all]), None);
    assert_eq!(replace_everywhere(file, "jar()\nlid jar\n", &[all]), None);
}

/// Quadratic work here would take minutes.
#[test]
fn takes_many_edits_and_many_near_matches() {
    let file = "\ta()\n".repeat(20_000) + "\tb()\n";
    let old = "  a()\n".repeat(5_000);
    assert_eq!(apply("a", &file, &old, "x"), None);
    assert_eq!(apply("a", &file, &format!("{old}  b()"), &format!("{old}  c()")), Some(file.replace('b', "c")));

    let texts: Vec<_> = (0..2_000).map(|it| [format!("  go({it})"), format!("  stop({it})")]).collect();
    let file: String = texts.iter().flat_map(|[old, _]| ["\t", old.trim(), "\n"]).collect();
    let edits: Vec<_> = texts.iter().map(|[old, new]| edit(old, new)).collect();
    assert!(anchor(Path::new("a"), &file, &edits, &reads("a", &file)).iter().all(Option::is_some));
}

const SOUP: &str = "(a|b|é|梨|\\(|\\)|\"|'|’|…|\\.|#|//|<<E|:|\\\\|\u{a0}| | |\t|\n|\n  ){0,8}";

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn any_edit_changes_only_the_letters_that_it_names(
        [before, real, after, added] in prop::array::uniform4(prop::string::string_regex(SOUP).unwrap()),
        (from, to) in prop::sample::select(vec![(" ", ""), ("\n", " "), ("\t", "  "), ("’", "'"), ("(", "( "), (" ", "\n")]),
        (path, cut) in (prop::sample::select(vec!["a", "a.py", "a.js", "a.md", "a.sh"]), 0..9_usize),
    ) {
        let (file, old) = ([&*before, &real, &after].concat(), real.replace(from, to));
        let new = old.chars().take(cut).chain(added.chars()).chain(old.chars().skip(cut + 1)).collect::<String>();
        let result = apply_after(&reads(path, &old), path, &file, &old, &new);
        if let Some(result) = result.or_else(|| apply(path, &file, &old, &new)) {
            let [file, old, new, result] = [&file, &old, &new, &result].map(|text| letters(text));
            let is_replaced_at = |at: usize| result == [&file[..at], &new, &file[at + old.len()..]].concat();
            prop_assert!(search::occurrences(&file, &old).any(is_replaced_at));
        }
    }

    #[test]
    fn edits_that_are_spelt_out_replace_every_occurrence(file in "[ab \n]{0,30}", old in "[ab\n]{1,3}") {
        let result = replace_everywhere(&file, &file, &[Edit { replaces_all: true, ..edit(&old, "c") }]);
        prop_assert!(result.is_some() || file.matches(&old).count() < 2);
        prop_assert!(result.is_none_or(|result| result == file.replace(&old, "c")));
    }
}
