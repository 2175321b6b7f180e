//! The bindings in a browser, driven as the worker drives them.

#![cfg(target_family = "wasm")]

use headrace_wasm::{Database, Job, finish_read};
use js_sys::{Array, Function, JSON, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

wasm_bindgen_test_configure!(run_in_browser);

fn js(expression: &str) -> JsValue {
    Function::new_no_args(&format!("return {expression}")).call0(&JsValue::NULL).unwrap()
}

fn get(object: &JsValue, key: &str) -> JsValue {
    Reflect::get(object, &key.into()).unwrap()
}

fn json(value: &JsValue) -> String {
    JSON::stringify(value).unwrap().into()
}

/// A database, and the embedder that records what it asks for.
fn open() -> (Database, JsValue) {
    let embedder = js("{
        woken: [], reads: [], released: [],
        now: () => Date.now(),
        wake(job) { this.woken.push(job) },
        read(...request) { this.reads.push(request) },
        abandon() {},
        release(file) { this.released.push(file) },
    }");
    (Database::new(embedder.clone().unchecked_into(), js("{ threads: 1, settings: [] }")).unwrap(), embedder)
}

fn start(database: &Database, sql: &str, mode: &str) -> Job {
    database.query(7, js(&format!("{{ sql: {sql:?}, mode: {mode:?}, settings: [], parameters: [] }}"))).unwrap()
}

fn reply(job: &mut Job) -> JsValue {
    (0..1000).map(|_| job.poll()).find(|reply| !reply.is_undefined()).expect("the job should reply")
}

fn bytes(reply: &JsValue) -> Vec<u8> {
    Array::from(&get(reply, "buffers")).iter().flat_map(|buffer| Uint8Array::from(buffer).to_vec()).collect()
}

#[wasm_bindgen_test]
fn packs_columns_in_padded_buffers() {
    let reply = reply(&mut start(&open().0, "SELECT 258 AS n, 'abc' AS s", "columns"));
    let layouts = Array::from(&get(&reply, "schema")).map(&mut |field, _, _| get(&field, "layout"));
    assert_eq!(json(&layouts), r#"[{"kind":"integer","width":2,"signed":false},{"kind":"text"}]"#);
    let [rows, number, offsets] = [1u64, 258, 3 << 32].map(u64::to_le_bytes);
    assert_eq!(bytes(&reply), [rows, number, offsets, *b"abc\0\0\0\0\0"].concat());
}

#[wasm_bindgen_test]
fn counts_the_position_of_an_error_in_utf16() {
    let failure = get(&reply(&mut start(&open().0, "SELECT '😀', nope", "columns")), "failure");
    assert_eq!(get(&failure, "type"), "UNKNOWN_IDENTIFIER");
    assert_eq!(json(&get(&failure, "span")), "[13,17]");
}

#[wasm_bindgen_test]
fn an_endless_job_gives_up_its_turn() {
    let (database, embedder) = open();
    let mut job = start(&database, "SELECT max(number) FROM system.numbers", "columns");
    assert!(job.poll().is_undefined());
    assert_eq!(json(&get(&embedder, "woken")), "[7]");
}

#[wasm_bindgen_test]
fn a_stream_replies_once_for_each_block() {
    let mut job = start(&open().0, "SELECT number FROM numbers(5) SETTINGS max_block_size = 3", "stream");
    let replies = [(); 3].map(|()| reply(&mut job));
    assert_eq!(replies.each_ref().map(|reply| bytes(reply).first().copied()), [Some(3), Some(2), None]);
    assert_eq!(replies.map(|reply| get(&reply, "isDone").is_truthy()), [false, false, true]);
}

/// Runs a query over a file of four bytes, and answers each read with `answer(id, offset, length)`.
fn read_file(answer: impl Fn(u32, usize, usize)) -> JsValue {
    let (database, embedder) = open();
    database.register_file("a.csv".into(), 3, 4.0);
    let mut job = start(&database, "SELECT sum(n) FROM file('a.csv', 'CSV', 'n UInt8')", "formatted");
    let reads: Array = get(&embedder, "reads").unchecked_into();
    let reply = (0..1000).find_map(|_| {
        while reads.length() > 0 {
            let request: Vec<f64> = Array::from(&reads.shift()).iter().filter_map(|part| part.as_f64()).collect();
            answer(request[0] as u32, request[2] as usize, request[3] as usize);
        }
        Some(job.poll()).filter(|reply| !reply.is_undefined())
    });
    database.unregister_file("a.csv".into());
    assert_eq!(json(&get(&embedder, "released")), "[3]");
    reply.expect("the job should reply")
}

#[wasm_bindgen_test]
fn reads_a_file_through_the_embedder() {
    let reply = read_file(|read, offset, length| finish_read(read, Some(b"1\n2\n"[offset..][..length].into()), None));
    assert_eq!(bytes(&reply), b"3\n");
}

#[wasm_bindgen_test]
fn a_failed_read_fails_the_query() {
    let reply = read_file(|read, _, _| finish_read(read, None, Some("it has changed".into())));
    assert_eq!(get(&get(&reply, "failure"), "type"), "CANNOT_READ_ALL_DATA");
}
