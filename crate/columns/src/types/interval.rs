//! The units of an interval.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum IntervalKind {
    Nanosecond,
    Microsecond,
    Millisecond,
    Second,
    Minute,
    Hour,
    Day,
    Week,
    Month,
    Quarter,
    Year,
}

impl IntervalKind {
    /// From the shortest to the longest.
    pub const ALL: [IntervalKind; 11] = {
        use IntervalKind::*;
        [Nanosecond, Microsecond, Millisecond, Second, Minute, Hour, Day, Week, Month, Quarter, Year]
    };

    /// As in the type's name: `IntervalDay`.
    pub fn name(self) -> &'static str {
        const NAMES: [&str; 11] = [
            "Nanosecond",
            "Microsecond",
            "Millisecond",
            "Second",
            "Minute",
            "Hour",
            "Day",
            "Week",
            "Month",
            "Quarter",
            "Year",
        ];
        NAMES[self as usize]
    }

    /// The length of a unit up to a week, taking a day as 24 hours.
    pub fn nanoseconds(self) -> Option<i64> {
        const SECOND: i64 = 1_000_000_000;
        [1, 1_000, 1_000_000, SECOND, 60 * SECOND, 3_600 * SECOND, 86_400 * SECOND, 604_800 * SECOND]
            .get(self as usize)
            .copied()
    }

    /// The length of a month, quarter or year.
    pub fn months(self) -> Option<i64> {
        match self {
            IntervalKind::Month => Some(1),
            IntervalKind::Quarter => Some(3),
            IntervalKind::Year => Some(12),
            _ => None,
        }
    }
}
