//! Shapes as well-known text, as well-known binary and as SVG.

use headrace_columns::dynamic::{pack_row, tag_of};
use headrace_columns::text::{parse_f64, write_f64};
use headrace_columns::{Column, ColumnBuilder, DataType, Result, error};

use super::shape::{Point, Shape, depth_of, doubled_area, type_named};
use crate::Registry;
use crate::framework::rowwise::{Out, name_in};

/// By their numbers in WKB, from 1. Text has a ring as a polygon without holes.
const KINDS: [&str; 6] = ["Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon"];

pub(super) fn register(registry: &mut Registry) {
    let text = || Some(DataType::String);
    registry
        .function("wkt", 1..=1, move |call| {
            call.on_shape(text(), |shape, _, out| out.with(|out| write_text(shape, out)))
        })
        .any_case()
        .doc("A shape as well-known text.", "wkt((1.5, 2.5))");
    registry
        .function("wkb", 1..=1, move |call| {
            call.on_shape(text(), |shape, _, out| out.with(|out| write_binary(&shape, out)))
        })
        .any_case()
        .doc("A shape as well-known binary.", "hex(wkb((1.5, 2.5)))");
    registry
        .function("svg", 1..=2, move |call| {
            call.on_shape(text(), |shape, style, out| out.with(|out| write_svg(shape, style, out)))
        })
        .any_case()
        .doc("A shape as SVG, with an optional style.", "svg((1.5, 2.5))");
    macro_rules! readers {
        ($($kind:literal $text:literal $($alias:literal)?),*) => {[$(
            (concat!("readWKT", $kind, "('", $text, "')"), concat!("readWKB", $kind, "(wkb(readWKT('", $text, "')))"), concat!("" $(, $alias)?))
        ),*]};
    }
    for (of_text, of_binary, alias) in readers!(
        "" "POINT(1 2)", "Point" "POINT(1 2)" "ST_PointFromWKB", "LineString" "LINESTRING(1 2,3 4)" "ST_LineFromWKB",
        "Polygon" "POLYGON((0 0,0 1,1 1,0 0))" "ST_PolyFromWKB", "MultiPoint" "MULTIPOINT(1 2,3 4)" "ST_MPointFromWKB",
        "MultiLineString" "MULTILINESTRING((1 2,3 4))" "ST_MLineFromWKB", "MultiPolygon" "MULTIPOLYGON(((0 0,0 1,1 1,0 0)))" "ST_MPolyFromWKB"
    ) {
        reader(registry, of_text, read_text).doc("The shape that well-known text spells.", of_text);
        let definition =
            reader(registry, of_binary, read_binary).doc("The shape that well-known binary holds.", of_binary);
        definition.aliases.extend((!alias.is_empty()).then_some(alias));
    }
    let ring = "readWKTRing('POLYGON((0 0,0 1,1 1,0 0))')";
    reader(registry, ring, read_text).doc("The ring of a polygon without holes.", ring);
}

fn reader<'a>(
    registry: &'a mut Registry,
    example: &'static str,
    read: fn(&[u8]) -> Option<Shape>,
) -> &'a mut crate::framework::Definition {
    let wanted = &name_in(example)["readWKT".len()..];
    registry.function(name_in(example), 1..=1, move |call| {
        call.coerce("s")?;
        call.by_row(type_named(wanted), move |row, out| {
            let shape = read(row.text(0)).map(|shape| match wanted {
                "Ring" if shape.name == "Polygon" && shape.lines().count() == 1 => Shape { name: wanted, ..shape },
                _ => shape,
            });
            let shown = || String::from_utf8_lossy(&row.text(0)[..row.text(0).len().min(40)]);
            let shape = shape.filter(|shape| wanted.is_empty() || shape.name == wanted);
            push(
                &shape
                    .ok_or_else(|| error!(CANNOT_PARSE_TEXT, "Cannot read '{}' as {}", shown(), type_named(wanted)))?,
                out,
            )
        })
    })
}

/// Appends to a column of the shape's own type, or to a Geometry.
fn push(shape: &Shape, out: &mut Out) -> Result<()> {
    if let ColumnBuilder::Nullable { nulls, values, .. } = &mut out.0 {
        let shape_type = type_named(shape.name);
        pack_row(
            &tag_of(&shape_type),
            &Column::from_values(&shape_type, &[shape.value()]),
            0,
            &mut values.strings().bytes,
        );
        values.strings().end_row();
        nulls.push(0);
    } else {
        out.0.push_value(&shape.value());
    }
    Ok(())
}

fn write_list<T>(items: &[T], out: &mut Vec<u8>, write: &dyn Fn(&T, &mut Vec<u8>)) {
    headrace_columns::json::write_list(b"()", items.iter(), out, write);
}

fn write_text(mut shape: Shape, out: &mut Vec<u8>) {
    if shape.name != "Ring" {
        shape.close_rings();
    }
    out.extend(if shape.name == "Ring" { "Polygon" } else { shape.name }.to_ascii_uppercase().bytes());
    let point = |point: &Point, out: &mut Vec<u8>| {
        write_f64(point[0], out);
        out.push(b' ');
        write_f64(point[1], out);
    };
    let line = |points: &Vec<Point>, out: &mut Vec<u8>| write_list(points, out, &point);
    let polygon = |lines: &Vec<Vec<Point>>, out: &mut Vec<u8>| write_list(lines, out, &line);
    match shape.name {
        "MultiPolygon" => write_list(&shape.polygons, out, &polygon),
        "Ring" if shape.polygons[0][0].is_empty() => out.extend(b"()"),
        "MultiPoint" => write_list(&shape.polygons[0][0], out, &|vertex, out| write_list(&[*vertex], out, &point)),
        "Point" | "LineString" => line(&shape.polygons[0][0], out),
        _ => polygon(&shape.polygons[0], out),
    }
}

fn eat(text: &mut &[u8], byte: u8) -> Option<()> {
    *text = text.trim_ascii_start().strip_prefix(&[byte])?;
    Some(())
}

fn word<'a>(text: &mut &'a [u8]) -> &'a [u8] {
    *text = text.trim_ascii_start();
    let length = text.iter().position(|byte| byte.is_ascii_whitespace() || b"(),".contains(byte)).unwrap_or(text.len());
    text.split_off(..length).unwrap_or_default()
}

fn read_list<T>(text: &mut &[u8], item: fn(&mut &[u8]) -> Option<T>) -> Option<Vec<T>> {
    if eat(text, b'(').is_none() {
        return word(text).eq_ignore_ascii_case(b"EMPTY").then(Vec::new);
    }
    let mut items = Vec::new();
    while eat(text, b')').is_none() {
        if !items.is_empty() {
            eat(text, b',')?;
        }
        items.push(item(text)?);
    }
    Some(items)
}

fn read_text(mut text: &[u8]) -> Option<Shape> {
    fn point(text: &mut &[u8]) -> Option<Point> {
        let has_brackets = eat(text, b'(').is_some();
        let point = [parse_f64(word(text))?, parse_f64(word(text))?];
        (!has_brackets || eat(text, b')').is_some()).then_some(point)
    }
    let line: fn(&mut &[u8]) -> Option<Vec<Point>> = |text| read_list(text, point);
    let written = word(&mut text);
    let name = KINDS.into_iter().find(|kind| kind.as_bytes().eq_ignore_ascii_case(written))?;
    let mut polygons = match depth_of(name) {
        3 => read_list(&mut text, |text| read_list(text, |text| read_list(text, point)))?,
        2 => vec![read_list(&mut text, line)?],
        depth => vec![vec![line(&mut text).filter(|points| depth == 1 || points.len() == 1)?]],
    };
    // A polygon always has its outer ring.
    polygons
        .iter_mut()
        .filter(|lines| lines.is_empty() && name.ends_with("Polygon"))
        .for_each(|lines| lines.push(Vec::new()));
    text.trim_ascii().is_empty().then_some(Shape { name, polygons })
}

fn write_binary(shape: &Shape, out: &mut Vec<u8>) {
    let name = if shape.name == "Ring" { "Polygon" } else { shape.name };
    let count = |count: usize, out: &mut Vec<u8>| out.extend((count as u32).to_le_bytes());
    out.push(1);
    count(KINDS.iter().position(|kind| *kind == name).map_or(0, |number| number + 1), out);
    if let Some(single) = KINDS.into_iter().find(|single| name.strip_prefix("Multi") == Some(single)) {
        let parts: Vec<Vec<Vec<Point>>> = match single {
            "Point" => shape.lines().flatten().map(|&point| vec![vec![point]]).collect(),
            "LineString" => shape.lines().map(|line| vec![line.clone()]).collect(),
            _ => shape.polygons.clone(),
        };
        count(parts.len(), out);
        return parts.into_iter().for_each(|part| write_binary(&Shape { name: single, polygons: vec![part] }, out));
    }
    if name == "Polygon" {
        count(shape.lines().count(), out);
    }
    for line in shape.lines() {
        if name != "Point" {
            count(line.len(), out);
        }
        out.extend(line.iter().flatten().flat_map(|coordinate| coordinate.to_le_bytes()));
    }
}

fn read_binary(mut bytes: &[u8]) -> Option<Shape> {
    let shape = take_shape(&mut bytes, true)?;
    bytes.is_empty().then_some(shape)
}

fn take_shape(bytes: &mut &[u8], may_be_multi: bool) -> Option<Shape> {
    let is_big_endian = *bytes.split_off_first().filter(|order| **order <= 1)? == 0;
    let number = |bytes: &mut &[u8], width: usize| {
        let taken = bytes.split_off(..width)?.iter();
        let add = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        Some(if is_big_endian { taken.fold(0, add) } else { taken.rfold(0, add) })
    };
    let name = *KINDS.get((number(bytes, 4)? as usize).checked_sub(1)?)?;
    if let Some(single) = name.strip_prefix("Multi") {
        let part = |bytes: &mut &[u8]| take_shape(bytes, false).filter(|part| part.name == single)?.polygons.pop();
        if !may_be_multi {
            return None;
        }
        let parts: Vec<Vec<Vec<Point>>> = (0..number(bytes, 4)?).map(|_| part(bytes)).collect::<Option<_>>()?;
        let polygons = match single {
            "Point" => vec![vec![parts.concat().concat()]],
            "LineString" => vec![parts.concat()],
            _ => parts,
        };
        return Some(Shape { name, polygons });
    }
    let point = |bytes: &mut &[u8]| Some([f64::from_bits(number(bytes, 8)?), f64::from_bits(number(bytes, 8)?)]);
    let line = |bytes: &mut &[u8]| {
        (0..if name == "Point" { 1 } else { number(bytes, 4)? }).map(|_| point(bytes)).collect::<Option<Vec<Point>>>()
    };
    let lines =
        (0..if name == "Polygon" { number(bytes, 4)? } else { 1 }).map(|_| line(bytes)).collect::<Option<_>>()?;
    Some(Shape { name, polygons: vec![lines] })
}

fn write_svg(mut shape: Shape, style: &[u8], out: &mut Vec<u8>) {
    // ClickHouse writes the style as it is, which lets it close the attribute.
    let style = String::from_utf8_lossy(style).replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;");
    let digits = |coordinate: f64| {
        headrace_columns::text::parse_f64(format!("{coordinate:.5e}").as_bytes()).unwrap_or(coordinate).to_string()
    };
    let joined = |line: &[Point], separator: &str| {
        line.iter().map(|point| point.map(digits).join(",")).collect::<Vec<_>>().join(separator)
    };
    shape.close_rings();
    let has_area = shape.has_area();
    for lines in &mut shape.polygons {
        if has_area {
            for (position, ring) in lines.iter_mut().enumerate() {
                if doubled_area(ring) * if position == 0 { 1.0 } else { -1.0 } < 0.0 {
                    ring.reverse();
                }
            }
        }
        let circle = |point: &Point| {
            format!(r#"<circle cx="{}" cy="{}" r="5" style="{style}"/>"#, digits(point[0]), digits(point[1]))
        };
        let polyline =
            |line: &Vec<Point>| format!(r#"<polyline points="{}" style="{style};fill:none"/>"#, joined(line, " "));
        let text: String = match shape.name {
            "Point" | "MultiPoint" => lines[0].iter().map(circle).collect(),
            "Ring" => format!(r#"<polygon points="{}" style="{style}"/>"#, joined(&lines[0], " ")),
            _ if !has_area => lines.iter().map(polyline).collect(),
            _ => {
                let path: String = lines.iter().map(|ring| format!("M {}", joined(ring, " L "))).collect();
                format!(r#"<g fill-rule="evenodd"><path d="{path} z " style="{style}"/></g>"#)
            }
        };
        out.extend(text.bytes());
    }
}
