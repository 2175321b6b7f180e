//! The value of the first sort key beyond which no row can be among the first n.

use std::sync::Mutex;

use headrace_columns::sort::SortOrder;
use headrace_columns::{Column, Primitive, with_number};
use headrace_pipeline::lock;

#[derive(Default)]
pub struct Boundary(Mutex<Option<Column>>);

impl Boundary {
    /// The boundary as a column of one row. It is `None` until some stream has n rows.
    pub fn get(&self) -> Option<Column> {
        lock(&self.0).clone()
    }

    pub fn tighten(&self, value: Column, order: SortOrder) {
        let mut known = lock(&self.0);
        if known.as_ref().is_none_or(|known| order.compare(&value, 0, known, 0).is_lt()) {
            *known = Some(value);
        }
    }

    /// A byte for each row: 0 where it certainly sorts after the boundary, or without `keeps_ties` no earlier.
    pub fn mask(column: &Column, boundary: &Column, order: SortOrder, keeps_ties: bool) -> Vec<u8> {
        let generic =
            || (0..column.len()).map(|row| u8::from(order.compare(column, row, boundary, 0).is_le())).collect();
        match (column, boundary.as_const().unwrap_or(boundary)) {
            (Column::Number(numbers), Column::Number(bound)) => with_number!(
                numbers.kind(),
                [U8 = u8, U16 = u16, U32 = u32, U64 = u64, I8 = i8, I16 = i16, I32 = i32, I64 = i64, F32 = f32, F64 = f64],
                T => not_beyond(numbers.values::<T>(), bound.values::<T>()[0], order, keeps_ties),
                _ => generic()
            ),
            (Column::Dictionary(coded), bound) if coded.dictionary.is_sorted() => {
                let (Ok(code) | Err(code)) = coded.dictionary.search(bound.string_at(0));
                not_beyond(&coded.codes, code, order, true)
            }
            (Column::Nullable(nullable), Column::Nullable(bound)) if bound.nulls[0] == 0 => {
                let mut mask = Boundary::mask(&nullable.values, &bound.values, order, keeps_ties);
                let null_passes = u8::from(order.nulls_first);
                mask.iter_mut()
                    .zip(&*nullable.nulls)
                    .for_each(|(passes, null)| *passes = *passes & !null | null & null_passes);
                mask
            }
            _ => generic(),
        }
    }
}

/// A byte for each value: 0 where it sorts after the bound. A NaN on either side passes.
#[inline(never)]
fn not_beyond<T: Primitive>(values: &[T], bound: T, order: SortOrder, keeps_ties: bool) -> Vec<u8> {
    let drops_ties = !keeps_ties;
    match order.descending {
        true => values.iter().map(|value| 1 - u8::from((*value < bound) | (drops_ties & (*value == bound)))).collect(),
        false => values.iter().map(|value| 1 - u8::from((*value > bound) | (drops_ties & (*value == bound)))).collect(),
    }
}
