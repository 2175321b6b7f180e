//! Chunks from an `async fn`, for processors whose work on spilled rows reads best as plain loops.

use std::sync::{Arc, Mutex};

use headrace_columns::slices::{Effort, Sliced};
use headrace_columns::{Chunk, Result};
use headrace_pipeline::lock;

/// The function's end of a [`Producer`].
#[derive(Default)]
pub(crate) struct Outbox {
    chunk: Arc<Mutex<Chunk>>,
    pub effort: Effort,
}

impl Outbox {
    /// Pauses until the chunk has been passed on.
    pub async fn give(&mut self, chunk: Chunk) {
        *lock(&self.chunk) = chunk;
        self.effort.spend(usize::MAX).await;
    }

    /// Reads a page, and pauses if enough have been read for one slice.
    pub async fn read(&mut self, page: &super::Page) -> Result<Chunk> {
        self.effort.spend(2 * page.rows + page.bytes / 32).await;
        page.read()
    }
}

/// The default gives no chunks.
#[derive(Default)]
pub(crate) struct Producer {
    work: Option<Sliced<Result<()>>>,
    chunk: Arc<Mutex<Chunk>>,
}

impl Producer {
    pub fn new<F>(work: impl FnOnce(Outbox) -> F) -> Producer
    where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        let outbox = Outbox::default();
        Producer { chunk: outbox.chunk.clone(), work: Some(Sliced::new(work(outbox))) }
    }

    /// As [`Transform::generate`](headrace_pipeline::Transform::generate): an empty chunk means "call again".
    pub fn generate(&mut self) -> Result<Option<Chunk>> {
        let Some(work) = &mut self.work else { return Ok(None) };
        let Some(outcome) = work.step() else { return Ok(Some(std::mem::take(&mut lock(&self.chunk)))) };
        self.work = None;
        outcome.map(|()| None)
    }
}
