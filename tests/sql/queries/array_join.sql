CREATE TABLE visits (id UInt8, goals Nested(name String, price UInt8), extra Map(String, UInt8)) ENGINE = Memory;
INSERT INTO visits VALUES (1, ['a', 'b'], [10, 20], {'k': 1}), (2, [], [], {}), (3, ['c'], [30], {'m': 2, 'n': 3});
SELECT id, goals.name, goals.price FROM visits ARRAY JOIN goals ORDER BY ALL;
--: id UInt8	goals.name String	goals.price UInt8
--> 1	a	10
--> 1	b	20
--> 3	c	30
SELECT id, g.name, length(goals.name) FROM visits LEFT ARRAY JOIN goals AS g ORDER BY ALL;
--: id UInt8	g.name String	length(goals.name) UInt64
--> 1	a	2
--> 1	b	2
--> 2		0
--> 3	c	1
SELECT id, price, place FROM visits ARRAY JOIN goals.price AS price, arrayEnumerate(goals.price) AS place WHERE price > 10 AND id > 0 ORDER BY ALL;
--: id UInt8	price UInt8	place UInt32
--> 1	20	2
--> 3	30	1
SELECT id, extra FROM visits ARRAY JOIN extra ORDER BY ALL;
--: id UInt8	extra Tuple(keys String, `values` UInt8)
--> 1	('k',1)
--> 3	('m',2)
--> 3	('n',3)
SELECT arrayJoin([1, 2]) AS a, arrayJoin([1, 2]) AS same, arrayJoin(['x', 'y']) AS b ORDER BY ALL;
--: a UInt8	same UInt8	b String
--> 1	1	x
--> 1	1	y
--> 2	2	x
--> 2	2	y
SELECT count() FROM (SELECT arrayJoin(goals.name) FROM visits);
--: count() UInt64
--> 3
SELECT goals.name, one FROM visits ARRAY JOIN goals.name, [1] AS one;
--! SIZES_OF_ARRAYS_DONT_MATCH
SELECT 1 FROM visits ARRAY JOIN id;
--! TYPE_MISMATCH
SELECT 1 FROM visits ARRAY JOIN COLUMNS('none');
--! NUMBER_OF_ARGUMENTS_DOESNT_MATCH
SELECT concat(NULL, arrayJoin(['a', 'b'])) AS folded;
--: folded Nullable(Nothing)
--> \N
--> \N
