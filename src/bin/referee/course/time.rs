//! Deadlines as a policy writes them.

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ToSpan};

const MOST_DAYS: i32 = 3660;

/// A time by which something must be done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Deadline {
    /// The start of the last second that is on time.
    last_second: Timestamp,
}

impl Deadline {
    /// A date covers its whole day, and a time without seconds its whole minute.
    pub fn parse(written: &str, zone: &TimeZone) -> Result<Self, String> {
        let failed = |_| format!("`{written}` is not a time like \"2025-02-14 23:59\"");
        let (date, time) = written.trim().split_once([' ', 'T']).unwrap_or((written.trim(), "23:59"));
        let (clock, offset) = time.trim().split_at(time.trim().find(['+', '-', 'Z']).unwrap_or(time.trim().len()));
        let seconds = if clock.matches(':').count() == 1 { ":59" } else { "" };
        let padding = if clock.find(':') == Some(1) { "0" } else { "" };
        let local = format!("{}T{padding}{}{seconds}", date.parse::<Date>().map_err(failed)?, clock.trim());
        let last_second = match offset {
            // When clocks change, the reading that is kinder to students.
            "" => zone.to_ambiguous_timestamp(local.parse::<DateTime>().map_err(failed)?).later(),
            _ => format!("{local}{offset}").parse(),
        };
        Ok(Self { last_second: last_second.map_err(failed)? })
    }

    /// An LMS gives whole minutes, as a time with zero seconds.
    pub fn from_lms(time: Timestamp) -> Self {
        let rest_of_minute = SignedDuration::from_secs(if time.as_second() % 60 == 0 { 59 } else { 0 });
        Self { last_second: time.checked_add(rest_of_minute).unwrap_or(time) }
    }

    pub fn is_met_at(self, time: Timestamp) -> bool {
        time.as_second() <= self.last_second.as_second()
    }

    /// Each day ends at the deadline's time on the clock, so it may have 23 or 25 hours.
    pub fn days_late(self, time: Timestamp, zone: &TimeZone) -> u32 {
        let is_met_after = |days: &i32| {
            let moved = zone
                .to_datetime(self.last_second)
                .checked_add(days.days())
                .and_then(|local| zone.to_ambiguous_timestamp(local).later());
            if *days == 0 {
                self.is_met_at(time)
            } else {
                moved.is_ok_and(|last_second| Self { last_second }.is_met_at(time))
            }
        };
        (0..MOST_DAYS).find(is_met_after).unwrap_or(MOST_DAYS).unsigned_abs()
    }

    pub fn shown(self, zone: &TimeZone) -> String {
        shown(self.last_second, zone)
    }
}

pub fn shown(time: Timestamp, zone: &TimeZone) -> String {
    time.to_zoned_datetime(zone.clone()).strftime("%Y-%m-%d %H:%M:%S %Z").to_string()
}
