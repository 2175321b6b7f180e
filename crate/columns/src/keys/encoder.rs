//! Packing key columns into words, and unpacking them.

use super::string_ids::{StringIds, Unknown};
use crate::buffer::cast_slice;
use crate::{
    Buffer, Column, ColumnBuilder, DataType, NumberBuilder, NumberColumn, NumberKind, Primitive, StringBuilder, binary,
    with_number,
};

/// Where a value starts in a key.
#[derive(Clone, Copy, Default)]
struct Place {
    word: usize,
    shift: u32,
}

enum Content {
    Number(NumberKind),
    String(StringIds),
    /// Arrays, tuples and maps are serialized, and then numbered as strings are.
    Serialized(StringIds, DataType),
}

struct KeyPart {
    content: Content,
    value: Place,
    null_flag: Option<Place>,
}

/// Rows get equal words exactly if their keys are identical; NULL equals NULL, and -0 equals 0. Threads may share an encoder, and
/// only words from one encoder compare.
pub struct KeyEncoder {
    parts: Vec<KeyPart>,
    width: usize,
}

impl KeyEncoder {
    pub fn new(types: &[DataType]) -> KeyEncoder {
        let mut bits_used: Vec<u32> = Vec::new();
        let mut place = |bits: u32| {
            let word = bits_used.iter().position(|used| used + bits <= 64).unwrap_or_else(|| {
                bits_used.resize(bits_used.len() + bits.div_ceil(64) as usize, if bits > 64 { 64 } else { 0 });
                bits_used.len() - bits.div_ceil(64) as usize
            });
            let shift = bits_used[word] % 64;
            bits_used[word] = (shift + bits).min(64);
            Place { word, shift }
        };
        let mut part_of = |data_type: &DataType| {
            let base = data_type.base();
            let (content, bits) = match base.number_kind() {
                Some(kind) => (Content::Number(kind), 8 * kind.width() as u32),
                None if base.is_string() || base.is_self_describing() => (Content::String(StringIds::default()), 32),
                None => (Content::Serialized(StringIds::default(), base.clone()), 32),
            };
            // The flag goes below the value, so that a small value still makes a small key.
            let null_flag = data_type.is_nullable().then(|| place(1));
            KeyPart { content, value: place(bits), null_flag }
        };
        let parts = types.iter().map(&mut part_of).collect();
        KeyEncoder { parts, width: bits_used.len().max(1) }
    }

    /// Words per key: at least 1, even for no columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Sets `keys` to the rows' keys, end to end. The columns have the encoder's types, in any encoding.
    pub fn encode(&self, columns: &[Column], rows: usize, keys: &mut Vec<u64>) {
        self.pack(columns, rows, keys, Unknown::Add);
    }

    /// Like [`Self::encode`], for lookups once all encoding is done: a string that was never encoded is not kept,
    /// and gives a key that equals none that was.
    pub fn encode_for_lookup(&self, columns: &[Column], rows: usize, keys: &mut Vec<u64>) {
        self.pack(columns, rows, keys, Unknown::Report);
    }

    fn pack(&self, columns: &[Column], rows: usize, keys: &mut Vec<u64>, unknown: Unknown) {
        keys.clear();
        keys.resize(rows * self.width, 0);
        if rows == 0 {
            return;
        }
        for (part, column) in self.parts.iter().zip(columns) {
            let (values, nulls) = column.as_const().unwrap_or(column).split_nulls();
            let mut numbers: Column = match &part.content {
                Content::Number(NumberKind::F32) => without_negative_zero::<f32>(values),
                Content::Number(NumberKind::F64) => without_negative_zero::<f64>(values),
                Content::Number(_) => values.clone(),
                Content::String(ids) => ids.ids(values, unknown).into(),
                Content::Serialized(ids, _) => ids.ids(&serialized(values), unknown).into(),
            };
            if let Some(nulls) = nulls {
                numbers = Column::nullable(nulls.clone(), numbers);
            }
            if column.is_const() {
                numbers = numbers.repeat(rows).flat();
            }
            let (values, nulls) = numbers.split_nulls();
            self.deposit(values.as_numbers(), part.value, keys);
            if let (Some(nulls), Some(flag)) = (nulls.filter(|nulls| crate::has_ones(nulls)), part.null_flag) {
                self.mark_nulls(nulls, part.value, values.as_numbers().kind().width(), flag, keys);
            }
        }
    }

    fn deposit(&self, numbers: &NumberColumn, place: Place, keys: &mut [u64]) {
        #[inline(never)]
        fn deposit_all<T: Primitive + Into<u64>>(values: &[T], place: Place, width: usize, keys: &mut [u64]) {
            if width == 1 {
                keys.iter_mut().zip(values).for_each(|(word, &value)| *word |= value.into() << place.shift);
            } else {
                let words = keys[place.word..].iter_mut().step_by(width);
                words.zip(values).for_each(|(word, &value)| *word |= value.into() << place.shift);
            }
        }
        let bytes = numbers.kind().width();
        with_number!(NumberKind::integer(false, bytes), [U8 = u8, U16 = u16, U32 = u32, U64 = u64],
            T => deposit_all(numbers.bits::<T>(), place, self.width, keys),
            _ => {
                let values = cast_slice::<u8, u64>(numbers.bytes()).chunks_exact(bytes / 8);
                for (key, value) in keys.chunks_exact_mut(self.width).zip(values) {
                    key[place.word..][..value.len()].copy_from_slice(value);
                }
            }
        )
    }

    /// Sets the flag of each NULL, and clears the arbitrary value under it.
    fn mark_nulls(&self, nulls: &[u8], value: Place, bytes: usize, flag: Place, keys: &mut [u64]) {
        let value_bits = (u64::MAX >> (64 - 8 * bytes.min(8))) << value.shift;
        for row in crate::selected_rows(nulls) {
            let key = &mut keys[row as usize * self.width..][..self.width];
            key[value.word..][..bytes.div_ceil(8)].iter_mut().for_each(|word| *word &= !value_bits);
            key[flag.word] |= 1 << flag.shift;
        }
    }

    /// The columns that these keys were encoded from.
    pub fn decode(&self, keys: &[u64]) -> Vec<Column> {
        let decode_part = |part: &KeyPart| {
            let nulls: Option<Buffer<u8>> =
                part.null_flag.map(|flag| self.extract(keys, flag, |word| word as u8 & 1).into());
            let ids = || self.extract(keys, part.value, |word| word as u32);
            let values = match &part.content {
                Content::Number(kind) => self.extract_numbers(keys, part.value, *kind),
                Content::String(strings) => strings.strings(ids()),
                Content::Serialized(strings, data_type) => deserialized(&strings.strings(ids()), data_type),
            };
            match nulls {
                Some(nulls) => Column::nullable(nulls, values),
                None => values,
            }
        };
        self.parts.iter().map(decode_part).collect()
    }

    fn extract<T>(&self, keys: &[u64], place: Place, narrow: impl Fn(u64) -> T) -> Vec<T> {
        keys.chunks_exact(self.width).map(|key| narrow(key[place.word] >> place.shift)).collect()
    }

    fn extract_numbers(&self, keys: &[u64], place: Place, kind: NumberKind) -> Column {
        #[allow(clippy::unnecessary_cast)]
        let bits: Column = with_number!(NumberKind::integer(false, kind.width()), [U8 = u8, U16 = u16, U32 = u32, U64 = u64],
            T => self.extract(keys, place, |word| word as T).into(),
            _ => {
                let mut builder = NumberBuilder::new(kind);
                for key in keys.chunks_exact(self.width) {
                    builder.push_bytes(cast_slice(&key[place.word..][..kind.width() / 8]));
                }
                ColumnBuilder::Number(builder).finish()
            }
        );
        Column::Number(bits.as_numbers().reinterpret(kind))
    }
}

/// 0 and -0 are equal, so they must be one key.
pub(super) fn without_negative_zero<T: Primitive>(floats: &Column) -> Column {
    let zero = T::default();
    let values = floats.as_numbers().values::<T>().iter().map(|&value| if value == zero { zero } else { value });
    Column::Number(values.collect::<Buffer<T>>().into())
}

pub(super) fn serialized(column: &Column) -> Column {
    let mut rows = StringBuilder::with_capacity(column.len(), column.byte_size());
    for row in 0..column.len() {
        binary::write_row(column, row, &mut rows.bytes);
        rows.end_row();
    }
    rows.into()
}

fn deserialized(rows: &Column, data_type: &DataType) -> Column {
    let mut builder = ColumnBuilder::new(data_type);
    for row in 0..rows.len() {
        match rows.string_at(row) {
            // Only the id under a NULL can have no bytes.
            [] => builder.push_value(&data_type.default_value()),
            mut bytes => binary::read_row(&mut builder, &mut bytes).expect("the encoder wrote this row"),
        }
    }
    builder.finish()
}
