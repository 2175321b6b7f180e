//! Picking the function that runs a statement.

use std::pin::Pin;
use std::sync::Arc;

use headrace_columns::{Block, Result, bail, modules};
use headrace_planner::{Context, apply_settings};
use headrace_sql::ast::{Statement, StatementKind};

use crate::alter::run_alter;
use crate::change::{insert_staged, run_change};
use crate::commits::Committer;
use crate::create::{create_database, create_function, create_sequence, create_table, create_view};
use crate::drop::{drop_database, drop_function, drop_index, drop_sequence, drop_tables, truncate};
use crate::insert::run_insert;
use crate::names::entry_named;
use crate::optimize::run_optimize;
use crate::output::Output;
use crate::rename::{rename_database, rename_tables};
use crate::show::{describe_table, exists_table, run_show, send_flag, show_create_database, show_create_table};
use crate::transaction::{begin, end_transaction};

/// Gives the rows of RETURNING, which are to be sent once the write no longer holds other calls up.
/// `sql` is the text that the statement's spans point into.
pub(crate) async fn execute_query(
    context: &Context,
    committer: &Committer<'_>,
    output: &Output<'_>,
    sql: &str,
    statement: &Statement,
) -> Result<Option<Block>> {
    if let StatementKind::Query(query) = &statement.kind {
        return output.send_query(query).await.map(|()| None);
    }
    // Behind a pointer, the code of other statements is not inlined into the path that every query takes.
    let other: Pin<Box<dyn Future<Output = _> + '_>> =
        Box::pin(execute_everyday(context, committer, output, sql, statement));
    other.await
}

/// Runs the statements that need no module, and passes all others through the gate of theirs.
async fn execute_everyday(
    context: &Context,
    committer: &Committer<'_>,
    output: &Output<'_>,
    sql: &str,
    statement: &Statement,
) -> Result<Option<Block>> {
    match &statement.kind {
        StatementKind::Insert(insert) if insert.on_conflict.is_none() && insert.returning.is_empty() => {
            run_insert(context, committer, sql, insert).await
        }
        StatementKind::CreateTable(create) => create_table(context, committer, create).await,
        StatementKind::DropTables { names, if_exists, temporary, view, cascade } => {
            drop_tables(context, committer, names, *if_exists, *temporary, *view, *cascade).await
        }
        StatementKind::Begin => begin(committer),
        StatementKind::Commit => end_transaction(committer, true).await,
        StatementKind::Rollback => end_transaction(committer, false).await,
        StatementKind::Set(changes) => {
            committer.commit_in_memory(&|session| apply_settings(Arc::make_mut(&mut session.settings), changes))
        }
        _ => return modules::Statements::run_async(|| execute_rare(context, committer, output, sql, statement)).await,
    }
    .map(|()| None)
}

/// This match is behind the gate with its arms, so the core pays nothing for a statement that is listed here.
async fn execute_rare(
    context: &Context,
    committer: &Committer<'_>,
    output: &Output<'_>,
    sql: &str,
    statement: &Statement,
) -> Result<Option<Block>> {
    match &statement.kind {
        StatementKind::Explain(explain) => output.send_block(headrace_planner::explain(context, explain).await?).await,
        StatementKind::Insert(insert) => {
            return insert_staged(context, committer, sql, insert).await;
        }
        StatementKind::Change(change) => return run_change(context, committer, change).await,
        StatementKind::Analyze(table) => table.iter().try_for_each(|name| entry_named(context, name).map(drop)),
        StatementKind::CreateSequence { name, mode, options } => {
            create_sequence(context, committer, name, *mode, options).await
        }
        StatementKind::DropSequence { name, if_exists } => drop_sequence(context, committer, name, *if_exists).await,
        StatementKind::DropIndex { name, if_exists } => drop_index(context, committer, name, *if_exists).await,
        StatementKind::Optimize(optimize) => run_optimize(context, committer, optimize).await,
        StatementKind::CreateView(create) => create_view(context, committer, create).await,
        StatementKind::CreateDatabase { name, if_not_exists, engine } => {
            create_database(context, committer, name, *if_not_exists, engine.as_ref()).await
        }
        StatementKind::CreateFunction { name, mode, lambda } => {
            create_function(context, committer, name, *mode, lambda).await
        }
        StatementKind::DropDatabase { name, if_exists, must_be_empty } => {
            drop_database(context, committer, name, *if_exists, *must_be_empty).await
        }
        StatementKind::DropFunction { name, if_exists } => drop_function(context, committer, name, *if_exists).await,
        StatementKind::Truncate { table, if_exists } => truncate(context, committer, table, *if_exists).await,
        StatementKind::Alter(alter) => run_alter(context, committer, alter).await,
        StatementKind::RenameTables { pairs, exchange } => rename_tables(context, committer, pairs, *exchange).await,
        StatementKind::RenameDatabase { name, to } => rename_database(context, committer, name, to).await,
        StatementKind::Use(name) => use_database(context, committer, name),
        StatementKind::Show(show) => run_show(context, output, show).await,
        StatementKind::ShowCreateTable(name) => show_create_table(context, output, name).await,
        StatementKind::ShowCreateDatabase(name) => show_create_database(context, output, name).await,
        StatementKind::Describe(source) => describe_table(context, output, source).await,
        StatementKind::ExistsTable { table, view } => exists_table(context, output, table, *view).await,
        StatementKind::ExistsDatabase(name) => send_flag(output, context.catalog.has_database(name)).await,
        _ => bail!(LOGICAL_ERROR, "No function runs this kind of statement"),
    }
    .map(|()| None)
}

fn use_database(context: &Context, committer: &Committer<'_>, name: &str) -> Result<()> {
    context.catalog.database(name)?;
    committer.commit_in_memory(&|session| {
        name.clone_into(&mut session.database);
        Ok(())
    })
}
