//! Random graphs under random schedules: every row arrives once, nothing deadlocks, and a fault ends only its pipeline.
//!
//! `HUNT_GRAPHS=100000` runs more of them.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::thread;

use headrace_columns::host::{File, Host};
use headrace_columns::{Chunk, DataType, Field, Header, Result, bail};
use headrace_pipeline::{
    AsyncSource, ExecutionContext, Pipe, PullingExecutor, QueryPipelineBuilder, SimpleTransform, Sink, StepOutcome,
    ThreadPool, Transform,
};

/// The seeded choices of one case. It is the clock too, so slices end and blocks are cut at random.
#[derive(Default)]
struct Chance {
    state: AtomicU64,
    clock_ms: AtomicU64,
    /// Sources that wait to be woken.
    waiting: Mutex<Vec<Waker>>,
    /// The work call that panics, counted down. 0 means none.
    calls_to_panic: AtomicU64,
}

impl Chance {
    fn below(&self, bound: usize) -> usize {
        let state = self.state.fetch_add(0x9e37_79b9_7f4a_7c15, SeqCst);
        ((state ^ state >> 31).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 33) as usize % bound
    }

    fn disturb(&self) {
        if self.calls_to_panic.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1)) == Ok(1) {
            std::panic::resume_unwind(Box::new("planted"));
        }
        if self.below(8) == 0 {
            thread::yield_now();
        }
    }

    fn wake_one(&self) -> bool {
        let mut waiting = self.waiting.lock().unwrap();
        let count = waiting.len();
        let waker = (count > 0).then(|| waiting.swap_remove(self.below(count)));
        drop(waiting);
        waker.map(Waker::wake).is_some()
    }
}

impl Host for Chance {
    fn now_ms(&self) -> f64 {
        self.clock_ms.fetch_add([0, 0, 1, 20][self.below(4)], SeqCst) as f64
    }

    fn random_seed(&self) -> u64 {
        0
    }

    fn file(&self, name: &str) -> Result<Arc<dyn File>> {
        bail!(FILE_DOESNT_EXIST, "There is no file {name}")
    }
}

fn header() -> Header {
    Header::new(vec![Field::new("n", DataType::UInt64)])
}

fn chunk_of(values: Vec<u64>) -> Chunk {
    let rows = values.len();
    Chunk::new(vec![values.into()], rows)
}

fn values_of(chunk: &Chunk) -> &[u64] {
    chunk.columns()[0].as_slice()
}

/// The last few of the values, which may be none.
fn some_of(values: &mut Vec<u64>, chance: &Chance) -> Option<Chunk> {
    (!values.is_empty()).then(|| chunk_of(values.split_off(values.len().saturating_sub(chance.below(80)))))
}

struct Hesitant(Vec<u64>, Arc<Chance>);

impl AsyncSource for Hesitant {
    fn name(&self) -> &'static str {
        "Hesitant"
    }

    fn poll_generate(&mut self, context: &mut Context<'_>) -> Poll<Result<Option<Chunk>>> {
        self.1.disturb();
        match self.1.below(6) {
            0 => context.waker().wake_by_ref(),
            1 => self.1.waiting.lock().unwrap().push(context.waker().clone()),
            _ => return Poll::Ready(Ok(some_of(&mut self.0, &self.1))),
        }
        Poll::Pending
    }
}

struct DropThirds {
    needs_batching: bool,
    chance: Arc<Chance>,
}

impl SimpleTransform for DropThirds {
    fn name(&self) -> &'static str {
        "DropThirds"
    }

    fn needs_batching(&self) -> bool {
        self.needs_batching
    }

    fn transform(&mut self, chunk: Chunk) -> Result<Chunk> {
        self.chance.disturb();
        Ok(chunk_of(drop_thirds(values_of(&chunk))))
    }
}

fn drop_thirds(values: &[u64]) -> Vec<u64> {
    values.iter().filter(|&value| value % 3 != 0).map(|value| value / 2).collect()
}

/// Holds rows back, and gives them out in other chunks.
struct Rechunk {
    held: Vec<u64>,
    most_held: usize,
    chance: Arc<Chance>,
}

impl Transform for Rechunk {
    fn name(&self) -> &'static str {
        "Rechunk"
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        self.held.extend(values_of(&chunk));
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.most_held = 0;
        Ok(())
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        self.chance.disturb();
        Ok(if self.held.len() > self.most_held { some_of(&mut self.held, &self.chance) } else { None })
    }
}

/// Closes its input after one chunk, as a LIMIT does, and passes nothing on.
struct HangUp(bool);

impl SimpleTransform for HangUp {
    fn name(&self) -> &'static str {
        "HangUp"
    }

    fn transform(&mut self, _: Chunk) -> Result<Chunk> {
        self.0 = true;
        Ok(Chunk::default())
    }

    fn has_enough(&self) -> bool {
        self.0
    }
}

struct Count(Arc<AtomicUsize>);

impl Sink for Count {
    fn name(&self) -> &'static str {
        "Count"
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        self.0.fetch_add(chunk.rows(), SeqCst);
        Ok(())
    }
}

/// Like a join's probe, it must see nothing until the other side is complete.
struct NeedsCount(Arc<AtomicUsize>, usize);

impl SimpleTransform for NeedsCount {
    fn name(&self) -> &'static str {
        "NeedsCount"
    }

    fn transform(&mut self, chunk: Chunk) -> Result<Chunk> {
        assert_eq!(self.0.load(SeqCst), self.1, "the gate opened early");
        Ok(chunk)
    }
}

/// A pipeline, and the values that it must give.
fn random_graph(chance: &Arc<Chance>, depth: usize) -> (QueryPipelineBuilder, Vec<u64>) {
    if depth == 0 {
        let list = |_| (0..chance.below(4) * 70).map(|_| chance.below(1 << 30) as u64).collect();
        let lists: Vec<Vec<u64>> = (0..chance.below(4)).map(list).collect();
        let sources = lists.iter().map(|list| Hesitant(list.clone(), chance.clone()).into_processor());
        return (Pipe::new(header(), sources.collect()).into(), lists.concat());
    }
    let (mut graph, mut values) = random_graph(chance, depth - 1);
    match chance.below(9) {
        0 => {
            let make = || DropThirds { needs_batching: chance.below(2) == 0, chance: chance.clone() }.into_processor();
            graph.add_per_stream(header(), make);
            values = drop_thirds(&values);
        }
        1 => graph.add_per_stream(header(), || {
            Rechunk { held: Vec::new(), most_held: chance.below(300), chance: chance.clone() }.into_processor()
        }),
        2 => graph.resize(1 + chance.below(4)),
        3 => graph.add_barrier(1 + chance.below(4)),
        4 => graph.concat(),
        5 => {
            graph.fork(2);
            graph.add_barrier(1 + chance.below(3));
            values = values.repeat(2);
        }
        6 => {
            let (mut side, side_values) = random_graph(chance, chance.below(depth));
            let count = Arc::default();
            side.add_per_stream(Header::default(), || Count(Arc::clone(&count)).into_processor());
            graph.run_after(side);
            graph.add_per_stream(header(), || NeedsCount(count.clone(), side_values.len()).into_processor());
        }
        choice => {
            let (mut other, other_values) = random_graph(chance, chance.below(depth));
            match choice {
                7 => values.extend(other_values),
                _ => other.add_per_stream(header(), || HangUp(false).into_processor()),
            }
            graph = QueryPipelineBuilder::unite(vec![graph, other]);
        }
    }
    (graph, values)
}

fn pull_all(mut executor: PullingExecutor, chance: &Chance) -> Result<Vec<u64>> {
    let mut values = Vec::new();
    loop {
        match executor.execute_step(chance.now_ms() + chance.below(40) as f64, Waker::noop())? {
            StepOutcome::Finished => return Ok(values),
            StepOutcome::Ready => values.extend(values_of(&executor.take_chunk().expect("a chunk is ready"))),
            StepOutcome::Yielded => _ = chance.below(2) == 0 && chance.wake_one(),
            StepOutcome::Waiting if chance.wake_one() => {}
            StepOutcome::Waiting => bail!(ABORTED, "It waits, and nothing will wake it"),
        }
    }
}

fn check(seed: u64, pool: &Arc<ThreadPool>) {
    let chance = Arc::new(Chance { state: seed.wrapping_mul(0x2545_f491_4f6c_dd1d).into(), ..Chance::default() });
    let (graph, mut expected) = random_graph(&chance, chance.below(9));
    let is_faulty = chance.below(5) == 0;
    chance.calls_to_panic.store(if is_faulty { 1 + chance.below(30) as u64 } else { 0 }, SeqCst);
    let context = ExecutionContext::new(chance.clone(), pool.clone(), 1 + chance.below(4));
    let start = [PullingExecutor::new, PullingExecutor::running_ahead][chance.below(2)];
    match pull_all(start(graph, &context), &chance) {
        Ok(mut found) => {
            found.sort_unstable();
            expected.sort_unstable();
            assert!(found == expected, "seed {seed}: {} rows, where {} are right", found.len(), expected.len());
        }
        Err(error) => assert!(is_faulty && error.message().contains("planted"), "seed {seed}: {error}"),
    }
}

#[test]
fn no_row_is_lost_and_no_graph_is_stuck() {
    let graphs = std::env::var("HUNT_GRAPHS").map_or(1000, |count| count.parse().expect("a number"));
    let pool = ThreadPool::new();
    let workers = [(); 3].map(|()| pool.clone()).map(|pool| thread::spawn(move || pool.run_worker()));
    (0..graphs).for_each(|seed| check(seed, &pool));
    pool.shut_down();
    workers.into_iter().for_each(|worker| worker.join().expect("a worker outlives every panic"));
}
