//! Distances between two places. They have ClickHouse's approximations, so that a server gives the same numbers: the
//! globe is flat within 13 degrees of longitude, and sines are interpolated in tables.

use std::f64::consts::PI;

use headrace_columns::DataType;
use libm::{asin, cos, sqrt};

use crate::Registry;
use crate::framework::rowwise::name_in;

/// The radius of a sphere with the Earth's surface area, in metres.
const RADIUS: f64 = 6_371_007.180_918_475;
const STEPS: f64 = 1024.0;

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Degrees,
    SphereMetres,
    EllipsoidMetres,
}

pub(super) fn register(registry: &mut Registry) {
    for (unit, example, summary) in [
        (
            Unit::SphereMetres,
            "round(greatCircleDistance(13.4, 52.5, 2.35, 48.86))",
            "The metres between two longitudes and latitudes, on a sphere.",
        ),
        (Unit::EllipsoidMetres, "round(geoDistance(13.4, 52.5, 2.35, 48.86))", "The same on the WGS 84 ellipsoid."),
        (Unit::Degrees, "round(greatCircleAngle(0, 0, 45, 0))", "The angle between them at the centre, in degrees."),
    ] {
        let bind = move |call: &mut crate::framework::Call<'_>| {
            let is_narrow = !call.types().contains(&DataType::Float64);
            call.coerce("f")?;
            let wide = call.by_row(DataType::Float64, move |row, out| {
                out.number(distance(unit, [0, 1, 2, 3].map(|at| row.get(at))))
            })?;
            if is_narrow { call.apply("toFloat32", &[&wide]) } else { Ok(wide) }
        };
        registry.function(name_in(&example["round(".len()..]), 4..=4, bind).doc(summary, example);
    }
}

/// A function between its values at the whole numbers on either side.
fn interpolated(at: f64, function: impl Fn(f64) -> f64) -> f64 {
    let low = function(at.floor());
    low + (function(at.floor() + 1.0) - low) * (at - at.floor())
}

/// The cosine of an angle less so many steps.
fn table_cosine(radians: f64, steps: f64) -> f64 {
    interpolated(radians.abs() * (STEPS / PI / 2.0), |step| cos(2.0 * PI * (step - steps).rem_euclid(STEPS) / STEPS))
}

fn arcsine_of_root(x: f64) -> f64 {
    match x {
        ..0.122 => sqrt(x) * (1.0 + x * (0.166_666_666_666_666 + x * (0.075 + x * 0.044_642_857_142_857))),
        ..0.948 => interpolated(x * STEPS / 2.0, |step| asin(sqrt(step / (STEPS / 2.0)))),
        _ => asin(sqrt(x.min(1.0))),
    }
}

fn distance(unit: Unit, [lon1, lat1, lon2, lat2]: [f64; 4]) -> f64 {
    let apart = |a: f64, b: f64| if (a - b).abs() > 180.0 { 360.0 - (a - b).abs() } else { (a - b).abs() };
    let north = apart(lat1, lat2);
    let east = apart(lon1, lon2);
    let degree = if unit == Unit::Degrees { 1.0 } else { RADIUS * PI / 180.0 };
    if east < 13.0 {
        // The squared lengths of a degree northwards and eastwards, at a latitude.
        let squares = |step: f64| {
            let wave = |times: f64| cos(times * (step * (PI / STEPS) - PI / 2.0));
            match unit {
                Unit::EllipsoidMetres => [
                    111_132.09 - 566.05 * wave(2.0) + 1.2 * wave(4.0),
                    111_415.13 * wave(1.0) - 94.55 * wave(3.0) + 0.12 * wave(5.0),
                ],
                _ => [degree, degree * wave(1.0)],
            }
            .map(|length| length * length)
        };
        let middle = (lat1 + lat2 + 180.0) * STEPS / 360.0;
        let [northwards, eastwards] = [0, 1].map(|way| interpolated(middle, |step| squares(step)[way]));
        return sqrt(northwards * north * north + eastwards * east * east);
    }
    let haversine = |degrees: f64| table_cosine(degrees * (PI / 360.0), STEPS / 4.0).powi(2);
    let [first, second] = [lat1, lat2].map(|latitude| table_cosine(latitude * (PI / 180.0), 0.0));
    let diameter = if unit == Unit::Degrees { 360.0 / PI } else { 2.0 * RADIUS };
    diameter * arcsine_of_root(haversine(north) + first * second * haversine(east))
}
