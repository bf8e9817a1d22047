//! Errors that break off a reply, and that the host would not retry.

use once_cell::sync::Lazy;
use regex::bytes::Regex;

use super::step::CANCELLED;
use super::{Action, EndedReply, Ending, GuardStep, RETRIES};

pub const RULE: &str = "stream-error";
const PAUSES_MS: [u32; RETRIES as usize] = [1000, 2000];

/// Passing faults have no end of wordings, so it is the causes that a retry cannot mend that are listed.
static LASTING: Lazy<Regex> = Lazy::new(|| {
    let quota = "quota|credit|balance|billing|payment|budget|funds|allowance|subscription|(?:usage|spend\\w*|daily|weekly|\
        monthly).?(?:limit|cap)|余额|额度|配额|欠费";
    let authorisation = "authori[sz]|authenticat|\\bo?auth\\b|api.?key|credential|forbidden|permission|access.denied|\
        token.{0,12}(?:expired|revoked)|(?:invalid|expired).(?:\\w+.)?token\\b|鉴权|认证|权限|密钥";
    let content = "content.?(?:filter|polic|manage|block)|policy|moderat|safety|exists.risk|inappropriate|sensitive|\
        flagged|prohibited|refus(?:al|ed.to)|inspection|敏感|违规|审核|不安全";
    let size = "context.?(?:length|window|size|limit|overflow)|(?:exceed|maximum).{0,40}(?:context|tokens|length|bytes)|reduce.the.length|\
        too.(?:large|many.tokens)|(?:prompt|input|request|context|message)s?.(?:is.)?too.long|token.?limit|input.length|上下文|超长";
    let pattern = format!("(?i-u){quota}|{authorisation}|{content}|{size}|\\b4(?:0[123]|13)\\b");
    Regex::new(&pattern).expect("a valid pattern")
});

/// A status that turns the request down, as in `400 Bad Request` or `API error (404): …`.
static REJECTED: Lazy<Regex> = Lazy::new(|| Regex::new(r"(?-u)^\D{0,60}\b4\d\d\b").expect("a valid pattern"));

/// Counts the errors in a row.
#[derive(Debug, Default)]
pub struct StreamErrors {
    retries: usize,
}

impl StreamErrors {
    pub fn reply(&mut self, reply: &EndedReply) -> Option<GuardStep> {
        let Ending::Error { message, may_retry } = reply.ending else {
            self.retries = 0;
            return None;
        };
        let had_begun = reply.has_reasoning || !reply.text.is_empty() || !reply.calls.is_empty();
        if !may_retry
            || message.starts_with(CANCELLED)
            || LASTING.is_match(message.as_bytes())
            || !had_begun && REJECTED.is_match(message.as_bytes())
        {
            return None;
        }
        let pause_ms = *PAUSES_MS.get(self.retries)?;
        self.retries += 1;
        Some(GuardStep { rule: RULE, action: Action::Retry { say: None, pause_ms } })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::guard::tests::said;

    fn is_retried(text: &str, message: &str) -> bool {
        let reply = EndedReply { ending: Ending::Error { message, may_retry: true }, ..said(text) };
        StreamErrors::default().reply(&reply).is_some()
    }

    #[test]
    fn any_wording_is_retried_unless_its_cause_lasts() {
        for message in [
            "Upstream error from Relay: Response payload is not completed",
            "context deadline exceeded",
            "The worker took too long",
            "Unexpected token < in JSON at position 4031",
            "上游服务异常",
            "",
        ] {
            assert!(is_retried("The", message) && is_retried("", message), "{message}");
        }
        for message in [
            "Insufficient Balance",
            "GoUsageLimitError",
            "Invalid API key",
            "Unauthorized",
            "Content Exists Risk",
            "Provider finish_reason: content_filter",
            "This model's maximum context length is 131072 tokens",
            "prompt is too long",
            "账户余额不足",
            "pi-deepseek-tools cancelled the run: no progress.",
        ] {
            assert!(!is_retried("The", message), "{message}");
        }
    }

    #[test]
    fn a_request_that_was_turned_down_is_not_sent_again() {
        for message in ["400 Invalid schema", "API error (404): no such model"] {
            assert!(!is_retried("", message) && is_retried("The", message), "{message}");
        }
    }
}
