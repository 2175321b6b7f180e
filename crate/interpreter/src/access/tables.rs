//! From names to the tables of a catalog, and on through views, functions, defaults and keys to all that they lead to.

use std::collections::BTreeSet;

use headrace_columns::Dialect;
use headrace_sql::ast::{DefaultKind, Part, TableName};
use headrace_storage::{Catalog, Entry, MaterializedView, StoredTable, TableId};

use super::references::References;

/// The tables of `system` that list what the catalog holds.
const LISTINGS: [&str; 4] = ["databases", "tables", "columns", "parts"];

fn in_lower_case(database: &str, name: &str) -> TableId {
    TableId { database: database.to_lowercase(), name: name.to_lowercase() }
}

/// In lower case: the tables that a write to this name may change or check. Those are the table, the materialized
/// views and tables that its rows go on to, and what foreign keys tie them to.
pub(super) fn written_tables(name: &TableName, current: &str, catalog: &Catalog) -> BTreeSet<TableId> {
    let mut links: Vec<[TableId; 2]> = Vec::new();
    let lowered = |id: &TableId| in_lower_case(&id.database, &id.name);
    for MaterializedView { database, name, feed, .. } in catalog.materialized_views() {
        let view = in_lower_case(database, name);
        links.extend(feed.source.as_ref().map(|source| [lowered(source), view.clone()]));
        links.extend(feed.to.as_ref().map(|target| [view, lowered(target)]));
    }
    for (child, _, parent) in catalog.foreign_keys() {
        links.extend([[lowered(&child), lowered(&parent)], [lowered(&parent), lowered(&child)]]);
    }
    // A temporary table may be gone by the time of the write, so the one that it hides counts too.
    let mut unvisited = vec![in_lower_case(name.database.as_deref().unwrap_or(current), &name.name)];
    if name.database.is_none() {
        unvisited.extend(catalog.alike(Catalog::TEMPORARY, &name.name).iter().map(|(id, _)| lowered(id)));
    }
    let mut written = BTreeSet::new();
    while let Some(id) = unvisited.pop() {
        if written.insert(id.clone()) {
            unvisited.extend(links.iter().filter(|[from, _]| *from == id).map(|[_, to]| to.clone()));
        }
    }
    written
}

/// The tables and views whose change, creation or removal could change what a statement does.
#[derive(Default)]
pub(crate) struct UsedTables {
    pub is_everything: bool,
    /// The tables that a name means exactly.
    exact: BTreeSet<TableId>,
    /// The tables that a name could come to mean in another letter case, in lower case.
    alike: BTreeSet<TableId>,
}

impl UsedTables {
    pub fn contains(&self, database: &str, name: &str) -> bool {
        self.is_everything
            || self.exact.contains(&TableId::new(database, name))
            || self.alike.contains(&in_lower_case(database, name))
    }

    /// Whether it reads a table, and does not only write.
    pub fn has_reads(&self) -> bool {
        self.is_everything || !self.exact.is_empty()
    }

    /// Whether it uses any of the `written` tables, which are in lower case.
    pub(super) fn meets(&self, written: &BTreeSet<TableId>) -> bool {
        self.is_everything
            || !self.alike.is_disjoint(written)
            || self.exact.iter().any(|id| written.contains(&in_lower_case(&id.database, &id.name)))
    }
}

pub(super) struct Resolver<'a> {
    catalog: &'a Catalog,
    in_any_case: bool,
    used: UsedTables,
    /// Each table and function with the current database that its expressions were resolved in.
    visited_tables: BTreeSet<(TableId, &'a str)>,
    visited_functions: BTreeSet<(&'a str, &'a str)>,
    /// Definitions whose names are still to be resolved, each with its current database.
    unvisited: Vec<(References, &'a str)>,
}

impl<'a> Resolver<'a> {
    pub fn new(catalog: &'a Catalog, in_any_case: bool) -> Resolver<'a> {
        Resolver {
            catalog,
            in_any_case,
            used: UsedTables::default(),
            visited_tables: BTreeSet::new(),
            visited_functions: BTreeSet::new(),
            unvisited: Vec::new(),
        }
    }

    pub fn finish(mut self) -> UsedTables {
        while let Some((references, current)) = self.unvisited.pop() {
            self.read(&references, current);
        }
        self.used
    }

    pub fn read(&mut self, references: &References, current: &'a str) {
        self.used.is_everything |= references.may_be_any;
        for (database, name) in &references.tables {
            let is_hidden = database.is_none() && self.read_table(Catalog::TEMPORARY, name, current);
            if !is_hidden {
                self.read_table(database.as_deref().unwrap_or(current), name, current);
            }
        }
        for (name, function) in references.functions.iter().filter_map(|it| self.catalog.functions().get_key_value(it))
        {
            if self.visited_functions.insert((name, current)) {
                self.follow(Part::Expr(&function.lambda.body), Some(function.dialect), current);
            }
        }
    }

    /// A write also uses what defaults, constraints and materialized views read.
    pub fn write(&mut self, name: &TableName, current: &'a str) {
        let written = written_tables(name, current, self.catalog);
        for id in &written {
            for (_, table) in self.catalog.alike(&id.database, &id.name) {
                table.as_table().into_iter().for_each(|table| self.follow_definition(table, current));
            }
        }
        self.used.alike.extend(written);
        self.used.alike.extend(name.database.is_none().then(|| in_lower_case(Catalog::TEMPORARY, &name.name)));
    }

    fn follow(&mut self, part: Part<'_>, dialect: Option<Dialect>, current: &'a str) {
        let in_any_case = self.in_any_case && dialect == Some(Dialect::Standard);
        self.unvisited.push((References::of_part(part, in_any_case), current));
    }

    fn follow_definition(&mut self, table: &'a StoredTable, current: &'a str) {
        let definition = &table.definition;
        for default in definition.columns.iter().filter_map(|column| column.default.as_ref()) {
            self.follow(Part::Expr(&default.expr), default.dialect, current);
        }
        for constraint in &definition.statement.constraints {
            self.follow(Part::Expr(&constraint.expr), constraint.dialect, current);
        }
        if let Some(feed) = &definition.statement.feed {
            // A materialized view sees no temporary table, so its names are taken with their database.
            let home = definition.origin.database.as_str();
            let mut references = References::of_part(Part::Query(&feed.query), false);
            let qualified = |(database, name): (Option<String>, _)| (database.or_else(|| Some(home.into())), name);
            references.tables = references.tables.into_iter().map(qualified).collect();
            self.unvisited.push((references, home));
        }
    }

    /// Whether there is a table of exactly this name.
    fn read_table(&mut self, database: &str, name: &str, current: &'a str) -> bool {
        self.used.is_everything |= database.eq_ignore_ascii_case(Catalog::INFORMATION_SCHEMA)
            || database == Catalog::SYSTEM && LISTINGS.contains(&name);
        if let Some(entry) = self.catalog.find(database, name) {
            self.used.exact.insert(TableId::new(database, name));
            self.read_entry(TableId::new(database, name), entry, current);
            return true;
        }
        let lowered = in_lower_case(database, name);
        self.catalog.alike(database, name).into_iter().for_each(|(id, entry)| self.read_entry(id, entry, current));
        self.used.alike.insert(lowered);
        false
    }

    fn read_entry(&mut self, id: TableId, entry: &'a Entry, current: &'a str) {
        if !self.visited_tables.insert((id, current)) {
            return;
        }
        match entry {
            Entry::View(view) => self.follow(Part::Query(&view.statement.query), Some(view.dialect), &view.home),
            Entry::Table(table) => {
                let defaults = table.definition.columns.iter().filter_map(|column| column.default.as_ref());
                for alias in defaults.filter(|default| default.kind == DefaultKind::Alias) {
                    self.follow(Part::Expr(&alias.expr), alias.dialect, current);
                }
                if let Some(target) = table.definition.feed.as_ref().and_then(|feed| feed.to.as_ref()) {
                    self.read_table(&target.database, &target.name, current);
                }
            }
        }
    }
}
