//! Errors that break off a reply, and that the host would not retry.

use once_cell::sync::Lazy;
use regex::bytes::Regex;

use super::step::CANCELLED;
use super::{Action, EndedReply, Ending, GuardStep, RETRIES};

pub const RULE: &str = "stream-error";
const PAUSES_MS: [u32; RETRIES as usize] = [1000, 2000];

/// Passing faults have no end of wordings, so it is the causes that a retry cannot mend that are listed.
static LASTING: Lazy<Regex> = Lazy::new(|| {
    let quota = "quota|credit|balance|billing|payment|budget|funds|allowance|subscription|recharge|top.?up\\b|\
        (?:usage|spend\\w*|plan|key|daily|weekly|monthly).?(?:limit|cap\\b)|余额|额度|配额|欠费";
    let authorisation = "authori[sz]|authenticat|\\bo?auth\\b|api.?key|credential|forbidden|permission|access.denied|\
        token.{0,12}(?:expired|revoked)|(?:invalid|expired).(?:\\w+.)?token\\b|(?:account|key).{0,20}(?:suspended|disabled|\
        deactivated)|(?:log|sign).?in.again|鉴权|认证|权限|密钥";
    let content = "content.{0,12}(?:filter|manage|block)|polic(?:y|ies)|moderat|safety|guardrail|exists.risk|inappropriate|\
        sensitive|flagged|prohibited|harmful|recitation|refusal|inspection|敏感|违规|审核|不安全";
    let size = "context.?(?:length|window|size|limit|overflow)|(?:exceeds|maximum).{0,40}(?:context|tokens|length|bytes)|\
        reduce.the.length|too.(?:large|many.tokens)|(?:prompt|input|request|context|message)s?.(?:is.)?too.long|\
        token.?(?:limit|count)|tokens?.exceed|input.length|上下文|超长";
    let status = "(?:^|\\(|(?:status|code|error|http)\\W{0,4})4(?:0[123]|13)\\b";
    let pattern = format!("(?i-u){quota}|{authorisation}|{content}|{size}|{status}");
    Regex::new(&pattern).expect("a valid pattern")
});

/// Words of the network that would pass for those causes.
static LOOK_ALIKE: Lazy<Regex> =
    Lazy::new(|| Regex::new("(?i-u)load.?balanc|(?:retry|time|routing).(?:budget|polic)").expect("a valid pattern"));

/// A status that turns the request down, as in `400 Bad Request` or `API error (404): …`. A timeout (408), a
/// conflict (409) and a closed connection (499) pass.
static REJECTED: Lazy<Regex> =
    Lazy::new(|| Regex::new(r"(?-u)^\D{0,60}\b4(?:0[0-7]|[1-3]\d|51)\b").expect("a valid pattern"));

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
            || LASTING.is_match(&LOOK_ALIKE.replace_all(message.as_bytes(), &[][..]))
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
            "The load balancer dropped the stream",
            "Retry budget exhausted",
            "upstream refused to continue",
            "Deadline exceeded after generating 512 tokens",
            "408 Request Expired",
            "The stream from the worker was closed without a last chunk, after 403 of them",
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
            "prompt token count of 140000 exceeds the limit of 128000",
            "Key limit exceeded",
            "Your account has been suspended",
            "Blocked by a guardrail",
            "Upstream status: 402",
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
