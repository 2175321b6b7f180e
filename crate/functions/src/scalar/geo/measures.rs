//! Lengths, areas and hulls. On the sphere, points are degrees and the radius is 1.

use headrace_columns::{CompactSort, DataType, Result};
use libm::{asin, atan2, cos, hypot, sin, sqrt, tan};

use super::shape::{Point, Shape, doubled_area, type_named};
use crate::Registry;
use crate::framework::rowwise::{Out, name_in};

pub(super) fn register(registry: &mut Registry) {
    let mut add =
        |example: &'static str, summary, result: Option<DataType>, body: fn(Shape, &[u8], &mut Out) -> Result<()>| {
            registry
                .function(name_in(example), 1..=1, move |call| call.on_shape(result.clone(), body))
                .doc(summary, example);
        };
    macro_rules! of_square {
        ($($name:literal),*) => { [$(concat!($name, "([(0, 0), (0, 2), (2, 2), (2, 0), (0, 0)])")),*] };
    }
    let number = Some(DataType::Float64);
    for example in of_square!("polygonAreaCartesian", "areaCartesian") {
        add(
            example,
            "The area of closed rings, where the outer ones run clockwise.",
            number.clone(),
            |shape, _, out| out.number(area(&shape, |ring| doubled_area(ring) / 2.0)),
        );
    }
    for example in of_square!("polygonAreaSpherical", "areaSpherical") {
        add(example, "The same on a sphere of radius 1.", number.clone(), |shape, _, out| {
            out.number(area(&shape, spherical_area))
        });
    }
    for example in of_square!("polygonPerimeterCartesian", "perimeterCartesian", "lengthCartesian") {
        add(example, "The length of all its lines.", number.clone(), |shape, _, out| {
            out.number(length(&shape, |a, b| hypot(a[0] - b[0], a[1] - b[1])))
        });
    }
    for example in of_square!("polygonPerimeterSpherical", "perimeterSpherical", "lengthSpherical") {
        add(example, "The same on a sphere of radius 1.", number.clone(), |shape, _, out| {
            out.number(length(&shape, arc))
        });
    }
    add(
        "polygonConvexHullCartesian([(0, 0), (0, 2), (1, 1), (2, 2), (2, 0)])",
        "The least convex polygon around its points.",
        Some(type_named("Polygon")),
        |shape, _, out| {
            out.0.push_value(
                &Shape {
                    name: "Polygon",
                    polygons: vec![vec![convex_hull(shape.lines().flatten().copied().collect())]],
                }
                .value(),
            );
            Ok(())
        },
    );
    add("flipCoordinates((1.5, 2.5))", "The shape with x and y exchanged.", None, |mut shape, _, out| {
        shape.polygons.iter_mut().flatten().flatten().for_each(|point| point.reverse());
        out.0.push_value(&shape.value());
        Ok(())
    });
}

fn area(shape: &Shape, of_ring: fn(&[Point]) -> f64) -> f64 {
    if !shape.has_area() {
        return 0.0;
    }
    shape.lines().fold(0.0, |sum, ring| sum + of_ring(ring))
}

fn length(shape: &Shape, of_edge: fn(Point, Point) -> f64) -> f64 {
    if shape.name == "MultiPoint" {
        return 0.0;
    }
    let edges = shape.lines().flat_map(|line| line.windows(2));
    edges.fold(0.0, |sum, edge| sum + of_edge(edge[0], edge[1]))
}

fn arc(from: Point, to: Point) -> f64 {
    let [lon1, lat1] = from.map(f64::to_radians);
    let [lon2, lat2] = to.map(f64::to_radians);
    let haversine = |angle: f64| sin(angle / 2.0).powi(2);
    2.0 * asin(sqrt(haversine(lat2 - lat1) + cos(lat1) * cos(lat2) * haversine(lon2 - lon1)))
}

/// The sum of the areas between each edge and the equator.
fn spherical_area(ring: &[Point]) -> f64 {
    let below = |edge: &[Point]| {
        let [first, second] = [0, 1].map(|end| tan(edge[end][1].to_radians() / 2.0));
        2.0 * atan2(tan((edge[1][0] - edge[0][0]).to_radians() / 2.0) * (first + second), 1.0 + first * second)
    };
    ring.windows(2).map(below).sum()
}

/// Clockwise from the leftmost point and back to it, by Andrew's monotone chain.
fn convex_hull(mut points: Vec<Point>) -> Vec<Point> {
    points.compact_sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
    points.dedup();
    let mut hull: Vec<Point> = Vec::new();
    for _ in 0..2 {
        hull.pop();
        let start = hull.len();
        for &point in &points {
            while let [.., a, b] = hull[start..]
                && doubled_area(&[a, b, point, a]) <= 0.0
            {
                hull.pop();
            }
            hull.push(point);
        }
        points.reverse();
    }
    hull
}
