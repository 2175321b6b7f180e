//! Points, polygons and geohashes. Coordinates are longitude, then latitude, in degrees.

use headrace_columns::{Column, DataType, Result, Value, bail};

use crate::framework::Call;
use crate::framework::rowwise::{Out, Row, strings_type};
use crate::{Expr, Registry};

const DIGITS: &[u8; 32] = b"0123456789bcdefghjkmnpqrstuvwxyz";
const MAX_PRECISION: i64 = 12;
const SPANS: [f64; 2] = [360.0, 180.0];

pub(super) fn register(registry: &mut Registry) {
    use DataType::{Float64, String as Text, UInt8};
    registry.function("pointInPolygon", 2.., in_polygon).doc(
        "Whether a point is in a ring, and in none of its holes.",
        "pointInPolygon((1, 1), [(0, 0), (4, 0), (0, 4)])",
    );
    registry
        .function("pointInEllipses", 6.., |call| {
            if call.args.len() % 4 != 2 {
                bail!(
                    NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "pointInEllipses takes a point, and four numbers for each ellipse"
                );
            }
            call.coerce("f")?;
            call.by_row(UInt8, |row, out| {
                let reach = |at: usize, axis: usize| {
                    (row.get::<f64>(axis) - row.get::<f64>(at + axis)) / row.get::<f64>(at + axis + 2)
                };
                out.flag((2..row.args.len()).step_by(4).any(|at| reach(at, 0).powi(2) + reach(at, 1).powi(2) <= 1.0))
            })
        })
        .doc(
            "Whether a point is in any ellipse, each a centre and two radii.",
            "pointInEllipses(1., 1., 0., 0., 2., 2.)",
        );
    registry
        .rowwise("geohashEncode", "ff|i", Text, |row, out| {
            out.with(|text| encode([row.get(0), row.get(1)], precision(row.optional_int(2)), text))
        })
        .doc("The geohash of a point, of 12 characters or fewer.", "geohashEncode(13.4, 52.5, 6)");
    let point = DataType::named_tuple(vec!["longitude".into(), "latitude".into()], vec![Float64; 2]);
    registry.rowwise("geohashDecode", "s", point, decode).doc("The centre of a geohash.", "geohashDecode('u33d')");
    registry
        .rowwise("geohashesInBox", "ffffi", strings_type(), in_box)
        .doc("The geohashes that cover a box.", "geohashesInBox(1., 2., 3., 4., 3)");
}

/// The later arguments are a ring and its holes, or polygons as arrays of rings, or one array of polygons.
fn in_polygon(call: &mut Call<'_>) -> Result<Expr> {
    let point = DataType::tuple(vec![DataType::Float64; 2]);
    let depth = std::iter::successors(call.type_of(1).as_array(), |inner| inner.as_array()).count();
    call.require(0, |data_type| data_type.as_tuple().is_some(), "a tuple")?;
    call.cast(0, &point)?;
    if !(1..=3).contains(&depth) || (depth == 3 && call.args.len() > 2) {
        return Err(call.illegal_types());
    }
    let includes_edges = call.args[1..].iter().all(Expr::is_constant);
    for position in 1..call.args.len() {
        call.cast(position, &(0..depth).fold(point.clone(), |inner, _| DataType::array(inner)))?;
    }
    for _ in depth..3 {
        let parts = call.args.split_off(1);
        call.args.push(call.context.call("array", parts)?);
    }
    call.by_row(DataType::UInt8, move |row, out| {
        let (points, at) = row.cell(0);
        let (polygons, mut range) = row.elements(1);
        let point = coordinates(points, at);
        let polygons = polygons.as_array();
        let rings = polygons.values.as_array();
        out.flag(range.any(|polygon| {
            let mut parts = polygons.range(polygon).enumerate();
            parts.len() > 0
                && parts.all(|(number, ring)| match locate(point, &rings.values, rings.range(ring)) {
                    (_, true) if includes_edges => true,
                    (is_inside, _) => is_inside == (number == 0),
                })
        }))
    })
}

fn coordinates(points: &Column, row: usize) -> [f64; 2] {
    [0, 1].map(|axis| points.as_tuple()[axis].as_slice()[row])
}

/// Whether a ray from the point crosses the ring an odd number of times, and whether the point is on the ring.
fn locate([x, y]: [f64; 2], points: &Column, ring: std::ops::Range<usize>) -> (bool, bool) {
    ring.clone().fold((false, false), |(is_inside, is_on_edge), at| {
        let [[ax, ay], [bx, by]] =
            [at, if at == ring.start { ring.end } else { at } - 1].map(|at| coordinates(points, at));
        let crosses = (ay > y) != (by > y) && x < (bx - ax) * (y - ay) / (by - ay) + ax;
        let touches = (bx - ax) * (y - ay) == (by - ay) * (x - ax) && (x - ax) * (x - bx) + (y - ay) * (y - by) <= 0.0;
        (is_inside != crosses, is_on_edge || touches)
    })
}

fn precision(given: Option<i64>) -> usize {
    given.filter(|given| (1..=MAX_PRECISION).contains(given)).unwrap_or(MAX_PRECISION) as usize
}

fn encode(point: [f64; 2], precision: usize, out: &mut Vec<u8>) {
    let mut centre = [0.0; 2];
    let mut sizes = SPANS;
    let mut digit = 0;
    for bit in 0..5 * precision {
        let axis = bit % 2;
        let is_upper = point[bit % 2] >= centre[bit % 2];
        sizes[axis] /= 2.0;
        centre[axis] += sizes[axis] / if is_upper { 2.0 } else { -2.0 };
        digit = (digit << 1 | usize::from(is_upper)) & 31;
        out.extend((bit % 5 == 4).then_some(DIGITS[digit]));
    }
}

fn decode(row: &Row<'_>, out: &mut Out) -> Result<()> {
    let mut centre = [0.0; 2];
    let mut sizes = SPANS;
    for bit in 0..5 * row.text(0).len().min(MAX_PRECISION as usize) {
        let digit = DIGITS.iter().position(|&digit| digit == row.text(0)[bit / 5]).unwrap_or(31);
        sizes[bit % 2] /= 2.0;
        centre[bit % 2] += sizes[bit % 2] / if digit >> (4 - bit % 5) & 1 != 0 { 2.0 } else { -2.0 };
    }
    out.0.push_value(&Value::Tuple(centre.map(Value::Float).to_vec()));
    Ok(())
}

fn in_box(row: &Row<'_>, out: &mut Out) -> Result<()> {
    const MAX_CELLS: f64 = 1e7;
    let precision = precision(Some(row.int(4)));
    if !(0..2).all(|axis| row.get::<f64>(axis) <= row.get(axis + 2)) {
        return Ok(());
    }
    let [(west, width, columns), (south, height, lines)] = [0, 1].map(|axis| {
        let size = SPANS[axis] / (((5 * precision + 1 - axis) / 2) as f64).exp2();
        let [low, high] =
            [axis, axis + 2].map(|at| row.get::<f64>(at).clamp(-SPANS[axis] / 2.0, SPANS[axis] / 2.0) / size);
        (low.floor() * size, size, high.ceil() - low.floor())
    });
    if columns * lines > MAX_CELLS {
        bail!(TOO_LARGE_ARRAY_SIZE, "geohashesInBox gives at most {MAX_CELLS} geohashes");
    }
    let lines = if columns * lines == 0.0 { 1 } else { lines as usize };
    for cell in 0..(columns as usize * lines).max(1) {
        encode([west + (cell / lines) as f64 * width, south + (cell % lines) as f64 * height], precision, out.bytes());
        out.strings().end_row();
    }
    Ok(())
}
