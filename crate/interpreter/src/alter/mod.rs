//! ALTER TABLE, DELETE FROM and UPDATE. Each command makes a new table out of the last, and only the end is committed.

mod columns;
mod draft;
mod elements;
mod partitions;
mod rows;

use std::borrow::Cow;

use columns::{add_column, change_column, check_views_of};
use draft::Draft;
use headrace_columns::{Result, bail};
use headrace_planner::Context;
use headrace_sql::ast::{Alter, AlterCommand, ElementChange, ElementKind, TableElement};
use headrace_storage::{Catalog, ColumnSchema, Entry, StoredTable};
pub(crate) use partitions::partition_id;
use partitions::{split_parts, transfer_partition};
pub(crate) use rows::{assigned_values, check_changed_parts};
use rows::{delete, reshape, update};

use crate::commits::Committer;
use crate::definition::feed_columns;
use crate::expiry::without_expired;
use crate::names::{entry_named, find_entry, holder_of, id_of, with_catalog};
use crate::sequences::add_identity;
use crate::writing::check_acyclic;

/// The command, after adding the sequence that a new identity column needs.
fn with_identity<'a>(catalog: &mut Catalog, table: &str, command: &'a AlterCommand) -> Result<Cow<'a, AlterCommand>> {
    let mut command = Cow::Borrowed(command);
    if matches!(*command, AlterCommand::Add { .. })
        && let AlterCommand::Add { element, .. } = command.to_mut()
        && let TableElement::Column(column, _) = &mut **element
    {
        add_identity(catalog, table, column)?;
    }
    Ok(command)
}

pub(crate) async fn run_alter(
    context: &Context,
    committer: &Committer<'_>,
    Alter { table: name, if_exists, commands }: &Alter,
) -> Result<()> {
    if *if_exists && find_entry(context, name).is_none() {
        return Ok(());
    }
    if matches!(entry_named(context, name)?, Entry::View(_)) {
        bail!(NOT_IMPLEMENTED, "{} is a view: change it with CREATE OR REPLACE VIEW", name.name);
    }
    let mut catalog = context.catalog.clone();
    let mut blank = Vec::new();
    check_renames(commands)?;
    for command in commands {
        let command = &*with_identity(&mut catalog, &name.name, command)?;
        let is_about_rows = matches!(
            command,
            AlterCommand::Update { .. }
                | AlterCommand::Delete { .. }
                | AlterCommand::DropPartition(_)
                | AlterCommand::TransferPartition { .. }
        );
        let id = if is_about_rows { holder_of(context, name)?.0 } else { id_of(context, name) };
        // What has expired must not come back because its time or its rule changes.
        let table = without_expired(context, StoredTable::clone(catalog.table(&id)?), &[]).await?;
        let changed = match command {
            AlterCommand::Update { assignments, partition, condition } => {
                update(context, &table, assignments, partition, condition).await?
            }
            AlterCommand::Delete { partition, condition } => delete(context, &table, partition, condition).await?,
            AlterCommand::MaterializeTtl => table.clone(),
            AlterCommand::DropPartition(partition) => {
                table.with_parts(split_parts(context, &table, partition).await?.1)
            }
            AlterCommand::TransferPartition { transfer, partition, other } => {
                transfer_partition(context, &mut catalog, &id, *transfer, partition, other).await?
            }
            _ => redefine(&with_catalog(context, catalog.clone()), &table, command, &blank).await?,
        };
        if !matches!(command, AlterCommand::Delete { .. }) {
            check_changed_parts(&with_catalog(context, catalog.clone()), &table, &changed).await?;
        }
        if matches!(command, AlterCommand::Add { .. }) {
            let is_added =
                |column: &&ColumnSchema| table.definition.columns.iter().all(|existing| existing.name != column.name);
            let added = changed.definition.columns.iter().filter(is_added);
            blank.extend(added.filter(|column| column.default.is_none()).map(|column| column.name.clone()));
        } else {
            blank.clear();
        }
        catalog.set(&id.database, &id.name, Some(changed.into()))?;
    }
    if commands.iter().any(|command| matches!(command, AlterCommand::ModifyQuery(_))) {
        check_acyclic(&catalog, &id_of(context, name))?;
    }
    check_views_of(context, &id_of(context, name), &catalog).await?;
    committer.commit_tables(&catalog).await
}

/// ClickHouse does not take commands in their order, so which column an UPDATE would mean is in doubt.
fn check_renames(commands: &[AlterCommand]) -> Result<()> {
    let renames =
        |command: &AlterCommand| matches!(command, AlterCommand::Change { change: ElementChange::Rename(_), .. });
    if commands.iter().any(renames) && commands.iter().any(|command| matches!(command, AlterCommand::Update { .. })) {
        bail!(NOT_IMPLEMENTED, "UPDATE and RENAME COLUMN in one ALTER are not implemented: write two statements");
    }
    Ok(())
}

/// The `blank` columns have the same value in every row.
async fn redefine(
    context: &Context,
    table: &StoredTable,
    command: &AlterCommand,
    blank: &[String],
) -> Result<StoredTable> {
    let mut draft = Draft::of(table);
    let mut partition = None;
    match command {
        AlterCommand::Add { element, if_not_exists } => match &**element {
            TableElement::Column(column, place) => {
                add_column(context, &mut draft, column, place.as_ref(), *if_not_exists).await?
            }
            other => draft.add_element(other, *if_not_exists)?,
        },
        AlterCommand::Change { kind: ElementKind::Column, name, if_exists, change } => {
            partition = change_column(context, &mut draft, table, name, *if_exists, change).await?;
        }
        AlterCommand::Change { kind, name, if_exists, change } => {
            draft.change_element(*kind, name, *if_exists, change)?
        }
        AlterCommand::ModifyOrderBy(key) => draft.extend_key(key, table.definition.engine, blank)?,
        AlterCommand::ModifySettings(changes) => draft.change_settings(changes),
        AlterCommand::ModifyTtl(rules) => draft.statement.storage.ttl.clone_from(rules),
        AlterCommand::ModifyComment(comment) => {
            draft.statement.comment = Some(comment.clone()).filter(|text| !text.is_empty())
        }
        AlterCommand::ModifyQuery(query) => {
            let Some(feed) = &mut draft.statement.feed else {
                bail!(NOT_IMPLEMENTED, "Only a materialized view has a query to modify")
            };
            (feed.query, feed.dialect) = (query.clone(), Some(context.settings.dialect));
            let fills_another = feed.to.is_some();
            let selected = feed_columns(context, &draft.statement, &table.definition.origin).await?;
            if fills_another {
                draft.columns = selected.into_iter().map(|column| (column, None)).collect();
            } else if let Some(ColumnSchema { name, .. }) =
                selected.iter().find(|column| draft.position(&column.name).is_none())
            {
                bail!(NO_SUCH_COLUMN_IN_TABLE, "The view has no column {name}");
            }
        }
        _ => bail!(LOGICAL_ERROR, "A command about rows was taken for one about the definition"),
    }
    reshape(context, table, draft, partition).await
}

/// The table with other columns, each with whether it keeps the values of the column of its name.
pub(crate) async fn with_columns(
    context: &Context,
    table: &StoredTable,
    columns: Vec<(ColumnSchema, bool)>,
) -> Result<StoredTable> {
    let with_source = |(column, keeps_values): (ColumnSchema, bool)| {
        let source = if keeps_values { table.definition.position_in_header(&column.name) } else { None };
        (column, source)
    };
    let draft = Draft { columns: columns.into_iter().map(with_source).collect(), ..Draft::of(table) };
    reshape(context, table, draft, None).await
}
