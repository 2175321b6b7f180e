CREATE TABLE staff (id UInt8, boss UInt8, team String, pay UInt16) ENGINE = Memory;
INSERT INTO staff VALUES (1, 0, 'x', 90), (2, 1, 'x', 50), (3, 1, 'y', 70), (4, 3, 'y', 30), (5, 4, 'z', 10);
SELECT (SELECT max(pay) FROM staff) AS most, (SELECT id FROM staff WHERE 0) AS none;
--: most Nullable(UInt16)	none Nullable(UInt8)
--> 90	\N
SELECT (SELECT id FROM staff);
--! INCORRECT_RESULT_OF_SCALAR_SUBQUERY
SELECT id FROM staff WHERE id IN (SELECT boss FROM staff) AND (team, pay) NOT IN (SELECT 'y', 70) ORDER BY id;
--: id UInt8
--> 1
--> 4
SELECT EXISTS (SELECT 1 FROM staff WHERE pay > 100) AS found;
--: found UInt8
--> 0
SELECT id FROM staff AS s WHERE EXISTS (SELECT 1 FROM staff WHERE boss = s.id AND team != s.team) ORDER BY id;
--: id UInt8
--> 1
--> 4
SELECT id FROM staff AS s WHERE NOT EXISTS (SELECT 1 FROM staff WHERE boss = s.id) OR pay = 90 ORDER BY id;
--: id UInt8
--> 1
--> 2
--> 5
SELECT id FROM staff AS s WHERE pay > (SELECT avg(pay) FROM staff WHERE team = s.team) ORDER BY id;
--: id UInt8
--> 1
--> 3
SELECT id, (SELECT sum(pay) FROM staff WHERE boss = s.id) AS below FROM staff AS s ORDER BY id;
--: id UInt8	below Nullable(UInt64)
--> 1	120
--> 2	\N
--> 3	30
--> 4	10
--> 5	\N
WITH teams AS (SELECT team, sum(pay) AS total FROM staff GROUP BY team) SELECT team FROM teams WHERE total = (SELECT max(total) FROM teams);
--: team String
--> x
WITH RECURSIVE chain AS (SELECT id, boss, 0 AS depth FROM staff WHERE id = 5 UNION ALL SELECT s.id, s.boss, depth + 1 FROM staff AS s JOIN chain ON s.id = chain.boss) SELECT * FROM chain ORDER BY depth;
--: id UInt8	boss UInt8	depth UInt64
--> 5	4	0
--> 4	3	1
--> 3	1	2
--> 1	0	3
WITH RECURSIVE endless AS (SELECT 1 AS n UNION ALL SELECT n FROM endless) SELECT count() FROM endless SETTINGS max_recursive_cte_evaluation_depth = 20;
--! TOO_DEEP_RECURSION
SELECT * FROM (SELECT id FROM staff WHERE id < 3 UNION ALL SELECT -1 UNION ALL SELECT NULL) WHERE id != 2 OR id IS NULL ORDER BY id;
--: id Nullable(Int16)
--> -1
--> 1
--> \N
SELECT * FROM (SELECT team FROM staff UNION DISTINCT SELECT 'w') ORDER BY team;
--: team String
--> w
--> x
--> y
--> z
SELECT * FROM (SELECT team FROM staff EXCEPT SELECT 'x') ORDER BY team;
--: team String
--> x
--> y
--> y
--> z
SELECT * FROM (SELECT team FROM staff INTERSECT DISTINCT SELECT arrayJoin(['x', 'x', 'q'])) ORDER BY team;
--: team String
--> x
SELECT 1 UNION SELECT 2;
--! EXPECTED_ALL_OR_DISTINCT
SELECT 1 UNION ALL SELECT 1, 2;
--! UNION_ALL_RESULT_STRUCTURES_MISMATCH
-- An aggregate or a window of a subquery is a plain column outside it.
SELECT id FROM staff JOIN (SELECT max(pay) AS most FROM staff GROUP BY team) AS tops ON pay = most ORDER BY id;
--: id UInt8
--> 1
--> 3
--> 5
SELECT size, count() FROM (SELECT count() AS size FROM staff GROUP BY team) GROUP BY ALL ORDER BY size;
--: size UInt64	count() UInt64
--> 1	1
--> 2	2
-- ours: the outer side of a correlated subquery has one top-N boundary, and runs once
SELECT n, (SELECT count() FROM numbers(10) WHERE number = n) AS found FROM (SELECT number + 1 AS n FROM numbers(5) ORDER BY n LIMIT 1);
--: n UInt64	found Nullable(UInt64)
--> 1	1
