//! What a key of GROUP BY, ORDER BY or LIMIT BY means, and which columns are left after grouping.
//!
//! In standard SQL a column wins over an alias of its name. Where that reading needs a column that grouping has used up,
//! the alias is meant: `sum(units) AS units … HAVING units > 5`.

use headrace_columns::{Result, bail, error};
use headrace_functions::{ColumnId, Expr};
use headrace_sql::ast::{self, GroupBy, Literal};

use crate::analyzer::names::{Named, is_alike};
use crate::analyzer::typing::{Deferred, Typer};

/// The expressions that are still there after grouping.
pub(super) struct Coverage {
    /// `None` if it cannot matter: nothing is grouped, or no alias has the name of a column.
    keys: Option<Vec<(ColumnId, Expr)>>,
}

impl Coverage {
    pub fn everything() -> Coverage {
        Coverage { keys: None }
    }

    pub fn of(typer: &Typer<'_>, select: &ast::Select, keys: Option<&[(ColumnId, Expr)]>) -> Coverage {
        let has_aggregates =
            typer.deferred.of_select().iter().any(|&id| matches!(typer.deferred[id], Deferred::Aggregate(_)));
        let is_grouped = keys.is_some() || has_aggregates || select.having.is_some();
        let is_contested = || typer.scope().weak_aliases.iter().any(|alias| contested_column(typer, alias).is_some());
        Coverage { keys: (is_grouped && is_contested()).then(|| keys.unwrap_or_default().to_vec()) }
    }

    pub fn covers(&self, typer: &Typer<'_>, expr: &Expr) -> bool {
        let Some(keys) = &self.keys else { return true };
        if keys.iter().any(|(id, key)| key == expr || expr.as_input() == Some(*id)) {
            return true;
        }
        let all = |exprs: &[Expr]| exprs.iter().all(|part| self.covers(typer, part));
        let Some(id) = expr.as_input().filter(|&id| typer.columns.contains(id) && !typer.is_outer(id)) else {
            return all(expr.children());
        };
        match typer.deferred.get(id) {
            None => false,
            Some(Deferred::Aggregate(_) | Deferred::Grouping(_)) => true,
            Some(Deferred::Window(window)) => {
                all(&window.args)
                    && all(&window.partition_by)
                    && window.order_by.iter().all(|(key, _)| self.covers(typer, key))
            }
            Some(
                Deferred::ArrayJoin(inner)
                | Deferred::Unnest(inner)
                | Deferred::Once { call: inner, .. }
                | Deferred::Collated { key: inner, .. },
            ) => self.covers(typer, inner),
            Some(Deferred::Correlated(subquery)) => all(&typer.columns.inputs(&subquery.outer)),
        }
    }

    /// Resolves with columns winning over aliases, or else the other way round.
    pub fn resolve(
        &self,
        typer: &mut Typer<'_>,
        mut resolve: impl FnMut(&mut Typer<'_>) -> Result<Vec<Expr>>,
    ) -> Result<Vec<Expr>> {
        if self.keys.is_none() {
            return resolve(typer);
        }
        let deferred = typer.deferred.of_select().len();
        let with_columns = resolve(typer);
        if with_columns.as_ref().is_ok_and(|exprs| exprs.iter().all(|expr| self.covers(typer, expr))) {
            return with_columns;
        }
        typer.deferred.withdraw_after(deferred);
        typer.preferring_aliases(true, resolve)
    }
}

/// The column that has an alias's name.
fn contested_column(typer: &Typer<'_>, alias: &str) -> Option<Result<Named>> {
    typer.find_column(&[alias.into()]).transpose()
}

/// The selected column that a number stands for.
fn by_position(typer: &Typer<'_>, key: &ast::Expr, projection: &[Named]) -> Result<Option<Expr>> {
    if key.alias.is_some() || !typer.settings().enable_positional_arguments {
        return Ok(None);
    }
    let position = match key.as_literal() {
        Some(&Literal::UInt(position)) => i128::from(position) - 1,
        Some(&Literal::Int(from_end)) => projection.len() as i128 + i128::from(from_end),
        _ => return Ok(None),
    };
    match usize::try_from(position).ok().and_then(|position| projection.get(position)) {
        Some(column) => Ok(Some(column.expr.clone())),
        None => Err(error!(BAD_ARGUMENTS, "There is no column {key}: {} are selected", projection.len()).at(key.span)),
    }
}

/// In standard SQL, the selected column that a bare name stands for.
fn by_name(typer: &Typer<'_>, key: &ast::Expr, projection: &[Named]) -> Result<Option<Expr>> {
    let name = match key.as_name() {
        Some(name) if key.alias.is_none() && typer.settings().standard_name_resolution => name,
        _ => return Ok(None),
    };
    let own_name =
        |column: &'_ Named| typer.scope().tables.unqualified(&column.name).unwrap_or(&column.name).to_owned();
    let mut named: Vec<&Named> = projection.iter().filter(|column| own_name(column) == name).collect();
    if named.is_empty() && typer.settings().case_insensitive_names {
        named.extend(projection.iter().filter(|column| is_alike(&own_name(column), name)));
    }
    if named.iter().any(|other| other.expr != named[0].expr) {
        // If several columns have the name, DuckDB takes the one that has it as an alias.
        named.retain(|column| typer.scope().weak_aliases.contains(&column.name));
        if named.is_empty() || named.iter().any(|other| other.expr != named[0].expr) {
            bail!(AMBIGUOUS_IDENTIFIER, "More than one selected column is named {name}");
        }
    }
    Ok(named.first().map(|column| column.expr.clone()))
}

/// A key of ORDER BY or LIMIT BY.
pub(super) fn result_keys(
    typer: &mut Typer<'_>,
    key: &ast::Expr,
    projection: &[Named],
    coverage: &Coverage,
) -> Result<Vec<Expr>> {
    match by_position(typer, key, projection)?
        .map_or_else(|| by_name(typer, key, projection), |column| Ok(Some(column)))?
    {
        Some(column) => Ok(vec![column]),
        None => coverage.resolve(typer, |typer| typer.resolve_list(std::slice::from_ref(key))),
    }
}

/// Resolves the keys of GROUP BY. A name that is both a column and an alias means the alias where that is valid, and is
/// either computed from that column alone, as in `toDate(ts) AS ts`, or the only valid reading.
pub(super) struct KeyReader {
    means_aliases: bool,
}

impl KeyReader {
    pub fn new(
        typer: &mut Typer<'_>,
        select: &ast::Select,
        written: &[&ast::Expr],
        projection: &[Named],
    ) -> Result<KeyReader> {
        let mut is_coarsening = true;
        let mut is_contested = false;
        for key in written {
            if let Some((alias, column)) = key.as_name().and_then(|name| contest(typer, name, projection)) {
                is_contested = true;
                is_coarsening &= column.is_ok_and(|column| alias.inputs() == column.expr.inputs());
            }
        }
        let mut is_valid =
            |means_aliases: bool| KeyReader { means_aliases }.is_valid(typer, select, written, projection);
        Ok(KeyReader {
            means_aliases: is_contested
                && if is_coarsening { is_valid(true) || !is_valid(false) } else { !is_valid(false) && is_valid(true) },
        })
    }

    fn is_valid(
        &self,
        typer: &mut Typer<'_>,
        select: &ast::Select,
        written: &[&ast::Expr],
        projection: &[Named],
    ) -> bool {
        let deferred = typer.deferred.of_select().len();
        let mut check = || {
            let mut keys = Vec::new();
            for key in written {
                keys.extend(self.keys(typer, key, projection)?.into_iter().map(|key| (ColumnId(u32::MAX), key)));
            }
            let coverage = Coverage { keys: Some(keys) };
            let mut used: Vec<Expr> = projection.iter().map(|column| column.expr.clone()).collect();
            used.extend(select.having.iter().map(|condition| typer.resolve(condition)).collect::<Result<Vec<_>>>()?);
            for element in &select.order_by {
                used.extend(result_keys(typer, &element.expr, projection, &Coverage::everything())?);
            }
            Ok::<_, headrace_columns::Error>(used.iter().all(|expr| coverage.covers(typer, expr)))
        };
        let is_valid = check().unwrap_or(false);
        typer.deferred.withdraw_after(deferred);
        is_valid
    }

    pub fn keys(&self, typer: &mut Typer<'_>, key: &ast::Expr, projection: &[Named]) -> Result<Vec<Expr>> {
        let alias =
            if self.means_aliases { key.as_name().and_then(|name| contest(typer, name, projection)) } else { None };
        match (alias, key.as_function()) {
            (Some((alias, _)), _) => Ok(vec![alias]),
            (_, Some(tuple)) if tuple.name == "tuple" && key.alias.is_none() => typer.resolve_list(&tuple.args),
            _ => match by_position(typer, key, projection)? {
                Some(column) => Ok(vec![column]),
                None => typer.resolve_list(std::slice::from_ref(key)),
            },
        }
    }
}

/// The alias and the column that a name could mean, where it could mean both and they differ.
fn contest(typer: &Typer<'_>, name: &str, projection: &[Named]) -> Option<(Expr, Result<Named>)> {
    let is_alias = |column: &&Named| typer.scope().weak_aliases.contains(&column.name) && is_alike(&column.name, name);
    let alias = projection.iter().find(is_alias)?.expr.clone();
    let column = contested_column(typer, name)?;
    let is_gathered =
        |id: ColumnId| matches!(typer.deferred.get(id), Some(Deferred::Aggregate(_) | Deferred::Window(_)));
    (!column.as_ref().is_ok_and(|column| column.expr == alias) && !alias.inputs().into_iter().any(is_gathered))
        .then_some((alias, column))
}

/// Only an aggregation without keys, or the row of totals, aggregates no rows.
pub(super) fn every_group_has_rows(select: &ast::Select) -> bool {
    let is_key = |key: &ast::Expr| key.as_function().is_none_or(|call| call.name != "tuple" || !call.args.is_empty());
    !select.with_totals && matches!(&select.group_by, Some(GroupBy::Keys(keys)) if keys.iter().any(is_key))
}
