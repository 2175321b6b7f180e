//! A call to the engine, as the worker drives it.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use headrace_columns::Result;
use headrace_columns::modules;
use headrace_interpreter::Call;
use headrace_pipeline::{Progress, catch_panic};
use js_sys::{Array, Uint8Array};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::failure::{Failure, to_js};
use crate::output::Output;
use crate::packing::{self, PackedField};
use crate::trace::PackedTrace;

/// A call with its output so far.
struct Run {
    call: Call,
    output: Output,
    is_done: bool,
}

impl Run {
    /// Runs to the end, or to the next block of a stream.
    async fn advance(mut self) -> Result<Run> {
        while !self.is_done && !self.output.has_block() {
            match self.call.next().await? {
                Some(event) => self.output.accept(event)?,
                None => self.is_done = true,
            }
        }
        Ok(self)
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Counters {
    rows_read: f64,
    bytes_read: f64,
    total_rows: f64,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Reply {
    Output {
        is_done: bool,
        schema: Vec<PackedField>,
        #[serde(with = "serde_wasm_bindgen::preserve")]
        buffers: Array,
        #[serde(with = "serde_wasm_bindgen::preserve")]
        totals: JsValue,
        progress: Counters,
        peak_memory: f64,
        affected_rows: f64,
        trace: Option<Box<PackedTrace>>,
    },
    Failure {
        failure: Failure,
    },
}

/// Freeing it cancels the call.
#[wasm_bindgen]
pub struct Job {
    /// `None` once the call has ended.
    step: Option<Pin<Box<dyn Future<Output = Result<Run>>>>>,
    waker: Waker,
    progress: Arc<Progress>,
    sql: String,
}

// A panic in a job ends it, so no half-changed state is seen again.
impl std::panic::UnwindSafe for Job {}
impl std::panic::RefUnwindSafe for Job {}

impl Job {
    pub(crate) fn new(waker: Waker, call: Call, output: Output, sql: String) -> Job {
        let progress = call.progress();
        let step = Box::pin(Run { call, output, is_done: false }.advance());
        Job { step: Some(step), waker, progress, sql }
    }

    fn counters(&self) -> Counters {
        let read = self.progress.get();
        Counters { rows_read: read.rows as f64, bytes_read: read.bytes as f64, total_rows: read.total_rows as f64 }
    }

    fn hand_over(&mut self, mut run: Run) -> Reply {
        let copy_out = |bytes: Vec<u8>| JsValue::from(Uint8Array::from(&bytes[..]));
        let reply = Reply::Output {
            is_done: run.is_done,
            schema: packing::schema(&run.output.header),
            buffers: run.output.buffers.drain(..).map(copy_out).collect(),
            totals: run.output.totals.take().map_or(JsValue::UNDEFINED, copy_out),
            progress: self.counters(),
            peak_memory: run.call.peak_memory() as f64,
            affected_rows: self.progress.affected_rows() as f64,
            trace: run.call.take_trace().map(|trace| modules::Statements::run(|| Box::new(trace.into()))),
        };
        if !run.is_done {
            self.step = Some(Box::pin(run.advance()));
        }
        reply
    }
}

#[wasm_bindgen]
impl Job {
    /// Works for one time slice. Gives a reply, or `undefined` if the embedder is to be woken first.
    pub fn poll(&mut self) -> JsValue {
        let Some(mut step) = self.step.take() else { return JsValue::UNDEFINED };
        let polled = catch_panic(|| Ok(step.as_mut().poll(&mut Context::from_waker(&self.waker))?));
        match polled {
            Ok(Poll::Pending) => {
                self.step = Some(step);
                JsValue::UNDEFINED
            }
            Ok(Poll::Ready(run)) => to_js(&self.hand_over(run)),
            Err(error) => {
                drop(step);
                to_js(&Reply::Failure { failure: Failure::new(&error, &self.sql) })
            }
        }
    }

    /// When it must be polled, even if it has not asked to be woken.
    #[wasm_bindgen(js_name = timeLimit)]
    pub fn time_limit(&self) -> Option<f64> {
        self.progress.time_limit_ms()
    }

    pub fn progress(&self) -> JsValue {
        to_js(&self.counters())
    }
}
