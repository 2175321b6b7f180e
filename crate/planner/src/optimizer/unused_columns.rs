//! Dropping the columns that no later step reads.

use std::collections::HashSet;

use headrace_functions::ColumnId;

use crate::plan::{Node, Step};

/// The node may go on giving more than is wanted.
pub(super) fn prune(node: &mut Node, wanted: &[ColumnId]) {
    let wanted: HashSet<ColumnId> = wanted.iter().copied().collect();
    let is_wanted = |id: &ColumnId| wanted.contains(id);
    let keep_wanted = |exprs: &mut Vec<_>, outputs: &[ColumnId]| {
        let mut outputs = outputs.iter();
        exprs.retain(|_| outputs.next().is_some_and(is_wanted));
    };
    match &mut node.step {
        Step::Expression(exprs) => keep_wanted(exprs, &node.outputs),
        Step::Union(inputs) => inputs.iter_mut().for_each(|exprs| keep_wanted(exprs, &node.outputs)),
        Step::Aggregating(step) => {
            node.children[0].discard_totals();
            step.aggregates.iter_mut().for_each(|aggregate| aggregate.state = aggregate.state.filter(is_wanted));
            step.aggregates.retain(|aggregate| is_wanted(&aggregate.id) || aggregate.state.is_some());
        }
        Step::Totals(totals) => totals.aggregates.retain(|aggregate| is_wanted(&aggregate.id)),
        Step::Window(window) => window.calls.retain(|call| is_wanted(&call.id)),
        _ => {}
    }
    let mut needed: HashSet<ColumnId> = node.used().into_iter().collect();
    if !matches!(node.step, Step::Expression(_) | Step::Union(_) | Step::Aggregating(_)) {
        needed.extend(&wanted);
    }
    for child in &mut node.children {
        let own: Vec<ColumnId> = child.outputs.iter().copied().filter(|id| needed.contains(id)).collect();
        prune(child, &own);
    }
    node.outputs = node.available();
    match &node.step {
        Step::Nothing | Step::Read(_) | Step::Expression(_) | Step::Union(_) | Step::Filter(_) | Step::Join(_) => {
            node.outputs.retain(is_wanted)
        }
        Step::ArrayJoin { arrays, .. } => {
            node.outputs.retain(|id| is_wanted(id) || arrays.iter().any(|array| array.0 == *id))
        }
        _ => {}
    }
}
