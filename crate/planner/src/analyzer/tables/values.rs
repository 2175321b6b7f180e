//! Rows that are written out: `VALUES (…), (…)`, and the table function `values`.

use std::sync::Arc;

use headrace_columns::{Block, Chunk, Column, ColumnBuilder, DataType, Field, Header, Result, Value, bail, error};
use headrace_formats::parse_structure;
use headrace_functions::{Expr, common_type_in};
use headrace_sql::ast::{self, SetOperator, SetQuantifier};
use headrace_storage::BlockTable;

use super::read;
use crate::analyzer::relation::Relation;
use crate::analyzer::typing::Typer;

/// Rows that are not all constant are a UNION ALL of one SELECT each.
#[inline(never)]
pub(super) fn rows(typer: &mut Typer<'_>, rows: &[Vec<ast::Expr>]) -> Result<Relation> {
    let width = rows[0].len();
    if let Some(other) = rows.iter().find(|cells| cells.len() != width || cells.is_empty()) {
        bail!(BAD_ARGUMENTS, "A row of VALUES has {} columns, not {}", other.len(), width.max(1));
    }
    let scope = typer.new_scope(Some(typer.scopes.current()));
    let column_at =
        |typer: &mut Typer<'_>, position: usize| rows.iter().map(|cells| typer.resolve(&cells[position])).collect();
    let columns: Vec<Vec<Expr>> =
        typer.in_scope(scope, |typer| (0..width).map(|position| column_at(typer, position)).collect())?;
    if columns.iter().flatten().all(Expr::is_constant) {
        let block = block_of(typer, &columns, None)?;
        return Ok(read(typer, Arc::new(BlockTable(block)), "values"));
    }
    let select =
        |cells: &Vec<ast::Expr>| ast::Query::from(ast::Select { projection: cells.clone(), ..Default::default() });
    let operands = rows.iter().map(select).collect();
    let all = ast::SetOperation { operator: SetOperator::Union, quantifier: Some(SetQuantifier::All), operands };
    let mut relation = typer.subquery(&ast::Query::SetOperation(all))?;
    relation.columns.iter_mut().zip(1..).for_each(|(column, number)| column.name = format!("c{number}"));
    Ok(relation)
}

pub(super) fn of_function(typer: &mut Typer<'_>, args: &[ast::Expr]) -> Result<Block> {
    let is_structure =
        |text: &[u8]| std::str::from_utf8(text).is_ok_and(|text| headrace_sql::parse_columns(text).is_ok());
    let declared = match args[0].as_literal() {
        Some(ast::Literal::String(text)) if args.len() > 1 && is_structure(text) => {
            parse_structure(&String::from_utf8_lossy(text), typer.settings()).ok()
        }
        _ => None,
    };
    let mut columns: Vec<Vec<Expr>> = vec![Vec::new(); declared.as_ref().map_or(0, |header| header.len())];
    for row in &args[usize::from(declared.is_some())..] {
        let row = typer.evaluate(row)?;
        let cells = match (row.as_constant(), row.data_type().as_tuple()) {
            (Some(Column::Tuple(tuple)), Some(types))
                if declared.is_none() || columns.len() > 1 || tuple.fields.len() == 1 =>
            {
                let cells = tuple.fields.iter().zip(&types.elements);
                cells.map(|(value, data_type)| Expr::from_column(value, data_type.clone())).collect()
            }
            _ => vec![row],
        };
        if columns.is_empty() {
            columns.resize(cells.len(), Vec::new());
        }
        if cells.len() != columns.len() || cells.is_empty() {
            bail!(BAD_ARGUMENTS, "A row of values has {} columns, not {}", cells.len(), columns.len());
        }
        columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell));
    }
    block_of(typer, &columns, declared)
}

fn block_of(typer: &Typer<'_>, columns: &[Vec<Expr>], declared: Option<Header>) -> Result<Block> {
    let inferred = |(column, number): (&Vec<Expr>, usize)| {
        Ok(Field::new(format!("c{number}"), common_type_in(column, typer.settings())?))
    };
    let header = declared.map_or_else(|| columns.iter().zip(1..).map(inferred).collect(), Ok)?;
    let converted =
        columns.iter().zip(header.iter()).map(|(cells, field)| values_column(typer, cells, &field.data_type));
    Ok(Block { chunk: Chunk::new(converted.collect::<Result<_>>()?, columns[0].len()), header })
}

/// Whether the value is one of the type as it stands, which saves binding a cast for each cell.
fn needs_no_cast(value: &Value, value_type: &DataType, target: &DataType) -> bool {
    let is_narrow =
        |data_type: &DataType| data_type.is_integer() && data_type.is_native_number() && *data_type != DataType::Bool;
    match (value.as_i128(), target.base().number_kind()) {
        _ if value.is_null() => target.is_nullable(),
        (Some(number), Some(kind)) if is_narrow(value_type.base()) && is_narrow(target.base()) => {
            let count = 1i128 << (8 * kind.width());
            (0..count).contains(&if kind.is_unsigned() { number } else { number + count / 2 })
        }
        _ => value_type.base() == target.base() && (value_type.base().is_string() || value_type.base().is_number()),
    }
}

fn values_column(typer: &Typer<'_>, cells: &[Expr], data_type: &DataType) -> Result<Column> {
    let mut builder = ColumnBuilder::new(data_type);
    for cell in cells {
        if let Some(value) = cell.constant_value().filter(|value| needs_no_cast(value, cell.data_type(), data_type)) {
            builder.push_value(&value);
            continue;
        }
        let is_exact = cell.data_type().base().is_number() && data_type.base().is_integer();
        let converted = match is_exact {
            true => typer.call("accurateCast", [cell.clone(), Expr::string(&data_type.to_string())])?,
            false => typer.cast(cell, data_type)?,
        };
        builder
            .append(converted.as_constant().ok_or_else(|| error!(LOGICAL_ERROR, "The cast of a constant is not one"))?);
    }
    Ok(builder.finish())
}
