//! Moving conditions towards the tables.

use headrace_functions::{ColumnId, Expr};
use headrace_transforms::join::Matches;

use super::estimates::estimated_rows;
use super::{Optimizer, substitute};
use crate::plan::{Join, Node, Step};

/// A condition is not moved below an expression if that would make it larger than this, which bounds its depth too.
const MAX_MOVED_SIZE: u32 = 1_000;
/// A smaller right side is left where it is, and rows then come in the order that the query suggests.
pub(super) const MIN_ROWS_TO_SWAP: f64 = 2_048.0;

/// Removes and gives the conditions that read only these columns.
pub(super) fn take_within(conditions: &mut Vec<Expr>, ids: &[ColumnId]) -> Vec<Expr> {
    let is_within =
        |condition: &mut Expr| condition.is_deterministic() && condition.inputs().iter().all(|id| ids.contains(id));
    conditions.extract_if(.., is_within).collect()
}

/// Like [`take_within`], for columns that are computed: in one way, or in several.
fn take_computable(conditions: &mut Vec<Expr>, ids: &[ColumnId], definitions: &[Vec<Expr>]) -> Vec<Vec<Expr>> {
    let mut moved = vec![Vec::new(); definitions.len()];
    for condition in take_within(conditions, ids) {
        let forms: Vec<Expr> = definitions.iter().map(|exprs| substitute(&condition, ids, exprs)).collect();
        match forms.iter().all(|form| form.size() <= MAX_MOVED_SIZE) {
            true => moved.iter_mut().zip(forms).for_each(|(moved, form)| moved.push(form)),
            false => conditions.push(condition),
        }
    }
    moved
}

impl Optimizer<'_> {
    /// The node, with only the rows that meet the conditions. Those from further in are tested first.
    pub(super) fn push_filters(&mut self, mut node: Node, mut conditions: Vec<Expr>) -> Node {
        let mut pushed = vec![Vec::new(); node.children.len()];
        match &mut node.step {
            Step::Filter(own) => {
                let all = own.iter().flat_map(|condition| self.simplified(condition)).chain(conditions).collect();
                return self.push_filters(node.children.remove(0), all);
            }
            Step::Read(read) => {
                read.filters.append(&mut conditions);
                node.outputs = node.available();
            }
            Step::Expression(exprs) if exprs.iter().all(Expr::is_deterministic) => {
                let moved: Vec<Expr> = conditions.iter().map(|own| substitute(own, &node.outputs, exprs)).collect();
                if moved.iter().all(|own| own.size() <= MAX_MOVED_SIZE && own.is_deterministic()) {
                    (pushed[0], conditions) = (moved, Vec::new());
                }
            }
            Step::Union(inputs) => pushed = take_computable(&mut conditions, &node.outputs, inputs),
            Step::Aggregating(step) if step.sets.is_none() && !step.keys.is_empty() => {
                let (ids, keys): (Vec<ColumnId>, Vec<Expr>) = step.keys.iter().cloned().unzip();
                pushed = take_computable(&mut conditions, &ids, &[keys]);
            }
            Step::Distinct { keys, .. } | Step::LimitBy { keys, .. } => pushed[0] = take_within(&mut conditions, keys),
            Step::Window(window) => pushed[0] = take_within(&mut conditions, &window.partition_by),
            Step::Sorting(_) | Step::ArrayJoin { .. } => {
                pushed[0] = take_within(&mut conditions, &node.children[0].outputs)
            }
            Step::Join(join) => {
                join.conditions = join.conditions.iter().flat_map(|own| self.simplified(own)).collect();
                if join.is_inner() {
                    return self.order_joins(node, conditions);
                }
                pushed = split_for_sides(join, &node.children, &mut conditions).into();
            }
            _ => {}
        }
        let children = std::mem::take(&mut node.children).into_iter().zip(pushed);
        node.children = children.map(|(child, own)| self.push_filters(child, own)).collect();
        swap_sides_if_cheaper(&mut node);
        Node::filter(node, conditions)
    }
}

/// For a join that is not a plain inner one.
fn split_for_sides(join: &mut Join, sides: &[Node], above: &mut Vec<Expr>) -> [Vec<Expr>; 2] {
    if let Some(mark) = join.mark.filter(|_| join.keeps_unmatched_left && join.matches == Matches::OnePerLeft) {
        let is_negated = |own: &Expr| own.args_of("not").is_some_and(|args| args[0].as_input() == Some(mark));
        if above.extract_if(.., |own| own.as_input() == Some(mark)).count() > 0 {
            join.keeps_unmatched_left = false;
        } else if above.extract_if(.., |own| is_negated(own)).count() > 0 {
            join.matches = Matches::None;
        }
    }
    let keeps = [join.keeps_unmatched_left, join.keeps_unmatched_right];

    [0, 1].map(|side| {
        let mut pushed = Vec::new();
        if !keeps[side] {
            pushed = take_within(&mut join.conditions, &sides[side].outputs);
        }
        if join.lets_filters_through(side) {
            pushed.extend(take_within(above, &sides[side].outputs));
        }
        pushed
    })
}

/// The right side is held in memory, so it should be the smaller.
fn swap_sides_if_cheaper(node: &mut Node) {
    let Step::Join(join) = &mut node.step else { return };
    let mirrored = match join.matches {
        Matches::All | Matches::None if !join.is_asof => join.matches,
        Matches::OnePerLeft if join.mark.is_some() => Matches::OnePerRight,
        _ => return,
    };
    let [left, right] = [0, 1].map(|side| estimated_rows(&node.children[side]));
    if right > MIN_ROWS_TO_SWAP && right > 2.0 * left {
        join.matches = mirrored;
        std::mem::swap(&mut join.keeps_unmatched_left, &mut join.keeps_unmatched_right);
        node.children.swap(0, 1);
    }
}
