-- The JSON operators, on text.
CREATE TABLE calls (id UInt8, body Nullable(String)) ENGINE = Memory;
INSERT INTO calls VALUES (1, '{"who":{"name":"Ren\u00e9"},"parts":[4,5],"note":null}'), (2, '{"parts":[]}'), (3, NULL);
SELECT body->'who'->>'name' AS name, body->'who'->'name' AS quoted, body->'note' AS json_null, body->>'note' AS note FROM calls ORDER BY id;
--: name Nullable(String)	quoted Nullable(String)	json_null Nullable(String)	note Nullable(String)
--> René	"Ren\\u00e9"	null	\N
--> \N	\N	\N	\N
--> \N	\N	\N	\N
SELECT json_array_length(body->'parts') AS size, body->'parts'->>0 AS head, body->'parts'->>-1 AS tail FROM calls ORDER BY id;
--: size Nullable(UInt64)	head Nullable(String)	tail Nullable(String)
--> 2	4	5
--> 0	\N	\N
--> \N	\N	\N
SELECT id, 'by ' || body->'who'->>'name' AS line FROM calls WHERE body->'parts'->>1 = '5';
--: id UInt8	line Nullable(String)
--> 1	by René
SELECT body #>> '{parts,1}' AS a, body #> ['who'] AS b, json_extract_path_text(body, 'who', 'name') AS c,
    json_extract_string(body, '$.parts[0]') AS d, json_typeof(body->'parts') AS e FROM calls WHERE id = 1;
--: a Nullable(String)	b Nullable(String)	c Nullable(String)	d Nullable(String)	e Nullable(String)
--> 5	{"name":"Ren\\u00e9"}	René	4	array
SELECT '[5]'->>'0' AS a, '{"0":5}'->>0 AS b, '{"a.b":1}'->>'a.b' AS c;
--: a Nullable(String)	b Nullable(String)	c Nullable(String)
--> \N	\N	1
SELECT '{"a":'->>'a';
--! INCORRECT_DATA
SELECT json_extract('[1]', '$[*]');
--! NOT_IMPLEMENTED
-- An arrow is still a lambda where one is expected.
SELECT arrayMap(x -> 'k', [1]) AS a, arrayMap(x -> 2 * x, [1]) AS b, arrayMap(x -> x->'k', ['{"k":1}']) AS c;
--: a Array(String)	b Array(UInt16)	c Array(Nullable(String))
--> ['k']	[2]	['1']
WITH x -> 1 + x AS next SELECT next(1) AS a;
--: a UInt16
--> 2

SELECT path, json_value('{"list":[1],"none":null,"text":"q"}', path) AS scalar FROM (VALUES ('$.list'), ('$.list[0]'), ('$.missing'), ('$.none'), ('$.text')) AS t(path) ORDER BY path;
--: path String	scalar Nullable(String)
--> $.list	\N
--> $.list[0]	1
--> $.missing	\N
--> $.none	\N
--> $.text	q
SELECT json_exists('{"a":null}', '$.a') AS a, json_exists('{"a":null}', '$.b') AS b;
--: a Bool	b Bool
--> true	false
