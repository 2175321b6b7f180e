//! Space-filling curves: several coordinates as one number that keeps near points near. A first argument that is a
//! tuple gives a factor for each coordinate: for Morton's curve of its bits, for Hilbert's as a shift.

use headrace_columns::{DataType, Result, Value, bail};

use crate::framework::Call;
use crate::{Expr, Registry};

#[derive(Clone, Copy, PartialEq)]
enum Curve {
    Morton,
    Hilbert,
}

pub(super) fn register(registry: &mut Registry) {
    registry.family("Space-filling curves");
    registry
        .function("mortonEncode", 1.., |call| encode(call, Curve::Morton))
        .doc("The bits of up to eight numbers, interleaved.", "mortonEncode(1, 2, 3)");
    registry
        .function("mortonDecode", 2..=2, |call| decode(call, Curve::Morton))
        .doc("Undoes `mortonEncode` of so many numbers.", "mortonDecode(3, 53)");
    registry
        .function("hilbertEncode", 1.., |call| encode(call, Curve::Hilbert))
        .doc("The place of one or two numbers on Hilbert's curve.", "hilbertEncode(3, 4)");
    registry
        .function("hilbertDecode", 2..=2, |call| decode(call, Curve::Hilbert))
        .doc("Undoes `hilbertEncode` of so many numbers.", "hilbertDecode(2, 31)");
}

impl Curve {
    /// From a tuple of them, or from their number.
    fn factors(self, given: &Value) -> Result<Vec<u32>> {
        let (most, range) = if self == Curve::Morton { (8, 1..=8) } else { (2, 0..=32) };
        let factors: Option<Vec<u64>> = match given.as_list() {
            Some(listed) => {
                listed.iter().map(|factor| factor.as_u64().filter(|factor| range.contains(factor))).collect()
            }
            None => given.as_u64().map(|count| vec![*range.start(); count.min(most + 1) as usize]),
        };
        match factors.filter(|factors| (1..=most).contains(&(factors.len() as u64))) {
            Some(factors) => Ok(factors.into_iter().map(|factor| factor as u32).collect()),
            None => bail!(
                ARGUMENT_OUT_OF_BOUND,
                "The curve takes 1 to {most} coordinates, and factors from {} to {}",
                range.start(),
                range.end()
            ),
        }
    }
}

/// For each bit of a coordinate, its place in a Morton code.
fn morton_places(factors: &[u32], coordinate: usize) -> impl Iterator<Item = (u32, u32)> {
    let count = factors.len() as u32;
    let factor = factors[coordinate];
    (0..64 / count / factor).map(move |bit| (bit, (bit * factor + factor - 1) * count + coordinate as u32))
}

/// Turns a quadrant so that the curve enters it as it does the whole square.
fn turn(point: [u64; 2], quadrant: [u64; 2], mask: u64) -> [u64; 2] {
    match quadrant {
        [0, 0] => [point[1], point[0]],
        [1, 0] => [mask - point[1], mask - point[0]],
        _ => point,
    }
}

fn encode(call: &mut Call<'_>, curve: Curve) -> Result<Expr> {
    let first = usize::from(call.type_of(0).as_tuple().is_some());
    let factors = curve.factors(&if first == 1 { call.constant(0)? } else { Value::UInt(call.args.len() as u64) })?;
    if factors.len() != call.args.len() - first {
        bail!(ARGUMENT_OUT_OF_BOUND, "There must be as many factors as coordinates");
    }
    for position in first..call.args.len() {
        call.require(
            position,
            |data_type| data_type.is_unsigned() && data_type.is_native_number(),
            "an unsigned integer",
        )?;
        call.cast(position, &DataType::UInt64)?;
    }
    call.by_row(DataType::UInt64, move |row, out| {
        let coordinate = |at: usize| row.get::<u64>(first + at);
        out.number(match (curve, &factors[..]) {
            (Curve::Morton, _) => {
                let spread = |at| {
                    morton_places(&factors, at)
                        .fold(0, |code, (bit, place)| code | (coordinate(at) >> bit & 1) << place)
                };
                (0..factors.len()).fold(0, |code, at| code | spread(at))
            }
            (_, [shift]) => coordinate(0) << shift,
            _ => {
                let mut point = [0, 1].map(|at| coordinate(at) << factors[at]);
                let mut code = 0;
                if (point[0] | point[1]) >> 32 != 0 {
                    return out.number(0u64);
                }
                point.reverse();
                for level in (0..32).rev() {
                    let quadrant = point.map(|coordinate| coordinate >> level & 1);
                    let mask = (1 << level) - 1;
                    code = code << 2 | (3 * quadrant[0]) ^ quadrant[1];
                    point = turn(point.map(|coordinate| coordinate & mask), quadrant, mask);
                }
                code
            }
        })
    })
}

fn decode(call: &mut Call<'_>, curve: Curve) -> Result<Expr> {
    let factors = curve.factors(&call.constant(0)?)?;
    call.require(1, |data_type| data_type.is_unsigned() && data_type.is_native_number(), "an unsigned integer")?;
    call.cast(1, &DataType::UInt64)?;
    call.by_row(DataType::tuple(vec![DataType::UInt64; factors.len()]), move |row, out| {
        let code = row.get::<u64>(1);
        let coordinates: Vec<u64> = match (curve, &factors[..]) {
            (Curve::Morton, _) => (0..factors.len())
                .map(|at| {
                    morton_places(&factors, at)
                        .fold(0, |coordinate, (bit, place)| coordinate | (code >> place & 1) << bit)
                })
                .collect(),
            (_, [shift]) => vec![code >> shift],
            _ => {
                let point = (0..32).fold([0, 0], |point, level| {
                    let digit = code >> (2 * level) & 3;
                    let quadrant = [digit >> 1, (digit ^ digit >> 1) & 1];
                    let inside = turn(point, quadrant, (1 << level) - 1);
                    [0, 1].map(|at| inside[at] | quadrant[at] << level)
                });
                vec![point[1] >> factors[0], point[0] >> factors[1]]
            }
        };
        out.0.push_value(&Value::Tuple(coordinates.into_iter().map(Value::UInt).collect()));
        Ok(())
    })
}
