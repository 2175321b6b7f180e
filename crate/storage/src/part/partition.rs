//! The partition that a row belongs to.

use std::sync::Arc;

use headrace_columns::binary::write_row;
use headrace_columns::time::CivilDate;
use headrace_columns::{Chunk, Column, DataType, Result};
use headrace_functions::{ColumnId, Expr, ExpressionActions};

use crate::TableDefinition;
use crate::key_groups::KeyGroups;

pub struct Partition {
    /// Two partitions of a table have the same id exactly if they have the same key.
    pub id: String,
    /// The values of the partition key, as one row.
    pub key: Vec<Column>,
}

/// The only partition of a table without a partition key.
impl Default for Partition {
    fn default() -> Partition {
        Partition { id: "all".into(), key: Vec::new() }
    }
}

impl Partition {
    /// `key` is a row of values of the table's partition key.
    pub fn new(definition: &TableDefinition, key: Vec<Column>) -> Partition {
        let elements = definition.partition_key.iter().zip(&key).map(|(expr, value)| id_of(expr.data_type(), value));
        let id = elements.collect::<Vec<_>>().join("-");
        if key.is_empty() { Partition::default() } else { Partition { id, key } }
    }

    /// The partition of the chunk's first row.
    pub fn of_row(definition: &Arc<TableDefinition>, row: &Chunk) -> Result<Partition> {
        Ok(Partitioner::new(definition)?.split(&row.slice(0, 1))?.remove(0).0)
    }
}

fn id_of(data_type: &DataType, value: &Column) -> String {
    match (data_type.without_low_cardinality(), value.value(0).as_i128()) {
        (DataType::Date, Some(days)) => {
            let CivilDate { year, month, day } = CivilDate::from_days(days as i32);
            format!("{year:04}{month:02}{day:02}")
        }
        (_, Some(number)) => number.to_string(),
        _ => {
            let mut bytes = Vec::new();
            write_row(value, 0, &mut bytes);
            bytes.iter().fold("x".into(), |id, byte| id + &format!("{byte:02x}"))
        }
    }
}

pub(crate) struct Partitioner {
    definition: Arc<TableDefinition>,
    key: ExpressionActions,
}

impl Partitioner {
    pub fn new(definition: &Arc<TableDefinition>) -> Result<Partitioner> {
        let ids: Vec<ColumnId> = (0..definition.stored_fields().len() as u32).map(ColumnId).collect();
        let key: &[Expr] = &definition.partition_key;
        Ok(Partitioner { definition: definition.clone(), key: ExpressionActions::new(&ids, key)? })
    }

    /// The rows of each partition, in their order.
    pub fn split(&mut self, chunk: &Chunk) -> Result<Vec<(Partition, Chunk)>> {
        if self.definition.partition_key.is_empty() {
            return Ok(vec![(Partition::default(), chunk.clone())]);
        }
        let key = self.key.run(&chunk.columns()[..self.definition.stored_fields().len()], chunk.rows())?;
        let of_group = |rows: &[u32]| {
            let partition =
                Partition::new(&self.definition, key.iter().map(|column| column.take(&rows[..1]).flat()).collect());
            (partition, if rows.len() == chunk.rows() { chunk.clone() } else { chunk.take(rows) })
        };
        Ok(KeyGroups::ascending(&key, chunk.rows()).iter().map(of_group).collect())
    }
}
