CREATE TABLE latest (id UInt8, value String, version UInt8, gone UInt8) ENGINE = ReplacingMergeTree(version, gone) ORDER BY id SETTINGS allow_experimental_replacing_merge_with_cleanup = 1;
INSERT INTO latest VALUES (1, 'a', 2, 0), (2, 'b', 1, 0), (3, 'c', 1, 0), (3, 'd', 1, 0);
INSERT INTO latest VALUES (1, 'old', 1, 0), (2, '', 2, 1);
SELECT * FROM latest FINAL ORDER BY id;
--: id UInt8	value String	version UInt8	gone UInt8
--> 1	a	2	0
--> 3	d	1	0
SELECT id FROM latest FINAL WHERE value = 'old';
--: id UInt8
SELECT id, value FROM latest FINAL PREWHERE value = 'old';
--: id UInt8	value String
--> 1	old
SELECT count() FROM latest SETTINGS final = 1;
--: count() UInt64
--> 2
OPTIMIZE TABLE latest FINAL;
SELECT * FROM latest ORDER BY id;
--: id UInt8	value String	version UInt8	gone UInt8
--> 1	a	2	0
--> 2		2	1
--> 3	d	1	0
OPTIMIZE TABLE latest FINAL CLEANUP;
SELECT * FROM latest ORDER BY id;
--: id UInt8	value String	version UInt8	gone UInt8
--> 1	a	2	0
--> 3	d	1	0
INSERT INTO latest VALUES (1, '', 1, 2);
--! INCORRECT_DATA

CREATE TABLE sums (id UInt8, n Int32, price Decimal(9, 2), word String, hitsMap Nested(page String, hits Int8)) ENGINE = SummingMergeTree ORDER BY id;
INSERT INTO sums VALUES (1, 1, 1.5, 'first', ['a', 'b'], [1, 2]), (2, 5, 0, 'x', [], []);
INSERT INTO sums VALUES (1, 2, 2.25, 'second', ['b', 'c'], [-2, 3]), (2, -5, 0, 'y', [], []);
SELECT * FROM sums FINAL;
--: id UInt8	n Int32	price Decimal(9, 2)	word String	hitsMap.page Array(String)	hitsMap.hits Array(Int8)
--> 1	3	3.75	first	['a','c']	[1,3]
--> 2	0	0	x	[]	[]
OPTIMIZE TABLE sums FINAL;
SELECT * FROM sums;
--: id UInt8	n Int32	price Decimal(9, 2)	word String	hitsMap.page Array(String)	hitsMap.hits Array(Int8)
--> 1	3	3.75	first	['a','c']	[1,3]
--> 2	0	0	x	[]	[]
CREATE TABLE some (id UInt8, a UInt8, b UInt8) ENGINE = SummingMergeTree(a) ORDER BY id;
INSERT INTO some VALUES (1, 200, 1), (1, 100, 2);
SELECT * FROM some;
--: id UInt8	a UInt8	b UInt8
--> 1	44	1

CREATE TABLE states (id UInt8, seen SimpleAggregateFunction(groupUniqArrayArray, Array(UInt8)), last SimpleAggregateFunction(anyLast, Nullable(String)), middle AggregateFunction(median, UInt64)) ENGINE = AggregatingMergeTree ORDER BY id;
INSERT INTO states SELECT 1, [1, 2], 'a', medianState(number) FROM numbers(3);
INSERT INTO states SELECT 1, [2, 3], NULL, medianState(number + 10) FROM numbers(4);
SELECT arraySort(arrayMap(x -> x + 0, seen)) AS sorted, concat(last, '') AS word, finalizeAggregation(middle) FROM states FINAL;
--: sorted Array(UInt16)	word Nullable(String)	finalizeAggregation(middle) Float64
--> [1,2,3]	a	10

CREATE TABLE moves (id UInt8, value UInt8, sign Int8) ENGINE = CollapsingMergeTree(sign) ORDER BY id;
INSERT INTO moves VALUES (1, 1, 1), (2, 1, 1), (3, 1, -1);
INSERT INTO moves VALUES (1, 1, -1), (1, 2, 1), (2, 1, -1);
SELECT * FROM moves FINAL ORDER BY id;
--: id UInt8	value UInt8	sign Int8
--> 1	2	1
OPTIMIZE TABLE moves FINAL;
SELECT * FROM moves ORDER BY id;
--: id UInt8	value UInt8	sign Int8
--> 1	2	1
--> 3	1	-1
INSERT INTO moves VALUES (1, 1, 0);
--! INCORRECT_DATA

CREATE TABLE versions (id UInt8, sign Int8, version UInt8) ENGINE = VersionedCollapsingMergeTree(sign, version) ORDER BY id;
INSERT INTO versions VALUES (1, -1, 1), (1, 1, 2);
INSERT INTO versions VALUES (1, 1, 1);
SELECT * FROM versions FINAL;
--: id UInt8	sign Int8	version UInt8
--> 1	1	2

CREATE TABLE filled (id UInt8, a Nullable(UInt8), b Nullable(String)) ENGINE = CoalescingMergeTree ORDER BY id;
INSERT INTO filled VALUES (1, 1, 'x');
INSERT INTO filled VALUES (1, 2, NULL);
SELECT * FROM filled FINAL;
--: id UInt8	a Nullable(UInt8)	b Nullable(String)
--> 1	2	x

CREATE TABLE plain (id UInt8, value UInt8) ENGINE = MergeTree ORDER BY id;
INSERT INTO plain VALUES (1, 1), (1, 1), (1, 2), (2, 1);
SELECT * FROM plain FINAL;
--! ILLEGAL_FINAL
OPTIMIZE TABLE plain FINAL DEDUPLICATE;
SELECT * FROM plain ORDER BY id, value;
--: id UInt8	value UInt8
--> 1	1
--> 1	2
--> 2	1
OPTIMIZE TABLE plain FINAL DEDUPLICATE BY value;
--! THERE_IS_NO_COLUMN
OPTIMIZE TABLE plain FINAL DEDUPLICATE BY id;
SELECT id FROM plain ORDER BY id;
--: id UInt8
--> 1
--> 2

CREATE TABLE bad (id UInt8, sign UInt8) ENGINE = CollapsingMergeTree(sign) ORDER BY id;
--! BAD_TYPE_OF_FIELD
CREATE TABLE bad (id UInt8) ENGINE = ReplacingMergeTree(absent) ORDER BY id;
--! NO_SUCH_COLUMN_IN_TABLE
CREATE TABLE bad (id UInt8, a SimpleAggregateFunction(avg, UInt8)) ENGINE = AggregatingMergeTree ORDER BY id;
--! BAD_ARGUMENTS
CREATE TABLE bad (id UInt8, loose String, a SimpleAggregateFunction(max, UInt8)) ENGINE = AggregatingMergeTree ORDER BY id;
--! BAD_ARGUMENTS

CREATE TABLE keyless ENGINE = SummingMergeTree ORDER BY tuple() AS SELECT 1 AS n FROM numbers(2);
SELECT * FROM keyless FINAL;
--: n UInt8
--> 1
--> 1
CREATE TABLE unnamed ENGINE = AggregatingMergeTree ORDER BY id AS SELECT 1 AS id, sumSimpleState(10) GROUP BY id;
INSERT INTO unnamed VALUES (1, 5);
SELECT id, `sumSimpleState(10)` + 0 AS total FROM unnamed FINAL;
--: id UInt8	total UInt64
--> 1	15
SELECT toTypeName(`sumSimpleState(10)`) AS stored FROM unnamed LIMIT 1;
--: stored String
--> SimpleAggregateFunction(sum, UInt64)
SELECT toTypeName(maxSimpleState(id)) AS computed FROM unnamed;
--: computed String
--> SimpleAggregateFunction(max, UInt8)
