//! Recognises a reply that ends by announcing an immediate step. A missed one costs the user a "go on"; a wrong one
//! pushes the model past a point where it meant to stop. So every doubt means no.

/// Ways to say "at once". "I'll" and "next I'll" are not among them: final answers use them for what is left to do.
const OPENERS: &str =
    "let me|let's|now let me|now let's|now i'll|i'll now|now i will|i will now|让我|现在让我|接下来让我|我来|现在我来";
/// What an opener must lead to. "Let me be clear" and "now I'll stop" are no steps.
const STEPS: &str = "add|apply|begin by|build|check|confirm|create|edit|examine|explore|find|fix|implement|inspect|\
    investigate|look|open|re-read|read|rerun|run|search|see|start by|test|try|update|verify|write|\
    看|查|检查|读|运行|修|写|编写|添加|创建|搜索|测试|验证";
const FILLERS: &str = "also|first|just|now|quickly|take a|先|再|来";
/// In the sentence, these make it a remark, or a step that depends on something.
const NOT_AT_ONCE: &str = "add that|you|tomorrow|next time|once|when|after|until|later|if|你|您|后|等|如果";
/// In a user's message, these may ask the model to stop short of the next step.
const HOLDING_BACK: &str = "stop|wait|pause|hold|review|approv|confirm|yet|plan|停|等|先别|先不|确认|计划";
/// No announcement is longer, in bytes.
const LONGEST_SENTENCE: usize = 200;

pub fn ends_in_colon(answer: &str) -> bool {
    let before = answer.trim_end().trim_end_matches(['*', '_']).strip_suffix([':', '：']);
    // `:tada:` and `std::` end in no colon of the sentence.
    let is_paired = |before: &str| before.trim_end_matches(|c: char| c.is_ascii_lowercase() || c == '_').ends_with(':');
    before.is_some_and(|before| !is_paired(before)) && last_line_of_prose(answer).is_some()
}

/// Whether the last sentence is like "Let me run the tests." or "让我检查一下。".
pub fn opens_a_step(answer: &str) -> bool {
    let Some(line) = last_line_of_prose(answer) else { return false };
    let asks = line.contains(['?', '？']) || answer.lines().any(|line| line.trim_end().ends_with(['?', '？']));
    if asks || !line.starts_with(|first: char| first.is_alphabetic() || first == '`') {
        return false;
    }
    let line = line.trim_end_matches(['.', '!', '。', '！', '…']);
    let starts = [". ", "! ", "。", "！"].into_iter().filter_map(|stop| Some(line.rfind(stop)? + stop.len()));
    let sentence = &line[starts.max().unwrap_or(0)..];
    // After a colon the step is already taken: "Let me check: it is 3."
    if sentence.len() > LONGEST_SENTENCE || sentence.contains(": ") || sentence.contains(['：', '"', '”']) {
        return false;
    }
    let sentence = sentence.to_lowercase().replace('’', "'").replacen("now, ", "now ", 1);
    let step = after(&sentence, OPENERS).map(|step| after(step, FILLERS).unwrap_or(step));
    step.is_some_and(|step| after(step, STEPS).is_some()) && !mentions(&sentence, NOT_AT_ONCE)
}

/// What follows the phrase that a text starts with.
fn after<'a>(text: &'a str, phrases: &str) -> Option<&'a str> {
    phrases.split('|').find_map(|phrase| {
        let rest = text.strip_prefix(phrase)?;
        (!phrase.is_ascii() || !rest.starts_with(char::is_alphabetic)).then(|| rest.trim_start())
    })
}

pub fn holds_back(prompt: &str) -> bool {
    mentions(&prompt.to_ascii_lowercase(), HOLDING_BACK)
}

/// Whether a word starts with one of the stems.
fn mentions(text: &str, stems: &str) -> bool {
    let mut found = stems.split('|').flat_map(|stem| memchr::memmem::find_iter(text.as_bytes(), stem));
    found.any(|at| !text.as_bytes()[at].is_ascii() || !text[..at].ends_with(|last: char| last.is_ascii_alphabetic()))
}

/// `None` when the reply ends in code or a quotation.
fn last_line_of_prose(answer: &str) -> Option<&str> {
    let line = answer.trim_end().lines().next_back()?;
    let fences = answer.lines().filter(|line| line.trim_start().starts_with("```")).count();
    (fences % 2 == 0 && !line.starts_with(['>', '\t']) && !line.starts_with("    ")).then_some(line)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const ANNOUNCED: &[&str] = &[
        "I found the cause. Let me fix it.",
        "The parser is done.\n\nNow I’ll run `npm test`.",
        "Now, let me take a look.",
        "Let's start by reading the parser.",
        "Now let me verify the build...",
        "找到原因了。现在让我修改配置文件。",
    ];

    #[test]
    fn a_colon_announces_in_any_language_but_not_in_code() {
        for answer in ["Now the tests:", "**Jetzt die Tests:**\n", "Voici la suite :", "次にテストを書きます："]
        {
            assert!(ends_in_colon(answer), "{answer}");
        }
        for answer in [
            "Note: done.",
            "Done :tada:",
            "It is in std::",
            "```python\nif ready:",
            "It ends in\n\n    else:",
            "It said\n> Next:",
        ] {
            assert!(!ends_in_colon(answer), "{answer}");
        }
    }

    #[test]
    fn only_an_immediate_step_is_opened() {
        for answer in ANNOUNCED {
            assert!(opens_a_step(answer), "{answer}");
        }
        for answer in [
            "Done. All 12 tests pass.",
            "Let me know if anything else is needed.",
            "Next I'll write the tests.",
            "I'll use tabs from now on.",
            "Now I'll wait for the review.",
            "Let me run the migration once the backup is done.",
            "Let me correct myself: it is 3.",
            "Let's call it a day.",
            "Let me be clear, nothing was deleted.",
            "Let me add that the cache is still cold.",
            "Which one is it?\n\nLet me update the config.",
            "Which database is it? Let me update the config.",
            "Steps:\n1. Read the file.\n2. Let me write the tests.",
            "It ended with \"Good. Let me run it.\"",
            "有问题请让我知道。",
            "你确认后，我来删除这些文件。",
        ] {
            assert!(!opens_a_step(answer), "{answer}");
        }
    }

    #[test]
    fn a_user_may_hold_the_model_back() {
        assert!(["Stop here, I want to review first", "改完先别提交"].into_iter().all(holds_back));
        assert!(!holds_back("Fix the nonstop preview."));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn a_closing_question_is_never_a_step(step in prop::sample::select(ANNOUNCED), question in "\\PC{0,40}[?？]") {
            let answer = format!("{step} {question}");
            prop_assert!(!opens_a_step(&answer) && !ends_in_colon(&answer));
        }
    }
}
