//! `WHERE row_number() OVER (PARTITION BY …) <= n`: the sort below the window keeps only n rows of each partition.

use headrace_functions::{ColumnId, Expr};
use headrace_transforms::window::WindowKind;

use crate::plan::{Node, Step};

/// The column, and the greatest value of it that meets the condition.
fn upper_bound(condition: &Expr) -> Option<(ColumnId, u64)> {
    let call = condition.as_call().filter(|call| matches!(call.name, "less" | "lessOrEquals" | "equals"))?;
    let bound = call.args[1].constant_value().filter(|_| call.args[1].data_type().is_integer())?;
    Some((call.args[0].as_input()?, bound.as_u64()?))
}

pub(super) fn limit_partitions(node: &mut Node) {
    node.children.iter_mut().for_each(limit_partitions);
    let (Step::Filter(conditions), [below]) = (&node.step, &mut node.children[..]) else { return };
    let (Step::Window(window), [Node { step: Step::Sorting(sorting), .. }]) = (&below.step, &mut below.children[..])
    else {
        return;
    };
    // Any other function could depend on the rows that come later.
    if window.calls.iter().all(|call| matches!(call.kind, WindowKind::RowNumber)) {
        let bounds = conditions
            .iter()
            .filter_map(upper_bound)
            .filter(|bound| window.calls.iter().any(|call| call.id == bound.0));
        sorting.limit_by = bounds.map(|bound| bound.1).min().map(|rows| (window.partition_by.len(), rows));
    }
}
