//! Replacing values by a table of constants, or by the first that is not a default.

use headrace_columns::keys::{GroupTable, KeyEncoder, NOT_FOUND};
use headrace_columns::{DataType, Result, bail, common_type};

use super::sets::convert_members;
use crate::framework::{Call, Kernel};
use crate::selecting::select;
use crate::{Expr, Registry, common_type_of};

pub(super) fn register(registry: &mut Registry) {
    registry.family("Conditionals");
    registry.function("transform", 3..=4, transform).handles_nulls().doc(
        "Maps values by two constant arrays; the others get the last argument, or stay.",
        "transform(2, [1, 2], ['one', 'two'], 'many')",
    );
    registry
        .function("firstNonDefault", 1.., |call| {
            let result = common_type_of(&call.args)?;
            let mut args = Vec::new();
            for arg in &call.args {
                let base = arg.data_type().base();
                let zero = Expr::constant(&base.default_value(), base.clone());
                let is_set = if arg.data_type().is_nullable() {
                    call.apply("isNotNull", &[arg])
                } else {
                    call.apply("notEquals", &[arg, &zero])
                };
                args.extend([is_set?, arg.clone()]);
            }
            args.push(Expr::constant(&result.default_value(), result));
            call.context.call("multiIf", args)
        })
        .any_case()
        .handles_nulls()
        .doc("The first argument that is not the default of its type.", "firstNonDefault('', 'b')");
}

fn transform(call: &mut Call<'_>) -> Result<Expr> {
    let element =
        |position| call.type_of(position).as_array().cloned().ok_or_else(|| call.illegal_type(position, "an array"));
    let key = call.type_of(0);
    let source = element(1)?;
    if call.args.len() == 3 {
        call.args.push(call.args[0].clone());
    }
    let target = call.type_of(2).as_array().cloned().ok_or_else(|| call.illegal_type(2, "an array"))?;
    let result = common_type(&[target, call.type_of(3)]).or_else(|error| {
        // As in ClickHouse, numbers that have no common type meet in a float.
        let is_numeric = call.type_of(3).is_number() && call.type_of(2).as_array().is_some_and(DataType::is_number);
        if is_numeric { Ok(DataType::Float64) } else { Err(error) }
    })?;
    if key.is_null() {
        call.cast(3, &result)?;
        return Ok(call.args[3].clone());
    }
    call.cast(2, &DataType::array(result.clone()))?;
    call.cast(3, &result)?;
    let (Some(sources), Some(targets)) = (call.args[1].as_constant(), call.args[2].as_constant()) else {
        bail!(ILLEGAL_COLUMN, "The arrays of transform must be constant");
    };
    let sources = &sources.as_array().values;
    let targets = &targets.as_array().values;
    if sources.len() != targets.len() {
        bail!(BAD_ARGUMENTS, "The arrays of transform must have the same length");
    }
    let (sources, fits) = convert_members(sources, &source, &key, call.settings())?;
    let sources = sources.filter(&fits);
    let targets = targets.filter(&fits);
    let encoder = KeyEncoder::new(std::slice::from_ref(&key));
    let mut table = GroupTable::new(encoder.width());
    let mut keys = Vec::new();
    let mut groups = Vec::new();
    encoder.encode(std::slice::from_ref(&sources), sources.len(), &mut keys);
    table.insert(&keys, &mut groups);
    let mut first_rows = Vec::new();
    for (row, &group) in (0..).zip(&groups) {
        first_rows.extend((group as usize == first_rows.len()).then_some(row));
    }
    let targets = targets.take(&first_rows);
    let data_type = result.clone();
    let kernel = Kernel::new(move |args, rows| {
        let mut keys = Vec::new();
        let mut groups = Vec::new();
        encoder.encode_for_lookup(&args[..1], rows, &mut keys);
        table.find(&keys, &mut groups);
        let is_found: Vec<u8> = groups.iter().map(|&group| u8::from(group != NOT_FOUND)).collect();
        Ok(select(&is_found, &targets.take_or_default(&groups, &data_type), &args[3]))
    });
    call.finish(result, kernel.sees_constants())
}
