//! Reordering inner joins by their estimated sizes, and putting the smaller side of any join on the right, where it is
//! held in memory.

use std::collections::HashMap;

use headrace_columns::Result;
use headrace_functions::{ColumnId, Expr};
use headrace_transforms::join::Matches;

use super::conditions::take_within;
use super::estimates::{Estimate, Estimator, join_selectivity};
use super::join_search::{Edge, Inputs, JoinGraph};
use crate::plan::{Comparison, Join, Node, Plan, Step};

/// If the product of the inputs' rows is below this, the joins stay in their written order.
const MIN_PAIRS_TO_REORDER: f64 = 100_000.0;
/// A right side with fewer rows is never swapped, so that small results keep the order that the query suggests.
const MIN_ROWS_TO_SWAP: f64 = 2_048.0;

pub(super) fn run(plan: &mut Plan) -> Result<()> {
    if !plan.trees().flat_map(Node::descendants).any(|node| matches!(node.step, Step::Join(_))) {
        return Ok(());
    }
    let mut estimator = Estimator::new(&plan.functions);
    for subplan in &mut plan.subplans {
        let estimate = reorder(&mut subplan.node, &estimator);
        estimator.remember(Some(subplan.id), estimate);
    }
    reorder(&mut plan.root, &estimator);
    Ok(())
}

fn reorder(node: &mut Node, estimator: &Estimator) -> Estimate {
    if matches!(&node.step, Step::Join(join) if join.is_inner()) {
        let (inputs, conditions) = std::mem::take(node).into_inner_join_inputs();
        let estimated = inputs.into_iter().map(|mut input| {
            let estimate = reorder(&mut input, estimator);
            (input, estimate)
        });
        let estimate;
        (*node, estimate) = join_all(estimated.collect(), conditions);
        return estimate;
    }
    let mut inputs: Vec<Estimate> = node.children.iter_mut().map(|child| reorder(child, estimator)).collect();
    if let Step::Join(join) = &mut node.step
        && inputs[1].rows > MIN_ROWS_TO_SWAP.max(2.0 * inputs[0].rows)
        && let Some(mirrored) = mirrored(join)
    {
        *join = mirrored;
        node.children.swap(0, 1);
        inputs.swap(0, 1);
    }
    node.outputs = if matches!(node.step, Step::Read(_)) { node.outputs.clone() } else { node.available() };
    estimator.step(node, inputs)
}

/// The same join of the sides the other way round.
fn mirrored(join: &Join) -> Option<Join> {
    let matches = match join.matches {
        Matches::All | Matches::None if !join.is_asof && !join.keeps_order => join.matches,
        // Without a key, every row on the left would go through all that it matches, and not stop at the first.
        Matches::OnePerLeft
            if join.mark.is_some()
                && join.conditions.iter().filter_map(Comparison::of).any(|key| key.is_equality()) =>
        {
            Matches::OnePerRight
        }
        _ => return None,
    };
    let keeps_unmatched_left = join.keeps_unmatched_right;
    let keeps_unmatched_right = join.keeps_unmatched_left;
    Some(Join { matches, keeps_unmatched_left, keeps_unmatched_right, ..join.clone() })
}

fn join_all(inputs: Vec<(Node, Estimate)>, mut conditions: Vec<Expr>) -> (Node, Estimate) {
    let pairs: f64 = inputs.iter().map(|(_, estimate)| estimate.rows).product();
    let mut sides: Vec<Option<(Node, Estimate)>> = inputs.into_iter().map(Some).collect();
    let order: Vec<[usize; 2]> =
        match sides.len() > 2 && sides.len() <= Inputs::BITS as usize && pairs >= MIN_PAIRS_TO_REORDER {
            // A join takes the place of its first input.
            true => graph_of(&sides, &conditions)
                .cheapest_order()
                .iter()
                .map(|sets| sets.map(|set| set.trailing_zeros() as usize))
                .collect(),
            false => (1..sides.len()).map(|next| [0, next]).collect(),
        };
    for [first, second] in order {
        let (Some(mut left), Some(mut right)) = (sides[first].take(), sides[second].take()) else { continue };
        if right.1.rows > left.1.rows.max(MIN_ROWS_TO_SWAP) {
            std::mem::swap(&mut left, &mut right);
        }
        let (left, of_left) = left;
        let (right, of_right) = right;
        let between = take_within(&mut conditions, &[&left.outputs[..], &right.outputs].concat());
        let selectivity = join_selectivity([(&of_left, &left.outputs), (&of_right, &right.outputs)], &between);
        let rows = of_left.rows * of_right.rows * selectivity;
        sides[first] =
            Some((Node::new(Step::Join(Join::inner(between)), vec![left, right]), of_left.joined(of_right, rows)));
    }
    let (joined, estimate) = sides.swap_remove(0).unwrap_or_default();
    (Node::filter(joined, conditions), estimate)
}

fn graph_of(sides: &[Option<(Node, Estimate)>], conditions: &[Expr]) -> JoinGraph {
    let sides: Vec<(&Estimate, &[ColumnId])> =
        sides.iter().flatten().map(|(node, estimate)| (estimate, &node.outputs[..])).collect();
    let owners = sides.iter().enumerate().flat_map(|(number, (_, ids))| ids.iter().map(move |&id| (id, number)));
    let owners: HashMap<ColumnId, usize> = owners.collect();
    let mut by_inputs: Vec<(Inputs, Vec<Expr>)> = Vec::new();
    for condition in conditions {
        let inputs = condition.inputs().iter().filter_map(|id| owners.get(id)).fold(0, |set, number| set | 1 << number);
        match by_inputs.iter_mut().find(|(known, _)| *known == inputs) {
            Some((_, list)) => list.push(condition.clone()),
            None => by_inputs.push((inputs, vec![condition.clone()])),
        }
    }
    let edge_of = |(inputs, conditions): &(Inputs, Vec<Expr>)| {
        if inputs.count_ones() != 2 {
            return Edge { inputs: *inputs, selectivity: 0.5, has_key: false };
        }
        let pair = [inputs.trailing_zeros(), inputs.ilog2()].map(|number| sides[number as usize]);
        let is_key =
            |condition: &Expr| Comparison::across(condition, pair[0].1, pair[1].1).is_some_and(|key| key.is_equality());
        Edge {
            inputs: *inputs,
            selectivity: join_selectivity(pair, conditions),
            has_key: conditions.iter().any(is_key),
        }
    };
    JoinGraph {
        rows: sides.iter().map(|(estimate, _)| estimate.rows).collect(),
        edges: by_inputs.iter().map(edge_of).collect(),
    }
}
