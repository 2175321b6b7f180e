//! Inlines a shared subplan into its readers, where keeping its rows would not pay.
//!
//! That is so if it has one reader, or if it only scans and filters: conditions and join keys then reach the table, and
//! no copy of it is held.

use std::collections::HashMap;

use headrace_columns::Result;
use headrace_functions::SubqueryId;

use crate::plan::{ColumnTable, Node, Plan, Source, Step, SubplanKind};

/// Bounds inlining, since each subplan that reads another twice would double the plan.
const MAX_COPIED_STEPS: usize = 64;

pub(super) fn run(plan: &mut Plan) -> Result<()> {
    if plan.subplans.iter().all(|subplan| subplan.kind != SubplanKind::Shared) {
        return Ok(());
    }
    let mut readers = HashMap::new();
    plan.trees().for_each(|tree| count_readers(tree, 1, &mut readers));
    let mut inlined = HashMap::new();
    for mut subplan in std::mem::take(&mut plan.subplans) {
        inline(&mut subplan.node, &inlined, &mut plan.columns);
        subplan.node.check_depth()?;
        let is_read_once = readers.get(&subplan.id).is_none_or(|&count| count == 1);
        if subplan.kind == SubplanKind::Shared && (is_read_once || is_better_repeated(&subplan.node)) {
            inlined.insert(subplan.id, subplan.node);
        } else {
            plan.subplans.push(subplan);
        }
    }
    inline(&mut plan.root, &inlined, &mut plan.columns);
    plan.root.check_depth()
}

/// A reader in the rounds of a recursion counts as several.
fn count_readers(node: &Node, weight: usize, readers: &mut HashMap<SubqueryId, usize>) {
    if let Some(id) = node.shared_source() {
        *readers.entry(id).or_default() += weight;
    }
    for (position, child) in node.children.iter().enumerate() {
        let is_repeated = position == 1 && matches!(node.step, Step::Recursive(_));
        count_readers(child, if is_repeated { 2 } else { weight }, readers);
    }
}

fn is_better_repeated(tree: &Node) -> bool {
    let is_streamed = |node: &Node| match &node.step {
        Step::Read(read) => read.table().is_none_or(|table| !table.is_external()),
        Step::Nothing | Step::Expression(_) | Step::Filter(_) | Step::Union(_) => true,
        Step::Aggregating(_)
        | Step::Totals(_)
        | Step::Distinct { .. }
        | Step::Sorting(_)
        | Step::Window(_)
        | Step::Filling(_)
        | Step::Limit(_)
        | Step::TailLimit { .. }
        | Step::LimitBy { .. }
        | Step::ArrayJoin { .. }
        | Step::Collating { .. }
        | Step::RowNumber(_)
        | Step::Join(_)
        | Step::DependentJoin(_)
        | Step::IntersectOrExcept { .. }
        | Step::Recursive(_) => false,
    };
    let is_cheap = tree.descendants().all(is_streamed) && tree.is_deterministic();
    // Kept rows have no totals, and an endless table's cannot be kept.
    (is_cheap || tree.has_totals() || may_be_endless(tree))
        && tree.descendants().count() <= MAX_COPIED_STEPS
        && tree.descendants().all(|node| !matches!(node.step, Step::Recursive(_)))
}

fn may_be_endless(node: &Node) -> bool {
    if let Step::Read(read) = &node.step {
        return read.table().is_some_and(|table| table.estimated_rows() == u64::MAX);
    }
    !matches!(node.step, Step::Limit(_) | Step::Aggregating(_) | Step::Sorting(_))
        && node.children.iter().any(may_be_endless)
}

fn inline(node: &mut Node, subplans: &HashMap<SubqueryId, Node>, columns: &mut ColumnTable) {
    node.children.iter_mut().for_each(|child| inline(child, subplans, columns));
    if let Step::Read(read) = &node.step
        && let Source::Shared { id, columns: sources } = &read.source
        && let Some(subplan) = subplans.get(id)
    {
        let copy = subplan.copy(&mut sources.iter().copied().zip(read.ids.iter().copied()).collect(), columns);
        *node = match copy.outputs == node.outputs {
            true => copy,
            false => Node::expression(copy, node.outputs.iter().map(|&id| (id, columns.input(id))).collect()),
        };
    }
}
