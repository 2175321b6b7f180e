//! JOIN: its conditions, and what it makes of the columns of both sides.

use headrace_columns::{DataType, Result, bail};
use headrace_functions::{ColumnId, Expr};
use headrace_sql::ast::{self, JoinConstraint, JoinKind, JoinStrictness};
use headrace_transforms::join::Matches;

use super::stage::{Stage, has_correlated};
use super::using::{SharedColumn, merge, shared_columns};
use crate::analyzer::names::{Named, Tables};
use crate::analyzer::typing::{Deferred, Typer, is_condition};
use crate::plan::{Join, Node, Step, conjuncts};

/// Joins the stage, whose tables are the scope's, with what stands on its right.
#[inline(never)]
pub(super) fn join(
    typer: &mut Typer<'_>,
    stage: &mut Stage,
    written: &ast::Join,
    mut right: Node,
    mut tables: Tables,
) -> Result<()> {
    let mut join = kind_of(typer, written)?;
    check_aliases(typer, written, &tables)?;
    if join.is_asof {
        // The inequality of an ASOF join must survive constant folding.
        let mut left = std::mem::take(&mut typer.scope_mut().tables);
        with_own_columns(typer, &mut stage.node, left.columns_mut().filter(|column| column.is_fixed()));
        typer.scope_mut().tables = left;
        with_own_columns(typer, &mut right, tables.columns_mut().filter(|column| column.is_fixed()));
    }
    let mut shared = shared_columns(typer, &written.constraint, &mut tables)?;
    let left = &mut typer.scope_mut().tables;
    let first_on_right = (left.list.len(), left.preferred.len());
    left.append(tables);
    typer.scope_mut().forget_resolved_aliases();

    let mut sides = [std::mem::take(&mut stage.node), right];
    join.conditions = join_conditions(typer, written, &shared, &mut sides)?;
    let afterwards = place_subqueries(typer, &mut join, &mut sides)?;
    let mut left_mark = None;
    if join.keeps_unmatched_left && join.keeps_unmatched_right && !shared.is_empty() {
        let mark = typer.columns.add("has_left".into(), &DataType::UInt8);
        sides[0].wrap(|left| Node::extend(left, vec![(mark, Expr::flag(true))], &typer.columns));
        left_mark = Some(typer.columns.input(mark));
    }
    for (side, outer_kind) in [JoinKind::Right, JoinKind::Left].into_iter().enumerate() {
        if written.kind == outer_kind || written.kind == JoinKind::Full {
            prepare_for_padding(typer, &mut sides[side], side, first_on_right, &mut shared)?;
        }
    }
    for SharedColumn { names, sides: [left, right] } in shared.into_iter().rev() {
        let expr = match &left_mark {
            Some(has_left) => {
                typer.call("if", [has_left.clone(), left.clone(), right])?.retyped(left.data_type().clone())
            }
            None if written.kind == JoinKind::Right => right,
            None => left,
        };
        merge(&mut typer.scope_mut().tables, &names, expr);
    }
    stage.node = joined(join, sides)?;
    afterwards.iter().try_for_each(|condition| stage.add_filter(typer, condition, "ON"))
}

/// A side that reads the other, as LATERAL does, is the right side of a dependent join.
fn joined(mut join: Join, mut sides: [Node; 2]) -> Result<Node> {
    let depends = |side: usize| sides[side].outer_columns().iter().any(|id| sides[1 - side].outputs.contains(id));
    let (left_depends, right_depends) = (depends(0), depends(1));
    if !left_depends && !right_depends {
        return Ok(Node::new(Step::Join(join), sides.into()));
    }
    if left_depends {
        sides.swap(0, 1);
        std::mem::swap(&mut join.keeps_unmatched_left, &mut join.keeps_unmatched_right);
    }
    if join.keeps_unmatched_right || join.is_asof || matches!(join.matches, Matches::OnePerRight | Matches::OnePerKey) {
        bail!(NOT_IMPLEMENTED, "A table that reads the one before it can only be in an INNER, a CROSS or a LEFT JOIN");
    }
    Ok(Node::new(Step::DependentJoin(join), sides.into()))
}

fn check_aliases(typer: &Typer<'_>, written: &ast::Join, right: &Tables) -> Result<()> {
    let left = &typer.scope().tables.list;
    let lacks_alias = left.iter().chain(&right.list).any(|table| table.qualifier().is_none());
    if lacks_alias && typer.settings().joined_subquery_requires_alias && written.kind != JoinKind::Paste {
        bail!(ALIAS_REQUIRED, "A subquery or a table function in a join needs an alias");
    }
    let mut aliases = right.list.iter().filter_map(|table| table.alias.as_ref());
    match aliases.find(|&alias| left.iter().any(|other| other.alias.as_ref() == Some(alias))) {
        Some(alias) => bail!(MULTIPLE_EXPRESSIONS_FOR_ALIAS, "Two tables have the alias {alias}"),
        None => Ok(()),
    }
}

fn kind_of(typer: &Typer<'_>, written: &ast::Join) -> Result<Join> {
    let default = if typer.settings().join_default_strictness.as_str() == "ANY" {
        JoinStrictness::Any
    } else {
        JoinStrictness::All
    };
    let kind = written.kind;
    let strictness = written.strictness.unwrap_or(default);
    let matches = match (strictness, kind) {
        (JoinStrictness::All | JoinStrictness::Asof, _) | (_, JoinKind::Cross | JoinKind::Comma | JoinKind::Paste) => {
            Matches::All
        }
        (JoinStrictness::Anti, _) => Matches::None,
        (_, JoinKind::Left) => Matches::OnePerLeft,
        (_, JoinKind::Right) => Matches::OnePerRight,
        (_, JoinKind::Inner) => Matches::OnePerKey,
        (_, JoinKind::Full) => bail!(NOT_IMPLEMENTED, "ANY FULL JOIN is not implemented"),
    };
    let is_asof = strictness == JoinStrictness::Asof;
    if is_asof && !matches!(kind, JoinKind::Inner | JoinKind::Left) {
        bail!(NOT_IMPLEMENTED, "ASOF JOIN is implemented only as INNER and LEFT");
    }
    let keeps = |side: JoinKind| (kind == side || kind == JoinKind::Full) && strictness != JoinStrictness::Semi;
    let keeps_unmatched_left = keeps(JoinKind::Left);
    let keeps_unmatched_right = keeps(JoinKind::Right);
    let keeps_order = kind == JoinKind::Paste;
    Ok(Join { matches, keeps_unmatched_left, keeps_unmatched_right, is_asof, keeps_order, ..Join::inner(Vec::new()) })
}

fn join_conditions(
    typer: &mut Typer<'_>,
    written: &ast::Join,
    shared: &[SharedColumn],
    sides: &mut [Node; 2],
) -> Result<Vec<Expr>> {
    if written.kind == JoinKind::Paste {
        let numbers = sides.each_mut().map(|side| {
            let id = typer.columns.add("row_number".into(), &DataType::UInt64);
            *side = Node::passing(Step::RowNumber(id), std::mem::take(side));
            typer.columns.input(id)
        });
        return Ok(vec![typer.call("equals", numbers)?]);
    }
    let conditions = match &written.constraint {
        JoinConstraint::On(condition) => {
            let resolved = typer.resolve(condition)?;
            if !is_condition(resolved.data_type()) {
                bail!(INVALID_JOIN_ON_EXPRESSION, "The condition of a join is {}, not a number", resolved.data_type());
            }
            let is_subquery = |id| matches!(typer.deferred.get(id), Some(Deferred::Correlated(_)));
            conjuncts(&typer.inline_deferred_except(&resolved, &is_subquery).map_err(|error| error.at(condition.span))?)
        }
        _ => {
            let is_closest =
                |position| written.strictness == Some(JoinStrictness::Asof) && position + 1 == shared.len();
            let name_at = |position| if is_closest(position) { "greaterOrEquals" } else { "equals" };
            shared
                .iter()
                .enumerate()
                .map(|(at, column)| typer.call(name_at(at), column.sides.clone()))
                .collect::<Result<_>>()?
        }
    };
    Ok(conditions)
}

/// Adds the correlated subqueries of ON to the sides. Gives the conditions that an inner join leaves to a filter above it.
///
/// One that reads both sides of an outer join makes its condition a filter of the side that is not kept, which then
/// depends on the other.
fn place_subqueries(typer: &mut Typer<'_>, join: &mut Join, sides: &mut [Node; 2]) -> Result<Vec<Expr>> {
    let waiting: Vec<Expr> = join.conditions.extract_if(.., |condition| has_correlated(typer, condition)).collect();
    if join.is_inner() || waiting.is_empty() {
        return Ok(waiting);
    }
    let mut stages = std::mem::take(sides).map(Stage::new);
    for condition in waiting {
        let mut reads_both = false;
        for id in condition.inputs() {
            let Some(Deferred::Correlated(subquery)) = typer.deferred.get(id) else {
                continue;
            };
            if typer.is_outer(id) {
                continue;
            }
            let is_within =
                |stage: &Stage| subquery.outer.iter().all(|&id| typer.is_outer(id) || stage.node.outputs.contains(&id));
            match stages.iter().position(is_within) {
                Some(side) => _ = stages[side].provide(typer, &typer.columns.input(id))?,
                None => reads_both = true,
            }
        }
        if !reads_both {
            join.conditions.push(condition);
        } else if join.keeps_unmatched_left && join.keeps_unmatched_right {
            bail!(NOT_IMPLEMENTED, "A subquery that reads both sides of a FULL JOIN is not implemented");
        } else {
            let side = usize::from(!join.keeps_unmatched_right);
            stages[side].beside = stages[1 - side].node.outputs.clone();
            stages[side].add_filter(typer, &condition, "ON")?;
        }
    }
    *sides = stages.map(|stage| stage.node);
    Ok(Vec::new())
}

pub(super) fn with_own_columns<'c>(
    typer: &mut Typer<'_>,
    node: &mut Node,
    columns: impl Iterator<Item = &'c mut Named>,
) {
    let added = columns.map(|column| {
        let id = typer.columns.add(column.name.clone(), column.expr.data_type());
        (id, std::mem::replace(&mut column.expr, typer.columns.input(id)))
    });
    let added = added.collect();
    node.wrap(|node| Node::extend(node, added, &typer.columns));
}

/// A side that gets rows of defaults must have every column that SQL sees as a column of its own, and under
/// `join_use_nulls` as a nullable one. The right side has the tables and the preferred columns from `first_on_right` on.
fn prepare_for_padding(
    typer: &mut Typer<'_>,
    node: &mut Node,
    side: usize,
    first_on_right: (usize, usize),
    shared: &mut [SharedColumn],
) -> Result<()> {
    let mut tables = std::mem::take(&mut typer.scope_mut().tables);
    let (left, right) = tables.list.split_at_mut(first_on_right.0);
    let (left_preferred, right_preferred) = tables.preferred.split_at_mut(first_on_right.1);
    let (this_side, preferred) = if side == 0 { (left, left_preferred) } else { (right, right_preferred) };
    let visible =
        this_side.iter_mut().flat_map(|table| &mut table.columns).chain(preferred).map(|column| &mut column.expr);
    let mut added: Vec<(ColumnId, Expr)> = Vec::new();
    let outcome = visible.chain(shared.iter_mut().map(|column| &mut column.sides[side])).try_for_each(|expr| {
        let padded = if typer.settings().join_use_nulls {
            typer.cast(expr, &expr.data_type().make_nullable())?
        } else {
            expr.clone()
        };
        if padded.as_input().is_none() {
            let id = added.iter().find(|(_, known)| *known == padded).map(|&(id, _)| id).unwrap_or_else(|| {
                added.push((typer.columns.add_for(&padded), padded));
                added[added.len() - 1].0
            });
            *expr = typer.columns.input(id);
        }
        Ok(())
    });
    typer.scope_mut().tables = tables;
    node.wrap(|node| Node::extend(node, added, &typer.columns));
    outcome
}
