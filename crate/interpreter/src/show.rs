//! SHOW, DESCRIBE and EXISTS.

use headrace_columns::{DataType, Result, Value, quote_string};
use headrace_planner::Context;
use headrace_sql::ast::{Query, Show, ShowKind, TableName, TableSource};
use headrace_sql::{ast, for_dialect, parse_query, quote_identifier};
use headrace_storage::{Catalog, ColumnSchema};

use crate::names::{entry_named, find_entry, id_of};
use crate::output::Output;
use crate::system::create_statement;
use crate::system_rows::{block, columns_of, default_of, text};

const DESCRIPTION: [&str; 7] =
    ["name", "type", "default_type", "default_expression", "comment", "codec_expression", "ttl_expression"];

/// As a SELECT from a system table.
pub(crate) async fn run_show(context: &Context, output: &Output<'_>, show: &Show) -> Result<()> {
    let (source, searched) = match &show.what {
        ShowKind::Databases => ("name FROM system.databases WHERE 1".into(), "name"),
        ShowKind::Dictionaries => {
            ("name FROM system.tables WHERE engine = 'Dictionary' AND database = currentDatabase()".into(), "name")
        }
        ShowKind::Functions => ("* FROM system.functions WHERE 1".into(), "name"),
        ShowKind::Settings { changed } => {
            (format!("name, type, value FROM system.settings WHERE changed >= {}", u8::from(*changed)), "name")
        }
        ShowKind::Tables { database, temporary } => {
            let database = if *temporary { Catalog::TEMPORARY } else { database.as_ref().unwrap_or(&context.database) };
            context.catalog.database(database)?;
            (format!("name FROM system.tables WHERE database = {}", quote_string(database)), "name")
        }
        ShowKind::Columns(table) => {
            entry_named(context, table)?;
            let columns = "name AS field, type, if(position(type, 'Nullable(') IN (1, 16), 'YES', 'NO') AS `null`, \
                if(is_in_sorting_key, 'PRI SOR', '') AS key, nullIf(default_expression, '') AS default, '' AS extra";
            let id = id_of(context, table);
            let database = quote_string(&id.database);
            let name = quote_string(&id.name);
            (format!("{columns} FROM system.columns WHERE database = {database} AND table = {name}"), "field")
        }
    };
    let like = show.like.as_ref().map_or(String::new(), |like| {
        let operator = format!(
            "{}{}",
            if like.negated { "NOT " } else { "" },
            if like.case_insensitive { "ILIKE" } else { "LIKE" }
        );
        format!(" AND {searched} {operator} {}", quote_string(&like.pattern))
    });
    let mut query = parse_query(&format!("SELECT {source}{like} ORDER BY {searched}"))?;
    if let Query::Select(select) = &mut query {
        let conditions = select.where_clause.take().into_iter().chain(show.where_clause.clone());
        select.where_clause = conditions.reduce(|a, b| ast::Expr::call("and", vec![a, b], Default::default()));
        select.limit = show.limit.clone();
    }
    output.send_query(&query).await.map_err(|error| error.without_span())
}

async fn send_statement(output: &Output<'_>, statement: &str) -> Result<()> {
    output.send_block(block(&[("statement", DataType::String)], vec![vec![text(statement)]])).await
}

pub(crate) async fn show_create_table(context: &Context, output: &Output<'_>, name: &TableName) -> Result<()> {
    send_statement(output, &for_dialect(&create_statement(entry_named(context, name)?), context.settings.dialect)).await
}

pub(crate) async fn show_create_database(context: &Context, output: &Output<'_>, name: &str) -> Result<()> {
    context.catalog.database(name)?;
    send_statement(output, &format!("CREATE DATABASE {}\nENGINE = Memory", quote_identifier(name))).await
}

pub(crate) async fn describe_table(context: &Context, output: &Output<'_>, source: &TableSource) -> Result<()> {
    let entry = if let TableSource::Table(name) = source { find_entry(context, name) } else { None };
    let columns = match entry {
        Some(entry) => columns_of(entry),
        None => headrace_planner::describe(context, source).await?.iter().map(ColumnSchema::plain).collect(),
    };
    let row_of = |column: &ColumnSchema| {
        let [kind, default] = default_of(column);
        let codecs = column.codecs.iter().map(ToString::to_string).collect::<Vec<_>>();
        vec![
            text(&column.name),
            text(column.type_name()),
            kind,
            default,
            text(&column.comment),
            text(codecs.join(", ")),
            text(column.ttl.as_ref().map_or(String::new(), ToString::to_string)),
        ]
    };
    output
        .send_block(block(&DESCRIPTION.map(|name| (name, DataType::String)), columns.iter().map(row_of).collect()))
        .await
}

pub(crate) async fn exists_table(
    context: &Context,
    output: &Output<'_>,
    name: &TableName,
    must_be_view: bool,
) -> Result<()> {
    send_flag(
        output,
        find_entry(context, name)
            .is_some_and(|entry| !must_be_view || entry.as_table().is_none_or(|table| table.definition.feed.is_some())),
    )
    .await
}

pub(crate) async fn send_flag(output: &Output<'_>, flag: bool) -> Result<()> {
    output.send_block(block(&[("result", DataType::UInt8)], vec![vec![Value::UInt(flag.into())]])).await
}
