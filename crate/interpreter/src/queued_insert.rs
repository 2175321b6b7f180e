//! A small insert as it waits in the queue, where an earlier one may take it into its batch (`insert/batch.rs`).

use std::cell::Cell;
use std::rc::Rc;

use headrace_sql::ast::{Insert, InsertSource, Statement, StatementKind, TableName};

use crate::access::{Use, Write, database_in};
use crate::request::{InsertRows, Request};
use crate::session::Session;

/// An insert of more rows is worth a commit of its own.
const MAX_ROWS_OF_INSERT: usize = 256;

pub(crate) enum Rows {
    OfProgram(Rc<dyn InsertRows>),
    /// A script of one statement.
    Values(Rc<Request>, Rc<[Statement]>),
}

/// What a call that is nothing but a small insert leaves in the queue.
pub(crate) struct QueuedInsert {
    pub table: TableName,
    pub rows: Rows,
    /// The number that the call has in receipts.
    pub call: u32,
    is_made: Cell<bool>,
}

pub(crate) fn as_insert(script: &[Statement]) -> Option<&Insert> {
    let [Statement { kind: StatementKind::Insert(insert), settings, .. }] = script else { return None };
    let is_small = matches!(&insert.source, InsertSource::Values(rows) if rows.len() <= MAX_ROWS_OF_INSERT);
    (is_small && settings.is_empty() && insert.on_conflict.is_none() && insert.returning.is_empty()).then_some(insert)
}

impl QueuedInsert {
    pub fn of_rows(table: &TableName, rows: &Rc<dyn InsertRows>, call: u32) -> Option<Rc<QueuedInsert>> {
        let is_small = rows.batch_count() == 1 && rows.row_count() <= MAX_ROWS_OF_INSERT;
        let rows = is_small.then(|| Rows::OfProgram(rows.clone()))?;
        Some(Rc::new(QueuedInsert { table: table.clone(), rows, call, is_made: false.into() }))
    }

    pub fn of_script(request: &Rc<Request>, script: &Rc<[Statement]>, call: u32) -> Option<Rc<QueuedInsert>> {
        let table = as_insert(script)?.table.clone();
        let rows = Rows::Values(request.clone(), script.clone());
        Some(Rc::new(QueuedInsert { table, rows, call, is_made: false.into() }))
    }

    pub fn is_made(&self) -> bool {
        self.is_made.get()
    }

    /// An earlier call has made it as part of a batch.
    pub fn set_made(&self) {
        self.is_made.set(true);
    }

    pub fn row_count(&self) -> u64 {
        match &self.rows {
            Rows::OfProgram(rows) => rows.row_count() as u64,
            Rows::Values(_, script) => match as_insert(script) {
                Some(Insert { source: InsertSource::Values(rows), .. }) => rows.len() as u64,
                _ => 0,
            },
        }
    }

    pub fn settings(&self) -> &[(String, String)] {
        match &self.rows {
            Rows::OfProgram(_) => &[],
            Rows::Values(request, _) => &request.settings,
        }
    }

    pub fn used(&self) -> Use<'_> {
        match &self.rows {
            Rows::OfProgram(_) => Use::table(&self.table, &[]),
            Rows::Values(request, script) => Use::statement(&script[0], &request.settings),
        }
    }

    pub fn is_like(&self, other: &QueuedInsert) -> bool {
        (&self.table.name, &self.table.database) == (&other.table.name, &other.table.database)
            && self.settings() == other.settings()
    }

    pub fn must_wait_for(&self, other: &QueuedInsert, session: &Session) -> bool {
        let write = Write::Table(other.table.clone());
        let current = database_in(other.settings()).unwrap_or(&session.database);
        self.used().first_dependency([(0, &write, current)].into_iter(), session).is_some()
    }
}
