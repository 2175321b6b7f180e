//! Whatever encoding a part chooses, a table gives the answers that its rows give before they are stored.

mod support;

use support::Database;
use support::disk::Disk;

/// Two pages, the second short and no multiple of a stripe.
const ROWS: usize = 16_384 + 2_345;
const NOISE: &str = "intHash64(id)";

/// Compares reads of whole pages, of few rows and of many, and conditions around some of the values.
fn check(value: &str) {
    let rows = format!("(SELECT number AS id, {} AS v FROM numbers({ROWS}))", value.replace('#', NOISE));
    let disk = Disk::default();
    disk.open().unwrap().text(&format!("CREATE TABLE t ENGINE = Memory AS SELECT * FROM {rows}"));
    let database = disk.open().unwrap();
    let mut conditions = ["1", "id % 97 = 5", "id % 3 = 1", "id BETWEEN 8200 AND 16500"].map(String::from).to_vec();
    let data_type = database.text("SELECT toTypeName(v) FROM t LIMIT 1 FORMAT TSVRaw");
    if !["Array", "Tuple", "Map"].iter().any(|name| data_type.starts_with(name)) {
        let samples = database.text(
            "SELECT arrayJoin([min(v), max(v), anyIf(v, id = 17000)]) AS s FROM t WHERE v IS NOT NULL FORMAT Values",
        );
        let samples = samples.trim()[1..samples.trim().len() - 1].split("),(");
        let samples: Vec<String> = samples.map(|text| format!("CAST({text}, $${}$$)", data_type.trim())).collect();
        conditions.extend(["=", "!=", "<", ">="].map(|relation| format!("v {relation} {}", samples[2])));
        conditions.push(format!("v > {} AND v <= {} AND id % 2 = 0", samples[0], samples[2]));
        conditions.push(format!("v IN ({})", samples.join(", ")));
        conditions.push(format!("v = {} OR v >= {}", samples[0], samples[1]));
        conditions.extend(["v IS NULL", "v IS NOT NULL"].map(String::from));
    }
    let digest = "sum(intHash64(id) * cityHash64(ifNull(toString(v), 'null')))";
    let each: Vec<String> = conditions.iter().map(|condition| format!("sumIf(digest, {condition})")).collect();
    let digests = format!("SELECT *, {} AS digest FROM {rows}", &digest[3..]);
    let expected = database.text(&format!("SELECT {} FROM ({digests})", each.join(", ")));
    let expected: Vec<&str> = expected.trim().split('\t').collect();
    for (condition, expected) in conditions.iter().zip(&expected) {
        let found = database.text(&format!("SELECT {digest} FROM t WHERE {condition}"));
        assert_eq!(found.trim(), *expected, "{value} WHERE {condition}");
    }
    let found = database.text(&format!("SELECT {digest} FROM t WHERE id % 3 = 1 SETTINGS max_block_size = 5001"));
    assert_eq!(found.trim(), expected[2], "{value} in blocks that cross pages");
}

#[test]
fn integers_of_every_width() {
    for bits in [0, 1, 3, 7, 8, 9, 15, 16, 17, 31, 32, 33, 47, 48, 63] {
        check(&format!("toInt64(# % bitShiftLeft(toUInt64(1), {bits})) - 100"));
    }
    for value in
        ["toUInt8(# % 100 + 156)", "toInt8(# % 9 - 4)", "toInt16(#)", "toUInt32(# % 70000)", "#", "bitNot(# % 5)"]
    {
        check(value);
    }
}

#[test]
fn runs_and_sparse_values() {
    for name in ["Int8", "UInt16", "Int32", "UInt64"] {
        check(&format!("to{name}(intHash64(intDiv(id, 7)))"));
        check(&format!("to{name}(if(# % 20 = 0 OR id = 17000, intHash64(#), 0))"));
    }
    check("intHash64(intDiv(id, 5000))");
}

#[test]
fn floats_decimals_and_times() {
    for value in [
        "(toInt32(# % 100000) - 500) / 100",
        "toFloat64(# % 50)",
        "if(id < 16384, # % 1000 / 10, # / 7)",
        "if(id = 5, nan, if(id = 6, -0., # % 9 / 4))",
        "toFloat32(# % 1000 / 8)",
        "toDecimal128(toInt32(# % 5000) - 9, 2)",
        "toInt128(#) * 1000",
        "toUInt256(#)",
        "toDate('2020-01-01') + toInt32(# % 400)",
        "toDateTime64('1969-12-31 23:00:00', 3, 'UTC') + toInt32(# % 9000)",
    ] {
        check(value);
    }
}

#[test]
fn strings() {
    check("toString(# % 300)");
    check("concat('https://example.com/a/long/path/', toString(#), if(id % 50 = 0, 'é~', ''))");
    check("if(id % 40 = 0, '', base64Encode(reinterpretAsFixedString(#)))");
    check("toFixedString(toString(# % 9), 3)");
}

#[test]
fn nulls_and_nested_values() {
    for value in
        ["toInt16(# % 500)", "# % 1000 / 10", "toString(# % 300)", "concat('a rather long prefix ', toString(#))"]
    {
        check(&format!("if(# % 3 = 0 AND id != 17000, NULL, {value})"));
    }
    check("if(id < 16384, NULL, id)");
    check("arrayMap(x -> if(x = 1, NULL, toString(x + id)), range(# % 4))");
    check("(id, [[# % 3], []], map('k', id / 4))");
}

#[test]
fn regular_values_take_less_than_their_width() {
    let database = Database::new(1);
    for (value, bits) in
        [("id + 1000000000000", 15), ("# % 1000 / 100", 11), ("intHash64(intDiv(id, 16))", 6), ("'Oslo'", 1)]
    {
        let rows = format!("SELECT {} AS v FROM (SELECT number AS id FROM numbers(32768))", value.replace('#', NOISE));
        database.text(&format!("CREATE OR REPLACE TABLE t ENGINE = Memory AS {rows}"));
        let test = format!("SELECT 8 * total_bytes / total_rows < {bits} FROM system.tables WHERE name = 't'");
        assert_eq!(database.text(&test), "1\n", "{value}");
    }
}
