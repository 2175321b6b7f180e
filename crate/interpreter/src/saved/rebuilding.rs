//! Building parts of the values in a saved file or a log of version 1. Encodings, indexes and keys are computed anew.

use std::collections::HashMap;
use std::sync::Arc;

use headrace_columns::binary::read_length;
use headrace_columns::sort::{SortKey, sort_permutation};
use headrace_columns::{Chunk, Column, Field, Header, Result, codes};
use headrace_formats::native::read_column;
use headrace_functions::{ColumnId, ExpressionActions};
use headrace_planner::Context;
use headrace_storage::{Part, PartBuilder, PartColumn, Partition, TableDefinition};

use super::changes::store_columns;
use super::records::{Kind, RecordReader, damaged};
use super::replay::malformed;

/// The values of a table's key expressions in one part.
type KeyColumns = (Arc<TableDefinition>, Vec<Arc<PartColumn>>);

/// Rebuilds parts. Columns that were shared when the file was written are shared again, or the database might no longer
/// fit in memory.
pub(super) struct Rebuilder<'a> {
    context: &'a Context,
    records: RecordReader<'a>,
    /// The rebuilt columns, by their offset, rows and type.
    columns: HashMap<(u64, usize, String), Arc<PartColumn>>,
    /// The values of key expressions, by the ids of the columns that they were computed from.
    keys: HashMap<Vec<u64>, KeyColumns>,
    is_disk_full: bool,
}

impl<'a> Rebuilder<'a> {
    pub fn new(context: &'a Context, records: RecordReader<'a>) -> Rebuilder<'a> {
        Rebuilder { context, records, columns: HashMap::new(), keys: HashMap::new(), is_disk_full: false }
    }

    /// Gives the part its columns and its partition.
    pub async fn part(&mut self, definition: &Arc<TableDefinition>, offsets: &[u64], mut part: Part) -> Result<Part> {
        let stored = definition.stored_fields();
        if offsets.len() != stored.len() {
            return Err(malformed());
        }
        for (field, &offset) in stored.iter().zip(offsets) {
            let key = (offset, part.rows, field.data_type.to_string());
            let column = match self.columns.get(&key) {
                Some(shared) => shared.clone(),
                None => self.column(field, offset, part.rows as u64).await?,
            };
            self.columns.insert(key, column.clone());
            part.columns.push(column);
        }
        if !definition.key_expressions.is_empty() {
            let keys = self.keys(definition, &part).await?;
            part.columns.extend(keys);
        }
        // A function of the key may have been corrected since the part was sorted.
        if !is_sorted(&part, definition) {
            let builder = PartBuilder::new(definition.header.clone(), definition.sorting_key.clone());
            (part.columns, part.is_merged) = (self.rebuilt(builder, &part, &mut Ok).await?, false);
        }
        Ok(Part { partition: Arc::new(Partition::of_row(definition, &part.read_all(0..1))?), ..part })
    }

    async fn column(&mut self, field: &Field, mut offset: u64, mut left: u64) -> Result<Arc<PartColumn>> {
        let mut builder = PartBuilder::new(Header::new(vec![field.clone()]), Vec::new());
        let data_type = field.data_type.plain();
        while left > 0 {
            let record =
                self.records.record(offset)?.filter(|record| record.kind == Kind::Values).ok_or_else(malformed)?;
            offset = record.end;
            let content = record.into_content()?;
            let mut input = &content[..];
            let count =
                read_length(&mut input).ok().filter(|count| (1..=left).contains(count)).ok_or_else(malformed)?;
            let values = read_column(&data_type, count, &mut input).map_err(|error| damaged(error.message()))?;
            builder.append(&Chunk::new(vec![values], count as usize));
            left -= count;
            self.context.execution.yield_if_due().await;
        }
        Ok(self.built(builder).await?.remove(0))
    }

    async fn keys(&mut self, definition: &Arc<TableDefinition>, part: &Part) -> Result<Vec<Arc<PartColumn>>> {
        let ids: Vec<u64> = part.columns.iter().map(|column| column.id()).collect();
        if let Some((other, keys)) = self.keys.get(&ids)
            && other.key_expressions == definition.key_expressions
        {
            return Ok(keys.clone());
        }
        let inputs: Vec<ColumnId> = (0..ids.len() as u32).map(ColumnId).collect();
        let mut actions = ExpressionActions::new(&inputs, &definition.key_expressions)?;
        let builder = PartBuilder::new(definition.header[ids.len()..].iter().cloned().collect(), Vec::new());
        let keys = self.rebuilt(builder, part, &mut |chunk| actions.execute(&chunk)).await?;
        self.keys.insert(ids, (definition.clone(), keys.clone()));
        Ok(keys)
    }

    async fn rebuilt(
        &mut self,
        mut builder: PartBuilder,
        part: &Part,
        change: &mut dyn FnMut(Chunk) -> Result<Chunk>,
    ) -> Result<Vec<Arc<PartColumn>>> {
        for rows in part.granule_rows() {
            builder.append(&change(part.read_all(rows))?);
            self.context.execution.yield_if_due().await;
        }
        self.built(builder).await
    }

    /// In a persistent database the columns go to the disk at once. On a full one they stay in memory.
    async fn built(&mut self, mut builder: PartBuilder) -> Result<Vec<Arc<PartColumn>>> {
        while !builder.step() {
            self.context.execution.yield_if_due().await;
        }
        let columns = builder.into_part().columns;
        if !self.is_disk_full
            && let Some(file) = self.context.catalog.data_file.as_ref()
        {
            match store_columns(file, &columns, &self.context.execution).await {
                Err(error) if error.code() == codes::NOT_ENOUGH_SPACE => self.is_disk_full = true,
                outcome => outcome?,
            }
        }
        Ok(columns)
    }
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
