//! Norms and distances of vectors, which are arrays or tuples of numbers.

use std::ops::{Add, Mul, Sub};

use headrace_columns::{DataType, Primitive, Result, Value, bail};

use super::arrays::element_type;
use super::tuple_reshaping::{fields, pairwise, reduce_terms};
use crate::casts::cast_wrapping;
use crate::framework::Call;
use crate::framework::rowwise::{Row, name_in};
use crate::{ColumnId, Expr, Registry};

#[derive(Clone, Copy, PartialEq)]
enum Metric {
    L1,
    L2,
    L2Squared,
    Linf,
    Lp,
    Cosine,
    Dot,
}

pub(super) fn register(registry: &mut Registry) {
    use Metric::*;
    registry.family("Vectors");
    for (example, alias, metric, summary) in [
        ("L1Norm([3, -4])", "normL1", L1, "The sum of the absolute values."),
        ("L2Norm([3, -4])", "normL2", L2, "The Euclidean length."),
        ("L2SquaredNorm([3, -4])", "normL2Squared", L2Squared, "The sum of the squares."),
        ("LinfNorm([3, -4])", "normLinf", Linf, "The greatest absolute value."),
        ("LpNorm([3, -4], 3)", "normLp", Lp, "The p-norm."),
        ("L1Distance([1, 2], [4, 6])", "distanceL1", L1, "The taxicab distance."),
        ("L2Distance([1, 2], [4, 6])", "distanceL2", L2, "The Euclidean distance."),
        ("L2SquaredDistance([1, 2], [4, 6])", "distanceL2Squared", L2Squared, "The square of the Euclidean distance."),
        ("LinfDistance([1, 2], [4, 6])", "distanceLinf", Linf, "The greatest difference of two coordinates."),
        ("LpDistance([1, 2], [4, 6], 3)", "distanceLp", Lp, "The p-norm of the difference."),
        ("cosineDistance([1, 2], [2, 1])", "distanceCosine", Cosine, "One minus the cosine of the angle."),
        ("dotProduct([1, 2], [3, 4])", "scalarProduct", Dot, "The sum of the products of the coordinates."),
    ] {
        let vectors = if example.contains("Norm") { 1 } else { 2 };
        let arity = vectors + usize::from(metric == Lp);
        let definition = registry.function(name_in(example), arity..=arity, move |call| match call.type_of(0) {
            DataType::Tuple(_) => of_tuples(call, metric, vectors),
            _ => of_arrays(call, metric, vectors),
        });
        definition
            .any_case()
            .alias(alias)
            .any_case()
            .doc(summary, example)
            .aliases
            .extend((metric == Dot).then_some("arrayDotProduct"));
    }
    for (example, alias, norm) in [
        ("L1Normalize((3, 4))", "normalizeL1", "L1Norm"),
        ("L2Normalize((3, 4))", "normalizeL2", "L2Norm"),
        ("LinfNormalize((3, 4))", "normalizeLinf", "LinfNorm"),
        ("LpNormalize((3, 4), 3)", "normalizeLp", "LpNorm"),
    ] {
        let bind = move |call: &mut Call<'_>| {
            let vector = &call.args[0];
            let norm = call.context.call(norm, call.args.clone())?;
            let Some(element) = vector.data_type().as_array() else {
                return call.apply("tupleDivideByNumber", &[vector, &norm]);
            };
            let id = ColumnId::parameter(1 << 20);
            let share = cast_wrapping(
                &call.apply("divide", &[&Expr::input(id, element.clone()), &norm])?,
                norm.data_type(),
                call.context,
            )?;
            call.apply("arrayMap", &[&Expr::lambda(vec![id], share), vector])
        };
        registry
            .function(name_in(example), 1..=2, bind)
            .alias(alias)
            .any_case()
            .doc("The vector over its norm.", example);
    }
}

fn exponent(call: &mut Call<'_>, metric: Metric) -> Result<f64> {
    if metric != Metric::Lp {
        return Ok(1.0);
    }
    match call.constant(call.args.len() - 1)?.as_f64() {
        Some(p) if p >= 1.0 && p.is_finite() => Ok(p),
        _ => bail!(ARGUMENT_OUT_OF_BOUND, "The p of {} must be a finite number, at least 1", call.name()),
    }
}

fn of_tuples(call: &mut Call<'_>, metric: Metric, vectors: usize) -> Result<Expr> {
    let p = exponent(call, metric)?;
    call.args.truncate(vectors);
    let float = |number| Expr::constant(&Value::Float(number), DataType::Float64);
    let dot = || reduce_terms(call, "plus", pairwise(call, "multiply")?);
    match metric {
        Metric::Dot => return dot(),
        Metric::Cosine => {
            let norms = call.args.iter().map(|vector| call.apply("L2Norm", &[vector])).collect::<Result<_>>()?;
            return call.apply(
                "minus",
                &[&Expr::flag(true), &call.apply("divide", &[&dot()?, &reduce_terms(call, "multiply", norms)?])?],
            );
        }
        _ => {}
    }
    let coordinates = if vectors == 1 { fields(call, 0)? } else { pairwise(call, "minus")? };
    let term = |element: &Expr| match metric {
        Metric::L2 | Metric::L2Squared => call.apply("multiply", &[element, element]),
        Metric::Lp => call.apply("pow", &[&call.apply("abs", &[element])?, &float(p)]),
        _ => call.apply("abs", &[element]),
    };
    let terms = coordinates.iter().map(term).collect::<Result<_>>()?;
    let total = reduce_terms(call, if metric == Metric::Linf { "max2" } else { "plus" }, terms)?;
    match metric {
        Metric::L2 => call.apply("sqrt", &[&total]),
        Metric::Lp => call.apply("pow", &[&total, &float(1.0 / p)]),
        _ => Ok(total),
    }
}

fn of_arrays(call: &mut Call<'_>, metric: Metric, vectors: usize) -> Result<Expr> {
    let p = exponent(call, metric)?;
    let elements = (0..vectors).map(|position| element_type(call, position)).collect::<Result<Vec<_>>>()?;
    if !elements.iter().all(DataType::is_native_number) {
        return Err(call.illegal_types());
    }
    if metric == Metric::Dot && !elements.iter().any(DataType::is_float) {
        let ids = [0, 1].map(|offset| ColumnId::parameter((1 << 20) + offset));
        let product = call.context.call(
            "multiply",
            ids.iter().zip(elements).map(|(&id, element_type)| Expr::input(id, element_type)).collect(),
        )?;
        let sum =
            call.apply("arraySum", &[&Expr::lambda(ids.to_vec(), product.clone()), &call.args[0], &call.args[1]])?;
        return cast_wrapping(&sum, product.data_type(), call.context);
    }
    let is_single = headrace_columns::common_type(&elements).is_ok_and(|common| common == DataType::Float32)
        && (metric != Metric::Dot || elements[0] == elements[1]);
    let result = if is_single { DataType::Float32 } else { DataType::Float64 };
    (0..vectors).try_for_each(|position| call.cast(position, &DataType::array(result.clone())))?;
    call.by_row(result, move |row, out| match is_single {
        true => out.number(measure::<f32>(row, vectors, metric, p)? as f32),
        false => out.number(measure::<f64>(row, vectors, metric, p)?),
    })
}

trait Float: Primitive + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Into<f64> {}

impl Float for f32 {}
impl Float for f64 {}

/// Independent partial sums, so that the loop runs in vector lanes.
#[inline(always)]
fn sum_terms<T: Float>(a: &[T], b: &[T], term: impl Fn(T, T) -> T) -> f64 {
    let (a, a_rest) = a.as_chunks::<8>();
    let (b, b_rest) = b.as_chunks::<8>();
    let mut lanes = [T::default(); 8];
    for (a, b) in a.iter().zip(b) {
        (0..8).for_each(|lane| lanes[lane] = lanes[lane] + term(a[lane], b[lane]));
    }
    let rest = a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b));
    lanes.into_iter().chain(rest).fold(T::default(), T::add).into()
}

fn measure<T: Float>(row: &Row<'_>, vectors: usize, metric: Metric, p: f64) -> Result<f64> {
    let [a, b] = [0, vectors - 1].map(|at| &row.elements(at).0.as_slice::<T>()[row.elements(at).1]);
    if a.len() != b.len() {
        bail!(SIZES_OF_ARRAYS_DONT_MATCH, "The vectors have {} and {} coordinates", a.len(), b.len());
    }
    let dot = |a, b| sum_terms::<T>(a, b, T::mul);
    let squares = || if vectors == 1 { dot(a, a) } else { sum_terms(a, b, |a, b| (a - b) * (a - b)) };
    let sizes = a.iter().zip(b).map(|(&a, &b)| f64::abs(if vectors == 1 { a } else { a - b }.into()));
    Ok(match metric {
        Metric::L1 => sizes.fold(0.0, f64::add),
        Metric::L2 => squares().sqrt(),
        Metric::L2Squared => squares(),
        Metric::Linf => sizes.fold(0.0, f64::max),
        Metric::Lp => sizes.fold(0.0, |sum, size| sum + size.powf(p)).powf(1.0 / p),
        Metric::Cosine => 1.0 - dot(a, b) / (dot(a, a) * dot(b, b)).sqrt(),
        Metric::Dot => dot(a, b),
    })
}
