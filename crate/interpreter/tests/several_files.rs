//! Several files as one table, and tables that grow with later files.

mod support;
#[path = "../../../tests/hunt/fuzz/zip.rs"]
mod zip;

use std::sync::Arc;

use headrace_columns::Result;
use headrace_columns::host::{File, PendingRead, UNKNOWN_SIZE};
use headrace_formats::MemoryFile;
use headrace_interpreter::{Load, NamedFile};
use support::Database;

fn load_as(database: &Database, files: &[(&str, &str)], replaces: bool, settings: &[(&str, &str)]) -> Result<String> {
    let named =
        |&(name, text): &(&str, &str)| NamedFile { name: name.into(), file: Arc::new(MemoryFile::new(text.into())) };
    let files = files.iter().map(named).collect();
    database.run_load("t", Load { files, is_list: true, format: None, replaces }, settings)
}

fn load(database: &Database, files: &[(&str, &str)]) -> Result<String> {
    load_as(database, files, false, &[])
}

/// Its names, its types without `Nullable`, and its rows, with `|` between them.
fn shown(database: &Database, from: &str) -> String {
    let text = database.text(&format!("SELECT * FROM {from} FORMAT TSVWithNamesAndTypes"));
    let cell =
        |cell: &str| cell.strip_prefix("Nullable(").map_or(cell, |inner| &inner[..inner.len() - 1]).replace("\\N", "-");
    text.lines().map(|line| line.split('\t').map(cell).collect::<Vec<_>>().join(" ")).collect::<Vec<_>>().join("|")
}

fn united(files: &[(&str, &str)]) -> String {
    let database = Database::standard(1);
    load(&database, files).map_or_else(|error| error.to_string(), |_| shown(&database, "t"))
}

#[track_caller]
fn assert_has(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} is not all in {text:.600}");
}

#[test]
fn columns_are_united_by_name() {
    let files = [
        ("a.csv", "shop,units,price\nA,1,2\n"),
        ("b.csv", "price,Shop,units\n2.5,B,3\n"),
        ("c.jsonl", r#"{"units":4,"shop":"C","coupon":"X"}"#),
    ];
    assert_eq!(united(&files), "shop units price coupon|String Int64 Float64 String|A 1 2 -|B 3 2.5 -|C 4 - X");
}

#[test]
fn uniting_changes_no_value() {
    let pair = |a: &str, b: &str| united(&[("a.csv", &format!("k,v\nx,{a}\n")), ("b.csv", &format!("v,k\n{b},y\n"))]);
    assert_eq!(pair("1.50", "007"), "k v|String String|x 1.50|y 007");
    assert_eq!(pair("", "7"), "k v|String Int64|x -|y 7");
    assert_eq!(pair("", ""), "k v|String String|x -|y -");
    assert_eq!(pair("true", "7"), "k v|String String|x true|y 7");
    assert_eq!(pair("-1", "18000000000000000000"), "k v|String Int128|x -1|y 18000000000000000000");
    assert_has(pair("2024-01-31", "2024-02-01 10:00:00"), &["x 2024-01-31 00:00:00|y 2024-02-01 10:00:00"]);
    assert_has(pair("9007199254740993", "2.5"), &["would change", "`types`", "column v", "in a.csv"]);
    let nested =
        united(&[("a.json", r#"[{"k":1,"o":{"a":1},"l":[]}]"#), ("b.json", r#"[{"k":2,"o":{"b":"x"},"l":[2.5]}]"#)]);
    assert_has(nested, &["|1 (1,NULL) []|2 (NULL,'x') [2.5]"]);
}

#[test]
fn all_files_load_or_none_and_the_error_names_the_file() {
    let database = Database::standard(1);
    let error = load(&database, &[("a.csv", "a,b\n1,2\n"), ("b.csv", "a,b\n3,4\n5\n6,7\n8,9\n")]).unwrap_err();
    assert_has(error, &["line 3", "in b.csv"]);
    assert_has(load(&database, &[("a.csv", "a,b\n1,2\n"), ("", "x,y\n1,2\n")]).unwrap_err(), &["x, y", "in source 2"]);
    assert_eq!(database.text("EXISTS TABLE t"), "0\n");
    let files = [("a.csv", "a,b\n1,2\n"), ("empty.csv", ""), ("b.csv", "a,b\n3,4\n5\n6,7\n8,9\n")];
    let report = load_as(&database, &files, false, &[("input_format_allow_errors_num", "1")]).unwrap();
    assert_has(report, &["4\t1\t[(3,", "'b.csv')]", "'skipped-file'", "'empty.csv'"]);
}

#[test]
fn a_type_can_be_given_for_a_column_that_only_some_files_have() {
    let database = Database::standard(1);
    let files = [("a.csv", "k,n\nx,1\n"), ("b.csv", "k,zip\ny,501\n")];
    assert_has(load_as(&database, &files, false, &[("schema_inference_hints", "zap String")]).unwrap_err(), &["zip?"]);
    load_as(&database, &files, false, &[("schema_inference_hints", "zip String")]).unwrap();
    assert_eq!(shown(&database, "t"), "k n zip|String Int64 String|x 1 -|y - 501");
}

#[test]
fn files_under_one_header_keep_their_own_last_lines() {
    let files = [("a.csv", "k,day\r\n1,01/02/2024"), ("b.csv", "k,day\r\n2,13/02/2024\r\n"), ("c.csv", "k,day\r\n")];
    assert_eq!(united(&files), "k day|Int64 Date|1 2024-02-01|2 2024-02-13");
    assert_eq!(united(&[("a.csv", "1,2\n3,4\n"), ("b.csv", "1,2\n5,6\n")]), "c1 c2|Int64 Int64|1 2|3 4|1 2|5 6");
}

#[test]
fn each_file_loses_its_own_line_of_totals() {
    let plain = "shop,n\nA,1\nB,7\n";
    let summed = "shop,n\nC,10\nD,25\nGesamt,35\n";
    let database = Database::standard(1);
    let report = load(&database, &[("a.csv", plain), ("b.csv", plain), ("c.csv", summed), ("d.csv", plain)]).unwrap();
    assert_has(report, &["('totals',4,", "'c.csv')"]);
    assert_eq!(database.text("SELECT sum(n) FROM t"), "59\n");
}

#[test]
fn patterns_match_registered_names() {
    let database = Database::standard(1);
    for name in ["logs/a1.csv", "logs/a02.csv", "logs/b.csv", "logs/old/c.csv", "d{x}.csv"] {
        database.register_file(name, "n,s\n1,x\n");
    }
    for (pattern, expected) in [
        ("logs/*.csv", "a02.csv a1.csv b.csv"),
        ("logs/**/?.csv", "b.csv c.csv"),
        ("**c.csv", "c.csv"),
        ("logs/{b,old/*}.csv", "b.csv c.csv"),
        ("logs/a{01..12}.csv", "a02.csv"),
        ("logs/a{1..12}.csv", "a1.csv"),
        ("d{x}.csv", "d{x}.csv"),
    ] {
        let names = database.text(&format!("SELECT _file FROM file('{pattern}')"));
        assert_eq!(names.trim().replace('\n', " "), expected, "{pattern}");
    }
    assert_eq!(shown(&database, "file('logs/old/*')"), "n s|Int64 String|1 x");
    assert_eq!(database.text("SELECT _path, count() FROM file('logs/old/c.csv') GROUP BY 1"), "logs/old/c.csv\t1\n");
    assert_has(database.run("SELECT * FROM file('*.tsv')").err().unwrap(), &["*.tsv", "FILE_DOESNT_EXIST"]);
}

#[test]
fn folders_are_columns_that_rule_files_out() {
    let database = Database::standard(1);
    database.register_file("s/year=2023/city=New%20York/a.csv", "n,m\n1,1\n");
    database.register_file("s/year=2024/city=__HIVE_DEFAULT_PARTITION__/a.csv", "n,m\n2,2\n");
    database.register_file("s/year=2025/city=Oslo/a.parquet", "damaged");
    let table = "n m year city|Int64 Int64 Int64 String|1 1 2023 New York|2 2 2024 -";
    assert_eq!(shown(&database, "file('s/**') WHERE year < 2025"), table);
    assert_eq!(shown(&database, "file('s/**') WHERE _file LIKE '%.csv'"), table);
    assert_eq!(database.text("SELECT count() FROM file('s/**') WHERE year = 1999"), "0\n");
    assert_has(
        database.run("SELECT count() FROM file('s/**')").err().unwrap(),
        &["in s/year=2025/city=Oslo/a.parquet"],
    );
    database.text("CREATE TABLE t (year UInt16, n UInt8); INSERT INTO t SELECT * FROM file('s/**.csv')");
    assert_eq!(shown(&database, "t"), "year n|UInt16 UInt8|2023 1|2024 2");
    database.register_file("day=2024-01-31/a.csv", "day,n\n2024-01-31 10:00:00,1\n");
    assert_eq!(database.text("SELECT * FROM file('day=*/a.csv')"), "2024-01-31 10:00:00\t1\n");
}

#[test]
fn an_archive_is_its_files() {
    let archive = zip::archive(&[
        ("y=1/a.csv", "SELECT number AS n, 'text' AS s FROM numbers(300000) FORMAT CSVWithNames"),
        ("__MACOSX/y=1/._a.csv", "SELECT 'junk' FORMAT TSV"),
        ("y=2/b.parquet", "SELECT number + 0.5 AS n FROM numbers(3) FORMAT Parquet"),
    ]);
    let database = Database::standard(2);
    assert_has(database.load("t", "x.zip", archive.clone(), &[]).unwrap(), &["300003\t", "__MACOSX/y=1/._a.csv"]);
    assert_eq!(
        database.text("SELECT y, sum(n), count(s) FROM t GROUP BY y ORDER BY y"),
        "1\t44999850000\t300000\n2\t4.5\t0\n"
    );
    database.register_file("x.zip", archive.clone());
    assert_eq!(database.text("SELECT DISTINCT _path FROM file('x.zip') WHERE y = 2"), "x.zip/y=2/b.parquet\n");
    let error_of = |bytes: &[u8], settings| database.load("u", "", bytes, settings).unwrap_err();
    assert_has(error_of(&archive, &[("input_format_max_decompressed_bytes", "1000")]), &["TOO_MANY_BYTES"]);
    assert_has(error_of(&archive[..archive.len() - 30], &[]), &["cut short"]);
    let mut stored = zip::archive(&[
        ("a.csv", "SELECT 1 AS n FORMAT CSVWithNames"),
        ("b.csv", "SELECT 12345 AS n FORMAT CSVWithNames"),
    ]);
    let digits = stored.windows(5).position(|window| window == b"12345").unwrap();
    stored[digits] = b'9';
    assert_has(error_of(&stored, &[]), &["checksum", "in b.csv"]);
}

#[test]
fn a_loaded_table_grows() {
    let database = Database::standard(1);
    load(&database, &[("a.csv", "id,n,later,day\n1,2,,2024-01-31\n")]).unwrap();
    let report = load(&database, &[("b.csv", "ID,n,later,day,new\n2,2.5,7,2024-02-01 10:00:00,x\n")]).unwrap();
    assert_has(report, &["[('new','Nullable(String)')]", "('n','Nullable(Int64)','Nullable(Float64)')"]);
    assert_has(
        shown(&database, "t"),
        &["Int64 Float64 Int64 DateTime", "|1 2 - 2024-01-31 00:00:00 -|2 2.5 7 2024-02-01 10:00:00 x"],
    );
    let late = format!("id,n\n{}18000000000000000000,1\n", "3,1\n".repeat(100_000));
    assert_has(load(&database, &[("c.csv", &late)]).unwrap(), &["('id','Nullable(Int64)','Nullable(Int128)')"]);
}

#[test]
fn growing_loses_nothing() {
    let database = Database::standard(1);
    load(&database, &[("a.csv", "id,zip\n9007199254740993,10001\n")]).unwrap();
    assert_has(load(&database, &[("b.csv", "id,more\n2.5,1\n")]).unwrap_err(), &["would change", "column id"]);
    assert_has(load(&database, &[("b.csv", "id,zip\n2,00501\n")]).unwrap_err(), &["00501", "`types`"]);
    assert_has(load(&database, &[("b.csv", "x,y\n1,2\n")]).unwrap_err(), &["x, y"]);
    assert_eq!(shown(&database, "t"), "id zip|Int64 Int64|9007199254740993 10001");
    load_as(&database, &[("b.csv", "id,zip\n2,00501\n")], false, &[("schema_inference_hints", "zip String")]).unwrap();
    assert_eq!(shown(&database, "t"), "id zip|Int64 String|9007199254740993 10001|2 00501");
}

#[test]
fn a_missing_value_makes_a_column_nullable() {
    let database = Database::standard(1);
    database.text("CREATE TABLE t (a Int32, b Int32, c Int32) ENGINE = Memory SETTINGS allow_growth = 1");
    let report = load(&database, &[("a.csv", "a,b\n1,\n2,3\n")]).unwrap();
    assert_has(report, &["2\t0\t[]\t[]\t[]\t[('b','Int32','Nullable(Int32)'),('c','Int32','Nullable(Int32)')]"]);
    assert_eq!(shown(&database, "t"), "a b c|Int32 Int32 Int32|1 - -|2 3 -");
}

#[test]
fn a_created_table_stays_strict() {
    let database = Database::standard(1);
    database.load("loaded", "a.csv", "a,b\n1,2\n", &[]).unwrap();
    for create in ["(a BIGINT, b BIGINT)", "AS loaded", "AS SELECT * FROM loaded"] {
        database.text(&format!("CREATE OR REPLACE TABLE t {create}"));
        assert!(load(&database, &[("b.csv", "a,c\n1,2\n")]).is_err(), "{create}");
        assert!(load(&database, &[("b.csv", "a,b\n1,2.5\n")]).is_err(), "{create}");
    }
}

#[test]
fn replacing_is_all_or_nothing() {
    let database = Database::standard(1);
    let replace = |text| load_as(&database, &[("a.csv", text)], true, &[]);
    replace("a,b\n1,2\n").unwrap();
    replace("x,y\n1,2\n3\n4,5\n6,7\n").unwrap_err();
    assert_eq!(shown(&database, "t"), "a b|Int64 Int64|1 2");
    replace("x,y\nk,2\n").unwrap();
    assert_eq!(shown(&database, "t"), "x y|String Int64|k 2");
    database.text("CREATE OR REPLACE TABLE t (a UInt8 PRIMARY KEY, b UInt8); INSERT INTO t VALUES (1, 1), (2, 2)");
    replace("a,b\n1,5\n1,6\n").unwrap_err();
    replace("a,b\n1,7\n").unwrap();
    assert_eq!(shown(&database, "t"), "a b|UInt8 UInt8|1 7");
}

/// A stream of which a few thousand bytes arrive at a time.
struct Stream(MemoryFile);

impl File for Stream {
    fn size(&self) -> u64 {
        UNKNOWN_SIZE
    }

    fn read(&self, offset: u64, length: usize) -> Box<dyn PendingRead> {
        self.0.read(offset, length.min(30_001))
    }
}

#[test]
fn a_stream_gives_what_its_file_does() {
    let database = Database::standard(1);
    let text = format!("shop,n\n{}Total,6000\nSource: us,\n", format!("{},2\n", "x".repeat(99)).repeat(3000));
    let written =
        |clauses: &str| database.run(&format!("SELECT 2 AS n, 'x' AS s FROM numbers(3000) {clauses}")).unwrap().bytes;
    let compressed = written("FORMAT CSVWithNames SETTINGS output_format_compression = 'zstd'");
    for bytes in [text.into(), compressed, written("FORMAT XLSX"), written("FORMAT Parquet"), written("FORMAT Arrow")] {
        let files = vec![NamedFile { name: String::new(), file: Arc::new(Stream(MemoryFile::new(bytes))) }];
        database.run_load("t", Load { files, is_list: false, format: None, replaces: true }, &[]).unwrap();
        assert_eq!(database.text("SELECT count(), sum(n) FROM t"), "3000\t6000\n");
    }
}
