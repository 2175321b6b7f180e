//! Files that are easy to misread, and our own exports read back, under default settings.

mod support;

use support::Database;

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The new table as its names and then its rows as SQL values, or the error.
fn loaded_with(name: &str, bytes: impl Into<Vec<u8>>, settings: &[(&str, &str)]) -> String {
    let database = Database::standard(1);
    if let Err(error) = database.load("t", name, bytes, settings) {
        return error.to_string();
    }
    let header = database.run("SELECT * FROM t LIMIT 0").unwrap().header.unwrap();
    let names: Vec<&str> = header.iter().map(|field| &field.name[..]).collect();
    format!("{}: {}", names.join(","), database.text("SELECT * FROM t FORMAT Values"))
}

fn loaded(name: &str, bytes: impl Into<Vec<u8>>) -> String {
    loaded_with(name, bytes, &[])
}

fn exported(query: &str, format: &str) -> Vec<u8> {
    Database::standard(1).run(&format!("{query} FORMAT {format}")).unwrap().bytes
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} is not all in {text:.600}");
}

#[test]
fn a_stray_quote_loses_no_rows() {
    let text = "id\ttitle\n1\t\"open quote\n2\tmiddle\n3\ta pipe of 12\"\n4\tlast\n";
    for name in ["a.tsv", "a.txt", ""] {
        assert_eq!(loaded(name, text), r#"id,title: (1,'"open quote'),(2,'middle'),(3,'a pipe of 12"'),(4,'last')"#);
    }
    assert_has(&loaded("a.csv", text.replace('\t', ",")), &["line 2", "quote", "`format`"]);
    for separator in ["\t", ","] {
        let late = text.replacen('\n', &format!("\n{}", "0\tplain\n".repeat(20_000)), 1).replace('\t', separator);
        assert_has(&loaded("a.txt", late), &["line 20002", "quote"]);
    }
    assert_eq!(loaded("a.tsv", "id\tnote\n1\t\"two\nlines\"\n"), r"id,note: (1,'two\nlines')");
    assert_eq!(loaded("a.csv", "id,note\n1,\"Main St\nOslo, NO\"\n"), r"id,note: (1,'Main St\nOslo, NO')");
}

#[test]
fn blanks_stay_null_under_a_given_type() {
    let hint = [("schema_inference_hints", "amount Float64")];
    let parquet = exported("SELECT * FROM (VALUES (1, NULL), (2, 5)) t(id, amount)", "Parquet");
    let json = r#"[{"id":1},{"id":2,"amount":5}]"#;
    for (name, bytes) in [("a.csv", "id,amount\n1,\n2,5\n".into()), ("a.json", json.into()), ("", parquet)] {
        assert_eq!(loaded_with(name, bytes, &hint), "id,amount: (1,NULL),(2,5)");
    }
}

#[test]
fn members_beside_the_rows_of_json_become_columns() {
    let text = r#"{"city":"Oslo","rows":[{"a":1},{"a":2}],"a":[2024]}"#;
    assert_eq!(loaded("a.json", text), "a,city,a_3: (1,'Oslo',[2024]),(2,'Oslo',[2024])");
    let long = format!(r#"{{"data":[{}{{"a":2}}],"year":2024}}"#, r#"{"a":1},"#.repeat(200_000));
    assert!(loaded("a.json", long).ends_with("(1,2024),(2,2024)"));
    let two = r#"{"nodes":[{"a":1}],"links":[{"b":2}]}"#;
    assert_eq!(loaded_with("a.json", two, &[("input_format_json_rows_key", "links")]), "b: (2)");
}

#[test]
fn coordinates_of_mixed_geometries_are_numbers() {
    let feature = |kind, coordinates| format!(r#"{{"geometry":{{"type":"{kind}","coordinates":{coordinates}}}}}"#);
    let features = [feature("Point", "[10.5, -59]"), feature("Polygon", "[ [[0,0],[1,2]] ]")].join(",");
    assert_eq!(
        loaded("a.geojson", format!(r#"{{"type":"FeatureCollection","features":[{features}]}}"#)),
        "geometry: (([[[10.5,-59]]],'Point')),(([[[0,0],[1,2]]],'Polygon'))"
    );
}

#[test]
fn a_log_keeps_every_line_whole() {
    for (name, first, second) in [
        ("a.log", "started", "stopped, at last"),
        ("", "2024-01-31 10:00:00,123 INFO started", "2024-01-31 10:00:01,456 WARN slow; very"),
        ("a.txt", "[ERROR] disk, full", "INFO fine"),
        ("", r#"10.0.0.1 - - [31/Jan/2024:10:00:00 +0000] "GET /" 200"#, "Jan 31 10:00:01 host cron: ran"),
    ] {
        assert_eq!(loaded(name, format!("{first}\r\n{second}\r\n")), format!("line: ('{first}'),('{second}')"));
    }
    assert_eq!(loaded("a.txt", "server started\nserver stopped\n"), "c1: ('server started'),('server stopped')");
    assert_eq!(loaded("a.log", "level,ms\nINFO,5\n"), "level,ms: ('INFO',5)");
    assert_eq!(loaded("", "2024-01-31 10:00:00,125,a\n"), "c1,c2,c3: ('2024-01-31 10:00:00',125,'a')");
}

#[test]
fn first_rows_that_are_narrower_are_not_dropped() {
    assert_has(&loaded("a.csv", "id\n1\n2\n3,a\n4,b\n5,c\n"), &["line 4", "`skipLines`"]);
    assert_has(&loaded("a.csv", "name\nSmith, John\nDoe, Jane\nLi, Wei\n"), &["line 2", "`format`"]);
    let amounts = "Betrag\n1,5\n2,25\n3,5\n";
    assert_has(&loaded("a.csv", amounts), &["line 2", "`decimalSeparator`"]);
    assert_eq!(loaded_with("a.csv", amounts, &[("input_format_decimal_separator", ",")]), "Betrag: (1.5),(2.25),(3.5)");
    assert_eq!(loaded("a.csv", "Our staff\nname,city\nAnn,Oslo\n"), "name,city: ('Ann','Oslo')");
}

#[test]
fn dates_above_numbers_are_names() {
    assert_eq!(loaded("a.csv", "shop,2024-01-01,2024-02-01\na,1,2\n"), "shop,2024-01-01,2024-02-01: ('a',1,2)");
}

#[test]
fn a_point_between_semicolons_may_mark_thousands() {
    let text = "id;n\n1;1.234\n2;12.500\n3;950\n";
    assert_has(&loaded("a.csv", text), &["'1.234'", "line 2", "`decimalSeparator`"]);
    assert_has(&loaded_with("a.csv", text, &[("input_format_decimal_separator", ",")]), &["(1,1234),(2,12500)"]);
    assert_has(&loaded_with("a.csv", text, &[("input_format_decimal_separator", ".")]), &["(1,1.234),(2,12.5)"]);
    assert_eq!(loaded("a.csv", "a;n\n2,5;1.234\n"), "a,n: (2.5,1234)");
    assert_eq!(loaded("a.csv", "a;n\n2.5;1.234\n"), "a,n: (2.5,1.234)");
}

#[test]
fn a_currency_sign_that_a_column_shares_is_left_out() {
    assert_eq!(loaded("a.csv", "p\n$1250.50\n-$9\n\"$1,000.25\"\n($2.50)\n"), "p: (1250.5),(-9),(1000.25),(-2.5)");
    assert_eq!(loaded("a.csv", "id;p\n1;1.250,50 €\n2;9,00\u{a0}€\n"), "id,p: (1,1250.5),(2,9)");
    assert_eq!(loaded("a.csv", "p\n$5\n€6\n"), "p: ('$5'),('€6')");
    assert!(loaded("a.csv", format!("id,p\n{}2,7\n", "1,$5\n".repeat(70_000))).ends_with("(1,'$5'),(2,'7')"));
}

#[test]
fn units_and_totals_are_no_rows() {
    let clean = "item,weight,price: ('a',9,1.5),('b',10.5,2)";
    for text in [
        "item,weight,price\n,kg,EUR\na,9,1.5\nb,10.5,2\n",
        "Stock,,\nitem,weight,price\n-,[kg],\na,9,1.5\nb,10.5,2\nTotal,19.5,3.5\n,,\n",
        "item,weight,price\na,9,1.5\nb,10.5,2\n,19.5,3.5",
        "item;weight;price\na;9;1,5\nb;10,5;2\n\nAlle;19,5;3,5\n",
        "item,weight,price\na,9,1.5\nb,10.5,2\nGrand total,19.5,1.75\n",
        "item,weight,price\na,9,1.5\nb,10.5,2\nTotal,19.5,3.5\n,,\nSource: us,,\nPrices may change\n",
    ] {
        assert_eq!(loaded("a.csv", text), clean, "{text}");
    }
    let rows = "7,2.5\n".repeat(200_000);
    for last in ["Total,500000", ",500000"] {
        assert!(loaded("a.csv", format!("id,n\n{rows}{last}\n")).ends_with("(7,2.5),(7,2.5)"), "{last}");
    }
    let kept = [("input_format_skip_units_and_totals", "0")];
    assert_has(&loaded_with("a.csv", "k,n\na,1\nb,5\nTotal,6\n", &kept), &["('Total',6)"]);
}

#[test]
fn what_is_left_out_or_keeps_a_column_text_is_reported() {
    let report = |name, bytes: &[u8]| Database::standard(1).load("t", name, bytes, &[]).unwrap();
    let text = "Stock\nitem,kg,price,day\n,kg,,\na,9,$1,2024-01-31\n,,,\nb,#DIV/0!,$2,soon\nc,10.5,$4,2024-02-01\nTotal,,$7,\n";
    let notes = ["('title',1,", "('units',3,", "('currency',4,'price'", "('empty-rows',5,", "('totals',8,"];
    assert_has(&report("a.csv", text.as_bytes()), &notes);
    assert_has(&report("a.csv", text.as_bytes()), &["('not-a-number',6,'kg'", "#DIV/0!", "('not-a-date',6,'day'"]);
    let late = format!("id,n\n{}2,about 3\n", "1,5\n".repeat(100_000));
    assert_has(&report("a.csv", late.as_bytes()), &["('not-a-number',100002,'n'"]);
    assert_has(&report("a.csv", b"w\n12 kg\n9 kg\n"), &["('not-a-number',2,'w'", "unit"]);
    assert_has(&report("a.csv", b"firm,n\nShell,4\nBP,5\nTotal,7\n"), &["('possible-totals',4,"]);
    assert_has(&report("a.jsonl", b"{\"n\":1}\n{\"n\":\"?\"}\n{\"n\":3}\n"), &["('not-a-number',2,'n'"]);
    let notes = ["('title',2,", "('title',3,", "('units',5,", "('not-a-number',7,'2024 Q2'", "('totals',9,"];
    assert_has(&report("", &fixture("report.xlsx")), &notes);
    assert_has(&report("", &fixture("kinds-1900.xlsx")), &["('sheets',1,", "('error-cells',3,", "F3 holds #DIV/0!"]);
    assert!(!report("a.csv", b"name,n\nAnn,1\nBob,2\n7,3\n").contains("('not-"));
}

#[test]
fn rows_that_add_up_by_chance_stay() {
    assert_eq!(loaded("a.csv", "n\n1\n2\n3\n"), "n: (1),(2),(3)");
    assert_eq!(loaded("a.csv", "x,y\n1,5\n1,5\n\n2,10\n"), "x,y: (1,5),(1,5),(2,10)");
    assert_eq!(loaded("a.csv", "k,n\ntheft,5\ntotal loss,5\n"), "k,n: ('theft',5),('total loss',5)");
    for first in ["(5)", "A"] {
        assert_eq!(loaded("a.csv", format!("v\n{first}\n7\n8\n")), format!("v: ('{first}'),('7'),('8')"));
    }
    assert_eq!(loaded("a.csv", "k,n,m\na,1,10\nb,2,20\n,3,30\n"), "k,n,m: ('a',1,10),('b',2,20),(NULL,3,30)");
    assert_eq!(loaded("a.csv", "firm,n\nShell,4\nBP,5\nTotal,7\n"), "firm,n: ('Shell',4),('BP',5),('Total',7)");
    assert_eq!(loaded("a.csv", "k,n\na,absent\nb,4\nc,5\n"), "k,n: ('a','absent'),('b','4'),('c','5')");
}

#[test]
fn words_for_null_are_null_only_among_values() {
    let csv = "code,n,day\nNA,NA,N/A\nDE,5,2024-01-31\nnull,#N/A,null\n";
    let json = r##"[{"code":"NA","n":"NA","day":"N/A"},{"code":"DE","n":5,"day":"2024-01-31"},
        {"code":"null","n":"#N/A","day":"null"}]"##;
    for (name, text) in [("a.csv", csv), ("a.json", json)] {
        assert_eq!(loaded(name, text), "code,n,day: ('NA',NULL,NULL),('DE',5,'2024-01-31'),('null',NULL,NULL)");
    }
    let named = [("input_format_null_values", r#"["-", "-999"]"#)];
    let json = r#"[{"k":"-","n":-999,"m":"NA"},{"k":"a","n":2,"m":7}]"#;
    for (name, text) in [("a.csv", "k,n,m\n-,-999,NA\na,2,7\n"), ("a.json", json)] {
        assert_eq!(loaded_with(name, text, &named), "k,n,m: (NULL,NULL,'NA'),('a',2,'7')");
    }
    assert_has(&loaded_with("a.csv", csv, &[("input_format_null_values", "NA")]), &["JSON array"]);
}

#[test]
fn nulls_and_empty_strings_survive_csv() {
    let one = "SELECT * FROM (VALUES ('a'), (''), (NULL), ('b'), (NULL)) t(s)";
    assert_eq!(exported(one, "CSVWithNames"), b"\"s\"\n\"a\"\n\"\"\n\n\"b\"\n\n");
    assert_eq!(loaded("a.csv", exported(one, "CSVWithNames")), "s: ('a'),(''),(NULL),('b'),(NULL)");
    let two = "SELECT * FROM (VALUES (NULL, NULL), (1, ''), (NULL, ''), (NULL, NULL)) t(n, s)";
    let rows = "(NULL,NULL),(1,''),(NULL,''),(NULL,NULL)";
    assert_eq!(loaded("a.csv", exported(two, "CSVWithNames")), format!("n,s: {rows}"));
    assert_eq!(loaded("a.csv", exported(two, "CSV")), format!("c1,c2: {rows}"));
    let worded = exported(&format!("{two} SETTINGS format_csv_null_representation = 'nil'"), "CSVWithNames");
    assert!(worded.ends_with(b"nil,nil\n"));
    assert_eq!(loaded_with("a.csv", worded, &[("format_csv_null_representation", "nil")]), format!("n,s: {rows}"));
    assert_eq!(loaded("a.csv", "score\n4\n\"\"\n6\n\n"), "score: (4),(NULL),(6)");
}

#[test]
fn formulas_are_escaped_and_come_back() {
    let texts = r"('=HYPERLINK(1)'), ('''=1'), ('@a'), (' +b'), ('-1.5e3'), ('+49 (30) 12-34'), ('''tis')";
    let query = format!("SELECT * FROM (VALUES {texts}) t(\"=x\")");
    let csv = "\"'=x\"\n\"'=HYPERLINK(1)\"\n\"''=1\"\n\"'@a\"\n\"' +b\"\n\"-1.5e3\"\n\"+49 (30) 12-34\"\n\"'tis\"\n";
    assert_eq!(String::from_utf8(exported(&query, "CSVWithNames")).unwrap(), csv);
    let query = query.replace("SELECT *", "SELECT *, 7 AS n");
    let expected = format!("=x,n: {}", String::from_utf8(exported(&query, "Values")).unwrap());
    for (name, format) in [("a.csv", "CSVWithNames"), ("a.tsv", "TSVWithNames"), ("", "TSVWithNames")] {
        assert_eq!(loaded(name, exported(&query, format)), expected, "{format}");
    }
}

#[test]
fn exports_hold_only_rows_that_load() {
    let texts = "SELECT 1 AS n, '1,5' AS a, '$5' AS b, '7' AS c, 'NA' AS d";
    assert_eq!(loaded("a.csv", exported(texts, "CSVWithNames")), "n,a,b,c,d: (1,'1,5','$5','7','NA')");
    let totals = "SELECT number % 2 AS k, count() AS n FROM numbers(5) GROUP BY k WITH TOTALS ORDER BY k";
    assert_eq!(exported(totals, "CSV"), b"0,3\n1,2\n");
    assert_eq!(loaded("a.tsv", exported(totals, "TSVWithNames")), "k,n: (0,3),(1,2)");
    for format in ["Parquet", "Arrow", "JSON"] {
        assert_eq!(loaded("", exported("SELECT NULL AS n, [] AS a", format)), "n,a: (NULL,[])", "{format}");
    }
}

#[test]
fn a_load_error_gives_the_real_reason() {
    let cases: [(&[u8], &str); 7] = [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "a PNG image"),
        (b"%PDF-1.7\n1 0 obj\n", "a PDF"),
        (b"<?xml version=\"1.0\"?>\n<svg width=\"1\"/>\n", "an SVG image"),
        (b"<svg/>", "an SVG image"),
        (b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1\0\0", "old .xls"),
        (b"\x81\0\xFE\x07", "no known format"),
        (&fixture("spreadsheet.ods"), ".ods"),
    ];
    for (bytes, reason) in cases {
        assert_has(&loaded("a.csv", bytes), &[reason]);
    }
    let error = loaded("a.csv", "name,n\nAnn,1\nSmith, John,2\nLi,3\n");
    assert_has(&error, &["more than 2 fields", "line 3"]);
    assert!(!error.contains("inferred"));
}

#[test]
fn int96_times_reach_the_year_9999() {
    assert_has(&loaded("", fixture("int96.parquet")), &["05.000006", "('9999-12-31 00:00:00.000000',['9999-12-31 00"]);
    let database = Database::standard(1);
    database.register_file("a", fixture("int96.parquet"));
    let query = "SELECT t FROM file('a') SETTINGS input_format_max_bytes_to_read_for_schema_inference = 1";
    assert_has(database.run(query).err().unwrap().message(), &["outside the years 1677 to 2262"]);
}

#[test]
fn parquet_pages_are_checked_and_may_be_brotli() {
    for name in ["brotli-1.parquet", "brotli-2.parquet"] {
        assert_eq!(loaded("", fixture(name)), format!("s,n: ('{}',1),(NULL,2)", "long ".repeat(40)));
    }
    let mut bytes = fixture("checksums.parquet");
    assert_eq!(loaded("", bytes.clone()), "s: ('first'),('second')");
    let at = bytes.windows(5).position(|word| word == b"first").unwrap();
    bytes[at] = b'F';
    assert_has(&loaded("", bytes), &["checksum"]);
}

#[test]
fn arrow_files_of_other_programs_are_read() {
    assert_eq!(loaded("", fixture("javascript.arrow")), "n,s: (1,'a'),(2,'b')");
    assert_has(&loaded("", fixture("interval.arrow")), &["Interval", "column gap"]);
    let database = Database::standard(1);
    database.register_file("a", fixture("interval.arrow"));
    assert_eq!(database.text("SELECT n, time FROM file('a')"), "7\t09:30:00\n");
    assert!(database.run("SELECT count(gap) FROM file('a')").is_err());
}

#[test]
fn a_workbook_gives_each_kind_of_cell_in_both_date_systems() {
    let expected = "text,day,moment,time,flag,ratio,zip: \
        ('a <\"b\"\\nc','2024-02-28','1999-12-31 23:59:58','09:30:00',true,1234.56,'10001'),\
        ('=1+1\u{1}','2024-02-29','1999-12-31 23:59:59','18:30:00',false,NULL,'10002')";
    for name in ["kinds-1900.xlsx", "kinds-1904.xlsx"] {
        assert_eq!(loaded("", fixture(name)), expected);
    }
}

#[test]
fn a_sheet_is_chosen_by_name_or_number() {
    let sheet = |sheet| loaded_with("", fixture("kinds-1900.xlsx"), &[("input_format_sheet", sheet)]);
    assert_eq!([sheet("2024"), sheet("3")], ["n: (7)", "n: (7)"]);
    assert_has(&sheet("r&d"), &["text,day"]);
    assert_has(&sheet("Sales"), &["no sheet 'Sales'", "'Hidden', 'R&D', '2024'"]);
}

#[test]
fn a_report_in_a_workbook_gives_its_table() {
    assert_eq!(
        loaded("", fixture("report.xlsx")),
        r"Region,2023 Q1,2023 Q2,2024 Q1,2024 Q2: ('North\nEast',1,2.5,30,'9'),('South',4,5,NULL,'about 10'),('West',7,1.234,40,'10.5')"
    );
    let typed = loaded_with("", fixture("report.xlsx"), &[("schema_inference_hints", "`2024 Q2` Float64")]);
    assert_has(&typed, &["'about 10'", "line 7"]);
}

#[test]
fn a_workbook_that_we_write_gives_the_same_rows() {
    let query = "SELECT * FROM (VALUES
        (1, 0.1::DOUBLE, '=1+1', DATE '1850-01-02', toDateTime64('2024-01-31 10:00:00.123', 3), TIME '09:30:00', true),
        (NULL, NULL, NULL, NULL, NULL, NULL, NULL),
        (9007199254740993, -1e300::DOUBLE, E' <&_x0041_\\r\\n', DATE '2024-02-29', NULL, NULL, false),
        (NULL, NULL, '', NULL, NULL, NULL, NULL)) t(a, b, c, d, e, f, g)";
    let expected = format!("a,b,c,d,e,f,g: {}", String::from_utf8(exported(query, "Values")).unwrap());
    assert_eq!(loaded("", exported(query, "XLSX")), expected);
    // Its sheet takes several slices.
    let numbers = "SELECT number AS n, toString(number) AS s FROM numbers(9000)";
    assert_eq!(
        loaded("", exported(numbers, "XLSX")),
        format!("n,s: {}", String::from_utf8(exported(numbers, "Values")).unwrap())
    );
}

#[test]
fn what_a_sheet_cannot_hold_is_an_error() {
    let error_of = |query: &str| Database::standard(1).run(&format!("{query} FORMAT XLSX")).err().unwrap().to_string();
    assert_has(&error_of("SELECT 1 FROM numbers(1048576) SETTINGS max_block_size = 1048576"), &["1048575 rows"]);
    assert_has(&error_of("SELECT repeat('é', 32768) AS s"), &["32767 characters", "column s"]);
}

#[test]
fn a_workbook_that_is_damaged_or_expands_too_far_is_refused() {
    let bytes = exported("SELECT * FROM numbers(1000)", "XLSX");
    assert_has(&loaded("", &bytes[..bytes.len() - 30]), &["cut short"]);
    let limit = [("input_format_max_decompressed_bytes", "10000")];
    assert_has(&loaded_with("", bytes.clone(), &limit), &["expands", "input_format_max_decompressed_bytes"]);
    // The last entry of the directory is the sheet's.
    let entry = bytes.windows(4).rposition(|word| word == b"PK\x01\x02").unwrap();
    let changed = |at: usize, number: u32| {
        let mut bytes = bytes.clone();
        bytes[entry + at..][..4].copy_from_slice(&number.to_le_bytes());
        loaded("", bytes)
    };
    assert_has(&changed(16, 0), &["checksum"]);
    assert_has(&changed(24, 100), &["checksum"]);
    assert_has(&changed(24, 1 << 30), &["expands", "input_format_max_zip_ratio"]);
}
