//! Saved files, and a persistent database on a disk that fails.

mod support;

use std::cell::RefCell;
use std::rc::Rc;

use headrace_columns::{Result, bail};
use headrace_interpreter::{Opening, StoreFile};
use support::{Database, block_on, collect};

const SAMPLE: &str = include_str!("../../../tests/saved/sample.sql");
const PROBE: &str = include_str!("../../../tests/saved/probe.sql");

#[derive(Default, Clone)]
struct Disk {
    written: [Vec<u8>; 2],
    flushed: [Vec<u8>; 2],
    /// The power fails in the middle of the operation of this number.
    fails_at: Option<usize>,
    operations: usize,
    capacity: Option<usize>,
    bytes_written: usize,
}

struct File(Rc<RefCell<Disk>>, usize);

impl File {
    fn operate(&self, operation: impl FnOnce(&mut Disk, bool) -> Result<()>) -> Result<()> {
        let disk = &mut *self.0.borrow_mut();
        disk.operations += 1;
        let last = disk.fails_at.unwrap_or(usize::MAX);
        if disk.operations <= last {
            operation(disk, disk.operations == last)?;
        }
        if disk.operations >= last {
            bail!(CANNOT_WRITE_TO_FILE_DESCRIPTOR, "The power is off");
        }
        Ok(())
    }
}

impl StoreFile for File {
    fn size(&self) -> Result<u64> {
        Ok(self.0.borrow().written[self.1].len() as u64)
    }

    fn read(&self, offset: u64, into: &mut [u8]) -> Result<()> {
        into.copy_from_slice(&self.0.borrow().written[self.1][offset as usize..][..into.len()]);
        Ok(())
    }

    fn write(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.operate(|disk, is_torn| {
            let room = disk
                .capacity
                .map_or(usize::MAX, |all| all.saturating_sub(disk.written[1 - self.1].len() + offset as usize));
            let count = room.min(if is_torn { bytes.len() / 2 } else { bytes.len() });
            let (file, range) = (&mut disk.written[self.1], offset as usize..offset as usize + count);
            file.resize(file.len().max(range.end), 0);
            file[range].copy_from_slice(&bytes[..count]);
            disk.bytes_written += count;
            if room < bytes.len() {
                bail!(NOT_ENOUGH_SPACE, "The disk is full");
            }
            Ok(())
        })
    }

    fn truncate(&self, size: u64) -> Result<()> {
        self.operate(|disk, _| {
            disk.written[self.1].truncate(size as usize);
            Ok(())
        })
    }

    fn flush(&self) -> Result<()> {
        self.operate(|disk, is_torn| {
            if !is_torn {
                disk.flushed[self.1] = disk.written[self.1].clone();
            }
            Ok(())
        })
    }
}

fn disk_with(files: [Vec<u8>; 2]) -> Rc<RefCell<Disk>> {
    Rc::new(RefCell::new(Disk { written: files.clone(), flushed: files, ..Disk::default() }))
}

fn open(opening: Opening) -> Result<Database> {
    let database = Database::new(1);
    block_on(collect(&mut database.engine.open(opening))).map(|_| database)
}

fn opened_from(bytes: &[u8]) -> Result<Database> {
    open(Opening { from: Some(Box::new(File(disk_with([bytes.into(), Vec::new()]), 0))), persist: None })
}

fn persistent(disk: &Rc<RefCell<Disk>>) -> Result<Database> {
    open(Opening { from: None, persist: Some([0, 1].map(|file| Box::new(File(disk.clone(), file)) as _)) })
}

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
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/saved");
    let expected = std::fs::read_to_string(format!("{folder}/probe.tsv")).unwrap();
    for version in 1..=2 {
        let file = |name: &str| std::fs::read(format!("{folder}/version-{version}/{name}")).unwrap();
        for database in [opened_from(&file("saved.headrace")), persistent(&disk_with([file("log-a"), file("log-b")]))] {
            let database = database.unwrap();
            if version >= 2 {
                check_additions(&database);
            }
            assert_eq!(probed(&database), expected);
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
    let disk = disk_with(Default::default());
    let database = persistent(&disk).unwrap();
    database.text(include_str!("../../../tests/saved/version-2/additions.sql"));
    check_additions(&opened_from(&saved(&database)).unwrap());
    check_additions(&persistent(&disk_with(disk.borrow().flushed.clone())).unwrap());
}

#[test]
fn a_log_of_version_1_is_written_anew_and_keeps_its_dialect() {
    let logs = [
        include_bytes!("../../../tests/saved/version-1/log-a").into(),
        include_bytes!("../../../tests/saved/version-1/log-b").into(),
    ];
    let disk = disk_with(logs);
    let database = persistent(&disk).unwrap();
    database.text("SET dialect = 'standard'; CREATE TABLE t (n INTEGER PRIMARY KEY)");
    let files = disk.borrow().flushed.clone();
    assert_eq!(files.iter().filter_map(|file| file.get(8)).collect::<Vec<_>>(), [&2]);
    assert_eq!(probed(&persistent(&disk_with(files)).unwrap()), include_str!("../../../tests/saved/probe.tsv"));
}

#[test]
fn nothing_of_a_transaction_is_kept_before_it_commits() {
    let disk = disk_with(Default::default());
    let database = persistent(&disk).unwrap();
    let kept = || {
        [opened_from(&saved(&database)), persistent(&disk_with(disk.borrow().written.clone()))]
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
    let disk = disk_with([bytes, Vec::new()]);
    assert_eq!(error_of(persistent(&disk)), "UNKNOWN_FORMAT_VERSION");
    assert_eq!(disk.borrow().operations, 0);
}

#[test]
fn damage_to_acknowledged_statements_is_not_taken_for_a_torn_write() {
    let disk = disk_with(Default::default());
    persistent(&disk)
        .unwrap()
        .text("CREATE TABLE t (a UInt8) ENGINE = Memory; INSERT INTO t VALUES (1); INSERT INTO t VALUES (2)");
    let files = disk.borrow().written.clone();
    let used = usize::from(files[0].is_empty());
    for position in 36..files[used].len() {
        let mut damaged = files.clone();
        damaged[used][position] ^= 1;
        assert_eq!(error_of(persistent(&disk_with(damaged))), "CORRUPTED_DATA", "byte {position}");
    }
}

const STATEMENTS: [&str; 13] = [
    "CREATE TABLE t (id UInt32, word String) ENGINE = MergeTree PARTITION BY id % 2 ORDER BY id",
    "CREATE MATERIALIZED VIEW totals ENGINE = SummingMergeTree ORDER BY word AS SELECT word, count() AS n FROM t GROUP BY word",
    "INSERT INTO t VALUES (1, 'a'), (2, 'b')",
    "INSERT INTO t SELECT number, 'c' FROM numbers(50)",
    "CREATE TABLE big ENGINE = Memory AS SELECT intHash64(number) AS noise FROM numbers(150000)",
    // This one leaves the file mostly dead, so the other takes over.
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
        let disk = disk_with(Default::default());
        disk.borrow_mut().fails_at = Some(last);
        let acknowledged = persistent(&disk)
            .map_or(0, |database| STATEMENTS.iter().take_while(|sql| database.run(sql).is_ok()).count());
        let Disk { written, flushed, operations, .. } = disk.borrow().clone();
        let mixed = [[written[0].clone(), flushed[1].clone()], [flushed[0].clone(), written[1].clone()]];
        for files in [written, flushed].into_iter().chain(mixed).collect::<std::collections::BTreeSet<_>>() {
            let disk = disk_with(files);
            let reopened = persistent(&disk).unwrap();
            let found = contents(&reopened);
            assert!(states[acknowledged..].iter().take(2).any(|state| *state == found), "operation {last}:\n{found}");
            reopened.text("CREATE TABLE later ENGINE = Memory AS SELECT 7 AS a");
            assert_eq!(persistent(&disk).unwrap().text("SELECT a FROM later"), "7\n");
        }
        if operations < last {
            assert_eq!(acknowledged, STATEMENTS.len());
            break;
        }
    }
}

#[test]
fn a_full_disk_fails_the_statement_and_keeps_what_was_there() {
    let disk = disk_with(Default::default());
    disk.borrow_mut().capacity = Some(20_000);
    let database = persistent(&disk).unwrap();
    database.text("CREATE TABLE t ENGINE = Memory AS SELECT toUInt64(1) AS a");
    let error = database.run("INSERT INTO t SELECT intHash64(number) FROM numbers(5000)").err().unwrap();
    assert_eq!(error.code().name, "NOT_ENOUGH_SPACE");
    assert_eq!(database.text("INSERT INTO t VALUES (2); SELECT groupArray(a) FROM t"), "[1,2]\n");
    assert_eq!(persistent(&disk).unwrap().text("SELECT groupArray(a) FROM t"), "[1,2]\n");
}

#[test]
fn a_write_costs_what_it_changes_and_dead_bytes_are_given_back() {
    let disk = disk_with(Default::default());
    persistent(&disk).unwrap().text(
        "CREATE TABLE t ENGINE = MergeTree ORDER BY id AS SELECT number AS id, intHash64(id) AS noise, 0 AS flag FROM numbers(200000)",
    );
    let database = persistent(&disk).unwrap();
    for sql in [
        "INSERT INTO t VALUES (1, 1, 1)",
        "UPDATE t SET flag = 1 WHERE id = 7",
        "RENAME TABLE t TO u",
        "ALTER TABLE u RENAME COLUMN flag TO mark",
    ] {
        let before = disk.borrow().bytes_written;
        database.text(sql);
        assert!(disk.borrow().bytes_written - before < 2000, "{sql}");
    }
    database.text("ALTER TABLE u DROP COLUMN noise");
    assert!(disk.borrow().written.concat().len() < 500_000);
    assert_eq!(persistent(&disk).unwrap().text("SELECT count(), sum(mark) FROM u"), "200001\t2\n");
}
