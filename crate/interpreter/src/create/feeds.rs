//! CREATE MATERIALIZED VIEW.

use headrace_columns::{Result, bail};
use headrace_planner::{Context, QueryPlan, plan_query};
use headrace_sql::ast::{self, CreateTable, Query, TableName, TableSource, WithItem};
use headrace_storage::{Catalog, ColumnSchema, Feed, Origin, TableId};

use super::columns::selected_columns;
use crate::execute::Interpreter;
use crate::insert::check_acyclic;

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
            let found = common.iter().rposition(|own| name.database.is_none() && own.0 == name.name);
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

impl Interpreter<'_> {
    /// A view's query sees neither parameters nor temporary tables.
    pub async fn plan_feed(&self, feed: &ast::Feed, origin: &Origin, catalog: &Catalog) -> Result<QueryPlan> {
        let (catalog, database) = (catalog.without_temporary_tables(), origin.database.clone());
        let context = self.context.in_dialect(feed.dialect.unwrap_or(self.context.settings.dialect));
        plan_query(&Context { catalog, database, parameters: None, ..context }, &feed.query).await
    }

    /// The columns that the view's query gives, once it is clear that its target takes them.
    pub async fn feed_columns(&self, statement: &CreateTable, origin: &Origin) -> Result<Vec<ColumnSchema>> {
        let (Some(written), Some(feed)) = (&statement.feed, feed_of(statement, &origin.database)?) else {
            return Ok(Vec::new());
        };
        let catalog = &self.context.catalog;
        let columns = selected_columns(&written.query, &self.plan_feed(written, origin, catalog).await?.header());
        let Some(target) = &feed.to else { return Ok(columns) };
        let target = &catalog.table(target)?.definition;
        let in_target = |column: ColumnSchema| match target.columns.iter().find(|own| own.name == column.name) {
            Some(own) => Ok(ColumnSchema {
                simple_aggregate: own.simple_aggregate.clone().filter(|_| own.data_type == column.data_type),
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

    pub(super) async fn create_materialized_view(
        &self,
        id: &TableId,
        mut statement: CreateTable,
        declared: Vec<ColumnSchema>,
    ) -> Result<Catalog> {
        for target in statement.feed.iter_mut().flat_map(|feed| &mut feed.to) {
            target.name = self.id_of(target).name;
        }
        let origin = self.origin();
        let selected = self.feed_columns(&statement, &origin).await?;
        let populating =
            statement.feed.as_mut().and_then(|feed| std::mem::take(&mut feed.populate).then(|| feed.clone()));
        let columns = if declared.is_empty() { selected } else { declared };
        let mut catalog = self.catalog_with(id, self.empty_table(statement, columns, origin.clone()).await?)?;
        check_acyclic(&catalog, id)?;
        if let Some(feed) = populating {
            let plan = self.plan_feed(&feed, &origin, &self.context.catalog).await?;
            self.write_by_name(&mut catalog, id, plan, &self.context.execution).await?;
        }
        Ok(catalog)
    }
}
