//! The engine as an object in JavaScript.

use std::rc::Rc;
use std::sync::Arc;
use std::task::Waker;

use headrace_columns::host::{DiskFile, File};
use headrace_columns::{Result, error};
use headrace_interpreter::{Engine, FileSlice, Load, NamedFile, Opening, PersistentFiles, Request};
use headrace_pipeline::{catch_panic, memory};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

use crate::disk::WorkerFile;
use crate::embedder::{Embedder, set_embedder};
use crate::failure::{Failure, to_js};
use crate::host::{RegisteredFile, WorkerHost, job_waker};
use crate::input::{EncodedParameters, EncodedRows};
use crate::job::Job;
use crate::modules::POOL;
use crate::output::{Mode, Output};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Options {
    threads: usize,
    memory_limit: Option<f64>,
    temporary_file: Option<i32>,
    settings: Vec<(String, String)>,
}

#[derive(Deserialize)]
struct Query {
    sql: String,
    mode: Mode,
    format: Option<String>,
    settings: Vec<(String, String)>,
    parameters: EncodedParameters,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Loading {
    table: String,
    files: Vec<LoadedFile>,
    is_list: bool,
    replaces: bool,
    format: Option<String>,
    settings: Vec<(String, String)>,
}

#[derive(Deserialize)]
struct LoadedFile {
    name: String,
    /// The position of its contents among those of the call.
    contents: usize,
    /// Its start and size, where several files share their contents.
    range: Option<(f64, f64)>,
}

pub(crate) fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T> {
    // The bindings trap, and do not unwind, if the room for a string is refused.
    memory::without_limit(|| serde_wasm_bindgen::from_value(value))
        .map_err(|problem| error!(BAD_ARGUMENTS, "Bad arguments: {problem}"))
}

/// A failure is thrown as a plain object.
pub(crate) fn guarded<T>(task: impl FnOnce() -> Result<T>) -> Result<T, JsValue> {
    catch_panic(task).map_err(|error| to_js(&Failure::new(&error, "")))
}

/// One session of a database.
#[wasm_bindgen]
pub struct Database {
    pub(crate) engine: Engine,
    pub(crate) host: Arc<WorkerHost>,
}

// The engine commits a statement wholly or not at all, so a panic leaves it usable.
impl std::panic::UnwindSafe for Database {}
impl std::panic::RefUnwindSafe for Database {}

impl Database {
    fn waker(&self, id: u32) -> Waker {
        job_waker(id, self.host.session)
    }
}

#[wasm_bindgen]
impl Database {
    #[wasm_bindgen(constructor)]
    pub fn new(embedder: Embedder, options: JsValue) -> Result<Database, JsValue> {
        crate::install_hooks();
        set_embedder(embedder);
        guarded(|| {
            let options: Options = from_js(options)?;
            let host = Arc::new(WorkerHost::new(options.temporary_file));
            let engine = Engine::new(host.clone(), POOL.clone(), options.threads, &options.settings)?;
            memory::set_limit(options.memory_limit.map(|bytes| bytes as u64));
            Ok(Database { engine, host })
        })
    }

    /// `id` is the number by which the job asks to be woken.
    pub fn query(&self, id: u32, query: JsValue) -> Result<Job, JsValue> {
        guarded(|| {
            let Query { sql, mode, format, settings, parameters } = from_js(query)?;
            let output = Output::new(mode, format);
            let request = Request {
                sql: sql.clone(),
                parameters: Some(Rc::new(parameters)),
                settings,
                format: output.usual_format(),
            };
            Ok(Job::new(self.waker(id), self.engine.numbered(id).query(request), output, sql))
        })
    }

    /// Ends when a commit has changed what the query would read.
    #[wasm_bindgen(js_name = nextChange)]
    pub fn next_change(&self, id: u32, query: JsValue) -> Result<Job, JsValue> {
        guarded(|| {
            let Query { sql, settings, parameters, .. } = from_js(query)?;
            let call =
                self.engine.next_change(Request { sql, parameters: Some(Rc::new(parameters)), settings, format: None });
            Ok(Job::new(self.waker(id), call, Output::new(Mode::Discard, None), String::new()))
        })
    }

    pub fn save(&self, id: u32) -> Result<Job, JsValue> {
        guarded(|| {
            Ok(Job::new(self.waker(id), self.engine.save(), Output::new(Mode::FormattedStream, None), String::new()))
        })
    }

    /// `store` is empty, or has the files of a persistent database: its two logs and its data.
    pub fn restore(&self, id: u32, from: Option<i32>, store: &[i32]) -> Result<Job, JsValue> {
        guarded(|| {
            let file = |number: i32| Arc::new(WorkerFile(number)) as Arc<dyn DiskFile>;
            let files = |&[a, b, data]: &[i32; 3]| PersistentFiles { logs: [a, b].map(file), data: file(data) };
            let opening = Opening { from: from.map(file), persist: store.first_chunk().map(files) };
            Ok(Job::new(
                self.waker(id),
                self.engine.numbered(id).open(opening),
                Output::new(Mode::Discard, None),
                String::new(),
            ))
        })
    }

    pub fn insert(&self, id: u32, table: String, rows: JsValue) -> Result<Job, JsValue> {
        guarded(|| {
            let call = self.engine.numbered(id).insert(&table, Box::new(from_js::<EncodedRows>(rows)?));
            Ok(Job::new(self.waker(id), call, Output::new(Mode::Columns, None), String::new()))
        })
    }

    /// `contents` has the number and the size of each thing that the files are read from.
    pub fn load(&self, id: u32, contents: JsValue, loading: JsValue) -> Result<Job, JsValue> {
        guarded(|| {
            let registered =
                |(id, size): (u32, f64)| Arc::new(RegisteredFile { id, size: size as u64 }) as Arc<dyn File>;
            let contents: Vec<Arc<dyn File>> =
                from_js::<Vec<(u32, f64)>>(contents)?.into_iter().map(registered).collect();
            let Loading { table, files, is_list, replaces, format, settings } = from_js(loading)?;
            let named = |LoadedFile { name, contents: at, range }| match range {
                Some((start, size)) => {
                    NamedFile { name, file: Arc::new(FileSlice::new(contents[at].clone(), start as u64, size as u64)) }
                }
                None => NamedFile { name, file: contents[at].clone() },
            };
            let load = Load { files: files.into_iter().map(named).collect(), is_list, format, replaces };
            let call = self.engine.numbered(id).load(&table, load, settings);
            Ok(Job::new(self.waker(id), call, Output::new(Mode::Columns, None), String::new()))
        })
    }

    #[wasm_bindgen(js_name = registerFile)]
    pub fn register_file(&self, name: String, file: u32, size: f64) {
        self.host.register_file(name, file, size as u64);
    }

    #[wasm_bindgen(js_name = unregisterFile)]
    pub fn unregister_file(&self, name: String) {
        self.host.unregister_file(&name);
    }
}
