//! PostgreSQL's functions that make JSON of SQL's values.

use headrace_columns::{DataType, Result, bail};

use crate::framework::{Call, Role};
use crate::{Expr, FunctionContext, Registry, cast, parse_type};

pub(super) fn register(registry: &mut Registry) {
    registry
        .function("to_json", 1..=1, |call| to_json(&call.args[0], call.context))
        .any_case()
        .alias("to_jsonb")
        .any_case()
        .alias("row_to_json")
        .any_case()
        .alias("array_to_json")
        .any_case()
        .takes_dynamic()
        .role(Role::TakesRow)
        .doc("A value as JSON. A table's name stands for its row, as an object.", "to_json([1, NULL])");
    registry
        .function("json_build_object", .., object)
        .any_case()
        .alias("jsonb_build_object")
        .any_case()
        .handles_nulls()
        .takes_dynamic()
        .doc("An object of constant keys and their values.", "json_build_object('a', 1, 'b', NULL)");
    registry
        .function("json_build_array", .., |call| to_json(&call.context.call("tuple", call.args.clone())?, call.context))
        .any_case()
        .alias("jsonb_build_array")
        .any_case()
        .handles_nulls()
        .takes_dynamic()
        .doc("An array of values of any types.", "json_build_array(1, 'a')");
}

/// Goes through text, since a cast would parse a string rather than quote it.
fn to_json(value: &Expr, context: &FunctionContext) -> Result<Expr> {
    let value = cast(value, &with_times_as_text(value.data_type()), context)?;
    let text = context.call("toJSONString", vec![value])?;
    let json = parse_type("JSONB", &context.settings)?;
    cast(&text, &if text.data_type().is_nullable() { json.make_nullable() } else { json }, context)
}

/// The text of a cast has the offset of a TIMESTAMPTZ, which `toJSONString` leaves out.
fn with_times_as_text(data_type: &DataType) -> DataType {
    match data_type {
        DataType::DateTime(_) | DataType::DateTime64(..) => DataType::String,
        other => other.map_children(&with_times_as_text),
    }
}

fn object(call: &mut Call<'_>) -> Result<Expr> {
    if !call.args.len().is_multiple_of(2) {
        bail!(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "The function {} takes a value after each key", call.name());
    }
    let keys = (0..call.args.len()).step_by(2).map(|position| call.constant_string(position)).collect::<Result<_>>()?;
    let values: Vec<Expr> = call.args.iter().skip(1).step_by(2).cloned().collect();
    let members = DataType::named_tuple(keys, values.iter().map(|value| value.data_type().clone()).collect());
    to_json(&call.context.call("tuple", values)?.retyped(members), call.context)
}
