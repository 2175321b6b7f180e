//! DROP and TRUNCATE.

use headrace_columns::{Result, bail};
use headrace_sql::ast::TableName;
use headrace_storage::{Catalog, Entry};

use crate::execute::Interpreter;

impl Interpreter<'_> {
    pub async fn drop_tables(&self, names: &[TableName], if_exists: bool, temporary: bool, view: bool) -> Result<()> {
        let mut dropped = Vec::new();
        for name in names {
            let database = if temporary { Catalog::TEMPORARY } else { self.database_of(name) };
            match self.context.catalog.get(database, &name.name) {
                Ok(Entry::Table(table)) if view && table.definition.feed.is_none() => {
                    bail!(INCORRECT_QUERY, "{} is a table, not a view", name.name)
                }
                Ok(_) => dropped.push((database, &name.name)),
                Err(_) if if_exists => {}
                Err(error) => return Err(error.at(name.span)),
            }
        }
        self.commit(&|session| {
            dropped.iter().try_for_each(|(database, name)| session.catalog.set(database, name, None))
        })
        .await
    }

    pub async fn drop_database(&self, name: &str, if_exists: bool) -> Result<()> {
        if name == Catalog::SYSTEM || name == Catalog::TEMPORARY {
            bail!(BAD_ARGUMENTS, "The database {name} cannot be dropped");
        }
        if !if_exists {
            self.context.catalog.database(name)?;
        }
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
