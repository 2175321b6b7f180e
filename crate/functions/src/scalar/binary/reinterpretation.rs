//! The bytes of a value, read as another type.

use headrace_columns::{Column, DataType, Result, StringColumn, bail};

use crate::framework::{Call, Kernel};
use crate::numeric::{bytes_at, from_bytes};
use crate::{Expr, Registry, parse_type};

pub(super) fn register(registry: &mut Registry) {
    registry.family("Type conversion");
    macro_rules! targets {
        ($($name:literal),*) => { [$((concat!("reinterpretAs", $name), concat!("reinterpretAs", $name, "('a')"))),*] };
    }
    for (name, example) in targets!(
        "UInt8", "UInt16", "UInt32", "UInt64", "UInt128", "UInt256", "Int8", "Int16", "Int32", "Int64", "Int128",
        "Int256", "Float32", "Float64", "Date", "DateTime", "UUID", "String"
    ) {
        let bind =
            |call: &mut Call<'_>| bind(call, parse_type(&call.name()["reinterpretAs".len()..], call.settings())?);
        registry.function(name, 1..=1, bind).doc("The same bytes, as the type that it names.", example);
    }
    registry
        .function("reinterpretAsFixedString", 1..=1, |call| match call.type_of(0) {
            arg_type @ DataType::FixedString(_) => bind(call, arg_type),
            arg_type => {
                bind(call, DataType::FixedString(arg_type.number_kind().ok_or_else(|| call.illegal_types())?.width()))
            }
        })
        .doc("The bytes of a value of fixed size.", "reinterpretAsFixedString(25185)");
    registry
        .function("reinterpret", 2..=2, |call| bind(call, parse_type(&call.constant_string(1)?, call.settings())?))
        .doc("The same bytes as another type, cut short or padded with zeros.", "reinterpret(toInt8(-1), 'UInt8')");
    registry
        .function("byteSize", 1.., |call| {
            let types: Vec<DataType> = call.types().iter().map(DataType::plain).collect();
            let kernel = Kernel::new(move |args, rows| {
                let size = |row| {
                    args.iter().zip(&types).map(|(arg, data_type)| byte_size(arg, data_type, row)).sum::<usize>() as u64
                };
                Ok((0..rows).map(size).collect())
            });
            call.finish(DataType::UInt64, kernel)
        })
        .handles_nulls()
        .sees_low_cardinality()
        .doc("The bytes that the values take in ClickHouse's memory.", "byteSize('abc', 1)");
}

fn byte_size(column: &Column, data_type: &DataType, row: usize) -> usize {
    const OFFSET: usize = 8;
    match (column, data_type) {
        (Column::Nullable(nullable), _) => 1 + byte_size(&nullable.values, data_type.base(), row),
        (Column::Array(array), _) => {
            let element = data_type.as_map().map(|map| map.entry()).or(data_type.as_array().cloned());
            OFFSET
                + element.map_or(0, |element_type| {
                    array.range(row).map(|at| byte_size(&array.values, &element_type, at)).sum()
                })
        }
        (Column::Tuple(tuple), DataType::Tuple(types)) => {
            tuple.fields.iter().zip(&types.elements).map(|(field, field_type)| byte_size(field, field_type, row)).sum()
        }
        _ => bytes_at(column, row).len() + if *data_type == DataType::String { OFFSET } else { 0 },
    }
}

fn bind(call: &Call<'_>, target: DataType) -> Result<Expr> {
    let arg_type = call.type_of(0);
    let is_plain = |side: &DataType| side.is_string() || side.number_kind().is_some_and(|_| *side != DataType::IPv6);
    let holds_numbers = |side: &DataType| side.as_array().is_some_and(|element| element.number_kind().is_some());
    let from_fits =
        is_plain(&arg_type) || (target.is_string() && (arg_type == DataType::IPv6 || holds_numbers(&arg_type)));
    if !from_fits
        || target.as_enum().is_some()
        || !(is_plain(&target) || arg_type.is_string() && holds_numbers(&target))
    {
        bail!(ILLEGAL_TYPE_OF_ARGUMENT, "A value of the type {arg_type} cannot be reinterpreted as {target}");
    }
    let result = target.clone();
    let kernel = Kernel::new(move |args, rows| {
        let source =
            if arg_type == DataType::IPv6 { crate::numeric::map(&args[0], u128::swap_bytes) } else { args[0].clone() };
        let bytes_of = |row| match &source {
            Column::Array(array) => {
                let numbers = array.values.as_numbers();
                let range = array.range(row);
                &numbers.bytes()[range.start * numbers.kind().width()..range.end * numbers.kind().width()]
            }
            other => bytes_at(other, row),
        };
        let resized = |width: usize| -> Vec<u8> {
            (0..rows).flat_map(|row| bytes_of(row).iter().copied().chain(std::iter::repeat(0)).take(width)).collect()
        };
        Ok(match (&target, target.as_array().unwrap_or(&target).number_kind()) {
            (DataType::Array(_), Some(kind)) => {
                let strings = source.as_strings();
                if strings.iter().any(|bytes| !bytes.len().is_multiple_of(kind.width())) {
                    bail!(
                        BAD_ARGUMENTS,
                        "The length of a string is no multiple of the size of the elements of {target}"
                    );
                }
                let offsets =
                    strings.offsets().iter().map(|offset| (offset - strings.offsets()[0]) / kind.width() as u32);
                Column::array(offsets.collect::<Vec<u32>>(), from_bytes(strings.text(), kind))
            }
            (_, Some(kind)) => from_bytes(&resized(kind.width()), kind),
            (DataType::FixedString(length), _) => resized(*length).chunks(*length).collect::<StringColumn>().into(),
            _ => (0..rows).map(|row| crate::casts::without_padding(bytes_of(row))).collect::<StringColumn>().into(),
        })
    });
    call.finish(result, kernel)
}
