SELECT -1 < 18446744073709551615, 9007199254740993 > 9007199254740992., nan = nan, nan != nan, toDecimal32('1.1', 1) = 1.1, toDecimal32('1.5', 1) < 2;
--: less(-1, 18446744073709551615) UInt8	greater(9007199254740993, 9007199254740992.) UInt8	equals(nan, nan) UInt8	notEquals(nan, nan) UInt8	equals(toDecimal32(\'1.1\', 1), 1.1) UInt8	less(toDecimal32(\'1.5\', 1), 2) UInt8
--> 1	1	0	1	1	1
SELECT x < 1, x <= 1, x = 1, x != 1, 1 < x, x >= 1, x < 300, x > -1, x < 0.5, x = '2' FROM (SELECT toUInt8(number) AS x FROM numbers(3));
--: less(x, 1) UInt8	lessOrEquals(x, 1) UInt8	equals(x, 1) UInt8	notEquals(x, 1) UInt8	less(1, x) UInt8	greaterOrEquals(x, 1) UInt8	less(x, 300) UInt8	greater(x, -1) UInt8	less(x, 0.5) UInt8	equals(x, \'2\') UInt8
--> 1	1	0	1	0	0	1	1	1	0
--> 0	1	1	0	0	1	1	1	0	0
--> 0	0	0	1	1	1	1	1	0	1
SELECT d >= '2024-03-01', d < toDateTime('2024-03-01 00:00:01') FROM (SELECT toDate('2024-02-29') + number AS d FROM numbers(3));
--: greaterOrEquals(d, \'2024-03-01\') UInt8	less(d, toDateTime(\'2024-03-01 00:00:01\')) UInt8
--> 0	1
--> 1	1
--> 1	0
SELECT materialize(1) = 'x';
--! TYPE_MISMATCH
SELECT materialize('1') = 1;
--! NO_COMMON_TYPE
SELECT toFixedString('a', 2) = 'a', CAST('a' AS Enum8('a' = 1)) = 'b', (1, NULL) = (2, NULL), (1, NULL) = (1, NULL), (1, 'b') > (1, 'a'), [1, 2] < [1, 2, 0], NULL <=> NULL;
--: equals(toFixedString(\'a\', 2), \'a\') UInt8	equals(CAST(\'a\', \'Enum8(\\\'a\\\' = 1)\'), \'b\') UInt8	equals((1, NULL), (2, NULL)) Nullable(UInt8)	equals((1, NULL), (1, NULL)) Nullable(UInt8)	greater((1, \'b\'), (1, \'a\')) UInt8	less([1, 2], [1, 2, 0]) UInt8	isNotDistinctFrom(NULL, NULL) UInt8
--> 1	0	0	\N	1	1	1
SELECT least(3, NULL, 1), greatest(-1, 200), greatest('a', 'b'), least(nan, 1), clamp(12, 0, 10);
--: least(3, NULL, 1) Nullable(UInt8)	greatest(-1, 200) Int16	greatest(\'a\', \'b\') String	least(nan, 1) Float64	clamp(12, 0, 10) UInt8
--> 1	200	b	1	10
-- Strings that a table keeps in a dictionary.
CREATE TABLE words (s String) ENGINE = MergeTree ORDER BY tuple();
INSERT INTO words SELECT ['', 'b', 'd'][number % 3 + 1] FROM numbers(3000);
SELECT countIf(s = 'b'), countIf(s != ''), countIf(s = 'c'), countIf(s < 'c'), countIf(s >= 'c'), countIf('b' >= s), countIf(s IN ('d', 'x')), countIf(if(s = 'b', s, '') = '') FROM words;
--: countIf(equals(s, \'b\')) UInt64	countIf(notEquals(s, \'\')) UInt64	countIf(equals(s, \'c\')) UInt64	countIf(less(s, \'c\')) UInt64	countIf(greaterOrEquals(s, \'c\')) UInt64	countIf(greaterOrEquals(\'b\', s)) UInt64	countIf(in(s, (\'d\', \'x\'))) UInt64	countIf(equals(if(equals(s, \'b\'), s, \'\'), \'\')) UInt64
--> 1000	2000	0	2000	1000	2000	1000	2000
-- Enough rows for the loops over runs, and a rest.
SELECT countIf(toInt16(x) < 7), countIf(3 >= toInt32(x)), countIf(x != y), countIf(x / 2 <= y), countIf(toInt128(x) > y), countIf(toInt256(x) >= y), countIf(toInt256(x) = y) FROM (SELECT toInt64(number) - 20 AS x, toInt64(number % 7) AS y FROM numbers(53));
--: countIf(less(toInt16(x), 7)) UInt64	countIf(greaterOrEquals(3, toInt32(x))) UInt64	countIf(notEquals(x, y)) UInt64	countIf(lessOrEquals(divide(x, 2), y)) UInt64	countIf(greater(toInt128(x), y)) UInt64	countIf(greaterOrEquals(toInt256(x), y)) UInt64	countIf(equals(toInt256(x), y)) UInt64
--> 27	24	53	27	32	32	0
SELECT least(x, 9007199254740993) AS a, greatest(toUInt64(5), x) AS b, least(toInt64(x), 9007199254740993) AS c, greatest(toInt64(x), 9007199254740993) AS d, least(toNullable(x), 9007199254740993) AS e FROM (SELECT toInt8(number) - 1 AS x FROM numbers(1));
--: a Int128	b Int128	c Int64	d UInt64	e Nullable(Int64)
--> -1	5	-1	9007199254740993	-1
