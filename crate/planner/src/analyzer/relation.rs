//! What a query or a table amounts to: rows, and columns with names.

use headrace_columns::{DataType, Result, Settings, bail};
use headrace_functions::{Expr, FunctionContext, cast, common_type_or_variant};

use super::names::Named;
use crate::plan::{Limit, Node, Source, Step};

/// Each column is an output of the node, or the same in every row.
pub(super) struct Relation {
    pub node: Node,
    pub columns: Vec<Named>,
}

impl Relation {
    pub fn is_correlated(&self) -> bool {
        !self.node.outer_columns().is_empty()
    }

    /// Applies the settings `limit` and `offset`.
    pub fn limit_by_settings(&mut self, settings: &Settings) {
        if settings.limit > 0 || settings.offset > 0 {
            let rows = if settings.limit == 0 { u64::MAX } else { settings.limit };
            self.node
                .wrap(|node| Node::passing(Step::Limit(Limit { rows, offset: settings.offset, ties: None }), node));
        }
    }

    pub fn exprs(&self) -> Vec<Expr> {
        self.columns.iter().map(|column| column.expr.clone()).collect()
    }

    /// Whether its shape alone shows that it has exactly one row.
    pub fn has_one_row(&self, functions: &FunctionContext) -> bool {
        let mut node = &self.node;
        while matches!(node.step, Step::Expression(_) | Step::Sorting(_))
            || matches!(&node.step, Step::Limit(limit) if limit.rows > 0 && limit.offset == 0)
        {
            node = &node.children[0];
        }
        let keeps_empty_group = !functions.settings.empty_result_for_aggregation_by_empty_set;
        matches!(&node.step, Step::Read(read) if matches!(read.source, Source::OneRow))
            || matches!(&node.step, Step::Aggregating(step) if step.keys.is_empty() && step.sets.is_none() && keeps_empty_group)
    }

    pub fn converted(&self, types: &[DataType], functions: &FunctionContext) -> Result<Vec<Expr>> {
        self.columns.iter().zip(types).map(|(column, data_type)| cast(&column.expr, data_type, functions)).collect()
    }
}

/// The common type of each column across the operands of a set operation.
pub(super) fn common_types(operands: &[Vec<Expr>], functions: &FunctionContext) -> Result<Vec<DataType>> {
    let width = operands[0].len();
    if let Some(other) = operands.iter().find(|operand| operand.len() != width) {
        bail!(UNION_ALL_RESULT_STRUCTURES_MISMATCH, "One SELECT gives {width} columns, and another {}", other.len());
    }
    let at = |position: usize| operands.iter().map(|operand| operand[position].clone()).collect::<Vec<_>>();
    (0..width).map(|position| common_type_or_variant(&at(position), &functions.settings)).collect()
}

/// Renames the columns. Standard SQL lets the list name only the first few.
pub(super) fn renamed(mut columns: Vec<Named>, names: &[String], functions: &FunctionContext) -> Result<Vec<Named>> {
    let may_be_short = names.is_empty() || functions.settings.standard_select_clauses;
    if names.len() > columns.len() || (names.len() < columns.len() && !may_be_short) {
        bail!(BAD_ARGUMENTS, "{} names are given for {} columns", names.len(), columns.len());
    }
    columns.iter_mut().zip(names).for_each(|(column, name)| column.name.clone_from(name));
    Ok(columns)
}
