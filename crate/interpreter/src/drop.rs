//! DROP and TRUNCATE.

use std::rc::Rc;

use headrace_columns::{Result, bail};
use headrace_sql::ast::TableName;
use headrace_storage::{Catalog, Entry};

use crate::execute::Interpreter;

impl Interpreter<'_> {
    pub fn drop_tables(&self, names: &[TableName], if_exists: bool, temporary: bool, view: bool) -> Result<()> {
        let mut dropped = Vec::new();
        for name in names {
            let database = if temporary { Catalog::TEMPORARY } else { self.database_of(name) };
            match self.context.catalog.get(database, &name.name) {
                Ok(Entry::Table(_)) if view => bail!(INCORRECT_QUERY, "{} is a table, not a view", name.name),
                Ok(_) => dropped.push((database, &name.name)),
                Err(_) if if_exists => {}
                Err(error) => return Err(error.at(name.span)),
            }
        }
        self.ticket.commit(&|session| {
            dropped.iter().try_for_each(|(database, name)| session.catalog.set(database, name, None))
        })
    }

    pub fn drop_database(&self, name: &str, if_exists: bool) -> Result<()> {
        if name == Catalog::SYSTEM || name == Catalog::TEMPORARY {
            bail!(BAD_ARGUMENTS, "The database {name} cannot be dropped");
        }
        if !if_exists {
            self.context.catalog.database(name)?;
        }
        self.ticket.commit(&|session| {
            session.catalog.drop_database(name);
            Ok(())
        })
    }

    pub fn drop_function(&self, name: &str, if_exists: bool) -> Result<()> {
        if !if_exists && !self.context.catalog.functions().contains_key(name) {
            bail!(UNKNOWN_FUNCTION, "No function {name} has been created");
        }
        self.ticket.commit(&|session| {
            session.catalog.functions_mut().remove(name);
            Ok(())
        })
    }

    pub fn truncate(&self, name: &TableName, if_exists: bool) -> Result<()> {
        if if_exists && self.find(name).is_none() {
            return Ok(());
        }
        let emptied = self.stored_table(name)?.with_parts(Vec::new());
        self.commit_entry(self.database_of(name), &name.name, Entry::Table(Rc::new(emptied)))
    }
}
