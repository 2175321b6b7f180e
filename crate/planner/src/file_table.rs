//! A file that a query reads in place.

use std::sync::Arc;

use headrace_columns::{Chunk, Header, Result};
use headrace_formats::{BadRows, Input, ReadOptions};
use headrace_pipeline::{Pipe, SimpleTransform};
use headrace_storage::{GranuleFilter, ReadRequest, Table};

pub(crate) struct FileTable(pub Arc<dyn Input>);

impl Table for FileTable {
    fn step_name(&self) -> &'static str {
        "ReadFromFile"
    }

    fn header(&self) -> &Header {
        self.0.header()
    }

    fn is_external(&self) -> bool {
        true
    }

    fn estimated_rows(&self) -> u64 {
        self.0.estimated_rows()
    }

    fn read(&self, request: &ReadRequest<'_>) -> Result<Pipe> {
        let row_groups = Some(self.0.row_groups()).filter(|&groups| groups > 0).map(|groups| {
            let mut filter = GranuleFilter::new(&request.filters, request.context);
            filter.mask_of(groups, &|column| self.0.extremes(column)).to_vec()
        });
        let bad_rows = Arc::new(BadRows::allowing(request.context.settings.input_format_allow_errors_num));
        let (streams, block_rows) = (request.max_streams, request.block_rows());
        request.filtering(self.header(), |mut columns| {
            // Which rows are bad must not depend on the columns that a query happens to use.
            let wanted = columns.len();
            if request.context.settings.input_format_allow_errors_num > 0 {
                let others: Vec<usize> = (0..self.header().len()).filter(|at| !columns.contains(at)).collect();
                columns.extend(others);
            }
            let is_widened = columns.len() > wanted;
            let options = ReadOptions { columns, marks_missing: false, row_groups, bad_rows, streams, block_rows };
            let mut pipe = self.0.clone().read(options);
            if is_widened {
                let header: Header = pipe.header()[..wanted].iter().cloned().collect();
                pipe.add_per_stream(header, || FirstColumns(wanted).into_processor());
            }
            Ok(pipe)
        })
    }
}

struct FirstColumns(usize);

impl SimpleTransform for FirstColumns {
    fn name(&self) -> &'static str {
        "FirstColumns"
    }

    fn transform(&mut self, chunk: Chunk) -> Result<Chunk> {
        Ok(Chunk::new(chunk.columns()[..self.0].to_vec(), chunk.rows()))
    }
}
