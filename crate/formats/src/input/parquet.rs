//! Parquet. Only the footer, and the wanted columns of the wanted row groups, are fetched.

use std::ops::Range;
use std::sync::Arc;

use arrow_schema::{DataType as Arrow, Schema};
use headrace_columns::host::File;
use headrace_columns::{Chunk, Column, DataType, Error, Field, Header, Result, Value, bail, error, modules};
use headrace_pipeline::Pipe;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::{ConvertedType, LogicalType, Type as Physical};
use parquet::file::metadata::{FooterTail, ParquetMetaDataReader, RowGroupMetaData};
use parquet::file::statistics::Statistics;
use parquet::schema::types::Type;

use super::bytes::{fetch, finish};
use super::parquet_brotli::{self, is_brotli};
use super::parquet_dictionaries::{Dictionaries, with_dictionaries};
use super::parquet_footer::{without_private_fields, without_zero_offsets};
use super::parquet_int96::{Int96Times, has_far_time};
use super::parquet_ranges::Fetched;
use super::pipe::{Piece, PieceSender, read_pieces};
use super::{Input, ReadOptions, Source, pause};
use crate::arrow::{Imported, JSON_EXTENSION, UUID_EXTENSION};

/// Most footers fit, and then take one request.
const TAIL_BYTES: u64 = 64 << 10;
/// Ranges closer than this are fetched as one.
const SMALL_GAP: u64 = 8 << 10;
/// How much of the INT96 columns is looked at to choose their unit. It is at least one row group.
const SAMPLE_BYTES: u64 = 1 << 20;
const SAMPLE_BATCH_ROWS: usize = 1 << 16;

pub(super) struct Parquet {
    file: Arc<dyn File>,
    metadata: ArrowReaderMetadata,
    columns: Imported,
    /// Set while INT96 times are read as nanoseconds, though some row groups have not been checked for that.
    unchecked_times: Option<Int96Times>,
}

fn unreadable(problem: impl ToString) -> Error {
    error!(INCORRECT_DATA, "Cannot read the file as Parquet: {}", problem.to_string())
}

pub(super) async fn open(source: &Source) -> Result<Parquet> {
    let file = source.file.clone();
    let size = source.file.size();
    let mut tail = fetch(&file, size.saturating_sub(TAIL_BYTES), TAIL_BYTES as usize).await?;
    let footer = tail.last_chunk().and_then(|end| FooterTail::try_new(end).ok());
    let Some(length) = footer.map(|footer| footer.metadata_length() as u64 + 8).filter(|&length| length <= size) else {
        bail!(INCORRECT_DATA, "The file does not end as Parquet does: it is of another format, or cut short")
    };
    if length > tail.len() as u64 {
        tail = fetch(&file, size - length, length as usize).await?;
    }
    let bytes = &tail[tail.len() - length as usize..tail.len() - 8];
    let footer = ParquetMetaDataReader::decode_metadata(bytes)
        .or_else(|error| ParquetMetaDataReader::decode_metadata(&without_private_fields(bytes).ok_or(error)?));
    let footer = footer.and_then(without_zero_offsets).map_err(unreadable)?;
    // Rows may have been sent before such a group is read.
    if footer.row_groups().iter().flat_map(|group| group.columns()).any(is_brotli) {
        modules::Formats::require();
    }
    let metadata = ArrowReaderMetadata::try_new(Arc::new(footer), ArrowReaderOptions::new());
    let metadata = metadata.map_err(unreadable)?;
    let mut parquet = Parquet { file, columns: columns_of(&metadata, source), metadata, unchecked_times: None };
    if let Some(times) = Int96Times::find(&parquet.metadata).map_err(unreadable)? {
        parquet.choose_unit(times, source).await?;
    }
    Ok(parquet)
}

fn columns_of(metadata: &ArrowReaderMetadata, source: &Source) -> Imported {
    let stored = metadata.parquet_schema().root_schema().get_fields();
    let fields = metadata.schema().fields().iter().zip(stored).map(|(field, stored)| {
        let mut field = (**field).clone();
        if stored.get_basic_info().logical_type_ref() == Some(&LogicalType::Uuid) {
            field.metadata_mut().insert(UUID_EXTENSION.0.to_string(), UUID_EXTENSION.1.to_string());
        }
        if stored.get_basic_info().logical_type_ref() == Some(&LogicalType::Json) {
            field.metadata_mut().insert(JSON_EXTENSION.0.to_string(), JSON_EXTENSION.1.to_string());
        }
        field
    });
    let Imported { header, errors } = Imported::new(&Schema::new(fields.collect::<Vec<_>>()), &source.settings);
    Imported { header: header.iter().zip(stored).map(|(field, stored)| as_stored(field, stored)).collect(), errors }
}

/// ClickHouse takes a map that has no values for the plain groups that it is stored as, where Arrow makes a list of it.
fn as_stored(field: &Field, stored: &Type) -> Field {
    let is_map = stored.get_basic_info().converted_type() == ConvertedType::MAP;
    if !is_map {
        return field.clone();
    }
    let Some(key) = field.data_type.as_array() else { return field.clone() };
    let entries = &stored.get_fields()[0];
    let within =
        |group: &Type, inner: DataType| DataType::named_tuple(vec![group.get_fields()[0].name().into()], vec![inner]);
    Field::new(&field.name, within(stored, DataType::array(within(entries, key.clone()))))
}

impl Parquet {
    fn groups(&self) -> &[RowGroupMetaData] {
        self.metadata.metadata().row_groups()
    }

    fn ranges(&self, group: usize, mask: &ProjectionMask) -> Vec<Range<u64>> {
        let columns = self.groups()[group].columns().iter().enumerate().filter(|(leaf, _)| mask.leaf_included(*leaf));
        let mut ranges: Vec<Range<u64>> = Vec::new();
        for (start, length) in columns.map(|(_, column)| column.byte_range()) {
            let (start, end) = (start.min(self.file.size()), start.saturating_add(length).min(self.file.size()));
            match ranges.last_mut() {
                Some(last) if (last.end..=last.end + SMALL_GAP).contains(&start) => last.end = end,
                _ => ranges.push(start..end),
            }
        }
        ranges
    }

    fn mask(&self, columns: &[usize]) -> ProjectionMask {
        ProjectionMask::roots(self.metadata.parquet_schema(), columns.iter().copied())
    }

    async fn fetch_group(&self, group: usize, columns: &[usize]) -> Result<Fetched> {
        let start = |range: Range<u64>| {
            let length = (range.end - range.start) as usize;
            (range.start, length, self.file.read(range.start, length))
        };
        let mut parts = Vec::new();
        for (offset, length, read) in self.ranges(group, &self.mask(columns)).into_iter().map(start).collect::<Vec<_>>()
        {
            parts.push((offset, finish(read, length).await?.into()));
        }
        Ok(Fetched(parts))
    }

    fn batches(
        &self,
        metadata: &ArrowReaderMetadata,
        group: usize,
        bytes: Fetched,
        columns: &[usize],
        rows: usize,
    ) -> Result<ParquetRecordBatchReader> {
        if self.groups()[group].columns().iter().any(is_brotli) {
            return modules::Formats::run(|| parquet_brotli::batches(metadata, group, bytes, self.mask(columns), rows))
                .map_err(unreadable);
        }
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(bytes, metadata.clone());
        let builder = builder.with_row_groups(vec![group]).with_projection(self.mask(columns));
        builder.with_batch_size(rows).build().map_err(unreadable)
    }

    async fn choose_unit(&mut self, times: Int96Times, source: &Source) -> Result<()> {
        let mut budget = source.sample_bytes(SAMPLE_BYTES);
        for group in 0..self.groups().len() {
            if budget == 0 {
                self.unchecked_times = Some(times);
                return Ok(());
            }
            let bytes = self.fetch_group(group, &times.columns).await?;
            budget = budget.saturating_sub(bytes.size());
            for batch in self.batches(&times.in_microseconds, group, bytes, &times.columns, SAMPLE_BATCH_ROWS)? {
                if batch.map_err(unreadable)?.columns().iter().any(|array| has_far_time(&array.to_data())) {
                    (self.columns, self.metadata) = (columns_of(&times.in_microseconds, source), times.in_microseconds);
                    return Ok(());
                }
                pause().await;
            }
        }
        Ok(())
    }

    async fn fetch_groups(self: Arc<Self>, options: ReadOptions, sender: PieceSender) -> Result<()> {
        self.columns.check(&options.columns)?;
        let is_wanted = |group: &usize| options.row_groups.as_ref().is_none_or(|wanted| wanted[*group] != 0);
        let groups: Vec<usize> = (0..self.groups().len()).filter(is_wanted).collect();
        let mut total_rows = groups.iter().map(|&group| self.groups()[group].num_rows() as u64).sum();
        for group in groups {
            let bytes = self.fetch_group(group, &options.columns).await?;
            let size = bytes.size();
            sender.send(self.piece(group, bytes, &options)?, size, std::mem::take(&mut total_rows)).await;
        }
        Ok(())
    }

    fn piece(&self, group: usize, bytes: Fetched, options: &ReadOptions) -> Result<Piece> {
        let mut time_checks = None;
        if let Some(times) = &self.unchecked_times {
            let columns: Vec<usize> = times.columns.iter().copied().filter(|at| options.columns.contains(at)).collect();
            time_checks =
                Some(self.batches(&times.in_microseconds, group, bytes.clone(), &columns, options.block_rows)?);
        }
        let coded = with_dictionaries(&self.metadata, group, &options.columns);
        let mut batches =
            self.batches(coded.as_ref().unwrap_or(&self.metadata), group, bytes, &options.columns, options.block_rows)?;
        // A batch has its columns in the file's order.
        let place = |at: usize| options.columns.iter().filter(|&&other| other < at).count();
        let mut columns: Vec<_> = options
            .columns
            .iter()
            .map(|&at| (place(at), self.columns.header[at].data_type.clone(), Dictionaries::default()))
            .collect();
        Ok(Box::new(move || {
            let Some(batch) = batches.next().transpose().map_err(unreadable)? else { return Ok(None) };
            let times = time_checks.as_mut().and_then(Iterator::next).transpose().map_err(unreadable)?;
            if times.is_some_and(|times| times.columns().iter().any(|array| has_far_time(&array.to_data()))) {
                return Err(error!(
                    INCORRECT_DATA,
                    "A time of the file lies outside the years 1677 to 2262, unlike its first ones. Raise input_format_max_bytes_to_read_for_schema_inference to read all in microseconds"
                ));
            }
            let columns = columns
                .iter_mut()
                .map(|(place, data_type, known)| known.column_of(&batch.column(*place).to_data(), data_type));
            Ok(Some(Chunk::new(columns.collect(), batch.num_rows())))
        }))
    }
}

/// The least and greatest value, where the statistics are ordered as the type is.
fn bounds(statistics: &Statistics, data_type: &DataType) -> Option<[Value; 2]> {
    let integer = |signed: i64, bits: u64| if data_type.is_unsigned() { Value::UInt(bits) } else { Value::Int(signed) };
    let float = |value: f64| (!value.is_nan()).then_some(Value::Float(value));
    if statistics.is_min_max_deprecated() && (data_type.is_unsigned() || data_type.is_string()) {
        return None;
    }
    Some(match statistics {
        Statistics::Int32(typed) => {
            [*typed.min_opt()?, *typed.max_opt()?].map(|at| integer(at.into(), (at as u32).into()))
        }
        Statistics::Int64(typed) => [*typed.min_opt()?, *typed.max_opt()?].map(|at| integer(at, at as u64)),
        Statistics::Float(typed) => [float((*typed.min_opt()?).into())?, float((*typed.max_opt()?).into())?],
        Statistics::Double(typed) => [float(*typed.min_opt()?)?, float(*typed.max_opt()?)?],
        Statistics::ByteArray(typed) if *data_type == DataType::String => {
            [typed.min_opt()?, typed.max_opt()?].map(|text| Value::String(text.data().to_vec()))
        }
        _ => return None,
    })
}

impl Input for Parquet {
    fn header(&self) -> &Header {
        &self.columns.header
    }

    fn read(self: Arc<Self>, options: ReadOptions) -> Pipe {
        let header = options.header(&self.columns.header);
        let streams = options.streams.min(self.groups().len());
        read_pieces(header, streams, |sender| Box::pin(self.fetch_groups(options, sender)))
    }

    fn estimated_rows(&self) -> u64 {
        self.metadata.metadata().file_metadata().num_rows() as u64
    }

    fn is_sampled(&self) -> bool {
        self.unchecked_times.is_some()
    }

    fn row_groups(&self) -> usize {
        self.groups().len()
    }

    fn min_max(&self, column: usize) -> Option<[Column; 2]> {
        let schema = self.metadata.parquet_schema();
        let data_type = &self.columns.header[column].data_type;
        self.columns.check(&[column]).ok()?;
        let leaf = (0..schema.num_columns()).find(|&leaf| schema.get_column_root_idx(leaf) == column)?;
        let is_stored_as_is =
            match (self.metadata.schema().field(column).data_type(), schema.column(leaf).physical_type()) {
                (Arrow::Date64, Physical::INT32) | (Arrow::Null, _) => false,
                (Arrow::Time32(_), _) if *data_type.base() == DataType::TimeOfDay => false,
                (stored, _) => !stored.is_nested(),
            };
        let of_group = |group: &RowGroupMetaData| bounds(group.column(leaf).statistics()?, data_type.base());
        let bounds: Vec<[Value; 2]> =
            is_stored_as_is.then(|| self.groups().iter().map(of_group).collect::<Option<_>>())??;
        let end = |end: usize| bounds.iter().map(|both| both[end].clone()).collect::<Vec<_>>();
        Some([0, 1].map(|at| Column::from_values(data_type, &end(at))))
    }
}
