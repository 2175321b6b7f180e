//! Sums, minima, maxima and differences of the elements of arrays, or of a lambda's values.

use headrace_columns::{Column, DataType, DecimalType, I256, NumberKind, Primitive, Result, bail, with_number};

use super::elements::element_type;
use super::lambdas::{define, mapped, order_within_rows};
use crate::aggregate::sum_type;
use crate::casts::cast_wrapping;
use crate::framework::{Call, Kernel};
use crate::{Expr, Registry};

pub(super) fn register(registry: &mut Registry) {
    define(registry, "arraySum([1, 2])", "The sum of the elements.", |call| {
        numbers(call)?;
        call.apply("arrayReduce", &[&Expr::string("sum"), &call.args[0]])
    });
    define(registry, "arrayAvg([1, 2])", "The mean of the elements; 0 if there are none.", |call| {
        numbers(call)?;
        call.apply("arrayReduce", &[&Expr::string("avgOrDefault"), &call.args[0]])
    });
    define(registry, "arrayProduct([2, 3])", "The product of the elements.", |call| {
        numbers(call)?;
        call.cast(0, &DataType::array(DataType::Float64))?;
        call.by_row(DataType::Float64, |row, out| {
            let (values, range) = row.elements(0);
            out.number(values.as_slice::<f64>()[range].iter().copied().reduce(|a, b| a * b).unwrap_or(0.0))
        })
    });
    define(registry, "arrayMin([2, 1])", "The least element.", |call| {
        call.apply("arrayReduce", &[&Expr::string("min"), &mapped(call)?])
    });
    define(registry, "arrayMax([2, 1])", "The greatest element.", |call| {
        call.apply("arrayReduce", &[&Expr::string("max"), &mapped(call)?])
    });
    define(registry, "arrayMinIndex([2, 1])", "The position of the least element.", min_or_max_index);
    define(registry, "arrayMaxIndex([2, 1])", "The position of the greatest element.", min_or_max_index);
    define(registry, "arrayCumSum([1, 2, 3])", "The running sums.", running);
    define(
        registry,
        "arrayCumSumNonNegative([1, -5, 3])",
        "The running sums, which restart at 0 when negative.",
        running,
    );
    define(registry, "arrayDifference([1, 4, 9])", "Each element minus the one before; 0 for the first.", running);
}

/// Leaves one argument, an array of numbers, and gives the type of their sum.
fn numbers(call: &mut Call<'_>) -> Result<DataType> {
    call.args = vec![mapped(call)?];
    sum_type(&element_type(call, 0)?).ok_or_else(|| call.illegal_type(0, "an array of numbers"))
}

fn min_or_max_index(call: &mut Call<'_>) -> Result<Expr> {
    call.args = vec![mapped(call)?];
    let descending = call.name().contains("Max");
    let kernel = Kernel::new(move |args, _| {
        let order = order_within_rows(&args[0], descending);
        Ok(args[0]
            .as_array()
            .ranges()
            .map(|range| if range.is_empty() { 0 } else { order[range.start] - range.start as u32 + 1 })
            .collect())
    });
    call.finish(DataType::UInt32, kernel)
}

trait Wrapping: Primitive {
    fn step(self, other: Self, subtracts: bool) -> Self;
}

macro_rules! wrapping {
    ($($type:ty),*) => {$(
        impl Wrapping for $type {
            fn step(self, other: Self, subtracts: bool) -> Self {
                if subtracts { self.wrapping_sub(other) } else { self.wrapping_add(other) }
            }
        }
    )*};
}

wrapping!(i32, i64, i128, I256);

impl Wrapping for f64 {
    fn step(self, other: f64, subtracts: bool) -> f64 {
        if subtracts { self - other } else { self + other }
    }
}

fn scan<T: Wrapping>(arrays: &Column, subtracts: bool, has_floor: bool) -> Column {
    let mut values = arrays.as_array().values.as_numbers().bits::<T>().to_vec();
    for range in arrays.as_array().ranges() {
        let first = if subtracts { values[range.clone()].first().copied() } else { None };
        let mut last = first.unwrap_or_default();
        for value in &mut values[range] {
            let next = Some(value.step(last, subtracts)).filter(|next| !(has_floor && *next < T::default()));
            last = if subtracts { *value } else { next.unwrap_or_default() };
            *value = next.unwrap_or_default();
        }
    }
    values.into()
}

fn difference_type(data_type: &DataType) -> Result<DataType> {
    Ok(match (data_type, data_type.number_kind().map(NumberKind::width)) {
        (DataType::Decimal(_), _) => data_type.clone(),
        (DataType::DateTime64(scale, _), _) => DataType::Decimal(DecimalType::of_width(8, (*scale).into())?),
        _ if data_type.is_float() => DataType::Float64,
        (_, Some(width)) if data_type.is_integer() || data_type.is_temporal() => {
            DataType::number(NumberKind::integer(true, if width < 8 { 2 * width } else { width }))
        }
        _ => bail!(ILLEGAL_TYPE_OF_ARGUMENT, "arrayDifference takes an array of numbers or dates, not of {data_type}"),
    })
}

fn running(call: &mut Call<'_>) -> Result<Expr> {
    let subtracts = call.name() == "arrayDifference";
    call.args = vec![mapped(call)?];
    let result = if subtracts { difference_type(&element_type(call, 0)?)? } else { numbers(call)? };
    let working = if result == DataType::Int16 { DataType::Int32 } else { result.clone() };
    call.cast(0, &DataType::array(working))?;
    let has_floor = call.name().ends_with("NonNegative") && !result.is_unsigned();
    let kernel = Kernel::new(move |args, _| {
        let kind = args[0].as_array().values.as_numbers().kind();
        let signed = if kind.is_float() { kind } else { NumberKind::integer(true, kind.width()) };
        let values = with_number!(signed, [I32 = i32, I64 = i64, I128 = i128, F64 = f64],
            T => scan::<T>(&args[0], subtracts, has_floor),
            _ => scan::<I256>(&args[0], subtracts, has_floor)
        );
        Ok(Column::array(args[0].as_array().offsets.clone(), Column::Number(values.as_numbers().reinterpret(kind))))
    });
    cast_wrapping(&call.finish(call.type_of(0), kernel)?, &DataType::array(result), call.context)
}
