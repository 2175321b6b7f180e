//! Counts, sums and averages.

use headrace_columns::{Column, DataType, DecimalType, I256, IntervalKind, NumberKind, Result, bail, with_number};

use super::adapter::skip_nulls;
use super::counts::count;
use super::exact_sums::exact_sum;
use super::states::{Accumulator, Function, combine};
use super::totals::Total;
use super::wide_sums::wide_sum;
use super::{AggregateCall, BoundAggregate, Groups, bind_aggregate};
use crate::Registry;
use crate::framework::Role;
use crate::numeric::{convert, to_vec};

pub(super) fn register(registry: &mut Registry) {
    registry.family("Aggregates: counts and sums");
    registry
        .aggregate("count", 0..=1, |call| {
            call.args.retain(|arg| arg.data_type().is_nullable());
            call.finish(DataType::UInt64, count())
        })
        .any_case()
        .handles_nulls()
        .merged_by("sum")
        .doc("The number of rows, or of values that are not NULL.", "SELECT count() FROM numbers(5)");
    registry
        .aggregate("count_if", 1..=1, |call| bind_aggregate("countIf", &[], call.args.clone(), call.context))
        .any_case()
        .handles_nulls()
        .doc("The number of rows where the condition is true.", "SELECT count_if(number > 1) FROM numbers(5)");
    registry.aggregate("sum", 1..=1, bind_sum).any_case().role(Role::Sum).merged_by("sum").doc(
        "The sum. One that its type cannot hold fails. Integers wrap instead without `check_sum_overflow`.",
        "SELECT sum(number) FROM numbers(5)",
    );
    registry.rare(|registry| {
        registry.aggregate("sumWithOverflow", 1..=1, sum_with_overflow).doc(
            "The sum, wrapped into the argument's type.",
            "SELECT sumWithOverflow(toUInt8(number)) FROM numbers(99)",
        );
        registry
            .aggregate("sumCount", 1..=1, |call| {
                let sum = bind_sum(call)?;
                let both = combine(vec![(sum.function, 0..1), (count(), 0..0)], |parts| {
                    Ok(Column::tuple(parts.to_vec(), parts[0].len()))
                });
                call.finish(DataType::tuple(vec![sum.result_type, DataType::UInt64]), both).map(skip_nulls)
            })
            .handles_nulls()
            .doc("The sum and the count, as a tuple.", "SELECT sumCount(number) FROM numbers(5)");
    });
    registry
        .aggregate("avg", 1..=1, average)
        .any_case()
        .small_state()
        .alias("mean")
        .any_case()
        .doc("The mean.", "SELECT avg(number) FROM numbers(5)");
}

struct Sum<S> {
    result: NumberKind,
    total: std::marker::PhantomData<S>,
}

impl<S: Total> Accumulator for Sum<S> {
    type State = S;

    fn add(&self, totals: &mut [S], groups: Groups<'_>, args: &[Column]) -> Result<()> {
        S::add_column(totals, groups, &args[0].flat());
        Ok(())
    }

    fn merge(&self, total: &mut S, later: S) {
        *total = total.plus(later);
    }

    fn results(&self, totals: &[S]) -> Result<Column> {
        Ok(Column::Number(Column::from(totals.to_vec()).as_numbers().reinterpret(self.result)))
    }
}

/// Sums into a kind of 64 bits or more.
pub(super) fn sum(result: NumberKind) -> Function {
    let totals = if result.is_float() { result } else { NumberKind::integer(true, result.width()) };
    with_number!(totals, [F64 = f64, I128 = i128, I256 = I256],
        S => Sum::<S> { result, total: Default::default() }.into_function(),
        _ => Sum::<u64> { result, total: Default::default() }.into_function()
    )
}

/// The type that sums of a type have, if it has any.
pub(crate) fn sum_type(data_type: &DataType) -> Option<DataType> {
    let width = data_type.number_kind()?.width();
    Some(match data_type {
        DataType::Decimal(decimal) => {
            DataType::Decimal(DecimalType::of_width(width.max(16), decimal.scale.into()).ok()?)
        }
        _ if data_type.is_float() => DataType::Float64,
        _ if data_type.is_integer() || data_type.as_enum().is_some() => {
            DataType::number(NumberKind::integer(!data_type.is_unsigned(), width.max(8)))
        }
        _ => return None,
    })
}

pub(super) fn bind_sum(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    let result = match call.type_of(0) {
        interval @ DataType::Interval(_) => interval,
        arg_type => sum_type(&arg_type).ok_or_else(|| call.illegal_type(0, "a number"))?,
    };
    let function = checked_sum(call, false).unwrap_or_else(|| sum(result.number_kind().unwrap_or(NumberKind::U64)));
    call.finish(result, function)
}

/// Narrower integers need no check: their sums fit 64 bits for billions of rows.
fn checked_sum(call: &AggregateCall<'_>, wide: bool) -> Option<Function> {
    let arg_type = call.type_of(0);
    if !call.context.settings.check_sum_overflow && arg_type.as_decimal().is_none() {
        return None;
    }
    match arg_type.number_kind()? {
        kind @ (NumberKind::I64 | NumberKind::U64) if arg_type.as_decimal().is_none() => Some(exact_sum(kind, wide)),
        kind => (kind.width() > 8).then(|| wide_sum(kind)),
    }
}

fn sum_with_overflow(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    let result = match call.require(0, DataType::is_number, "a number")? {
        DataType::Decimal(decimal) => {
            DataType::Decimal(DecimalType::of_width(decimal.kind().width(), decimal.scale.into())?)
        }
        DataType::Bool => DataType::UInt8,
        other => other,
    };
    let narrow = result.number_kind().unwrap_or(NumberKind::U64);
    let wide = sum(sum_type(&result).and_then(|wide| wide.number_kind()).unwrap_or(NumberKind::U64));
    call.finish(result, combine(vec![(wide, 0..1)], move |sums| Ok(convert(&sums[0], narrow))))
}

fn average(call: &mut AggregateCall<'_>) -> Result<BoundAggregate> {
    if let DataType::Interval(unit) = call.type_of(0) {
        count_in_microseconds(call, unit)?;
    }
    let arg_type = call.type_of(0);
    if arg_type.is_temporal() || arg_type.time_scale().is_some() || matches!(arg_type, DataType::Interval(_)) {
        let wide = if matches!(
            arg_type,
            DataType::DateTime64(..) | DataType::Time64(_) | DataType::TimeOfDay | DataType::Interval(_)
        ) {
            NumberKind::I128
        } else {
            NumberKind::I64
        };
        let result = arg_type.number_kind().unwrap_or(wide);
        let mean = combine(vec![(sum(wide), 0..1), (count(), 0..0)], move |parts| {
            let means = to_vec::<f64>(&parts[0]).into_iter().zip(parts[1].as_slice::<u64>());
            Ok(convert(&means.map(|(sum, &count)| (sum / count as f64).round_ties_even()).collect(), result))
        });
        return call.finish(arg_type, mean);
    }
    if !arg_type.is_number() {
        bail!(ILLEGAL_TYPE_OF_ARGUMENT, "The argument of avg must be a number, a date or a time, not {arg_type}");
    }
    let unit = 10f64.powi(arg_type.as_decimal().map_or(0, |decimal| decimal.scale.into()));
    let total = match checked_sum(call, true) {
        Some(total) => total,
        None => bind_sum(call)?.function,
    };
    let parts = vec![(total, 0..1), (count(), 0..0)];
    let mean = combine(parts, move |parts| {
        let sums = to_vec::<f64>(&parts[0]).into_iter().zip(parts[1].as_slice::<u64>());
        Ok(sums.map(|(sum, &count)| sum / unit / count as f64).collect())
    });
    call.finish(DataType::Float64, mean)
}

/// The mean of whole days need not be one.
pub(super) fn count_in_microseconds(call: &mut AggregateCall<'_>, unit: IntervalKind) -> Result<()> {
    match unit {
        IntervalKind::Nanosecond => Ok(()),
        IntervalKind::Month | IntervalKind::Quarter | IntervalKind::Year => {
            Err(call.illegal_type(0, "an interval of a fixed length"))
        }
        _ => call.cast(0, &DataType::Interval(IntervalKind::Microsecond)),
    }
}
