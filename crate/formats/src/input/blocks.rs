//! Arrow IPC and Native: one block after another, each of which must be read to find the next.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_buffer::Buffer;
use arrow_ipc::reader::{read_dictionary, read_record_batch};
use arrow_schema::SchemaRef;
use headrace_columns::binary::read_bytes;
use headrace_columns::host::File;
use headrace_columns::{Block, Chunk, Column, Error, Header, Result, Settings, bail, codes, error};
use headrace_pipeline::Pipe;

use super::bytes::{ByteStream, PIECE_BYTES, fetch};
use super::pipe::{PieceSender, read_pieces};
use super::{BYTES_PER_ROW, Input, ReadOptions, Source};
use crate::arrow::{Imported, column_of};
use crate::native::read_block;

pub(super) struct Blocks {
    source: Source,
    is_native: bool,
    header: Header,
}

pub(super) async fn open(source: Source, is_native: bool) -> Result<Blocks> {
    let mut reader = Reader::new(&source, is_native);
    let first = reader.next().await?.map(|block| block.header);
    let header = match (first.or_else(|| Some(reader.imported()?.header.clone())), source.columns.given()) {
        (Some(header), _) => header,
        (None, Some(header)) => header.clone(),
        (None, None) => {
            bail!(CANNOT_EXTRACT_TABLE_STRUCTURE, "The file is empty, and does not say what its columns are")
        }
    };
    Ok(Blocks { source, is_native, header })
}

fn unreadable(problem: impl ToString) -> Error {
    error!(INCORRECT_DATA, "Cannot read the file as Arrow: {}", problem.to_string())
}

fn no_schema() -> Error {
    error!(CANNOT_EXTRACT_TABLE_STRUCTURE, "The file does not start with a schema")
}

/// The messages of a stream. A file is the same between a magic word and a footer.
#[derive(Default)]
struct Messages {
    schema: Option<(SchemaRef, Imported)>,
    has_started: bool,
    dictionaries: HashMap<i64, ArrayRef>,
}

impl Messages {
    fn set_schema(&mut self, schema: arrow_ipc::Schema<'_>, settings: &Settings) -> Result<()> {
        let schema = arrow_ipc::convert::try_fb_to_schema(schema).map_err(unreadable)?;
        let imported = Imported::new(&schema, settings);
        self.schema = Some((Arc::new(schema), imported));
        Ok(())
    }

    /// Arrow's JavaScript library writes the schema of a file only into its footer.
    async fn take_schema_from_footer(&mut self, file: &Arc<dyn File>, settings: &Settings) -> Result<()> {
        let missing = || unreadable("it has no schema at its start, and none at its end");
        let end = file.size().checked_sub(10).ok_or_else(missing)?;
        let tail = fetch(file, end, 10).await?;
        let length = tail.strip_suffix(b"ARROW1").and_then(<[u8]>::first_chunk).ok_or_else(missing)?;
        let length = u32::from_le_bytes(*length);
        let footer = fetch(file, end.checked_sub(length.into()).ok_or_else(missing)?, length as usize).await?;
        self.set_schema(arrow_ipc::root_as_footer(&footer).map_err(unreadable)?.schema().ok_or_else(missing)?, settings)
    }

    /// A block without rows for a message that has none, and `None` at the mark of the end.
    fn read(&mut self, input: &mut &[u8], settings: &Settings) -> Result<Option<Block>> {
        let word = |input: &mut &[u8]| Ok(u32::from_le_bytes(read_bytes(input, 4)?.try_into().unwrap_or_default()));
        if !self.has_started {
            *input = input.strip_prefix(b"ARROW1\0\0").unwrap_or(input);
        }
        let mut length: u32 = word(input)?;
        // A file may have padding after its magic word.
        while length == 0 && !self.has_started {
            length = word(input)?;
        }
        if length == u32::MAX {
            length = word(input)?;
        }
        if length == 0 {
            return if self.schema.is_some() { Ok(None) } else { Err(no_schema()) };
        }
        let message = arrow_ipc::root_as_message(read_bytes(input, length.into())?).map_err(unreadable)?;
        let body = Buffer::from(read_bytes(input, message.bodyLength() as u64)?);
        let version = message.version();
        if let Some(schema) = message.header_as_schema() {
            self.set_schema(schema, settings)?;
        }
        let Some((schema, Imported { header, errors })) = self.schema.clone() else {
            return Err(no_schema());
        };
        self.has_started = true;
        if let Some(dictionary) = message.header_as_dictionary_batch() {
            read_dictionary(&body, dictionary, &schema, &mut self.dictionaries, &version).map_err(unreadable)?;
        }
        let Some(batch) = message.header_as_record_batch() else {
            return Ok(Some(Block { chunk: header.empty_chunk(), header }));
        };
        let batch = read_record_batch(&body, batch, schema, &self.dictionaries, None, &version).map_err(unreadable)?;
        let column = |at: usize| match errors[at] {
            Some(_) => Column::defaults(&header[at].data_type, batch.num_rows()),
            None => column_of(&batch.column(at).to_data(), &header[at].data_type),
        };
        let columns = (0..header.len()).map(column).collect();
        Ok(Some(Block { chunk: Chunk::new(columns, batch.num_rows()), header }))
    }
}

struct Reader {
    file: Arc<dyn File>,
    stream: ByteStream,
    buffer: Vec<u8>,
    start: usize,
    /// `None` for Native.
    messages: Option<Messages>,
    settings: Arc<Settings>,
}

impl Reader {
    fn new(source: &Source, is_native: bool) -> Reader {
        let stream = ByteStream::binary(source);
        let messages = (!is_native).then(Messages::default);
        Reader {
            file: source.file.clone(),
            stream,
            buffer: Vec::new(),
            start: 0,
            messages,
            settings: source.settings.clone(),
        }
    }

    fn imported(&self) -> Option<&Imported> {
        self.messages.as_ref()?.schema.as_ref().map(|(_, imported)| imported)
    }

    async fn next(&mut self) -> Result<Option<Block>> {
        loop {
            let mut input = &self.buffer[self.start..];
            if input.is_empty() && self.stream.is_at_end() {
                return Ok(None);
            }
            let outcome = match &mut self.messages {
                Some(messages) => messages.read(&mut input, &self.settings),
                None => read_block(&mut input, &self.settings).map(Some),
            };
            if let (Err(error), Some(messages @ Messages { schema: None, .. })) = (&outcome, &mut self.messages)
                && error.code() == codes::CANNOT_EXTRACT_TABLE_STRUCTURE
            {
                messages.take_schema_from_footer(&self.file, &self.settings).await?;
                continue;
            }
            let is_partial = matches!(&outcome, Err(error) if error.code() == codes::CANNOT_READ_ALL_DATA);
            if !is_partial || self.stream.is_at_end() {
                self.start = self.buffer.len() - input.len();
                return outcome;
            }
            self.buffer.drain(..std::mem::take(&mut self.start));
            // An incomplete block is parsed again only once the buffer has doubled, which keeps the total work linear.
            let enough = (2 * self.buffer.len()).max(1);
            while self.buffer.len() < enough && !self.stream.is_at_end() {
                self.stream.append(PIECE_BYTES, &mut self.buffer).await?;
            }
        }
    }
}

impl Blocks {
    async fn fetch_blocks(self: Arc<Self>, options: ReadOptions, sender: PieceSender) -> Result<()> {
        let mut reader = Reader::new(&self.source, self.is_native);
        while let Some(Block { header, chunk }) = reader.next().await? {
            reader.imported().map_or(Ok(()), |imported| imported.check(&options.columns))?;
            if chunk.is_empty() {
                continue;
            }
            if header != self.header {
                bail!(INCORRECT_DATA, "The blocks of the file differ in their columns");
            }
            let chunk = Chunk::new(chunk.select(&options.columns), chunk.rows());
            let step = options.block_rows;
            let mut slices =
                (0..chunk.rows()).step_by(step).map(move |at| chunk.slice(at, step.min(chunk.rows() - at)));
            sender.send(Box::new(move || Ok(slices.next())), reader.stream.take_progress(), 0).await;
        }
        Ok(())
    }
}

impl Input for Blocks {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(self: Arc<Self>, options: ReadOptions) -> Pipe {
        read_pieces(options.header(&self.header), 1, |sender| Box::pin(self.fetch_blocks(options, sender)))
    }

    fn estimated_rows(&self) -> u64 {
        self.source.file.size() / BYTES_PER_ROW
    }
}
