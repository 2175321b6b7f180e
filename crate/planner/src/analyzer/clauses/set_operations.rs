//! UNION, INTERSECT and EXCEPT.

use headrace_columns::{Result, bail};
use headrace_functions::{ColumnId, Expr};
use headrace_sql::ast::{self, SetOperator, SetQuantifier};

use super::select::{scope_of_with, select};
use crate::analyzer::names::Named;
use crate::analyzer::relation::{Relation, common_types};
use crate::analyzer::typing::Typer;
use crate::plan::{Node, Step};

/// All its operands see the WITH of the first.
#[inline(never)]
pub(super) fn set_operation(
    typer: &mut Typer<'_>,
    operation: &ast::SetOperation,
    parent: Option<usize>,
    declares_tables: bool,
) -> Result<Relation> {
    let mut scope = scope_of_with(typer, operation.operands[0].first_select(), parent, declares_tables)?;
    scope.functions.settings =
        typer.settings_with(&operation.operands[operation.operands.len() - 1].last_select().settings)?;
    typer.in_scope(scope, |typer| {
        let is_distinct = is_distinct(typer, operation)?;
        let parent = Some(typer.scopes.current());
        let mut operands = Vec::new();
        for (position, operand) in operation.operands.iter().enumerate() {
            operands.push(match operand {
                ast::Query::Select(operand) => select(typer, operand, parent, position > 0)?,
                ast::Query::SetOperation(operand) => set_operation(typer, operand, parent, position > 0)?,
            });
        }
        combine(typer, operands, operation.operator, is_distinct)
    })
}

fn is_distinct(typer: &Typer<'_>, operation: &ast::SetOperation) -> Result<bool> {
    let default = match operation.operator {
        SetOperator::Union => typer.settings().union_default_mode,
        SetOperator::Intersect => typer.settings().intersect_default_mode,
        SetOperator::Except => typer.settings().except_default_mode,
    };
    match (operation.quantifier, default.as_str()) {
        (None, "") => {
            bail!(EXPECTED_ALL_OR_DISTINCT, "Write UNION ALL or UNION DISTINCT, or set union_default_mode")
        }
        (None, default) => Ok(default == "DISTINCT"),
        (Some(quantifier), _) => Ok(quantifier == SetQuantifier::Distinct),
    }
}

fn combine(
    typer: &mut Typer<'_>,
    operands: Vec<Relation>,
    operator: SetOperator,
    is_distinct: bool,
) -> Result<Relation> {
    let types = common_types(&operands.iter().map(Relation::exprs).collect::<Vec<_>>(), typer.functions())?;
    let exprs: Vec<Vec<Expr>> =
        operands.iter().map(|operand| operand.converted(&types, typer.functions())).collect::<Result<_>>()?;
    let names = operands[0].columns.iter().zip(&types);
    let columns: Vec<Named> = names.map(|(column, data_type)| typer.new_column(&column.name, data_type)).collect();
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
            Node::expression(child, exprs.iter().map(|expr| (typer.columns.add_for(expr), expr.clone())).collect());
        node = Node::new(Step::IntersectOrExcept { intersects: operator == SetOperator::Intersect }, vec![node, right]);
        node.check_depth()?;
    }
    Ok(Relation { node, columns })
}
