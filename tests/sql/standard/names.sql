-- Which column, alias or table a name means.
CREATE TABLE teams (id INTEGER NOT NULL, name TEXT NOT NULL, city TEXT);
INSERT INTO teams VALUES (1, 'Owls', 'oslo'), (2, 'Bees', 'Oslo'), (3, 'Cats', 'Lima'), (4, 'Dogs', NULL);
CREATE TABLE games (id INTEGER NOT NULL, team INTEGER, points INTEGER NOT NULL, played TIMESTAMP NOT NULL);
INSERT INTO games VALUES (1, 1, 10, '2024-01-31 10:00:00'), (2, 1, 30, '2024-01-31 10:00:05'), (3, 2, 30, '2024-02-01 09:00:00'), (4, 2, 5, '2024-02-29 12:00:00'), (5, NULL, 7, '2024-03-01 00:00:00'), (6, 9, 8, '2024-03-01 00:00:09');

SELECT upper(city) AS city FROM teams WHERE city = 'Oslo';
--: city Nullable(String)
--> OSLO
SELECT points * 2 AS points, points + 1 AS next FROM games WHERE id = 1;
--: points Int64	next Int64
--> 20	11
SELECT team, sum(points) AS points, max(points) AS best FROM games GROUP BY team HAVING sum(points) > 8 ORDER BY points DESC;
--: team Nullable(Int32)	points Int64	best Int32
--> 1	40	30
--> 2	35	30
SELECT team, sum(points) AS points FROM games GROUP BY team HAVING points > 35 ORDER BY points + 1;
--: team Nullable(Int32)	points Int64
--> 1	40
SELECT -points AS points FROM games ORDER BY points LIMIT 2;
--: points Int32
--> -30
--> -30
SELECT -points AS points FROM games ORDER BY points + 0 LIMIT 2;
--: points Int32
--> -5
--> -7
SELECT -points AS points FROM games GROUP BY points HAVING points > 9 ORDER BY 1;
--: points Int32
--> -30
--> -10
SELECT points + 1 AS points FROM games GROUP BY points + 1 HAVING points + 1 > 10 ORDER BY points + 1;
--: points Int64
--> 11
--> 31
SELECT 5 AS points FROM games WHERE team = 1 GROUP BY points;
--: points UInt8
--> 5
--> 5
SELECT CAST(played AS DATE) AS played, count(*) AS n FROM games GROUP BY played ORDER BY played LIMIT 1;
--: played Date32	n UInt64
--> 2024-01-31	2
SELECT points * 2 AS twice FROM games WHERE twice > 20 AND id = 2;
--: twice Int64
--> 60
SELECT id + 1 AS k, (SELECT count(*) FROM games WHERE team = k) AS n FROM teams ORDER BY k;
--: k Int64	n Nullable(UInt64)
--> 2	2
--> 3	0
--> 4	0
--> 5	0
SELECT id, (SELECT count(*) FROM games AS x WHERE x.points < games.points) AS below FROM games ORDER BY id;
--: id Int32	below Nullable(UInt64)
--> 1	3
--> 2	4
--> 3	4
--> 4	0
--> 5	1
--> 6	2
SELECT games.id FROM games AS g;
--! UNKNOWN_IDENTIFIER
SELECT id FROM teams JOIN games ON team = teams.id;
--! AMBIGUOUS_IDENTIFIER
SELECT g.id FROM teams t JOIN games g ON team = t.id ORDER BY id DESC LIMIT 1;
--: id Int32
--> 4
SELECT id FROM (SELECT g.id FROM teams t JOIN games g ON team = t.id) AS both_tables ORDER BY id LIMIT 1;
--: id Int32
--> 1
SELECT t.id, g.id FROM teams t JOIN games g ON team = t.id ORDER BY 2 LIMIT 1;
--: id Int32	g.id Int32
--> 1	1
SELECT id FROM teams a JOIN teams b USING (id) CROSS JOIN games;
--! AMBIGUOUS_IDENTIFIER
SELECT T.NAME, City AS Town FROM Teams t WHERE ID = 3 ORDER BY town;
--: name String	Town Nullable(String)
--> Cats	Lima
SELECT id AS x, name AS x FROM teams WHERE id = 1;
--: x Int32	x String
--> 1	Owls
SELECT k, name FROM teams AS t (k) WHERE k = 2;
--: k Int32	name String
--> 2	Bees
WITH Big AS (SELECT * FROM games), games AS (SELECT 1 AS id) SELECT count(*) AS n FROM big;
--: n UInt64
--> 6
SELECT 1 AS one FROM games HAVING 1 = 1;
--: one UInt8
--> 1
SELECT (SELECT max(t.id)) AS greatest FROM teams t;
--: greatest Nullable(Int32)
--> 4
SELECT count(*) AS n FROM (SELECT random() AS a, random() AS b FROM games) AS r WHERE a = b;
--: n UInt64
--> 0
SELECT 'a\b' AS plain, E'a\tb\u00e9\101' AS escaped, length('\') AS one, "x\" FROM (SELECT 1 AS "x\") AS t;
--: plain String	escaped String	one UInt64	x\\ UInt8
--> a\\b	a\tbéA	1	1
SELECT 'a\\b' AS s SETTINGS dialect = 'clickhouse';
--: s String
--> a\\b
SELECT 7 // 2 AS quotient;
--: quotient UInt8
--> 3

-- A column named as a number is never taken for that number.
SELECT inf + 1 FROM (SELECT 8 AS "inf");
--! AMBIGUOUS_IDENTIFIER
SELECT (1, NaN) FROM (SELECT 8 AS "NaN");
--! AMBIGUOUS_IDENTIFIER
SELECT "inf" + 1 AS a, 'inf'::DOUBLE AS b, nan AS c FROM (SELECT 8 AS "inf");
--: a UInt16	b Float64	c Float64
--> 9	inf	nan
