//! Removing what a TTL has expired. Queries do not see it anyway, so this only frees its room.

use std::collections::HashSet;
use std::sync::Arc;

use headrace_columns::Result;
use headrace_functions::cast;
use headrace_planner::Context;
use headrace_sql::ast;
use headrace_storage::{Mutation, Part, Rewritten, StoredTable};

use crate::mutating::{mutate, over_header};

/// Removes expired rows and values. The `settled` parts are left alone unless all of their rows have expired, so that
/// an INSERT rewrites no more than its merges have.
pub(crate) async fn without_expired(
    context: &Context,
    mut table: StoredTable,
    settled: &[Arc<Part>],
) -> Result<StoredTable> {
    let definition = table.definition.clone();
    if !definition.has_ttl() {
        return Ok(table);
    }
    let context = &context.in_dialect(definition.origin.dialect);
    let functions = context.functions();
    let settled: HashSet<usize> = settled.iter().map(|part| Arc::as_ptr(part).addr()).collect();
    let spared =
        |table: &StoredTable| table.parts.iter().map(|part| settled.contains(&Arc::as_ptr(part).addr())).collect();
    let expired =
        async |is_alive: &ast::Expr| functions.call("not", vec![over_header(context, is_alive, &definition).await?]);
    if let Some(is_alive) = definition.statement.storage.row_is_alive() {
        let mut may_live =
            table.parts_that_may_meet(&over_header(context, &is_alive, &definition).await?, &functions).into_iter();
        table.parts.retain(|_| may_live.next() == Some(true));
        let mutation =
            Mutation { condition: Some(expired(&is_alive).await?), spared: spared(&table), ..Mutation::default() };
        table = mutate(context, &table, mutation, definition.clone()).await?;
    }
    for column in &definition.statement.columns {
        let (Some(time), Some(value), Some(position)) =
            (&column.ttl, column.unexpired_value(), definition.position_in_header(&column.name))
        else {
            continue;
        };
        let mut columns: Vec<Rewritten> = (0..definition.header.len()).map(Rewritten::Kept).collect();
        let value = over_header(context, &value, &definition).await?;
        columns[position] = Rewritten::Computed(cast(&value, &definition.header[position].data_type, &functions)?);
        let condition = Some(expired(&ast::is_alive(time)).await?);
        let mutation = Mutation { columns: Some(columns), condition, spared: spared(&table), ..Mutation::default() };
        table = mutate(context, &table, mutation, definition.clone()).await?;
    }
    Ok(table)
}
