//! From an expression's AST to a typed expression.
//!
//! Some things in an expression are not functions of one row: aggregates, windows, `arrayJoin`, correlated subqueries.
//! Typing one yields a column that does not exist yet, and notes it as [`Deferred`] for a clause to make.

mod aggregates;
mod calls;
mod constants;
mod deferred;
mod dictionaries;
mod expressions;
mod frames;
mod identifiers;
mod matchers;
mod quantified;
mod rewritten;
mod rows;
mod sort_keys;
mod subqueries;
mod text_search;
mod windows;
mod written_keys;

use std::collections::HashMap;
use std::sync::Arc;

pub(super) use calls::{as_array, is_condition};
pub(super) use deferred::{AggregateUse, CorrelatedUse, Deferrals, Deferred, WindowUse};
use headrace_columns::{DataType, Result, Settings, bail, watch};
use headrace_functions::{ColumnId, Expr, FunctionContext, SubqueryId, cast};
use headrace_sql::ast;
pub(super) use written_keys::without_marks;

use super::inputs::{Inputs, Need};
use super::names::{Named, Scope, Scopes};
use super::relation::Relation;
use crate::Context;
use crate::plan::{ColumnTable, Node, Plan, Source, Subplan};

/// The deepest nesting of expressions and subqueries together, with aliases and views expanded. It prevents a stack
/// overflow, which cannot be caught.
const MAX_DEPTH: usize = 450;
/// A subquery takes about as much stack as this many levels of an expression.
const DEPTH_OF_SUBQUERY: usize = 5;
/// Bounds the expansion of views and functions: each that uses another twice doubles the query.
const MAX_EXPRESSIONS: usize = 1_000_000;
const MAX_SELECTS: usize = 50_000;
/// Bounds the time of analysis, since each step of a SELECT scans all its deferred columns.
const MAX_DEFERRED: usize = 10_000;

/// Expressions and queries nest in each other, so the parts that plan a query and a table are handed in. A query is
/// planned in the scope that its text stands in.
type PlanQuery = fn(&mut Typer<'_>, &ast::Query, Option<usize>) -> Result<Relation>;
type PlanTable = fn(&mut Typer<'_>, &ast::TableSource) -> Result<Relation>;

/// How much has been analyzed so far.
#[derive(Default)]
struct Size {
    depth: usize,
    expressions: usize,
    selects: usize,
    /// The subqueries in expressions. Their result columns are named by this count.
    subqueries: usize,
}

pub(super) struct Typer<'a> {
    pub context: &'a Context,
    pub inputs: &'a Inputs,
    pub needs: Vec<Need>,
    pub columns: ColumnTable,
    pub scopes: Scopes,
    pub deferred: Deferrals,
    pub subplans: Vec<Subplan>,
    /// The functions of the columns that are a SimpleAggregateFunction, which `DataType` does not tell.
    pub simple_aggregates: HashMap<ColumnId, String>,
    /// The text indexes of the tables in FROM, by the indexed expression.
    text_indexes: HashMap<Expr, text_search::TextIndex>,
    /// The text and the placeholder of each subquery whose value is pending.
    pending: HashMap<SubqueryId, (String, Expr)>,
    size: Size,
    plan_query: PlanQuery,
    plan_table: PlanTable,
}

impl<'a> Typer<'a> {
    pub fn new(context: &'a Context, inputs: &'a Inputs, plan_query: PlanQuery, plan_table: PlanTable) -> Typer<'a> {
        Typer {
            context,
            inputs,
            needs: Vec::new(),
            columns: ColumnTable::default(),
            scopes: Scopes::new(Scope::new(None, context.functions(), ColumnId(0))),
            deferred: Deferrals::new(),
            subplans: Vec::new(),
            simple_aggregates: HashMap::new(),
            text_indexes: HashMap::new(),
            pending: HashMap::new(),
            size: Size::default(),
            plan_query,
            plan_table,
        }
    }

    pub fn scope(&self) -> &Scope {
        &self.scopes[self.scopes.current()]
    }

    pub fn scope_mut(&mut self) -> &mut Scope {
        let current = self.scopes.current();
        &mut self.scopes[current]
    }

    pub fn functions(&self) -> &FunctionContext {
        &self.scope().functions
    }

    pub fn settings(&self) -> &Settings {
        &self.functions().settings
    }

    pub fn settings_with(&self, changes: &[ast::Setting]) -> Result<Arc<Settings>> {
        let mut settings = self.functions().settings.clone();
        if !changes.is_empty() {
            crate::apply_settings(Arc::make_mut(&mut settings), changes)?;
        }
        Ok(settings)
    }

    pub fn call(&self, name: &str, args: impl Into<Vec<Expr>>) -> Result<Expr> {
        self.functions().call(name, args.into())
    }

    pub fn cast(&self, expr: &Expr, target: &DataType) -> Result<Expr> {
        cast(expr, target, self.functions())
    }

    pub fn new_column(&mut self, name: &str, data_type: &DataType) -> Named {
        Named { name: name.into(), expr: Expr::input(self.columns.add(name.into(), data_type), data_type.clone()) }
    }

    /// What a SELECT without FROM reads.
    pub fn one_row(&mut self) -> Relation {
        let dummy = self.new_column("dummy", &DataType::UInt8);
        Relation { node: Node::read(Source::OneRow, "system.one".into(), dummy.expr.inputs()), columns: vec![dummy] }
    }

    pub fn query(&mut self, query: &ast::Query, parent: usize) -> Result<Relation> {
        let mut relation = (self.plan_query)(self, query, Some(parent))?;
        // Unlike other settings, these hold only for the query that has them.
        let limits: Vec<_> = query
            .last_select()
            .settings
            .iter()
            .filter(|setting| matches!(&*setting.name, "limit" | "offset"))
            .cloned()
            .collect();
        if !limits.is_empty() {
            let mut settings = Settings::of(self.settings().dialect);
            crate::apply_settings(&mut settings, &limits)?;
            relation.limit_by_settings(&settings);
        }
        Ok(relation)
    }

    /// A subquery of the query that is being analyzed.
    pub fn subquery(&mut self, query: &ast::Query) -> Result<Relation> {
        self.query(query, self.scopes.current())
    }

    pub fn plan_of(&self, relation: Relation) -> Plan {
        let mut columns = self.columns.clone();
        let outputs =
            relation.columns.into_iter().map(|Named { name, expr }| (columns.add(name, expr.data_type()), expr));
        let root = Node::expression(relation.node, outputs.collect());
        Plan { root, subplans: self.subplans.clone(), columns, functions: self.functions().clone() }
    }

    pub fn deeper<T>(&mut self, levels: usize, analyze: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.size.depth + levels > MAX_DEPTH {
            bail!(TOO_DEEP_RECURSION, "The query is nested too deeply once its aliases and views are expanded");
        }
        self.size.expressions += 1;
        if self.size.expressions > MAX_EXPRESSIONS || self.size.selects > MAX_SELECTS {
            bail!(TOO_BIG_AST, "The query is too big once its WITH tables, views and functions are expanded");
        }
        if self.deferred.of_select().len() > MAX_DEFERRED {
            bail!(TOO_BIG_AST, "A SELECT has more than {MAX_DEFERRED} aggregates, window functions and random values");
        }
        if self.size.expressions.is_multiple_of(1024) {
            watch::check()?;
        }
        self.size.depth += levels;
        let result = analyze(self);
        self.size.depth -= levels;
        result
    }

    /// A scope inside `parent`, with the settings that hold where it is used.
    pub fn new_scope(&self, parent: Option<usize>) -> Scope {
        Scope::new(parent, self.functions().clone(), self.columns.next_id())
    }

    pub fn in_scope<T>(&mut self, scope: Scope, analyze: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.scopes.current();
        self.scopes.enter([scope]);
        self.deferred.enter_select();
        self.size.selects += 1;
        let result = self.deeper(DEPTH_OF_SUBQUERY, analyze);
        self.scopes.return_to(outer);
        self.deferred.leave_select();
        result
    }

    /// Analyzes something as if it stood in a scope that encloses the current one.
    fn in_outer_scope<T>(&mut self, scope: usize, analyze: impl FnOnce(&mut Self) -> T) -> T {
        let inner = self.scopes.return_to(scope);
        let deferred = self.deferred.return_to(scope);
        let result = analyze(self);
        self.scopes.enter(inner);
        self.deferred.resume(deferred);
        result
    }
}
