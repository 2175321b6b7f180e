//! The encoded form of values, which is the same in memory and in files.
//! docs/contributing/file-format.md has the layout.
//!
//! A run of values is a tree of nodes. Each says what it is, so reading needs no type, and gives any rows of it
//! without decoding the others.

mod bits;
mod comparing;
mod floats;
mod fsst;
mod integers;
mod runs;
mod strings;

use std::ops::Range;

use bits::with_lane;
pub(crate) use comparing::{Outcome, Ranges, Scale};
pub(crate) use fsst::Compressor;
use headrace_columns::{Buffer, Column, NumberColumn, NumberKind, Primitive, with_bits};
use integers::without_gaps;

/// Nodes start at multiples of this, so that their numbers can be used where they lie.
const ALIGNMENT: usize = 16;
const HEADER_BYTES: usize = 16;

mod tag {
    pub const PLAIN: u8 = 1;
    pub const PACKED: u8 = 2;
    pub const RUNS: u8 = 3;
    pub const SPARSE: u8 = 4;
    pub const DECIMAL: u8 = 5;
    pub const WIDENED: u8 = 6;
    pub const TEXT: u8 = 7;
    pub const FSST: u8 = 8;
    pub const NULLABLE: u8 = 9;
    pub const ARRAY: u8 = 10;
    pub const TUPLE: u8 = 11;
}

/// A kind is stored as its position here.
const KINDS: [NumberKind; 14] = {
    use NumberKind::*;
    [U8, U16, U32, U64, U128, U256, I8, I16, I32, I64, I128, I256, F32, F64]
};

/// The wanted rows of a range, counted from its start and in order. `None` is all of them.
pub(crate) type Picked<'a> = Option<&'a [u32]>;

/// Decoding this many bytes of lanes takes as long as finding one row.
const BYTES_PER_PICK: usize = 32;

/// Whether decoding the whole range is faster than finding each row.
fn is_dense(rows: &Range<usize>, picked: &[u32], lane_bytes: usize) -> bool {
    picked.len() * BYTES_PER_PICK > rows.len() * lane_bytes
}

/// Bytes that nodes can be read from. `fill` gets them zeroed.
pub(crate) fn aligned<E>(length: usize, fill: impl FnOnce(&mut [u8]) -> Result<(), E>) -> Result<Buffer<u8>, E> {
    let mut words = vec![0u128; length.div_ceil(ALIGNMENT)];
    fill(&mut bytemuck::cast_slice_mut(&mut words)[..length])?;
    Ok(Buffer::from(words).cast::<u8>().slice(0, length))
}

pub(crate) fn aligned_copy(bytes: &[u8]) -> Buffer<u8> {
    let Ok(copy) = aligned::<std::convert::Infallible>(bytes.len(), |copy| {
        copy.copy_from_slice(bytes);
        Ok(())
    });
    copy
}

/// Nodes, end to end.
#[derive(Default)]
pub(crate) struct NodeWriter {
    pub bytes: Vec<u8>,
}

impl NodeWriter {
    /// A dictionary column is written as its codes.
    pub fn column(&mut self, column: &Column, compressor: Option<&Compressor>) {
        let rows = column.len();
        let none = NumberKind::U8;
        match column {
            Column::Number(numbers) => self.numbers(numbers),
            Column::Dictionary(coded) => self.numbers(&coded.codes.clone().into()),
            Column::String(strings) => strings::write(self, strings, compressor),
            Column::Const(_) => self.column(&column.flat(), compressor),
            Column::Nullable(nullable) => self.node(tag::NULLABLE, none, 0, rows, &mut |out| {
                out.numbers(&nullable.nulls.clone().into());
                match &nullable.values {
                    Column::Number(numbers) => out.numbers(&without_gaps(numbers, &nullable.nulls)),
                    Column::Dictionary(coded) => {
                        out.numbers(&without_gaps(&coded.codes.clone().into(), &nullable.nulls))
                    }
                    other => out.column(other, compressor),
                }
            }),
            Column::Array(array) => self.node(tag::ARRAY, none, 0, rows, &mut |out| {
                out.numbers(&array.offsets.clone().into());
                out.column(&array.values, None);
            }),
            Column::Tuple(tuple) => self.node(tag::TUPLE, none, 0, rows, &mut |out| {
                tuple.fields.iter().for_each(|field| out.column(field, None))
            }),
        }
    }

    fn numbers(&mut self, numbers: &NumberColumn) {
        match numbers.kind() {
            _ if numbers.len() < integers::MIN_ENCODED_ROWS => self.plain(numbers),
            NumberKind::F64 => floats::write(self, numbers),
            NumberKind::I128 => integers::write_wide(self, numbers),
            kind if kind.width() > 8 => self.plain(numbers),
            _ => integers::write(self, numbers),
        }
    }

    fn plain(&mut self, numbers: &NumberColumn) {
        self.plain_bytes(numbers.kind(), numbers.bytes());
    }

    fn plain_bytes(&mut self, kind: NumberKind, bytes: &[u8]) {
        self.node(tag::PLAIN, kind, 0, bytes.len() / kind.width(), &mut |out| out.bytes.extend_from_slice(bytes));
    }

    fn node(&mut self, tag: u8, kind: NumberKind, parameter: u8, rows: usize, body: &mut dyn FnMut(&mut NodeWriter)) {
        let start = self.bytes.len();
        let kind = KINDS.iter().position(|&listed| listed == kind).expect("all are listed") as u8;
        self.bytes.extend([tag, kind, parameter, 0]);
        self.bytes.extend((rows as u32).to_le_bytes());
        self.bytes.extend([0; 8]);
        body(self);
        self.bytes.resize(self.bytes.len().next_multiple_of(ALIGNMENT), 0);
        let length = (self.bytes.len() - start) as u32;
        self.bytes[start + 8..start + 12].copy_from_slice(&length.to_le_bytes());
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    page: &'a Buffer<u8>,
    start: usize,
}

impl<'a> Node<'a> {
    pub fn first(page: &'a Buffer<u8>) -> Node<'a> {
        Node { page, start: 0 }
    }

    /// The node that follows this one and its children.
    pub fn next(self) -> Node<'a> {
        Node { start: self.start + self.field(8).max(HEADER_BYTES), ..self }
    }

    pub fn rows(self) -> usize {
        self.field(4)
    }

    fn tag(self) -> u8 {
        self.page[self.start]
    }

    fn kind(self) -> NumberKind {
        KINDS[usize::from(self.page[self.start + 1])]
    }

    fn parameter(self) -> u8 {
        self.page[self.start + 2]
    }

    fn field(self, offset: usize) -> usize {
        u32::from_le_bytes(*self.page[self.start + offset..].first_chunk().expect("a whole header")) as usize
    }

    fn child(self) -> Node<'a> {
        Node { start: self.start + HEADER_BYTES, ..self }
    }

    /// What follows the header, with its padding.
    fn body<T: Primitive>(self) -> Buffer<T> {
        self.page.slice(self.start + HEADER_BYTES, self.field(8) - HEADER_BYTES).cast()
    }

    pub fn read_all(self) -> Column {
        self.read(0..self.rows(), None)
    }

    pub fn read(self, rows: Range<usize>, picked: Picked<'_>) -> Column {
        match self.tag() {
            tag::PLAIN => {
                let all: NumberColumn = with_bits!(self.kind(), T => self.body::<T>().into());
                let range = all.reinterpret(self.kind()).slice(rows.start, rows.len());
                Column::Number(if let Some(picked) = picked { range.take(picked) } else { range })
            }
            tag::PACKED | tag::RUNS | tag::SPARSE => {
                Column::Number(self.integers(self.kind().width(), rows, picked).reinterpret(self.kind()))
            }
            tag::DECIMAL => floats::read(self, rows, picked),
            tag::WIDENED => self.child().read(rows, picked).as_slice::<i64>().iter().map(|&n| i128::from(n)).collect(),
            tag::TEXT | tag::FSST => strings::read(self, rows, picked).into(),
            tag::NULLABLE => {
                let nulls = integers::read::<u8>(self.child(), rows.clone(), picked);
                Column::nullable(nulls, self.child().next().read(rows, picked))
            }
            tag::ARRAY => self.arrays(rows, picked),
            tag::TUPLE => {
                let mut fields = Vec::new();
                let mut field = self.child();
                while field.start < self.next().start {
                    fields.push(field.read(rows.clone(), picked));
                    field = field.next();
                }
                Column::tuple(fields, picked.map_or(rows.len(), <[u32]>::len))
            }
            unknown => panic!("a node has the tag {unknown}"),
        }
    }

    /// Integers of up to 64 bits, without their NULLs, as unsigned ones of a width that they are known to fit.
    pub fn integers(self, width: usize, rows: Range<usize>, picked: Picked<'_>) -> NumberColumn {
        let values = if self.tag() == tag::NULLABLE { self.child().next() } else { self };
        with_lane!(width, T => integers::read::<T>(values, rows, picked).into())
    }

    /// Where the values are integers in runs, applies a test once for each run. It gives a byte for each row.
    pub fn test_runs(self, rows: Range<usize>, test: &dyn Fn(Node<'_>, Range<usize>) -> Vec<u8>) -> Option<Buffer<u8>> {
        let values = if self.tag() == tag::NULLABLE { self.child().next() } else { self };
        let marks = (values.tag() == tag::RUNS).then(|| runs::Marks::of(values))?;
        Some(marks.expand(&test(values.child().next(), marks.values_for(&rows)), 1, rows))
    }

    fn arrays(self, rows: Range<usize>, picked: Picked<'_>) -> Column {
        let offsets = integers::read::<u32>(self.child(), rows.start..rows.end + 1, None);
        let first = offsets[0];
        let values = self.child().next();
        let elements = first as usize..offsets[rows.len()] as usize;
        let Some(picked) = picked else {
            let offsets: Buffer<u32> = offsets.iter().map(|offset| offset - first).collect();
            return Column::array(offsets, values.read(elements, None));
        };
        let mut ends = vec![0];
        let mut wanted = Vec::new();
        for &row in picked {
            wanted.extend(offsets[row as usize] - first..offsets[row as usize + 1] - first);
            ends.push(wanted.len() as u32);
        }
        Column::array(ends, values.read(elements, Some(&wanted)))
    }
}
