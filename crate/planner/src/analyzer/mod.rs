//! Resolves the names and types of a query, and lays out its steps.
//!
//! Analysis is plain recursion, yet it sometimes needs what takes time to get: the value of a scalar subquery, or the
//! schema of a file. It then stops with a [`Prerequisite`]; the caller fulfils that in time slices, and starts the
//! analysis over with the answer on record.

mod aggregation;
mod array_join;
mod calls;
mod constants;
mod correlated;
mod expressions;
mod from;
mod identifiers;
mod joins;
mod limits;
mod matchers;
mod ordering;
mod prerequisites;
mod recursive;
mod scope;
mod select;
mod set_operations;
mod stage;
mod stored;
mod subqueries;
mod tables;
mod windows;
mod written_keys;

use std::collections::HashMap;
use std::sync::Arc;

use headrace_columns::{DataType, Field, Result, Settings, bail, watch};
use headrace_functions::{ColumnId, Expr, FunctionContext, cast};
use headrace_sql::ast;
pub(crate) use prerequisites::{Answer, Answers, Prerequisite};
use scope::{ColumnRef, Scope, ScopeTable};
use stage::Deferred;

use crate::Context;
use crate::plan::{ColumnTable, Limit, Node, QueryPlan, Step};

/// Of expressions and subqueries together, with aliases and views expanded. A stack overflow cannot be caught.
const MAX_DEPTH: usize = 450;
/// A subquery takes about as much stack as this many levels of an expression.
const DEPTH_OF_SUBQUERY: usize = 5;
/// Each table or function that uses another twice doubles the query.
const MAX_EXPRESSIONS: usize = 1_000_000;
const MAX_SELECTS: usize = 50_000;
/// Each step of a SELECT looks through them all.
const MAX_DEFERRED: usize = 10_000;

#[derive(Clone)]
pub(crate) struct Named {
    pub name: String,
    pub expr: Expr,
}

/// Rows, and the columns that the SQL sees in them: each an output of the node, or a constant.
pub(crate) struct Relation {
    pub node: Node,
    pub columns: Vec<Named>,
}

pub(crate) struct Analyzer<'a> {
    pub context: &'a Context,
    pub columns: ColumnTable,
    pub answers: &'a mut Answers,
    /// The last is the one being analyzed.
    scopes: Vec<Scope>,
    deferred: HashMap<ColumnId, Deferred>,
    /// The functions of the columns that are a SimpleAggregateFunction, which `DataType` does not tell.
    simple_aggregates: HashMap<ColumnId, String>,
    depth: usize,
    /// How many have been analyzed so far.
    expressions: usize,
    selects: usize,
}

impl<'a> Analyzer<'a> {
    pub fn new(context: &'a Context, answers: &'a mut Answers) -> Analyzer<'a> {
        let root = Scope::new(None, context.functions(), ColumnId(0));
        Analyzer {
            context,
            columns: ColumnTable::default(),
            answers,
            scopes: vec![root],
            deferred: HashMap::new(),
            simple_aggregates: HashMap::new(),
            depth: 0,
            expressions: 0,
            selects: 0,
        }
    }

    pub fn plan(&mut self, query: &ast::Query) -> Result<QueryPlan> {
        let settings = self.settings_with(&set_operations::last_select(query).settings)?;
        if settings.max_execution_time != self.context.settings.max_execution_time {
            self.context.limit_time(&settings);
        }
        let mut relation = self.query(query, Some(0))?;
        relation.columns.iter().try_for_each(|column| column.expr.data_type().check_size())?;
        if settings.limit > 0 || settings.offset > 0 {
            let rows = if settings.limit == 0 { u64::MAX } else { settings.limit };
            relation.node =
                Node::passing(Step::Limit(Limit { rows, offset: settings.offset, ties: None }), relation.node);
        }
        Ok(self.finish(relation, settings))
    }

    /// An expression over a table's columns, which it knows as `ColumnId(position)`.
    pub fn expression_over(&mut self, expr: &ast::Expr, fields: &[Field]) -> Result<Expr> {
        self.bring_into_scope(fields);
        self.scope_mut().frames[0].collect_aliases(expr);
        let resolved = self.resolve(expr)?;
        self.inline_deferred(&resolved).map_err(|error| error.at(expr.span))
    }

    pub fn names_over(&mut self, matcher: &ast::Expr, fields: &[Field]) -> Result<Vec<String>> {
        self.bring_into_scope(fields);
        Ok(self.resolve_projection(std::slice::from_ref(matcher))?.into_iter().map(|column| column.name).collect())
    }

    fn bring_into_scope(&mut self, fields: &[Field]) {
        let columns = fields.iter().map(|field| self.new_column(&field.name, &field.data_type)).collect();
        self.scope_mut().tables.push(ScopeTable::of(columns));
        self.scope_mut().asterisk = (0..fields.len()).map(|column| ColumnRef { table: 0, column }).collect();
    }

    fn finish(&self, relation: Relation, settings: Arc<Settings>) -> QueryPlan {
        let mut columns = self.columns.clone();
        let outputs =
            relation.columns.into_iter().map(|Named { name, expr }| (columns.add(name, expr.data_type()), expr));
        let root = Node::expression(relation.node, outputs.collect());
        QueryPlan::new(root, columns, FunctionContext { settings, ..self.functions().clone() })
    }

    fn scope(&self) -> &Scope {
        &self.scopes[self.scopes.len() - 1]
    }

    fn scope_mut(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("the root scope is never left")
    }

    fn current(&self) -> usize {
        self.scopes.len() - 1
    }

    pub fn functions(&self) -> &FunctionContext {
        &self.scope().functions
    }

    pub fn settings(&self) -> &Settings {
        &self.functions().settings
    }

    fn settings_with(&self, changes: &[ast::Setting]) -> Result<Arc<Settings>> {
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

    fn deeper<T>(&mut self, levels: usize, analyze: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth + levels > MAX_DEPTH {
            bail!(TOO_DEEP_RECURSION, "The query is nested too deeply once its aliases and views are expanded");
        }
        self.expressions += 1;
        if self.expressions > MAX_EXPRESSIONS || self.selects > MAX_SELECTS {
            bail!(TOO_BIG_AST, "The query is too big once its WITH tables, views and functions are expanded");
        }
        if self.scope().deferred.len() > MAX_DEFERRED {
            bail!(TOO_BIG_AST, "A SELECT has more than {MAX_DEFERRED} aggregates, window functions and random values");
        }
        if self.expressions.is_multiple_of(1024) {
            watch::check()?;
        }
        self.depth += levels;
        let result = analyze(self);
        self.depth -= levels;
        result
    }

    /// A scope inside `parent`, with the settings that hold where it is used.
    fn new_scope(&self, parent: Option<usize>) -> Scope {
        Scope::new(parent, self.functions().clone(), self.columns.next_id())
    }

    fn in_scope<T>(&mut self, scope: Scope, analyze: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.scopes.push(scope);
        self.selects += 1;
        let result = self.deeper(DEPTH_OF_SUBQUERY, analyze);
        // To the query around it, what this one deferred is a column like any other.
        self.scopes.pop().into_iter().flat_map(|scope| scope.deferred).for_each(|id| _ = self.deferred.remove(&id));
        result
    }

    /// The scope at an index, then each one that encloses it.
    fn enclosing(&self, scope: usize) -> Vec<usize> {
        std::iter::successors(Some(scope), |&index| self.scopes[index].parent).collect()
    }
}
