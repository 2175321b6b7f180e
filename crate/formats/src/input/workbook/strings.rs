//! The texts of a workbook, as fields of CSV.

use headrace_columns::text::write_csv_quoted;
use headrace_columns::{Result, error};

use super::archive::Archive;
use super::xml::{Event, push_text};

/// Collects the value of a cell or of a shared string, which may come in several runs.
#[derive(Default)]
pub(super) struct Content {
    pub text: Vec<u8>,
    is_inside: bool,
    /// Japanese text may have its reading beside it, which is no part of the value.
    is_phonetic: bool,
}

impl Content {
    #[inline]
    pub fn take_in(&mut self, event: &Event<'_>) {
        match event {
            Event::Start(b"t" | b"v", _) => self.is_inside = !self.is_phonetic,
            Event::End(b"t" | b"v") => self.is_inside = false,
            Event::Start(b"rPh", _) => self.is_phonetic = true,
            Event::End(b"rPh") => self.is_phonetic = false,
            Event::Text(text) if self.is_inside => push_text(text, &mut self.text),
            Event::Verbatim(text) if self.is_inside => self.text.extend_from_slice(text),
            _ => {}
        }
    }

    pub fn write_quoted(&self, out: &mut Vec<u8>) -> Result<()> {
        let text =
            str::from_utf8(&self.text).map_err(|_| error!(INCORRECT_DATA, "A text of the workbook is not UTF-8"))?;
        match self.text.contains(&b'_') {
            true => write_csv_quoted(without_codes(text).as_bytes(), out),
            false => write_csv_quoted(&self.text, out),
        }
        Ok(())
    }
}

/// A workbook writes what XML cannot hold as `_x000D_`.
fn without_codes(text: &str) -> String {
    let code_at = |text: &str| {
        let digits = text.strip_prefix("_x")?.get(..5)?.strip_suffix('_')?;
        if digits.starts_with('+') { None } else { u16::from_str_radix(digits, 16).ok() }
    };
    let mut plain = String::new();
    let mut rest = text;
    while let Some(at) = rest.find("_x") {
        plain.push_str(&rest[..at]);
        rest = &rest[at..];
        let mut units = Vec::new();
        while let Some(unit) = code_at(rest) {
            units.push(unit);
            rest = &rest["_x0000_".len()..];
        }
        if units.is_empty() {
            plain.push('_');
            rest = &rest[1..];
        }
        plain.push_str(&String::from_utf16_lossy(&units));
    }
    plain + rest
}

#[derive(Default)]
pub(super) struct SharedStrings {
    fields: Vec<u8>,
    ends: Vec<usize>,
}

impl SharedStrings {
    pub async fn read(archive: &Archive, part: &str) -> Result<SharedStrings> {
        let mut strings = SharedStrings::default();
        let mut content = Content::default();
        let mut visit = |event: Event<'_>| {
            content.take_in(&event);
            if let Event::End(b"si") = event {
                content.write_quoted(&mut strings.fields)?;
                strings.ends.push(strings.fields.len());
                content.text.clear();
            }
            Ok(())
        };
        archive.read_xml(part, &mut visit).await?;
        Ok(strings)
    }

    /// In its quotes.
    pub fn get(&self, index: usize) -> Option<&[u8]> {
        let end = *self.ends.get(index)?;
        Some(&self.fields[index.checked_sub(1).map_or(0, |before| self.ends[before])..end])
    }
}
