//! The executors, on processors made for the purpose.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::task::Waker;

use headrace_columns::host::{File, Host};
use headrace_columns::{Chunk, Result, bail};
use headrace_pipeline::{
    ExecutionContext, Pipe, Ports, Processor, PullingExecutor, Source, Status, StepOutcome, ThreadPool,
};

struct StoppedClock;

impl Host for StoppedClock {
    fn now_ms(&self) -> f64 {
        0.0
    }

    fn random_seed(&self) -> u64 {
        0
    }

    fn file(&self, name: &str) -> Result<Arc<dyn File>> {
        bail!(FILE_DOESNT_EXIST, "There is no file {name}")
    }
}

fn executor_of(source: Box<dyn Processor>) -> PullingExecutor {
    let context = ExecutionContext::new(Arc::new(StoppedClock), ThreadPool::new(), 1);
    PullingExecutor::new(Pipe::new(Default::default(), vec![source]).into(), &context)
}

fn step(executor: &mut PullingExecutor) -> Result<StepOutcome> {
    executor.execute_step(f64::INFINITY, Waker::noop())
}

/// Counts its chunks, and panics at the tenth.
struct Counter(Arc<AtomicU64>);

impl Source for Counter {
    fn name(&self) -> &'static str {
        "Counter"
    }

    fn generate(&mut self) -> Result<Option<Chunk>> {
        assert!(self.0.fetch_add(1, Ordering::Relaxed) < 9, "too many");
        Ok(Some(Chunk::new(Vec::new(), 1)))
    }
}

#[test]
fn a_source_runs_only_as_fast_as_its_chunks_are_taken() {
    let made = Arc::<AtomicU64>::default();
    let mut executor = executor_of(Counter(made.clone()).into_processor());
    for taken in 1..=5 {
        assert_eq!([step(&mut executor).unwrap(), step(&mut executor).unwrap()], [StepOutcome::Ready; 2]);
        assert_eq!(made.load(Ordering::Relaxed), taken);
        assert!(executor.take_chunk().is_some());
    }
}

#[test]
fn a_panic_fails_the_pipeline() {
    let mut executor = executor_of(Counter(Arc::new(9.into())).into_processor());
    let error = step(&mut executor).unwrap_err();
    assert_eq!(error.code().name, "LOGICAL_ERROR");
    assert!(error.message().contains("too many"), "{error}");
}

#[test]
fn a_stuck_pipeline_is_an_error_that_shows_the_graph() {
    struct Sleeper;

    impl Processor for Sleeper {
        fn name(&self) -> &'static str {
            "Sleeper"
        }

        fn prepare(&mut self, _: &mut Ports<'_>) -> Result<Status> {
            Ok(Status::PortFull)
        }
    }

    let error = step(&mut executor_of(Box::new(Sleeper))).unwrap_err();
    assert!(["stuck", "Sleeper", "PullingOutput"].iter().all(|word| error.message().contains(word)), "{error}");
}
