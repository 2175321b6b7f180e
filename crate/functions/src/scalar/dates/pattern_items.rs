//! The items that a pattern of dates and times is parsed into, whatever its syntax.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Field {
    Century,
    Year,
    ShortYear,
    IsoYear,
    ShortIsoYear,
    Quarter,
    Month,
    IsoWeek,
    DayOfYear,
    Day,
    /// 1 for Monday, to 7.
    Weekday,
    /// 0 for Sunday, to 6.
    WeekdayFromSunday,
    Hour,
    /// 1 to 24.
    ClockHour,
    /// 0 to 11.
    HalfDayHour,
    /// 1 to 12.
    HalfDayClockHour,
    Minute,
    Second,
}

#[derive(Clone, Copy)]
pub(super) enum Item {
    Literal(u8),
    /// At least `width` characters, padded with `pad`.
    Number {
        field: Field,
        width: usize,
        pad: u8,
    },
    /// Without a number of digits, those that the type has.
    Fraction(Option<usize>),
    MonthName {
        is_full: bool,
    },
    WeekdayName {
        is_full: bool,
    },
    Era {
        is_full: bool,
    },
    HalfDay,
    Offset,
    ZoneName,
    /// Changes the letter case of the item before it, and pads that with spaces.
    Restyle {
        is_upper: Option<bool>,
        width: usize,
    },
}
