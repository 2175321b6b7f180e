//! An aggregation that outgrew memory. The groups so far are written out as keys and serialized states, and the rows
//! that follow as they are. Each partition is then aggregated on its own.

use std::sync::Arc;

use headrace_columns::keys::{GroupTable, KeyEncoder};
use headrace_columns::{Chunk, Result};

use super::table::Table;
use super::{Aggregation, Aggregator, AggregatorParams};
use crate::spill::{Outbox, PartitionWriter};

/// The sides of the partitions.
pub(super) const STATES: usize = 0;
pub(super) const ROWS: usize = 1;

/// States may be large, so few are serialized at once.
const GROUPS_PER_CHUNK: usize = 2048;

pub(super) async fn write_groups(aggregation: Arc<Aggregation>, memory: Aggregator, mut outbox: Outbox) -> Result<()> {
    let mut writer = aggregation.partitions.writer(STATES, aggregation.stream_count);
    for table in memory.take_tables() {
        write_table(table, &memory.encoder, &mut writer, &mut outbox).await?;
    }
    while let Some(table) = memory.next_table()? {
        write_table(table, &memory.encoder, &mut writer, &mut outbox).await?;
    }
    writer.flush()
}

async fn write_table(
    mut table: Table,
    encoder: &KeyEncoder,
    writer: &mut PartitionWriter,
    outbox: &mut Outbox,
) -> Result<()> {
    for start in (0..table.groups.len()).step_by(GROUPS_PER_CHUNK) {
        let groups = start..table.groups.len().min(start + GROUPS_PER_CHUNK);
        let mut columns = table.keys(encoder, groups.clone());
        for states in &mut table.states {
            columns.push(states.serialize(groups.clone())?);
        }
        let chunk = Chunk::new(columns, groups.len());
        outbox.effort.spend(4 * chunk.rows() + chunk.byte_size() / 16).await;
        writer.add(chunk)?;
    }
    Ok(())
}

pub(super) async fn aggregate_partitions(aggregation: Arc<Aggregation>, mut outbox: Outbox) -> Result<()> {
    let params: &AggregatorParams = &aggregation.params;
    let mut keys = Vec::new();
    while let Some(partition) = aggregation.partitions.next(&mut outbox).await? {
        let encoder = KeyEncoder::new(&params.key_types);
        let mut table = Table::new(params, GroupTable::new(encoder.width()));
        for (side, pages) in partition.sides.into_iter().enumerate() {
            for page in pages {
                let chunk = outbox.read(&page).await?;
                let (key_columns, values) = chunk.columns().split_at(params.key_count());
                encoder.encode(key_columns, chunk.rows(), &mut keys);
                match side {
                    STATES => table.merge_serialized(&keys, values)?,
                    _ => table.add_rows(params, &keys, values, chunk.rows())?,
                }
            }
        }
        for start in (0..table.groups.len()).step_by(params.block_rows) {
            let groups = start..table.groups.len().min(start + params.block_rows);
            outbox.give(table.results(params, &encoder, groups)?).await;
        }
    }
    Ok(())
}
