//! INSERT with ON CONFLICT or RETURNING. Its rows are completed aside, and only then meet those of the table.

use std::collections::HashSet;

use headrace_columns::{Block, Chunk, Result, bail};
use headrace_planner::Context;
use headrace_sql::ast::{
    self, Assignment, ConflictAction, ConflictTarget, ExprKind, Insert, KeyDef, OnConflict, Select,
};
use headrace_storage::{Catalog, ColumnSchema, KeyedRows, RowId, TableDefinition};

use super::queries::{aliased, all_of, call, column_of, expose, joined, only};
use super::target::{Target, append_rows, find_rows, finish, target_of, update_rows};
use crate::commits::Committer;
use crate::insert::write_source;
use crate::integrity::{are_same_columns, keyed_rows};
use crate::names::{column_spelling, spelling};

const EXCLUDED: &str = "excluded";

/// Where an INSERT's rows go. Rows are numbered as they were given.
#[derive(Default)]
struct Sorted {
    new: Vec<u32>,
    /// Each with the row of the table that has its key.
    conflicting: Vec<(RowId, u32)>,
    /// Whether two of them have the same key.
    has_repeats: bool,
}

impl Target {
    /// A catalog in which the table is empty, keeps rows in the order of their arrival, and feeds no views.
    pub(super) fn staging(&self) -> Result<Catalog> {
        let mut catalog = Catalog::default();
        catalog.create_database(&self.id.database);
        catalog.set(&self.id.database, &self.id.name, Some(self.table.holding_only(&Chunk::default()).into()))?;
        Ok(catalog)
    }

    pub(super) fn staged_rows(&self, staging: &Catalog) -> Result<Chunk> {
        let chunks: Vec<Chunk> =
            staging.table(&self.id)?.parts.iter().map(|part| part.read_all(0..part.rows)).collect();
        Ok(if chunks.is_empty() { self.table.definition.header.empty_chunk() } else { Chunk::concat(&chunks) })
    }
}

pub(crate) async fn insert_staged(
    context: &Context,
    committer: &Committer<'_>,
    sql: &str,
    insert: &Insert,
) -> Result<Option<Block>> {
    let mut target = target_of(context, &insert.table, &insert.alias)?;
    let mut staging = target.staging()?;
    let listed = write_source(context, sql, &mut staging, &target.id, insert).await?;
    let rows = target.staged_rows(&staging)?;
    match &insert.on_conflict {
        Some(on_conflict) => upsert(context, &mut target, &rows, on_conflict, &listed).await?,
        None => append_rows(context, &mut target, rows).await?,
    }
    finish(context, committer, target, &insert.returning, Select::default()).await
}

async fn upsert(
    context: &Context,
    target: &mut Target,
    rows: &Chunk,
    on_conflict: &OnConflict,
    listed: &[usize],
) -> Result<()> {
    let definition = target.table.definition.clone();
    let keys = conflict_keys(context, &definition, on_conflict)?;
    let Sorted { new, mut conflicting, has_repeats } = sort_rows(context, target, rows, &keys).await;
    let (assignments, condition) = match &on_conflict.action {
        ConflictAction::Nothing => (Vec::new(), None),
        ConflictAction::Update { assignments, condition } => (assignments.clone(), condition.clone()),
        ConflictAction::Replace => {
            let names = listed.iter().map(|&column| &definition.columns[column].name);
            (names.map(|name| (name.clone(), Some(column_of(EXCLUDED, name)))).collect(), None)
        }
    };
    let mut order = Vec::new();
    if !assignments.is_empty() {
        conflicting.sort_unstable();
        if has_repeats || conflicting.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            bail!(VIOLATED_CONSTRAINT, "Two of the inserted rows have the same key, so it is unclear which to keep");
        }
        order = update_conflicting(context, target, rows, &conflicting, assignments, condition).await?;
    }
    append_rows(context, target, rows.take(&new)).await?;
    // RETURNING follows the order in which the rows were given.
    order.extend(new);
    let mut places: Vec<u32> = (0..order.len() as u32).collect();
    places.sort_unstable_by_key(|&place| order[place as usize]);
    target.returned = vec![Chunk::concat(&target.returned).take(&places)];
    Ok(())
}

fn conflict_keys<'a>(
    context: &Context,
    definition: &'a TableDefinition,
    on_conflict: &OnConflict,
) -> Result<Vec<&'a KeyDef>> {
    let is_meant = |key: &&KeyDef| match &on_conflict.target {
        ConflictTarget::AnyKey => true,
        ConflictTarget::Constraint(name) => key.name.eq_ignore_ascii_case(name),
        ConflictTarget::Columns(names) => {
            let spelled = names.iter().map(|name| column_spelling(context, name, &definition.columns).into());
            are_same_columns(&spelled.collect::<Vec<String>>(), &key.columns)
        }
    };
    let keys: Vec<&KeyDef> = definition.statement.keys.iter().filter(|key| key.is_unique()).filter(is_meant).collect();
    let needs_key = *on_conflict != OnConflict { target: ConflictTarget::AnyKey, action: ConflictAction::Nothing }
        || definition.statement.storage.primary_key.is_some();
    if keys.is_empty() && needs_key {
        bail!(BAD_ARGUMENTS, "The table has no enforced PRIMARY KEY or UNIQUE that the rows could conflict on");
    }
    Ok(keys)
}

async fn sort_rows(context: &Context, target: &Target, rows: &Chunk, keys: &[&KeyDef]) -> Sorted {
    let mut lookups = Vec::new();
    let mut sorted = Sorted::default();
    for key in keys {
        let columns = rows.select(&target.table.definition.key_positions(&key.columns));
        lookups.push((columns, keyed_rows(context, &target.table, &key.columns).await));
    }
    let mut added: HashSet<(usize, Vec<u8>)> = HashSet::new();
    for row in 0..rows.rows() {
        let values = lookups.iter().enumerate().filter_map(|(key, it)| Some((key, KeyedRows::key_of(&it.0, row)?)));
        let values: Vec<(usize, Vec<u8>)> = values.collect();
        if let Some(id) = values.iter().find_map(|(key, value)| lookups[*key].1.find(value)) {
            sorted.conflicting.push((id, row as u32));
        } else if values.iter().any(|value| added.contains(value)) {
            sorted.has_repeats = true;
        } else {
            added.extend(values);
            sorted.new.push(row as u32);
        }
        if row % 4096 == 4095 {
            context.execution.yield_if_due().await;
        }
    }
    sorted
}

/// Gives the numbers of the inserted rows that led to an update.
async fn update_conflicting(
    context: &Context,
    target: &mut Target,
    rows: &Chunk,
    conflicting: &[(RowId, u32)],
    mut assignments: Vec<Assignment>,
    mut condition: Option<ast::Expr>,
) -> Result<Vec<u32>> {
    let table = target.table.clone();
    let alias = target.alias.clone();
    for expr in assignments.iter_mut().filter_map(|(_, value)| value.as_mut()).chain(&mut condition) {
        qualify(context, expr, &alias, &table.definition.columns);
    }
    // Two small tables, in which the rows of a pair have the same id.
    let (ids, proposed): (Vec<RowId>, Vec<u32>) = conflicting.iter().copied().unzip();
    let mut catalog = context.catalog.clone();
    let old = expose(&mut catalog, "the target", table.holding_only(&table.rows_at(&ids)).with_row_ids())?;
    let new = expose(&mut catalog, "the insert", table.holding_only(&rows.take(&proposed)).with_row_ids())?;
    let are_paired = call("equals", vec![column_of(&alias, RowId::COLUMN), column_of(EXCLUDED, RowId::COLUMN)]);
    let from = Some(joined(only(aliased(old, &alias)), aliased(new, EXCLUDED)));
    let pairs = Select { from, where_clause: all_of([are_paired].into_iter().chain(condition)), ..Select::default() };
    let mut found = find_rows(context, &catalog, &alias, &assignments, pairs).await?;
    let updated;
    (found.ids, updated) = found.ids.iter().map(|pair| conflicting[pair.row()]).unzip();
    update_rows(context, target, &found, &assignments).await.map(|()| updated)
}

/// A bare name means the row that the table has.
fn qualify(context: &Context, expr: &mut ast::Expr, table: &str, columns: &[ColumnSchema]) {
    let names = columns.iter().map(|column| column.name.as_str());
    match &mut expr.kind {
        ExprKind::Identifier(parts) if parts.len() > 1 && parts[0].eq_ignore_ascii_case(EXCLUDED) => {
            parts[0] = EXCLUDED.into()
        }
        ExprKind::Identifier(parts) if parts.len() == 1 && spelling(context, &parts[0], names).is_some() => {
            parts.insert(0, table.into())
        }
        ExprKind::Lambda(_) => {}
        _ => expr.children_mut().into_iter().for_each(|child| qualify(context, child, table, columns)),
    }
}
