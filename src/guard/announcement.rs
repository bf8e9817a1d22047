//! Recognises a reply that ends by announcing an immediate step. A missed one costs the user a "go on"; a wrong one
//! pushes the model past a point where it meant to stop. So every doubt means no.

/// Ways to say "at once". "I'll" and "next" are not among them: final answers use them for what is left to do.
const OPENERS: [&str; 9] =
    ["let me ", "now let's ", "now i'll ", "i'll now ", "now i will ", "i will now ", "让我", "我来", "现在我将"];
/// What may stand before an opener.
const LEAD_INS: [&str; 6] = ["now ", "now, ", "first, ", "现在", "接下来", "好的，"];
/// In the sentence, these make it a manner of speaking, or a step that depends on something.
const NOT_A_STEP: [&str; 22] = [
    "know", "you", "wait", "stop", "pause", "leave", "hand", "explain", "summar", "recap", "once", "when", "after",
    "until", "if", "你", "您", "知道", "总结", "后", "等", "如果",
];
/// In a user's message, these may ask the model to stop short of the next step.
const HOLDING_BACK: [&str; 12] =
    ["stop", "wait", "pause", "review", "approv", "confirm", "yet", "停", "等", "先别", "先不", "确认"];
/// No announcement is longer, in bytes.
const LONGEST_SENTENCE: usize = 200;

pub fn ends_in_colon(answer: &str) -> bool {
    answer.trim_end().trim_end_matches(['*', '_']).ends_with([':', '：']) && last_line_of_prose(answer).is_some()
}

/// Whether the last sentence is like "Let me run the tests." or "让我检查一下。".
pub fn opens_a_step(answer: &str) -> bool {
    let Some(line) = last_line_of_prose(answer) else { return false };
    if line.contains(['?', '？']) || !line.starts_with(|first: char| first.is_alphabetic() || first == '`') {
        return false;
    }
    let line = line.trim_end_matches(['.', '!', '。', '！', '…']);
    let starts = [". ", "! ", "。", "！"].into_iter().filter_map(|stop| Some(line.rfind(stop)? + stop.len()));
    let sentence = &line[starts.max().unwrap_or(0)..];
    // After a colon the step is already taken: "Let me be clear: it works."
    if sentence.len() > LONGEST_SENTENCE || sentence.contains(": ") || sentence.contains(['：', '"', '”']) {
        return false;
    }
    let sentence = sentence.to_lowercase().replace('’', "'");
    let unled = LEAD_INS.iter().filter_map(|lead_in| sentence.strip_prefix(lead_in));
    unled.chain([&*sentence]).any(|start| OPENERS.iter().any(|opener| start.starts_with(opener)))
        && !mentions(&sentence, &NOT_A_STEP)
}

pub fn holds_back(prompt: &str) -> bool {
    mentions(&prompt.to_ascii_lowercase(), &HOLDING_BACK)
}

/// Whether a word starts with one of the stems.
fn mentions(text: &str, stems: &[&str]) -> bool {
    let mut found = stems.iter().flat_map(|stem| memchr::memmem::find_iter(text.as_bytes(), stem));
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

    const STEPS: &[&str] = &[
        "I found the cause. Let me fix it.",
        "The parser is done.\n\nNow I’ll run `npm test`.",
        "Now let me verify the build...",
        "找到原因了。现在让我修改配置文件。",
    ];

    #[test]
    fn a_colon_announces_in_any_language_but_not_in_code() {
        for answer in ["Now the tests:", "**Jetzt die Tests:**\n", "Voici la suite :", "次にテストを書きます："]
        {
            assert!(ends_in_colon(answer), "{answer}");
        }
        for answer in ["Note: done.", "```python\nif ready:", "It ends in\n\n    else:", "It said\n> Next:"] {
            assert!(!ends_in_colon(answer), "{answer}");
        }
    }

    #[test]
    fn only_an_immediate_step_is_opened() {
        for answer in STEPS {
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
        fn a_closing_question_is_never_a_step(step in prop::sample::select(STEPS), question in "\\PC{0,40}[?？]") {
            let answer = format!("{step} {question}");
            prop_assert!(!opens_a_step(&answer) && !ends_in_colon(&answer));
        }
    }
}
