//! The shortcuts of an aggregation give what the same query does over keys that rule them out.

mod support;

use support::Database;

const AGGREGATES: &str =
    "count(), sum(x), avg(x), min(s), uniqExact(x), median(x), countIf(x > 3), sum(maybe + 2), sum(x - 1)";

fn database(threads: usize) -> Database {
    let database = Database::standard(threads);
    database.text(
        "CREATE TABLE t ENGINE = Memory AS SELECT number AS n, CAST(intHash32(n) % 50 AS BIGINT) - 9 AS x, toString(x) AS s,
            nullIf(x, 3) AS maybe, CAST(n DIV 700 AS BIGINT) AS day, nullIf(n DIV 40, 7) AS hour,
            toDateTime(1711700000 + n * 20, 'Europe/Oslo') AS time FROM numbers(20000)",
    );
    database
}

#[test]
fn runs_and_small_keys_group_as_their_text_does() {
    let keys = [
        "day",
        "hour",
        "day, hour",
        "x",
        "maybe",
        "x, maybe, s",
        "floor(x / 4) * 4",
        "x / 4",
        "floor(maybe / 4e0) * 0 + 0",
        "toDate(time)",
        "toHour(time), toDayOfWeek(time)",
        "intHash64(n % 9000)",
        "intHash64(n % 3000), intHash64(x), intHash64(day)",
    ];
    for threads in [1, 3] {
        let database = database(threads);
        for key in keys {
            let sorted = |keys: &str| {
                let text = database.text(&format!("SELECT min(n), {AGGREGATES} FROM t GROUP BY {keys} ORDER BY 1"));
                assert!(!text.is_empty());
                text
            };
            let as_text = format!("toString(tuple({key})) || toString(n * 0)");
            assert_eq!(sorted(key), sorted(&as_text), "{key}");
        }
    }
}

#[test]
fn the_best_groups_are_the_first_of_all_groups() {
    let database = database(2);
    for order in ["c DESC, k", "c, k DESC", "m DESC NULLS FIRST, k", "m NULLS LAST, k", "first DESC", "least, k"] {
        let query = format!(
            "SELECT intHash64(n) % 7000 AS k, count() AS c, max(maybe) AS m, min(n) AS first, min(s) AS least, median(x),
                groupBitOr(DISTINCT n) FROM t GROUP BY k HAVING k % 3 > 0 ORDER BY {order} LIMIT 7 OFFSET 2 SETTINGS max_block_size = 200"
        );
        assert_eq!(
            database.text(&query),
            database.text(&format!("{query}, query_plan_enable_optimizations = 0")),
            "{order}"
        );
    }
}

#[test]
fn a_key_without_nulls_gets_them_from_an_outer_join_or_an_insert() {
    let database = Database::standard(1);
    database.text("CREATE TABLE a (k BIGINT); CREATE TABLE b (k BIGINT); INSERT INTO a VALUES (-1), (0); INSERT INTO b VALUES (0)");
    assert_eq!(database.text("SELECT b.k FROM a LEFT JOIN b ON a.k = b.k GROUP BY 1 ORDER BY 1"), "0\n\\N\n");
    assert_eq!(
        database.text("SELECT k FROM (SELECT k FROM a GROUP BY ROLLUP (k)) GROUP BY k ORDER BY k"),
        "-1\n0\n\\N\n"
    );
    database.text("INSERT INTO b VALUES (NULL)");
    assert_eq!(database.text("SELECT k FROM b GROUP BY k ORDER BY k"), "0\n\\N\n");
    database.text("UPDATE a SET k = NULL WHERE k < 0");
    assert_eq!(database.text("SELECT k FROM a GROUP BY k ORDER BY k"), "0\n\\N\n");
}
