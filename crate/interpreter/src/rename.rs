//! RENAME and EXCHANGE.

use std::rc::Rc;
use std::sync::Arc;

use headrace_columns::{Result, bail};
use headrace_planner::Context;
use headrace_sql::ast::{KeyKind, TableName};
use headrace_storage::{Catalog, Entry, StoredTable, TableDefinition, TableId, View};

use crate::commits::Committer;
use crate::definition::change_references;
use crate::definition::feed_of;
use crate::integrity::check_keys;
use crate::names::name_of;

/// The entry under another name. `moved` gives the new name of a database that it refers to without naming it.
fn renamed(entry: &Entry, id: &TableId, moved: &dyn Fn(&mut String)) -> Result<Entry> {
    let name = name_of(id);
    Ok(match entry {
        Entry::Table(table) => {
            let mut definition = TableDefinition::clone(&table.definition);
            definition.statement.name = name;
            moved(&mut definition.origin.database);
            for key in &mut definition.statement.keys {
                if let KeyKind::Foreign { table, .. } = &mut key.kind {
                    table.database.iter_mut().for_each(moved);
                }
            }
            definition.feed = feed_of(&definition.statement, &definition.origin.database)?;
            StoredTable { definition: Arc::new(definition), parts: table.parts.clone() }.into()
        }
        Entry::View(view) => {
            let mut view = View::clone(view);
            view.statement.name = name;
            moved(&mut view.home);
            Entry::View(Rc::new(view))
        }
    })
}

pub(crate) async fn rename_tables(
    context: &Context,
    committer: &Committer<'_>,
    pairs: &[(TableName, TableName)],
    exchange: bool,
) -> Result<()> {
    let mut catalog = context.catalog.clone();
    for (from, to) in pairs {
        let id_of = |name: &TableName| catalog.resolve(name, &context.database, &context.settings);
        let (old, mut new) = (id_of(from), id_of(to));
        // Only the letter case changes.
        if old == new && !exchange {
            new.name.clone_from(&to.name);
        }
        if old.database == Catalog::TEMPORARY && to.database.is_none() && !exchange {
            new.database.clone_from(&old.database);
        }
        if (old.database == Catalog::TEMPORARY) != (new.database == Catalog::TEMPORARY) {
            bail!(NOT_IMPLEMENTED, "A temporary table cannot trade names with one that lasts");
        }
        let entry =
            renamed(catalog.get(&old.database, &old.name).map_err(|error| error.at(from.span))?, &new, &|_| {})?;
        let other = match catalog.get(&new.database, &new.name) {
            Ok(_) if !exchange => bail!(TABLE_ALREADY_EXISTS, "There is a table {} already", new.name),
            Ok(other) => Some(renamed(other, &old, &|_| {})?),
            Err(error) if exchange => return Err(error.at(to.span)),
            Err(_) => None,
        };
        catalog.set(&old.database, &old.name, other)?;
        catalog.set(&new.database, &new.name, Some(entry))?;
        if !exchange {
            change_references(&mut catalog, &old, &|parent| {
                *parent = name_of(&new);
                true
            })?;
        }
    }
    committer.commit_tables(&catalog).await
}

pub(crate) async fn rename_database(context: &Context, committer: &Committer<'_>, name: &str, to: &str) -> Result<()> {
    let catalog = &context.catalog;
    if name == Catalog::SYSTEM || name == Catalog::TEMPORARY {
        bail!(BAD_ARGUMENTS, "The database {name} cannot be renamed");
    }
    if catalog.has_database(to) {
        bail!(DATABASE_ALREADY_EXISTS, "There is a database {to} already");
    }
    let moved = |database: &mut String| {
        if database == name {
            to.clone_into(database);
        }
    };
    let under_new_name = |(table, entry)| Ok((table, renamed(entry, &TableId::new(to, table), &moved)?));
    let entries: Vec<_> = catalog.database(name)?.entries().into_iter().map(under_new_name).collect::<Result<_>>()?;
    let mut without = catalog.clone();
    without.drop_database(name);
    check_keys(context, &without).await?;
    committer
        .commit(&|session| {
            session.catalog.drop_database(name);
            session.catalog.create_database(to);
            entries.iter().try_for_each(|(table, entry)| session.catalog.set(to, table, Some(entry.clone())))
        })
        .await
}
