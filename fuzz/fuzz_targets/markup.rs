//! Leaked markup: values are never invented, and quoted text is never run or altered.
#![no_main]

use libfuzzer_sys::fuzz_target;
use pi_deepseek_tools::markup::{self, LeakedArguments, Scan, SplitValue};
use pi_deepseek_tools_fuzz::{is_subsequence, spell};

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "<｜DSML｜tool_calls>", "</｜DSML｜tool_calls>", "<｜DSML｜invoke name=\"bash\">", "</｜DSML｜invoke>",
    "<｜DSML｜parameter name=\"command\" string=\"true\">", "<｜DSML｜parameter name=\"content\">", "</｜DSML｜parameter>",
    "<invoke name=\"read\">", "</invoke>", "<parameter name=\"path\">", "</parameter>", "<tool>", "</tool>", "<function>",
    "<name>", "</name>", "<｜DSML｜", "</｜DSML｜", "｜", "‖", "DSML", "invoke", "parameter", "calls", " name=", " string=",
    "“", "”", "/>", "<![CDATA[", "]]>", "```", "~~~", "read", "bash", "{\"a\": 1}", "\n\n", "    ", "。", "é", "\u{a0}",
    "</think>", "<think>", "<｜end▁of▁sentence｜>", "<tool_call>", "</tool_call>", "<arg_key>a</arg_key>", "<arg_value>",
    "</arg_value>", "<function=read>", "</function>", "<parameter=a>", "<｜tool▁call▁begin｜>", "<｜tool▁sep｜>",
    "<｜tool▁call▁end｜>", "<｜｜", ":0",
];

fn is_tool(name: &str) -> bool {
    matches!(name, "bash" | "read")
}

fn look_alike(scan: &Scan) -> Option<&str> {
    markup::look_alike(&scan.unquoted, |name| is_tool(name).then_some(|key: &str| key == "path"))
}

fn assert_is_from(source: &str, name: &str, arguments: &LeakedArguments) {
    assert!(source.contains(name));
    match arguments {
        LeakedArguments::Json(json) => assert!(json.starts_with('{') && source.contains(json)),
        LeakedArguments::Parameters(all) => assert!(all.iter().all(|one| source.contains(&one.value))),
    }
}

fuzz_target!(|bytes: &[u8]| {
    let text = spell(bytes, WORDS);

    let scan = markup::scan(&text, &is_tool);
    assert_eq!(scan.unquoted.len(), text.trim_end().len());
    let mut position = 0;
    for call in scan.leaks.iter().flat_map(|leak| &leak.calls) {
        assert!(position <= call.span.start, "calls overlap");
        position = call.span.end;
        assert_is_from(&text[call.span.clone()], &call.name, &call.arguments);
    }
    if let Some((name, arguments)) = markup::split_name(&text) {
        assert_is_from(&text, &name, &arguments);
    }

    let lifted = markup::without_spans(&text, scan.leaks.iter().map(|leak| leak.span.clone()));
    assert!(is_subsequence(&lifted, &text));
    if let Some(stripped) = scan.without_strays(&text) {
        assert!(stripped.len() < text.len() && is_subsequence(&stripped, &text));
    }
    assert!(scan.without_think_closers(&text).is_none_or(|stripped| stripped.len() < text.len()));
    assert!(text.contains(markup::answer_in(&text)));
    assert!(markup::is_no_answer(&text) || !text.trim().is_empty());
    assert!(markup::loose_ending(&scan.unquoted).is_none_or(|start| scan.unquoted[start..].starts_with(['<', '｜'])));
    assert!(look_alike(&scan).is_none_or(is_tool));
    assert!(markup::name_in_brackets(&scan.unquoted).is_none_or(|name| text.contains(name)));

    let fenced = format!("{}\n{text}", "`".repeat(text.len() + 3));
    for quoted in [fenced, format!("> {}", text.replace('\n', "\n> ")), format!("\t{}", text.replace('\n', "\n\t"))] {
        let scan = markup::scan(&quoted, &is_tool);
        assert!(scan.leaks.is_empty() && look_alike(&scan).is_none(), "read a quotation");
        assert_eq!((scan.without_strays(&quoted), scan.without_think_closers(&quoted)), (None, None), "altered one");
        assert!(!markup::holds_call(&quoted));
    }

    if let Some(SplitValue { kept, swallowed, .. }) = markup::split_value(&text) {
        let (value, residue) = text.split_at(kept);
        assert!(!value.is_empty() && residue.trim_start().starts_with('<') && markup::may_hold_residue(residue));
        assert!(swallowed.iter().all(|parameter| residue.contains(&parameter.value)));
        assert_eq!(markup::split_value(value), None, "a second split changes more");
    }
});
