//! Aggregate calls, GROUP BY with its modifiers, HAVING and totals.

use std::collections::HashMap;

use headrace_columns::{DataType, Result, Value, bail};
use headrace_functions::aggregate::{BoundAggregate, WrittenAggregate};
use headrace_functions::{ColumnId, Expr, Registry};
use headrace_sql::ast::{self, GroupBy};

use super::expressions::is_asterisk;
use super::ordering::order_of;
use super::stage::{Deferred, Stage};
use super::written_keys::without_marks;
use super::{Analyzer, Named};
use crate::plan::{Aggregate, Aggregating, GroupingSets, Node, Step, Totals};

/// A cube of n keys makes 2^n sets.
const MAX_CUBE_KEYS: usize = 12;

#[derive(Clone)]
pub(super) struct AggregateUse {
    pub text: String,
    pub call: WrittenAggregate,
    pub result_type: DataType,
    pub bound: BoundAggregate,
}

impl PartialEq for AggregateUse {
    fn eq(&self, other: &AggregateUse) -> bool {
        self.call == other.call
    }
}

#[derive(Default)]
pub(super) struct Grouping {
    /// Each distinct key, with the column that it becomes.
    keys: Vec<(ColumnId, Expr)>,
    /// For ROLLUP, CUBE and GROUPING SETS: the positions of each set's keys.
    sets: Option<Vec<Vec<usize>>>,
    totals_nothing: bool,
}

impl Analyzer<'_> {
    pub(super) fn aggregate_call(&mut self, function: &ast::Function, whole: &ast::Expr) -> Result<Expr> {
        let may_be_empty = !self.scope().every_group_has_rows;
        let aggregate = self.before_grouping(|analyzer| analyzer.aggregate_use(function, whole, may_be_empty))?;
        WrittenAggregate::result(&aggregate.call.name.clone(), self.defer(Deferred::Aggregate(aggregate)))
    }

    /// Analyzes something as it is before grouping, where no key is nullable yet.
    pub(super) fn before_grouping<T>(&mut self, analyze: impl FnOnce(&mut Self) -> T) -> T {
        if self.scope().nullable_keys.is_empty() {
            return analyze(self);
        }
        let nullable_keys = std::mem::take(&mut self.scope_mut().nullable_keys);
        self.scope_mut().forget_resolved_aliases();
        let result = analyze(self);
        self.scope_mut().forget_resolved_aliases();
        self.scope_mut().nullable_keys = nullable_keys;
        result
    }

    /// The nullable column, if the call as a whole is a key under `group_by_use_nulls`.
    #[inline(never)]
    pub(super) fn nullable_key_of(&mut self, call: &ast::Expr) -> Option<Expr> {
        if self.scope().nullable_keys.is_empty() {
            return None;
        }
        let deferred = self.scope().deferred.len();
        let plain = self.before_grouping(|analyzer| analyzer.resolve_unaliased(call));
        self.scope_mut().deferred.truncate(deferred);
        self.scope().nullable_keys.get(&plain.ok()?).cloned()
    }

    /// `may_be_empty` is false where every group, or every frame, has a row.
    pub(super) fn aggregate_use(
        &mut self,
        function: &ast::Function,
        whole: &ast::Expr,
        may_be_empty: bool,
    ) -> Result<AggregateUse> {
        let mut name = function.name.clone();
        let counts_rows =
            name.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("count")) && !name.contains("Distinct");
        let skipped = usize::from(counts_rows && function.args.get(..1).is_some_and(is_asterisk));
        let args = self.resolve_list(&function.args[skipped..])?;
        let parameters =
            function.parameters.iter().map(|parameter| self.constant(parameter, "A parameter of an aggregate"));
        let parameters: Vec<Expr> = parameters.collect::<Result<_>>()?;
        if let Some(action) = function.nulls {
            name = Registry::get().find(&name).map_or(&*name, |definition| definition.name).to_owned();
            let (base, combinators) = name.strip_suffix("If").map_or((&*name, ""), |base| (base, "If"));
            let marker = if action == ast::NullsAction::Respect { "_respect_nulls" } else { "" };
            name = format!(
                "{}{marker}{combinators}",
                base.trim_end_matches("_respect_nulls").trim_end_matches("RespectNulls")
            );
        }
        let order_by = function.order_by.iter().map(|key| Ok((self.resolve(&key.expr)?, order_of(key)?)));
        let mut call = WrittenAggregate { name, parameters, args, order_by: order_by.collect::<Result<_>>()? };
        let bound = call.bind(may_be_empty, self.functions())?;
        let text = self.name_of(whole, &mut 0);
        Ok(AggregateUse { text, call, result_type: bound.result_type.clone(), bound })
    }

    pub(super) fn grouping_call(&mut self, args: &[ast::Expr]) -> Result<Expr> {
        if !(1..=64).contains(&args.len()) {
            bail!(TOO_FEW_ARGUMENTS_FOR_FUNCTION, "The function grouping takes from 1 to 64 keys");
        }
        let keys = self.resolve_list(args)?;
        Ok(self.defer(Deferred::Grouping(keys)))
    }

    pub(super) fn as_nullable_key(&self, expr: Expr) -> Expr {
        self.scope().nullable_keys.get(&expr).cloned().unwrap_or(expr)
    }

    pub(super) fn grouping(&mut self, select: &ast::Select, projection: &[Named]) -> Result<Option<Grouping>> {
        let Some(group_by) = &select.group_by else { return Ok(None) };
        let mut keys: Vec<Expr> = Vec::new();
        let mut positions_of = |analyzer: &mut Self, listed: &[ast::Expr]| {
            let mut positions = Vec::new();
            for key in listed {
                let elements = match key.as_function() {
                    Some(tuple) if tuple.name == "tuple" && key.alias.is_none() => {
                        analyzer.resolve_list(&tuple.args)?
                    }
                    _ => analyzer.resolve_keys(key, projection)?,
                };
                positions.extend(elements.into_iter().map(|element| position_or_push(&mut keys, element)));
            }
            Ok(positions)
        };
        let sets = match group_by {
            GroupBy::Keys(listed) => positions_of(self, listed).map(|_| None)?,
            GroupBy::GroupingSets(sets) => Some(sets.iter().map(|set| positions_of(self, set)).collect::<Result<_>>()?),
            GroupBy::Rollup(listed) => {
                positions_of(self, listed)?;
                Some((0..=keys.len()).rev().map(|count| (0..count).collect()).collect())
            }
            GroupBy::Cube(listed) => {
                positions_of(self, listed)?;
                Some(cube(keys.len())?)
            }
            GroupBy::All => {
                projection.iter().for_each(|column| self.collect_free_parts(&column.expr, &mut keys));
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
        let uses_nulls = sets.is_some() && self.settings().group_by_use_nulls;
        let mut columns = Vec::new();
        for key in keys {
            let uses_nulls = uses_nulls && !key.is_constant();
            let stored = if uses_nulls { self.cast(&key, &key.data_type().make_nullable())? } else { key.clone() };
            let id = self.columns.add(self.columns.describe(&without_marks(&key)), stored.data_type());
            if uses_nulls {
                let column = self.columns.input(id);
                self.scope_mut().nullable_keys.insert(key, column);
                self.scope_mut().forget_resolved_aliases();
            }
            columns.push((id, stored));
        }
        Ok(Some(Grouping { keys: columns, sets, totals_nothing: matches!(group_by, GroupBy::GroupingSets(_)) }))
    }

    /// Under `group_by_use_nulls` a constant key keeps its value in every row, and yet is selected as nullable.
    pub(super) fn make_constant_keys_nullable(&self, grouping: &Grouping, projection: &mut [Named]) -> Result<()> {
        if grouping.sets.is_some() && self.settings().group_by_use_nulls {
            let is_constant_key = |expr: &Expr| expr.is_constant() && grouping.keys.iter().any(|(_, key)| key == expr);
            for column in projection.iter_mut().filter(|column| is_constant_key(&column.expr)) {
                column.expr = self.cast(&column.expr, &column.expr.data_type().make_nullable())?;
            }
        }
        Ok(())
    }

    /// For GROUP BY ALL: the largest parts of an expression that hold no aggregate.
    pub(super) fn collect_free_parts(&self, expr: &Expr, keys: &mut Vec<Expr>) {
        let is_aggregate = |id: &ColumnId| {
            matches!(self.deferred.get(id), Some(Deferred::Aggregate(_) | Deferred::Grouping(_) | Deferred::Window(_)))
        };
        let inputs = expr.inputs();
        if inputs.iter().any(|id| is_aggregate(id) || !self.columns.contains(*id)) || expr.as_lambda().is_some() {
            expr.children().iter().for_each(|child| self.collect_free_parts(child, keys));
        } else if !expr.is_constant() {
            position_or_push(keys, expr.clone());
        }
    }

    pub(super) fn add_aggregation(
        &mut self,
        stage: &mut Stage,
        grouping: Option<Grouping>,
        having: Option<Expr>,
        with_totals: bool,
    ) -> Result<()> {
        let uses = self.scope().deferred.iter().filter_map(|id| match &self.deferred[id] {
            Deferred::Aggregate(aggregate) => Some((*id, aggregate.clone())),
            _ => None,
        });
        let uses: Vec<(ColumnId, AggregateUse)> = uses.collect();
        if grouping.is_none() && uses.is_empty() {
            if with_totals {
                bail!(NOT_IMPLEMENTED, "WITH TOTALS needs an aggregation");
            }
            return having.map_or(Ok(()), |condition| self.add_filter(stage, &condition, "HAVING"));
        }
        let Grouping { keys: written_keys, sets, totals_nothing } = grouping.unwrap_or_default();
        stage.clause = "GROUP BY";
        let keys = written_keys.iter().map(|(id, key)| Ok((*id, self.provide(stage, key)?))).collect::<Result<_>>()?;
        stage.clause = "another aggregate";
        let mut aggregates = Vec::new();
        for (id, AggregateUse { call: WrittenAggregate { name, .. }, mut bound, .. }) in uses {
            bound.args = self.provide_all(stage, &bound.args)?;
            let state = with_totals.then(|| self.columns.add(format!("{name}State"), &DataType::String));
            aggregates.push(Aggregate { id, name, bound, state });
        }
        let sets = sets.map(|sets| GroupingSets {
            number: self.columns.add("grouping_set".into(), &DataType::UInt32),
            sets,
            totals_nothing,
        });
        let step = Aggregating { keys, aggregates, sets };
        let mut totals = with_totals.then(|| Totals::of(&step));
        if let Some(totals) = &mut totals {
            let made_nullable = self.scope().nullable_keys.iter().filter(|(key, _)| !key.data_type().is_nullable());
            totals.zero_keys = made_nullable.filter_map(|(_, column)| column.as_input()).collect();
        }

        self.scope_mut().consumed = stage.node.outputs.clone();
        stage.is_aggregated = true;
        stage.computed = Default::default();
        written_keys.iter().for_each(|(id, key)| stage.computed.insert(key, self.columns.input(*id)));
        let groupings = self.grouping_values(&written_keys, step.sets.as_ref())?;
        groupings.into_iter().for_each(|(call, value)| stage.computed.insert(&call, value));
        stage.wrap(|node| Node::new(Step::Aggregating(step), vec![node]));
        if let Some(condition) = having {
            self.add_filter(stage, &condition, "HAVING")?;
        }
        if let Some(totals) = totals {
            stage.wrap(|node| Node::passing(Step::Totals(totals), node));
        }
        Ok(())
    }

    /// Each `grouping(…)` is a lookup by the number of the row's set: a bit for each key that the set leaves out.
    fn grouping_values(&self, keys: &[(ColumnId, Expr)], sets: Option<&GroupingSets>) -> Result<HashMap<Expr, Expr>> {
        let mut values = HashMap::new();
        for id in &self.scope().deferred {
            let Deferred::Grouping(args) = &self.deferred[id] else { continue };
            let position_of = |arg: &Expr| {
                let arg = self.as_nullable_key(arg.clone());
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
                    let table = Expr::constant(
                        &Value::Array(sets.iter().map(bits).collect()),
                        DataType::array(DataType::UInt64),
                    );
                    self.call(
                        "arrayElement",
                        [table, self.call("plus", [self.columns.input(*number), Expr::flag(true)])?],
                    )?
                }
            };
            values.insert(self.columns.input(*id), value);
        }
        Ok(values)
    }
}

/// Only an aggregation without keys, or the row of totals, aggregates no rows.
pub(super) fn every_group_has_rows(select: &ast::Select) -> bool {
    let is_key = |key: &ast::Expr| key.as_function().is_none_or(|call| call.name != "tuple" || !call.args.is_empty());
    !select.with_totals && matches!(&select.group_by, Some(GroupBy::Keys(keys)) if keys.iter().any(is_key))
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

fn cube(keys: usize) -> Result<Vec<Vec<usize>>> {
    if keys > MAX_CUBE_KEYS {
        bail!(TOO_MANY_COLUMNS, "CUBE takes at most {MAX_CUBE_KEYS} keys");
    }
    let subset = |bits: usize| (0..keys).filter(|key| bits >> (keys - 1 - key) & 1 == 1).collect();
    Ok((0..1 << keys).rev().map(subset).collect())
}
