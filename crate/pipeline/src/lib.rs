//! Processors, the graph that connects them, and the executors that run it. Knows no SQL.

mod adapters;
mod batch_size;
mod builder;
mod context;
mod executor;
mod explain;
mod graph;
pub mod memory;
mod pipe;
mod pool;
mod port;
mod processor;
mod routing;
mod sources;
mod stages;
mod trace;
mod unwind;

pub use adapters::{SimpleTransform, Sink, Transform};
pub use batch_size::BatchSizer;
pub use builder::{QueryPipelineBuilder, StreamKind};
pub use context::{ExecutionContext, Progress, ReadProgress};
pub use executor::{CompletedExecutor, PipelineExecutor, PullingExecutor, PushingExecutor, PushingInput, StepOutcome};
pub use graph::ProcessorProfile;
pub use headrace_columns::allocation_failure::fail_task;
pub use pipe::Pipe;
pub use pool::ThreadPool;
pub use port::{InputPort, OutputPort, Ports};
pub use processor::{Processor, Status};
pub use sources::{AsyncSource, Source};
pub use stages::Stages;
pub use trace::{PipelineTrace, PortChange, TraceEdge, TraceEvent};
pub use unwind::{catch_panic, catch_panics_in, lock};
