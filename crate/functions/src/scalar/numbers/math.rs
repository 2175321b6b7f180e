//! Powers, logarithms, trigonometry and the like, on 64-bit floats.

use std::f64::consts::{E, LOG2_E, PI};

use headrace_columns::{DataType, NumberKind, Result, Value, bail};

use crate::framework::{Call, Kernel};
use crate::numeric::{convert, map, zip_compact};
use crate::{Expr, Registry};

type Entry<F> = (&'static str, F, &'static str, &'static str);
type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

#[rustfmt::skip]
static UNARY: [Entry<Unary>; 28] = [
    ("exp", exp, "e to this power.", "exp(1)"),
    ("exp2", libm::exp2, "2 to this power.", "exp2(10)"),
    ("exp10", exp10, "10 to this power.", "exp10(3)"),
    ("log", libm::log, "The natural logarithm.", "ln(10)"),
    ("log2", libm::log2, "The logarithm to base 2.", "log2(8)"),
    ("log10", libm::log10, "The logarithm to base 10.", "log10(1000)"),
    ("log1p", libm::log1p, "log(1 + x), exact for small x.", "log1p(0.001)"),
    ("sqrt", f64::sqrt, "The square root.", "sqrt(2)"),
    ("cbrt", libm::cbrt, "The cube root.", "cbrt(27)"),
    ("erf", libm::erf, "The error function.", "erf(1)"),
    ("erfc", libm::erfc, "1 - erf(x), exact for large x.", "erfc(1)"),
    ("lgamma", libm::lgamma, "The logarithm of the gamma function.", "lgamma(5)"),
    ("tgamma", libm::tgamma, "The gamma function.", "tgamma(5)"),
    ("sin", libm::sin, "The sine.", "sin(pi() / 2)"),
    ("cos", libm::cos, "The cosine.", "cos(0)"),
    ("tan", libm::tan, "The tangent.", "tan(0)"),
    ("cot", |x| 1.0 / libm::tan(x), "The cotangent.", "cot(1)"),
    ("asin", libm::asin, "The arc sine.", "asin(1)"),
    ("acos", libm::acos, "The arc cosine.", "acos(1)"),
    ("atan", libm::atan, "The arc tangent.", "atan(1)"),
    ("sinh", libm::sinh, "The hyperbolic sine.", "sinh(1)"),
    ("cosh", libm::cosh, "The hyperbolic cosine.", "cosh(1)"),
    ("tanh", libm::tanh, "The hyperbolic tangent.", "tanh(1)"),
    ("asinh", libm::asinh, "The inverse of sinh.", "asinh(1)"),
    ("acosh", libm::acosh, "The inverse of cosh.", "acosh(1)"),
    ("atanh", libm::atanh, "The inverse of tanh.", "atanh(0.5)"),
    ("degrees", |radians| radians * (180.0 / PI), "Radians as degrees.", "degrees(pi())"),
    ("radians", |degrees| degrees * (PI / 180.0), "Degrees as radians.", "radians(180)"),
];

static BINARY: [Entry<Binary>; 5] = [
    ("pow", libm::pow, "A number to a power.", "pow(2, 10)"),
    ("atan2", libm::atan2, "The angle of the point (x, y), given y and x.", "atan2(1, 1)"),
    ("hypot", libm::hypot, "The length of the vector (x, y).", "hypot(3, 4)"),
    ("max2", |a, b| if a > b { a } else { b }, "The larger of two numbers, as a float.", "max2(1, 2)"),
    ("min2", |a, b| if a < b { a } else { b }, "The smaller of two numbers, as a float.", "min2(1, 2)"),
];

pub(super) fn register(registry: &mut Registry) {
    registry.family("Mathematics");
    for &(name, function, summary, example) in &UNARY {
        let bind = move |call: &mut Call<'_>| of_floats(call, Kernel::new(move |args, _| Ok(map(&args[0], function))));
        let definition = registry.function(name, 1..=1, bind).any_case().doc(summary, example);
        if name == "log" {
            definition.alias("ln").any_case();
        }
    }
    for &(name, function, summary, example) in &BINARY {
        let kernel = Kernel::new(move |args, _| Ok(zip_compact(&args[0], &args[1], function))).sees_constants();
        let definition = registry
            .function(name, 2..=2, move |call| of_floats(call, kernel.clone()))
            .any_case()
            .doc(summary, example);
        if name == "pow" {
            definition.alias("power").any_case();
        }
    }
    registry
        .function("logarithm", 1..=2, |call| match &call.args[..] {
            [base, x] => call.apply("divide", &[&call.apply("log10", &[x])?, &call.apply("log10", &[base])?]),
            args => call.apply("log10", &[&args[0]]),
        })
        .standard("log")
        .doc("The logarithm to base 10, or to the base that comes first.", "logarithm(2, 1024)");
    registry.rare(|registry| {
        registry
            .function("random", 0..=0, |call| {
                let bits = call.apply("bitShiftRight", &[&call.apply("rand64", &[])?, &Expr::number(11)])?;
                call.apply("divide", &[&bits, &Expr::number(1 << 53)])
            })
            .any_case()
            .doc("A random float from 0 up to 1.", "random() < 1");
        registry.scalar("sigmoid", |x: f64| 1.0 / (1.0 + exp(-x))).doc("The logistic function.", "sigmoid(0)");
    });
    let constant = |value| move |_: &mut Call<'_>| Ok(Expr::constant(&Value::Float(value), DataType::Float64));
    registry.function("pi", 0..=0, constant(PI)).any_case().doc("The number π.", "pi()");
    registry.function("e", 0..=0, constant(E)).doc("The number e.", "e()");
    registry.rare(|registry| {
        registry
            .scalar("intExp2", |exponent: f64| power(2, exponent))
            .doc("2 to this power, as an integer.", "intExp2(10)");
        registry
            .scalar("intExp10", |exponent: f64| power(10, exponent))
            .doc("10 to this power, as an integer.", "intExp10(3)");
        registry
            .function("factorial", 1..=1, factorial)
            .any_case()
            .doc("The product of the numbers from 1 to n.", "factorial(5)");
        registry
            .function("widthBucket", 4..=4, width_bucket)
            .alias("width_bucket")
            .any_case()
            .doc("Which of some equal buckets between two bounds holds a value.", "widthBucket(7, 0, 10, 5)");
    });
}

fn factorial(call: &mut Call<'_>) -> Result<Expr> {
    call.require(0, DataType::is_integer, "an integer")?;
    call.cast(0, &DataType::Int64)?;
    let is_checked = call.settings().integer_check_overflow;
    let (kind, allowed) = if is_checked { (NumberKind::I128, 0..=33) } else { (NumberKind::U64, i64::MIN..=20) };
    let kernel = Kernel::new(move |args, _| {
        if let Some(n) = args[0].as_slice::<i64>().iter().find(|n| !allowed.contains(n)) {
            bail!(BAD_ARGUMENTS, "The factorial of {n} is not defined, or does not fit {} bits", 8 * kind.width());
        }
        Ok(convert(&map(&args[0], |n: i64| (1..=n.into()).product::<i128>()), kind))
    });
    call.finish(DataType::number(kind), kernel)
}

fn of_floats(call: &mut Call<'_>, kernel: Kernel) -> Result<Expr> {
    for position in 0..call.args.len() {
        call.require(position, DataType::is_number, "a number")?;
        call.cast(position, &DataType::Float64)?;
    }
    call.finish(DataType::Float64, kernel)
}

/// Nearly always the closest float, as on ClickHouse's machines. `libm` is often one off, even for `exp(1)`.
fn exp(x: f64) -> f64 {
    // ln 2 in two parts, of which the first has few enough bits that its multiples are exact.
    const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
    const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
    if !(-700.0..700.0).contains(&x) {
        return libm::exp(x);
    }
    let doublings = (x * LOG2_E).round_ties_even();
    let (high, low) = (x - doublings * LN_2_HIGH, doublings * -LN_2_LOW);
    let rest = high + low;
    let series = (3..16).rev().fold(1.0, |sum, term| 1.0 + sum * rest * (1.0 / f64::from(term)));
    let head = 1.0 + high;
    let tail = (1.0 - head + high) + low + 0.5 * rest * rest * series;
    (head + tail) * f64::from_bits(((doublings as i64 + 1_023) as u64) << 52)
}

/// Whole powers are exactly the literals `1e-5` and so on.
fn exp10(x: f64) -> f64 {
    let literal = (x.fract() == 0.0).then(|| headrace_columns::text::parse_f64(format!("1e{}", x as i32).as_bytes()));
    literal.flatten().unwrap_or_else(|| libm::pow(10.0, x))
}

fn power(base: u64, exponent: f64) -> u64 {
    if exponent < 0.0 { 0 } else { base.saturating_pow(exponent as u32) }
}

fn width_bucket(call: &mut Call<'_>) -> Result<Expr> {
    let count =
        call.require(3, |data_type| data_type.is_unsigned() && data_type.is_native_number(), "an unsigned integer")?;
    let bucket = |value: f64, low: f64, high: f64, count: u64| {
        if count == 0 || value.is_nan() || !low.is_finite() || !high.is_finite() {
            bail!(BAD_ARGUMENTS, "The function widthBucket needs a number, finite bounds and at least one bucket");
        }
        Ok(match value {
            _ if value < low || low >= high => 0,
            _ if value >= high => count.wrapping_add(1),
            _ => (count as f64 * ((value - low) / (high - low)) + 1.0) as u64,
        })
    };
    let buckets = crate::framework::TypedFunction::bind(bucket, call)?;
    let width = count.number_kind().map_or(8, |kind| crate::scalar::operator::next_width(kind.width()));
    let result = DataType::number(NumberKind::integer(false, width));
    crate::cast(
        &buckets,
        &if buckets.data_type().is_nullable() { result.make_nullable() } else { result },
        call.context,
    )
}
