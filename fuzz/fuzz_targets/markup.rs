//! Leaked markup: values are never invented, and quoted text is never run or altered.
#![no_main]

use libfuzzer_sys::fuzz_target;
use pi_deepseek_tools::markup::{self, LeakedArguments, SplitValue};
use pi_deepseek_tools_fuzz::{is_subsequence, spell};

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "<｜DSML｜tool_calls>", "</｜DSML｜tool_calls>", "<｜DSML｜invoke name=\"bash\">", "</｜DSML｜invoke>",
    "<｜DSML｜parameter name=\"command\" string=\"true\">", "<｜DSML｜parameter name=\"content\">", "</｜DSML｜parameter>",
    "<invoke name=\"read\">", "</invoke>", "<parameter name=\"path\">", "</parameter>", "<tool>", "</tool>", "<function>",
    "<name>", "</name>", "<｜DSML｜", "</｜DSML｜", "｜", "‖", "DSML", "invoke", "parameter", "calls", " name=", " string=",
    "“", "”", "/>", "<![CDATA[", "]]>", "```", "~~~", "read", "bash", "{\"a\": 1}", "\n\n", "    ", "。", "é", "\u{a0}",
    "</think>", "<｜end▁of▁sentence｜>",
];

fn is_tool(name: &str) -> bool {
    matches!(name, "bash" | "read")
}

fuzz_target!(|bytes: &[u8]| {
    let text = spell(bytes, WORDS);

    if let Some(leak) = markup::scan(&text, &is_tool) {
        assert!(!leak.calls.is_empty() && leak.span.end == text.len());
        let mut position = leak.span.start;
        for call in &leak.calls {
            assert!(position <= call.span.start, "calls overlap");
            position = call.span.end;
            let source = &text[call.span.clone()];
            assert!(source.contains(&call.name));
            match &call.arguments {
                LeakedArguments::Json(json) => assert!(json.starts_with('{') && source.contains(json)),
                LeakedArguments::Parameters(all) => assert!(all.iter().all(|one| source.contains(&one.value))),
            }
        }
        assert_eq!(markup::scan(&format!("{text}\n\nThat was an example."), &is_tool), None, "ran before prose");
    }

    if let Some(stripped) = markup::strip_stray_tags(&text) {
        assert!(stripped.len() < text.len() && is_subsequence(&stripped, &text));
    }

    let fenced = format!("{}\n{text}", "`".repeat(text.len() + 3));
    for quoted in [fenced, format!("> {}", text.replace('\n', "\n> ")), format!("\t{}", text.replace('\n', "\n\t"))] {
        assert_eq!(markup::scan(&quoted, &is_tool), None, "ran a quotation");
        assert_eq!(markup::strip_stray_tags(&quoted), None, "altered a quotation");
        assert!(!markup::holds_call(&quoted));
    }

    if let Some(SplitValue { kept, swallowed }) = markup::split_value(&text) {
        let (value, residue) = text.split_at(kept);
        assert!(!value.is_empty() && residue.trim_start().starts_with('<') && markup::may_hold_residue(residue));
        assert!(swallowed.iter().all(|parameter| residue.contains(&parameter.value)));
        assert_eq!(markup::split_value(value), None, "a second split changes more");
    }
});
