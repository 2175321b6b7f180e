//! What a materialized view reads, and the columns that it gives.

use headrace_columns::{Result, bail};
use headrace_planner::{Context, QueryPlan, plan_query};
use headrace_sql::ast::{self, CreateTable, Query, TableName, TableSource, WithItem};
use headrace_storage::{Catalog, ColumnSchema, Feed, Origin, TableId};

use super::columns::selected_columns;

/// The table that the leftmost FROM comes down to. `common` are the tables of the WITH clauses around it.
fn source_of<'a>(query: &'a Query, mut common: Vec<(&'a str, &'a Query)>) -> Result<Option<&'a TableName>> {
    let select = match query {
        Query::Select(select) => select,
        Query::SetOperation(operation) => return source_of(&operation.operands[0], common),
    };
    common.extend(select.with.iter().filter_map(|item| match item {
        WithItem::Table { name, query, .. } => Some((name.as_str(), query)),
        WithItem::Expr(_) => None,
    }));
    match select.from.as_ref().map(|from| &from.first.source) {
        None => Ok(None),
        Some(TableSource::Subquery(inner)) => source_of(inner, common),
        Some(TableSource::Table(name)) => {
            let found = common.iter().rposition(|common_table| name.database.is_none() && common_table.0 == name.name);
            found.map_or(Ok(Some(name)), |position| source_of(common.remove(position).1, common))
        }
        Some(_) => bail!(
            QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW,
            "A materialized view must read a table, not a table function"
        ),
    }
}

pub(crate) fn feed_of(statement: &CreateTable, database: &str) -> Result<Option<Feed>> {
    let Some(ast::Feed { query, to, .. }) = &statement.feed else { return Ok(None) };
    let id_of = |name: &TableName| TableId::new(name.database.as_deref().unwrap_or(database), &name.name);
    Ok(Some(Feed { source: source_of(query, Vec::new())?.map(id_of), to: to.as_ref().map(id_of) }))
}

/// A view's query sees neither parameters nor temporary tables.
pub(crate) async fn plan_feed(
    context: &Context,
    feed: &ast::Feed,
    origin: &Origin,
    catalog: &Catalog,
) -> Result<QueryPlan> {
    let catalog = catalog.without_temporary_tables();
    let database = origin.database.clone();
    let context = context.in_dialect(feed.dialect.unwrap_or(context.settings.dialect));
    plan_query(&Context { catalog, database, parameters: None, ..context }, &feed.query).await
}

/// The columns that the view's query gives, once it is clear that its target takes them.
pub(crate) async fn feed_columns(
    context: &Context,
    statement: &CreateTable,
    origin: &Origin,
) -> Result<Vec<ColumnSchema>> {
    let (Some(written), Some(feed)) = (&statement.feed, feed_of(statement, &origin.database)?) else {
        return Ok(Vec::new());
    };
    let catalog = &context.catalog;
    let columns = selected_columns(&written.query, &plan_feed(context, written, origin, catalog).await?.header());
    let Some(target) = &feed.to else { return Ok(columns) };
    let target = &catalog.table(target)?.definition;
    let in_target =
        |column: ColumnSchema| match target.columns.iter().find(|target_column| target_column.name == column.name) {
            Some(target_column) => Ok(ColumnSchema {
                simple_aggregate: if target_column.data_type == column.data_type {
                    target_column.simple_aggregate.clone()
                } else {
                    None
                },
                ..column
            }),
            None => bail!(
                THERE_IS_NO_COLUMN,
                "The table {} has no column {}: give the expression an alias that it has",
                target.statement.name.name,
                column.name
            ),
        };
    columns.into_iter().map(in_target).collect()
}
