//! Converting the fields of one column to its values.

use headrace_columns::{Column, ColumnBuilder, DataType, Field, NumberBuilder, Result, StringBuilder, Value};

use super::index::Fields;
use super::splitter::Cell;
use super::usual::{self, Usual, Window};
use super::{Delimited, Target};
use crate::input::NULL_MARK;
use crate::input::spelling::{Spelling, ValueReader};
use crate::names::Dialect;

/// A column of the header, or an element of one that CSV spreads over several fields.
pub(super) struct Leaf {
    pub field: Field,
    /// `None` if no one asked for the column, or the file does not have it.
    pub reader: Option<ValueReader>,
    /// Present if no option changes what the usual spelling means.
    usual: Option<Usual>,
    default: Value,
    has_named_nulls: bool,
    is_string: bool,
    /// TSV does not escape the text of an array, a tuple or a map a second time.
    has_own_escapes: bool,
    /// For the type without its NULL.
    builder: ColumnBuilder,
    /// The rows without a value, and whether each said NULL or was only empty.
    gaps: Vec<(u32, bool)>,
}

impl Leaf {
    pub fn new(field: Field, target: Option<&Target>, input: &Delimited) -> Leaf {
        let base = field.data_type.base();
        let has_named_nulls = input.layout.has_named_nulls();
        let reader = |target: &Target| {
            ValueReader::new(base, target.spelling, target.is_inferred).with_currency(target.currency)
        };
        let is_usual = |target: &&Target| {
            target.currency.is_none()
                && (target.spelling == Spelling::Plain || base.is_integer())
                && !(has_named_nulls && (*base == DataType::Bool || input.layout.names_digits_as_null()))
        };
        Leaf {
            reader: target.map(reader),
            usual: target.filter(is_usual).and_then(|_| Usual::of(base)),
            default: base.default_value(),
            has_named_nulls,
            is_string: *base == DataType::String,
            has_own_escapes: matches!(base, DataType::Array(_) | DataType::Tuple(_) | DataType::Map(_)),
            builder: ColumnBuilder::new(base),
            gaps: Vec::new(),
            field,
        }
    }

    #[inline(never)]
    pub fn push(&mut self, cell: &Cell<'_>, input: &Delimited, scratch: &mut Vec<u8>) -> Result<()> {
        let (Some(reader), layout) = (&self.reader, &input.layout) else { return Ok(()) };
        let is_named_null = self.has_named_nulls && layout.is_named_null(cell);
        if self.is_string && layout.keeps_spaces && cell.padded.len() > cell.text.len() && !is_named_null {
            self.builder.strings().push(layout.text_of(cell.padded));
            return Ok(());
        }
        let is_empty = cell.text.is_empty()
            && !((self.is_string
                || cell.is_quoted
                    && self.field.data_type.as_variant().is_some_and(|types| types.contains(&DataType::String)))
                && (cell.is_quoted || layout.dialect != Dialect::Csv));
        if !(is_empty || cell.is_null() || is_named_null) {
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

    /// Going column by column keeps the branches predictable. `words` has room for a value of each row.
    #[inline(never)]
    pub fn push_all(&mut self, fields: Fields<'_>, input: &Delimited, words: &mut [u64]) -> Result<()> {
        let mut row = 0;
        let mut scratch = Vec::new();
        loop {
            row += self.push_usual(fields.from(row), words);
            if row == fields.rows {
                return Ok(());
            }
            self.push(&fields.cell(row), input, &mut scratch)?;
            row += 1;
        }
    }

    /// Takes fields up to the first that needs [`Self::push`], and gives their number.
    #[expect(clippy::redundant_closure, reason = "only a closure can be told to be inlined")]
    fn push_usual(&mut self, fields: Fields<'_>, words: &mut [u64]) -> usize {
        let first = self.builder.len();
        let (numbers, usual) = match (&mut self.builder, &mut self.usual) {
            (ColumnBuilder::String(strings), _) if self.is_string && !self.has_named_nulls => {
                return push_strings(strings, fields, &mut self.gaps);
            }
            (ColumnBuilder::Number(numbers), Some(usual)) => (numbers, usual),
            _ => return 0,
        };
        let blank = self.default.as_i128().unwrap_or(0) as u64;
        let run = Run { fields, words: &mut words[..fields.rows], gaps: &mut self.gaps, first, blank };
        let count = match usual {
            &mut Usual::Integer { most } => run.read(
                #[inline(always)]
                move |window, length| usual::integer(window, length, most),
            ),
            Usual::Float64 => run.read(
                #[inline(always)]
                |window, length| usual::float64(window, length),
            ),
            Usual::Float32 => run.read(
                #[inline(always)]
                |window, length| usual::float32(window, length),
            ),
            &mut Usual::Decimal { precision, scale } => run.read(
                #[inline(always)]
                move |window, length| usual::decimal(window, length, precision, scale),
            ),
            Usual::Bool => run.read(
                #[inline(always)]
                |window, length| usual::truth_value(window, length),
            ),
            Usual::Date { days } => run.read(
                #[inline(always)]
                |window, length| {
                    usual::date(window).filter(|day| length == 10 && days.contains(day)).map(|day| day as u64)
                },
            ),
            Usual::Time(times) => run.read(
                #[inline(always)]
                |window, length| times.read(window, length),
            ),
        };
        push_words(numbers, &words[..count]);
        count
    }

    /// Makes room for rows that are like those so far, up to this many in all.
    pub fn expect(&mut self, rows: usize) {
        let known = self.builder.len().max(1);
        let more = rows.saturating_sub(self.builder.len());
        self.builder.reserve(more);
        if let ColumnBuilder::String(strings) = &mut self.builder {
            strings.bytes.reserve((strings.bytes.len() / known + 1) * more);
        }
    }

    pub fn truncate(&mut self, rows: usize) {
        self.builder.truncate(rows);
        self.gaps.truncate(self.gaps.partition_point(|gap| (gap.0 as usize) < rows));
    }

    /// The values, and a byte for each row that is not 0 where the column's DEFAULT is wanted.
    pub fn finish(&mut self, rows: usize, marks_missing: bool) -> (Column, Vec<u8>) {
        let data_type = &self.field.data_type;
        let gaps = std::mem::take(&mut self.gaps);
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

/// The state of the fast path, which parses a run of one column's fields into 64-bit words.
struct Run<'a> {
    fields: Fields<'a>,
    words: &'a mut [u64],
    gaps: &'a mut Vec<(u32, bool)>,
    /// The position of the run's first row in the column.
    first: usize,
    blank: u64,
}

impl Run<'_> {
    #[inline(never)]
    fn read(self, parse: impl FnMut(&Window, usize) -> Option<u64>) -> usize {
        let fields = self.fields;
        match fields.starts_bare() {
            true => self.read_spans(fields.bare_spans(), parse),
            false => self.read_spans((0..fields.rows).map(|row| fields.span(row)), parse),
        }
    }

    /// No usual spelling has a quote, so a bare span that has one is refused.
    #[inline(never)]
    fn read_spans(
        self,
        spans: impl Iterator<Item = (usize, usize, bool)>,
        mut parse: impl FnMut(&Window, usize) -> Option<u64>,
    ) -> usize {
        let text = self.fields.text;
        for (row, (word, (start, length, is_quoted))) in self.words.iter_mut().zip(spans).enumerate() {
            let Some(window) = text.get(start..).and_then(<[u8]>::first_chunk) else { return row };
            *word = match parse(window, length) {
                Some(bits) => bits,
                None if length == 0 || length == 2 && window.starts_with(b"\\N") && !is_quoted => {
                    self.gaps.push(((self.first + row) as u32, length > 0));
                    self.blank
                }
                None => return row,
            };
        }
        self.words.len()
    }
}

fn push_words(numbers: &mut NumberBuilder, words: &[u64]) {
    let words = words.iter().copied();
    match numbers {
        NumberBuilder::U8(values) => values.extend(words.map(|word| word as u8)),
        NumberBuilder::I8(values) => values.extend(words.map(|word| word as i8)),
        NumberBuilder::U16(values) => values.extend(words.map(|word| word as u16)),
        NumberBuilder::I16(values) => values.extend(words.map(|word| word as i16)),
        NumberBuilder::U32(values) => values.extend(words.map(|word| word as u32)),
        NumberBuilder::I32(values) => values.extend(words.map(|word| word as i32)),
        NumberBuilder::U64(values) => values.extend(words),
        NumberBuilder::I64(values) => values.extend(words.map(|word| word as i64)),
        NumberBuilder::F32(values) => values.extend(words.map(|word| f32::from_bits(word as u32))),
        NumberBuilder::F64(values) => values.extend(words.map(f64::from_bits)),
        _ => unreachable!("wider numbers have no usual spelling"),
    }
}

/// Takes fields for as long as their text is their value, whatever the options.
#[inline(never)]
fn push_strings(strings: &mut StringBuilder, fields: Fields<'_>, gaps: &mut Vec<(u32, bool)>) -> usize {
    for row in 0..fields.rows {
        let (start, length, is_quoted) = fields.span(row);
        let text = &fields.text[start..start + length];
        match text {
            [] if !is_quoted && fields.dialect == Dialect::Csv => gaps.push((strings.len() as u32, false)),
            [b'\'' | b'\\', ..] => return row,
            [b' ' | b'\t', ..] | [.., b' ' | b'\t'] if !is_quoted => return row,
            _ if fields.has_escapes(text) => return row,
            _ => {}
        }
        // A fixed-size copy is two SIMD moves, while a variable-size one calls out of wasm.
        match fields.text[start..].first_chunk::<32>() {
            Some(window) if length <= 32 => {
                let end = strings.bytes.len() + length;
                strings.bytes.extend_from_slice(window);
                strings.bytes.truncate(end);
                strings.end_row();
            }
            _ => strings.push(text),
        }
    }
    fields.rows
}
