//! The index of a column: the extremes of each granule.

use headrace_columns::{Column, DataType, NumberKind, Primitive, with_number};

use super::{Encoded, GRANULE_ROWS, PartColumn};

impl PartColumn {
    pub(super) fn new(column: &Column, data_type: &DataType) -> PartColumn {
        let extremes = extremes(column).filter(|_| !matches!(data_type, DataType::AggregateFunction(_)));
        let distinct_bound = match column.split_nulls().0 {
            Column::Dictionary(coded) => Some(coded.dictionary.values().len() as u64),
            _ => extremes.as_ref().and_then(integer_span),
        };
        let distinct_bound = distinct_bound.map(|bound| bound.min(column.len() as u64));
        PartColumn {
            range: extremes.as_ref().and_then(range),
            extremes,
            has_nan: granules_with_nan(column),
            distinct_bound,
            ..PartColumn::unindexed(Encoded::new(column))
        }
    }
}

fn extremes(column: &Column) -> Option<[Column; 2]> {
    let (values, nulls) = column.split_nulls();
    let nulls = nulls.map_or(&[][..], |nulls| nulls);
    let rows = match values {
        Column::Number(numbers) => with_number!(
            numbers.kind(),
            [U8 = u8, U16 = u16, U32 = u32, U64 = u64, I8 = i8, I16 = i16, I32 = i32, I64 = i64, I128 = i128, F32 = f32, F64 = f64],
            T => extreme_numbers(numbers.values::<T>(), nulls),
            _ => return None
        ),
        Column::Dictionary(coded) => extreme_numbers(&coded.codes, nulls),
        Column::String(strings) => extreme_rows(strings.len(), nulls, |row| strings.get(row)),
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

fn extreme_numbers<T: Primitive>(values: &[T], nulls: &[u8]) -> [Vec<u32>; 2] {
    if T::KIND.is_float() || nulls.contains(&1) {
        return extreme_rows(values.len(), nulls, |row| values[row]);
    }
    // Finding the values runs in vector lanes, and finding their rows then stops at the first.
    let of_granule = |(granule, start): (&[T], u32)| {
        let widen = |(least, most): (T, T), &value: &T| {
            (if value < least { value } else { least }, if value > most { value } else { most })
        };
        let (least, most) = granule.iter().fold((granule[0], granule[0]), widen);
        let row_of = |extreme: T| start + granule.iter().position(|&value| value == extreme).unwrap_or(0) as u32;
        (row_of(least), row_of(most))
    };
    <(Vec<u32>, Vec<u32>)>::from_iter(values.chunks(GRANULE_ROWS).zip((0..).step_by(GRANULE_ROWS)).map(of_granule))
        .into()
}

/// A granule of nothing but NULL and NaN gets its first row.
fn extreme_rows<T: PartialOrd + Copy>(rows: usize, nulls: &[u8], value_at: impl Fn(usize) -> T) -> [Vec<u32>; 2] {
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

fn range([least, greatest]: &[Column; 2]) -> Option<[f64; 2]> {
    fn numbers(column: &Column) -> impl Iterator<Item = f64> {
        (0..column.len()).filter_map(|row| column.value(row).as_f64())
    }
    Some([numbers(least).reduce(f64::min)?, numbers(greatest).reduce(f64::max)?])
}

fn integer_span([least, greatest]: &[Column; 2]) -> Option<u64> {
    let integers =
        |column: &Column| (0..column.len()).filter_map(|row| column.value(row).as_i128()).collect::<Vec<_>>();
    let span = integers(greatest).into_iter().max()?.checked_sub(integers(least).into_iter().min()?)?;
    u64::try_from(span).ok()?.checked_add(1)
}
