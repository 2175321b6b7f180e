//! A join's processors: its conditions become keys where they can, and else ranges or alternatives to search by.

use std::sync::Arc;

use headrace_columns::{DataType, Result, bail, common_type};
use headrace_filters::{Conditions, KeyFilter};
use headrace_functions::{ColumnId, Expr, cast};
use headrace_pipeline::QueryPipelineBuilder as Pipeline;
use headrace_transforms::join::{Inequality, JoinDescription, JoinKey, add_join};

use super::budget;
use super::positions::{add_expression, header_of, position, position_or_push, positions};
use crate::plan::{Comparison, Join, Node, Plan, Relation, alternatives};

/// The most branches of an OR that a join searches by. Each needs a hash table of its own.
const MAX_ALTERNATIVES: usize = 32;

/// What each side computes: its columns, and then the values that the join compares.
struct Sides<'a> {
    plan: &'a Plan,
    ids: [&'a [ColumnId]; 2],
    exprs: [Vec<Expr>; 2],
}

impl Sides<'_> {
    /// Adds a pair of values to compare, and gives their positions. Both are cast to a type in which equal values have
    /// equal bits. `None` if there is no such type.
    fn add(&mut self, comparison: Comparison<'_>) -> Option<[usize; 2]> {
        let values = [comparison.left, comparison.right];
        let common = exact_common_type(&values.map(|value| value.data_type().plain()))?;
        let [left, right] = values.map(|value| cast(value, &common, &self.plan.functions).ok());
        let pair = [left?, right?];
        Some([0, 1].map(|side| position_or_push(&mut self.exprs[side], &pair[side], 0)))
    }

    fn key(&mut self, condition: &Expr) -> Option<JoinKey> {
        let comparison = Comparison::across(condition, self.ids[0], self.ids[1])?;
        let Relation::Equal { nulls_match } = comparison.relation else { return None };
        self.add(comparison).map(|[left, right]| JoinKey { left, right, nulls_match })
    }

    fn inequality(&mut self, comparison: Comparison<'_>) -> Option<Inequality> {
        let Relation::Unequal { left_is_less, or_equal } = comparison.relation else { return None };
        self.add(comparison).map(|[left, right]| Inequality { left, right, left_is_less, or_equal })
    }

    /// The inequalities by which the right side's rows can be searched.
    fn ranges(&mut self, conditions: &[Expr]) -> Vec<Inequality> {
        let is_searchable = |value: &Expr| {
            let base = value.data_type().base();
            value.is_deterministic() && (base.is_number() || base.is_temporal() || *base == DataType::String)
        };
        let ids = self.ids;
        let comparisons = conditions.iter().filter_map(|condition| Comparison::across(condition, ids[0], ids[1]));
        let searchable =
            comparisons.filter(|comparison| is_searchable(comparison.left) && is_searchable(comparison.right));
        let mut ranges: Vec<Inequality> = searchable.filter_map(|comparison| self.inequality(comparison)).collect();
        // A lower and an upper bound together, as in BETWEEN, rule out the most rows.
        if let Some(facing) = ranges.iter().position(|other| other.left_is_less != ranges[0].left_is_less) {
            ranges.swap(1, facing);
        }
        ranges
    }

    /// The keys of each part of an OR, if every part has some.
    fn alternatives(&mut self, condition: &Expr) -> Option<Vec<Vec<JoinKey>>> {
        let parts = Some(alternatives(condition)).filter(|parts| (2..=MAX_ALTERNATIVES).contains(&parts.len()))?;
        let keys_of = |conjuncts: &Vec<Expr>| {
            let keys: Vec<JoinKey> = conjuncts.iter().filter_map(|conjunct| self.key(conjunct)).collect();
            (!keys.is_empty()).then_some(keys)
        };
        parts.iter().map(keys_of).collect()
    }
}

/// The type in which two are compared, if one holds every value of both.
fn exact_common_type(types: &[DataType; 2]) -> Option<DataType> {
    common_type(types).ok().or_else(|| {
        let are_integers = types.iter().all(|side| side.base().is_integer() && side.base().is_native_number());
        let is_nullable = types.iter().any(DataType::is_nullable);
        are_integers.then(|| if is_nullable { DataType::Int128.make_nullable() } else { DataType::Int128 })
    })
}

/// Numbers of no common type as floats. Those that are equal have equal floats, and the residual rules out the rest.
fn approximate_key(sides: &mut Sides<'_>, condition: &Expr) -> Option<JoinKey> {
    let comparison = Comparison::across(condition, sides.ids[0], sides.ids[1])?;
    let as_float = |value: &Expr| {
        let float = DataType::Float64.make_nullable();
        value.data_type().base().is_number().then(|| cast(value, &float, &sides.plan.functions).ok()).flatten()
    };
    let Relation::Equal { nulls_match } = comparison.relation else { return None };
    let (left, right) = (as_float(comparison.left)?, as_float(comparison.right)?);
    sides.add(Comparison { left: &left, right: &right, ..comparison }).map(|[left, right]| JoinKey {
        left,
        right,
        nulls_match,
    })
}

/// Adds a join's processors. `key_filters` has an entry for each of the join's key filters.
pub(super) fn join(
    plan: &Plan,
    node: &Node,
    join: &Join,
    [mut left, mut right]: [Pipeline; 2],
    key_filters: Vec<Arc<KeyFilter>>,
) -> Result<Pipeline> {
    let ids = [&node.children[0].outputs[..], &node.children[1].outputs[..]];
    let mut sides = Sides { plan, ids, exprs: ids.map(|side| plan.columns.inputs(side)) };
    let mut keys = Vec::new();
    let mut asof = None;
    let mut residual = Vec::new();
    for condition in &join.conditions {
        if let Some(key) = sides.key(condition) {
            keys.push(key);
        } else if join.is_asof
            && asof.is_none()
            && let Some(closest) =
                Comparison::across(condition, ids[0], ids[1]).and_then(|found| sides.inequality(found))
        {
            asof = Some(closest);
        } else {
            keys.extend(approximate_key(&mut sides, condition));
            residual.push(condition.clone());
        }
    }
    if join.is_asof && (asof.is_none() || !residual.is_empty()) {
        bail!(INVALID_JOIN_ON_EXPRESSION, "ASOF JOIN takes equalities and one inequality between its two sides");
    }
    let mut searched = if keys.is_empty() { residual.iter() } else { [].iter() };
    let alternatives = searched.find_map(|condition| sides.alternatives(condition)).unwrap_or_default();
    let inequalities = if alternatives.is_empty() { sides.ranges(&residual) } else { Vec::new() };
    let exprs = sides.exprs;
    add_expression(&mut left, ids[0], &exprs[0], header_of(&exprs[0]))?;
    add_expression(&mut right, ids[1], &exprs[1], header_of(&exprs[1]))?;
    let padded = |side: usize| {
        ids[side].iter().copied().chain(std::iter::repeat(plan.columns.next_id())).take(exprs[side].len())
    };
    let both: Vec<ColumnId> = padded(0).chain(padded(1)).collect();
    let description = JoinDescription {
        keys,
        asof,
        inequalities,
        alternatives,
        key_filters: join.key_filters.iter().map(|&(id, _)| position(ids[1], id)).zip(key_filters).collect(),
        residual: Conditions::new(&both, &residual)?,
        matches: join.matches,
        keeps_unmatched_left: join.keeps_unmatched_left,
        keeps_unmatched_right: join.keeps_unmatched_right,
        keeps_order: join.keeps_order,
        outputs: positions(&both, &node.outputs),
        block_rows: plan.functions.settings.block_rows(),
        budget: budget(plan, plan.functions.settings.max_bytes_before_external_join),
    };
    add_join(&mut left, right, description, plan.columns.header(&node.outputs))?;
    Ok(left)
}
