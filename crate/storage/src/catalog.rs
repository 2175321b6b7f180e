//! Databases, and the tables, views and functions in them. A clone is a snapshot, and costs next to nothing.

use std::collections::BTreeMap;
use std::rc::Rc;

use headrace_columns::{Header, Result, error};
use headrace_sql::ast;

use crate::StoredTable;

pub struct View {
    pub statement: ast::CreateView,
    /// The database that names without one refer to.
    pub home: String,
    /// Absent if the query has parameters.
    pub header: Option<Header>,
}

#[derive(Clone)]
pub enum Entry {
    Table(Rc<StoredTable>),
    View(Rc<View>),
}

type Database = BTreeMap<String, Entry>;

#[derive(Clone)]
pub struct Catalog {
    databases: Rc<BTreeMap<String, Rc<Database>>>,
    functions: Rc<BTreeMap<String, ast::Lambda>>,
}

impl Default for Catalog {
    fn default() -> Catalog {
        let names = [Catalog::TEMPORARY, "default", Catalog::SYSTEM];
        Catalog { databases: Rc::new(names.map(|name| (name.into(), Rc::default())).into()), functions: Rc::default() }
    }
}

impl Catalog {
    /// The database of temporary tables, which SQL cannot name.
    pub const TEMPORARY: &str = "";
    pub const SYSTEM: &str = "system";

    pub fn database_names(&self) -> impl Iterator<Item = &str> {
        self.databases.keys().map(String::as_str).filter(|name| *name != Catalog::TEMPORARY)
    }

    pub fn has_database(&self, name: &str) -> bool {
        self.databases.contains_key(name)
    }

    pub fn database(&self, name: &str) -> Result<&Database> {
        let missing = || error!(UNKNOWN_DATABASE, "There is no database {name}").suggest(name, self.database_names());
        self.databases.get(name).map(|database| &**database).ok_or_else(missing)
    }

    /// Every table and view, with its database and name.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &str, &Entry)> {
        self.databases
            .iter()
            .flat_map(|(database, all)| all.iter().map(move |(name, entry)| (&**database, &**name, entry)))
    }

    pub fn find(&self, database: &str, name: &str) -> Option<&Entry> {
        self.databases.get(database)?.get(name)
    }

    pub fn get(&self, database: &str, name: &str) -> Result<&Entry> {
        let entries = self.database(database)?;
        let missing = || error!(UNKNOWN_TABLE, "There is no table {name} in the database {database}");
        entries.get(name).ok_or_else(|| missing().suggest(name, entries.keys().map(String::as_str)))
    }

    /// The database that a name refers to: a temporary table hides one in the current database.
    pub fn database_of<'a>(&self, name: &'a ast::TableName, current: &'a str) -> &'a str {
        let is_temporary = self.find(Catalog::TEMPORARY, &name.name).is_some();
        name.database.as_deref().unwrap_or(if is_temporary { Catalog::TEMPORARY } else { current })
    }

    pub fn create_database(&mut self, name: &str) {
        Rc::make_mut(&mut self.databases).entry(name.into()).or_default();
    }

    pub fn drop_database(&mut self, name: &str) {
        Rc::make_mut(&mut self.databases).remove(name);
    }

    /// Adds, replaces or, with `None`, removes.
    pub fn set(&mut self, database: &str, name: &str, entry: Option<Entry>) -> Result<()> {
        self.database(database)?;
        let entries = Rc::make_mut(Rc::make_mut(&mut self.databases).entry(database.into()).or_default());
        match entry {
            Some(entry) => entries.insert(name.into(), entry),
            None => entries.remove(name),
        };
        Ok(())
    }

    pub fn functions(&self) -> &BTreeMap<String, ast::Lambda> {
        &self.functions
    }

    pub fn functions_mut(&mut self) -> &mut BTreeMap<String, ast::Lambda> {
        Rc::make_mut(&mut self.functions)
    }
}
