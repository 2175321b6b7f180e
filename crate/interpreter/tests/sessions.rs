//! Several sessions on one database: what each sees, and whose turn it is to write.

mod support;

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Waker};

use headrace_interpreter::{Call, Engine, Request, SessionState};
use support::{Database, NativeHost, block_on, collect};

fn session(database: &Database, state: SessionState) -> Engine {
    database.engine.session(Arc::<NativeHost>::default(), Some(1), state).unwrap()
}

fn sessions() -> (Engine, Engine) {
    let database = Database::standard(1);
    database.text("CREATE TABLE t (n INTEGER); CREATE TABLE other (n INTEGER)");
    [(); 2].map(|()| session(&database, SessionState::with(Vec::new()))).into()
}

fn call(engine: &Engine, sql: &str) -> Call {
    engine.query(Request { sql: sql.into(), ..Request::default() })
}

/// The last result, or the name of the error.
fn finish(mut call: Call) -> String {
    block_on(collect(&mut call))
        .map_or_else(|error| error.code().name.into(), |it| String::from_utf8(it.bytes).unwrap())
}

fn run(engine: &Engine, sql: &str) -> String {
    finish(call(engine, sql))
}

fn is_waiting(call: &mut Call) -> bool {
    (0..100).all(|_| pin!(call.next()).poll(&mut Context::from_waker(Waker::noop())).is_pending())
}

#[test]
fn every_kind_of_commit_reaches_the_others() {
    let (a, b) = sessions();
    run(&a, "CREATE DATABASE d; CREATE TABLE d.x AS SELECT 1 AS n; CREATE FUNCTION f AS x -> x + 1; CREATE SEQUENCE s");
    assert_eq!(run(&b, "SELECT f(n), nextval('s') FROM d.x"), "2\t1\n");
    run(&b, "RENAME DATABASE d TO e; DROP FUNCTION f");
    assert_eq!(run(&a, "SELECT n, nextval('s') FROM e.x"), "1\t2\n");
    assert_eq!([run(&a, "USE d"), run(&a, "SELECT f(1)")], ["UNKNOWN_DATABASE", "UNKNOWN_FUNCTION"]);
}

#[test]
fn writes_run_in_the_order_of_their_calls_and_reads_do_not_wait() {
    let (a, b) = sessions();
    let first = call(&a, "INSERT INTO t VALUES (1)");
    let mut second = call(&b, "UPDATE t SET n = n * 10");
    assert!(is_waiting(&mut second));
    assert_eq!(run(&b, "SELECT count() FROM other"), "0\n");
    assert_eq!([finish(first), finish(second)], ["", ""]);
    assert_eq!(run(&a, "SELECT n FROM t"), "10\n");
}

#[test]
fn a_transaction_is_unseen_and_keeps_the_turn() {
    let (a, b) = sessions();
    run(&a, "BEGIN; INSERT INTO t VALUES (1)");
    let private = "SET max_threads = 1; CREATE TEMPORARY TABLE own (n INTEGER); INSERT INTO own VALUES (1)";
    assert_eq!(run(&b, &format!("{private}; SELECT count() FROM t")), "0\n");
    let mut update = call(&b, "UPDATE t SET n = n * 10");
    assert!(is_waiting(&mut update));
    run(&a, "INSERT INTO t VALUES (2); COMMIT");
    finish(update);
    assert_eq!(run(&a, "SELECT sum(n) FROM t"), "30\n");
    assert_eq!([run(&a, "SELECT n FROM own"), run(&b, "SELECT n FROM own")], ["UNKNOWN_TABLE", "1\n"]);
}

#[test]
fn a_waiting_write_does_not_see_a_later_one_of_its_own_session() {
    let (a, b) = sessions();
    run(&a, "INSERT INTO other VALUES (5)");
    let earlier = call(&a, "INSERT INTO t VALUES (1)");
    let copy = call(&b, "INSERT INTO t SELECT n FROM other");
    let truncate = call(&b, "TRUNCATE other");
    assert_eq!([earlier, truncate, copy].map(finish), ["", "", ""]);
    assert_eq!(run(&a, "SELECT sum(n) FROM t"), "6\n");
}

#[test]
fn the_sequence_of_a_temporary_table_outlasts_the_commits_of_others() {
    let (a, b) = sessions();
    run(&a, "CREATE TEMPORARY TABLE own (id SERIAL, n INTEGER)");
    run(&b, "INSERT INTO t VALUES (1)");
    assert_eq!(run(&a, "INSERT INTO own (n) VALUES (7) RETURNING id"), "1\n");
}

#[test]
fn a_session_goes_on_from_its_state_and_names_what_it_has_lost() {
    let (a, _) = sessions();
    let script = "CREATE DATABASE d; USE d; SET join_use_nulls = 1, session_timezone = 'Asia/Tokyo';
        SET dialect = 'clickhouse'; CREATE TEMPORARY TABLE own (n Int8); BEGIN";
    let settings = "SELECT name, value FROM system.settings";
    assert_eq!(run(&a.numbered(7), script), "");
    assert_eq!(a.state_changed_by(6), None);

    let database = Database::standard(1);
    database.text("CREATE DATABASE d; CREATE TABLE d.own AS SELECT 1 AS n");
    let next = session(&database, a.state_changed_by(7).unwrap());
    assert_eq!([run(&next, "SELECT 1"), run(&next, "COMMIT")], ["INVALID_TRANSACTION"; 2]);
    assert_eq!(run(&next, settings), run(&a, settings));
    for sql in ["SELECT * FROM own", "INSERT INTO own VALUES (1)", "TRUNCATE own", "RENAME TABLE own TO x"] {
        assert_eq!(run(&next, sql), "TABLE_IS_DROPPED", "{sql}");
    }
    assert_eq!(run(&next, "SELECT n FROM d.own"), "1\n");
    assert_eq!(run(&next, "CREATE TEMPORARY TABLE own (n Int8); SELECT count() FROM own"), "0\n");
}
