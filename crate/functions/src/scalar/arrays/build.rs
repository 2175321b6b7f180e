//! Making arrays, and changing how they are nested.

use headrace_columns::time::TimeZone;
use headrace_columns::{Column, DataType, Result, Value, bail, common_type};

use super::elements::{MAX_ELEMENTS, aligned, element_type, pick_rows, pooled, shifted, unify, values_of};
use crate::framework::rowwise::{Row, name_in};
use crate::framework::{Call, Kernel};
use crate::{Expr, Registry, cast};

pub(super) fn register(registry: &mut Registry) {
    use DataType::*;
    registry
        .function("range", 1..=3, range)
        .handles_nulls()
        .doc("The integers from a start, or 0, to before an end, by a step.", "range(1, 10, 3)");
    for (example, element) in [
        ("emptyArrayUInt8()", UInt8),
        ("emptyArrayUInt16()", UInt16),
        ("emptyArrayUInt32()", UInt32),
        ("emptyArrayUInt64()", UInt64),
        ("emptyArrayInt8()", Int8),
        ("emptyArrayInt16()", Int16),
        ("emptyArrayInt32()", Int32),
        ("emptyArrayInt64()", Int64),
        ("emptyArrayFloat32()", Float32),
        ("emptyArrayFloat64()", Float64),
        ("emptyArrayDate()", Date),
        ("emptyArrayDateTime()", DateTime(TimeZone::utc())),
        ("emptyArrayString()", String),
    ] {
        let bind = move |call: &mut Call<'_>| {
            let element = element.in_session_zone(&call.settings().session_timezone);
            Ok(Expr::constant(&Value::Array(Vec::new()), DataType::array(element)))
        };
        registry.function(name_in(example), 0..=0, bind).doc("An empty array of that type.", example);
    }
    registry
        .function("arrayWithConstant", 2..=2, with_constant)
        .handles_nulls()
        .doc("An array of one value, N times.", "arrayWithConstant(3, 'a')");
    registry
        .function("replicate", 2.., |call| {
            call.coerce("_a")?;
            call.apply("arrayWithConstant", &[&call.apply("length", &[&call.args[1]])?, &call.args[0]])
        })
        .handles_nulls()
        .doc("The value, once for each element of an array.", "replicate('a', [1, 2])");
    registry
        .function("arrayConcat", 1.., concat)
        .alias("array_concat")
        .any_case()
        .doc("The arrays, end to end.", "arrayConcat([1], [2, 3])");
    registry
        .function("arrayFlatten", 1..=1, flatten)
        .alias("flatten")
        .any_case()
        .doc("The elements of nested arrays, in one array.", "arrayFlatten([[1], [2, 3]])");
    registry
        .function("arrayFlattenedLength", 1..=1, |call| {
            call.apply("length", &[&call.apply("arrayFlatten", &[&call.args[0]])?])
        })
        .doc("The number of elements at the deepest level.", "arrayFlattenedLength([[1], [2, 3]])");
    registry
        .function("arrayZip", 0.., zip)
        .doc("Tuples of the elements of arrays of one size.", "arrayZip([1], ['a'])");
    registry
        .function("nested", 2.., |call| {
            let names = call.constant(0)?;
            let names = names.as_list().unwrap_or_default().iter().map(|name| name.as_str().map(str::to_owned));
            let names = names.collect::<Option<Vec<_>>>().filter(|names| names.len() + 1 == call.args.len());
            let names = names.ok_or_else(|| call.illegal_type(0, "an array with a name for each further argument"))?;
            let elements = (1..call.args.len()).map(|position| element_type(call, position)).collect::<Result<_>>()?;
            let zipped = call.context.call("arrayZip", call.args[1..].to_vec())?;
            Ok(zipped.retyped(DataType::array(DataType::named_tuple(names, elements))))
        })
        .doc("`arrayZip` with names for the fields.", "nested(['a', 'b'], [1, 2], [3, 4])");
    registry
        .function("arrayZipUnaligned", 0.., |call| {
            call.coerce("a")?;
            let lengths = call.args.iter().map(|arg| call.apply("length", &[arg])).collect::<Result<Vec<_>>>()?;
            let longest = call.context.call("greatest", [lengths, vec![Expr::flag(false)]].concat())?;
            let padded = call.args.iter().map(|arg| call.apply("arrayResize", &[arg, &longest, &Expr::null()]));
            call.context.call("arrayZip", padded.collect::<Result<_>>()?)
        })
        .doc("`arrayZip` that pads shorter arrays with NULL.", "arrayZipUnaligned([1], ['a', 'b'])");
    registry
        .rowwise("arrayEnumerate", "a", DataType::array(UInt32), |row, out| {
            (1..=row.elements(0).1.len() as u32).try_for_each(|number| out.number(number))
        })
        .doc("The positions of the elements: 1, 2, 3 and so on.", "arrayEnumerate(['a', 'b'])");
    registry
        .function("arrayTranspose", 1..=1, transpose)
        .doc("Swaps the rows and columns of an array of arrays.", "arrayTranspose([[1, 2], [3, 4]])");
}

fn range(call: &mut Call<'_>) -> Result<Expr> {
    if call.types().iter().any(DataType::is_null) {
        return Ok(Expr::null());
    }
    let element = common_type(&call.types())?.base().clone();
    if !element.is_integer() || !element.is_native_number() {
        return Err(call.illegal_types());
    }
    let wide = if element.is_unsigned() { DataType::UInt64 } else { DataType::Int64 };
    call.args = call.args.iter().map(|arg| cast(arg, &wide, call.context)).collect::<Result<_>>()?;
    let is_unsigned = element.is_unsigned();
    let kind = wide.number_kind();
    let kernel = Kernel::new(move |args, rows| {
        let mut offsets = vec![0];
        let mut values = Vec::new();
        for number in 0..rows {
            let row = Row { args, number };
            let arg = |at| if is_unsigned { i128::from(row.get::<u64>(at)) } else { i128::from(row.int(at)) };
            let (start, end) = if args.len() == 1 { (0, arg(0)) } else { (arg(0), arg(1)) };
            let step = if args.len() == 3 { arg(2) } else { 1 };
            if (step == 0 && start != end) || (args.len() == 1 && end < 0) {
                bail!(ARGUMENT_OUT_OF_BOUND, "The step of range must not be 0, nor its only argument negative");
            }
            let span = ((end - start) * step.signum()).max(0) as u64;
            let count = span.div_ceil(step.unsigned_abs().max(1) as u64);
            if count.saturating_add(values.len() as u64) > MAX_ELEMENTS {
                bail!(ARGUMENT_OUT_OF_BOUND, "range may make at most {MAX_ELEMENTS} elements at once");
            }
            values.extend((0..count).map(|index| (start as u64).wrapping_add(index.wrapping_mul(step as u64))));
            offsets.push(values.len() as u32);
        }
        let values = Column::from(values);
        Ok(Column::array(
            offsets,
            kind.map_or(values.clone(), |kind| Column::Number(values.as_numbers().reinterpret(kind))),
        ))
    });
    cast(&call.finish(DataType::array(wide), kernel.sees_constants())?, &DataType::array(element), call.context)
}

fn with_constant(call: &mut Call<'_>) -> Result<Expr> {
    call.coerce("i_")?;
    let element = call.type_of(1);
    let result = DataType::array(element.clone());
    let kernel = Kernel::new(move |args, rows| {
        pick_rows((&args[1], &element), false, (args, rows), &mut |row, picks| {
            picks.repeat(row.number as u32, row.int(0) as u64)
        })
    });
    call.finish(result, kernel)
}

fn concat(call: &mut Call<'_>) -> Result<Expr> {
    let element = unify(call, 0..call.args.len(), 0..0)?;
    let kernel = Kernel::new(move |args, rows| {
        let (pool, starts) = pooled(args);
        pick_rows((&pool, &element), false, (args, rows), &mut |row, picks| {
            starts
                .iter()
                .enumerate()
                .try_for_each(|(position, &start)| picks.add(shifted(row.elements(position).1, start)))
        })
    });
    call.finish(call.type_of(0), kernel.sees_constants())
}

fn flatten(call: &mut Call<'_>) -> Result<Expr> {
    let mut element = element_type(call, 0)?;
    let mut depth = 0;
    while let Some(inner) = element.as_array() {
        (element, depth) = (inner.clone(), depth + 1);
    }
    let lift = |arrays: Column, _| {
        let outer = arrays.as_array();
        let inner = arrays.as_array().values.as_array();
        Column::array(
            outer.offsets.iter().map(|&at| inner.offsets[at as usize]).collect::<Vec<_>>(),
            inner.values.clone(),
        )
    };
    call.finish(DataType::array(element), Kernel::new(move |args, _| Ok((0..depth).fold(args[0].clone(), lift))))
}

fn zip(call: &mut Call<'_>) -> Result<Expr> {
    let elements = (0..call.args.len()).map(|position| element_type(call, position)).collect::<Result<_>>()?;
    let result = DataType::array(DataType::tuple(elements));
    if call.args.is_empty() {
        return Ok(Expr::constant(&Value::Array(Vec::new()), result));
    }
    let kernel = Kernel::new(|args, _| {
        let first = aligned(args)?;
        Ok(Column::array(first.offsets.clone(), Column::tuple(values_of(args), first.values.len())))
    });
    call.finish(result, kernel)
}

fn transpose(call: &mut Call<'_>) -> Result<Expr> {
    let element =
        element_type(call, 0)?.as_array().cloned().ok_or_else(|| call.illegal_type(0, "an array of arrays"))?;
    let kernel = Kernel::new(move |args, rows| {
        let inner = args[0].as_array().values.as_array();
        pick_rows((&inner.values, &element), true, (args, rows), &mut |row, picks| {
            let lines = row.elements(0).1.map(|line| inner.range(line));
            let width = lines.clone().next().map_or(0, |first| first.len());
            if lines.clone().any(|line| line.len() != width) {
                bail!(SIZES_OF_ARRAYS_DONT_MATCH, "The inner arrays of arrayTranspose differ in size");
            }
            (0..width).try_for_each(|column| picks.add_inner(lines.clone().map(|line| line.start + column)))
        })
    });
    call.finish(call.type_of(0), kernel)
}
