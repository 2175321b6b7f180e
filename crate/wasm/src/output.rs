//! Gathers a call's events into what its caller asked for: packed columns, or text in a format.

use headrace_columns::{Header, Result, Settings};
use headrace_formats::{OutputFormat, output_format};
use headrace_interpreter::Event;
use serde::Deserialize;

use crate::packing::pack_chunk;

/// Output is kept in buffers of about this size, so that growing never copies much.
const BUFFER_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Mode {
    Discard,
    /// The last statement's columns, all at once.
    Columns,
    /// The last statement's columns, a chunk at a time.
    Stream,
    /// Every statement's result in its format.
    Formatted,
    /// The same, a chunk at a time.
    FormattedStream,
}

enum Writer {
    Nowhere,
    Packed,
    Format(Box<dyn OutputFormat>),
}

/// It stays in the engine's memory until it is taken, so the memory limit stops an endless result.
pub struct Output {
    mode: Mode,
    default_format: String,
    writer: Writer,
    pub header: Header,
    pub buffers: Vec<Vec<u8>>,
    pub totals: Option<Vec<u8>>,
}

impl Output {
    pub fn new(mode: Mode, default_format: Option<String>) -> Output {
        let default_format = default_format.unwrap_or_else(|| "TSV".into());
        let header = Header::default();
        let writer = Writer::Nowhere;
        Output { mode, default_format, writer, header, buffers: Vec::new(), totals: None }
    }

    /// That of results which name none, if results are formatted at all.
    pub fn usual_format(&self) -> Option<String> {
        matches!(self.mode, Mode::Formatted | Mode::FormattedStream).then(|| self.default_format.clone())
    }

    pub fn has_block(&self) -> bool {
        matches!(self.mode, Mode::Stream | Mode::FormattedStream)
            && self.buffers.iter().any(|buffer| !buffer.is_empty())
    }

    pub fn accept(&mut self, event: Event) -> Result<()> {
        let buffers = &mut self.buffers;
        match (event, &mut self.writer) {
            (Event::Start { header, format, settings, is_last }, _) => {
                self.start(header, format, &settings, is_last)?
            }
            (Event::Rows(chunk), Writer::Packed) => pack_chunk(&self.header, &chunk, open_buffer(buffers)),
            (Event::Totals(chunk), Writer::Packed) => pack_chunk(&self.header, &chunk, self.totals.insert(Vec::new())),
            (Event::Rows(chunk), Writer::Format(format)) => format.chunk(&chunk, open_buffer(buffers))?,
            (Event::Totals(chunk), Writer::Format(format)) => format.totals(&chunk, open_buffer(buffers))?,
            (Event::End, Writer::Format(format)) => {
                format.suffix(open_buffer(buffers))?;
                self.writer = Writer::Nowhere;
            }
            (Event::Bytes(bytes), _) => buffers.push(bytes),
            (Event::End, _) | (_, Writer::Nowhere) => self.writer = Writer::Nowhere,
        }
        Ok(())
    }

    fn start(&mut self, header: Header, format: Option<String>, settings: &Settings, is_last: bool) -> Result<()> {
        self.writer = match self.mode {
            Mode::Columns | Mode::Stream if is_last => {
                self.header = header;
                Writer::Packed
            }
            Mode::Formatted | Mode::FormattedStream if !header.is_empty() => {
                let mut format = output_format(format.as_ref().unwrap_or(&self.default_format), &header, settings)?;
                format.prefix(open_buffer(&mut self.buffers))?;
                Writer::Format(format)
            }
            _ => Writer::Nowhere,
        };
        Ok(())
    }
}

fn open_buffer(buffers: &mut Vec<Vec<u8>>) -> &mut Vec<u8> {
    if buffers.last().is_none_or(|last| last.len() >= BUFFER_BYTES) {
        buffers.last_mut().into_iter().for_each(Vec::shrink_to_fit);
        buffers.push(Vec::new());
    }
    let last = buffers.len() - 1;
    &mut buffers[last]
}
