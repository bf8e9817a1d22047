//! The moment that `--since` names.

use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};
use jiff::{Span, Timestamp};

/// A date or a time, which is local unless it says otherwise, or a span back from `now`.
pub fn parse(text: &str, now: Timestamp, utc_offset_seconds: i32) -> Option<Timestamp> {
    let (text, zone) = (text.trim(), TimeZone::fixed(Offset::from_seconds(utc_offset_seconds).ok()?));
    let local = || zone.to_timestamp(text.parse::<DateTime>().ok()?).ok();
    let ago = || {
        let span: Span = text.to_lowercase().parse().ok()?;
        zone.to_timestamp(zone.to_datetime(now).checked_sub(span.abs()).ok()?).ok()
    };
    text.parse().ok().or_else(local).or_else(ago)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_local_and_spans_count_back() {
        let parse = |text| parse(text, "2026-03-10T12:00:00Z".parse().unwrap(), 8 * 3600).map(|time| time.to_string());
        for (text, time) in [
            (" 2026-03-01 ", "2026-02-28T16:00:00Z"),
            ("2026-03-01 09:30", "2026-03-01T01:30:00Z"),
            ("2026-03-01T09:30:00Z", "2026-03-01T09:30:00Z"),
            ("7D", "2026-03-03T12:00:00Z"),
            ("12h", "2026-03-10T00:00:00Z"),
            ("1 month ago", "2026-02-10T12:00:00Z"),
        ] {
            assert_eq!(parse(text).as_deref(), Some(time), "{text}");
        }
        assert_eq!(["01/02/2026", "2026-02-30", "7", ""].map(parse), [None, None, None, None]);
    }
}
