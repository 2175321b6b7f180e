//! DROP and TRUNCATE.

use headrace_columns::{Result, bail, codes};
use headrace_planner::{Context, describe};
use headrace_sql::ast::{Alter, AlterCommand, ElementChange, ElementKind, TableName, TableSource};
use headrace_storage::{Catalog, Entry, TableId};

use crate::alter::run_alter;
use crate::commits::Committer;
use crate::definition::change_references;
use crate::integrity::check_keys;
use crate::names::{catalog_with, find_entry, id_of, name_of, spelling, stored_table};
use crate::sequences::user_of;

pub(crate) async fn drop_tables(
    context: &Context,
    committer: &Committer<'_>,
    names: &[TableName],
    if_exists: bool,
    temporary: bool,
    view: bool,
    cascade: bool,
) -> Result<()> {
    let mut catalog = context.catalog.clone();
    for name in names {
        let mut id = id_of(context, name);
        if temporary {
            id.database = Catalog::TEMPORARY.into();
        }
        match context.catalog.get(&id.database, &id.name) {
            Ok(Entry::Table(table)) if view && table.definition.feed.is_none() => {
                bail!(INCORRECT_QUERY, "{} is a table, not a view", name.name)
            }
            Ok(_) => catalog.set(&id.database, &id.name, None)?,
            Err(_) if if_exists => continue,
            Err(error) => return Err(error.at(name.span)),
        }
        if cascade {
            change_references(&mut catalog, &id, &|_| false)?;
        }
    }
    if cascade {
        drop_broken_views(context, &mut catalog).await?;
    }
    committer.commit_tables(&catalog).await
}

/// Drops the views that have lost a table.
async fn drop_broken_views(context: &Context, changed: &mut Catalog) -> Result<()> {
    let after = Context { catalog: changed.clone(), ..context.clone() };
    for (database, name, _) in after.catalog.entries().filter(|(.., entry)| entry.as_table().is_none()) {
        let view = TableSource::Table(name_of(&TableId::new(database, name)));
        let is_broken = describe(&after, &view).await.is_err_and(|error| error.code() == codes::UNKNOWN_TABLE);
        if is_broken && describe(context, &view).await.is_ok() {
            changed.set(database, name, None)?;
        }
    }
    Ok(())
}

/// An index belongs to a table, and a unique one is a key of it.
pub(crate) async fn drop_index(
    context: &Context,
    committer: &Committer<'_>,
    name: &TableName,
    if_exists: bool,
) -> Result<()> {
    let database = name.database.as_ref().unwrap_or(&context.database);
    let mut found = context.catalog.entries().filter_map(|(within, table, entry)| {
        if within != database && within != Catalog::TEMPORARY {
            return None;
        }
        let statement = &entry.as_table()?.definition.statement;
        let index = spelling(context, &name.name, statement.indexes.iter().map(|index| index.name.as_str()));
        let keys = statement.keys.iter().filter(|key| key.is_unique()).map(|key| key.name.as_str());
        let key = spelling(context, &name.name, keys).map(|key| (ElementKind::Constraint, key));
        Some((TableId::new(within, table), index.map(|index| (ElementKind::Index, index)).or(key)?))
    });
    match (found.next(), found.next()) {
        (Some((id, (kind, name))), None) => {
            let command = AlterCommand::Change { kind, name: name.into(), if_exists, change: ElementChange::Drop };
            run_alter(context, committer, &Alter { table: name_of(&id), if_exists, commands: vec![command] }).await
        }
        (Some(_), _) => bail!(BAD_ARGUMENTS, "Several tables have an index {name}: drop it with ALTER TABLE"),
        (None, _) if if_exists => Ok(()),
        (None, _) => bail!(BAD_ARGUMENTS, "There is no index {name}"),
    }
}

pub(crate) async fn drop_database(
    context: &Context,
    committer: &Committer<'_>,
    name: &str,
    if_exists: bool,
    must_be_empty: bool,
) -> Result<()> {
    if name == Catalog::SYSTEM || name == Catalog::TEMPORARY {
        bail!(BAD_ARGUMENTS, "The database {name} cannot be dropped");
    }
    match context.catalog.database(name) {
        Ok(tables) if must_be_empty && !tables.is_empty() => {
            bail!(HAVE_DEPENDENT_OBJECTS, "The schema {name} has tables: drop it with CASCADE")
        }
        Err(error) if !if_exists => return Err(error),
        _ => {}
    }
    let mut changed = context.catalog.clone();
    changed.drop_database(name);
    check_keys(context, &changed).await?;
    committer
        .commit(&|session| {
            session.catalog.drop_database(name);
            Ok(())
        })
        .await
}

pub(crate) async fn drop_function(
    context: &Context,
    committer: &Committer<'_>,
    name: &str,
    if_exists: bool,
) -> Result<()> {
    if !if_exists && !context.catalog.functions().contains_key(name) {
        bail!(UNKNOWN_FUNCTION, "No function {name} has been created");
    }
    committer
        .commit(&|session| {
            session.catalog.functions_mut().remove(name);
            Ok(())
        })
        .await
}

pub(crate) async fn truncate(
    context: &Context,
    committer: &Committer<'_>,
    name: &TableName,
    if_exists: bool,
) -> Result<()> {
    if if_exists && find_entry(context, name).is_none() {
        return Ok(());
    }
    let table = stored_table(context, name)?;
    committer.commit_tables(&catalog_with(context, &id_of(context, name), table.with_parts(Vec::new()))?).await
}

pub(crate) async fn drop_sequence(
    context: &Context,
    committer: &Committer<'_>,
    name: &str,
    if_exists: bool,
) -> Result<()> {
    let mut catalog = context.catalog.clone();
    let name = match context.catalog.sequence(name) {
        Err(_) if if_exists => return Ok(()),
        found => found?.0,
    };
    if let Some(table) = user_of(&catalog, name) {
        bail!(HAVE_DEPENDENT_OBJECTS, "The table {table} takes a default from the sequence {name}");
    }
    catalog.sequences_mut().remove(name);
    committer.commit_tables(&catalog).await
}
