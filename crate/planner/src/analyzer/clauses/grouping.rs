//! GROUP BY with its modifiers, HAVING and totals.

use std::collections::HashMap;

use headrace_columns::{DataType, Result, Value, bail};
use headrace_functions::{ColumnId, Expr};
use headrace_sql::ast::{self, GroupBy};

use super::grouping_keys::KeyReader;
use super::stage::Stage;
use crate::analyzer::names::Named;
use crate::analyzer::typing::{AggregateUse, Deferred, Typer, without_marks};
use crate::plan::{Aggregate, Aggregating, GroupingSets, Phase, Signature, Step, Totals};

/// A cube of n keys makes 2^n sets.
const MAX_CUBE_KEYS: usize = 12;

#[derive(Default)]
pub(super) struct Grouping {
    /// Each distinct key, with the column that it becomes.
    keys: Vec<(ColumnId, Expr)>,
    /// For ROLLUP, CUBE and GROUPING SETS: the positions of each set's keys.
    sets: Option<Vec<Vec<usize>>>,
    totals_nothing: bool,
}

impl Grouping {
    pub fn of(typer: &mut Typer<'_>, select: &ast::Select, projection: &[Named]) -> Result<Option<Grouping>> {
        let Some(group_by) = &select.group_by else { return Ok(None) };
        let reader = KeyReader::new(typer, select, &group_by.keys(), projection)?;
        let mut keys: Vec<Expr> = Vec::new();
        let mut positions_of = |typer: &mut Typer<'_>, listed: &[ast::Expr]| {
            let mut positions = Vec::new();
            for key in listed {
                positions.extend(
                    reader.keys(typer, key, projection)?.into_iter().map(|key| position_or_push(&mut keys, key)),
                );
            }
            Ok(positions)
        };
        let sets = match group_by {
            GroupBy::Keys(listed) => positions_of(typer, listed).map(|_| None)?,
            GroupBy::GroupingSets(sets) => {
                Some(sets.iter().map(|set| positions_of(typer, set)).collect::<Result<_>>()?)
            }
            GroupBy::Rollup(listed) => {
                positions_of(typer, listed)?;
                Some(rollup(keys.len()))
            }
            GroupBy::Cube(listed) => {
                positions_of(typer, listed)?;
                Some(cube(keys.len())?)
            }
            GroupBy::RollupOfAll | GroupBy::CubeOfAll => {
                projection.iter().for_each(|column| collect_free_parts(typer, &column.expr, &mut keys));
                Some(if *group_by == GroupBy::CubeOfAll { cube(keys.len())? } else { rollup(keys.len()) })
            }
            GroupBy::All => {
                projection.iter().for_each(|column| collect_free_parts(typer, &column.expr, &mut keys));
                if keys.is_empty() && projection.iter().all(|column| column.expr.is_constant()) {
                    if !select.projection.iter().any(names_a_column) {
                        return Ok(None);
                    }
                    // Keys such as `ifNull(1, x)` have been folded. They still make one group, or none of no rows.
                    keys.push(Expr::flag(true));
                }
                None
            }
        };
        let uses_nulls = sets.is_some() && typer.settings().group_by_use_nulls;
        let mut columns = Vec::new();
        for key in keys {
            let uses_nulls = uses_nulls && !key.is_constant();
            let stored = if uses_nulls { typer.cast(&key, &key.data_type().make_nullable())? } else { key.clone() };
            let id = typer.columns.add(typer.columns.describe(&without_marks(&key)), stored.data_type());
            if uses_nulls {
                let column = typer.columns.input(id);
                typer.scope_mut().nullable_keys.insert(key, column);
                typer.scope_mut().forget_resolved_aliases();
            }
            columns.push((id, stored));
        }
        Ok(Some(Grouping { keys: columns, sets, totals_nothing: matches!(group_by, GroupBy::GroupingSets(_)) }))
    }

    /// Each key with the column that it becomes.
    pub fn keys(&self) -> &[(ColumnId, Expr)] {
        &self.keys
    }

    /// Under `group_by_use_nulls` a constant key keeps its value in every row, and yet is selected as nullable.
    pub fn make_constant_keys_nullable(&self, typer: &Typer<'_>, projection: &mut [Named]) -> Result<()> {
        if self.sets.is_some() && typer.settings().group_by_use_nulls {
            let is_constant_key = |expr: &Expr| expr.is_constant() && self.keys.iter().any(|(_, key)| key == expr);
            for column in projection.iter_mut().filter(|column| is_constant_key(&column.expr)) {
                column.expr = typer.cast(&column.expr, &column.expr.data_type().make_nullable())?;
            }
        }
        Ok(())
    }
}

/// For GROUP BY ALL: the largest parts of an expression that hold no aggregate.
pub(super) fn collect_free_parts(typer: &Typer<'_>, expr: &Expr, keys: &mut Vec<Expr>) {
    let is_aggregate = |id: &ColumnId| {
        matches!(typer.deferred.get(*id), Some(Deferred::Aggregate(_) | Deferred::Grouping(_) | Deferred::Window(_)))
    };
    let inputs = expr.inputs();
    if inputs.iter().any(|id| is_aggregate(id) || !typer.columns.contains(*id)) || expr.as_lambda().is_some() {
        expr.children().iter().for_each(|child| collect_free_parts(typer, child, keys));
    } else if !expr.is_constant() && !expr.is_pending() {
        position_or_push(keys, expr.clone());
    }
}

pub(super) fn add_aggregation(
    typer: &mut Typer<'_>,
    stage: &mut Stage,
    grouping: Option<Grouping>,
    having: Option<Expr>,
    with_totals: bool,
) -> Result<()> {
    let uses = typer.deferred.of_select().iter().filter_map(|id| match &typer.deferred[*id] {
        Deferred::Aggregate(aggregate) => Some((*id, aggregate.clone())),
        _ => None,
    });
    let uses: Vec<(ColumnId, AggregateUse)> = uses.collect();
    let makes_one_group = having.is_some() && typer.settings().standard_select_clauses;
    if grouping.is_none() && uses.is_empty() && !makes_one_group {
        if with_totals {
            bail!(NOT_IMPLEMENTED, "WITH TOTALS needs an aggregation");
        }
        return having.map_or(Ok(()), |condition| stage.add_filter(typer, &condition, "HAVING"));
    }
    let Grouping { keys: written_keys, sets, totals_nothing } = grouping.unwrap_or_default();
    stage.clause = "GROUP BY";
    let keys = written_keys.iter().map(|(id, key)| Ok((*id, stage.provide(typer, key)?))).collect::<Result<_>>()?;
    stage.clause = "another aggregate";
    let mut aggregates = Vec::new();
    for (id, AggregateUse { call, mut bound, .. }) in uses {
        let signature = Signature::of(&call);
        let name = call.name;
        bound.args = stage.provide_all(typer, &bound.args)?;
        let state = with_totals.then(|| typer.columns.add(format!("{name}State"), &DataType::String));
        aggregates.push(Aggregate { id, name, bound, state, signature });
    }
    let sets = sets.map(|sets| GroupingSets {
        number: typer.columns.add("grouping_set".into(), &DataType::UInt32),
        sets,
        totals_nothing,
    });
    let answers_every_outer_row = typer.settings().standard_select_clauses;
    let step = Aggregating { keys, aggregates, sets, phase: Phase::Whole, answers_every_outer_row, top: None };
    let mut totals = with_totals.then(|| Totals::of(&step));
    if let Some(totals) = &mut totals {
        let made_nullable = typer.scope().nullable_keys.iter().filter(|(key, _)| !key.data_type().is_nullable());
        totals.zero_keys = made_nullable.filter_map(|(_, column)| column.as_input()).collect();
    }

    stage.consumed = stage.node.outputs.clone();
    stage.is_aggregated = true;
    stage.computed = Default::default();
    written_keys.iter().for_each(|(id, key)| stage.computed.insert(key, typer.columns.input(*id)));
    let groupings = grouping_values(typer, &written_keys, step.sets.as_ref())?;
    groupings.into_iter().for_each(|(call, value)| stage.computed.insert(&call, value));
    stage.add(Step::Aggregating(step));
    if let Some(condition) = having {
        stage.add_filter(typer, &condition, "HAVING")?;
    }
    if let Some(totals) = totals {
        stage.add(Step::Totals(totals));
    }
    Ok(())
}

/// Each `grouping(…)` is a lookup by the number of the row's set: a bit for each key that the set leaves out.
fn grouping_values(
    typer: &Typer<'_>,
    keys: &[(ColumnId, Expr)],
    sets: Option<&GroupingSets>,
) -> Result<HashMap<Expr, Expr>> {
    let mut values = HashMap::new();
    for id in typer.deferred.of_select() {
        let Deferred::Grouping(args) = &typer.deferred[*id] else { continue };
        let position_of = |arg: &Expr| {
            let arg = typer.as_nullable_key(arg.clone());
            keys.iter().position(|(id, key)| *key == arg || arg.as_input() == Some(*id))
        };
        let Some(positions) = args.iter().map(position_of).collect::<Option<Vec<usize>>>() else {
            bail!(BAD_ARGUMENTS, "The arguments of grouping must be keys of GROUP BY");
        };
        let bits = |set: &Vec<usize>| {
            Value::UInt(positions.iter().fold(0, |bits, key| bits << 1 | u64::from(!set.contains(key))))
        };
        let value = match sets {
            None => Expr::number(0),
            Some(GroupingSets { number, sets, .. }) => {
                let table =
                    Expr::constant(&Value::Array(sets.iter().map(bits).collect()), DataType::array(DataType::UInt64));
                typer.call(
                    "arrayElement",
                    [table, typer.call("plus", [typer.columns.input(*number), Expr::flag(true)])?],
                )?
            }
        };
        values.insert(typer.columns.input(*id), value);
    }
    Ok(values)
}
fn names_a_column(expr: &ast::Expr) -> bool {
    matches!(expr.kind, ast::ExprKind::Identifier(_) | ast::ExprKind::Matcher(_))
        || expr.children().into_iter().any(names_a_column)
}

fn position_or_push(keys: &mut Vec<Expr>, key: Expr) -> usize {
    keys.iter().position(|known| *known == key).unwrap_or_else(|| {
        keys.push(key);
        keys.len() - 1
    })
}

fn rollup(keys: usize) -> Vec<Vec<usize>> {
    (0..=keys).rev().map(|count| (0..count).collect()).collect()
}

fn cube(keys: usize) -> Result<Vec<Vec<usize>>> {
    if keys > MAX_CUBE_KEYS {
        bail!(TOO_MANY_COLUMNS, "CUBE takes at most {MAX_CUBE_KEYS} keys");
    }
    let subset = |bits: usize| (0..keys).filter(|key| bits >> (keys - 1 - key) & 1 == 1).collect();
    Ok((0..1 << keys).rev().map(subset).collect())
}
