//! The columns of a new table or view.

use headrace_columns::{CompactSort, DataType, Field, Header, Result, bail};
use headrace_functions::{is_standard_type_name, resolve_type};
use headrace_planner::{Context, expression_over};
use headrace_sql::ast::{ColumnDef, CreateTable, Expr, Query, TableSource, TypeArg, TypeName};
use headrace_storage::ColumnSchema;

use crate::system::mentions;

/// Whether it is nullable without saying so, as a column with a standard type name is in the standard dialect.
pub(crate) fn is_implicitly_nullable(context: &Context, column: &ColumnDef) -> bool {
    context.settings.dialect.is_standard()
        && !column.not_null
        && column.data_type.as_ref().is_some_and(is_standard_type_name)
}

/// The table's columns, with NOT NULL on those that an engine sorts, partitions or merges by.
pub(crate) fn with_keys_not_null(context: &Context, table: &CreateTable) -> Vec<ColumnDef> {
    let storage = &table.storage;
    let keys = storage.order_by.iter().flatten().map(|key| &key.expr).chain(&storage.primary_key);
    let keys = keys.chain(&storage.partition_by).chain(storage.engine.iter().flat_map(|engine| &engine.args));
    let allows_nulls = storage.settings.iter().any(|setting| setting.name == "allow_nullable_key");
    let mut columns = table.columns.clone();
    for column in columns.iter_mut().filter(|column| is_implicitly_nullable(context, column) && !allows_nulls) {
        column.not_null = keys.clone().any(|key| mentions(key, &column.name));
    }
    columns
}

/// Defaults may use the `known` columns too.
pub(crate) async fn declared_columns(
    context: &Context,
    written: &[ColumnDef],
    known: &[ColumnSchema],
) -> Result<Vec<ColumnSchema>> {
    let mut columns = known.to_vec();
    let mut untyped = Vec::new();
    for column in written {
        let data_type = column.data_type.as_ref().map(|name| resolve_type(name, &context.settings)).transpose()?;
        let data_type =
            data_type.map(|named| if is_implicitly_nullable(context, column) { named.make_nullable() } else { named });
        let is_required = column.not_null && context.settings.dialect.is_standard();
        let schema = |name: String, data_type: DataType| {
            let default = column.default.clone();
            let comment = column.comment.clone().unwrap_or_default();
            let simple_aggregate = column.data_type.as_ref().and_then(simple_aggregate_of);
            ColumnSchema {
                name,
                data_type,
                simple_aggregate,
                is_required,
                default,
                comment,
                codecs: column.codecs.clone(),
                ttl: column.ttl.clone(),
            }
        };
        let is_nested =
            column.data_type.as_ref().is_some_and(|name| name.name == "Nested") && context.settings.flatten_nested;
        match data_type.as_ref().and_then(|array| array.as_array()?.as_tuple()) {
            Some(nested) if is_nested => {
                let fields = nested.names.iter().flatten().zip(&nested.elements);
                columns.extend(fields.map(|(field, element)| {
                    schema(format!("{}.{field}", column.name), DataType::array(element.clone()))
                }));
            }
            _ => {
                untyped.extend(data_type.is_none().then_some(columns.len()));
                columns.push(schema(column.name.clone(), data_type.unwrap_or(DataType::Nothing)));
            }
        }
    }
    infer_types(context, &mut columns, untyped).await?;
    Ok(columns.split_off(known.len()))
}

/// A column without a type has that of its default, which may use another such column.
async fn infer_types(context: &Context, columns: &mut [ColumnSchema], mut untyped: Vec<usize>) -> Result<()> {
    let mut failures = 0;
    while let Some(&position) = untyped.first() {
        let typed = columns.iter().enumerate().filter(|(other, _)| !untyped.contains(other));
        let fields: Vec<Field> = typed.map(|(_, column)| column.field()).collect();
        let Some(default) = &columns[position].default else {
            bail!(SYNTAX_ERROR, "The column {} has no type", columns[position].name)
        };
        match expression_over(context, &default.expr, &fields).await {
            Ok(value) => (columns[position].data_type, failures, _) = (value.data_type().clone(), 0, untyped.remove(0)),
            Err(error) if failures == untyped.len() => return Err(error),
            Err(_) => {
                untyped.rotate_left(1);
                failures += 1;
            }
        }
    }
    Ok(())
}

pub(crate) async fn view_header(context: &Context, written: &[ColumnDef], selected: Header) -> Result<Header> {
    let header = match written {
        [] => selected,
        _ if written.iter().all(|column| column.data_type.is_some()) => {
            declared_columns(context, written, &[]).await?.iter().map(ColumnSchema::field).collect()
        }
        _ if written.len() > selected.len()
            || written.len() < selected.len() && !context.settings.dialect.is_standard() =>
        {
            bail!(BAD_ARGUMENTS, "{} names are given for {} columns", written.len(), selected.len())
        }
        _ => {
            let names = written
                .iter()
                .map(|column| &column.name)
                .chain(selected[written.len()..].iter().map(|field| &field.name));
            names.zip(selected.types()).map(|(name, data_type)| Field::new(name, data_type)).collect()
        }
    };
    check_names(&header)?;
    Ok(header)
}

fn simple_aggregate_of(name: &TypeName) -> Option<TypeName> {
    match name.args.first() {
        Some(TypeArg::Type(function)) if name.name == "SimpleAggregateFunction" => Some(function.clone()),
        _ => None,
    }
}

/// The columns for a query's result. A call such as `sumSimpleState(x)` makes a SimpleAggregateFunction.
pub(crate) fn selected_columns(query: &Query, header: &Header) -> Vec<ColumnSchema> {
    let projection = match query {
        Query::Select(select) => &select.projection,
        Query::SetOperation(operation) => return selected_columns(&operation.operands[0], header),
    };
    let schema_of = |field: &Field| {
        let is_it = |expr: &&Expr| expr.alias.clone().unwrap_or_else(|| expr.column_name()) == field.name;
        let simple_aggregate = projection.iter().find(is_it).and_then(|expr| expr.as_function()?.simple_aggregate());
        ColumnSchema { simple_aggregate, ..ColumnSchema::plain(field) }
    };
    header.iter().map(schema_of).collect()
}

/// Lets the columns of CREATE TABLE AS take what they would in standard SQL: NULL, and any integer after a small literal.
pub(crate) fn as_standard_columns(query: &Query, columns: &mut [ColumnSchema]) {
    let mut first = query;
    while let Query::SetOperation(operation) = first {
        first = &operation.operands[0];
    }
    let Query::Select(select) = first else { return };
    let is_star = matches!(&select.projection[..], [only] if only.column_name() == "*");
    let listed = match select.from.as_ref().filter(|from| from.joins.is_empty()).map(|from| &from.first.source) {
        Some(TableSource::Values(rows)) if is_star => &rows[0][..],
        _ => &[],
    };
    for (position, column) in columns.iter_mut().enumerate().filter(|(_, column)| column.simple_aggregate.is_none()) {
        let is_it = |expr: &Expr| {
            expr.as_literal().is_some() && expr.alias.clone().unwrap_or_else(|| expr.column_name()) == column.name
        };
        let is_literal =
            listed.get(position).and_then(Expr::as_literal).is_some() || select.projection.iter().any(is_it);
        column.data_type = match column.data_type.base() {
            DataType::UInt8 | DataType::Int8 | DataType::UInt16 | DataType::Int16 if is_literal => DataType::Int32,
            DataType::UInt32 if is_literal => DataType::Int64,
            _ => column.data_type.clone(),
        }
        .make_nullable();
    }
}

pub(super) fn check_names(fields: &[Field]) -> Result<()> {
    let mut names: Vec<&str> = fields.iter().map(|field| field.name.as_str()).collect();
    names.compact_sort();
    match names.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => bail!(ILLEGAL_COLUMN, "Two columns have the name {}", pair[0]),
        None if names.is_empty() => bail!(INCORRECT_QUERY, "A table needs a list of columns, or a SELECT"),
        None => Ok(()),
    }
}
