//! Errors point at the words that caused them. In each query, those stand between « and ».

mod support;

use support::Database;

#[track_caller]
fn check(marked: &str, code: &str, ending: &str) {
    let sql = marked.replace(['«', '»'], "");
    for database in [Database::standard(1), Database::new(1)] {
        database.text("CREATE TABLE t (a Int32, b Int32, s String); CREATE VIEW v AS SELECT a, b FROM t");
        let error = database.run(&sql).err().expect(marked);
        let span = error.span().unwrap_or_else(|| panic!("{marked}: {error} has no span"));
        let (start, end) = (span.start as usize, span.end as usize);
        assert_eq!(format!("{}«{}»{}", &sql[..start], &sql[start..end], &sql[end..]), marked, "{error}");
        assert_eq!(error.code().name, code, "{marked}");
        assert!(error.message().ends_with(ending), "{marked}: {error}");
    }
}

#[test]
fn a_misspelt_keyword_is_pointed_at_and_corrected() {
    for (sql, keyword) in [
        ("SELECT origin «FORM» flights", "FROM"),
        ("SELECT * «form» orders", "FROM"),
        ("SELECT a «FORM» (SELECT 1 AS a)", "FROM"),
        ("SELECT a AS x «FRM» t", "FROM"),
        ("SELECT a FROM t «WHRE» a > 1", "WHERE"),
        ("SELECT a FROM t «WHRE» (a > 1)", "WHERE"),
        ("SELECT a FROM t «WHRE» NOT a", "WHERE"),
        ("SELECT a FROM t u «WHRE» a > 1", "WHERE"),
        ("SELECT a FROM t «GROPU» BY a", "GROUP"),
        ("SELECT a FROM t WHERE a > 1 «ODER» BY a", "ORDER"),
        ("SELECT a FROM t GROUP BY a «HAVNIG» a > 1", "HAVING"),
        ("SELECT a FROM t ORDER BY a DESC «LIMT» 3", "LIMIT"),
        ("SELECT * FROM (SELECT a FROM t «LIMT» 3)", "LIMIT"),
        ("SELECT 1 FROM t «JION» v ON t.a = v.a", "JOIN"),
        ("SELECT 1 FROM t LEFT «JION» v ON t.a = v.a", "JOIN"),
        ("SELECT a FROM t WHERE a > 1 «ADN» b > 1", "AND"),
        ("SELECT a FROM t WHERE a «BETWEN» 1 AND 2", "BETWEEN"),
        ("SELECT 1; SELECT 1 «UNOIN» ALL SELECT 2", "UNION"),
        ("DELETE FROM t «WHRE» a = 1", "WHERE"),
        ("«SELCT» 1", "SELECT"),
    ] {
        check(sql, "SYNTAX_ERROR", &format!(". Did you mean {keyword}?"));
    }
}

#[test]
fn an_alias_that_resembles_a_keyword_is_not_blamed_for_other_errors() {
    assert_eq!(Database::standard(1).text("SELECT form FROM (SELECT 1 form) whre"), "1\n");
    check("SELECT a form FROM t WHERE «)»", "SYNTAX_ERROR", "found )");
    check("SELECT a total «flights»", "SYNTAX_ERROR", "found flights");
    check("SELECT a `form` «flights»", "SYNTAX_ERROR", "found flights");
}

#[test]
fn an_ungrouped_column_is_pointed_at_where_it_is_outside_keys_and_aggregates() {
    for sql in [
        "SELECT «a», count() FROM t",
        "SELECT a, sum(b), 1 + «t.b» AS c FROM t GROUP BY a",
        "SELECT b % 2, b % 2 + «b» FROM t GROUP BY b % 2",
        "SELECT «*» FROM t GROUP BY a",
        "SELECT a FROM t WHERE b > 0 GROUP BY a HAVING max(b) > «b»",
        "SELECT a, max(b) FROM v GROUP BY a ORDER BY «b»",
        "SELECT a, sum(sum(b)) OVER (ORDER BY «b») FROM t GROUP BY a",
        "SELECT a, rank() OVER w FROM t GROUP BY a WINDOW w AS (ORDER BY «b»)",
        "SELECT arrayMap(x -> x + «b», [a]) FROM t GROUP BY a",
        "SELECT a, «(SELECT max(v.b) FROM v WHERE v.a = t.b)» FROM t GROUP BY a",
        "SELECT b, (SELECT «s» FROM t GROUP BY a) FROM v",
        "WITH w AS (SELECT a, «b» FROM t GROUP BY a) SELECT b FROM w",
    ] {
        check(sql, "NOT_AN_AGGREGATE", "is neither in GROUP BY nor inside an aggregate function");
    }
}
