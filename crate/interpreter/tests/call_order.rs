//! Calls that overlap: each sees what was made before it, and nothing that was made after.

mod support;

use std::pin::pin;
use std::task::{Context, Waker};

use headrace_interpreter::{Call, Request};
use support::{Database, block_on, collect};

const ENDLESS_INSERT: &str = "INSERT INTO t SELECT 1 FROM system.numbers WHERE ignore(number)";

fn database() -> Database {
    let database = Database::new(1);
    database
        .text("CREATE TABLE t (a UInt8) ENGINE = Memory; CREATE TABLE other AS t; CREATE VIEW v AS SELECT * FROM t");
    database
}

fn is_waiting(call: &mut Call) -> bool {
    pin!(call.next()).poll(&mut Context::from_waker(Waker::noop())).is_pending()
}

fn text(call: &mut Call) -> String {
    String::from_utf8(block_on(collect(call)).unwrap().bytes).unwrap()
}

#[test]
fn a_read_waits_for_earlier_writes_to_its_tables_only() {
    let database = database();
    let mut insert = database.call("INSERT INTO t VALUES (7)");
    let mut through_view = database.call("SELECT * FROM v");
    assert!(is_waiting(&mut through_view));
    assert_eq!(database.text("SELECT count() FROM other"), "0\n");
    text(&mut insert);
    assert_eq!(text(&mut through_view), "7\n");
}

#[test]
fn a_read_does_not_see_or_hold_up_later_writes() {
    let database = database();
    let mut read = database.call("SELECT count(), timezone() FROM t");
    database.text("INSERT INTO t VALUES (1); DROP TABLE t; SET session_timezone = 'Asia/Tokyo'");
    assert_eq!(text(&mut read), "0\tUTC\n");
}

#[test]
fn a_cancelled_write_leaves_the_queue_and_no_rows() {
    let database = database();
    let mut endless = database.call(ENDLESS_INSERT);
    let mut next = database.call("INSERT INTO t VALUES (2); SELECT * FROM t");
    assert!(is_waiting(&mut endless) && is_waiting(&mut next));
    drop(endless);
    assert_eq!(text(&mut next), "2\n");
}

#[test]
fn a_script_keeps_the_statements_before_its_first_error() {
    let database = database();
    for (broken, error) in [("SELEC 1", "SYNTAX_ERROR"), ("SELECT throwIf(1)", "FUNCTION_THROW_IF_VALUE_IS_NON_ZERO")] {
        let outcome = database.run(&format!("INSERT INTO t VALUES (1); {broken}; INSERT INTO t VALUES (9)"));
        assert_eq!(outcome.err().unwrap().code().name, error);
    }
    assert_eq!(database.text("SELECT * FROM t"), "1\n1\n");
}

#[test]
fn calls_wait_for_what_materialized_views_write() {
    let database = database();
    database.text("CREATE MATERIALIZED VIEW copy TO other AS SELECT a + 1 AS a FROM t");
    let mut calls = [
        "INSERT INTO t VALUES (1)",
        "INSERT INTO other VALUES (5)",
        "INSERT INTO t VALUES (8)",
        "SELECT groupArray(a) FROM copy",
    ]
    .map(|sql| database.call(sql));
    assert!(calls[1..].iter_mut().all(is_waiting));
    assert_eq!(calls.each_mut().map(text)[3], "[2,5,9]\n");
}

#[test]
fn a_running_query_keeps_its_rows_through_every_change() {
    let database = database();
    database.text("INSERT INTO t VALUES (1), (2); INSERT INTO other VALUES (9)");
    let mut read = database.call("SELECT * FROM t");
    database.text("UPDATE t SET a = 3 WHERE a = 1; DELETE FROM t WHERE a = 2; ALTER TABLE t ADD COLUMN b String; EXCHANGE TABLES t AND other");
    assert_eq!(text(&mut read), "1\n2\n");
    assert_eq!(database.text("SELECT * FROM other"), "3\t\n");
}

#[test]
fn a_watcher_wakes_for_the_tables_that_its_query_reaches() {
    let database = database();
    database.text("CREATE TABLE source AS t; CREATE MATERIALIZED VIEW copy TO t AS SELECT * FROM source");
    let mut change = database.engine.next_change(Request { sql: "SELECT * FROM v".into(), ..Request::default() });
    assert!(is_waiting(&mut change));
    database.text("INSERT INTO other VALUES (1)");
    assert!(database.run("INSERT INTO t SELECT throwIf(1)").is_err());
    assert!(is_waiting(&mut change));
    database.text("INSERT INTO source VALUES (1)");
    assert!(!is_waiting(&mut change));
}

#[test]
fn a_call_is_parsed_in_the_dialect_that_earlier_calls_leave() {
    const LENGTH: &str = r"SELECT octet_length('\n')";
    let database = Database::standard(1);
    assert_eq!(database.text(&format!("SET dialect = 'clickhouse'; {LENGTH}")), "1\n");
    let mut set = database.call("SET dialect = 'standard'");
    let mut read = database.call(LENGTH);
    assert!(is_waiting(&mut read));
    text(&mut set);
    assert_eq!(text(&mut read), "2\n");
    let mut failing = database.call("SELECT nothing; SET dialect = 'clickhouse'");
    let mut read = database.call(LENGTH);
    assert!(block_on(collect(&mut failing)).is_err());
    assert_eq!(text(&mut read), "2\n");
    let settings = vec![("dialect".into(), "clickhouse".into())];
    assert_eq!(text(&mut database.engine.query(Request { sql: LENGTH.into(), settings, ..Request::default() })), "1\n");
}

#[test]
fn writes_wait_for_their_table_in_any_case_and_for_its_foreign_keys() {
    let database = Database::standard(1);
    database.text("CREATE TABLE a (n INTEGER PRIMARY KEY); CREATE TABLE b (n INTEGER REFERENCES a)");
    let mut parent = database.call("INSERT INTO A VALUES (1)");
    let mut child = database.call("INSERT INTO b VALUES (1)");
    let mut read = database.call("SELECT * FROM a");
    assert!(is_waiting(&mut child) && is_waiting(&mut read));
    text(&mut parent);
    text(&mut child);
    assert_eq!(text(&mut read), "1\n");
}

#[test]
fn a_transaction_is_a_change_only_when_it_commits() {
    let database = database();
    let mut change = database.engine.next_change(Request { sql: "SELECT * FROM t".into(), ..Request::default() });
    assert!(is_waiting(&mut change));
    database.text("BEGIN; INSERT INTO t VALUES (1); ROLLBACK; BEGIN; INSERT INTO t VALUES (2)");
    assert!(is_waiting(&mut change));
    database.text("COMMIT");
    assert!(!is_waiting(&mut change));
}

#[test]
fn a_cancelled_write_fails_its_transaction() {
    let database = database();
    database.text("BEGIN; INSERT INTO t VALUES (1)");
    drop(database.call(ENDLESS_INSERT));
    assert_eq!(database.text("COMMIT; SELECT count() FROM t"), "0\n");
}

/// Whether the statement waits for the write, and a watcher of it wakes for the write. The two must agree.
#[track_caller]
fn depends_on(database: &Database, write: &str, sql: &str) -> bool {
    let mut watcher = database.engine.next_change(Request { sql: sql.into(), ..Request::default() });
    assert!(is_waiting(&mut watcher));
    let mut earlier = database.call(write);
    let mut later = database.call(sql);
    // A call that only gives up its time slice is pending too, but not for ever.
    let waits = (0..1000).all(|_| is_waiting(&mut later));
    text(&mut earlier);
    assert_eq!(!is_waiting(&mut watcher), waits, "the watcher of {sql}");
    text(&mut later);
    waits
}

#[test]
fn only_a_name_that_means_the_table_is_a_use_of_it() {
    let database = Database::standard(1);
    database.text(
        "CREATE TABLE t (a Int32); CREATE TABLE other (t Int32); CREATE DATABASE d; CREATE TABLE d.t (a Int32);
         CREATE VIEW plain AS SELECT t FROM other; CREATE TABLE filled (a Int32, n UInt64 DEFAULT (SELECT count() FROM t));
         USE d; CREATE VIEW elsewhere AS SELECT * FROM t; USE default",
    );
    for sql in [
        "SELECT t, 't', 'system.tables' FROM other",
        "SELECT 1 AS t FROM other AS t",
        "SELECT * FROM d.t",
        "SELECT * FROM d.elsewhere, plain",
        "SELECT * FROM filled",
        "SELECT count() FROM system.settings",
        "WITH t AS (SELECT 1 AS a), u AS (SELECT * FROM t) SELECT * FROM u, T WHERE 1 IN t",
        "WITH t AS (SELECT 1) SELECT * FROM t UNION ALL SELECT * FROM t",
        "WITH RECURSIVE t AS (SELECT 1 AS a UNION ALL SELECT a + 1 FROM t WHERE a < 3) SELECT * FROM t",
    ] {
        assert!(!depends_on(&database, "INSERT INTO t VALUES (1)", sql), "{sql}");
    }
    let _unfinished = database.call("INSERT INTO t VALUES (1)");
    database.text("UPDATE other SET t = t + 1; INSERT INTO d.t SELECT t FROM other");
}

#[test]
fn a_table_is_used_through_everything_that_can_name_it() {
    let database = Database::standard(1);
    database.text(
        "CREATE TABLE t (a Int32); CREATE TABLE other (a Int32); CREATE DATABASE d;
         CREATE VIEW d.v AS SELECT * FROM t; CREATE VIEW above AS SELECT * FROM t WHERE a > {low:Int32};
         CREATE FUNCTION known AS x -> x IN t; CREATE FUNCTION unknown AS x -> NOT known(x);
         CREATE TABLE filled (a Int32, n UInt64 DEFAULT (SELECT count() FROM t));
         CREATE TABLE aliased (a Int32, n UInt64 ALIAS (SELECT count() FROM t));
         CREATE TABLE source (a Int32); CREATE MATERIALIZED VIEW copy TO other AS SELECT a FROM source WHERE a IN t",
    );
    for sql in [
        "SELECT * FROM DEFAULT.T",
        "SELECT 1 IN t",
        "SELECT 1 NOT IN default.t",
        "SELECT * FROM d.v",
        "SELECT * FROM above(low = 0)",
        "SELECT unknown(1)",
        "SELECT arrayMap(known, [1])",
        "SELECT * APPLY known FROM other",
        "SELECT n FROM aliased",
        "SELECT 1 ORDER BY (SELECT max(a) FROM t)",
        "WITH t AS (SELECT * FROM t) SELECT * FROM t",
        "WITH t AS (SELECT 1) SELECT * FROM default.t",
        "WITH t AS (SELECT 1) SELECT * FROM d.v",
        "WITH u AS (SELECT * FROM t), t AS (SELECT 1) SELECT * FROM u",
        "WITH T AS (SELECT 1) SELECT * FROM t SETTINGS case_insensitive_names = 0",
        "SELECT * FROM (WITH t AS (SELECT 1 AS b) SELECT * FROM t) AS u, t",
        "SELECT count() FROM system.parts",
        "SELECT count() FROM INFORMATION_SCHEMA.TABLES",
        "DESCRIBE t",
        "INSERT INTO filled (a) VALUES (1)",
        "INSERT INTO source VALUES (1)",
        "INSERT INTO other VALUES ((SELECT max(a) FROM t))",
        "DELETE FROM other WHERE a IN (SELECT a FROM t)",
        "UPDATE other SET a = 2 FROM t WHERE t.a = other.a",
        "CREATE OR REPLACE TABLE copied AS SELECT * FROM t",
    ] {
        let mut write = database.call("INSERT INTO t VALUES (1)");
        let mut later = database.call(sql);
        assert!((0..1000).all(|_| is_waiting(&mut later)), "{sql}");
        text(&mut write);
        text(&mut later);
    }
    assert!(depends_on(&database, "INSERT INTO t VALUES (1)", "SELECT unknown(1)"));
    assert!(depends_on(&database, "CREATE DATABASE e", "SELECT * FROM system.databases"));
}

#[test]
fn names_follow_temporary_tables_and_the_database_of_each_call() {
    let database = Database::standard(1);
    database.text("CREATE TABLE t (a Int32); CREATE DATABASE d; CREATE TABLE d.t (a Int32)");
    let settings = vec![("database".into(), "d".into())];
    let mut write =
        database.engine.query(Request { sql: "INSERT INTO t VALUES (4)".into(), settings, ..Request::default() });
    let mut read = database.call("SELECT * FROM d.t");
    assert!(is_waiting(&mut read));
    assert_eq!(database.text("SELECT count() FROM t"), "0\n");
    text(&mut write);
    assert_eq!(text(&mut read), "4\n");
    assert!(depends_on(&database, "CREATE TEMPORARY TABLE t (a Int32)", "SELECT * FROM t"));
    assert!(!depends_on(&database, "INSERT INTO default.t VALUES (1)", "SELECT * FROM t"));
    assert!(depends_on(&database, "DROP TABLE t; INSERT INTO t VALUES (2)", "SELECT * FROM default.t"));
}

/// Queues all the scripts before any runs, and gives each one's rows or the name of its error.
fn outcomes_when_queued(database: &Database, scripts: &[String]) -> Vec<String> {
    let calls: Vec<Call> = scripts.iter().map(|sql| database.call(sql)).collect();
    calls.into_iter().map(|mut call| outcome_of(&mut call)).collect()
}

fn outcome_of(call: &mut Call) -> String {
    block_on(collect(call))
        .map_or_else(|error| error.code().name.into(), |output| String::from_utf8(output.bytes).unwrap())
}

#[test]
fn queued_inserts_do_what_they_would_in_turn() {
    let schema = "CREATE TABLE a (id INTEGER PRIMARY KEY, n INTEGER DEFAULT 5 CHECK (n > 0));
        CREATE TABLE b (id INTEGER REFERENCES a (id)); CREATE TABLE c (id BIGINT);
        CREATE TABLE tree (id INTEGER PRIMARY KEY, parent INTEGER REFERENCES tree (id));
        CREATE TABLE viewed (id INTEGER); CREATE MATERIALIZED VIEW blocks ENGINE = Memory AS SELECT count() AS n FROM viewed";
    let script_at = |step: u64| {
        let kind = step * step * 7919 % 1009 % 40;
        let id = step * 104_729 % 211;
        match kind {
            0 => "SELECT count(), sum(n) FROM a".into(),
            1 | 2 => format!("INSERT INTO b VALUES ({id})"),
            3 => format!("INSERT INTO a VALUES ({id}, 0)"),
            4 => "INSERT INTO a VALUES ('x', 1)".into(),
            5 | 6 => "INSERT INTO c VALUES ((SELECT count() FROM a) + (SELECT count() FROM c))".into(),
            7..=10 => format!("INSERT INTO tree VALUES ({}, nullIf({}, 0))", id % 20, step % 7),
            11..=14 => format!("INSERT INTO viewed VALUES ({id})"),
            15..=20 => format!("INSERT INTO c VALUES ({id})"),
            21..=25 => format!("INSERT INTO a (id) VALUES ({id})"),
            _ => format!("INSERT INTO a VALUES ({id}, {step})"),
        }
    };
    let reads = ["a", "b", "c", "tree", "blocks"].map(|table| format!("SELECT * FROM {table} ORDER BY ALL"));
    let scripts: Vec<String> = (1..400).map(script_at).chain(reads).collect();
    let queued = Database::standard(1);
    let in_turn = Database::standard(1);
    queued.text(schema);
    in_turn.text(schema);
    let expected: Vec<String> = scripts.iter().map(|sql| outcome_of(&mut in_turn.call(sql))).collect();
    assert_eq!(outcomes_when_queued(&queued, &scripts), expected);
}

#[test]
fn queued_inserts_share_a_commit_but_for_those_that_are_cancelled() {
    let database = Database::standard(1);
    database.text("CREATE TABLE t (id UInt32) ENGINE = MergeTree ORDER BY id");
    let mut calls: Vec<Call> = (0..500).map(|id| database.call(&format!("INSERT INTO t VALUES ({id})"))).collect();
    calls.remove(400);
    calls.iter_mut().for_each(|call| assert_eq!(text(call), ""));
    assert_eq!(database.text("SELECT count(), countIf(id = 400) FROM t"), "499\t0\n");
    assert_eq!(database.text("SELECT max(max_block_number) < 20 FROM system.parts"), "true\n");
}
