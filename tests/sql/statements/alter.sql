SET mutations_sync = 2;
CREATE TABLE t (id UInt32, day Date, word String, size UInt8 MATERIALIZED length(word), loud ALIAS upper(word)) ENGINE = MergeTree PARTITION BY toYYYYMM(day) ORDER BY id;
INSERT INTO t VALUES (1, '2024-01-01', 'a'), (2, '2024-01-02', '22'), (3, '2024-02-01', '333'), (4, '2024-03-01', '4');
SELECT partition, name, rows FROM system.parts WHERE database = currentDatabase() AND table = 't' ORDER BY name;
--: partition String	name String	rows UInt64
--> 202401	202401_1_1_0	2
--> 202402	202402_2_2_0	1
--> 202403	202403_3_3_0	1
ALTER TABLE t UPDATE word = concat(word, '00') WHERE loud != 'A' AND id IN (SELECT number FROM numbers(4));
ALTER TABLE t UPDATE word = '11' IN PARTITION 202401 WHERE id % 2 = 1;
SELECT *, size, loud FROM t ORDER BY id;
--: id UInt32	day Date	word String	size UInt8	loud String
--> 1	2024-01-01	11	2	11
--> 2	2024-01-02	2200	4	2200
--> 3	2024-02-01	33300	5	33300
--> 4	2024-03-01	4	1	4
ALTER TABLE t UPDATE id = 1 WHERE 1;
--! CANNOT_UPDATE_COLUMN
ALTER TABLE t UPDATE day = today() WHERE 1;
--! CANNOT_UPDATE_COLUMN
ALTER TABLE t UPDATE absent = 1 WHERE 1;
--! NO_SUCH_COLUMN_IN_TABLE
ALTER TABLE t ADD COLUMN twice UInt64 DEFAULT id * 2 AFTER id, ADD COLUMN tags Nested(name String, score UInt8), ADD COLUMN first UInt8 FIRST;
SELECT * FROM t ORDER BY id;
--: first UInt8	id UInt32	twice UInt64	day Date	word String	tags.name Array(String)	tags.score Array(UInt8)
--> 0	1	2	2024-01-01	11	[]	[]
--> 0	2	4	2024-01-02	2200	[]	[]
--> 0	3	6	2024-02-01	33300	[]	[]
--> 0	4	8	2024-03-01	4	[]	[]
ALTER TABLE t ADD COLUMN twice UInt8;
--! DUPLICATE_COLUMN
ALTER TABLE t ADD COLUMN IF NOT EXISTS twice UInt8, DROP COLUMN tags, DROP COLUMN IF EXISTS absent, DROP COLUMN first;
ALTER TABLE t RENAME COLUMN word TO text;
ALTER TABLE t MODIFY COLUMN twice String, COMMENT COLUMN text 'what was said';
INSERT INTO t (id, day, text) VALUES (5, '2024-03-02', 'five');
SELECT *, size, loud FROM t ORDER BY id;
--: id UInt32	twice String	day Date	text String	size UInt8	loud String
--> 1	2	2024-01-01	11	2	11
--> 2	4	2024-01-02	2200	4	2200
--> 3	6	2024-02-01	33300	5	33300
--> 4	8	2024-03-01	4	1	4
--> 5	10	2024-03-02	five	4	FIVE
DESCRIBE t;
--: name String	type String	default_type String	default_expression String	comment String	codec_expression String	ttl_expression String
--> id	UInt32					
--> twice	String	DEFAULT	id * 2			
--> day	Date					
--> text	String			what was said		
--> size	UInt8	MATERIALIZED	length(text)			
--> loud	String	ALIAS	upper(text)			
ALTER TABLE t DROP COLUMN day;
--! ALTER_OF_COLUMN_IS_FORBIDDEN
ALTER TABLE t RENAME COLUMN day TO date;
--! ALTER_OF_COLUMN_IS_FORBIDDEN
ALTER TABLE t MODIFY COLUMN id String;
--! ALTER_OF_COLUMN_IS_FORBIDDEN
ALTER TABLE t DROP COLUMN absent;
--! NOT_FOUND_COLUMN_IN_BLOCK
ALTER TABLE t CLEAR COLUMN twice IN PARTITION 202402;
DELETE FROM t WHERE id = 2;
ALTER TABLE t DELETE WHERE text = 'five';
SELECT id FROM t ORDER BY id;
--: id UInt32
--> 1
--> 3
--> 4

CREATE TABLE archive AS t;
ALTER TABLE t MOVE PARTITION 202401 TO TABLE archive;
ALTER TABLE archive ATTACH PARTITION ID '202402' FROM t;
ALTER TABLE archive REPLACE PARTITION 202402 FROM t;
ALTER TABLE t DROP PARTITION 202403;
ALTER TABLE t DROP PARTITION (1, 2);
--! INVALID_PARTITION_VALUE
SELECT (SELECT groupArray(id) FROM t) AS kept, (SELECT arraySort(groupArray(id)) FROM archive) AS archived;
--: kept Array(UInt32)	archived Array(UInt32)
--> [3]	[1,3]
EXCHANGE TABLES t AND archive;
RENAME TABLE t TO old, archive TO t;
RENAME TABLE t TO old;
--! TABLE_ALREADY_EXISTS
SELECT (SELECT count() FROM t) AS kept, (SELECT count() FROM old) AS archived;
--: kept Nullable(UInt64)	archived Nullable(UInt64)
--> 1	2

CREATE TABLE keyed (a UInt8, mood Enum8('up' = 1), n UInt8) ENGINE = SummingMergeTree ORDER BY (a, mood);
INSERT INTO keyed VALUES (1, 'up', 1);
ALTER TABLE keyed MODIFY COLUMN mood Enum8('up' = 1, 'down' = 2);
ALTER TABLE keyed ADD COLUMN b UInt8, MODIFY ORDER BY (a, mood, b);
ALTER TABLE keyed MODIFY ORDER BY (a, mood, b, n);
--! BAD_ARGUMENTS
INSERT INTO keyed VALUES (1, 'up', 1, 0), (1, 'up', 1, 1), (1, 'down', 1, 0);
SELECT * FROM keyed FINAL ORDER BY ALL;
--: a UInt8	mood Enum8(\'up\' = 1, \'down\' = 2)	n UInt8	b UInt8
--> 1	up	1	1
--> 1	up	2	0
--> 1	down	1	0
ALTER TABLE keyed ADD CONSTRAINT small CHECK n < 10;
INSERT INTO keyed VALUES (1, 'up', 10, 0);
--! VIOLATED_CONSTRAINT
ALTER TABLE keyed DROP CONSTRAINT small;
INSERT INTO keyed VALUES (1, 'up', 10, 0);

CREATE TABLE words (id UInt8, word String) ENGINE = MergeTree ORDER BY id;
INSERT INTO words VALUES (1, '1'), (2, 'two');
-- ours: the rows would be out of order
ALTER TABLE words RENAME COLUMN word TO text, MODIFY ORDER BY (id, text);
--! BAD_ARGUMENTS
-- ours: an ALTER that fails changes nothing
ALTER TABLE words DELETE WHERE id = 1, MODIFY COLUMN word UInt8;
--! CANNOT_PARSE_TEXT
-- ours: it needs no setting
UPDATE words SET word = concat(words.word, '!') WHERE id = 2;
-- ours: the same
SELECT * FROM words ORDER BY id;
--: id UInt8	word String
--> 1	1
--> 2	two!
-- ours: the other files share ClickHouse's session
SET readonly = 1;
-- ours: the session is read-only
DELETE FROM words WHERE 1;
--! READONLY
