CREATE TABLE scores (id UInt8, score Nullable(Float64), name String) ENGINE = Memory;
INSERT INTO scores VALUES (1, 2, 'b'), (2, NULL, 'a'), (3, nan, 'ab'), (4, 2, ''), (5, -inf, 'B'), (6, 9, 'a'), (7, 2, 'a');
SELECT id FROM scores ORDER BY score, id;
--: id UInt8
--> 5
--> 1
--> 4
--> 7
--> 6
--> 3
--> 2
SELECT id FROM scores ORDER BY score DESC NULLS FIRST, name, id LIMIT 4;
--: id UInt8
--> 2
--> 3
--> 6
--> 4
SELECT id FROM scores ORDER BY name DESC, id LIMIT 2 OFFSET 3;
--: id UInt8
--> 6
--> 7
SELECT score FROM scores ORDER BY score LIMIT 2 WITH TIES;
--: score Nullable(Float64)
--> -inf
--> 2
--> 2
--> 2
SELECT score FROM scores ORDER BY score LIMIT 1, 1 WITH TIES;
--: score Nullable(Float64)
--> 2
--> 2
--> 2
SELECT score FROM scores ORDER BY score LIMIT 0.25 WITH TIES;
--: score Nullable(Float64)
--> -inf
--> 2
--> 2
--> 2
SELECT id FROM scores ORDER BY id LIMIT -2 OFFSET -1;
--: id UInt8
--> 5
--> 6
SELECT id FROM scores ORDER BY id LIMIT 0;
--: id UInt8
SELECT id FROM scores ORDER BY id OFFSET 5;
--: id UInt8
--> 6
--> 7
SELECT name, id FROM scores ORDER BY name, id DESC LIMIT 1, 2 BY name;
--: name String	id UInt8
--> a	6
--> a	2
SELECT DISTINCT ON (name) name, id FROM scores ORDER BY name, id;
--: name String	id UInt8
--> 	4
--> B	5
--> a	2
--> ab	3
--> b	1
SELECT id FROM scores ORDER BY id SETTINGS limit = 2, offset = 1;
--: id UInt8
--> 2
--> 3
SELECT id FROM scores LIMIT 1 WITH TIES;
--! WITH_TIES_WITHOUT_ORDER_BY
SELECT id FROM scores LIMIT 'a';
--! INVALID_LIMIT_EXPRESSION
-- A limit ends an endless source, and so does a bound.
SELECT number FROM system.numbers WHERE number % 5 = 4 LIMIT 2 OFFSET 1;
--: number UInt64
--> 9
--> 14
SELECT count() FROM (SELECT number FROM system.numbers_mt LIMIT 1000);
--: count() UInt64
--> 1000
SELECT DISTINCT number % 2 FROM system.numbers LIMIT 2;
--: modulo(number, 2) UInt8
--> 0
--> 1
SELECT number FROM system.numbers WHERE number BETWEEN 10 AND 11 OR number = 3 SETTINGS query_plan_enable_optimizations = 1;
--: number UInt64
--> 3
--> 10
--> 11
-- Many runs, with many equal keys.
SELECT groupArray(k) = arraySort(groupArray(k)), count() FROM (SELECT intHash32(number) % 7 AS k FROM numbers_mt(5000) ORDER BY k LIMIT 100000);
--: equals(groupArray(k), arraySort(groupArray(k))) UInt8	count() UInt64
--> 1	5000
-- Keys of small range, which are sorted digit by digit.
SELECT cityHash64(groupArray(number)) FROM (SELECT number FROM numbers(3000) ORDER BY if(number % 5 = 0, NULL, toInt8(number)) DESC NULLS FIRST, toInt64(number % 7) - 3, toString(number) LIMIT 2500) SETTINGS max_block_size = 1000;
--: cityHash64(groupArray(number)) UInt64
--> 3231727554217739306
