//! Dates and numbers as people write them, turned into the spelling that the parsers read.

use headrace_columns::text::{Strictness, TextParser};
use headrace_columns::{ColumnBuilder, DataType, Error, error};

use super::kinds::is_number_kept;
use super::units::without_currency;

const MONTHS: &str = "january february march april may june july august september october november december";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spelling {
    /// `2024-01-31` and `1234.5`.
    Plain,
    /// `1/31/2024` and `1,234.5`.
    American,
    /// `31/1/2024`, `31.1.2024` and `1.234,5`.
    European,
}

impl Spelling {
    /// Numbers with a decimal comma, marks between the thousands, or a printer's or an accountant's minus.
    pub fn number<'a>(self, text: &[u8], out: &'a mut Vec<u8>) -> Option<&'a [u8]> {
        let (point, mark) = if self == Spelling::European { (b',', ".") } else { (b'.', ",") };
        // Around a whole number, brackets and dashes are more often a footnote's or a code's.
        let (sign, text) = match text {
            [0xE2, 0x88, 0x92, digits @ ..] => ("-", digits),
            [b'(', digits @ .., b')'] | [digits @ .., b'-'] if digits.contains(&point) => ("-", digits),
            _ => ("", text),
        };
        let (whole, fraction) = text.split_at(text.iter().position(|&byte| byte == point).unwrap_or(text.len()));
        let marks = [mark, " ", "'", "’", "\u{a0}", "\u{202f}"];
        let mut groups = str::from_utf8(whole).ok()?.split(|c: char| marks.iter().any(|mark| mark.starts_with(c)));
        out.clear();
        out.extend(sign.bytes().chain(groups.next()?.bytes()));
        let first = out.strip_prefix(b"-").unwrap_or(out);
        let can_lead = matches!(first, [b'1'..=b'9', rest @ ..] if rest.len() < 3);
        for group in groups {
            let is_group = can_lead && group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit());
            out.extend(is_group.then(|| group.bytes())?);
        }
        if let [_, digits @ ..] = fraction {
            out.push(b'.');
            out.extend_from_slice(digits);
        }
        Some(out)
    }

    /// Dates with a year of four digits first or last, with the month as a number or in English, and perhaps a time.
    pub fn date<'a>(self, text: &[u8], out: &'a mut Vec<u8>) -> Option<&'a [u8]> {
        let mut rest = str::from_utf8(text).ok().filter(|text| (8..48).contains(&text.len()))?;
        let mut parts = [""; 3];
        for (index, part) in parts.iter_mut().enumerate() {
            if index > 0 {
                rest = rest.strip_prefix(['/', '-', '.', ' ', ','])?.trim_start_matches(' ');
            }
            let is_word = rest.starts_with(|c: char| c.is_ascii_alphabetic());
            let is_end = |c: char| !if is_word { c.is_ascii_alphabetic() } else { c.is_ascii_digit() };
            (*part, rest) = rest.split_at(rest.find(is_end).unwrap_or(rest.len()));
        }
        let has =
            |separator: u8| text[parts[0].len()] == separator && text[parts[0].len() + 1 + parts[1].len()] == separator;
        let (year, month, day) = match (parts, parts.map(named_month)) {
            ([_, day, year], [Some(month), ..]) => (year, month, day),
            ([day, _, year], [_, Some(month), _]) => (year, month, day),
            _ if !(has(b'/') || has(b'-') || has(b'.')) => return None,
            ([year, month, day], _) if year.len() == 4 => (year, month.parse().ok()?, day),
            ([day, month, year], _) if self == Spelling::European => (year, month.parse().ok()?, day),
            ([month, day, year], _) if !has(b'.') => (year, month.parse().ok()?, day),
            _ => return None,
        };
        if year.len() != 4 || day.len() > 2 {
            return None;
        }
        let day: u8 = day.parse().ok()?;
        out.clear();
        out.extend(format!("{year}-{month:02}-{day:02}").bytes());
        if !rest.is_empty() {
            let time = rest.trim_start_matches(',').strip_prefix([' ', 'T'])?.to_ascii_uppercase();
            let (hour, tail) = time.split_once(':')?;
            let (hour, tail) = match (hour.parse::<u8>().ok()?, tail.strip_suffix("AM"), tail.strip_suffix("PM")) {
                (hour @ 1..=12, Some(tail), _) => (hour % 12, tail),
                (hour @ 1..=12, _, Some(tail)) => (hour % 12 + 12, tail),
                (hour, ..) => (hour, tail),
            };
            out.extend(format!(" {hour:02}:{}", tail.trim_end()).bytes());
        }
        Some(out)
    }
}

fn named_month(word: &str) -> Option<usize> {
    let is_named = |month: &str| month.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    if word.len() >= 3 { MONTHS.split(' ').position(is_named).map(|index| index + 1) } else { None }
}

/// Reads the values of one column, refusing any that would be changed.
pub(super) struct ValueReader {
    parser: TextParser,
    spelling: Spelling,
    currency: Option<&'static str>,
    is_number: bool,
    is_date: bool,
    is_float: bool,
    /// An inferred number column must not swallow a late `007`.
    keeps_digits: bool,
    is_inferred: bool,
}

impl ValueReader {
    pub fn new(data_type: &DataType, spelling: Spelling, is_inferred: bool) -> ValueReader {
        let is_date = data_type.is_temporal();
        let is_number = data_type.is_number() && *data_type != DataType::Bool;
        ValueReader {
            parser: TextParser::new(data_type, Strictness::Exact),
            spelling: if is_date || is_number { spelling } else { Spelling::Plain },
            currency: None,
            is_number,
            is_date,
            is_float: data_type.is_float(),
            keeps_digits: is_inferred && is_number,
            is_inferred,
        }
    }

    /// For numbers that each have this sign.
    pub fn with_currency(self, sign: Option<&'static str>) -> ValueReader {
        ValueReader { currency: if self.is_number { sign } else { None }, ..self }
    }

    /// Appends one row, or returns false and appends nothing.
    #[inline]
    pub fn push(&self, text: &[u8], builder: &mut ColumnBuilder) -> bool {
        if self.spelling == Spelling::Plain && self.currency.is_none() {
            self.push_plain(text, builder)
        } else {
            self.push_spelled(text, builder)
        }
    }

    #[inline]
    pub fn push_plain(&self, text: &[u8], builder: &mut ColumnBuilder) -> bool {
        let is_kept = match self.is_date {
            // A number is not a time just because it comes late in the file.
            true => !self.is_inferred || text.get(4) == Some(&b'-'),
            false => !self.keeps_digits || is_number_kept(text, self.is_float),
        };
        is_kept && self.parser.try_parse(text, builder)
    }

    fn push_spelled(&self, text: &[u8], builder: &mut ColumnBuilder) -> bool {
        let amount = self.currency.and_then(|sign| without_currency(text, sign));
        if self.currency.is_some() && amount.is_none() && self.is_inferred {
            return false;
        }
        let text = amount.as_deref().unwrap_or(text);
        let out = &mut Vec::new();
        if self.spelling == Spelling::Plain {
            return self.push_plain(text, builder);
        }
        let plain = if self.is_date { self.spelling.date(text, out) } else { self.spelling.number(text, out) };
        plain.is_some_and(|plain| self.push_plain(plain, builder))
    }

    #[cold]
    pub fn error(&self, text: &[u8]) -> Error {
        let error = self.parser.error(text);
        if self.is_inferred { wrongly_inferred(&error) } else { error }
    }
}

pub(super) fn wrongly_inferred(error: &Error) -> Error {
    let advice = "The columns were inferred from the first rows: give their types with the option `types` (in SQL, a \
        structure), or raise input_format_max_bytes_to_read_for_schema_inference";
    Error::new(error.code(), format_args!("{}. {advice}", error.message()))
}

pub(super) fn ambiguous(example: &[u8], column: &str, line: u64, is_date: bool) -> Error {
    let example = String::from_utf8_lossy(example);
    let (doubt, fix) = match is_date {
        true => ("the day or the month first", "`dateOrder` to 'dmy' or 'mdy' (in SQL, input_format_date_order)"),
        false => {
            ("a fraction or thousands", "`decimalSeparator` to ',' or '.' (in SQL, input_format_decimal_separator)")
        }
    };
    error!(
        CANNOT_EXTRACT_TABLE_STRUCTURE,
        "'{example}' may have {doubt}: set the option {fix} (line {line}, column {column})"
    )
}
