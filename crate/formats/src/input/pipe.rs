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

/// The state that a file's processors share. Ports carry only chunks, so a piece waits here while a *ticket*, a chunk
/// that holds its number, goes through them.
#[derive(Default)]
struct SharedState {
    fetched: Option<(Piece, ReadProgress)>,
    /// The pieces that wait for a parser.
    pieces: Vec<NumberedPiece>,
    /// The size of the pieces that have not been decoded to their end.
    bytes_held: u64,
    /// Set while fetching waits for `bytes_held` to fall.
    fetcher: Option<Waker>,
    /// What each piece has given, from the oldest that has not been passed on in full.
    decoded: VecDeque<VecDeque<Result<Option<Chunk>>>>,
    first_decoded: u64,
    /// Decoded, and not yet reported as progress.
    rows: u64,
}

/// Where the fetching side puts its pieces.
pub(super) struct PieceSender(Arc<Mutex<SharedState>>);

impl PieceSender {
    /// Returns when the next piece is wanted.
    pub async fn send(&self, piece: Piece, bytes: u64, total_rows: u64) {
        lock(&self.0).fetched = Some((piece, ReadProgress { rows: 0, bytes, total_rows }));
        poll_fn(|task| {
            let mut state = lock(&self.0);
            if state.bytes_held > max_bytes_held() {
                state.fetcher = Some(task.waker().clone());
            } else if state.fetched.is_none() {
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

pub(super) fn read_pieces(header: Header, streams: usize, fetch: impl FnOnce(PieceSender) -> Fetching) -> Pipe {
    let state = Arc::<Mutex<SharedState>>::default();
    let tickets = Header::new(vec![Field::new("piece", DataType::UInt64)]);
    let fetching = Some(fetch(PieceSender(state.clone())));
    let source = PieceSource { fetching, state: state.clone(), next: 0, progress: ReadProgress::default() };
    let mut pipe = Pipe::new(tickets.clone(), vec![source.into_processor()]);
    pipe.resize(streams.max(1));
    let parser = || ParsingTransform { piece: None, state: state.clone() }.into_processor();
    pipe.add_per_stream(tickets, || Box::new(Counting(parser(), state.clone())));
    pipe.add_transform(header, Box::new(InFileOrder { state }), 1);
    pipe
}

fn ticket(number: u64) -> Chunk {
    Chunk::new(vec![Column::from(vec![number])], 1)
}

struct PieceSource {
    fetching: Option<Fetching>,
    state: Arc<Mutex<SharedState>>,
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
        let mut state = lock(&self.state);
        let Some((piece, progress)) = state.fetched.take() else { return Poll::Pending };
        state.pieces.push(NumberedPiece { number: self.next, bytes: progress.bytes, piece });
        state.bytes_held += progress.bytes;
        state.decoded.push_back(VecDeque::new());
        (self.next, self.progress) = (self.next + 1, progress);
        Poll::Ready(Ok(Some(ticket(self.next - 1))))
    }

    fn progress(&mut self, _: &Chunk) -> ReadProgress {
        std::mem::take(&mut self.progress)
    }
}

struct ParsingTransform {
    piece: Option<NumberedPiece>,
    state: Arc<Mutex<SharedState>>,
}

impl ParsingTransform {
    fn release(&self, bytes: u64) {
        let mut state = lock(&self.state);
        state.bytes_held -= bytes;
        let fetcher = state.fetcher.take();
        // Waking takes the graph's lock, which must be taken before this one.
        drop(state);
        fetcher.into_iter().for_each(Waker::wake);
    }
}

impl Transform for ParsingTransform {
    fn name(&self) -> &'static str {
        "ParsingTransform"
    }

    fn consume(&mut self, ticket: Chunk) -> Result<()> {
        let number = ticket.columns()[0].as_slice::<u64>()[0];
        self.piece = lock(&self.state).pieces.extract_if(.., |piece| piece.number == number).next();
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
        let mut state = lock(&self.state);
        let place = (number - state.first_decoded) as usize;
        state.rows += outcome.iter().flatten().map(|chunk| chunk.rows() as u64).sum::<u64>();
        state.decoded[place].push_back(outcome);
        Ok(Some(ticket(number)))
    }
}

/// Reports the rows that a parser has decoded.
struct Counting(Box<dyn Processor>, Arc<Mutex<SharedState>>);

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
    state: Arc<Mutex<SharedState>>,
}

impl Processor for InFileOrder {
    fn name(&self) -> &'static str {
        "InFileOrder"
    }

    fn prepare(&mut self, ports: &mut Ports<'_>) -> Result<Status> {
        while ports.output(0).can_push() {
            let mut state = lock(&self.state);
            // Tickets are taken only when there is nothing to pass on, which keeps decoding from running far ahead.
            if state.decoded.front().is_none_or(VecDeque::is_empty) {
                (0..ports.input_count()).for_each(|input| drop(ports.input(input).pull()));
            }
            match state.decoded.front_mut().and_then(VecDeque::pop_front).transpose()? {
                None => return Ok(if ports.all_inputs_finished() { ports.finish() } else { Status::NeedData }),
                Some(None) => {
                    state.decoded.pop_front();
                    state.first_decoded += 1;
                }
                Some(Some(chunk)) if chunk.is_empty() => {}
                Some(Some(chunk)) => ports.output(0).push(chunk),
            }
        }
        Ok(if ports.output(0).is_finished() { ports.finish() } else { Status::PortFull })
    }
}
