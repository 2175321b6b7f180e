//! Putting columns into a persistent database's data file, and finding them there again.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use headrace_columns::slices::Effort;
use headrace_columns::{Column, Result};

use super::blocks::{Blocks, Place, store};
use super::column::{PAGE_ROWS, Values};
use super::{PartColumn, Partition, Summary};
use crate::codec::{Node, NodeWriter, aligned_copy};
use crate::{DataFile, TableDefinition};

/// Columns are written together until they come to this much.
const BATCH_BYTES: u64 = 1 << 20;

#[derive(Clone)]
pub struct Location {
    pub bytes: Range<u64>,
    pub checksum: u32,
}

/// The bytes that a column has moved out of. They are not reused while this lives.
pub type Vacated = Arc<dyn Any + Send + Sync>;

impl PartColumn {
    /// A column that the file has. None of it is read.
    pub fn stored(file: &Arc<DataFile>, location: Location, rows: usize, summary: Summary) -> Result<PartColumn> {
        let place = Place { extent: Arc::new(file.claim(location.bytes)?), checksum: location.checksum };
        Ok(PartColumn::new(
            Values::Encoded(Blocks::stored(rows.div_ceil(PAGE_ROWS), summary.subcolumns, place)),
            summary,
        ))
    }

    pub fn location(&self) -> Option<Location> {
        let Place { extent, checksum } = self.blocks()?.place()?;
        Some(Location { bytes: extent.range.clone(), checksum })
    }

    /// Copies a stored column into a hole nearer to the start of its file, if there is one that it fits.
    pub async fn move_down(&self, effort: &mut Effort) -> Result<Option<Vacated>> {
        let Some(blocks) = self.blocks() else { return Ok(None) };
        Ok(blocks.move_down(effort).await?.map(|extent| extent as Vacated))
    }
}

impl DataFile {
    /// Writes those of the columns that it lacks, which may then be evicted. It does not flush.
    pub async fn store(self: &Arc<DataFile>, columns: &[Arc<PartColumn>], effort: &mut Effort) -> Result<()> {
        let mut batch = Vec::new();
        let mut bytes = 0;
        for (position, column) in columns.iter().enumerate() {
            if let Some(blocks) = column.blocks().filter(|blocks| blocks.place().is_none()) {
                batch.push(blocks.contents());
                bytes += column.summary.encoded_bytes;
            }
            if !batch.is_empty() && (bytes >= BATCH_BYTES || position + 1 == columns.len()) {
                store(std::mem::take(&mut batch), self, effort).await?;
                bytes = 0;
            }
        }
        Ok(())
    }
}

impl Partition {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = NodeWriter::default();
        if !self.key.is_empty() {
            out.column(&Column::tuple(self.key.clone(), 1), None);
        }
        out.bytes
    }

    pub fn from_bytes(definition: &TableDefinition, bytes: &[u8]) -> Partition {
        if bytes.is_empty() {
            return Partition::default();
        }
        Partition::new(definition, Node::first(&aligned_copy(bytes)).read_all().as_tuple().to_vec())
    }
}
