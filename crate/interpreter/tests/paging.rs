//! A persistent database reads its columns on demand. The limit here sizes the cache and the parts, and refuses
//! nothing: tests/node/paging.test.js has the counting allocator.

mod support;

use headrace_pipeline::memory;
use support::disk::{DATA, Disk};
use support::{Database, block_on, collect};

const LIMIT: u64 = 2 << 20;

fn open(disk: &Disk) -> Database {
    memory::set_limit(Some(LIMIT));
    disk.open_on(2).unwrap()
}

fn noise(table: &str, rows: usize) -> String {
    format!(
        "CREATE TABLE {table} ENGINE = MergeTree ORDER BY id AS
        SELECT number AS id, intHash64(id) AS noise, toString(noise % 100) AS word FROM numbers({rows})"
    )
}

fn checksum(table: &str) -> String {
    format!("SELECT count(), sum(id), sum(noise), sum(toUInt8(word)) FROM {table}")
}

fn expected(rows: usize) -> String {
    let source =
        format!("(SELECT number AS id, intHash64(id) AS noise, toString(noise % 100) AS word FROM numbers({rows}))");
    Database::new(1).text(&checksum(&source))
}

fn error_of(database: &Database, sql: &str) -> &'static str {
    database.run(sql).err().map_or("none", |error| error.code().name)
}

#[test]
fn opening_reads_no_values_and_a_query_only_those_that_it_needs() {
    let disk = Disk::default();
    open(&disk).text(&noise("t", 300_000));
    let (disk, size) = (disk.copy(), disk.state().written[DATA].len());
    let database = open(&disk);
    assert_eq!(database.text("SELECT count() FROM t"), "300000\n");
    assert!(size as u64 > LIMIT && disk.state().bytes_read < size / 500);
    assert_eq!(database.text("SELECT noise = intHash64(id) FROM t WHERE id = 200000"), "1\n");
    assert!(disk.state().bytes_read < size / 10);
    for _ in 0..2 {
        assert_eq!(database.text(&checksum("t")), expected(300_000));
        assert!(memory::evictable() < LIMIT);
    }
}

#[test]
fn a_large_write_that_fails_leaves_nothing_behind() {
    let disk = Disk::default();
    let database = open(&disk);
    database.text(&noise("t", 10));
    let before = disk.state().written.clone();
    let insert = "INSERT INTO t SELECT number + throwIf(number = 199999), intHash64(number), '' FROM numbers(200000)
        SETTINGS max_threads = 1";
    assert_eq!(error_of(&database, insert), "FUNCTION_THROW_IF_VALUE_IS_NON_ZERO");
    assert!(disk.state().bytes_written > 1 << 20);
    assert!(disk.state().written == before);
}

#[test]
fn a_damaged_block_fails_only_the_queries_that_read_it() {
    let disk = Disk::default();
    open(&disk).text(&format!("{}; {}", noise("t", 500), noise("u", 500)));
    let files = disk.state().written.clone();
    let expected = expected(500);
    let with_index = |table: &str| checksum(table) + " WHERE id >= 0 AND noise >= 0 AND word >= ''";
    let mut failures = 0;
    for position in (8..files[DATA].len()).step_by(251) {
        let mut damaged = files.clone();
        damaged[DATA][position] ^= 4;
        let database = open(&Disk::with(damaged));
        let (hit, other) = if position - 8 < (files[DATA].len() - 8) / 2 { ("t", "u") } else { ("u", "t") };
        match database.run(&with_index(hit)) {
            Ok(output) => assert_eq!(String::from_utf8_lossy(&output.bytes), expected),
            Err(error) => {
                assert_eq!(error.code().name, "CORRUPTED_DATA");
                failures += 1;
            }
        }
        assert_eq!(database.text(&checksum(other)), expected);
        // The merge that these lead to cannot read the part.
        database.text(&format!("INSERT INTO {hit} SELECT * FROM {other};").repeat(5));
        assert_eq!(database.text(&format!("SELECT count() FROM {hit}")), "3000\n");
        database.text(&format!("DROP TABLE {hit}"));
    }
    assert!(failures > files[DATA].len() / 251 * 8 / 10);
}

#[test]
fn a_data_file_that_is_cut_fails_the_queries_that_read_beyond_its_end() {
    let disk = Disk::default();
    open(&disk).text(&format!("{}; {}", noise("t", 500), noise("u", 500)));
    let length = disk.state().written[DATA].len();
    disk.state().written[DATA].truncate(length - 1);
    let database = open(&disk);
    assert_eq!(error_of(&database, &checksum("u")), "CORRUPTED_DATA");
    assert_eq!(database.text(&checksum("t")), expected(500));
}

#[test]
fn a_merge_that_the_disk_has_no_room_for_refuses_no_insert() {
    let disk = Disk::default();
    let database = open(&disk);
    database.text(&noise("t", 5000));
    let size = disk.state().written.concat().len();
    disk.state().capacity = Some(size * 5 / 2);
    database.text("INSERT INTO t SELECT id + 5000, intHash64(noise), word FROM t; INSERT INTO t VALUES (1, 1, '1')");
    assert_eq!(error_of(&database, "OPTIMIZE TABLE t"), "NOT_ENOUGH_SPACE");
    assert_eq!(error_of(&database, &noise("u", 100_000)), "NOT_ENOUGH_SPACE");
    database.text("INSERT INTO t VALUES (2, 2, '2')");
    assert_eq!(open(&disk.copy()).text("SELECT count() FROM t"), "10002\n");
}

#[test]
fn a_query_keeps_its_rows_while_they_are_dropped_and_their_space_is_wanted() {
    let disk = Disk::default();
    let database = open(&disk);
    database.text(&noise("t", 200_000));
    let mut reader = database.call("SELECT noise = intHash64(id) FROM t SETTINGS max_threads = 1");
    block_on(reader.next()).unwrap();
    database.text("DROP TABLE t; CREATE TABLE u ENGINE = Memory AS SELECT intHash64(number + 1) FROM numbers(300000)");
    let mut rows = 0;
    while let Some(event) = block_on(reader.next()).unwrap() {
        if let headrace_interpreter::Event::Rows(chunk) = event {
            rows += chunk.columns()[0].to_mask().iter().filter(|&&is_equal| is_equal == 1).count();
        }
    }
    assert_eq!(rows, 200_000);
}

#[test]
fn holes_are_given_back_a_little_with_each_write() {
    let disk = Disk::default();
    let database = open(&disk);
    let wide = |table: &str, rows: usize| {
        format!("CREATE TABLE {table} ENGINE = Memory AS SELECT reinterpretAsUInt256(SHA256(toString(number))) AS a FROM numbers(1000)
            ARRAY JOIN range({rows}) AS copy")
    };
    database.text(&format!("{}; {}; DROP TABLE first", wide("first", 700), wide("second", 500)));
    let sum = database.text("SELECT sum(a) FROM second");
    let full = disk.state().written[DATA].len();
    for table in 0..3 {
        let before = disk.state().bytes_written;
        database.text(&format!("CREATE TABLE t{table} (a UInt8) ENGINE = Memory"));
        assert!(disk.state().bytes_written - before < 10 << 20);
    }
    assert!(disk.state().written[DATA].len() < full - (8 << 20));
    assert_eq!(open(&disk.copy()).text("SELECT sum(a) FROM second"), sum);
}

#[test]
fn a_paged_database_is_saved_in_pieces() {
    let database = open(&Disk::default());
    database.text(&noise("t", 300_000));
    let mut call = database.engine.save();
    let Some(headrace_interpreter::Event::Bytes(first)) = block_on(call.next()).unwrap() else { panic!("no bytes") };
    let rest = block_on(collect(&mut call)).unwrap().bytes;
    assert!(first.len() < rest.len());
    assert_eq!(support::disk::opened_from(&[first, rest].concat()).unwrap().text(&checksum("t")), expected(300_000));
}
