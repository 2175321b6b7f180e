//! Splitting an aggregation into a partial step, which goes below a join or into the arms of a UNION ALL, and a final one.
//!
//! `sum(s.price) … FROM sales s JOIN customers c USING (id) GROUP BY c.name` sums by `id` first, so that the join and
//! the grouping by name see a row for each customer, not for each sale. It applies where every aggregate can be merged
//! from its own results or small states, and the partial step is expected to leave few of its rows. A ROLLUP is split in
//! the same way, so that each of its sets groups what the finest has left.

use headrace_columns::Result;
use headrace_functions::aggregate::{aggregate_in_two_steps, bind_aggregate};
use headrace_functions::{ColumnId, Expr};

use super::estimates::Estimator;
use super::{Editor, edit_trees, substitute};
use crate::plan::{Aggregate, Aggregating, Node, Phase, Plan, Step};

const MIN_ROWS: f64 = 20_000.0;
/// A partial step must leave at most one row in this many.
const MIN_REDUCTION: f64 = 4.0;
/// A smaller reduction is enough where the partial step groups by one id in place of many columns, and so is cheap
/// compared with the final step.
const MIN_REDUCTION_FOR_FEWER_KEYS: f64 = 1.25;

pub(super) fn run(plan: &mut Plan) -> Result<()> {
    let is_candidate = |node: &Node| {
        let Step::Aggregating(step) = &node.step else { return false };
        step.sets.is_some() || matches!(node.children[0].step, Step::Join(_) | Step::Union(_))
    };
    if !plan.trees().flat_map(Node::descendants).any(is_candidate) {
        return Ok(());
    }
    let mut estimator = Estimator::new(&plan.functions);
    edit_trees(plan, |editor, id, tree| {
        split_below(editor, &estimator, tree);
        estimator.remember(id, estimator.tree(tree));
        Ok(())
    })
}

fn split_below(editor: &mut Editor<'_>, estimator: &Estimator, node: &mut Node) {
    if let (Step::Aggregating(step), [input]) = (&mut node.step, &mut node.children[..])
        && step.aggregates.iter().all(|aggregate| aggregate.state.is_none())
    {
        if step.sets.is_some() {
            below_sets(editor, estimator, step, input);
        } else if matches!(input.step, Step::Union(_)) {
            into_arms(editor, estimator, step, input);
        } else if matches!(&input.step, Step::Join(join) if join.is_inner()) {
            below_joins(editor, estimator, step, input);
        }
    }
    node.children.iter_mut().for_each(|child| split_below(editor, estimator, child));
}

/// The aggregates of the final step, and those of the partial one that they read.
fn split(editor: &mut Editor<'_>, aggregates: &[Aggregate]) -> Option<(Vec<Aggregate>, Vec<Aggregate>)> {
    let split_one = |whole: &Aggregate| {
        let [first, name] = aggregate_in_two_steps(&whole.name)?;
        let mut partial = whole.clone();
        if first != whole.name {
            partial.bound = bind_aggregate(&first, &[], whole.bound.args.clone(), editor.functions).ok()?;
            partial.name = first;
        }
        partial.id = editor.columns.add(editor.columns.name(whole.id), &partial.bound.result_type);
        let bound = bind_aggregate(&name, &[], vec![editor.columns.input(partial.id)], editor.functions).ok()?;
        (bound.result_type == whole.bound.result_type)
            .then_some((Aggregate { id: whole.id, name, bound, state: None, signature: Default::default() }, partial))
    };
    aggregates.iter().map(split_one).collect()
}

/// Where nothing is saved, grouping by all the keys first adds only one pass to those that the sets make.
fn below_sets(editor: &mut Editor<'_>, estimator: &Estimator, step: &mut Aggregating, input: &mut Node) {
    let estimate = estimator.tree(input);
    let is_reduced = estimate.rows >= MIN_REDUCTION * estimate.groups(step.keys.iter().map(|(_, key)| key));
    let set_count = step.sets.as_ref().map_or(0, |sets| sets.sets.len());
    let Some((finals, aggregates)) = split(editor, &step.aggregates) else { return };
    let passes_states = aggregates.iter().zip(&step.aggregates).any(|(partial, whole)| partial.name != whole.name);
    if estimate.rows * (set_count as f64) < MIN_ROWS || !(is_reduced || (set_count > 2 && !passes_states)) {
        return;
    }
    let move_below = |(id, key): &mut (ColumnId, Expr)| {
        let below = editor.columns.add(editor.columns.name(*id), key.data_type());
        (below, std::mem::replace(key, editor.columns.input(below)))
    };
    let keys = step.keys.iter_mut().map(move_below).collect();
    let partial = Aggregating { keys, aggregates, phase: Phase::Partial, ..Aggregating::default() };
    input.wrap(|rows| Node::passing(Step::Aggregating(partial), rows));
    finish_with(step, finals);
}

fn finish_with(step: &mut Aggregating, aggregates: Vec<Aggregate>) {
    step.aggregates = aggregates;
    step.phase = if step.phase == Phase::Whole { Phase::Final } else { step.phase };
}

fn into_arms(editor: &mut Editor<'_>, estimator: &Estimator, step: &mut Aggregating, union: &mut Node) {
    let estimate = estimator.tree(union);
    if estimate.rows < MIN_ROWS.max(MIN_REDUCTION * estimate.groups(step.keys.iter().map(|(_, key)| key))) {
        return;
    }
    let (Step::Union(arms), Some((finals, partials))) = (&mut union.step, split(editor, &step.aggregates)) else {
        return;
    };
    for (exprs, arm) in arms.iter_mut().zip(&mut union.children) {
        let mut partial =
            Step::Aggregating(Aggregating { aggregates: partials.clone(), phase: Phase::Partial, ..step.clone() });
        partial.expressions_mut().into_iter().for_each(|expr| *expr = substitute(expr, &union.outputs, exprs));
        if let Step::Aggregating(made) = &mut partial {
            let ids = made
                .keys
                .iter_mut()
                .map(|(id, _)| id)
                .chain(made.aggregates.iter_mut().map(|aggregate| &mut aggregate.id));
            ids.for_each(|id| *id = editor.columns.add_like(*id));
        }
        arm.wrap(|rows| Node::passing(partial, rows));
        *exprs = editor.columns.inputs(&arm.outputs);
    }
    let keys = step.keys.iter().map(|&(id, _)| editor.columns.add_like(id));
    union.outputs = keys.chain(partials.iter().map(|partial| partial.id)).collect();
    step.keys.iter_mut().zip(&union.outputs).for_each(|((_, key), &id)| *key = editor.columns.input(id));
    finish_with(step, finals);
}

fn below_joins(editor: &mut Editor<'_>, estimator: &Estimator, step: &mut Aggregating, top: &mut Node) {
    let args = || step.aggregates.iter().flat_map(|aggregate| &aggregate.bound.args);
    let read: Vec<ColumnId> = args().flat_map(Expr::inputs).collect();
    // The arguments will be computed for rows that a join goes on to drop.
    if read.is_empty()
        || step.keys.is_empty()
        || !args().all(|arg| arg.is_cheap_but_for_overflow() && arg.is_deterministic())
    {
        return;
    }
    let rows_at_top = estimator.tree(top).rows;
    let mut needed: Vec<ColumnId> = step.keys.iter().flat_map(|(_, key)| key.inputs()).collect();
    let mut node = &*top;
    let mut path = Vec::new();
    let mut best = None;
    while let Step::Join(join) = &node.step
        && join.is_inner()
        && let Some(side) = node.children.iter().position(|child| child.has_outputs(&read))
    {
        needed.extend(node.used());
        node = &node.children[side];
        path.push(side);
        let keys: Vec<ColumnId> = node.outputs.iter().copied().filter(|id| needed.contains(id)).collect();
        let estimate = estimator.tree(node);
        let groups = estimate.groups(editor.columns.inputs(&keys).iter());
        let reduction = if step.keys.len() > 2 * keys.len() { MIN_REDUCTION_FOR_FEWER_KEYS } else { MIN_REDUCTION };
        // Where the joins above drop most rows, they are the cheaper way to be rid of them.
        if estimate.rows >= MIN_ROWS.max(reduction * groups) && estimate.rows <= 1.5 * rows_at_top {
            best = Some((path.clone(), keys));
        }
    }
    let Some(((path, keys), (finals, aggregates))) =
        best.and_then(|best| Some((best, split(editor, &step.aggregates)?)))
    else {
        return;
    };
    // The keys keep their ids, so the steps above need not change.
    let keys = keys.iter().map(|&id| (id, editor.columns.input(id))).collect();
    insert_at(top, &path, Aggregating { keys, aggregates, phase: Phase::Partial, ..Aggregating::default() });
    finish_with(step, finals);
}

fn insert_at(node: &mut Node, path: &[usize], partial: Aggregating) {
    let Some((&side, rest)) = path.split_first() else {
        return node.wrap(|rows| Node::passing(Step::Aggregating(partial), rows));
    };
    insert_at(&mut node.children[side], rest, partial);
    node.outputs = node.available();
}
