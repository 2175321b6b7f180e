//! Resolves the names and types of a query, and lays out its steps.
//!
//! Analysis is a function of the AST, the catalog and its [`Inputs`]. It reads no table and runs no subquery. Its parts,
//! each of which uses only those before it:
//!
//! - `names`: scopes, and what a name means in them.
//! - `typing`: from an expression's AST to a typed expression.
//! - `tables`: what an item of FROM stands for.
//! - `clauses`: the steps that each clause of a SELECT adds.

mod clauses;
mod inputs;
mod names;
mod relation;
mod tables;
mod typing;

use headrace_columns::{Field, Header, Result};
use headrace_functions::Expr;
use headrace_sql::ast;
pub(crate) use inputs::{External, FileLocation, Inputs, Need};
use names::{ScopeTable, Tables};
use tables::external_table;
use typing::Typer;

use crate::Context;
use crate::plan::Plan;

/// One analysis of a statement's query or expressions.
pub(crate) struct Analyzer<'a>(Typer<'a>);

impl<'a> Analyzer<'a> {
    pub fn new(context: &'a Context, inputs: &'a Inputs) -> Analyzer<'a> {
        Analyzer(Typer::new(context, inputs, clauses::query, tables::relation_of))
    }

    /// The inputs that analysis asked for and did not have. Its result is valid only if there are none.
    pub fn into_needs(self) -> Vec<Need> {
        self.0.needs
    }

    pub fn plan(&mut self, query: &ast::Query) -> Result<Plan> {
        let settings = self.0.settings_with(&query.last_select().settings)?;
        let mut relation = clauses::query(&mut self.0, query, Some(0))?;
        relation.columns.iter().try_for_each(|column| column.expr.data_type().check_size())?;
        relation.limit_by_settings(&settings);
        let mut plan = self.0.plan_of(relation);
        plan.functions.settings = settings;
        Ok(plan)
    }

    /// A plan that runs the subqueries of these expressions, if they have any.
    pub fn subqueries_of(&mut self, exprs: &[Expr]) -> Option<Plan> {
        exprs.iter().any(Expr::has_subqueries).then(|| self.0.plan_of_subqueries(exprs))
    }

    /// An expression over a table's columns, which it knows as `ColumnId(position)`.
    pub fn expression_over(&mut self, expr: &ast::Expr, fields: &[Field]) -> Result<Expr> {
        self.bring_into_scope(fields);
        self.0.scope_mut().frames[0].collect_aliases(expr);
        let resolved = self.0.resolve(expr)?;
        self.0.inline_deferred(&resolved).map_err(|error| error.at(expr.span))
    }

    /// An expression that reads no column.
    pub fn closed_expression(&mut self, expr: &ast::Expr) -> Result<Expr> {
        self.0.closed_expression(expr)
    }

    pub fn names_over(&mut self, matcher: &ast::Expr, fields: &[Field]) -> Result<Vec<String>> {
        self.bring_into_scope(fields);
        Ok(self.0.resolve_projection(std::slice::from_ref(matcher))?.into_iter().map(|column| column.name).collect())
    }

    /// The columns that `*` gives.
    pub fn describe(&mut self, source: &ast::TableSource) -> Result<Header> {
        let columns = tables::relation_of(&mut self.0, source)?.columns;
        Ok(columns.iter().map(|column| Field::new(&column.name, column.expr.data_type().clone())).collect())
    }

    /// What a call in FROM reads from outside, under these settings, if its arguments need no scope.
    pub fn external(&mut self, function: &ast::Function, changes: &[&ast::Setting]) -> Option<External> {
        let mut scope = self.0.new_scope(None);
        scope.functions.settings = self.0.settings_with(&changes.iter().copied().cloned().collect::<Vec<_>>()).ok()?;
        self.0.in_scope(scope, |typer| external_table(typer, function)).ok()?
    }

    fn bring_into_scope(&mut self, fields: &[Field]) {
        let columns = fields.iter().map(|field| self.0.new_column(&field.name, &field.data_type)).collect();
        self.0.scope_mut().tables = Tables::of(ScopeTable::of(columns));
    }
}
