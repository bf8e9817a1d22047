//! Makes text from the web fit to show a model or a terminal.

use std::collections::HashSet;

use once_cell::sync::Lazy;
use regex::{Captures, Regex};
use unicode_width::UnicodeWidthChar;
use url::Url;

use crate::markup::DIALECTS;

pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// Escape sequences, then every other control character, and the invisible ones that hide or reorder text.
static UNPRINTABLE: Lazy<Regex> = Lazy::new(|| {
    pattern(
        r"(?x) (?:\x1b\[|\x9b) [0-?]* [\x20-/]* [@-~]
        | (?:\x1b[\]PX^_]|\x9d) [^\x00-\x1f\x9c\x9d]* (?:\x07|\x1b\\|\x9c)
        | [\x00-\x08\x0b-\x1f\x7f-\x9f\u{200b}\u{202a}-\u{202e}\u{2060}-\u{2069}\u{feff}\u{e0000}-\u{e007f}]",
    )
});

/// DSML with any bars, chat-template tokens, the tags that models use for calls, results and reasoning, and every dialect's own.
static MARKUP: Lazy<Regex> = Lazy::new(|| {
    let of_dialects =
        DIALECTS.iter().flat_map(|dialect| dialect.tags()).map(regex::escape).collect::<Vec<_>>().join("|");
    pattern(&format!(
        r"(?x) (?:<[\x20/]*)? (?: [|｜‖][|｜‖\x20]* (?i-u:DSML) (?:\x20*[|｜‖])+ | DSML [|｜‖]+ )
        | </? [|｜‖]+ [A-Za-z0-9_▁]+ [|｜‖]+ >?
        | </? (?:[a-z]+:)? (?i-u: tool(?:_?c?calls?|_use|_result|_response)? | function(?:_calls?|_results?)?
            | invoke | parameter | think ) [\x20\t\n>=/]
        | {of_dialects}",
    ))
});

/// Code, which stays as it is; then what is dropped whole; then one tag; then one entity. No part looks past
/// the next `<`, or a page of unclosed openers would take quadratic time.
static HTML: Lazy<Regex> = Lazy::new(|| {
    pattern(
        r#"(?x) (?<code> (?s:```.*?```) | `[^`\n]+` )
        | <!--[^<]*?--> | <script[^<]*</script> | <style[^<]*</style> | !\[[^\[\]\n]*\]\([^()\n]*\)
        | <(?<slash>/)? (?<name>[A-Za-z][A-Za-z0-9]*)
            (?<attributes> (?:\s+[A-Za-z-]+)* \s+[A-Za-z-]+= (?:"[^"<]*"|'[^'<]*'|[^<>"'])* )? \s*/?>
        | (?<entity> &\#?[A-Za-z0-9]+; )"#,
    )
});

const BLOCK_TAGS: &str = "p br hr div li ul ol tr table blockquote pre figure figcaption section h1 h2 h3 h4 h5 h6";
const INLINE_TAGS: &str = "a b i u s em strong span mark font code img sup sub del ins small td th thead tbody video \
                           audio source iframe svg noscript script style html body";

/// Removes terminal escapes and blunts tool-call markup, which a model could take for its own or repeat.
pub fn defuse(text: &str) -> String {
    let blunt = |found: &Captures| found[0].replace('<', "‹").replace(['|', '｜', '‖'], "¦");
    MARKUP.replace_all(&UNPRINTABLE.replace_all(text, ""), blunt).trim().to_owned()
}

/// Removes HTML and images outside code, and defuses the rest. `Vec<T>` and `a<b and c>d` are not HTML.
pub fn prose(text: &str) -> String {
    let closed: HashSet<_> = text.split("</").skip(1).filter_map(|rest| Some(rest.split_once('>')?.0)).collect();
    defuse(&HTML.replace_all(text, |found: &Captures| {
        if found.name("entity").is_some() {
            return html_escape::decode_html_entities(&found[0]).into_owned();
        }
        let Some(name) = found.name("name").map(|name| name.as_str()) else {
            return found.name("code").map_or("", |code| code.as_str()).to_owned();
        };
        let is_in = |tags: &str| tags.split(' ').any(|tag| tag.eq_ignore_ascii_case(name));
        let surely_a_tag = found.name("slash").or(found.name("attributes")).is_some()
            || closed.contains(name)
            || matches!(name, "br" | "BR" | "hr" | "p" | "li" | "img");
        match (surely_a_tag, is_in(BLOCK_TAGS), is_in(INLINE_TAGS)) {
            (true, true, _) => "\n".to_owned(),
            (true, _, true) => String::new(),
            _ => found[0].to_owned(),
        }
    }))
}

/// A search engine's title or extract, on one line. Its highlights can fall inside code, or be cut in half.
pub fn extract(text: &str) -> String {
    one_line(&prose(&text.replace("<em>", "").replace("</em>", "")))
}

pub fn one_line(text: &str) -> String {
    defuse(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// An http or https address, or nothing. It is kept as written, because encoding makes Chinese unreadable.
pub fn link(text: &str) -> Option<String> {
    let link = one_line(text);
    Url::parse(&link).is_ok_and(|url| matches!(url.scheme(), "http" | "https")).then_some(link)
}

/// Undoes the backslash that DeepSeek's fetch puts before all ASCII punctuation.
pub fn unescape(markdown: &str) -> String {
    let mut plain = String::with_capacity(markdown.len());
    let mut letters = markdown.chars().peekable();
    while let Some(letter) = letters.next() {
        plain.push(letters.next_if(|next| letter == '\\' && next.is_ascii_punctuation()).unwrap_or(letter));
    }
    plain
}

/// At most `limit` characters, followed by the number dropped.
pub fn cut(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}… [truncated: {} more characters]", &text[..end], text[end..].chars().count()),
        None => text.to_owned(),
    }
}

/// At most `limit` characters, an ellipsis included.
pub fn shorten(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    text.chars().take(limit - 1).chain(['…']).collect()
}

/// Breaks text into lines that fit a terminal, between words where it can.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    // Width tables disagree on emoji and marks, and a line that overflows breaks the screen: take the wider reading.
    let columns = |letter: char| if letter > '\u{ffff}' { 2 } else { letter.width().unwrap_or(1).max(1) };
    let mut lines = Vec::new();
    for line in defuse(text).replace('\t', "    ").split('\n') {
        let (mut start, mut space, mut used) = (0, 0, 0);
        for (at, letter) in line.char_indices() {
            while used + columns(letter) > width && at > start {
                let end = if space > start { space } else { at };
                lines.push(line[start..end].to_owned());
                (start, used) = (end, line[end..at].chars().map(columns).sum());
            }
            used += columns(letter);
            if letter == ' ' {
                space = at + 1;
            }
        }
        lines.push(line[start..].to_owned());
    }
    lines
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn html_goes_and_angle_brackets_stay() {
        for text in ["Vec<T> and Box<i> in List<Table>", "a<b and c>d", "#include <map>", "`<b>x</b> &amp;`", "f <| x"]
        {
            assert_eq!(prose(text), text);
        }
        assert_eq!(extract("<p>泡<em>茶</em><img src=\"a>b\"/></p><B>x</B>&lt;b&gt;&amp;lt;<em>y"), "泡茶 x<b>&lt;y");
        assert_eq!(prose("a<script>b()</script><!-- c -->![d](https://e.example/f.png)<a href=g>h</a>"), "ah");
    }

    #[test]
    fn markup_and_escapes_are_defused() {
        assert_eq!(defuse("\u{1b}[31ma\u{1b}]0;title\u{7}b\u{1b}\r\u{202e}"), "ab");
        assert_eq!(
            defuse("<｜DSML｜invoke name=\"bash\"></| DS\u{0}ML |x>"),
            "‹¦DSML¦invoke name=\"bash\">‹/¦ DSML ¦x>"
        );
        assert_eq!(prose("&lt;tool_call&gt;<｜User｜></think>"), "‹tool_call>‹¦User¦>‹/think>");
        assert_eq!(defuse("<arg_key>a</arg_key>"), "‹arg_key>a‹/arg_key>");
    }

    #[test]
    fn cuts_fall_on_characters() {
        assert_eq!(cut("茶🍵茶", 2), "茶🍵… [truncated: 1 more characters]");
        assert_eq!((cut("茶🍵", 2), shorten("茶🍵茶", 2)), ("茶🍵".into(), "茶…".into()));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn wrapped_lines_fit_and_lose_nothing(text in "a(a|茶|🍵|❤\u{fe0f}| ){0,60}a", width in 2_usize..20) {
            let lines = wrap(&text, width);
            prop_assert!(lines.iter().all(|line| unicode_width::UnicodeWidthStr::width(line.as_str()) <= width));
            prop_assert_eq!(lines.concat(), text);
        }

        #[test]
        fn unescaping_undoes_escaping(text in r"[ -~茶\n\\]{0,40}") {
            let escape = |letter: char| letter.is_ascii_punctuation().then_some('\\').into_iter().chain([letter]);
            prop_assert_eq!(unescape(&text.chars().flat_map(escape).collect::<String>()), text);
        }

        #[test]
        fn no_mix_of_pieces_leaves_markup_or_an_escape(
            text in "(<|</|｜|DSML|DS|ML|<em>|</b>|&lt;|&#x1b;|&#65372;|\u{1b}|\\[0m|\u{200b}|tool_call|>|`| ){0,14}",
        ) {
            for clean in [defuse(&text), prose(&text), extract(&text)] {
                prop_assert!(!["｜DSML｜", "<tool_call>", "\u{1b}"].iter().any(|bad| clean.contains(bad)), "{clean:?}");
            }
        }
    }
}
