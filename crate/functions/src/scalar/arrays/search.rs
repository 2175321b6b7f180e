//! Looking for values in arrays.

use std::cmp::Ordering;
use std::ops::Range;

use headrace_columns::sort::compare_rows;
use headrace_columns::{Column, DataType, Result, common_type};

use super::elements::{element_type, rearranged};
use crate::framework::Call;
use crate::framework::rowwise::{Row, RowFunction, name_in};
use crate::{Registry, cast};

pub(super) fn register(registry: &mut Registry) {
    use DataType::{UInt8, UInt64};
    let mut for_value = |example, result: DataType, summary, body: RowFunction| {
        let bind = move |call: &mut Call<'_>| {
            if call.type_of(0).as_map().is_some() {
                call.args[0] = call.apply("mapKeys", &[&call.args[0]])?;
            }
            make_comparable(call, false)?;
            call.by_row(result.clone(), body)
        };
        registry
            .function(name_in(example), 2..=2, bind)
            .role((name_in(example) == "has").then_some(crate::Role::HasElement))
            .handles_nulls()
            .doc(summary, example);
    };
    for_value("has([1, 2], 2)", UInt8, "Whether an element, or a map's key, equals the value.", |row, out| {
        out.flag(matches(row).next().is_some())
    });
    for_value("notHas([1, 2], 2)", UInt8, "The opposite of `has`.", |row, out| out.flag(matches(row).next().is_none()));
    let index: RowFunction = |row, out| out.count(matches(row).next().map_or(0, |at| at + 1));
    for_value("indexOf([5, 6], 6)", UInt64, "The position of the first element that equals the value; or 0.", index);
    for_value("indexOfAssumeSorted([5, 6], 6)", UInt64, "`indexOf`, for a sorted array.", index);
    for_value("countEqual([1, 1], 1)", UInt64, "How many elements equal the value.", |row, out| {
        out.count(matches(row).count())
    });
    let mut for_array = |example, result: DataType, summary, body: RowFunction| {
        let bind = move |call: &mut Call<'_>| {
            make_comparable(call, true)?;
            call.by_row(result.clone(), body)
        };
        registry.function(name_in(example), 2..=2, bind).doc(summary, example);
    };
    for_array(
        "hasAll([1, 2, 3], [3, 1])",
        UInt8,
        "Whether every element of the second is in the first.",
        |row, out| out.flag(row.elements(1).1.all(|wanted| contains(row, wanted))),
    );
    for_array("hasAny([1, 2], [2, 9])", UInt8, "Whether the arrays share an element.", |row, out| {
        out.flag(row.elements(1).1.any(|wanted| contains(row, wanted)))
    });
    for_array("hasSubstr([1, 2, 3], [2, 3])", UInt8, "Whether the second is a run within the first.", |row, out| {
        let ((values, range), (others, wanted)) = (row.elements(0), row.elements(1));
        let fits = |start| wanted.clone().zip(start..).all(|(other, at)| is_equal(values, at, others, other));
        out.flag((range.start..(range.end + 1).saturating_sub(wanted.len())).any(fits))
    });
    let summary = "The fewest insertions, deletions and replacements that turn one array into the other.";
    for_array("arrayLevenshteinDistance([1, 2], [1, 3])", DataType::UInt32, summary, |row, out| {
        let ((values, range), (others, wanted)) = (row.elements(0), row.elements(1));
        let same = |a, b| is_equal(values, range.start + a, others, wanted.start + b);
        out.number(crate::scalar::strings::edit_distance(range.len(), wanted.len(), &same)? as u32)
    });
    registry
        .function("arrayRemove", 2..=2, |call| {
            let original = call.args[0].clone();
            make_comparable(call, false)?;
            call.args.insert(0, original);
            rearranged(call, usize::MAX, false, |row, range, _, picks| {
                let (values, _) = row.elements(1);
                let (value, at) = row.cell(2);
                picks.add(range.filter(|&element| !is_equal(values, element, value, at)))
            })
        })
        .alias("array_remove")
        .handles_nulls()
        .doc("Without the elements that equal the value.", "arrayRemove([1, 2, 1], 1)");
}

/// Casts the elements of the first argument, and the second or its elements, to a type in which they compare.
fn make_comparable(call: &mut Call<'_>, second_is_array: bool) -> Result<()> {
    let types = [element_type(call, 0)?, if second_is_array { element_type(call, 1)? } else { call.type_of(1) }];
    let bases = types.each_ref().map(|data_type| data_type.base().clone());
    let common = match common_type(&bases) {
        Err(_) if bases.iter().all(DataType::is_integer) => DataType::Int256,
        Err(_) if bases.iter().all(DataType::is_number) => DataType::Float64,
        other => other?,
    };
    for (position, data_type) in types.iter().enumerate() {
        let target = if data_type.is_nullable() { common.make_nullable() } else { common.clone() };
        let target = if position == 0 || second_is_array { DataType::array(target) } else { target };
        call.args[position] = cast(&call.args[position], &target, call.context)?;
    }
    Ok(())
}

/// NULL equals NULL here, and NaN nothing.
#[inline]
fn is_equal(a: &Column, a_row: usize, b: &Column, b_row: usize) -> bool {
    match (a, b) {
        (Column::String(a), Column::String(b)) => a.get(a_row) == b.get(b_row),
        (Column::Number(a), Column::Number(b)) if a.kind().is_float() => a.value(a_row) == b.value(b_row),
        (Column::Nullable(_), _) | (_, Column::Nullable(_)) => match (a.is_null_at(a_row), b.is_null_at(b_row)) {
            (false, false) => is_equal(a.split_nulls().0, a_row, b.split_nulls().0, b_row),
            (a_is_null, b_is_null) => a_is_null == b_is_null,
        },
        _ => compare_rows(a, a_row, b, b_row, Ordering::Greater).is_eq(),
    }
}

/// The positions, from 0, of the elements that equal the second argument.
fn matches<'a>(row: &Row<'a>) -> impl Iterator<Item = usize> + use<'a> {
    let (values, Range { start, end }) = row.elements(0);
    let (value, at) = row.cell(1);
    (0..end - start).filter(move |position| is_equal(values, start + position, value, at))
}

fn contains(row: &Row<'_>, wanted: usize) -> bool {
    let ((values, mut range), (others, _)) = (row.elements(0), row.elements(1));
    range.any(|element| is_equal(values, element, others, wanted))
}
