//! A step with its inputs, and the columns that it gives.

use headrace_columns::{Result, bail};
use headrace_functions::{ColumnId, Expr};

use super::{ColumnTable, Read, Source, Step};

/// The optimizer recurses over a plan, and a stack overflow cannot be caught.
const MAX_DEPTH: usize = 500;

#[derive(Clone, Default)]
pub(crate) struct Node {
    pub step: Step,
    pub children: Vec<Node>,
    pub outputs: Vec<ColumnId>,
}

impl Node {
    /// A node that outputs every column that the step can give. Not for expressions and unions, which name their own
    /// outputs.
    pub fn new(step: Step, children: Vec<Node>) -> Node {
        let mut node = Node { step, children, outputs: Vec::new() };
        node.outputs = node.available();
        node
    }

    pub fn passing(step: Step, child: Node) -> Node {
        Node::new(step, vec![child])
    }

    pub fn read(source: Source, name: String, ids: Vec<ColumnId>) -> Node {
        let filters = Vec::new();
        let key_filters = Vec::new();
        let read = Read { source, name, ids, filters, in_order: None, top: None, key_filters, limit: None };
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

    /// Puts what `step` makes of the node in its place.
    pub fn wrap(&mut self, step: impl FnOnce(Node) -> Node) {
        *self = step(std::mem::take(self));
    }

    /// The columns that the step can give, from those that its children do.
    pub fn available(&self) -> Vec<ColumnId> {
        let inputs = self.children.iter().flat_map(|child| child.outputs.iter().copied());
        match &self.step {
            Step::Nothing | Step::Expression(_) | Step::Union(_) | Step::Recursive(_) => self.outputs.clone(),
            Step::Read(read) => read.ids.clone(),
            Step::Aggregating(step) => step.outputs(),
            Step::Window(window) => inputs.chain(window.calls.iter().map(|call| call.id)).collect(),
            Step::ArrayJoin { arrays, .. } => inputs.chain(arrays.iter().map(|&(element, _)| element)).collect(),
            Step::RowNumber(id) | Step::Collating { ranks: id, .. } => inputs.chain([*id]).collect(),
            Step::IntersectOrExcept { .. } => self.children[0].outputs.clone(),
            Step::Filter(_)
            | Step::Totals(_)
            | Step::Distinct { .. }
            | Step::Sorting(_)
            | Step::Filling(_)
            | Step::Limit(_)
            | Step::TailLimit { .. }
            | Step::LimitBy { .. }
            | Step::Join(_)
            | Step::DependentJoin(_) => inputs.collect(),
        }
    }

    /// What an expression step computes a column from.
    pub fn definition_of(&self, id: ColumnId) -> Option<&Expr> {
        let Step::Expression(exprs) = &self.step else { return None };
        Some(&exprs[self.outputs.iter().position(|&output| output == id)?])
    }

    /// Takes a tree of inner joins apart: what it joins, from left to right, and all its conditions.
    pub fn into_inner_join_inputs(self) -> (Vec<Node>, Vec<Expr>) {
        let mut inputs = Vec::new();
        let mut conditions = Vec::new();
        let mut unvisited = vec![self];
        while let Some(node) = unvisited.pop() {
            if let Step::Join(join) = &node.step
                && join.is_inner()
            {
                conditions.splice(0..0, join.conditions.iter().cloned());
                unvisited.extend(node.children.into_iter().rev());
            } else {
                inputs.push(node);
            }
        }
        (inputs, conditions)
    }

    /// This node and all below it, parents first.
    pub fn descendants(&self) -> impl Iterator<Item = &Node> {
        let mut unvisited = vec![self];
        std::iter::from_fn(move || unvisited.pop().inspect(|node| unvisited.extend(node.children.iter().rev())))
    }

    pub fn has_totals(&self) -> bool {
        self.descendants().any(|node| matches!(node.step, Step::Totals(_)))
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
