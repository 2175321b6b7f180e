//! What lasts from one statement to the next.

use std::rc::Rc;
use std::sync::Arc;

use headrace_columns::{Dialect, Result, Settings};
use headrace_storage::Catalog;

#[derive(Clone)]
pub(crate) struct Session {
    pub catalog: Catalog,
    pub settings: Arc<Settings>,
    pub database: String,
    pub transaction: Option<Rc<Transaction>>,
}

impl Session {
    pub fn new(initial: &[(String, String)], database: &str) -> Result<Session> {
        let mut settings = Settings::of(Dialect::Standard);
        initial.iter().try_for_each(|(name, value)| settings.set(name, &value.as_str().into()))?;
        let catalog = Catalog::default();
        let settings = Arc::new(settings);
        Ok(Session { catalog, settings, database: database.into(), transaction: None })
    }

    /// The catalog without the changes of an open transaction.
    pub fn committed_catalog(&self) -> &Catalog {
        self.transaction.as_ref().map_or(&self.catalog, |transaction| &transaction.catalog_before)
    }
}

pub(crate) struct Transaction {
    pub catalog_before: Catalog,
    pub has_failed: bool,
}

impl Transaction {
    pub fn fail(session: &mut Session) -> Result<()> {
        if let Some(transaction) = &mut session.transaction {
            *transaction =
                Rc::new(Transaction { catalog_before: transaction.catalog_before.clone(), has_failed: true });
        }
        Ok(())
    }
}
