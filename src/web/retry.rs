//! Whether and when a failed attempt is made again.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;

use super::failure::{FailureKind, ServiceFailure};
use super::{ServiceOptions, ServiceTool};

const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(30);

/// The wait before the next attempt, if there is to be one. `attempts` counts those made so far.
pub fn wait(
    tool: ServiceTool,
    options: &ServiceOptions,
    failure: &ServiceFailure,
    attempts: u32,
    retry_after: Option<&str>,
) -> Option<Duration> {
    match tool {
        ServiceTool::Search | ServiceTool::Fetch | ServiceTool::Provider => {
            let may_pass = failure.transient || matches!(failure.kind, FailureKind::Network | FailureKind::Timeout);
            (may_pass && attempts <= options.number("deepseekMaxRetries")).then(|| {
                let backoff = || Duration::from_millis((250 << attempts).min(8000) + fastrand::u64(0..=250));
                retry_after.and_then(|header| requested_wait(header, Timestamp::now())).unwrap_or_else(backoff)
            })
        }
        ServiceTool::ZhihuSearch | ServiceTool::GlobalSearch => {
            let may_pass = failure.transient || failure.kind == FailureKind::Network;
            (may_pass && attempts == 1).then_some(Duration::from_millis(400))
        }
        // A failed answer can still count against the quota.
        ServiceTool::Zhida => None,
    }
}

/// `Retry-After` holds seconds or a date.
fn requested_wait(header: &str, now: Timestamp) -> Option<Duration> {
    let seconds = match header.trim().parse::<f64>() {
        Ok(seconds) => Some(seconds).filter(|seconds| *seconds >= 0.0)?,
        Err(_) => DateTimeParser::new().parse_timestamp(header).ok()?.duration_since(now).as_secs_f64(),
    };
    Some(Duration::from_secs_f64(seconds.clamp(0.0, LONGEST_RETRY_AFTER.as_secs_f64())))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::web::HostName;

    #[test]
    fn deepseek_backs_off_from_half_a_second_to_eight() {
        let options = ServiceOptions::read(HostName::OpenCode, &json!({"maxRetries": 5}));
        let failure = ServiceFailure::new(FailureKind::Network, "", "");
        let millis =
            |attempts| wait(ServiceTool::Fetch, &options, &failure, attempts, None).map(|wait| wait.as_millis());
        for (attempts, least) in (1..).zip([500, 1000, 2000, 4000, 8000]) {
            assert!((least..=least + 250).contains(&millis(attempts).unwrap()));
        }
        assert_eq!(millis(6), None);
    }

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let now = "2026-01-01T00:00:00Z".parse().unwrap();
        let headers = ["2", "3600", "Thu, 01 Jan 2026 00:00:07 GMT", "Wed, 31 Dec 2025 00:00:00 GMT", "-1", "NaN"];
        let waits = headers.map(|header| requested_wait(header, now).map(|wait| wait.as_secs()));
        assert_eq!(waits, [Some(2), Some(30), Some(7), Some(0), None, None]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(128))]

        #[test]
        fn no_header_asks_for_too_long(header in "-?([0-9]{1,30}(\\.5|e99)?|inf)|.{0,30}") {
            prop_assert!(requested_wait(&header, Timestamp::UNIX_EPOCH) <= Some(LONGEST_RETRY_AFTER));
        }
    }
}
