//! The index of a column: the min/max of each granule.

use headrace_columns::{Buffer, Column, NumberKind, Primitive, with_number};

use super::GRANULE_ROWS;
use crate::codec::{Node, NodeWriter};

pub(crate) struct GranuleIndex {
    /// The least and the greatest value of each granule, NULL and NaN aside.
    pub min_max: [Column; 2],
    /// For floats, a byte for each granule: 1 where it may have a NaN.
    pub has_nan: Option<Vec<u8>>,
}

impl GranuleIndex {
    /// `None` for a kind of column that has no index.
    pub fn of(column: &Column) -> Option<GranuleIndex> {
        Some(GranuleIndex { min_max: min_max(column)?, has_nan: granules_with_nan(column) })
    }

    pub fn concat(mut pieces: Vec<GranuleIndex>) -> Option<GranuleIndex> {
        if pieces.len() <= 1 {
            return pieces.pop();
        }
        let side = |side: usize| pieces.iter().map(|piece| piece.min_max[side].clone()).collect::<Vec<_>>();
        let has_nan: Option<Vec<&[u8]>> = pieces.iter().map(|piece| piece.has_nan.as_deref()).collect();
        let min_max = [0, 1].map(|number| Column::concat(&side(number)));
        Some(GranuleIndex { min_max, has_nan: has_nan.map(|pieces| pieces.concat()) })
    }

    /// Whether rows may be NULL or NaN, which the min/max leaves out.
    pub fn may_leave_out(&self) -> bool {
        self.has_nan.is_some() || self.min_max[0].split_nulls().1.is_some()
    }

    pub fn byte_size(&self) -> usize {
        self.min_max.iter().map(Column::byte_size).sum()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let fields = self.min_max.iter().cloned().chain(self.has_nan.clone().map(Column::from));
        let mut out = NodeWriter::default();
        out.column(&Column::tuple(fields.collect(), self.min_max[0].len()), None);
        out.bytes
    }

    pub fn from_bytes(bytes: &Buffer<u8>) -> GranuleIndex {
        let tuple = Node::first(bytes).read_all();
        let fields = tuple.as_tuple();
        let has_nan = fields.get(2).map(|flags| flags.as_slice::<u8>().to_vec());
        GranuleIndex { min_max: [fields[0].clone(), fields[1].clone()], has_nan }
    }

    pub fn range(&self) -> Option<[f64; 2]> {
        fn numbers(column: &Column) -> impl Iterator<Item = f64> {
            (0..column.len()).filter_map(|row| column.value(row).as_f64())
        }
        Some([numbers(&self.min_max[0]).reduce(f64::min)?, numbers(&self.min_max[1]).reduce(f64::max)?])
    }

    pub fn integer_span(&self) -> Option<u64> {
        fn integers(column: &Column) -> impl Iterator<Item = i128> {
            (0..column.len()).filter_map(|row| column.value(row).as_i128())
        }
        let span = integers(&self.min_max[1]).max()?.checked_sub(integers(&self.min_max[0]).min()?)?;
        u64::try_from(span).ok()?.checked_add(1)
    }
}

fn min_max(column: &Column) -> Option<[Column; 2]> {
    let (values, nulls) = column.split_nulls();
    let nulls = nulls.map_or(&[][..], |nulls| nulls);
    let rows = match values {
        Column::Number(numbers) => with_number!(
            numbers.kind(),
            [U8 = u8, U16 = u16, U32 = u32, U64 = u64, I8 = i8, I16 = i16, I32 = i32, I64 = i64, I128 = i128, F32 = f32, F64 = f64],
            T => min_max_rows_of_numbers(numbers.values::<T>(), nulls),
            _ => return None
        ),
        Column::Dictionary(coded) => min_max_rows_of_numbers(&coded.codes, nulls),
        Column::String(strings) => min_max_rows(strings.len(), nulls, |row| strings.get(row)),
        _ => return None,
    };
    Some(rows.map(|rows| column.take(&rows).flat()))
}

fn granules_with_nan(column: &Column) -> Option<Vec<u8>> {
    fn scan<T: Copy>(values: &[T], is_nan: impl Fn(T) -> bool) -> Vec<u8> {
        let of_granule = |granule: &[T]| granule.iter().fold(0, |any, &value| any | u8::from(is_nan(value)));
        values.chunks(GRANULE_ROWS).map(of_granule).collect()
    }
    match column.split_nulls().0 {
        Column::Number(numbers) if numbers.kind() == NumberKind::F32 => Some(scan(numbers.values(), f32::is_nan)),
        Column::Number(numbers) if numbers.kind() == NumberKind::F64 => Some(scan(numbers.values(), f64::is_nan)),
        _ => None,
    }
}

#[inline(never)]
fn min_max_rows_of_numbers<T: Primitive>(values: &[T], nulls: &[u8]) -> [Vec<u32>; 2] {
    if T::KIND.is_float() || nulls.contains(&1) {
        return min_max_rows(values.len(), nulls, |row| values[row]);
    }
    // Finding the values runs in vector lanes, and finding their rows then stops at the first.
    let of_granule = |(granule, start): (&[T], u32)| {
        let widen = |(least, most): (T, T), &value: &T| {
            (if value < least { value } else { least }, if value > most { value } else { most })
        };
        let (least, most) = granule.iter().fold((granule[0], granule[0]), widen);
        let row_of = |bound: T| start + granule.iter().position(|&value| value == bound).unwrap_or(0) as u32;
        (row_of(least), row_of(most))
    };
    <(Vec<u32>, Vec<u32>)>::from_iter(values.chunks(GRANULE_ROWS).zip((0..).step_by(GRANULE_ROWS)).map(of_granule))
        .into()
}

/// The rows of each granule's min and max. A granule of nothing but NULL and NaN gets its first row for both.
#[inline(never)]
fn min_max_rows<T: PartialOrd + Copy>(rows: usize, nulls: &[u8], value_at: impl Fn(usize) -> T) -> [Vec<u32>; 2] {
    let of_granule = |start: usize| {
        let is_ordinary =
            |&row: &usize| nulls.get(row) != Some(&1) && value_at(row).partial_cmp(&value_at(row)).is_some();
        let mut ordinary = (start..rows.min(start + GRANULE_ROWS)).filter(is_ordinary);
        let first = ordinary.next().unwrap_or(start);
        let (mut least, mut greatest) = ((value_at(first), first), (value_at(first), first));
        for row in ordinary {
            if value_at(row) < least.0 {
                least = (value_at(row), row);
            } else if value_at(row) > greatest.0 {
                greatest = (value_at(row), row);
            }
        }
        (least.1 as u32, greatest.1 as u32)
    };
    <(Vec<u32>, Vec<u32>)>::from_iter((0..rows).step_by(GRANULE_ROWS).map(of_granule)).into()
}
