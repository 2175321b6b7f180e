//! A file as a pipe. Pieces are parsed side by side, and their rows come out in the file's order.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, ready};

use headrace_columns::{Chunk, Column, Header, Result};
use headrace_pipeline::{AsyncSource, Pipe, Ports, Processor, ReadProgress, SimpleTransform, Status, lock};

use super::{Piece, PieceParser, PieceReader, ReadOptions};

/// Ports carry only chunks, so a piece waits here while a ticket with its number goes through them.
#[derive(Default)]
struct Shelf {
    pieces: Vec<(u64, Piece)>,
    /// The chunks of each piece, from the oldest that has not been passed on.
    parsed: VecDeque<Option<Vec<Chunk>>>,
    first_parsed: u64,
}

/// One stream.
pub fn read_file(options: &ReadOptions) -> Pipe {
    let shelf = Arc::<Mutex<Shelf>>::default();
    let tickets = Header::new(vec![headrace_columns::Field::new("piece", headrace_columns::DataType::UInt64)]);
    let source = PieceSource { reader: PieceReader::new(options), shelf: shelf.clone(), next: 0, bytes: 0 };
    let mut pipe = Pipe::new(tickets.clone(), vec![source.into_processor()]);
    pipe.resize(options.streams.min(1 + (options.file.size() >> 21) as usize));
    let parser = || ParsingTransform { parser: PieceParser::new(options), shelf: shelf.clone() }.into_processor();
    pipe.add_per_stream(tickets, parser);
    pipe.add_transform(options.header(), Box::new(InFileOrder { shelf, ready: VecDeque::new(), rows: 0 }), 1);
    pipe
}

struct PieceSource {
    reader: PieceReader,
    shelf: Arc<Mutex<Shelf>>,
    next: u64,
    bytes: u64,
}

impl AsyncSource for PieceSource {
    fn name(&self) -> &'static str {
        "File"
    }

    fn poll_generate(&mut self, context: &mut Context<'_>) -> Poll<Result<Option<Chunk>>> {
        let Some(piece) = ready!(self.reader.poll_piece(context))? else { return Poll::Ready(Ok(None)) };
        self.bytes = piece.remaining() as u64;
        let mut shelf = lock(&self.shelf);
        shelf.pieces.push((self.next, piece));
        shelf.parsed.push_back(None);
        self.next += 1;
        Poll::Ready(Ok(Some(Chunk::new(vec![Column::from(vec![self.next - 1])], 1))))
    }

    fn progress(&mut self, _: &Chunk) -> ReadProgress {
        ReadProgress { bytes: self.bytes, ..ReadProgress::default() }
    }
}

struct ParsingTransform {
    parser: PieceParser,
    shelf: Arc<Mutex<Shelf>>,
}

impl SimpleTransform for ParsingTransform {
    fn name(&self) -> &'static str {
        "ParsingTransform"
    }

    fn transform(&mut self, ticket: Chunk) -> Result<Chunk> {
        let number = ticket.columns()[0].as_slice::<u64>()[0];
        let taken = lock(&self.shelf).pieces.extract_if(.., |piece| piece.0 == number).next();
        let (_, mut piece) = taken.expect("a ticket has its piece");
        let chunks = std::iter::from_fn(|| self.parser.next_chunk(&mut piece).transpose()).collect::<Result<_>>()?;
        let mut shelf = lock(&self.shelf);
        let place = (number - shelf.first_parsed) as usize;
        shelf.parsed[place] = Some(chunks);
        Ok(ticket)
    }
}

struct InFileOrder {
    shelf: Arc<Mutex<Shelf>>,
    ready: VecDeque<Chunk>,
    rows: u64,
}

impl Processor for InFileOrder {
    fn name(&self) -> &'static str {
        "InFileOrder"
    }

    fn prepare(&mut self, ports: &mut Ports<'_>) -> Result<Status> {
        while ports.output(0).can_push() {
            if let Some(chunk) = self.ready.pop_front() {
                self.rows += chunk.rows() as u64;
                ports.output(0).push(chunk);
                continue;
            }
            (0..ports.input_count()).for_each(|input| drop(ports.input(input).pull()));
            let mut shelf = lock(&self.shelf);
            let Some(chunks) = shelf.parsed.front_mut().and_then(Option::take) else {
                return Ok(if ports.all_inputs_finished() { ports.finish() } else { Status::NeedData });
            };
            shelf.parsed.pop_front();
            shelf.first_parsed += 1;
            self.ready = chunks.into();
        }
        Ok(if ports.output(0).is_finished() { ports.finish() } else { Status::PortFull })
    }

    fn take_progress(&mut self) -> ReadProgress {
        ReadProgress { rows: std::mem::take(&mut self.rows), ..ReadProgress::default() }
    }
}
