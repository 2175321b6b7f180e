//! ALTER TABLE, DELETE FROM and UPDATE. Each command makes a new table out of the last, and only the end is committed.

mod columns;
mod elements;
mod partitions;
mod rows;

use std::borrow::Cow;

use headrace_columns::{Result, bail};
use headrace_sql::ast::{Alter, AlterCommand, CreateTable, ElementKind, OrderByElement, Setting, TableElement};
use headrace_storage::{Catalog, ColumnSchema, EngineKind, Entry, StoredTable};

use crate::execute::Interpreter;
use crate::insert::check_acyclic;
use crate::sequences::add_identity;

/// A table's next definition.
struct Draft {
    statement: CreateTable,
    /// Each with the column of the old header that has its values, if one does.
    columns: Vec<(ColumnSchema, Option<usize>)>,
    /// The place of a column, and the USING that gives its new values.
    conversion: Option<(usize, headrace_sql::ast::Expr)>,
}

impl Draft {
    fn of(table: &StoredTable) -> Draft {
        let definition = &table.definition;
        let with_source = |column: &ColumnSchema| (column.clone(), definition.position_in_header(&column.name));
        Draft {
            statement: definition.statement.clone(),
            columns: definition.columns.iter().map(with_source).collect(),
            conversion: None,
        }
    }

    fn change_settings(&mut self, changes: &[Setting]) {
        let settings = &mut self.statement.storage.settings;
        settings.retain(|own| changes.iter().all(|change| change.name != own.name));
        settings.extend(changes.iter().filter(|change| change.value.is_some()).cloned());
    }

    /// The rows stay in order if the key only gains columns in which they are all alike.
    fn extend_key(&mut self, key: &[OrderByElement], engine: EngineKind, blank: &[String]) -> Result<()> {
        let storage = &mut self.statement.storage;
        let old = storage.order_by.take().unwrap_or_default();
        let shared = old.iter().zip(key).take_while(|(a, b)| a == b).count();
        let is_extended = shared == old.len()
            && key[shared..].iter().all(|added| columns::names_in(&added.expr).iter().all(|name| blank.contains(name)));
        if engine != EngineKind::MergeTree || !(is_extended || shared == key.len()) {
            bail!(
                BAD_ARGUMENTS,
                "ORDER BY can only gain, at its end, columns without defaults that the same ALTER has just added"
            );
        }
        let exprs = old.into_iter().map(|own| own.expr).collect();
        storage.primary_key.get_or_insert_with(|| headrace_sql::ast::Expr::call("tuple", exprs, Default::default()));
        storage.order_by = Some(key.to_vec());
        Ok(())
    }
}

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

impl Interpreter<'_> {
    pub async fn alter(&self, Alter { table: name, if_exists, commands }: &Alter) -> Result<()> {
        if *if_exists && self.find(name).is_none() {
            return Ok(());
        }
        if matches!(self.entry(name)?, Entry::View(_)) {
            bail!(NOT_IMPLEMENTED, "{} is a view: change it with CREATE OR REPLACE VIEW", name.name);
        }
        let (mut catalog, mut blank) = (self.context.catalog.clone(), Vec::new());
        for command in commands {
            let command = &*with_identity(&mut catalog, &name.name, command)?;
            let is_about_rows = matches!(
                command,
                AlterCommand::Update { .. }
                    | AlterCommand::Delete { .. }
                    | AlterCommand::DropPartition(_)
                    | AlterCommand::TransferPartition { .. }
            );
            let id = if is_about_rows { self.holder(name)?.0 } else { self.id_of(name) };
            let table = catalog.table(&id)?.clone();
            let changed = match command {
                AlterCommand::Update { assignments, partition, condition } => {
                    self.update(&table, assignments, partition, condition).await?
                }
                AlterCommand::Delete { partition, condition } => self.delete(&table, partition, condition).await?,
                AlterCommand::DropPartition(partition) => {
                    table.with_parts(self.split_parts(&table, partition).await?.1)
                }
                AlterCommand::TransferPartition { transfer, partition, other } => {
                    self.transfer(&mut catalog, &id, *transfer, partition, other).await?
                }
                _ => self.with_catalog(catalog.clone()).redefine(&table, command, &blank).await?,
            };
            if !matches!(command, AlterCommand::Delete { .. }) {
                self.with_catalog(catalog.clone()).check_changed_parts(&table, &changed).await?;
            }
            if matches!(command, AlterCommand::Add { .. }) {
                let is_added =
                    |column: &&ColumnSchema| table.definition.columns.iter().all(|own| own.name != column.name);
                let added = changed.definition.columns.iter().filter(is_added);
                blank.extend(added.filter(|column| column.default.is_none()).map(|column| column.name.clone()));
            } else {
                blank.clear();
            }
            catalog.set(&id.database, &id.name, Some(changed.into()))?;
        }
        if commands.iter().any(|command| matches!(command, AlterCommand::ModifyQuery(_))) {
            check_acyclic(&catalog, &self.id_of(name))?;
        }
        self.check_views_of(&self.id_of(name), &catalog).await?;
        self.commit_tables(&catalog).await
    }

    /// The `blank` columns have the same value in every row.
    async fn redefine(&self, table: &StoredTable, command: &AlterCommand, blank: &[String]) -> Result<StoredTable> {
        let (mut draft, mut partition) = (Draft::of(table), None);
        match command {
            AlterCommand::Add { element, if_not_exists } => match &**element {
                TableElement::Column(column, place) => {
                    self.add_column(&mut draft, column, place.as_ref(), *if_not_exists).await?
                }
                other => draft.add_element(other, *if_not_exists)?,
            },
            AlterCommand::Change { kind: ElementKind::Column, name, if_exists, change } => {
                partition = self.change_column(&mut draft, table, name, *if_exists, change).await?;
            }
            AlterCommand::Change { kind, name, if_exists, change } => {
                draft.change_element(*kind, name, *if_exists, change)?
            }
            AlterCommand::ModifyOrderBy(key) => draft.extend_key(key, table.definition.engine, blank)?,
            AlterCommand::ModifySettings(changes) => draft.change_settings(changes),
            AlterCommand::ModifyComment(comment) => {
                draft.statement.comment = Some(comment.clone()).filter(|own| !own.is_empty())
            }
            AlterCommand::ModifyQuery(query) => {
                let Some(feed) = &mut draft.statement.feed else {
                    bail!(NOT_IMPLEMENTED, "Only a materialized view has a query to modify")
                };
                (feed.query, feed.dialect) = (query.clone(), Some(self.context.settings.dialect));
                let fills_another = feed.to.is_some();
                let selected = self.feed_columns(&draft.statement, &table.definition.origin).await?;
                if fills_another {
                    draft.columns = selected.into_iter().map(|column| (column, None)).collect();
                } else if let Some(ColumnSchema { name, .. }) =
                    selected.iter().find(|own| draft.position(&own.name).is_none())
                {
                    bail!(NO_SUCH_COLUMN_IN_TABLE, "The view has no column {name}");
                }
            }
            _ => bail!(LOGICAL_ERROR, "A command about rows was taken for one about the definition"),
        }
        self.reshape(table, draft, partition).await
    }
}
