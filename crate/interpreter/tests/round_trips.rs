//! Random values of every type come back unchanged from every format that can hold them.

mod support;

use support::Database;

/// `r` is a random UInt64, and `s` a random string of awkward characters.
const VALUES: &[&str] = &[
    "toBool(r % 2)",
    "toUInt8(r)",
    "toUInt16(r)",
    "toUInt32(r)",
    "r",
    "toInt8(r)",
    "toInt16(r)",
    "toInt32(r)",
    "toInt64(r)",
    "toUInt128(r) * r",
    "toInt128(toInt64(r)) * toInt32(r)",
    "toUInt256(r) * r * r",
    "toInt256(toInt64(r)) * r * r",
    "toFloat32(toInt32(r) / 7)",
    "toInt64(r) / 7e5",
    "toDecimal32(toInt16(r), 2) / 7",
    "toDecimal64(toInt32(r), 6) / 7",
    "toDecimal128(toInt64(r), 10) / 7",
    "toDecimal256(toInt64(r), 40) / 7",
    "s",
    "toLowCardinality(s)",
    "toFixedString(substring(hex(r), 1, 3), 3)",
    "toDate(r % 65536)",
    "toDate32('1900-01-01') + r % 100000",
    "toDateTime(toUInt32(r), 'UTC')",
    "toDateTime(toUInt32(r), 'Asia/Kolkata')",
    "fromUnixTimestamp64Milli(toInt64(toInt32(r)) * 999, 'UTC')",
    "toDateTime64(toUInt32(r) / 7, 5, 'UTC')",
    "fromUnixTimestamp64Nano(toInt64(intDiv(r, 4)), 'UTC')",
    "CAST(toInt8(r % 2) AS Enum8('a' = 0, 'b\"c' = 1))",
    "toUUID(concat('61f0c404-5cb3-11e7-907b-a6006a', leftPad(hex(r % 16777216), 6, '0')))",
    "toIPv4(toUInt32(r))",
    "toIPv6(concat('2001:db8::', hex(r % 65536)))",
    "if(r % 3 = 0, NULL, s)",
    "if(r % 3 = 0, NULL, toInt32(r))",
    "if(r % 3 = 0, NULL, toDate(r % 65536))",
    "arrayMap(x -> if(x = 1, NULL, s), range(r % 4))",
    "arrayMap(x -> range(x), range(r % 4))",
    "(toInt8(r), s)",
    "CAST((r, [s]) AS Tuple(a UInt64, b Array(String)))",
    "map(s, [toInt16(r)], 'other', [])",
    "[(toDate(r % 65536), map(toUInt8(r), s))]",
];

const FORMATS: &str = "CSV CSVWithNames CSVWithNamesAndTypes TSV TSVWithNames TSVWithNamesAndTypes JSON JSONCompact \
    JSONEachRow JSONStringsEachRow JSONCompactEachRow JSONCompactEachRowWithNames JSONCompactEachRowWithNamesAndTypes \
    JSONCompactStringsEachRow JSONColumns JSONCompactColumns Parquet Arrow ArrowStream Native";

fn random_table(database: &Database) -> String {
    let values: Vec<String> = VALUES.iter().enumerate().map(|(index, value)| format!("{value} AS v{index}")).collect();
    let pieces = r#"['a', ' ', ',', '"', '''', '\\', '\n', '\r', '\t', 'é', '😀', '\\N', ']', '{', '\0']"#;
    let text = format!("arrayStringConcat(arrayMap(x -> {pieces}[intHash64(r + x) % 15 + 1], range(r % 5)))");
    let rows = format!("SELECT rand64() AS r, {text} AS s FROM numbers(150)");
    database.text(&format!("CREATE TABLE t ENGINE = Memory AS SELECT {} FROM ({rows})", values.join(", ")));
    database.text("SELECT * FROM t")
}

#[test]
fn every_type_survives_every_format() {
    let database = Database::new(2);
    let expected = random_table(&database);
    for (format, compression) in FORMATS.split(' ').zip(["none", "gzip", "zstd"].into_iter().cycle()) {
        let compression = if format == "Parquet" { "none" } else { compression };
        let settings = format!("max_block_size = 64, output_format_compression = '{compression}'");
        let written = database.run(&format!("SELECT * FROM t SETTINGS {settings} FORMAT {format}")).unwrap();
        database.register_file("data", written.bytes);
        database.text(&format!("CREATE OR REPLACE TABLE u AS t; INSERT INTO u SELECT * FROM file('data', {format})"));
        let found = database.text("SELECT * FROM u");
        let differing = found.split(['\t', '\n']).zip(expected.split(['\t', '\n'])).find(|(a, b)| a != b);
        assert_eq!((differing, found.len()), (None, expected.len()), "{format}");
    }
}

#[test]
fn formats_with_types_are_recognized_and_need_no_structure() {
    let database = Database::new(1);
    let query =
        "SELECT toUInt8(number) AS a, ['x'] AS b, toUUID('61f0c404-5cb3-11e7-907b-a6006ad3dba0') AS c FROM numbers(2)";
    let expected = database.text(&format!("{query} FORMAT TSVWithNamesAndTypes"));
    for format in ["Parquet", "Arrow", "ArrowStream", "JSON", "JSONCompact", "CSVWithNamesAndTypes"] {
        database.register_file("data", database.run(&format!("{query} FORMAT {format}")).unwrap().bytes);
        assert_eq!(database.text("SELECT * FROM file('data') FORMAT TSVWithNamesAndTypes"), expected, "{format}");
    }
}

#[test]
fn files_of_many_pieces_keep_their_order() {
    let database = Database::new(2);
    let query = "SELECT number AS n, concat(repeat('x', 300), '\"\\n}', toString(n)) AS s FROM numbers(10000)";
    for (format, compression) in
        [("CSVWithNames", "gzip"), ("JSONEachRow", "zstd"), ("JSON", "none"), ("Arrow", "none")]
    {
        let written =
            database.run(&format!("{query} SETTINGS output_format_compression = '{compression}' FORMAT {format}"));
        database.register_file("data", written.unwrap().bytes);
        assert!(database.text("SELECT * FROM file('data')") == database.text(query), "{format}");
    }
}

#[test]
fn a_file_that_is_cut_short_is_an_error() {
    let database = Database::new(1);
    let cases = [
        ("CSV", "gzip"),
        ("CSV", "zstd"),
        ("JSON", "none"),
        ("Parquet", "none"),
        ("Arrow", "none"),
        ("Native", "none"),
    ];
    for (format, compression) in cases {
        let query =
            format!("SELECT * FROM numbers(999) SETTINGS output_format_compression = '{compression}' FORMAT {format}");
        let bytes = database.run(&query).unwrap().bytes;
        database.register_file("data", &bytes[..bytes.len() / 2]);
        let error = database.run(&format!("SELECT * FROM file('data', {format})")).err().expect(format);
        assert_ne!(error.code().name, "LOGICAL_ERROR", "{format}: {error}");
    }
}
