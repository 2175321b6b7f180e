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

-- Making JSON.
CREATE TABLE owners (id INTEGER, name TEXT);
CREATE TABLE pets (owner INTEGER, name TEXT, born TIMESTAMPTZ);
INSERT INTO owners VALUES (1, 'Ann'), (2, 'Bo');
INSERT INTO pets VALUES (1, 'Rex', '2020-01-02 03:04:05.5+01'), (1, 'Kit', NULL);
SELECT name, (SELECT coalesce(json_agg(pet), '[]') FROM (SELECT name, born FROM pets WHERE owner = owners.id ORDER BY name) AS pet) AS pets FROM owners ORDER BY id;
--: name Nullable(String)	pets Nullable(JSON)
--> Ann	[{"born":null,"name":"Kit"},{"born":"2020-01-02 02:04:05.5+00","name":"Rex"}]
--> Bo	[]
SELECT to_json(owners) AS a, to_json(name) AS b, (SELECT to_json(pet) FROM (SELECT name FROM pets WHERE owner = owners.id ORDER BY name LIMIT 1) AS pet) AS c FROM owners ORDER BY id;
--: a JSON	b Nullable(JSON)	c Nullable(JSON)
--> {"id":1,"name":"Ann"}	"Ann"	{"name":"Kit"}
--> {"id":2,"name":"Bo"}	"Bo"	\N
SELECT json_agg(pets ORDER BY name DESC) FILTER (WHERE born IS NULL) AS a, json_agg(DISTINCT owner) AS b, json_agg(name) FILTER (WHERE false) AS c FROM pets;
--: a Nullable(JSON)	b Nullable(JSON)	c Nullable(JSON)
--> [{"born":null,"name":"Kit","owner":1}]	[1]	\N
SELECT json_build_object('text', '[1]', 'json', CAST('[1]' AS JSON), 'none', NULL, 'at', TIMESTAMP '2024-03-01 10:00') AS a, json_build_object() AS b, json_build_array(1, 'a', NULL, ARRAY[true]) AS c, to_json(NULL) AS d;
--: a JSON	b JSON	c JSON	d Nullable(Nothing)
--> {"at":"2024-03-01 10:00:00","json":[1],"none":null,"text":"[1]"}	{}	[1,"a",null,[true]]	\N
SELECT json_build_object('a', 1, 'b');
--! NUMBER_OF_ARGUMENTS_DOESNT_MATCH
SELECT json_build_object('a', 1, 'a', 2);
--! INCORRECT_DATA
SELECT length(owners) FROM owners;
--! UNKNOWN_IDENTIFIER
