CREATE TABLE l (k Nullable(UInt8), a String) ENGINE = Memory;
CREATE TABLE r (k Int16, b String) ENGINE = Memory;
INSERT INTO l VALUES (1, 'l1'), (2, 'l2'), (2, 'l3'), (NULL, 'l4'), (5, 'l5');
INSERT INTO r VALUES (2, 'r1'), (2, 'r2'), (5, 'r3'), (-1, 'r4'), (0, 'r5');
SELECT * FROM l JOIN r ON l.k = r.k ORDER BY a, b;
--: k Nullable(UInt8)	a String	r.k Int16	b String
--> 2	l2	2	r1
--> 2	l2	2	r2
--> 2	l3	2	r1
--> 2	l3	2	r2
--> 5	l5	5	r3
SELECT * FROM l LEFT JOIN r USING (k) ORDER BY a, b;
--: k Nullable(Int16)	a String	b String
--> 1	l1	
--> 2	l2	r1
--> 2	l2	r2
--> 2	l3	r1
--> 2	l3	r2
--> \N	l4	
--> 5	l5	r3
SELECT * FROM l RIGHT JOIN r USING (k) ORDER BY b, a;
--: k Nullable(Int16)	a String	b String
--> 2	l2	r1
--> 2	l3	r1
--> 2	l2	r2
--> 2	l3	r2
--> 5	l5	r3
--> -1		r4
--> 0		r5
SELECT k, l.k, r.k, a, b FROM l FULL JOIN r USING (k) ORDER BY a, b SETTINGS join_use_nulls = 1;
--: k Nullable(Int16)	k Nullable(Int16)	r.k Nullable(Int16)	a Nullable(String)	b Nullable(String)
--> 1	1	\N	l1	\N
--> 2	2	2	l2	r1
--> 2	2	2	l2	r2
--> 2	2	2	l3	r1
--> 2	2	2	l3	r2
--> \N	\N	\N	l4	\N
--> 5	5	5	l5	r3
--> -1	\N	-1	\N	r4
--> 0	\N	0	\N	r5
SELECT a, b FROM l ANY LEFT JOIN r USING (k) ORDER BY a;
--: a String	b String
--> l1	
--> l2	r1
--> l3	r1
--> l4	
--> l5	r3
SELECT k FROM l ANY INNER JOIN r USING (k) ORDER BY k;
--: k Nullable(Int16)
--> 2
--> 5
SELECT a FROM l SEMI LEFT JOIN r USING (k) ORDER BY a;
--: a String
--> l2
--> l3
--> l5
SELECT a FROM l ANTI LEFT JOIN r USING (k) ORDER BY a;
--: a String
--> l1
--> l4
SELECT b FROM l SEMI RIGHT JOIN r USING (k) ORDER BY b;
--: b String
--> r1
--> r2
--> r3
SELECT b FROM l ANTI RIGHT JOIN r USING (k) ORDER BY b;
--: b String
--> r4
--> r5
-- A condition in ON keeps the unmatched row; one in WHERE sees its defaults.
SELECT a, b FROM l LEFT JOIN r ON l.k = r.k AND a != 'l2' AND b != 'r2' ORDER BY a;
--: a String	b String
--> l1	
--> l2	
--> l3	r1
--> l4	
--> l5	r3
SELECT a FROM l LEFT JOIN r ON l.k = r.k WHERE b = '' ORDER BY a;
--: a String
--> l1
--> l4
SELECT a, one FROM l LEFT JOIN (SELECT k, 1 AS one FROM r WHERE k = 5) AS s USING (k) ORDER BY a;
--: a String	one UInt8
--> l1	0
--> l2	0
--> l3	0
--> l4	0
--> l5	1
SELECT a, b FROM l JOIN r ON l.k = r.k + 1 OR l.k < r.k - 3 ORDER BY a, b;
--: a String	b String
--> l1	r3
--> l1	r5
SELECT a, b FROM l FULL JOIN r ON l.k > r.k + 4 ORDER BY a, b;
--: a String	b String
--> 	r1
--> 	r2
--> 	r3
--> l1	
--> l2	
--> l3	
--> l4	
--> l5	r4
--> l5	r5
SELECT x.a, y.a FROM l AS x JOIN l AS y ON x.k IS NOT DISTINCT FROM y.k AND x.a >= 'l4' ORDER BY 1;
--: a String	y.a String
--> l4	l4
--> l5	l5
SELECT count() FROM l, r;
--: count() UInt64
--> 25
SELECT * FROM l, r, numbers(3) AS n WHERE l.k = n.number AND r.k = n.number AND n.number IN (2, 7) ORDER BY a, b;
--: l.k Nullable(UInt8)	a String	r.k Int16	b String	number UInt64
--> 2	l2	2	r1	2
--> 2	l2	2	r2	2
--> 2	l3	2	r1	2
--> 2	l3	2	r2	2
SELECT * FROM (SELECT a FROM l ORDER BY a LIMIT 2) AS x PASTE JOIN (SELECT b FROM r ORDER BY b DESC) AS y;
--: a String	b String
--> l1	r5
--> l2	r4
SELECT q.t, p.t FROM (SELECT 1 AS k, number * 2 AS t FROM numbers(4)) AS q ASOF LEFT JOIN (SELECT 1 AS k, number * 3 + 1 AS t FROM numbers(2)) AS p ON q.k = p.k AND q.t >= p.t ORDER BY 1;
--: t UInt64	p.t UInt64
--> 0	0
--> 2	1
--> 4	4
--> 6	4
SELECT q.t, p.t FROM (SELECT 1 AS k, number * 2 AS t FROM numbers(4)) AS q ASOF JOIN (SELECT 1 AS k, number * 3 + 1 AS t FROM numbers(2)) AS p ON q.k = p.k AND p.t > q.t ORDER BY 1;
--: t UInt64	p.t UInt64
--> 0	1
--> 2	4
-- The larger side is not the one held in memory, whichever was written first.
SELECT count(), sum(s.number), countIf(b.x = 0) FROM numbers(50) AS s LEFT JOIN (SELECT number * 2 + 10 AS x FROM numbers_mt(9000)) AS b ON s.number = b.x;
--: count() UInt64	sum(number) UInt64	countIf(equals(x, 0)) UInt64
--> 50	1225	30
SELECT count() FROM numbers(3000) AS a, numbers(3000) AS b, numbers(10) AS c WHERE a.number = c.number * 7 AND b.number % 100 = c.number;
--: count() UInt64
--> 300
SELECT * FROM l JOIN r USING (a);
--! UNKNOWN_IDENTIFIER
SELECT * FROM l JOIN (SELECT 1 AS k) USING (k);
--! ALIAS_REQUIRED
-- The keys of one side filter the table on the other, be they close together or far apart.
CREATE TABLE wide (near Int32, far Nullable(UInt64)) ENGINE = MergeTree ORDER BY near;
INSERT INTO wide SELECT number - 10000, if(number % 9 = 0, NULL, intHash64(number)) FROM numbers(30000) SETTINGS max_block_size = 8192;
SELECT count(), sum(near) FROM wide JOIN (SELECT toInt32(arrayJoin([-10000, -3, 19999, 20000])) AS near) AS s USING (near) SETTINGS max_block_size = 4000;
--: count() UInt64	sum(near) Int64
--> 3	9996
SELECT count(), sum(near) FROM wide RIGHT JOIN (SELECT toNullable(intHash64(number * 3)) AS far FROM numbers(30)) AS s USING (far) SETTINGS max_block_size = 4000;
--: count() UInt64	sum(near) Int64
--> 30	-199100
SELECT x.k, y.k FROM (SELECT 1 AS k) AS x, x AS y;
--: k UInt8	y.k UInt8
--> 1	1
-- ours: WHERE keeps its meaning when it becomes a join's key. ClickHouse's optimizer lets NaN match there
SELECT a.x AS x FROM (SELECT arrayJoin([nan, 1]) AS x) AS a, (SELECT arrayJoin([nan, 1]) AS y) AS b WHERE a.x = b.y;
--: x Float64
--> 1
