//! One SELECT: its scope, and its clauses in the order in which they act.

use std::collections::HashSet;
use std::rc::Rc;

use headrace_columns::{Result, bail, error};
use headrace_functions::Expr;
use headrace_sql::ast::{self, Literal, WithItem};

use super::scope::{CommonTable, Scope};
use super::stage::Stage;
use super::{Analyzer, Named, Relation};
use crate::plan::{Node, Step};

impl Analyzer<'_> {
    /// `parent` is the scope that the query's text stands in.
    pub fn query(&mut self, query: &ast::Query, parent: Option<usize>) -> Result<Relation> {
        match query {
            ast::Query::Select(select) => {
                let scope = self.scope_of(select, parent)?;
                self.in_scope(scope, |analyzer| analyzer.select(select))
            }
            ast::Query::SetOperation(operation) => self.set_operation(operation, parent),
        }
    }

    /// A subquery of the query that is being analyzed.
    pub fn subquery(&mut self, query: &ast::Query) -> Result<Relation> {
        self.query(query, Some(self.current()))
    }

    /// A scope with the SELECT's settings and what its WITH declares.
    pub(super) fn scope_of_with(&self, select: &ast::Select, parent: Option<usize>) -> Result<Scope> {
        let mut scope = self.new_scope(parent);
        scope.functions.settings = self.settings_with(&select.settings)?;
        let mut names = HashSet::new();
        for item in &select.with {
            match item {
                WithItem::Expr(expr) => scope.frames[0].collect_aliases(expr),
                WithItem::Table { name, .. } if !names.insert(name) => {
                    bail!(MULTIPLE_EXPRESSIONS_FOR_ALIAS, "WITH declares the table {name} twice")
                }
                WithItem::Table { name, columns, query } => scope.common_tables.push(Rc::new(CommonTable {
                    name: name.clone(),
                    columns: columns.clone(),
                    query: query.clone(),
                    may_recurse: select.recursive,
                })),
            }
        }
        Ok(scope)
    }

    #[inline(never)]
    fn scope_of(&self, select: &ast::Select, parent: Option<usize>) -> Result<Scope> {
        let mut scope = self.scope_of_with(select, parent)?;
        scope.windows = select.windows.clone();
        aliased_clauses(select).into_iter().for_each(|expr| scope.frames[0].collect_aliases(expr));
        Ok(scope)
    }

    fn select(&mut self, select: &ast::Select) -> Result<Relation> {
        let mut stage = self.from(select)?;
        self.keep_keys_apart(select, &mut stage);
        let columns = self.clauses(select, &mut stage)?;
        stage.node.check_depth()?;
        Ok(Relation { node: stage.node, columns })
    }

    #[inline(never)]
    fn clauses(&mut self, select: &ast::Select, stage: &mut Stage) -> Result<Vec<Named>> {
        if let Some(condition) = &select.where_clause {
            let resolved = self.resolve(condition)?;
            self.add_filter(stage, &resolved, "WHERE").map_err(|error| error.at(condition.span))?;
        }

        self.scope_mut().every_group_has_rows = super::aggregation::every_group_has_rows(select);
        let mut projection = self.resolve_projection(&select.projection)?;
        if self.scopes.len() > 2 {
            self.let_aliases_win(&mut projection);
        }
        if projection.is_empty() {
            bail!(EMPTY_LIST_OF_COLUMNS_QUERIED, "The query selects no columns");
        }
        let grouping = self.grouping(select, &projection)?;
        if !self.scope().nullable_keys.is_empty() {
            projection = self.resolve_projection(&select.projection)?;
        }
        if let Some(grouping) = &grouping {
            self.make_constant_keys_nullable(grouping, &mut projection)?;
        }
        let having = select.having.as_ref().map(|condition| self.resolve(condition)).transpose()?;
        let qualify = select.qualify.as_ref().map(|condition| self.resolve(condition)).transpose()?;
        let ordering = self.ordering(select, &projection)?;
        let limit_by = self.limit_by_keys(select, &projection)?;

        self.add_aggregation(stage, grouping, having, select.with_totals)?;

        (stage.clause, stage.allows_windows) = ("SELECT", true);
        if let Some(condition) = &qualify {
            self.add_filter(stage, condition, "QUALIFY")?;
        }
        let selected: Vec<Expr> = projection.iter().map(|column| column.expr.clone()).collect();
        self.provide_all(stage, &selected)?;
        self.add_unused_array_joins(stage)?;
        let sort_keys = self.sort_keys(stage, &ordering)?;
        let limit_by = self.materialize(stage, &limit_by)?;
        if select.distinct {
            let keys = self.materialize(stage, &selected)?;
            stage.wrap(|node| Node::passing(Step::Distinct { keys, limit: None }, node));
        }
        self.add_sorting(stage, select, &ordering, &sort_keys, &mut projection)?;
        self.add_limits(stage, select, limit_by, &sort_keys)?;

        // What is left to compute is computed last, on the rows that the limit lets through.
        let varying: Vec<Expr> =
            projection.iter().map(|column| column.expr.clone()).filter(|expr| !expr.is_constant()).collect();
        let mut ids = self.materialize(stage, &varying)?.into_iter();
        for column in projection.iter_mut().filter(|column| !column.expr.is_constant()) {
            column.expr = Expr::input(ids.next().expect("one for each"), column.expr.data_type().clone());
        }
        Ok(projection)
    }

    /// To the query around `SELECT *, 1 AS a`, the name `a` means the alias even where the asterisk has one too.
    fn let_aliases_win(&self, projection: &mut [Named]) {
        let aliases = &self.scope().frames[0].resolved;
        let selected: HashSet<&String> = (projection.iter())
            .filter_map(|column| aliases.get_key_value(&column.name).filter(|(_, meant)| column.expr == **meant))
            .map(|(alias, _)| alias)
            .collect();
        for column in projection.iter_mut().filter(|column| selected.contains(&column.name)) {
            column.expr = aliases[&column.name].clone();
        }
    }

    /// Keys of GROUP BY, ORDER BY or LIMIT BY, where a number stands for a selected column.
    pub(super) fn resolve_keys(&mut self, key: &ast::Expr, projection: &[Named]) -> Result<Vec<Expr>> {
        let position =
            match key.as_literal().filter(|_| key.alias.is_none() && self.settings().enable_positional_arguments) {
                Some(&Literal::UInt(position)) => i128::from(position) - 1,
                Some(&Literal::Int(from_end)) => projection.len() as i128 + i128::from(from_end),
                _ => return self.resolve_list(std::slice::from_ref(key)),
            };
        match usize::try_from(position).ok().and_then(|position| projection.get(position)) {
            Some(column) => Ok(vec![column.expr.clone()]),
            None => {
                Err(error!(BAD_ARGUMENTS, "There is no column {key}: {} are selected", projection.len()).at(key.span))
            }
        }
    }
}

/// The expressions of a SELECT in which aliases may be declared, apart from WITH.
fn aliased_clauses(select: &ast::Select) -> Vec<&ast::Expr> {
    let mut exprs: Vec<&ast::Expr> = select.projection.iter().collect();
    let optional =
        [&select.prewhere, &select.where_clause, &select.having, &select.qualify, &select.limit, &select.offset];
    exprs.extend(optional.into_iter().flatten());
    match &select.group_by {
        Some(ast::GroupBy::Keys(keys) | ast::GroupBy::Rollup(keys) | ast::GroupBy::Cube(keys)) => exprs.extend(keys),
        Some(ast::GroupBy::GroupingSets(sets)) => exprs.extend(sets.iter().flatten()),
        Some(ast::GroupBy::All) | None => {}
    }
    exprs.extend(select.order_by.iter().map(|element| &element.expr));
    exprs.extend(select.limit_by.iter().flat_map(|limit_by| &limit_by.keys));
    for item in select.from.iter().flat_map(|from| &from.joins) {
        match item {
            ast::JoinItem::Table(join) => {
                if let ast::JoinConstraint::On(condition) = &join.constraint {
                    exprs.push(condition);
                }
            }
            ast::JoinItem::Array { arrays, .. } => exprs.extend(arrays.iter().flat_map(ast::Expr::children)),
        }
    }
    exprs
}
