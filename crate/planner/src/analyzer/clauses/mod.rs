//! The steps that each clause of a SELECT adds to its [`Stage`](stage::Stage), and set operations.

mod array_join;
mod from;
mod grouping;
mod grouping_keys;
mod joins;
mod limits;
mod ordering;
mod select;
mod set_operations;
mod stage;
mod ungrouped;
mod using;

use headrace_columns::Result;
use headrace_sql::ast;

use super::relation::Relation;
use super::typing::Typer;

/// `parent` is the scope that the query's text stands in.
pub(super) fn query(typer: &mut Typer<'_>, query: &ast::Query, parent: Option<usize>) -> Result<Relation> {
    match query {
        ast::Query::Select(written) => select::select(typer, written, parent, true),
        ast::Query::SetOperation(operation) => set_operations::set_operation(typer, operation, parent, true),
    }
}
