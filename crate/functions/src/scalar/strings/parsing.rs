//! Reading structure out of free text: key-value pairs and durations.

use headrace_columns::text::parse_f64;
use headrace_columns::{DataType, Result, Value, bail, error};

use crate::Registry;
use crate::framework::rowwise::{Out, Row};

pub(super) fn register(registry: &mut Registry) {
    use DataType::String as Text;
    registry
        .rowwise("extractKeyValuePairs", "s|ssss", DataType::map(Text, Text), key_value_pairs)
        .alias("str_to_map")
        .any_case()
        .alias("mapFromString")
        .doc(
            "The key:value pairs in a text. The delimiters and the quote may be given.",
            "extractKeyValuePairs('a:1, b:\"x y\"')",
        );
    registry
        .rowwise("parseTimeDelta", "s", DataType::Float64, |row, out| {
            let unreadable =
                || error!(BAD_ARGUMENTS, "Cannot read '{}' as a duration", String::from_utf8_lossy(row.text(0)));
            out.number(str::from_utf8(row.text(0)).ok().and_then(seconds).ok_or_else(unreadable)?)
        })
        .doc("The seconds in a duration with units.", "parseTimeDelta('1h 30min')");
}

fn key_value_pairs(row: &Row<'_>, out: &mut Out) -> Result<()> {
    let between = row.optional_text(2).unwrap_or(b" ,;");
    let (&[assign], &[quote]) = (row.optional_text(1).unwrap_or(b":"), row.optional_text(3).unwrap_or(b"\"")) else {
        bail!(BAD_ARGUMENTS, "The delimiter of a key and the quote must be one character each");
    };
    if assign == quote || between.contains(&assign) || between.contains(&quote) || between.len() > 8 {
        bail!(BAD_ARGUMENTS, "The delimiters and the quote must differ, with at most 8 delimiters of pairs");
    }
    // What a quote inside a word does: it spoils the word, is a character like any other, or starts the word anew.
    let strategy = row.optional_text(4).unwrap_or(b"promote").to_ascii_lowercase();
    if !matches!(&strategy[..], b"invalid" | b"accept" | b"promote") {
        bail!(BAD_ARGUMENTS, "The strategy for a quote must be 'invalid', 'accept' or 'promote'");
    }
    // A word that is quoted, or else runs to a delimiter or a quote. A quote that is never closed ends the text.
    let word = |text: &mut &[u8], is_key: bool| -> Option<Option<Vec<u8>>> {
        let is_end = |byte: &u8| {
            between.contains(byte) || (is_key && *byte == assign) || (*byte == quote && strategy != b"accept")
        };
        if text.first() != Some(&quote) {
            let word = text.split_off(..text.iter().position(is_end).unwrap_or(text.len()))?;
            if text.first() != Some(&quote) {
                return Some(Some(word.to_vec()));
            }
            if strategy == b"invalid" {
                *text = &text[1..];
                return Some(None);
            }
        }
        *text = &text[1..];
        let word = text.split_off(..=memchr::memchr(quote, text)?)?;
        Some(Some(word[..word.len() - 1].to_vec()))
    };
    let mut text = row.text(0);
    while let Some(start) = text.iter().position(|byte| !between.contains(byte) && *byte != assign) {
        text = &text[start..];
        let Some(key) = word(&mut text, true) else { break };
        if let (Some(key), Some(rest)) = (key.filter(|key| !key.is_empty()), text.strip_prefix(&[assign])) {
            text = rest;
            let Some(value) = word(&mut text, false) else { break };
            if let Some(value) = value {
                out.inner().push_value(&Value::Tuple(vec![Value::String(key), Value::String(value)]));
                text = &text[text.iter().position(|byte| between.contains(byte)).unwrap_or(text.len())..];
            }
        }
    }
    Ok(())
}

const UNITS: [(&str, f64); 10] = [
    ("years year yr y", 365.0 * 86400.0),
    ("months month mo", 30.5 * 86400.0),
    ("weeks week w", 7.0 * 86400.0),
    ("days day d", 86400.0),
    ("hours hour hr h", 3600.0),
    ("minutes minute min m", 60.0),
    ("seconds second sec s", 1.0),
    ("milliseconds millisecond millisec ms", 1e-3),
    ("microseconds microsecond microsec μs µs us", 1e-6),
    ("nanoseconds nanosecond nanosec ns", 1e-9),
];

fn seconds(mut text: &str) -> Option<f64> {
    let mut take = |wanted: fn(char) -> bool| {
        let (taken, rest) = text.split_at(text.find(|letter| !wanted(letter)).unwrap_or(text.len()));
        text = rest;
        taken
    };
    let mut total = None;
    loop {
        take(|letter| " ,;:+-".contains(letter));
        let number = take(|letter| letter.is_ascii_digit() || letter == '.');
        if number.is_empty() {
            return if take(|_| true).is_empty() { total } else { None };
        }
        take(|letter| letter == ' ');
        let name = take(char::is_alphabetic);
        let unit = UNITS.iter().find(|unit| unit.0.split(' ').any(|spelling| spelling == name))?;
        total = Some(total.unwrap_or(0.0) + parse_f64(number.as_bytes())? * unit.1);
    }
}
