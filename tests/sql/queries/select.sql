-- Names, aliases and the columns of a result.
SELECT 1, -1, 1.5, 'a', NULL, [1, 2], (1, 'b'), true;
--: 1 UInt8	-1 Int8	1.5 Float64	\'a\' String	NULL Nullable(Nothing)	[1, 2] Array(UInt8)	(1, \'b\') Tuple(UInt8, String)	true Bool
--> 1	-1	1.5	a	\N	[1,2]	(1,'b')	true
SELECT n + 1 AS m, number AS n, m * 2 FROM numbers(3) WHERE m > 1;
--: m UInt64	n UInt64	multiply(m, 2) UInt64
--> 2	1	4
--> 3	2	6
SELECT (number AS a) + a, number + 1 AS number FROM (SELECT 5 AS number) SETTINGS prefer_column_name_to_alias = 1;
--: plus(a, a) UInt16	number UInt16
--> 10	6
CREATE TABLE people (id UInt32, name String, city Nullable(String), tags Array(String)) ENGINE = Memory;
INSERT INTO people VALUES (1, 'Ada', 'Oslo', ['a', 'b']), (2, 'Bo', NULL, []), (3, 'Cy', 'Rome', ['b']);
SELECT p.id, people.name, p.city.null, tags.size0 FROM people AS p ORDER BY 1;
--: id UInt32	name String	city.null UInt8	tags.size0 UInt64
--> 1	Ada	0	2
--> 2	Bo	1	0
--> 3	Cy	0	1
SELECT * EXCEPT (tags, city) REPLACE (id * 10 AS id) FROM people ORDER BY name DESC;
--: id UInt64	name String
--> 30	Cy
--> 20	Bo
--> 10	Ada
SELECT COLUMNS('^(id|name)$') APPLY max APPLY toString FROM people;
--: toString(max(id)) String	toString(max(name)) String
--> 3	Cy
SELECT untuple((id, name)) FROM people WHERE city = 'Rome';
--: tupleElement((id, name), \'1\') UInt32	tupleElement((id, name), \'2\') String
--> 3	Cy
WITH 2 AS k, (x -> x * k) AS twice SELECT twice(id), arrayMap(t -> t || name, tags) FROM people ORDER BY id;
--: twice(id) UInt64	arrayMap(lambda(tuple(t), concat(t, name)), tags) Array(String)
--> 2	['aAda','bAda']
--> 4	[]
--> 6	['bCy']
SELECT id FROM people PREWHERE id > 1 WHERE city IS NOT NULL;
--: id UInt32
--> 3
-- A condition that can fail sees only the rows that reach it.
SELECT intDiv(6, number) FROM numbers(4) WHERE number != 0 AND intDiv(6, number) > 2;
--: intDiv(6, number) UInt8
--> 6
--> 3
SELECT if(number = 0, -1, intDiv(6, number)) AS x FROM numbers(3);
--: x Int16
--> -1
--> 6
--> 3
SELECT count() FROM (SELECT throwIf(number >= 0) AS unused, number FROM numbers(3));
--: count() UInt64
--> 3
SELECT count() FROM (SELECT rand() AS r FROM numbers(100)) WHERE r != r;
--: count() UInt64
--> 0
SELECT nmae FROM people;
--! UNKNOWN_IDENTIFIER
SELECT 1 AS a, 2 AS a;
--! MULTIPLE_EXPRESSIONS_FOR_ALIAS
SELECT * FROM nowhere;
--! UNKNOWN_TABLE
SELECT id FROM people WHERE name;
--! ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER
SELECT {missing:UInt8};
--! UNKNOWN_QUERY_PARAMETER
SELECT 1 SETTINGS no_such_setting = 1;
--! UNKNOWN_SETTING
SELECT name FROM (SELECT *, 'hidden' AS name FROM people) LIMIT 1;
--: name String
--> hidden
SELECT t.COLUMNS(b) FROM (SELECT (1, 2)::Tuple(a UInt8, b UInt8) AS t);
--: t.b UInt8
--> 2
SELECT concat(name, '-', city) AS pair, hex(if(id = 1, toFixedString('a', 2), name)) AS padded, map(toLowCardinality(name), 1) AS m FROM people ORDER BY id;
--: pair Nullable(String)	padded String	m Map(LowCardinality(String), UInt8)
--> Ada-Oslo	6100	{'Ada':1}
--> \N	426F	{'Bo':1}
--> Cy-Rome	4379	{'Cy':1}
SELECT * FROM (SELECT 9223372036854775807 AS n UNION ALL SELECT -1) ORDER BY n;
--: n Int64
--> -1
--> 9223372036854775807
