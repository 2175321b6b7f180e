//! DROP and TRUNCATE.

use headrace_columns::{Result, bail, codes};
use headrace_planner::{Context, describe};
use headrace_sql::ast::{Alter, AlterCommand, ElementChange, ElementKind, TableName, TableSource};
use headrace_storage::{Catalog, Entry, TableId};

use crate::create::{change_references, name_of};
use crate::execute::Interpreter;

impl Interpreter<'_> {
    pub async fn drop_tables(
        &self,
        names: &[TableName],
        if_exists: bool,
        temporary: bool,
        view: bool,
        cascade: bool,
    ) -> Result<()> {
        let mut catalog = self.context.catalog.clone();
        for name in names {
            let mut id = self.id_of(name);
            if temporary {
                id.database = Catalog::TEMPORARY.into();
            }
            match self.context.catalog.get(&id.database, &id.name) {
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
            self.drop_broken_views(&mut catalog).await?;
        }
        self.commit_tables(&catalog).await
    }

    /// Drops the views that have lost a table.
    async fn drop_broken_views(&self, changed: &mut Catalog) -> Result<()> {
        let after = Context { catalog: changed.clone(), ..self.context.clone() };
        for (database, name, _) in after.catalog.entries().filter(|(.., entry)| entry.as_table().is_none()) {
            let view = TableSource::Table(name_of(&TableId::new(database, name)));
            let is_broken = describe(&after, &view).await.is_err_and(|error| error.code() == codes::UNKNOWN_TABLE);
            if is_broken && describe(&self.context, &view).await.is_ok() {
                changed.set(database, name, None)?;
            }
        }
        Ok(())
    }

    /// An index belongs to a table, and a unique one is a key of it.
    pub async fn drop_index(&self, name: &TableName, if_exists: bool) -> Result<()> {
        let database = name.database.as_ref().unwrap_or(&self.context.database);
        let mut found = self.context.catalog.entries().filter_map(|(within, table, entry)| {
            let statement =
                &entry.as_table().filter(|_| within == database || within == Catalog::TEMPORARY)?.definition.statement;
            let index = self.spelling(&name.name, statement.indexes.iter().map(|index| index.name.as_str()));
            let keys = statement.keys.iter().filter(|key| key.is_unique()).map(|key| key.name.as_str());
            let key = self.spelling(&name.name, keys).map(|key| (ElementKind::Constraint, key));
            Some((TableId::new(within, table), index.map(|index| (ElementKind::Index, index)).or(key)?))
        });
        match (found.next(), found.next()) {
            (Some((id, (kind, name))), None) => {
                let command = AlterCommand::Change { kind, name: name.into(), if_exists, change: ElementChange::Drop };
                self.alter(&Alter { table: name_of(&id), if_exists, commands: vec![command] }).await
            }
            (Some(_), _) => bail!(BAD_ARGUMENTS, "Several tables have an index {name}: drop it with ALTER TABLE"),
            (None, _) if if_exists => Ok(()),
            (None, _) => bail!(BAD_ARGUMENTS, "There is no index {name}"),
        }
    }

    pub async fn drop_database(&self, name: &str, if_exists: bool, must_be_empty: bool) -> Result<()> {
        if name == Catalog::SYSTEM || name == Catalog::TEMPORARY {
            bail!(BAD_ARGUMENTS, "The database {name} cannot be dropped");
        }
        match self.context.catalog.database(name) {
            Ok(tables) if must_be_empty && !tables.is_empty() => {
                bail!(HAVE_DEPENDENT_OBJECTS, "The schema {name} has tables: drop it with CASCADE")
            }
            Err(error) if !if_exists => return Err(error),
            _ => {}
        }
        let mut changed = self.context.catalog.clone();
        changed.drop_database(name);
        self.check_keys(&changed).await?;
        self.commit(&|session| {
            session.catalog.drop_database(name);
            Ok(())
        })
        .await
    }

    pub async fn drop_function(&self, name: &str, if_exists: bool) -> Result<()> {
        if !if_exists && !self.context.catalog.functions().contains_key(name) {
            bail!(UNKNOWN_FUNCTION, "No function {name} has been created");
        }
        self.commit(&|session| {
            session.catalog.functions_mut().remove(name);
            Ok(())
        })
        .await
    }

    pub async fn truncate(&self, name: &TableName, if_exists: bool) -> Result<()> {
        if if_exists && self.find(name).is_none() {
            return Ok(());
        }
        let table = self.stored_table(name)?;
        self.commit_tables(&self.catalog_with(&self.id_of(name), table.with_parts(Vec::new()))?).await
    }
}
