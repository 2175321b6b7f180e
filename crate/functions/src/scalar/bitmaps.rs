//! Sets of integers. A bitmap is a state of groupBitmap, which lists its members, so these are array functions.

use headrace_columns::binary::read_row;
use headrace_columns::{DataType, Result, Value};

use crate::casts::cast_wrapping;
use crate::framework::rowwise::{each_row, name_in};
use crate::framework::{Call, Kernel};
use crate::{ColumnId, Expr, Registry};

macro_rules! of_two {
    ($name:expr) => {
        concat!($name, "(bitmapBuild([1, 2]), bitmapBuild([2, 3]))")
    };
}

pub(super) fn register(registry: &mut Registry) {
    registry.family("Bitmaps");
    let mut add = |example, arity, summary, bind: fn(&Call<'_>) -> Result<Expr>| {
        registry.function(name_in(example), arity..=arity, move |call| bind(call)).doc(summary, example);
    };
    add("bitmapBuild([1, 2])", 1, "The bitmap of an array's integers.", |call| build(call, &call.args[0]));
    add("bitmapToArray(bitmapBuild([1, 2]))", 1, "The members.", |call| members(call, 0));
    add("bitmapCardinality(bitmapBuild([1, 2]))", 1, "The number of members.", |call| {
        call.apply("length", &[&members(call, 0)?])
    });
    add("bitmapMin(bitmapBuild([1, 2]))", 1, "The least member.", |call| {
        let is_wide = members(call, 0)?
            .data_type()
            .as_array()
            .and_then(DataType::number_kind)
            .is_some_and(|kind| kind.width() > 4);
        let none = Expr::constant(&Value::UInt(if is_wide { u64::MAX } else { u32::MAX.into() }), DataType::UInt64);
        call.apply("arrayMin", &[&call.apply("arrayPushBack", &[&unsigned_members(call)?, &none])?])
    });
    add("bitmapMax(bitmapBuild([1, 2]))", 1, "The greatest member.", |call| {
        call.apply("arrayMax", &[&unsigned_members(call)?])
    });
    add("bitmapContains(bitmapBuild([1, 2]), 2)", 2, "Whether it is a member.", |call| {
        call.apply("has", &[&members(call, 0)?, &call.args[1]])
    });
    add(of_two!("bitmapHasAll"), 2, "Whether the first has all members of the second.", |call| of_both(call, "hasAll"));
    add(of_two!("bitmapHasAny"), 2, "Whether they share a member.", |call| of_both(call, "hasAny"));
    add("bitmapSubsetInRange(bitmapBuild([1, 5]), 0, 3)", 3, "The members from a start to before an end.", |call| {
        build(call, &compared(call, "less", &compared(call, "greaterOrEquals", &sorted(call)?, 1)?, 2)?)
    });
    add("bitmapSubsetLimit(bitmapBuild([1, 5]), 2, 1)", 3, "At most N members from a start on.", |call| {
        let from_start = compared(call, "greaterOrEquals", &sorted(call)?, 1)?;
        build(call, &call.apply("arraySlice", &[&from_start, &Expr::flag(true), &call.args[2]])?)
    });
    add("subBitmap(bitmapBuild([1, 5]), 1, 1)", 3, "At most N members after skipping some.", |call| {
        let start = call.apply("plus", &[&call.args[1], &Expr::flag(true)])?;
        build(call, &call.apply("arraySlice", &[&sorted(call)?, &start, &call.args[2]])?)
    });
    for (example, size_example, on_arrays, summary) in [
        (of_two!("bitmapAnd"), of_two!("bitmapAndCardinality"), "arrayIntersect", "The members of both."),
        (of_two!("bitmapOr"), of_two!("bitmapOrCardinality"), "arrayUnion", "The members of either."),
        (of_two!("bitmapXor"), of_two!("bitmapXorCardinality"), "arraySymmetricDifference", "The members of only one."),
        (of_two!("bitmapAndnot"), of_two!("bitmapAndnotCardinality"), "arrayExcept", "The members of only the first."),
    ] {
        registry
            .function(name_in(example), 2..=2, move |call| build(call, &of_both(call, on_arrays)?))
            .doc(summary, example);
        let size = move |call: &mut Call<'_>| call.apply("length", &[&of_both(call, on_arrays)?]);
        registry.function(name_in(size_example), 2..=2, size).doc("The number of those members.", size_example);
    }
}

fn build(call: &Call<'_>, members: &Expr) -> Result<Expr> {
    call.apply("arrayReduce", &[&Expr::string("groupBitmapState"), members])
}

fn members(call: &Call<'_>, position: usize) -> Result<Expr> {
    let result = match call.type_of(position) {
        DataType::AggregateFunction(states) if matches!(&*states.name, "groupBitmap" | "groupBitmapIf") => {
            states.arguments.first().filter(|member| member.is_integer()).cloned().map(DataType::array)
        }
        _ => None,
    };
    let result = result.ok_or_else(|| call.illegal_type(position, "a bitmap"))?;
    let result_type = result.clone();
    let kernel = Kernel::new(move |args, rows| {
        each_row(&result_type, args, rows, &mut |row, out| {
            if row.text(0).is_empty() { Ok(()) } else { read_row(&mut out.0, &mut row.text(0)) }
        })
    });
    Expr::call("bitmapToArray", vec![call.args[position].clone()], result, kernel)
}

fn unsigned_members(call: &Call<'_>) -> Result<Expr> {
    let members = members(call, 0)?;
    let width = members.data_type().as_array().and_then(DataType::number_kind).map_or(8, |kind| kind.width());
    let unsigned = DataType::array(DataType::number(headrace_columns::NumberKind::integer(false, width)));
    cast_wrapping(&cast_wrapping(&members, &unsigned, call.context)?, &DataType::array(DataType::UInt64), call.context)
}

fn sorted(call: &Call<'_>) -> Result<Expr> {
    call.apply("arraySort", &[&members(call, 0)?])
}

fn of_both(call: &Call<'_>, function: &str) -> Result<Expr> {
    call.apply(function, &[&members(call, 0)?, &members(call, 1)?])
}

/// The members that compare so with an argument.
fn compared(call: &Call<'_>, operator: &str, members: &Expr, position: usize) -> Result<Expr> {
    let id = ColumnId::parameter(1 << 20);
    let member = Expr::input(id, members.data_type().as_array().cloned().unwrap_or(DataType::Nothing));
    call.apply(
        "arrayFilter",
        &[&Expr::lambda(vec![id], call.apply(operator, &[&member, &call.args[position]])?), members],
    )
}
