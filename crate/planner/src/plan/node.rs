//! A step with its inputs, and the columns that it uses and gives.

use std::rc::Rc;

use headrace_columns::time::TimeZone;
use headrace_columns::{Result, bail};
use headrace_functions::{ColumnId, Expr};
use headrace_storage::Table;

use super::{ColumnTable, Limit, Read, Step};

/// The optimizer recurses over a plan, and a stack overflow cannot be caught.
const MAX_DEPTH: usize = 500;

#[derive(Clone, Default)]
pub(crate) struct Node {
    pub step: Step,
    pub children: Vec<Node>,
    pub outputs: Vec<ColumnId>,
}

impl Node {
    /// With every column that the step can give. Not for the steps that name their own: expressions and unions.
    pub fn new(step: Step, children: Vec<Node>) -> Node {
        let mut node = Node { step, children, outputs: Vec::new() };
        node.outputs = node.available();
        node
    }

    pub fn passing(step: Step, child: Node) -> Node {
        Node::new(step, vec![child])
    }

    pub fn read(table: Rc<dyn Table>, name: String, zone: &TimeZone, columns: &mut ColumnTable) -> Node {
        let ids = table
            .header()
            .iter()
            .map(|field| columns.add(field.name.clone(), &field.data_type.in_session_zone(zone)))
            .collect();
        let read = Read {
            table,
            name,
            ids,
            filters: Vec::new(),
            in_order: None,
            top: None,
            key_filters: Vec::new(),
            limit: None,
        };
        Node::new(Step::Read(Box::new(read)), Vec::new())
    }

    pub fn expression(child: Node, computed: Vec<(ColumnId, Expr)>) -> Node {
        let (outputs, exprs) = computed.into_iter().unzip();
        Node { step: Step::Expression(exprs), children: vec![child], outputs }
    }

    /// The child's columns, and more.
    pub fn extend(child: Node, added: Vec<(ColumnId, Expr)>, columns: &ColumnTable) -> Node {
        if added.is_empty() {
            return child;
        }
        let kept = child.outputs.iter().map(|&id| (id, columns.input(id))).chain(added).collect();
        Node::expression(child, kept)
    }

    pub fn filter(child: Node, conditions: Vec<Expr>) -> Node {
        if conditions.is_empty() { child } else { Node::passing(Step::Filter(conditions), child) }
    }

    /// The columns that the step can give, from those that its children do.
    pub fn available(&self) -> Vec<ColumnId> {
        let inputs = self.children.iter().flat_map(|child| child.outputs.iter().copied());
        match &self.step {
            Step::Nothing | Step::Expression(_) | Step::Union(_) => self.outputs.clone(),
            Step::Read(read) => read.ids.clone(),
            Step::Aggregating(step) => step.outputs(),
            Step::Window(window) => inputs.chain(window.calls.iter().map(|call| call.id)).collect(),
            Step::ArrayJoin { arrays, .. } => inputs.chain(arrays.iter().map(|array| array.0)).collect(),
            Step::RowNumber(id) => inputs.chain([*id]).collect(),
            Step::IntersectOrExcept { .. } => self.children[0].outputs.clone(),
            _ => inputs.collect(),
        }
    }

    pub fn expressions(&mut self) -> Vec<&mut Expr> {
        match &mut self.step {
            Step::Read(read) => read.filters.iter_mut().collect(),
            Step::Expression(exprs) | Step::Filter(exprs) => exprs.iter_mut().collect(),
            Step::Aggregating(step) => {
                let args = step.aggregates.iter_mut().flat_map(|aggregate| &mut aggregate.bound.args);
                step.keys.iter_mut().map(|key| &mut key.1).chain(args).collect()
            }
            Step::Filling(filling) => filling.interpolation.iter_mut().map(|own| &mut own.1).collect(),
            Step::Join(join) => join.conditions.iter_mut().collect(),
            Step::Union(inputs) => inputs.iter_mut().flatten().collect(),
            _ => Vec::new(),
        }
    }

    /// The columns that the step itself reads.
    pub fn used(&mut self) -> Vec<ColumnId> {
        let mut used: Vec<ColumnId> = self.expressions().into_iter().flat_map(|expr| expr.inputs()).collect();
        match &self.step {
            Step::Totals(totals) => {
                used.extend(totals.aggregates.iter().filter_map(|own| own.state).chain(totals.set_number))
            }
            Step::Distinct { keys, .. } | Step::LimitBy { keys, .. } => used.extend(keys),
            Step::Sorting(sorting) => used.extend(sorting.keys.iter().map(|key| key.0)),
            Step::Window(window) => {
                used.extend(window.partition_by.iter().chain(window.calls.iter().flat_map(|call| &call.args)));
                used.extend(window.order_by.iter().map(|key| key.0));
            }
            Step::Filling(filling) => {
                used.extend(filling.prefix.iter().chain(filling.keys.iter().map(|own| &own.key)).map(|key| key.0));
                used.extend(filling.interpolation.iter().map(|own| own.0));
            }
            Step::Limit(Limit { ties, .. }) | Step::TailLimit { ties, .. } => {
                used.extend(ties.iter().flatten().map(|key| key.0))
            }
            Step::ArrayJoin { arrays, .. } => used.extend(arrays.iter().map(|array| array.1)),
            Step::IntersectOrExcept { .. } => used.extend(self.children.iter().flat_map(|child| &child.outputs)),
            _ => {}
        }
        used
    }

    /// The columns of enclosing queries that this step or one below it reads, in rising order.
    pub fn outer_columns(&mut self) -> Vec<ColumnId> {
        let mut outer = self.used();
        outer.retain(|id| !self.children.iter().any(|child| child.outputs.contains(id)));
        if matches!(self.step, Step::Read(_)) {
            outer.clear();
        }
        outer.extend(self.children.iter_mut().flat_map(Node::outer_columns));
        outer.sort_unstable();
        outer.dedup();
        outer
    }

    pub fn discard_totals(&mut self) {
        if matches!(self.step, Step::Totals(_)) {
            *self = self.children.remove(0);
        }
        self.children.iter_mut().for_each(Node::discard_totals);
    }

    pub fn check_depth(&self) -> Result<()> {
        let mut unvisited = vec![(self, 1)];
        while let Some((node, depth)) = unvisited.pop() {
            if depth > MAX_DEPTH {
                bail!(TOO_DEEP_RECURSION, "The query's plan has more than {MAX_DEPTH} steps in a row");
            }
            unvisited.extend(node.children.iter().map(|child| (child, depth + 1)));
        }
        Ok(())
    }

    pub fn has_outputs(&self, ids: &[ColumnId]) -> bool {
        ids.iter().all(|id| self.outputs.contains(id))
    }
}
