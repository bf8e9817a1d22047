//! What Markdown, or the sentence around it, marks as quoted.

/// Follows a text line by line. Where Markdown's dialects differ, it takes the reading that quotes more.
#[derive(Default)]
pub struct LineQuoting {
    /// The open fence's character, length and indentation.
    fence: Option<(char, usize, usize)>,
    in_quote: bool,
    in_list: bool,
    in_paragraph: bool,
}

impl LineQuoting {
    /// Whether this next line belongs to fenced code, indented code or a block quote.
    pub fn quotes(&mut self, line: &str) -> bool {
        let content = line.trim();
        let indentation = &line[..line.len() - line.trim_start().len()];
        let width = indentation.chars().map(|c| if c == '\t' { 4 } else { 1 }).sum();
        if let Some((mark, length, opener_width)) = self.fence {
            if content.len() >= length && content.chars().all(|c| c == mark) && width < opener_width + 4 {
                self.fence = None;
            }
            return true;
        }
        // A quote goes on to the next blank line, with or without its mark.
        self.in_quote = content.starts_with('>') || (self.in_quote && !content.is_empty());
        if !content.starts_with('>') {
            self.fence = opened_fence(content).map(|(mark, length)| (mark, length, width));
        }
        self.in_list = (self.in_list && (width > 0 || content.is_empty())) || starts_item(content);
        let is_marked = self.fence.is_some() || self.in_quote;
        self.in_paragraph = !is_marked && !content.is_empty() && (width < 4 || self.in_paragraph);
        is_marked || width >= 4
    }

    /// An indented line that goes on with a paragraph may as well be the inside of a call as code.
    pub fn in_paragraph(&self) -> bool {
        self.in_paragraph
    }

    pub fn in_list(&self) -> bool {
        self.in_list
    }

    pub fn in_fence(&self) -> bool {
        self.fence.is_some()
    }
}

fn starts_item(line: &str) -> bool {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[char] = if after_number.len() < line.len() { &['.', ')'] } else { &['-', '*', '+'] };
    after_number.strip_prefix(marks).is_some_and(|rest| rest.starts_with(' '))
}

/// Models also open fences after a list marker or at the end of a sentence.
fn opened_fence(line: &str) -> Option<(char, usize)> {
    memchr::memchr2(b'`', b'~', line.as_bytes())?;
    [('`', "```"), ('~', "~~~")].into_iter().find_map(|(mark, shortest)| {
        let (before, fence) = line.split_at(line.find(shortest)?);
        let info = fence.trim_start_matches(mark);
        // After a tag, it is more likely in a call's value.
        let ends_sentence = !info.trim().contains([' ', '<']) && (before.ends_with(": ") || !before.contains('<'));
        let is_fence = !info.contains(mark) && (before.is_empty() || ends_sentence);
        is_fence.then_some((mark, fence.len() - info.len()))
    })
}

/// Where the inline code that opens at `start` ends. `None` if its paragraph does not close it.
pub fn inline_code_end(text: &str, start: usize) -> Option<usize> {
    let run_at = |position: usize| text[position..].bytes().take_while(|&byte| byte == b'`').count();
    let length = run_at(start);
    let mut position = start + length;
    loop {
        position += text[position..].find(['`', '\n'])?;
        match run_at(position) {
            0 if starts_block(&text[position + 1..]) => return None,
            0 => position += 1,
            run if run == length => return Some(position + run),
            run => position += run,
        }
    }
}

/// Where the HTML comment that opens at `start` ends, which may be the end of the text. In mid-sentence `<!--` is a word.
pub fn comment_end(text: &str, start: usize) -> Option<usize> {
    let inside = text[start..].strip_prefix("<!--")?;
    let opens = inside.starts_with(['\n', '\r']) || is_between_sentences(&text[..start]);
    opens.then(|| text.len() - inside.split_once("-->").map_or(0, |(_, after)| after.len()))
}

fn starts_block(rest: &str) -> bool {
    let content = rest.trim_start_matches([' ', '\t', '\r']);
    ["\n", "```", "~~~"].iter().any(|mark| content.starts_with(mark))
}

/// Whether something new can start after `before`, which is otherwise in mid-sentence.
pub fn is_between_sentences(before: &str) -> bool {
    let line = before.trim_end_matches([' ', '\t']);
    if line.is_empty() || line.ends_with(['\n', '!', '?', '。', '！', '？']) || line.ends_with("</think>") {
        return true;
    }
    let Some(sentence) = line.strip_suffix('.') else { return false };
    let before_number = sentence.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches(' ');
    let is_list_marker = before_number.is_empty() || before_number.ends_with('\n');
    !is_list_marker
        && !["e.g", "E.g", "i.e", " eg", " vs", " cf", " etc", "."].iter().any(|word| sentence.ends_with(word))
}
