//! What a statement writes, and which earlier writes it must wait for. When in doubt, it waits.

mod references;
mod tables;
mod writes;

use std::cell::OnceCell;

use headrace_sql::ast::{Statement, StatementKind, TableName};
use references::{References, affects_letter_case};
pub(crate) use tables::UsedTables;
use tables::{Resolver, written_tables};
use writes::rewires;
pub(crate) use writes::{Write, writes_of};

use crate::session::Session;

/// The settings that a call has of its own.
pub(crate) type CallSettings<'a> = &'a [(String, String)];

/// The database that a call's settings make the current one.
pub(crate) fn database_in(settings: CallSettings<'_>) -> Option<&str> {
    settings.iter().rfind(|setting| setting.0 == "database").map(|setting| setting.1.as_str())
}

enum Subject<'a> {
    Everything,
    Session,
    Table(&'a TableName),
    Statement(&'a Statement),
}

/// What a call reads and writes, which decides the earlier calls that it must wait for.
pub(crate) struct Use<'a> {
    subject: Subject<'a>,
    settings: CallSettings<'a>,
    /// Found when they are first needed.
    references: OnceCell<References>,
}

impl<'a> Use<'a> {
    fn new(subject: Subject<'a>, settings: CallSettings<'a>) -> Use<'a> {
        Use { subject, settings, references: OnceCell::new() }
    }

    pub fn everything(settings: CallSettings<'a>) -> Use<'a> {
        Use::new(Subject::Everything, settings)
    }

    /// A use of the session alone, and of no table.
    pub fn session() -> Use<'a> {
        Use::new(Subject::Session, &[])
    }

    /// A write to this table.
    pub fn table(name: &'a TableName, settings: CallSettings<'a>) -> Use<'a> {
        Use::new(Subject::Table(name), settings)
    }

    pub fn statement(statement: &'a Statement, settings: CallSettings<'a>) -> Use<'a> {
        Use::new(Subject::Statement(statement), settings)
    }

    /// Whether the call keeps out of an open transaction, as a watch does.
    pub fn sees_only_committed(&self) -> bool {
        let value_of = |name: &str| self.settings.iter().rfind(|setting| setting.0 == name).map(|it| it.1.as_str());
        value_of("readonly") == Some("1") && value_of("read_uncommitted") == Some("0")
    }

    /// The number of the first of these writes that it must wait for. Each comes with the current database of its own call.
    pub fn first_dependency<'w>(
        &self,
        mut writes: impl Iterator<Item = (u64, &'w Write, &'w str)>,
        session: &Session,
    ) -> Option<u64> {
        let used = OnceCell::new();
        let mut last_harmless = None;
        let found = writes.find(|&(_, write, current)| {
            // Until the session is settled, nobody knows what the names mean.
            let Write::Table(name) = write else { return true };
            let written = Some((&name.database, &name.name, current));
            std::mem::replace(&mut last_harmless, written) != written
                && used.get_or_init(|| self.tables(session)).meets(&written_tables(name, current, &session.catalog))
        });
        found.map(|(number, ..)| number)
    }

    pub fn tables(&self, session: &Session) -> UsedTables {
        let current = database_in(self.settings).unwrap_or(&session.database);
        let in_any_case =
            session.settings.case_insensitive_names && !self.settings.iter().any(|(name, _)| affects_letter_case(name));
        let mut resolver = Resolver::new(&session.catalog, in_any_case);
        let mut is_everything = false;
        match self.subject {
            Subject::Everything => is_everything = true,
            Subject::Session => {}
            Subject::Table(name) => resolver.write(name, current),
            Subject::Statement(statement) if rewires(statement) || matches!(statement.kind, StatementKind::Show(_)) => {
                is_everything = true;
            }
            Subject::Statement(statement) => {
                for write in writes_of(statement) {
                    if let Write::Table(name) = write {
                        resolver.write(&name, current);
                    }
                }
                let references = self.references.get_or_init(|| References::of_statement(statement, in_any_case));
                resolver.read(references, current);
            }
        }
        let mut used = resolver.finish();
        used.is_everything |= is_everything;
        used
    }
}
