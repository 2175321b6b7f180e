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

SELECT ROW(1, NULL) = ROW(2, NULL) AS a, ROW(1, 'a') = (1, 'a') AS b;
--: a Nullable(Bool)	b Bool
--> false	true

-- UUIDs are in the order of their text, which `place` has.
CREATE TABLE keyed (place INTEGER, id UUID);
INSERT INTO keyed VALUES (2, '00000000-0000-0001-0000-000000000000'), (1, '00000000-0000-0000-0000-000000000002'), (3, '80000000-0000-0000-0000-000000000001'), (4, NULL);
SELECT place, rank() OVER (ORDER BY id) AS ranked, id > '00000000-0000-0000-0000-000000000002' AS is_later, id >= ALL (SELECT id FROM keyed WHERE place < 4) AS is_last, greatest(id, CAST('00000000-0000-0001-0000-000000000000' AS UUID)) AS later FROM keyed ORDER BY id;
--: place Nullable(Int32)	ranked UInt64	is_later Nullable(Bool)	is_last Nullable(Bool)	later Nullable(UUID)
--> 1	1	false	false	00000000-0000-0001-0000-000000000000
--> 2	2	true	false	00000000-0000-0001-0000-000000000000
--> 3	3	true	true	80000000-0000-0000-0000-000000000001
--> 4	4	\N	\N	00000000-0000-0001-0000-000000000000
SELECT min(id) AS a, max(id) FILTER (WHERE place < 3) AS b, arg_max(place, id) AS c, array_agg(place ORDER BY id) AS d, array_sort(array_agg(id))[1] AS e FROM keyed;
--: a Nullable(UUID)	b Nullable(UUID)	c Nullable(Int32)	d Array(Nullable(Int32))	e Nullable(UUID)
--> 00000000-0000-0000-0000-000000000002	00000000-0000-0001-0000-000000000000	3	[1,2,3,4]	00000000-0000-0000-0000-000000000002
SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY id) FROM keyed;
--! NOT_IMPLEMENTED

-- `greatest` takes many UUIDs, and a NULL inside a tuple is the greatest value.
SELECT greatest(id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id) AS a, least((id, 1), (CAST(NULL AS UUID), 0)) AS b FROM keyed WHERE place = 2;
--: a Nullable(UUID)	b Tuple(Nullable(UUID), UInt8)
--> 00000000-0000-0001-0000-000000000000	('00000000-0000-0001-0000-000000000000',1)
