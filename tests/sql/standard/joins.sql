-- Outer, nested and lateral joins, and the tables that calls make.
CREATE TABLE teams (id INTEGER NOT NULL, name TEXT NOT NULL, city TEXT);
INSERT INTO teams VALUES (1, 'Owls', 'oslo'), (2, 'Bees', 'Oslo'), (3, 'Cats', 'Lima'), (4, 'Dogs', NULL);
CREATE TABLE games (id INTEGER NOT NULL, team INTEGER, points INTEGER NOT NULL, played TIMESTAMP NOT NULL);
INSERT INTO games VALUES (1, 1, 10, '2024-01-31 10:00:00'), (2, 1, 30, '2024-01-31 10:00:05'), (3, 2, 30, '2024-02-01 09:00:00'), (4, 2, 5, '2024-02-29 12:00:00'), (5, NULL, 7, '2024-03-01 00:00:00'), (6, 9, 8, '2024-03-01 00:00:09');

SELECT t.name FROM teams t LEFT JOIN games g ON g.team = t.id WHERE g.id IS NULL ORDER BY 1;
--: name String
--> Cats
--> Dogs
SELECT count(*) AS n FROM teams a, teams b RIGHT JOIN games g ON g.team = b.id;
--: n UInt64
--> 24
SELECT t.id, x.id AS other FROM teams t LEFT JOIN (games g JOIN games x ON x.points = g.points AND x.id <> g.id) ON g.team = t.id ORDER BY 1;
--: id Int32	other Nullable(Int32)
--> 1	3
--> 2	2
--> 3	\N
--> 4	\N
SELECT t.id, x.id AS other FROM teams t LEFT JOIN games g JOIN games x ON x.points = g.points AND x.id <> g.id ON g.team = t.id ORDER BY 1;
--: id Int32	other Nullable(Int32)
--> 1	3
--> 2	2
--> 3	\N
--> 4	\N
SELECT t.id, best.points FROM teams t LEFT JOIN LATERAL (SELECT points FROM games WHERE team = t.id ORDER BY points DESC LIMIT 1) best ON TRUE ORDER BY 1;
--: id Int32	points Nullable(Int32)
--> 1	30
--> 2	30
--> 3	\N
--> 4	\N
SELECT t.id, s.n FROM teams t, LATERAL (SELECT count(*) AS n FROM games WHERE team = t.id) s ORDER BY 1;
--: id Int32	n UInt64
--> 1	2
--> 2	2
--> 3	0
--> 4	0
SELECT t.id, v.x FROM teams t CROSS JOIN LATERAL (VALUES (t.id), (t.id * 10)) AS v (x) WHERE t.id < 3 ORDER BY 2;
--: id Int32	x Int64
--> 1	1
--> 2	2
--> 1	10
--> 2	20
SELECT t.id, n FROM teams t, generate_series(3, t.id) AS g (n) ORDER BY 1, 2;
--: id Int32	n Nullable(Int64)
--> 3	3
--> 4	3
--> 4	4
SELECT t.id, u.x FROM teams t LEFT JOIN LATERAL unnest(string_to_array(t.city, 's')) AS u (x) ON TRUE ORDER BY 1, 2;
--: id Int32	x Nullable(String)
--> 1	lo
--> 1	o
--> 2	O
--> 2	lo
--> 3	Lima
--> 4	\N
SELECT x, n FROM unnest(ARRAY['p', 'q']) WITH ORDINALITY AS u (x, n) ORDER BY n;
--: x Nullable(String)	n Nullable(Int64)
--> p	1
--> q	2
SELECT unnest(ARRAY[1, 2, 3]) AS a, unnest(ARRAY['x']) AS b, count(*) OVER () AS n ORDER BY a;
--: a Nullable(UInt8)	b Nullable(String)	n UInt64
--> 1	x	1
--> 2	\N	1
--> 3	\N	1
SELECT n FROM generate_series(2, -3, -2) AS g (n);
--: n Int64
--> 2
--> 0
--> -2
SELECT g FROM generate_series(1, 2) AS g;
--: g Int64
--> 1
--> 2
SELECT CAST(d AS DATE) AS day FROM generate_series(DATE '2024-01-31', DATE '2024-04-01', INTERVAL '1 month') AS g (d);
--: day Nullable(Date32)
--> 2024-01-31
--> 2024-02-29
--> 2024-03-29
SELECT count(*) AS n FROM generate_series((SELECT min(played) FROM games), (SELECT max(played) FROM games), INTERVAL '12 hours');
--: n UInt64
--> 60
SELECT t.id, g.id AS game FROM teams t LEFT JOIN games g ON g.team = t.id AND g.points = (SELECT max(points) FROM games WHERE team = t.id) ORDER BY 1;
--: id Int32	game Nullable(Int32)
--> 1	2
--> 2	3
--> 3	\N
--> 4	\N
SELECT t.id, g.id AS game FROM teams t LEFT JOIN games g ON g.team = t.id AND EXISTS (SELECT 1 FROM games x WHERE x.team = t.id AND x.points > g.points) ORDER BY 1;
--: id Int32	game Nullable(Int32)
--> 1	1
--> 2	4
--> 3	\N
--> 4	\N
SELECT t.id, g.id AS game FROM teams t RIGHT JOIN games g ON g.team = t.id AND g.points < (SELECT max(points) FROM games x WHERE x.team = t.id AND x.id <> g.id) ORDER BY 2;
--: id Nullable(Int32)	game Int32
--> 1	1
--> \N	2
--> \N	3
--> 2	4
--> \N	5
--> \N	6
SELECT t.id, g.id AS game FROM teams t FULL JOIN games g ON g.team = t.id AND g.points > (SELECT min(points) FROM games WHERE team = t.id) ORDER BY 1, 2;
--: id Nullable(Int32)	game Nullable(Int32)
--> 1	2
--> 2	3
--> 3	\N
--> 4	\N
--> \N	1
--> \N	4
--> \N	5
--> \N	6
SELECT * FROM teams t RIGHT JOIN LATERAL (SELECT t.id) AS x ON TRUE;
--! NOT_IMPLEMENTED
