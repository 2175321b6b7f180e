//! Scopes, and what a name means in them. Knows nothing of clauses or steps.

mod lookup;
mod scope;
mod tables;

use headrace_functions::Expr;
pub(super) use lookup::find_in_list;
pub(super) use scope::{CommonTable, Frame, Scope, Scopes, SharedTable, WorkingTable};
pub(super) use tables::{ColumnRef, ScopeTable, Tables};

#[derive(Clone)]
pub struct Named {
    pub name: String,
    pub expr: Expr,
}

impl Named {
    /// Whether it is the same in every row, and so needs no column.
    pub fn is_fixed(&self) -> bool {
        self.expr.is_constant() || self.expr.is_pending()
    }
}

/// Whether two names differ at most in letter case.
pub fn is_alike(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() { a.eq_ignore_ascii_case(b) } else { a.to_lowercase() == b.to_lowercase() }
}
