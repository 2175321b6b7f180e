//! The expressions, columns and subplans that a step uses, and giving its columns other ids.

use std::collections::HashMap;

use headrace_columns::CompactSort;
use headrace_functions::{ColumnId, Expr, SubqueryId};

use super::{ColumnTable, Limit, Node, Source, Step};

/// Lists a step's expressions, by shared or by mutable reference.
macro_rules! expressions {
    ($step:expr $(, $mutable:tt)?) => {{
        let mut list = Vec::new();
        match $step {
            Step::Read(read) => list.extend(&$($mutable)? read.filters),
            Step::Expression(exprs) | Step::Filter(exprs) => list.extend(exprs),
            Step::Aggregating(step) => {
                list.extend((&$($mutable)? step.keys).into_iter().map(|(_, key)| key));
                list.extend((&$($mutable)? step.aggregates).into_iter().flat_map(|aggregate| &$($mutable)? aggregate.bound.args));
            }
            Step::Filling(filling) => {
                let super::Filling { keys, interpolation, .. } = &$($mutable)? **filling;
                list.extend(interpolation.into_iter().map(|(_, value)| value));
                for key in keys {
                    list.push(&$($mutable)? key.step);
                    list.extend(&$($mutable)? key.staleness);
                }
            }
            Step::Join(join) | Step::DependentJoin(join) => list.extend(&$($mutable)? join.conditions),
            Step::Union(inputs) => list.extend(inputs.into_iter().flatten()),
            Step::Nothing
            | Step::Totals(_)
            | Step::Distinct { .. }
            | Step::Sorting(_)
            | Step::Window(_)
            | Step::Limit(_)
            | Step::TailLimit { .. }
            | Step::LimitBy { .. }
            | Step::ArrayJoin { .. }
            | Step::RowNumber(_) | Step::Collating { .. }
            | Step::IntersectOrExcept { .. }
            | Step::Recursive(_) => {}
        }
        list
    }};
}

impl Step {
    pub fn expressions(&self) -> Vec<&Expr> {
        expressions!(self)
    }

    pub fn expressions_mut(&mut self) -> Vec<&mut Expr> {
        expressions!(self, mut)
    }

    /// The ids that it holds outside its expressions, of columns that it reads or makes.
    fn ids_mut(&mut self) -> Vec<&mut ColumnId> {
        let mut ids = Vec::new();
        match self {
            Step::Read(read) => ids.extend(&mut read.ids),
            Step::Aggregating(step) => {
                ids.extend(
                    step.keys.iter_mut().map(|(id, _)| id).chain(step.sets.as_mut().map(|sets| &mut sets.number)),
                );
                ids.extend(step.aggregates.iter_mut().flat_map(|made| made.state.iter_mut().chain([&mut made.id])));
            }
            Step::Totals(totals) => {
                ids.extend(totals.zero_keys.iter_mut().chain(&mut totals.set_number));
                ids.extend(totals.aggregates.iter_mut().flat_map(|made| made.state.iter_mut().chain([&mut made.id])));
            }
            Step::Distinct { keys, .. } | Step::LimitBy { keys, .. } => ids.extend(keys),
            Step::Sorting(sorting) => ids.extend(sorting.keys.iter_mut().map(|(id, _)| id)),
            Step::Window(window) => {
                ids.extend(window.order_by.iter_mut().map(|(id, _)| id).chain(&mut window.partition_by));
                for call in &mut window.calls {
                    ids.extend(call.args.iter_mut().chain(&mut call.bounds).chain([&mut call.id]));
                }
            }
            Step::Filling(filling) => {
                ids.extend(
                    filling.keys.iter_mut().map(|filled| &mut filled.key).chain(&mut filling.prefix).map(|(id, _)| id),
                );
                ids.extend(filling.interpolation.iter_mut().map(|(id, _)| id));
            }
            Step::Limit(Limit { ties, .. }) | Step::TailLimit { ties, .. } => {
                ids.extend(ties.iter_mut().flatten().map(|(id, _)| id))
            }
            Step::ArrayJoin { arrays, .. } => {
                ids.extend(arrays.iter_mut().flat_map(|(element, array)| [element, array]))
            }
            Step::RowNumber(id) => ids.push(id),
            Step::Collating { ranks, key, .. } => ids.extend([ranks, key]),
            Step::Join(join) | Step::DependentJoin(join) => {
                ids.extend(join.key_filters.iter_mut().map(|(id, _)| id).chain(&mut join.mark))
            }
            Step::Nothing
            | Step::Expression(_)
            | Step::Filter(_)
            | Step::Union(_)
            | Step::IntersectOrExcept { .. }
            | Step::Recursive(_) => {}
        }
        ids
    }
}

impl Node {
    /// The columns that the step itself reads.
    pub fn used(&self) -> Vec<ColumnId> {
        let mut used: Vec<ColumnId> = self.step.expressions().into_iter().flat_map(Expr::inputs).collect();
        match &self.step {
            Step::Totals(totals) => {
                used.extend(totals.aggregates.iter().filter_map(|aggregate| aggregate.state).chain(totals.set_number))
            }
            Step::Distinct { keys, .. } | Step::LimitBy { keys, .. } => used.extend(keys),
            Step::Sorting(sorting) => used.extend(sorting.keys.iter().map(|(id, _)| id)),
            Step::Window(window) => {
                used.extend(window.calls.iter().flat_map(|call| call.args.iter().chain(&call.bounds)));
                used.extend(window.order_by.iter().map(|(id, _)| id).chain(&window.partition_by));
            }
            Step::Filling(filling) => {
                used.extend(filling.keys.iter().map(|filled| &filled.key).chain(&filling.prefix).map(|(id, _)| id));
                used.extend(filling.interpolation.iter().map(|(id, _)| id));
            }
            Step::Limit(Limit { ties, .. }) | Step::TailLimit { ties, .. } => {
                used.extend(ties.iter().flatten().map(|(id, _)| id))
            }
            Step::ArrayJoin { arrays, .. } => used.extend(arrays.iter().map(|(_, array)| array)),
            Step::IntersectOrExcept { .. } | Step::Recursive(_) => {
                used.extend(self.children.iter().flat_map(|child| &child.outputs))
            }
            Step::Collating { key, .. } => used.push(*key),
            Step::DependentJoin(_) => used.extend(self.children[1].outer_columns()),
            Step::Nothing
            | Step::Read(_)
            | Step::Expression(_)
            | Step::Filter(_)
            | Step::Aggregating(_)
            | Step::RowNumber(_)
            | Step::Join(_)
            | Step::Union(_) => {}
        }
        used
    }

    /// The columns of enclosing queries that this step or one below it reads, in rising order.
    pub fn outer_columns(&self) -> Vec<ColumnId> {
        let mut outer = Vec::new();
        if !matches!(self.step, Step::Read(_)) {
            outer.extend(self.step.expressions().into_iter().flat_map(Expr::inputs));
        }
        outer.extend(self.children.iter().flat_map(Node::outer_columns));
        outer.compact_sort();
        outer.dedup();
        for given in self.children.iter().flat_map(|child| &child.outputs) {
            if let Ok(place) = outer.binary_search(given) {
                outer.remove(place);
            }
        }
        outer
    }

    /// Whether an expression of this step, or of one below it, reads one of these columns.
    pub fn reads_any(&self, ids: &[ColumnId]) -> bool {
        let mut exprs = self.descendants().flat_map(|node| node.step.expressions());
        exprs.any(|expr| expr.inputs().iter().any(|id| ids.contains(id)))
    }

    pub fn is_deterministic(&self) -> bool {
        self.descendants().flat_map(|node| node.step.expressions()).all(Expr::is_deterministic)
    }

    /// The subplan or working table that the step reads.
    pub fn shared_source(&self) -> Option<SubqueryId> {
        let Step::Read(read) = &self.step else { return None };
        if let Source::Shared { id, .. } = read.source { Some(id) } else { None }
    }

    /// The subplans and working tables that this step or one below it uses, once for each use.
    pub fn subqueries(&self) -> Vec<SubqueryId> {
        let of_step = |node: &Node| {
            let in_expressions = node.step.expressions().into_iter().flat_map(Expr::subqueries);
            in_expressions.chain(node.shared_source()).collect::<Vec<_>>()
        };
        self.descendants().flat_map(of_step).collect()
    }

    /// Changes the ids of columns, here and below.
    pub fn rename(&mut self, new_id: &mut dyn FnMut(ColumnId) -> ColumnId) {
        self.step.ids_mut().into_iter().chain(&mut self.outputs).for_each(|id| *id = new_id(*id));
        for expr in self.step.expressions_mut() {
            *expr = expr.replace(&mut |part| Some(Expr::input(new_id(part.as_input()?), part.data_type().clone())));
        }
        self.children.iter_mut().for_each(|child| child.rename(new_id));
    }

    /// A copy that can stand in the same plan. Its columns have the ids that `renamed` gives them, or else new ones.
    pub fn copy(&self, renamed: &mut HashMap<ColumnId, ColumnId>, columns: &mut ColumnTable) -> Node {
        renamed.extend(self.outer_columns().into_iter().map(|id| (id, id)));
        let mut copy = self.clone();
        copy.rename(&mut |id| {
            if columns.contains(id) { *renamed.entry(id).or_insert_with(|| columns.add_like(id)) } else { id }
        });
        copy
    }
}
