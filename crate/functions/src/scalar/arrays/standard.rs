//! The array functions and operators of PostgreSQL and DuckDB.

use headrace_columns::{DataType, Result, bail};
use memchr::memmem;

use super::elements::{element_type, rearranged};
use crate::framework::Call;
use crate::framework::rowwise::{Out, Row, strings_type};
use crate::order_key::needs_order_key;
use crate::{ColumnId, Expr, Registry, cast, order_key};

pub(super) fn register(registry: &mut Registry) {
    registry
        .function("array_extract", 2..=2, |call| {
            let is_map = call.type_of(0).as_map().is_some();
            call.context.call(if is_map { "arrayElement" } else { "arrayElementOrNull" }, call.args.clone())
        })
        .any_case()
        .alias("list_extract")
        .any_case()
        .doc("`a[i]` in the standard dialect: NULL beyond an array's ends.", "array_extract([10, 20], 3)");
    registry
        .function("array_slice", 3..=3, slice)
        .any_case()
        .alias("list_slice")
        .any_case()
        .doc("`a[i:j]`: the elements from one position through another.", "array_slice([1, 2, 3], 2, 3)");
    registry
        .function("array_length", 1..=2, |call| {
            call.coerce("ai")?;
            if call.args.len() == 2 && call.constant_integer(1)? != 1 {
                bail!(NOT_IMPLEMENTED, "array_length is implemented for the first dimension");
            }
            call.apply("length", &[&call.args[0]])
        })
        .any_case()
        .doc("The number of elements.", "array_length([5, 6], 1)");
    registry
        .function("array_position", 2..=2, |call| {
            if call.type_of(0).is_null() {
                return Ok(Expr::null());
            }
            call.apply("nullIf", &[&call.context.call("indexOf", call.args.clone())?, &Expr::flag(false)])
        })
        .any_case()
        .alias("list_position")
        .any_case()
        .handles_nulls()
        .doc("`indexOf`, with NULL for a value that is missing.", "array_position([5, 6], 7)");
    registry
        .function("array_contains", 2..=2, contains)
        .any_case()
        .alias("list_contains")
        .any_case()
        .alias("contains")
        .any_case()
        .doc("Whether an array has the element, or a string the substring.", "array_contains([5, 6], 6)");
    registry
        .function("array_has_all", 2..=2, |call| {
            call.apply("hasAll", &[&call.apply("arrayRemove", &[&call.args[0], &Expr::null()])?, &call.args[1]])
        })
        .any_case()
        .alias("list_has_all")
        .any_case()
        .doc("The operator `@>`: whether the first has every element of the second.", "array_has_all([1, 2], [2])");
    registry
        .function("array_has_any", 2..=2, |call| {
            call.apply("hasAny", &[&call.args[0], &call.apply("arrayRemove", &[&call.args[1], &Expr::null()])?])
        })
        .any_case()
        .alias("list_has_any")
        .any_case()
        .doc("The operator `&&`: whether the arrays share an element other than NULL.", "array_has_any([1, 2], [2])");
    registry
        .function("array_append", 2..=2, |call| push(call, "arrayPushBack", 0))
        .any_case()
        .alias("list_append")
        .any_case()
        .handles_nulls()
        .doc("With one more element at the end.", "array_append([1], 2)");
    registry
        .function("array_prepend", 2..=2, |call| push(call, "arrayPushFront", 1))
        .any_case()
        .alias("list_prepend")
        .any_case()
        .handles_nulls()
        .doc("With one more element at the start.", "array_prepend(1, [2])");
    registry
        .function("array_cat", 2.., |call| {
            call.args.retain(|arg| !arg.data_type().is_null());
            if call.args.is_empty() { Ok(Expr::null()) } else { call.context.call("arrayConcat", call.args.clone()) }
        })
        .any_case()
        .alias("list_concat")
        .any_case()
        .handles_nulls()
        .doc("The arrays that are not NULL, end to end.", "array_cat([1], [2, 3])");
    registry
        .function("array_sort", 1..=1, sorted)
        .any_case()
        .alias("list_sort")
        .any_case()
        .doc("In ascending order, with NULL last.", "array_sort([2, NULL, 1])");
    registry
        .function("array_reverse", 1..=1, |call| call.context.call("arrayReverse", call.args.clone()))
        .any_case()
        .alias("list_reverse")
        .any_case()
        .doc("The elements in reverse order.", "array_reverse([1, 2])");
    registry
        .function("arrayToText", 1..=2, to_text)
        .standard("array_to_string")
        .doc("`arrayStringConcat` of the elements as a cast to text has them.", "arrayToText([1, NULL, 2], '+')");
    registry
        .rowwise("string_to_array", "es", strings_type(), |row, out| match (row.text(0), row.text(1)) {
            ([], _) => Ok(()),
            (text, []) => {
                out.piece(text);
                Ok(())
            }
            _ => split(row, out),
        })
        .any_case()
        .doc("The pieces between a separator. An empty string has none.", "string_to_array('a,b', ',')");
    registry
        .rowwise("string_split", "es", strings_type(), split)
        .any_case()
        .alias("str_split")
        .any_case()
        .doc("The pieces between a separator. An empty one gives the characters.", "string_split('a,b', ',')");
}

fn to_text(call: &mut Call<'_>) -> Result<Expr> {
    let element = element_type(call, 0)?;
    if !element.base().is_string() {
        // No lambda in SQL text gets this parameter.
        let parameter = ColumnId::parameter(1 << 20);
        let text_type = if element.is_nullable() { DataType::String.make_nullable() } else { DataType::String };
        let text = cast(&Expr::input(parameter, element), &text_type, call.context)?;
        call.args[0] = call.apply("arrayMap", &[&Expr::lambda(vec![parameter], text), &call.args[0]])?;
    }
    call.context.call("arrayStringConcat", call.args.clone())
}

fn slice(call: &mut Call<'_>) -> Result<Expr> {
    call.coerce("ai")?;
    rearranged(call, usize::MAX, false, |row, elements, _, picks| {
        let size = elements.len() as i64;
        let from_start = |position: i64| if position < 0 { size + 1 + position } else { position };
        let start = (from_start(row.int(1)) - 1).clamp(0, size);
        let end = from_start(row.int(2)).clamp(0, size);
        picks.add(elements.start + start as usize..elements.start + end as usize)
    })
}

fn contains(call: &mut Call<'_>) -> Result<Expr> {
    if call.type_of(0).is_string() {
        return call.apply("greater", &[&call.context.call("position", call.args.clone())?, &Expr::flag(false)]);
    }
    let found = call.context.call("has", call.args.clone())?;
    if !call.args[1].data_type().is_nullable() {
        return Ok(found);
    }
    call.apply("if", &[&call.apply("isNull", &[&call.args[1]])?, &Expr::null(), &found])
}

/// NULL counts as an empty array.
fn push(call: &mut Call<'_>, function: &str, array_at: usize) -> Result<Expr> {
    let array = &call.args[array_at];
    let element = &call.args[1 - array_at];
    if array.data_type().is_null() { call.apply("array", &[element]) } else { call.apply(function, &[array, element]) }
}

fn split(row: &Row<'_>, out: &mut Out) -> Result<()> {
    let text = row.text(0);
    let separator = row.text(1);
    let mut start = 0;
    let is_inside_text = |&at: &usize| at > 0 && text.get(at).is_some_and(|next| next & 0xc0 != 0x80);
    for end in memmem::find_iter(text, separator).filter(|at| !separator.is_empty() || is_inside_text(at)) {
        out.piece(&text[start..end]);
        start = end + separator.len();
    }
    out.piece(&text[start..]);
    Ok(())
}

fn sorted(call: &mut Call<'_>) -> Result<Expr> {
    let mut args = call.args.clone();
    if let Some(element) = call.type_of(0).as_array().filter(|element| needs_order_key(element, call.settings())) {
        let parameter = ColumnId::parameter(0);
        let key = order_key(&Expr::input(parameter, element.clone()), call.context)?;
        args.insert(0, Expr::lambda(vec![parameter], key));
    }
    call.context.call("arraySort", args)
}
