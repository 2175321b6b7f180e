//! The saved file. Checksums would refuse every change, so the input is the file's records, and is sealed here.

use headrace_columns::Result;

use super::assert_no_bug;
use crate::support::disk::opened_from;
use crate::support::{Database, block_on, collect};

const HEADER_BYTES: usize = 36;
/// The checksum, the kind, the stored length and the plain length.
const FRAME_BYTES: usize = 13;
const COMMIT: u8 = 2;

/// Their columns are too short to be compressed.
const SCRIPTS: [&str; 4] = [
    "CREATE TABLE t (a Int32, b Nullable(String), c Array(Enum8('x' = 1)), d Date DEFAULT 5) ENGINE = MergeTree
        PARTITION BY a % 2 ORDER BY (d, -a);
    INSERT INTO t (a, b, c) VALUES (1, 'né', ['x']), (2, NULL, []), (3, '', ['x', 'x'])",
    "CREATE TABLE t (k UInt8, v Map(String, Decimal(9, 2)), at DateTime64(3), s Int8) ENGINE = CollapsingMergeTree(s) ORDER BY k;
    INSERT INTO t VALUES (1, map('a', 1.5), 7, 1), (2, map(), 8, 1); INSERT INTO t VALUES (1, map(), 7, -1)",
    "CREATE TABLE t ENGINE = AggregatingMergeTree ORDER BY k AS SELECT toUInt8(0) AS k, sumState(number) AS a,
        uniqState(toString(number)) AS b, quantileState(number) AS c, argMaxState(toString(number), number) AS d,
        groupArrayState([number]) AS e, topKState(2)(number) AS f, varPopState(number) AS g FROM numbers(4) GROUP BY k",
    "CREATE DATABASE d; CREATE FUNCTION twice AS x -> 2 * x; CREATE TABLE d.u (n UInt8) ENGINE = Memory;
    INSERT INTO d.u VALUES (1); CREATE VIEW t AS SELECT twice(n) AS m FROM d.u;
    CREATE MATERIALIZED VIEW v ENGINE = Memory AS SELECT n FROM d.u",
];

fn saved(database: &Database) -> Vec<u8> {
    block_on(collect(&mut database.engine.save())).expect("it saves").bytes
}

fn length_at(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes(*bytes[at..].first_chunk().expect("the frame is whole")) as usize
}

/// The one commit, which ends the file, is decompressed.
pub fn seeds() -> Vec<Vec<u8>> {
    let seed = |script| {
        let database = Database::new(1);
        database.text(script);
        let (mut records, mut at) = (saved(&database).split_off(HEADER_BYTES), 0);
        while records[at + 4] != COMMIT {
            at += FRAME_BYTES + length_at(&records, at + 5);
        }
        let commit = records.split_off(at + FRAME_BYTES);
        records.extend(zstd::bulk::decompress(&commit, length_at(&records, at + 9)).unwrap_or(commit));
        opened(&records).expect("a seed opens").text("SELECT * FROM t");
        records
    };
    SCRIPTS.map(seed).into()
}

fn opened(records: &[u8]) -> Result<Database> {
    let database = Database::new(1);
    let (mut file, mut rest) = (saved(&database), records);
    file.truncate(HEADER_BYTES);
    while let Some((frame, after)) = rest.split_at_checked(FRAME_BYTES) {
        let length = if frame[4] == COMMIT { after.len() } else { length_at(frame, 5).min(after.len()) };
        let size = (length as u32).to_le_bytes();
        let record = [&frame[4..5], &size, &size, &after[..length]].concat();
        file.extend(crc32fast::hash(&record).to_le_bytes().into_iter().chain(record));
        rest = &after[length..];
    }
    opened_from(&file)
}

pub fn check(records: &[u8]) {
    assert_no_bug(opened(records).map(|database| {
        for sql in [
            "SELECT * FROM t",
            "SELECT * EXCEPT k APPLY finalizeAggregation FROM t",
            "INSERT INTO t SELECT * FROM t",
            "OPTIMIZE TABLE t FINAL",
        ] {
            assert_no_bug(database.run(sql));
        }
    }));
}
