//! Reading, replacing and deleting rows by their places, once a query or a key has found them.

use std::sync::Arc;

use headrace_columns::{Chunk, Column, DataType, Field, Header};
use headrace_filters::Selection;
use headrace_pipeline::ExecutionContext;
use headrace_sql::ast::{self, ColumnDefault, DefaultKind, Literal};

use crate::part::GRANULE_ROWS;
use crate::{ColumnSchema, Part, PartBuilder, PartColumn, StoredTable, TableDefinition};

/// The place of a part in its table, and of a row in that part. It holds until rows are added or deleted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RowId(pub u64);

impl RowId {
    /// The column of [`StoredTable::with_row_ids`].
    pub const COLUMN: &str = "_headrace_row_id";

    pub(crate) fn new(part: usize, row: u32) -> RowId {
        RowId((part as u64) << 32 | u64::from(row))
    }

    pub(crate) fn part(self) -> usize {
        (self.0 >> 32) as usize
    }

    pub fn row(self) -> usize {
        self.0 as u32 as usize
    }
}

fn by_part(ids: &[RowId]) -> impl Iterator<Item = &[RowId]> {
    ids.chunk_by(|a, b| a.part() == b.part())
}

async fn built(mut builder: PartBuilder, execution: &ExecutionContext) -> Part {
    while builder.rows() > 0 && !builder.step() {
        execution.yield_if_due().await;
    }
    builder.into_part()
}

/// In all of these, `ids` are in order and distinct.
impl StoredTable {
    /// The table for a query that finds rows: its last stored column, which `*` leaves out, holds their ids.
    pub fn with_row_ids(&self) -> StoredTable {
        let mut definition = TableDefinition::clone(&self.definition);
        let stored = self.definition.stored_fields();
        let field = Field::new(RowId::COLUMN, DataType::UInt64);
        let expr = ast::Expr::literal(Literal::UInt(0), Default::default());
        let default = Some(ColumnDefault { kind: DefaultKind::Materialized, expr, dialect: None });
        definition.columns.push(ColumnSchema { default, ..ColumnSchema::plain(&field) });
        definition.header = stored.iter().cloned().chain([field]).collect();
        (definition.key_expressions, definition.sorting_key, definition.merge_mode, definition.feed) =
            Default::default();
        let numbered = |(place, part): (usize, &Arc<Part>)| {
            let ids = Arc::new(PartColumn::counting_from(RowId::new(place, 0).0));
            Arc::new(Part { columns: [&part.columns[..stored.len()], &[ids]].concat(), ..Part::clone(part) })
        };
        StoredTable { definition: Arc::new(definition), parts: self.parts.iter().enumerate().map(numbered).collect() }
    }

    pub fn rows_at(&self, ids: &[RowId]) -> Chunk {
        let granules = ids.chunk_by(|a, b| (a.part(), a.row() / GRANULE_ROWS) == (b.part(), b.row() / GRANULE_ROWS));
        let read = |ids: &[RowId]| {
            let rows = ids[0].row()..ids[ids.len() - 1].row() + 1;
            let picked = Selection::Rows(ids.iter().map(|id| (id.row() - rows.start) as u32).collect());
            let columns = self.parts[ids[0].part()].columns.iter().map(|column| column.select(rows.clone(), &picked));
            Chunk::new(columns.collect(), ids.len())
        };
        let chunks: Vec<Chunk> = granules.map(read).collect();
        if chunks.is_empty() { self.definition.header.empty_chunk() } else { Chunk::concat(&chunks) }
    }

    pub async fn without_rows(&self, ids: &[RowId], execution: &ExecutionContext) -> StoredTable {
        let mut parts = self.parts.clone();
        for ids in by_part(ids) {
            let part = &mut parts[ids[0].part()];
            let mut is_kept = vec![1; part.rows];
            ids.iter().for_each(|id| is_kept[id.row()] = 0);
            let mut builder = PartBuilder::new(self.definition.header.clone(), Vec::new()).for_table(&self.definition);
            for rows in part.granule_rows().into_iter().filter(|rows| is_kept[rows.clone()].contains(&1)) {
                builder.append(&part.read_all(rows.clone()).filter(&is_kept[rows]));
                execution.yield_if_due().await;
            }
            let Part { rows, columns, .. } = built(builder, execution).await;
            *part = Arc::new(Part { rows, columns, ..Part::clone(part) });
        }
        parts.retain(|part| part.rows > 0);
        self.with_parts(parts)
    }

    /// `values` has a row for each id. Only its `changed` columns are written, and none may be in the sorting key.
    pub async fn with_values(
        &self,
        ids: &[RowId],
        values: &Chunk,
        changed: &[usize],
        execution: &ExecutionContext,
    ) -> StoredTable {
        let header: Header = changed.iter().map(|&column| self.definition.header[column].clone()).collect();
        let mut parts = self.parts.clone();
        let mut done = 0;
        for mut ids in by_part(ids) {
            let part = &mut parts[ids[0].part()];
            let mut builder = PartBuilder::new(header.clone(), Vec::new()).for_table(&self.definition);
            for rows in part.granule_rows() {
                let here;
                (here, ids) = ids.split_at(ids.partition_point(|id| id.row() < rows.end));
                let mut sources: Vec<u32> = (0..rows.len() as u32).collect();
                here.iter().zip(rows.len() as u32..).for_each(|(id, new)| sources[id.row() - rows.start] = new);
                let merged = |&column: &usize| match part.columns[column].read(rows.clone()) {
                    old if here.is_empty() => old,
                    old => Column::concat(&[old, values.columns()[column].slice(done, here.len())]).take(&sources),
                };
                builder.append(&Chunk::new(changed.iter().map(merged).collect(), rows.len()));
                done += here.len();
                execution.yield_if_due().await;
            }
            let mut columns = part.columns.clone();
            changed.iter().zip(built(builder, execution).await.columns).for_each(|(&place, new)| columns[place] = new);
            *part = Arc::new(Part { columns, is_merged: false, ..Part::clone(part) });
        }
        self.with_parts(parts)
    }
}
