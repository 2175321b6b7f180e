//! What a name in a database stands for: a table or a view.

use std::rc::Rc;

use headrace_columns::{Dialect, Header};
use headrace_sql::ast;

use crate::StoredTable;

#[derive(Clone)]
pub struct View {
    pub statement: ast::CreateView,
    /// The database of the names in its query that do not give one.
    pub home: String,
    /// The view's columns. Absent if the query has parameters.
    pub header: Option<Header>,
    pub dialect: Dialect,
}

#[derive(Clone)]
pub enum Entry {
    Table(Rc<StoredTable>),
    View(Rc<View>),
}

impl Entry {
    pub fn as_table(&self) -> Option<&Rc<StoredTable>> {
        if let Entry::Table(table) = self { Some(table) } else { None }
    }

    pub(crate) fn is_same_as(&self, other: &Entry) -> bool {
        match (self, other) {
            (Entry::Table(this), Entry::Table(other)) => Rc::ptr_eq(this, other),
            (Entry::View(this), Entry::View(other)) => Rc::ptr_eq(this, other),
            _ => false,
        }
    }
}

impl From<StoredTable> for Entry {
    fn from(table: StoredTable) -> Entry {
        Entry::Table(Rc::new(table))
    }
}
