//! Colours between sRGB, from 0 to 255, and Björn Ottosson's perceptual spaces OKLab and OKLCH.

use headrace_columns::{DataType, Value};
use libm::{atan2, cbrt, cos, hypot, pow, sin};

use crate::Registry;
use crate::framework::Call;
use crate::framework::rowwise::name_in;

type Color = [f64; 3];

const RGB_TO_CONES: [Color; 3] = [
    [0.4122214708, 0.5363325363, 0.0514459929],
    [0.2119034982, 0.6806995451, 0.1073969566],
    [0.0883024619, 0.2817188376, 0.6299787005],
];
const CONES_TO_LAB: [Color; 3] = [
    [0.2104542553, 0.7936177850, -0.0040720468],
    [1.9779984951, -2.4285922050, 0.45059370996],
    [0.0259040371, 0.7827717662, -0.8086757660],
];
const LAB_TO_CONES: [Color; 3] =
    [[1.0, 0.3963377774, 0.2158037573], [1.0, -0.1055613458, -0.0638541728], [1.0, -0.0894841775, -1.2914855480]];
const CONES_TO_RGB: [Color; 3] = [
    [4.0767416621, -3.3077115913, 0.2309699292],
    [-1.2684380046, 2.6097574011, -0.3413193965],
    [-0.0041960863, -0.7034186147, 1.7076147010],
];

fn times(matrix: [Color; 3], color: Color) -> Color {
    matrix.map(|row| row[0] * color[0] + row[1] * color[1] + row[2] * color[2])
}

fn to_lab(rgb: Color, gamma: f64) -> Color {
    times(CONES_TO_LAB, times(RGB_TO_CONES, rgb.map(|channel| pow(channel / 255.0, gamma))).map(cbrt))
}

fn from_lab(lab: Color, gamma: f64) -> Color {
    let linear = times(CONES_TO_RGB, times(LAB_TO_CONES, lab).map(|cone| cone * cone * cone));
    linear.map(|channel| pow(channel.clamp(0.0, 1.0), 1.0 / gamma) * 255.0)
}

fn to_lch(rgb: Color, gamma: f64) -> Color {
    let [lightness, a, b] = to_lab(rgb, gamma);
    // A grey has no hue.
    if hypot(a, b) < 1e-6 {
        [lightness, 0.0, 0.0]
    } else {
        [lightness, hypot(a, b), (atan2(b, a).to_degrees() + 360.0) % 360.0]
    }
}

fn from_lch([lightness, chroma, hue]: Color, gamma: f64) -> Color {
    // With as many digits as ClickHouse has, so that a server gives the same colours.
    let radians = hue * 0.017_453_292_51;
    from_lab([lightness, chroma * cos(radians), chroma * sin(radians)], gamma)
}

pub(super) fn register(registry: &mut Registry) {
    registry.family("Colours");
    let mut add = |example: &'static str, summary, convert: fn(Color, f64) -> Color| {
        let bind = move |call: &mut Call<'_>| {
            let color = DataType::tuple(vec![DataType::Float64; 3]);
            call.require(
                0,
                |data_type| {
                    data_type.as_tuple().is_some_and(|tuple| {
                        tuple.elements.len() == 3 && tuple.elements.iter().all(DataType::is_number)
                    })
                },
                "a tuple of three numbers",
            )?;
            call.cast(0, &color)?;
            call.coerce("_f")?;
            call.by_row(color, move |row, out| {
                let (column, at) = row.cell(0);
                let gamma = if row.args.len() > 1 { row.get(1) } else { 2.2 };
                let converted = convert([0, 1, 2].map(|channel| column.as_tuple()[channel].as_slice()[at]), gamma);
                out.0.push_value(&Value::Tuple(converted.map(Value::Float).into()));
                Ok(())
            })
        };
        registry.function(name_in(example), 1..=2, bind).doc(summary, example);
    };
    add(
        "colorSRGBToOKLAB((0, 0, 0))",
        "Red, green and blue as lightness, a and b. The gamma may follow, and is 2.2.",
        to_lab,
    );
    add("colorSRGBToOKLCH((0, 0, 0))", "Red, green and blue as lightness, chroma and hue.", to_lch);
    add("colorOKLABToSRGB((0, 0, 0))", "Lightness, a and b as red, green and blue.", from_lab);
    add("colorOKLCHToSRGB((0, 0, 0))", "Lightness, chroma and hue as red, green and blue.", from_lch);
}
