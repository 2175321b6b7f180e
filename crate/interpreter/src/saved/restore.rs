//! Making a catalog of what a file holds. Indexes, dictionaries and keys are computed anew.

use std::rc::Rc;
use std::sync::Arc;

use headrace_columns::binary::read_length;
use headrace_columns::sort::{SortKey, sort_permutation};
use headrace_columns::time::TimeZone;
use headrace_columns::{Chunk, Column, Dialect, Field, Header, Result};
use headrace_formats::native::read_column;
use headrace_functions::{ColumnId, ExpressionActions, resolve_type};
use headrace_planner::Context;
use headrace_sql::ast::{ExprKind, StatementKind};
use headrace_sql::{parse_data_type, parse_expr, parse_statement};
use headrace_storage::{
    Catalog, Entry, Origin, Part, PartBuilder, PartColumn, Partition, SqlFunction, StoredTable, TableDefinition, View,
};

use super::StoreFile;
use super::changes::Extents;
use super::records::{Kind, Record, damaged};
use super::replay::{Replay, SavedEntry, SavedPart, malformed};
use crate::definition::{context_at, declared_columns, define};

struct Reader<'a> {
    file: &'a dyn StoreFile,
    length: u64,
    extents: Extents,
}

pub(super) async fn restore(context: &Context, file: &dyn StoreFile, replay: &Replay) -> Result<(Catalog, Extents)> {
    let (mut catalog, mut reader) =
        (Catalog::default(), Reader { file, length: replay.length, extents: Extents::new() });
    if !replay.databases.contains("default") {
        catalog.drop_database("default");
    }
    replay.databases.iter().for_each(|name| catalog.create_database(name));
    catalog.receipts = replay.receipts.as_slice().into();
    catalog.sequences_mut().extend(replay.sequences.iter().cloned());
    for (name, (text, dialect)) in &replay.functions {
        let ExprKind::Lambda(lambda) = parse_expr(text)?.kind else { return Err(malformed()) };
        catalog.functions_mut().insert(name.clone(), SqlFunction { lambda: *lambda, dialect: *dialect });
    }
    for (id, saved) in &replay.entries {
        let entry =
            restore_entry(context, &mut reader, saved, replay.dialects.get(id).map_or(&[], Vec::as_slice)).await;
        let entry = entry.map_err(|error| error.context(format_args!("Opening the table {}", id.name)))?;
        catalog.set(&id.database, &id.name, Some(entry))?;
    }
    Ok((catalog, reader.extents))
}

async fn restore_entry(
    context: &Context,
    reader: &mut Reader<'_>,
    saved: &SavedEntry,
    dialects: &[Dialect],
) -> Result<Entry> {
    let dialect_at = |place: usize| dialects.get(place).copied().unwrap_or(Dialect::ClickHouse);
    match saved {
        SavedEntry::View { statement, home, fields } => {
            let StatementKind::CreateView(statement) = parse_statement(statement)?.kind else {
                return Err(malformed());
            };
            let field_of = |(name, text): &(String, String)| {
                Ok(Field::new(
                    name,
                    resolve_type(&parse_data_type(text)?, &context.settings.in_dialect(Dialect::ClickHouse))?,
                ))
            };
            let header =
                (!fields.is_empty()).then(|| fields.iter().map(field_of).collect::<Result<Header>>()).transpose()?;
            Ok(Entry::View(Rc::new(View { statement: *statement, home: home.clone(), header, dialect: dialect_at(0) })))
        }
        SavedEntry::Table { statement, home, zone, parts } => {
            let StatementKind::CreateTable(mut statement) = parse_statement(statement)?.kind else {
                return Err(malformed());
            };
            let origin = Origin {
                database: home.clone(),
                zone: TimeZone::named(zone)?.with_explicit(false),
                dialect: dialect_at(0),
            };
            statement.dialects_mut().zip(1..).for_each(|(dialect, place)| *dialect = Some(dialect_at(place)));
            // Types are written as ClickHouse spells them.
            let at_origin = context_at(context, &origin).in_dialect(Dialect::ClickHouse);
            let mut columns = declared_columns(&at_origin, &statement.columns, &[]).await?;
            columns
                .iter_mut()
                .zip(&statement.columns)
                .for_each(|(column, written)| column.is_required = written.not_null);
            let mut table = StoredTable {
                definition: Arc::new(define(context, *statement, columns, origin).await?),
                parts: Vec::new(),
            };
            for part in parts {
                table.parts.push(Arc::new(restore_part(context, reader, &table.definition, part).await?));
            }
            if !table.parts.is_sorted_by_key(|part| &part.partition.id) {
                return Err(damaged("its partitions are out of order"));
            }
            Ok(table.into())
        }
    }
}

async fn restore_part(
    context: &Context,
    reader: &mut Reader<'_>,
    definition: &Arc<TableDefinition>,
    saved: &SavedPart,
) -> Result<Part> {
    let stored = definition.stored_fields();
    if saved.offsets.len() != stored.len()
        || saved.rows == 0
        || saved.lineage.last.max(saved.lineage.level) > i64::MAX as u64
    {
        return Err(malformed());
    }
    let mut part =
        Part { rows: saved.rows as usize, lineage: saved.lineage, is_folded: saved.is_folded, ..Part::default() };
    for (field, &offset) in stored.iter().zip(&saved.offsets) {
        part.columns.push(restore_column(context, reader, field, offset, saved.rows).await?);
    }
    if !definition.key_expressions.is_empty() {
        let inputs: Vec<ColumnId> = (0..stored.len() as u32).map(ColumnId).collect();
        let mut keys = ExpressionActions::new(&inputs, &definition.key_expressions)?;
        let builder = PartBuilder::new(definition.header[stored.len()..].iter().cloned().collect(), Vec::new());
        let mut compute = |chunk: Chunk| Ok(Chunk::new(keys.run(chunk.columns(), chunk.rows())?, chunk.rows()));
        let computed = rebuilt(context, &part, builder, &mut compute).await?;
        part.columns.extend(computed.columns);
    }
    // A function of the key may have been corrected since the part was sorted.
    if !is_sorted(&part, definition) {
        let builder = PartBuilder::new(definition.header.clone(), definition.sorting_key.clone());
        (part.columns, part.is_folded) = (rebuilt(context, &part, builder, &mut Ok).await?.columns, false);
    }
    Ok(Part { partition: Arc::new(Partition::of_row(definition, &part.read_all(0..1))?), ..part })
}

async fn restore_column(
    context: &Context,
    reader: &mut Reader<'_>,
    field: &Field,
    start: u64,
    rows: u64,
) -> Result<Arc<PartColumn>> {
    let (mut builder, data_type) =
        (PartBuilder::new(Header::new(vec![field.clone()]), Vec::new()), field.data_type.plain());
    let (mut offset, mut left) = (start, rows);
    while left > 0 {
        let record = Record::read(reader.file, offset, reader.length)?
            .filter(|record| record.kind == Kind::Values)
            .ok_or_else(malformed)?;
        offset = record.end;
        let content = record.into_content()?;
        let mut input = &content[..];
        let count = read_length(&mut input).ok().filter(|count| (1..=left).contains(count)).ok_or_else(malformed)?;
        let values = read_column(&data_type, count, &mut input).map_err(|error| damaged(error.message()))?;
        builder.append(&Chunk::new(vec![values], count as usize));
        left -= count;
        context.execution.yield_if_due().await;
    }
    let column = built(context, builder).await.columns.remove(0);
    reader.extents.insert(column.id(), start..offset);
    Ok(column)
}

async fn rebuilt(
    context: &Context,
    part: &Part,
    mut builder: PartBuilder,
    change: &mut dyn FnMut(Chunk) -> Result<Chunk>,
) -> Result<Part> {
    for rows in part.granule_rows() {
        builder.append(&change(part.read_all(rows))?);
        context.execution.yield_if_due().await;
    }
    Ok(built(context, builder).await)
}

async fn built(context: &Context, mut builder: PartBuilder) -> Part {
    while !builder.step() {
        context.execution.yield_if_due().await;
    }
    builder.into_part()
}

/// Each granule is checked together with the row before it.
fn is_sorted(part: &Part, definition: &TableDefinition) -> bool {
    let keys: Vec<_> = definition.sorting_key.iter().zip(0..).map(|(key, column)| SortKey { column, ..*key }).collect();
    keys.is_empty()
        || part.granule_rows().into_iter().all(|rows| {
            let rows = rows.start.saturating_sub(1)..rows.end;
            let columns: Vec<Column> =
                definition.sorting_key.iter().map(|key| part.columns[key.column].read(rows.clone())).collect();
            sort_permutation(&columns, &keys, rows.len(), None).is_sorted()
        })
}
