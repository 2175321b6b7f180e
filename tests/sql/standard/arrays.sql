-- Subscripts, operators and the array functions of PostgreSQL and DuckDB.
SELECT [10, 20][2] AS a, [10, 20][3] AS b, [10, 20][0] AS c, [10, 20][-1] AS d, arrayElement([10, 20], 3) AS e, map('k', 1)['k'] AS f;
--: a Nullable(UInt8)	b Nullable(UInt8)	c Nullable(UInt8)	d Nullable(UInt8)	e UInt8	f UInt8
--> 20	\N	\N	20	0	1
SELECT [1, 2, 3][2:3] AS a, [1, 2, 3][:2] AS b, [1, 2, 3][2:] AS c, [1, 2, 3][0:1] AS d, [1, 2, 3][3:1] AS e, [1, 2, 3][2:9] AS f;
--: a Array(UInt8)	b Array(UInt8)	c Array(UInt8)	d Array(UInt8)	e Array(UInt8)	f Array(UInt8)
--> [2,3]	[1,2]	[2,3]	[1]	[]	[2,3]
SELECT [1, 2] @> [2] AS a, [1, 2] <@ [2] AS b, [1, 2] && [2, 3] AS c, [1, NULL] && [NULL, 3] AS d;
--: a Bool	b Bool	c Bool	d Bool
--> true	false	true	false
SELECT array_length([5, 6], 1) AS a, cardinality([5]) AS b, array_position([5, 6], 6) AS c, array_position([5, 6], 7) AS d, array_contains([5], 5) AS e;
--: a UInt64	b UInt64	c Nullable(UInt64)	d Nullable(UInt64)	e Bool
--> 2	1	2	\N	true
SELECT array_append([1], NULL) AS a, array_prepend(0, [1]) AS b, array_cat([1], NULL) AS c, [1] || [2] || 3 AS d, array_to_string([1, NULL, 2], '+') AS e;
--: a Array(Nullable(UInt8))	b Array(UInt8)	c Array(UInt8)	d Array(UInt8)	e String
--> [1,NULL]	[0,1]	[1]	[1,2,3]	1+2
SELECT string_to_array('a,,b', ',') AS a, string_to_array('', ',') AS b, string_split('né', '') AS c, string_to_array(NULL, ',') AS d;
--: a Array(String)	b Array(String)	c Array(String)	d Nullable(Nothing)
--> ['a','','b']	[]	['n','é']	\N
-- An array cannot be NULL, but what is computed from the array of a NULL is.
CREATE TABLE posts (id UInt8, tags Nullable(String)) ENGINE = Memory;
INSERT INTO posts VALUES (1, 'b,a'), (2, NULL);
SELECT cardinality(string_to_array(tags, ',')) AS size, array_to_string(arraySort(string_split(tags, ',')), '') AS sorted,
    string_to_array(tags, ',') @> ['a'] AS tagged, string_to_array(tags, ',') IS NULL AS missing,
    regexp_split_to_array(tags, ',')[1] AS head FROM posts ORDER BY id;
--: size Nullable(UInt64)	sorted Nullable(String)	tagged Nullable(Bool)	missing Bool	head Nullable(String)
--> 2	ab	true	false	b
--> \N	\N	\N	true	\N
SELECT array_agg(id) FILTER (WHERE id > 5) IS NULL AS missing, cardinality(array_agg(id) FILTER (WHERE id > 5)) AS size,
    array_to_string(array_agg(id ORDER BY id DESC), '') AS ids FROM posts;
--: missing Bool	size Nullable(UInt64)	ids Nullable(String)
--> true	\N	21
SELECT regexp_match(tags, 'x') IS NULL AS a, regexp_match(tags, '(b)') IS NOT NULL AS b FROM posts ORDER BY id;
--: a Bool	b Bool
--> true	true
--> true	false
SELECT id, regexp_split_to_table(tags, ',') AS tag FROM posts ORDER BY tag;
--: id UInt8	tag String
--> 1	a
--> 1	b
SELECT array_sort([2, NULL, 1]) AS a, array_reverse([1, 2]) AS b, array_to_string([1.50::DECIMAL(3, 2)], ',') AS c;
--: a Array(Nullable(UInt8))	b Array(UInt8)	c String
--> [1,2,NULL]	[2,1]	1.50

-- The keyword form keeps a literal's digits.
SELECT array_to_string(ARRAY[2.50, -1000.05], '/') AS text, 0.3 = ANY (ARRAY[0.3, NULL]) AS found, CAST(ARRAY[0.5, 1] AS DOUBLE PRECISION[]) AS floats;
--: text String	found Nullable(Bool)	floats Array(Nullable(Float64))
--> 2.50/-1000.05	true	[0.5,1]
SELECT sum(x) = 0.3 AS is_exact FROM unnest(ARRAY[0.1, 0.2]) AS u (x);
--: is_exact Nullable(Bool)
--> true
SELECT ARRAY[NULL, 3] @> ARRAY[NULL, 3] AS with_null, ARRAY[NULL, 3] @> ARRAY[3] AS without;
--: with_null Bool	without Bool
--> false	true
-- ours: two calls in a lambda are two draws
SELECT arrayMap(x -> random() = random(), [1, 2]) AS a, arrayMap(x -> random() + x > random() + 0, [1]) AS b;
--: a Array(Bool)	b Array(Bool)
--> [false,false]	[true]
