//! Turns dependent joins, whose right side reads the current row of the left side, into plain joins.
//!
//! If only the topmost filters of the right side read that row, they become the join's conditions. Otherwise the right
//! side runs once for all distinct values of the left columns that it reads (its *domain*), and is joined on those
//! columns. The left side then becomes a shared subplan, so that the domain and the join see the same rows.

use headrace_columns::Result;
use headrace_functions::{ColumnId, Expr};
use headrace_transforms::join::Matches;

use super::domain::{Domain, same_values};
use super::{Editor, edit_trees, substitute};
use crate::plan::{Aggregating, Join, Node, Plan, Source, Step, Subplan, SubplanKind};

pub(super) fn lift_filters(plan: &mut Plan) -> Result<()> {
    edit_trees(plan, |editor, _, tree| {
        lift_below(editor, tree);
        Ok(())
    })
}

fn lift_below(editor: &mut Editor<'_>, node: &mut Node) {
    node.children.iter_mut().for_each(|child| lift_below(editor, child));
    let (Step::DependentJoin(join), [left, right]) = (&node.step, &mut node.children[..]) else { return };
    if is_graftable(join, right) {
        let conditions = join.conditions.clone();
        let outputs = node.outputs.clone();
        graft(editor, right, std::mem::take(left));
        *node = Node::filter(std::mem::take(right), conditions);
        node.wrap(|all| Node::expression(all, outputs.iter().map(|&id| (id, editor.columns.input(id))).collect()));
    } else if let Some((lifted, conditions)) = lifted(editor, right, &left.outputs) {
        *right = lifted;
        node.step = Step::Join(Join { conditions: [conditions, join.conditions.clone()].concat(), ..join.clone() });
    }
}

/// The right side without the expressions and filters on its top that read the left, and those filters.
fn lifted(editor: &Editor<'_>, right: &Node, outer: &[ColumnId]) -> Option<(Node, Vec<Expr>)> {
    let mut base = right;
    let mut values = editor.columns.inputs(&right.outputs);
    let mut conditions = Vec::new();
    if !right.reads_any(outer) {
        return Some((right.clone(), conditions));
    }
    while base.reads_any(outer) {
        if let Step::Filter(filter) = &base.step {
            conditions.splice(0..0, filter.iter().cloned());
        } else if let Step::Expression(exprs) = &base.step
            && exprs.iter().all(Expr::is_deterministic)
        {
            conditions.iter_mut().chain(&mut values).for_each(|expr| *expr = substitute(expr, &base.outputs, exprs));
        } else {
            return None;
        }
        base = &base.children[0];
    }
    // The values are now computed for rows that the filters would have dropped.
    if !values.iter().all(|value| value.is_cheap() && base.has_outputs(&value.inputs())) {
        return None;
    }
    let mut computed: Vec<(ColumnId, Expr)> = right.outputs.iter().copied().zip(values).collect();
    for id in conditions.iter().flat_map(Expr::inputs).filter(|id| base.outputs.contains(id)) {
        if computed.iter().all(|&(known, _)| known != id) {
            computed.push((id, editor.columns.input(id)));
        }
    }
    Some((Node::expression(base.clone(), computed), conditions))
}

/// Whether the right side reads no table, as in `LATERAL unnest(tags)`, so that its steps can run on the left's rows.
fn is_graftable(join: &Join, right: &Node) -> bool {
    let may_change_count = join.is_inner();
    let is_plain = |node: &Node| {
        if let Step::Read(read) = &node.step {
            return matches!(read.source, Source::OneRow) && node.outputs.is_empty();
        }
        matches!(node.step, Step::Expression(_))
            || (may_change_count && matches!(node.step, Step::Filter(_) | Step::ArrayJoin { .. }))
    };
    (may_change_count || (join.conditions.is_empty() && join.matches != Matches::None))
        && right.descendants().all(is_plain)
}

fn graft(editor: &Editor<'_>, node: &mut Node, left: Node) {
    let kept = left.outputs.clone();
    let Some(child) = node.children.first_mut() else { return *node = left };
    graft(editor, child, left);
    if let Step::Expression(exprs) = &mut node.step {
        exprs.extend(editor.columns.inputs(&kept));
        node.outputs.extend(kept);
    }
    node.outputs = node.available();
}

pub(super) fn join_with_domains(plan: &mut Plan) -> Result<()> {
    let editor = &mut Editor { columns: &mut plan.columns, functions: &plan.functions };
    for mut subplan in std::mem::take(&mut plan.subplans) {
        decorrelate(editor, &mut subplan.node, &mut plan.subplans)?;
        plan.subplans.push(subplan);
    }
    decorrelate(editor, &mut plan.root, &mut plan.subplans)?;
    plan.trees().try_for_each(Node::check_depth)
}

/// Works from the outermost join inwards, so that a left side has no outer references left when it is shared.
fn decorrelate(editor: &mut Editor<'_>, node: &mut Node, subplans: &mut Vec<Subplan>) -> Result<()> {
    let (Step::DependentJoin(join), [left, right]) = (&mut node.step, &mut node.children[..]) else {
        return node.children.iter_mut().try_for_each(|child| decorrelate(editor, child, subplans));
    };
    decorrelate(editor, left, subplans)?;
    let outer = right.outer_columns();
    if !outer.is_empty() {
        let ids = left.outputs.clone();
        let name = || "outer rows".to_owned();
        let rows = share(editor, std::mem::take(left), subplans);
        *left = Node::read(rows.clone(), name(), ids.clone());
        let copies: Vec<ColumnId> = ids.iter().map(|&id| editor.columns.add_like(id)).collect();
        let copied = editor.columns.inputs(&copies);
        let key_for =
            |&id: &ColumnId| (editor.columns.add_like(id), substitute(&editor.columns.input(id), &ids, &copied));
        let distinct = Aggregating { keys: outer.iter().map(key_for).collect(), ..Aggregating::default() };
        let values =
            share(editor, Node::passing(Step::Aggregating(distinct), Node::read(rows, name(), copies)), subplans);
        let carried = Domain { outer: &outer, values }.carry_through(editor, right)?;
        join.conditions.extend(same_values(editor, &outer, &carried)?);
    }
    node.step = Step::Join(join.clone());
    decorrelate(editor, &mut node.children[1], subplans)
}

/// Makes a subplan of the node, under new ids.
fn share(editor: &mut Editor<'_>, node: Node, subplans: &mut Vec<Subplan>) -> Source {
    let id = editor.columns.next_subquery();
    let node = node.copy(&mut Default::default(), editor.columns);
    let source = Source::Shared { id, columns: node.outputs.clone() };
    subplans.push(Subplan { id, kind: SubplanKind::Shared, node });
    source
}
