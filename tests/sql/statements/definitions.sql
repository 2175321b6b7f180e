CREATE TABLE events (at DateTime('UTC') CODEC(Delta, ZSTD), kind LowCardinality(String) COMMENT 'what', n UInt8 DEFAULT 7, INDEX by_n n TYPE minmax GRANULARITY 1) ENGINE = MergeTree PARTITION BY toYYYYMM(at) PRIMARY KEY kind ORDER BY (kind, at) SETTINGS index_granularity = 1024;
CREATE TABLE events (a UInt8) ENGINE = Memory;
--! TABLE_ALREADY_EXISTS
CREATE TABLE IF NOT EXISTS events (a UInt8) ENGINE = Memory;
SELECT name, type, position, default_kind, comment, is_in_partition_key, is_in_primary_key FROM system.columns WHERE database = currentDatabase() AND table = 'events';
--: name String	type String	position UInt64	default_kind String	comment String	is_in_partition_key UInt8	is_in_primary_key UInt8
--> at	DateTime(\'UTC\')	1			1	0
--> kind	LowCardinality(String)	2		what	0	1
--> n	UInt8	3	DEFAULT		0	0
CREATE TABLE copy AS events;
CREATE TABLE squares ENGINE = Log AS SELECT number AS n, n * n AS square FROM numbers(4);
DESCRIBE squares;
--: name String	type String	default_type String	default_expression String	comment String	codec_expression String	ttl_expression String
--> n	UInt64					
--> square	UInt64					
DESCRIBE (SELECT 1 AS a, [NULL] AS b);
--: name String	type String	default_type String	default_expression String	comment String	codec_expression String	ttl_expression String
--> a	UInt8					
--> b	Array(Nullable(Nothing))					
CREATE VIEW large AS SELECT square FROM squares WHERE n > 1;
CREATE VIEW above AS SELECT n FROM squares WHERE square > {least:UInt8};
INSERT INTO squares VALUES (9, 81);
SELECT * FROM large ORDER BY square;
--: square UInt64
--> 4
--> 9
--> 81
SELECT * FROM above(least = 5) ORDER BY n;
--: n UInt64
--> 3
--> 9
SHOW TABLES;
--: name String
--> above
--> copy
--> events
--> large
--> squares
SHOW TABLES LIKE '%s';
--: name String
--> events
--> squares
SELECT name, engine, sorting_key, primary_key, partition_key FROM system.tables WHERE database = currentDatabase() ORDER BY name;
--: name String	engine String	sorting_key String	primary_key String	partition_key String
--> above	View			
--> copy	MergeTree	kind, at	kind	toYYYYMM(at)
--> events	MergeTree	kind, at	kind	toYYYYMM(at)
--> large	View			
--> squares	Log			
CREATE OR REPLACE FUNCTION halve_it AS x -> intDiv(x, 2);
SELECT halve_it(max(square)) AS half FROM squares;
--: half UInt64
--> 40
DROP FUNCTION halve_it;
CREATE TEMPORARY TABLE squares (other String);
SELECT * FROM squares;
--: other String
DROP TEMPORARY TABLE squares;
TRUNCATE TABLE squares;
SELECT count() FROM large;
--: count() UInt64
--> 0
DROP VIEW copy;
--! INCORRECT_QUERY
DROP TABLE copy;
EXISTS TABLE copy;
--: result UInt8
--> 0
DROP TABLE copy;
--! UNKNOWN_TABLE
USE no_such_database;
--! UNKNOWN_DATABASE
CREATE TABLE bad (a UInt8 DEFAULT b, b UInt8 DEFAULT a) ENGINE = Memory;
--! CYCLIC_ALIASES
CREATE TABLE bad (a Nullable(UInt8)) ENGINE = MergeTree ORDER BY a;
--! ILLEGAL_COLUMN
CREATE TABLE bad (a UInt8, b UInt8) ENGINE = MergeTree PRIMARY KEY b ORDER BY a;
--! BAD_ARGUMENTS
CREATE TABLE bad (a UInt8) ENGINE = Memroy;
--! UNKNOWN_STORAGE
SET join_use_nulls = 1;
SELECT value, changed FROM system.settings WHERE name = 'join_use_nulls';
--: value String	changed UInt8
--> 1	1
