//! Keeping text in CSV and TSV from being run by a spreadsheet, in a way that can be undone.
//!
//! An apostrophe goes before text that would be run. Text that already looks escaped gets one more, so that taking one
//! off always gives the original.

use headrace_columns::text::parse_f64;

pub(crate) fn needs_escape(text: &[u8]) -> bool {
    let text = &text[text.iter().take_while(|&&byte| byte == b'\'').count()..];
    match text.trim_ascii_start() {
        _ if matches!(text, [b'\t' | b'\r', ..]) => true,
        [b'=' | b'@', ..] => true,
        [b'+' | b'-', rest @ ..] => !is_number_or_phone(rest),
        _ => false,
    }
}

/// Such text names no function and no cell.
fn is_number_or_phone(text: &[u8]) -> bool {
    text.iter().all(|byte| byte.is_ascii_digit() || b" ()-.,/".contains(byte))
        || text.last().is_some_and(u8::is_ascii_digit) && parse_f64(text).is_some()
}

#[inline]
pub(crate) fn unescaped(text: &[u8]) -> &[u8] {
    match text {
        [b'\'', rest @ ..] if needs_escape(rest) => rest,
        _ => text,
    }
}
