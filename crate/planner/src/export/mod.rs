//! `EXPLAIN json = 1`: a statement with its names and types resolved, as JSON. web/src/translation writes ClickHouse's
//! SQL from it, and has the shape in `plan.ts`.
//!
//! It depends on the columns of tables, and never on their rows. So empty tables can stand in for those of a server.

mod json;
mod steps;

use std::sync::Arc;

use headrace_columns::{Error, Result, bail, watch};
use headrace_sql::ast::{
    self, Alter, AlterCommand, ColumnDef, CreateSource, ElementChange, ElementKind, InsertSource, Partition, Query,
    StatementKind, TableElement, TableName,
};
use json::{list, object, text};

use crate::Context;
use crate::analyzer::{Analyzer, Need};
use crate::optimizer::optimize_without_statistics;
use crate::plan::Plan;

pub(crate) fn export(context: &Context, statement: &ast::Statement) -> Result<String> {
    let plan = |query: &Query| {
        let mut plan = plan_without_running(context, query)?;
        optimize_without_statistics(&mut plan)?;
        Ok::<_, Error>(("plan", steps::plan(&plan)))
    };
    let table = |name: &TableName| {
        let id = context.catalog.resolve(name, &context.database, &context.settings);
        ("table", list([&id.database, &id.name], |part| text(part)))
    };
    // Without assignments it is a DELETE.
    let mutation = |name: &TableName, condition: &ast::Expr, assignments: &[(String, ast::Expr)]| {
        let selected = [condition].into_iter().chain(assignments.iter().map(|(_, value)| value)).cloned().collect();
        let members =
            vec![table(name), ("columns", list(assignments, |(name, _)| text(name))), plan(&select(name, selected))?];
        Ok::<_, Error>((if assignments.is_empty() { "delete" } else { "update" }, members))
    };
    let (kind, mut members) = match &statement.kind {
        StatementKind::Query(query) => ("select", vec![plan(query)?]),
        StatementKind::Insert(insert) if insert.on_conflict.is_none() && insert.returning.is_empty() => {
            let Some(names) = insert.columns.iter().map(ast::Expr::as_name).collect::<Option<Vec<_>>>() else {
                bail!(NOT_IMPLEMENTED, "A matcher among the columns of INSERT is not implemented here");
            };
            let mut members = vec![table(&insert.table), ("columns", list(names, text))];
            if let InsertSource::Query(query) = &insert.source {
                members.push(plan(query)?);
            }
            ("insert", members)
        }
        StatementKind::CreateTable(create) if is_plain_table(create) => {
            let mut members = vec![
                table(&create.name),
                ("mode", text(&format!("{:?}", create.mode))),
                ("storage", text(&create.storage.to_string())),
            ];
            if let Some(CreateSource::Query { query, empty: false }) = &create.source {
                members.push(plan(query)?);
            }
            ("create", members)
        }
        StatementKind::Alter(alter) if let Alter { table: name, if_exists: false, commands } = &**alter => {
            match &commands[..] {
                [AlterCommand::Update { assignments, partition: Partition::All, condition }] => {
                    mutation(name, condition, assignments)?
                }
                [AlterCommand::Delete { partition: Partition::All, condition }] => mutation(name, condition, &[])?,
                [AlterCommand::Add { element, .. }] if matches!(&**element, TableElement::Column(column, None) if is_plain_column(column)) => {
                    ("addColumn", vec![table(name)])
                }
                [
                    AlterCommand::Change {
                        kind: ElementKind::Column,
                        change: ElementChange::Drop | ElementChange::Rename(_),
                        ..
                    },
                ] => ("same", vec![("sql", text(&statement.to_string()))]),
                _ => ("other", Vec::new()),
            }
        }
        StatementKind::Change(change) if let Some(assignments) = plain_assignments(change) => {
            let always = ast::Expr::literal(ast::Literal::Bool(true), Default::default());
            mutation(&change.table, change.condition.as_ref().unwrap_or(&always), &assignments)?
        }
        other if means_the_same(other) => ("same", vec![("sql", text(&statement.to_string()))]),
        _ => ("other", Vec::new()),
    };
    members.push(("kind", text(kind)));
    Ok(object(members))
}

/// The assignments of an UPDATE, or an empty list for a DELETE, if the statement has no clause but SET and WHERE.
fn plain_assignments(change: &ast::Change) -> Option<Vec<(String, ast::Expr)>> {
    let is_plain =
        change.with.is_empty() && change.alias.is_none() && change.source.is_none() && change.returning.is_empty();
    match &change.kind {
        ast::ChangeKind::Delete if is_plain => Some(Vec::new()),
        ast::ChangeKind::Update(all) if is_plain => {
            all.iter().map(|(name, value)| Some((name.clone(), value.clone()?))).collect()
        }
        _ => None,
    }
}

/// Whether the statement means the same in both dialects, because it has no expression and no type.
fn means_the_same(statement: &StatementKind) -> bool {
    match statement {
        StatementKind::Show(show) => show.where_clause.is_none(),
        StatementKind::DropTables { cascade: false, .. }
        | StatementKind::DropDatabase { must_be_empty: false, .. }
        | StatementKind::CreateDatabase { .. }
        | StatementKind::Truncate { .. }
        | StatementKind::RenameTables { .. }
        | StatementKind::RenameDatabase { .. }
        | StatementKind::ShowCreateTable(_)
        | StatementKind::ShowCreateDatabase(_)
        | StatementKind::Describe(ast::TableSource::Table(_))
        | StatementKind::ExistsTable { .. }
        | StatementKind::ExistsDatabase(_) => true,
        _ => false,
    }
}

/// Whether its name, its type and perhaps a literal default say all about it.
fn is_plain_column(column: &ColumnDef) -> bool {
    let is_plain =
        |default: &ast::ColumnDefault| default.kind == ast::DefaultKind::Default && default.expr.as_literal().is_some();
    column.identity.is_none()
        && column.ttl.is_none()
        && column.comment.is_none()
        && column.codecs.is_empty()
        && column.default.as_ref().is_none_or(is_plain)
}

fn is_plain_table(create: &ast::CreateTable) -> bool {
    let is_key_enforced = create.storage.engine.is_none() && create.storage.primary_key.is_some();
    create.columns.iter().all(is_plain_column)
        && matches!(create.source, None | Some(CreateSource::Query { .. }))
        && !create.temporary
        && !is_key_enforced
        && create.feed.is_none()
        && create.comment.is_none()
        && create.storage.ttl.is_empty()
        && create.keys.len() + create.constraints.len() + create.indexes.len() + create.projections.len() == 0
}

fn select(table: &TableName, projection: Vec<ast::Expr>) -> Query {
    let first = ast::TableExpr::of(ast::TableSource::Table(table.clone()));
    ast::Select { projection, from: Some(ast::FromClause { first, joins: Vec::new() }), ..Default::default() }.into()
}

/// Refuses a query that cannot be analyzed without reading something.
fn plan_without_running(context: &Context, query: &ast::Query) -> Result<Plan> {
    let inputs = Default::default();
    let mut analyzer = Analyzer::new(context, &inputs);
    let plan = watch::under(Arc::new(context.execution.clone()), || analyzer.plan(query));
    match analyzer.into_needs().first() {
        None => plan,
        Some(Need::Table(_)) => bail!(NOT_IMPLEMENTED, "Reading a file or another server is not implemented here"),
        Some(Need::Values { .. }) => {
            bail!(NOT_IMPLEMENTED, "A type or a LIMIT that depends on a subquery is not implemented here")
        }
    }
}
