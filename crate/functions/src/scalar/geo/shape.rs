//! A geometric value outside its column.

use headrace_columns::{Column, DataType, PointOf, Result, Value};

use crate::Expr;
use crate::framework::Call;
use crate::framework::rowwise::Out;

pub(super) type Point = [f64; 2];

/// Every shape as polygons of lines of points. The levels that its type lacks have one element.
pub(super) struct Shape {
    pub name: &'static str,
    pub polygons: Vec<Vec<Vec<Point>>>,
}

/// How many arrays deep the points of a named type lie.
pub(super) fn depth_of(name: &str) -> usize {
    DataType::GEOMETRIES.iter().find(|shape| shape.0 == name).map_or(0, |shape| shape.2)
}

pub(super) fn type_named(name: &str) -> DataType {
    let found = DataType::GEOMETRIES.iter().find(|shape| shape.0 == name);
    found.map_or_else(DataType::any_geometry, |&(_, point_of, depth)| DataType::geometry(point_of, depth))
}

impl Shape {
    fn of(name: &'static str, column: &Column, row: usize) -> Shape {
        fn list<T>(value: &Value, item: fn(&Value) -> T) -> Vec<T> {
            value.as_list().unwrap_or_default().iter().map(item).collect()
        }
        let value = (depth_of(name)..3).fold(column.value(row), |inner, _| Value::Array(vec![inner]));
        let point: fn(&Value) -> Point =
            |point| [0, 1].map(|at| point.as_list().and_then(|pair| pair[at].as_f64()).unwrap_or(0.0));
        let lines =
            |polygon: &Value| polygon.as_list().unwrap_or_default().iter().map(|line| list(line, point)).collect();
        Shape { name, polygons: value.as_list().unwrap_or_default().iter().map(lines).collect() }
    }

    pub fn value(&self) -> Value {
        let line = |points: &Vec<Point>| {
            Value::Array(points.iter().map(|point| Value::Tuple(point.map(Value::Float).into())).collect())
        };
        let whole =
            Value::Array(self.polygons.iter().map(|lines| Value::Array(lines.iter().map(line).collect())).collect());
        (depth_of(self.name)..3)
            .fold(whole, |outer, _| outer.as_list().and_then(<[_]>::first).cloned().unwrap_or(Value::Null))
    }

    pub fn lines(&self) -> impl Iterator<Item = &Vec<Point>> {
        self.polygons.iter().flatten()
    }

    pub fn has_area(&self) -> bool {
        matches!(self.name, "Ring" | "Polygon" | "MultiPolygon")
    }

    /// Ends each ring at its first point.
    pub fn close_rings(&mut self) {
        let has_area = self.has_area();
        for ring in self.polygons.iter_mut().flatten().filter(|ring| has_area && ring.first() != ring.last()) {
            ring.push(ring[0]);
        }
    }
}

/// Twice the area in the plane, positive for a ring that runs clockwise.
pub(super) fn doubled_area(ring: &[Point]) -> f64 {
    ring.windows(2).map(|edge| (edge[0][0] + edge[1][0]) * (edge[0][1] - edge[1][1])).sum()
}

impl Call<'_> {
    /// A function of a shape, and perhaps of a string. Its result is of the shape's type unless one is given.
    /// Plain arrays of pairs count as rings and polygons.
    pub(super) fn on_shape(
        &mut self,
        result: Option<DataType>,
        body: fn(Shape, &[u8], &mut Out) -> Result<()>,
    ) -> Result<Expr> {
        let arg_type = self.type_of(0);
        let depth = std::iter::successors(arg_type.as_array(), |inner| inner.as_array()).count();
        let unnamed = DataType::geometry(PointOf::Ring, depth);
        let name = if !arg_type.contains(&DataType::is_string) {
            arg_type.geometry_name().or(unnamed.geometry_name())
        } else {
            None
        };
        let name = name.ok_or_else(|| self.illegal_type(0, "a point, a line or a polygon"))?;
        self.cast(0, &type_named(name))?;
        self.coerce("_s")?;
        self.by_row(result.unwrap_or_else(|| self.type_of(0)), move |row, out| {
            let (column, at) = row.cell(0);
            body(Shape::of(name, column, at), row.optional_text(1).unwrap_or_default(), out)
        })
    }
}
