//! Why a call failed, and what to do about it.

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum Kind {
    Auth,
    Param,
    RateLimit,
    LocalRateLimit,
    Server,
    Network,
    Timeout,
    Aborted,
    Parse,
    Unknown,
}

impl From<Kind> for &str {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Auth => "auth",
            Kind::Param => "param",
            Kind::RateLimit => "rate_limit",
            Kind::LocalRateLimit => "local_rate_limit",
            Kind::Server => "server",
            Kind::Network => "network",
            Kind::Timeout => "timeout",
            Kind::Aborted => "aborted",
            Kind::Parse => "parse",
            Kind::Unknown => "unknown",
        }
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Failure {
    pub kind: Kind,
    pub message: String,
    pub hint: String,
    /// The service's own words. They can echo the key, so they join `message` only once redacted.
    #[serde(skip)]
    pub quote: Option<String>,
    /// Whether the service's rules allow another attempt.
    #[serde(skip)]
    pub transient: bool,
}

impl Failure {
    pub fn new(kind: Kind, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hint: hint.into(), quote: None, transient: false }
    }

    pub fn param(message: impl Into<String>) -> Self {
        Self::new(Kind::Param, message, "Nothing was sent. Correct the arguments and call again.")
    }

    /// `flaw` completes "Invalid response: …".
    pub fn invalid_response(flaw: &str) -> Self {
        Self::new(Kind::Parse, format!("Invalid response: {flaw}."), "This is a fault of the service. Try again later.")
    }

    pub fn quoting(self, quote: Option<&str>) -> Self {
        // An authentication error echoes the end of the key, and says nothing that our message does not.
        Self { quote: quote.filter(|_| self.kind != Kind::Auth).map(str::to_owned), ..self }
    }

    pub fn transient(self, transient: bool) -> Self {
        Self { transient, ..self }
    }

    pub fn text(&self) -> String {
        format!("[{}] {}\n{}", <&str>::from(self.kind), self.message, self.hint).trim_end().to_owned()
    }
}
