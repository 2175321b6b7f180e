//! The columns of USING and of NATURAL JOIN, which both sides share.

use headrace_columns::{Result, bail, error};
use headrace_functions::{Expr, common_type_in};
use headrace_sql::ast::{self, JoinConstraint};

use crate::analyzer::names::{ColumnRef, Named, Tables, is_alike};
use crate::analyzer::typing::Typer;

/// A column of USING, with both sides cast to their common type.
pub(super) struct SharedColumn {
    /// Its name as the left and the right side spell it.
    pub names: [String; 2],
    pub sides: [Expr; 2],
}

/// The scope has the tables on the left. The columns of both sides get their common type, too.
pub(super) fn shared_columns(
    typer: &mut Typer<'_>,
    constraint: &JoinConstraint,
    right: &mut Tables,
) -> Result<Vec<SharedColumn>> {
    let mut shared = Vec::new();
    for (written, name) in written_columns(typer, constraint, right)? {
        let found = if let ast::ExprKind::Identifier(parts) = &written.kind { typer.find_column(parts)? } else { None };
        let left = match found {
            Some(column) => column,
            None => Named { name: name.clone(), expr: typer.resolve_unaliased(&written)? },
        };
        let Some(right_column) = right.find(std::slice::from_ref(&name), typer.functions())? else {
            bail!(UNKNOWN_IDENTIFIER, "The right side of the join has no column {name} for USING");
        };
        let names = [if is_alike(&left.name, &name) { left.name } else { name }, right_column.name];
        let originals = [left.expr, right_column.expr];
        let varying = originals.each_ref().map(|side| Expr::input(typer.columns.next_id(), side.data_type().clone()));
        let common = common_type_in(&varying, typer.settings())?;
        let sides = [typer.cast(&originals[0], &common)?, typer.cast(&originals[1], &common)?];
        if !typer.settings().standard_name_resolution {
            for column in typer
                .scope_mut()
                .tables
                .columns_mut()
                .chain(right.columns_mut())
                .filter(|column| column.name == names[1])
            {
                if let Some(side) = originals.iter().position(|original| *original == column.expr) {
                    column.expr = sides[side].clone();
                }
            }
        }
        shared.push(SharedColumn { names, sides });
    }
    if typer.settings().standard_name_resolution {
        mark_ambiguous(typer, right, &shared);
    }
    Ok(shared)
}

/// For each column: what it is on the left, and its name on the right.
fn written_columns(typer: &Typer<'_>, constraint: &JoinConstraint, right: &Tables) -> Result<Vec<(ast::Expr, String)>> {
    match constraint {
        JoinConstraint::Natural => {
            let right = right.shown();
            let in_any_case = typer.settings().case_insensitive_names;
            let is_on_right = |name: &String| {
                right.iter().any(|column| column.name == *name || (in_any_case && is_alike(&column.name, name)))
            };
            let common = typer.scope().tables.shown().into_iter().map(|column| column.name).filter(is_on_right);
            Ok(common.map(|name| (ast::Expr::identifier(&name, Default::default()), name)).collect())
        }
        JoinConstraint::Using(columns) => {
            let named = |column: &ast::Expr| match (&column.alias, &column.kind) {
                (Some(alias), _) => Ok((column.clone(), alias.clone())),
                (None, ast::ExprKind::Identifier(parts)) => Ok((column.clone(), parts.join("."))),
                _ => Err(error!(UNSUPPORTED_METHOD, "USING takes the names of columns").at(column.span)),
            };
            columns.iter().map(named).collect()
        }
        JoinConstraint::None | JoinConstraint::On(_) => Ok(Vec::new()),
    }
}

/// A column that an earlier USING has merged is ambiguous again if the other side has one of its name.
fn mark_ambiguous(typer: &mut Typer<'_>, right: &Tables, shared: &[SharedColumn]) {
    let left = &mut typer.scope_mut().tables;
    let clashing = |merged: &Tables, other: &Tables| {
        let names = merged.using.iter().map(|&column| merged.at(column).name.clone());
        names.filter(|name| other.list.iter().any(|table| table.position(name).is_some())).collect::<Vec<_>>()
    };
    let mut names = [clashing(left, right), clashing(right, left)].concat();
    names.retain(|name| !shared.iter().any(|column| column.names.contains(name)));
    left.ambiguous.extend(names);
}

/// `*` shows a column of USING once, and first.
pub(super) fn merge(tables: &mut Tables, names: &[String; 2], expr: Expr) {
    let named: Vec<ColumnRef> =
        tables.asterisk.iter().copied().filter(|&at| names.contains(&tables.at(at).name)).collect();
    tables.asterisk.retain(|at| !named.contains(at));
    let hidden = tables
        .list
        .iter()
        .enumerate()
        .find_map(|(table, relation)| Some(ColumnRef { table, column: relation.position(&names[0])? }));
    if let Some(first) = named.first().copied().or(hidden) {
        tables.asterisk.insert(0, first);
        tables.using.push(first);
    }
    tables.preferred.push(Named { name: names[0].clone(), expr });
}
