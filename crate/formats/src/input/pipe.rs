//! A file as a pipe. Pieces are decoded side by side, and their rows and errors come out in the file's order.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use headrace_columns::{Chunk, Column, DataType, Field, Header, Result};
use headrace_pipeline::{AsyncSource, Pipe, Ports, Processor, ReadProgress, Status, Transform, lock, memory};

/// Fetched bytes, which give a block of rows with each call, and then `None`.
pub(super) type Piece = Box<dyn FnMut() -> Result<Option<Chunk>> + Send>;

struct NumberedPiece {
    number: u64,
    bytes: u64,
    piece: Piece,
}

/// Ports carry only chunks, so a piece waits here while a ticket with its number goes through them.
#[derive(Default)]
struct Shelf {
    fetched: Option<(Piece, ReadProgress)>,
    /// Each with its number and its bytes.
    pieces: Vec<NumberedPiece>,
    /// The size of the pieces that have not been decoded to their end.
    bytes_held: u64,
    /// Set while fetching waits for those to become fewer.
    fetcher: Option<Waker>,
    /// What each piece has given, from the oldest that has not been passed on in full.
    decoded: VecDeque<VecDeque<Result<Option<Chunk>>>>,
    first_decoded: u64,
    /// Decoded, and not yet reported as progress.
    rows: u64,
}

/// Where the fetching side puts its pieces.
pub(super) struct Outlet(Arc<Mutex<Shelf>>);

impl Outlet {
    /// Returns when the next piece is wanted.
    pub async fn send(&self, piece: Piece, bytes: u64, total_rows: u64) {
        lock(&self.0).fetched = Some((piece, ReadProgress { rows: 0, bytes, total_rows }));
        poll_fn(|task| {
            let mut shelf = lock(&self.0);
            if shelf.bytes_held > max_bytes_held() {
                shelf.fetcher = Some(task.waker().clone());
            } else if shelf.fetched.is_none() {
                return Poll::Ready(());
            }
            Poll::Pending
        })
        .await;
    }
}

/// A row group may take tens of megabytes, and several times that once it is decoded ahead of its turn.
fn max_bytes_held() -> u64 {
    memory::limit().map_or(u64::MAX, |limit| limit / 24)
}

pub(super) type Fetching = Pin<Box<dyn Future<Output = Result<()>> + Send>>;

pub(super) fn read_pieces(header: Header, streams: usize, fetch: impl FnOnce(Outlet) -> Fetching) -> Pipe {
    let shelf = Arc::<Mutex<Shelf>>::default();
    let tickets = Header::new(vec![Field::new("piece", DataType::UInt64)]);
    let fetching = Some(fetch(Outlet(shelf.clone())));
    let source = PieceSource { fetching, shelf: shelf.clone(), next: 0, progress: ReadProgress::default() };
    let mut pipe = Pipe::new(tickets.clone(), vec![source.into_processor()]);
    pipe.resize(streams.max(1));
    let parser = || ParsingTransform { piece: None, shelf: shelf.clone() }.into_processor();
    pipe.add_per_stream(tickets, || Box::new(Counting(parser(), shelf.clone())));
    pipe.add_transform(header, Box::new(InFileOrder { shelf }), 1);
    pipe
}

fn ticket(number: u64) -> Chunk {
    Chunk::new(vec![Column::from(vec![number])], 1)
}

struct PieceSource {
    fetching: Option<Fetching>,
    shelf: Arc<Mutex<Shelf>>,
    next: u64,
    progress: ReadProgress,
}

impl AsyncSource for PieceSource {
    fn name(&self) -> &'static str {
        "File"
    }

    fn poll_generate(&mut self, context: &mut Context<'_>) -> Poll<Result<Option<Chunk>>> {
        let Some(fetching) = &mut self.fetching else { return Poll::Ready(Ok(None)) };
        if let Poll::Ready(outcome) = fetching.as_mut().poll(context) {
            self.fetching = None;
            return Poll::Ready(outcome.map(|()| None));
        }
        let mut shelf = lock(&self.shelf);
        let Some((piece, progress)) = shelf.fetched.take() else { return Poll::Pending };
        shelf.pieces.push(NumberedPiece { number: self.next, bytes: progress.bytes, piece });
        shelf.bytes_held += progress.bytes;
        shelf.decoded.push_back(VecDeque::new());
        (self.next, self.progress) = (self.next + 1, progress);
        Poll::Ready(Ok(Some(ticket(self.next - 1))))
    }

    fn progress(&mut self, _: &Chunk) -> ReadProgress {
        std::mem::take(&mut self.progress)
    }
}

struct ParsingTransform {
    piece: Option<NumberedPiece>,
    shelf: Arc<Mutex<Shelf>>,
}

impl ParsingTransform {
    fn release(&self, bytes: u64) {
        let mut shelf = lock(&self.shelf);
        shelf.bytes_held -= bytes;
        let fetcher = shelf.fetcher.take();
        // Waking takes the graph's lock, under which the shelf's is taken.
        drop(shelf);
        fetcher.into_iter().for_each(Waker::wake);
    }
}

impl Transform for ParsingTransform {
    fn name(&self) -> &'static str {
        "ParsingTransform"
    }

    fn consume(&mut self, ticket: Chunk) -> Result<()> {
        let number = ticket.columns()[0].as_slice::<u64>()[0];
        self.piece = lock(&self.shelf).pieces.extract_if(.., |piece| piece.number == number).next();
        Ok(())
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        let Some(NumberedPiece { number, bytes, piece }) = &mut self.piece else { return Ok(None) };
        let number = *number;
        let bytes = *bytes;
        let outcome = piece();
        if !matches!(outcome, Ok(Some(_))) {
            self.piece = None;
            self.release(bytes);
        }
        let mut shelf = lock(&self.shelf);
        let place = (number - shelf.first_decoded) as usize;
        shelf.rows += outcome.iter().flatten().map(|chunk| chunk.rows() as u64).sum::<u64>();
        shelf.decoded[place].push_back(outcome);
        Ok(Some(ticket(number)))
    }
}

/// Reports the rows that a parser has decoded.
struct Counting(Box<dyn Processor>, Arc<Mutex<Shelf>>);

impl Processor for Counting {
    fn name(&self) -> &'static str {
        self.0.name()
    }

    fn prepare(&mut self, ports: &mut Ports<'_>) -> Result<Status> {
        self.0.prepare(ports)
    }

    fn work(&mut self) -> Result<()> {
        self.0.work()
    }

    fn take_progress(&mut self) -> ReadProgress {
        ReadProgress { rows: std::mem::take(&mut lock(&self.1).rows), ..ReadProgress::default() }
    }
}

struct InFileOrder {
    shelf: Arc<Mutex<Shelf>>,
}

impl Processor for InFileOrder {
    fn name(&self) -> &'static str {
        "InFileOrder"
    }

    fn prepare(&mut self, ports: &mut Ports<'_>) -> Result<Status> {
        while ports.output(0).can_push() {
            let mut shelf = lock(&self.shelf);
            // Tickets are taken only when there is nothing to pass on, which keeps decoding from running far ahead.
            if shelf.decoded.front().is_none_or(VecDeque::is_empty) {
                (0..ports.input_count()).for_each(|input| drop(ports.input(input).pull()));
            }
            match shelf.decoded.front_mut().and_then(VecDeque::pop_front).transpose()? {
                None => return Ok(if ports.all_inputs_finished() { ports.finish() } else { Status::NeedData }),
                Some(None) => {
                    shelf.decoded.pop_front();
                    shelf.first_decoded += 1;
                }
                Some(Some(chunk)) if chunk.is_empty() => {}
                Some(Some(chunk)) => ports.output(0).push(chunk),
            }
        }
        Ok(if ports.output(0).is_finished() { ports.finish() } else { Status::PortFull })
    }
}
