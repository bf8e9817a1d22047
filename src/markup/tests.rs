//! In these examples `~` stands for the DSML token.

use std::fmt::Write;

use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::testing::seeded;

const LS: &str = r#"<~invoke name="bash">
<~parameter name="command" string="true">ls</~parameter>
</~invoke>"#;

fn dsml(text: &str) -> String {
    text.replace("LS", LS).replace("~~~", "\0").replace('~', "｜DSML｜").replace('\0', "~~~")
}

fn is_tool(name: &str) -> bool {
    ["bash", "read", "write", "ls"].contains(&name)
}

/// The run of calls that stands alone and ends a text.
fn final_leak(text: &str) -> Option<Leak> {
    scan(text, &is_tool).leaks.pop().filter(|leak| leak.stands_alone && text[leak.span.end..].trim().is_empty())
}

fn strip_stray_tags(text: &str) -> Option<String> {
    scan(text, &is_tool).without_strays(text)
}

/// The calls as `name(key=value, …)`, joined by `;`.
fn calls(text: &str) -> Option<String> {
    let show = |call: &LeakedCall| match &call.arguments {
        LeakedArguments::Json(json) => format!("{}{json}", call.name),
        LeakedArguments::Parameters(all) => {
            let pairs: Vec<_> = all
                .iter()
                .map(|one| format!("{}={}{}", one.name, one.value, if one.is_padded { "?" } else { "" }))
                .collect();
            format!("{}({})", call.name, pairs.join(", "))
        }
    };
    Some(final_leak(&dsml(text))?.calls.iter().map(show).collect::<Vec<_>>().join(";"))
}

fn bash(parameters: &str) -> String {
    format!("<~invoke name=\"bash\">\n{parameters}\n</~invoke>")
}

fn write(content: &str) -> String {
    format!(r#"<~invoke name="write"><~parameter name="content" string="true">{content}</~parameter></~invoke>"#)
}

#[test]
fn recovers_each_spelling_of_a_call() {
    for text in [
        "LS",
        "Looking.\n\n<~tool_calls>\nLS\n</~tool_calls>\n",
        "Looking.<~tool_calls>LS</~tool_calls><｜end▁of▁sentence｜>",
        "让我看看。LS",
        "Looking:<~tool_calls>\nLS",
        r#"invoke name="bash"><parameter name="command">ls</parameter></invoke>"#,
        &bash(r#"<~parameter name="command" string="true">ls<~parameter>"#),
        "<~tool_calls\nLS\n</~tool_calls",
        "<~tool_use>\nLS\n</~tool_use>",
        "<tool_calls>\nLS\n</tool_calls>",
        "LS\n</~tool_c",
        "LS\n</｜",
        "<!-- a -->\nThe <!-- is never closed.\n\nLS",
        "I'll list it:\n<bash><command>ls</command></bash>",
        r#"Listing it. <function name="bash"><parameter name="command">ls</parameter></function>"#,
        &bash(r#"<~parameter name="command" string="true"><![CDATA[ls]]></~parameter>"#),
        "```\ncode\n```\n\n> said\n\nUse `a` or ``b`c``.\nLS",
        "I sent <~invoke name=\"bash\"> before.\n\nLS",
        "I should close <~parameter name=\"a\" string=\"true\"> this time.\n\n<~tool_calls>\nLS",
        r#"<~bash><~parameter name="command" string="true">ls</~parameter></~bash>"#,
        r#"<~bash><~parameter name="command" string="true">ls</~bash>"#,
        r#"<bash><parameter name="command">ls</parameter></bash>"#,
        "<bash>\n<command>ls</command>\n</bash>",
        r#"<~function><~name>bash</~name><~parameter name="command">ls</~parameter></~function>"#,
        r#"<~invoke name="bash"><~parameter name="command" string="true">ls</~parameter></inv>"#,
        r#"<~invoke name="bash"><~parameter name="command" string="true">ls</inv></~calls>"#,
        "<LS",
        "<<~calls>\n<LS",
        r#"<｜｜invoke name="bash"><｜｜parameter name="command" string="true">ls</｜｜parameter></｜｜invoke>"#,
        r#"<|invoke name="bash"><|parameter name="command">ls</|parameter></|invoke>"#,
        "<minimax:tool_call>\n  <invoke name=\"bash\">\n    <parameter name=\"command\">ls</parameter>\n  </invoke>\n</minimax:tool_call>",
        "<tool_call>bash<arg_key>command</arg_key><arg_value>ls</arg_value></tool_call>",
        "Looking.\n<tool_call>bash\n<arg_key>command</arg_key>\n<arg_value>ls</arg_value>\n</tool_call><|observation|>",
        "<tool_call>\n<function=bash>\n<parameter=command>\nls\n</parameter>\n</function>\n</tool_call>",
        "<function=bash>\r\n<parameter=command>\r\nls\r\n</parameter>\r\n</function>",
        "<function=bash><parameter=command>ls</parameter></function>\n</tool_call><|im_end|>",
        &bash(r#"<~parameter name="command" string="true">ls</parameter>"#),
        &bash(r#"<~parameter name="command" string="true">ls</command>"#),
        &bash(r#"<~parameter name="command" string="true">ls</｜"#),
        &bash("<~parameter name='command' string=true>ls</~>"),
        &bash(r#"<~parameter name="command" string="ls"/>"#),
        &bash(r#"<~invoke name="command" string="ls" />"#),
    ] {
        assert_eq!(calls(text).as_deref(), Some("bash(command=ls)"), "{text}");
    }
}

#[test]
fn recovers_json_bodies_and_runs() {
    for (text, expected) in [
        (r#"<~invoke name="ls"></~invoke>"#, "ls()"),
        (r#"<~invoke name="read">{"a": 1}</~invoke>"#, r#"read{"a": 1}"#),
        (r#"<tool_call id="1" name="read">{"a": "</tool_call>"}</tool_call>"#, r#"read{"a": "</tool_call>"}"#),
        (r#"<tool_call name="read">{"a": "5" long"}</tool_call>"#, r#"read{"a": "5" long"}"#),
        (
            r#"<~write><~parameter name="path" string="true"><![CDATA[a]]></~parameter><~parameter name="content" string="true"><![CDATA[b]]></~parameter></~write>"#,
            "write(path=a, content=b)",
        ),
        (r#"<tool>{"name": "ls"}</tool>"#, r#"{"name": "ls"}"#),
        ("Next. read{\"a\": \"}\"}\nls: {}\nls({})", r#"read{"a": "}"};ls{};ls{}"#),
        (r#" {"name": "ls"} {"name": "read"}"#, r#"{"name": "ls"};{"name": "read"}"#),
        ("<tool_call>ls</tool_call>\n<tool_call>read</tool_call>", "ls();read()"),
        ("<tool_call>\n<function=ls>\n</function>\n</tool_call>\n<tool_call>\n<function=ls></function>", "ls();ls()"),
        (&write("```sh\na"), "write(content=```sh\na)"),
        (
            "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>read<｜tool▁sep｜>{\"a\": \"<\"}<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
            r#"read{"a": "<"}"#,
        ),
        ("<|tool▁call▁begin|>function<|tool▁sep|>ls\n```json\n{}\n```<|tool▁call▁end|>", "ls{}"),
        (
            "<|tool_calls_section_begin|> <|tool_call_begin|> functions.ls:0 <|tool_call_argument_begin|> {} <|tool_call_end|>",
            "functions.ls{}",
        ),
        ("<function=write>\n<parameter=a>\n\n b\n\n</parameter>\n</function>", "write(a=\n b\n)"),
        ("LS\n</~calls>\n<~calls>\nLS", "bash(command=ls);bash(command=ls)"),
        ("LS\nOr rather:\n<~invoke name=\"ls\"/>\n</~calls>", "ls()"),
        (&bash(r#"<~parameter name="command" string="echo "a" > b" />"#), r#"bash(command=echo "a" > b)"#),
    ] {
        assert_eq!(calls(text).as_deref(), Some(expected), "{text}");
    }
}

#[test]
fn reports_line_breaks_that_may_be_layout() {
    for text in [
        &bash("<~parameter name=\"command\">\nls\n</~parameter>"),
        &bash("<~parameter name=\"command\" string=\"true\">ls"),
        "<function=bash><parameter=command>ls\n</parameter></function>",
    ] {
        assert_eq!(calls(text).as_deref(), Some("bash(command=ls?)"), "{text}");
    }
}

#[test]
fn names_the_dialect() {
    for (text, name) in [
        ("LS", "dsml"),
        (r#"<invoke name="ls"></~invoke>"#, "dsml"),
        (r#"<invoke name="ls"></invoke>"#, "invoke"),
        (r#"<tool_call name="ls">{"a": "</~invoke>"}</tool_call>"#, "tagged-json"),
        ("<ls></ls>", "element"),
        ("<tool_call>ls</tool_call>", "glm"),
        ("ls{}", "named-json"),
    ] {
        assert_eq!(final_leak(&dsml(text)).map(|leak| leak.calls[0].dialect), Dialect::named(name), "{text}");
    }
}

#[test]
fn keeps_xml_inside_a_value() {
    for content in [r#"<parameter name="a">1</parameter>"#, "1</parameter>\n</invoke>", "\n```\n a \n", ""] {
        assert_eq!(calls(&write(content)), Some(format!("write(content={content})")));
    }
    let plain = r#"<invoke name="write"><parameter name="a"><parameter name="b">1</parameter></parameter></invoke>"#;
    assert_eq!(calls(plain).unwrap(), r#"write(a=<parameter name="b">1</parameter>)"#);
}

#[test]
fn leaves_quoted_markup_alone() {
    for text in [
        "```\nLS",
        "~~~xml\nLS\n</~calls>",
        "````\n```\nLS",
        "```\n    ```\nLS",
        "Like this: ```xml\nLS",
        "- ```\nLS",
        "    LS",
        "\t<~calls>\nLS",
        "> LS",
        "> It said:\nLS",
        "`LS`",
        "A call. `Really. LS",
        "The log holds LS",
        "The log holds <~calls>\nLS\n</~calls>",
        "It looks like this: LS",
        "See e.g. LS",
        "1. LS",
        "- LS",
        "LS\nThat is the format.",
        "LS.",
        "Call fs.read{\"a\": 1}",
        "Use read{\"a\": 1}",
        "The closer is </~invoke>",
        "</~invoke> closes a call.",
        "It ends in\n</~invoke>\nand nothing more.",
        "<!--\nLS",
        "Done. <!-- not this:\n\nLS",
        "| DSML | tool_calls |",
        "</parameter>\n</invoke>",
    ] {
        assert_eq!((calls(text), strip_stray_tags(&dsml(text))), (None, None), "{text}");
    }
}

#[test]
fn declines_cut_and_ambiguous_calls() {
    for text in [
        "LS\n<~invoke name=\"ba",
        "LS\n<~invoke name=\"ls\">",
        "LS\n<~invoke name=\"ls\">\n</~inv",
        "LS\n<",
        "read{\"a\": 1}\nread{\"a\": {}",
        "cook{\"a\": 1}",
        "<~invoke name=\"write\">\n<~parameter name=\"content\" string=\"true\">Example.\n\nLS",
        "<~invoke name=\"write\">\n<~parameter name=\"content\" string=\"true\">a\nread{}",
        "<tool_call>bash<arg_key>command</arg_key><arg_value>ls",
        "<tool_call>bash<arg_key>command</arg_key><arg_value>ls</arg_value>",
        "<function=write><parameter=a>1<parameter=b>2</parameter></function>",
        "<function=write><parameter=a>1</parameter>2</parameter></function>",
        "<｜tool▁call▁begin｜>ls<｜tool▁sep｜>{}<｜tool▁call▁end｜><｜tool▁call▁begin｜>",
        "<~parameter name=\"path\" string=\"true\">a</~parameter>\n</~invoke>\nLS",
        r#"<~invoke name="bash" cwd="sub"><~parameter name="command">ls</~parameter></~invoke>"#,
        r#"<~invoke name="bash">ls</~invoke>"#,
        r#"<~invoke name="write"><~parameter name="path">a.xml</~parameter><~parameter name="content" string="true"><![CDATA[a]]></~parameter></~invoke>"#,
        r#"<invoke name="bash"><input><parameter name="command">ls</parameter></input></invoke>"#,
        &write("a\nLS\n"),
        &write("a</~parameter></~invoke>"),
        &write(r#"Use <~parameter name="a" string="true">1</~parameter>"#),
        &bash(r#"<~parameter name="a">1</~parameter><~parameter name="a">2</~parameter>"#),
        &bash(r#"<~parameter name="command" string="true"/>"#),
        &bash(r#"<~parameter name="command" string="ls"></~parameter>"#),
        &bash(r#"<~parameter name="command" string="true">"#),
        &bash(r#"<~parameter name="command" string="true">ls</cmd>"#),
        &bash(r#"<~parameter name="command" string="a &amp; b"/>"#),
    ] {
        assert_eq!(calls(text), None, "{text}");
    }
}

#[test]
fn strips_stray_tags() {
    for (text, expected) in [
        ("Next.\n\n</~parameter>\n</~invoke>\n</~tool_calls>", "Next."),
        ("Next.\n\n<~tool_calls", "Next."),
        ("Next:\n<~calls>\n<~invoke name=\"ba", "Next:"),
        ("Let me read it:\n</~invoke>", "Let me read it:"),
        ("The fix:\n\n<~tool_calls", "The fix:"),
        ("Done</~invoke>", "Done"),
        ("One.\n</~invoke>\nTwo `</~invoke>`.", "One.\nTwo `</~invoke>`."),
        ("<~", ""),
    ] {
        assert_eq!(strip_stray_tags(&dsml(text)), Some(dsml(expected)), "{text}");
    }
    assert_eq!(strip_stray_tags(&dsml("<~calls>\nLS\n</~calls>")), None);
}

#[test]
fn tells_residue_and_calls_from_answers() {
    for text in [
        "",
        " \n",
        "</~invoke>\n</~calls>",
        "[System: blank message replaced by gateway]",
        "(no content)",
        "<empty>",
        "</parameter>\n</invoke>",
        "</arg_value></tool_call>",
        "</~invoke><｜end▁of▁sentence｜>",
        "<think>Hm.</think>\n",
        "<thinking>Hm",
        "</think>",
        "...</think>",
    ] {
        assert!(is_no_answer(&dsml(text)), "{text}");
    }
    for text in [
        "[]",
        "(empty list)",
        "No.",
        "LS",
        "`</~invoke>`",
        "</div>",
        "0",
        "</invoke> closes it.",
        "<think>Hm.</think>Four.",
    ] {
        assert!(!is_no_answer(&dsml(text)), "{text}");
    }
    for text in ["LS\nMore.", "<~calls>", "<~invoke name=\"a\"><~parameter name=\"b\">c", "<tool>{}</tool>"] {
        assert!(holds_call(&dsml(text)), "{text}");
    }
    for text in ["```\nLS\n```", "It sent LS once.", "Done.\n</~invoke>", "<tool>a hammer</tool>", "{}"] {
        assert!(!holds_call(&dsml(text)), "{text}");
    }
}

#[test]
fn splits_residue_from_a_real_value() {
    let split = |value: &str| {
        let value = dsml(value);
        let SplitValue { kept, swallowed, .. } = split_value(&value)?;
        Some(swallowed.iter().fold(value[..kept].to_owned(), |all, one| format!("{all}|{}={}", one.name, one.value)))
    };
    for (value, expected) in [
        ("a.md</~parameter", "a.md"),
        ("ripe\n</~ param", "ripe\n"),
        ("else:\n</~parameter>\n", "else:\n"),
        ("a</~", "a"),
        ("a</｜", "a"),
        ("a</｜｜DS", "a"),
        ("a</|DSML|parameter>\n</|DSML|invoke>", "a"),
        ("ls\n<~parameter name=\"timeout\" string=\"false\">15", "ls|timeout=15"),
        ("a</~parameter\n<~parameter name=\"b\">1\n<~parameter name=\"c\">2\n</~par", "a|b=1|c=2\n"),
    ] {
        assert_eq!(split(value).as_deref(), Some(expected), "{value}");
    }
    for value in [
        "LS",
        "Example.\nLS",
        "</~parameter",
        "A value ends with </~parameter>",
        "A cut one is </~parameter",
        "grep '</~parameter>'",
        "DSML's closer\n</~parameter>\n",
        "In DSML:\n<~parameter name=\"path\" string=\"true\">a</~parameter>",
        "a</parameter>",
        "s/</|",
    ] {
        assert_eq!(split(value), None, "{value}");
    }
}

#[test]
fn finds_leftovers_that_end_a_text() {
    for text in [
        "Next.\n</parameter>\n</invoke>",
        "a.md</arg_value></tool_call>",
        "Next:\n<~calls>",
        "Now the table </parameter> </invoke>",
        "Next. </~invoke>\n",
        "Next.<｜tool▁calls▁begin｜>",
    ] {
        assert!(loose_ending(&dsml(text)).is_some(), "{text}");
    }
    for text in [
        "<invoke name=\"a\">\n</invoke>",
        "It ends with </invoke>",
        "</invoke>\nDone.",
        "A.\n</div>",
        "A.</think>",
        "A.<|im_end|>",
    ] {
        assert_eq!(loose_ending(&dsml(text)), None, "{text}");
    }
}

#[test]
fn tells_look_alikes_from_prose() {
    let found = |text: &str| {
        let parameters_of = |name: &str| is_tool(name).then_some(|key: &str| ["path", "command"].contains(&key));
        look_alike(&scan(text, &is_tool).unquoted, parameters_of).is_some()
    };
    for text in [
        "[[call name=read]]\n[[arg path]]a[[/arg]]",
        "<tool_call>bash<tool_call>command</arg_key><arg_value>ls",
        "<name>read\n</parameter>\n<parameter=path>\na",
        "Looking.\n\nread(path=\"a\")",
        "Looking.\nbash(\"ls\")",
        "Action: read\nAction Input: {\"path\": \"a\"}",
        "tool: read\nargs:\n  path: a",
        "[Calling tool: read] {\"path\": \"a\"}",
        "[TOOL_CALLS]read[ARGS]{\"path\": \"a\"}",
        "<read path=\"a\"/>",
        "call:read{path:<x>a<x>}",
        "[[call read]]\n\n[[arg path]]a",
        "tool: read\nargs:\n    path: a",
        r#"{"op": "read", "path": "a"}"#,
        "⟦tool:read⟧⟦path⟧a",
        "%%call read\npath: a",
        "read:\n  path: a",
        "Calling read with {\"path\": \"a\"}",
        "So: [{\"arguments\": {\"path\": \"a\"}, \"name\": \"read\"}]",
    ] {
        assert!(found(text), "{text}");
    }
    for text in [
        "The \"read\" tool takes a \"path\" and more.",
        "It fails (read the path: it is wrong).",
        "| read | path |",
        "See [read](path).",
        "I call write(path, content) twice.",
        "Use `read(path=\"a\")`.",
        "```\nread(path=\"a\")\n```",
        "open(path=\"a\")",
        "Tools: read, bash. The path: a.",
        "Usage: tool [read|bash] <path>",
        "See https://a.test/?do=read&path=a now.",
        "To read it, post {\"path\": \"a\"}",
        "Use read {path} for it.",
        "So:\n\n    tool: read\n    path: a",
        r#"{"op": "read", "path": "a", "status": "done"}"#,
        "## read\npath: a",
    ] {
        assert!(!found(text), "{text}");
    }
}

#[test]
fn splits_markup_from_a_name() {
    let split = |name: &str| {
        split_name(&dsml(name)).map(|(name, arguments)| match arguments {
            LeakedArguments::Json(json) => format!("{name}{json}"),
            LeakedArguments::Parameters(all) => {
                all.iter().fold(name, |shown, one| format!("{shown} {}={}", one.name, one.value))
            }
        })
    };
    for (name, expected) in [
        ("read<arg_key>path</arg_key><arg_value>a</arg_value>", "read path=a"),
        ("<tool_call>read<arg_key>path</arg_key><arg_value>a</arg_value></tool_call>", "read path=a"),
        ("read>\n<parameter=path>\na\n</parameter>", "read path=a"),
        ("read<｜tool▁sep｜>{}", "read{}"),
        ("<function=read>", "read"),
        ("<function=read", "read"),
        ("<tool_call>read", "read"),
        ("read</arg_value>", "read"),
        ("functions.read:0", "functions.read"),
        ("function<｜tool▁sep｜>read", "read"),
        ("<~invoke name=\"read\">", "read"),
        ("read\">\n<~parameter name=\"path\" string=\"true\">a</~parameter>", "read path=a"),
    ] {
        assert_eq!(split(name).as_deref(), Some(expected), "{name}");
    }
    for name in ["read", "read file", "", "read<arg_key>path</arg_key><arg_value>a", "read<b>", "read</arg_value>bash"]
    {
        assert_eq!(split(name), None, "{name}");
    }
}

#[test]
fn separates_thoughts_from_the_answer() {
    assert_eq!(split_thoughts(" <think>a</think>\n<Thinking>b</Thinking>\n\nc"), Some((vec!["a", "b"], "c")));
    assert_eq!(split_thoughts("<think>a"), Some((vec!["a"], "")));
    assert_eq!(split_thoughts("Use <think>a</think>"), None);
    let stripped = |text: &str| scan(text, &is_tool).without_think_closers(text);
    for (text, expected) in
        [("</think>\n\nA.", "A."), ("A.</think>B.", "A.\n\nB."), ("A.\n</think>\nB.", "A.\nB."), ("A. </think>", "A.")]
    {
        assert_eq!(stripped(text).as_deref(), Some(expected));
    }
    for text in [
        "`</think>`",
        "```\n</think>\n```",
        "It ends with </think> here.",
        "A <think>b</think>",
        &dsml(&write("a</think>")),
    ] {
        assert_eq!(stripped(text), None, "{text}");
    }
}

#[test]
fn knows_the_token_as_a_word() {
    for text in
        ["DSML", "a dsml parser", "parseDsml()", "DSMLParser", "src/dsml_reader.rs", "这是DSML标记", "</｜｜invoke>"]
    {
        assert!(is_mentioned(text), "{text}");
    }
    for text in ["", "x9dsmlQ", "wordsmle", "f <| param", "<|im_end|>"] {
        assert!(!is_mentioned(text), "{text}");
    }
}

/// Quadratic work on any of these would take a minute.
#[test]
fn reads_floods_of_unclosed_tags() {
    for unit in [
        "<~invoke name=\"bash\">\n",
        "a <~invoke name=\"bash\"><~parameter name=\"a\">",
        "a <~parameter name=\"a\" string=\"true\">\n\n",
        "<~calls>",
        "<a b=\"",
        "<a b=“",
        "<function><name>",
        "<tool>{",
        "read{",
        "` `` ",
        "    <~calls>\n",
        "\t",
        "<!---->",
        "A. read{} b ",
        "|",
        "<tool_call>a<arg_key>",
        "<function=a>",
        "<|tool_call_begin|>a<|tool_call_argument_begin|>{",
        "</~invoke>\na\n",
    ] {
        let flood = dsml(unit).repeat(5_000) + "</~b";
        assert_eq!(final_leak(&dsml(&flood)), None, "{unit}");
        assert!(look_alike(&flood, |name| is_tool(name).then_some(|_: &str| false)).is_none());
        assert!(strip_stray_tags(&flood).is_none_or(|kept| kept.len() < flood.len()));
    }
}

/// One combination of the faults that public reports show.
#[derive(Debug, Clone)]
struct Spelling {
    tokens: (&'static str, &'static str),
    wrapper: (&'static str, &'static str),
    invoke: &'static str,
    invoke_closer: &'static str,
    parameter: &'static str,
    parameter_closer: &'static str,
}

fn spelling() -> impl Strategy<Value = Spelling> {
    let tokens = [
        "｜DSML｜",
        "｜DSML｜ ",
        "｜｜DSML｜｜",
        "｜｜DSML｜｜ ",
        "|DSML|",
        "||DSML||",
        " | DSML | ",
        " | | DSML | | ",
        "‖DSML‖",
    ];
    let tokens: Vec<_> = tokens.into_iter().flat_map(|token| [(token, token), ("", token)]).chain([("", "")]).collect();
    let openers = [
        "<(tool_calls>",
        "<(function_calls>",
        "<(calls>",
        "<(toolcalls>",
        "<(tool_use>",
        "<(tool_calls",
        "<(tool_ccalls|",
        "",
    ];
    let invokes =
        [r#"<(invoke name="@">"#, "<(invoke name=“@”>", r#"(invoke name="@">"#, "<(@>", "<function>\n<name>@</name>"];
    let parameters = [
        r#"<(parameter name="@" string="true">$"#,
        r#"<(parameter name="@">$"#,
        r#"<(parameter name="@" string="yes">$"#,
        "<(parameter name=“@” string=“true”>$",
        r#"<(parameter name="@"><![CDATA[$]]>"#,
    ];
    (
        select(tokens),
        (select(openers.to_vec()), select(vec!["</)tool_calls>", "</)calls>", ""])),
        select(invokes.to_vec()),
        select(vec!["</)invoke>", "</inv>", "</)inv>", ""]),
        select(parameters.to_vec()),
        select(vec!["</)parameter>", "</)parameter", "</)param>", "</)paramter>", ""]),
    )
        .prop_map(|(tokens, wrapper, invoke, invoke_closer, parameter, parameter_closer)| Spelling {
            tokens,
            wrapper,
            invoke,
            invoke_closer,
            parameter,
            parameter_closer,
        })
        .prop_filter("is complete and has one reading", |spelling| {
            let has_token = !spelling.tokens.0.is_empty();
            (!spelling.invoke_closer.is_empty() || !spelling.wrapper.1.is_empty())
                && (has_token || !spelling.parameter_closer.is_empty() || spelling.parameter.contains("true"))
        })
}

fn render(spelling: &Spelling, values: &[String]) -> String {
    let tag = |template: &str| template.replace('(', spelling.tokens.0).replace(')', spelling.tokens.1);
    let mut text = format!("On it.\n\n{}\n{}\n", tag(spelling.wrapper.0), tag(spelling.invoke).replace('@', "bash"));
    for (index, value) in values.iter().enumerate() {
        let parameter = tag(spelling.parameter).replace('@', &format!("p{index}")).replace('$', value);
        _ = writeln!(text, "{parameter}{}", tag(spelling.parameter_closer));
    }
    text + format!("{}\n{}", tag(spelling.invoke_closer), tag(spelling.wrapper.1)).trim()
}

fn values() -> impl Strategy<Value = Vec<String>> {
    let word =
        select(vec!["a", " ", "\n", "\"", "`", "```", "é", "&amp;", "\\n", "<b>c</b>", "a < b", "{}", "| ", "> "]);
    let value = prop::collection::vec(word, 0..6).prop_map(|words| format!("x{}", words.concat()));
    prop::collection::vec(value, 1..4)
}

fn values_in(text: &str) -> Option<Vec<String>> {
    let [call] = &final_leak(text)?.calls[..] else { panic!("several calls in {text}") };
    let ("bash", LeakedArguments::Parameters(parameters)) = (call.name.as_str(), &call.arguments) else {
        panic!("another call in {text}")
    };
    Some(parameters.iter().map(|parameter| parameter.value.clone()).collect())
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_call_in_any_spelling_comes_back_equal(spelling in spelling(), values in values()) {
        let text = render(&spelling, &values);
        prop_assert_eq!(values_in(&text), Some(values), "{}", text);
        prop_assert_eq!(text[..final_leak(&text).unwrap().span.start].trim_end(), "On it.");
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn no_prefix_yields_a_changed_or_missing_value(spelling in spelling(), values in values()) {
        let text = render(&spelling, &values);
        for (end, _) in text.char_indices() {
            prop_assert!(values_in(&text[..end]).is_none_or(|found| found == values), "{}", &text[..end]);
        }
    }

    #[test]
    fn a_quoted_call_is_neither_run_nor_altered(spelling in spelling(), mark in select(vec!["    ", "\t", "> ", "```\n"])) {
        let call = render(&spelling, &["ls".into()]);
        let text = if mark.contains('`') { format!("{mark}{call}") } else { call.replace('\n', &format!("\n{mark}")) };
        prop_assert_eq!((final_leak(&text), strip_stray_tags(&text), holds_call(&text)), (None, None, false));
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    /// The table is all that a dialect needs, so each template in it is written out and read back.
    #[test]
    fn a_template_comes_back_equal_and_no_prefix_of_it_is_a_call(dialect in select(dialect::DIALECTS), values in values()) {
        use dialect::Part;
        let Syntax::Template { call, parameter } = dialect.syntax else { return Ok(()) };
        let json = serde_json::json!({"p": values}).to_string();
        let spell = |part: &Part, index: usize| match part {
            Part::Mark(mark) => (*mark).to_owned(),
            Part::Name => "bash".into(),
            Part::Json => json.clone(),
            Part::Key => format!("p{index}"),
            Part::Value => values[index].clone(),
            Part::ValueLines => format!("\n{}\n", values[index]),
            Part::Parameters => "@".into(),
        };
        let parameters: String = (0..values.len()).flat_map(|index| parameter.iter().map(move |part| (part, index))).map(|(part, index)| spell(part, index)).collect();
        let text = call.iter().map(|part| spell(part, 0)).collect::<String>().replace('@', &parameters);
        if parameter.is_empty() {
            prop_assert_eq!(&final_leak(&text).unwrap().calls[0].arguments, &LeakedArguments::Json(json));
        } else {
            prop_assert_eq!(values_in(&text), Some(values.clone()), "{}", text);
        }
        for (end, _) in text.char_indices() {
            prop_assert_eq!(final_leak(&text[..end]), None);
        }
    }
}
