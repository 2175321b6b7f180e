//! The texts that stand for NULL in a file.

use headrace_columns::{Result, error};

use super::Source;
use super::json_items::parse_strings;

#[derive(Default)]
pub(super) struct NullWords {
    named: Vec<String>,
    has_usual: bool,
}

impl NullWords {
    pub fn of(source: &Source) -> Result<NullWords> {
        let list = &source.settings.input_format_null_values;
        if list.is_empty() {
            return Ok(NullWords { named: Vec::new(), has_usual: source.is_lenient() });
        }
        let malformed = || error!(BAD_ARGUMENTS, "input_format_null_values must be a JSON array of strings");
        Ok(NullWords { named: parse_strings(list).ok_or_else(malformed)?, has_usual: false })
    }

    pub fn named(&self) -> &[String] {
        &self.named
    }

    pub fn has_named(&self) -> bool {
        !self.named.is_empty()
    }

    /// Whether the text is NULL in any column.
    #[inline]
    pub fn is_named(&self, text: &[u8]) -> bool {
        self.named.iter().any(|word| word.as_bytes() == text)
    }

    /// Whether the text is NULL in a column that is not text. In one that is, NA may be Namibia.
    #[inline]
    pub fn is_null_among_values(&self, text: &[u8]) -> bool {
        self.has_usual && matches!(text, b"NA" | b"N/A" | b"#N/A" | b"null" | b"NULL") || self.is_named(text)
    }
}
