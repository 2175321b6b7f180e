//! WITH RECURSIVE: the later operands run on the rows of the round before, until a round gives none.

use std::cell::Cell;
use std::rc::Rc;

use headrace_columns::{DataType, Result, bail, modules};
use headrace_functions::{ColumnId, Expr};
use headrace_sql::ast::{self, Part, SetOperator, SetQuantifier};

use crate::analyzer::names::{CommonTable, Named, SharedTable, WorkingTable, is_alike};
use crate::analyzer::relation::{Relation, common_types, renamed};
use crate::analyzer::typing::Typer;
use crate::plan::{Node, Recursive, Step};

/// How often to retry with wider types. A counter such as `n + 1` widens on each try, until it reaches the widest type.
const MAX_WIDENINGS: usize = 10;

fn mentions(part: Part<'_>, name: &str) -> bool {
    let is_named = match part {
        Part::Table(ast::TableSource::Table(table)) => table.database.is_none() && is_alike(&table.name, name),
        Part::Expr(expr) => expr.as_function().is_some_and(|call| {
            matches!(&*call.name, "in" | "notIn") && call.args.get(1).and_then(ast::Expr::as_name) == Some(name)
        }),
        Part::Table(_) | Part::Query(_) => false,
    };
    is_named || part.children().into_iter().any(|child| mentions(child, name))
}

/// `None` if the table does not refer to itself.
pub(super) fn recursive_table(typer: &mut Typer<'_>, table: &CommonTable, scope: usize) -> Result<Option<Relation>> {
    let operation = match &table.query {
        ast::Query::SetOperation(operation) if table.may_recurse => operation,
        _ => return Ok(None),
    };
    let Some(first_step) =
        (1..operation.operands.len()).find(|&at| mentions(Part::Query(&operation.operands[at]), &table.name))
    else {
        return Ok(None);
    };
    modules::Statements::run(|| recursive_relation(typer, table, scope, operation, first_step))
}

fn recursive_relation(
    typer: &mut Typer<'_>,
    table: &CommonTable,
    scope: usize,
    operation: &ast::SetOperation,
    first_step: usize,
) -> Result<Option<Relation>> {
    let united = |operands: &[ast::Query]| match operands {
        [only] => only.clone(),
        _ => ast::Query::SetOperation(ast::SetOperation { operands: operands.to_vec(), ..*operation }),
    };
    let start = united(&operation.operands[..first_step]);
    let step = united(&operation.operands[first_step..]);
    let Relation { node, columns } = typer.query(&start, scope)?;
    let start = Relation { node, columns: renamed(columns, &table.columns, typer.functions())? };

    let id = typer.columns.next_subquery();
    let is_read = Rc::new(Cell::new(false));
    let mut types: Vec<DataType> = start.columns.iter().map(|column| column.expr.data_type().clone()).collect();
    let mut widenings = 0;
    let (step, working) = loop {
        let named = start.columns.iter().zip(&types);
        let columns: Vec<Named> = named.map(|(column, data_type)| typer.new_column(&column.name, data_type)).collect();
        let working = SharedTable { id, columns: columns.clone(), settings: typer.functions().settings.clone() };
        let mut inner = typer.new_scope(Some(scope));
        inner.working_table = Some(WorkingTable { name: table.name.clone(), table: working, is_read: is_read.clone() });
        let tried = typer.in_scope(inner, |typer| typer.subquery(&step))?;
        let so_far: Vec<Expr> = columns.into_iter().map(|column| column.expr).collect();
        if tried.columns.len() != so_far.len() {
            bail!(UNION_ALL_RESULT_STRUCTURES_MISMATCH, "The parts of a recursive table differ in their columns");
        }
        let wider = widened(typer, &so_far, tried.exprs());
        widenings += 1;
        if wider == types || widenings == MAX_WIDENINGS {
            break (tried, so_far);
        }
        types = wider;
    };
    if !is_read.get() {
        return Ok(None);
    }
    let is_distinct =
        operation.quantifier.map_or(typer.settings().union_default_mode.as_str() != "ALL", |quantifier| {
            quantifier == SetQuantifier::Distinct
        });
    if operation.operator != SetOperator::Union {
        bail!(UNSUPPORTED_METHOD, "A recursive table must be a UNION");
    }
    if start.is_correlated() || step.is_correlated() {
        bail!(NOT_IMPLEMENTED, "A recursive table that reads an outer row is not implemented");
    }
    let named = start.columns.iter().zip(&types);
    let columns: Vec<Named> = named.map(|(column, data_type)| typer.new_column(&column.name, data_type)).collect();
    let mut children = Vec::new();
    for part in [start, step] {
        let values = part.converted(&types, typer.functions())?.into_iter();
        children
            .push(Node::expression(part.node, values.map(|value| (typer.columns.add_for(&value), value)).collect()));
    }
    let outputs: Vec<ColumnId> = columns.iter().filter_map(|column| column.expr.as_input()).collect();
    let recursive = Recursive {
        name: table.name.clone(),
        working_table: id,
        columns: working.iter().filter_map(Expr::as_input).collect(),
        is_distinct,
        max_rounds: typer.settings().max_recursive_cte_evaluation_depth,
    };
    Ok(Some(Relation { node: Node { step: Step::Recursive(recursive), children, outputs }, columns }))
}

/// The types that hold both the rows so far and the next round's. A column that has none keeps its own.
fn widened(typer: &Typer<'_>, so_far: &[Expr], next: Vec<Expr>) -> Vec<DataType> {
    let widen = |(old, new): (&Expr, Expr)| {
        let are_plain = [old, &new]
            .iter()
            .all(|side| side.data_type().base().is_integer() && side.data_type().base().is_native_number());
        let is_nullable = old.data_type().is_nullable() || new.data_type().is_nullable();
        match common_types(&[vec![old.clone()], vec![new]], typer.functions()).map(|mut types| types.remove(0)) {
            // Counting down from an unsigned start needs a sign, not 128 bits. A value that does not fit is an error.
            Ok(common) if are_plain && !common.base().is_native_number() => {
                if is_nullable {
                    DataType::Int64.make_nullable()
                } else {
                    DataType::Int64
                }
            }
            Ok(common) => common,
            Err(_) => old.data_type().clone(),
        }
    };
    so_far.iter().zip(next).map(widen).collect()
}
