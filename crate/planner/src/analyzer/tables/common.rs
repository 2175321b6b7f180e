//! The tables of WITH. Each is analyzed once, as a subplan that all its uses read.

use headrace_columns::Result;
use headrace_functions::{ColumnId, Expr};

use super::{recursive, without_tables_of};
use crate::analyzer::names::{CommonTable, Named, SharedTable, is_alike};
use crate::analyzer::relation::{Relation, renamed};
use crate::analyzer::typing::Typer;
use crate::plan::{Node, Source, Subplan, SubplanKind};

/// `is_in_catalog` says whether the name could mean a real table instead.
pub(super) fn common_table(typer: &mut Typer<'_>, name: &str, is_in_catalog: bool) -> Result<Option<Relation>> {
    let in_any_case = typer.settings().case_insensitive_names;
    let looks_back = typer.settings().standard_name_resolution && is_in_catalog;
    for index in typer.scopes.enclosing() {
        let scope = &typer.scopes[index];
        if let Some(working) = &scope.working_table
            && (working.name == name || (in_any_case && is_alike(&working.name, name)))
        {
            working.is_read.set(true);
            let table = working.table.clone();
            return Ok(Some(read_shared(typer, &table, name)));
        }
        // In standard SQL a table of WITH sees only those before it, unless it is RECURSIVE.
        let is_later = |place: usize| {
            looks_back
                && !scope.common_tables[place].may_recurse
                && scope.open_common_tables.last().is_some_and(|&open| open < place)
        };
        let visible = || {
            (0..scope.common_tables.len())
                .filter(|&place| !scope.open_common_tables.contains(&place) && !is_later(place))
        };
        let exact = visible().find(|&place| scope.common_tables[place].name == name);
        let found =
            exact.or_else(|| visible().find(|&place| in_any_case && is_alike(&scope.common_tables[place].name, name)));
        if let Some(place) = found {
            let table = scope.common_tables[place].clone();
            typer.scopes[index].open_common_tables.push(place);
            let relation = without_tables_of(typer, index, |typer| declared_table(typer, &table, index));
            typer.scopes[index].open_common_tables.pop();
            return relation.map(Some);
        }
    }
    Ok(None)
}

fn declared_table(typer: &mut Typer<'_>, table: &CommonTable, scope: usize) -> Result<Relation> {
    let settings = typer.functions().settings.clone();
    let known = table.shared.borrow().clone().filter(|shared| shared.settings == settings);
    if let Some(shared) = known {
        return Ok(read_shared(typer, &shared, &table.name));
    }
    let relation = match recursive::recursive_table(typer, table, scope)? {
        Some(relation) => relation,
        None => {
            let Relation { node, columns } = typer.query(&table.query, scope)?;
            Relation { node, columns: renamed(columns, &table.columns, typer.functions())? }
        }
    };
    if relation.is_correlated() {
        return Ok(relation);
    }
    let shared = SharedTable { id: typer.columns.next_subquery(), columns: relation.columns, settings };
    typer.subplans.push(Subplan { id: shared.id, kind: SubplanKind::Shared, node: relation.node });
    Ok(read_shared(typer, table.shared.borrow_mut().insert(shared), &table.name))
}

/// Reads the subplan of a WITH table. Each read gets new column ids.
fn read_shared(typer: &mut Typer<'_>, table: &SharedTable, name: &str) -> Relation {
    let mut sources = Vec::<ColumnId>::new();
    let mut ids = Vec::new();
    let mut read = |column: &Named| {
        let Some(source) = column.expr.as_input() else { return column.clone() };
        let place = sources.iter().position(|&known| known == source).unwrap_or_else(|| {
            sources.push(source);
            ids.push(typer.columns.add_like(source));
            ids.len() - 1
        });
        Named { name: column.name.clone(), expr: Expr::input(ids[place], column.expr.data_type().clone()) }
    };
    let columns = table.columns.iter().map(&mut read).collect();
    Relation { node: Node::read(Source::Shared { id: table.id, columns: sources }, name.into(), ids), columns }
}
