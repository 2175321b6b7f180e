-- What is stored keeps the dialect that it was made in: `length` counts bytes in one, and characters in the other.
SET dialect = 'clickhouse';
CREATE FUNCTION bytes AS s -> length(s);
CREATE TABLE words (s String, by_default UInt64 DEFAULT length(s), aliased UInt64 ALIAS length(s), CONSTRAINT long CHECK length(s) > 1) ENGINE = MergeTree PARTITION BY length(s) ORDER BY s;
CREATE VIEW old AS SELECT length(s) AS n FROM words;
CREATE MATERIALIZED VIEW fed ENGINE = Memory AS SELECT length(s) AS n FROM words;
SET dialect = 'standard';
ALTER TABLE words ADD COLUMN added UInt64 DEFAULT length(s);
CREATE VIEW new AS SELECT length(s) AS n FROM words;
INSERT INTO words (s) VALUES ('é');
SELECT length(s), bytes(s), by_default, aliased, added, (SELECT n FROM old), (SELECT n FROM fed) FROM words;
--: length(s) UInt64	bytes(s) UInt64	by_default UInt64	aliased UInt64	added UInt64	_subquery_1 Nullable(UInt64)	_subquery_2 Nullable(UInt64)
--> 1	2	2	2	1	2	2
SELECT partition FROM system.parts WHERE table = 'words';
--: partition String
--> 2
SET dialect = 'clickhouse';
INSERT INTO words (s) VALUES ('ü');
SELECT length(s), added FROM words;
--: length(s) UInt64	added UInt64
--> 2	1
--> 2	1
SELECT * FROM new;
--: n UInt64
--> 1
--> 1
