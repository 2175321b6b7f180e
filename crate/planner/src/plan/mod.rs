//! A query as trees of steps: one for its result, and one for each subquery whose rows other steps use.
//!
//! Every column has an id of its own throughout the plan, so steps can be moved without renaming.

mod columns;
mod conditions;
mod describe;
mod node;
mod steps;
mod uses;

pub(crate) use columns::ColumnTable;
pub(crate) use conditions::{Comparison, Relation, alternatives, conjuncts};
pub(crate) use describe::ListedStep;
use headrace_columns::Header;
use headrace_functions::{FunctionContext, SubqueryId};
pub(crate) use node::Node;
pub(crate) use steps::*;

#[derive(Clone)]
pub(crate) struct Plan {
    pub root: Node,
    /// In the order in which they run: each uses only those before it.
    pub subplans: Vec<Subplan>,
    pub columns: ColumnTable,
    pub functions: FunctionContext,
}

/// A subquery that runs once, before whatever uses it. One that reads a recursion's working table runs once in each
/// round.
#[derive(Clone)]
pub(crate) struct Subplan {
    pub id: SubqueryId,
    pub kind: SubplanKind,
    pub node: Node,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SubplanKind {
    /// The value of its one column in its one row, or the type's default if it has none.
    Scalar,
    /// Its one column as an array, for IN.
    Set,
    /// Its rows, for any number of reads.
    Shared,
}

impl Plan {
    pub fn header(&self) -> Header {
        self.columns.header(&self.root.outputs)
    }

    /// The subplans' trees in their order, and then the result's.
    pub fn trees(&self) -> impl DoubleEndedIterator<Item = &Node> {
        self.subplans.iter().map(|subplan| &subplan.node).chain([&self.root])
    }

    pub fn trees_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut Node> {
        self.subplans.iter_mut().map(|subplan| &mut subplan.node).chain([&mut self.root])
    }
}
