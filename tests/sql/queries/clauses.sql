-- SAMPLE, totals through joins, and clauses that change what other clauses mean.
CREATE TABLE visits (id UInt32) ENGINE = MergeTree ORDER BY intHash32(id) SAMPLE BY intHash32(id);
INSERT INTO visits SELECT number FROM numbers(1000);
SELECT count(), sum(id), any(_sample_factor) FROM visits SAMPLE 0.1;
--: count() UInt64	sum(id) UInt64	any(_sample_factor) Float64
--> 88	47767	10
SELECT count(), sum(id) FROM visits SAMPLE 1 / 3 OFFSET 2 / 3;
--: count() UInt64	sum(id) UInt64
--> 354	172397
SELECT count() FROM visits SAMPLE 1 / 2 OFFSET 1;
--: count() UInt64
--> 0
SELECT count() FROM visits SAMPLE 5000;
--: count() UInt64
--> 1000
SELECT * FROM numbers(1) SAMPLE 0.5;
--! SAMPLING_NOT_SUPPORTED

SELECT * FROM (SELECT number % 2 AS k, sum(number) AS a FROM numbers(5) GROUP BY k WITH TOTALS) AS l
JOIN (SELECT number % 2 AS k, count() AS b FROM numbers(7) GROUP BY k WITH TOTALS) AS r USING (k) ORDER BY k;
--: k UInt8	a UInt64	b UInt64
--> 0	6	4
--> 1	4	3
--> 
--> 0	10	7
SELECT * FROM (SELECT number AS k, 'x' AS a FROM numbers(3)) AS l
LEFT JOIN (SELECT number % 2 AS k, count() AS b FROM numbers(7) GROUP BY k WITH TOTALS) AS r USING (k) ORDER BY k;
--: k UInt64	a String	b UInt64
--> 0	x	4
--> 1	x	3
--> 2	x	0
--> 
--> 0	x	7
SELECT * FROM (SELECT number % 2 AS k, count() AS a FROM numbers(7) GROUP BY k WITH TOTALS) AS l
JOIN (SELECT number AS k, toString(number) AS b FROM numbers(2)) AS r USING (k) ORDER BY k;
--: k UInt64	a UInt64	b String
--> 0	4	0
--> 1	3	1
--> 
--> 0	7	

SELECT * REPLACE (number + 10 AS number) FROM numbers(3) WHERE number > 10 ORDER BY number DESC;
--: number UInt64
--> 12
--> 11
SELECT count() FROM (SELECT number FROM numbers(10) SETTINGS limit = 3, offset = 8);
--: count() UInt64
--> 2
SELECT number % 2 AS k, count() FROM numbers(5) GROUP BY ALL WITH ROLLUP ORDER BY ALL;
--: k UInt8	count() UInt64
--> 0	3
--> 0	5
--> 1	2
WITH x -> x + 1 AS f, f AS g SELECT g(1);
--: g(1) UInt16
--> 2
SELECT * FROM numbers(untuple((5, 2)));
--: number UInt64
--> 5
--> 6
SELECT x, s FROM (SELECT 3 AS x, 'b' AS s) ORDER BY x WITH FILL FROM 1 INTERPOLATE (s AS s || 'a');
--: x UInt8	s String
--> 1	a
--> 2	aa
--> 3	b
SELECT 1 SETTINGS optimize_something_new = 1;
--! UNKNOWN_SETTING

SELECT * FROM format(JSONEachRow, 'a UInt8', '{"a":null}');
--: a UInt8
--> 0
SELECT * FROM format(JSONEachRow, 'a UInt8', '{"a":null}') SETTINGS input_format_null_as_default = 0;
--! CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
CREATE TABLE nested (v Array(Tuple(UInt8, Nullable(String)))) ENGINE = Memory;
INSERT INTO nested VALUES ([(NULL, NULL), (1, 'a')]);
SELECT * FROM nested;
--: v Array(Tuple(UInt8, Nullable(String)))
--> [(0,NULL),(1,'a')]
-- ours: ClickHouse runs the two in an order of its own.
ALTER TABLE nested UPDATE v = [] WHERE 1, RENAME COLUMN v TO w;
--! NOT_IMPLEMENTED
