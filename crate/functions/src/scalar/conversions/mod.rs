//! CAST and its kin, and a function `toX` for each type.

mod standard;

use headrace_columns::time::TimeZone;
use headrace_columns::{Column, DataType, DecimalType, IntervalKind, Result, Settings, Value, bail};
use standard::standard_cast;

use crate::casts::{Conversion, Mode, cast_in_mode, cast_wrapping};
use crate::framework::{Call, Kernel, Role};
use crate::selecting::select;
use crate::{Expr, Registry, cast, parse_type};

/// The type that a function converts to, as far as its name says.
#[derive(Clone)]
enum Target {
    Fixed(DataType),
    /// A decimal of this many bytes. The scale is an argument.
    Decimal(usize),
    DateTime,
    DateTime64,
    Time64,
}

/// The names of a family's four functions, each with its example.
type Names = [(&'static str, &'static str); 4];

macro_rules! names {
    ($type:literal, $args:literal) => {
        [
            (concat!("to", $type), concat!("to", $type, "(", $args, ")")),
            (concat!("to", $type, "OrZero"), concat!("to", $type, "OrZero(", $args, ")")),
            (concat!("to", $type, "OrNull"), concat!("to", $type, "OrNull(", $args, ")")),
            (concat!("to", $type, "OrDefault"), concat!("to", $type, "OrDefault(", $args, ")")),
        ]
    };
}

static FAMILIES: [(Names, Target); 28] = {
    use DataType::*;
    use Target::Fixed;
    [
        (names!("UInt8", "'42'"), Fixed(UInt8)),
        (names!("UInt16", "'42'"), Fixed(UInt16)),
        (names!("UInt32", "'42'"), Fixed(UInt32)),
        (names!("UInt64", "'42'"), Fixed(UInt64)),
        (names!("UInt128", "'42'"), Fixed(UInt128)),
        (names!("UInt256", "'42'"), Fixed(UInt256)),
        (names!("Int8", "'-42'"), Fixed(Int8)),
        (names!("Int16", "'-42'"), Fixed(Int16)),
        (names!("Int32", "'-42'"), Fixed(Int32)),
        (names!("Int64", "'-42'"), Fixed(Int64)),
        (names!("Int128", "'-42'"), Fixed(Int128)),
        (names!("Int256", "'-42'"), Fixed(Int256)),
        (names!("BFloat16", "'2.5'"), Fixed(BFloat16)),
        (names!("Float32", "'2.5'"), Fixed(Float32)),
        (names!("Float64", "'2.5'"), Fixed(Float64)),
        (names!("Decimal32", "'2.75', 2"), Target::Decimal(4)),
        (names!("Decimal64", "'2.75', 2"), Target::Decimal(8)),
        (names!("Decimal128", "'2.75', 2"), Target::Decimal(16)),
        (names!("Decimal256", "'2.75', 2"), Target::Decimal(32)),
        (names!("Date", "'2024-03-01'"), Fixed(Date)),
        (names!("Date32", "'1955-06-07'"), Fixed(Date32)),
        (names!("DateTime", "'2024-03-01 10:20:30'"), Target::DateTime),
        (names!("DateTime64", "'2024-03-01 10:20:30.5', 3"), Target::DateTime64),
        (names!("Time", "'10:20:30'"), Fixed(Time)),
        (names!("Time64", "'10:20:30.5', 3"), Target::Time64),
        (names!("UUID", "'61f0c404-5cb3-11e7-907b-a6006ad3dba0'"), Fixed(Uuid)),
        (names!("IPv4", "'192.0.2.1'"), Fixed(IPv4)),
        (names!("IPv6", "'2001:db8::1'"), Fixed(IPv6)),
    ]
};

pub(super) fn register(registry: &mut Registry) {
    registry.family("Type conversion");
    register_casts(registry);
    for ([plain, or_zero, or_null, or_default], target) in &FAMILIES {
        let converts = registry.function(plain.0, 1..=3, move |call| convert(call, target));
        converts.takes_dynamic().doc("Converts to the type that it names.", plain.1);
        if plain.0 == "toDate" {
            converts.alias("DATE").any_case();
        }
        registry
            .function(or_zero.0, 1..=3, move |call| parse_or(call, target, false))
            .doc("Parses a string, or else gives zero.", or_zero.1);
        registry
            .function(or_null.0, 1..=3, move |call| parse_or(call, target, true))
            .doc("Parses a string, or else gives NULL.", or_null.1);
        registry
            .function(or_default.0, 1..=4, move |call| {
                let (data_type, used) = target_type(call, target)?;
                cast_or_default(call, data_type, used)
            })
            .handles_nulls()
            .doc("Converts, or else gives the last argument or zero.", or_default.1);
    }
    registry
        .function("toDateTime32", 1..=2, |call| convert(call, &Target::DateTime))
        .doc("Converts to DateTime.", "toDateTime32(1709288430)");
    registry
        .function("toBool", 1..=1, |call| cast_first(call, &DataType::Bool))
        .doc("Converts to Bool.", "toBool('yes')");
    registry
        .function("toString", 1..=2, |call| {
            if call.args.len() == 2 {
                call.require(0, DataType::is_temporal, "a date or time")?;
                call.move_to_zone(0, 1)?;
            }
            cast_wrapping(&call.args[0], &result_type(call, &DataType::String), call.context)
        })
        .takes_dynamic()
        .doc("The text of a value; of a time, in the given zone.", "toString([1, 2])");
    registry
        .function("toFixedString", 2..=2, |call| {
            call.require(0, DataType::is_string, "a string")?;
            let target = parse_type(&format!("FixedString({})", call.constant_integer(1)?), call.settings())?;
            cast_first(call, &target)
        })
        .doc("Pads a string with zero bytes to a fixed length.", "toFixedString('ab', 2)");
    registry
        .scalar("toStringCutToZero", |text: &[u8]| text.split(|&byte| byte == 0).next().unwrap_or_default().to_vec())
        .doc("The string up to its first zero byte.", "toStringCutToZero(E'ab\\0cd')");
    register_intervals(registry);
}

/// The type that the second argument names. A time that names no zone stays in that of the value.
fn named_type(call: &Call<'_>) -> Result<DataType> {
    let target = parse_type(&call.constant_string(1)?, call.settings())?;
    Ok(match call.args[0].data_type().base().time_zone() {
        Some(zone) if zone.is_explicit() => target.in_session_zone(zone),
        _ => target,
    })
}

fn register_casts(registry: &mut Registry) {
    let mut define = |name, mode, may_keep_nullable: bool| {
        let definition = registry.function(name, 2..=2, move |call| {
            let mut target = named_type(call)?;
            let mode = if mode == Mode::Wrapping { Mode::of_cast(call.settings()) } else { mode };
            if mode == Mode::Rounded
                && let Some(special) = standard_cast(call, &mut target)?
            {
                return Ok(special);
            }
            if let Some(parsed) = super::dynamic::parsed_by_inference(call, &target)? {
                return Ok(parsed);
            }
            if may_keep_nullable && call.settings().cast_keep_nullable && call.type_of(0).is_nullable() {
                target = target.make_nullable();
            }
            cast_in_mode(&call.args[0], &target, mode, call.settings())
        });
        definition.handles_nulls().sees_low_cardinality();
        match (mode, may_keep_nullable) {
            (Mode::Wrapping, true) => {
                definition.any_case().role(Role::Cast).doc("Converts to a type.", "CAST(30 AS UInt8)")
            }
            (Mode::Wrapping, _) => definition.doc("CAST, whatever `cast_keep_nullable` says.", "_CAST(1, 'String')"),
            _ => definition.doc("Converts, and fails on a number that does not fit.", "accurateCast(5, 'UInt8')"),
        };
    };
    define("CAST", Mode::Wrapping, true);
    define("_CAST", Mode::Wrapping, false);
    define("accurateCast", Mode::Accurate, true);
    registry
        .function("accurateCastOrNull", 2..=2, move |call| {
            let target = named_type(call)?;
            if !target.base().can_be_nullable() {
                bail!(ILLEGAL_TYPE_OF_ARGUMENT, "The type {target} cannot be NULL");
            }
            call.args.truncate(1);
            attempt(call, &target.make_nullable(), call.settings())
        })
        .handles_nulls()
        .sees_low_cardinality()
        .doc("Converts, or else gives NULL.", "accurateCastOrNull(300, 'UInt8')");
    registry
        .function("try_cast", 2..=2, |call| {
            let target = named_type(call)?;
            if !target.base().can_be_nullable() {
                bail!(NOT_IMPLEMENTED, "TRY_CAST to {target}, which cannot be NULL, is not implemented");
            }
            try_cast(call, &target.plain().make_nullable())
        })
        .any_case()
        .handles_nulls()
        .doc("Converts as standard SQL does, or else gives NULL.", "TRY_CAST('x' AS INTEGER)");
    registry
        .function("accurateCastOrDefault", 2..=3, move |call| cast_or_default(call, named_type(call)?, 2))
        .handles_nulls()
        .sees_low_cardinality()
        .doc("Converts, or else gives the last argument or zero.", "accurateCastOrDefault(300, 'UInt8')");
}

fn try_cast(call: &mut Call<'_>, target: &DataType) -> Result<Expr> {
    call.args = vec![if target.base().is_float() { call.args[0].clone() } else { call.args[0].exact() }];
    attempt_in(Mode::Rounded, call, target, call.settings())
}

fn register_intervals(registry: &mut Registry) {
    macro_rules! units {
        ($($unit:literal),*) => { [$((concat!("toInterval", $unit), concat!("toInterval", $unit, "(2)"))),*] };
    }
    let names = units!(
        "Nanosecond",
        "Microsecond",
        "Millisecond",
        "Second",
        "Minute",
        "Hour",
        "Day",
        "Week",
        "Month",
        "Quarter",
        "Year"
    );
    for ((name, example), kind) in names.into_iter().zip(IntervalKind::ALL) {
        registry
            .function(name, 1..=1, move |call| interval_of_count(call, kind))
            .doc("An interval of this many units.", example);
    }
    registry
        .function("toInterval", 1..=2, |call| match call.args.len() {
            1 => super::dates::interval_of_text(&call.constant_string(0)?),
            _ => interval_of_count(call, call.constant_unit(1)?),
        })
        .doc(
            "An interval of the named unit, or the one that a text such as '1 day 2 hours' spells.",
            "toInterval(2, 'day')",
        );
}

fn interval_of_count(call: &mut Call<'_>, unit: IntervalKind) -> Result<Expr> {
    if call.settings().checked_conversions {
        check_count(&call.args[0])?;
    }
    cast_first(call, &DataType::Interval(unit))
}

fn check_count(count: &Expr) -> Result<()> {
    let count_type = count.data_type().base();
    // DuckDB's `date_sub('day', start, end)` is a difference, and would take `start` for the count.
    if count_type.is_temporal() {
        bail!(
            ILLEGAL_TYPE_OF_ARGUMENT,
            "A date or time is no count of units. age('day', start, end) counts those between two"
        );
    }
    let constant = count.constant_value().and_then(|value| value.as_f64());
    if count_type.is_float() && constant.is_some_and(|number| number.fract() != 0.0) {
        bail!(BAD_ARGUMENTS, "INTERVAL counts whole units. For a fraction, write 1.5 * INTERVAL '1 hour'");
    }
    Ok(())
}

fn cast_first(call: &mut Call<'_>, target: &DataType) -> Result<Expr> {
    let mode = if call.settings().checked_conversions { Mode::Bounded } else { Mode::Wrapping };
    cast_in_mode(&call.args[0], &result_type(call, target), mode, call.settings())
}

/// To ClickHouse a Dynamic is not nullable, so its NULL becomes a default.
fn result_type(call: &Call<'_>, target: &DataType) -> DataType {
    if call.type_of(0).is_dynamic() && !call.settings().cast_keep_nullable {
        target.clone()
    } else {
        call.nullable_like(0, target)
    }
}

/// The type, and how many arguments it took to say it, the value included.
fn target_type(call: &Call<'_>, target: &Target) -> Result<(DataType, usize)> {
    let is_given = |position: usize, test: fn(&DataType) -> bool| {
        call.args.get(position).is_some_and(|arg| test(arg.data_type().base()))
    };
    let zone_at = |position: usize| -> Result<(TimeZone, usize)> {
        let position_or_none = if is_given(position, DataType::is_string) { position } else { usize::MAX };
        Ok((call.zone(0, position_or_none)?, position + usize::from(position_or_none == position)))
    };
    let has_scale = is_given(1, DataType::is_integer);
    let needs_scale = matches!(target, Target::Decimal(_)) || call.name() == "toDateTime64";
    if needs_scale && call.args.len() < 2 {
        bail!(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "The function {} needs a scale", call.name());
    }
    Ok(match target {
        Target::Fixed(data_type) if data_type.is_date() => (data_type.clone(), zone_at(1)?.1),
        Target::Fixed(data_type) => (data_type.clone(), 1),
        Target::Decimal(width) => {
            (DataType::Decimal(DecimalType::of_width(*width, call.constant_integer(1)? as u64)?), 2)
        }
        Target::Time64 => {
            (DataType::Time64(if has_scale { call.constant_scale(1)? } else { 3 }), 1 + usize::from(has_scale))
        }
        Target::DateTime | Target::DateTime64 => {
            let (zone, used) = zone_at(1 + usize::from(has_scale))?;
            match (target, if has_scale { Some(call.constant_scale(1)?) } else { None }) {
                (Target::DateTime, None | Some(0)) => (DataType::DateTime(zone), used),
                (_, scale) => (DataType::DateTime64(scale.unwrap_or(3), zone), used),
            }
        }
    })
}

fn whole_target_type(call: &Call<'_>, target: &Target) -> Result<DataType> {
    let (data_type, used) = target_type(call, target)?;
    if used < call.args.len() {
        bail!(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "The function {} got an argument too many", call.name());
    }
    Ok(data_type)
}

fn convert(call: &mut Call<'_>, target: &Target) -> Result<Expr> {
    let mut data_type = whole_target_type(call, target)?;
    if call.settings().extended_date_range && needs_range(call, &data_type) {
        data_type = data_type.time_zone().map_or(DataType::Date32, |zone| DataType::DateTime64(0, zone.clone()));
    }
    if data_type.is_date() && call.args.len() == 2 {
        if call.type_of(0).is_number() {
            let mut settings = call.settings().clone();
            settings.session_timezone = call.zone(0, 1)?;
            let conversion = Conversion::new(&call.type_of(0), &data_type, Mode::Wrapping, &settings)?;
            let kernel = Kernel::new(move |args, _| conversion.apply(&args[0]).map_err(|(_, error)| error));
            return call.finish(data_type, kernel);
        }
        call.move_to_zone(0, 1)?;
    }
    cast_first(call, &data_type)
}

/// Whether `toDate` or `toDateTime` must give the wider type of its kind, to hold whatever its argument may be.
fn needs_range(call: &Call<'_>, narrow: &DataType) -> bool {
    let value = &call.args[0];
    let arg_type = call.type_of(0);
    let may_be_outside = arg_type.is_string()
        || arg_type.is_dynamic()
        || matches!(arg_type, DataType::Date32 | DataType::DateTime64(..));
    let fits = || cast_in_mode(value, &call.nullable_like(0, narrow), Mode::Bounded, call.settings()).is_ok();
    match narrow {
        DataType::Date | DataType::DateTime(_) if value.is_constant() => may_be_outside && !fits(),
        _ => *narrow == DataType::Date && may_be_outside,
    }
}

fn parse_or(call: &mut Call<'_>, target: &Target, gives_null: bool) -> Result<Expr> {
    let mut data_type = whole_target_type(call, target)?;
    if data_type == DataType::Date && gives_null && call.settings().extended_date_range && needs_range(call, &data_type)
    {
        data_type = DataType::Date32;
    }
    if !(call.type_of(0).is_string() || data_type.is_temporal() && call.type_of(0).is_integer()) {
        return Err(call.illegal_type(0, "a string"));
    }
    call.args.truncate(1);
    // Unlike a cast, these functions do not guess at the form of a time.
    let mut settings = call.settings().clone();
    settings.set("cast_string_to_date_time_mode", &"basic".into())?;
    if gives_null {
        return attempt(call, &data_type.make_nullable(), &settings);
    }
    call.args.push(zero_of(&data_type));
    attempt(call, &data_type, &settings)
}

fn zero_of(data_type: &DataType) -> Expr {
    const JANUARY_1900: i64 = -25_567;
    let zero = if *data_type == DataType::Date32 { Value::Int(JANUARY_1900) } else { data_type.default_value() };
    Expr::constant(&zero, data_type.clone())
}

/// The default, if there is one, follows the first `used` arguments.
fn cast_or_default(call: &mut Call<'_>, target: DataType, used: usize) -> Result<Expr> {
    let target = if call.settings().cast_keep_nullable && call.type_of(0).is_nullable() {
        target.make_nullable()
    } else {
        target
    };
    let default = match &call.args[used..] {
        [] => zero_of(&target),
        [default] if default.data_type().base().number_kind() == target.base().number_kind() => {
            cast(default, &target, call.context)?
        }
        _ => bail!(BAD_ARGUMENTS, "The default of {} must be one value of the type {target}", call.name()),
    };
    call.args = vec![call.args[0].clone(), default];
    attempt(call, &target, call.settings())
}

/// Rows that do not convert get the second argument, or NULL if there is none.
fn attempt(call: &Call<'_>, target: &DataType, settings: &Settings) -> Result<Expr> {
    // An invalid date is no date, where conversions are checked.
    let is_checked = settings.checked_conversions && call.type_of(0).base().is_string() && target.base().is_temporal();
    attempt_in(if is_checked { Mode::Bounded } else { Mode::Accurate }, call, target, settings)
}

fn attempt_in(mode: Mode, call: &Call<'_>, target: &DataType, settings: &Settings) -> Result<Expr> {
    let conversion = Conversion::new(&call.type_of(0).plain(), target, mode, settings)?;
    let kernel = Kernel::new(move |args, _| {
        Ok(match (conversion.attempt(&args[0]), args.get(1)) {
            ((converted, None), _) => converted,
            ((converted, Some(failed)), None) => Column::nullable(failed, converted),
            ((converted, Some(failed)), Some(default)) => select(&failed, default, &converted),
        })
    });
    call.finish(target.clone(), kernel)
}
