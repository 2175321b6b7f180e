//! The numbers of a workbook. Only the format of its cell says that a number is a date or a time.

use std::collections::BTreeMap;
use std::io::Write;

use headrace_columns::Result;
use headrace_columns::text::{parse_f64, write_date, write_f64};

use super::archive::Archive;
use super::xml::Event;

const MILLISECONDS_PER_DAY: i64 = 86_400_000;
/// The serial number of 1970-01-01 in the 1900 system.
pub(crate) const UNIX_EPOCH_SERIAL: i64 = 25_569;
/// The days that the 1904 system starts later.
const DAYS_TO_1904: i64 = 1_462;
/// The serial number of the first day of the year 10000.
const END_SERIAL: f64 = 2_958_466.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shown {
    Number,
    Date,
    DateTime,
    Time,
    /// Hours that go on past 24.
    Elapsed,
}

fn built_in(format: u32) -> Shown {
    match format {
        14..=17 | 27..=31 | 34..=36 | 50..=58 => Shown::Date,
        22 => Shown::DateTime,
        18..=21 | 32 | 33 | 45 | 47 => Shown::Time,
        46 => Shown::Elapsed,
        _ => Shown::Number,
    }
}

/// What a format such as `[$-409]d mmm yyyy;@` shows.
fn custom(code: &str) -> Shown {
    let code = code.to_ascii_lowercase().replace("general", "").replace("am/pm", "h");
    let mut letters = String::new();
    let mut rest = code.chars();
    while let Some(next) = rest.next().filter(|&next| next != ';') {
        match next {
            '"' => _ = rest.find(|&inner| inner == '"'),
            '\\' | '_' | '*' => _ = rest.next(),
            '[' => {
                let inner: String = rest.by_ref().take_while(|&inner| inner != ']').collect();
                if matches!(&inner[..], "h" | "hh" | "m" | "mm" | "s" | "ss") {
                    return Shown::Elapsed;
                }
            }
            letter => letters.push(letter),
        }
    }
    match (letters.contains(['y', 'd']), letters.contains(['h', 's'])) {
        (true, true) => Shown::DateTime,
        (false, true) => Shown::Time,
        // Digits beside a bare letter are a number with its unit.
        _ if letters.contains(['0', '#']) => Shown::Number,
        (has_day, false) if has_day || letters.contains('m') => Shown::Date,
        _ => Shown::Number,
    }
}

/// What each style of cells shows.
pub(super) async fn read_styles(archive: &Archive, part: &str) -> Result<Vec<Shown>> {
    let mut formats = BTreeMap::new();
    let mut styles = Vec::new();
    let mut section = Vec::new();
    let mut visit = |event: Event<'_>| {
        let Event::Start(name, attributes) = event else { return Ok(()) };
        let format = || attributes.text("numFmtId").parse::<u32>().unwrap_or(0);
        match (name, &section[..]) {
            (b"numFmts" | b"cellXfs" | b"cellStyleXfs" | b"dxfs", _) => section = name.to_vec(),
            (b"numFmt", b"numFmts") => _ = formats.insert(format(), custom(&attributes.text("formatCode"))),
            (b"xf", b"cellXfs") => styles.push(formats.get(&format()).copied().unwrap_or_else(|| built_in(format()))),
            _ => {}
        }
        Ok(())
    };
    archive.read_xml(part, &mut visit).await?;
    Ok(styles)
}

/// Appends a cell's number as its format shows it, but with all its digits. `None` if it is no number.
pub(super) fn write_number(text: &[u8], shown: Shown, is_1904: bool, out: &mut Vec<u8>) -> Option<()> {
    if shown == Shown::Number && is_shortest_form(text) {
        out.extend_from_slice(text);
        return Some(());
    }
    let number = parse_f64(text)?;
    if shown != Shown::Number && (0.0..END_SERIAL).contains(&number) {
        write_time(number, shown, is_1904, out);
    } else if number.abs() < (1u64 << 53) as f64 {
        write_f64(number, out);
    } else {
        _ = write!(out, "{number:e}");
    }
    Some(())
}

/// Whether a number is already in its shortest form, unlike `12.0`, `1E3`, or the 17 digits that Excel writes for
/// 1234.56.
#[inline]
fn is_shortest_form(text: &[u8]) -> bool {
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    let points = digits.iter().filter(|byte| !byte.is_ascii_digit());
    let has_plain_start = matches!(digits, [b'1'..=b'9', ..] | [b'0'] | [b'0', b'.', ..]);
    match points.clone().count() {
        0 => has_plain_start && digits.len() <= 18,
        1 => has_plain_start && digits.len() <= 15 && digits.contains(&b'.') && !matches!(digits, [.., b'0' | b'.']),
        _ => false,
    }
}

fn write_time(serial: f64, shown: Shown, is_1904: bool, out: &mut Vec<u8>) {
    let milliseconds = (serial * MILLISECONDS_PER_DAY as f64).round() as i64;
    let day = milliseconds / MILLISECONDS_PER_DAY;
    let time = milliseconds % MILLISECONDS_PER_DAY;
    let is_clock = shown == Shown::Time && milliseconds <= MILLISECONDS_PER_DAY;
    if shown == Shown::Elapsed || is_clock {
        return write_clock(milliseconds, out);
    }
    match day {
        _ if is_1904 => write_date((day + DAYS_TO_1904 - UNIX_EPOCH_SERIAL) as i32, out),
        // The 1900 system counts a day that never was.
        60 => out.extend_from_slice(b"1900-02-29"),
        _ => write_date((day + i64::from(day < 60) - UNIX_EPOCH_SERIAL) as i32, out),
    }
    if shown != Shown::Date || time != 0 {
        out.push(b' ');
        write_clock(time, out);
    }
}

fn write_clock(milliseconds: i64, out: &mut Vec<u8>) {
    let seconds = milliseconds / 1000;
    _ = write!(out, "{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    if milliseconds % 1000 != 0 {
        _ = write!(out, ".{:03}", milliseconds % 1000);
    }
}
