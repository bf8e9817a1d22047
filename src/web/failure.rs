//! Why a call failed, and what to do about it.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FailureKind {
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

impl From<FailureKind> for &str {
    fn from(kind: FailureKind) -> Self {
        match kind {
            FailureKind::Auth => "auth",
            FailureKind::Param => "param",
            FailureKind::RateLimit => "rate_limit",
            FailureKind::LocalRateLimit => "local_rate_limit",
            FailureKind::Server => "server",
            FailureKind::Network => "network",
            FailureKind::Timeout => "timeout",
            FailureKind::Aborted => "aborted",
            FailureKind::Parse => "parse",
            FailureKind::Unknown => "unknown",
        }
    }
}

#[derive(Debug, Clone)]
pub struct ServiceFailure {
    pub kind: FailureKind,
    pub message: String,
    pub hint: String,
    /// The service's own words. They can echo the key, so they join `message` only once redacted.
    pub quote: Option<String>,
    /// Whether the service's rules allow another attempt.
    pub transient: bool,
}

impl ServiceFailure {
    pub fn new(kind: FailureKind, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hint: hint.into(), quote: None, transient: false }
    }

    pub fn param(message: impl Into<String>) -> Self {
        Self::new(FailureKind::Param, message, "Nothing was sent. Correct the arguments and call again.")
    }

    /// `flaw` completes "Invalid response: …".
    pub fn invalid_response(flaw: &str) -> Self {
        Self::new(
            FailureKind::Parse,
            format!("Invalid response: {flaw}."),
            "This is a fault of the service. Try again later.",
        )
    }

    pub fn quoting(self, quote: Option<&str>) -> Self {
        // An authentication error echoes the end of the key, and says nothing that our message does not.
        Self { quote: quote.filter(|_| self.kind != FailureKind::Auth).map(str::to_owned), ..self }
    }

    pub fn transient(self, transient: bool) -> Self {
        Self { transient, ..self }
    }

    pub fn text(&self) -> String {
        format!("[{}] {}\n{}", <&str>::from(self.kind), self.message, self.hint).trim_end().to_owned()
    }
}
