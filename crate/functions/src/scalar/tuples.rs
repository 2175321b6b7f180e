//! Making tuples, and taking them apart.

use headrace_columns::{Column, DataType, Result, bail};

use crate::framework::{Call, Kernel};
use crate::selecting::select;
use crate::{Expr, Registry};

pub(super) fn register(registry: &mut Registry) {
    registry.family("Tuples");
    registry
        .function("tuple", .., |call| {
            let kernel = Kernel::new(|args, rows| Ok(Column::tuple(args.to_vec(), rows)));
            call.finish(DataType::tuple(call.types()), kernel.cheap())
        })
        .handles_nulls()
        .sees_low_cardinality()
        .standard("row")
        .doc("A tuple of the arguments.", "(1, 'a')");
    registry
        .function("tupleElement", 2..=3, tuple_element)
        .handles_nulls()
        .sees_low_cardinality()
        .doc("An element by its number or name, or else the third argument.", "(1, 'a').2");
}

/// The elements of an argument that is a tuple.
pub(super) fn elements(call: &Call<'_>, position: usize) -> Result<Vec<Expr>> {
    let tuple = &call.args[position];
    let types = tuple.data_type().base().as_tuple().ok_or_else(|| call.illegal_type(position, "a tuple"))?;
    (0..types.elements.len()).map(|index| element(tuple, index)).collect()
}

/// One element of a tuple, or of each tuple in arrays.
fn element(tuple: &Expr, index: usize) -> Result<Expr> {
    fn type_of(data_type: &DataType, index: usize) -> DataType {
        match data_type {
            DataType::Tuple(tuple) => tuple.elements[index].clone(),
            DataType::Nullable(inner) => type_of(inner, index).make_nullable(),
            DataType::Map(map) => DataType::array(type_of(&map.entry(), index)),
            _ => data_type.map_children(&|inner| type_of(inner, index)),
        }
    }
    fn take(column: &Column, index: usize, result: &DataType) -> Column {
        match (column, result.as_array()) {
            (Column::Array(array), Some(inner)) => {
                Column::array(array.offsets.clone(), take(&array.values, index, inner))
            }
            (Column::Nullable(nullable), _) if result.is_nullable() => {
                Column::nullable(nullable.nulls.clone(), take(&nullable.values, index, result))
            }
            (Column::Nullable(nullable), _) => {
                let values = take(&nullable.values, index, result);
                select(&nullable.nulls, &Column::defaults(result, values.len()), &values)
            }
            _ => column.as_tuple()[index].clone(),
        }
    }
    let result = type_of(tuple.data_type(), index);
    if let Some(args) = tuple.args_of("tuple") {
        return Ok(args[index].retyped(result));
    }
    let number = Expr::constant(&headrace_columns::Value::UInt(index as u64 + 1), DataType::UInt64);
    let plain = result.plain();
    let kernel = Kernel::new(move |args, _| Ok(take(&args[0].flat(), index, &plain)));
    Expr::call("tupleElement", vec![tuple.clone(), number], result, kernel.sees_nulls().sees_constants().cheap())
}

fn tuple_element(call: &mut Call<'_>) -> Result<Expr> {
    let mut inner = call.args[0].data_type();
    if inner.is_null() {
        return Ok(Expr::null());
    }
    let mut depth = 0;
    while let Some(element) = inner.as_array() {
        (inner, depth) = (element, depth + 1);
    }
    if inner.is_self_describing() {
        let name = call.constant_string(1)?;
        let found = super::subcolumn(call.args[0].clone(), &[name], call.context)?;
        return found.ok_or_else(|| call.illegal_type(0, "a tuple, or an array of tuples"));
    }
    let tuple = inner.base().as_tuple().ok_or_else(|| call.illegal_type(0, "a tuple, or an array of tuples"))?;
    let count = tuple.elements.len() as i64;
    let index = if call.type_of(1).base().is_string() {
        tuple.position_of(&call.constant_string(1)?)
    } else {
        let number = call.constant_integer(1)?;
        let index = if number < 0 { count + number } else { number - 1 };
        (0..count).contains(&index).then_some(index as usize)
    };
    match (index, call.args.get(2)) {
        (Some(index), _) => element(&call.args[0], index),
        (None, Some(default)) if depth == 0 => Ok(default.clone()),
        (None, _) => {
            let wanted = headrace_columns::text::sql_literal(&call.type_of(1), &call.constant(1)?);
            bail!(NOT_FOUND_COLUMN_IN_BLOCK, "The type {inner} has no element {wanted}")
        }
    }
}
