//! UUIDs are stored as ClickHouse orders them, by their second half. The standard dialect orders them as their text,
//! which for version 7 is by time.

use headrace_columns::{DataType, Result, Settings};

use crate::{Expr, FunctionContext, cast};

/// Whether the dialect orders values of the type otherwise than their columns do.
pub(crate) fn needs_order_key(data_type: &DataType, settings: &Settings) -> bool {
    settings.dialect.is_standard() && data_type.contains(&|part| *part == DataType::Uuid)
}

/// What to sort or compare in place of the value. For most types it is the value.
pub fn order_key(value: &Expr, context: &FunctionContext) -> Result<Expr> {
    if !needs_order_key(value.data_type(), &context.settings) {
        return Ok(value.clone());
    }
    cast(value, &with_numbers_for_uuids(value.data_type()), context)
}

fn with_numbers_for_uuids(data_type: &DataType) -> DataType {
    match data_type {
        DataType::Uuid => DataType::UInt128,
        other => other.map_children(&with_numbers_for_uuids),
    }
}
