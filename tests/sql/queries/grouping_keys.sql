-- Where keys take defaults, those that are written differently are different keys.
CREATE TABLE t (n UInt64, s Nullable(String), l LowCardinality(String)) ENGINE = Memory;
INSERT INTO t VALUES (1, 'a', 'x');
SELECT a, b, count() FROM (SELECT n AS a, n AS b FROM t) GROUP BY a, b WITH ROLLUP ORDER BY ALL;
--: a UInt64	b UInt64	count() UInt64
--> 0	0	1
--> 1	0	1
--> 1	1	1
SELECT a, b FROM (SELECT n + 1 AS a, n + 1 AS b FROM t) GROUP BY GROUPING SETS ((a), (b)) ORDER BY ALL;
--: a UInt64	b UInt64
--> 0	2
--> 2	0
SELECT a, b FROM (SELECT n AS a, n AS b FROM t) GROUP BY a WITH ROLLUP;
--! NOT_AN_AGGREGATE
SELECT n AS a, toUInt64(n) AS b, (n, 3).1 AS c, grouping(a, b, c) AS g FROM t GROUP BY a, b, c WITH ROLLUP ORDER BY g;
--: a UInt64	b UInt64	c UInt64	g UInt64
--> 1	1	1	0
--> 1	1	0	1
--> 1	0	0	3
--> 0	0	0	7
SELECT s, toNullable(s) AS b, grouping(s, b) AS g FROM t GROUP BY s, b WITH CUBE ORDER BY g;
--: s Nullable(String)	b Nullable(String)	g UInt64
--> a	a	0
--> a	\N	1
--> \N	a	2
--> \N	\N	3
SELECT n, ifNull(n, 3) AS b, grouping(n, b) AS g FROM t GROUP BY n, b WITH ROLLUP ORDER BY g SETTINGS group_by_use_nulls = 1;
--: n Nullable(UInt64)	b Nullable(UInt64)	g UInt64
--> 1	1	0
--> 1	\N	1
--> \N	\N	3
SELECT toUInt64(n) + 1 AS a, toString(l) AS b FROM t GROUP BY n, l WITH ROLLUP ORDER BY ALL;
--: a UInt64	b LowCardinality(String)
--> 1	
--> 2	
--> 2	x
-- Aliases of one column, and other names of one function, are one key.
SELECT n AS a, n AS b FROM t GROUP BY a, b WITH CUBE ORDER BY ALL;
--: a UInt64	b UInt64
--> 0	0
--> 1	1
SELECT lower(l) AS a, lcase(l) AS b FROM t GROUP BY a, b WITH ROLLUP ORDER BY ALL;
--: a LowCardinality(String)	b LowCardinality(String)
--> 	
--> x	x
SELECT arrayJoin(identity([n, 2])) AS e, count() FROM t WHERE e > 1 GROUP BY e WITH ROLLUP ORDER BY e;
--: e UInt64	count() UInt64
--> 0	1
--> 2	1
-- A key that reads a column takes its default, even if it always has one value.
SELECT ifNull(1, n) + 1 AS a, (7, n).1 AS b, multiIf(1, 5, n = 1, 2, n) AS c, count() FROM t GROUP BY a, b, c WITH TOTALS;
--: a UInt16	b UInt8	c UInt64	count() UInt64
--> 2	7	5	1
--> 
--> 0	0	0	1
SELECT coalesce(1, n) AS a, count() FROM t GROUP BY ALL WITH TOTALS;
--: a UInt8	count() UInt64
--> 1	1
--> 
--> 0	1
SELECT transform(1, [1], [10], 0) AS a FROM t GROUP BY a WITH ROLLUP ORDER BY a;
--: a UInt8
--> 0
--> 10
-- Constants do not.
SELECT 7 AS a, if(1, 5, n) AS b, n IS NOT NULL AS c, l IS NOT NULL AS d, count() FROM t GROUP BY a, b, c, d WITH TOTALS;
--: a UInt8	b UInt64	c UInt8	d UInt8	count() UInt64
--> 7	5	1	1	1
--> 
--> 7	5	1	1	1
SELECT 7 AS a, n FROM t GROUP BY a, n WITH ROLLUP ORDER BY n SETTINGS group_by_use_nulls = 1;
--: a Nullable(UInt8)	n Nullable(UInt64)
--> 7	1
--> 7	\N
--> 7	\N
SELECT n IS NULL AS a, count() FROM t WHERE n > 1 GROUP BY a;
--: a UInt8	count() UInt64
