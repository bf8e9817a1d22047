//! Both services count days in Beijing time.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::{self, Offset};

const BEIJING: Offset = tz::offset(8);
pub const DAY_SECONDS: i64 = 86_400;

/// The day of a Unix time. The services give 0 for "unknown".
pub fn day(seconds: i64) -> Option<String> {
    let time = Timestamp::from_second(seconds).ok().filter(|_| seconds > 0)?;
    Some(BEIJING.to_datetime(time).date().to_string())
}

/// The Unix time at which a `YYYY-MM-DD` day begins.
pub fn start_of(day: &str) -> Option<i64> {
    let date = day.parse().ok().filter(|date: &Date| date.to_string() == day)?;
    Some(BEIJING.to_timestamp(date.at(0, 0, 0, 0)).ok()?.as_second())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_real_plain_days_are_read() {
        assert_eq!(start_of("2026-01-01"), Some(1_767_196_800));
        for text in ["2026-02-30", "20260101", "2026-01-01T09:00", "2026-01-01 OR 1"] {
            assert_eq!(start_of(text), None, "{text}");
        }
        assert_eq!(day(0), None);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(128))]

        #[test]
        fn a_time_lies_within_its_day(seconds in 1_i64..5_000_000_000) {
            let start = start_of(&day(seconds).unwrap()).unwrap();
            prop_assert!((start..start + DAY_SECONDS).contains(&seconds));
        }
    }
}
