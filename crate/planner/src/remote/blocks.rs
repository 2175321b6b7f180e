//! A server's response in the Native format, as blocks and as a source.

use std::sync::Arc;
use std::task::{Context, Poll, ready};

use headrace_columns::host::{PendingRead, Response};
use headrace_columns::time::TimeZone;
use headrace_columns::{Block, Chunk, DataType, Header, Result, Settings, bail, codes};
use headrace_formats::read_native_block;
use headrace_pipeline::AsyncSource;

pub(super) struct Blocks {
    response: Box<dyn Response>,
    pending: Option<Box<dyn PendingRead>>,
    settings: Arc<Settings>,
    buffer: Vec<u8>,
    start: usize,
    /// How many bytes to gather before parsing again. It doubles after each incomplete block, to keep the time linear.
    enough: usize,
    is_at_end: bool,
}

impl Blocks {
    pub fn new(response: Box<dyn Response>, settings: Arc<Settings>) -> Blocks {
        Blocks { response, pending: None, settings, buffer: Vec::new(), start: 0, enough: 1, is_at_end: false }
    }

    pub fn poll_next(&mut self, context: &mut Context<'_>) -> Poll<Result<Option<Block>>> {
        loop {
            let mut input = &self.buffer[self.start..];
            if input.is_empty() && self.is_at_end {
                return Poll::Ready(Ok(None));
            }
            if input.len() >= self.enough || self.is_at_end {
                match read_native_block(&mut input, &self.settings) {
                    Err(error) if error.code() == codes::CANNOT_READ_ALL_DATA && !self.is_at_end => {
                        self.buffer.drain(..std::mem::take(&mut self.start));
                        self.enough = 2 * self.buffer.len();
                    }
                    outcome => {
                        (self.start, self.enough) = (self.buffer.len() - input.len(), 1);
                        return Poll::Ready(outcome.map(Some));
                    }
                }
            }
            let piece = ready!(self.pending.get_or_insert_with(|| self.response.next_piece()).poll(context))?;
            (self.pending, self.is_at_end) = (None, piece.is_empty());
            self.buffer.drain(..std::mem::take(&mut self.start));
            self.buffer.extend_from_slice(&piece);
        }
    }
}

/// A type without what makes no difference to its columns. Native leaves some time zones out.
pub(super) fn physical(data_type: &DataType) -> DataType {
    match data_type.without_low_cardinality() {
        DataType::DateTime(_) => DataType::DateTime(TimeZone::utc()),
        DataType::DateTime64(scale, _) => DataType::DateTime64(*scale, TimeZone::utc()),
        other => other.map_children(&physical),
    }
}

pub(super) struct RemoteSource {
    blocks: Blocks,
    header: Header,
    block_rows: usize,
    /// What is left of the last block.
    rest: Chunk,
}

impl RemoteSource {
    pub fn new(blocks: Blocks, header: Header, block_rows: usize) -> RemoteSource {
        RemoteSource { blocks, rest: header.empty_chunk(), header, block_rows }
    }
}

impl AsyncSource for RemoteSource {
    fn name(&self) -> &'static str {
        "Remote"
    }

    fn poll_generate(&mut self, context: &mut Context<'_>) -> Poll<Result<Option<Chunk>>> {
        while self.rest.is_empty() {
            let Some(Block { header, chunk }) = ready!(self.blocks.poll_next(context))? else {
                return Poll::Ready(Ok(None));
            };
            self.rest = columns_of(&header, &chunk, &self.header)?;
        }
        let rows = self.rest.rows().min(self.block_rows);
        let chunk = self.rest.slice(0, rows);
        self.rest = self.rest.slice(rows, self.rest.rows() - rows);
        Poll::Ready(Ok(Some(chunk)))
    }
}

fn columns_of(header: &Header, chunk: &Chunk, wanted: &Header) -> Result<Chunk> {
    let types = |header: &Header| header.types().iter().map(physical).collect::<Vec<_>>();
    if chunk.is_empty() {
        return Ok(wanted.empty_chunk());
    }
    if !wanted.is_empty() && types(header) != types(wanted) {
        bail!(TYPE_MISMATCH, "The server sent other columns than it had described");
    }
    Ok(Chunk::new(chunk.columns()[..wanted.len()].to_vec(), chunk.rows()))
}
