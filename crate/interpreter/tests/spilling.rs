//! A query that spills gives the answer that it gives in memory.

mod support;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use support::Database;

const TABLE: &str = "CREATE TABLE t ENGINE = Memory AS SELECT number AS id, intHash32(number) % 5 AS few, \
    intHash64(number % 900) AS many, if(number % 7 = 0, NULL, toInt16(intHash32(number) % 300) - 100) AS maybe, \
    if(number % 400 < 300, NULL, number) AS sparse, concat('w', toString(intHash32(number) % 400)) AS word, \
    if(number % 2 = 0, 0.0, -0.0)::Float64 * (number % 3) AS zero, range(number % 4) AS list FROM numbers(1500)";
const KEYS: [&str; 8] = ["few", "many", "maybe", "word", "zero = 0", "list", "few, word", "sparse, few"];

fn assert_same_when_spilled(queries: impl Strategy<Value = String>, cases: u32) {
    let (plain, spilling) = (Database::standard(1), Database::standard(3));
    plain.text(TABLE);
    spilling.text(TABLE);
    let config = Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    proptest!(config, |(sql in queries, bytes in select(&[1, 3000, 20_000][..]), block in select(&[50, 400][..]), threads in 1..=3)| {
        let limits = ["group_by", "sort", "join"].map(|step| format!("max_bytes_before_external_{step} = {bytes}"));
        let settings = format!("{}, max_block_size = {block}, max_threads = {threads}", limits.join(", "));
        prop_assert!(spilling.text(&format!("{sql} SETTINGS {settings}")) == plain.text(&sql), "the answers differ");
    });
}

#[test]
fn grouping_and_sorting() {
    let queries = (select(&KEYS[..]), select(&["", "DESC"][..]), 0..8).prop_map(|(keys, way, shape)| match shape {
        0 => format!("SELECT {keys}, count(), avg(maybe), min(word), uniqExact(word), median(id) FROM t GROUP BY {keys} ORDER BY ALL"),
        1 => format!("SELECT {keys}, sum(id) FROM t GROUP BY ROLLUP ({keys}) ORDER BY ALL"),
        2 => format!("SELECT * FROM t ORDER BY {keys} {way}, id"),
        3 => format!("SELECT DISTINCT {keys} FROM (SELECT * FROM t ORDER BY id {way})"),
        4 => format!("SELECT id FROM t ORDER BY id {way} LIMIT 1, 2 BY {keys}"),
        5 => format!("SELECT * FROM (SELECT {keys} FROM t INTERSECT ALL SELECT {keys} FROM t WHERE id % 3 = 0) ORDER BY ALL"),
        6 => format!("SELECT * FROM (SELECT {keys} FROM t EXCEPT ALL SELECT {keys} FROM t WHERE id % 3 = 0) ORDER BY ALL"),
        _ => "SELECT count() FROM (SELECT zero FROM t GROUP BY zero)".into(),
    });
    assert_same_when_spilled(queries, 80);
}

#[test]
fn joins() {
    let kinds = select(&["INNER", "LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI", "RIGHT SEMI", "RIGHT ANTI"][..]);
    let conditions = select(
        &[
            "a.many = b.many",
            "a.maybe = b.id",
            "a.word = b.word AND a.id < b.id",
            "a.sparse IS NOT DISTINCT FROM b.sparse AND a.id % 50 = b.few",
            "a.zero = b.zero AND a.id < b.few",
            "a.id BETWEEN b.id AND b.id + 2",
            "a.id = b.maybe OR a.sparse = b.id",
        ][..],
    );
    let queries = (kinds, conditions).prop_map(|(kind, condition)| {
        let sums = match kind.split_once(' ') {
            Some(("LEFT", _)) => "sum(a.id)",
            Some(_) => "sum(b.id)",
            None => "sum(a.id), sum(b.id), sum(a.id * b.id), max(a.word || b.word)",
        };
        format!("SELECT count(), {sums} FROM t AS a {kind} JOIN (SELECT * FROM t WHERE id % 3 > 0) AS b ON {condition}")
    });
    assert_same_when_spilled(queries, 80);
}

#[test]
fn ranks() {
    let ranks = "rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w";
    let queries = (select(&["", "PARTITION BY id > 700", "PARTITION BY few"][..]), select(&KEYS[..])).prop_map(
        move |(partition, keys)| {
            let numbers =
                format!("row_number() OVER ({partition} ORDER BY id), ntile(7) OVER ({partition} ORDER BY id)");
            format!("SELECT {ranks}, {numbers} FROM t WINDOW w AS ({partition} ORDER BY {keys}) ORDER BY id")
        },
    );
    assert_same_when_spilled(queries, 24);
}

#[test]
fn window_frames() {
    let of_sets = &["count(*)", "count(sparse)", "sum(maybe)", "avg(sparse)", "avg(id)", "min(word)", "bit_xor(id)"];
    let of_positions = &[
        "first_value(sparse)",
        "first_value(sparse) IGNORE NULLS",
        "last_value(sparse) IGNORE NULLS",
        "nth_value(word, 70)",
        "lagInFrame(word, 2)",
        "lag(sparse, 60) IGNORE NULLS",
        "lead(word, few)",
    ];
    let ordered = prop_oneof![
        (select(&of_sets[..]), select(&["maybe", "few DESC", "sparse"][..]), select(&["RANGE", "GROUPS"][..])),
        (select([*of_sets, *of_positions].concat()), Just("id"), select(&["ROWS", "RANGE"][..])),
    ];
    let frames = select(
        &[
            "UNBOUNDED PRECEDING AND CURRENT ROW",
            "UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING",
            "UNBOUNDED PRECEDING AND 90 PRECEDING",
            "CURRENT ROW AND UNBOUNDED FOLLOWING",
            "90 FOLLOWING AND UNBOUNDED FOLLOWING",
            "2 PRECEDING AND 1 FOLLOWING",
            "120 PRECEDING AND 100 PRECEDING",
            "CURRENT ROW AND 150 FOLLOWING",
        ][..],
    );
    let exclusions = select(&["", "", "", "EXCLUDE CURRENT ROW", "EXCLUDE GROUP", "EXCLUDE TIES"][..]);
    let partitions = select(&["", "PARTITION BY id > 300"][..]);
    let queries = (ordered, frames, exclusions, partitions).prop_map(|((call, order, units), frame, exclusion, partition)| {
        format!("SELECT {call} OVER ({partition} ORDER BY {order} {units} BETWEEN {frame} {exclusion}), sum(id) OVER () FROM t ORDER BY id")
    });
    assert_same_when_spilled(queries, 160);
}
