//! What analysis is given besides the AST and the catalog, because it takes time to get.

use std::collections::HashMap;
use std::sync::Arc;

use headrace_columns::{Header, Result, Settings};
use headrace_functions::{Expr, SubqueryId};
use headrace_sql::ast;
use headrace_storage::Table;

use crate::plan::Plan;

/// A table whose columns are known only once it has been opened.
#[derive(Clone, PartialEq)]
pub(crate) enum External {
    File {
        location: FileLocation,
        format: Option<String>,
        structure: Option<Header>,
        settings: Arc<Settings>,
    },
    /// A table of a server, by the parts of its name.
    Remote {
        url: String,
        name: Vec<String>,
        settings: Arc<Settings>,
    },
    Explain(Box<ast::Explain>),
}

#[derive(Clone, PartialEq)]
pub(crate) enum FileLocation {
    Registered(String),
    Url(String),
    /// The text is the file.
    Inline(String),
}

pub(crate) enum Need {
    Table(External),
    /// A type, a LIMIT or a table function's argument depends on these subqueries. The plan runs them.
    Values {
        plan: Box<Plan>,
        subqueries: Vec<(ValueKey, Expr)>,
    },
}

/// A subquery's place in the analysis, and its text.
pub(crate) type ValueKey = (SubqueryId, String);

/// The external tables and subquery values that have been fetched. Errors are stored too, since one may lie in a branch
/// that the query never takes.
#[derive(Default)]
pub(crate) struct Inputs {
    pub tables: Vec<(External, Result<Arc<dyn Table>>)>,
    pub values: HashMap<ValueKey, Result<Expr>>,
}

impl Inputs {
    pub fn table(&self, wanted: &External) -> Option<Result<Arc<dyn Table>>> {
        self.tables.iter().find(|(external, _)| external == wanted).map(|(_, table)| table.clone())
    }
}
