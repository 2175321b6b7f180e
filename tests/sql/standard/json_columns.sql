-- A path of a JSON column is used like a column, whatever kinds of value it has.
CREATE TABLE events (id INT, props JSON);
INSERT INTO events VALUES (1, '{"plan":"pro","n":3,"t":{"a":1.5},"tags":["x","y"],"at":"2024-03-01T10:00:00Z"}'), (2, '{"plan":"free","n":"7","z":null,"e":{}}');
INSERT INTO events VALUES (3, '{"plan":"pro","n":4.5,"a.b":1}'), (4, NULL), (5, '[1,2]');
INSERT INTO events VALUES (6, '{"plan":');
--! INCORRECT_DATA
SELECT * FROM events ORDER BY id;
--: id Nullable(Int32)	props Nullable(JSON)
--> 1	{"at":"2024-03-01T10:00:00Z","n":3,"plan":"pro","t":{"a":1.5},"tags":["x","y"]}
--> 2	{"e":{},"n":"7","plan":"free","z":null}
--> 3	{"a.b":1,"n":4.5,"plan":"pro"}
--> 4	\N
--> 5	[1,2]
SELECT props.plan AS plan, count(*) AS n, sum(props.n) AS total, avg(props.t.a) AS a FROM events GROUP BY props.plan ORDER BY plan;
--: plan Dynamic	n UInt64	total Nullable(Float64)	a Nullable(Float64)
--> free	1	7	\N
--> pro	2	7.5	1.5
--> \N	2	\N	\N
SELECT id FROM events WHERE props.n > 3 ORDER BY id;
--: id Nullable(Int32)
--> 2
--> 3
SELECT id FROM events WHERE props.plan LIKE 'p%' AND props.plan IN ('pro', 'x') ORDER BY props.n DESC;
--: id Nullable(Int32)
--> 3
--> 1
SELECT props->'t' AS t, props->>'plan' AS plan, props->'tags'->>0 AS tag, props->>'$.t.a' AS a, props.missing IS NULL AS lacks FROM events ORDER BY id;
--: t Nullable(String)	plan Nullable(String)	tag Nullable(String)	a Nullable(String)	lacks Bool
--> {"a":1.5}	pro	x	1.5	true
--> \N	free	\N	\N	true
--> \N	pro	\N	\N	true
--> \N	\N	\N	\N	true
--> \N	\N	\N	\N	true
SELECT props.n + 1 AS next, round(props.n) AS whole, upper(props.plan) AS plan, props.n::INT AS n, year(props.at) AS year FROM events ORDER BY id;
--: next Dynamic	whole Dynamic	plan Nullable(String)	n Nullable(Int32)	year Nullable(UInt16)
--> 4	3	PRO	3	2024
--> 8	7	FREE	7	\N
--> 5.5	5	PRO	4	\N
--> \N	\N	\N	\N	\N
--> \N	\N	\N	\N	\N
SELECT props.plan + 1 FROM events;
--! CANNOT_PARSE_TEXT
SELECT props.t AS t, props.tags AS tags, props.tags[1] AS first, coalesce(props.plan, 'none') AS plan FROM events ORDER BY id;
--: t Dynamic	tags Dynamic	first Dynamic	plan Dynamic
--> {"a":1.5}	['x','y']	x	pro
--> \N	\N	\N	free
--> \N	\N	\N	pro
--> \N	\N	\N	none
--> \N	\N	\N	none
SELECT a.id, b.id FROM events a JOIN events b ON a.props.plan = b.props.plan AND a.id < b.id;
--: id Nullable(Int32)	b.id Nullable(Int32)
--> 1	3
UPDATE events SET props = '{"plan":"team"}' WHERE props.plan = 'free';
DELETE FROM events WHERE props.n = 3;
OPTIMIZE TABLE events FINAL;
SELECT * FROM events ORDER BY id FORMAT JSONEachRow;
--> {"id":2,"props":{"plan":"team"}}
--> {"id":3,"props":{"a.b":1,"n":4.5,"plan":"pro"}}
--> {"id":4,"props":null}
--> {"id":5,"props":[1,2]}
SELECT p FROM format(JSONEachRow, '{"p":{"a":1}} {"p":{"b":"x"}} {"p":{"a":"s"}}');
--: p Nullable(JSON)
--> {"a":1}
--> {"b":"x"}
--> {"a":"s"}
-- Rare paths share a column, and are found there.
CREATE TABLE wide AS SELECT ('{"k' || number || '":' || number || ',"even":' || (number % 2 = 0) || '}')::JSON AS j FROM numbers(1000);
SELECT sum(j.k7) AS seven, count(j.k999) AS last, count(*) FILTER (WHERE j.even = true) AS even FROM wide;
--: seven Nullable(Float64)	last UInt64	even UInt64
--> 7	1	500
