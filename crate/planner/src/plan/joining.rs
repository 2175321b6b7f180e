//! A join's processors: its conditions become keys where they can.

use headrace_columns::{DataType, Result, bail, common_type};
use headrace_functions::{ColumnId, Expr, cast};
use headrace_pipeline::QueryPipelineBuilder as Pipeline;
use headrace_transforms::Conditions;
use headrace_transforms::join::{AsofKey, JoinDescription, JoinKey, add_join};

use super::building::{add_expression, position, position_or_push, positions, refuse_totals};
use super::{Join, Node, QueryPlan};

/// A comparison of something on the left with something on the right: both, and whether it was written that way round.
pub(crate) fn sides_of<'a>(
    condition: &'a Expr,
    left: &[ColumnId],
    right: &[ColumnId],
) -> Option<(&'a Expr, &'a Expr, bool)> {
    let [a, b] = &condition.as_call()?.args[..] else { return None };
    let is_on =
        |expr: &Expr, side: &[ColumnId]| !expr.is_constant() && expr.inputs().iter().all(|id| side.contains(id));
    match is_on(a, left) && is_on(b, right) {
        true => Some((a, b, true)),
        false => (is_on(b, left) && is_on(a, right)).then_some((b, a, false)),
    }
}

impl QueryPlan {
    /// Both in one type in which equal values have equal bits, if there is one.
    fn as_keys(&self, left: &Expr, right: &Expr) -> Option<[Expr; 2]> {
        let types = [left, right].map(|side| side.data_type().plain());
        let are_integers = types.iter().all(|side| side.base().is_integer() && side.base().is_native_number());
        let wide = || {
            if types.iter().any(DataType::is_nullable) { DataType::Int128.make_nullable() } else { DataType::Int128 }
        };
        let common = common_type(&types).ok().or_else(|| are_integers.then(wide))?;
        Some([cast(left, &common, &self.functions).ok()?, cast(right, &common, &self.functions).ok()?])
    }

    pub(super) fn join(&self, node: &Node, join: &Join, mut left: Pipeline, mut right: Pipeline) -> Result<Pipeline> {
        [&left, &right].into_iter().try_for_each(|side| refuse_totals(side, "a join"))?;
        let ids = [&node.children[0].outputs, &node.children[1].outputs];
        let mut exprs = ids.map(|side| side.iter().map(|&id| self.columns.input(id)).collect::<Vec<Expr>>());
        let (mut keys, mut asof, mut residual) = (Vec::new(), None, Vec::new());
        for condition in &join.conditions {
            let name = condition.as_call().map_or("", |call| call.name);
            let is_inequality = matches!(name, "less" | "lessOrEquals" | "greater" | "greaterOrEquals");
            let is_key =
                matches!(name, "equals" | "isNotDistinctFrom") || (is_inequality && join.is_asof && asof.is_none());
            let sides = sides_of(condition, ids[0], ids[1]).filter(|_| is_key);
            let Some((pair, is_as_written)) = sides.and_then(|(a, b, order)| Some((self.as_keys(a, b)?, order))) else {
                residual.push(condition.clone());
                continue;
            };
            let [left, right] = [0, 1].map(|side| position_or_push(&mut exprs[side], &pair[side], 0));
            if is_inequality {
                let (left_is_less, or_equal) = (name.starts_with("less") == is_as_written, name.ends_with("Equals"));
                asof = Some(AsofKey { left, right, left_is_less, or_equal });
            } else {
                keys.push(JoinKey { left, right, nulls_match: name != "equals" });
            }
        }
        if join.is_asof && (asof.is_none() || !residual.is_empty()) {
            bail!(INVALID_JOIN_ON_EXPRESSION, "ASOF JOIN takes equalities and one inequality between its two sides");
        }
        add_expression(&mut left, ids[0], &exprs[0], self.header_of(&exprs[0]))?;
        add_expression(&mut right, ids[1], &exprs[1], self.header_of(&exprs[1]))?;
        let padded = |side: usize| {
            ids[side].iter().copied().chain(std::iter::repeat(self.columns.next_id())).take(exprs[side].len())
        };
        let both: Vec<ColumnId> = padded(0).chain(padded(1)).collect();
        let description = JoinDescription {
            keys,
            asof,
            key_filters: join.key_filters.iter().map(|(id, filter)| (position(ids[1], *id), filter.clone())).collect(),
            residual: Conditions::new(&both, &residual)?,
            matches: join.matches,
            keeps_unmatched_left: join.keeps_unmatched_left,
            keeps_unmatched_right: join.keeps_unmatched_right,
            outputs: positions(&both, &node.outputs),
            block_rows: self.functions.settings.block_rows(),
        };
        add_join(&mut left, right, description, self.columns.header(&node.outputs));
        Ok(left)
    }
}
