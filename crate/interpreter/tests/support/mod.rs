//! A database on native threads, for tests.
#![allow(dead_code)]

pub mod disk;
mod temporary;

use std::collections::HashMap;
use std::pin::pin;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::SystemTime;

use headrace_columns::host::{DiskFile, File, Host};
use headrace_columns::{Header, Result, Settings, error};
use headrace_formats::{MemoryFile, output_format};
use headrace_interpreter::{Call, Engine, Event, Load, NamedFile, Request};
use headrace_pipeline::ThreadPool;

#[derive(Default)]
pub struct NativeHost {
    files: Mutex<HashMap<String, Arc<dyn File>>>,
    seeds: AtomicU64,
    temporary: OnceLock<Option<Arc<dyn DiskFile>>>,
}

impl Host for NativeHost {
    fn now_ms(&self) -> f64 {
        SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs_f64() * 1000.0
    }

    fn random_seed(&self) -> u64 {
        // Not by the step of the generator, or each block would repeat the numbers of the one before.
        (self.seeds.fetch_add(1, Ordering::Relaxed) + 1).wrapping_mul(0xd134_2543_de82_ef95)
    }

    fn normalized(&self, text: &str, form: &str) -> Result<String> {
        use unicode_normalization::UnicodeNormalization;
        Ok(match form {
            "NFC" => text.nfc().collect(),
            "NFD" => text.nfd().collect(),
            "NFKC" => text.nfkc().collect(),
            _ => text.nfkd().collect(),
        })
    }

    fn temporary_file(&self) -> Option<Arc<dyn DiskFile>> {
        self.temporary.get_or_init(|| Some(Arc::new(temporary::TemporaryFile::create().ok()?))).clone()
    }

    fn file_names(&self) -> Vec<String> {
        self.files.lock().unwrap().keys().cloned().collect()
    }

    fn file(&self, name: &str) -> Result<Arc<dyn File>> {
        self.files
            .lock()
            .unwrap()
            .get(name)
            .cloned()
            .ok_or_else(|| error!(FILE_DOESNT_EXIST, "There is no file {name}"))
    }
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    let mut future = pin!(future);
    let waker = Waker::from(Arc::new(Unpark(thread::current())));
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(value) => return value,
            Poll::Pending => thread::park(),
        }
    }
}

/// The last result of a call.
#[derive(Default)]
pub struct Output {
    pub header: Option<Header>,
    pub has_format: bool,
    pub bytes: Vec<u8>,
}

/// In TSV, unless the statement names a format.
pub async fn collect(call: &mut Call) -> Result<Output> {
    collect_as(call, "TSV").await
}

pub async fn collect_as(call: &mut Call, default_format: &str) -> Result<Output> {
    let mut writer = output_format("Null", &Header::default(), &Settings::clickhouse())?;
    let mut output = Output::default();
    while let Some(event) = call.next().await? {
        match event {
            Event::Start { header, format, settings, .. } => {
                // Only a named format is an export. Otherwise the values are wanted as they are.
                let output_format_escape_formulas = settings.output_format_escape_formulas && format.is_some();
                let settings = Settings { output_format_escape_formulas, ..(*settings).clone() };
                writer = output_format(format.as_deref().unwrap_or(default_format), &header, &settings)?;
                output = Output { header: Some(header), has_format: format.is_some(), bytes: Vec::new() };
                writer.prefix(&mut output.bytes)?;
            }
            Event::Rows(chunk) => writer.chunk(&chunk, &mut output.bytes)?,
            Event::Totals(chunk) => writer.totals(&chunk, &mut output.bytes)?,
            Event::Bytes(bytes) => output.bytes.extend(bytes),
            Event::End => writer.suffix(&mut output.bytes)?,
        }
    }
    Ok(output)
}

pub struct Database {
    pub engine: Engine,
    host: Arc<NativeHost>,
    pool: Arc<ThreadPool>,
}

impl Database {
    /// One in ClickHouse's dialect.
    pub fn new(threads: usize) -> Database {
        let database = Database::standard(threads);
        database.text("SET dialect = 'clickhouse'");
        database
    }

    /// One with default settings.
    pub fn standard(threads: usize) -> Database {
        let host = Arc::<NativeHost>::default();
        let pool = ThreadPool::new();
        for pool in vec![pool.clone(); threads - 1] {
            thread::Builder::new().stack_size(32 << 20).spawn(move || pool.run_worker()).unwrap();
        }
        Database { engine: Engine::new(host.clone(), pool.clone(), threads, &[]).unwrap(), host, pool }
    }

    pub fn host(&self) -> &NativeHost {
        &self.host
    }

    pub fn register_file(&self, name: &str, bytes: impl Into<Vec<u8>>) {
        self.host.files.lock().unwrap().insert(name.into(), Arc::new(MemoryFile::new(bytes.into())));
    }

    /// Gives the rows that were added and skipped, as TSV.
    pub fn load(
        &self,
        table: &str,
        name: &str,
        bytes: impl Into<Vec<u8>>,
        settings: &[(&str, &str)],
    ) -> Result<String> {
        let file = NamedFile { name: name.into(), file: Arc::new(MemoryFile::new(bytes.into())) };
        self.run_load(table, Load { files: vec![file], is_list: false, format: None, replaces: false }, settings)
    }

    pub fn run_load(&self, table: &str, load: Load, settings: &[(&str, &str)]) -> Result<String> {
        let settings = settings.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        let output = block_on(collect(&mut self.engine.load(table, load, settings)))?;
        Ok(String::from_utf8_lossy(&output.bytes).into())
    }

    pub fn call(&self, sql: &str) -> Call {
        self.engine.query(Request { sql: sql.into(), ..Request::default() })
    }

    pub fn run(&self, sql: &str) -> Result<Output> {
        block_on(collect(&mut self.call(sql)))
    }

    #[track_caller]
    pub fn text(&self, sql: &str) -> String {
        match self.run(sql) {
            Ok(output) => String::from_utf8_lossy(&output.bytes).into(),
            Err(error) => panic!("{sql}\n{error}"),
        }
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        self.pool.shut_down();
    }
}

/// Numbers from a seed.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }
}
