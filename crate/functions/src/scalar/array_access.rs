//! Making arrays, and reading their elements and those of maps.

use std::cmp::Ordering;

use headrace_columns::sort::compare_rows;
use headrace_columns::{Column, DataType, NumberKind, Result, bail};

use super::comparison::comparable_type;
use crate::casts::{Conversion, Mode};
use crate::framework::{Call, Kernel};
use crate::numeric::{bits, convert};
use crate::{Expr, Registry, common_type_of};

pub(super) fn register(registry: &mut Registry) {
    registry.family("Arrays");
    registry
        .function("array", .., array)
        .any_case()
        .handles_nulls()
        .sees_low_cardinality()
        .doc("An array of the arguments.", "[1, 2, 3]");
    registry
        .function("arrayElement", 2..=2, |call| element(call, false))
        .doc("An element, from 1, or from -1 at the end; or a map's value. Else the default.", "[10, 20, 30][-1]");
    registry
        .function("arrayElementOrNull", 2..=2, |call| element(call, true))
        .doc("An element or a map's value, or else NULL.", "arrayElementOrNull([10, 20], 3)");
}

fn array(call: &mut Call<'_>) -> Result<Expr> {
    // Literals such as 0.5 stay floats, as they do in `[0.5, 1.5]`, unless a decimal is beside them.
    let has_decimal = call.args.iter().any(|arg| arg.data_type().base().as_decimal().is_some());
    let strict = common_type_of(&call.args).ok().filter(|common| !has_decimal && *common.base() != DataType::Bool);
    let element = strict.map_or_else(|| crate::common_type_or_variant(&call.args, call.settings()), Ok)?;
    (0..call.args.len()).try_for_each(|position| call.cast(position, &element))?;
    let empty = Column::empty(&element);
    let kernel = Kernel::new(move |args, rows| {
        if args.is_empty() {
            return Ok(Column::array(vec![0; rows + 1], empty.clone()));
        }
        let Some(total) = args.len().checked_mul(rows).and_then(|total| u32::try_from(total).ok()) else {
            bail!(TOO_LARGE_ARRAY_SIZE, "The arrays of one block have too many elements");
        };
        let width = args.len() as u32;
        let rows = rows as u32;
        let order: Vec<u32> = (0..rows).flat_map(|row| (row..total).step_by(rows as usize)).collect();
        Ok(Column::array((0..=rows).map(|row| row * width).collect::<Vec<u32>>(), Column::concat(args).take(&order)))
    });
    call.finish(DataType::array(element), kernel)
}

fn element(call: &mut Call<'_>, gives_null: bool) -> Result<Expr> {
    let container = call.type_of(0);
    let element_type = match &container {
        DataType::Array(element) => DataType::clone(element),
        DataType::Map(map) => map.value.clone(),
        _ => return Err(call.illegal_type(0, "an array or a map")),
    };
    let result =
        if gives_null || element_type == DataType::Nothing { element_type.make_nullable() } else { element_type };
    let output = result.clone();
    let pick = move |values: &Column, positions: Vec<u32>| {
        let values = if output.is_nullable() { &values.make_nullable() } else { values };
        values.take_or_default(&positions, &output)
    };
    let Some(map) = container.as_map() else {
        call.require(1, DataType::is_integer, "an integer")?;
        let is_unsigned = call.type_of(1).is_unsigned();
        let kernel = Kernel::new(move |args, rows| {
            let array = args[0].as_const().unwrap_or(&args[0]).as_array();
            let indexes = convert(&args[1], NumberKind::I64);
            let indexes = bits::<i64>(&indexes);
            let last_row = array.offsets.len() - 2;
            let position = |row: usize| {
                let range = array.range(row.min(last_row));
                let index = indexes[row.min(indexes.len() - 1)];
                let offset = if index < 0 && !is_unsigned { range.len() as i64 + index } else { index.wrapping_sub(1) };
                if (offset as u64) < range.len() as u64 { range.start as u32 + offset as u32 } else { Column::NO_ROW }
            };
            Ok(pick(&array.values, (0..rows).map(position).collect()))
        });
        return call.finish(result, kernel.sees_constants());
    };
    let key = comparable_type(&map.key, &call.type_of(1)).ok_or_else(|| call.illegal_types())?;
    call.cast(1, &key)?;
    let conversion = Conversion::new(&map.key, &key, Mode::Wrapping, call.settings())?;
    let kernel = Kernel::new(move |args, rows| {
        let entries = args[0].as_const().unwrap_or(&args[0]).as_array();
        let keys = conversion.apply(&entries.values.as_tuple()[0]).map_err(|(_, error)| error)?;
        let position = |row: usize| {
            let is_wanted = |&entry: &usize| compare_rows(&keys, entry, &args[1], row, Ordering::Greater).is_eq();
            entries
                .range(row.min(entries.offsets.len() - 2))
                .find(is_wanted)
                .map_or(Column::NO_ROW, |entry| entry as u32)
        };
        Ok(pick(&entries.values.as_tuple()[1], (0..rows).map(position).collect()))
    });
    call.finish(result, kernel.sees_constants())
}
