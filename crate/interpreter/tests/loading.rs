//! Loading files as people and programs really save them.

mod support;

use support::Database;

/// The new table with its names and types, or the error.
fn loaded(name: &str, bytes: impl Into<Vec<u8>>, settings: &[(&str, &str)]) -> String {
    let database = Database::new(1);
    match database.load("t", name, bytes, settings) {
        Ok(_) => database.text("SELECT * FROM t FORMAT TSVWithNamesAndTypes"),
        Err(error) => error.to_string(),
    }
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    let ends = || format!("{:.400} … {}", text, &text[text.len().saturating_sub(100)..]);
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} is not all in {}", ends());
}

#[test]
fn other_spellings_give_the_same_table() {
    let clean = "name\tday\tprice\nNullable(String)\tNullable(Date)\tNullable(Float64)\n\
        Zoë\t2024-01-31\t1234.5\nLi\t2024-02-01\t-2.25\n";
    for (name, text) in [
        ("a.csv", "name,day,price\nZoë,2024-01-31,1234.5\nLi,2024-02-01,-2.25"),
        ("a.csv", "\u{feff}name;day;price\r\nZoë;31.01.2024;1.234,5\r\nLi;01.02.2024;-2,25\r\n"),
        ("a.csv", "name,day,price\rZoë,1/31/2024,\"1,234.50\"\rLi,2/1/2024,(2.25)\r"),
        ("a.csv", "Sales,,\n,,\nname,day,price\nZoë,31-Jan-2024,1234.5\n,,\nLi,1-Feb-2024,−2.25\n\n"),
        ("a.csv", "Who,,\nname,day,price,,\nZoë,2024/01/31,1234.5,,\nLi,2024/02/01,-2.25,,\n"),
        (
            "a.CSV",
            "sep=|\n\"name\"|\"day\"|\"price\"\n\"Zoë\"|\"2024-01-31\"|\"1234.5\"\n\"Li\"|\"2024-02-01\"|\"-2.25\"\n",
        ),
        ("a.tsv", "name\tday\tprice\n\"Zoë\"\t2024-01-31\t1234.5\nLi\t2024-02-01\t-2.25\n"),
        ("", "name\tday\tprice\nZoë\tJanuary 31, 2024\t1234.5\nLi\tFebruary 1, 2024\t-2.25\n"),
        (
            "",
            r#"[{"name":"Zo\u00eb","day":"2024-01-31","price":1234.5},{"price":-2.25,"name":"Li","day":"2024-02-01"}]"#,
        ),
        ("a.json", r#"{"data":[["name","day","price"],["Zoë","2024-01-31",1234.5],["Li","2024-02-01",-2.25]]}"#),
    ] {
        assert_eq!(loaded(name, text, &[]), clean, "{text}");
    }
}

#[test]
fn what_is_ambiguous_is_named_and_an_option_settles_it() {
    let dates = "id,day\n1,01/02/2024\n";
    assert_has(&loaded("a.csv", dates, &[]), &["01/02/2024", "line 2", "column day", "dateOrder"]);
    assert_has(&loaded("a.csv", dates, &[("input_format_date_order", "dmy")]), &["2024-02-01"]);
    assert_has(&loaded("a.csv", dates, &[("schema_inference_hints", "day String")]), &["1\t01/02/2024"]);
    let numbers = "id;weight\n1;1,234\n";
    assert_has(&loaded("a.csv", numbers, &[]), &["1,234", "decimalSeparator"]);
    assert_has(&loaded("a.csv", numbers, &[("input_format_decimal_separator", ",")]), &["1\t1.234"]);
}

#[test]
fn text_is_utf8_or_marked_or_named() {
    assert_has(&loaded("a.csv", *b"id,name\n1,Zo\xEB\n", &[]), &["Line 2", "`encoding`"]);
    assert_has(&loaded("a.csv", *b"id,name\n1,Zo\xEB\n", &[("input_format_encoding", "windows-1252")]), &["Zoë"]);
    let utf16: Vec<u8> = "\u{feff}id\tname\r\n1\tZoë\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_has(&loaded("a.txt", utf16, &[]), &["1\tZoë\n"]);
}

#[test]
fn a_late_value_widens_its_column() {
    let start = format!("a,b\n{}", "5,some padding to fill several pieces\n".repeat(30_000));
    for (late, data_type) in
        [("18000000000000000000", "UInt64"), ("2.5", "Float64"), ("n/a", "String"), ("007", "String")]
    {
        let table = loaded("a.csv", format!("{start}{late},x\n"), &[]);
        assert_has(&table, &[&format!("\nNullable({data_type})\t"), &format!("\n{late}\tx\n")]);
    }
    let database = Database::new(1);
    database.register_file("a.csv", format!("{start}2.5,x\n"));
    let error = database.run("SELECT sum(a) FROM file('a.csv')").err().unwrap().to_string();
    assert_has(&error, &["line 30002", "column a", "2.5", "`types`"]);
}

#[test]
fn a_late_key_is_a_column() {
    let lines =
        format!("{}{{\"late\":2}}\n", "{\"a\":1,\"b\":\"some padding to fill several pieces\"}\n".repeat(30_000));
    assert_has(&loaded("a.jsonl", lines.clone(), &[]), &["a\tb\tlate\n", "\\N\t\\N\t2\n"]);
    let database = Database::new(1);
    database.register_file("a.jsonl", lines);
    assert_eq!(database.text("SELECT sum(late) FROM file('a.jsonl')"), "2\n");
}

#[test]
fn inference_changes_no_value_and_drops_no_column() {
    assert_has(&loaded("a.csv", "zip,n\n00501,1\n10001,2\n", &[]), &["00501\t1"]);
    assert_has(&loaded("a.json", r#"[{"d":"1955-06-07"}]"#, &[]), &["Date32", "1955-06-07"]);
    assert_has(&loaded("a.csv", "a,,a\n1,2,3\n", &[]), &["a\tc2\ta_3\n", "1\t2\t3\n"]);
    assert_has(&loaded("a.tsv", "id\tpath\n1\tC:\\Users\\new\n", &[]), &["C:\\\\Users\\\\new"]);
}

#[test]
fn json_that_is_not_one_table_is_refused() {
    assert_has(&loaded("a.json", "[1, 2, 3]", &[]), &["plain values"]);
    let two_tables = format!(r#"{{"nodes": [{}], "links": [{{"b": 2}}]}}"#, r#"{"a": 1},"#.repeat(100_000));
    assert_has(&loaded("a.json", two_tables, &[]), &["several arrays"]);
}

#[test]
fn a_table_takes_columns_by_name_and_in_its_own_types() {
    let database = Database::new(1);
    database.text("CREATE TABLE t (id UInt8, city String DEFAULT 'none') ENGINE = Memory");
    let error_of = |name, text: &str| database.load("t", name, text, &[]).unwrap_err().to_string();
    assert_has(&error_of("a.csv", "Key,Town Name\n1,Oslo\n"), &["Key, Town Name", "id, city"]);
    assert_has(&error_of("a.json", r#"[{"id":1,"town":"Oslo"}]"#), &["id, town", "id, city"]);
    assert_has(&error_of("a.csv", "id,city\n1,Oslo\n300,Rome\n"), &["line 3, column id: 300,Rome"]);
    database.load("t", "a.csv", "City,ID\nOslo,1\n,2\n", &[]).unwrap();
    database.load("t", "a.jsonl", r#"{"id":3}"#, &[]).unwrap();
    database.register_file("b.csv", "city,id\n1.50,4\n");
    database.text("INSERT INTO t SELECT * FROM file('b.csv')");
    assert_eq!(database.text("SELECT * FROM t ORDER BY id"), "1\tOslo\n2\tnone\n3\tnone\n4\t1.50\n");
}

#[test]
fn bad_rows_can_be_skipped_and_are_reported() {
    for (name, text) in [
        ("a.csv", "id,n\n1,2\n3,x\n4\n5,6\n"),
        ("a.jsonl", "\n{\"id\":1,\"n\":2}\n{\"id\":3,\"n\":\"x\"}\n{\"id\":4\n{\"id\":5,\"n\":6}"),
    ] {
        let database = Database::new(1);
        database.text("CREATE TABLE t (id UInt8, n UInt8) ENGINE = Memory");
        assert!(database.load("t", name, text, &[("input_format_allow_errors_num", "1")]).is_err());
        let report = database.load("t", name, text, &[("input_format_allow_errors_num", "2")]).unwrap();
        assert_has(&report, &["2\t2\t[(3,'n',", "(4,'',"]);
        assert_eq!(database.text("SELECT * FROM t"), "1\t2\n5\t6\n");
    }
}

#[test]
fn typed_files_are_converted_and_checked() {
    let database = Database::new(1);
    let written = |sql: &str| database.run(sql).unwrap().bytes;
    database.text("CREATE TABLE t (d DateTime64(3), n UInt8 DEFAULT 7) ENGINE = Memory");
    let day = "SELECT toDate32('1955-06-07') AS d";
    database.load("t", "", written(&format!("{day}, CAST(NULL AS Nullable(Int64)) AS n FORMAT Parquet")), &[]).unwrap();
    database.load("t", "", written(&format!("{day} WHERE 0 FORMAT ArrowStream")), &[]).unwrap();
    let error = database.load("t", "", written(&format!("{day}, toNullable(300) AS n FORMAT Arrow")), &[]).unwrap_err();
    assert_has(error.message(), &["row 1", "column n"]);
    assert_eq!(database.text("SELECT * FROM t"), "1955-06-07 00:00:00.000\t7\n");
}

#[test]
fn text_that_looks_like_a_formula_can_be_kept_as_text() {
    let query = "SELECT '=1+1' AS `@a`, -1 AS b, ('+x', 'y') AS c SETTINGS output_format_escape_formulas = 1";
    let text = Database::new(1).text(&format!("{query} FORMAT CSVWithNames"));
    assert_eq!(text, "\"'@a\",\"b\",\"c.1\",\"c.2\"\n\"'=1+1\",-1,\"'+x\",\"y\"\n");
}

/// Lines that end in a lone CR are read a field at a time, and others through an index of the whole block.
#[test]
fn every_kind_of_line_end_gives_the_same_rows() {
    let long = format!("\"{}\"", "a,b\n".repeat(40));
    let texts = [
        "",
        "\"\"",
        "plain",
        " padded ",
        "\"a,b\"",
        "\"say \"\"hi\"\"\"",
        "\\N",
        "\"\\N\"",
        "sixteen bytes long",
        &long,
    ];
    let numbers = ["0", "-7", "", "\"12\"", " 5", "+3", "007", "\\N", "-9223372036854775808", "123456789012345678"];
    let rows =
        (0..1000).map(|row| format!("{row},{},{},{}", texts[row % 10], numbers[row / 10 % 10], texts[row / 100]));
    let rows: Vec<String> = rows.collect();
    let database = Database::new(1);
    let [by_field, indexed @ ..] = ["\r", "\n", "\r\n"].map(|line_end| {
        database.register_file("a.csv", rows.join(line_end));
        let structure = "id UInt16, a Nullable(String), n Nullable(Int64), b String";
        database.text(&format!("SELECT * FROM file('a.csv', CSV, '{structure}') SETTINGS max_block_size = 300"))
    });
    assert_has(&by_field, &["\n185\tsay \"hi\"\t-9223372036854775808\t\n", "\n263\tpadded\t7\tplain\n"]);
    assert!(indexed.iter().all(|text| *text == by_field));
}
