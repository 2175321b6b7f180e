//! Our parsers, each with valid input to start from. Any input may be refused, and none may cause a panic.

#[path = "saved.rs"]
mod saved;
#[path = "workbook.rs"]
mod workbook;
#[path = "zip.rs"]
mod zip;

use headrace_columns::Result;
use headrace_sql::{Script, parse_statement};

use crate::support::Database;

pub struct Target {
    pub name: &'static str,
    pub seeds: fn() -> Vec<Vec<u8>>,
    pub check: fn(&[u8]),
}

pub const TARGETS: [Target; 8] = [
    Target { name: "sql", seeds: statements, check: check_sql },
    Target { name: "text", seeds: || files(&TEXT_FORMATS), check: |bytes| check_file(&TEXT_FORMATS, bytes) },
    Target { name: "native", seeds: || files(&["Native"]), check: |bytes| check_file(&["Native"], bytes) },
    Target { name: "messy", seeds: || MESSY_FILES.map(Vec::from).into(), check: check_messy_file },
    Target { name: "xlsx", seeds: || files(&["XLSX"]), check: |bytes| check_file(&["XLSX"], bytes) },
    Target { name: "sheet", seeds: workbook::seeds, check: workbook::check },
    Target { name: "saved", seeds: saved::seeds, check: saved::check },
    Target { name: "zip", seeds: archives, check: check_archive },
];

const TEXT_FORMATS: [&str; 9] = [
    "CSV",
    "CSVWithNames",
    "TSV",
    "TSVWithNamesAndTypes",
    "JSONEachRow",
    "JSONCompactEachRow",
    "JSON",
    "JSONColumns",
    "Values",
];

/// What `load` has to make sense of without a format.
const MESSY_FILES: [&str; 5] = [
    "Stock;;;\n\n;2023;;\nitem;n;n;p\n;kg;[m];\na;1,5;NA;2 €\n\"b\n\";2;3;(4,5 €)\n;;;\nTotal;3,5;3;\n",
    "id\ttitle\n1\t\"open\n2\t'=a\\N\n3\t12\"\n",
    "2024-01-31 10:00:00,123 INFO é\n  at x\n[ERROR] b\n",
    r#"{"city":"Oslo","rows":[{"a":1},{"a":"NA"}],"next":{"b":[1]}}"#,
    r#"{"type":"FeatureCollection","features":[{"g":{"coordinates":[1,2]}},{"g":{"coordinates":[[[1,-2.5]],[]]}}]}"#,
];

/// Columns, and rows for them.
const TABLES: [(&str, &str); 3] = [
    (
        "a Int32, b Nullable(String), c Float64, d Date, e Bool",
        r#"(-7, 'a "b",\tné', 1.5e-9, '2024-02-29', true), (1000, NULL, nan, '1970-01-01', false)"#,
    ),
    (
        "a Decimal(18, 3), b DateTime64(3), c UUID, d IPv6, e Enum8(''x'' = 1, ''y'' = 2), f FixedString(2), g Int256",
        "(-2.125, '2024-03-01 10:20:30.456', '61f0c404-5cb3-11e7-907b-a6006ad3dba0', '2001:db8::1', 'y', 'ab', -5)",
    ),
    (
        "a Array(Nullable(UInt8)), b Map(String, DateTime), c Tuple(n Int8, s Array(String)), d LowCardinality(String)",
        "([1, NULL], map('k', toDateTime(9)), (1, ['a', '']), 'a'), ([], map(), (-1, []), '')",
    ),
];

fn statements() -> Vec<Vec<u8>> {
    let scripts = [
        include_str!("../../sql/queries/aggregation.sql"),
        include_str!("../../sql/queries/joins.sql"),
        include_str!("../../sql/queries/select.sql"),
        include_str!("../../sql/queries/windows.sql"),
        include_str!("../../sql/statements/definitions.sql"),
        include_str!("../../sql/statements/insert.sql"),
    ];
    let lines = scripts.into_iter().flat_map(str::lines);
    lines.filter(|line| line.ends_with(';') && !line.starts_with("--")).map(Vec::from).collect()
}

/// What parses must print as SQL that parses again, since views and saved tables are kept as text.
fn check_sql(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let mut script = Script::new(&text);
    while let Ok(Some(statement)) = script.next_statement(headrace_columns::Dialect::Standard, &|_| None) {
        let printed = statement.to_string();
        if let Err(error) = parse_statement(&printed) {
            assert_eq!(error.code().name, "TOO_DEEP_RECURSION", "{text}\nprints as\n{printed}\n{error}");
        }
    }
}

/// A file's first byte chooses its format, and its second whether the columns are given, inferred or loaded.
fn files(formats: &[&str]) -> Vec<Vec<u8>> {
    let database = Database::new(1);
    let mut files = Vec::new();
    for (format, first) in formats.iter().zip(0..) {
        for second in 0..3 * TABLES.len() {
            let (structure, rows) = TABLES[second % TABLES.len()];
            let sql = format!("SELECT * FROM values('{structure}', {rows}) FORMAT {format}");
            files.push([vec![first, second as u8], database.run(&sql).expect("it writes the format").bytes].concat());
        }
    }
    files
}

fn check_file(formats: &[&str], bytes: &[u8]) {
    let [first, second, file @ ..] = bytes else { return };
    let (format, second) = (formats[usize::from(*first) % formats.len()], usize::from(*second));
    let database = Database::new(1);
    database.register_file("f", file);
    let structure = TABLES[second % TABLES.len()].0;
    assert_no_bug(match second / TABLES.len() % 3 {
        0 => database.run(&format!("SELECT * FROM file('f', '{format}', '{structure}')")),
        1 => database.run(&format!("SELECT * FROM file('f', '{format}')")),
        _ => database.load("t", "", file, &[]).and_then(|_| database.run("SELECT * FROM t")),
    });
}

fn check_messy_file(bytes: &[u8]) {
    let database = Database::standard(1);
    assert_no_bug(database.load("t", "", bytes, &[]).and_then(|_| database.run("SELECT * FROM t")));
    database.register_file("f", bytes);
    assert_no_bug(database.run("SELECT * FROM file('f', JSONAsString)"));
}

fn archives() -> Vec<Vec<u8>> {
    let rows = |format: &str| format!("SELECT number AS n, 'some text' AS s FROM numbers(9) FORMAT {format}");
    let (csv, json) = (rows("CSVWithNames"), rows("JSONEachRow"));
    vec![
        zip::archive(&[("a.csv", &csv), ("b.csv", &csv)]),
        zip::archive(&[("y=1/a.jsonl", &json), ("y=2%20/b.csv", &csv), ("__MACOSX/._a", &csv)]),
    ]
}

fn check_archive(bytes: &[u8]) {
    let database = Database::new(1);
    assert_no_bug(database.load("t", "a.zip", bytes, &[]).and_then(|_| database.run("SELECT * FROM t")));
}

fn assert_no_bug<T>(outcome: Result<T>) {
    if let Err(error) = outcome {
        assert_ne!(error.code().name, "LOGICAL_ERROR", "{error}");
    }
}
