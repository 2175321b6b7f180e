//! The calendar and time zones. "Local seconds" count from 1970-01-01 00:00 on a zone's wall clock.

use std::fmt;
use std::sync::{Arc, LazyLock};

use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset};

use crate::allocation_failure::without_limit;
use crate::{Result, error, modules};

pub const SECONDS_PER_DAY: i64 = 86_400;

/// A day of the proleptic Gregorian calendar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CivilDate {
    pub year: i32,
    pub month: u8,
    pub day: u8,
}

// The conversions count from 1 March of a year far in the past, so that leap days come last and all is unsigned.
const DAYS_PER_ERA: u32 = 146_097;
const ERAS_BEFORE_ZERO: u32 = 3_000;
const DAYS_BEFORE_1970: u32 = 719_468 + ERAS_BEFORE_ZERO * DAYS_PER_ERA;

impl CivilDate {
    /// The date of a day since 1970. Exact within a million years, and it never panics.
    #[inline]
    pub fn from_days(days: i32) -> CivilDate {
        let quarter_days = (days as u32).wrapping_add(DAYS_BEFORE_1970).wrapping_mul(4) | 3;
        let century = quarter_days / DAYS_PER_ERA;
        let in_century = (quarter_days % DAYS_PER_ERA) | 3;
        let from_march = in_century % 1_461 / 4;
        let month = (5 * from_march + 2) / 153;
        let day = from_march - (153 * month + 2) / 5 + 1;
        let next_year = u32::from(month >= 10);
        let year = (100 * century + in_century / 1_461 + next_year) as i32 - 400 * ERAS_BEFORE_ZERO as i32;
        CivilDate { year, month: (month + 3 - 12 * next_year) as u8, day: day as u8 }
    }

    /// Days since 1970. A day past the end of its month runs into the next.
    #[inline]
    pub fn to_days(self) -> i32 {
        let early = u32::from(self.month <= 2);
        let year = (self.year as u32).wrapping_add(400 * ERAS_BEFORE_ZERO - early);
        let from_march = (153 * (u32::from(self.month) + 12 * early - 3) + 2) / 5 + u32::from(self.day);
        let days = year.wrapping_mul(365).wrapping_add(year / 4 - year / 100 + year / 400 + from_march);
        days.wrapping_sub(DAYS_BEFORE_1970 + 1) as i32
    }
}

pub fn days_in_month(year: i32, month: u8) -> u8 {
    match month {
        2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

/// An IANA zone. A type that names none carries the session's, marked as not explicit.
#[derive(Clone)]
pub struct TimeZone(Arc<Zone>);

#[derive(Clone)]
struct Zone {
    name: String,
    explicit: bool,
    rules: jiff::tz::TimeZone,
    fixed_offset: Option<i32>,
}

impl TimeZone {
    /// The default zone of a session.
    pub fn utc() -> TimeZone {
        static UTC: LazyLock<TimeZone> = LazyLock::new(|| {
            let rules = jiff::tz::TimeZone::UTC;
            without_limit(|| {
                TimeZone(Arc::new(Zone { name: "UTC".into(), explicit: false, rules, fixed_offset: Some(0) }))
            })
        });
        UTC.clone()
    }

    /// An explicit zone, such as `Europe/Berlin`.
    pub fn named(name: &str) -> Result<TimeZone> {
        if name == "UTC" {
            return Ok(TimeZone::utc().with_explicit(true));
        }
        modules::Zones::run(|| TimeZone::from_database(name))
    }

    fn from_database(name: &str) -> Result<TimeZone> {
        // Unwinding would poison the lock of the cache of zones.
        let rules = without_limit(|| jiff::tz::TimeZone::get(name))
            .ok()
            .filter(|rules| rules.iana_name() == Some(name))
            .ok_or_else(|| error!(BAD_ARGUMENTS, "Unknown time zone '{name}'"))?;
        let never_changes = rules.following(Timestamp::MIN).next().is_none();
        let fixed_offset = never_changes.then(|| rules.to_offset(Timestamp::UNIX_EPOCH).seconds());
        Ok(TimeZone(Arc::new(Zone { name: name.into(), explicit: true, rules, fixed_offset })))
    }

    /// The same zone, shown in a type's name or not.
    pub fn with_explicit(&self, explicit: bool) -> TimeZone {
        TimeZone(Arc::new(Zone { explicit, ..Zone::clone(&self.0) }))
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub fn is_explicit(&self) -> bool {
        self.0.explicit
    }

    /// The offset of a zone that has only ever had one. Kernels test it once and then only add.
    pub fn fixed_offset(&self) -> Option<i32> {
        self.0.fixed_offset
    }

    pub fn rules(&self) -> &jiff::tz::TimeZone {
        &self.0.rules
    }

    /// Seconds east of UTC at an instant.
    #[inline]
    pub fn offset_at(&self, seconds: i64) -> i32 {
        self.0.fixed_offset.unwrap_or_else(|| self.changing_offset_at(seconds))
    }

    fn changing_offset_at(&self, seconds: i64) -> i32 {
        modules::Zones::run(|| self.0.rules.to_offset(clamped(seconds)).seconds())
    }

    #[inline]
    pub fn to_local(&self, seconds: i64) -> i64 {
        seconds.wrapping_add(self.offset_at(seconds).into())
    }

    /// The instant of a wall-clock time. As in ClickHouse, one that is skipped or repeated takes the earlier reading.
    #[inline]
    pub fn to_instant(&self, local_seconds: i64) -> i64 {
        let offset = self.0.fixed_offset.unwrap_or_else(|| modules::Zones::run(|| self.offset_of_local(local_seconds)));
        local_seconds.wrapping_sub(offset.into())
    }

    /// The instant of a wall-clock time. One that is skipped or repeated takes the later reading, as in PostgreSQL.
    pub fn to_later_instant(&self, local_seconds: i64) -> i64 {
        let earlier = self.to_instant(local_seconds);
        let skipped = local_seconds.wrapping_sub(self.to_local(earlier));
        if skipped != 0 {
            return earlier.wrapping_add(skipped);
        }
        let next_offset = self.offset_at(earlier.saturating_add(SECONDS_PER_DAY));
        let repeated = local_seconds.wrapping_sub(next_offset.into());
        if self.to_local(repeated) == local_seconds { repeated } else { earlier }
    }

    fn offset_of_local(&self, local_seconds: i64) -> i32 {
        let wall_clock = Offset::UTC.to_datetime(clamped(local_seconds));
        match self.0.rules.to_ambiguous_timestamp(wall_clock).offset() {
            AmbiguousOffset::Unambiguous { offset }
            | AmbiguousOffset::Gap { after: offset, .. }
            | AmbiguousOffset::Fold { before: offset, .. } => offset.seconds(),
        }
    }
}

fn clamped(seconds: i64) -> Timestamp {
    Timestamp::from_second(seconds).unwrap_or(if seconds < 0 { Timestamp::MIN } else { Timestamp::MAX })
}

impl PartialEq for TimeZone {
    fn eq(&self, other: &TimeZone) -> bool {
        self.0.name == other.0.name && self.0.explicit == other.0.explicit
    }
}

impl fmt::Debug for TimeZone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_calendar_agrees_with_jiff() {
        for days in (-800_000..2_900_000).step_by(13) {
            let expected = Offset::UTC.to_datetime(clamped(i64::from(days) * SECONDS_PER_DAY));
            let date = CivilDate::from_days(days);
            assert_eq!(
                (date.year as i16, date.month as i8, date.day as i8),
                (expected.year(), expected.month(), expected.day())
            );
            assert_eq!(date.to_days(), days);
        }
    }
}
