//! Choosing each row from one of two columns, by a mask.

use headrace_columns::{Column, Primitive, StringBuilder, with_bits};

use crate::numeric::{bits, reinterpret};

/// `yes` where the mask is 1, and `no` where it is 0. The columns have one type, and any encoding.
pub(crate) fn select(mask: &[u8], yes: &Column, no: &Column) -> Column {
    if !mask.contains(&0) {
        return yes.clone();
    }
    if !mask.contains(&1) {
        return no.clone();
    }
    match yes.as_const().unwrap_or(yes) {
        Column::Number(numbers) => reinterpret(
            &with_bits!(numbers.kind(), T => select_numbers::<T>(mask, bits(yes), bits(no))),
            numbers.kind(),
        ),
        Column::Nullable(_) => {
            let (yes, yes_nulls) = values_and_nulls(yes);
            let (no, no_nulls) = values_and_nulls(no);
            Column::nullable(select(mask, &yes_nulls, &no_nulls).to_mask(), select(mask, &yes, &no))
        }
        Column::String(_) | Column::Dictionary(_) => select_codes(mask, yes, no).unwrap_or_else(|| {
            let mut strings = StringBuilder::with_capacity(mask.len(), 0);
            for (row, &flag) in mask.iter().enumerate() {
                strings.push(if flag != 0 { yes } else { no }.string_at(row));
            }
            strings.into()
        }),
        _ => {
            let sides = [yes, no].map(|side| side.as_const().unwrap_or(side).clone());
            let (yes_rows, no_rows) = (sides[0].len() as u32, sides[1].len() as u32);
            let position = |(row, &flag): (u32, &u8)| match flag {
                0 => yes_rows + row.min(no_rows - 1),
                _ => row.min(yes_rows - 1),
            };
            Column::concat(&sides).take(&(0..).zip(mask).map(position).collect::<Vec<u32>>())
        }
    }
}

/// The two parts of a nullable column. Those of a constant are constants.
pub(crate) fn values_and_nulls(column: &Column) -> (Column, Column) {
    if let Some(value) = column.as_const() {
        let (values, nulls) = values_and_nulls(value);
        return (values.repeat(column.len()), nulls.repeat(column.len()));
    }
    let (values, nulls) = column.split_nulls();
    (values.clone(), nulls.map_or_else(|| Column::from(vec![0u8]).repeat(column.len()), |nulls| nulls.clone().into()))
}

fn select_numbers<T: Primitive>(mask: &[u8], yes: &[T], no: &[T]) -> Column {
    let mut chosen = if let [only] = no { vec![*only; mask.len()] } else { no.to_vec() };
    let rows = chosen.iter_mut().zip(mask);
    match *yes {
        [only] => rows.for_each(|(chosen, &flag)| *chosen = if flag != 0 { only } else { *chosen }),
        _ => rows.zip(yes).for_each(|((chosen, &flag), &yes)| *chosen = if flag != 0 { yes } else { *chosen }),
    }
    chosen.into()
}

/// Chooses among codes, where one dictionary has the strings of both sides.
fn select_codes(mask: &[u8], yes: &Column, no: &Column) -> Option<Column> {
    let ((Column::Dictionary(coded), _) | (_, Column::Dictionary(coded))) = (yes, no) else { return None };
    let codes_of = |side: &Column| match side {
        Column::Dictionary(side_coded) if side_coded.dictionary.id() == coded.dictionary.id() => {
            Some(side_coded.codes.clone())
        }
        Column::Const(_) if coded.dictionary.is_sorted() => {
            coded.dictionary.search(side.string_at(0)).ok().map(|code| vec![code].into())
        }
        _ => None,
    };
    let codes = select_numbers::<u32>(mask, &codes_of(yes)?, &codes_of(no)?);
    Some(Column::Dictionary(coded.with_codes(codes.as_numbers().buffer())))
}
