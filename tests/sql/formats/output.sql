SELECT number % 2 AS a, count() FROM numbers(3) GROUP BY a WITH TOTALS ORDER BY a FORMAT Vertical;
--> Row 1:
--> ──────
--> a:       0
--> count(): 2
--> 
--> Row 2:
--> ──────
--> a:       1
--> count(): 1
--> 
--> 
--> Totals:
--> ───────
--> a:       0
--> count(): 3
SELECT number AS a, [NULL, 'x'] AS b FROM numbers(2) FORMAT JSONCompactEachRowWithNamesAndTypes;
--> ["a", "b"]
--> ["UInt64", "Array(Nullable(String))"]
--> [0, [null,"x"]]
--> [1, [null,"x"]]
SELECT 1 AS a, NULL AS b, (1, 'a') AS t FORMAT JSONStringsEachRow;
--> {"a":"1","b":"ᴺᵁᴸᴸ","t":"(1,'a')"}
SELECT number AS a, 'x' AS b FROM numbers(2) FORMAT JSONColumns;
--> {
--> 	"a": [0, 1],
--> 	"b": ["x", "x"]
--> }
SELECT number AS a, 'x' AS b FROM numbers(2) FORMAT JSONCompactColumns;
--> [
--> 	[0, 1],
--> 	["x", "x"]
--> ]
SELECT number AS a FROM numbers(2) SETTINGS output_format_json_array_of_rows = 1 FORMAT JSONEachRow;
--> [
--> {"a":0},
--> {"a":1}
--> ]
SELECT 1 AS a, 'x\ny' AS b, [1] AS c, NULL AS d, toDate(1) AS e FORMAT Markdown;
--> | a | b | c | d | e |
--> |-:|:-|:-|:-|-:|
--> | 1 | x\ny | [1] | \N | 1970-01-02 |
SELECT 1 AS a, 'x;y' AS b SETTINGS format_csv_delimiter = ';' FORMAT CSVWithNames;
--> "a";"b"
--> 1;"x;y"
