//! Patterns of dates and times, in MySQL's and in Joda's syntax, as a list of items to write or to read.

use headrace_columns::{Result, Settings, bail};

use super::pattern_items::{Field, Item};
use super::standard_patterns::{postgres, strftime};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    MySql,
    Joda,
    /// The syntax of `strftime`.
    C,
    /// The syntax of `to_char`.
    Postgres,
}

impl Syntax {
    pub fn items(self, pattern: &str, settings: &Settings) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        match self {
            Syntax::MySql => mysql(pattern.as_bytes(), settings, &mut items)?,
            Syntax::Joda => joda(pattern.as_bytes(), &mut items)?,
            Syntax::C => strftime(pattern.as_bytes(), &mut items)?,
            Syntax::Postgres => postgres(pattern.as_bytes(), &mut items)?,
        }
        Ok(items)
    }
}

fn mysql(pattern: &[u8], settings: &Settings, items: &mut Vec<Item>) -> Result<()> {
    use Field::*;
    let number = |field, width| Item::Number { field, width, pad: b'0' };
    let bare_width = if settings.formatdatetime_format_without_leading_zeros { 1 } else { 2 };
    let mut bytes = pattern.iter();
    while let Some(&byte) = bytes.next() {
        if byte != b'%' {
            items.push(Item::Literal(byte));
            continue;
        }
        let Some(&letter) = bytes.next() else { bail!(BAD_ARGUMENTS, "A pattern of a time must not end in %") };
        let expansion = match letter {
            b'D' => "%m/%d/%y",
            b'F' => "%Y-%m-%d",
            b'r' => "%h:%i %p",
            b'R' => "%H:%i",
            b'T' => "%H:%i:%S",
            _ => "",
        };
        if !expansion.is_empty() {
            mysql(expansion.as_bytes(), settings, items)?;
            continue;
        }
        items.push(match letter {
            b'a' | b'W' => Item::WeekdayName { is_full: letter == b'W' },
            b'M' if !settings.formatdatetime_parsedatetime_m_is_month_name => number(Minute, 2),
            b'b' | b'M' => Item::MonthName { is_full: letter == b'M' },
            b'c' => number(Month, bare_width),
            b'C' => number(Century, 2),
            b'd' => number(Day, 2),
            b'e' => Item::Number {
                field: Day,
                width: 1 + usize::from(settings.formatdatetime_e_with_space_padding),
                pad: b' ',
            },
            b'f' => Item::Fraction((!settings.formatdatetime_f_prints_scale_number_of_digits).then_some(6)),
            b'g' => number(ShortIsoYear, 2),
            b'G' => number(IsoYear, 4),
            b'h' | b'I' => number(HalfDayClockHour, 2),
            b'H' => number(Hour, 2),
            b'i' => number(Minute, 2),
            b'j' => number(DayOfYear, 3),
            b'k' => number(Hour, bare_width),
            b'l' => number(HalfDayClockHour, bare_width),
            b'm' => number(Month, 2),
            b'n' => Item::Literal(b'\n'),
            b'p' => Item::HalfDay,
            b'Q' => number(Quarter, 1),
            b's' | b'S' => number(Second, 2),
            b't' => Item::Literal(b'\t'),
            b'u' => number(Weekday, 1),
            b'V' => number(IsoWeek, 2),
            b'w' => number(WeekdayFromSunday, 1),
            b'y' => number(ShortYear, 2),
            b'Y' => number(Year, 4),
            b'z' => Item::Offset,
            b'%' => Item::Literal(b'%'),
            b'U' | b'v' | b'x' | b'X' => bail!(NOT_IMPLEMENTED, "The pattern %{} is not implemented", letter as char),
            _ => bail!(BAD_ARGUMENTS, "A pattern of a time has the unknown part %{}", letter as char),
        });
    }
    Ok(())
}

fn joda(mut pattern: &[u8], items: &mut Vec<Item>) -> Result<()> {
    use Field::*;
    let mut is_quoted = false;
    while let Some(&letter) = pattern.first() {
        let mut width = 1;
        if pattern.starts_with(b"''") {
            items.push(Item::Literal(letter));
            width = 2;
        } else if letter == b'\'' {
            is_quoted = !is_quoted;
        } else if is_quoted || !letter.is_ascii_alphabetic() {
            items.push(Item::Literal(letter));
        } else {
            width = pattern.iter().take_while(|&&byte| byte == letter).count();
            let number = |field| Item::Number { field, width, pad: b'0' };
            let is_full = width > 3;
            items.push(match letter {
                b'G' => Item::Era { is_full },
                b'C' => number(Century),
                b'y' | b'Y' => number(if width == 2 { ShortYear } else { Year }),
                b'x' => number(if width == 2 { ShortIsoYear } else { IsoYear }),
                b'w' => number(IsoWeek),
                b'e' => number(Weekday),
                b'E' => Item::WeekdayName { is_full },
                b'D' => number(DayOfYear),
                b'M' if width > 2 => Item::MonthName { is_full },
                b'M' => number(Month),
                b'd' => number(Day),
                b'a' => Item::HalfDay,
                b'K' => number(HalfDayHour),
                b'h' => number(HalfDayClockHour),
                b'H' => number(Hour),
                b'k' => number(ClockHour),
                b'm' => number(Minute),
                b's' => number(Second),
                b'S' => Item::Fraction(Some(width)),
                b'z' => Item::ZoneName,
                b'Z' => Item::Offset,
                _ => bail!(NOT_IMPLEMENTED, "The pattern letter {} is not implemented", letter as char),
            });
        }
        pattern = &pattern[width..];
    }
    if is_quoted {
        bail!(BAD_ARGUMENTS, "A pattern of a time has a quote that is not closed");
    }
    Ok(())
}
