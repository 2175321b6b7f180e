//! The commands that rewrite parts.

use std::sync::Arc;

use headrace_columns::{Dialect, Field, Result, bail, error};
use headrace_functions::{ColumnId, Expr, ExpressionActions};
use headrace_planner::Context;
use headrace_sql::ast::{self, Partition};
use headrace_storage::{ColumnSchema, MergeMode, Mutation, Part, Rewritten, StoredTable, TableDefinition, Written};

use super::draft::Draft;
use super::partitions::partition_id;
use crate::completion::{
    Given, are_nested_together, cast_for_column, constraint_checks, null_refused, start_completion,
};
use crate::definition::empty_table;
use crate::mutating::{mutate, over_header, rewrite};
use crate::names::column_spelling;

fn input(definition: &TableDefinition, position: usize) -> Expr {
    Expr::input(ColumnId(position as u32), definition.header[position].data_type.clone())
}

/// Each stored column with its place among all columns, and as an expression over the header.
fn stored_columns(definition: &TableDefinition) -> impl Iterator<Item = (usize, &ColumnSchema, Expr)> {
    let stored = definition.columns.iter().enumerate().filter(|(_, column)| column.is_stored());
    stored.enumerate().map(|(position, (target, column))| (target, column, input(definition, position)))
}

async fn rows_where(
    context: &Context,
    table: &StoredTable,
    partition: &Partition,
    condition: &ast::Expr,
) -> Result<Mutation> {
    let compiled = over_header(context, condition, &table.definition).await?;
    let data_type = compiled.data_type();
    if !data_type.is_null() && !data_type.base().is_native_number() {
        bail!(ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER, "The condition of WHERE is {data_type}, not a number");
    }
    Ok(Mutation {
        condition: Some(compiled),
        partition: partition_id(context, &table.definition, partition).await?,
        ..Mutation::default()
    })
}

/// For UPDATE and DELETE, whose rows are counted.
async fn change_rows(context: &Context, table: &StoredTable, mutation: Mutation) -> Result<StoredTable> {
    let written = Written::default();
    let changed = rewrite(context, table, mutation, table.definition.clone(), &written).await?;
    context.execution.progress.add_affected_rows(written.affected_rows());
    Ok(changed)
}

pub(super) async fn delete(
    context: &Context,
    table: &StoredTable,
    partition: &Partition,
    condition: &ast::Expr,
) -> Result<StoredTable> {
    change_rows(context, table, rows_where(context, table, partition, condition).await?).await
}

pub(super) async fn update(
    context: &Context,
    table: &StoredTable,
    assignments: &[(String, ast::Expr)],
    partition: &Partition,
    condition: &ast::Expr,
) -> Result<StoredTable> {
    let definition = &table.definition;
    let mut compiled = Vec::new();
    for (name, value) in assignments {
        compiled.push((name.as_str(), Some(over_header(context, value, definition).await?)));
    }
    let (values, checks) = assigned_values(context, definition, compiled).await?;
    let columns = values
        .into_iter()
        .enumerate()
        .map(|(position, value)| value.map_or(Rewritten::Kept(position), Rewritten::Computed));
    let mutation = Mutation {
        columns: Some(columns.collect()),
        checks,
        ..rows_where(context, table, partition, condition).await?
    };
    change_rows(context, table, mutation).await
}

/// The new value of each column of the header that changes, and expressions to compute for the errors that they
/// raise. An assignment without a value is one of the column's default.
pub(crate) async fn assigned_values(
    context: &Context,
    definition: &TableDefinition,
    assignments: Vec<(&str, Option<Expr>)>,
) -> Result<(Vec<Option<Expr>>, Vec<Expr>)> {
    let functions = context.functions();
    let mut values: Vec<Option<Expr>> = vec![None; definition.header.len()];
    for (name, value) in assignments {
        let name = column_spelling(context, name, &definition.columns);
        let target = definition.columns.iter().position(|column| column.name == name);
        let target = target.ok_or_else(|| error!(NO_SUCH_COLUMN_IN_TABLE, "The table has no column {name}"))?;
        let column = &definition.columns[target];
        let position = match definition.position_in_header(name) {
            Some(position) if column.is_assignable() => position,
            _ => bail!(CANNOT_UPDATE_COLUMN, "The column {name} is computed from others"),
        };
        let value = match value {
            Some(value) => value,
            None if column.is_required && column.default.is_none() => return Err(null_refused(name)),
            None => {
                let others = stored_columns(definition).filter(|(other, ..)| *other != target);
                let given: Vec<Given> = others.map(|(other, _, value)| Given::new(other, value)).collect();
                start_completion(context, definition, &given).await?.value(target)?
            }
        };
        let in_zone = column.data_type.in_session_zone(&functions.settings.session_timezone);
        if values[position].replace(cast_for_column(&value, name, &in_zone, &functions)?).is_some() {
            bail!(BAD_ARGUMENTS, "The column {name} is assigned twice");
        }
    }
    follow_with_materialized(context, definition, &mut values).await?;
    let fixed = match definition.merge_mode {
        Some(MergeMode::Replacing { version, .. }) => version.into_iter().collect(),
        ref other => other.iter().flat_map(MergeMode::control_columns).collect::<Vec<_>>(),
    };
    if let Some(key) = (0..values.len())
        .find(|position| values[*position].is_some() && (definition.is_in_a_key(*position) || fixed.contains(position)))
    {
        bail!(
            CANNOT_UPDATE_COLUMN,
            "The column {} is in a key, or tells the engine how to fold rows",
            definition.header[key].name
        );
    }
    let checks = nested_size_checks(context, definition, &values)?;
    Ok((values, checks))
}

/// Holds the parts that have been rewritten to the standard constraints. ClickHouse's only test inserted rows.
pub(crate) async fn check_changed_parts(context: &Context, old: &StoredTable, new: &StoredTable) -> Result<()> {
    let definition = &new.definition;
    if definition.statement.constraints.is_empty() {
        return Ok(());
    }
    let given = Given::stored(definition);
    let mut completion = start_completion(context, definition, &given).await?;
    let checks =
        constraint_checks(context, definition, &mut completion, |it| it.dialect == Some(Dialect::Standard)).await?;
    for (condition, check) in checks {
        let inputs = condition.inputs();
        let mut actions = ExpressionActions::new(&inputs, &[condition])?;
        for part in new.parts.iter().filter(|part| !old.parts.iter().any(|known| Arc::ptr_eq(known, part))) {
            for rows in part.granule_rows() {
                let columns: Vec<_> = inputs.iter().map(|id| part.columns[id.0 as usize].read(rows.clone())).collect();
                check.run(&actions.run(&columns, rows.len())?[0])?;
                context.execution.yield_if_due().await;
            }
        }
    }
    Ok(())
}

/// Gives new values to the MATERIALIZED columns that depend on those that have them.
async fn follow_with_materialized(
    context: &Context,
    definition: &TableDefinition,
    values: &mut [Option<Expr>],
) -> Result<()> {
    let ordinary = stored_columns(definition).filter(|(_, column, _)| column.is_assignable());
    let ordinary: Vec<Given> = ordinary.map(|(target, _, value)| Given::new(target, value)).collect();
    let from_ordinary = start_completion(context, definition, &ordinary).await?.header(definition)?;
    let is_affected =
        |position: usize| from_ordinary[position].inputs().iter().any(|id| values[id.0 as usize].is_some());
    let mut given = Vec::new();
    let mut affected = Vec::new();
    for (position, (target, column, old)) in stored_columns(definition).enumerate() {
        match column.is_assignable() || !is_affected(position) {
            true => given.push(Given::new(target, values[position].clone().unwrap_or(old))),
            false => affected.push((position, target)),
        }
    }
    let mut completion = start_completion(context, definition, &given).await?;
    for (position, target) in affected {
        values[position] = Some(completion.value(target)?);
    }
    Ok(())
}

fn nested_size_checks(context: &Context, definition: &TableDefinition, values: &[Option<Expr>]) -> Result<Vec<Expr>> {
    let functions = context.functions();
    let arrays: Vec<_> =
        stored_columns(definition).zip(values).filter(|(array, _)| array.1.data_type.as_array().is_some()).collect();
    let mut checks = Vec::new();
    for ((_, column, _), value) in &arrays {
        let Some(value) = value else { continue };
        for ((_, other, old), new) in arrays.iter().filter(|(array, _)| are_nested_together(array.1, &column.name)) {
            let lengths =
                [value, new.as_ref().unwrap_or(old)].map(|array| functions.call("length", vec![array.clone()]));
            let differ = functions.call("notEquals", lengths.into_iter().collect::<Result<_>>()?)?;
            let message =
                format!("{} and {} are parts of a Nested column, and must have one size", column.name, other.name);
            checks.push(functions.call("throwIf", vec![differ, Expr::string(&message)])?);
        }
    }
    Ok(checks)
}

/// The table's rows under the draft's definition. With a partition, only its rows take new values.
pub(super) async fn reshape(
    context: &Context,
    table: &StoredTable,
    draft: Draft,
    partition: Option<String>,
) -> Result<StoredTable> {
    let old = &table.definition;
    let (schemas, sources): (Vec<ColumnSchema>, Vec<Option<usize>>) = draft.columns.into_iter().unzip();
    let new = empty_table(context, draft.statement, schemas, old.origin.clone()).await?.definition;
    let kept = sources.iter().enumerate().filter(|(target, _)| new.columns[*target].is_stored());
    let mut given: Vec<Given> =
        kept.filter_map(|(target, source)| Some(Given::new(target, input(old, (*source)?)))).collect();
    if let Some((target, value)) = &draft.conversion {
        given.push(Given::new(*target, over_header(context, value, old).await?));
    }
    if !table.parts.is_empty() {
        for (target, column) in new.columns.iter().enumerate() {
            let has_values = sources[target].is_some() || draft.conversion.as_ref().is_some_and(|it| it.0 == target);
            if column.is_required && column.default.is_none() && !has_values {
                return Err(null_refused(&column.name));
            }
        }
    }
    let exprs = start_completion(context, &new, &given).await?.header(&new)?;
    let old_keys = old.stored_fields().len()..old.header.len();
    let keys = new.header[new.stored_fields().len()..]
        .iter()
        .map(|key| old_keys.clone().find(|&position| old.header[position].name == key.name));
    let stored = sources.iter().zip(&new.columns).filter(|(_, column)| column.is_stored()).map(|(source, _)| *source);
    let rewritten = |((source, field), expr): ((Option<usize>, &Field), Expr)| match source {
        Some(source) if old.header[source].data_type.plain() == field.data_type.plain() => Rewritten::Kept(source),
        _ => Rewritten::Computed(expr),
    };
    let columns: Vec<Rewritten> = stored.chain(keys).zip(new.header.iter()).zip(exprs).map(rewritten).collect();
    let unchanged =
        columns.iter().map(|column| if let Rewritten::Kept(position) = column { Some(*position) } else { None });
    let Some(unchanged) = unchanged.collect::<Option<Vec<usize>>>() else {
        return mutate(context, table, Mutation { columns: Some(columns), partition, ..Mutation::default() }, new)
            .await;
    };
    let rearranged = |part: &Arc<Part>| {
        let columns = unchanged.iter().map(|&position| part.columns[position].clone()).collect();
        Arc::new(Part { columns, is_merged: false, ..Part::clone(part) })
    };
    Ok(StoredTable { definition: new, parts: table.parts.iter().map(rearranged).collect() })
}
