//! The JavaScript object through which each thread reaches the clock, files and the network.

use std::cell::RefCell;

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// No method may call back into the engine before it returns. A pool worker's passes its calls on to the engine's.
    pub type Embedder;

    #[wasm_bindgen(method)]
    pub fn now(this: &Embedder) -> f64;

    /// Asks for a job to be polled.
    #[wasm_bindgen(method)]
    pub fn wake(this: &Embedder, job: u32, session: f64);

    /// Asks for bytes, which come through `finishRead`.
    #[wasm_bindgen(method)]
    pub fn read(this: &Embedder, read: u32, file: u32, offset: f64, length: u32);

    /// Nothing waits for this read any more.
    #[wasm_bindgen(method)]
    pub fn abandon(this: &Embedder, read: u32);

    /// Asks for a file on a server, which comes through `finishOpen`. Only the engine's own thread calls it.
    #[wasm_bindgen(method)]
    pub fn open(this: &Embedder, read: u32, url: &str, session: f64);

    /// Numbers a query for a server, whose answer is then read as a file is, but piece after piece.
    #[wasm_bindgen(method)]
    pub fn remote(this: &Embedder, url: &str, sql: &str, session: f64) -> u32;

    /// Asks for one of the engine's modules. The answer comes as that of a read does.
    #[wasm_bindgen(method, js_name = loadModule)]
    pub fn load_module(this: &Embedder, read: u32, name: &str);

    /// Nothing will read this file again.
    #[wasm_bindgen(method)]
    pub fn release(this: &Embedder, file: u32);

    /// Does something to a file on the device, with the bytes at this address, and waits. It gives a size or 0.
    #[wasm_bindgen(method, catch)]
    pub fn disk(
        this: &Embedder,
        operation: u8,
        file: i32,
        offset: f64,
        address: usize,
        length: usize,
    ) -> Result<f64, Problem>;
}

#[wasm_bindgen]
extern "C" {
    /// An error of the platform.
    pub type Problem;

    #[wasm_bindgen(method, getter)]
    pub fn name(this: &Problem) -> String;

    #[wasm_bindgen(method, getter)]
    pub fn code(this: &Problem) -> JsValue;

    #[wasm_bindgen(method, getter)]
    pub fn message(this: &Problem) -> String;
}

thread_local! {
    static EMBEDDER: RefCell<Option<Embedder>> = const { RefCell::new(None) };
}

pub fn set_embedder(embedder: Embedder) {
    EMBEDDER.set(Some(embedder));
}

pub fn with_embedder<T>(call: impl FnOnce(&Embedder) -> T) -> T {
    EMBEDDER.with_borrow(|embedder| call(embedder.as_ref().expect("each thread starts by setting its embedder")))
}
