//! Sizes, quantities and durations for people to read, and bars.

use std::io::Write;

use headrace_columns::text::{parse_f64, write_f64};
use headrace_columns::{DataType, Result, Value, bail};

use crate::Registry;
use crate::framework::Call;
use crate::framework::rowwise::{Out, Row, name_in};

const BINARY: [&str; 9] = [" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB", " ZiB", " YiB"];
const DECIMAL: [&str; 9] = [" B", " KB", " MB", " GB", " TB", " PB", " EB", " ZB", " YB"];
const QUANTITIES: [&str; 6] = ["", " thousand", " million", " billion", " trillion", " quadrillion"];

pub(super) fn register(registry: &mut Registry) {
    use DataType::String as Text;
    registry
        .rowwise("formatReadableSize", "f|i", Text, |row, out| scaled(row, 1024.0, &BINARY, out))
        .alias("FORMAT_BYTES")
        .any_case()
        .doc("Bytes in KiB, MiB and so on.", "formatReadableSize(1536)");
    registry
        .rowwise("formatReadableDecimalSize", "f|i", Text, |row, out| scaled(row, 1000.0, &DECIMAL, out))
        .doc("Bytes in KB, MB and so on.", "formatReadableDecimalSize(1536)");
    registry
        .rowwise("formatReadableQuantity", "f|i", Text, |row, out| scaled(row, 1000.0, &QUANTITIES, out))
        .doc("A number in thousands, millions and so on.", "formatReadableQuantity(1234567)");
    registry
        .rowwise("formatReadableTimeDelta", "f|ss", Text, time_delta)
        .doc("Seconds in words, between an optional largest and smallest unit.", "formatReadableTimeDelta(3725)");
    for example in ["parseReadableSize('1.5 KiB')", "parseReadableSizeOrNull('x')", "parseReadableSizeOrZero('x')"] {
        let bind = |call: &mut Call<'_>| {
            call.coerce("s")?;
            let or_null = call.name().ends_with("Null");
            let can_fail = call.name().ends_with("Size");
            call.by_row(if or_null { DataType::UInt64.make_nullable() } else { DataType::UInt64 }, move |row, out| {
                let size = parse_size(row.text(0));
                if size.is_none() && can_fail {
                    bail!(CANNOT_PARSE_TEXT, "Cannot read '{}' as a size", String::from_utf8_lossy(row.text(0)));
                }
                out.0.push_value(&size.map_or(Value::Null, Value::UInt));
                Ok(())
            })
        };
        registry.function(name_in(example), 1..=1, bind).doc("The bytes in a size with a unit.", example);
    }
    registry
        .rowwise("bar", "fff|f", Text, bar)
        .doc("A bar for a value between a least and a greatest, of a width or 80.", "bar(3, 0, 10, 10)");
}

fn scaled(row: &Row<'_>, base: f64, units: &[&str], out: &mut Out) -> Result<()> {
    let mut value = row.get::<f64>(0);
    let mut unit = 0;
    while unit + 1 < units.len() && value.abs() >= base {
        (value, unit) = (value / base, unit + 1);
    }
    let digits = row.optional_int(1).unwrap_or(2).clamp(0, 60) as usize;
    if value.is_finite() {
        _ = write!(out.bytes(), "{value:.digits$}")
    } else {
        write_f64(value, out.bytes())
    }
    out.write(units[unit].as_bytes())
}

fn parse_size(text: &[u8]) -> Option<u64> {
    let (number, unit) = text.split_at(text.iter().rposition(|byte| byte.is_ascii_digit() || *byte == b'.')? + 1);
    let power = |units: [&str; 9]| {
        units[..7].iter().position(|candidate| candidate.as_bytes()[1..].eq_ignore_ascii_case(unit.trim_ascii_start()))
    };
    let (base, power) = power(BINARY).map(|power| (1024f64, power)).or(power(DECIMAL).map(|power| (1000.0, power)))?;
    let size = (parse_f64(number)? * base.powi(power as i32)).ceil();
    (0.0..=u64::MAX as f64).contains(&size).then_some(size as u64)
}

/// Each with its length in seconds.
const UNITS: [(&str, f64); 9] = [
    ("years", 365.0 * 86400.0),
    ("months", 30.5 * 86400.0),
    ("days", 86400.0),
    ("hours", 3600.0),
    ("minutes", 60.0),
    ("seconds", 1.0),
    ("milliseconds", 1e-3),
    ("microseconds", 1e-6),
    ("nanoseconds", 1e-9),
];

fn time_delta(row: &Row<'_>, out: &mut Out) -> Result<()> {
    const SECONDS: usize = 5;
    let unit = |position| match row.optional_text(position).filter(|name| !name.is_empty()) {
        Some(name) => match UNITS.iter().position(|unit| unit.0.as_bytes() == name) {
            None => bail!(BAD_ARGUMENTS, "'{}' is not a unit from nanoseconds to years", String::from_utf8_lossy(name)),
            found => Ok(found),
        },
        None => Ok(None),
    };
    let value = row.get::<f64>(0);
    let largest = unit(1)?.unwrap_or(0);
    let smallest = unit(2)?.unwrap_or(if largest > SECONDS { UNITS.len() - 1 } else { SECONDS });
    if smallest < largest {
        bail!(BAD_ARGUMENTS, "The smallest unit of formatReadableTimeDelta is above the largest");
    }
    if !value.is_finite() {
        write_f64(value, out.bytes());
        return Ok(());
    }
    let mut whole = value.abs().trunc();
    let mut nanoseconds = (value.abs().fract() * 1e9).round();
    let mut parts = Vec::new();
    for (position, &(name, seconds)) in UNITS.iter().enumerate().take(smallest + 1).skip(largest) {
        let count = if position <= SECONDS {
            let count = (whole / seconds).floor();
            whole = if whole + 1.0 == whole { 0.0 } else { whole - count * seconds };
            count
        } else {
            let size = (seconds * 1e9).round();
            let count = (nanoseconds / size).floor();
            nanoseconds -= count * size;
            count + std::mem::take(&mut whole) * (1e9 / size)
        };
        if count > 0.0 {
            let mut part = Vec::new();
            write_f64(count, &mut part);
            _ = write!(part, " {}", &name[..name.len() - usize::from(count == 1.0)]);
            parts.push(part);
        }
    }
    if parts.is_empty() && smallest >= SECONDS {
        parts.push(format!("0 {}", UNITS[if largest > SECONDS { smallest } else { SECONDS }].0).into_bytes());
    }
    out.write(if value < 0.0 { b"-" } else { b"" })?;
    parts.iter().enumerate().try_for_each(|(position, part)| {
        out.write(match position {
            0 => b"",
            _ if position + 1 == parts.len() => b" and ",
            _ => b", ",
        })?;
        out.write(part)
    })
}

fn bar(row: &Row<'_>, out: &mut Out) -> Result<()> {
    const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let [value, least, most] = [0, 1, 2].map(|position| row.get::<f64>(position));
    let full = if row.args.len() > 3 { row.get(3) } else { 80.0 };
    if !(1.0..=1000.0).contains(&full) {
        bail!(ARGUMENT_OUT_OF_BOUND, "The width of a bar must be from 1 to 1000");
    }
    let width = if value <= least {
        0.0
    } else if value >= most {
        full
    } else {
        (value - least) / (most - least) * full
    };
    out.write("█".repeat(width as usize).as_bytes())?;
    out.write(EIGHTHS[(width.fract() * 8.0) as usize].as_bytes())
}
