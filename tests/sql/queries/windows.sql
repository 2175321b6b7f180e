CREATE TABLE runs (team String, id UInt8, score Nullable(Int16)) ENGINE = Memory;
INSERT INTO runs VALUES ('a', 1, 10), ('a', 2, 10), ('a', 3, 15), ('a', 4, NULL), ('a', 5, 30), ('b', 6, -5), ('b', 7, 0);
SELECT id, rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w, sum(score) OVER w FROM runs WINDOW w AS (PARTITION BY team ORDER BY score) ORDER BY id;
--: id UInt8	rank() OVER w UInt64	dense_rank() OVER w UInt64	percent_rank() OVER w Float64	cume_dist() OVER w Float64	sum(score) OVER w Nullable(Int64)
--> 1	1	1	0	0.4	20
--> 2	1	1	0	0.4	20
--> 3	3	2	0.5	0.6	35
--> 4	5	4	1	1	65
--> 5	4	3	0.75	0.8	65
--> 6	1	1	0	0.5	-5
--> 7	2	2	1	1	-5
SELECT id, row_number() OVER w, ntile(3) OVER w, lag(score) OVER w, lead(id, 2, -1) OVER w, nth_value(id, 2) OVER w FROM runs WINDOW w AS (PARTITION BY team ORDER BY id) ORDER BY id;
--: id UInt8	row_number() OVER w UInt64	ntile(3) OVER w UInt64	lag(score) OVER w Nullable(Int16)	lead(id, 2, -1) OVER w Int16	nth_value(id, 2) OVER w UInt8
--> 1	1	1	\N	3	0
--> 2	2	1	10	4	2
--> 3	3	2	10	5	2
--> 4	4	2	15	-1	2
--> 5	5	3	\N	-1	2
--> 6	1	1	\N	-1	0
--> 7	2	2	-5	-1	7
SELECT id, count(score) OVER w, avg(score) OVER w, min(score) OVER w, first_value(score) OVER w, last_value(score) OVER w, groupArray(id) OVER w FROM runs WINDOW w AS (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND 2 FOLLOWING) ORDER BY id;
--: id UInt8	count(score) OVER w UInt64	avg(score) OVER w Nullable(Float64)	min(score) OVER w Nullable(Int16)	first_value(score) OVER w Nullable(Int16)	last_value(score) OVER w Nullable(Int16)	groupArray(id) OVER w Array(UInt8)
--> 1	2	12.5	10	10	15	[2,3]
--> 2	1	15	15	15	15	[3,4]
--> 3	1	30	30	30	30	[4,5]
--> 4	2	12.5	-5	30	-5	[5,6]
--> 5	2	-2.5	-5	-5	0	[6,7]
--> 6	1	0	0	0	0	[7]
--> 7	0	\N	\N	\N	\N	[]
SELECT id, count() OVER (ORDER BY score DESC RANGE BETWEEN 5 PRECEDING AND 10 FOLLOWING) AS near FROM runs ORDER BY id;
--: id UInt8	near UInt64
--> 1	4
--> 2	4
--> 3	3
--> 4	1
--> 5	1
--> 6	2
--> 7	2
SELECT id, lagInFrame(id) OVER w AS before, leadInFrame(id) OVER w AS after FROM runs WINDOW w AS (ORDER BY id) ORDER BY id LIMIT 2;
--: id UInt8	before UInt8	after UInt8
--> 1	0	0
--> 2	1	0
SELECT team, sum(id) / sum(sum(id)) OVER () AS share FROM runs GROUP BY team ORDER BY team;
--: team String	share Float64
--> a	0.5357142857142857
--> b	0.4642857142857143
SELECT team, id FROM runs QUALIFY row_number() OVER (PARTITION BY team ORDER BY id DESC) = 1 ORDER BY team;
--: team String	id UInt8
--> a	5
--> b	7
SELECT * FROM (SELECT id, team, count() OVER (PARTITION BY team) AS size FROM runs) WHERE id > 4 AND team = 'a';
--: id UInt8	team String	size UInt64
--> 5	a	5
-- Long frames, which slide or grow.
SELECT sum(s), sum(m), sum(u) FROM (SELECT sum(v) OVER w AS s, max(v) OVER w AS m, uniqExact(v) OVER (ORDER BY number) AS u FROM (SELECT number, intHash32(number) % 1000 AS v FROM numbers(300)) WINDOW w AS (ORDER BY number ROWS BETWEEN 50 PRECEDING AND 7 FOLLOWING));
--: sum(s) UInt64	sum(m) UInt64	sum(u) UInt64
--> 8279266	292956	41012
SELECT id FROM runs WHERE rank() OVER () = 1;
--! ILLEGAL_AGGREGATION
SELECT sum(id) OVER missing FROM runs;
--! BAD_ARGUMENTS
SELECT sum(id) OVER (ROWS BETWEEN 1 FOLLOWING AND 1 PRECEDING) FROM runs;
--! BAD_ARGUMENTS
SELECT * FROM (SELECT number % 3 AS g, number, row_number() OVER (PARTITION BY g ORDER BY number DESC) AS place FROM numbers(2000)) WHERE place < 3 ORDER BY g, place;
--: g UInt8	number UInt64	place UInt64
--> 0	1998	1
--> 0	1995	2
--> 1	1999	1
--> 1	1996	2
--> 2	1997	1
--> 2	1994	2
