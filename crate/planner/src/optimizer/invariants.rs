//! What must hold of a plan after every pass. Debug builds check it.

use std::collections::HashSet;

use headrace_columns::{Result, bail};
use headrace_functions::{ColumnId, SubqueryId};

use crate::plan::{Node, Plan, Step};

pub(super) fn check(plan: &Plan) -> Result<()> {
    let recursions = plan
        .trees()
        .flat_map(Node::descendants)
        .filter_map(|node| if let Step::Recursive(step) = &node.step { Some(step.working_table) } else { None });
    let mut known: HashSet<SubqueryId> = recursions.collect();
    let ids = plan.subplans.iter().map(|subplan| Some(subplan.id)).chain([None]);
    for (tree, id) in plan.trees().zip(ids) {
        if let Some(unknown) = tree.subqueries().iter().find(|used| !known.contains(used)) {
            bail!(LOGICAL_ERROR, "A tree uses subquery{}, which does not come before it", unknown.0);
        }
        known.extend(id);
        check_node(plan, tree, &HashSet::new())?;
    }
    Ok(())
}

/// `outer` has the columns that dependent joins around the node supply.
fn check_node(plan: &Plan, node: &Node, outer: &HashSet<ColumnId>) -> Result<()> {
    let name = node.step.name();
    let available = HashSet::<ColumnId>::from_iter(node.available());
    let mut given: HashSet<ColumnId> = node.children.iter().flat_map(|child| &child.outputs).copied().collect();
    if matches!(node.step, Step::Read(_)) {
        given.extend(&available);
    }
    if let Some(&id) = node.used().iter().find(|id| !given.contains(id) && !outer.contains(id)) {
        bail!(LOGICAL_ERROR, "{name} reads {}, which its input does not give", plan.columns.name(id));
    }
    if let Some(&id) = node.outputs.iter().find(|id| !available.contains(id)) {
        bail!(LOGICAL_ERROR, "{name} is to give {}, which it does not have", plan.columns.name(id));
    }
    if let Step::Expression(exprs) = &node.step
        && exprs.len() != node.outputs.len()
    {
        bail!(LOGICAL_ERROR, "{name} has {} expressions for {} columns", exprs.len(), node.outputs.len());
    }
    if let (Step::DependentJoin(_), [left, right]) = (&node.step, &node.children[..]) {
        check_node(plan, left, outer)?;
        return check_node(plan, right, &outer.iter().chain(&left.outputs).copied().collect());
    }
    node.children.iter().try_for_each(|child| check_node(plan, child, outer))
}
