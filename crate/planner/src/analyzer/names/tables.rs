//! The tables of a FROM clause, and their columns.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

use headrace_columns::Settings;
use headrace_sql::ast;

use super::{Named, is_alike};

#[derive(Clone, Copy, PartialEq)]
pub struct ColumnRef {
    pub table: usize,
    pub column: usize,
}

#[derive(Default)]
pub struct Tables {
    pub list: Vec<ScopeTable>,
    /// What an unqualified name means first: the columns of USING, and the elements of ARRAY JOIN.
    pub preferred: Vec<Named>,
    /// The columns of USING whose names a later table has too.
    pub ambiguous: Vec<String>,
    /// What `*` stands for.
    pub asterisk: Vec<ColumnRef>,
    /// The entries of `asterisk` that USING has merged with a column of another table.
    pub using: Vec<ColumnRef>,
}

impl Tables {
    pub fn of(table: ScopeTable) -> Tables {
        let asterisk = (0..table.shown).map(|column| ColumnRef { table: 0, column }).collect();
        Tables { list: vec![table], asterisk, ..Tables::default() }
    }

    pub fn append(&mut self, other: Tables) {
        let shifted = |at: &ColumnRef| ColumnRef { table: at.table + self.list.len(), ..*at };
        self.asterisk.extend(other.asterisk.iter().map(shifted));
        self.using.extend(other.using.iter().map(shifted));
        self.list.extend(other.list);
        self.preferred.extend(other.preferred);
        self.ambiguous.extend(other.ambiguous);
    }

    pub fn at(&self, column: ColumnRef) -> &Named {
        &self.list[column.table].columns[column.column]
    }

    /// What `*` gives for one of its entries.
    pub fn shown_at(&self, column: ColumnRef) -> &Named {
        let plain = self.at(column);
        let is_merged = self.using.contains(&column);
        self.preferred.iter().rfind(|merged| is_merged && merged.name == plain.name).unwrap_or(plain)
    }

    pub fn shown(&self) -> Vec<Named> {
        self.asterisk.iter().map(|&column| self.shown_at(column).clone()).collect()
    }

    /// The columns of the tables, without the `preferred` ones.
    pub fn columns_mut(&mut self) -> impl Iterator<Item = &mut Named> {
        self.list.iter_mut().flat_map(|table| &mut table.columns)
    }

    /// A column keeps its table's name only where, without it, the name would mean another column.
    pub fn shortest_name(&self, table: usize, name: &str) -> String {
        let rivals = if self.list.len() > 2 { self.list.len() } else { table };
        let is_taken = (0..rivals).any(|other| other != table && self.list[other].position(name).is_some());
        match self.list[table].qualifier() {
            Some(qualifier) if is_taken => format!("{qualifier}.{name}"),
            _ => name.into(),
        }
    }

    /// The column's own name, if this is one that [`Self::shortest_name`] has qualified.
    pub fn unqualified<'a>(&self, name: &'a str) -> Option<&'a str> {
        self.list.iter().find_map(|table| {
            name.strip_prefix(table.qualifier()?)?.strip_prefix('.').filter(|column| table.position(column).is_some())
        })
    }
}

/// One table, subquery or table function in FROM.
#[derive(Default)]
pub struct ScopeTable {
    pub alias: Option<String>,
    pub database: Option<String>,
    pub name: Option<String>,
    /// What the alias stands for, where a later table names it.
    pub source: Option<Rc<ast::TableSource>>,
    pub columns: Vec<Named>,
    /// How many of the columns `*` shows. MATERIALIZED and ALIAS columns come after those.
    pub shown: usize,
    positions: HashMap<String, usize>,
    /// `None` for a name that fits several columns.
    by_lowercase: OnceCell<HashMap<String, Option<usize>>>,
}

impl ScopeTable {
    pub fn of(columns: Vec<Named>) -> ScopeTable {
        let mut table = ScopeTable { shown: columns.len(), ..ScopeTable::default() };
        columns.into_iter().for_each(|column| table.push(column));
        table
    }

    pub fn push(&mut self, column: Named) {
        self.positions.entry(column.name.clone()).or_insert(self.columns.len());
        self.columns.push(column);
        self.by_lowercase.take();
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }

    pub fn position_in_any_case(&self, name: &str) -> Option<usize> {
        let by_lowercase = self.by_lowercase.get_or_init(|| {
            let mut positions = HashMap::new();
            for (name, &position) in &self.positions {
                positions.entry(name.to_lowercase()).and_modify(|taken| *taken = None).or_insert(Some(position));
            }
            positions
        });
        self.position(name).or_else(|| *by_lowercase.get(&name.to_lowercase())?)
    }

    /// How many of the leading parts of a name stand for this table.
    pub fn qualifier_length(&self, parts: &[String], in_any_case: bool, settings: &Settings) -> Option<usize> {
        let is = |known: &Option<String>, position: usize| match (known, parts.get(position)) {
            (Some(qualifier), Some(part)) => qualifier == part || (in_any_case && is_alike(qualifier, part)),
            _ => false,
        };
        if self.alias.is_some() && settings.standard_name_resolution {
            return is(&self.alias, 0).then_some(1);
        }
        if is(&self.database, 0) && is(&self.name, 1) {
            return Some(2);
        }
        (is(&self.alias, 0) || is(&self.name, 0)).then_some(1)
    }

    pub fn qualifier(&self) -> Option<&str> {
        self.alias.as_deref().or(self.name.as_deref())
    }
}
