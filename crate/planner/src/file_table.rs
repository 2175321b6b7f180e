//! Files that a query reads in place.

use std::sync::Arc;

use headrace_columns::{Chunk, Column, Header, Result, bail};
use headrace_formats::{BadRows, NULL_MARK, ReadOptions, United};
use headrace_functions::{ColumnId, ExpressionActions};
use headrace_pipeline::{Pipe, SimpleTransform};
use headrace_storage::{GranuleFilter, ReadRequest, Table};

pub(crate) struct FileTable {
    pub files: United,
    pub hidden_columns: usize,
}

impl FileTable {
    /// The files that the filters do not rule out by their paths, each with the row groups that they do not rule out.
    fn wanted_files(&self, request: &ReadRequest<'_>) -> Vec<(usize, Option<Vec<u8>>)> {
        let deterministic = request.filters.iter().filter(|filter| filter.is_deterministic());
        let mut conditions: Vec<(Vec<ColumnId>, ExpressionActions)> = deterministic
            .filter(|filter| filter.inputs().iter().all(|id| self.is_ever_constant(id.0 as usize)))
            .filter_map(|filter| {
                Some((filter.inputs(), ExpressionActions::new(&filter.inputs(), std::slice::from_ref(filter)).ok()?))
            })
            .collect();
        let mut is_ruled_out = |file: usize| {
            conditions.iter_mut().any(|(inputs, condition)| {
                let values: Option<Vec<Column>> =
                    inputs.iter().map(|id| self.files.constant(file, id.0 as usize).cloned()).collect();
                values.is_some_and(|values| condition.run(&values, 1).is_ok_and(|passes| passes[0].to_mask()[0] == 0))
            })
        };
        let mut filter = None;
        let mut row_groups = |file: usize| {
            let groups = Some(self.files.input(file).ok()?.row_groups()).filter(|&groups| groups > 0)?;
            let filter = filter.get_or_insert_with(|| GranuleFilter::new(&request.filters, request.context));
            Some(filter.mask_of(groups, &|column| self.files.min_max(file, column)).to_vec())
        };
        (0..self.files.file_count()).filter(|&file| !is_ruled_out(file)).map(|file| (file, row_groups(file))).collect()
    }

    fn is_ever_constant(&self, column: usize) -> bool {
        (0..self.files.file_count()).any(|file| self.files.constant(file, column).is_some())
    }
}

impl Table for FileTable {
    fn step_name(&self) -> &'static str {
        "ReadFromFile"
    }

    fn header(&self) -> &Header {
        self.files.header()
    }

    fn hidden_columns(&self) -> usize {
        self.hidden_columns
    }

    fn is_external(&self) -> bool {
        true
    }

    fn estimated_rows(&self) -> u64 {
        self.files.estimated_rows()
    }

    fn read(&self, request: &ReadRequest<'_>) -> Result<Pipe> {
        let bad_rows = Arc::new(BadRows::allowing(request.context.settings.input_format_allow_errors_num));
        let streams = request.max_streams;
        let block_rows = request.block_rows();
        request.filtering(self.header(), |mut columns| {
            // Which rows are bad must not depend on the columns that a query happens to use.
            let wanted = columns.len();
            if request.context.settings.input_format_allow_errors_num > 0 {
                let others: Vec<usize> = (0..self.header().len()).filter(|at| !columns.contains(at)).collect();
                columns.extend(others);
            }
            let marks_missing = !request.context.settings.input_format_null_as_default;
            let names: Vec<String> = if marks_missing {
                columns.iter().map(|&at| self.header()[at].name.clone()).collect()
            } else {
                Vec::new()
            };
            let is_widened = columns.len() > wanted || marks_missing;
            let options = ReadOptions { columns, marks_missing, row_groups: None, bad_rows, streams, block_rows };
            let mut pipe = self.files.read(self.wanted_files(request), &options)?;
            if is_widened {
                let header: Header = pipe.header()[..wanted].iter().cloned().collect();
                pipe.add_per_stream(header, || FirstColumns { count: wanted, marked: names.clone() }.into_processor());
            }
            Ok(pipe)
        })
    }
}

struct FirstColumns {
    count: usize,
    /// The columns whose marks of missing values end the chunk. None may mark a NULL.
    marked: Vec<String>,
}

impl SimpleTransform for FirstColumns {
    fn name(&self) -> &'static str {
        "FirstColumns"
    }

    fn transform(&mut self, chunk: Chunk) -> Result<Chunk> {
        for (name, marks) in self.marked.iter().zip(&chunk.columns()[chunk.columns().len() - self.marked.len()..]) {
            if marks.flat().as_slice::<u8>().contains(&NULL_MARK) {
                bail!(CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN, "The column {name} cannot hold NULL");
            }
        }
        Ok(Chunk::new(chunk.columns()[..self.count].to_vec(), chunk.rows()))
    }
}
