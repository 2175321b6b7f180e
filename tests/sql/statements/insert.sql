CREATE TABLE t (a Int32, b String DEFAULT toString(c), c UInt8 MATERIALIZED a + 1, d ALIAS a * 2, e Decimal(30, 20) DEFAULT 1, f Nullable(Date)) ENGINE = MergeTree ORDER BY -a;
INSERT INTO t VALUES (-3, 'x', 0.12345678901234567891, '2024-02-29'), (1 + 1, DEFAULT, NULL, NULL);
INSERT INTO t (f, a) SELECT '2020-01-01', toString(number + 10) FROM numbers(2);
INSERT INTO t (* EXCEPT (b, e, f)) VALUES (20);
WITH 30 AS next INSERT INTO t (a, b) SELECT next, NULL;
SELECT *, c, d FROM t ORDER BY a;
--: a Int32	b String	e Decimal(30, 20)	f Nullable(Date)	c UInt8	d Int64
--> -3	x	0.12345678901234567891	2024-02-29	254	-6
--> 2	3	1	\N	3	4
--> 10	11	1	2020-01-01	11	20
--> 11	12	1	2020-01-01	12	22
--> 20	21	1	\N	21	40
--> 30	31	1	\N	31	60
INSERT INTO t (c) VALUES (1);
--! ILLEGAL_COLUMN
INSERT INTO t (z) VALUES (1);
--! NO_SUCH_COLUMN_IN_TABLE
INSERT INTO t (a, a) VALUES (1, 2);
--! DUPLICATE_COLUMN
INSERT INTO t (a) SELECT 1, 2;
--! NUMBER_OF_COLUMNS_DOESNT_MATCH
-- ours: ClickHouse keeps the blocks before the one that fails.
INSERT INTO t (a) SELECT number + throwIf(number = 70000) FROM numbers(100000) SETTINGS max_block_size = 1000;
--! FUNCTION_THROW_IF_VALUE_IS_NON_ZERO
SELECT count() FROM t;
--: count() UInt64
--> 6
INSERT INTO t SELECT * FROM t;
SELECT count(), uniqExact(a) FROM t;
--: count() UInt64	uniqExact(a) UInt64
--> 12	6
CREATE TABLE checked (raw String EPHEMERAL, n UInt8 DEFAULT length(raw), CONSTRAINT short CHECK n < 4) ENGINE = Memory;
INSERT INTO checked (raw) VALUES ('abc');
INSERT INTO checked (raw) VALUES ('ab'), ('abcd');
--! VIOLATED_CONSTRAINT
SELECT * FROM checked;
--: n UInt8
--> 3
CREATE TABLE nested (n Nested(a UInt8, b String)) ENGINE = Memory;
INSERT INTO nested (n.a) VALUES ([1, 2]);
SELECT * FROM nested;
--: n.a Array(UInt8)	n.b Array(String)
--> [1,2]	['','']
CREATE TABLE nothing (a UInt8) ENGINE = Null;
INSERT INTO nothing VALUES (1);
SELECT count() FROM nothing;
--: count() UInt64
--> 0
