-- Standard type names are nullable unless NOT NULL. ClickHouse's spellings keep their meaning.
CREATE TABLE pets (id INTEGER NOT NULL, name TEXT, legs SMALLINT DEFAULT 4, weight NUMERIC(5, 2), born DATE, rank Int32);
SELECT column_name, is_nullable, data_type, numeric_precision, numeric_scale FROM INFORMATION_SCHEMA.COLUMNS WHERE table_name = 'pets' ORDER BY ordinal_position;
--: column_name String	is_nullable String	data_type String	numeric_precision Nullable(Int32)	numeric_scale Nullable(Int32)
--> id	NO	integer	32	0
--> name	YES	character varying	\N	\N
--> legs	YES	smallint	16	0
--> weight	YES	numeric	5	2
--> born	YES	date	\N	\N
--> rank	NO	integer	32	0
INSERT INTO pets (id) VALUES (1);
INSERT INTO PETS (ID, Name, legs, weight) VALUES (2, 'Rex', DEFAULT, 19.995), (3, NULL, NULL, 1);
SELECT * FROM pets ORDER BY id;
--: id Int32	name Nullable(String)	legs Nullable(Int16)	weight Nullable(Decimal(5, 2))	born Nullable(Date32)	rank Int32
--> 1	\N	4	\N	\N	0
--> 2	Rex	4	20	\N	0
--> 3	\N	\N	1	\N	0
-- NULL does not become a default, by any way in.
INSERT INTO pets (id) VALUES (NULL);
--! CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
INSERT INTO pets (id, rank) VALUES (4, NULL);
--! CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
INSERT INTO pets (name) VALUES ('no id');
--! CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
INSERT INTO pets (id) VALUES (DEFAULT);
--! CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
INSERT INTO pets DEFAULT VALUES;
--! CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
INSERT INTO pets (id) SELECT legs FROM pets;
--! CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
UPDATE pets SET id = legs;
--! CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
UPDATE pets SET id = DEFAULT;
--! CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
ALTER TABLE pets ALTER COLUMN legs SET NOT NULL;
--! CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
ALTER TABLE pets ADD COLUMN owner TEXT NOT NULL;
--! CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
INSERT INTO pets (name) SELECT name FROM pets WHERE id > 100;
-- Nor does a value that does not fit.
INSERT INTO pets (id, legs) VALUES (4, 40000);
--! CANNOT_CONVERT_TYPE
INSERT INTO pets (id, weight) VALUES (4, 1000.00);
--! DECIMAL_OVERFLOW
INSERT INTO pets (id, born) VALUES (4, '2023-02-29');
--! CANNOT_PARSE_DATE
INSERT INTO pets (id, legs) SELECT 4, 'many';
--! CANNOT_PARSE_TEXT
UPDATE pets SET legs = 'many';
--! CANNOT_PARSE_TEXT
UPDATE pets SET legs = DEFAULT WHERE id = 3;
SELECT id, legs FROM pets ORDER BY id;
--: id Int32	legs Nullable(Int16)
--> 1	4
--> 2	4
--> 3	4
-- ALTER TABLE.
ALTER TABLE pets ADD colour VARCHAR(10) DEFAULT 'grey', DROP born;
ALTER TABLE pets RENAME rank TO place;
ALTER TABLE pets ALTER legs SET NOT NULL;
ALTER TABLE pets ALTER COLUMN legs TYPE BIGINT;
ALTER TABLE pets ALTER COLUMN weight SET DATA TYPE INTEGER USING weight * 1000;
ALTER TABLE pets ALTER COLUMN colour DROP DEFAULT;
ALTER TABLE pets ALTER COLUMN name SET DEFAULT 'a\b';
ALTER TABLE pets ALTER COLUMN id DROP NOT NULL;
ALTER TABLE pets RENAME TO animals;
ALTER TABLE IF EXISTS pets DROP COLUMN id;
INSERT INTO animals DEFAULT VALUES;
SELECT * FROM animals ORDER BY id;
--: id Nullable(Int32)	name Nullable(String)	legs Int64	weight Nullable(Int32)	place Int32	colour Nullable(String)
--> 1	\N	4	\N	0	grey
--> 2	Rex	4	20000	0	grey
--> 3	\N	4	1000	0	grey
--> \N	a\\b	4	\N	0	\N
SHOW CREATE TABLE animals;
--: statement String
--> CREATE TABLE default.animals (`id` Nullable(Int32), `name` Nullable(String) DEFAULT E\'a\\\\b\', `legs` Int64 NOT NULL DEFAULT 4, `weight` Nullable(Int32), `place` Int32, `colour` Nullable(String)) ENGINE = MergeTree
-- An engine's keys are not nullable.
CREATE TABLE sorted (day DATE, n INTEGER) ENGINE = MergeTree ORDER BY day;
SELECT name, type FROM system.columns WHERE table = 'sorted';
--: name String	type String
--> day	Date32
--> n	Nullable(Int32)
-- Numbered and generated columns.
CREATE SEQUENCE tens START WITH 10 INCREMENT BY 10;
CREATE TABLE boxes (id SERIAL PRIMARY KEY, label BIGINT DEFAULT nextval('tens'), side INTEGER, area INTEGER GENERATED ALWAYS AS (side * side) STORED);
INSERT INTO boxes (side) VALUES (2), (3);
INSERT INTO boxes VALUES (50, 5, 4), (DEFAULT, DEFAULT, 5);
INSERT INTO boxes (id, label, side) VALUES (60, 6, 1);
UPDATE boxes SET side = 10 WHERE id = 1;
UPDATE boxes SET area = 1;
--! CANNOT_UPDATE_COLUMN
SELECT * FROM boxes ORDER BY id;
--: id Int32	label Nullable(Int64)	side Nullable(Int32)	area Nullable(Int32)
--> 1	10	10	100
--> 2	20	3	9
--> 3	30	5	25
--> 50	5	4	16
--> 60	6	1	1
SELECT currval('tens'), nextval('tens');
--: currval(\'tens\') Int64	nextval(\'tens\') Int64
--> 30	40
DROP SEQUENCE tens;
--! HAVE_DEPENDENT_OBJECTS
DROP TABLE boxes;
DROP SEQUENCE tens;
SELECT nextval('boxes_id_seq');
--! UNKNOWN_TABLE
-- A table made of a query takes NULL.
CREATE TEMP TABLE made (n, word) AS SELECT 1, 'one';
INSERT INTO made (n) VALUES (100000);
SELECT * FROM made ORDER BY n;
--: n Nullable(Int32)	word Nullable(String)
--> 1	one
--> 100000	\N
-- Schemas, and what depends on what.
CREATE SCHEMA zoo;
CREATE TABLE zoo.cages (id INTEGER);
CREATE VIEW zoo.numbers (n) AS SELECT id FROM zoo.cages;
SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = 'zoo' ORDER BY 1;
--: table_name String	table_type String
--> cages	BASE TABLE
--> numbers	VIEW
DROP SCHEMA zoo;
--! HAVE_DEPENDENT_OBJECTS
DROP TABLE zoo.cages CASCADE;
DROP SCHEMA zoo RESTRICT;
-- Halves round away from zero, each nextval counts, and a view may name only its first columns.
CREATE SEQUENCE ones;
CREATE TABLE whole (n INTEGER NOT NULL, m BIGINT);
WITH five AS (SELECT 5) INSERT INTO whole VALUES (2.5, (SELECT * FROM five)), (nextval('ones'), nextval('ones'));
UPDATE whole SET n = NULL WHERE false;
CREATE VIEW renamed (first) AS SELECT * FROM whole;
ANALYZE whole;
SELECT * FROM renamed ORDER BY first;
--: first Int32	m Nullable(Int64)
--> 1	2
--> 3	5
DESCRIBE (SELECT * FROM numbers((SELECT nextval('ones')))) SETTINGS readonly = 1;
--! READONLY
SELECT nextval('ones') + nextval('ones') AS total;
--: total Int64
--> 7
CREATE TABLE shape AS SELECT * FROM whole WITH NO DATA;
SELECT count(*) FROM shape;
--: count() UInt64
--> 0
DELETE FROM whole RETURNING count(*);
--! NOT_AN_AGGREGATE

-- A table made of VALUES takes any integer later.
CREATE TABLE listed AS SELECT * FROM (VALUES (1, 'a'), (2, 'b')) AS t(n, s);
INSERT INTO listed VALUES (-70000, 'c');
SELECT n FROM listed ORDER BY n;
--: n Nullable(Int32)
--> -70000
--> 1
--> 2
