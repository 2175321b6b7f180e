//! The table that a statement changes, and the steps that change it.

use std::rc::Rc;

use headrace_columns::{Block, Chunk, Result};
use headrace_functions::{ColumnId, Expr, ExpressionActions};
use headrace_planner::Context;
use headrace_sql::ast::{self, Assignment, Select, TableName};
use headrace_storage::{Catalog, RowId, StoredTable, TableId};

use super::queries::{aliased, all_rows, column_of, expose, only};
use crate::alter::{assigned_values, check_changed_parts};
use crate::commits::Committer;
use crate::completion::Given;
use crate::names::holder_of;
use crate::writing::write_block;

/// Rows to change, in order and each once, with the values of the assignments.
pub(super) struct Found {
    pub ids: Vec<RowId>,
    pub values: Block,
    /// Whether the query gave a row more than once. The first is kept.
    pub has_repeats: bool,
}

/// A table on its way from one state to the next.
pub(super) struct Target {
    pub id: TableId,
    /// The table as it was when the statement started.
    pub table: Rc<StoredTable>,
    /// What the statement's expressions call it.
    pub alias: String,
    /// The catalog with the changes so far.
    pub catalog: Catalog,
    /// The rows that were written or deleted.
    pub returned: Vec<Chunk>,
    /// How many rows were written or deleted. `returned` has those of a DELETE only for RETURNING.
    pub affected_rows: usize,
}

impl Target {
    pub fn set(&mut self, table: StoredTable) -> Result<()> {
        self.catalog.set(&self.id.database, &self.id.name, Some(table.into()))
    }
}

pub(super) fn target_of(context: &Context, name: &TableName, alias: &Option<String>) -> Result<Target> {
    let (id, table) = holder_of(context, name)?;
    let alias = alias.clone().unwrap_or_else(|| name.name.clone());
    let catalog = context.catalog.clone();
    Ok(Target { id, table: table.clone(), alias, catalog, returned: Vec::new(), affected_rows: 0 })
}

/// `rows` is a query without its result columns, in which `alias` is a table with row ids.
pub(super) async fn find_rows(
    context: &Context,
    catalog: &Catalog,
    alias: &str,
    assignments: &[Assignment],
    rows: Select,
) -> Result<Found> {
    let values = assignments.iter().filter_map(|(_, value)| value.clone());
    let projection = values.chain([column_of(alias, RowId::COLUMN)]).collect();
    let Block { header, chunk } = all_rows(context, catalog, Select { projection, ..rows }).await?;
    let ids = chunk.columns()[header.len() - 1].flat();
    let mut order: Vec<(RowId, u32)> = ids.split_nulls().0.as_slice().iter().map(|&id| RowId(id)).zip(0..).collect();
    order.sort_unstable();
    order.dedup_by_key(|(id, _)| *id);
    let (ids, rows): (Vec<RowId>, Vec<u32>) = order.into_iter().unzip();
    Ok(Found { has_repeats: ids.len() < chunk.rows(), ids, values: Block { header, chunk: chunk.take(&rows) } })
}

pub(super) async fn update_rows(
    context: &Context,
    target: &mut Target,
    found: &Found,
    assignments: &[Assignment],
) -> Result<()> {
    let table = target.catalog.table(&target.id)?.clone();
    let width = table.definition.header.len();
    let Block { header, chunk } = &found.values;
    // The expressions read the old row, and after it the values that the query gave.
    let mut given = header.types().into_iter().zip(width as u32..).map(|(it, id)| Expr::input(ColumnId(id), it));
    let assigned = assignments.iter().map(|(name, value)| (name.as_str(), value.as_ref().and_then(|_| given.next())));
    let (values, checks) = assigned_values(context, &table.definition, assigned.collect()).await?;
    if found.ids.is_empty() {
        return Ok(());
    }
    let changed: Vec<usize> = (0..width).filter(|&column| values[column].is_some()).collect();
    let exprs: Vec<Expr> = values.into_iter().flatten().chain(checks).collect();
    let mut columns = table.rows_at(&found.ids).into_columns();
    let inputs = [&columns[..], chunk.columns()].concat();
    let ids: Vec<ColumnId> = (0..inputs.len() as u32).map(ColumnId).collect();
    let computed = ExpressionActions::new(&ids, &exprs)?.run(&inputs, chunk.rows())?;
    changed.iter().zip(computed).for_each(|(&column, values)| columns[column] = values.flat());
    let rows = Chunk::new(columns, chunk.rows());
    check_changed_parts(context, &table, &table.holding_only(&rows)).await?;
    target.set(table.with_values(&found.ids, &rows, &changed, &context.execution).await)?;
    target.affected_rows += rows.rows();
    target.returned.push(rows);
    Ok(())
}

pub(super) async fn delete_rows(
    context: &Context,
    target: &mut Target,
    ids: &[RowId],
    is_returned: bool,
) -> Result<()> {
    let table = target.catalog.table(&target.id)?.clone();
    target.affected_rows += ids.len();
    target.returned.extend(is_returned.then(|| table.rows_at(ids)));
    target.set(table.without_rows(ids, &context.execution).await)
}

/// Computes RETURNING, and then commits.
pub(super) async fn finish(
    context: &Context,
    committer: &Committer<'_>,
    target: Target,
    returning: &[ast::Expr],
    with: Select,
) -> Result<Option<Block>> {
    let mut returned = None;
    if !returning.is_empty() {
        let rows = if target.returned.is_empty() { Chunk::default() } else { Chunk::concat(&target.returned) };
        let mut catalog = context.catalog.clone();
        let table = aliased(
            expose(&mut catalog, "the result", target.table.holding_only(&rows).with_row_ids())?,
            &target.alias,
        );
        // With the id among the columns, an aggregate is an error.
        let projection = [returning, &[column_of(&target.alias, RowId::COLUMN)]].concat();
        let Block { header, chunk } =
            all_rows(context, &catalog, Select { projection, from: Some(only(table)), ..with }).await?;
        let shown = header.len() - 1;
        let chunk = Chunk::new(chunk.columns()[..shown].to_vec(), chunk.rows());
        returned = Some(Block { header: header[..shown].iter().cloned().collect(), chunk });
    }
    // The rows that were only staged have been counted too.
    context.execution.progress.set_affected_rows(target.affected_rows as u64);
    committer.commit_tables(&target.catalog).await.map(|()| returned)
}

/// The rows have every column of the table's header.
pub(super) async fn append_rows(context: &Context, target: &mut Target, chunk: Chunk) -> Result<()> {
    let definition = &target.table.definition;
    target.affected_rows += chunk.rows();
    target.returned.push(chunk.clone());
    let block = Block { header: definition.header.clone(), chunk };
    write_block(context, &mut target.catalog, &target.id, block, &Given::stored(definition)).await
}
