//! Databases, and the tables, views and functions in them. A clone is a snapshot, and costs next to nothing.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use headrace_columns::{Dialect, Result, Settings, bail, error};
use headrace_sql::ast;

use crate::database::Database;
use crate::entry::Entry;
use crate::table_id::TableId;
use crate::{DataFile, Feed, Sequence, StoredTable};

#[derive(Clone, PartialEq)]
pub struct SqlFunction {
    pub lambda: ast::Lambda,
    pub dialect: Dialect,
}

/// The name itself if it is among these, or else the only one that differs from it in letter case alone.
pub fn match_name<'a>(name: &str, names: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    names.clone().find(|candidate| *candidate == name).or_else(|| {
        let name = name.to_lowercase();
        let mut alike = names.filter(|candidate| candidate.to_lowercase() == name);
        let only = alike.next()?;
        alike.next().is_none().then_some(only)
    })
}

#[derive(Clone)]
pub struct Catalog {
    databases: Rc<BTreeMap<String, Rc<Database>>>,
    functions: Rc<BTreeMap<String, SqlFunction>>,
    sequences: Rc<BTreeMap<String, Sequence>>,
    /// Which calls a persistent database has applied. It is stored whole with each commit, and is no change by itself.
    pub receipts: Rc<[u64]>,
    /// Set in a persistent database.
    pub data_file: Option<Arc<DataFile>>,
}

impl Default for Catalog {
    fn default() -> Catalog {
        let names = [Catalog::TEMPORARY, "default", Catalog::SYSTEM];
        Catalog {
            databases: Rc::new(names.map(|name| (name.into(), Rc::default())).into()),
            functions: Rc::default(),
            sequences: Rc::default(),
            receipts: Rc::default(),
            data_file: None,
        }
    }
}

pub struct MaterializedView<'a> {
    pub database: &'a str,
    pub name: &'a str,
    pub table: &'a StoredTable,
    pub feed: &'a Feed,
}

impl Catalog {
    /// The database of temporary tables, which SQL cannot name.
    pub const TEMPORARY: &str = "";
    pub const SYSTEM: &str = "system";
    pub const INFORMATION_SCHEMA: &str = "information_schema";

    pub fn database_names(&self) -> impl Iterator<Item = &str> + Clone {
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
            .flat_map(|(database, all)| all.entries().into_iter().map(move |(name, entry)| (&**database, name, entry)))
    }

    fn linked(&self) -> impl Iterator<Item = (&str, &str, &Entry)> {
        self.databases
            .iter()
            .flat_map(|(database, all)| all.linked().map(move |(name, entry)| (&**database, name, entry)))
    }

    /// The tables and views whose databases and names differ from these in letter case at most.
    pub fn alike(&self, database: &str, name: &str) -> Vec<(TableId, &Entry)> {
        let lowered = database.to_lowercase();
        let databases = self.databases.iter().filter(|(candidate, _)| candidate.to_lowercase() == lowered);
        databases
            .flat_map(|(database, all)| {
                all.alike(name).into_iter().map(|(name, entry)| (TableId::new(database, name), entry))
            })
            .collect()
    }

    /// Every materialized view.
    pub fn materialized_views(&self) -> impl Iterator<Item = MaterializedView<'_>> {
        self.linked().filter_map(|(database, name, entry)| {
            let view = entry.as_table()?;
            Some(MaterializedView { database, name, table: view, feed: view.definition.feed.as_ref()? })
        })
    }

    /// Every foreign key, with the table that has it and the name of the table that it refers to.
    pub fn foreign_keys(&self) -> impl Iterator<Item = (TableId, &ast::KeyDef, TableId)> {
        self.linked().flat_map(|(database, name, entry)| {
            let keys = entry.as_table().into_iter().flat_map(|table| &table.definition.statement.keys);
            keys.filter_map(move |key| {
                let ast::KeyKind::Foreign { table, .. } = &key.kind else { return None };
                let parent = TableId::new(table.database.as_deref().unwrap_or(Catalog::TEMPORARY), &table.name);
                Some((TableId::new(database, name), key, parent))
            })
        })
    }

    /// The table whose inserts a materialized view reads.
    pub fn source_of(&self, view: &StoredTable) -> Option<TableId> {
        let written = view.definition.feed.as_ref()?.source.as_ref()?;
        let is_standard = view.definition.statement.feed.as_ref()?.dialect == Some(Dialect::Standard);
        let found = is_standard.then(|| self.in_any_case(&written.database, &written.name));
        Some(found.flatten().unwrap_or_else(|| written.clone()))
    }

    pub fn table(&self, id: &TableId) -> Result<&Rc<StoredTable>> {
        let view = || error!(NOT_IMPLEMENTED, "{} is a view, and has no rows of its own", id.name);
        self.get(&id.database, &id.name)?.as_table().ok_or_else(view)
    }

    /// The tables that a materialized view hands its rows on to, the last of which keeps them.
    pub fn targets_of<'a>(&'a self, mut table: &'a StoredTable) -> Result<Vec<&'a TableId>> {
        let mut targets = Vec::new();
        while let Some(target) = table.definition.feed.as_ref().and_then(|feed| feed.to.as_ref()) {
            if targets.contains(&target) {
                bail!(INFINITE_LOOP, "The materialized view {} leads to itself", target.name);
            }
            targets.push(target);
            table = self.table(target)?;
        }
        Ok(targets)
    }

    /// The table itself, unless it is a materialized view that fills another.
    pub fn holder_of<'a>(&'a self, table: &'a Rc<StoredTable>) -> Result<&'a Rc<StoredTable>> {
        self.targets_of(table)?.last().map_or(Ok(table), |target| self.table(target))
    }

    /// Whether it is a clone of the other that neither has changed since.
    pub fn is_same_as(&self, other: &Catalog) -> bool {
        Rc::ptr_eq(&self.databases, &other.databases)
            && Rc::ptr_eq(&self.functions, &other.functions)
            && Rc::ptr_eq(&self.sequences, &other.sequences)
    }

    /// The tables and views that are new, changed or, with `None`, gone.
    pub fn changes_since<'a>(&'a self, old: &'a Catalog) -> Vec<(&'a str, &'a str, Option<&'a Entry>)> {
        let mut gone = Vec::new();
        let mut changed = Vec::new();
        for database in self.databases.keys().chain(old.databases.keys().filter(|name| !self.has_database(name))) {
            let [before, after] = [old, self].map(|catalog| catalog.databases.get(database).map(|all| &**all));
            if before.map(std::ptr::from_ref) != after.map(std::ptr::from_ref) {
                for (name, entry) in Database::changes(before, after) {
                    if entry.is_some() { &mut changed } else { &mut gone }.push((database.as_str(), name, entry));
                }
            }
        }
        gone.append(&mut changed);
        gone
    }

    pub fn find(&self, database: &str, name: &str) -> Option<&Entry> {
        self.databases.get(database)?.get(name)
    }

    pub fn get(&self, database: &str, name: &str) -> Result<&Entry> {
        let entries = self.database(database)?;
        let missing = || error!(UNKNOWN_TABLE, "There is no table {name} in the database {database}");
        entries
            .get(name)
            .ok_or_else(|| missing().suggest(name, entries.entries().into_iter().map(|(candidate, _)| candidate)))
    }

    /// The database that a name refers to: a temporary table hides one in the current database.
    pub fn database_of<'a>(&self, name: &'a ast::TableName, current: &'a str) -> &'a str {
        let is_temporary = self.find(Catalog::TEMPORARY, &name.name).is_some();
        name.database.as_deref().unwrap_or(if is_temporary { Catalog::TEMPORARY } else { current })
    }

    /// What a name refers to, spelled as the catalog has it. If there is no such table, it stays as written.
    pub fn resolve(&self, name: &ast::TableName, current: &str, settings: &Settings) -> TableId {
        let written = TableId::new(self.database_of(name, current), &name.name);
        if !settings.case_insensitive_names || self.find(&written.database, &written.name).is_some() {
            return written;
        }
        let temporary = name.database.is_none().then(|| self.in_any_case(Catalog::TEMPORARY, &name.name));
        temporary.flatten().or_else(|| self.in_any_case(&written.database, &name.name)).unwrap_or(written)
    }

    pub fn in_any_case(&self, database: &str, name: &str) -> Option<TableId> {
        let database = match_name(database, self.databases.keys().map(String::as_str))?;
        let alike = self.databases[database].alike(name);
        Some(TableId::new(database, match_name(name, alike.iter().map(|(candidate, _)| *candidate))?))
    }

    pub fn create_database(&mut self, name: &str) {
        Rc::make_mut(&mut self.databases).entry(name.into()).or_default();
    }

    pub fn without_temporary_tables(&self) -> Catalog {
        let mut catalog = self.clone();
        if self.databases.get(Catalog::TEMPORARY).is_some_and(|tables| !tables.is_empty()) {
            Rc::make_mut(&mut catalog.databases).insert(Catalog::TEMPORARY.into(), Rc::default());
        }
        catalog
    }

    pub fn drop_database(&mut self, name: &str) {
        Rc::make_mut(&mut self.databases).remove(name);
    }

    /// Adds, replaces or, with `None`, removes.
    pub fn set(&mut self, database: &str, name: &str, entry: Option<Entry>) -> Result<()> {
        self.database(database)?;
        Rc::make_mut(Rc::make_mut(&mut self.databases).entry(database.into()).or_default()).set(name, entry);
        Ok(())
    }

    pub fn functions(&self) -> &BTreeMap<String, SqlFunction> {
        &self.functions
    }

    pub fn has_functions_of(&self, other: &Catalog) -> bool {
        Rc::ptr_eq(&self.functions, &other.functions) || self.functions == other.functions
    }

    /// Whether both catalogs still share one map of sequences, which means that neither has changed it.
    pub fn shares_sequences_with(&self, other: &Catalog) -> bool {
        Rc::ptr_eq(&self.sequences, &other.sequences)
    }

    pub fn sequences(&self) -> &BTreeMap<String, Sequence> {
        &self.sequences
    }

    pub fn sequences_mut(&mut self) -> &mut BTreeMap<String, Sequence> {
        Rc::make_mut(&mut self.sequences)
    }

    /// Finds a sequence, with its name as it was created.
    pub fn sequence(&self, name: &str) -> Result<(&str, &Sequence)> {
        let exact = self.sequences.get_key_value(name).map(|(candidate, _)| candidate.as_str());
        let found = exact.or_else(|| match_name(name, self.sequences.keys().map(String::as_str)));
        let name = found.ok_or_else(|| error!(UNKNOWN_TABLE, "There is no sequence {name}"))?;
        Ok((name, &self.sequences[name]))
    }

    pub fn functions_mut(&mut self) -> &mut BTreeMap<String, SqlFunction> {
        Rc::make_mut(&mut self.functions)
    }
}
