//! A file that has types of its own, read as other columns.

use std::sync::Arc;

use headrace_columns::{Chunk, Column, DataType, Field, Header, Result, Settings};
use headrace_functions::cast_inserted;
use headrace_pipeline::{Pipe, SimpleTransform};

use super::matching::match_names;
use super::{Input, ReadOptions, Source};
use crate::input::NULL_MARK;
use crate::raw_values::{numbers_of, padded, reversed};

struct Converted {
    inner: Arc<dyn Input>,
    header: Header,
    /// For each column, the file's column.
    origins: Vec<Option<usize>>,
    settings: Arc<Settings>,
}

/// The inner input is never asked to mark missing values.
pub(super) fn wrap(inner: Arc<dyn Input>, source: &Source) -> Result<Arc<dyn Input>> {
    let header = match source.columns.given() {
        Some(header) => header.clone(),
        None => source.hinted(inner.header().to_vec())?,
    };
    let names: Vec<String> = inner.header().iter().map(|field| field.name.clone()).collect();
    let targets = match_names(&names, &header, &source.columns)?;
    let origins = (0..header.len()).map(|at| targets.iter().position(|&target| target == Some(at))).collect();
    Ok(Arc::new(Converted { inner, header, origins, settings: source.settings.clone() }))
}

impl Input for Converted {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(self: Arc<Self>, options: ReadOptions) -> Pipe {
        let columns = options.columns.iter().filter_map(|&at| self.origins[at]).collect();
        let mut pipe = self.inner.clone().read(ReadOptions { columns, marks_missing: false, ..options.clone() });
        let transform = || ConvertingTransform { input: self.clone(), options: options.clone(), rows: 0 };
        pipe.add_per_stream(options.header(&self.header), || transform().into_processor());
        pipe
    }

    fn estimated_rows(&self) -> u64 {
        self.inner.estimated_rows()
    }

    fn is_sampled(&self) -> bool {
        self.inner.is_sampled()
    }

    fn row_groups(&self) -> usize {
        self.inner.row_groups()
    }

    fn min_max(&self, column: usize) -> Option<[Column; 2]> {
        let origin = self.origins[column]?;
        (self.inner.header()[origin].data_type == self.header[column].data_type).then(|| self.inner.min_max(origin))?
    }
}

struct ConvertingTransform {
    input: Arc<Converted>,
    options: ReadOptions,
    rows: u64,
}

impl ConvertingTransform {
    /// The values, and which of them are NULL where the column has no NULL.
    fn convert(&self, column: &Column, from: &Field, to: &Field) -> Result<(Column, Option<Column>)> {
        if let Some(numbers) = as_wide_numbers(column, from.data_type.base(), to.data_type.base()) {
            let data_type = to.data_type.base().clone();
            let data_type = if from.data_type.is_nullable() { data_type.make_nullable() } else { data_type };
            return self.convert(&numbers, &Field::new("", data_type), to);
        }
        let cast = |target| match from.data_type.plain() == target {
            true => Ok(column.clone()),
            false => cast_inserted(column, &from.data_type.plain(), &target, self.rows, &self.input.settings),
        };
        let target = to.data_type.plain();
        let nulls = column.split_nulls().1;
        let nulls = match nulls {
            Some(nulls) if !target.is_nullable() => nulls,
            _ => return Ok((cast(target)?, None)),
        };
        let mut values = cast(target.make_nullable())?.without_const().split_nulls().0.clone();
        if nulls.contains(&1) {
            let rows = nulls.iter().zip(0..).map(|(&null, row)| if null == 0 { row } else { Column::NO_ROW });
            values = values.take_or_default(&rows.collect::<Vec<_>>(), &target);
        }
        Ok((values, Some(nulls.iter().map(|null| null * NULL_MARK).collect())))
    }
}

/// ClickHouse stores IPv6 and integers past 64 bits as bytes, and does not say that they are more.
fn as_wide_numbers(column: &Column, from: &DataType, to: &DataType) -> Option<Column> {
    let kind = to.number_kind().filter(|kind| kind.width() > 8 && (to.is_integer() || *to == DataType::IPv6))?;
    let (values, nulls) = (*from == DataType::FixedString(kind.width())).then(|| column.split_nulls())?;
    let bytes = padded(values, kind.width());
    let numbers = numbers_of(kind, &if *to == DataType::IPv6 { reversed(&bytes, 16) } else { bytes });
    Some(nulls.map_or_else(|| numbers.clone(), |nulls| Column::nullable(nulls.clone(), numbers.clone())))
}

impl SimpleTransform for ConvertingTransform {
    fn name(&self) -> &'static str {
        "ConvertingTransform"
    }

    fn transform(&mut self, chunk: Chunk) -> Result<Chunk> {
        let rows = chunk.rows();
        let mut read = chunk.columns().iter();
        let all = |mark: u8| Column::from(vec![mark]).repeat(rows);
        let mut columns = Vec::new();
        let mut marks = Vec::new();
        for &at in &self.options.columns {
            let field = &self.input.header[at];
            let (values, missing) = match self.input.origins[at].and_then(|origin| Some((origin, read.next()?))) {
                Some((origin, column)) => self
                    .convert(column, &self.input.inner.header()[origin], field)
                    .map_err(|error| error.context(format_args!("column {}", field.name)))?,
                None => (Column::defaults(&field.data_type, rows), Some(all(1))),
            };
            columns.push(values);
            marks.extend(self.options.marks_missing.then(|| missing.unwrap_or_else(|| all(0))));
        }
        self.rows += rows as u64;
        Ok(Chunk::new([columns, marks].concat(), rows))
    }
}
