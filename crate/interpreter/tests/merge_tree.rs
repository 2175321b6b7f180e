//! What a MergeTree table reads, and how it keeps its parts.

mod support;

use support::{Database, block_on, collect};

const GRANULE: u64 = 8192;

fn database() -> Database {
    let database = Database::new(2);
    database.text(
        "CREATE TABLE t (id UInt32, day Date, word String, noise UInt32) ENGINE = MergeTree ORDER BY id;
         INSERT INTO t SELECT 99999 - number AS id, toDate('2020-01-01') + intDiv(id, 100), toString(intDiv(id, 10000)), intHash32(id)
         FROM numbers(100000)",
    );
    database
}

#[track_caller]
fn check(database: &Database, sql: &str, answer: &str, most_granules: u64) {
    let mut call = database.call(sql);
    assert_eq!(String::from_utf8(block_on(collect(&mut call)).unwrap().bytes).unwrap(), answer);
    assert!(call.progress().get().rows <= most_granules * GRANULE, "{sql} read {} rows", call.progress().get().rows);
}

#[test]
fn granules_that_cannot_match_are_not_read() {
    let database = database();
    check(&database, "SELECT count() FROM t WHERE id = 50000 AND noise != 0", "1\n", 1);
    check(&database, "SELECT count() FROM t WHERE id IN (5, 99999) OR 10 > id", "11\n", 2);
    check(&database, "SELECT count() FROM t WHERE day >= '2022-09-26'", "100\n", 1);
    check(&database, "SELECT count() FROM t WHERE toYYYYMM(day) = 202001", "3100\n", 1);
    check(&database, "SELECT count() FROM t WHERE word = '3'", "10000\n", 2);
    check(&database, "SELECT count() FROM t WHERE id < 0", "0\n", 0);
}

#[test]
fn the_first_rows_by_key_take_a_granule_or_two() {
    let database = database();
    check(&database, "SELECT id FROM t ORDER BY id LIMIT 2", "0\n1\n", 2);
    check(&database, "SELECT id FROM t ORDER BY id DESC LIMIT 2", "99999\n99998\n", 2);
    check(&database, "SELECT id FROM t WHERE id % 2 = 0 ORDER BY id DESC, noise LIMIT 1", "99998\n", 2);
}

#[test]
fn small_parts_are_merged_as_they_arrive() {
    let database = database();
    (0..50).for_each(|id| _ = database.text(&format!("INSERT INTO t (id, word) VALUES ({id}, 'new')")));
    assert_eq!(database.text("SELECT count() < 10, max(rows), sum(rows) FROM system.parts"), "1\t100000\t100050\n");
    assert_eq!(database.text("SELECT word FROM t WHERE id = 49 ORDER BY id, word LIMIT 5"), "0\nnew\n");
    assert_eq!(database.text("OPTIMIZE TABLE t; SELECT groupArray(rows) FROM system.parts"), "[100050]\n");
}

#[test]
fn other_partitions_are_not_read() {
    let database = Database::new(1);
    database.text(
        "CREATE TABLE t (id UInt32) ENGINE = MergeTree PARTITION BY id % 10 ORDER BY ();
         INSERT INTO t SELECT number FROM numbers(80000)",
    );
    check(&database, "SELECT sum(id) FROM t WHERE id % 10 = 3", "319984000\n", 1);
}

#[test]
fn final_reads_only_the_keys_that_are_asked_for() {
    let database = Database::new(2);
    database.text(
        "CREATE TABLE t (id UInt32, value UInt32) ENGINE = ReplacingMergeTree ORDER BY id;
         INSERT INTO t SELECT number, 1 FROM numbers(100000); INSERT INTO t SELECT number * 3, 2 FROM numbers(20000)",
    );
    check(&database, "SELECT value FROM t FINAL WHERE id = 30000", "2\n", 2);
    assert_eq!(database.text("SELECT count(), sum(value), uniqExact(id) FROM t FINAL"), "100000\t120000\t100000\n");
}

#[test]
fn repetitive_strings_and_small_numbers_are_kept_narrow() {
    let database = Database::new(1);
    let bytes = database.text(
        "CREATE TABLE t ENGINE = Memory AS SELECT number % 200 AS small, repeat(toString(number % 9), 50) AS long FROM numbers(10000);
         SELECT total_bytes FROM system.tables",
    );
    assert!(bytes.trim().parse::<u32>().unwrap() < 21_000, "{bytes}");
}
