CREATE TABLE events (day Date, user UInt32, amount Int64) ENGINE = MergeTree ORDER BY day;
INSERT INTO events VALUES ('2024-01-01', 1, 5);
CREATE TABLE daily (day Date, total Int64, users AggregateFunction(uniq, UInt32)) ENGINE = SummingMergeTree ORDER BY day;
CREATE MATERIALIZED VIEW to_daily TO daily AS SELECT day, sum(amount) AS total, uniqState(user) AS users FROM events GROUP BY day;
CREATE MATERIALIZED VIEW filled ENGINE = AggregatingMergeTree ORDER BY user POPULATE AS SELECT user, maxSimpleState(amount) AS most, avgState(amount) AS mean FROM events GROUP BY user;
CREATE MATERIALIZED VIEW chained ENGINE = SummingMergeTree ORDER BY month AS SELECT toYYYYMM(day) AS month, sum(total) AS total FROM daily GROUP BY month;
INSERT INTO events VALUES ('2024-01-01', 1, 10), ('2024-01-02', 2, 20);
INSERT INTO events SELECT '2024-01-01', number % 3, number FROM numbers(10);
SELECT day, sum(total), uniqMerge(users) FROM daily GROUP BY day ORDER BY day;
--: day Date	sum(total) Int64	uniqMerge(users) UInt64
--> 2024-01-01	55	3
--> 2024-01-02	20	1
SELECT day, total FROM to_daily FINAL ORDER BY day;
--: day Date	total Int64
--> 2024-01-01	55
--> 2024-01-02	20
SELECT user, max(most) + 0 AS top, avgMerge(mean) FROM filled GROUP BY user ORDER BY user;
--: user UInt32	top Int64	avgMerge(mean) Float64
--> 0	9	4.5
--> 1	10	5.4
--> 2	20	8.75
SELECT * FROM chained FINAL;
--: month UInt32	total Int64
--> 202401	75
SELECT name, type FROM system.columns WHERE database = currentDatabase() AND table = 'filled';
--: name String	type String
--> user	UInt32
--> most	SimpleAggregateFunction(max, Int64)
--> mean	AggregateFunction(avg, Int64)
SELECT engine FROM system.tables WHERE database = currentDatabase() AND name = 'chained';
--: engine String
--> MaterializedView
INSERT INTO to_daily (day, total) VALUES ('2024-02-01', 7);
SELECT * FROM chained FINAL ORDER BY month;
--: month UInt32	total Int64
--> 202401	75
--> 202402	7

CREATE TABLE names (user UInt32, name String) ENGINE = Memory;
INSERT INTO names VALUES (1, 'one');
CREATE TABLE joined (name String, note String DEFAULT concat(name, '!')) ENGINE = Memory;
CREATE MATERIALIZED VIEW joining TO joined AS WITH recent AS (SELECT * FROM events) SELECT name FROM recent JOIN names USING (user);
INSERT INTO events VALUES ('2024-01-03', 1, 1), ('2024-01-03', 9, 1);
INSERT INTO names VALUES (9, 'nine');
SELECT * FROM joined;
--: name String	note String
--> one	one!
ALTER TABLE joining MODIFY QUERY SELECT toString(user) AS name FROM events;
INSERT INTO events VALUES ('2024-01-03', 4, 1);
DROP VIEW joining;
INSERT INTO events VALUES ('2024-01-03', 5, 1);
SELECT * FROM joined ORDER BY name;
--: name String	note String
--> 4	4!
--> one	one!

CREATE MATERIALIZED VIEW bad TO joined AS SELECT amount FROM events;
--! THERE_IS_NO_COLUMN
CREATE MATERIALIZED VIEW bad TO absent AS SELECT amount FROM events;
--! UNKNOWN_TABLE
CREATE MATERIALIZED VIEW bad ENGINE = Memory AS SELECT * FROM numbers(3);
--! QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW
ALTER TABLE events DROP COLUMN amount;
--! ALTER_OF_COLUMN_IS_FORBIDDEN

CREATE TABLE stream (n UInt64) ENGINE = Null;
CREATE MATERIALIZED VIEW counted ENGINE = Memory AS SELECT count() AS rows FROM stream;
INSERT INTO stream SELECT number FROM numbers(100000);
SELECT * FROM counted;
--: rows UInt64
--> 100000
TRUNCATE TABLE counted;
INSERT INTO stream SELECT 7 FROM numbers(5) SETTINGS max_block_size = 2, min_insert_block_size_rows = 2;
SELECT * FROM counted;
--: rows UInt64
--> 2
--> 2
--> 1
CREATE MATERIALIZED VIEW sevens ENGINE = Memory AS SELECT n, count() AS rows FROM stream JOIN numbers(9) AS other ON n = other.number GROUP BY n;
INSERT INTO stream SELECT 7 FROM numbers(3);
SELECT * FROM sevens;
--: n UInt64	rows UInt64
--> 7	3

CREATE TABLE strict (n UInt64, CONSTRAINT small CHECK n < 10) ENGINE = Memory;
CREATE MATERIALIZED VIEW checking TO strict AS SELECT amount AS n FROM events;
-- ours: a table and its views commit together or not at all
INSERT INTO events VALUES ('2030-01-01', 1, 99);
--! VIOLATED_CONSTRAINT
-- ours: the same
SELECT (SELECT count() FROM events WHERE day = '2030-01-01') + (SELECT count() FROM daily WHERE day = '2030-01-01') = 0 ? 'none' : 'some' AS rows;
--: rows String
--> none
-- ours: a loop is refused when it is made
CREATE MATERIALIZED VIEW back TO events AS SELECT n AS amount FROM strict;
--! INFINITE_LOOP
