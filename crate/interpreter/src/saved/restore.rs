//! Making a catalog of what a file holds.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use headrace_columns::host::DiskFile;
use headrace_columns::time::TimeZone;
use headrace_columns::{Dialect, Field, Header, Result};
use headrace_functions::resolve_type;
use headrace_planner::Context;
use headrace_sql::ast::{ExprKind, StatementKind};
use headrace_sql::{parse_data_type, parse_expr, parse_statement};
use headrace_storage::{
    Catalog, Entry, Origin, Part, PartColumn, Partition, SqlFunction, StoredTable, TableDefinition, View,
};

use super::rebuilding::Rebuilder;
use super::records::{RecordReader, damaged};
use super::replay::{Replay, SavedColumns, SavedEntry, SavedPart, malformed};
use crate::definition::{context_at, declared_columns, define};

struct Reader<'a> {
    rebuilder: Rebuilder<'a>,
    /// By their offsets, since parts share columns. Absent unless the file is a log that refers to the data file.
    paged: Option<HashMap<u64, Arc<PartColumn>>>,
}

/// The catalog has the data file of the context's, if that has one.
pub(super) async fn restore(
    context: &Context,
    file: &dyn DiskFile,
    replay: &Replay,
    is_paged: bool,
) -> Result<Catalog> {
    let rebuilder = Rebuilder::new(context, RecordReader::new(file, replay.length));
    let mut catalog = Catalog::default();
    let mut reader = Reader { rebuilder, paged: is_paged.then(HashMap::new) };
    catalog.data_file = context.catalog.data_file.clone();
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
        context.execution.yield_if_due().await;
    }
    Ok(catalog)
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
                table.parts.push(Arc::new(restore_part(reader, &table.definition, part).await?));
            }
            if !table.parts.is_sorted_by_key(|part| &part.partition.id) {
                return Err(damaged("its partitions are out of order"));
            }
            Ok(table.into())
        }
    }
}

async fn restore_part(reader: &mut Reader<'_>, definition: &Arc<TableDefinition>, saved: &SavedPart) -> Result<Part> {
    let rows = usize::try_from(saved.rows).map_err(|_| malformed())?;
    if rows == 0 || saved.lineage.last.max(saved.lineage.level) > i64::MAX as u64 {
        return Err(malformed());
    }
    let mut part = Part { rows, lineage: saved.lineage, is_merged: saved.is_merged, ..Part::default() };
    match (&saved.columns, &mut reader.paged, &definition.data_file) {
        (SavedColumns::Inline(offsets), None, _) => reader.rebuilder.part(definition, offsets, part).await,
        (SavedColumns::Paged { partition, columns }, Some(known), Some(file))
            if columns.len() == definition.header.len() =>
        {
            for (location, summary) in columns {
                let column = match known.get(&location.bytes.start) {
                    Some(shared) => shared.clone(),
                    None => Arc::new(PartColumn::stored(file, location.clone(), rows, *summary)?),
                };
                known.insert(location.bytes.start, column.clone());
                part.columns.push(column);
            }
            Ok(Part { partition: Arc::new(Partition::from_bytes(definition, partition)), ..part })
        }
        _ => Err(malformed()),
    }
}
