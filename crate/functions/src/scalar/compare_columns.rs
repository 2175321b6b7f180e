//! The loops that compare two columns of one type.

use std::cmp::Ordering;

use headrace_columns::sort::compare_rows;
use headrace_columns::{Column, DictionaryColumn, I256, NumberKind, StringColumn, with_number};

use crate::framework::Relation::{self, *};
use crate::numeric::{bits, convert, zip_compact, zip_flags};

/// The columns may be in any encoding. Inside them, NULL equals NULL and is above all else.
pub(super) fn compare(relation: Relation, a: &Column, b: &Column) -> Column {
    match (a, b) {
        (Column::Const(one), Column::Const(other)) => compare(relation, &one.value, &other.value).repeat(a.len()),
        (Column::Const(_), _) => compare(relation.mirrored(), b, a),
        (Column::Number(numbers), _) => compare_numbers(relation, numbers.kind(), a, b),
        (Column::String(strings), Column::Const(_)) => compare_strings_with(relation, strings, b.string_at(0)),
        (Column::Dictionary(coded), Column::Const(_)) if coded.dictionary.is_sorted() => {
            compare_codes_with(relation, coded, b.string_at(0))
        }
        (Column::Dictionary(coded), Column::Const(_)) if coded.dictionary.values().len() < a.len() => {
            compare_strings_with(relation, coded.dictionary.values(), b.string_at(0)).take(&coded.codes)
        }
        (Column::Dictionary(one), Column::Dictionary(other))
            if one.dictionary.id() == other.dictionary.id() && one.dictionary.is_sorted() =>
        {
            compare(relation, &one.codes.clone().into(), &other.codes.clone().into())
        }
        (Column::String(_) | Column::Dictionary(_), _) => {
            by_order(relation, a.len(), &|row| a.string_at(row).cmp(b.string_at(row)))
        }
        _ => by_rows(relation, a, b),
    }
}

fn by_rows(relation: Relation, a: &Column, b: &Column) -> Column {
    by_order(relation, a.len(), &|row| compare_rows(a, row, b, row, Ordering::Greater))
}

fn by_order(relation: Relation, rows: usize, order: &dyn Fn(usize) -> Ordering) -> Column {
    (0..rows).map(|row| u8::from(relation.holds(order(row)))).collect()
}

/// Integers need only `==` and `<`: the other relations exchange the sides or flip the result.
fn compare_numbers(relation: Relation, kind: NumberKind, a: &Column, b: &Column) -> Column {
    if kind.is_float() {
        let (a, b) = (convert(a, NumberKind::F64), convert(b, NumberKind::F64));
        let (a, b) = if matches!(relation, Greater | GreaterOrEqual) { (&b, &a) } else { (&a, &b) };
        return match relation {
            Equal | NotEqual => zip_flags(a, b, (relation == NotEqual).into(), |a: f64, b| a == b),
            Less | Greater => zip_flags(a, b, 0, |a: f64, b| a < b),
            LessOrEqual | GreaterOrEqual => zip_flags(a, b, 0, |a: f64, b| a <= b),
        };
    }
    let flip = u8::from(matches!(relation, NotEqual | LessOrEqual | GreaterOrEqual));
    if relation.is_equality() {
        return with_number!(
            NumberKind::integer(false, kind.width()),
            [U8 = u8, U16 = u16, U32 = u32, U64 = u64],
            T => zip_flags(a, b, flip, |a: T, b| a == b),
            _ => by_rows(relation, a, b)
        );
    }
    let (a, b) = if matches!(relation, Greater | LessOrEqual) { (b, a) } else { (a, b) };
    with_number!(
        kind,
        [U8 = u8, U16 = u16, U32 = u32, U64 = u64, I8 = i8, I16 = i16, I32 = i32, I64 = i64],
        T => zip_flags(a, b, flip, |a: T, b| a < b),
        _ => match kind {
            NumberKind::I128 => zip_compact(a, b, |a: i128, b| u8::from(a < b) ^ flip),
            _ => by_rows(if flip == 1 { GreaterOrEqual } else { Less }, a, b),
        }
    )
}

/// Compares floats, of which NaN is the greatest and equals itself. That costs nothing beside an ordinary constant.
pub(super) fn compare_with_nan(relation: Relation, a: &Column, b: &Column) -> Column {
    if a.is_const() && !b.is_const() {
        return compare_with_nan(relation.mirrored(), b, a);
    }
    let (a, b) = (convert(&a.without_const(), NumberKind::F64), convert(b, NumberKind::F64));
    let flip = u8::from(matches!(relation, NotEqual | Greater | GreaterOrEqual));
    let is_ordinary = matches!(bits::<f64>(&b), [only] if !only.is_nan());
    match relation {
        Equal | NotEqual if is_ordinary => zip_flags(&a, &b, flip, |a: f64, b| a == b),
        Less | GreaterOrEqual if is_ordinary => zip_flags(&a, &b, flip, |a: f64, b| a < b),
        LessOrEqual | Greater if is_ordinary => zip_flags(&a, &b, flip, |a: f64, b| a <= b),
        Equal | NotEqual => zip_flags(&a, &b, flip, |a: f64, b| (a == b) | (a.is_nan() & b.is_nan())),
        Less | GreaterOrEqual => zip_flags(&b, &a, flip ^ 1, is_at_most),
        LessOrEqual | Greater => zip_flags(&a, &b, flip, is_at_most),
    }
}

#[inline]
fn is_at_most(a: f64, b: f64) -> bool {
    (a <= b) | b.is_nan()
}

fn compare_strings_with(relation: Relation, strings: &StringColumn, constant: &[u8]) -> Column {
    if !relation.is_equality() {
        return strings.iter().map(|string| u8::from(relation.holds(string.cmp(constant)))).collect();
    }
    // Lengths settle most rows, and all of them for the empty string, without touching the bytes.
    let offsets = strings.offsets();
    let length = constant.len() as u32;
    let flip = u8::from(relation == NotEqual);
    let ends = offsets.iter().zip(&offsets[1..]);
    let mut flags: Vec<u8> = ends.map(|(start, end)| u8::from(end - start == length) ^ flip).collect();
    if length > 0 {
        for (row, flag) in flags.iter_mut().enumerate().filter(|(_, flag)| **flag != flip) {
            *flag = u8::from(strings.get(row) == constant) ^ flip;
        }
    }
    flags.into()
}

fn compare_codes_with(relation: Relation, coded: &DictionaryColumn, constant: &[u8]) -> Column {
    let (relation, code) = match (coded.dictionary.search(constant), relation) {
        (Ok(code), _) => (relation, code),
        (Err(_), Equal | NotEqual) => return vec![u8::from(relation == NotEqual); coded.codes.len()].into(),
        (Err(above), Less | LessOrEqual) => (Less, above),
        (Err(above), Greater | GreaterOrEqual) => (GreaterOrEqual, above),
    };
    compare(relation, &coded.codes.clone().into(), &Column::from(vec![code]).repeat(coded.codes.len()))
}

/// For a FixedString beside another kind of string: the shorter one is padded with zero bytes.
pub(super) fn compare_padded(relation: Relation, a: &Column, b: &Column) -> Column {
    by_order(relation, a.len(), &|row| {
        let (a, b) = (a.string_at(row), b.string_at(row));
        let shared = a.len().min(b.len());
        let has_more = |text: &[u8]| text[shared..].iter().any(|&byte| byte != 0);
        a[..shared].cmp(&b[..shared]).then_with(|| has_more(a).cmp(&has_more(b)))
    })
}

/// For flat columns, one of integers too long for a float to hold: where the floats tie, the integers decide.
pub(super) fn compare_integer_with_float(relation: Relation, a: &Column, b: &Column, orders_nan: bool) -> Column {
    let (left, right) = (convert(a, NumberKind::F64), convert(b, NumberKind::F64));
    let compare = if orders_nan { compare_with_nan } else { compare };
    let mut flags = compare(relation, &left, &right).to_mask().to_vec();
    for (row, (left, right)) in bits::<f64>(&left).iter().zip(bits::<f64>(&right)).enumerate() {
        if left == right && left.abs() >= (1u64 << 53) as f64 {
            let exact = |side: &Column| bits::<I256>(&convert(&side.slice(row, 1), NumberKind::I256))[0];
            flags[row] = relation.holds(exact(a).cmp(&exact(b))).into();
        }
    }
    flags.into()
}
