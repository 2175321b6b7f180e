//! From a CREATE TABLE statement to the definition of a table.

mod columns;
mod engines;
mod feeds;
mod keys;
mod storage;

pub(crate) use engines::{GROWTH_SETTING, may_grow};
pub(crate) use feeds::feed_of;
use std::sync::Arc;

pub(crate) use columns::{
    as_standard_columns, declared_columns, is_implicitly_nullable, selected_columns, view_header, with_keys_not_null,
};
pub(crate) use feeds::{feed_columns, plan_feed};
use headrace_columns::Result;
use headrace_planner::Context;
use headrace_sql::ast::CreateTable;
use headrace_storage::{ColumnSchema, Origin, StoredTable};
pub(crate) use keys::change_references;
use keys::settle_enforced_keys;
use storage::check_unused_parts;
pub(crate) use storage::{context_at, define, inherit};

use crate::completion::completed_row;

pub(crate) fn origin_of(context: &Context) -> Origin {
    let Context { database, settings, .. } = context;
    Origin { database: database.clone(), zone: settings.session_timezone.clone(), dialect: settings.dialect }
}

/// Finds what is wrong with defaults, indexes and constraints now, rather than at the first INSERT.
pub(crate) async fn empty_table(
    context: &Context,
    mut statement: CreateTable,
    mut columns: Vec<ColumnSchema>,
    origin: Origin,
) -> Result<StoredTable> {
    let defaults = columns.iter_mut().filter_map(|column| Some(&mut column.default.as_mut()?.dialect));
    for dialect in defaults.chain(statement.dialects_mut()) {
        dialect.get_or_insert(context.settings.dialect);
    }
    settle_enforced_keys(context, &mut statement, &mut columns)?;
    let definition = define(context, statement, columns, origin).await?;
    check_unused_parts(context, &definition).await?;
    completed_row(context, &definition, &[]).await?;
    Ok(StoredTable { definition: Arc::new(definition), parts: Vec::new() })
}
