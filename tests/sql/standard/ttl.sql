-- What has expired is never seen, and writes remove it.
CREATE TABLE logs (at DateTime, level String, ip String DEFAULT 'gone' TTL at + INTERVAL 1 HOUR) ENGINE = MergeTree ORDER BY at
TTL at + INTERVAL 10 DAY, at + INTERVAL 1 DAY WHERE level = 'debug';
CREATE MATERIALIZED VIEW counts ENGINE = SummingMergeTree ORDER BY level AS SELECT level, count(*) AS n FROM logs GROUP BY level;
INSERT INTO logs SELECT now() - toIntervalHour(hours), level, '1.2.3.4' FROM (VALUES (0), (2), (30), (300)) AS a (hours), (VALUES ('debug'), ('error')) AS b (level);
SELECT level, ip FROM logs ORDER BY at, level;
--: level String	ip String
--> error	gone
--> debug	gone
--> error	gone
--> debug	1.2.3.4
--> error	1.2.3.4
SELECT sum(rows) AS stored FROM system.parts WHERE table = 'logs';
--: stored Nullable(UInt64)
--> 5
SELECT sum(n) AS seen FROM counts;
--: seen Nullable(UInt64)
--> 8
-- A shorter TTL hides rows at once, and they do not come back without it.
ALTER TABLE logs MODIFY TTL at + INTERVAL 1 MINUTE;
SELECT count(*) AS n FROM logs;
--: n UInt64
--> 2
ALTER TABLE logs REMOVE TTL;
SELECT count(*) AS n FROM logs;
--: n UInt64
--> 2
CREATE TABLE forever (until Nullable(DateTime), n Int8) ENGINE = MergeTree ORDER BY n TTL until;
INSERT INTO forever VALUES (NULL, 1), (toDateTime(0), 2), (toDateTime(1), 3);
SELECT n FROM forever ORDER BY n;
--: n Int8
--> 1
--> 2
ALTER TABLE forever RENAME COLUMN until TO ends;
ALTER TABLE forever DROP COLUMN ends;
--! UNKNOWN_IDENTIFIER
CREATE TABLE wrong (n Int8) ENGINE = MergeTree ORDER BY n TTL n;
--! BAD_TTL_EXPRESSION
CREATE TABLE wrong (d Date, n Int8) ENGINE = MergeTree ORDER BY d TTL d GROUP BY d SET n = max(n);
--! NOT_IMPLEMENTED
