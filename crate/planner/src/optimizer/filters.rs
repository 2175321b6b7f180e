//! Filter pushdown: moves conditions towards the tables.
//!
//! `Filter(a.x > 1 AND a.k = b.k)` over a cross join of two reads becomes a join on `k`, with `x > 1` in the read of
//! `a`. A shared subplan keeps the rows that any of its readers' conditions let through.

use std::collections::HashMap;

use headrace_columns::Result;
use headrace_functions::{ColumnId, Expr, FunctionContext, Role, SubqueryId};
use headrace_transforms::join::Matches;

use super::conditions::{add_transitive, equality, implied_for, simplified, take_within, without_nan};
use super::substitute;
use crate::plan::{ColumnTable, Join, Node, Plan, Source, Step, SubplanKind, alternatives};

/// A condition is not moved below an expression if that would make it larger than this, which bounds its depth too.
const MAX_MOVED_SIZE: u32 = 1_000;

struct Pushdown<'a> {
    columns: &'a ColumnTable,
    functions: &'a FunctionContext,
    /// For each shared subplan, the conditions of each of its readers, on the subplan's columns.
    readers: HashMap<SubqueryId, Vec<Vec<Expr>>>,
}

pub(super) fn run(plan: &mut Plan) -> Result<()> {
    let mut pushdown = Pushdown { columns: &plan.columns, functions: &plan.functions, readers: HashMap::new() };
    plan.root.wrap(|root| pushdown.push(root, Vec::new()));
    for subplan in plan.subplans.iter_mut().rev() {
        let readers = pushdown.readers.remove(&subplan.id);
        let readers = if subplan.kind == SubplanKind::Shared { readers } else { None };
        let on_column = |id: &ColumnId| implied_for(readers.as_ref()?, &[*id], &plan.functions);
        let wanted = subplan.node.outputs.iter().filter_map(on_column).collect();
        subplan.node.wrap(|node| pushdown.push(Node::filter(node, wanted), Vec::new()));
    }
    Ok(())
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

impl Pushdown<'_> {
    fn simplified(&self, conditions: &[Expr]) -> Vec<Expr> {
        conditions.iter().flat_map(|condition| simplified(condition, self.functions)).collect()
    }

    /// Pushes conditions into the node, which then gives only the rows that meet them. Conditions from deeper in the
    /// plan are tested first.
    fn push(&mut self, mut node: Node, mut conditions: Vec<Expr>) -> Node {
        let is_false = |condition: &Expr| condition.as_constant().is_some_and(|value| value.to_mask()[0] == 0);
        if conditions.iter().any(is_false) && !node.has_totals() {
            return Node { step: Step::Nothing, children: Vec::new(), outputs: node.outputs };
        }
        let mut pushed = vec![Vec::new(); node.children.len()];
        match &mut node.step {
            Step::Filter(existing) => {
                let all = [self.simplified(existing), conditions].concat();
                return self.push(node.children.remove(0), all);
            }
            Step::Read(read) => {
                read.filters.append(&mut conditions);
                if let Source::Shared { id, columns } = &read.source {
                    let sources = self.columns.inputs(columns);
                    // A subquery in a reader's condition may have to wait for this very subplan.
                    let settled = read.filters.iter().filter(|filter| !filter.has_subqueries());
                    let on_sources = settled.map(|filter| substitute(filter, &read.ids, &sources)).collect();
                    self.readers.entry(*id).or_default().push(on_sources);
                }
            }
            Step::Expression(exprs) if exprs.iter().all(Expr::is_deterministic) => {
                let moved: Vec<Expr> =
                    conditions.iter().map(|condition| substitute(condition, &node.outputs, exprs)).collect();
                if moved.iter().all(|condition| condition.size() <= MAX_MOVED_SIZE && condition.is_deterministic()) {
                    (pushed[0], conditions) = (self.simplified(&moved), Vec::new());
                }
            }
            Step::Union(inputs) => {
                pushed = take_computable(&mut conditions, &node.outputs, inputs)
                    .iter()
                    .map(|moved| self.simplified(moved))
                    .collect();
            }
            Step::Aggregating(step) if step.sets.is_none() && !step.keys.is_empty() => {
                let (ids, keys): (Vec<ColumnId>, Vec<Expr>) = step.keys.iter().cloned().unzip();
                pushed = take_computable(&mut conditions, &ids, &[keys]);
            }
            Step::Distinct { keys, .. } | Step::LimitBy { keys, .. } => pushed[0] = take_within(&mut conditions, keys),
            Step::Window(window) => pushed[0] = take_within(&mut conditions, &window.partition_by),
            Step::Sorting(_) | Step::ArrayJoin { .. } => {
                pushed[0] = take_within(&mut conditions, &node.children[0].outputs)
            }
            Step::Join(join) if join.is_inner() => return self.push_into_inner_joins(node, conditions),
            Step::Join(join) => {
                join.conditions = self.simplified(&join.conditions);
                pushed = split_for_sides(join, &node.children, &mut conditions).into();
            }
            Step::Nothing
            | Step::Expression(_)
            | Step::Aggregating(_)
            | Step::Totals(_)
            | Step::Filling(_)
            | Step::Limit(_)
            | Step::TailLimit { .. }
            | Step::Collating { .. }
            | Step::RowNumber(_)
            | Step::DependentJoin(_)
            | Step::IntersectOrExcept { .. }
            | Step::Recursive(_) => {}
        }
        for (child, moved) in node.children.iter_mut().zip(pushed) {
            child.wrap(|child| self.push(child, moved));
        }
        if !matches!(node.step, Step::Read(_)) {
            node.outputs = node.available();
        }
        Node::filter(node, conditions)
    }

    /// Each condition goes to the first of the joins, in their written order, that has all its columns.
    fn push_into_inner_joins(&mut self, node: Node, above: Vec<Expr>) -> Node {
        let (inputs, written) = node.into_inner_join_inputs();
        let mut conditions = self.simplified(&written);
        conditions.extend(above.iter().filter_map(|condition| without_nan(condition, self.functions)));
        conditions.extend(above);
        add_transitive(&mut conditions);
        let mut joined: Option<Node> = None;
        for input in inputs {
            let mut pushed = take_within(&mut conditions, &input.outputs);
            let choices = conditions.iter().map(alternatives).filter(|parts| parts.len() > 1);
            pushed.extend(choices.filter_map(|parts| implied_for(&parts, &input.outputs, self.functions)));
            let right = self.push(input, pushed);
            joined = Some(match joined {
                None => right,
                Some(left) => {
                    let between = take_within(&mut conditions, &[&left.outputs[..], &right.outputs].concat());
                    Node::new(Step::Join(Join::inner(between)), vec![left, right])
                }
            });
        }
        Node::filter(joined.unwrap_or_default(), conditions)
    }
}

/// Decides which conditions may go to each side of a join that is not a plain inner one.
fn split_for_sides(join: &mut Join, sides: &[Node], above: &mut Vec<Expr>) -> [Vec<Expr>; 2] {
    if join.keeps_unmatched_left
        && join.matches == Matches::OnePerLeft
        && let Some(mark) = join.mark
    {
        let is_negated =
            |condition: &Expr| condition.args_as(Role::Negation).is_some_and(|args| args[0].as_input() == Some(mark));
        if above.extract_if(.., |condition| condition.as_input() == Some(mark)).count() > 0 {
            join.keeps_unmatched_left = false;
        } else if above.extract_if(.., |condition| is_negated(condition)).count() > 0 {
            join.matches = Matches::None;
        }
    }
    let keeps = [join.keeps_unmatched_left, join.keeps_unmatched_right];
    let mut pushed = [0, 1].map(|side| {
        let mut pushed = Vec::new();
        if !keeps[side] {
            pushed = take_within(&mut join.conditions, &sides[side].outputs);
        }
        if join.lets_filters_through(side) {
            pushed.extend(take_within(above, &sides[side].outputs));
        }
        pushed
    });
    // A condition on one side's keys also holds for the matching keys of the other side.
    for side in [0, 1].into_iter().filter(|&side| !keeps[side]) {
        let equalities = join.conditions.iter().filter(|condition| equality(condition).is_some());
        let mut known: Vec<Expr> = equalities.chain(&pushed[1 - side]).cloned().collect();
        let written = known.len();
        add_transitive(&mut known);
        pushed[side].extend(take_within(&mut known.split_off(written), &sides[side].outputs));
    }
    pushed
}
