//! `WHERE row_number() OVER (PARTITION BY …) <= n`: the sort below the window keeps only n rows of each partition.

use headrace_columns::Result;
use headrace_functions::{ColumnId, Expr};
use headrace_transforms::window::WindowKind;

use crate::plan::{Comparison, Node, Plan, Relation, Step};

pub(super) fn run(plan: &mut Plan) -> Result<()> {
    plan.trees_mut().for_each(limit_partitions);
    Ok(())
}

/// The column, and a value of it above which none meets the condition.
fn upper_bound(condition: &Expr) -> Option<(ColumnId, u64)> {
    let Comparison { left, relation, right } = Comparison::with_constant(condition)?;
    let is_upper = !matches!(relation, Relation::Unequal { left_is_less: false, .. });
    if !is_upper || !right.data_type().is_integer() {
        return None;
    }
    let bound = right.constant_value()?;
    Some((left.as_input()?, bound.as_u64()?))
}

fn limit_partitions(node: &mut Node) {
    node.children.iter_mut().for_each(limit_partitions);
    let (Step::Filter(conditions), [below]) = (&node.step, &mut node.children[..]) else { return };
    let (Step::Window(window), [Node { step: Step::Sorting(sorting), .. }]) = (&below.step, &mut below.children[..])
    else {
        return;
    };
    // Any other function could depend on the rows that come later.
    if window.calls.iter().all(|call| matches!(call.kind, WindowKind::RowNumber)) {
        let bounds = conditions.iter().filter_map(upper_bound);
        let on_numbers = bounds.filter(|&(id, _)| window.calls.iter().any(|call| call.id == id));
        sorting.limit_by = on_numbers.map(|(_, rows)| rows).min().map(|rows| (window.partition_by.len(), rows));
    }
}
