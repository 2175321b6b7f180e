-- Window functions where there is no row, and frames of intervals and with exclusions.
CREATE TABLE teams (id INTEGER NOT NULL, name TEXT NOT NULL, city TEXT);
INSERT INTO teams VALUES (1, 'Owls', 'oslo'), (2, 'Bees', 'Oslo'), (3, 'Cats', 'Lima'), (4, 'Dogs', NULL);
CREATE TABLE games (id INTEGER NOT NULL, team INTEGER, points INTEGER NOT NULL, played TIMESTAMP NOT NULL);
INSERT INTO games VALUES (1, 1, 10, '2024-01-31 10:00:00'), (2, 1, 30, '2024-01-31 10:00:05'), (3, 2, 30, '2024-02-01 09:00:00'), (4, 2, 5, '2024-02-29 12:00:00'), (5, NULL, 7, '2024-03-01 00:00:00'), (6, 9, 8, '2024-03-01 00:00:09');

SELECT id, lag(points) OVER w AS before, lead(played) OVER w AS next, lag(points, -1, 0) OVER w AS after FROM games WHERE id > 4 WINDOW w AS (ORDER BY id) ORDER BY id;
--: id Int32	before Nullable(Int32)	next Nullable(DateTime64(6))	after Int32
--> 5	\N	2024-03-01 00:00:09.000000	8
--> 6	7	\N	0
SELECT id, lag(points, team) OVER (ORDER BY id) AS before FROM games ORDER BY id;
--: id Int32	before Nullable(Int32)
--> 1	\N
--> 2	10
--> 3	10
--> 4	30
--> 5	\N
--> 6	\N
SELECT id, last_value(team) OVER (ORDER BY id) AS latest, nth_value(points, 2) OVER (ORDER BY id) AS second FROM games ORDER BY id;
--: id Int32	latest Nullable(Int32)	second Nullable(Int32)
--> 1	1	\N
--> 2	1	30
--> 3	2	30
--> 4	2	30
--> 5	\N	30
--> 6	9	30
SELECT id, last_value(team) IGNORE NULLS OVER (ORDER BY id) AS filled, lag(team) IGNORE NULLS OVER (ORDER BY id) AS before FROM games WHERE id > 3 ORDER BY id;
--: id Int32	filled Nullable(Int32)	before Nullable(Int32)
--> 4	2	\N
--> 5	2	2
--> 6	9	2
SELECT id, sum(points) OVER (ORDER BY played RANGE BETWEEN INTERVAL '10' SECOND PRECEDING AND CURRENT ROW) AS recent FROM games ORDER BY id;
--: id Int32	recent Nullable(Int64)
--> 1	10
--> 2	40
--> 3	30
--> 4	5
--> 5	7
--> 6	15
SELECT id, count(*) OVER (ORDER BY played DESC RANGE BETWEEN CURRENT ROW AND INTERVAL '1 month' FOLLOWING) AS n FROM games ORDER BY id;
--: id Int32	n UInt64
--> 1	1
--> 2	2
--> 3	3
--> 4	4
--> 5	3
--> 6	4
SELECT id, count(*) OVER (ORDER BY points * 0.1 RANGE BETWEEN 0.2 PRECEDING AND 0.2 FOLLOWING) AS near FROM games ORDER BY id;
--: id Int32	near UInt64
--> 1	2
--> 2	2
--> 3	2
--> 4	2
--> 5	3
--> 6	3
SELECT id, sum(points) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE CURRENT ROW) AS around FROM games ORDER BY id;
--: id Int32	around Nullable(Int64)
--> 1	30
--> 2	40
--> 3	35
--> 4	37
--> 5	13
--> 6	7
SELECT id, count(*) OVER (ORDER BY points RANGE UNBOUNDED PRECEDING EXCLUDE GROUP) AS below, string_agg('x', '') OVER (ORDER BY points RANGE UNBOUNDED PRECEDING EXCLUDE TIES) AS bar FROM games ORDER BY id;
--: id Int32	below UInt64	bar Nullable(String)
--> 1	3	xxxx
--> 2	4	xxxxx
--> 3	4	xxxxx
--> 4	0	x
--> 5	1	xx
--> 6	2	xxx
SELECT id, max(points) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 2 PRECEDING) AS nothing FROM games WHERE id < 3 ORDER BY id;
--: id Int32	nothing Nullable(Int32)
--> 1	\N
--> 2	\N
