//! Writes that find their rows with a query: UPDATE … FROM, DELETE … USING, MERGE, ON CONFLICT, and RETURNING.
//!
//! The query reads the table with a hidden column of row ids, and gives the ids with the new values. So joins and
//! subqueries work here as in any SELECT, and all of them see the table as it was before the statement.

mod conflict;
mod merge;

use std::rc::Rc;

use headrace_columns::{Block, Chunk, Result, Settings};
use headrace_functions::{ColumnId, Expr, ExpressionActions};
use headrace_pipeline::PullingExecutor;
use headrace_planner::{Context, plan_query};
use headrace_sql::ast::{self, Assignment, Change, ChangeKind, FromClause, Query, Select, TableExpr, TableName};
use headrace_storage::{Catalog, RowId, StoredTable, TableId};

use crate::create::name_of;
use crate::execute::Interpreter;

fn aliased(table: TableName, alias: &str) -> TableExpr {
    let source = ast::TableSource::Table(table);
    TableExpr {
        source,
        alias: Some(alias.into()),
        column_aliases: Vec::new(),
        is_lateral: false,
        has_ordinality: false,
        is_final: false,
        sample: None,
    }
}

fn only(first: TableExpr) -> FromClause {
    FromClause { first, joins: Vec::new() }
}

fn joined(mut from: FromClause, table: TableExpr) -> FromClause {
    let join = ast::Join { kind: ast::JoinKind::Comma, strictness: None, table, constraint: ast::JoinConstraint::None };
    from.joins.push(ast::JoinItem::Table(Box::new(join)));
    from
}

fn call(name: &str, args: Vec<ast::Expr>) -> ast::Expr {
    ast::Expr::call(name, args, Default::default())
}

fn column_of(table: &str, column: &str) -> ast::Expr {
    ast::Expr::new(ast::ExprKind::Identifier(vec![table.into(), column.into()]), Default::default())
}

fn all_of(conditions: impl IntoIterator<Item = ast::Expr>) -> Option<ast::Expr> {
    conditions.into_iter().reduce(|a, b| call("and", vec![a, b]))
}

/// Lets a query read rows in the shape of a table, under a name that no real table is likely to have.
fn expose(catalog: &mut Catalog, name: &str, rows: StoredTable) -> Result<TableName> {
    let id = TableId::new(Catalog::TEMPORARY, &format!("rows of {name}"));
    catalog.set(&id.database, &id.name, Some(rows.into())).map(|()| name_of(&id))
}

/// Rows to change, in order and each once, with the values of the assignments.
struct Found {
    ids: Vec<RowId>,
    values: Block,
    /// Whether the query gave a row more than once. The first is kept.
    has_repeats: bool,
}

/// A table on its way from one state to the next.
struct Target {
    id: TableId,
    /// As the statement found it.
    table: Rc<StoredTable>,
    /// What the statement's expressions call it.
    alias: String,
    /// With the changes so far.
    catalog: Catalog,
    /// The rows that were written or deleted.
    returned: Vec<Chunk>,
}

impl Target {
    fn set(&mut self, table: StoredTable) -> Result<()> {
        self.catalog.set(&self.id.database, &self.id.name, Some(table.into()))
    }
}

impl Interpreter<'_> {
    /// Gives the rows of RETURNING.
    pub async fn change(&self, change: &Change) -> Result<Option<Block>> {
        let mut target = self.target(&change.table, &change.alias)?;
        let mut catalog = self.context.catalog.clone();
        let table = aliased(expose(&mut catalog, "the target", target.table.with_row_ids())?, &target.alias);
        let with = Select { with: change.with.clone(), recursive: change.recursive, ..Select::default() };
        if let ChangeKind::Merge(clauses) = &change.kind {
            self.merge(&mut target, change, clauses, &catalog, table, &with).await?;
            return self.finish(target, &change.returning, with).await;
        }
        let from = change.source.clone().map_or(only(table.clone()), |source| joined(source, table));
        let rows = Select { from: Some(from), where_clause: change.condition.clone(), ..with.clone() };
        if let ChangeKind::Update(assignments) = &change.kind {
            let found = self.find_rows(&catalog, &target.alias, assignments, rows).await?;
            self.update_rows(&mut target, &found, assignments).await?;
        } else {
            let found = self.find_rows(&catalog, &target.alias, &[], rows).await?;
            self.delete_rows(&mut target, &found.ids, !change.returning.is_empty()).await?;
        }
        self.finish(target, &change.returning, with).await
    }

    fn target(&self, name: &TableName, alias: &Option<String>) -> Result<Target> {
        let (id, table) = self.holder(name)?;
        let (alias, catalog) = (alias.clone().unwrap_or_else(|| name.name.clone()), self.context.catalog.clone());
        Ok(Target { id, table: table.clone(), alias, catalog, returned: Vec::new() })
    }

    async fn all_rows(&self, catalog: &Catalog, select: Select) -> Result<Block> {
        let settings = Settings { limit: 0, offset: 0, ..Settings::clone(&self.context.settings) }.into();
        let context = Context { catalog: catalog.clone(), settings, ..self.context.clone() };
        let mut plan = plan_query(&context, &Query::Select(Box::new(select))).await?;
        plan.optimize()?;
        let (header, execution) = (plan.header(), plan.execution(&context.execution));
        let chunks =
            PullingExecutor::running_ahead(plan.build_query_pipeline(&execution)?, &execution).pull_all().await?;
        let chunk = if chunks.is_empty() { header.empty_chunk() } else { Chunk::concat(&chunks) };
        Ok(Block { header, chunk })
    }

    /// `rows` is a query without its result columns, in which `alias` is a table with row ids.
    async fn find_rows(
        &self,
        catalog: &Catalog,
        alias: &str,
        assignments: &[Assignment],
        rows: Select,
    ) -> Result<Found> {
        let values = assignments.iter().filter_map(|(_, value)| value.clone());
        let projection = values.chain([column_of(alias, RowId::COLUMN)]).collect();
        let Block { header, chunk } = self.all_rows(catalog, Select { projection, ..rows }).await?;
        let ids = chunk.columns()[header.len() - 1].flat();
        let mut order: Vec<(RowId, u32)> =
            ids.split_nulls().0.as_slice().iter().map(|&id| RowId(id)).zip(0..).collect();
        order.sort_unstable();
        order.dedup_by_key(|(id, _)| *id);
        let (ids, rows): (Vec<RowId>, Vec<u32>) = order.into_iter().unzip();
        Ok(Found { has_repeats: ids.len() < chunk.rows(), ids, values: Block { header, chunk: chunk.take(&rows) } })
    }

    async fn update_rows(&self, target: &mut Target, found: &Found, assignments: &[Assignment]) -> Result<()> {
        let table = target.catalog.table(&target.id)?.clone();
        let (width, Block { header, chunk }) = (table.definition.header.len(), &found.values);
        // The expressions read the old row, and after it the values that the query gave.
        let mut given = header.types().into_iter().zip(width as u32..).map(|(it, id)| Expr::input(ColumnId(id), it));
        let assigned =
            assignments.iter().map(|(name, value)| (name.as_str(), value.as_ref().and_then(|_| given.next())));
        let (values, checks) = self.assigned_values(&table.definition, assigned.collect()).await?;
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
        self.check_changed_parts(&table, &table.holding_only(&rows)).await?;
        target.set(table.with_values(&found.ids, &rows, &changed, &self.context.execution).await)?;
        target.returned.push(rows);
        Ok(())
    }

    async fn delete_rows(&self, target: &mut Target, ids: &[RowId], is_returned: bool) -> Result<()> {
        let table = target.catalog.table(&target.id)?.clone();
        target.returned.extend(is_returned.then(|| table.rows_at(ids)));
        target.set(table.without_rows(ids, &self.context.execution).await)
    }

    /// Computes RETURNING, and then commits.
    async fn finish(&self, target: Target, returning: &[ast::Expr], with: Select) -> Result<Option<Block>> {
        let mut returned = None;
        if !returning.is_empty() {
            let rows = if target.returned.is_empty() { Chunk::default() } else { Chunk::concat(&target.returned) };
            let mut catalog = self.context.catalog.clone();
            let table = aliased(
                expose(&mut catalog, "the result", target.table.holding_only(&rows).with_row_ids())?,
                &target.alias,
            );
            // With the id among the columns, an aggregate is an error.
            let projection = [returning, &[column_of(&target.alias, RowId::COLUMN)]].concat();
            let Block { header, chunk } =
                self.all_rows(&catalog, Select { projection, from: Some(only(table)), ..with }).await?;
            let shown = header.len() - 1;
            let chunk = Chunk::new(chunk.columns()[..shown].to_vec(), chunk.rows());
            returned = Some(Block { header: header[..shown].iter().cloned().collect(), chunk });
        }
        self.commit_tables(&target.catalog).await.map(|()| returned)
    }
}
