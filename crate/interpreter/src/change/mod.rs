//! Writes that find their rows with a query: UPDATE … FROM, DELETE … USING, MERGE, ON CONFLICT, and RETURNING.
//!
//! The query reads the table with a hidden column of row ids, and gives the ids with the new values. So joins and
//! subqueries work here as in any SELECT, and all of them see the table as it was before the statement.

mod conflict;
mod merge;
mod queries;
mod target;

pub(crate) use conflict::insert_staged;
use headrace_columns::{Block, Result};
use headrace_planner::Context;
use headrace_sql::ast::{Change, ChangeKind, Select};
use merge::merge;
use queries::{aliased, expose, joined, only};
use target::{delete_rows, find_rows, finish, target_of, update_rows};

use crate::commits::Committer;

/// Runs the statement, and gives the rows of RETURNING.
pub(crate) async fn run_change(context: &Context, committer: &Committer<'_>, change: &Change) -> Result<Option<Block>> {
    let mut target = target_of(context, &change.table, &change.alias)?;
    let mut catalog = context.catalog.clone();
    let table = aliased(expose(&mut catalog, "the target", target.table.with_row_ids())?, &target.alias);
    let with = Select { with: change.with.clone(), recursive: change.recursive, ..Select::default() };
    if let ChangeKind::Merge(clauses) = &change.kind {
        merge(context, &mut target, change, clauses, &catalog, table, &with).await?;
        return finish(context, committer, target, &change.returning, with).await;
    }
    let from = change.source.clone().map_or(only(table.clone()), |source| joined(source, table));
    let rows = Select { from: Some(from), where_clause: change.condition.clone(), ..with.clone() };
    if let ChangeKind::Update(assignments) = &change.kind {
        let found = find_rows(context, &catalog, &target.alias, assignments, rows).await?;
        update_rows(context, &mut target, &found, assignments).await?;
    } else {
        let found = find_rows(context, &catalog, &target.alias, &[], rows).await?;
        delete_rows(context, &mut target, &found.ids, !change.returning.is_empty()).await?;
    }
    finish(context, committer, target, &change.returning, with).await
}
