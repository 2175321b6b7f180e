//! Moves work out of an aggregation, so that it is done once for each group and not for each row.
//!
//! Before: `SELECT sum(x + 1) … GROUP BY k, k * 2`. After: `sum(x) + count(x)`, grouped by `k` alone.

use headrace_columns::{NumberKind, Result};
use headrace_functions::aggregate::bind_aggregate;
use headrace_functions::{ColumnId, Expr, Registry, Role, cast};

use super::origins::range_of;
use super::{Editor, edit_trees};
use crate::plan::{Aggregate, Aggregating, Node, Plan, Step};

pub(super) fn run(plan: &mut Plan) -> Result<()> {
    edit_trees(plan, |editor, _, tree| {
        editor.simplify_aggregation(tree);
        Ok(())
    })
}

impl Editor<'_> {
    fn simplify_aggregation(&mut self, node: &mut Node) {
        node.children.iter_mut().for_each(|child| self.simplify_aggregation(child));
        let Step::Aggregating(step) = &mut node.step else { return };
        if step.sets.is_some() || step.aggregates.iter().any(|aggregate| aggregate.state.is_some()) {
            return;
        }
        let mut derived = self.drop_dependent_keys(step);
        for aggregate in step.aggregates.clone() {
            if let Some(sum) = self.sum_without_constant(&aggregate, step, &node.children[0]) {
                step.aggregates.retain(|other| other.id != aggregate.id);
                derived.push((aggregate.id, sum));
            }
        }
        let distinct = self.distinct_rows_first(step);
        if let Some(distinct) = distinct {
            node.children[0] = Node::passing(Step::Aggregating(distinct), std::mem::take(&mut node.children[0]));
        }
        node.outputs = node.available();
        *node = Node::extend(std::mem::take(node), derived, self.columns);
    }

    /// A lone count of distinct values becomes a plain count over a grouping by them, which all threads can merge.
    fn distinct_rows_first(&mut self, step: &mut Aggregating) -> Option<Aggregating> {
        let [aggregate] = &mut step.aggregates[..] else { return None };
        let [value] = &aggregate.bound.args[..] else { return None };
        if Registry::get().role_of(&aggregate.name) != Some(Role::CountDistinct) || value.is_constant() {
            return None;
        }
        let mut column_for = |expr: &Expr| (self.columns.add_for(expr), expr.clone());
        let keys: Vec<(ColumnId, Expr)> =
            step.keys.iter().map(|key| &key.1).chain([value]).map(&mut column_for).collect();
        let count =
            bind_aggregate("count", &[], vec![self.columns.input(keys[step.keys.len()].0)], self.functions).ok()?;
        (aggregate.name, aggregate.bound) =
            ("count".into(), Some(count).filter(|count| count.result_type == aggregate.bound.result_type)?);
        step.keys.iter_mut().zip(&keys).for_each(|(key, inner)| key.1 = self.columns.input(inner.0));
        Some(Aggregating { keys, ..Aggregating::default() })
    }

    /// Drops each key that is a function of other keys that are plain columns, since it cannot split a group.
    fn drop_dependent_keys(&self, step: &mut Aggregating) -> Vec<(ColumnId, Expr)> {
        let (sources, plain): (Vec<ColumnId>, Vec<Expr>) =
            step.keys.iter().filter_map(|(id, key)| Some((key.as_input()?, self.columns.input(*id)))).unzip();
        let is_dependent = |(_, key): &mut (ColumnId, Expr)| {
            !sources.is_empty()
                && key.as_input().is_none()
                && key.is_deterministic()
                && key.inputs().iter().all(|id| sources.contains(id))
        };
        step.keys
            .extract_if(.., is_dependent)
            .map(|(id, key)| (id, super::substitute(&key, &sources, &plain)))
            .collect()
    }

    /// `sum(x + c)` is `sum(x) + c * count(x)`. Small integers cannot overflow when added, and sums wrap alike.
    fn sum_without_constant(&mut self, aggregate: &Aggregate, step: &mut Aggregating, input: &Node) -> Option<Expr> {
        let [arg] = &aggregate.bound.args[..] else { return None };
        let function = aggregate.name.strip_suffix("OrNull").unwrap_or(&aggregate.name);
        if Registry::get().role_of(function) != Some(Role::Sum) || arg.role() != Some(Role::Additive) {
            return None;
        }
        let [values, constant] = arg.children() else { return None };
        let widened =
            if values.data_type().base() == arg.data_type().base() { values.args_as(Role::Cast) } else { None };
        let values = widened.map_or(values, |args| &args[0]);
        let kind = |expr: &Expr| {
            let base = expr.data_type().base();
            base.number_kind().filter(|kind| base.is_integer() && kind.width() <= 8)
        };
        let narrow = kind(values)?;
        let wide = kind(arg)?;
        let offset = constant.constant_value()?.as_i128()?;
        let is_small = || {
            let range = values.as_input().and_then(|id| range_of(input, id));
            range.is_some_and(|range| range.iter().all(|end| end.abs() < f64::from(u32::MAX)))
        };
        let has_room = narrow.width() < wide.width() || (wide == NumberKind::I64 && is_small());
        let keeps_values = has_room && (narrow.is_unsigned() || !wide.is_unsigned());
        let keeps_nulls = values.data_type().is_nullable() == arg.data_type().is_nullable();
        if !keeps_values || !keeps_nulls || offset.unsigned_abs() >> (8 * wide.width() - 2).min(31) != 0 {
            return None;
        }
        let sum = self.shared_aggregate(step, &aggregate.name, vec![values.clone()])?;
        let count = self.shared_aggregate(step, "count", vec![values.clone()])?;
        let added = self.functions.call("multiply", vec![count, constant.clone()]).ok()?;
        cast(
            &self.functions.call(arg.function_name()?, vec![sum, added]).ok()?,
            &aggregate.bound.result_type,
            self.functions,
        )
        .ok()
    }

    fn shared_aggregate(&mut self, step: &mut Aggregating, name: &str, args: Vec<Expr>) -> Option<Expr> {
        let bound = bind_aggregate(name, &[], args, self.functions).ok()?;
        let is_plain = |candidate: &&Aggregate| candidate.bound.args.iter().all(|arg| arg.as_call().is_none());
        let known = step
            .aggregates
            .iter()
            .filter(is_plain)
            .find(|candidate| candidate.name == name && candidate.bound.args == bound.args);
        let id = known.map(|known| known.id).unwrap_or_else(|| {
            let id = self.columns.add(name.into(), &bound.result_type);
            step.aggregates.push(Aggregate {
                id,
                name: name.into(),
                bound,
                state: None,
                signature: Default::default(),
            });
            id
        });
        Some(self.columns.input(id))
    }
}
