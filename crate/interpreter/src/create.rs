//! CREATE.

use std::rc::Rc;

use headrace_columns::{Result, bail};
use headrace_functions::Registry;
use headrace_planner::{Context, describe, plan_query};
use headrace_sql::ast::{self, CreateMode, CreateSource, CreateTable, CreateView, TableName, TableSource};
use headrace_storage::{Catalog, ColumnSchema, Entry, SqlFunction, TableId, View};

use crate::commits::Committer;
use crate::definition::{
    as_standard_columns, declared_columns, empty_table, feed_columns, inherit, origin_of, plan_feed, selected_columns,
    view_header, with_keys_not_null,
};
use crate::insert::fill_new_table;
use crate::names::{catalog_with, find_entry, id_of, name_of, spelling, with_catalog};
use crate::sequences::{add_identity, sequence_of};
use crate::writing::{check_acyclic, write_by_name};

/// What to create, or `None` if there is nothing to do.
fn place_for(context: &Context, name: &TableName, mode: CreateMode, is_temporary: bool) -> Result<Option<TableId>> {
    let database = match (&name.database, is_temporary) {
        (Some(_), true) => bail!(BAD_ARGUMENTS, "A temporary table is in no database"),
        (None, true) => Catalog::TEMPORARY,
        (database, false) => database.as_ref().unwrap_or(&context.database),
    };
    let catalog = &context.catalog;
    let database = spelling(context, database, catalog.database_names()).unwrap_or(database);
    let alike = catalog.database(database)?.alike(&name.name);
    let existing = spelling(context, &name.name, alike.iter().map(|(candidate, _)| *candidate));
    match (mode, existing) {
        (CreateMode::Create, Some(taken)) => bail!(TABLE_ALREADY_EXISTS, "There is a table {taken} already"),
        (CreateMode::Replace, None) => bail!(UNKNOWN_TABLE, "There is no table {} to replace", name.name),
        (CreateMode::IfNotExists, Some(_)) => Ok(None),
        _ => Ok(Some(TableId::new(database, existing.unwrap_or(&name.name)))),
    }
}

pub(crate) async fn create_table(context: &Context, committer: &Committer<'_>, written: &CreateTable) -> Result<()> {
    let Some(id) = place_for(context, &written.name, written.mode, written.temporary)? else { return Ok(()) };
    let mut written = written.clone();
    let mut catalog = context.catalog.clone();
    written.columns.iter_mut().try_for_each(|column| add_identity(&mut catalog, &id.name, column))?;
    if let Some(CreateSource::Function(call)) = &written.source {
        return create_function_table(context, committer, &written, call).await;
    }
    let catalog = with_new_table(&with_catalog(context, catalog), id, &written).await?;
    committer.commit_tables(&catalog).await
}

async fn with_new_table(context: &Context, id: TableId, written: &CreateTable) -> Result<Catalog> {
    let mut statement = CreateTable { name: name_of(&id), mode: CreateMode::Create, source: None, ..written.clone() };
    let only_names = matches!(written.source, Some(CreateSource::Query { .. }))
        && written.columns.iter().all(|column| column.data_type.is_none() && column.default.is_none());
    let declared = if only_names { Vec::new() } else { with_keys_not_null(context, written) };
    let mut columns = declared_columns(context, &declared, &[]).await?;
    if written.feed.is_some() {
        return create_materialized_view(context, &id, statement, columns).await;
    }
    let mut plan = None;
    let mut implied = Vec::new();
    match &written.source {
        Some(CreateSource::Query { query, empty }) => {
            let planned = plan_query(context, query).await?;
            implied = selected_columns(query, &planned.header());
            if context.settings.create_as_select_nullable && written.storage == ast::Storage::default() {
                as_standard_columns(query, &mut implied);
            }
            if only_names && written.columns.len() > implied.len() {
                bail!(BAD_ARGUMENTS, "{} names are given for {} columns", written.columns.len(), implied.len());
            }
            implied.iter_mut().zip(&written.columns).for_each(|(column, named)| column.name.clone_from(&named.name));
            plan = if *empty { None } else { Some(planned) };
        }
        Some(CreateSource::Table(other)) => match find_entry(context, other) {
            Some(Entry::View(_)) => bail!(INCORRECT_QUERY, "{} is a view: write AS SELECT * FROM it", other.name),
            Some(Entry::Table(other)) => {
                implied = other.definition.columns.clone();
                inherit(&mut statement, &context.catalog.holder_of(other)?.definition.statement);
            }
            _ => {
                implied = describe(context, &TableSource::Table(other.clone()))
                    .await?
                    .iter()
                    .map(ColumnSchema::plain)
                    .collect()
            }
        },
        Some(CreateSource::Function(_)) | None => {}
    }
    if columns.is_empty() {
        columns = implied;
    }
    let mut catalog = catalog_with(context, &id, empty_table(context, statement, columns, origin_of(context)).await?)?;
    if let Some(plan) = plan {
        fill_new_table(context, &mut catalog, &id, plan).await?;
    }
    Ok(catalog)
}

/// `CREATE TABLE t AS numbers(10)` is a view of the call.
async fn create_function_table(
    context: &Context,
    committer: &Committer<'_>,
    written: &CreateTable,
    call: &ast::Expr,
) -> Result<()> {
    let query = headrace_sql::parse_query(&format!("SELECT * FROM {call}"))?;
    let name = written.name.clone();
    let mode = written.mode;
    let temporary = written.temporary;
    let columns = written.columns.clone();
    let comment = written.comment.clone();
    create_view(context, committer, &CreateView { name, mode, temporary, columns, query, comment, dictionary: None })
        .await
        .map_err(|error| error.without_span())
}

pub(crate) async fn create_view(context: &Context, committer: &Committer<'_>, written: &CreateView) -> Result<()> {
    let Some(id) = place_for(context, &written.name, written.mode, written.temporary)? else { return Ok(()) };
    let statement = CreateView { name: name_of(&id), mode: CreateMode::Create, ..written.clone() };
    let without_parameters = Context { parameters: None, ..context.clone() };
    let header = match plan_query(&without_parameters, &written.query).await {
        Ok(plan) => Some(view_header(context, &written.columns, plan.header()).await?),
        Err(error) if error.code().name == "UNKNOWN_QUERY_PARAMETER" => None,
        Err(error) => return Err(error),
    };
    let view = View { statement, home: context.database.clone(), header, dialect: context.settings.dialect };
    committer.commit_tables(&catalog_with(context, &id, Entry::View(Rc::new(view)))?).await
}

pub(crate) async fn create_database(
    context: &Context,
    committer: &Committer<'_>,
    name: &str,
    if_not_exists: bool,
    engine: Option<&ast::Engine>,
) -> Result<()> {
    if let Some(engine) = engine.filter(|engine| !["Atomic", "Memory", "Ordinary"].contains(&&*engine.name)) {
        bail!(NOT_IMPLEMENTED, "The database engine {} is not implemented", engine.name);
    }
    if context.catalog.has_database(name) && !if_not_exists {
        bail!(DATABASE_ALREADY_EXISTS, "There is a database {name} already");
    }
    committer
        .commit(&|session| {
            session.catalog.create_database(name);
            Ok(())
        })
        .await
}

pub(crate) async fn create_function(
    context: &Context,
    committer: &Committer<'_>,
    name: &str,
    mode: CreateMode,
    lambda: &ast::Lambda,
) -> Result<()> {
    fn calls(expr: &ast::Expr, name: &str) -> bool {
        expr.as_function().is_some_and(|call| call.name == name)
            || expr.children().into_iter().any(|child| calls(child, name))
    }
    let exists = context.catalog.functions().contains_key(name);
    if Registry::get().find(name).is_some() || (exists && mode == CreateMode::Create) {
        bail!(FUNCTION_ALREADY_EXISTS, "There is a function {name} already");
    }
    if calls(&lambda.body, name) {
        bail!(CANNOT_CREATE_RECURSIVE_FUNCTION, "The function {name} cannot call itself");
    }
    if exists && mode == CreateMode::IfNotExists {
        return Ok(());
    }
    committer
        .commit(&|session| {
            session
                .catalog
                .functions_mut()
                .insert(name.into(), SqlFunction { lambda: lambda.clone(), dialect: context.settings.dialect });
            Ok(())
        })
        .await
}

async fn create_materialized_view(
    context: &Context,
    id: &TableId,
    mut statement: CreateTable,
    declared: Vec<ColumnSchema>,
) -> Result<Catalog> {
    for target in statement.feed.iter_mut().flat_map(|feed| &mut feed.to) {
        target.name = id_of(context, target).name;
    }
    let origin = origin_of(context);
    let selected = feed_columns(context, &statement, &origin).await?;
    let populating = statement.feed.as_mut().and_then(|feed| std::mem::take(&mut feed.populate).then(|| feed.clone()));
    let columns = if declared.is_empty() { selected } else { declared };
    let mut catalog = catalog_with(context, id, empty_table(context, statement, columns, origin.clone()).await?)?;
    check_acyclic(&catalog, id)?;
    if let Some(feed) = populating {
        let plan = plan_feed(context, &feed, &origin, &context.catalog).await?;
        write_by_name(context, &mut catalog, id, plan, &context.execution).await?;
    }
    Ok(catalog)
}

pub(crate) async fn create_sequence(
    context: &Context,
    committer: &Committer<'_>,
    name: &str,
    mode: CreateMode,
    options: &ast::SequenceOptions,
) -> Result<()> {
    let mut catalog = context.catalog.clone();
    let name = match (context.catalog.sequence(name), mode) {
        (Ok(_), CreateMode::IfNotExists) => return Ok(()),
        (Ok(_), CreateMode::Create) => bail!(TABLE_ALREADY_EXISTS, "There is a sequence {name} already"),
        (found, _) => found.map_or(name, |(spelled, _)| spelled),
    };
    catalog.sequences_mut().insert(name.into(), sequence_of(options, false)?);
    committer.commit_tables(&catalog).await
}
