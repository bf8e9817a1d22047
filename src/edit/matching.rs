//! How Pi's `edit` sees a file and finds text in it. What it finds once, OpenCode and DSH find once too.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// A file's text without its byte order mark, and with LF line ends.
pub fn content(file: &str) -> Cow<'_, str> {
    to_lf(file.strip_prefix('\u{feff}').unwrap_or(file))
}

pub fn to_lf(text: &str) -> Cow<'_, str> {
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}

/// The form in which Pi compares text that it does not find as sent, and in which it counts matches.
pub fn fuzzy(text: &str) -> String {
    let is_js_space = |c: char| (c.is_whitespace() && c != '\u{85}') || c == '\u{feff}';
    let mut result = String::with_capacity(text.len() + 1);
    for line in text.split('\n') {
        if line.is_ascii() {
            result.push_str(line.trim_end());
        } else {
            result.push_str(line.nfkc().map(plain).collect::<String>().trim_end_matches(is_js_space));
        }
        result.push('\n');
    }
    result.pop();
    result
}

pub fn plain(c: char) -> char {
    match c {
        '\u{2018}'..='\u{201b}' => '\'',
        '\u{201c}'..='\u{201f}' => '"',
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        other => other,
    }
}
