//! The INT96 times of Spark, Hive and Impala. They have nanoseconds, of which 64 bits reach only from 1677 to 2262, so
//! a file with a day such as 9999-12-31 is read in microseconds.

use std::sync::Arc;

use arrow_data::ArrayData;
use arrow_schema::{DataType as Arrow, FieldRef, Schema, TimeUnit};
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use parquet::basic::Type as Physical;
use parquet::errors::ParquetError;

/// The columns that hold such times, and the metadata for reading those in microseconds.
pub(super) struct Int96Times {
    pub columns: Vec<usize>,
    pub in_microseconds: ArrowReaderMetadata,
}

/// `leaves` says of each leaf, in the order of the schema, whether it is INT96.
fn in_microseconds(field: &FieldRef, leaves: &mut dyn Iterator<Item = bool>) -> FieldRef {
    let data_type = match field.data_type() {
        Arrow::List(element) => Arrow::List(in_microseconds(element, leaves)),
        Arrow::LargeList(element) => Arrow::LargeList(in_microseconds(element, leaves)),
        Arrow::FixedSizeList(element, length) => Arrow::FixedSizeList(in_microseconds(element, leaves), *length),
        Arrow::Map(entries, is_sorted) => Arrow::Map(in_microseconds(entries, leaves), *is_sorted),
        Arrow::Struct(fields) => Arrow::Struct(fields.iter().map(|field| in_microseconds(field, leaves)).collect()),
        leaf => match (leaves.next(), leaf) {
            (Some(true), Arrow::Timestamp(TimeUnit::Nanosecond, zone)) => {
                Arrow::Timestamp(TimeUnit::Microsecond, zone.clone())
            }
            _ => leaf.clone(),
        },
    };
    Arc::new((**field).clone().with_data_type(data_type))
}

impl Int96Times {
    pub fn find(metadata: &ArrowReaderMetadata) -> Result<Option<Int96Times>, ParquetError> {
        let schema = metadata.parquet_schema();
        let fields = metadata.schema().fields();
        let of_column = |(column, field)| {
            let leaves = (0..schema.num_columns()).filter(|&leaf| schema.get_column_root_idx(leaf) == column);
            in_microseconds(field, &mut leaves.map(|leaf| schema.column(leaf).physical_type() == Physical::INT96))
        };
        if schema.columns().iter().all(|leaf| leaf.physical_type() != Physical::INT96) {
            return Ok(None);
        }
        let changed: Vec<FieldRef> = fields.iter().enumerate().map(of_column).collect();
        let columns: Vec<usize> = (0..fields.len()).filter(|&column| changed[column] != fields[column]).collect();
        if columns.is_empty() {
            return Ok(None);
        }
        let options = ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(changed)));
        Ok(Some(Int96Times {
            columns,
            in_microseconds: ArrowReaderMetadata::try_new(metadata.metadata().clone(), options)?,
        }))
    }
}

/// Whether any time in microseconds, at any depth, does not fit nanoseconds.
pub(super) fn has_far_time(data: &ArrayData) -> bool {
    let Arrow::Timestamp(TimeUnit::Microsecond, _) = data.data_type() else {
        return data.child_data().iter().any(has_far_time);
    };
    let mut times = data.buffer::<i64>(0)[..data.len()].iter().enumerate();
    times.any(|(row, time)| time.unsigned_abs() >= i64::MAX as u64 / 1000 && data.is_valid(row))
}
