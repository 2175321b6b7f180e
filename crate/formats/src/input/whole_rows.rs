//! `LineAsString` and `JSONAsString`: each line or JSON value, unparsed, as a row of one column.

use std::sync::Arc;

use headrace_columns::{Chunk, Column, DataType, Field, Header, Result, StringBuilder, bail};
use headrace_pipeline::Pipe;

use super::bytes::{ByteStream, PIECE_BYTES, Rows};
use super::json::{self, Pieces};
use super::pipe::{Piece, PieceSender, read_pieces};
use super::{BYTES_PER_ROW, Input, ReadOptions, Source};

/// Takes the next row off the text.
pub(super) type TakeRow = for<'a> fn(&mut &'a [u8]) -> Result<Option<&'a [u8]>>;

pub(super) struct WholeRows {
    source: Source,
    is_json: bool,
    header: Header,
}

pub(super) fn open(source: Source, is_json: bool) -> Result<WholeRows> {
    let usual = if is_json { "json" } else { "line" };
    let name = match source.columns.given() {
        Some(header) if header.len() == 1 => header[0].name.clone(),
        Some(header) if header.position(usual).is_none() => {
            bail!(INCORRECT_DATA, "The file is read as one column, {usual}, which is not among the {}", header.len())
        }
        _ => usual.into(),
    };
    Ok(WholeRows { source, is_json, header: Header::new(vec![Field::new(name, DataType::String)]) })
}

fn take_line<'a>(text: &mut &'a [u8]) -> Result<Option<&'a [u8]>> {
    if text.is_empty() {
        return Ok(None);
    }
    let (line, rest) = text.split_at(memchr::memchr(b'\n', text).unwrap_or(text.len()));
    *text = rest.get(1..).unwrap_or_default();
    Ok(Some(line.strip_suffix(b"\r").unwrap_or(line)))
}

fn piece(mut rows: Rows, take_row: TakeRow, options: &ReadOptions) -> Piece {
    let columns = options.columns.len();
    let block_rows = options.block_rows;
    Box::new(move || {
        let mut rest = &rows.text[rows.start..];
        let mut strings = StringBuilder::default();
        let mut count = 0;
        while count < block_rows {
            match take_row(&mut rest) {
                Ok(Some(row)) => strings.push(row),
                Ok(None) => break,
                Err(error) => {
                    return Err(error.context(format_args!("line {}", rows.line_at(rows.text.len() - rest.len()))));
                }
            }
            count += 1;
        }
        rows.start = rows.text.len() - rest.len();
        Ok((count > 0).then(|| Chunk::new(vec![Column::from(strings); columns], count)))
    })
}

impl WholeRows {
    async fn fetch_lines(self: Arc<Self>, options: ReadOptions, sender: PieceSender) -> Result<()> {
        let mut stream = ByteStream::text(&self.source)?;
        let whole_lines = |text: &[u8]| memchr::memrchr(b'\n', text).map_or(0, |end| end + 1);
        while let Some(rows) = stream.next_rows(PIECE_BYTES, &whole_lines).await? {
            sender.send(piece(rows, take_line, &options), stream.take_progress(), 0).await;
        }
        Ok(())
    }

    async fn fetch_values(self: Arc<Self>, options: ReadOptions, sender: PieceSender) -> Result<()> {
        let layout = json::layout_of_values(&self.source).await?;
        let mut values = Pieces::new(&self.source, &layout).await?;
        while let Some(rows) = values.next().await? {
            sender.send(piece(rows, json::take_value, &options), values.stream.take_progress(), 0).await;
        }
        Ok(())
    }
}

impl Input for WholeRows {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(self: Arc<Self>, options: ReadOptions) -> Pipe {
        read_pieces(options.header(&self.header), 1, |sender| match self.is_json {
            true => Box::pin(self.fetch_values(options, sender)),
            false => Box::pin(self.fetch_lines(options, sender)),
        })
    }

    fn estimated_rows(&self) -> u64 {
        self.source.file.size() / BYTES_PER_ROW
    }
}
