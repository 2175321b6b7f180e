//! Counts, sums and averages.

use headrace_columns::{
    Column, DataType, DecimalType, I256, IntervalKind, NumberKind, Primitive, Result, bail, count_ones, has_ones,
    with_number,
};

use super::combinators::skip_nulls;
use super::exact_sums::{are_small, exact_sum};
use super::lanes::{has_few, sum_in_lanes};
use super::persist::Persist;
use super::states::{Accumulator, Function, combine};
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
        "The sum. One that its type cannot hold fails, or wraps without `check_sum_overflow`.",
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

/// Counts rows, but for those where a first argument is NULL.
pub(super) fn count() -> Function {
    Count { if_true: false }.into_function()
}

/// Counts the rows where the argument is true.
pub(super) fn count_true() -> Function {
    Count { if_true: true }.into_function()
}

/// 0 for a group of no rows, and more for any other.
pub(super) fn has_rows() -> Function {
    HasRows.into_function()
}

struct HasRows;

impl Accumulator for HasRows {
    type State = u64;

    fn add(&self, flags: &mut [u64], groups: Groups<'_>, _: &[Column]) -> Result<()> {
        match groups {
            Groups::One { group, .. } => flags[group as usize] = 1,
            Groups::Many(groups) if flags.len() < groups.len() && !flags.contains(&0) => {}
            Groups::Many(groups) => groups.iter().for_each(|&group| flags[group as usize] = 1),
        }
        Ok(())
    }

    fn merge(&self, flag: &mut u64, later: u64) {
        *flag = later.max(*flag);
    }

    fn results(&self, flags: &[u64]) -> Result<Column> {
        Ok(flags.to_vec().into())
    }
}

struct Count {
    if_true: bool,
}

impl Accumulator for Count {
    type State = u64;

    fn add(&self, counts: &mut [u64], groups: Groups<'_>, args: &[Column]) -> Result<()> {
        let counted = match args.first() {
            Some(condition) if self.if_true => Some(condition.to_mask()),
            Some(value) => {
                let value = value.without_const();
                let nulls = value.split_nulls().1.filter(|nulls| has_ones(nulls));
                nulls.map(|nulls| nulls.iter().map(|null| null ^ 1).collect())
            }
            None => None,
        };
        match (counted, groups) {
            (Some(counted), Groups::One { group, .. }) => counts[group as usize] += count_ones(&counted) as u64,
            (Some(counted), Groups::Many(groups)) if has_few(counts.len(), groups) => {
                let added = sum_in_lanes(counts.len(), groups, &counted, i64::from);
                counts.iter_mut().zip(added).for_each(|(count, more)| *count += more as u64)
            }
            (Some(counted), _) => add_all(counts, groups, &counted, u64::from),
            (None, Groups::One { group, rows }) => counts[group as usize] += rows as u64,
            (None, Groups::Many(groups)) if has_few(counts.len(), groups) => {
                let added = sum_in_lanes(counts.len(), groups, groups, |_| 1);
                counts.iter_mut().zip(added).for_each(|(count, more)| *count += more as u64)
            }
            (None, Groups::Many(groups)) => groups.iter().for_each(|&group| counts[group as usize] += 1),
        }
        Ok(())
    }

    fn merge(&self, count: &mut u64, later: u64) {
        *count = count.wrapping_add(later);
    }

    fn results(&self, counts: &[u64]) -> Result<Column> {
        Ok(counts.to_vec().into())
    }
}

/// What sums are kept in. Signed and unsigned integers wrap alike, so one of each width serves both.
pub(super) trait Total: Primitive + Persist {
    fn plus(self, other: Self) -> Self;
    fn add_column(totals: &mut [Self], groups: Groups<'_>, column: &Column);
}

#[inline(never)]
fn add_all<T: Copy, S: Total>(totals: &mut [S], groups: Groups<'_>, values: &[T], widen: impl Fn(T) -> S) {
    match groups {
        Groups::One { group, .. } => {
            let total = &mut totals[group as usize];
            *total = values.iter().fold(*total, |total, &value| total.plus(widen(value)));
        }
        Groups::Many(groups) => {
            for (&group, &value) in groups.iter().zip(values) {
                let total = &mut totals[group as usize];
                *total = total.plus(widen(value));
            }
        }
    }
}

/// Wasm adds 128 bits slowly, so a block whose sums surely fit 64 is added up in those first.
fn add_as_64_bits(totals: &mut [i128], groups: Groups<'_>, column: &Column) {
    let values = column.as_slice::<i64>();
    let fits = are_small::<true>(column.as_numbers().bits());
    match groups {
        Groups::One { group, .. } if fits => {
            totals[group as usize] = totals[group as usize].plus(values.iter().sum::<i64>().into());
        }
        Groups::Many(groups) if fits && has_few(totals.len(), groups) => {
            let sums = sum_in_lanes(totals.len(), groups, values, |value| value);
            totals.iter_mut().zip(sums).for_each(|(total, sum)| *total = total.plus(sum.into()));
        }
        _ => add_all(totals, groups, values, i128::from),
    }
}

impl Total for u64 {
    fn plus(self, other: u64) -> u64 {
        self.wrapping_add(other)
    }

    fn add_column(totals: &mut [u64], groups: Groups<'_>, column: &Column) {
        let numbers = column.as_numbers();
        with_number!(numbers.kind(), [U8 = u8, U16 = u16, I8 = i8, I16 = i16],
            T => match groups {
                // Lanes of 32 bits fit twice as many to a vector, and hold the sum of this many values.
                Groups::One { group, .. } => for chunk in numbers.values::<T>().chunks(1 << 15) {
                    let sum: i32 = chunk.iter().map(|&value| i32::from(value)).sum();
                    totals[group as usize] = totals[group as usize].plus(sum as u64);
                },
                Groups::Many(_) => add_all(totals, groups, numbers.values::<T>(), |value| value as u64),
            },
            _ => with_number!(numbers.kind(), [U32 = u32, I32 = i32],
                T => add_all(totals, groups, numbers.values::<T>(), |value| value as u64),
                _ => add_all(totals, groups, numbers.bits::<u64>(), |value| value)
            )
        )
    }
}

impl Total for i128 {
    fn plus(self, other: i128) -> i128 {
        self.wrapping_add(other)
    }

    fn add_column(totals: &mut [i128], groups: Groups<'_>, column: &Column) {
        let numbers = column.as_numbers();
        match numbers.kind() {
            NumberKind::I32 | NumberKind::I64 => add_as_64_bits(totals, groups, &convert(column, NumberKind::I64)),
            _ => add_all(totals, groups, numbers.bits::<i128>(), |value| value),
        }
    }
}

impl Total for I256 {
    fn plus(self, other: I256) -> I256 {
        self.wrapping_add(other)
    }

    fn add_column(totals: &mut [I256], groups: Groups<'_>, column: &Column) {
        add_all(totals, groups, column.as_numbers().bits::<I256>(), |value| value);
    }
}

impl Total for f64 {
    fn plus(self, other: f64) -> f64 {
        self + other
    }

    fn add_column(totals: &mut [f64], groups: Groups<'_>, column: &Column) {
        match (column.as_numbers().kind(), groups) {
            (NumberKind::F32, _) => add_all(totals, groups, column.as_slice::<f32>(), f64::from),
            (_, Groups::One { group, .. }) => {
                // Sixteen partial sums run as vectors, and round as ClickHouse's do.
                let (chunks, rest) = column.as_slice::<f64>().as_chunks::<16>();
                let mut lanes = [0.0; 16];
                for chunk in chunks {
                    lanes.iter_mut().zip(chunk).for_each(|(lane, value)| *lane += value);
                }
                let total = lanes.iter().fold(totals[group as usize], |total, lane| total + lane);
                totals[group as usize] = total + rest.iter().fold(0.0, |total, value| total + value);
            }
            _ => add_all(totals, groups, column.as_slice::<f64>(), |value| value),
        }
    }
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
    if !call.context.settings.check_sum_overflow {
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
