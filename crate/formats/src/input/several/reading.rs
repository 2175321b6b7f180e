//! Reading united files one after another, each with its columns brought into the table's order and types.

use std::sync::Arc;
use std::task::{Context, Poll};

use headrace_columns::host::UNKNOWN_SIZE;
use headrace_columns::{Chunk, Column, Error, Field, Header, Result, Settings};
use headrace_pipeline::{Pipe, Ports, Processor, ReadProgress, SimpleTransform, Status};

use super::united::Origin;
use super::{United, cast_exactly};
use crate::input::{Input, ReadOptions};

/// The guess for a stream.
const USUAL_ROWS: u64 = 1 << 20;

impl United {
    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    /// It is empty for a lone file.
    pub fn label(&self, file: usize) -> &str {
        self.files[file].member.label.as_deref().unwrap_or_default()
    }

    pub fn input(&self, file: usize) -> Result<&Arc<dyn Input>> {
        let file = &self.files[file];
        file.input.as_ref().map_err(|error| file.member.blamed(error.clone()))
    }

    fn inputs(&self) -> impl Iterator<Item = (&Arc<dyn Input>, u64)> {
        self.files.iter().filter_map(|file| Some((file.input.as_ref().ok()?, file.member.file.size())))
    }

    pub fn estimated_rows(&self) -> u64 {
        let rows =
            self.inputs().map(|(input, size)| if size == UNKNOWN_SIZE { USUAL_ROWS } else { input.estimated_rows() });
        rows.fold(0, u64::saturating_add)
    }

    pub fn is_sampled(&self) -> bool {
        self.inputs().any(|(input, _)| input.is_sampled())
    }

    /// One row, if the column has its value from the file's path.
    pub fn constant(&self, file: usize, column: usize) -> Option<&Column> {
        if let Origin::Constant(value) = &self.files[file].origins[column] { Some(value) } else { None }
    }

    /// As [`Input::min_max`], for a column of the table.
    pub fn min_max(&self, file: usize, column: usize) -> Option<[Column; 2]> {
        let input = self.input(file).ok()?;
        let wanted = &self.header[column].data_type;
        let Origin::Read(in_file) = self.files[file].origins[column] else { return None };
        let convert =
            |values: &Column| cast_exactly(values, &input.header()[in_file].data_type, wanted, &self.settings).ok();
        let [least, greatest] = input.min_max(in_file)?;
        Some([convert(&least)?, convert(&greatest)?])
    }

    /// One stream of these files, each with the row groups to read of it.
    pub fn read(&self, files: Vec<(usize, Option<Vec<u8>>)>, options: &ReadOptions) -> Result<Pipe> {
        let read_file = |(file, row_groups)| self.read_file(file, ReadOptions { row_groups, ..options.clone() });
        let pipes: Vec<Pipe> = files.into_iter().map(read_file).collect::<Result<_>>()?;
        if pipes.is_empty() {
            return Ok(Pipe::empty(options.header(&self.header)));
        }
        let mut pipe = Pipe::unite(pipes);
        pipe.concat();
        Ok(pipe)
    }

    fn read_file(&self, index: usize, options: ReadOptions) -> Result<Pipe> {
        let file = &self.files[index];
        let input = self.input(index)?.clone();
        let origins: Vec<Origin> = options.columns.iter().map(|&at| file.origins[at].clone()).collect();
        let columns =
            origins.iter().filter_map(|origin| if let Origin::Read(in_file) = origin { Some(*in_file) } else { None });
        let bad_rows = Arc::new(options.bad_rows.of_file(index));
        let mut pipe = input.clone().read(ReadOptions { columns: columns.collect(), bad_rows, ..options.clone() });
        let header = options.header(&self.header);
        if *pipe.header() != header {
            let transform = UnitingTransform {
                origins,
                file_header: input.header().clone(),
                wanted: header.clone(),
                marks_missing: options.marks_missing,
                settings: self.settings.clone(),
            };
            pipe.add_per_stream(header, || transform.clone().into_processor());
        }
        if let Some(label) = &file.member.label {
            let label: Arc<str> = label.as_str().into();
            pipe.wrap_processors(&|inner| Box::new(InFile { inner, label: label.clone() }));
        }
        Ok(pipe)
    }
}

#[derive(Clone)]
struct UnitingTransform {
    origins: Vec<Origin>,
    file_header: Header,
    wanted: Header,
    marks_missing: bool,
    settings: Arc<Settings>,
}

impl SimpleTransform for UnitingTransform {
    fn name(&self) -> &'static str {
        "UnitingTransform"
    }

    fn transform(&mut self, chunk: Chunk) -> Result<Chunk> {
        let rows = chunk.rows();
        let read = chunk.columns();
        let (values, marks) = read.split_at(if self.marks_missing { read.len() / 2 } else { read.len() });
        let mut columns = Vec::new();
        let mut missing = Vec::new();
        let mut next = 0;
        for (origin, Field { name, data_type }) in self.origins.iter().zip(self.wanted.iter()) {
            let all = |mark: u8| Column::from(vec![mark]).repeat(rows);
            let (column, mark) = match origin {
                Origin::Read(in_file) => {
                    let cast =
                        cast_exactly(&values[next], &self.file_header[*in_file].data_type, data_type, &self.settings);
                    next += 1;
                    (cast.map_err(|error| error.context(format_args!("column {name}")))?, marks.get(next - 1).cloned())
                }
                Origin::Constant(value) => (value.repeat(rows), Some(all(0))),
                Origin::Missing => (Column::defaults(data_type, rows), Some(all(1))),
            };
            columns.push(column);
            if self.marks_missing {
                missing.extend(mark);
            }
        }
        Ok(Chunk::new([columns, missing].concat(), rows))
    }
}

/// Adds the name of a file to a processor's errors.
struct InFile {
    inner: Box<dyn Processor>,
    label: Arc<str>,
}

impl InFile {
    fn blamed(&self, error: Error) -> Error {
        error.context(format_args!("in {}", self.label))
    }
}

impl Processor for InFile {
    fn name(&self) -> &'static str {
        self.inner.name()
    }

    fn prepare(&mut self, ports: &mut Ports<'_>) -> Result<Status> {
        self.inner.prepare(ports).map_err(|error| self.blamed(error))
    }

    fn work(&mut self) -> Result<()> {
        self.inner.work().map_err(|error| self.blamed(error))
    }

    fn schedule(&mut self, context: &mut Context<'_>) -> Poll<Result<()>> {
        self.inner.schedule(context).map_err(|error| self.blamed(error))
    }

    fn take_progress(&mut self) -> ReadProgress {
        self.inner.take_progress()
    }
}
