//! Every tag and token that we know, as one table. A new dialect is one more entry in [`DIALECTS`].

use Part::{Json, Key, Mark, Name, Parameters, Value, ValueLines};

#[derive(Debug, PartialEq, Eq)]
pub struct Dialect {
    pub name: &'static str,
    /// Marks that stand around a run of calls.
    pub wrappers: &'static [&'static str],
    pub syntax: Syntax,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Syntax {
    /// XML-like tags with the words of [`WORDS`], read with all the faults that servers are known to leave in them.
    Tags,
    /// Fixed parts in a fixed order, read only when well-formed. Whitespace may stand between them.
    Template { call: &'static [Part], parameter: &'static [Part] },
    /// No markup but JSON.
    Bare,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Part {
    /// Literal text. Any bar stands for any other, and `_` for `▁`.
    Mark(&'static str),
    Name,
    /// The arguments as one object.
    Json,
    /// The arguments as any number of parameters.
    Parameters,
    Key,
    /// Raw text, up to the next mark.
    Value,
    /// The same, with a line break on each side that is not part of it.
    ValueLines,
}

/// The word between the bars of DSML's tags.
pub const TOKEN: &str = "DSML";
pub const BARS: [char; 3] = ['｜', '‖', '|'];
pub const THINK_WORDS: [&str; 3] = ["think", "thinking", "mm:think"];

pub struct Words {
    pub wrapper: &'static [&'static str],
    pub call: &'static [&'static str],
    pub parameter: &'static [&'static str],
}

pub const WORDS: Words = Words {
    wrapper: &["tool_calls", "function_calls", "calls", "toolcalls", "tool_ccalls", "tool-calls"],
    call: &["invoke", "inv", "function", "tool", "tool_call", "toolcall", "function_call", "tool_use"],
    parameter: &["parameter", "param"],
};

/// `<｜DSML｜invoke name="read">`, as DeepSeek writes from V3.2 on.
pub static DSML: Dialect = Dialect { name: "dsml", wrappers: &[], syntax: Syntax::Tags };
/// `<invoke name="read">`: the same tags without the token, as MiniMax writes them.
pub static INVOKE: Dialect =
    Dialect { name: "invoke", wrappers: &["<minimax:tool_call>", "</minimax:tool_call>"], syntax: Syntax::Tags };
/// `<tool_call>{"name": "read", …}</tool_call>`
pub static TAGGED_JSON: Dialect = Dialect { name: "tagged-json", wrappers: &[], syntax: Syntax::Tags };
/// `<read><path>…`, which is also what ordinary XML looks like.
pub static ELEMENT: Dialect = Dialect { name: "element", wrappers: &[], syntax: Syntax::Tags };
/// `read{"path": …}`
pub static NAMED_JSON: Dialect = Dialect { name: "named-json", wrappers: &[], syntax: Syntax::Bare };
/// `{"name": "read", "arguments": …}` at the start of a reply.
pub static ENVELOPE: Dialect = Dialect { name: "envelope", wrappers: &[], syntax: Syntax::Bare };

pub static DIALECTS: &[&Dialect] = &[
    &DSML,
    &INVOKE,
    &TAGGED_JSON,
    &ELEMENT,
    &NAMED_JSON,
    &ENVELOPE,
    &Dialect {
        name: "deepseek-v3.1",
        wrappers: &["<｜tool▁calls▁begin｜>", "<｜tool▁calls▁end｜>"],
        syntax: Syntax::Template {
            call: &[Mark("<｜tool▁call▁begin｜>"), Name, Mark("<｜tool▁sep｜>"), Json, Mark("<｜tool▁call▁end｜>")],
            parameter: &[],
        },
    },
    &Dialect {
        name: "deepseek-v3",
        wrappers: &["<｜tool▁calls▁begin｜>", "<｜tool▁calls▁end｜>"],
        syntax: Syntax::Template {
            call: &[
                Mark("<｜tool▁call▁begin｜>"),
                Mark("function"),
                Mark("<｜tool▁sep｜>"),
                Name,
                Mark("```json"),
                Json,
                Mark("```"),
                Mark("<｜tool▁call▁end｜>"),
            ],
            parameter: &[],
        },
    },
    &Dialect {
        name: "kimi",
        wrappers: &["<|tool_calls_section_begin|>", "<|tool_calls_section_end|>"],
        syntax: Syntax::Template {
            call: &[
                Mark("<|tool_call_begin|>"),
                Name,
                Mark("<|tool_call_argument_begin|>"),
                Json,
                Mark("<|tool_call_end|>"),
            ],
            parameter: &[],
        },
    },
    &Dialect {
        name: "glm",
        wrappers: &[],
        syntax: Syntax::Template {
            call: &[Mark("<tool_call>"), Name, Parameters, Mark("</tool_call>")],
            parameter: &[Mark("<arg_key>"), Key, Mark("</arg_key>"), Mark("<arg_value>"), Value, Mark("</arg_value>")],
        },
    },
    &Dialect {
        name: "qwen",
        wrappers: &[],
        syntax: Syntax::Template {
            call: &[Mark("<function="), Name, Mark(">"), Parameters, Mark("</function>")],
            parameter: &[Mark("<parameter="), Key, Mark(">"), ValueLines, Mark("</parameter>")],
        },
    },
];

impl Dialect {
    /// The dialect that a stored name stands for.
    pub fn named(name: &str) -> Option<&'static Self> {
        DIALECTS.iter().copied().find(|dialect| dialect.name == name)
    }

    /// Its wrappers, and those marks of its template that are whole tags.
    pub fn tags(&self) -> impl Iterator<Item = &'static str> {
        let (call, parameter) = match self.syntax {
            Syntax::Template { call, parameter } => (call, parameter),
            Syntax::Tags | Syntax::Bare => (&[][..], &[][..]),
        };
        let marks = call.iter().chain(parameter).filter_map(Part::mark);
        marks.chain(self.wrappers.iter().copied()).filter(|mark| mark.starts_with('<') && mark.ends_with('>'))
    }
}

impl Part {
    pub fn mark(&self) -> Option<&'static str> {
        if let Mark(mark) = self { Some(mark) } else { None }
    }
}
