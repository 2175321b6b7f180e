//! A chunk as the bytes that its buffers have in memory, for files that only this process reads.
//! Reading it back copies nothing. Dictionaries are written as plain strings.

use crate::buffer::cast_slice;
use crate::{Buffer, Chunk, Column, NumberColumn, NumberKind, Result, StringColumn};

/// Every buffer starts at a multiple of this, so it can be viewed as numbers of any kind.
const ALIGNMENT: usize = align_of::<u128>();

const STRING: u32 = 0;
const ARRAY: u32 = 1;
const TUPLE: u32 = 2;
const NULLABLE: u32 = 3;
const CONST: u32 = 4;
/// The tag of a number is this plus its place in [`KINDS`].
const NUMBER: u32 = 5;
const KINDS: [NumberKind; 14] = {
    use NumberKind::*;
    [U8, U16, U32, U64, U128, U256, I8, I16, I32, I64, I128, I256, F32, F64]
};

/// Appends the chunk, and keeps the length of `out` aligned for the next one.
pub fn write_chunk(chunk: &Chunk, out: &mut Vec<u8>) {
    write_words(&[chunk.rows() as u32, chunk.columns().len() as u32], out);
    chunk.columns().iter().for_each(|column| write_column(column, out));
    write_buffer(&[], out);
}

fn write_words(words: &[u32], out: &mut Vec<u8>) {
    out.extend_from_slice(cast_slice(words));
}

fn write_buffer(bytes: &[u8], out: &mut Vec<u8>) {
    write_words(&[bytes.len() as u32], out);
    out.resize(out.len().next_multiple_of(ALIGNMENT), 0);
    out.extend_from_slice(bytes);
}

fn write_column(column: &Column, out: &mut Vec<u8>) {
    match column {
        Column::Number(numbers) => {
            write_words(&[NUMBER + KINDS.iter().take_while(|&&kind| kind != numbers.kind()).count() as u32], out);
            write_buffer(numbers.bytes(), out);
        }
        Column::String(strings) => {
            let first = strings.offsets()[0];
            let offsets: Vec<u32> = strings.offsets().iter().map(|offset| offset - first).collect();
            write_words(&[STRING], out);
            write_buffer(cast_slice(&offsets), out);
            write_buffer(strings.text(), out);
        }
        Column::Dictionary(_) => write_column(&column.flat(), out),
        Column::Array(array) => {
            write_words(&[ARRAY], out);
            write_buffer(cast_slice(&array.offsets), out);
            write_column(&array.values, out);
        }
        Column::Tuple(tuple) => {
            write_words(&[TUPLE, tuple.rows as u32, tuple.fields.len() as u32], out);
            tuple.fields.iter().for_each(|field| write_column(field, out));
        }
        Column::Nullable(nullable) => {
            write_words(&[NULLABLE], out);
            write_buffer(&nullable.nulls, out);
            write_column(&nullable.values, out);
        }
        Column::Const(constant) => {
            write_words(&[CONST, constant.rows as u32], out);
            write_column(&constant.value, out);
        }
    }
}

/// Reads a chunk of `length` bytes, which `fill` provides.
pub fn read_chunk(length: usize, fill: impl FnOnce(&mut [u8]) -> Result<()>) -> Result<Chunk> {
    let mut words = vec![0u128; length.div_ceil(size_of::<u128>())];
    fill(&mut bytemuck::cast_slice_mut(&mut words)[..length])?;
    let (columns, rows) = Reader { bytes: Buffer::from(words).cast(), position: 0 }.columns();
    Ok(Chunk::new(columns, rows))
}

struct Reader {
    bytes: Buffer<u8>,
    position: usize,
}

impl Reader {
    fn word(&mut self) -> u32 {
        let word = self.bytes[self.position..].first_chunk().expect("a chunk is read as it was written");
        self.position += word.len();
        u32::from_ne_bytes(*word)
    }

    fn buffer(&mut self) -> Buffer<u8> {
        let length = self.word() as usize;
        let start = self.position.next_multiple_of(ALIGNMENT);
        self.position = start + length;
        self.bytes.slice(start, length)
    }

    fn columns(&mut self) -> (Vec<Column>, usize) {
        let rows = self.word() as usize;
        ((0..self.word()).map(|_| self.column()).collect(), rows)
    }

    fn column(&mut self) -> Column {
        match self.word() {
            STRING => StringColumn::new(self.buffer().cast::<u32>(), self.buffer()).into(),
            ARRAY => Column::array(self.buffer().cast::<u32>(), self.column()),
            TUPLE => {
                let (fields, rows) = self.columns();
                Column::tuple(fields, rows)
            }
            NULLABLE => Column::nullable(self.buffer(), self.column()),
            CONST => {
                let rows = self.word() as usize;
                self.column().repeat(rows)
            }
            tag => Column::Number(NumberColumn::from_aligned_bytes(KINDS[(tag - NUMBER) as usize], self.buffer())),
        }
    }
}
