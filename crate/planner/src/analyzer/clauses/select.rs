//! One SELECT: its scope, and its clauses in the order in which they act.

use std::collections::HashSet;

use headrace_columns::{Result, bail};
use headrace_functions::{ColumnId, Expr};
use headrace_sql::ast::{self, WithItem};

use super::grouping::{Grouping, add_aggregation};
use super::grouping_keys::{Coverage, every_group_has_rows};
use super::ordering::Ordering;
use super::stage::Stage;
use super::{from, limits, ungrouped};
use crate::analyzer::names::{CommonTable, Named, Scope};
use crate::analyzer::relation::Relation;
use crate::analyzer::typing::{Deferred, Typer};
use crate::plan::Step;

/// Without `declares_tables`, the tables of its WITH are those of the set operation that it begins.
pub(super) fn select(
    typer: &mut Typer<'_>,
    select: &ast::Select,
    parent: Option<usize>,
    declares_tables: bool,
) -> Result<Relation> {
    let scope = scope_of(typer, select, parent, declares_tables)?;
    typer.in_scope(scope, |typer| {
        let mut stage = from::from(typer, select)?;
        let columns =
            clauses(typer, select, &mut stage).map_err(|error| ungrouped::locate(typer, select, &stage, error))?;
        stage.node.check_depth()?;
        Ok(Relation { node: stage.node, columns })
    })
}

/// A scope with the SELECT's settings and what its WITH declares.
pub(super) fn scope_of_with(
    typer: &Typer<'_>,
    select: &ast::Select,
    parent: Option<usize>,
    declares_tables: bool,
) -> Result<Scope> {
    let mut scope = typer.new_scope(parent);
    scope.functions.settings = typer.settings_with(&select.settings)?;
    let mut names = HashSet::new();
    for item in &select.with {
        match item {
            WithItem::Expr(expr) => scope.frames[0].collect_aliases(expr),
            WithItem::Table { name, .. } if !names.insert(name) => {
                bail!(MULTIPLE_EXPRESSIONS_FOR_ALIAS, "WITH declares the table {name} twice")
            }
            WithItem::Table { name, columns, query } if declares_tables => {
                scope.common_tables.push(CommonTable::new(name, columns, query.clone(), select.recursive));
            }
            WithItem::Table { .. } => {}
        }
    }
    Ok(scope)
}

#[inline(never)]
fn scope_of(typer: &Typer<'_>, select: &ast::Select, parent: Option<usize>, declares_tables: bool) -> Result<Scope> {
    let mut scope = scope_of_with(typer, select, parent, declares_tables)?;
    if scope.functions.settings.standard_name_resolution {
        let aliases = select.projection.iter().filter_map(|expr| expr.alias.clone());
        scope.weak_aliases = aliases.filter(|alias| !scope.frames[0].aliases.contains_key(alias)).collect();
    }
    scope.windows = select.windows.clone();
    scope.every_group_has_rows = every_group_has_rows(select);
    aliased_clauses(select).into_iter().for_each(|expr| scope.frames[0].collect_aliases(expr));
    Ok(scope)
}

#[inline(never)]
fn clauses(typer: &mut Typer<'_>, select: &ast::Select, stage: &mut Stage) -> Result<Vec<Named>> {
    if let Some(condition) = &select.where_clause {
        let replaced =
            (!typer.settings().standard_name_resolution).then(|| with_replacements(condition, select)).flatten();
        let resolved = typer.resolve(replaced.as_ref().unwrap_or(condition))?;
        stage.add_filter(typer, &resolved, "WHERE").map_err(|error| error.at(condition.span))?;
    }
    let deferred = typer.deferred.of_select().len();
    let mut projection = projection_of(typer, select, &Coverage::everything())?;
    let grouping = Grouping::of(typer, select, &projection)?;
    let coverage = Coverage::of(typer, select, grouping.as_ref().map(Grouping::keys));
    if !typer.scope().nullable_keys.is_empty() {
        projection = projection_of(typer, select, &coverage)?;
    } else if !projection.iter().all(|column| coverage.covers(typer, &column.expr)) {
        let keys: Vec<ColumnId> = grouping.iter().flat_map(Grouping::keys).flat_map(|(_, key)| key.inputs()).collect();
        if keys.iter().all(|&id| typer.deferred.get(id).is_none()) {
            typer.deferred.withdraw_after(deferred);
            typer.scope_mut().forget_resolved_aliases();
        }
        projection = projection_of(typer, select, &coverage)?;
    }
    if let Some(grouping) = &grouping {
        grouping.make_constant_keys_nullable(typer, &mut projection)?;
    }
    let mut after_grouping = |condition: &Option<ast::Expr>| {
        let resolved =
            condition.as_ref().map(|condition| coverage.resolve(typer, |typer| Ok(vec![typer.resolve(condition)?])));
        Ok::<_, headrace_columns::Error>(resolved.transpose()?.and_then(|mut only| only.pop()))
    };
    let having = after_grouping(&select.having)?;
    let qualify = after_grouping(&select.qualify)?;
    let ordering = Ordering::of(typer, select, &projection, &coverage)?;
    let limit_by = limits::limit_by_keys(typer, select, &projection, &coverage)?;

    add_aggregation(typer, stage, grouping, having, select.with_totals)?;

    (stage.clause, stage.allows_windows) = ("SELECT", true);
    if let Some(condition) = &qualify {
        stage.add_filter(typer, condition, "QUALIFY")?;
    }
    let selected: Vec<Expr> = projection.iter().map(|column| column.expr.clone()).collect();
    stage.provide_all(typer, &selected)?;
    add_unused_array_joins(typer, stage)?;
    let sort_keys = ordering.keys(typer, stage)?;
    let limit_by = stage.materialize(typer, &limit_by)?;
    if select.distinct {
        let keys = stage.materialize(typer, &selected)?;
        stage.add(Step::Distinct { keys, limit: None });
    }
    ordering.add_to(typer, stage, select, &sort_keys, &mut projection)?;
    limits::add_limits(typer, stage, select, limit_by, &sort_keys)?;

    // What is left to compute is computed last, on the rows that the limit lets through.
    let varying: Vec<Expr> =
        projection.iter().filter(|column| !column.is_fixed()).map(|column| column.expr.clone()).collect();
    let ids = stage.materialize(typer, &varying)?;
    for (column, id) in projection.iter_mut().filter(|column| !column.is_fixed()).zip(ids) {
        column.expr = Expr::input(id, column.expr.data_type().clone());
    }
    Ok(projection)
}

/// In ClickHouse, what `* REPLACE` gives a name is what the name means in WHERE.
fn with_replacements(condition: &ast::Expr, select: &ast::Select) -> Option<ast::Expr> {
    fn replace(expr: &mut ast::Expr, name_means: &dyn Fn(&str) -> Option<ast::ExprKind>) {
        match &mut expr.kind {
            ast::ExprKind::Identifier(parts) => {
                if let Some(meant) = name_means(&parts.join(".")) {
                    expr.kind = meant;
                }
            }
            ast::ExprKind::Lambda(lambda) => {
                let ast::Lambda { parameters, body } = &mut **lambda;
                replace(body, &|name| {
                    if parameters.iter().all(|parameter| parameter != name) { name_means(name) } else { None }
                });
            }
            _ => expr.children_mut().into_iter().for_each(|child| replace(child, name_means)),
        }
    }
    let mut replaced = Vec::new();
    for item in &select.projection {
        if let ast::ExprKind::Matcher(matcher) = &item.kind {
            for transformer in &matcher.transformers {
                if let ast::Transformer::Replace { replacements, .. } = transformer {
                    replaced.extend(replacements);
                }
            }
        }
    }
    let mut condition = replaced.first().map(|_| condition.clone())?;
    replace(&mut condition, &|name| {
        replaced.iter().find(|(candidate, _)| candidate == name).map(|(_, value)| value.kind.clone())
    });
    Some(condition)
}

fn projection_of(typer: &mut Typer<'_>, select: &ast::Select, coverage: &Coverage) -> Result<Vec<Named>> {
    let mut projection = Vec::new();
    for item in &select.projection {
        let mut names = Vec::new();
        let exprs = coverage.resolve(typer, |typer| {
            let exprs;
            (names, exprs) = typer
                .resolve_projection(std::slice::from_ref(item))?
                .into_iter()
                .map(|column| (column.name, column.expr))
                .unzip();
            Ok(exprs)
        })?;
        projection.extend(names.into_iter().zip(exprs).map(|(name, expr)| Named { name, expr }));
    }
    if projection.is_empty() {
        bail!(EMPTY_LIST_OF_COLUMNS_QUERIED, "The query selects no columns");
    }
    if typer.settings().standard_name_resolution {
        drop_qualifiers(typer, &mut projection);
    } else if typer.scopes.current() > 1 {
        let_aliases_win(typer, &mut projection);
    }
    Ok(projection)
}

/// In standard SQL the column `b.id` is named `id`. It keeps its table's name only if another has taken that.
fn drop_qualifiers(typer: &Typer<'_>, projection: &mut [Named]) {
    if typer.scope().tables.list.len() < 2 {
        return;
    }
    let mut taken: HashSet<String> = projection.iter().map(|column| column.name.clone()).collect();
    for column in projection.iter_mut().filter(|column| !typer.scope().weak_aliases.contains(&column.name)) {
        if let Some(bare) = typer.scope().tables.unqualified(&column.name).map(String::from)
            && taken.insert(bare.clone())
        {
            column.name = bare;
        }
    }
}

/// To the query around `SELECT *, 1 AS a`, the name `a` means the alias even where the asterisk has one too.
fn let_aliases_win(typer: &Typer<'_>, projection: &mut [Named]) {
    let aliases = &typer.scope().frames[0].resolved;
    let selected: HashSet<&String> = (projection.iter())
        .filter_map(|column| aliases.get_key_value(&column.name).filter(|(_, meant)| column.expr == **meant))
        .map(|(alias, _)| alias)
        .collect();
    for column in projection.iter_mut().filter(|column| selected.contains(&column.name)) {
        column.expr = aliases[&column.name].clone();
    }
}

/// An `arrayJoin` multiplies rows even where the expression around it has been folded to a constant.
fn add_unused_array_joins(typer: &mut Typer<'_>, stage: &mut Stage) -> Result<()> {
    let is_call = |id: &ColumnId| {
        matches!(typer.deferred[*id], Deferred::ArrayJoin(_) | Deferred::Unnest(_)) && !stage.is_aggregated
    };
    let calls: Vec<ColumnId> = typer.deferred.of_select().iter().copied().filter(is_call).collect();
    stage.provide_all(typer, &typer.columns.inputs(&calls)).map(drop)
}

/// The expressions of a SELECT in which aliases may be declared, apart from WITH.
fn aliased_clauses(select: &ast::Select) -> Vec<&ast::Expr> {
    let mut exprs: Vec<&ast::Expr> = select.projection.iter().collect();
    let optional =
        [&select.prewhere, &select.where_clause, &select.having, &select.qualify, &select.limit, &select.offset];
    exprs.extend(optional.into_iter().flatten());
    exprs.extend(select.group_by.iter().flat_map(ast::GroupBy::keys));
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
