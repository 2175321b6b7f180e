//! The patterns of `strftime` and of PostgreSQL's `to_char`.

use headrace_columns::{Result, bail};

use super::pattern_items::Field::{self, *};
use super::pattern_items::Item;

pub(super) fn strftime(mut pattern: &[u8], items: &mut Vec<Item>) -> Result<()> {
    while let Some(&byte) = pattern.split_off_first() {
        if byte != b'%' {
            items.push(Item::Literal(byte));
            continue;
        }
        let is_bare = pattern.first() == Some(&b'-');
        pattern = &pattern[usize::from(is_bare)..];
        let Some(&letter) = pattern.split_off_first() else {
            bail!(BAD_ARGUMENTS, "A pattern of a time must not end in %")
        };
        let number = |field, width| Item::Number { field, width: if is_bare { 1 } else { width }, pad: b'0' };
        let item = match letter {
            b'F' | b'x' | b'T' | b'X' | b'c' => {
                let whole = match letter {
                    b'F' | b'x' => "%Y-%m-%d",
                    b'c' => "%F %T",
                    _ => "%H:%M:%S",
                };
                strftime(whole.as_bytes(), items)?;
                continue;
            }
            b'a' | b'A' => Item::WeekdayName { is_full: letter == b'A' },
            b'b' | b'h' | b'B' => Item::MonthName { is_full: letter == b'B' },
            b'd' => number(Day, 2),
            b'e' => Item::Number { field: Day, width: 2, pad: b' ' },
            b'f' => Item::Fraction(Some(6)),
            b'g' => Item::Fraction(Some(3)),
            b'G' => number(IsoYear, 4),
            b'H' => number(Hour, 2),
            b'I' => number(HalfDayClockHour, 2),
            b'j' => number(DayOfYear, 3),
            b'm' => number(Month, 2),
            b'M' => number(Minute, 2),
            b'p' => Item::HalfDay,
            b'S' => number(Second, 2),
            b'u' => number(Weekday, 1),
            b'V' => number(IsoWeek, 2),
            b'w' => number(WeekdayFromSunday, 1),
            b'y' => number(ShortYear, 2),
            b'Y' => number(Year, 4),
            b'z' => Item::Offset,
            b'Z' => Item::ZoneName,
            b'%' => Item::Literal(b'%'),
            _ => bail!(NOT_IMPLEMENTED, "The pattern %{} is not implemented", letter as char),
        };
        items.push(item);
    }
    Ok(())
}

const fn number(field: Field, width: usize) -> Option<Item> {
    Some(Item::Number { field, width, pad: b'0' })
}

/// Each before those that it starts with. Those without an item are not implemented.
#[rustfmt::skip]
const KEYWORDS: &[(&str, Option<Item>)] = &[
    ("YYYY", number(Year, 4)), ("YYY", None), ("YY", number(ShortYear, 2)), ("Y", None),
    ("IYYY", number(IsoYear, 4)), ("IW", number(IsoWeek, 2)), ("IDDD", None), ("ID", number(Weekday, 1)), ("I", None),
    ("MONTH", Some(Item::MonthName { is_full: true })), ("MON", Some(Item::MonthName { is_full: false })),
    ("DAY", Some(Item::WeekdayName { is_full: true })), ("DY", Some(Item::WeekdayName { is_full: false })),
    ("DDD", number(DayOfYear, 3)), ("DD", number(Day, 2)), ("D", None), ("MM", number(Month, 2)), ("Q", number(Quarter, 1)),
    ("HH24", number(Hour, 2)), ("HH12", number(HalfDayClockHour, 2)), ("HH", number(HalfDayClockHour, 2)),
    ("MI", number(Minute, 2)), ("SSSS", None), ("SS", number(Second, 2)),
    ("MS", Some(Item::Fraction(Some(3)))), ("US", Some(Item::Fraction(Some(6)))),
    ("AM", Some(Item::HalfDay)), ("PM", Some(Item::HalfDay)),
    ("W", None), ("CC", None), ("J", None), ("RM", None), ("TZ", None), ("OF", None), ("TH", None), ("FF", None),
    ("FX", None), ("TM", None), ("AD", None), ("BC", None), ("A.M.", None), ("P.M.", None),
];

pub(super) fn postgres(mut pattern: &[u8], items: &mut Vec<Item>) -> Result<()> {
    let starts_with = |text: &[u8], word: &str| {
        text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
    };
    let mut is_quoted = false;
    while let Some(&byte) = pattern.first() {
        let is_bare = !is_quoted && starts_with(pattern, "FM");
        let rest = &pattern[if is_bare { 2 } else { 0 }..];
        let Some(&(word, item)) = KEYWORDS.iter().find(|(word, _)| !is_quoted && starts_with(rest, word)) else {
            is_quoted ^= byte == b'"';
            items.extend((byte != b'"').then_some(Item::Literal(byte)));
            pattern = &pattern[1..];
            continue;
        };
        let is_upper = if rest[0].is_ascii_lowercase() {
            Some(false)
        } else {
            rest.get(1).is_some_and(u8::is_ascii_uppercase).then_some(true)
        };
        match item {
            None => bail!(NOT_IMPLEMENTED, "The pattern {word} is not implemented"),
            Some(Item::Number { field, pad, .. }) if is_bare => items.push(Item::Number { field, width: 1, pad }),
            Some(name @ (Item::MonthName { is_full } | Item::WeekdayName { is_full })) => {
                items.extend([name, Item::Restyle { is_upper, width: if is_full && !is_bare { 9 } else { 0 } }])
            }
            Some(Item::HalfDay) => items.extend([Item::HalfDay, Item::Restyle { is_upper, width: 0 }]),
            Some(item) => items.push(item),
        }
        pattern = &rest[word.len()..];
    }
    Ok(())
}
