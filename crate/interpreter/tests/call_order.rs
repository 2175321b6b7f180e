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
    let (mut endless, mut next) =
        (database.call(ENDLESS_INSERT), database.call("INSERT INTO t VALUES (2); SELECT * FROM t"));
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
    let (mut set, mut read) = (database.call("SET dialect = 'standard'"), database.call(LENGTH));
    assert!(is_waiting(&mut read));
    text(&mut set);
    assert_eq!(text(&mut read), "2\n");
    let (mut failing, mut read) = (database.call("SELECT nothing; SET dialect = 'clickhouse'"), database.call(LENGTH));
    assert!(block_on(collect(&mut failing)).is_err());
    assert_eq!(text(&mut read), "2\n");
    let settings = vec![("dialect".into(), "clickhouse".into())];
    assert_eq!(text(&mut database.engine.query(Request { sql: LENGTH.into(), settings, parameters: None })), "1\n");
}

#[test]
fn writes_wait_for_their_table_in_any_case_and_for_its_foreign_keys() {
    let database = Database::standard(1);
    database.text("CREATE TABLE a (n INTEGER PRIMARY KEY); CREATE TABLE b (n INTEGER REFERENCES a)");
    let mut parent = database.call("INSERT INTO A VALUES (1)");
    let (mut child, mut read) = (database.call("INSERT INTO b VALUES (1)"), database.call("SELECT * FROM a"));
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
