-- What must run once, what must stop early, and joins that have no plain equality.
CREATE TABLE a AS SELECT n % 100 AS g, 1.0 / (n + 3) + n % 100 AS f FROM generate_series(0, 1999) AS s (n);
CREATE TABLE b AS SELECT n AS k FROM generate_series(0, 99) AS s (n);

-- The outer side of a correlated subquery.
SELECT n, (SELECT count(*) FROM b WHERE k = n) AS found FROM (SELECT k + 1 AS n FROM b ORDER BY n LIMIT 1) AS first;
--: n Nullable(Int64)	found Nullable(UInt64)
--> 1	1
SELECT count(*) AS n FROM (SELECT g, avg(f) AS n FROM a GROUP BY g) AS means WHERE (SELECT count(*) FROM b WHERE k < n) > 0;
--: n UInt64
--> 100
SELECT count(*) AS n FROM (SELECT random() AS r FROM b) AS drawn WHERE (SELECT count(*) FROM b WHERE k <= r) = 1;
--: n UInt64
--> 100
SELECT count(*) AS n FROM (SELECT k AS n FROM b LIMIT 7) AS some_rows WHERE (SELECT count(*) FROM b WHERE k <= n) = n + 1;
--: n UInt64
--> 7

-- A WITH table that is read several times.
WITH drawn AS (SELECT k, random() AS r FROM b) SELECT count(*) AS n FROM drawn x JOIN drawn y ON x.k = y.k AND x.r = y.r;
--: n UInt64
--> 100
WITH drawn AS (SELECT random() AS r FROM b) SELECT count(*) AS n FROM drawn WHERE r = (SELECT max(r) FROM drawn);
--: n UInt64
--> 1
WITH means AS (SELECT g, avg(f) AS m FROM a GROUP BY g) SELECT count(*) AS n FROM means x JOIN means y ON x.m = y.m;
--: n UInt64
--> 100
WITH means AS (SELECT g, count(*) AS n FROM a GROUP BY g) SELECT x.n + y.n AS n FROM means x, means y WHERE x.g = 1 AND y.g = 2;
--: n UInt64
--> 40

WITH RECURSIVE endless (x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM endless) SELECT x FROM endless LIMIT 3;
--: x UInt64
--> 1
--> 2
--> 3

-- Inequalities and alternatives.
CREATE TABLE spans (id INTEGER, first INTEGER, last INTEGER);
INSERT INTO spans VALUES (1, 0, 9), (2, 5, 5), (3, 7, 3), (4, NULL, 50), (5, 98, 200), (6, -5, 200), (7, 150, 160);
SELECT id, count(k) AS n, sum(k) AS total FROM spans LEFT JOIN b ON k BETWEEN first AND last GROUP BY id ORDER BY id;
--: id Nullable(Int32)	n UInt64	total Nullable(Int64)
--> 1	10	45
--> 2	1	5
--> 3	0	\N
--> 4	0	\N
--> 5	2	197
--> 6	100	4950
--> 7	0	\N
SELECT id, count(k) AS n FROM b RIGHT JOIN spans ON k > first AND k < last GROUP BY id ORDER BY id;
--: id Nullable(Int32)	n UInt64
--> 1	8
--> 2	0
--> 3	0
--> 4	0
--> 5	1
--> 6	100
--> 7	0
SELECT count(*) AS n, count(k) AS points, count(id) AS spans FROM b FULL JOIN spans ON k >= first AND k < last AND id <> 6;
--: n UInt64	points UInt64	spans UInt64
--> 105	100	16
SELECT count(*) AS n FROM b x JOIN b y ON x.k < y.k;
--: n UInt64
--> 4950
SELECT count(*) AS n FROM b x JOIN b y ON y.k BETWEEN x.k - 1 AND x.k + 2;
--: n UInt64
--> 396
SELECT count(*) AS n FROM spans x JOIN spans y ON x.first <= y.last AND y.first <= x.last;
--: n UInt64
--> 21
SELECT id FROM spans WHERE NOT EXISTS (SELECT 1 FROM b WHERE k BETWEEN first AND last) ORDER BY id;
--: id Nullable(Int32)
--> 3
--> 4
--> 7
SELECT id, k FROM spans LEFT JOIN b ON k = first OR k = last ORDER BY id, k;
--: id Nullable(Int32)	k Nullable(Int64)
--> 1	0
--> 1	9
--> 2	5
--> 3	3
--> 3	7
--> 4	50
--> 5	98
--> 6	\N
--> 7	\N
SELECT count(*) AS n FROM b x FULL JOIN b y ON x.k = y.k + 98 OR (x.k * 2 = y.k AND x.k < 3);
--: n UInt64
--> 196

-- Aggregation in two steps, below a join and in the arms of a union.
SELECT k % 2 AS odd, count(*) AS n, max(g) AS most FROM a JOIN b ON g = k GROUP BY odd ORDER BY odd;
--: odd Nullable(Int16)	n UInt64	most Nullable(Int16)
--> 0	1000	98
--> 1	1000	99
SELECT v % 2 AS odd, count(*) AS n, avg(v) AS mean FROM (SELECT g AS v FROM a UNION ALL SELECT k FROM b) AS both_tables GROUP BY odd ORDER BY odd;
--: odd Nullable(Int16)	n UInt64	mean Nullable(Float64)
--> 0	1050	49
--> 1	1050	50

-- A condition on one side's key reaches the side that an outer join pads.
SELECT x.k, y.id FROM b x LEFT JOIN spans y ON y.first = x.k WHERE x.k IN (5, 6) ORDER BY x.k;
--: k Nullable(Int64)	id Nullable(Int32)
--> 5	2
--> 6	\N
SELECT x.k, y.id FROM b x RIGHT JOIN spans y ON y.first = x.k AND x.k > 6 WHERE y.first < 8 ORDER BY y.id;
--: k Nullable(Int64)	id Nullable(Int32)
--> \N	1
--> \N	2
--> 7	3
--> \N	6
SELECT x.k, y.id FROM b x FULL JOIN spans y ON y.first = x.k AND x.k = 5 WHERE y.id < 3 ORDER BY y.id;
--: k Nullable(Int64)	id Nullable(Int32)
--> \N	1
--> 5	2
SELECT x.k, y.k AS other FROM b x LEFT JOIN b y ON y.k = x.k AND y.k < 6 WHERE x.k IN (5, 6) ORDER BY x.k;
--: k Nullable(Int64)	other Nullable(Int64)
--> 5	5
--> 6	\N
SELECT count(*) AS n, count(y.k) AS matched FROM b x LEFT JOIN b y ON y.k = x.k AND x.k < 6;
--: n UInt64	matched UInt64
--> 100	6
SELECT count(*) AS n FROM b x WHERE k < 9 AND NOT EXISTS (SELECT 1 FROM b y WHERE y.k = x.k AND y.k > 2);
--: n UInt64
--> 3
