//! ORDER BY, with WITH FILL and INTERPOLATE.

use headrace_columns::sort::SortOrder;
use headrace_columns::{Column, DataType, DecimalType, Result, Value, bail};
use headrace_functions::{ColumnId, Expr};
use headrace_sql::ast;

use super::grouping_keys::{Coverage, result_keys};
use super::stage::Stage;
use crate::analyzer::names::{Named, ScopeTable, Tables};
use crate::analyzer::typing::Typer;
use crate::plan::{FilledKey, Filling, OrderKey, Sorting, Step};

pub(super) struct Ordering(Vec<OrderElement>);

struct OrderElement {
    expr: Expr,
    order: SortOrder,
    fill: Option<Box<ast::Fill>>,
}

impl Ordering {
    pub fn of(
        typer: &mut Typer<'_>,
        select: &ast::Select,
        projection: &[Named],
        coverage: &Coverage,
    ) -> Result<Ordering> {
        let is_all = select.order_by_all && typer.settings().enable_order_by_all;
        if is_all && projection.iter().any(|column| column.name.eq_ignore_ascii_case("all")) {
            bail!(UNEXPECTED_EXPRESSION, "ORDER BY ALL is ambiguous where a column is named all");
        }
        let mut elements = Vec::new();
        for element in &select.order_by {
            let keys = match is_all {
                true => projection.iter().map(|column| column.expr.clone()).collect(),
                false => result_keys(typer, &element.expr, projection, coverage)?,
            };
            if keys.iter().any(|key| key.data_type().contains(&|part| matches!(part, DataType::AggregateFunction(_)))) {
                bail!(ILLEGAL_COLUMN, "The states of an aggregate function have no order");
            }

            for key in keys {
                let (expr, order) = typer.sort_key(key, element)?;
                elements.push(OrderElement { expr, order, fill: element.fill.clone() });
            }
        }
        Ok(Ordering(elements))
    }

    pub fn keys(&self, typer: &mut Typer<'_>, stage: &mut Stage) -> Result<Vec<OrderKey>> {
        let exprs: Vec<Expr> = self.0.iter().map(|element| element.expr.clone()).collect();
        Ok(stage.materialize(typer, &exprs)?.into_iter().zip(self.0.iter().map(|element| element.order)).collect())
    }

    pub fn add_to(
        &self,
        typer: &mut Typer<'_>,
        stage: &mut Stage,
        select: &ast::Select,
        keys: &[OrderKey],
        projection: &mut [Named],
    ) -> Result<()> {
        let first_filled = self.0.iter().position(|element| element.fill.is_some());
        let mut selected = Vec::new();
        if first_filled.is_some() {
            // A filled row has the default of what is selected, not what its expression makes of defaults.
            let ids =
                stage.materialize(typer, &projection.iter().map(|column| column.expr.clone()).collect::<Vec<_>>())?;
            for (column, id) in projection.iter_mut().zip(ids) {
                let key = self.0.iter().position(|element| element.expr == column.expr);
                column.expr = typer.columns.input(key.map_or(id, |key| keys[key].0));
                selected.push(column.clone());
            }
        }
        if !keys.is_empty() {
            stage.add(Step::Sorting(Sorting { keys: keys.to_vec(), ..Sorting::default() }));
        }
        let Some(first_filled) = first_filled else { return Ok(()) };
        let mut filled: Vec<FilledKey> = Vec::new();
        for (fill, &key) in self.0.iter().zip(keys).filter_map(|(element, key)| Some((element.fill.as_ref()?, key))) {
            if filled.iter().any(|other| other.key.0 == key.0) {
                bail!(INVALID_WITH_FILL_EXPRESSION, "The key {} is filled twice", typer.columns.name(key.0));
            }
            filled.push(filled_key(typer, fill, key)?);
        }
        let interpolation = interpolation(typer, select, &selected, keys)?;
        let prefix = keys[..if typer.settings().use_with_fill_by_sorting_prefix { first_filled } else { 0 }].to_vec();
        stage.add(Step::Filling(Box::new(Filling { prefix, keys: filled, interpolation })));
        Ok(())
    }
}

fn filled_key(typer: &mut Typer<'_>, fill: &ast::Fill, key: OrderKey) -> Result<FilledKey> {
    let column = typer.columns.input(key.0);
    let order = key.1;
    let data_type = column.data_type().plain();
    if !data_type.base().is_number() && !data_type.base().is_temporal() {
        bail!(INVALID_WITH_FILL_EXPRESSION, "WITH FILL needs numbers or dates, not {data_type}");
    }
    let mut limit_of = |limit: &Option<ast::Expr>| -> Result<Option<Column>> {
        let Some(limit) = limit else { return Ok(None) };
        let constant = typer.constant(limit, "A bound of WITH FILL")?;
        let base = constant.data_type().base();
        let converted = typer.cast(&constant, &data_type)?;
        let is_changed = data_type.base().is_integer()
            && typer.call("equals", [constant.clone(), converted.clone()])?.constant_value()
                == Expr::flag(false).constant_value();
        if !(base.is_number() || base.is_temporal()) || is_changed {
            bail!(INVALID_WITH_FILL_EXPRESSION, "The bound {limit} of WITH FILL is not a value of {data_type}");
        }
        Ok(converted.as_constant().cloned())
    };
    let (from, to) = (limit_of(&fill.from)?, limit_of(&fill.to)?);
    if from.as_ref().zip(to.as_ref()).is_some_and(|(from, to)| order.compare(from, 0, to, 0).is_gt()) {
        bail!(INVALID_WITH_FILL_EXPRESSION, "WITH FILL has its FROM beyond its TO");
    }
    if fill.staleness.is_some() && from.is_some() {
        bail!(INVALID_WITH_FILL_EXPRESSION, "WITH FILL takes FROM or STALENESS, not both");
    }
    let mut moved_by = |distance: Option<&ast::Expr>| {
        let one = Expr::constant(&Value::Int(if order.descending { -1 } else { 1 }), DataType::Int8);
        let distance = distance.map_or(Ok(one), |distance| typer.constant(distance, "The step of WITH FILL"))?;
        let sign = distance.constant_value().and_then(|value| value.as_f64()).unwrap_or(0.0);
        let is_fit = match distance.data_type().base() {
            DataType::Interval(_) => data_type.base().is_temporal(),
            other => other.is_integer() || (other.is_number() && !data_type.base().is_integer()),
        };
        if sign == 0.0 || (sign < 0.0) != order.descending || !is_fit {
            bail!(INVALID_WITH_FILL_EXPRESSION, "The step of WITH FILL must suit its key, and go the way of the order");
        }
        let distance = match (data_type.base(), distance.data_type().base()) {
            (DataType::DateTime64(..) | DataType::Decimal(_), other) if other.is_float() => {
                typer.cast(&distance, &DataType::Decimal(DecimalType::new(18, 9)?))?
            }
            _ => distance,
        };
        typer.cast(&typer.call("plus", [column.clone(), distance])?, &data_type)
    };
    let staleness = fill.staleness.as_ref().map(|distance| moved_by(Some(distance))).transpose()?;
    let has_fractions =
        data_type.base().is_float() || matches!(data_type.base(), DataType::Decimal(_) | DataType::DateTime64(..));
    Ok(FilledKey {
        key,
        from,
        to,
        step: moved_by(fill.step.as_ref())?,
        staleness,
        hits_every_value: fill.step.is_none() && !has_fractions,
    })
}

/// The expressions see the selected columns of the row before, by their names.
fn interpolation(
    typer: &mut Typer<'_>,
    select: &ast::Select,
    selected: &[Named],
    keys: &[OrderKey],
) -> Result<Vec<(ColumnId, Expr)>> {
    let Some(written) = &select.interpolate else { return Ok(Vec::new()) };
    let id_of = |column: &Named| column.expr.as_input().filter(|id| keys.iter().all(|key| key.0 != *id));
    if written.is_empty() {
        return Ok(selected.iter().filter_map(|column| Some((id_of(column)?, column.expr.clone()))).collect());
    }
    let mut scope = typer.new_scope(None);
    scope.tables = Tables::of(ScopeTable::of(selected.to_vec()));
    let interpolate = |typer: &mut Typer<'_>, interpolation: &ast::Interpolation| {
        let column = typer.identifier(std::slice::from_ref(&interpolation.column))?;
        let Some(id) = id_of(&column) else {
            bail!(
                INVALID_WITH_FILL_EXPRESSION,
                "{} is a key of ORDER BY, and cannot be interpolated",
                interpolation.column
            );
        };
        let value = typer.resolve(&interpolation.expr)?;
        Ok((id, typer.cast(&typer.inline_deferred(&value)?, column.expr.data_type())?))
    };
    typer.in_scope(scope, |typer| written.iter().map(|interpolation| interpolate(typer, interpolation)).collect())
}
