-- Set operations, VALUES, limits and grouping sets.
CREATE TABLE teams (id INTEGER NOT NULL, name TEXT NOT NULL, city TEXT);
INSERT INTO teams VALUES (1, 'Owls', 'oslo'), (2, 'Bees', 'Oslo'), (3, 'Cats', 'Lima'), (4, 'Dogs', NULL);
CREATE TABLE games (id INTEGER NOT NULL, team INTEGER, points INTEGER NOT NULL, played TIMESTAMP NOT NULL);
INSERT INTO games VALUES (1, 1, 10, '2024-01-31 10:00:00'), (2, 1, 30, '2024-01-31 10:00:05'), (3, 2, 30, '2024-02-01 09:00:00'), (4, 2, 5, '2024-02-29 12:00:00'), (5, NULL, 7, '2024-03-01 00:00:00'), (6, 9, 8, '2024-03-01 00:00:09');

SELECT points AS n FROM games UNION ALL SELECT id FROM teams ORDER BY n LIMIT 5;
--: n Int32
--> 1
--> 2
--> 3
--> 4
--> 5
SELECT id FROM teams UNION SELECT team FROM games ORDER BY 1 DESC NULLS LAST LIMIT 2 OFFSET 1;
--: id Nullable(Int32)
--> 4
--> 3
SELECT team FROM games EXCEPT SELECT id FROM teams ORDER BY team NULLS FIRST;
--: team Nullable(Int32)
--> \N
--> 9
(SELECT id FROM teams ORDER BY id LIMIT 2) ORDER BY id DESC;
--: id Int32
--> 2
--> 1
WITH t AS (SELECT id FROM teams) SELECT id FROM t UNION ALL SELECT id FROM t ORDER BY id LIMIT (SELECT count(*) - 1 FROM t);
--: id Int32
--> 1
--> 1
--> 2
SELECT 1.5 AS n UNION ALL SELECT CAST(2 AS BIGINT) UNION ALL SELECT CAST(0.25 AS DOUBLE PRECISION) ORDER BY n;
--: n Float64
--> 0.25
--> 1.5
--> 2
SELECT sum(x) = 0.3 AS exact FROM (VALUES (0.1), (0.2)) AS v (x);
--: exact Nullable(Bool)
--> true
VALUES (2, 'b'), (1, NULL) ORDER BY 1;
--: c1 UInt8	c2 Nullable(String)
--> 1	\N
--> 2	b
SELECT id FROM teams WHERE id IN (VALUES (1), (3)) ORDER BY id;
--: id Int32
--> 1
--> 3
SELECT id FROM teams ORDER BY id OFFSET 1 LIMIT 1;
--: id Int32
--> 2
SELECT id FROM teams ORDER BY id LIMIT NULL OFFSET 3;
--: id Int32
--> 4
SELECT id FROM teams ORDER BY id DESC FETCH FIRST ROW ONLY;
--: id Int32
--> 4
SELECT id FROM teams LIMIT -1;
--! INVALID_LIMIT_EXPRESSION
SELECT team, points, count(*) AS n FROM games WHERE team < 2 GROUP BY team, ROLLUP (points) ORDER BY points NULLS LAST;
--: team Nullable(Int32)	points Nullable(Int32)	n UInt64
--> 1	10	1
--> 1	30	1
--> 1	\N	2
SELECT team, points, count(*) AS n FROM games WHERE team < 2 GROUP BY ROLLUP ((team, points)) ORDER BY points NULLS LAST;
--: team Nullable(Int32)	points Nullable(Int32)	n UInt64
--> 1	10	1
--> 1	30	1
--> \N	\N	2
SELECT team, count(*) AS n, sum(points) AS total FROM games WHERE id > 9 GROUP BY ROLLUP (team);
--: team Nullable(Int32)	n UInt64	total Nullable(Int64)
--> \N	0	\N
SELECT team, count(*) AS n FROM games WHERE team = 1 GROUP BY GROUPING SETS (ROLLUP (team), ()) ORDER BY team NULLS LAST;
--: team Nullable(Int32)	n UInt64
--> 1	2
--> \N	2
--> \N	2
SELECT count(*) AS n FROM games WHERE id > 9 GROUP BY ();
--: n UInt64
--> 0
