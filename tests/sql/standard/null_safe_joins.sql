-- NULL-safe equality is a key of a hash join, as written and where a correlated subquery is joined back.
CREATE TABLE a AS SELECT nullIf(number, 7) AS k FROM numbers(10000);
SELECT count(*) AS n, count(x.k) AS known FROM a x JOIN a y ON x.k IS NOT DISTINCT FROM y.k;
--: n UInt64	known UInt64
--> 10000	9999
SELECT sum((SELECT count(*) FROM numbers(10) WHERE number < k OR k IS NULL)) AS n FROM a;
--: n Nullable(UInt64)
--> 99948
SELECT count(*) AS n FROM (EXPLAIN SELECT 1 FROM a x JOIN a y ON x.k IS NOT DISTINCT FROM y.k) WHERE explain LIKE '%Join (isNotDistinctFrom(%';
--: n UInt64
--> 1

CREATE TABLE b (i INTEGER, j BIGINT NOT NULL, f DOUBLE PRECISION, s VARCHAR);
INSERT INTO b VALUES (0, 0, 0, ''), (NULL, 0, NULL, NULL), (1, 1, 'nan', 'a'), (NULL, 2, 1, NULL);
SELECT sum(x.i IS NOT DISTINCT FROM y.i) AS ii, sum(x.i IS NOT DISTINCT FROM y.j) AS ij, sum(x.f IS NOT DISTINCT FROM y.f) AS ff, sum(x.i IS NOT DISTINCT FROM y.f) AS fi, sum(x.s IS DISTINCT FROM y.s) AS ss FROM b x, b y;
--: ii Nullable(UInt64)	ij Nullable(UInt64)	ff Nullable(UInt64)	fi Nullable(UInt64)	ss Nullable(UInt64)
--> 6	3	4	4	10
SELECT count(*) AS n FROM b x JOIN b y ON x.i IS NOT DISTINCT FROM y.i;
--: n UInt64
--> 6
SELECT count(*) AS n FROM b x JOIN b y ON x.i IS NOT DISTINCT FROM y.j;
--: n UInt64
--> 3
SELECT count(*) AS n FROM b x JOIN b y ON x.f IS NOT DISTINCT FROM y.f;
--: n UInt64
--> 4
SELECT count(*) AS n FROM b x JOIN b y ON x.i IS NOT DISTINCT FROM y.f;
--: n UInt64
--> 4
SELECT count(*) AS n FROM b x FULL JOIN b y ON x.s IS NOT DISTINCT FROM y.s AND x.j < y.j;
--: n UInt64
--> 7
