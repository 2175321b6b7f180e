//! The engine's host: the clock, registered files and wakers, on top of each thread's [`Embedder`].

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};

use headrace_columns::host::{DiskFile, File, Host, PendingFile, PendingRead, Response};
use headrace_columns::{Error, Result, codes, error, modules};
use headrace_pipeline::memory::without_limit;
use headrace_pipeline::{catch_panic, lock};
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use crate::disk::WorkerFile;
use crate::embedder::{Embedder, with_embedder};

pub fn job_waker(job: u32, session: f64) -> Waker {
    struct JobWaker(u32, f64);
    impl Wake for JobWaker {
        fn wake(self: Arc<Self>) {
            with_embedder(|embedder| embedder.wake(self.0, self.1));
        }
    }
    Arc::new(JobWaker(job, session)).into()
}

/// Each session has its own.
pub struct WorkerHost {
    /// The embedder's number for the session.
    pub session: f64,
    temporary: Option<Arc<dyn DiskFile>>,
    files: Mutex<BTreeMap<String, Arc<RegisteredFile>>>,
}

impl WorkerHost {
    pub fn new(temporary_file: Option<i32>) -> WorkerHost {
        let temporary = temporary_file.map(|file| Arc::new(WorkerFile(file)) as Arc<dyn DiskFile>);
        WorkerHost { session: 0.0, temporary, files: Mutex::default() }
    }

    pub fn for_session(&self, session: f64) -> WorkerHost {
        WorkerHost { session, temporary: self.temporary.clone(), files: Mutex::default() }
    }

    pub fn register_file(&self, name: String, id: u32, size: u64) {
        lock(&self.files).insert(name, Arc::new(RegisteredFile { id, size }));
    }

    pub fn unregister_file(&self, name: &str) {
        lock(&self.files).remove(name);
    }
}

impl Host for WorkerHost {
    fn now_ms(&self) -> f64 {
        with_embedder(Embedder::now)
    }

    fn random_seed(&self) -> u64 {
        let half = || (js_sys::Math::random() * 2f64.powi(32)) as u64;
        half() << 32 | half()
    }

    fn load_module(&self, name: &str) -> Result<Box<dyn PendingRead>> {
        let read = Box::new(Read::new());
        with_embedder(|embedder| embedder.load_module(read.0, name));
        Ok(read)
    }

    fn normalized(&self, text: &str, form: &str) -> Result<String> {
        Ok(without_limit(|| js_sys::JsString::from(text).normalize(form).into()))
    }

    fn collation_ranks(&self, texts: &[&str], locale: &str) -> Result<Vec<u32>> {
        modules::Statements::run(|| crate::collation::ranks(texts, locale))
    }

    fn file(&self, name: &str) -> Result<Arc<dyn File>> {
        let files = lock(&self.files);
        match files.get(name) {
            Some(file) => Ok(file.clone()),
            None => Err(error!(FILE_DOESNT_EXIST, "No file named {name} was given to registerFile()")
                .suggest(name, files.keys().map(String::as_str))),
        }
    }

    fn file_names(&self) -> Vec<String> {
        lock(&self.files).keys().cloned().collect()
    }

    fn url(&self, url: &str) -> Result<PendingFile> {
        let mut read = Read::new();
        with_embedder(|embedder| embedder.open(read.0, url, self.session));
        Ok(Box::pin(async move {
            std::future::poll_fn(|context| read.poll(context)).await?;
            Ok(lock(&READS).get_mut(&read.0).and_then(|state| state.opened.take()).expect("an answer has its file"))
        }))
    }

    fn remote(&self, url: &str, sql: &str) -> Result<Box<dyn Response>> {
        let file = RegisteredFile { id: with_embedder(|embedder| embedder.remote(url, sql, self.session)), size: 0 };
        Ok(Box::new(file))
    }

    fn temporary_file(&self) -> Option<Arc<dyn DiskFile>> {
        self.temporary.clone()
    }
}

/// A query that has begun to read a file keeps it, even if its name is registered again.
pub struct RegisteredFile {
    pub id: u32,
    /// JavaScript gives a stream's as `Infinity`, which becomes `UNKNOWN_SIZE`.
    pub size: u64,
}

impl Drop for RegisteredFile {
    fn drop(&mut self) {
        with_embedder(|embedder| embedder.release(self.id));
    }
}

#[derive(Default)]
struct ReadState {
    is_answered: bool,
    outcome: Option<Result<Vec<u8>>>,
    opened: Option<Arc<dyn File>>,
    waker: Option<Waker>,
}

static READS: Mutex<BTreeMap<u32, ReadState>> = Mutex::new(BTreeMap::new());

struct Read(u32);

impl Read {
    fn new() -> Read {
        static NEXT_ID: AtomicU32 = AtomicU32::new(0);
        let read = Read(NEXT_ID.fetch_add(1, Relaxed));
        without_limit(|| lock(&READS).insert(read.0, ReadState::default()));
        read
    }
}

impl File for RegisteredFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn read(&self, offset: u64, length: usize) -> Box<dyn PendingRead> {
        let read = Box::new(Read::new());
        let length = self.size.saturating_sub(offset).min(length as u64);
        with_embedder(|embedder| embedder.read(read.0, self.id, offset as f64, length as u32));
        read
    }
}

impl Response for RegisteredFile {
    fn next_piece(&self) -> Box<dyn PendingRead> {
        self.read(0, 0)
    }
}

impl PendingRead for Read {
    fn poll(&mut self, context: &mut Context<'_>) -> Poll<Result<Vec<u8>>> {
        let mut reads = lock(&READS);
        let state = reads.get_mut(&self.0).expect("a read has its state until it is dropped");
        state.waker = Some(context.waker().clone());
        state.outcome.take().map_or(Poll::Pending, Poll::Ready)
    }
}

impl Drop for Read {
    fn drop(&mut self) {
        let state = lock(&READS).remove(&self.0);
        if state.is_some_and(|state| !state.is_answered) {
            with_embedder(|embedder| embedder.abandon(self.0));
        }
    }
}

/// Answers [`Embedder`]'s `read`, with the bytes or else with what went wrong.
#[wasm_bindgen(js_name = finishRead)]
pub fn finish_read(read: u32, bytes: Option<Uint8Array>, problem: Option<String>) {
    let outcome = catch_panic(|| match bytes {
        Some(bytes) => Ok(bytes.to_vec()),
        None => Err(error!(CANNOT_READ_ALL_DATA, "Cannot read the file: {}", problem.unwrap_or_default())),
    });
    answer(read, outcome, None);
}

/// Answers [`Embedder`]'s `read` with a server's error, under its own code if the engine has that too.
#[wasm_bindgen(js_name = failRead)]
pub fn fail_read(read: u32, code: u16, message: String) {
    let code = codes::numbered(code).unwrap_or(codes::RECEIVED_ERROR_FROM_REMOTE_IO_SERVER);
    without_limit(|| answer(read, Err(Error::new(code, format_args!("{message}"))), None));
}

/// Answers [`Embedder`]'s `open`, with the file's number and size or else with what went wrong.
#[wasm_bindgen(js_name = finishOpen)]
pub fn finish_open(read: u32, id: u32, size: f64, problem: Option<String>, is_denied: bool) {
    without_limit(|| match problem {
        Some(problem) if is_denied => answer(read, Err(error!(ACCESS_DENIED, "{problem}")), None),
        Some(problem) => answer(read, Err(error!(RECEIVED_ERROR_FROM_REMOTE_IO_SERVER, "{problem}")), None),
        None => answer(read, Ok(Vec::new()), Some(Arc::new(RegisteredFile { id, size: size as u64 }))),
    });
}

fn answer(read: u32, outcome: Result<Vec<u8>>, opened: Option<Arc<dyn File>>) {
    let waker = lock(&READS).get_mut(&read).and_then(|state| {
        (state.is_answered, state.outcome, state.opened) = (true, Some(outcome), opened);
        state.waker.take()
    });
    waker.into_iter().for_each(Waker::wake);
}
