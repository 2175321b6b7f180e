//! Converting the fields of one column to its values.

use headrace_columns::{
    Column, ColumnBuilder, DataType, Field, NumberBuilder, Result, StringBuilder, Value, with_number,
};

use super::index::FieldIndex;
use super::splitter::Cell;
use super::{Delimited, Target};
use crate::input::NULL_MARK;
use crate::input::spelling::ValueReader;
use crate::names::Dialect;

/// A column of the header, or an element of one that CSV spreads over several fields.
pub(super) struct Leaf {
    pub field: Field,
    /// `None` if no one asked for the column, or the file does not have it.
    pub reader: Option<ValueReader>,
    default: Value,
    has_named_nulls: bool,
    /// Whether bare digits are its values as they stand.
    takes_plain_integers: bool,
    is_string: bool,
    /// TSV does not escape the text of an array, a tuple or a map a second time.
    has_own_escapes: bool,
    /// For the type without its NULL.
    pub builder: ColumnBuilder,
    /// The rows without a value, and whether each said NULL or was only empty.
    pub gaps: Vec<(u32, bool)>,
}

impl Leaf {
    pub fn new(field: Field, target: Option<&Target>, input: &Delimited) -> Leaf {
        let (base, has_named_nulls) = (field.data_type.base(), input.layout.has_named_nulls());
        let reader = |target: &Target| {
            ValueReader::new(base, target.spelling, target.is_inferred).with_currency(target.currency)
        };
        let has_currency = target.is_some_and(|target| target.currency.is_some());
        Leaf {
            reader: target.map(reader),
            default: base.default_value(),
            has_named_nulls,
            takes_plain_integers: base.is_integer() && *base != DataType::Bool && !has_named_nulls && !has_currency,
            is_string: *base == DataType::String,
            has_own_escapes: matches!(base, DataType::Array(_) | DataType::Tuple(_) | DataType::Map(_)),
            builder: ColumnBuilder::new(base),
            gaps: Vec::new(),
            field,
        }
    }

    #[inline]
    pub fn push(&mut self, cell: &Cell<'_>, input: &Delimited, scratch: &mut Vec<u8>) -> Result<()> {
        let (Some(reader), layout) = (&self.reader, &input.layout) else { return Ok(()) };
        if self.is_string && layout.keeps_spaces && cell.padded.len() > cell.text.len() {
            self.builder.strings().push(layout.text_of(cell.padded));
            return Ok(());
        }
        let is_empty = cell.text.is_empty() && !(self.is_string && (cell.is_quoted || layout.dialect != Dialect::Csv));
        if !(is_empty || cell.is_null() || self.has_named_nulls && layout.is_named_null(cell)) {
            let text = if self.has_own_escapes && !cell.is_quoted { cell.text } else { cell.value(scratch) };
            let text = layout.text_of(text);
            if self.is_string {
                self.builder.strings().push(text);
                return Ok(());
            }
            let is_pushed = match layout.is_stored_value(cell) {
                true => reader.push_plain(text, &mut self.builder),
                false => reader.push(text, &mut self.builder),
            };
            if is_pushed {
                return Ok(());
            }
            let trimmed = layout.trimmed(text);
            if trimmed.len() < text.len() && reader.push(trimmed, &mut self.builder) {
                return Ok(());
            }
            if !(trimmed.is_empty() || self.field.data_type.is_nullable() && layout.is_missing(cell)) {
                return Err(reader.error(text));
            }
        }
        self.gaps.push((self.builder.len() as u32, !is_empty));
        self.builder.push_value(&self.default);
        Ok(())
    }

    /// All rows of one field of an index. Going column by column keeps the branches predictable.
    pub fn push_all(&mut self, text: &[u8], index: &FieldIndex, field: usize, input: &Delimited) -> Result<()> {
        let (width, mut scratch) = (input.targets.len(), Vec::new());
        let takes_integers = self.takes_plain_integers;
        let takes_texts = self.is_string && !self.has_named_nulls;
        for row in 0..index.rows {
            let [start, end] = [0, 1].map(|next| index.starts[row * width + field + next] as usize);
            let cell = Cell::indexed(&text[start..end - 1], index.has_doubled_quotes);
            let is_done = match &mut self.builder {
                ColumnBuilder::Number(numbers) if takes_integers => {
                    plain_integer(cell.text).is_some_and(|number| push_integer(numbers, number))
                }
                ColumnBuilder::String(strings)
                    if takes_texts && cell.is_plain_text() && cell.padded.len() == cell.text.len() =>
                {
                    push_short(strings, cell.text, &text[start + usize::from(cell.is_quoted)..]);
                    true
                }
                _ => false,
            };
            if !is_done {
                self.push(&cell, input, &mut scratch)?;
            }
        }
        Ok(())
    }

    /// The values, and a byte for each row that is not 0 where the column's DEFAULT is wanted.
    pub fn finish(&mut self, rows: usize, marks_missing: bool) -> (Column, Vec<u8>) {
        let (data_type, gaps) = (&self.field.data_type, std::mem::take(&mut self.gaps));
        if self.reader.is_none() {
            return (Column::defaults(data_type, rows), vec![1; rows]);
        }
        let flags = |counts_nulls: bool| {
            let mut flags = vec![0; rows];
            gaps.iter().for_each(|&(row, is_null)| flags[row as usize] = u8::from(counts_nulls || !is_null));
            flags
        };
        let values = std::mem::replace(&mut self.builder, ColumnBuilder::new(data_type.base())).finish();
        let mut missing = if marks_missing { flags(!data_type.is_nullable()) } else { Vec::new() };
        if marks_missing && !data_type.is_nullable() {
            gaps.iter().filter(|(_, is_null)| *is_null).for_each(|&(row, _)| missing[row as usize] = NULL_MARK);
        }
        (if data_type.is_nullable() { Column::nullable(flags(true), values) } else { values }, missing)
    }
}

/// `from` may start with the string. A copy of fixed size is a vector move; one of any size leaves wasm.
#[inline(always)]
fn push_short(strings: &mut StringBuilder, string: &[u8], from: &[u8]) {
    match from.first_chunk::<16>().filter(|_| string.len() <= 16 && from.as_ptr() == string.as_ptr()) {
        Some(window) => {
            let end = strings.bytes.len() + string.len();
            strings.bytes.extend_from_slice(window);
            strings.bytes.truncate(end);
            strings.end_row();
        }
        None => strings.push(string),
    }
}

/// Digits that mean the same in every spelling, and say no more than their number does.
#[inline(always)]
fn plain_integer(text: &[u8]) -> Option<i64> {
    let (is_negative, digits) = match text {
        [b'-', digits @ ..] => (true, digits),
        digits => (false, digits),
    };
    if !(matches!(digits, [b'1'..=b'9', ..]) || text == b"0") || digits.len() > 18 {
        return None;
    }
    let magnitude = digits
        .iter()
        .try_fold(0, |number, digit| digit.is_ascii_digit().then(|| number * 10 + i64::from(digit - b'0')))?;
    Some(if is_negative { -magnitude } else { magnitude })
}

/// False if it does not fit.
#[inline(always)]
#[allow(clippy::useless_conversion, clippy::unnecessary_fallible_conversions)]
fn push_integer(numbers: &mut NumberBuilder, number: i64) -> bool {
    with_number!(numbers.kind(), [U8 = u8, U16 = u16, U32 = u32, U64 = u64, I8 = i8, I16 = i16, I32 = i32, I64 = i64],
        T => T::try_from(number).map(|number| numbers.values().push(number)).is_ok(),
        _ => false
    )
}
