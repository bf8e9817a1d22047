//! Zhihu's Zhida, which composes an answer.

use serde_json::{Value, json};

use super::arguments::Arguments;
use super::clean::{cut, one_line, prose, shorten};
use super::exchange::{Exchange, Output, UNTRUSTED, text_of};
use super::failure::{FailureKind, ServiceFailure};

const LONGEST_TEXT: usize = 50_000;

pub fn ask(arguments: &Arguments) -> Exchange {
    let model = match arguments.text("mode") {
        Some("fast") => "zhida-fast-1p5",
        Some("agent") => "zhida-agent",
        _ => "zhida-thinking-1p5",
    };
    let question = arguments.required("question");
    let include_reasoning = arguments.switch("includeReasoning").unwrap_or(false);
    Exchange {
        target: "/v1/chat/completions".into(),
        body: Some(json!({"model": model, "messages": [{"role": "user", "content": question}], "stream": true})),
        subject: question.into(),
        read: Box::new(move |reply| read_answer(&reply["choices"][0], include_reasoning)),
    }
}

fn read_answer(choice: &Value, include_reasoning: bool) -> Result<Output, ServiceFailure> {
    let part = |name| cut(&prose(text_of(&choice["message"], name)), LONGEST_TEXT);
    let answer = part("content");
    if choice["finish_reason"].as_str().is_some_and(|reason| reason != "stop") {
        return Err(ServiceFailure::new(
            FailureKind::Server,
            "Zhida broke off, so its answer is incomplete.",
            "Try again later.",
        ));
    }
    if answer.is_empty() {
        return Err(ServiceFailure::invalid_response("it holds no answer"));
    }
    let mut blocks = vec![format!("Zhida's answer is generated and may be wrong; check what matters. {UNTRUSTED}")];
    let mut data = json!({"answer": answer, "notice": UNTRUSTED});
    if let Some(reasoning) = include_reasoning.then(|| part("reasoning_content")).filter(|text| !text.is_empty()) {
        blocks.push(format!("Reasoning:\n{reasoning}\n\nAnswer:"));
        data["reasoning"] = reasoning.into();
    }
    let outline = vec![format!("{} characters", answer.chars().count()), shorten(&one_line(&answer), 200)];
    blocks.push(answer);
    Ok(Output { text: blocks.join("\n\n"), data, outline, chargeable: true })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_the_model_reads() {
        let choice = json!({"message": {"content": "约<b>八十</b>度。`<b>`", "reasoning_content": "绿茶怕烫。"}});
        insta::assert_snapshot!([false, true].map(|all| read_answer(&choice, all).unwrap().text).join("\n-----\n"));
    }
}
