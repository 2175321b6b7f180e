//! UNION, INTERSECT and EXCEPT.

use headrace_columns::{DataType, Result, bail};
use headrace_functions::{ColumnId, Expr, common_type_of};
use headrace_sql::ast::{self, SetOperator, SetQuantifier};

use super::{Analyzer, Named, Relation};
use crate::plan::{Node, Step};

pub(super) fn first_select(query: &ast::Query) -> &ast::Select {
    match query {
        ast::Query::Select(select) => select,
        ast::Query::SetOperation(operation) => first_select(&operation.operands[0]),
    }
}

/// Its SETTINGS are those of the whole.
pub(super) fn last_select(query: &ast::Query) -> &ast::Select {
    match query {
        ast::Query::Select(select) => select,
        ast::Query::SetOperation(operation) => last_select(&operation.operands[operation.operands.len() - 1]),
    }
}

impl Analyzer<'_> {
    #[inline(never)]
    pub(super) fn set_operation(&mut self, operation: &ast::SetOperation, parent: Option<usize>) -> Result<Relation> {
        // The operands after the first see its WITH.
        let mut scope = self.scope_of_with(first_select(&operation.operands[0]), parent)?;
        scope.functions.settings =
            self.settings_with(&last_select(&operation.operands[operation.operands.len() - 1]).settings)?;
        self.in_scope(scope, |analyzer| {
            let is_distinct = analyzer.is_distinct(operation)?;
            let mut operands = Vec::new();
            for (position, operand) in operation.operands.iter().enumerate() {
                operands.push(analyzer.query(operand, if position == 0 { parent } else { Some(analyzer.current()) })?);
            }
            analyzer.combine(operands, operation.operator, is_distinct)
        })
    }

    fn is_distinct(&self, operation: &ast::SetOperation) -> Result<bool> {
        let default = match operation.operator {
            SetOperator::Union => self.settings().union_default_mode,
            SetOperator::Intersect => self.settings().intersect_default_mode,
            SetOperator::Except => self.settings().except_default_mode,
        };
        match (operation.quantifier, default.as_str()) {
            (None, "") => {
                bail!(EXPECTED_ALL_OR_DISTINCT, "Write UNION ALL or UNION DISTINCT, or set union_default_mode")
            }
            (None, default) => Ok(default == "DISTINCT"),
            (Some(quantifier), _) => Ok(quantifier == SetQuantifier::Distinct),
        }
    }

    pub(super) fn common_types(&self, operands: &[Relation]) -> Result<Vec<DataType>> {
        let width = operands[0].columns.len();
        if let Some(other) = operands.iter().find(|operand| operand.columns.len() != width) {
            bail!(
                UNION_ALL_RESULT_STRUCTURES_MISMATCH,
                "One SELECT gives {width} columns, and another {}",
                other.columns.len()
            );
        }
        let common_at = |position: usize| {
            common_type_of(&operands.iter().map(|own| own.columns[position].expr.clone()).collect::<Vec<_>>())
        };
        (0..width).map(common_at).collect()
    }

    pub(super) fn converted(&self, operand: &Relation, types: &[DataType]) -> Result<Vec<Expr>> {
        operand.columns.iter().zip(types).map(|(column, data_type)| self.cast(&column.expr, data_type)).collect()
    }

    fn combine(&mut self, operands: Vec<Relation>, operator: SetOperator, is_distinct: bool) -> Result<Relation> {
        let types = self.common_types(&operands)?;
        let exprs: Vec<Vec<Expr>> =
            operands.iter().map(|operand| self.converted(operand, &types)).collect::<Result<_>>()?;
        let names = operands[0].columns.iter().zip(&types);
        let columns: Vec<Named> = names.map(|(column, data_type)| self.new_column(&column.name, data_type)).collect();
        let outputs: Vec<ColumnId> = columns.iter().filter_map(|column| column.expr.as_input()).collect();
        let distinct = |node: Node| match is_distinct {
            true => Node::passing(Step::Distinct { keys: outputs.clone(), limit: None }, node),
            false => node,
        };
        let mut children: Vec<Node> = operands.into_iter().map(|operand| operand.node).collect();
        if operator == SetOperator::Union {
            return Ok(Relation {
                node: distinct(Node { step: Step::Union(exprs), children, outputs: outputs.clone() }),
                columns,
            });
        }
        let mut node =
            distinct(Node::expression(children.remove(0), outputs.iter().copied().zip(exprs[0].clone()).collect()));
        for (child, exprs) in children.into_iter().zip(&exprs[1..]) {
            let right =
                Node::expression(child, exprs.iter().map(|expr| (self.columns.add_for(expr), expr.clone())).collect());
            node = Node::new(
                Step::IntersectOrExcept { intersects: operator == SetOperator::Intersect },
                vec![node, right],
            );
            node.check_depth()?;
        }
        Ok(Relation { node, columns })
    }
}
