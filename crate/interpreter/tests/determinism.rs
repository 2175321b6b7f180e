//! A query's answer does not depend on the size of blocks, the number of threads, the optimizer or the parts.

mod support;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use support::Database;

const ROWS: &str = "SELECT number AS id, intHash32(number) % 5 AS few, intHash64(number % 9000) AS many, \
    if(number % 7 = 0, NULL, toInt16(intHash32(number) % 300) - 100) AS maybe, concat('w', toString(intHash32(number) % 400)) AS word, \
    toDate('2024-01-01') + intDiv(number, 500) AS day, (intHash32(number) % 1000) / 8 AS eighths";
const KEYS: [&str; 8] = ["few", "many", "maybe", "word", "day", "few, word", "maybe, many", "length(word), id % 3"];
const CONDITIONS: [&str; 8] = [
    "1",
    "few = 2",
    "maybe > 50 OR maybe IS NULL",
    "word LIKE '%7%' AND id > 300",
    "day BETWEEN '2024-01-05' AND '2024-01-20'",
    "word IN ('w1', 'w22') OR few < 1",
    "few != 0 AND intDiv(8, few) > 2",
    "id > 1000000",
];

fn queries() -> impl Strategy<Value = String> {
    (select(&KEYS[..]), select(&CONDITIONS[..]), select(&["", "DESC"][..]), 0..40u32, 0..7).prop_map(|(keys, condition, way, limit, shape)| {
        let rows = format!("FROM t WHERE {condition}");
        match shape {
            0 => format!("SELECT {keys}, count(), sum(eighths), min(word), uniqExact(few) {rows} GROUP BY {keys} ORDER BY ALL {way}"),
            1 => format!("SELECT id, word {rows} ORDER BY {keys} {way}, id LIMIT {limit} OFFSET 3"),
            2 => format!("SELECT id {rows} ORDER BY {keys} {way}, id"),
            3 => format!("SELECT DISTINCT {keys} {rows} ORDER BY ALL {way} LIMIT {limit}"),
            4 => format!("SELECT {keys} {rows} ORDER BY {keys} {way} LIMIT {limit} WITH TIES"),
            5 => format!("SELECT id, sum(maybe) OVER (PARTITION BY {keys} ORDER BY id {way} ROWS {limit} PRECEDING) {rows} ORDER BY id"),
            _ => format!("SELECT count(), sum(n), sum(t.id) FROM t FULL JOIN (SELECT id + {limit} AS n, word {rows}) AS s ON t.id = n AND t.word != s.word"),
        }
    })
}

fn filled(threads: usize, engine: &str, inserts: &[&str]) -> Database {
    let database = Database::new(threads);
    database.text(&format!("CREATE TABLE t ENGINE = {engine} AS {ROWS} FROM numbers(0)"));
    inserts.iter().for_each(|range| _ = database.text(&format!("INSERT INTO t {ROWS} FROM numbers({range})")));
    database
}

#[test]
fn any_block_size_and_thread_count_give_the_same_answer() {
    let plain = filled(1, "Memory", &["20000"]);
    let parallel = filled(4, "MergeTree ORDER BY (day, few)", &["0, 17000", "17000, 2500", "19500, 500"]);
    let config = Config { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    proptest!(config, |(sql in queries(), block_rows in select(&[13, 100, 1024, 5000, 65536][..]), threads in 1..=4)| {
        let expected = plain.text(&format!("{sql} SETTINGS query_plan_enable_optimizations = 0"));
        let found = parallel.text(&format!("{sql} SETTINGS max_block_size = {block_rows}, max_threads = {threads}"));
        prop_assert!(found == expected, "the answers differ");
    });
}
