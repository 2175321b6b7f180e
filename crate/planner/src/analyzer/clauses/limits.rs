//! LIMIT, OFFSET and LIMIT BY.

use headrace_columns::{DataType, Result, bail, error};
use headrace_functions::{ColumnId, Expr};
use headrace_sql::ast;
use headrace_transforms::RowCount;

use super::grouping::collect_free_parts;
use super::grouping_keys::{Coverage, result_keys};
use super::stage::Stage;
use crate::analyzer::names::Named;
use crate::analyzer::typing::Typer;
use crate::plan::{Limit, OrderKey, Step};

pub(super) fn limit_by_keys(
    typer: &mut Typer<'_>,
    select: &ast::Select,
    projection: &[Named],
    coverage: &Coverage,
) -> Result<Vec<Expr>> {
    let mut keys = Vec::new();
    let Some(limit_by) = &select.limit_by else { return Ok(keys) };
    if limit_by.keys.is_empty() {
        projection.iter().for_each(|column| collect_free_parts(typer, &column.expr, &mut keys));
    }
    for key in &limit_by.keys {
        keys.extend(result_keys(typer, key, projection, coverage)?);
    }
    Ok(keys)
}

fn row_count(typer: &mut Typer<'_>, written: Option<&ast::Expr>, absent: u64) -> Result<RowCount> {
    let Some(written) = written else { return Ok(RowCount::FromStart(absent)) };
    let mut constant = typer.resolve(written)?;
    typer.need_values_of(std::slice::from_ref(&constant));
    if typer.settings().standard_select_clauses
        && let Some(value) = constant.as_constant()
    {
        if value.is_null_at(0) {
            return Ok(RowCount::FromStart(absent));
        }
        constant = typer.cast(&constant, &DataType::UInt64).map_err(|_| {
            error!(INVALID_LIMIT_EXPRESSION, "A limit must be a number that is not negative").at(written.span)
        })?;
    }
    let value = if constant.data_type().base().is_native_number() { constant.constant_value() } else { None };
    let whole = value.as_ref().and_then(|value| {
        value.as_i128().or(value.as_f64().filter(|number| number.fract() == 0.0).map(|number| number as i128))
    });
    let count = match (whole, value.and_then(|value| value.as_f64())) {
        (Some(rows @ 0..), _) => u64::try_from(rows).ok().map(RowCount::FromStart),
        (Some(rows), _) => i64::try_from(rows).ok().map(|rows| RowCount::FromEnd(rows.unsigned_abs())),
        (None, fraction) => fraction.filter(|fraction| (0.0..1.0).contains(fraction)).map(RowCount::Fraction),
    };
    count.ok_or_else(|| {
        error!(INVALID_LIMIT_EXPRESSION, "A limit must be a constant integer, or a fraction below 1").at(written.span)
    })
}

pub(super) fn add_limits(
    typer: &mut Typer<'_>,
    stage: &mut Stage,
    select: &ast::Select,
    keys: Vec<ColumnId>,
    order: &[OrderKey],
) -> Result<()> {
    if let Some(limit_by) = &select.limit_by {
        let counts = (row_count(typer, Some(&limit_by.limit), 0)?, row_count(typer, limit_by.offset.as_ref(), 0)?);
        let (RowCount::FromStart(rows), RowCount::FromStart(offset)) = counts else {
            bail!(NOT_IMPLEMENTED, "A negative or fractional LIMIT BY is not implemented");
        };
        stage.add(Step::LimitBy { keys, limit: Limit { rows, offset, ties: None } });
    }
    if select.limit.is_none() && select.offset.is_none() {
        return Ok(());
    }
    if select.with_ties && order.is_empty() {
        bail!(WITH_TIES_WITHOUT_ORDER_BY, "WITH TIES needs ORDER BY");
    }
    let step = match (row_count(typer, select.limit.as_ref(), u64::MAX)?, row_count(typer, select.offset.as_ref(), 0)?)
    {
        (RowCount::FromStart(rows), RowCount::FromStart(offset)) => {
            Step::Limit(Limit { rows, offset, ties: select.with_ties.then(|| order.to_vec()) })
        }
        (RowCount::FromEnd(_), _) | (_, RowCount::FromEnd(_)) if select.with_ties => {
            bail!(NOT_IMPLEMENTED, "A negative LIMIT WITH TIES is not implemented")
        }
        (limit, offset) => Step::TailLimit { limit, offset, ties: select.with_ties.then(|| order.to_vec()) },
    };
    stage.add(step);
    Ok(())
}
