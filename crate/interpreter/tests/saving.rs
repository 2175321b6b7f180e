//! Saved files, and a persistent database on a disk that fails.

mod support;

use headrace_columns::Result;
use support::disk::{DATA, Disk, Files, opened_from};
use support::{Database, block_on, collect};

const SAMPLE: &str = include_str!("../../../tests/saved/sample.sql");
const PROBED: &str = include_str!("../../../tests/saved/probe.tsv");
const PROBE: &str = include_str!("../../../tests/saved/probe.sql");

fn saved(database: &Database) -> Vec<u8> {
    block_on(collect(&mut database.engine.save())).unwrap().bytes
}

fn probed(database: &Database) -> String {
    PROBE.split_terminator(";\n").map(|sql| database.text(sql)).collect()
}

/// Every definition and every row.
fn contents(database: &Database) -> String {
    let tables = database
        .text("SELECT concat(database, '.', name) FROM system.tables WHERE NOT is_temporary AND engine != 'View'");
    let rows: String = tables
        .lines()
        .map(|table| database.text(&format!("SELECT count(), sum(cityHash64(toString(tuple(*)))) FROM {table}")))
        .collect();
    rows + &database.text("SELECT create_table_query FROM system.tables WHERE NOT is_temporary")
        + &database.text("SHOW DATABASES")
}

fn fixture(version: u32, name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../tests/saved/version-{version}/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn files_of(version: u32) -> Files {
    [
        fixture(version, "log-a"),
        fixture(version, "log-b"),
        if version > 1 { fixture(version, "data") } else { Vec::new() },
    ]
}

fn error_of(outcome: Result<Database>) -> &'static str {
    outcome.err().map_or("none", |error| error.code().name)
}

#[test]
fn a_saved_database_opens_whole() {
    let database = Database::new(2);
    database.text(SAMPLE);
    database.text("CREATE TEMPORARY TABLE scratch (a UInt8)");
    let opened = opened_from(&saved(&database)).unwrap();
    assert_eq!(opened.text("EXISTS TABLE scratch"), "0\n");
    let listing = "SELECT create_table_query FROM system.tables WHERE NOT is_temporary";
    assert_eq!(opened.text(listing), database.text(listing));
    assert_eq!(probed(&opened), probed(&database));
}

#[test]
fn the_files_of_every_format_version_open() {
    for version in 1..=2 {
        for database in [opened_from(&fixture(version, "saved.headrace")), Disk::with(files_of(version)).open()] {
            let database = database.unwrap();
            if version >= 2 {
                check_additions(&database);
            }
            assert_eq!(probed(&database), PROBED);
        }
    }
}

/// What version 2 keeps: dialects, keys, NOT NULL and sequences.
fn check_additions(database: &Database) {
    database.text("INSERT INTO owners (name) VALUES ('Éva'); INSERT INTO pets (owner) VALUES (2)");
    assert_eq!(database.text("SELECT *, letters(name) FROM owners"), "1\tZoë\t3\t4\t3\n2\tÉva\t3\t4\t3\n");
    assert_eq!(database.text("SELECT sum(n) FROM lengths"), "6\n");
    assert_eq!(database.text("SELECT tag FROM pets"), "-5\n-10\n");
    for (insert, error) in [
        ("owners (name) VALUES ('Zoë')", "VIOLATED_CONSTRAINT"),
        ("owners (id) VALUES (9)", "CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN"),
        ("pets (owner) VALUES (9)", "VIOLATED_CONSTRAINT"),
        ("pets (age) VALUES (-1)", "VIOLATED_CONSTRAINT"),
    ] {
        assert_eq!(database.run(&format!("INSERT INTO {insert}")).err().unwrap().code().name, error);
    }
}

#[test]
fn dialects_keys_and_sequences_are_saved() {
    let disk = Disk::default();
    let database = disk.open().unwrap();
    database.text(include_str!("../../../tests/saved/version-2/additions.sql"));
    check_additions(&opened_from(&saved(&database)).unwrap());
    check_additions(&Disk::with(disk.state().flushed.clone()).open().unwrap());
}

#[test]
fn a_migration_stopped_at_any_write_loses_nothing() {
    for last in 1.. {
        let disk = Disk::with(files_of(1));
        disk.state().fails_at = Some(last);
        drop(disk.open());
        for files in disk.after_crash() {
            let disk = Disk::with(files);
            drop(disk.open().unwrap());
            assert_eq!(probed(&disk.open().unwrap()), PROBED, "operation {last}");
        }
        if disk.state().operations < last {
            assert_eq!(disk.state().flushed[..DATA].iter().filter_map(|log| log.get(8)).collect::<Vec<_>>(), [&2]);
            break;
        }
    }
}

#[test]
fn a_log_of_version_1_opens_on_a_full_disk_and_is_migrated_when_there_is_room() {
    let size = files_of(1).concat().len();
    for room in [0, 3000, 20_000] {
        let disk = Disk::with(files_of(1));
        disk.state().capacity = Some(size + room);
        let database = disk.open().unwrap();
        database.text("SELECT count() FROM system.parts");
        disk.state().capacity = None;
        database.text("SET dialect = 'standard'; CREATE TABLE t (n INTEGER PRIMARY KEY)");
        drop(database);
        assert_eq!(probed(&disk.open().unwrap()), PROBED);
    }
}

#[test]
fn a_log_that_is_missing_or_cut_is_not_taken_for_a_new_database() {
    for version in 1..=2 {
        let files = files_of(version);
        let used = usize::from(files[0].is_empty());
        // Version 1 has no other file to show that there was a log.
        for length in (usize::from(version == 1)..60).chain([files[used].len() - 1]) {
            let mut cut = files.clone();
            cut[used].truncate(length);
            let disk = Disk::with(cut);
            assert_eq!(error_of(disk.open()), "CORRUPTED_DATA", "version {version}, length {length}");
            assert_eq!(disk.state().operations, 0);
        }
    }
}

#[test]
fn nothing_of_a_transaction_is_kept_before_it_commits() {
    let disk = Disk::default();
    let database = disk.open().unwrap();
    let kept = || {
        [opened_from(&saved(&database)), Disk::with(disk.state().written.clone()).open()]
            .map(|copy| copy.unwrap().text("SELECT count() FROM t"))
    };
    database.text("CREATE TABLE t (a UInt8) ENGINE = Memory; BEGIN; INSERT INTO t VALUES (1)");
    assert_eq!(kept(), ["0\n", "0\n"]);
    database.text("COMMIT");
    assert_eq!(kept(), ["1\n", "1\n"]);
}

#[test]
fn a_file_with_any_byte_changed_or_any_end_missing_is_refused() {
    let database = Database::new(1);
    database.text("CREATE TABLE t ENGINE = Memory AS SELECT toString(number) AS s FROM numbers(100)");
    let bytes = saved(&database);
    for position in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[position] ^= 0x10;
        assert_eq!(error_of(opened_from(&changed)), "CORRUPTED_DATA", "byte {position}");
        assert_eq!(error_of(opened_from(&bytes[..position])), "CORRUPTED_DATA", "length {position}");
    }
    assert_eq!(error_of(opened_from(&[&bytes[..], &[0]].concat())), "CORRUPTED_DATA");
}

#[test]
fn a_file_of_a_newer_version_is_refused_and_left_alone() {
    let mut bytes = saved(&Database::new(1));
    bytes[8] = 200;
    let checksum = crc32fast::hash(&bytes[..20]);
    bytes[20..24].copy_from_slice(&checksum.to_le_bytes());
    assert_eq!(error_of(opened_from(&bytes)), "UNKNOWN_FORMAT_VERSION");
    let disk = Disk::with([bytes, Vec::new(), Vec::new()]);
    assert_eq!(error_of(disk.open()), "UNKNOWN_FORMAT_VERSION");
    assert_eq!(disk.state().operations, 0);
}

#[test]
fn damage_to_acknowledged_statements_is_not_taken_for_a_torn_write() {
    let disk = Disk::default();
    disk.open()
        .unwrap()
        .text("CREATE TABLE t (a UInt8) ENGINE = Memory; INSERT INTO t VALUES (1); INSERT INTO t VALUES (2)");
    let files = disk.state().written.clone();
    let used = usize::from(files[0].is_empty());
    for position in 36..files[used].len() {
        let mut damaged = files.clone();
        damaged[used][position] ^= 1;
        assert_eq!(error_of(Disk::with(damaged).open()), "CORRUPTED_DATA", "byte {position}");
    }
}

const STATEMENTS: [&str; 14] = [
    "CREATE TABLE t (id UInt32, word String) ENGINE = MergeTree PARTITION BY id % 2 ORDER BY id",
    "CREATE MATERIALIZED VIEW totals ENGINE = SummingMergeTree ORDER BY word AS SELECT word, count() AS n FROM t GROUP BY word",
    "INSERT INTO t VALUES (1, 'a'), (2, 'b')",
    "INSERT INTO t SELECT number, 'c' FROM numbers(50)",
    "CREATE TABLE big ENGINE = Memory AS SELECT intHash64(number) AS noise FROM numbers(150000)",
    "INSERT INTO t SELECT number, toString(number) FROM numbers(50, 300)",
    // This one leaves the data file mostly holes, so the next moves columns and the other log takes over.
    "DROP TABLE big",
    "UPDATE t SET word = 'd' WHERE id = 1",
    "ALTER TABLE t ADD COLUMN twice UInt64 DEFAULT id * 2, DELETE WHERE id > 40",
    "ALTER TABLE t DROP PARTITION 0",
    "CREATE DATABASE archive",
    "RENAME TABLE totals TO archive.totals",
    "OPTIMIZE TABLE archive.totals FINAL",
    "TRUNCATE TABLE t",
];

#[test]
fn a_writer_stopped_at_any_write_leaves_every_acknowledged_statement_and_no_partial_one() {
    let model = Database::new(1);
    let mut states = vec![contents(&model)];
    states.extend(STATEMENTS.map(|sql| (model.text(sql), contents(&model)).1));
    for last in 1.. {
        let disk = Disk::default();
        disk.state().fails_at = Some(last);
        let acknowledged =
            disk.open().map_or(0, |database| STATEMENTS.iter().take_while(|sql| database.run(sql).is_ok()).count());
        let operations = disk.state().operations;
        for files in disk.after_crash() {
            let disk = Disk::with(files);
            let reopened = disk.open().unwrap();
            let found = contents(&reopened);
            assert!(states[acknowledged..].iter().take(2).any(|state| *state == found), "operation {last}:\n{found}");
            reopened.text("CREATE TABLE later ENGINE = Memory AS SELECT 7 AS a");
            drop(reopened);
            assert_eq!(disk.open().unwrap().text("SELECT a FROM later"), "7\n");
        }
        if operations < last {
            assert_eq!(acknowledged, STATEMENTS.len());
            break;
        }
    }
}

#[test]
fn a_full_disk_fails_the_statement_and_keeps_what_was_there() {
    let disk = Disk::default();
    disk.state().capacity = Some(20_000);
    let database = disk.open().unwrap();
    database.text("CREATE TABLE t ENGINE = Memory AS SELECT toUInt64(1) AS a");
    let error = database.run("INSERT INTO t SELECT intHash64(number) FROM numbers(5000)").err().unwrap();
    assert_eq!(error.code().name, "NOT_ENOUGH_SPACE");
    assert_eq!(database.text("INSERT INTO t VALUES (2); SELECT groupArray(a) FROM t"), "[1,2]\n");
    assert_eq!(disk.open().unwrap().text("SELECT groupArray(a) FROM t"), "[1,2]\n");
}

#[test]
fn a_write_costs_what_it_changes_and_dead_bytes_are_given_back() {
    let disk = Disk::default();
    disk.open().unwrap().text(
        "CREATE TABLE t ENGINE = MergeTree ORDER BY id AS SELECT number AS id, intHash64(id) AS noise, 0 AS flag FROM numbers(200000)",
    );
    let database = disk.open().unwrap();
    for sql in [
        "INSERT INTO t VALUES (1, 1, 1)",
        "UPDATE t SET flag = 1 WHERE id = 7",
        "RENAME TABLE t TO u",
        "ALTER TABLE u RENAME COLUMN flag TO mark",
    ] {
        let before = disk.state().bytes_written;
        database.text(sql);
        assert!(disk.state().bytes_written - before < 5000, "{sql}");
    }
    database.text("ALTER TABLE u DROP COLUMN noise; CREATE TABLE later (a UInt8) ENGINE = Memory");
    assert!(disk.state().written.concat().len() < 500_000);
    drop(database);
    assert_eq!(disk.open().unwrap().text("SELECT count(), sum(mark) FROM u"), "200001\t2\n");
}
