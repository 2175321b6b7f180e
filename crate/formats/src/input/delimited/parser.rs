//! Converting the rows of a piece to columns.

use std::ops::Range;
use std::sync::Arc;

use headrace_columns::{
    Chunk, Column, ColumnBuilder, DataType, Error, Field, NumberBuilder, Result, StringBuilder, Value, error,
    with_number,
};

use super::Delimited;
use super::index::{FieldIndex, index_fields};
use super::splitter::{Cell, Splitter};
use crate::input::NULL_MARK;
use crate::input::bytes::Rows;
use crate::input::spelling::ValueReader;
use crate::input::{BadRow, ReadOptions};
use crate::names::{Dialect, leaves};

/// A column of the header, or an element of one that CSV spreads over several fields.
struct Leaf {
    field: Field,
    /// `None` if no one asked for the column, or the file does not have it.
    reader: Option<ValueReader>,
    default: Value,
    is_string: bool,
    /// TSV does not escape the text of an array, a tuple or a map a second time.
    has_own_escapes: bool,
    /// For the type without its NULL.
    builder: ColumnBuilder,
    /// The rows without a value, and whether each said NULL or was only empty.
    gaps: Vec<(u32, bool)>,
}

impl Leaf {
    #[inline]
    fn push(&mut self, cell: &Cell<'_>, input: &Delimited, scratch: &mut Vec<u8>) -> Result<()> {
        let Some(reader) = &self.reader else { return Ok(()) };
        let is_empty =
            cell.text.is_empty() && !(self.is_string && (cell.is_quoted || input.layout.dialect != Dialect::Csv));
        if !is_empty && !cell.is_null() {
            let text = if self.has_own_escapes && !cell.is_quoted { cell.text } else { cell.value(scratch) };
            if self.is_string {
                self.builder.strings().push(text);
                return Ok(());
            }
            if reader.push(text, &mut self.builder) {
                return Ok(());
            }
            let trimmed = input.layout.trimmed(text);
            if trimmed.len() < text.len() && reader.push(trimmed, &mut self.builder) {
                return Ok(());
            }
            if !(trimmed.is_empty() || self.field.data_type.is_nullable() && cell.is_blank()) {
                return Err(reader.error(text));
            }
        }
        self.gaps.push((self.builder.len() as u32, !is_empty));
        self.builder.push_value(&self.default);
        Ok(())
    }

    /// All rows of one field of an index. Going column by column keeps the branches predictable.
    fn push_all(&mut self, text: &[u8], index: &FieldIndex, field: usize, input: &Delimited) -> Result<()> {
        let (width, mut scratch) = (input.targets.len(), Vec::new());
        let takes_integers = self.field.data_type.base().is_integer() && *self.field.data_type.base() != DataType::Bool;
        for row in 0..index.rows {
            let [start, end] = [0, 1].map(|next| index.starts[row * width + field + next] as usize);
            let cell = Cell::indexed(&text[start..end - 1], index.has_doubled_quotes);
            let is_done = match &mut self.builder {
                ColumnBuilder::Number(numbers) if takes_integers => {
                    plain_integer(cell.text).is_some_and(|number| push_integer(numbers, number))
                }
                ColumnBuilder::String(strings) if self.is_string && cell.is_plain_text() => {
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
    fn finish(&mut self, rows: usize, marks_missing: bool) -> (Column, Vec<u8>) {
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

pub(super) struct PieceParser {
    input: Arc<Delimited>,
    options: ReadOptions,
    rows: Rows,
    leaves: Vec<Leaf>,
    /// The leaves of each column of the header.
    leaves_of_column: Vec<Range<usize>>,
}

impl PieceParser {
    pub fn new(input: Arc<Delimited>, options: ReadOptions, rows: Rows) -> PieceParser {
        let (mut all, mut leaves_of_column) = (Vec::new(), Vec::new());
        for (position, column) in input.header.iter().enumerate() {
            let start = all.len();
            for field in leaves(column, input.layout.dialect) {
                let target = input.targets.iter().flatten().find(|target| target.leaf == all.len());
                let (target, base) = (target.filter(|_| options.columns.contains(&position)), field.data_type.base());
                all.push(Leaf {
                    reader: target.map(|target| ValueReader::new(base, target.spelling, target.is_inferred)),
                    default: base.default_value(),
                    is_string: *base == DataType::String,
                    has_own_escapes: matches!(base, DataType::Array(_) | DataType::Tuple(_) | DataType::Map(_)),
                    builder: ColumnBuilder::new(base),
                    gaps: Vec::new(),
                    field,
                });
            }
            leaves_of_column.push(start..all.len());
        }
        PieceParser { input, options, rows, leaves: all, leaves_of_column }
    }

    /// Takes up to a block of rows off the piece. `None` when it has no more.
    pub fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        if let Some(rows) = self.parse_regular_rows() {
            return Ok(Some(self.finish(rows)));
        }
        for leaf in &mut self.leaves {
            leaf.builder.truncate(0);
            leaf.gaps.clear();
        }
        self.parse_row_by_row()
    }

    /// Gives up at anything unusual, be it a blank row or a bad value, which is then dealt with in its turn.
    fn parse_regular_rows(&mut self) -> Option<usize> {
        let (input, text, width) = (&*self.input, &self.rows.text[self.rows.start..], self.input.targets.len());
        if input.layout.dialect != Dialect::Csv || width < 2 {
            return None;
        }
        let index = index_fields(text, input.layout.separator, width, self.options.block_rows)?;
        for &start in index.starts.iter().step_by(width).take(index.rows) {
            let mut splitter = input.layout.splitter(&text[start as usize..]);
            input.layout.skip_blanks(&mut splitter);
            if splitter.rest.len() + (start as usize) < text.len() {
                return None;
            }
        }
        for (field, target) in input.targets.iter().enumerate() {
            if let Some(leaf) = target.map(|target| &mut self.leaves[target.leaf]).filter(|leaf| leaf.reader.is_some())
            {
                leaf.builder.reserve(index.rows);
                leaf.push_all(text, &index, field, input).ok()?;
            }
        }
        self.rows.start += index.starts[index.rows * width] as usize;
        Some(index.rows)
    }

    fn parse_row_by_row(&mut self) -> Result<Option<Chunk>> {
        let (input, mut scratch, mut rows) = (&*self.input, Vec::new(), 0);
        let length = self.rows.text.len();
        let mut splitter = input.layout.splitter(&self.rows.text[self.rows.start..]);
        // Most rows are about as long as the first.
        let first_row = memchr::memchr(b'\n', splitter.rest).unwrap_or(length).max(input.targets.len()) + 1;
        let expected = self.options.block_rows.min(splitter.rest.len() / first_row * 9 / 8);
        self.leaves.iter_mut().filter(|leaf| leaf.reader.is_some()).for_each(|leaf| leaf.builder.reserve(expected));
        while rows < self.options.block_rows {
            // With one column, a blank line is an empty value.
            if input.targets.len() != 1 || input.layout.is_detected {
                input.layout.skip_blanks(&mut splitter);
            }
            if splitter.rest.is_empty() {
                break;
            }
            let start = length - splitter.rest.len();
            let Err((error, leaf)) = parse_row(input, &mut self.leaves, &mut splitter, &mut scratch) else {
                rows += 1;
                continue;
            };
            splitter.rest = &self.rows.text[start..];
            let (error, leaf) = match splitter.row() {
                Ok(row) if row.len() < input.targets.len() => (too_short(row.len(), input.targets.len()), None),
                Ok(_) => (error, leaf),
                Err(_) => {
                    splitter.rest = &self.rows.text[start..];
                    splitter.skip_line();
                    (error, leaf)
                }
            };
            let (end, line) = (length - splitter.rest.len(), self.rows.line_at(start));
            let column = leaf.map(|leaf| self.leaves[leaf].field.name.as_str());
            self.options.bad_rows.skip(BadRow::new(error, line, column, &self.rows.text[start..end]))?;
            for leaf in &mut self.leaves {
                leaf.builder.truncate(rows);
                leaf.gaps.pop_if(|gap| gap.0 as usize == rows);
            }
        }
        self.rows.start = length - splitter.rest.len();
        Ok((rows > 0).then(|| self.finish(rows)))
    }

    fn finish(&mut self, rows: usize) -> Chunk {
        let (mut columns, mut marks, marks_missing) = (Vec::new(), Vec::new(), self.options.marks_missing);
        for &position in &self.options.columns {
            let leaves = self.leaves[self.leaves_of_column[position].clone()].iter_mut();
            let (values, missing): (Vec<_>, Vec<_>) = leaves.map(|leaf| leaf.finish(rows, marks_missing)).unzip();
            let data_type = &self.input.header[position].data_type;
            columns.push(assemble(data_type, self.input.layout.dialect, &mut values.iter(), rows));
            // A tuple is missing only where all its elements are.
            let both = |all: Vec<u8>, one: Vec<u8>| all.iter().zip(one).map(|(all, one)| one.min(*all)).collect();
            marks.extend(missing.into_iter().reduce(both).filter(|_| marks_missing).map(Column::from));
        }
        Chunk::new([columns, marks].concat(), rows)
    }
}

fn too_short(fields: usize, expected: usize) -> Error {
    error!(INCORRECT_DATA, "The row has {fields} of {expected} fields")
}

/// An error comes with the leaf that it is about.
#[inline]
fn parse_row(
    input: &Delimited,
    leaves: &mut [Leaf],
    splitter: &mut Splitter<'_>,
    scratch: &mut Vec<u8>,
) -> Result<(), (Error, Option<usize>)> {
    let (expected, mut has_ended) = (input.targets.len(), false);
    for (index, target) in input.targets.iter().enumerate() {
        if has_ended {
            return Err((too_short(index, expected), None));
        }
        let leaf = target.map(|target| target.leaf);
        let cell = splitter.cell().map_err(|error| (error, leaf))?;
        has_ended = cell.ends_row;
        if let Some(position) = leaf {
            leaves[position].push(&cell, input, scratch).map_err(|error| (error, leaf))?;
        }
    }
    // A row of CSV may end in further separators.
    let takes_empty = input.layout.dialect == Dialect::Csv || input.layout.is_detected;
    while !has_ended {
        let cell = splitter.cell().ok().filter(|cell| takes_empty && cell.text.is_empty());
        has_ended =
            cell.ok_or_else(|| (error!(INCORRECT_DATA, "The row has more than {expected} fields"), None))?.ends_row;
    }
    Ok(())
}

/// Puts a column together from its leaves.
fn assemble(data_type: &DataType, dialect: Dialect, leaves: &mut std::slice::Iter<'_, Column>, rows: usize) -> Column {
    match data_type {
        DataType::Tuple(tuple) if dialect == Dialect::Csv && !tuple.elements.is_empty() => {
            Column::tuple(tuple.elements.iter().map(|element| assemble(element, dialect, leaves, rows)).collect(), rows)
        }
        _ => leaves.next().expect("a column for each leaf").clone(),
    }
}
