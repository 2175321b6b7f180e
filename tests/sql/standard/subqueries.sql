-- Subqueries over no rows and over NULLs, and correlated ones under every kind of step.
CREATE TABLE teams (id INTEGER NOT NULL, name TEXT NOT NULL, city TEXT);
INSERT INTO teams VALUES (1, 'Owls', 'oslo'), (2, 'Bees', 'Oslo'), (3, 'Cats', 'Lima'), (4, 'Dogs', NULL);
CREATE TABLE games (id INTEGER NOT NULL, team INTEGER, points INTEGER NOT NULL, played TIMESTAMP NOT NULL);
INSERT INTO games VALUES (1, 1, 10, '2024-01-31 10:00:00'), (2, 1, 30, '2024-01-31 10:00:05'), (3, 2, 30, '2024-02-01 09:00:00'), (4, 2, 5, '2024-02-29 12:00:00'), (5, NULL, 7, '2024-03-01 00:00:00'), (6, 9, 8, '2024-03-01 00:00:09');

SELECT id, (SELECT count(*) FROM games WHERE team = t.id) AS n, (SELECT coalesce(sum(points), -1) FROM games WHERE team = t.id) AS total FROM teams t ORDER BY id;
--: id Int32	n Nullable(UInt64)	total Nullable(Int64)
--> 1	2	40
--> 2	2	35
--> 3	0	-1
--> 4	0	-1
SELECT id FROM teams t WHERE EXISTS (SELECT max(points) FROM games WHERE team = t.id HAVING count(*) = 0) ORDER BY id;
--: id Int32
--> 3
--> 4
SELECT -1 > ALL (SELECT points FROM games WHERE id > 9) AS vacuous, -1 < ANY (SELECT points FROM games WHERE id > 9) AS of_none;
--: vacuous Nullable(Bool)	of_none Nullable(Bool)
--> true	false
SELECT 10 > ALL (SELECT team FROM games) AS unknown, 5 > ALL (SELECT team FROM games) AS refuted, 5 > ANY (SELECT team FROM games) AS found;
--: unknown Nullable(Bool)	refuted Nullable(Bool)	found Nullable(Bool)
--> \N	false	true
SELECT 1 = ALL (SELECT team FROM games WHERE id < 3) AS same, 1 <> ANY (SELECT team FROM games WHERE id < 4) AS other;
--: same Nullable(Bool)	other Nullable(Bool)
--> true	true
SELECT id, id IN (SELECT team FROM games) AS plays, id NOT IN (SELECT team FROM games WHERE id > 9) AS idle FROM teams ORDER BY id;
--: id Int32	plays Nullable(Bool)	idle Nullable(Bool)
--> 1	true	true
--> 2	true	true
--> 3	\N	true
--> 4	\N	true
SELECT CAST(NULL AS INTEGER) IN (SELECT id FROM teams WHERE id > 9) AS in_nothing, CAST(NULL AS INTEGER) IN (SELECT id FROM teams) AS in_some;
--: in_nothing Nullable(Bool)	in_some Nullable(Bool)
--> false	\N
SELECT id, id IN (SELECT team FROM games g WHERE g.id > t.id) AS later FROM teams t ORDER BY id;
--: id Int32	later Nullable(Bool)
--> 1	true
--> 2	true
--> 3	\N
--> 4	\N
SELECT id FROM teams t WHERE id NOT IN (SELECT team FROM games g WHERE g.id <= t.id + 1) ORDER BY id;
--: id Int32
--> 3
SELECT id, points >= ALL (SELECT points FROM games x WHERE x.team = g.team) AS is_best FROM games g ORDER BY id;
--: id Int32	is_best Bool
--> 1	false
--> 2	true
--> 3	true
--> 4	false
--> 5	true
--> 6	true
SELECT id, team = ANY (ARRAY[1, NULL]) AS listed, points > ALL (ARRAY[id, 9]) AS above FROM games ORDER BY id;
--: id Int32	listed Nullable(Bool)	above Bool
--> 1	true	true
--> 2	true	true
--> 3	\N	true
--> 4	\N	false
--> 5	\N	false
--> 6	\N	false
SELECT id, ARRAY(SELECT points FROM games WHERE team = t.id ORDER BY points DESC) AS scores FROM teams t ORDER BY id;
--: id Int32	scores Array(Int32)
--> 1	[30,10]
--> 2	[30,5]
--> 3	[]
--> 4	[]
SELECT id, (SELECT max(running) FROM (SELECT sum(points) OVER (ORDER BY id) AS running FROM games WHERE id <= t.id) AS r) AS total FROM teams t ORDER BY id;
--: id Int32	total Nullable(Int64)
--> 1	10
--> 2	40
--> 3	70
--> 4	75
SELECT id, (SELECT count(*) FROM (SELECT * FROM games WHERE id > t.id) g FULL JOIN (SELECT * FROM teams WHERE id <= t.id) x ON x.id = g.team) AS n FROM teams t ORDER BY id;
--: id Int32	n Nullable(UInt64)
--> 1	5
--> 2	5
--> 3	5
--> 4	6
SELECT id, (SELECT count(g.id) FROM (SELECT * FROM games WHERE id > t.id) g RIGHT JOIN teams x ON x.id = g.team) AS n FROM teams t ORDER BY id;
--: id Int32	n Nullable(UInt64)
--> 1	3
--> 2	2
--> 3	1
--> 4	0
SELECT id, (SELECT points FROM games WHERE id >= t.id ORDER BY points, id LIMIT 1 OFFSET 1) AS second FROM teams t ORDER BY id;
--: id Int32	second Nullable(Int32)
--> 1	7
--> 2	7
--> 3	7
--> 4	7
SELECT id, (SELECT count(*) FROM (SELECT 1 FROM games WHERE id >= t.id ORDER BY points DESC FETCH FIRST 1 ROW WITH TIES) AS best) AS n FROM teams t ORDER BY id;
--: id Int32	n Nullable(UInt64)
--> 1	2
--> 2	2
--> 3	1
--> 4	1
SELECT id, (SELECT count(*) FROM (SELECT team FROM games WHERE id > t.id EXCEPT SELECT t.id) AS rest) AS n FROM teams t ORDER BY id;
--: id Int32	n Nullable(UInt64)
--> 1	3
--> 2	2
--> 3	3
--> 4	2
SELECT id, (SELECT count(*) FROM (SELECT team FROM games WHERE id >= t.id GROUP BY ROLLUP (team)) AS sets) AS n FROM teams t WHERE id > 2 ORDER BY id;
--: id Int32	n Nullable(UInt64)
--> 3	4
--> 4	4
SELECT id FROM teams t WHERE EXISTS (SELECT 1 FROM games g WHERE g.points > (SELECT avg(points) FROM games x WHERE x.team = t.id AND x.id <> g.id) AND g.team = t.id) ORDER BY id;
--: id Int32
--> 1
--> 2
SELECT team, (SELECT name FROM teams WHERE id = team) AS name, rank() OVER (ORDER BY (SELECT count(*) FROM teams WHERE id < team)) AS place FROM games GROUP BY team ORDER BY team NULLS LAST;
--: team Nullable(Int32)	name Nullable(String)	place UInt64
--> 1	Owls	1
--> 2	Bees	3
--> 9	\N	4
--> \N	\N	1
SELECT id, (SELECT CAST(city AS INTEGER) FROM teams WHERE id = g.id + 3) AS never_parsed FROM games g WHERE id < 3 ORDER BY id;
--: id Int32	never_parsed Nullable(Int32)
--> 1	\N
--> 2	\N
SELECT (SELECT id FROM games WHERE team = t.id) FROM teams t;
--! INCORRECT_RESULT_OF_SCALAR_SUBQUERY
WITH RECURSIVE n (x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n WHERE x < 5000) SELECT count(*) AS n, sum(x) AS total FROM n;
--: n UInt64	total Nullable(UInt64)
--> 5000	12502500
WITH RECURSIVE n (x) AS (SELECT 3 UNION ALL SELECT x - 2 FROM n WHERE x > -2) SELECT x FROM n;
--: x Int64
--> 3
--> 1
--> -1
--> -3
WITH RECURSIVE n (x) AS (SELECT 0 UNION SELECT (x + 1) % 3 FROM n) SELECT x FROM n ORDER BY x;
--: x UInt8
--> 0
--> 1
--> 2
WITH RECURSIVE n (x) AS (SELECT 1 UNION ALL SELECT 5 UNION ALL SELECT x + 1 FROM n WHERE x IN (1, 5)) SELECT x FROM n ORDER BY x;
--: x UInt64
--> 1
--> 2
--> 5
--> 6
UPDATE games SET points = (SELECT count(*) FROM games x WHERE x.id < games.id);
SELECT points FROM games ORDER BY id;
--: points Int32
--> 0
--> 1
--> 2
--> 3
--> 4
--> 5
