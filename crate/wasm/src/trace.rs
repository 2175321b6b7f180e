//! A query's trace, as web/src/client/trace.ts reads it.

use headrace_interpreter::QueryTrace;
use headrace_pipeline::{PortChange, Status, TraceEvent};
use js_sys::Float64Array;
use serde::Serialize;

/// Name, description, parent, and the name and type of each column.
type PackedStep = (&'static str, String, Option<usize>, Vec<(String, String)>);
/// Name, step, work calls, busy time and threads.
type PackedProcessor = (&'static str, Option<usize>, f64, f64, Vec<usize>);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PackedTrace {
    steps: Vec<PackedStep>,
    processors: Vec<PackedProcessor>,
    /// Producer, consumer and rows.
    edges: Vec<(usize, usize, f64)>,
    /// Five numbers for each, because an object apiece would take longer to send than most queries take to run.
    #[serde(with = "serde_wasm_bindgen::preserve")]
    events: Float64Array,
    is_truncated: bool,
}

fn pack_event(event: TraceEvent, origin_ms: f64) -> [f64; 5] {
    match event {
        TraceEvent::Prepare { node, status } => {
            let status = match status {
                Status::NeedData => 0.0,
                Status::PortFull => 1.0,
                Status::Finished => 2.0,
                Status::Ready => 3.0,
                Status::Async => 4.0,
                Status::ExpandPipeline => 5.0,
            };
            [0.0, node as f64, status, 0.0, 0.0]
        }
        TraceEvent::Work { node, thread, started_ms, busy_ms } => {
            // The threads' clocks agree only to within their resolution.
            [1.0, node as f64, thread as f64, (started_ms - origin_ms).max(0.0), busy_ms]
        }
        TraceEvent::Port { edge, change, rows } => {
            let kind = match change {
                PortChange::Need => 2.0,
                PortChange::Unneed => 3.0,
                PortChange::Push => 4.0,
                PortChange::Pull => 5.0,
                PortChange::Close => 6.0,
                PortChange::Finish => 7.0,
            };
            [kind, edge as f64, rows as f64, 0.0, 0.0]
        }
    }
}

impl From<QueryTrace> for PackedTrace {
    fn from(QueryTrace { steps, pipeline }: QueryTrace) -> PackedTrace {
        let steps = steps.into_iter().map(|step| {
            let columns = step.header.iter().map(|field| (field.name.to_string(), field.data_type.to_string()));
            (step.name, step.description, step.parent, columns.collect())
        });
        let processors = pipeline.processors.iter().map(|processor| {
            let threads = (0..64).filter(|thread| processor.threads >> thread & 1 == 1).collect();
            (processor.name, processor.step, processor.work_calls as f64, processor.busy_ms, threads)
        });
        let events: Vec<f64> =
            pipeline.events.iter().flat_map(|&event| pack_event(event, pipeline.started_ms)).collect();
        PackedTrace {
            steps: steps.collect(),
            processors: processors.collect(),
            edges: pipeline.edges.iter().map(|edge| (edge.producer, edge.consumer, edge.rows as f64)).collect(),
            events: Float64Array::from(&events[..]),
            is_truncated: pipeline.is_truncated,
        }
    }
}
