//! One running pipeline, and the loop that each thread runs on it: take a processor, run it, update the graph.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, TryLockError, Weak};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use headrace_columns::watch::{self, Watch};
use headrace_columns::{Error, Result, bail, error};

use super::StepOutcome;
use crate::graph::ExecutingGraph;
use crate::memory::{take_failure, without_limit};
use crate::pool::spin_until;
use crate::trace::Recorder;
use crate::unwind::memory_error;
use crate::{
    ExecutionContext, Pipe, PipelineTrace, Processor, ProcessorProfile, Status, TraceEvent, catch_panic, lock,
};

/// The pool is left asleep until a pipeline has run this long, unless it expects to read many rows.
const SOLO_MS: f64 = 0.25;
const SOLO_ROWS: u64 = 50_000;

/// The longest that the driver waits at a time for the tasks of a cancelled pipeline.
const WIND_DOWN_MS: f64 = 20.0;

/// The thread that drives the executor. Pool workers count from 1.
const DRIVER: usize = 0;

pub(crate) struct Execution {
    pub context: ExecutionContext,
    state: Mutex<State>,
    /// Counts the tasks that have ended, so that the driver can watch for one without the lock.
    generation: AtomicUsize,
    has_changed: Condvar,
    solo_until_ms: f64,
    is_cancelled: AtomicBool,
}

#[derive(Default)]
struct State {
    graph: ExecutingGraph,
    /// Idle nodes that the driver prepares on its next step.
    to_update: Vec<usize>,
    runnable: Vec<usize>,
    queue: VecDeque<Task>,
    /// Nodes that wait to expand the pipeline, which only the driver does: a host may let no other thread open a source.
    expanders: Vec<usize>,
    running: usize,
    parked: usize,
    /// The pool workers that are here or have been asked to come.
    helpers: usize,
    is_shared: bool,
    is_driver_idle: bool,
    is_driver_asleep: bool,
    driver_waker: Option<Waker>,
    error: Option<Error>,
}

struct Task {
    node: usize,
    /// The thread that made the task ready, and so has its data in cache.
    thread: usize,
}

enum Outcome {
    Done,
    Pending,
    Expansion(Pipe),
}

type Guard<'a> = MutexGuard<'a, State>;

impl State {
    /// Queues the nodes that become runnable. The first goes to the front, so that a thread follows its chunk.
    fn update_node(&mut self, node: usize, thread: usize, follow: bool) {
        let updated = catch_panic(|| without_limit(|| self.graph.update_node(node, &mut self.runnable)));
        self.error = self.error.take().or(updated.err());
        let expands = |node: &mut usize| self.graph.nodes[*node].status == Status::ExpandPipeline;
        self.expanders.extend(self.runnable.extract_if(.., expands));
        let mut tasks = self.runnable.drain(..).map(|node| Task { node, thread });
        if follow && let Some(first) = tasks.next() {
            self.queue.push_front(first);
        }
        self.queue.extend(tasks);
    }

    fn take_task(&mut self, thread: usize) -> Option<usize> {
        if thread == DRIVER && self.error.is_none() && !self.expanders.is_empty() {
            return self.expanders.pop();
        }
        let preferred = self.queue.iter().position(|task| task.thread == thread);
        let task = self.queue.remove(preferred.unwrap_or(0))?;
        self.error.is_none().then_some(task.node)
    }
}

impl Execution {
    pub fn new(mut pipe: Pipe, context: ExecutionContext) -> Arc<Execution> {
        let mut state = State::default();
        for node in &mut pipe.nodes {
            context.progress.add(node.processor.take_progress());
        }
        state.is_shared = context.progress.get().total_rows > SOLO_ROWS;
        state.to_update = state.graph.add(pipe.nodes, None);
        let solo_until_ms = context.host.now_ms() + SOLO_MS;
        let state = Mutex::new(state);
        let generation = AtomicUsize::new(0);
        let has_changed = Condvar::new();
        Arc::new(Execution {
            context,
            state,
            generation,
            has_changed,
            solo_until_ms,
            is_cancelled: AtomicBool::new(false),
        })
    }

    /// The lock is held for about a microsecond, far less than it takes to sleep.
    fn lock(&self) -> Guard<'_> {
        for _ in 0..50 {
            match self.state.try_lock() {
                Ok(state) => return state,
                Err(TryLockError::Poisoned(poisoned)) => return poisoned.into_inner(),
                Err(TryLockError::WouldBlock) => {
                    (0..20).for_each(|_| _ = std::hint::black_box(self.generation.load(Relaxed)))
                }
            }
        }
        lock(&self.state)
    }

    /// Has a node prepared again, because something outside the graph that it waits for has happened.
    pub fn notify(self: &Arc<Self>, node: usize) {
        without_limit(|| {
            let mut state = self.lock();
            if state.error.is_none() && state.graph.nodes[node].is_idle() {
                state.update_node(node, DRIVER, false);
                // The driver takes one task itself.
                if state.queue.len() > 1 {
                    self.ask_for_help(&mut state);
                }
            }
        });
    }

    pub fn cancel(&self, reason: Error) {
        let mut state = self.lock();
        state.error.get_or_insert(reason);
        self.is_cancelled.store(true, Relaxed);
        let graph = std::mem::take(&mut state.graph);
        drop(state);
        drop(graph);
    }

    /// Gives the tasks of a cancelled pipeline a moment to end and free their memory. Tells whether they have.
    pub fn wait_for_tasks(&self) -> bool {
        let (mut state, mut deadline_ms) = (self.lock(), None);
        while state.running > 0 {
            let now_ms = self.context.host.now_ms();
            let deadline_ms = *deadline_ms.get_or_insert(now_ms + WIND_DOWN_MS);
            if now_ms >= deadline_ms {
                return false;
            }
            state = self.wait_for_helpers(state, deadline_ms);
        }
        true
    }

    pub fn profile(&self) -> Vec<ProcessorProfile> {
        self.lock().graph.profile()
    }

    pub fn start_trace(&self, limit: u64) {
        let recorder = Recorder::new(limit, self.context.host.now_ms());
        self.lock().graph.journal.recorder = Some(recorder);
    }

    pub fn take_trace(&self) -> Option<PipelineTrace> {
        without_limit(|| self.lock().graph.take_trace())
    }

    /// The driver's loop. It runs at least one task if there is one, however early the deadline.
    pub fn step(self: &Arc<Self>, deadline_ms: f64, waker: &Waker, is_ready: &dyn Fn() -> bool) -> Result<StepOutcome> {
        without_limit(|| {
            self.drive(deadline_ms, waker, is_ready).or_else(|error| {
                self.cancel(error.clone());
                // Wait for the tasks to free their memory before reporting the error, or the caller's next query could
                // run out of it.
                if self.wait_for_tasks() { Err(error) } else { Ok(StepOutcome::Yielded) }
            })
        })
    }

    fn drive(self: &Arc<Self>, deadline_ms: f64, waker: &Waker, is_ready: &dyn Fn() -> bool) -> Result<StepOutcome> {
        let mut state = self.lock();
        for node in std::mem::take(&mut state.to_update) {
            if state.error.is_none() && state.graph.nodes[node].is_idle() {
                state.update_node(node, DRIVER, false);
            }
        }
        state.error.clone().map_or_else(|| self.context.check(), Err)?;
        let mut now_ms = f64::NEG_INFINITY;
        loop {
            state.is_shared |= now_ms > self.solo_until_ms;
            if let Some(error) = &state.error {
                return Err(error.clone());
            } else if is_ready() {
                self.ask_for_help(&mut state);
                return Ok(StepOutcome::Ready);
            } else if state.graph.is_finished() {
                return Ok(StepOutcome::Finished);
            } else if now_ms >= deadline_ms {
                // A branch that never runs out of work must not starve the others.
                if let Some(task) = state.queue.pop_front() {
                    state.queue.push_back(task);
                }
                self.ask_for_help(&mut state);
                return Ok(StepOutcome::Yielded);
            } else if let Some(node) = state.take_task(DRIVER) {
                state = self.run_task(state, node, DRIVER, &mut || now_ms = self.context.host.now_ms());
            } else if state.running > 0 {
                state = self.wait_for_helpers(state, deadline_ms);
                now_ms = self.context.host.now_ms();
            } else if state.parked > 0 {
                state.driver_waker = Some(waker.clone());
                return Ok(StepOutcome::Waiting);
            } else {
                return Err(error!(LOGICAL_ERROR, "The pipeline is stuck:{}", state.graph.dump()));
            }
        }
    }

    /// Only reached while another thread runs a task, so a build without threads never blocks.
    fn wait_for_helpers<'a>(&'a self, mut state: Guard<'a>, deadline_ms: f64) -> Guard<'a> {
        let seen = self.generation.load(Relaxed);
        let has_changed = || self.generation.load(Relaxed) != seen;
        state.is_driver_idle = true;
        drop(state);
        spin_until(has_changed);
        let timeout_ms = (deadline_ms - self.context.host.now_ms()).clamp(0.0, 1000.0);
        state = self.lock();
        if !has_changed() {
            state.is_driver_asleep = true;
            let timeout = Duration::from_micros((timeout_ms * 1000.0) as u64);
            state = self.has_changed.wait_timeout(state, timeout).unwrap_or_else(PoisonError::into_inner).0;
        }
        (state.is_driver_idle, state.is_driver_asleep) = (false, false);
        state
    }

    /// A pool worker's loop. It goes to the back of the pool's queue whenever another pipeline waits there.
    pub fn help(self: &Arc<Self>, worker: usize, is_wanted_elsewhere: &dyn Fn() -> bool) {
        let mut state = self.lock();
        while let Some(node) = state.take_task(worker) {
            state = self.run_task(state, node, worker, &mut || {});
            if is_wanted_elsewhere() {
                break;
            }
        }
        state.helpers -= 1;
        self.ask_for_help(&mut state);
        let waker = state.driver_waker.take();
        drop(state);
        waker.into_iter().for_each(Waker::wake);
    }

    fn ask_for_help(self: &Arc<Self>, state: &mut State) {
        let most = self.context.pool.worker_count().min(self.context.max_threads.saturating_sub(1));
        let has_spare_task = state.queue.len() > usize::from(state.is_driver_idle);
        if state.is_shared && state.helpers < most && has_spare_task && state.error.is_none() {
            state.helpers += 1;
            self.context.pool.request_worker(self.clone());
        }
    }

    /// Runs a processor outside the lock, then `after_work`, and updates the graph.
    fn run_task<'a>(
        self: &'a Arc<Self>,
        mut state: Guard<'a>,
        number: usize,
        thread: usize,
        after_work: &mut dyn FnMut(),
    ) -> Guard<'a> {
        self.ask_for_help(&mut state);
        state.running += 1;
        let retired = std::mem::take(&mut state.graph.retired);
        let node = &mut state.graph.nodes[number];
        let mut processor = node.processor.take().expect("a queued node has its processor");
        let status = node.status;
        let counts_progress = node.counts_progress;
        node.work_calls += 1;
        node.threads |= 1 << (thread % 64);
        node.was_woken = false;
        let traced =
            state.graph.journal.record(TraceEvent::Work { node: number, thread, started_ms: 0.0, busy_ms: 0.0 });
        drop(state);

        drop(retired);
        let clock = || if self.context.times_processors { self.context.host.now_ms() } else { 0.0 };
        let started_ms = clock();
        let outcome = catch_panic(|| {
            self.check()?;
            let outcome = watch::under(self.clone(), || self.call(processor.as_mut(), number, status))?;
            if take_failure() { Err(memory_error()) } else { Ok(outcome) }
        });
        let busy_ms = clock() - started_ms;
        if counts_progress {
            self.context.progress.add(processor.take_progress());
        }
        after_work();

        let mut state = self.lock();
        if let (Some(place), Some(recorder)) = (traced, &mut state.graph.journal.recorder) {
            recorder.time_work(place, started_ms, busy_ms);
        }
        match outcome {
            Ok(outcome) if state.error.is_none() => {
                state.graph.nodes[number].processor = Some(processor);
                state.graph.nodes[number].busy_ms += busy_ms;
                Self::file_outcome(&mut state, number, thread, outcome);
            }
            unwanted => {
                state.error = state.error.take().or(unwanted.err());
                // The task counts as running until its memory is free. Dropping a processor may wake this pipeline.
                drop(state);
                drop(processor);
                state = self.lock();
            }
        }
        state.running -= 1;
        self.generation.fetch_add(1, Relaxed);
        if std::mem::take(&mut state.is_driver_asleep) {
            self.has_changed.notify_one();
        }
        state
    }

    fn call(self: &Arc<Self>, processor: &mut dyn Processor, node: usize, status: Status) -> Result<Outcome> {
        match status {
            Status::ExpandPipeline => {
                let mut pipe = processor.expand_pipeline()?;
                for added in pipe.nodes.iter_mut().filter(|added| added.step.is_some()) {
                    self.context.progress.add(added.processor.take_progress());
                }
                Ok(Outcome::Expansion(pipe))
            }
            Status::Async => {
                let waker = Waker::from(Arc::new(NodeWaker { execution: Arc::downgrade(self), node }));
                match processor.schedule(&mut Context::from_waker(&waker))? {
                    Poll::Ready(()) => Ok(Outcome::Done),
                    Poll::Pending => Ok(Outcome::Pending),
                }
            }
            _ => processor.work().map(|()| Outcome::Done),
        }
    }

    fn file_outcome(state: &mut State, node: usize, thread: usize, outcome: Outcome) {
        match outcome {
            Outcome::Done => state.update_node(node, thread, true),
            Outcome::Pending if state.graph.nodes[node].was_woken => state.queue.push_back(Task { node, thread }),
            Outcome::Pending => {
                state.graph.nodes[node].is_parked = true;
                state.parked += 1;
            }
            Outcome::Expansion(pipe) => {
                for sink in state.graph.expand(node, pipe) {
                    state.update_node(sink, thread, false);
                }
                state.update_node(node, thread, false);
            }
        }
    }
}

impl Watch for Execution {
    fn now_ms(&self) -> f64 {
        self.context.now_ms()
    }

    fn check(&self) -> Result<()> {
        if self.is_cancelled.load(Relaxed) {
            bail!(QUERY_WAS_CANCELLED, "The query was cancelled");
        }
        self.context.check()
    }
}

struct NodeWaker {
    execution: Weak<Execution>,
    node: usize,
}

impl Wake for NodeWaker {
    fn wake(self: Arc<Self>) {
        let Some(execution) = self.execution.upgrade() else { return };
        let mut state = execution.lock();
        let Some(node) = state.graph.nodes.get_mut(self.node) else { return };
        node.was_woken = true;
        if std::mem::take(&mut node.is_parked) {
            state.parked -= 1;
            without_limit(|| state.queue.push_back(Task { node: self.node, thread: DRIVER }));
            let waker = state.driver_waker.take();
            drop(state);
            waker.into_iter().for_each(Waker::wake);
        }
    }
}
