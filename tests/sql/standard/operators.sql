-- The operators of PostgreSQL and DuckDB, and how tightly they bind.
SELECT 2 ^ 3 ^ 2 AS a, - 2 ^ 2 AS b, 2 * 3 ^ 2 AS c;
--: a Float64	b Float64	c Float64
--> 64	4	18
SELECT 6 & 3 AS a, 6 | 3 AS b, 1 << 10 AS c, -16 >> 2 AS d, ~5 AS e, -1 & 255 AS f, 7 & 6 & 3 AS g;
--: a Int64	b Int64	c Int64	d Int64	e Int64	f Int64	g Int64
--> 2	7	1024	-4	-6	255	2
SELECT 1 | 2 & 4 AS a, 1 << 2 + 1 AS b, ~1 + 1 AS c, 5 & 3 = 1 AS d;
--: a Int64	b Int64	c Int64	d Bool
--> 0	8	-3	true
SELECT ~length('ab') AS a, array_cat([length('ab')], [-1]) AS b;
--: a Int128	b Array(Int128)
--> -3	[2,-1]
SELECT 1.5 & 1;
--! ILLEGAL_TYPE_OF_ARGUMENT
SELECT NULL ISNULL AS a, 1 NOTNULL AS b, NOT (1) IS NULL AS c, NOT (1) BETWEEN 2 AND 3 AS d;
--: a Bool	b Bool	c Bool	d Bool
--> true	true	true	true
SELECT 1 BETWEEN 0 AND 2 = true AS a, false = 'a' LIKE 'b' AS b, false = 1 IN (2) AS c;
--: a Bool	b Bool	c Bool
--> true	true	true
SELECT 2 BETWEEN SYMMETRIC 3 AND 1 AS a, 2 NOT BETWEEN SYMMETRIC 3 AND 1 AS b, 2 BETWEEN ASYMMETRIC 3 AND 1 AS c;
--: a Bool	b Bool	c Bool
--> true	false	false
SELECT word FROM (SELECT arrayJoin(['a', 'B']) AS word) WHERE word COLLATE "C" < 'b' ORDER BY word COLLATE "C";
--: word String
--> B
--> a
