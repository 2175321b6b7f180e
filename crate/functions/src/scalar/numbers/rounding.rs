//! Rounding to a number of digits, or down to one of some values.

use headrace_columns::{
    Column, CompactSort, DataType, DecimalType, I256, NumberKind, Result, Value, bail, common_type,
};

use crate::framework::{Call, Kernel, Monotonic, Relation, integer_range};
use crate::literals::bind_exactly;
use crate::numeric::{Integer, bits, bounds, convert, map, power_of_ten, to_vec, with_signed, zip_compact};
use crate::scalar::compare_columns::compare;
use crate::selecting::select;
use crate::{Expr, Registry};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Down,
    Up,
    ToZero,
    /// Halves go away from zero; those of floats, to the even neighbour.
    Nearest,
    /// Halves go away from zero, those of floats too.
    NearestAway,
    NearestEven,
}

pub(super) fn register(registry: &mut Registry) {
    registry.family("Rounding");
    for (name, alias, direction, summary, example) in [
        ("floor", None, Direction::Down, "Rounds down, to the given digits.", "floor(2.78, 1)"),
        ("ceil", Some("ceiling"), Direction::Up, "Rounds up, to the given digits.", "ceil(2.71, 1)"),
        ("trunc", Some("truncate"), Direction::ToZero, "Rounds towards zero, to the given digits.", "trunc(-2.7)"),
        (
            "round",
            None,
            Direction::Nearest,
            "Rounds to the given digits. In ClickHouse's dialect, halves of floats go to the even side.",
            "round(1250, -2)",
        ),
        ("roundBankers", None, Direction::NearestEven, "Rounds halves to the even side.", "roundBankers(1250, -2)"),
    ] {
        let definition = registry
            .function(name, 1..=2, move |call| bind_exactly(call, &|call| bind(call, direction)))
            .any_case()
            .doc(summary, example);
        if let Some(alias) = alias {
            definition.alias(alias).any_case();
        }
    }
    registry.rare(|registry| {
        registry.function("roundDown", 2..=2, round_down).doc(
            "The greatest of some bounds that is not above the value, or else the least.",
            "roundDown(7, [1, 5, 10])",
        );
        registry
            .function("roundToExp2", 1..=1, |call| {
                let arg_type = call.require(0, DataType::is_native_number, "a number")?;
                let kernel = Kernel::new(|args, _| {
                    let kind = args[0].as_numbers().kind();
                    let powers = match kind {
                        NumberKind::U64 => {
                            map(&args[0], |value: u64| value.checked_ilog2().map_or(0, |log| 1u64 << log))
                        }
                        _ if kind.is_float() => {
                            map(&convert(&args[0], NumberKind::F64), |value: u64| f64::from_bits(value >> 52 << 52))
                        }
                        _ => map(&convert(&args[0], NumberKind::I64), |value: i64| {
                            value.checked_ilog2().map_or(0, |log| 1u64 << log)
                        }),
                    };
                    Ok(convert(&powers, kind))
                });
                call.finish(arg_type, kernel)
            })
            .doc("Rounds down to a power of two.", "roundToExp2(100)");
        registry
            .scalar("roundAge", |age: f64| step(age, &[18, 25, 35, 45, 55]).max(if age < 1.0 { 0 } else { 17 }) as u8)
            .doc("The start of a usual age group.", "roundAge(30)");
        registry
            .scalar("roundDuration", |seconds: f64| {
                step(seconds, &[1, 10, 30, 60, 120, 180, 240, 300, 600, 1_200, 1_800, 3_600, 7_200, 18_000, 36_000])
            })
            .doc("Rounds seconds down to a usual length of time.", "roundDuration(100)");
    });
}

fn step(value: f64, steps: &[u16]) -> u16 {
    steps.iter().rev().copied().find(|&step| value.is_nan() || value >= step.into()).unwrap_or(0)
}

fn bind(call: &mut Call<'_>, direction: Direction) -> Result<Expr> {
    let mut arg_type = call.require(0, DataType::is_number, "a number")?;
    if call.settings().integer_check_overflow
        && arg_type.is_integer()
        && arg_type.is_native_number()
        && call.args.len() == 2
    {
        let is_kept = call.args[1].data_type().base().is_unsigned();
        if !is_kept {
            arg_type = if arg_type.number_kind().is_some_and(|kind| kind.width() < 8) {
                DataType::Int64
            } else {
                DataType::Int128
            };
            call.cast(0, &arg_type)?;
        }
    }
    let goes_away =
        direction == Direction::Nearest && arg_type.is_float() && call.settings().round_halves_away_from_zero;
    let (name, direction) = if goes_away { ("roundAway", Direction::NearestAway) } else { (call.name(), direction) };
    if call.args.len() == 1 {
        call.args.push(Expr::constant(&Value::Int(0), DataType::Int8));
    }
    call.require(1, DataType::is_integer, "an integer")?;
    let scale = i64::from(arg_type.as_decimal().map_or(0, |decimal| decimal.scale));
    let kernel = Kernel::new(move |args, _| {
        let values = args[0].flat();
        let digits = convert(&args[1], NumberKind::I64);
        if bits::<i64>(&digits).iter().any(|&digits| i16::try_from(digits).is_err()) {
            bail!(ARGUMENT_OUT_OF_BOUND, "The number of digits to round to is out of range");
        }
        let kind = values.as_numbers().kind();
        let rounded = if kind.is_float() {
            floats(&values, &digits, direction)
        } else {
            let width = kind.width() * (1 + usize::from(kind.is_unsigned()));
            with_signed!(width, T => integers::<T>(&values, &digits, scale, direction))
        };
        Ok(convert(&rounded, kind))
    });
    let monotonic = match arg_type.number_kind().filter(|kind| !kind.is_float()).map(integer_range) {
        // Near the ends of its type, an integer wraps when it is rounded outward.
        Some(range) => Monotonic::in_argument(0).within(range.start() / 2..=range.end() / 2),
        None => Monotonic::in_argument(0),
    };
    let rounded = call.finish_as(name, arg_type.clone(), kernel.sees_constants().monotonic(monotonic))?;
    match (arg_type.as_decimal(), call.args[1].constant_value().and_then(|digits| digits.as_i64())) {
        // The digits that were rounded off are no longer written.
        (Some(decimal), Some(digits)) if call.settings().exact_decimal_arithmetic && digits < scale => {
            let shorter = DataType::Decimal(DecimalType::of_width(decimal.kind().width(), digits.max(0) as u64)?);
            let shorter = if rounded.data_type().is_nullable() { shorter.make_nullable() } else { shorter };
            crate::casts::cast_wrapping(&rounded, &shorter, call.context)
        }
        _ => Ok(rounded),
    }
}

fn floats(values: &Column, digits: &Column, direction: Direction) -> Column {
    let is_single = values.as_numbers().kind() == NumberKind::F32;
    let narrowed = |value: f64| if is_single { f64::from(value as f32) } else { value };
    let whole = |value: f64| match direction {
        Direction::Down => value.floor(),
        Direction::Up => value.ceil(),
        Direction::ToZero => value.trunc(),
        // Unlike `round`, this needs no call in wasm. The float just below a half keeps lesser fractions down.
        Direction::NearestAway => (value + 0.499_999_999_999_999_94f64.copysign(value)).trunc(),
        Direction::Nearest | Direction::NearestEven => value.round_ties_even(),
    };
    let values = convert(values, NumberKind::F64);
    // As in ClickHouse, the factor stops growing at the largest 64-bit integer.
    let factor =
        |digits: i64| narrowed(10u64.saturating_pow(digits.unsigned_abs() as u32) as f64).copysign(digits as f64);
    let factors = map(digits, factor);
    if bits::<f64>(&factors) == [1.0] {
        return map(&values, whole);
    }
    zip_compact(&values, &factors, |value: f64, factor| {
        if factor > 0.0 { whole(narrowed(value * factor)) / factor } else { whole(narrowed(value / -factor)) * -factor }
    })
}

fn integers<T: Integer>(values: &Column, digits: &Column, scale: i64, direction: Direction) -> Column {
    let kind = values.as_numbers().kind();
    let greatest = bounds(kind).1;
    // Zero stands for a step that is beyond the type.
    let step_of = |digits: i64| match (scale - digits).max(0) {
        zeros @ 0..=76 => {
            T::truncated(Some(power_of_ten(zeros as u8)).filter(|step| *step <= greatest).unwrap_or_default())
        }
        _ => T::zero(),
    };
    let zero = T::zero();
    let greatest = T::truncated(greatest);
    zip_compact(&convert(values, T::KIND), &map(digits, step_of), |value: T, step| {
        let Some(quotient) = value.checked_div(step) else { return zero };
        let inward = quotient * step;
        let rest = (value - quotient * step).magnitude();
        let goes_outward = match direction {
            Direction::Down => value < zero && rest != zero,
            Direction::Up => value > zero && rest != zero,
            Direction::ToZero => false,
            Direction::NearestEven if rest == step - rest => quotient & T::truncated(I256::ONE) != zero,
            Direction::Nearest | Direction::NearestAway | Direction::NearestEven => rest >= step - rest,
        };
        match goes_outward && !(kind.is_unsigned() && inward > greatest - step) {
            true if value < zero => inward.wrapping_sub(step),
            true => inward.wrapping_add(step),
            false => inward,
        }
    })
}

fn round_down(call: &mut Call<'_>) -> Result<Expr> {
    let arg_type = call.require(0, DataType::is_number, "a number")?;
    let bound = call.type_of(1).as_array().filter(|bound| bound.is_number()).cloned();
    let result = common_type(&[arg_type, bound.ok_or_else(|| call.illegal_type(1, "an array of numbers"))?])?;
    call.constant(1)?;
    call.cast(0, &result)?;
    call.cast(1, &DataType::array(result.clone()))?;
    let kernel = Kernel::new(|args, rows| {
        let bounds = &args[1].as_const().unwrap_or(&args[1]).as_array().values;
        let mut order: Vec<usize> = (0..bounds.len()).collect();
        let keys: Vec<f64> = to_vec(bounds);
        order.compact_sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
        let values = args[0].flat();
        let raise = |lower: Column, bound: Column| {
            select(&compare(Relation::GreaterOrEqual, &values, &bound).to_mask(), &bound, &lower)
        };
        let keep_nan =
            |rounded: Column| select(&compare(Relation::NotEqual, &values, &values).to_mask(), &values, &rounded);
        let rounded = order.iter().map(|&position| bounds.slice(position, 1).repeat(rows)).reduce(raise).map(keep_nan);
        rounded
            .ok_or_else(|| headrace_columns::error!(ILLEGAL_COLUMN, "The function roundDown needs at least one bound"))
    });
    call.finish(result, kernel.sees_constants())
}
