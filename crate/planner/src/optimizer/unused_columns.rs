//! Dropping the columns that no later step reads, and the subplans that no step uses.

use std::collections::{HashMap, HashSet};

use headrace_columns::Result;
use headrace_functions::{ColumnId, Expr, SubqueryId};

use crate::plan::{Node, Plan, Source, Step, SubplanKind};

/// The subplans that are used, each with the columns that its readers need.
type Needs = HashMap<SubqueryId, HashSet<ColumnId>>;

pub(super) fn run(plan: &mut Plan) -> Result<()> {
    let mut needs = Needs::new();
    let all = |node: &Node| node.outputs.iter().copied().collect();
    let wanted = all(&plan.root);
    prune(&mut plan.root, &wanted, &mut needs);
    for subplan in plan.subplans.iter_mut().rev() {
        if let Some(read) = needs.get(&subplan.id) {
            let wanted = if subplan.kind == SubplanKind::Shared { read.clone() } else { all(&subplan.node) };
            prune(&mut subplan.node, &wanted, &mut needs);
        }
    }
    plan.subplans.retain(|subplan| needs.contains_key(&subplan.id));
    Ok(())
}

/// Drops the node's columns that are not wanted. Some steps cannot, so the node may still give more.
fn prune(node: &mut Node, wanted: &HashSet<ColumnId>, needs: &mut Needs) {
    let is_wanted = |id: &ColumnId| wanted.contains(id);
    let keep_wanted = |exprs: &mut Vec<Expr>, outputs: &[ColumnId]| {
        let mut outputs = outputs.iter();
        exprs.retain(|_| outputs.next().is_some_and(is_wanted));
    };
    // Whether the step's outputs are its inputs', and whether it can leave some of them out.
    let (passes_columns, selects) = match &mut node.step {
        Step::Expression(exprs) => {
            keep_wanted(exprs, &node.outputs);
            (false, true)
        }
        Step::Union(inputs) => {
            inputs.iter_mut().for_each(|exprs| keep_wanted(exprs, &node.outputs));
            (false, true)
        }
        Step::Aggregating(step) => {
            node.children[0].discard_totals();
            step.aggregates.iter_mut().for_each(|aggregate| aggregate.state = aggregate.state.filter(is_wanted));
            step.aggregates.retain(|aggregate| is_wanted(&aggregate.id) || aggregate.state.is_some());
            (false, false)
        }
        Step::Totals(totals) => {
            totals.aggregates.retain(|aggregate| is_wanted(&aggregate.id));
            (true, false)
        }
        Step::Window(window) => {
            window.calls.retain(|call| is_wanted(&call.id));
            (true, false)
        }
        Step::Nothing | Step::Read(_) | Step::Filter(_) | Step::Join(_) | Step::DependentJoin(_) => (true, true),
        Step::Distinct { .. }
        | Step::Sorting(_)
        | Step::Filling(_)
        | Step::Limit(_)
        | Step::TailLimit { .. }
        | Step::LimitBy { .. }
        | Step::ArrayJoin { .. }
        | Step::Collating { .. }
        | Step::RowNumber(_)
        | Step::IntersectOrExcept { .. }
        | Step::Recursive(_) => (true, false),
    };
    let mut needed: HashSet<ColumnId> = node.used().into_iter().collect();
    if passes_columns {
        needed.extend(wanted);
    }
    for id in node.step.expressions().into_iter().flat_map(Expr::subqueries) {
        needs.entry(id).or_default();
    }
    if let Step::Read(read) = &mut node.step
        && let Source::Shared { id, columns } = &mut read.source
    {
        (read.ids, *columns) = read.ids.iter().zip(columns.iter()).filter(|(id, _)| needed.contains(id)).unzip();
        needs.entry(*id).or_default().extend(columns.iter());
    }
    for child in &mut node.children {
        let wanted_of_child = child.outputs.iter().copied().filter(|id| needed.contains(id)).collect();
        prune(child, &wanted_of_child, needs);
    }
    node.outputs = node.available();
    if let Step::ArrayJoin { arrays, .. } = &node.step {
        node.outputs.retain(|id| is_wanted(id) || arrays.iter().any(|(element, _)| element == id));
    } else if selects {
        node.outputs.retain(is_wanted);
    }
}
